package key

import (
	"slices"

	"github.com/usql/usql/lang/types"
	"github.com/usql/usql/runtime/vector"
)

// IsInteger reports whether Integers takes columns of a type. Such keys
// are often identifiers from a narrow range, which can index an array with no hashing.
func IsInteger(t *types.Type) bool { return int(t.Kind) < len(widenings) && widenings[t.Kind] != nil }

// Integers returns some rows of a column, reusing the memory of numbers. What a null gives is undefined.
func Integers(numbers []int64, v *vector.Vector, rows []int32) []int64 {
	numbers = slices.Grow(numbers[:0], len(rows))[:len(rows)]
	widenings[v.Type.Kind](numbers, v, rows)
	return numbers
}

var widenings = [...]func([]int64, *vector.Vector, []int32){
	types.KindSByte: widen[int8], types.KindByte: widen[uint8], types.KindShort: widen[int16], types.KindUShort: widen[uint16],
	types.KindInt: widen[int32], types.KindUInt: widen[uint32], types.KindLong: widen[int64], types.KindULong: widen[int64],
}

func widen[T int8 | uint8 | int16 | uint16 | int32 | uint32 | int64](numbers []int64, v *vector.Vector, rows []int32) {
	values := vector.Values[T](v)
	numbers = numbers[:len(rows)]
	for i, row := range rows {
		numbers[i] = int64(values[row])
	}
}

// Range is the integers from Low to High. It is empty if Low is the greater.
type Range struct{ Low, High int64 }

// NoRange is the Range to start from.
var NoRange = Range{1<<63 - 1, -1 << 63}

// With returns the least range that also has some numbers.
func (r Range) With(numbers ...int64) Range {
	for _, n := range numbers {
		r = Range{min(r.Low, n), max(r.High, n)}
	}
	return r
}

// Union returns the least range that has both.
func (r Range) Union(other Range) Range { return Range{min(r.Low, other.Low), max(r.High, other.High)} }

// Within reports whether the range has at least one integer, and at most n.
func (r Range) Within(n int) bool { return r.Low <= r.High && uint64(r.High-r.Low) < uint64(n) }
