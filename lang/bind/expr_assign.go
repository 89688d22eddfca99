package bind

import (
	"slices"

	"github.com/usql/usql/lang/diag"
	"github.com/usql/usql/lang/plan"
	"github.com/usql/usql/lang/syntax"
	"github.com/usql/usql/lang/types"
)

func assignmentOf(local *plan.Local, o operand, at diag.Span) operand {
	return operand{Expr: &plan.Assign{Typed: typedAt(local.Type, at), Local: local, Value: o.Expr}}
}

// assignable is a variable, an element or a property.
type assignable struct {
	read operand
	// write stores a value of read's type, and gives it.
	write func(operand) operand
}

// withAssignable evaluates the parts of a target once, and hands it to use.
func (x *exprBinder) withAssignable(target syntax.Expr, at diag.Span, use func(assignable) operand) operand {
	switch e := withoutParens(target).(type) {
	case *syntax.Name:
		if local, ok := x.locals.find(e.Name); ok && local.writable {
			variable := local.Expr.(*plan.LocalRef).Local
			return use(assignable{x.value(e), func(o operand) operand { return assignmentOf(variable, o, at) }})
		}
		x.value(e)
	case *syntax.Index, *syntax.Member:
		if getter, ok := x.value(e).Expr.(*plan.Call); ok && x.setterOf(getter) != nil {
			return x.withSetter(getter, at, use)
		}
	}
	return x.fail(diag.Errorf(at, "%s cannot be assigned to", diag.Quote(target.Span().Text())).
		WithFix("to compare, write == instead of ="))
}

// setterOf finds the member that sets what a call gets, or gives nil.
func (x *exprBinder) setterOf(getter *plan.Call) *types.Member {
	get := getter.Member
	for _, m := range x.declaredMembers(get.Owner, get.Name) {
		sameType := func(a, b types.Param) bool { return a.Type == b.Type }
		if m.Setter && slices.EqualFunc(m.Params[:len(m.Params)-1], get.Params, sameType) {
			return m
		}
	}
	return nil
}

func (x *exprBinder) withSetter(getter *plan.Call, at diag.Span, use func(assignable) operand) operand {
	parts := make([]operand, len(getter.Args))
	for i, arg := range getter.Args {
		parts[i].Expr = arg
	}
	return x.onceEach(parts, func(parts []operand) operand {
		return use(assignable{callOf(getter.Member, getter.At, parts...), func(o operand) operand {
			return x.once(o, func(o operand) operand {
				return inSequence(at, callOf(x.setterOf(getter), at, append(parts, o)...), o)
			})
		}})
	})
}

func (x *exprBinder) assign(e *syntax.Assign) operand {
	return x.withAssignable(e.Target, e.At, func(target assignable) operand {
		t := target.read.Type()
		switch e.Op {
		case "":
			return target.write(x.implicit(x.expr(e.Value), t))
		case "??":
			return target.write(x.implicit(x.coalesce(target.read, x.expr(e.Value), e.At), t))
		}
		op, right := plan.Op(e.Op), x.value(e.Value)
		result := x.binary(op, target.read, right, e.At)
		if isShift(op) || x.converts(right, t) { // b += 1 narrows back to b's type
			return target.write(x.explicit(result, t, e.At))
		}
		return target.write(x.implicit(result, t))
	})
}

// increment is ++ or --, which gives the old value or the new.
func (x *exprBinder) increment(e *syntax.Increment, givesOld bool) operand {
	return x.withAssignable(e.X, e.At, func(target assignable) operand {
		t := target.read.Type()
		if !t.IsNumeric() && t.Bits() == 0 {
			return x.fail(noUnaryOperator(plan.Op(e.Op), target.read, e.At))
		}
		step := func(old operand) operand {
			next := x.binary(plan.Op(e.Op[:1]), old, constantOperand(types.Int, int32(1), e.At), e.At)
			return target.write(x.explicit(next, t, e.At))
		}
		if !givesOld {
			return step(target.read)
		}
		return x.once(target.read, func(old operand) operand { return inSequence(e.At, step(old), old) })
	})
}
