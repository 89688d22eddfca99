package optimize

import "github.com/usql/usql/lang/plan"

// dropSorts removes each Sort whose order nothing can observe. Sorts are
// stable, so a later one observes it in its ties.
func dropSorts(o *optimizer) {
	observedRowsets := map[*plan.Rowset]bool{}
	var visit func(n plan.Node, observed bool) plan.Node
	visit = func(n plan.Node, observed bool) plan.Node {
		switch n := n.(type) {
		case *plan.Use:
			observedRowsets[n.Rowset] = observedRowsets[n.Rowset] || observed
		case *plan.Sort:
			if !observed && !isLimited(n) {
				return visit(n.Input, false)
			}
		}
		observed = observesOrder(n, observed)
		for _, input := range n.Inputs() {
			*input = visit(*input, observed)
		}
		return n
	}
	o.readersFirst(
		func(output *plan.Output) { output.Input = visit(output.Input, true) },
		func(rowset *plan.Rowset) { rowset.Input = visit(rowset.Input, observedRowsets[rowset]) },
	)
}

// observesOrder reports whether the order of a node's input matters, given whether its own does.
func observesOrder(n plan.Node, observed bool) bool {
	switch n := n.(type) {
	case *plan.Join:
		return false
	case *plan.Aggregate:
		return !every(n.Calls, func(call plan.Aggregation) bool { return isOrderless(call.Function) })
	case *plan.Window:
		return !ignoresOrder(n)
	case *plan.Sort, *plan.Draw, *plan.Operate:
		return true
	default:
		return observed || !every(plan.Expressions(n), func(e *plan.Expr) bool { return !plan.Impure(*e) })
	}
}
