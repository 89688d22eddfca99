package plan

// Rowsets lists the rowsets that the outputs need, each after those that it reads.
func (s *Script) Rowsets() []*Rowset {
	var rowsets []*Rowset
	seen := map[*Rowset]bool{}
	var visit func(Node)
	visit = func(n Node) {
		if use, ok := n.(*Use); ok && !seen[use.Rowset] {
			seen[use.Rowset] = true
			visit(use.Rowset.Input)
			rowsets = append(rowsets, use.Rowset)
		}
		for _, input := range n.Inputs() {
			visit(*input)
		}
	}
	for _, output := range s.Outputs {
		visit(output.Input)
	}
	return rowsets
}
