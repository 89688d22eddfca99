package key

import (
	"math/bits"
	"slices"

	"github.com/usql/usql/lang/types"
	"github.com/usql/usql/runtime/internal/pages"
	"github.com/usql/usql/runtime/vector"
)

// Table numbers distinct keys from 0, in the order in which it first sees them.
type Table struct {
	// Keys has each distinct key, at the row of its number.
	Keys *vector.Batch
	// slots is open-addressed: a tag from the hash, then the number plus one.
	slots  []uint64
	direct *direct   // if not nil, there are no slots
	hashes []uint64  // of each key, in a table that has been Reset
	shorts [][]short // by column, a copy of its short strings or nil
}

// Scratch is one thread's working memory for any number of tables.
type Scratch struct {
	groups, missed, fresh, later, places []int32
	hashes, found                        []uint64
	integers                             []int64
	same                                 []bool
}

// NewTable returns an empty table.
func NewTable(columns []*types.Type) *Table { return &Table{Keys: vector.NewBatch(columns)} }

// Index lets an empty table spend memory on finding keys faster, which pays if each comes many times.
// An array for integers may be so many bytes larger than slots would be.
func (t *Table) Index(bytes int64) {
	if len(t.Keys.Columns) == 1 && IsInteger(t.Keys.Columns[0].Type) {
		t.direct = &direct{keys: NoRange, free: int(bytes / 4)}
	}
	t.shorts = make([][]short, len(t.Keys.Columns))
	for i, column := range t.Keys.Columns {
		if column.Layout() == vector.Text {
			t.shorts[i] = []short{}
		}
	}
}

// Len returns the number of distinct keys.
func (t *Table) Len() int { return t.Keys.Size }

// Memory returns the bytes that t keeps allocated.
func (t *Table) Memory() int64 {
	size := t.Keys.Memory() + 8*int64(len(t.slots)+cap(t.hashes))
	if t.direct != nil {
		size += 4 * int64(len(t.direct.numbers))
	}
	for _, shorts := range t.shorts {
		size += chunk * int64(cap(shorts))
	}
	return size
}

// Reset empties the table, and keeps its memory. As that is spent only once, the table then keeps its keys' hashes for InHashOrder.
func (t *Table) Reset() {
	t.Keys.Reset(0)
	clear(t.slots)
	t.direct, t.shorts, t.hashes = nil, nil, slices.Grow(t.hashes[:0], 1)
}

// Insert returns the number of each of rows, adding the keys that are new. The result is valid until s is used again.
func (t *Table) Insert(columns []*vector.Vector, rows []int32, s *Scratch) []int32 {
	s.groups = slices.Grow(s.groups[:0], len(rows))[:len(rows)]
	switch {
	case len(columns) == 0:
		clear(s.groups)
		t.Keys.SelectAll(max(t.Len(), min(len(rows), 1)))
		return s.groups
	case t.direct == nil:
	case t.insertDirect(columns[0], rows, s):
		t.Keys.Append(columns, s.fresh)
		return s.groups
	default:
		t.direct = nil
		t.reserve(t.Len())
		for group, hash := range Hash(nil, t.Keys.Columns, t.Keys.Rows) {
			t.put(uint64(tagOf(hash))<<32 | uint64(group+1))
		}
	}
	s.hashes = Hash(s.hashes, columns, rows)
	return t.InsertHashed(columns, rows, s.hashes, s)
}

// InsertHashed is Insert for rows whose hashes are known, into a table with no Index. It first trusts
// the hashes, then compares the keys a column at a time, and probes on for the rare row that only looked like another.
func (t *Table) InsertHashed(columns []*vector.Vector, rows []int32, hashes []uint64, s *Scratch) []int32 {
	t.reserve(t.Len() + len(rows))
	s.groups = slices.Grow(s.groups[:0], len(rows))[:len(rows)]
	groups := s.groups
	t.claim(t.glance(groups, hashes, s), rows, hashes, s)
	doubtful, theirs := rows, groups
	if 4*len(s.fresh) > len(rows) {
		doubtful, theirs = s.withoutFirsts(rows, int32(t.Len()))
	}
	if len(s.fresh) > 0 {
		t.Keys.Append(columns, s.fresh)
	}
	if !t.allMatch(columns, doubtful, theirs, s) {
		s.same, _ = Match(s.same, columns, rows, t.Keys.Columns, groups)
		for i, same := range s.same {
			if !same {
				groups[i] = t.insertOne(columns, rows[i:i+1], hashes[i])
			}
		}
	}
	return groups
}

// withoutFirsts returns the rows that did not make their group, and their groups. Next is the first new one.
func (s *Scratch) withoutFirsts(rows []int32, next int32) (_, groups []int32) {
	s.later = slices.Grow(s.later[:0], 2*len(rows))
	kept, groups, n := s.later[:len(rows)], s.later[len(rows):2*len(rows)], 0
	for i, group := range s.groups {
		kept[n], groups[n] = rows[i], group
		later := NonZero(uint32(group ^ next))
		n, next = n+later, next+1-int32(later)
	}
	return kept[:n], groups[:n]
}

// glance looks at each hash's first slot, and returns the indexes of those that are not there.
func (t *Table) glance(groups []int32, hashes []uint64, s *Scratch) []int32 {
	s.missed, s.found = slices.Grow(s.missed[:0], len(groups)), slices.Grow(s.found[:0], len(groups))
	slots, missed, found, n := t.slots, s.missed[:len(groups)], s.found[:len(groups)], 0
	hashes = hashes[:len(groups)]
	for i, hash := range hashes { // a loop of its own, so that the cache misses overlap
		found[i] = slots[hash&uint64(len(slots)-1)]
	}
	for i, slot := range found {
		groups[i], missed[n] = int32(slot)-1, int32(i)
		n += NonZero(uint32(slot>>32) ^ tagOf(hashes[i]))
	}
	return missed[:n]
}

// NonZero returns 1 or, for 0, 0. It has no branch that could be mispredicted.
func NonZero(x uint32) int { return int((uint64(x) + 1<<32 - 1) >> 32) }

// claim probes on for some of the hashes, and takes a slot for each that is new.
func (t *Table) claim(missed, rows []int32, hashes []uint64, s *Scratch) {
	slots, mask, fresh, count := t.slots, uint32(len(t.slots)-1), s.fresh[:0], t.Len()
	for _, i := range missed {
		tag := tagOf(hashes[i])
		at := tag & mask
		for slots[at] != 0 && uint32(slots[at]>>32) != tag {
			at = (at + 1) & mask
		}
		if slots[at] == 0 {
			count++
			slots[at] = uint64(tag)<<32 | uint64(count)
			if fresh = append(fresh, rows[i]); t.hashes != nil {
				t.hashes = append(t.hashes, hashes[i])
			}
		}
		s.groups[i] = int32(slots[at]) - 1
	}
	s.fresh = fresh
}

// tagOf returns what a slot keeps of a hash. It is never 0, as an empty slot's is.
func tagOf(hash uint64) uint32 { return uint32(hash) | 1<<31 }

func (t *Table) insertOne(columns []*vector.Vector, row []int32, hash uint64) int32 {
	tag, mask := tagOf(hash), uint32(len(t.slots)-1)
	at := tag & mask
	for ; t.slots[at] != 0; at = (at + 1) & mask {
		if group := int32(t.slots[at]) - 1; uint32(t.slots[at]>>32) == tag {
			if _, same := Match(nil, columns, row, t.Keys.Columns, []int32{group}); same {
				return group
			}
		}
	}
	if t.Keys.Append(columns, row); t.hashes != nil {
		t.hashes = append(t.hashes, hash)
	}
	t.slots[at] = uint64(tag)<<32 | uint64(t.Len())
	return int32(t.Len() - 1)
}

// reserve keeps the table at most half full with n keys.
func (t *Table) reserve(n int) {
	if 2*n < len(t.slots) {
		return
	}
	old := t.slots
	size := 1 << bits.Len(uint(2*n))
	t.slots = pages.Make[uint64](size, size)
	for _, slot := range old {
		if slot != 0 {
			t.put(slot)
		}
	}
}

// put stores a slot whose key is not in the table.
func (t *Table) put(slot uint64) {
	mask := uint32(len(t.slots) - 1)
	at := uint32(slot>>32) & mask
	for t.slots[at] != 0 {
		at = (at + 1) & mask
	}
	t.slots[at] = slot
}

// InHashOrder returns the numbers of the keys by rising hash, an order that
// does not depend on which rows came first. The hashes share their top `shared` bits.
func (t *Table) InHashOrder(shared int) []int32 {
	hashes := t.hashes
	if len(hashes) < t.Len() {
		hashes = Hash(nil, t.Keys.Columns, t.Keys.Rows)
	}
	shift := 64 - bits.Len(uint(len(hashes)))
	starts := make([]int32, 1<<(64-shift)+1)
	for _, hash := range hashes {
		starts[hash<<shared>>shift+1]++
	}
	for i := 1; i < len(starts); i++ {
		starts[i] += starts[i-1]
	}
	order := make([]int32, len(hashes))
	for group, hash := range hashes {
		start := &starts[hash<<shared>>shift]
		order[*start] = int32(group)
		*start++
	}
	for i, group := range order { // a bucket has about one key, so this is linear
		for ; i > 0 && hashes[order[i-1]] > hashes[group]; i-- {
			order[i] = order[i-1]
		}
		order[i] = group
	}
	return order
}
