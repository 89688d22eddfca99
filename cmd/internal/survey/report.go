package survey

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"

	"github.com/usql/usql/lang/diag"
	"github.com/usql/usql/runtime/engine"
)

// Report is what `usql check --format json` prints.
type Report struct {
	Scripts []Script `json:"scripts"`
	// Causes are what is missing, the most widely needed first within each kind.
	Causes []Cause `json:"causes"`
}

// Status is how far a script is from running.
type Status string

// The statuses, from the best.
const (
	OK      Status = "ok"
	After   Status = "after" // it compiles once other scripts have run
	Missing Status = "missing"
	Mistake Status = "error"
)

// Script is the finding on one script.
type Script struct {
	Path    string `json:"path"`
	Status  Status `json:"status"`
	After   []Item `json:"after,omitempty"`
	Missing []Item `json:"missing,omitempty"`
	Partial bool   `json:"partial,omitempty"`
	Error   string `json:"error,omitempty"`
}

// Item is something that a script needs, and the script that makes it, if any.
type Item struct {
	Kind   diag.Need `json:"kind"`
	Name   string    `json:"name"`
	Script string    `json:"script,omitempty"`
}

// Cause is something missing, and how many scripts need it.
type Cause struct {
	Item
	Scripts int `json:"scripts"`
}

// kinds are in the order in which a team would deal with them.
var kinds = []diag.Need{diag.NeedMount, diag.NeedFile, diag.NeedConnection, diag.NeedProgram, diag.NeedAssembly, diag.NeedObject, diag.NeedService}

// Summarize turns findings into a report.
func Summarize(findings []engine.Finding) *Report {
	report, counts := &Report{Causes: []Cause{}}, map[Item]int{}
	for _, finding := range findings {
		script := Script{Path: finding.Script, Status: OK, Partial: finding.Partial}
		for _, before := range finding.After {
			script.Status, script.After = After, append(script.After, Item{before.Need, before.Name, before.Script})
		}
		for _, lack := range finding.Lacks {
			item := Item{Kind: lack.Need, Name: lack.Name}
			script.Status, script.Missing = Missing, append(script.Missing, item)
			counts[item]++
		}
		if finding.Err != nil {
			script.Status, script.Error = Mistake, finding.Err.Error()
		}
		report.Scripts = append(report.Scripts, script)
	}
	for _, item := range slices.SortedFunc(maps.Keys(counts), func(a, b Item) int {
		return cmp.Or(slices.Index(kinds, a.Kind)-slices.Index(kinds, b.Kind), counts[b]-counts[a], strings.Compare(a.Name, b.Name))
	}) {
		report.Causes = append(report.Causes, Cause{item, counts[item]})
	}
	return report
}

// Ready reports whether every script compiles, maybe after others.
func (r *Report) Ready() bool { return r.count(hasStatus(Missing))+r.count(hasStatus(Mistake)) == 0 }

func hasStatus(status Status) func(Script) bool {
	return func(s Script) bool { return s.Status == status }
}

func (r *Report) count(counts func(Script) bool) (n int) {
	for _, script := range r.Scripts {
		if counts(script) {
			n++
		}
	}
	return n
}

// Text returns the report for people.
func (r *Report) Text() string {
	var b strings.Builder
	for _, script := range r.Scripts {
		script.write(&b)
	}
	fmt.Fprintf(&b, "\n%s\n", english.Plural(len(r.Scripts), "script", ""))
	for _, line := range []struct {
		status  Status
		meaning string
	}{{OK, "compiles now"}, {After, "compiles once other scripts have run"}, {Missing, "lacks something"}, {Mistake, "does not compile"}} {
		if n := r.count(hasStatus(line.status)); n > 0 {
			fmt.Fprintf(&b, "%6d  %-8s %s\n", n, line.status, line.meaning)
		}
	}
	for _, kind := range kinds {
		r.writeCauses(&b, kind)
	}
	return b.String()
}

func (s Script) write(b *strings.Builder) {
	const indent = "         "
	fmt.Fprintf(b, "%-8s %s\n", s.Status, s.Path)
	for _, item := range s.After {
		fmt.Fprintf(b, "%s  needs %s %s, from %s\n", indent, item.Kind, item.Name, item.Script)
	}
	for _, item := range s.Missing {
		fmt.Fprintf(b, "%s  lacks %s %s\n", indent, item.Kind, item.Name)
	}
	if s.Partial && len(s.Missing) > 0 {
		fmt.Fprintf(b, "%s  (checked only as far as that allows)\n", indent)
	} else if s.Partial {
		fmt.Fprintf(b, "%s  (checked only as far as can be without running its C#)\n", indent)
	}
	for line := range strings.Lines(s.Error) {
		fmt.Fprintf(b, "%s  %s\n", indent, strings.TrimSuffix(line, "\n"))
	}
}

func (r *Report) writeCauses(b *strings.Builder, kind diag.Need) {
	const most = 10
	causes := slices.DeleteFunc(slices.Clone(r.Causes), func(cause Cause) bool { return cause.Kind != kind })
	if len(causes) == 0 {
		return
	}
	scripts := r.count(func(s Script) bool {
		return slices.ContainsFunc(s.Missing, func(item Item) bool { return item.Kind == kind })
	})
	fmt.Fprintf(b, "\n%s, in %s: %s\n", english.Plural(len(causes), string(kind), ""), english.Plural(scripts, "script", ""), map[diag.Need]string{
		diag.NeedMount:      "map each to a folder or a store, under [mounts] in usql.toml",
		diag.NeedFile:       "put them under the data root, or choose another with --data-root",
		diag.NeedConnection: "add each under [connections] in usql.toml",
		diag.NeedProgram:    "install them, and put them on PATH",
		diag.NeedAssembly:   "build each DLL, and register it with CREATE ASSEMBLY",
		diag.NeedObject:     "run the scripts that create them, or check those along with these",
		diag.NeedService:    "rewrite these steps with a model of your own",
	}[kind])
	for _, cause := range causes[:min(len(causes), most)] {
		fmt.Fprintf(b, "%6d  %s\n", cause.Scripts, cause.Name)
	}
	if len(causes) > most {
		fmt.Fprintf(b, "        and %d more\n", len(causes)-most)
	}
}
