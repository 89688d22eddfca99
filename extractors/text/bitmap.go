package text

import (
	"encoding/binary"
	"math/bits"
	"slices"

	"github.com/usql/usql/runtime/vector"
)

// block is the number of bytes of text that one word of a bitmap covers.
const block = 64

// bitmap has a bit for each byte of a text.
type bitmap []uint64

func (b bitmap) set(at int)   { b[uint(at)/block] |= 1 << (uint(at) % block) }
func (b bitmap) unset(at int) { b[uint(at)/block] &^= 1 << (uint(at) % block) }

// next returns the first set position from at on, or one past them all.
func (b bitmap) next(at int) int {
	mask := ^uint64(0) << (uint(at) % block)
	for i := int(uint(at) / block); i < len(b); i++ {
		if word := b[i] & mask; word != 0 {
			return i*block + bits.TrailingZeros64(word)
		}
		mask = ^uint64(0)
	}
	return len(b) * block
}

// last returns the last set position from the word first on, or -1.
func (b bitmap) last(first int) int {
	for i := len(b) - 1; i >= first; i-- {
		if b[i] != 0 {
			return i*block + bits.Len64(b[i]) - 1
		}
	}
	return -1
}

// any reports whether one of n bits from at on is set. The bitmap has a word to spare after them.
func (b bitmap) any(at, n uint32) bool {
	i, shift := at/block, at%block
	for ; n >= block; i, n = i+1, n-block {
		if b[i]>>shift|b[i+1]<<1<<(^shift%block) != 0 {
			return true
		}
	}
	return (b[i]>>shift|b[i+1]<<1<<(^shift%block))&(1<<(n%block)-1) != 0
}

// anyIn reports whether a bit is set in one of the spans.
func (b bitmap) anyIn(spans []vector.Span) bool {
	for _, span := range spans {
		if b.any(span.Offset, span.Len) {
			return true
		}
	}
	return false
}

// looksSparse reports whether a long bitmap starts with nearly all its words empty.
func (b bitmap) looksSparse() bool {
	const sample, few = 256, 16
	var used uint32
	for _, word := range b[:min(len(b), sample)] {
		used += bit(word != 0)
	}
	return len(b) > sample && used < few
}

// appendPositions appends the set positions from the word first on.
func (b bitmap) appendPositions(list []uint32, first int) []uint32 {
	const strip = 128 // words, for which there must be room as if all bits were set
	expected := 0
	for ; first < len(b); first += strip {
		words := b[first:min(first+strip, len(b))]
		if room := (len(words) + 1) * block; cap(list)-len(list) < room {
			list = slices.Grow(list, room+len(list))
		}
		n := listPositions(list[len(list):cap(list)], words, uint32(first*block), min(expected, block))
		list, expected = list[:len(list)+n], (n+n/4)/strip+1
	}
	return list
}

// listPositionsPortable writes base plus the position of each set bit, and returns their number.
func listPositionsPortable(list []uint32, words []uint64, base uint32) (n int) {
	for _, word := range words {
		for ; word != 0; word &= word - 1 {
			list[n] = base + uint32(bits.TrailingZeros64(word))
			n++
		}
		base += block
	}
	return n
}

// classes are the bitmaps that one look at a text gives: where it has each of
// four wanted bytes, and then where it has a byte over 127.
type classes [5]bitmap

// The bits that classify returns: whether the text has the last wanted byte, and one over 127.
const (
	sawLastWanted = 1 << iota
	sawHigh
)

// classifyPortable sets the words of maps for the blocks of text from first up to end.
func classifyPortable(maps *classes, text []byte, wanted *[4]byte, first, end int) (saw int) {
	const each, low7, gather = 0x0101010101010101, 0x7f7f7f7f7f7f7f7f, 0x0002040810204081
	// topBits packs the top bit of each byte into the top byte.
	topBits := func(w uint64) uint64 { return w &^ low7 * gather & (0xff << 56) }
	zeroBytes := func(w uint64) uint64 { return topBits(^(w&low7 + low7 | w)) }
	a, b, c, d := each*uint64(wanted[0]), each*uint64(wanted[1]), each*uint64(wanted[2]), each*uint64(wanted[3])
	for i := first; i < end; i++ {
		var atA, atB, atC, atD, high uint64
		for rest := text[i*block:][:block]; len(rest) >= 8; rest = rest[8:] {
			w := binary.LittleEndian.Uint64(rest)
			atA, atB = atA>>8|zeroBytes(w^a), atB>>8|zeroBytes(w^b)
			atC, atD = atC>>8|zeroBytes(w^c), atD>>8|zeroBytes(w^d)
			high = high>>8 | topBits(w)
		}
		maps[0][i], maps[1][i], maps[2][i], maps[3][i], maps[4][i] = atA, atB, atC, atD, high
		saw |= int(min(atD, 1))*sawLastWanted | int(min(high, 1))*sawHigh
	}
	return saw
}
