package parquet

import (
	"cmp"

	"github.com/usql/usql/lang/types"
	"github.com/usql/usql/lang/value"
	"github.com/usql/usql/runtime/vector"
)

// comparer returns the order of a row of a and a row of b, which are scalars of one kind and not null.
// Strings are in the order of their bytes, and NaN is the least number. It lasts until either vector grows.
func comparer(a, b *vector.Vector) func(i, j int32) int {
	switch a.Type.Kind {
	case types.KindString, types.KindBytes:
		return func(i, j int32) int { return cmp.Compare(a.Str(i), b.Str(j)) }
	case types.KindDecimal:
		return by(a, b, value.Decimal.Cmp)
	case types.KindGuid:
		return by(a, b, value.Guid.Cmp)
	case types.KindDateTime:
		return by(a, b, func(s, t value.DateTime) int { return cmp.Compare(s.Ticks(), t.Ticks()) })
	case types.KindBool, types.KindByte:
		return ordered[uint8](a, b)
	case types.KindSByte:
		return ordered[int8](a, b)
	case types.KindShort:
		return ordered[int16](a, b)
	case types.KindUShort, types.KindChar:
		return ordered[uint16](a, b)
	case types.KindInt:
		return ordered[int32](a, b)
	case types.KindUInt:
		return ordered[uint32](a, b)
	case types.KindULong:
		return ordered[uint64](a, b)
	case types.KindFloat:
		return ordered[float32](a, b)
	case types.KindDouble:
		return ordered[float64](a, b)
	default:
		return ordered[int64](a, b)
	}
}

func by[T any](a, b *vector.Vector, compare func(x, y T) int) func(i, j int32) int {
	left, right := vector.Values[T](a), vector.Values[T](b)
	return func(i, j int32) int { return compare(left[i], right[j]) }
}

func ordered[T cmp.Ordered](a, b *vector.Vector) func(i, j int32) int {
	left, right := vector.Values[T](a), vector.Values[T](b)
	return func(i, j int32) int { return cmp.Compare(left[i], right[j]) }
}
