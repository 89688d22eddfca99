package stage

import (
	"slices"

	"github.com/usql/usql/lang/plan"
)

// A row's position is the number of its split, and its own number there. The splits of a stage's
// tables are numbered through, and those of any other input from 0. A Draw without keys goes by
// positions, so it may stand only where they are the same for any threads, memory or machines.

// positioned reports whether a node's rows have such positions, and sees to it that they keep them.
func (c *cutter) positioned(node plan.Node) bool {
	if use, shared := c.origin(node).(*plan.Use); shared {
		return c.keepSplits(use)
	}
	tables := c.tables(node)
	return tables > 0 && tables <= mostStreams
}

// origin returns the first node below any steps that keep their rows in their splits, and have one reader.
func (c *cutter) origin(node plan.Node) plan.Node {
	switch n := node.(type) {
	case *plan.Use:
		if c.uses[n.Rowset] == 1 {
			return c.origin(n.Rowset.Input)
		}
	case *plan.Operate:
		if !n.Grouped() {
			return c.origin(n.Input)
		}
	case *plan.Filter, *plan.Project, *plan.Explode, *plan.Draw:
		return c.origin(*n.Inputs()[0])
	}
	return node
}

// tables counts those from which a node's rows stream, or returns 0 if some rows come from elsewhere.
func (c *cutter) tables(node plan.Node) (tables int) {
	switch n := c.origin(node).(type) {
	case *plan.Extract, *plan.Values:
		return 1
	case *plan.Union:
		for _, branch := range n.Branches {
			own := c.tables(branch)
			if tables += own; own == 0 {
				return 0
			}
		}
	}
	return tables
}

// keepSplits has the shared rowsets between a node and its one table keep the table's splits.
// It returns false unless a cluster's tasks can make the rows again, as they must to have those splits.
func (c *cutter) keepSplits(node plan.Node) bool {
	switch n := node.(type) {
	case *plan.Extract, *plan.Values:
		return Plain(n)
	case *plan.Use:
		c.keepsSplits[n.Rowset] = c.keepsSplits[n.Rowset] || c.keepSplits(n.Rowset.Input)
		return c.keepsSplits[n.Rowset]
	case *plan.Filter, *plan.Project, *plan.Explode, *plan.Draw:
		return Plain(n) && c.keepSplits(*n.Inputs()[0])
	}
	return false
}

// markSampled marks the tables whose splits a stage's draws, or its readers', depend on.
func markSampled(s *Stage) {
	draws := s.HasStep(func(node plan.Node) bool {
		draw, ok := node.(*plan.Draw)
		return ok && len(draw.Keys) == 0
	})
	for _, input := range s.Inputs {
		if table, ok := input.Table.(*plan.Extract); ok && (draws || s.KeepsSplits) {
			table.Sampled = true
		}
	}
}

// HasStep reports whether a step of any input passes a test.
func (s *Stage) HasStep(test func(plan.Node) bool) bool {
	return slices.ContainsFunc(s.Inputs, func(input Input) bool {
		return slices.ContainsFunc(input.Steps, func(step Step) bool { return test(step.Node) })
	})
}

// Plain reports whether a table or a step gives the same rows however often, and in whatever order, it is run.
func Plain(node plan.Node) bool {
	switch node := node.(type) {
	case *plan.Extract:
		return node.Extractor.Name != plan.Hosted
	case *plan.Values:
		return !slices.ContainsFunc(slices.Concat(node.Rows...), plan.Impure)
	case *plan.Draw:
		return true // one without keys has only a table before it
	case *plan.Filter, *plan.Project, *plan.Explode, *plan.Join:
		return !slices.ContainsFunc(plan.Expressions(node), func(e *plan.Expr) bool { return plan.Impure(*e) })
	}
	return false
}
