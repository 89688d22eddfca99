package bind

import (
	"slices"

	"github.com/usql/usql/lang/diag"
	"github.com/usql/usql/lang/plan"
	"github.com/usql/usql/lang/syntax"
	"github.com/usql/usql/lang/types"
)

func (x *exprBinder) unaryExpr(e *syntax.Unary) operand {
	if literal, ok := negativeLiteral(e); ok {
		return literal
	}
	op, o := plan.Op(e.Op), x.value(e.X)
	t := x.unaryType(op, o)
	if t == nil {
		if result, ok := x.libraryOperator(op, e.At, o); ok {
			return result
		}
		return x.fail(noUnaryOperator(op, o, e.At))
	}
	o = x.implicit(o, keepingNull(t, o.Type()))
	if op == plan.Add {
		return o
	}
	checked := op == plan.Subtract && x.checks(t, o.constant)
	return x.folded(&plan.Unary{Typed: typedAt(o.Type(), e.At), Op: op, Operand: o.Expr, Checked: checked}, o.constant)
}

// unaryType is the plain type of a predefined operator's operand and result, or nil.
func (x *exprBinder) unaryType(op plan.Op, o operand) *types.Type {
	t := o.Type().Plain()
	switch {
	case op == plan.Not && t == types.Bool, op == plan.Complement && t.Kind == types.KindEnum:
		return t
	case op == plan.Not, op == plan.Complement && t.Bits() == 0, op == plan.Subtract && t == types.ULong:
		return nil
	case op == plan.Subtract && t == types.UInt:
		return types.Long
	}
	return x.promotedType(o)
}

func negatedIf(not bool, o operand) operand {
	if !not {
		return o
	}
	return operand{Expr: &plan.Unary{Typed: typedAt(types.Bool, o.Span()), Op: plan.Not, Operand: o.Expr}}
}

func (x *exprBinder) binaryExpr(e *syntax.Binary) operand {
	switch e.Op {
	case "&&", "||":
		return x.logical(e, x.condition)
	case "??":
		return x.coalesce(x.value(e.X), x.expr(e.Y), e.At)
	}
	left, right := x.value(e.X), x.value(e.Y)
	_, isChain := withoutParens(e.X).(*syntax.Binary)
	if chain, ok := left.Expr.(*plan.Concat); ok && isChain && e.Op == "+" {
		chain.Parts, chain.At = append(chain.Parts, x.text(right).Expr), e.At // nothing else holds it yet
		return left
	}
	return x.binary(plan.Op(e.Op), left, right, e.At)
}

// logical binds a chain of && or of || as one node.
func (x *exprBinder) logical(e *syntax.Binary, bindTerm func(syntax.Expr) operand) operand {
	var written []syntax.Expr
	for link := e; link != nil; {
		written = append(written, link.Y)
		next, ok := withoutParens(link.X).(*syntax.Binary)
		if !ok || next.Op != e.Op {
			written, next = append(written, link.X), nil
		}
		link = next
	}
	terms, constant := make([]plan.Expr, 0, len(written)), true
	for _, term := range slices.Backward(written) {
		o := bindTerm(term)
		terms, constant = append(terms, o.Expr), constant && o.constant
	}
	if e.Op == "&&" {
		return x.folded(&plan.And{Typed: typedAt(types.Bool, e.At), Terms: terms}, constant)
	}
	return x.folded(&plan.Or{Typed: typedAt(types.Bool, e.At), Terms: terms}, constant)
}

// condition binds a bool.
func (x *exprBinder) condition(e syntax.Expr) operand { return x.requireBool(x.value(e)) }

func (x *exprBinder) requireBool(o operand) operand {
	if o.Type() != types.Bool {
		return x.fail(notACondition(o))
	}
	return o
}

// filter binds a condition on rows, in which a null bool? is false.
func (x *exprBinder) filter(e syntax.Expr) operand {
	if chain, ok := withoutParens(e).(*syntax.Binary); ok && (chain.Op == "&&" || chain.Op == "||") {
		return x.logical(chain, x.filter)
	}
	o := x.value(e)
	if o.Type() == types.Bool.OrNull() {
		return x.binary(plan.Equal, o, constantOperand(types.Bool, true, o.Span()), o.Span())
	}
	return x.requireBool(o)
}

func isEquality(op plan.Op) bool { return op == plan.Equal || op == plan.NotEqual }

func isComparison(op plan.Op) bool {
	return isEquality(op) || op == plan.Less || op == plan.LessEqual || op == plan.Greater || op == plan.GreaterEqual
}

func isBitwise(op plan.Op) bool { return op == plan.BitAnd || op == plan.BitOr || op == plan.BitXor }

func isShift(op plan.Op) bool { return op == plan.ShiftLeft || op == plan.ShiftRight }

func nullTest(o operand, at diag.Span) operand {
	if o.Type() == types.Null {
		return constantOperand(types.Bool, true, at)
	}
	return operand{Expr: &plan.IsNull{Typed: typedAt(types.Bool, at), Operand: o.Expr}}
}

// binary applies any operator that evaluates both its sides.
func (x *exprBinder) binary(op plan.Op, left, right operand, at diag.Span) operand {
	l, r := left.Type(), right.Type()
	switch {
	case isEquality(op) && r == types.Null:
		return negatedIf(op == plan.NotEqual, nullTest(left, at))
	case isEquality(op) && l == types.Null:
		return negatedIf(op == plan.NotEqual, nullTest(right, at))
	case op == plan.Add && (l == types.String || r == types.String):
		return concatOf(at, x.text(left), x.text(right))
	}
	if isEquality(op) && x.comparesIdentities(left, right) {
		return x.fail(identityComparison(string(op), x.bestType([]operand{left, right}), at))
	}
	if t := x.operandType(op, left, right); t != nil {
		return x.predefined(op, t, left, right, at)
	}
	if result, ok := x.enumArithmetic(op, left, right, at); ok {
		return result
	}
	if result, ok := x.libraryOperator(op, at, left, right); ok {
		return result
	}
	if t := x.bestType([]operand{left, right}); isEquality(op) && t != nil && t.Kind == types.KindClass {
		return x.predefined(op, t, left, right, at)
	}
	return x.fail(noBinaryOperator(op, left, right, at))
}

// operandType is the plain type that a predefined operator takes these operands as, or nil.
func (x *exprBinder) operandType(op plan.Op, left, right operand) *types.Type {
	number := x.promotedType(left, right)
	if isShift(op) {
		if number = x.promotedType(left); !x.converts(right, types.Int.OrNull()) {
			return nil
		}
	}
	if number != nil {
		if (isShift(op) || isBitwise(op)) && !number.IsIntegral() {
			return nil
		}
		return number
	}
	t := x.bestType([]operand{left, right})
	switch {
	case t == nil:
		return nil
	case isBitwise(op) && (t.Kind == types.KindBool || t.Kind == types.KindEnum),
		isEquality(op) && (t.Kind == types.KindBool || t.Kind == types.KindBytes),
		isComparison(op) && types.KindDateTime <= t.Kind && t.Kind <= types.KindString:
		return t.Plain()
	}
	return nil
}

func (x *exprBinder) predefined(op plan.Op, t *types.Type, left, right operand, at diag.Span) operand {
	rightType := t
	if isShift(op) {
		rightType = types.Int
	}
	left = x.implicit(left, keepingNull(t, left.Type()))
	right = x.implicit(right, keepingNull(rightType, right.Type()))
	result := keepingNull(left.Type(), right.Type())
	if isComparison(op) {
		result = types.Bool
	}
	constant := left.constant && right.constant
	checked := (op == plan.Add || op == plan.Subtract || op == plan.Multiply) && x.checks(t, constant)
	return x.folded(&plan.Binary{Typed: typedAt(result, at), Op: op, Left: left.Expr, Right: right.Expr, Checked: checked}, constant)
}

// enumArithmetic is enum ± int and int + enum, which give the enum, and enum - enum, which gives an int.
func (x *exprBinder) enumArithmetic(op plan.Op, left, right operand, at diag.Span) (operand, bool) {
	l, r := left.Type().Plain(), right.Type().Plain()
	var result *types.Type
	switch {
	case op == plan.Subtract && l.Kind == types.KindEnum && l == r:
		result = types.Int
	case (op == plan.Add || op == plan.Subtract) && l.Kind == types.KindEnum && x.converts(right, types.Int.OrNull()):
		result = l
	case op == plan.Add && r.Kind == types.KindEnum && x.converts(left, types.Int.OrNull()):
		result = r
	default:
		return operand{}, false
	}
	number := func(o operand) operand { return x.explicit(o, keepingNull(types.Int, o.Type()), o.Span()) }
	sum := x.predefined(op, types.Int, number(left), number(right), at)
	return x.explicit(sum, keepingNull(result, sum.Type()), at), true
}

// libraryOperator applies an operator that an operand's type declares, lifted if an operand is nullable.
func (x *exprBinder) libraryOperator(op plan.Op, at diag.Span, operands ...operand) (operand, bool) {
	var members []*types.Member
	plain := make([]argument, len(operands))
	for i, o := range operands {
		t := o.Type().Plain()
		if plain[i].operand = o; o.Type().IsNullable() {
			plain[i].operand = localOperand(&plan.Local{Type: t}, at)
		}
		if !isKeywordType(t) && (i == 0 || t != operands[0].Type().Plain()) {
			members = append(members, x.declaredMembers(t, string(op))...)
		}
	}
	best, _ := x.bestOverload(x.applicable(members, nil, plain), plain)
	if best == nil {
		return operand{}, false
	}
	call := &plan.Call{Typed: typedAt(best.member.Result, at), Member: best.member}
	for i, o := range operands {
		call.Args = append(call.Args, x.implicit(o, keepingNull(best.targets[i], o.Type())).Expr)
		if o.Type().IsNullable() {
			call.Of, call.Lifted = call.Of.OrNull(), true
		}
	}
	return operand{Expr: call}, true
}
