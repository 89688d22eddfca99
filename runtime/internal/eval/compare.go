package eval

import (
	"bytes"
	"strings"

	"github.com/usql/usql/lang/plan"
	"github.com/usql/usql/lang/types"
	"github.com/usql/usql/lang/value"
	"github.com/usql/usql/runtime/internal/builtin"
	"github.com/usql/usql/runtime/vector"
)

func isComparison(op plan.Op) bool { return op.Mirrored() != "" }

// comparer keeps the rows, none null, where a comparison holds. If b is
// Constant it may have just one row.
type comparer func(op plan.Op, a, b *vector.Vector, rows, into []int32) []int32

func (c *compiler) compare(e *plan.Binary) filter {
	op, first, second := e.Op, e.Left, e.Right
	if _, ok := literal(first); ok {
		op, first, second = op.Mirrored(), second, first
	}
	left, right, test := c.value(first), c.comparand(second), comparerOf(first.Type())
	var buffer []int32
	return func(rows, into []int32) ([]int32, error) {
		a, b, err := evalBoth(left, right, rows)
		if err != nil {
			return nil, err
		}
		if a.Nulls == nil && b.Nulls == nil {
			return test(op, a, b, rows, into), nil
		}
		byNull := passByNull(op, a, b, rows, &buffer)
		if rows = nullness(a, false, rows, into); b.Nulls != nil && !b.Constant {
			rows = nullness(b, false, rows, into)
		} else if b.Constant && b.IsNull(0) {
			rows = into[:0]
		}
		if len(rows) > 0 {
			rows = test(op, a, b, rows, into)
		}
		return union(rows, byNull), nil
	}
}

// comparand is value, but gives a literal as one row.
func (c *compiler) comparand(e plan.Expr) node {
	x, ok := literal(e)
	if !ok {
		return c.value(e)
	}
	one := single(e.Type(), x)
	return func([]int32) (*vector.Vector, error) { return one, nil }
}

// stride is what to mask a row with to index an operand: 0 for a constant, else all ones.
func stride(v *vector.Vector) int32 { return int32(builtin.Bit(v.Constant)) - 1 }

// passByNull returns the rows that pass because an operand is null.
func passByNull(op plan.Op, a, b *vector.Vector, rows []int32, buffer *[]int32) []int32 {
	mask := stride(b)
	switch {
	case op == plan.Equal && a.Nulls != nil && b.Nulls != nil:
		return keepIf(rows, room(buffer, len(rows)), func(row int32) bool { return a.Nulls[row] && b.Nulls[row&mask] })
	case op == plan.NotEqual:
		return keepIf(rows, room(buffer, len(rows)), func(row int32) bool { return a.IsNull(row) != b.IsNull(row&mask) })
	}
	return nil
}

func comparerOf(t *types.Type) comparer {
	switch t.Kind {
	case types.KindDecimal:
		return compareBy(value.Decimal.Cmp)
	case types.KindGuid:
		return compareBy(value.Guid.Cmp)
	case types.KindDateTimeOffset:
		return compareBy(func(a, b value.DateTimeOffset) int { return builtin.Bit(a.UTC > b.UTC) - builtin.Bit(a.UTC < b.UTC) })
	case types.KindDateTime:
		return compareDates
	case types.KindString, types.KindBytes:
		return compareText
	case types.KindBool:
		return numbers[uint8]{}.compare
	}
	if n := numbersOf(t); n != nil {
		return n.compare
	}
	return compareKeys()
}

func (numbers[T]) compare(op plan.Op, left, right *vector.Vector, rows, into []int32) []int32 {
	a, b := vector.Values[T](left), vector.Values[T](right)
	if right.Constant {
		return compareWith(op, a, b[0], rows, into)
	}
	if op == plan.Greater || op == plan.GreaterEqual {
		op, a, b = op.Mirrored(), b, a
	}
	b = b[:len(a)]
	n := 0
	switch op {
	case plan.Less:
		for _, row := range rows {
			into[n] = row
			n += builtin.Bit(a[row] < b[row])
		}
	case plan.LessEqual:
		for _, row := range rows {
			into[n] = row
			n += builtin.Bit(a[row] <= b[row])
		}
	default:
		flip := builtin.Bit(op == plan.NotEqual)
		for _, row := range rows {
			into[n] = row
			n += builtin.Bit(a[row] == b[row]) ^ flip
		}
	}
	return into[:n]
}

func compareWith[T number](op plan.Op, a []T, b T, rows, into []int32) []int32 {
	n := 0
	switch op {
	case plan.Less:
		for _, row := range rows {
			into[n] = row
			n += builtin.Bit(a[row] < b)
		}
	case plan.LessEqual:
		for _, row := range rows {
			into[n] = row
			n += builtin.Bit(a[row] <= b)
		}
	case plan.Greater:
		for _, row := range rows {
			into[n] = row
			n += builtin.Bit(a[row] > b)
		}
	case plan.GreaterEqual:
		for _, row := range rows {
			into[n] = row
			n += builtin.Bit(a[row] >= b)
		}
	default:
		flip := builtin.Bit(op == plan.NotEqual)
		for _, row := range rows {
			into[n] = row
			n += builtin.Bit(a[row] == b) ^ flip
		}
	}
	return into[:n]
}

// outcomes has bit 0, 1 or 2 set if a comparison holds when the left side is less, equal or greater.
func outcomes(op plan.Op) int {
	switch op {
	case plan.Less:
		return 0b001
	case plan.LessEqual:
		return 0b011
	case plan.Equal:
		return 0b010
	case plan.GreaterEqual:
		return 0b110
	case plan.Greater:
		return 0b100
	}
	return 0b101
}

// compareBy makes a comparer of a function that returns -1, 0 or 1.
func compareBy[T any](order func(a, b T) int) comparer {
	return func(op plan.Op, left, right *vector.Vector, rows, into []int32) []int32 {
		a, b := vector.Values[T](left), vector.Values[T](right)
		n, holds, mask := 0, outcomes(op), stride(right)
		for _, row := range rows {
			into[n] = row
			n += holds >> uint(order(a[row], b[row&mask])+1) & 1
		}
		return into[:n]
	}
}

func compareDates(op plan.Op, left, right *vector.Vector, rows, into []int32) []int32 {
	a, b := vector.Values[value.DateTime](left), vector.Values[value.DateTime](right)
	n, holds, mask := 0, outcomes(op), stride(right)
	for _, row := range rows {
		x, y := a[row].Ticks(), b[row&mask].Ticks()
		into[n] = row
		n += holds >> (builtin.Bit(x >= y) + builtin.Bit(x > y)) & 1
	}
	return into[:n]
}

func compareText(op plan.Op, left, right *vector.Vector, rows, into []int32) []int32 {
	a, b := left.Spans(), right.Spans()
	n, holds, mask := 0, outcomes(op), stride(right)
	if op != plan.Equal && op != plan.NotEqual {
		for _, row := range rows {
			into[n] = row
			n += holds >> uint(strings.Compare(a[row].In(left.Bytes), b[row&mask].In(right.Bytes))+1) & 1
		}
		return into[:n]
	}
	flip := builtin.Bit(op == plan.NotEqual)
	if right.Constant {
		return newProbe(b[0].In(right.Bytes)).keep(left, flip, rows, into)
	}
	for _, row := range rows {
		into[n] = row
		n += builtin.Bit(a[row].In(left.Bytes) == b[row].In(right.Bytes)) ^ flip
	}
	return into[:n]
}

// compareKeys serves == and != on the types that have no order.
func compareKeys() comparer {
	var x, y []byte
	return func(op plan.Op, a, b *vector.Vector, rows, into []int32) []int32 {
		return keepIf(rows, into, func(row int32) bool {
			x, y = builtin.AppendEquality(x[:0], a, row), builtin.AppendEquality(y[:0], b, row&stride(b))
			return bytes.Equal(x, y) == (op == plan.Equal)
		})
	}
}
