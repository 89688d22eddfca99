package optimize

import (
	"slices"

	"github.com/usql/usql/lang/plan"
	"github.com/usql/usql/lang/types"
)

// foldConstants computes what depends on no row, and drops the branches and
// filters that constants decide. A constant that throws is left for the rows,
// if any, that reach it.
func foldConstants(o *optimizer) {
	o.rewriteUp(func(n plan.Node) plan.Node {
		for _, e := range plan.Expressions(n) {
			*e, _ = o.fold(*e)
		}
		switch n := n.(type) {
		case *plan.Filter:
			if isBool(n.Condition, true) {
				return n.Input
			}
			if isBool(n.Condition, false) {
				return &plan.Values{Columns: n.Schema()}
			}
		case *plan.Join:
			if isBool(n.Condition, true) {
				n.Condition = nil
			}
		}
		return n
	})
}

// fold also reports whether the result has one value. That need not be a
// Const: each evaluation must make its own mutable object.
func (o *optimizer) fold(e plan.Expr) (folded plan.Expr, constant bool) {
	switch e := e.(type) {
	case *plan.Const:
		return e, true
	case *plan.ColumnRef, *plan.LocalRef:
		return e, false
	case *plan.Lambda, *plan.Assign:
	case *plan.Call:
		constant = !e.Member.Impure
	default:
		constant = true
	}
	e = plan.MapChildren(e, func(operand plan.Expr) plan.Expr {
		operand, known := o.fold(operand)
		constant = constant && known
		return operand
	})
	if !constant || !isImmutable(e.Type()) {
		e = simplify(e)
		return e, constant || isConst(e)
	}
	value, err := o.env.Evaluate(e)
	if err != nil {
		return e, false
	}
	return &plan.Const{Typed: plan.Typed{Of: e.Type(), At: e.Span()}, Value: value}, true
}

func isImmutable(t *types.Type) bool {
	switch t.Kind {
	case types.KindSqlArray, types.KindSqlMap, types.KindRecord:
		return every(t.Args, isImmutable)
	default:
		return t.Kind <= types.KindString
	}
}

func isBool(e plan.Expr, value bool) bool {
	constant, ok := e.(*plan.Const)
	return ok && constant.Value == value
}

// simplify shortens an expression of which only some operands are constant.
func simplify(e plan.Expr) plan.Expr {
	switch e := e.(type) {
	case *plan.And:
		return simplifyChain(e, e.Terms, false, allOf)
	case *plan.Or:
		return simplifyChain(e, e.Terms, true, anyOf)
	case *plan.Case:
		return simplifyCase(e)
	case *plan.Let:
		return simplifyLet(e)
	case *plan.IsNull:
		if operand := unlifted(e.Operand); !operand.Type().CanBeNull() && isFree(operand) {
			return &plan.Const{Typed: e.Typed, Value: false}
		}
	}
	return e
}

// simplifyChain shortens an And or an Or, which ends at a term that is decisive.
func simplifyChain(e plan.Expr, terms []plan.Expr, decisive bool, join func([]plan.Expr) plan.Expr) plan.Expr {
	kept := where(terms, func(term plan.Expr) bool { return !isBool(term, !decisive) })
	if len(kept) == 0 {
		return terms[0]
	}
	if i := slices.IndexFunc(kept, isConst); i >= 0 {
		if kept = kept[:i+1]; isSafe(join(kept)) {
			return kept[i]
		}
	}
	if len(kept) == len(terms) {
		return e
	}
	return join(kept)
}

func simplifyCase(e *plan.Case) plan.Expr {
	short := *e
	short.Branches = where(e.Branches, func(branch plan.Branch) bool { return !isBool(branch.When, false) })
	if i := slices.IndexFunc(short.Branches, func(branch plan.Branch) bool { return isConst(branch.When) }); i >= 0 {
		short.Branches, short.Else = short.Branches[:i], short.Branches[i].Then
	}
	switch {
	case len(short.Branches) == len(e.Branches) || short.Else.Type() != e.Of:
		return e
	case len(short.Branches) == 0:
		return short.Else
	default:
		return &short
	}
}

// simplifyLet reads a column in place of a temporary that holds it, which lets
// the other rules see through BETWEEN and ?. on columns.
func simplifyLet(e *plan.Let) plan.Expr {
	assigned := func(part plan.Expr) bool {
		assign, ok := part.(*plan.Assign)
		return ok && assign.Local == e.Local
	}
	if columnOf(e.Value) == nil || e.Value.Type() != e.Local.Type || plan.Contains(e.Body, assigned) || plan.Impure(e.Body) {
		return e
	}
	return plan.Rewrite(e.Body, func(part plan.Expr) plan.Expr {
		if ref, ok := part.(*plan.LocalRef); ok && ref.Local == e.Local {
			return e.Value
		}
		return part
	})
}
