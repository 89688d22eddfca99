package sorter

import (
	"bytes"
	"encoding/binary"
	"math/bits"
	"slices"

	"github.com/usql/usql/runtime/vector"
)

// entry is a record, and the 8 bytes of its key that are being sorted on.
type entry struct {
	word       uint64
	start, row uint32
}

// radix sorts keys 8 bytes at a time, most significant bits first. A word may
// run past its key's end, which does no harm: the key differs from all others before it.
type radix struct {
	keys           *vector.Encoded
	entries, spare []entry
}

func (r *radix) memory() int64 { return 32 * int64(cap(r.entries)) }

// sort returns the rows of keys in order.
func (r *radix) sort(keys *vector.Encoded) []entry {
	n := keys.Len()
	keys.Bytes = slices.Grow(keys.Bytes, vector.Slack)
	r.keys, r.entries, r.spare = keys, slices.Grow(r.entries[:0], n)[:n], slices.Grow(r.spare[:0], n)[:n]
	start := uint32(0)
	for row, end := range keys.Ends {
		r.entries[row], start = entry{start: start, row: uint32(row)}, end
	}
	r.sortFrom(r.entries, 0)
	return r.entries
}

// sortFrom sorts entries whose keys agree in their first `depth` bytes.
func (r *radix) sortFrom(entries []entry, depth uint32) {
	const deepest = 256 // bounds the recursion on long, equal keys
	if depth >= deepest {
		slices.SortFunc(entries, func(a, b entry) int {
			return bytes.Compare(r.keys.Row(int(a.row))[depth:], r.keys.Row(int(b.row))[depth:])
		})
		return
	}
	text := r.keys.Bytes[:cap(r.keys.Bytes)]
	for i := range entries {
		entries[i].word = binary.BigEndian.Uint64(text[entries[i].start+depth:])
	}
	sortWords(entries, r.spare)
	for first, i := 0, 1; i <= len(entries); i++ {
		if i == len(entries) || entries[i].word != entries[first].word {
			if i-first > 1 {
				r.sortFrom(entries[first:i], depth+8)
			}
			first = i
		}
	}
}

// sortWords is stable, so keys that end in a rising position need no work on it.
func sortWords(entries, spare []entry) {
	const fewEntries, fewRuns, widestDigit = 24, 4, 11
	if len(entries) <= fewEntries {
		insertionSort(entries)
		return
	}
	differing, descents, first, last := uint64(0), uint64(0), entries[0].word, entries[0].word
	for _, e := range entries {
		_, falls := bits.Sub64(e.word, last, 0)
		differing, descents, last = differing|(e.word^first), descents+falls, e.word
	}
	if descents < fewRuns {
		if descents > 0 {
			mergeRuns(entries, spare)
		}
		return
	}
	width := min(bits.Len(uint(len(entries))), widestDigit)
	shift := uint(max(bits.Len64(differing)-width, 0))
	if width <= 8 {
		var ends [1 << 8]uint32
		sortByDigit(entries, spare, shift, ends[:1<<width])
	} else {
		var ends [1 << widestDigit]uint32
		sortByDigit(entries, spare, shift, ends[:1<<width])
	}
}

// mergeRuns sorts entries that seldom fall. Input that was in order has one rising run from each thread.
func mergeRuns(entries, spare []entry) {
	for end := runEnd(entries, 0); end < len(entries); {
		left, right := spare[:copy(spare, entries[:end])], end
		end = runEnd(entries, end)
		for at := 0; len(left) > 0; at++ {
			if right < end && entries[right].word < left[0].word {
				entries[at] = entries[right]
				right++
			} else {
				entries[at], left = left[0], left[1:]
			}
		}
	}
}

func runEnd(entries []entry, start int) int {
	end := start + 1
	for end < len(entries) && entries[end-1].word <= entries[end].word {
		end++
	}
	return end
}

func sortByDigit(entries, spare []entry, shift uint, ends []uint32) {
	mask := uint64(len(ends) - 1)
	for _, e := range entries {
		ends[e.word>>(shift&63)&mask]++
	}
	total := uint32(0)
	for digit, count := range ends {
		ends[digit], total = total, total+count
	}
	for _, e := range entries {
		end := &ends[e.word>>(shift&63)&mask]
		spare[*end] = e
		*end++
	}
	copy(entries, spare)
	start := uint32(0)
	for _, end := range ends {
		if end-start > 1 {
			sortWords(entries[start:end], spare)
		}
		start = end
	}
}

func insertionSort(entries []entry) {
	for i := 1; i < len(entries); i++ {
		e, j := entries[i], i
		for ; j > 0 && entries[j-1].word > e.word; j-- {
			entries[j] = entries[j-1]
		}
		entries[j] = e
	}
}

// Order sorts keys that are all at hand, on one thread. They are distinct, and none is a prefix of another.
type Order struct {
	Keys  vector.Encoded
	radix radix
}

// Sort returns the indexes of the keys in order, reusing the memory of order.
func (o *Order) Sort(order []int32) []int32 {
	order = order[:0]
	for _, e := range o.radix.sort(&o.Keys) {
		order = append(order, int32(e.row))
	}
	return order
}
