package optimize

import (
	"github.com/usql/usql/lang/plan"
	"github.com/usql/usql/lang/types"
)

// allOf joins terms with AND. With none it gives nil.
func allOf(terms []plan.Expr) plan.Expr {
	switch len(terms) {
	case 0:
		return nil
	case 1:
		return terms[0]
	default:
		return &plan.And{Typed: boolAt(terms[0]), Terms: terms}
	}
}

// anyOf joins one or more terms with OR.
func anyOf(terms []plan.Expr) plan.Expr {
	if len(terms) == 1 {
		return terms[0]
	}
	return &plan.Or{Typed: boolAt(terms[0]), Terms: terms}
}

func boolAt(e plan.Expr) plan.Typed { return plan.Typed{Of: types.Bool, At: e.Span()} }

// filtered returns the rows of n that pass the terms.
func filtered(n plan.Node, terms []plan.Expr) plan.Node {
	if len(terms) == 0 {
		return n
	}
	return &plan.Filter{Input: n, Condition: allOf(distinct(terms))}
}

// isSafe reports whether e may be evaluated on any row, any number of times.
func isSafe(e plan.Expr) bool { return !plan.CanThrow(e) && !plan.Impure(e) }

// unlifted strips the conversions that only make a value nullable.
func unlifted(e plan.Expr) plan.Expr {
	if convert, ok := e.(*plan.Convert); ok && convert.Of == convert.Operand.Type().OrNull() {
		return unlifted(convert.Operand)
	}
	return e
}

// columnOf returns the column that e merely reads, or nil.
func columnOf(e plan.Expr) *plan.Column {
	if ref, ok := unlifted(e).(*plan.ColumnRef); ok {
		return ref.Column
	}
	return nil
}

func isConst(e plan.Expr) bool {
	_, ok := e.(*plan.Const)
	return ok
}

// isFree reports whether e costs so little that it may be repeated.
func isFree(e plan.Expr) bool { return isConst(e) || columnOf(e) != nil }

// largerThan reports whether e has more than so many parts, without looking at more.
func largerThan(e plan.Expr, parts int) bool {
	return plan.Contains(e, func(plan.Expr) bool {
		parts--
		return parts < 0
	})
}

// comparison returns e if it compares two values.
func comparison(e plan.Expr) (*plan.Binary, bool) {
	if binary, ok := e.(*plan.Binary); ok {
		switch binary.Op {
		case plan.Equal, plan.NotEqual, plan.Less, plan.LessEqual, plan.Greater, plan.GreaterEqual:
			return binary, true
		}
	}
	return nil, false
}

// equated returns the operands of an == that has one on each side of a join.
func equated(e plan.Expr, left, right columnSet) (a, b plan.Expr, ok bool) {
	equal, ok := comparison(e)
	if !ok || equal.Op != plan.Equal || equal.Left.Type().Kind > types.KindBytes {
		return nil, nil, false
	}
	reads := func(side columnSet, e plan.Expr) bool {
		columns := plan.ColumnsOf(e)
		return len(columns) > 0 && side.hasAll(columns)
	}
	if a, b = equal.Left, equal.Right; !reads(left, a) {
		a, b = b, a
	}
	return a, b, reads(left, a) && reads(right, b)
}

func substituteAll(terms []plan.Expr, columns map[*plan.Column]plan.Expr) []plan.Expr {
	if len(columns) == 0 {
		return terms
	}
	return mapped(terms, func(term plan.Expr) plan.Expr { return plan.Substitute(term, columns) })
}

func alwaysTrue() plan.Expr { return &plan.Const{Typed: plan.Typed{Of: types.Bool}, Value: true} }
