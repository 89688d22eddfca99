package exec

import (
	"math/bits"
	"slices"

	"github.com/usql/usql/runtime/internal/key"
	"github.com/usql/usql/runtime/internal/pages"
	"github.com/usql/usql/runtime/vector"
)

// rankIndex serves integer keys that lie close together, as identifiers do. It
// has a bit for each integer of their range, and finds a key's chain by
// counting the bits before it. So no keys are compared, and keys that come in
// order read memory in order.
type rankIndex struct {
	low   int64
	words []rankWord // and an empty one, for all that lies outside the range
	// firsts has a 0, and then the chain of each key. It is nil if the join needs no rows.
	firsts []link
}

// rankWord is 64 of the bits, and how many are set before them.
type rankWord struct {
	halves [2]uint32
	before uint32
}

func (w *rankWord) bits() uint64 { return uint64(w.halves[0]) | uint64(w.halves[1])<<32 }

// place returns the index in firsts of one of the word's integers, which is 0 if it is no key.
func (w *rankWord) place(offset uint64) int32 {
	upTo := w.bits() << (63 - offset%64)
	return (int32(w.before) + int32(bits.OnesCount64(upTo))) & int32(int64(upTo)>>63)
}

// mostRanks keeps a key's distance from the lowest within a tag.
const mostRanks = 1<<31 - 1

// rankable reports whether a rankIndex of some keys is no larger than a hashIndex, or small anyway.
func rankable(keys key.Range, count int) bool { return keys.Within(min(64*count+1<<20, mostRanks)) }

// newRankIndex returns an index whose regions the caller marks. If chains are needed, it then calls count, and links the regions.
func newRankIndex(keys key.Range) *rankIndex {
	size := int(keys.High-keys.Low)/64 + 2
	return &rankIndex{low: keys.Low, words: pages.Make[rankWord](size, size)}
}

func (*rankIndex) exact() bool { return true }

func (x *rankIndex) region(number, of int) region {
	size := 64 * uint32((len(x.words)+of-1)/of)
	return region{base: uint32(x.low), mask: 1<<32 - 1, first: uint32(number) * size, size: size}
}

func (x *rankIndex) mark(t *joinTable, r region, all tagged) {
	words := x.words
	all.backwards(t.count, r, func(_ []int32, offsets []uint32) {
		for _, offset := range offsets {
			words[offset/64].halves[offset/32%2] |= 1 << (offset % 32)
		}
	})
}

func (x *rankIndex) count() {
	total := 0
	for i := range x.words {
		x.words[i].before = uint32(total)
		total += bits.OnesCount64(x.words[i].bits())
	}
	x.firsts = pages.Make[link](total+1, total+1)
}

func (x *rankIndex) link(t *joinTable, r region, all tagged) {
	var places [stride]int32
	all.backwards(t.count, r, func(rows []int32, offsets []uint32) {
		for i, offset := range offsets {
			places[i] = x.words[offset/64].place(uint64(offset))
		}
		pages.Touch(x.firsts, places[:len(rows)])
		for i, row := range rows {
			x.firsts[places[i]] = t.before(x.firsts[places[i]], row)
		}
	})
}

// Without firsts, heads gives links that are only zero or not.
func (x *rankIndex) heads(links []link, keys []*vector.Vector, rows []int32, s *proberScratch) []link {
	s.numbers = key.Integers(s.numbers, keys[0], rows)
	links = slices.Grow(links[:0], len(rows))[:len(rows)]
	words, low, outside := x.words, x.low, uint64(len(x.words)-1)
	for i, number := range s.numbers {
		offset := uint64(number - low)
		links[i] = link(words[min(offset/64, outside)].place(offset))
	}
	if firsts := x.firsts; firsts != nil {
		for i, place := range links {
			links[i] = firsts[place]
		}
	}
	if nulls := keys[0].Nulls; nulls != nil {
		for i, row := range rows {
			if nulls[row] {
				links[i] = 0
			}
		}
	}
	return links
}
