package optimize

import (
	"slices"

	"github.com/usql/usql/lang/plan"
	"github.com/usql/usql/lang/types"
)

// narrowJoin stops an outer join from making the rows with a missing side that
// the terms, which all of its rows must pass, would drop.
func narrowJoin(n *plan.Join, terms []plan.Expr) {
	needs := func(input plan.Node) bool {
		return slices.ContainsFunc(terms, missing(setOf(input.Schema())).falsifies)
	}
	if len(terms) == 0 {
		return
	}
	if n.Kind == plan.FullJoin && needs(n.Left) {
		n.Kind = plan.LeftJoin
	}
	if n.Kind == plan.FullJoin && needs(n.Right) {
		n.Kind = plan.RightJoin
	}
	if n.Kind == plan.LeftJoin && needs(n.Right) || n.Kind == plan.RightJoin && needs(n.Left) {
		n.Kind = plan.InnerJoin
	}
}

// missing are columns that are all null.
type missing columnSet

// falsifies reports whether a condition is sure not to be true. Unlike in SQL,
// x != 1 and !(x < 1) are true of null, and x == y if y is null too.
func (m missing) falsifies(e plan.Expr) bool { return m.decides(e, false) }

// decides reports whether e, a bool, is sure to have this outcome unless it throws.
func (m missing) decides(e plan.Expr, outcome bool) bool {
	decided := func(term plan.Expr) bool { return m.decides(term, outcome) }
	switch e := e.(type) {
	case *plan.And:
		return every(e.Terms, decided) || !outcome && slices.ContainsFunc(e.Terms, decided)
	case *plan.Or:
		return every(e.Terms, decided) || outcome && slices.ContainsFunc(e.Terms, decided)
	case *plan.Unary:
		return e.Op == plan.Not && m.decides(e.Operand, !outcome)
	case *plan.IsNull:
		return outcome && m.nullifies(e.Operand)
	case *plan.In:
		return m.nullifies(e.Operand) && outcome == slices.ContainsFunc(e.Values, func(v any) bool { return v == nil })
	case *plan.Coalesce:
		return m.nullifies(e.Left) && isBool(e.Right, outcome)
	case *plan.Binary:
		return m.decidesComparison(e, outcome)
	default:
		return false
	}
}

func (m missing) decidesComparison(e *plan.Binary, outcome bool) bool {
	other := e.Right
	if !m.nullifies(e.Left) {
		other = e.Left
	}
	if _, ok := comparison(e); !ok || !m.nullifies(e.Left) && !m.nullifies(e.Right) {
		return false
	}
	if e.Op != plan.Equal && e.Op != plan.NotEqual {
		return !outcome
	}
	if outcome == (e.Op == plan.Equal) {
		return m.nullifies(other)
	}
	constant, ok := other.(*plan.Const)
	return ok && constant.Value != nil || !unlifted(other).Type().CanBeNull()
}

// nullifies reports whether e is sure to be null.
func (m missing) nullifies(e plan.Expr) bool {
	switch e := e.(type) {
	case *plan.ColumnRef:
		return m[e.Column]
	case *plan.Const:
		return e.Value == nil
	case *plan.Convert, *plan.Unary, *plan.Binary: // but null & false is false
		_, binary := e.(*plan.Binary)
		lifted := e.Type().IsNullable() && (!binary || e.Type().Kind != types.KindBool)
		return lifted && slices.ContainsFunc(plan.Children(e), m.nullifies)
	case *plan.Call:
		return e.Lifted && slices.ContainsFunc(e.Args, m.nullifies)
	default:
		return false
	}
}
