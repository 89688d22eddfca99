package exec

import (
	"math/bits"
	"slices"
	"sync/atomic"

	"github.com/usql/usql/lang/plan"
	"github.com/usql/usql/runtime/internal/key"
	"github.com/usql/usql/runtime/internal/pages"
	"github.com/usql/usql/runtime/vector"
)

// joinTable is a join's right rows, chained in their order by the low 32 bits
// of their hash. Rows in a chain nearly always have equal keys, but a probe checks.
type joinTable struct {
	rows  joinRows
	count int32

	// slots is open-addressed: a chain's 32 bits, then its first row plus one.
	// A probe wraps around within a region, so that threads can each fill one.
	slots      []uint64
	regionMask uint32
	next       []int32       // the following row of the chain, plus one
	matched    []atomic.Bool // if the join asks which right rows had a match
}

// TableBytesPerRow is the most that a joinTable adds to a row.
const TableBytesPerRow = 3*8 + 12 + 4 + 4 + 4

func padsRight(kind plan.JoinKind) bool { return kind == plan.LeftJoin || kind == plan.FullJoin }

// MarksRight reports whether a join gives some right rows only after all probing.
func MarksRight(kind plan.JoinKind) bool {
	return kind == plan.RightJoin || kind == plan.FullJoin || kind == plan.RightSemiJoin || kind == plan.RightAntiJoin
}

// newJoinTable returns a table whose regions the caller then links.
func newJoinTable(kind plan.JoinKind, rows joinRows, count, threads int) *joinTable {
	t := &joinTable{rows: rows, count: int32(count), next: make([]int32, count)}
	size := 1 << bits.Len(uint(count+count/2+min(2*count, 1<<15))) // small tables can afford to be sparse
	t.slots = pages.Make[uint64](size, size)
	const smallestRegion = 1 << 16 // so large that hashes fill regions evenly
	t.regionMask = uint32(min(len(t.slots), max(smallestRegion, len(t.slots)>>bits.Len(uint(min(threads, 16)-1)))) - 1)
	if MarksRight(kind) {
		t.matched = make([]atomic.Bool, count)
	}
	return t
}

func (t *joinTable) regions() int { return len(t.slots) / int(t.regionMask+1) }

// appendTags appends the part of each hash that a table goes by.
func appendTags(tags []uint32, hashes []uint64) []uint32 {
	tags = slices.Grow(tags, len(hashes))
	for _, hash := range hashes {
		tags = append(tags, uint32(hash))
	}
	return tags
}

// find returns the slot that has a tag, or else the empty one where it belongs.
func (t *joinTable) find(tag uint32) *uint64 {
	at := tag & uint32(len(t.slots)-1)
	for t.slots[at] != 0 && uint32(t.slots[at]>>32) != tag {
		at = at&^t.regionMask | (at+1)&t.regionMask
	}
	return &t.slots[at]
}

// link chains the rows of one region, from the last, so that each chain is in order.
func (t *joinTable) link(region int, tags []uint32) {
	const step = 512
	mask, first := uint32(len(t.slots)-1)&^t.regionMask, uint32(region)*(t.regionMask+1)
	var rows [step]int32
	var homes [step]int32
	for end := t.count; end > 0; end -= step {
		n := 0
		for row := end - 1; row >= max(end-step, 0); row-- {
			rows[n], homes[n] = row, int32(tags[row]&uint32(len(t.slots)-1))
			if tags[row]&mask == first {
				n++
			}
		}
		pages.Touch(t.slots, homes[:n])
		for _, row := range rows[:n] {
			slot := t.find(tags[row])
			if *slot != 0 { // most pages of next are never touched if keys are unique
				t.next[row] = int32(*slot)
				*slot |= chained
			}
			*slot = uint64(tags[row])<<32 | *slot&chained | uint64(row+1)
		}
	}
}

// chained marks a slot, or a link, whose row has a next. It spares a unique key a cache miss.
const chained = 1 << 31

// link is a row of a chain, plus one and maybe marked chained. 0 ends the chain.
type link uint32

func (l link) row() int32 { return int32(l&^chained) - 1 }

func (t *joinTable) after(l link) link {
	if l&chained == 0 {
		return 0
	}
	return link(t.next[l.row()])
}

// heads returns the first link of the chain for each hash, reusing the memory
// of links. Whether a key is there is unpredictable, so it takes one step for
// all open rows at a time, with no branch on what it finds.
func (t *joinTable) heads(links []link, hashes []uint64, s *proberScratch) []link {
	n := len(hashes)
	links, s.at, s.slots = slices.Grow(links[:0], n)[:n], slices.Grow(s.at[:0], n), slices.Grow(s.slots[:0], n)
	open, still := vector.All(n), s.at[:n]
	regions := uint32(len(t.slots)-1) &^ t.regionMask
	for step := uint32(0); len(open) > 0; step++ {
		found := s.slots[:len(open)]
		for j, i := range open { // a loop of its own, so that the cache misses overlap
			tag := uint32(hashes[i])
			found[j] = t.slots[tag&regions|(tag+step)&t.regionMask]
		}
		n = 0
		for j, i := range open {
			slot := found[j] // an empty one ends the search as a match does, with no link
			links[i], still[n] = link(slot), i
			n += key.NonZero(uint32(slot)) & key.NonZero(uint32(slot>>32)^uint32(hashes[i]))
		}
		open = still[:n]
	}
	return links
}
