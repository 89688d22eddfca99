// Package key decides when rows are equal and how they are ordered.
//
// Null equals null, NaN equals NaN, -0 equals 0, and neither a decimal's scale
// nor a DateTime's kind counts. Hashes are the same in every process. Their
// top bits choose partitions and order groups, and their low bits choose table
// slots, so that rows in hash order do not pile up in a table.
package key

import (
	"encoding/binary"
	"math"
	"math/bits"
	"slices"

	"github.com/usql/usql/lang/types"
	"github.com/usql/usql/lang/value"
	"github.com/usql/usql/runtime/vector"
)

const (
	golden   = 0x9E3779B97F4A7C15
	salt     = 0xA24BAED4963EE407
	nullWord = 0x6C62272E07BB0142
)

// Mix folds a word into a hash.
func Mix(hash, word uint64) uint64 {
	high, low := bits.Mul64(hash^(word^salt), golden)
	return high ^ low
}

// Hash returns a hash for each of rows, reusing the memory of hashes.
func Hash(hashes []uint64, columns []*vector.Vector, rows []int32) []uint64 {
	hashes = slices.Grow(hashes[:0], len(rows))[:len(rows)]
	clear(hashes)
	for _, column := range columns {
		comparerOf(column.Type).hash(hashes, column, rows)
	}
	return hashes
}

func (integers[T]) hash(hashes []uint64, v *vector.Vector, rows []int32) {
	values := vector.Values[T](v)
	for i, row := range rows {
		word := uint64(values[row])
		if v.IsNull(row) {
			word = nullWord
		}
		hashes[i] = Mix(hashes[i], word)
	}
}

func (c canonical[T]) hash(hashes []uint64, v *vector.Vector, rows []int32) {
	values := vector.Values[T](v)
	for i, row := range rows {
		word := uint64(nullWord)
		if !v.IsNull(row) {
			word = c.word(values[row])
		}
		hashes[i] = Mix(hashes[i], word)
	}
}

// floatWord returns bits that order as .NET orders doubles: NaN first, and -0 as 0.
func floatWord(f float64) uint64 {
	if f != f {
		return 0
	}
	word := math.Float64bits(f + 0)
	return word ^ (uint64(int64(word)>>63) | 1<<63)
}

func decimalWord(d value.Decimal) uint64 {
	d = d.Normalize()
	if coefficient, scale, ok := d.Small(); ok {
		return uint64(coefficient) + uint64(scale)*golden
	}
	return math.Float64bits(d.Float64())
}

func guidWord(g value.Guid) uint64 {
	return Mix(Mix(0, binary.LittleEndian.Uint64(g[:])), binary.LittleEndian.Uint64(g[8:]))
}

// comparer has the loops for one type.
type comparer interface {
	hash(hashes []uint64, v *vector.Vector, rows []int32)
	match(same []bool, a *vector.Vector, aRows []int32, b *vector.Vector, bRows []int32) (all bool)
}

type (
	// integers are equal when their bits are.
	integers[T uint8 | uint16 | uint32 | uint64] struct{}
	// canonical values may be equal with different bits.
	canonical[T comparable] struct {
		word  func(T) uint64
		equal func(a, b T) bool // asked only when the bits differ
	}
	text struct{}
)

func byWord[T comparable](word func(T) uint64) comparer {
	return canonical[T]{word, func(a, b T) bool { return word(a) == word(b) }}
}

var (
	floats            = byWord(func(f float32) uint64 { return floatWord(float64(f)) })
	doubles           = byWord(floatWord)
	dates             = byWord(func(t value.DateTime) uint64 { return uint64(t.Ticks()) })
	offsets           = byWord(func(t value.DateTimeOffset) uint64 { return uint64(t.UTC) })
	decimals comparer = canonical[value.Decimal]{decimalWord, func(a, b value.Decimal) bool { return a.Cmp(b) == 0 }}
	guids    comparer = canonical[value.Guid]{guidWord, func(_, _ value.Guid) bool { return false }}
)

func comparerOf(t *types.Type) comparer {
	switch t.Kind {
	case types.KindString, types.KindBytes:
		return text{}
	case types.KindFloat:
		return floats
	case types.KindDouble:
		return doubles
	case types.KindDateTime:
		return dates
	case types.KindDateTimeOffset:
		return offsets
	case types.KindDecimal:
		return decimals
	case types.KindGuid:
		return guids
	}
	switch _, width := vector.LayoutOf(t); width {
	case 1:
		return integers[uint8]{}
	case 2:
		return integers[uint16]{}
	case 4:
		return integers[uint32]{}
	default:
		return integers[uint64]{}
	}
}
