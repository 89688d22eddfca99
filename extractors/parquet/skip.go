package parquet

import (
	"math"
	"slices"

	pq "github.com/parquet-go/parquet-go/format"

	"github.com/usql/usql/lang/types"
	"github.com/usql/usql/runtime/format/parquetfile"
	"github.com/usql/usql/runtime/vector"
)

// mayPass is false if a row group's statistics prove that no row passes every predicate.
func (f *file) mayPass(footer *parquetfile.Footer, group *parquetfile.RowGroup) bool {
	return !slices.ContainsFunc(f.sieves, func(p sieve) bool {
		s := f.shapes[p.Column]
		if s.main != nil {
			s = s.main
		}
		if s.leaf.Exact {
			return false
		}
		meta := &group.Columns[s.leaf.Leaf].MetaData
		if meta.Statistics.NullCount == group.NumRows {
			return s.declared.CanBeNull() // otherwise the user should hear of the nulls
		}
		ordered := s.leaf.Leaf < len(footer.ColumnOrders) && footer.ColumnOrders[s.leaf.Leaf] != parquetfile.ColumnOrder{}
		bounds := s.bounds(&meta.Statistics, ordered)
		return bounds != nil && !p.admits(bounds)(0, 1)
	})
}

// bounds returns a chunk's least and greatest values, or nil if they cannot be trusted.
// Ordered says that the file has the newer statistics, which follow each type's own order.
func (s *shape) bounds(statistics *pq.Statistics, ordered bool) *vector.Vector {
	leaf := s.leaf
	least, greatest := statistics.MinValue, statistics.MaxValue
	if integer, _ := leaf.Logical().(*pq.IntType); !ordered && leaf.Type.V < pq.ByteArray && (integer == nil || integer.IsSigned) {
		least, greatest, ordered = statistics.Min, statistics.Max, true
	}
	width := leaf.Width()
	if !ordered || !s.keepsOrder() || least == nil || greatest == nil || width > 0 && (len(least) != width || len(greatest) != width) {
		return nil
	}
	values := parquetfile.Values{
		Bytes: slices.Concat(least, greatest), Width: width,
		Spans: []vector.Span{{Len: uint32(len(least))}, {Offset: uint32(len(least)), Len: uint32(len(greatest))}},
	}
	bounds := vector.New(s.declared)
	if bounds.Reset(2); s.convert(bounds, values) != nil || isNaN(bounds.Get(0)) || isNaN(bounds.Get(1)) || comparer(bounds, bounds)(0, 1) > 0 {
		return nil
	}
	return bounds
}

// holdsSameValues reports whether a main column differs from its side column only in what comparisons ignore.
func holdsSameValues(main *parquetfile.Field) bool {
	decimal, ok := main.Logical().(*pq.DecimalType)
	return ok && decimal.Precision < parquetfile.MaxPrecision
}

// keepsOrder reports whether the declared type orders values as the file does.
func (s *shape) keepsOrder() bool {
	switch s.leaf.Logical().(type) {
	case *pq.DecimalType:
		return s.declared.Kind != types.KindString && s.declared.Kind != types.KindBytes && s.declared.Kind != types.KindGuid
	case *pq.UUIDType:
		return true
	case *pq.Float16Type:
		return false
	}
	return s.leaf.Type.V != pq.Int96 && s.declared.Kind != types.KindGuid
}

func isNaN(x any) bool {
	single, _ := x.(float32)
	double, _ := x.(float64)
	return math.IsNaN(float64(single) + double)
}
