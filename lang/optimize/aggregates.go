package optimize

import "github.com/usql/usql/lang/plan"

// shareAggregates computes an aggregate once, however often a query has it.
func shareAggregates(o *optimizer) {
	type signature struct {
		function plan.Function
		args     [2]*plan.Column
		where    *plan.Column
		distinct bool
	}
	replaceEach(o, func(n *plan.Aggregate) plan.Node {
		if n.Carry != nil {
			return n
		}
		shareArguments(n)
		result, firsts := passing(n, n.Schema()), map[signature]*plan.Column{}
		var calls []plan.Aggregation
		for i, call := range n.Calls {
			s := signature{function: call.Function, where: call.Where, distinct: call.Distinct}
			copy(s.args[:], call.Args)
			if first := firsts[s]; first != nil && first.Type == call.Column.Type {
				result.Exprs[len(n.Keys)+i] = refer(first)
			} else {
				firsts[s], calls = call.Column, append(calls, call)
			}
		}
		if len(calls) == len(n.Calls) {
			return n
		}
		n.Calls = calls
		return result
	})
}

// shareArguments makes the calls whose arguments are computed alike read one column.
func shareArguments(n *plan.Aggregate) {
	project, ok := n.Input.(*plan.Project)
	if !ok {
		return
	}
	numbers, firsts, same := newNumbering(), map[int]*plan.Column{}, map[*plan.Column]*plan.Column{}
	for i, column := range project.Columns {
		number := numbers.of(project.Exprs[i])
		if firsts[number] == nil || plan.Impure(project.Exprs[i]) {
			firsts[number] = column
		}
		same[column] = firsts[number]
	}
	for i := range n.Calls {
		call := &n.Calls[i]
		call.Args, call.Where = mapped(call.Args, func(arg *plan.Column) *plan.Column { return same[arg] }), same[call.Where]
	}
}
