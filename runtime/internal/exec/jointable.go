package exec

import (
	"slices"
	"sync/atomic"

	"github.com/usql/usql/lang/plan"
	"github.com/usql/usql/runtime/vector"
)

// joinTable is a join's right rows, and an index that leads from a key to a chain of them, in their order.
type joinTable struct {
	rows    joinRows
	count   int32
	index   joinIndex
	next    []int32       // the following row of the chain, plus one
	matched []atomic.Bool // if the join asks which right rows had a match
	// repeats has the row that each number from count on stands for, where a row is in several chains.
	repeats []int32
}

// joinIndex finds the chains of keys.
type joinIndex interface {
	// heads returns the first link of the chain for each of rows, reusing the memory of links.
	heads(links []link, keys []*vector.Vector, rows []int32, s *proberScratch) []link
	// exact reports whether a chain has only rows with the key. If not, it nearly always does, but a probe checks.
	exact() bool
}

// TableBytesPerRow is the most that a joinTable adds to a row.
const TableBytesPerRow = 3*8 + 4 + 4 + 4

func padsRight(kind plan.JoinKind) bool { return kind == plan.LeftJoin || kind == plan.FullJoin }

// MarksRight reports whether a join gives some right rows only after all probing.
func MarksRight(kind plan.JoinKind) bool {
	return kind == plan.RightJoin || kind == plan.FullJoin || kind == plan.RightSemiJoin || kind == plan.RightAntiJoin
}

// testsKeys reports whether a join asks no more of its right side than whether it has a key.
func testsKeys(node *plan.Join) bool {
	return node.Condition == nil && (node.Kind == plan.LeftSemiJoin || node.Kind == plan.LeftAntiJoin)
}

// newJoinTable returns a table to which the caller gives rows and an index.
func newJoinTable(kind plan.JoinKind, count int) *joinTable {
	t := &joinTable{count: int32(count), next: make([]int32, count)}
	if MarksRight(kind) {
		t.matched = make([]atomic.Bool, count)
	}
	return t
}

// chained marks a link whose row has a next. It spares a unique key a cache miss.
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

// before returns the chain that has a row in front of another chain.
func (t *joinTable) before(rest link, row int32) link {
	if rest == 0 { // most pages of next are never touched if keys are unique
		return link(row + 1)
	}
	t.next[row] = int32(rest)
	return link(row+1) | chained
}

// makeRoom prepares for so many calls of repeat.
func (t *joinTable) makeRoom(repeats int) {
	t.next, t.repeats = append(t.next, make([]int32, repeats)...), make([]int32, 0, repeats)
}

// repeat returns one more number under which a row can be chained.
func (t *joinTable) repeat(row int32) int32 {
	t.repeats = append(t.repeats, row)
	return t.count + int32(len(t.repeats)) - 1
}

// resolve turns the numbers that repeat gave back into rows.
func (t *joinTable) resolve(rows []int32) {
	if len(t.repeats) == 0 {
		return
	}
	for i, row := range rows {
		if row >= t.count {
			rows[i] = t.repeats[row-t.count]
		}
	}
}

// tagged is 32 bits of each right row's key, in pieces: all that an index is built from.
type tagged [][]uint32

// region is the part of an index that one thread fills. A row belongs to it if its tag, less base and masked, is among its places.
type region struct{ base, mask, first, size uint32 }

// stride is the most rows in one visit.
const stride = 512

// backwards visits a region's rows from the last, so that chains come out in order.
func (tags tagged) backwards(count int32, r region, visit func(rows []int32, tags []uint32)) {
	var rows [stride]int32
	var kept [stride]uint32
	for _, piece := range slices.Backward(tags) {
		count -= int32(len(piece))
		for end := len(piece); end > 0; end -= stride {
			n := 0
			for i := end - 1; i >= max(end-stride, 0); i-- {
				rows[n], kept[n] = count+int32(i), piece[i]-r.base
				if (piece[i]-r.base)&r.mask-r.first < r.size {
					n++
				}
			}
			visit(rows[:n], kept[:n])
		}
	}
}

// appendTags appends the low bits of some hashes or integers.
func appendTags[T int64 | uint64](tags []uint32, words []T) []uint32 {
	first := len(tags)
	tags = append(tags, make([]uint32, len(words))...)
	for i, word := range words {
		tags[first+i] = uint32(word)
	}
	return tags
}
