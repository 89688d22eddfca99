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
	// rows has one more row, all null, if the join pads with nulls.
	rows  *vector.Batch
	count int32
	keys  []*vector.Vector

	// slots is open-addressed: a chain's 32 bits, then its first row plus one.
	// A probe wraps around within a region, so that threads can each fill one.
	slots      []uint64
	regionMask uint32
	tags       []uint32      // of each row, while the table is built
	next       []int32       // the following row of the chain, plus one
	matched    []atomic.Bool // if the join asks which right rows had a match
}

// tableBytesPerRow is the most that a joinTable adds to a row.
const tableBytesPerRow = 4*8 + 4 + 4 + 4

func padsRight(kind plan.JoinKind) bool { return kind == plan.LeftJoin || kind == plan.FullJoin }

func marksRight(kind plan.JoinKind) bool {
	return kind == plan.RightJoin || kind == plan.FullJoin || kind == plan.RightSemiJoin || kind == plan.RightAntiJoin
}

// newJoinTable takes over rows. The caller then calls hash on all of them, and link on each of its regions.
func newJoinTable(node *plan.Join, rows *vector.Batch, threads int) *joinTable {
	count, keys := rows.Size, pick(node.Right.Schema(), node.RightKeys)
	t := &joinTable{rows: rows, count: int32(count), keys: keys.of(rows.Columns), tags: pages.Make[uint32](count, count), next: make([]int32, count)}
	size := 1 << bits.Len(uint(count+count/2+min(2*count, 1<<15))) // small tables can afford to be sparse
	t.slots = pages.Make[uint64](size, size)
	const smallestRegion = 1 << 16 // so large that hashes fill regions evenly
	t.regionMask = uint32(min(len(t.slots), max(smallestRegion, len(t.slots)>>bits.Len(uint(min(threads, 16)-1)))) - 1)
	if marksRight(node.Kind) {
		t.matched = make([]atomic.Bool, count)
	}
	if padsRight(node.Kind) {
		for _, column := range rows.Columns {
			column.SetNull(int32(column.Grow(1)))
		}
	}
	return t
}

func (t *joinTable) regions() int { return len(t.slots) / int(t.regionMask+1) }

// hash notes the tags of the rows in [from, to).
func (t *joinTable) hash(from, to int32) {
	var hashes []uint64
	rows := make([]int32, 0, min(to-from, vector.MaxRows))
	for from < to {
		rows = vector.Span{Offset: uint32(from), Len: uint32(min(to-from, vector.MaxRows))}.AppendRows(rows[:0])
		hashes = key.Hash(hashes, t.keys, rows)
		for _, hash := range hashes {
			t.tags[from] = uint32(hash)
			from++
		}
	}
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
func (t *joinTable) link(region int) {
	const step = 512
	mask, first := uint32(len(t.slots)-1)&^t.regionMask, uint32(region)*(t.regionMask+1)
	var rows [step]int32
	var homes [step]int32
	for end := t.count; end > 0; end -= step {
		n := 0
		for row := end - 1; row >= max(end-step, 0); row-- {
			rows[n], homes[n] = row, int32(t.tags[row]&uint32(len(t.slots)-1))
			if t.tags[row]&mask == first {
				n++
			}
		}
		pages.Touch(t.slots, homes[:n])
		for _, row := range rows[:n] {
			slot := t.find(t.tags[row])
			if *slot != 0 { // most pages of next are never touched if keys are unique
				t.next[row] = int32(*slot)
				*slot |= chained
			}
			*slot = uint64(t.tags[row])<<32 | *slot&chained | uint64(row+1)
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
func (t *joinTable) heads(links []link, hashes []uint64, scratch *[]int32) []link {
	links = slices.Grow(links[:0], len(hashes))[:len(hashes)]
	*scratch = slices.Grow((*scratch)[:0], len(hashes))
	slots, open, still := t.slots, vector.All(len(hashes)), (*scratch)[:len(hashes)]
	regions := uint32(len(slots)-1) &^ t.regionMask
	for step := uint32(0); len(open) > 0; step++ {
		n := 0
		for _, i := range open {
			tag := uint32(hashes[i])
			slot := slots[tag&regions|(tag+step)&t.regionMask]
			other := uint32(0) // an empty slot ends the search as a match does, with no link
			if uint32(slot>>32) != tag {
				other = uint32(slot)
			}
			links[i], still[n] = link(slot), i
			n += int((uint64(other) + 1<<32 - 1) >> 32)
		}
		open = still[:n]
	}
	return links
}
