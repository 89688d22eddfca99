package parquet

import (
	"cmp"
	"slices"

	"github.com/usql/usql/lang/types"
	"github.com/usql/usql/lang/value"
	"github.com/usql/usql/runtime/vector"
)

// comparer returns the order of the rows of a vector of scalars, none of them null.
func comparer(v *vector.Vector) func(a, b int32) int {
	switch v.Type.Kind {
	case types.KindString, types.KindBytes:
		return func(a, b int32) int { return cmp.Compare(v.Str(a), v.Str(b)) }
	case types.KindDecimal:
		return by(v, value.Decimal.Cmp)
	case types.KindGuid:
		return by(v, value.Guid.Cmp)
	case types.KindDateTime:
		return by(v, func(a, b value.DateTime) int { return cmp.Compare(a.Ticks(), b.Ticks()) })
	case types.KindBool, types.KindByte:
		return by(v, cmp.Compare[uint8])
	case types.KindSByte:
		return by(v, cmp.Compare[int8])
	case types.KindShort:
		return by(v, cmp.Compare[int16])
	case types.KindUShort, types.KindChar:
		return by(v, cmp.Compare[uint16])
	case types.KindInt:
		return by(v, cmp.Compare[int32])
	case types.KindUInt:
		return by(v, cmp.Compare[uint32])
	case types.KindULong:
		return by(v, cmp.Compare[uint64])
	case types.KindFloat:
		return by(v, cmp.Compare[float32])
	case types.KindDouble:
		return by(v, cmp.Compare[float64])
	default:
		return by(v, cmp.Compare[int64])
	}
}

func by[T any](v *vector.Vector, compare func(a, b T) int) func(a, b int32) int {
	values := vector.Values[T](v)
	return func(a, b int32) int { return compare(values[a], values[b]) }
}

// keySorter puts maps in the order of their keys, as SQL.MAP has them. Of a repeated key, the last value stays.
type keySorter struct {
	order  []int32
	fields [2]*vector.Vector
}

// sort takes maps whose keys and values are read, but not yet joined into entries.
func (s *keySorter) sort(maps *vector.Vector) {
	entries := maps.Children[0]
	compare, spans := comparer(entries.Children[0]), maps.Spans()
	s.order = s.order[:0]
	for i, span := range spans {
		first := len(s.order)
		s.order = span.AppendRows(s.order)
		own := s.order[first:]
		slices.SortFunc(own, func(a, b int32) int { return cmp.Or(compare(a, b), cmp.Compare(b, a)) })
		own = slices.CompactFunc(own, func(a, b int32) bool { return compare(a, b) == 0 })
		s.order, spans[i] = s.order[:first+len(own)], vector.Span{Offset: uint32(first), Len: uint32(len(own))}
	}
	for i, field := range entries.Children {
		if s.fields[i] == nil {
			s.fields[i] = vector.New(field.Type)
		}
		entries.Children[i], s.fields[i] = s.fields[i], field
	}
	entries.Reset(len(s.order))
	for i, field := range entries.Children {
		field.Copy(vector.All(len(s.order)), s.fields[i], s.order)
	}
}
