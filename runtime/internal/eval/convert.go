package eval

import (
	"math"
	"unsafe"

	"github.com/usql/usql/lang/plan"
	"github.com/usql/usql/lang/types"
	"github.com/usql/usql/lang/value"
	"github.com/usql/usql/runtime/internal/builtin"
	"github.com/usql/usql/runtime/vector"
)

func (c *compiler) convert(e *plan.Convert) node {
	from, to := e.Operand.Type(), e.Type()
	if from.Kind == types.KindNull {
		return then(c.effect(e.Operand), c.constant(&plan.Const{Typed: e.Typed}))
	}
	operand := c.value(e.Operand)
	if from.CanBeNull() && !to.CanBeNull() {
		operand = requireValue(e, operand)
	}
	if from.Plain() == to.Plain() {
		return operand
	}
	convert := numericConversion(e)
	if convert == nil {
		convert = builtin.ReferenceConversion(c.run, from, to)
	}
	return func(rows []int32) (*vector.Vector, error) {
		v, err := operand(rows)
		if err != nil {
			return nil, err
		}
		v, err = convert(v, rows)
		return v, blame(e.At, err)
	}
}

func requireValue(e *plan.Convert, operand node) node {
	return func(rows []int32) (*vector.Vector, error) {
		v, err := operand(rows)
		if err != nil {
			return nil, err
		}
		if !e.Operand.Type().IsNullable() {
			return v, requireObject(e.Operand, v, rows, e.At)
		}
		if row := firstNull(v, rows); row >= 0 {
			return nil, throw(e.At, row, "InvalidOperationException", "test it with != null first, or give a default with ??",
				"%s is null, so it has no %s value", name(e.Operand), e.Type())
		}
		return v, nil
	}
}

// cast converts numbers, and returns the first row that is out of range, or -1.
type cast func(out, v *vector.Vector, rows []int32) (failed int32)

// numericConversion returns nil unless both types are numbers, chars or enums.
func numericConversion(e *plan.Convert) builtin.Conversion {
	var loop cast
	if n := numbersOf(e.Type()); n != nil {
		loop = n.convertFrom(e.Operand.Type(), e.Checked)
	} else if e.Type().Kind == types.KindDecimal {
		loop = toDecimal(e.Operand.Type())
	}
	if loop == nil {
		return nil
	}
	out := vector.New(e.Type())
	var buffer []int32
	return func(v *vector.Vector, rows []int32) (*vector.Vector, error) {
		out.Reset(v.Len())
		addNulls(out, v, rows)
		if row := loop(out, v, present(v, rows, &buffer)); row >= 0 {
			return nil, throw(e.At, row, "OverflowException", "use a wider type, or test the value first",
				"%s is outside the range of %s", builtin.Show(v, row), e.Type().Plain())
		}
		return out, nil
	}
}

// plainCast is Go's own conversion from a primitive type, or nil for any other.
func plainCast[To number](from *types.Type, checked bool) cast {
	switch numbersOf(from).(type) {
	case integers[int8]:
		return castOf[int8, To](checked)
	case integers[uint8]:
		return castOf[uint8, To](checked)
	case integers[int16]:
		return castOf[int16, To](checked)
	case integers[uint16]:
		return castOf[uint16, To](checked)
	case integers[int32]:
		return castOf[int32, To](checked)
	case integers[uint32]:
		return castOf[uint32, To](checked)
	case integers[int64]:
		return castOf[int64, To](checked)
	case integers[uint64]:
		return castOf[uint64, To](checked)
	case floats[float32]:
		return castOf[float32, To](checked)
	case floats[float64]:
		return castOf[float64, To](checked)
	}
	return nil
}

func castOf[From, To number](checked bool) cast {
	return func(out, v *vector.Vector, rows []int32) int32 {
		z, x := vector.Values[To](out), vector.Values[From](v)
		for _, row := range rows {
			z[row] = To(x[row])
		}
		if checked {
			for _, row := range rows {
				if From(z[row]) != x[row] || z[row] < 0 != (x[row] < 0) {
					return row
				}
			}
		}
		return -1
	}
}

// castWith makes a cast of a function that reports whether its argument is in range.
func castWith[From, To any](f func(From) (To, bool)) cast {
	return func(out, v *vector.Vector, rows []int32) int32 {
		z, x := vector.Values[To](out), vector.Values[From](v)
		var ok bool
		for _, row := range rows {
			if z[row], ok = f(x[row]); !ok {
				return row
			}
		}
		return -1
	}
}

func (floats[T]) convertFrom(from *types.Type, _ bool) cast {
	if from.Kind == types.KindDecimal {
		return castWith(func(d value.Decimal) (T, bool) { return T(d.Float64()), true })
	}
	return plainCast[T](from, false)
}

func (integers[T]) convertFrom(from *types.Type, checked bool) cast {
	switch from.Kind {
	case types.KindFloat:
		return truncating[float32, T](checked)
	case types.KindDouble:
		return truncating[float64, T](checked)
	case types.KindDecimal:
		return castWith(func(d value.Decimal) (T, bool) {
			if n, ok := d.Int64(); ok && n < 0 {
				return T(n), T(n) < 0 && int64(T(n)) == n
			}
			n, ok := d.Uint64()
			return T(n), ok && T(n) >= 0 && uint64(T(n)) == n
		})
	}
	return plainCast[T](from, checked)
}

func truncating[From float, To integer](checked bool) cast {
	low, limit := 0.0, math.Ldexp(1, 8*int(unsafe.Sizeof(To(0))))
	if ^To(0) < 0 {
		low, limit = -limit/2, limit/2
	}
	return func(out, v *vector.Vector, rows []int32) int32 {
		z, x := vector.Values[To](out), vector.Values[From](v)
		for _, row := range rows {
			switch f := float64(x[row]); {
			case (f >= low || f > low-1) && f < limit:
				z[row] = To(f)
			case checked:
				return row
			default:
				z[row] = wrapped[To](f)
			}
		}
		return -1
	}
}

// wrapped is what the .NET Framework on x64 makes of a number that is out of
// range. C# and Go both leave it open, and processors differ.
func wrapped[To integer](f float64) To {
	wide := int64(math.MinInt64)
	switch size := unsafe.Sizeof(To(0)); {
	case size == 8 && ^To(0) > 0 && f >= 1<<64:
		wide = 0
	case size < 4 || size == 4 && ^To(0) < 0:
		if wide = math.MinInt32; f > math.MinInt32-1 && f <= math.MaxInt32 {
			wide = int64(f)
		}
	case f >= math.MinInt64 && f < 1<<63:
		wide = int64(f)
	}
	return To(wide)
}

func toDecimal(from *types.Type) cast {
	switch from.Kind {
	case types.KindFloat:
		return castWith(succeeds(value.DecimalFromFloat32))
	case types.KindDouble:
		return castWith(succeeds(value.DecimalFromFloat64))
	case types.KindULong:
		return castWith(func(n uint64) (value.Decimal, bool) { return value.DecimalFromUint64(n), true })
	}
	widen, longs := plainCast[int64](from, false), vector.New(types.Long)
	if widen == nil {
		return nil
	}
	return func(out, v *vector.Vector, rows []int32) int32 {
		longs.Reset(v.Len())
		widen(longs, v, rows)
		z, x := vector.Values[value.Decimal](out), vector.Values[int64](longs)
		for _, row := range rows {
			z[row] = value.NewDecimal(x[row], 0)
		}
		return -1
	}
}

func succeeds[From, To any](f func(From) (To, error)) func(From) (To, bool) {
	return func(x From) (To, bool) {
		y, err := f(x)
		return y, err == nil
	}
}
