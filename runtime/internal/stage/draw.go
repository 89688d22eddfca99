package stage

import (
	"encoding/json"
	"fmt"
	"html"
	"slices"
	"strings"

	"github.com/usql/usql/lang/plan"
)

// Describe says in one line where an input's rows come from.
func (in Input) Describe() string {
	switch {
	case in.From == nil:
		return plan.Describe(in.Table)
	case in.From.Sink.Kind == Build:
		return fmt.Sprintf("Rest of the join with stage %d", in.From.ID)
	default:
		return fmt.Sprintf("Read stage %d", in.From.ID)
	}
}

// Describe says in one line what a sink does.
func (s Sink) Describe() string {
	switch {
	case s.Kind == Build:
		return "Build for " + plan.Describe(s.Node)
	case s.Kind == Share:
		return "Share " + s.Rowset.Name
	case s.Kind != Write:
		return plan.Describe(s.Node)
	case s.OrderBy != nil:
		return plan.Describe(s.Output.Input) + ", then " + s.Output.Describe()
	default:
		return s.Output.Describe()
	}
}

// Exchange names the way in which a stage's rows reach its readers.
func (s *Stage) Exchange() string {
	return [...]string{Group: "groups", Order: "sorted ranges", Window: "sorted partitions", Build: "join table", Share: "shared rows", Write: "file"}[s.Sink.Kind]
}

// Operators lists a stage's sources and steps, each once and after those that feed it, and then its sink.
func (s *Stage) Operators() (lines []string) {
	seen := map[plan.Node]bool{}
	for _, input := range slices.Backward(s.Inputs) {
		for _, step := range slices.Backward(input.Steps) {
			if !seen[step.Node] {
				seen[step.Node], lines = true, append(lines, plan.Describe(step.Node))
			}
		}
		if input.From == nil || input.From.Sink.Kind != Build {
			lines = append(lines, input.Describe())
		}
	}
	slices.Reverse(lines)
	return append(lines, s.Sink.Describe())
}

func (s *Stage) label() []string {
	return append([]string{fmt.Sprintf("Stage %d", s.ID)}, s.Operators()...)
}

// Dot draws the graph for Graphviz.
func (g *Graph) Dot() string {
	var b strings.Builder
	escape := strings.NewReplacer(`\`, `\\`, `"`, `\"`, "&", "&amp;", "\n", `\l`)
	b.WriteString("digraph job {\n  node [shape=box];\n")
	for _, s := range g.Stages {
		fmt.Fprintf(&b, "  s%d [label=\"%s\\l\"];\n", s.ID, escape.Replace(strings.Join(s.label(), "\n")))
		for _, need := range s.Needs {
			fmt.Fprintf(&b, "  s%d -> s%d [label=%q];\n", need.ID, s.ID, need.Exchange())
		}
	}
	return b.String() + "}\n"
}

// Mermaid draws the graph as a Mermaid flowchart.
func (g *Graph) Mermaid() string {
	var b strings.Builder
	// Mermaid spells an HTML entity with # in place of &, and reads ` as Markdown.
	entities := strings.NewReplacer("&#", "#", "&", "#", "#", "#35;", "`", "#96;", "\n", "<br>")
	b.WriteString("flowchart TD\n")
	for _, s := range g.Stages {
		fmt.Fprintf(&b, "  s%d[\"%s\"]\n", s.ID, entities.Replace(html.EscapeString(strings.Join(s.label(), "\n"))))
		for _, need := range s.Needs {
			fmt.Fprintf(&b, "  s%d -->|%s| s%d\n", need.ID, need.Exchange(), s.ID)
		}
	}
	return b.String()
}

// JSON describes the graph for other programs.
func (g *Graph) JSON() (string, error) {
	type stage struct {
		ID        int      `json:"id"`
		Operators []string `json:"operators"`
		Exchange  string   `json:"exchange"`
		Needs     []int    `json:"needs"`
		Fed       bool     `json:"fed"`
	}
	stages := []stage{}
	for _, s := range g.Stages {
		needs := []int{}
		for _, need := range s.Needs {
			needs = append(needs, need.ID)
		}
		stages = append(stages, stage{s.ID, s.Operators(), s.Exchange(), needs, s.Fed})
	}
	text, err := json.MarshalIndent(map[string]any{"stages": stages}, "", "  ")
	return string(text) + "\n", err
}
