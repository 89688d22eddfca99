package builtin

import (
	"cmp"
	"strings"

	"github.com/usql/usql/lang/types"
	"github.com/usql/usql/lang/value"
	"github.com/usql/usql/lang/value/text"
	"github.com/usql/usql/runtime/vector"
)

// Order compares row i of a with row j of b as Comparer.Default does: null first.
type Order func(a *vector.Vector, i int32, b *vector.Vector, j int32) int

// orderOf returns the order of a type, or an error if it has none.
func orderOf(t *types.Type, comparison text.Comparison) (Order, error) {
	present, err := orderOfPresent(t.Plain(), comparison)
	if err != nil || !t.CanBeNull() {
		return present, err
	}
	return func(a *vector.Vector, i int32, b *vector.Vector, j int32) int {
		if x, y := a.IsNull(i), b.IsNull(j); x || y {
			return Bit(y) - Bit(x)
		}
		return present(a, i, b, j)
	}, nil
}

func orderBy[T any](compare func(T, T) int) (Order, error) {
	return func(a *vector.Vector, i int32, b *vector.Vector, j int32) int {
		return compare(vector.Values[T](a)[i], vector.Values[T](b)[j])
	}, nil
}

func orderOfPresent(t *types.Type, comparison text.Comparison) (Order, error) {
	switch t.Kind {
	case types.KindSByte:
		return orderBy(cmp.Compare[int8])
	case types.KindBool, types.KindByte:
		return orderBy(cmp.Compare[uint8])
	case types.KindShort:
		return orderBy(cmp.Compare[int16])
	case types.KindUShort, types.KindChar:
		return orderBy(cmp.Compare[uint16])
	case types.KindInt, types.KindEnum:
		return orderBy(cmp.Compare[int32])
	case types.KindUInt:
		return orderBy(cmp.Compare[uint32])
	case types.KindLong, types.KindTimeSpan:
		return orderBy(cmp.Compare[int64])
	case types.KindULong:
		return orderBy(cmp.Compare[uint64])
	case types.KindFloat:
		return orderBy(cmp.Compare[float32])
	case types.KindDouble:
		return orderBy(cmp.Compare[float64])
	case types.KindDecimal:
		return orderBy(value.Decimal.Cmp)
	case types.KindGuid:
		return orderBy(value.Guid.Cmp)
	case types.KindDateTime:
		return orderBy(func(a, b value.DateTime) int { return cmp.Compare(a.Ticks(), b.Ticks()) })
	case types.KindDateTimeOffset:
		return orderBy(func(a, b value.DateTimeOffset) int { return cmp.Compare(a.UTC, b.UTC) })
	case types.KindString:
		return func(a *vector.Vector, i int32, b *vector.Vector, j int32) int {
			return comparison.Compare(a.Str(i), b.Str(j))
		}, nil
	}
	if strings.HasSuffix(t.Name, ".Tuple") {
		return orderOfTuple(t)
	}
	return nil, throw("InvalidOperationException", "order by a number, string, date or Tuple of them",
		"values of type %s have no order", t)
}

func orderOfTuple(t *types.Type) (_ Order, err error) {
	fields := make([]Order, len(t.Args))
	for n, field := range t.Args {
		if fields[n], err = orderOf(field, text.CurrentCulture); err != nil {
			return nil, err
		}
	}
	return func(a *vector.Vector, i int32, b *vector.Vector, j int32) int {
		for n, compare := range fields {
			if c := compare(a.Children[n], i, b.Children[n], j); c != 0 {
				return c
			}
		}
		return 0
	}, nil
}

// KeyOrder is the order of ORDER BY and of a map's keys, for values that are not null.
func KeyOrder(t *types.Type) (Order, error) {
	if t.Kind == types.KindString || t.Kind == types.KindBytes {
		return func(a *vector.Vector, i int32, b *vector.Vector, j int32) int {
			return strings.Compare(a.Str(i), b.Str(j))
		}, nil
	}
	return orderOfPresent(t.Plain(), text.Ordinal)
}
