package optimize

import (
	"slices"

	"github.com/usql/usql/lang/plan"
)

// keepTops lets a Window drop the rows of each partition that a filter on
// their rank would drop.
func keepTops(o *optimizer) {
	replaceEach(o, func(n *plan.Filter) plan.Node {
		window, ok := n.Input.(*plan.Window)
		if !ok {
			return n
		}
		return filtered(window, where(plan.Conjuncts(n.Condition), func(term plan.Expr) bool { return !keepTop(window, term) }))
	})
}

// keepTop limits a Window by a term, if it can, and reports whether that leaves the term nothing to do.
func keepTop(n *plan.Window, term plan.Expr) bool {
	column, top, exact := upperBound(term)
	call := slices.IndexFunc(n.Calls, func(call plan.WindowCall) bool {
		return call.Column == column && slices.Contains([]plan.Function{plan.RowNumber, plan.Rank, plan.DenseRank}, call.Function)
	})
	if call < 0 || top < 1 || n.Top != 0 && (call != n.TopCall || top > n.Top) {
		return false
	}
	n.Top, n.TopCall = top, call
	return exact
}

// upperBound finds the largest long that passes a comparison of a column with a
// constant. It is exact if every smaller rank passes too.
func upperBound(term plan.Expr) (column *plan.Column, top int64, exact bool) {
	compare, ok := comparison(term)
	if !ok {
		return nil, 0, false
	}
	rank, limit, below, atMost := compare.Left, compare.Right, plan.Less, plan.LessEqual
	if isConst(rank) {
		rank, limit, below, atMost = limit, rank, plan.Greater, plan.GreaterEqual
	}
	if constant, ok := limit.(*plan.Const); ok {
		top, _ = constant.Value.(int64)
	}
	switch compare.Op {
	case below:
		return columnOf(rank), max(top, 0) - 1, true
	case atMost:
		return columnOf(rank), top, true
	case plan.Equal:
		return columnOf(rank), top, top == 1
	default:
		return nil, 0, false
	}
}
