package bind

import (
	"github.com/usql/usql/lang/diag"
	"github.com/usql/usql/lang/plan"
	"github.com/usql/usql/lang/syntax"
	"github.com/usql/usql/lang/types"
)

// exprFor binds an expression that is about to be converted to a type.
func (x *exprBinder) exprFor(e syntax.Expr, target *types.Type) operand {
	if conditional, ok := withoutParens(e).(*syntax.Conditional); ok {
		return x.nativeOrHosted(e, func(syntax.Expr) operand { return x.conditional(conditional, target) })
	}
	return x.expr(e)
}

// conditional takes the target type, which may be nil, if its results have none in common.
func (x *exprBinder) conditional(e *syntax.Conditional, target *types.Type) operand {
	condition, results := x.condition(e.Cond), []operand{x.expr(e.Then), x.expr(e.Else)}
	if target != nil && x.bestType(results) == nil && x.allConvert(results, target) {
		results = []operand{x.implicit(results[0], target), x.implicit(results[1], target)}
	}
	return x.choice([]operand{condition}, results, e.At)
}

// choice gives the result of the first condition that holds, or the extra last result.
func (x *exprBinder) choice(conditions, results []operand, at diag.Span) operand {
	t := x.unify(results)
	if t == types.Null {
		t = types.String // nulls alone, as a column needs a type
	}
	node, constant := &plan.Case{Typed: typedAt(t, at)}, true
	for i, result := range results {
		result = x.implicit(result, t)
		constant = constant && result.constant
		if i == len(conditions) {
			node.Else = result.Expr
			break
		}
		constant = constant && conditions[i].constant
		node.Branches = append(node.Branches, plan.Branch{When: conditions[i].Expr, Then: result.Expr})
	}
	return x.folded(node, constant)
}

func (x *exprBinder) caseExpr(e *syntax.Case) operand {
	if e.Subject == nil {
		return x.caseBranches(e, x.filter)
	}
	return x.once(x.value(e.Subject), func(subject operand) operand {
		return x.caseBranches(e, func(test syntax.Expr) operand {
			return x.binary(plan.Equal, subject, x.value(test), test.Span())
		})
	})
}

func (x *exprBinder) caseBranches(e *syntax.Case, bindTest func(syntax.Expr) operand) operand {
	var conditions, results []operand
	for _, when := range e.Whens {
		conditions, results = append(conditions, bindTest(when.Test)), append(results, x.expr(when.Result))
	}
	otherwise := constantOperand(types.Null, nil, e.At)
	if e.Else != nil {
		otherwise = x.expr(e.Else)
	}
	return x.choice(conditions, append(results, otherwise), e.At)
}

// coalesce is ??. Beyond C#, its left side need not be nullable, since which
// columns are differs in places from Azure's compiler.
func (x *exprBinder) coalesce(left, right operand, at diag.Span) operand {
	if left.Type() == types.Null {
		return right
	}
	t := left.Type().Plain()
	if !x.converts(right, t) {
		t = x.unify([]operand{localOperand(&plan.Local{Type: t}, left.Span()), right})
	}
	left, right = x.implicit(left, t.OrNull()), x.implicit(right, t)
	return operand{Expr: &plan.Coalesce{Typed: typedAt(t, at), Left: left.Expr, Right: right.Expr}}
}

func (x *exprBinder) nullConditional(e *syntax.NullConditional) operand {
	return x.once(x.value(e.X), func(o operand) operand {
		outer := x.receiver
		x.receiver = x.converted(o, o.Type().Plain(), o.Span())
		access := x.expr(e.Access)
		x.receiver = outer
		null := constantOperand(types.Null, nil, e.At)
		if access.Type() == types.Void { // a statement
			done := operand{Expr: &plan.Const{Typed: typedAt(types.Bool, e.At), Value: true}}
			access = inSequence(e.At, access, done)
		}
		return x.choice([]operand{nullTest(o, e.At)}, []operand{null, x.requireValue(access)}, e.At)
	})
}

// exception binds what a throw throws.
func (x *exprBinder) exception(e syntax.Expr) plan.Expr {
	o := x.value(e)
	x.requireException(o.Type(), e.Span())
	return o.Expr
}

func exceptionType() *types.Type { return types.Class("System.Exception") }

func (x *exprBinder) requireException(t *types.Type, at diag.Span) {
	if !x.isA(t, exceptionType()) {
		x.fail(diag.Errorf(at, "%s is not an exception", t).WithFix(`use one such as new Exception("the reason")`))
	}
}

// throwAs gives a throw expression a type, as the call of a function that throws.
func throwAs(o operand, t *types.Type) operand {
	return operand{Expr: throwing(t, &plan.Throw{At: o.Span(), Exception: o.thrown})}
}

func throwing(t *types.Type, throw *plan.Throw) plan.Expr {
	thrower := &plan.Lambda{Typed: typedAt(types.Func(t), throw.At), Body: []plan.Stmt{throw}}
	return &plan.Invoke{Typed: typedAt(t, throw.At), Func: thrower}
}
