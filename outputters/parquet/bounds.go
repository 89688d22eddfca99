package parquet

import (
	"bytes"
	"math"
	"slices"

	"github.com/parquet-go/bitpack/unsafecast"
	pq "github.com/parquet-go/parquet-go/format"

	"github.com/usql/usql/lang/types"
)

// bounds are the least and greatest of a chunk's values, as Parquet stores them.
type bounds struct {
	least, greatest []byte
	// unknown is set by a NaN, which readers order differently.
	unknown bool
}

func (b *bounds) add(f form, values []byte) {
	if len(values) == 0 || f.side {
		return
	}
	switch physical := f.element().Type.V; {
	case f.kind == types.KindUInt:
		addNumbers[uint32](b, values)
	case f.kind == types.KindULong:
		addNumbers[uint64](b, values)
	case physical == pq.Boolean:
		addNumbers[uint8](b, values)
	case physical == pq.Int32:
		addNumbers[int32](b, values)
	case physical == pq.Int64:
		addNumbers[int64](b, values)
	case physical == pq.Float:
		addNumbers[float32](b, values)
	case physical == pq.Double:
		addNumbers[float64](b, values)
	case f.kind == types.KindDecimal:
		b.addBytes(values, f.width(), 0x80)
	default:
		b.addBytes(values, f.width(), 0)
	}
}

func addNumbers[T uint8 | int32 | uint32 | int64 | uint64 | float32 | float64](b *bounds, values []byte) {
	numbers := unsafecast.Slice[T](values)
	least, greatest := numbers[0], numbers[0]
	if b.least != nil {
		least, greatest = unsafecast.Slice[T](b.least)[0], unsafecast.Slice[T](b.greatest)[0]
	}
	for _, n := range numbers {
		least, greatest = min(least, n), max(greatest, n)
	}
	// A bound of zero must cover both of a float's zeros.
	var zero T
	least, greatest = -(zero - least), greatest+zero
	b.least, b.greatest = unsafecast.Slice[byte]([]T{least}), unsafecast.Slice[byte]([]T{greatest})
	b.unknown = math.IsNaN(float64(least))
}

// addBytes compares bytewise, after it flips the sign bits of the first byte.
func (b *bounds) addBytes(values []byte, width int, sign byte) {
	less := func(x, y []byte) bool {
		if len(x) > 0 && len(y) > 0 && x[0] != y[0] {
			return x[0]^sign < y[0]^sign
		}
		return bytes.Compare(x, y) < 0
	}
	least, greatest := b.least, b.greatest
	for v := range each(values, width) {
		switch {
		case least == nil:
			least, greatest = v, v
		case less(v, least):
			least = v
		case less(greatest, v):
			greatest = v
		}
	}
	b.least, b.greatest = slices.Clone(least), slices.Clone(greatest)
}

func (b *bounds) statistics(nulls int64) pq.Statistics {
	const longest = 256
	if b.unknown || max(len(b.least), len(b.greatest)) > longest {
		return pq.Statistics{NullCount: nulls}
	}
	return pq.Statistics{NullCount: nulls, MinValue: b.least, MaxValue: b.greatest}
}
