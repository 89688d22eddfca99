package optimize

import (
	"slices"

	"github.com/usql/usql/lang/plan"
	"github.com/usql/usql/lang/types"
)

// spareDistincts saves the work below a DISTINCT that could only make or drop repeats.
func spareDistincts(o *optimizer) {
	each(o, func(n *plan.Aggregate) {
		if !isDistinct(n) {
			return
		}
		dropDistincts(&n.Input)
		if window, ok := throughPassing(n.Input).(*plan.Window); ok && window.Top == 0 && partitionWide(window).hasAll(n.Keys) {
			first := plan.Aggregation{Function: plan.RowNumber, Column: o.script.NewColumn("first", types.Long)}
			n.Input = passing(n.Input, n.Keys)
			window.Calls, window.Top, window.TopCall = append(slices.Clip(window.Calls), plan.WindowCall{Aggregation: first}), 1, len(window.Calls)
		}
	})
}

func isDistinct(n *plan.Aggregate) bool {
	return len(n.Calls) == 0 && len(n.Keys) > 0 && n.Carry == nil
}

// dropDistincts removes those that give rows straight to another, as in a chain of set operators.
func dropDistincts(node *plan.Node) {
	switch n := (*node).(type) {
	case *plan.Project:
		if len(plan.Made(n)) == 0 {
			dropDistincts(&n.Input)
		}
	case *plan.Union:
		for _, branch := range n.Inputs() {
			dropDistincts(branch)
		}
	case *plan.Aggregate:
		if isDistinct(n) {
			*node = passing(n.Input, n.Keys)
		}
	}
}

// partitionWide returns the columns that are equal in all rows of a partition.
// Selecting only those, with DISTINCT, is how a script gets a median for each group.
func partitionWide(n *plan.Window) columnSet {
	columns := setOf(n.Partition)
	for _, call := range n.Calls {
		if call.Function == plan.PercentileCont || call.Function == plan.PercentileDisc || isOrderless(call.Function) && call.Frame == plan.WholePartition {
			columns.add(call.Column)
		}
	}
	return columns
}
