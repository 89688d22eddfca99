package text

import (
	"math/bits"
	"sync"
	"unicode/utf8"
)

// The states of reading UTF-8. Each is the shift at which a byte's transitions
// have the next state, so that a step is one shift and no branch.
const (
	broken = 6 * iota // which no byte leaves
	betweenCharacters
	oneToGo
	twoToGo
	threeToGo
	afterE0 // these four narrow their next byte, against long forms, surrogates and too high a number
	afterED
	afterF0
	afterF4
)

var transitions = sync.OnceValue(func() *[256]uint64 {
	var table [256]uint64
	for _, step := range []struct{ from, first, last, to uint64 }{
		{betweenCharacters, 0x00, 0x7F, betweenCharacters}, {betweenCharacters, 0xC2, 0xDF, oneToGo},
		{betweenCharacters, 0xE0, 0xE0, afterE0}, {betweenCharacters, 0xE1, 0xEC, twoToGo},
		{betweenCharacters, 0xED, 0xED, afterED}, {betweenCharacters, 0xEE, 0xEF, twoToGo},
		{betweenCharacters, 0xF0, 0xF0, afterF0}, {betweenCharacters, 0xF1, 0xF3, threeToGo}, {betweenCharacters, 0xF4, 0xF4, afterF4},
		{oneToGo, 0x80, 0xBF, betweenCharacters}, {twoToGo, 0x80, 0xBF, oneToGo}, {threeToGo, 0x80, 0xBF, twoToGo},
		{afterE0, 0xA0, 0xBF, oneToGo}, {afterED, 0x80, 0x9F, oneToGo}, {afterF0, 0x90, 0xBF, twoToGo}, {afterF4, 0x80, 0x8F, twoToGo},
	} {
		for b := step.first; b <= step.last; b++ {
			table[b] |= step.to << step.from
		}
	}
	return &table
})

// firstInvalidUTF8 reads each block only from its first byte over 127 to its last, 8 bytes at a time.
func (s *scanner) firstInvalidUTF8() int {
	if end := s.validBlocks(); end > s.start {
		for end--; !utf8.RuneStart(s.text[end]); { // the last character may be cut off
			end--
		}
		return end + validPrefix(s.text[end:])
	}
	table, text := transitions(), s.text[:len(s.text)+padding] // which is zeros
	state, whole := uint64(betweenCharacters), s.start         // the text before whole is valid
	for i := s.start / block; i < len(s.high); i++ {
		high := s.high[i] | 1
		if state&63 == betweenCharacters {
			if whole = s.high.next(i * block); whole >= len(s.text) {
				break
			}
			i = whole / block
			high = s.high[i]
		}
		// One byte more, since an unfinished character must not meet the next block's.
		from, to := bits.TrailingZeros64(high)&^7, min(bits.Len64(high)+1, block)
		for ; from < to; from += 8 {
			b := (*[8]byte)(text[i*block+from:])
			state = table[b[1]] >> (table[b[0]] >> (state & 63) & 63)
			state = table[b[3]] >> (table[b[2]] >> (state & 63) & 63)
			state = table[b[5]] >> (table[b[4]] >> (state & 63) & 63)
			state = table[b[7]] >> (table[b[6]] >> (state & 63) & 63)
		}
		if state&63 == broken {
			return whole + validPrefix(s.text[whole:])
		}
	}
	return len(s.text)
}

func validPrefix(text []byte) (n int) {
	for n < len(text) {
		r, size := utf8.DecodeRune(text[n:])
		if r == utf8.RuneError && size == 1 {
			break
		}
		n += size
	}
	return n
}
