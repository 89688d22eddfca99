package value

import (
	"encoding/binary"
	"math/bits"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/usql/usql/lang/value/wtf8"
)

// The Unicode forms are written out here because x/text's decoders cannot tell
// invalid bytes from a U+FFFD in the text, and it has no UTF-7.

// unfinished returns how many of the bytes left after the last whole character are invalid.
func unfinished(left int, final bool) int {
	if final {
		return left
	}
	return 0
}

type utf8Codec struct{}

func (utf8Codec) decode(dst, src []byte, final bool) ([]byte, int, int) {
	n := asciiPrefix(src)
	for n < len(src) {
		r, size := utf8.DecodeRune(src[n:])
		if r == utf8.RuneError && size == 1 {
			break
		}
		n += size + asciiPrefix(src[n+size:])
	}
	dst, src = append(dst, src[:n]...), src[n:]
	if !utf8.FullRune(src) {
		return dst, n, unfinished(len(src), final)
	}
	invalid := 1 // the longest run that could start a character counts as one
	for !utf8.FullRune(src[:min(invalid+1, len(src))]) {
		invalid++
	}
	return dst, n, invalid
}

func (utf8Codec) encode(dst []byte, s string) ([]byte, int) {
	n := asciiPrefix(s)
	for n < len(s) {
		r, size := wtf8.Decode(s[n:])
		if utf16.IsSurrogate(r) {
			break
		}
		n += size
	}
	return append(dst, s[:n]...), n
}

type utf16Codec struct{ bigEndian bool }

// order converts between a unit and its little-endian reading.
func (c utf16Codec) order(unit uint16) uint16 {
	if c.bigEndian {
		return bits.ReverseBytes16(unit)
	}
	return unit
}

func (c utf16Codec) decode(dst, src []byte, final bool) ([]byte, int, int) {
	const firstLow = 0xDC00
	n := 0
	for ; n+2 <= len(src); n += 2 {
		if dst, n = c.narrowASCII(dst, src, n); n+2 > len(src) {
			break
		}
		r := rune(c.order(binary.LittleEndian.Uint16(src[n:])))
		if utf16.IsSurrogate(r) {
			if r >= firstLow {
				return dst, n, 2
			} else if n+4 > len(src) {
				return dst, n, unfinished(2, final)
			}
			if r = utf16.DecodeRune(r, rune(c.order(binary.LittleEndian.Uint16(src[n+2:])))); r == utf8.RuneError {
				return dst, n, 2
			}
			n += 2
		}
		dst = utf8.AppendRune(dst, r)
	}
	return dst, n, unfinished(len(src)-n, final)
}

// narrowASCII decodes from n on while four units at once are ASCII.
func (c utf16Codec) narrowASCII(dst, src []byte, n int) ([]byte, int) {
	shift := bits.TrailingZeros16(c.order(1)) & 8
	for wide := ^uint64(0x007f007f007f007f << shift); n+8 <= len(src); n += 8 {
		w := binary.LittleEndian.Uint64(src[n:])
		if w&wide != 0 {
			break
		}
		w >>= shift
		w = (w | w>>8) & 0x0000ffff0000ffff
		dst = binary.LittleEndian.AppendUint32(dst, uint32(w|w>>16))
	}
	return dst, n
}

// widenASCII encodes from n on while four bytes at once are ASCII.
func (c utf16Codec) widenASCII(dst []byte, s string, n int) ([]byte, int) {
	for shift := bits.TrailingZeros16(c.order(1)) & 8; n+4 <= len(s); n += 4 {
		w := load32(s[n:])
		if w&0x80808080 != 0 {
			break
		}
		w = (w | w<<16) & 0x0000ffff0000ffff
		dst = binary.LittleEndian.AppendUint64(dst, (w|w<<8)&0x00ff00ff00ff00ff<<shift)
	}
	return dst, n
}

func (c utf16Codec) encode(dst []byte, s string) ([]byte, int) {
	for n, size := 0, 0; n < len(s); n += size {
		if dst, n = c.widenASCII(dst, s, n); n == len(s) {
			break
		}
		var r rune
		r, size = utf8.DecodeRuneInString(s[n:])
		switch {
		case r == utf8.RuneError && size == 1:
			return dst, n
		case utf16.RuneLen(r) == 2:
			var high rune
			high, r = utf16.EncodeRune(r)
			dst = binary.LittleEndian.AppendUint16(dst, c.order(uint16(high)))
		}
		dst = binary.LittleEndian.AppendUint16(dst, c.order(uint16(r)))
	}
	return dst, len(s)
}

type utf32Codec struct{ bigEndian bool }

func (c utf32Codec) order(unit uint32) uint32 {
	if c.bigEndian {
		return bits.ReverseBytes32(unit)
	}
	return unit
}

func (c utf32Codec) decode(dst, src []byte, final bool) ([]byte, int, int) {
	n := 0
	for ; n+4 <= len(src); n += 4 {
		r := rune(c.order(binary.LittleEndian.Uint32(src[n:])))
		if !utf8.ValidRune(r) {
			return dst, n, 4
		}
		dst = utf8.AppendRune(dst, r)
	}
	return dst, n, unfinished(len(src)-n, final)
}

func (c utf32Codec) encode(dst []byte, s string) ([]byte, int) {
	for n, r := range s {
		if r == utf8.RuneError && !strings.HasPrefix(s[n:], "\uFFFD") {
			return dst, n
		}
		dst = binary.LittleEndian.AppendUint32(dst, c.order(uint32(r)))
	}
	return dst, len(s)
}

// utf7Codec is RFC 2152: ASCII, with runs of UTF-16 in base 64 between + and -.
type utf7Codec struct{}

const base64Digits = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/"

func (utf7Codec) decode(dst, src []byte, final bool) ([]byte, int, int) {
	for n := 0; n < len(src); {
		if src[n] >= utf8.RuneSelf {
			return dst, n, 1
		} else if src[n] != '+' {
			dst, n = append(dst, src[n]), n+1
			continue
		}
		end := n + 1
		for end < len(src) && strings.IndexByte(base64Digits, src[end]) >= 0 {
			end++
		}
		if end == len(src) && !final {
			return dst, n, 0
		}
		dst = appendUTF7Run(dst, src[n+1:end])
		if end < len(src) && src[end] == '-' {
			if end == n+1 {
				dst = append(dst, '+')
			}
			end++
		}
		n = end
	}
	return dst, len(src), 0
}

func appendUTF7Run(dst, digits []byte) []byte {
	held, count := 0, 0
	for _, digit := range digits {
		held, count = held<<6|strings.IndexByte(base64Digits, digit), count+6
		if count >= 16 {
			count -= 16
			dst = wtf8.AppendUnit(dst, uint16(held>>count))
		}
	}
	return dst
}

func isDirectInUTF7(b byte) bool {
	return b != '+' && strings.IndexByte(base64Digits+"'(),-.:? \t\r\n", b) >= 0
}

func (utf7Codec) encode(dst []byte, s string) ([]byte, int) {
	for n := 0; n < len(s); {
		switch {
		case isDirectInUTF7(s[n]):
			dst, n = append(dst, s[n]), n+1
		case s[n] == '+':
			dst, n = append(dst, "+-"...), n+1
		default:
			end := n
			for end < len(s) && !isDirectInUTF7(s[end]) {
				end++
			}
			dst, n = append(appendUTF7Digits(append(dst, '+'), s[n:end]), '-'), end
		}
	}
	return dst, len(s)
}

func appendUTF7Digits(dst []byte, s string) []byte {
	held, count := 0, 0
	add := func(unit rune) {
		for held, count = held<<16|int(unit), count+16; count >= 6; count -= 6 {
			dst = append(dst, base64Digits[held>>(count-6)&63])
		}
	}
	for s != "" {
		r, size := wtf8.Decode(s)
		if s = s[size:]; utf16.RuneLen(r) == 2 {
			var high rune
			high, r = utf16.EncodeRune(r)
			add(high)
		}
		add(r)
	}
	if count > 0 {
		dst = append(dst, base64Digits[held<<(6-count)&63])
	}
	return dst
}
