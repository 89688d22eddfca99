package optimize

import (
	"slices"

	"github.com/usql/usql/lang/plan"
)

// mergeProjects makes one Project of two, unless that would compute something more often.
func mergeProjects(o *optimizer) {
	replaceEach(o, func(upper *plan.Project) plan.Node {
		if lower, ok := upper.Input.(*plan.Project); ok && canMerge(upper, lower) {
			upper.Input, upper.Exprs = lower.Input, substituteAll(upper.Exprs, computed(lower))
		}
		return upper
	})
}

func canMerge(upper, lower *plan.Project) bool {
	const largest = 64 // keeps expressions shallow, and merging a long chain linear
	reads := map[*plan.Column]int{}
	for _, e := range upper.Exprs {
		plan.Walk(e, func(part plan.Expr) bool {
			switch part := part.(type) {
			case *plan.ColumnRef:
				reads[part.Column]++
			case *plan.Lambda: // it may be called many times, or catch what is thrown in it
				for _, column := range plan.ColumnsOf(part) {
					reads[column] += 2
				}
				return false
			}
			return true
		})
	}
	for i, e := range lower.Exprs {
		if !isFree(e) && (reads[lower.Columns[i]] > 1 || largerThan(e, largest) || plan.Impure(e)) {
			return false
		}
	}
	return true
}

// dropIdleProjects removes the Projects that leave their rows as they are, or
// only pick the columns of a join or for an output, which can do so themselves.
func dropIdleProjects(o *optimizer) {
	replaceEach(o, func(n *plan.Project) plan.Node {
		if len(plan.Made(n)) > 0 {
			return n
		}
		if join, ok := n.Input.(*plan.Join); ok {
			join.Columns = n.Columns
		}
		if slices.Equal(n.Columns, n.Input.Schema()) {
			return n.Input
		}
		return n
	})
	for _, output := range o.script.Outputs {
		output.Input = throughPassing(output.Input)
	}
}
