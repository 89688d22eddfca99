package parquet

import (
	"slices"

	"github.com/usql/usql/runtime/format"
	"github.com/usql/usql/runtime/vector"
)

// sieve is a predicate whose values are in a vector.
type sieve struct {
	format.Predicate
	values *vector.Vector // in order
}

func newSieve(p format.Predicate, column format.Column) sieve {
	given := vector.New(column.Type)
	for _, x := range p.Values {
		given.Set(int32(given.Grow(1)), x)
	}
	s := sieve{p, vector.New(column.Type)}
	s.values.Append(given, slices.SortedFunc(slices.Values(vector.All(given.Len())), comparer(given, given)))
	return s
}

// admits returns a test of whether the predicate is true of some value between two rows of v.
func (s sieve) admits(v *vector.Vector) func(least, greatest int32) bool {
	switch compare := comparer(v, s.values); s.Op {
	case format.Equal:
		all := vector.All(s.values.Len())
		return func(least, greatest int32) bool {
			first := 0 // the first value that is not below least, unless all are
			if len(all) > 1 {
				first, _ = slices.BinarySearchFunc(all[:len(all)-1], least, func(value, row int32) int { return -compare(row, value) })
			}
			return compare(least, all[first]) <= 0 && compare(greatest, all[first]) >= 0
		}
	case format.Less:
		return func(least, _ int32) bool { return compare(least, 0) < 0 }
	case format.LessEqual:
		return func(least, _ int32) bool { return compare(least, 0) <= 0 }
	case format.Greater:
		return func(_, greatest int32) bool { return compare(greatest, 0) > 0 }
	case format.GreaterEqual:
		return func(_, greatest int32) bool { return compare(greatest, 0) >= 0 }
	}
	return func(_, _ int32) bool { return true }
}

// mayPass is false if the predicate is true of no row.
func (s sieve) mayPass(v *vector.Vector) bool {
	admits := s.admits(v)
	for row := range int32(v.Len()) {
		if !v.IsNull(row) && admits(row, row) {
			return true
		}
	}
	return false
}
