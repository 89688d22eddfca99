package bind

import (
	"github.com/usql/usql/lang/diag"
	"github.com/usql/usql/lang/plan"
	"github.com/usql/usql/lang/syntax"
	"github.com/usql/usql/lang/types"
)

// in is a lookup among constants, or else a chain of ==.
func (x *exprBinder) in(subject operand, list []syntax.Expr, at diag.Span) operand {
	operands := []operand{subject}
	for _, item := range list {
		operands = append(operands, x.value(item))
	}
	if lookup, ok := x.inConstants(operands, at); ok {
		return lookup
	}
	return x.once(operands[0], func(subject operand) operand {
		chain := &plan.Or{Typed: typedAt(types.Bool, at)}
		for _, item := range operands[1:] {
			chain.Terms = append(chain.Terms, x.binary(plan.Equal, subject, item, item.Span()).Expr)
		}
		return operand{Expr: chain}
	})
}

func (x *exprBinder) inConstants(operands []operand, at diag.Span) (operand, bool) {
	t := x.bestType(operands)
	if t == nil || t.Kind > types.KindBytes {
		return operand{}, false
	}
	values := make([]any, len(operands)-1)
	for i, item := range operands[1:] {
		var known bool
		if values[i], known = x.knownValue(x.implicit(item, t).Expr); !known {
			return operand{}, false
		}
	}
	subject := x.implicit(operands[0], keepingNull(t.Plain(), operands[0].Type()))
	return operand{Expr: &plan.In{Typed: typedAt(types.Bool, at), Operand: subject.Expr, Values: values}}, true
}

// knownValue computes an expression that is the same on every row and does not fail.
func (x *exprBinder) knownValue(e plan.Expr) (v any, known bool) {
	if constant, ok := e.(*plan.Const); ok {
		return constant.Value, true
	}
	if x.err != nil || !plan.Closed(e) || plan.Impure(e) {
		return nil, false
	}
	v, err := x.env.Evaluate(e)
	return v, err == nil
}

func (x *exprBinder) like(e *syntax.Like) operand {
	args := []operand{x.valueAs(e.X, types.String), x.valueAs(e.Pattern, types.String)}
	if e.Escape != nil {
		args = append(args, x.valueAs(e.Escape, types.Char))
	}
	return x.callStatic(likeOwner, "Like", e.At, args...)
}

// likeOwner is the library type that has the kernel of LIKE.
const likeOwner = "Microsoft.Analytics.Operators.Patterns"

func (x *exprBinder) between(e *syntax.Between) operand {
	return x.once(x.value(e.X), func(subject operand) operand {
		low := x.binary(plan.GreaterEqual, subject, x.value(e.Low), e.At)
		high := x.binary(plan.LessEqual, subject, x.value(e.High), e.At)
		return allOf(e.At, low, high)
	})
}

func allOf(at diag.Span, terms ...operand) operand {
	return operand{Expr: &plan.And{Typed: typedAt(types.Bool, at), Terms: exprsOf(terms)}}
}

// typeTest is `o is t`, which only an object or an interface leaves to run time.
func (x *exprBinder) typeTest(o operand, t *types.Type, at diag.Span) operand {
	switch {
	case x.isA(o.Type().Plain(), t.Plain()):
		return negatedIf(true, nullTest(o, at))
	case x.isA(t.Plain(), o.Type()):
		return operand{Expr: &plan.IsType{Typed: typedAt(types.Bool, at), Operand: o.Expr, Test: t.Plain()}}
	}
	return inSequence(at, o, constantOperand(types.Bool, false, at))
}

// knownAs gives an operand that has passed the test for a type, as that type.
func (x *exprBinder) knownAs(o operand, t *types.Type) operand {
	if !x.isA(o.Type().Plain(), t.Plain()) && !x.isA(t.Plain(), o.Type()) {
		return defaultOf(t, o.Span()) // never reached
	}
	return x.converted(o, t, o.Span())
}

func (x *exprBinder) isExpr(e *syntax.Is) operand {
	o, t := x.value(e.X), x.typeOf(e.Type)
	if e.Name == nil {
		return x.typeTest(o, t, e.At)
	}
	local := x.declareInline(*e.Name, t)
	return x.once(o, func(o operand) operand {
		set := assignmentOf(local, x.knownAs(o, t), e.At)
		return allOf(e.At, x.typeTest(o, t, e.At), inSequence(e.At, set, constantOperand(types.Bool, true, e.At)))
	})
}

func (x *exprBinder) asExpr(e *syntax.As) operand {
	o, t := x.value(e.X), x.typeOf(e.Type)
	if !t.CanBeNull() {
		return x.fail(diag.Errorf(e.At, "as may give null, which %s cannot hold", t).WithFix("write as %s?, or cast with (%s)", t, t))
	}
	if x.hasStandardConversion(o.Type(), t) {
		return x.converted(o, t, e.At)
	}
	if !x.isA(t.Plain(), o.Type()) {
		return x.fail(x.noConversion(o, t, e.At))
	}
	return x.once(o, func(o operand) operand {
		return x.choice([]operand{x.typeTest(o, t, e.At)}, []operand{x.knownAs(o, t), defaultOf(t, e.At)}, e.At)
	})
}
