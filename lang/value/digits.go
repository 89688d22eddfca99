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

func load32(s string) uint64 {
	_ = s[3]
	return uint64(uint32(s[0]) | uint32(s[1])<<8 | uint32(s[2])<<16 | uint32(s[3])<<24)
}

func load64(s string) uint64 {
	_ = s[7]
	return uint64(s[0]) | uint64(s[1])<<8 | uint64(s[2])<<16 | uint64(s[3])<<24 |
		uint64(s[4])<<32 | uint64(s[5])<<40 | uint64(s[6])<<48 | uint64(s[7])<<56
}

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

// readPlain reads digits with at most one point, if their value is under
// 10^19. fraction counts the digits after the point, and is -1 without one.
func readPlain(s string) (digits uint64, fraction int, ok bool) {
	n := len(s)
	head := n & 7 // the bytes of the first word, so that the rest are full
	var w uint64
	switch {
	case n >= 8:
		w = load64(s)
	case n >= 4:
		w = load32(s) | load32(s[n-4:])<<(8*(n-4)&63)
	case n > 1:
		w = uint64(s[0]) | uint64(s[1])<<8 | uint64(s[n-1])<<16
	case n == 1:
		return uint64(s[0] - '0'), -1, s[0]-'0' <= 9
	default:
		return 0, 0, false
	}
	w = (w ^ asciiZeros) << 8 << (8 * (7 - head))
	fraction = -1
	for next := head; ; next += 8 {
		shift := uint64(1e8)
		if other := nonDigits(w); other != 0 {
			at := bits.TrailingZeros64(other) &^ 7 & 63
			if other&(other-1) != 0 || byte(w>>at) != '.'^'0' || fraction >= 0 {
				return 0, 0, false
			}
			before := uint64(1)<<at - 1
			w = w&(^before<<8) | w&before<<8
			fraction, shift = n-next+7-at>>3, 1e7
		}
		digits = digits*shift + joinDigits(w)
		if next >= n {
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
	w := splitDigits(v)
	zeros := bits.TrailingZeros64(w|1<<56) &^ 7
	return appendDigits(dst, w>>(zeros&63), 8-zeros>>3)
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
	return AppendUint(appendMinus(dst, v < 0), magnitude(v))
}

func appendUint128(dst []byte, m uint128) []byte {
	if m.hi == 0 {
		return AppendUint(dst, m.lo)
	}
	upper, lower := m.divMod(1e16)
	return appendFixed(appendFixed(AppendUint(dst, upper.lo), lower/1e8, 8), lower%1e8, 8)
}

// appendShortFraction appends v / 10^scale, for v under 10^8 and scale under 8.
func appendShortFraction(dst []byte, v uint64, scale int) []byte {
	w := splitDigits(v)
	point := 8 * (8 - scale)
	zeros := bits.TrailingZeros64(w|1<<((point-8)&63)) &^ 7
	dst = appendDigits(dst, w>>(zeros&63), (point-zeros)>>3)
	if scale == 0 {
		return dst
	}
	return appendDigits(append(dst, '.'), w>>(point&63), scale)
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
	return AppendUint(appendZeros(dst, width-countDigits(v|1)), v)
}
