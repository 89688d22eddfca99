package key

import (
	"slices"

	"github.com/usql/usql/lang/types"
	"github.com/usql/usql/runtime/vector"
)

// Match says, for each i, whether row aRows[i] of a equals row bRows[i] of b
// in every column, and whether all do. b may be large. It reuses the memory of same.
func Match(same []bool, a []*vector.Vector, aRows []int32, b []*vector.Vector, bRows []int32) (_ []bool, all bool) {
	same = slices.Grow(same[:0], len(aRows))[:len(aRows)]
	if len(same) > 0 {
		same[0] = true
		for n := 1; n < len(same); n *= 2 {
			copy(same[n:], same[:n])
		}
	}
	all = true
	for i := range a {
		b[i].Touch(bRows)
		all = comparerOf(a[i].Type).match(same, a[i], aRows, b[i], bRows[:len(aRows)]) && all
	}
	return same, all
}

// HasSpellings reports whether equal values of a type can be written differently, as 1.0 and 1.00 are.
func HasSpellings(t *types.Type) bool {
	return t.Kind == types.KindDecimal || t.Kind == types.KindDateTime
}

func (integers[T]) match(same []bool, a *vector.Vector, aRows []int32, b *vector.Vector, bRows []int32) bool {
	return matchValues(same, a, aRows, b, bRows, func(_, _ T) bool { return false })
}

func (c canonical[T]) match(same []bool, a *vector.Vector, aRows []int32, b *vector.Vector, bRows []int32) bool {
	return matchValues(same, a, aRows, b, bRows, c.equal)
}

func matchValues[T comparable](same []bool, a *vector.Vector, aRows []int32, b *vector.Vector, bRows []int32, alike func(a, b T) bool) bool {
	as, bs, all := vector.Values[T](a), vector.Values[T](b), true
	nullable := a.Nulls != nil || b.Nulls != nil
	for i, aRow := range aRows {
		bRow := bRows[i]
		if nullable && (a.IsNull(aRow) || b.IsNull(bRow)) {
			if a.IsNull(aRow) == b.IsNull(bRow) {
				continue
			}
		} else if x, y := as[aRow], bs[bRow]; x == y || alike(x, y) {
			continue
		}
		same[i], all = false, false
	}
	return all
}

// WithoutNaN returns those of rows that have no NaN in any column, which C#'s
// == matches with nothing. It returns rows itself if no column can hold one.
func WithoutNaN(columns []*vector.Vector, rows []int32, scratch *[]int32) []int32 {
	for _, column := range columns {
		switch column.Type.Kind {
		case types.KindFloat:
			rows = withoutNaN[float32](column, rows, scratch)
		case types.KindDouble:
			rows = withoutNaN[float64](column, rows, scratch)
		}
	}
	return rows
}

func withoutNaN[T float32 | float64](v *vector.Vector, rows []int32, scratch *[]int32) []int32 {
	values, kept := vector.Values[T](v), (*scratch)[:0]
	for _, row := range rows {
		if x := values[row]; x == x || v.IsNull(row) {
			kept = append(kept, row)
		}
	}
	*scratch = kept
	return kept
}
