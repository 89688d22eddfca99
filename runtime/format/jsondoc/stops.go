package jsondoc

import (
	"encoding/binary"
	"math/bits"
	"slices"
)

// stops has a bit for each byte of a text, set where the plain part of a string ends: at a double
// quote, a backslash, a control character, a byte that is not ASCII, and past the text's end.
// Finding a string's end there takes no loop, whose length the processor could not predict.
type stops []byte

const block = 64 // bytes of text, which have a word of stops

// needStops makes the stops right from a position on. The text before the earliest such position may still change.
func (d *Document) needStops(start int) {
	if !d.hasStops || start < d.marked {
		d.markFrom(start)
	}
}

func (d *Document) markFrom(start int) {
	whole := len(d.Text) / block
	if !d.hasStops {
		d.stops, d.marked, d.hasStops = slices.Grow(d.stops[:0], 8*whole+16)[:8*whole+16], len(d.Text), true
		d.stops[8*whole+8] = 0xFF
	}
	first, end := start/block, d.marked/block+1
	if end > whole {
		var last [block]byte
		copy(last[:], d.Text[whole*block:])
		markBlocks(d.stops[8*whole:], last[:])
		end = whole
	}
	markBlocks(d.stops[8*first:], d.Text[first*block:end*block])
	d.marked = start
}

// next returns the first stop from i on, or a position before that if it is far.
func (s stops) next(i int) int {
	return i + bits.TrailingZeros64(binary.LittleEndian.Uint64(s[i>>3:])>>(i&7)|1<<56)
}

func markBlocksPortable(marks, text []byte) {
	const low7, gather = 0x7f * ones, 0x0002040810204081
	for i := range len(text) / 8 {
		w := binary.LittleEndian.Uint64(text[8*i:])
		low := w & low7
		plain := (low ^ ones*'"' + low7) & (low ^ ones*'\\' + low7) & (low + ones*(0x80-' ')) &^ w
		marks[i] = byte(^plain & highs * gather >> 56)
	}
}
