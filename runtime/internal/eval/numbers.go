package eval

import (
	"math"
	"math/bits"
	"unsafe"

	"github.com/usql/usql/lang/plan"
	"github.com/usql/usql/lang/types"
	"github.com/usql/usql/lang/value"
	"github.com/usql/usql/runtime/vector"
)

type (
	integer interface {
		int8 | uint8 | int16 | uint16 | int32 | uint32 | int64 | uint64
	}
	float  interface{ float32 | float64 }
	number interface{ integer | float }
)

// loops are the operators of one primitive type. Those that can fail return
// the row that does, or -1.
type loops interface {
	compare(op plan.Op, a, b *vector.Vector, rows, into []int32) []int32
	membership(values *vector.Vector) membership
	binary(op plan.Op, checked bool, out, a, b *vector.Vector, rows []int32) (failed int32)
	unary(op plan.Op, checked bool, out, a *vector.Vector, rows []int32) (failed int32)
	convertFrom(from *types.Type, checked bool) cast
}

type (
	numbers[T number]   struct{}
	integers[T integer] struct{ numbers[T] }
	floats[T float]     struct{ numbers[T] }
)

// numbersOf returns nil for a type that is not held as a Go number.
func numbersOf(t *types.Type) loops {
	switch t.Kind {
	case types.KindSByte:
		return integers[int8]{}
	case types.KindByte:
		return integers[uint8]{}
	case types.KindShort:
		return integers[int16]{}
	case types.KindUShort, types.KindChar:
		return integers[uint16]{}
	case types.KindInt, types.KindEnum:
		return integers[int32]{}
	case types.KindUInt:
		return integers[uint32]{}
	case types.KindLong, types.KindTimeSpan:
		return integers[int64]{}
	case types.KindULong:
		return integers[uint64]{}
	case types.KindFloat:
		return floats[float32]{}
	case types.KindDouble:
		return floats[float64]{}
	}
	return nil
}

// operands returns three vectors' values at one length, so that a loop checks bounds once.
func operands[T any](out, a, b *vector.Vector) (z, x, y []T) {
	z = vector.Values[T](out)
	return z, vector.Values[T](a)[:len(z)], vector.Values[T](b)[:len(z)]
}

// basic does +, - and *, which wrap.
func (numbers[T]) basic(op plan.Op, out, a, b *vector.Vector, rows []int32) {
	z, x, y := operands[T](out, a, b)
	x, y = x[:len(z)], y[:len(z)]
	switch op {
	case plan.Add:
		for _, row := range rows {
			z[row] = x[row] + y[row]
		}
	case plan.Subtract:
		for _, row := range rows {
			z[row] = x[row] - y[row]
		}
	default:
		for _, row := range rows {
			z[row] = x[row] * y[row]
		}
	}
}

func (f floats[T]) binary(op plan.Op, _ bool, out, a, b *vector.Vector, rows []int32) int32 {
	z, x, y := operands[T](out, a, b)
	switch op {
	case plan.Divide:
		for _, row := range rows {
			z[row] = x[row] / y[row]
		}
	case plan.Remainder:
		for _, row := range rows {
			z[row] = T(remainder(float64(x[row]), float64(y[row])))
		}
	default:
		f.basic(op, out, a, b, rows)
	}
	return -1
}

// remainder is math.Mod, which takes a step for each bit of the quotient.
func remainder(x, y float64) float64 {
	// With the true quotient, the remainder is exact. Rounding can only make it one too large.
	if quotient := math.Trunc(x / y); math.Abs(quotient) < 1<<52 && !math.IsInf(y, 0) {
		if r := math.FMA(-quotient, y, x); r == 0 || r < 0 == (x < 0) {
			return math.Copysign(r, x)
		}
	}
	if r := math.Mod(x, y); !math.IsNaN(r) {
		return r
	}
	return value.NaN()
}

func (floats[T]) unary(_ plan.Op, _ bool, out, a *vector.Vector, rows []int32) int32 {
	z, x, _ := operands[T](out, a, a)
	for _, row := range rows {
		z[row] = -x[row]
	}
	return -1
}

func (i integers[T]) binary(op plan.Op, checked bool, out, a, b *vector.Vector, rows []int32) int32 {
	switch op {
	case plan.Add, plan.Subtract, plan.Multiply:
		if i.basic(op, out, a, b, rows); checked {
			return i.overflow(op, out, a, b, rows)
		}
	case plan.Divide, plan.Remainder:
		return i.divide(op, out, a, b, rows)
	case plan.ShiftLeft, plan.ShiftRight:
		i.shift(op, out, a, b, rows)
	default:
		i.bitwise(op, out, a, b, rows)
	}
	return -1
}

// overflow finds the first row where basic wrapped.
func (integers[T]) overflow(op plan.Op, out, a, b *vector.Vector, rows []int32) int32 {
	z, x, y := operands[T](out, a, b)
	for _, row := range rows {
		x, y, z := x[row], y[row], z[row]
		if op == plan.Add && z < x != (y < 0) || op == plan.Subtract && z > x != (y < 0) ||
			op == plan.Multiply && y != 0 && (z/y != x || isLeast(x) && y == ^T(0)) {
			return row
		}
	}
	return -1
}

// isLeast reports whether x is the negative number that has no opposite.
func isLeast[T integer](x T) bool { return x < 0 && -x < 0 }

func (integers[T]) divide(op plan.Op, out, a, b *vector.Vector, rows []int32) int32 {
	z, x, y := operands[T](out, a, b)
	if b.Constant && y[0] > 1 && uint64(y[0]) < 1<<32 {
		divideBy(op == plan.Remainder, z, x, y[0], rows)
		return -1
	}
	wantRest := op == plan.Remainder
	for _, row := range rows {
		x, y := x[row], y[row]
		switch {
		case y == 0 || y == ^T(0) && isLeast(x):
			return row
		case wantRest:
			z[row] = x % y
		default:
			z[row] = x / y
		}
	}
	return -1
}

// divideBy multiplies by the divisor's reciprocal, which is exact when both numbers fit in 32 bits.
func divideBy[T integer](wantRest bool, z, x []T, y T, rows []int32) {
	reciprocal := math.MaxUint64/uint64(y) + 1
	for _, row := range rows {
		n, sign := x[row], T(0)
		if n < 0 {
			sign = ^sign
		}
		var quotient T
		if magnitude := uint64(n ^ sign - sign); magnitude < 1<<32 {
			high, _ := bits.Mul64(magnitude, reciprocal)
			quotient = T(high) ^ sign - sign
		} else {
			quotient = n / y
		}
		if z[row] = quotient; wantRest {
			z[row] = n - quotient*y
		}
	}
}

func (integers[T]) shift(op plan.Op, out, a, b *vector.Vector, rows []int32) {
	z, x, _ := operands[T](out, a, a)
	counts, mask := vector.Values[uint32](b), uint32(8*unsafe.Sizeof(T(0))-1)
	left := op == plan.ShiftLeft
	for _, row := range rows {
		if left {
			z[row] = x[row] << (counts[row] & mask)
		} else {
			z[row] = x[row] >> (counts[row] & mask)
		}
	}
}

func (integers[T]) bitwise(op plan.Op, out, a, b *vector.Vector, rows []int32) {
	z, x, y := operands[T](out, a, b)
	var both, either T // which of the bits set in both operands, and in just one, to keep
	if op != plan.BitXor {
		both = ^both
	}
	if op != plan.BitAnd {
		either = ^either
	}
	for _, row := range rows {
		z[row] = x[row]&y[row]&both | (x[row]^y[row])&either
	}
}

func (integers[T]) unary(op plan.Op, checked bool, out, a *vector.Vector, rows []int32) int32 {
	z, x, _ := operands[T](out, a, a)
	var one T
	if op == plan.Subtract {
		one = 1
	}
	for _, row := range rows {
		if checked && one == 1 && isLeast(x[row]) {
			return row
		}
		z[row] = ^x[row] + one
	}
	return -1
}

func decimalBinary(op plan.Op, _ bool, out, a, b *vector.Vector, rows []int32) int32 {
	z, x, y := operands[value.Decimal](out, a, b)
	f := value.Decimal.Rem
	switch op {
	case plan.Add:
		f = value.Decimal.Add
	case plan.Subtract:
		f = value.Decimal.Sub
	case plan.Multiply:
		f = value.Decimal.Mul
	case plan.Divide:
		f = value.Decimal.Div
	}
	var err error
	for _, row := range rows {
		if z[row], err = f(x[row], y[row]); err != nil {
			return row
		}
	}
	return -1
}
