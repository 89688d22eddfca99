package exec

import (
	"math/bits"
	"slices"

	"github.com/usql/usql/runtime/internal/key"
	"github.com/usql/usql/runtime/internal/pages"
	"github.com/usql/usql/runtime/vector"
)

// hashIndex chains rows by the low 32 bits of their hash.
type hashIndex struct {
	// slots is open-addressed: a chain's 32 bits, then its first link.
	// A probe wraps around within a region, so that threads can each fill one.
	slots      []uint64
	regionMask uint32
}

// newHashIndex returns an index whose regions the caller then links.
func newHashIndex(count, threads int) *hashIndex {
	const smallestRegion = 1 << 16                                 // so large that hashes fill regions evenly
	size := 1 << bits.Len(uint(count+count/2+min(2*count, 1<<15))) // small tables can afford to be sparse
	regionSize := min(size, max(smallestRegion, size>>bits.Len(uint(min(threads, 16)-1))))
	return &hashIndex{pages.Make[uint64](size, size), uint32(regionSize - 1)}
}

func (*hashIndex) exact() bool { return false }

func (x *hashIndex) regions() int { return len(x.slots) / int(x.regionMask+1) }

// find returns the slot that has a tag, or else the empty one where it belongs.
func (x *hashIndex) find(tag uint32) *uint64 {
	at := tag & uint32(len(x.slots)-1)
	for x.slots[at] != 0 && uint32(x.slots[at]>>32) != tag {
		at = at&^x.regionMask | (at+1)&x.regionMask
	}
	return &x.slots[at]
}

// link chains the rows of one region.
func (x *hashIndex) link(t *joinTable, number int, all tagged) {
	var homes []int32
	r := region{mask: uint32(len(x.slots) - 1), first: uint32(number) * (x.regionMask + 1), size: x.regionMask + 1}
	all.backwards(t.count, r, func(rows []int32, tags []uint32) {
		homes = homes[:0]
		for _, tag := range tags {
			homes = append(homes, int32(tag&r.mask))
		}
		pages.Touch(x.slots, homes)
		for i, tag := range tags {
			slot := x.find(tag)
			*slot = uint64(tag)<<32 | uint64(t.before(link(*slot), rows[i]))
		}
	})
}

// Whether a key is there is unpredictable, so heads takes one step for all
// open rows at a time, with no branch on what it finds.
func (x *hashIndex) heads(links []link, keys []*vector.Vector, rows []int32, s *proberScratch) []link {
	s.hashes = key.Hash(s.hashes, keys, rows)
	n, hashes := len(rows), s.hashes
	links, s.at, s.slots = slices.Grow(links[:0], n)[:n], slices.Grow(s.at[:0], n), slices.Grow(s.slots[:0], n)
	open, still := vector.All(n), s.at[:n]
	slots, within := x.slots, x.regionMask
	regions := uint32(len(slots)-1) &^ within
	for step := uint32(0); len(open) > 0; step++ {
		found := s.slots[:len(open)]
		for j, i := range open { // a loop of its own, so that the cache misses overlap
			tag := uint32(hashes[i])
			found[j] = slots[tag&regions|(tag+step)&within]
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
