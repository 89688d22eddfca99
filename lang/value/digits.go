package value

import (
	"encoding/binary"
	"math/bits"
)

// Digits are read and written eight at a time, in a word whose lowest byte is
// the leftmost digit and whose bytes run from 0 to 9.
const (
	eachByte   = 0x0101010101010101
	asciiZeros = '0' * eachByte
)

func load32(s string) uint64 { return uint64(binary.LittleEndian.Uint32([]byte(s))) }
func load64(s string) uint64 { return binary.LittleEndian.Uint64([]byte(s)) }

// gather returns 1 to 8 bytes as the start of a word, reading no others.
func gather(s []byte) uint64 {
	n := uint(len(s))
	if n < 4 {
		return uint64(s[0]) | uint64(s[n/2])<<8 | uint64(s[n-1])<<16
	}
	return uint64(binary.LittleEndian.Uint32(s)) | uint64(binary.LittleEndian.Uint32(s[n-4:]))<<((8*n-32)&63)
}

// lastDigits makes the first n bytes of text, from 1 to 8, the last digits of a word.
func lastDigits(text uint64, n int) uint64 { return (text ^ asciiZeros) << (-8 * n & 63) }

// nonDigits sets the top bit of each byte of w that is over 9. One over 0x89
// may mark its neighbour too.
func nonDigits(w uint64) uint64 { return (w + 0x76*eachByte | w) & (0x80 * eachByte) }

// joinDigits returns the number that a word of digits spells.
func joinDigits(w uint64) uint64 {
	w = w * (10<<8 + 1) >> 8 & 0x00ff00ff00ff00ff
	w = w * (100<<16 + 1) >> 16 & 0x0000ffff0000ffff
	return w * (10000<<32 + 1) >> 32
}

// splitDigits returns the word of digits for v, which is under 10^8.
func splitDigits(v uint64) uint64 {
	upper := v * 109951163 >> 40 // v / 10000
	w := upper | (v-upper*10000)<<32
	upper = w * 10486 >> 20 & 0x0000007f0000007f // each half / 100
	w = upper | (w-upper*100)<<16
	upper = w * 103 >> 10 & 0x000f000f000f000f // each quarter / 10
	return upper | (w-upper*10)<<8
}

// cutPoint closes up a word around its one byte that is no digit, which other
// marks, and counts the digits after it. ok is false unless that is a point.
func cutPoint(w, other uint64) (closed uint64, fraction int, ok bool) {
	at := other >> 7
	return w&-(at<<8) | w&(at-1)<<8, bits.LeadingZeros64(other) >> 3, other&(other-1) == 0 && w&(at*0xff) == at*('.'^'0')
}

// readPlain reads digits with at most one point, if their value is under
// 10^19. fraction counts the digits after the point, and is -1 without one.
func readPlain(s string) (digits uint64, fraction int, ok bool) {
	n := len(s)
	var head, w uint64
	switch {
	case uint(n-8) < 8:
		if head = (load64(s) ^ asciiZeros) << 8 << (8 * (15 - n) & 63); nonDigits(head) != 0 {
			return readLong(s)
		}
		head, w = joinDigits(head), load64(s[n-8:])^asciiZeros
	case n >= 16:
		return readLong(s)
	case n == 0 || s == ".":
		return 0, 0, false
	default:
		w = lastDigits(gather([]byte(s)), n)
	}
	other := nonDigits(w)
	if other == 0 {
		return head*1e8 + joinDigits(w), -1, true
	}
	w, fraction, ok = cutPoint(w, other)
	return head*1e7 + joinDigits(w), fraction, ok
}

// readLong is readPlain for at least 8 bytes, with the point anywhere.
func readLong(s string) (digits uint64, fraction int, ok bool) {
	next := len(s) & 7 // the bytes of the first word, so that the rest are full
	w := (load64(s) ^ asciiZeros) << 8 << (8 * (7 - next))
	for fraction = -1; ; next += 8 {
		shift := uint64(1e8)
		if other := nonDigits(w); other != 0 {
			earlier := fraction >= 0
			if w, fraction, ok = cutPoint(w, other); !ok || earlier {
				return 0, 0, false
			}
			fraction, shift = fraction+len(s)-next, 1e7
		}
		digits = digits*shift + joinDigits(w)
		if next >= len(s) {
			return digits, fraction, true
		}
		if digits >= 1e11 {
			return 0, 0, false
		}
		w = load64(s[next:]) ^ asciiZeros
	}
}

// appendDigits appends the first n digits of a word.
func appendDigits(dst []byte, w uint64, n int) []byte {
	return binary.LittleEndian.AppendUint64(dst, w|asciiZeros)[:len(dst)+n]
}

// withRoom returns dst with its length unchanged, and the free bytes that follow it.
func withRoom(dst []byte) ([]byte, *[32]byte) {
	const room = 32
	if cap(dst)-len(dst) < room {
		dst = append(dst, make([]byte, room)...)[:len(dst)]
	}
	return dst, (*[room]byte)(dst[len(dst):][:room])
}

// appendFixed appends v, which is under 10^width, padded with zeros to a
// width from 1 to 8.
func appendFixed(dst []byte, v uint64, width int) []byte {
	return appendDigits(dst, splitDigits(v)>>(8*(8-width)&63), width)
}

// AppendUint appends the digits of v.
func AppendUint(dst []byte, v uint64) []byte {
	if v >= 1e8 {
		upper := v / 1e8
		return appendDigits(AppendUint(dst, upper), splitDigits(v-upper*1e8), 8)
	}
	w, n := trimZeros(splitDigits(v))
	return appendDigits(dst, w, n)
}

// trimZeros drops a word's leading zeros, and counts the digits that are left.
func trimZeros(w uint64) (trimmed uint64, n int) {
	zeros := bits.TrailingZeros64(w|1<<56) &^ 7
	return w >> (zeros & 63), 8 - zeros>>3
}

// appendMinus has no branch, since signs are often random.
func appendMinus(dst []byte, negative bool) []byte {
	length := len(dst)
	if negative {
		length++
	}
	return append(dst, '-')[:length]
}

// AppendInt appends the digits of v, after a minus sign if it is negative.
func AppendInt(dst []byte, v int64) []byte {
	if uint64(v) < 1e8 {
		w, n := trimZeros(splitDigits(uint64(v)))
		return appendDigits(dst, w, n)
	}
	return AppendUint(appendMinus(dst, v < 0), magnitude(v))
}

func appendUint128(dst []byte, m uint128) []byte {
	if m.hi == 0 {
		return AppendUint(dst, m.lo)
	}
	upper, lower := m.divMod(1e16)
	return appendFixed(appendFixed(AppendUint(dst, upper.lo), lower/1e8, 8), lower%1e8, 8)
}

// appendPointAndDigits appends a point and the first n digits of a word, at
// most 7, or nothing for none.
func appendPointAndDigits(dst []byte, w uint64, n int) []byte {
	return binary.LittleEndian.AppendUint64(dst, (w|asciiZeros)<<8|'.')[:len(dst)+n+min(n, 1)]
}

// appendWithPoint appends digits with a point after the first whole of them,
// adding the zeros that are needed to reach it.
func appendWithPoint(dst, digits []byte, whole int) []byte {
	switch {
	case whole >= len(digits):
		return appendZeros(append(dst, digits...), whole-len(digits))
	case whole > 0:
		return append(append(append(dst, digits[:whole]...), '.'), digits[whole:]...)
	}
	return append(appendZeros(append(dst, '0', '.'), -whole), digits...)
}

func appendZeros(dst []byte, n int) []byte {
	for ; n > 0; n-- {
		dst = append(dst, '0')
	}
	return dst
}

// appendPadded appends v with zeros before it, up to the given width.
func appendPadded(dst []byte, v uint64, width int) []byte {
	if width > 1 {
		dst = appendZeros(dst, width-countDigits(v|1))
	}
	return AppendUint(dst, v)
}
