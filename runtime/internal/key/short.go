package key

import (
	"encoding/binary"
	"slices"

	"github.com/usql/usql/runtime/internal/pages"
	"github.com/usql/usql/runtime/vector"
)

// short is a string of under 16 bytes, padded with zeros and ending in its
// length. A table that keeps its strings in this form too compares one with a
// single load, where the span and then the text are two cache misses.
type short [2]uint64

// notShort stands for a longer string or null. No length is that large.
var notShort = short{1: 0xFF << 56}

// appendShorts adds the rows of v that shorts lacks.
func appendShorts(shorts []short, v *vector.Vector) []short {
	shorts = pages.Grow(shorts, v.Len()-len(shorts))
	for row := int32(len(shorts)); int(row) < v.Len(); row++ {
		if v.IsNull(row) || v.Spans()[row].Len >= chunk {
			shorts = append(shorts, notShort)
			continue
		}
		var padded [chunk]byte
		padded[chunk-1] = byte(copy(padded[:], v.Str(row)))
		shorts = append(shorts, short{binary.LittleEndian.Uint64(padded[:]), binary.LittleEndian.Uint64(padded[8:])})
	}
	return shorts
}

// sameShorts reports whether the rows of v that are short equal those of their
// groups. It lists the indexes of the others in rest, which has room for all.
func sameShorts(v *vector.Vector, rows []int32, shorts []short, groups, rest []int32) (_ []int32, same bool) {
	spans, bytes, n := v.Spans(), new(room).pad(v.Bytes), 0
	for i, end := 0, 0; i < len(rows); i++ {
		if i >= end {
			end = nextNull(v, rows, i)
		}
		done, differing := compareShorts(spans, bytes, rows[i:end], shorts, groups[i:end])
		if differing != 0 {
			return nil, false
		} else if i += done; i < len(rows) {
			rest[n] = int32(i)
			n++
		}
	}
	return rest[:n], true
}

// nextNull returns the first index from i on whose row is null, or one past all.
func nextNull(v *vector.Vector, rows []int32, i int) int {
	if v.Nulls == nil {
		return len(rows)
	}
	for i < len(rows) && !v.Nulls[rows[i]] {
		i++
	}
	return i
}

// compareShorts stops at a row that is not short, or lies too near the buffer's end. It is apart so that its values fit in registers.
//
//go:noinline
func compareShorts(spans []vector.Span, bytes buffer, rows []int32, shorts []short, groups []int32) (done int, differing uint64) {
	groups = groups[:len(rows)]
	for i, row := range rows {
		span := spans[row]
		if span.Len >= chunk || !bytes.holds(span) {
			return i, differing
		}
		known, mask := &shorts[groups[i]], &chunkMasks[span.Len]
		low, high := bytes.words(span.Offset)
		differing |= low&mask[0] ^ known[0]
		differing |= (high&mask[1] | uint64(span.Len)<<56) ^ known[1]
	}
	return len(rows), differing
}

// allMatch reports whether each of rows has the key of its group, as is nearly always so.
func (t *Table) allMatch(columns []*vector.Vector, rows, theirs []int32, s *Scratch) (all bool) {
	for c, column := range columns {
		these, groups := rows, theirs
		if c < len(t.shorts) && t.shorts[c] != nil {
			t.shorts[c], s.missed = appendShorts(t.shorts[c], t.Keys.Columns[c]), slices.Grow(s.missed[:0], len(rows))
			pages.Touch(t.shorts[c], groups)
			rest, same := sameShorts(column, rows, t.shorts[c], groups, s.missed[:len(rows)])
			if !same {
				return false
			}
			if len(rest) > vector.MaxRows/4 && 2*len(rest) > len(rows) {
				t.shorts[c] = nil
			}
			s.places = s.places[:0]
			for i, index := range rest {
				s.places, rest[i] = append(s.places, groups[index]), rows[index]
			}
			these, groups = rest, s.places
		}
		if s.same, all = Match(s.same, columns[c:c+1], these, t.Keys.Columns[c:c+1], groups); !all {
			return false
		}
	}
	return true
}
