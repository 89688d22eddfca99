package plan

import (
	"fmt"
	"strings"
)

// Explain draws the plan: a tree for each shared rowset, then one for each
// output. Rows flow up, and a join holds its second input in memory. Columns
// that share a name are told apart as name, name#2 and so on.
func (s *Script) Explain() string {
	var roots []Node
	rowsets := s.Rowsets()
	for _, rowset := range rowsets {
		roots = append(roots, rowset.Input)
	}
	for _, output := range s.Outputs {
		roots = append(roots, output.Input)
	}
	tree := drawing{speller: speller{uniqueNames(roots)}}
	for i, root := range roots {
		if i > 0 {
			tree.WriteByte('\n')
		}
		if i < len(rowsets) {
			tree.WriteString("Rowset " + rowsets[i].title() + "\n")
		} else {
			tree.WriteString(tree.output(s.Outputs[i-len(rowsets)]) + "\n")
		}
		tree.draw(root, "", true)
	}
	return tree.String()
}

// uniqueNames numbers namesakes in the order in which they are made.
func uniqueNames(roots []Node) func(*Column) string {
	names, taken := map[*Column]string{}, map[string]int{}
	name := func(c *Column) string {
		if _, named := names[c]; !named {
			taken[c.Name]++
			names[c] = c.Name + wordIf(taken[c.Name] > 1 || c.Name == "", fmt.Sprint("#", taken[c.Name]))
		}
		return names[c]
	}
	var visit func(Node)
	visit = func(n Node) {
		for _, input := range n.Inputs() {
			visit(*input)
		}
		for _, column := range Made(n) {
			name(column)
		}
	}
	for _, root := range roots {
		visit(root)
	}
	return name
}

type drawing struct {
	speller
	strings.Builder
}

func (d *drawing) draw(n Node, margin string, last bool) {
	// Past this many bytes the margin stops growing, or a plan's text would be quadratic in its depth.
	const widest = 300
	branch, below := "├─ ", "│  "
	if last {
		branch, below = "└─ ", "   "
	}
	d.WriteString(margin + branch + d.node(n) + "\n")
	if len(margin) < widest {
		margin += below
	}
	inputs := n.Inputs()
	for i, input := range inputs {
		d.draw(*input, margin, i == len(inputs)-1)
	}
}
