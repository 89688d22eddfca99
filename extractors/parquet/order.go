package parquet

import (
	"cmp"
	"slices"

	"github.com/usql/usql/runtime/vector"
)

// keySorter puts maps in the order of their keys, as SQL.MAP has them. Of a repeated key, the last value stays.
type keySorter struct {
	order  []int32
	fields [2]*vector.Vector
}

// sort takes maps whose keys and values are read, but not yet joined into entries.
func (s *keySorter) sort(maps *vector.Vector) {
	entries := maps.Children[0]
	compare, spans := comparer(entries.Children[0], entries.Children[0]), maps.Spans()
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
