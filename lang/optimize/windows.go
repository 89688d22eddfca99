package optimize

import (
	"slices"

	"github.com/usql/usql/lang/plan"
)

// mergeWindows computes in one Window the calls of two that can share a sort.
func mergeWindows(o *optimizer) {
	replaceEach(o, func(upper *plan.Window) plan.Node {
		lower, ok := throughPassing(upper.Input).(*plan.Window)
		if !ok || !samePartition(upper, lower) || readsCalls(upper, lower) {
			return upper
		}
		switch {
		case slices.Equal(upper.Order, lower.Order), ignoresOrder(upper):
		case ignoresOrder(lower):
			lower.Order = upper.Order
		default:
			return upper
		}
		lower.Calls = slices.Concat(lower.Calls, upper.Calls)
		if upper.Input == plan.Node(lower) {
			return lower
		}
		// The Projects between the two may hide or reorder columns.
		return passing(lower, upper.Schema())
	})
}

func samePartition(a, b *plan.Window) bool {
	return setOf(a.Partition).hasAll(b.Partition) && setOf(b.Partition).hasAll(a.Partition)
}

func readsCalls(upper, lower *plan.Window) bool {
	made := setOf(plan.Made(lower))
	return slices.ContainsFunc(plan.Operands(upper), func(operand **plan.Column) bool { return made[*operand] })
}

// ignoresOrder reports whether a Window only aggregates whole partitions.
func ignoresOrder(n *plan.Window) bool {
	return len(n.Order) == 0 && every(n.Calls, func(call plan.WindowCall) bool {
		return call.Frame == plan.WholePartition && isOrderless(call.Function)
	})
}

// isOrderless reports whether f is an aggregate that takes its rows in any order.
func isOrderless(f plan.Function) bool {
	switch f {
	case plan.Count, plan.Sum, plan.Avg, plan.Min, plan.Max, plan.Var, plan.VarP, plan.Stdev, plan.StdevP:
		return true
	default:
		return false
	}
}
