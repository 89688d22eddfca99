package wtf8

import (
	"math/bits"
	"unicode/utf16"
	"unicode/utf8"
)

const topBits = 0x8080808080808080

// word reads eight bytes; the compiler makes it one load.
func word[T string | []byte](s T) uint64 {
	_ = s[7]
	return uint64(s[0]) | uint64(s[1])<<8 | uint64(s[2])<<16 | uint64(s[3])<<24 |
		uint64(s[4])<<32 | uint64(s[5])<<40 | uint64(s[6])<<48 | uint64(s[7])<<56
}

// IsASCII reports whether every byte of s is below 0x80, so that its byte
// offsets are its UTF-16 indexes.
func IsASCII[T string | []byte](s T) bool {
	var seen uint64
	if len(s) < 8 {
		for i := range len(s) {
			seen |= uint64(s[i])
		}
		return seen&topBits == 0
	}
	seen = word(s[len(s)-8:])
	for ; len(s) >= 32; s = s[32:] {
		if (word(s)|word(s[8:])|word(s[16:])|word(s[24:]))&topBits != 0 {
			return false
		}
	}
	for ; len(s) >= 8; s = s[8:] {
		seen |= word(s)
	}
	return seen&topBits == 0
}

// ASCIIPrefix returns the number of bytes before the first that is not ASCII.
func ASCIIPrefix(s string) int {
	rest := s
	for len(rest) >= 32 && (word(rest)|word(rest[8:])|word(rest[16:])|word(rest[24:]))&topBits == 0 {
		rest = rest[32:]
	}
	for len(rest) >= 8 && word(rest)&topBits == 0 {
		rest = rest[8:]
	}
	for rest != "" && rest[0] < utf8.RuneSelf {
		rest = rest[1:]
	}
	return len(s) - len(rest)
}

// unitsIn counts the units of the characters that start in the eight bytes
// of w: none for a continuation byte, two for the lead of a four-byte form.
func unitsIn(w uint64) int {
	continuations := w &^ (w << 1) & topBits
	pairs := w & (w << 1) & (w << 2) & (w << 3) & topBits
	return 8 - bits.OnesCount64(continuations) + bits.OnesCount64(pairs)
}

// unitsByNibble is unitsIn for one byte, by its upper four bits.
var unitsByNibble = [16]uint8{1, 1, 1, 1, 1, 1, 1, 1, 0, 0, 0, 0, 1, 1, 1, 2}

// Len returns the number of UTF-16 units in s: C#'s Length. The index of the
// character at byte offset i is Len(s[:i]).
func Len(s string) int {
	n := 0
	if len(s) < 8 {
		for i := range len(s) {
			n += int(unitsByNibble[s[i]>>4])
		}
		return n
	}
	// The last word overlaps the others; the bytes shifted out leave zeros.
	overlap := 8 - len(s)%8
	n = unitsIn(word(s[len(s)-8:])>>(8*overlap)) - overlap
	for ; len(s) >= 8; s = s[8:] {
		n += unitsIn(word(s))
	}
	return n
}

// Offset returns the byte offset of the character that holds unit index, and
// whether that unit is its second. The index Len(s) gives len(s); one outside
// the string gives -1.
func Offset(s string, index int) (offset int, second bool) {
	if index < 0 {
		return -1, false
	}
	for offset+8 <= len(s) {
		n := unitsIn(word(s[offset:]))
		if n > index {
			break
		}
		index -= n
		offset += 8
	}
	for ; offset < len(s); offset++ {
		n := int(unitsByNibble[s[offset]>>4])
		if n > index {
			return offset, index > 0
		}
		index -= n
	}
	if index > 0 {
		return -1, false
	}
	return len(s), false
}

// At returns the unit at index, C#'s s[index], and whether there is one.
func At(s string, index int) (uint16, bool) {
	offset, second := Offset(s, index)
	if offset < 0 || offset == len(s) {
		return 0, false
	}
	r, size := Decode(s[offset:])
	if size == pairSize {
		high, low := utf16.EncodeRune(r)
		if r = high; second {
			r = low
		}
	}
	return uint16(r), true
}

// Slice returns units from up to but not including to, and whether s has
// them. The result shares the bytes of s unless it cuts a pair.
func Slice(s string, from, to int) (string, bool) {
	start, cutsFirst := Offset(s, from)
	if start < 0 || to < from {
		return "", false
	}
	s = s[start:]
	count := to - from
	if count == 0 {
		return s[:0], true
	}
	if cutsFirst {
		count++
	}
	end, cutsLast := Offset(s, count)
	switch {
	case end < 0:
		return "", false
	case !cutsFirst && !cutsLast:
		return s[:end], true
	}
	return string(appendCut(nil, s, end, cutsFirst, cutsLast)), true
}

// SliceFrom returns the units from index on, and whether s is that long.
func SliceFrom(s string, index int) (string, bool) {
	start, cutsFirst := Offset(s, index)
	switch {
	case start < 0:
		return "", false
	case !cutsFirst:
		return s[start:], true
	}
	return string(appendCut(nil, s[start:], len(s)-start, true, false)), true
}

// appendCut appends s[:end] less the first half of its first character, and
// with the first half of the character after it, as asked.
func appendCut(dst []byte, s string, end int, cutsFirst, cutsLast bool) []byte {
	start := 0
	if cutsFirst {
		r, size := utf8.DecodeRuneInString(s)
		_, low := utf16.EncodeRune(r)
		dst, start = AppendRune(dst, low), min(size, end)
	}
	dst = append(dst, s[start:end]...)
	if cutsLast {
		r, _ := utf8.DecodeRuneInString(s[end:])
		high, _ := utf16.EncodeRune(r)
		dst = AppendRune(dst, high)
	}
	return dst
}

// AppendUnits appends the UTF-16 units of s to dst.
func AppendUnits[U uint16 | rune](dst []U, s string) []U {
	for i := 0; i < len(s); {
		if s[i] < utf8.RuneSelf {
			dst = append(dst, U(s[i]))
			i++
			continue
		}
		r, size := Decode(s[i:])
		i += size
		if size == pairSize {
			high, low := utf16.EncodeRune(r)
			dst, r = append(dst, U(high)), low
		}
		dst = append(dst, U(r))
	}
	return dst
}

// Units returns the UTF-16 units of s.
func Units(s string) []uint16 { return AppendUnits(make([]uint16, 0, len(s)), s) }

// AppendFromUnits appends the text of UTF-16 units to dst.
func AppendFromUnits[U uint16 | rune](dst []byte, units []U) []byte {
	for _, unit := range units {
		if unit < utf8.RuneSelf {
			dst = append(dst, byte(unit))
		} else {
			dst = AppendRune(dst, rune(unit))
		}
	}
	return dst
}

// FromUnits returns the text of UTF-16 units.
func FromUnits(units []uint16) string {
	return string(AppendFromUnits(make([]byte, 0, len(units)), units))
}
