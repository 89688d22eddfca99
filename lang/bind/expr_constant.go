package bind

import (
	"errors"
	"math"
	"reflect"
	"strconv"

	"github.com/usql/usql/lang/diag"
	"github.com/usql/usql/lang/plan"
	"github.com/usql/usql/lang/syntax"
	"github.com/usql/usql/lang/types"
	"github.com/usql/usql/lang/value"
)

// overflowMode is set by checked and unchecked.
type overflowMode uint8

const (
	overflowDefault overflowMode = iota // constants are checked, and all else wraps
	overflowChecked
	overflowUnchecked
)

// checking enters checked or unchecked, and returns the function that leaves it.
func (x *exprBinder) checking(on bool) (leave func()) {
	outer := x.overflow
	x.overflow = overflowUnchecked
	if on {
		x.overflow = overflowChecked
	}
	return func() { x.overflow = outer }
}

// checks reports whether an operation with this result fails when it overflows.
func (x *exprBinder) checks(result *types.Type, constant bool) bool {
	return result.Bits() > 0 && (x.overflow == overflowChecked || constant && x.overflow == overflowDefault)
}

func constantOperand(t *types.Type, v any, at diag.Span) operand {
	return operand{Expr: &plan.Const{Typed: typedAt(t, at), Value: v}, constant: !t.IsNullable()}
}

func (x *exprBinder) literal(e syntax.Expr) operand {
	switch e := e.(type) {
	case *syntax.Bool:
		return constantOperand(types.Bool, e.Value, e.At)
	case *syntax.Char:
		return constantOperand(types.Char, e.Value, e.At)
	case *syntax.String:
		return constantOperand(types.String, e.Value, e.At)
	case *syntax.Integer:
		return integerLiteral(e)
	case *syntax.Real:
		return x.realLiteral(e)
	}
	return constantOperand(types.Null, nil, e.Span())
}

// integerLiteral takes the first of int, uint, long and ulong that its size and suffix allow.
func integerLiteral(e *syntax.Integer) operand {
	switch {
	case e.Value <= math.MaxInt32 && !e.Unsigned && !e.Long:
		return constantOperand(types.Int, int32(e.Value), e.At)
	case e.Value <= math.MaxUint32 && !e.Long:
		return constantOperand(types.UInt, uint32(e.Value), e.At)
	case e.Value <= math.MaxInt64 && !e.Unsigned:
		return constantOperand(types.Long, int64(e.Value), e.At)
	}
	return constantOperand(types.ULong, e.Value, e.At)
}

// negativeLiteral reads a minus sign with its number, which the least int and long need.
func negativeLiteral(e *syntax.Unary) (operand, bool) {
	n, ok := e.X.(*syntax.Integer)
	switch {
	case !ok || e.Op != "-" || n.Unsigned || n.Value > -math.MinInt64:
		return operand{}, false
	case n.Value <= -math.MinInt32 && !n.Long:
		return constantOperand(types.Int, int32(-n.Value), e.At), true
	}
	return constantOperand(types.Long, int64(-n.Value), e.At), true
}

func (x *exprBinder) realLiteral(e *syntax.Real) operand {
	var v any
	var err error
	t := types.Double
	switch e.Suffix {
	case 'm':
		t = types.Decimal
		v, err = value.ParseDecimal(e.Digits, value.FloatStyle, 0)
	case 'f':
		var f float64
		f, err = strconv.ParseFloat(e.Digits, 32)
		t, v = types.Float, float32(f)
	default:
		v, err = strconv.ParseFloat(e.Digits, 64)
	}
	if err != nil {
		return x.fail(diag.Errorf(e.At, "this number is too large for a %s", t).WithFix("the largest is %s.MaxValue", t))
	}
	return constantOperand(t, v, e.At)
}

// folded computes an operation if its operands are constants, as C# does while it compiles.
func (x *exprBinder) folded(e plan.Expr, constant bool) operand {
	if t := e.Type(); !constant || x.err != nil || t.IsNullable() || t.Kind > types.KindChar && t.Kind != types.KindEnum {
		return operand{Expr: e}
	}
	v, err := x.env.Evaluate(e)
	var failure *diag.Diagnostic
	switch division, _ := e.(*plan.Binary); {
	case err == nil:
		return constantOperand(e.Type(), v, e.Span())
	case !errors.As(err, &failure):
		return x.fail(err)
	case division != nil && (division.Op == plan.Divide || division.Op == plan.Remainder):
		return operand{Expr: e} // it fails on the rows that reach it
	}
	return x.fail(diag.Errorf(e.Span(), "this constant overflows the type %s", e.Type()).
		WithFix("use a wider type, as in 1L or 1.0, or let an integer wrap around with unchecked(...)"))
}

// constantFits reports whether o is an int or long constant that C# narrows to t implicitly.
func constantFits(o operand, t *types.Type) bool {
	if !o.constant {
		return false
	}
	v := o.Expr.(*plan.Const).Value
	if t.Kind == types.KindEnum {
		return o.Type().IsIntegral() && reflect.ValueOf(v).IsZero()
	}
	switch v := v.(type) {
	case int64:
		return t.Kind == types.KindULong && v >= 0
	case int32:
		if o.Type() != types.Int || !t.IsIntegral() {
			return false
		}
		if t.IsUnsigned() {
			return v >= 0 && int64(v)>>t.Bits() == 0
		}
		sign := int64(v) >> (t.Bits() - 1)
		return sign == 0 || sign == -1
	}
	return false
}

// retyped converts a known value that needs no evaluator: one that stays the
// same, or an integer that fits.
func retyped(o operand, to *types.Type) (operand, bool) {
	known, ok := o.Expr.(*plan.Const)
	if !ok {
		return o, false
	}
	v, from := known.Value, known.Of
	switch {
	case v == nil:
		ok = to.CanBeNull()
	case from.Plain() == to.Plain():
	case constantFits(o, to), from.Bits() > 0 && types.Widens(from, to) && (to.IsIntegral() || to.Kind == types.KindDouble):
		v = reflect.ValueOf(v).Convert(reflect.TypeOf(zeroValue(to.Kind))).Interface()
	default:
		ok = false
	}
	result := constantOperand(to, v, known.At)
	result.constant = result.constant && o.constant
	return result, ok
}

// defaultOf is default(t).
func defaultOf(t *types.Type, at diag.Span) operand {
	switch {
	case t.CanBeNull():
		return constantOperand(t, nil, at)
	case t.Kind == types.KindRecord:
		return recordOf(t, []operand{defaultOf(t.Args[0], at), defaultOf(t.Args[1], at)}, at)
	}
	return constantOperand(t, zeroValue(t.Kind), at)
}

func zeroValue(kind types.Kind) any {
	return [...]any{
		types.KindBool: false, types.KindSByte: int8(0), types.KindByte: uint8(0),
		types.KindShort: int16(0), types.KindUShort: uint16(0), types.KindInt: int32(0), types.KindUInt: uint32(0),
		types.KindLong: int64(0), types.KindULong: uint64(0), types.KindFloat: float32(0), types.KindDouble: 0.0,
		types.KindDecimal: value.Decimal{}, types.KindChar: uint16(0), types.KindDateTime: value.DateTime(0),
		types.KindGuid: value.Guid{}, types.KindTimeSpan: value.TimeSpan(0),
		types.KindDateTimeOffset: value.DateTimeOffset{}, types.KindEnum: int32(0), types.KindParameter: nil,
	}[kind]
}

func (x *exprBinder) sizeOf(e *syntax.SizeOf) operand {
	t := x.typeOf(e.Type)
	size := map[*types.Type]int{types.Bool: 1, types.Float: 4, types.Double: 8, types.Decimal: 16}[t] + t.Bits()/8
	if size == 0 || t.IsNullable() {
		return x.fail(diag.Errorf(e.At, "%s has no fixed size", t).WithFix("sizeof takes a number type, bool or char"))
	}
	return constantOperand(types.Int, int32(size), e.At)
}
