package vector

import "github.com/usql/usql/runtime/internal/pages"

// Touch brings scattered rows of a large vector into the cache, many at a
// time, for a loop that would otherwise wait for each in turn.
func (v *Vector) Touch(rows []int32) {
	if v.n*v.width > pages.Cached {
		byWidth(v.width).touch(v, rows)
		v.touchText(rows)
	}
}

func (fixed[T]) touch(v *Vector, rows []int32) { pages.Touch(Values[T](v), rows) }

// touchText is not inlined, so that its loads are not optimized away.
//
//go:noinline
func (v *Vector) touchText(rows []int32) (sum byte) {
	if v.layout != Text || len(v.Bytes) == 0 {
		return 0
	}
	spans, last := v.Spans(), uint32(len(v.Bytes)-1)
	for _, row := range rows {
		sum += v.Bytes[min(spans[row].Offset, last)] // a null's span may point anywhere
	}
	return sum
}

// Touch is Vector.Touch for encoded rows. Its result means nothing.
//
//go:noinline
func (e *Encoded) Touch(rows []int32) (sum byte) {
	if len(e.Bytes) > pages.Cached {
		for _, row := range rows {
			last := max(e.Ends[row], 1) - 1
			sum += e.Bytes[min(e.Start(int(row)), last)] + e.Bytes[last]
		}
	}
	return sum
}
