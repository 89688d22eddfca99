package parquet

import (
	"crypto/subtle"
	"slices"

	"github.com/parquet-go/bitpack/unsafecast"

	"github.com/usql/usql/runtime/vector"
)

// spread moves a vector's values apart, to put a null for each level from floor up to below present.
func spread(v *vector.Vector, definitions []uint8, floor, present uint8) {
	values := v.Len()
	if present == 1 && floor == 0 { // each level is the opposite of a null
		v.Grow(len(definitions) - values)
		nulls := unsafecast.Slice[byte](v.EnsureNulls())
		for filled := copy(nulls, "\x01"); filled < len(nulls); filled *= 2 {
			copy(nulls[filled:], nulls[:filled])
		}
		subtle.XORBytes(nulls, nulls, definitions)
	} else if !markNulls(v, definitions, floor, present) {
		return
	}
	switch _, width := vector.LayoutOf(v.Type); width {
	case 1:
		spreadAs[uint8](v, values)
	case 2:
		spreadAs[uint16](v, values)
	case 4:
		spreadAs[uint32](v, values)
	case 8:
		spreadAs[uint64](v, values)
	default:
		spreadAs[[2]uint64](v, values)
	}
}

// markNulls adds a row for each null, and reports whether there is any.
func markNulls(v *vector.Vector, definitions []uint8, floor, present uint8) bool {
	if !slices.ContainsFunc(definitions, func(level uint8) bool { return floor <= level && level < present }) {
		return false
	}
	slots := 0
	for _, level := range definitions {
		if level >= floor {
			slots++
		}
	}
	v.Grow(slots - v.Len())
	nulls := v.EnsureNulls()[:0]
	for _, level := range definitions {
		if level >= floor {
			nulls = append(nulls, level < present)
		}
	}
	return true
}

// spreadAs moves the first values to the rows that are not null. It has no branch, as nulls come at random.
func spreadAs[T any](v *vector.Vector, from int) {
	nulls := unsafecast.Slice[byte](v.Nulls)
	values := vector.Values[T](v)[:len(nulls)]
	for to := len(nulls) - 1; to >= 0; to-- {
		from += int(nulls[to]) - 1
		values[to] = values[from]
	}
}
