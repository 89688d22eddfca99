package value

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"errors"
	"slices"
	"sync"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/transform"

	"github.com/usql/usql/lang/value/wtf8"
)

type asciiCodec struct{}

func (asciiCodec) decode(dst, src []byte, _ bool) ([]byte, int, int) {
	n := asciiPrefix(src)
	return append(dst, src[:n]...), n, min(1, len(src)-n)
}

func (asciiCodec) encode(dst []byte, s string) ([]byte, int) {
	n := asciiPrefix(s)
	return append(dst, s[:n]...), n
}

// asciiPrefix returns the number of bytes under 128 with which s starts.
func asciiPrefix[T string | []byte](s T) int {
	n := 0
	for n+8 <= len(s) && load64(string(s[n:n+8]))&(0x80*eachByte) == 0 {
		n += 8
	}
	for n < len(s) && s[n] < utf8.RuneSelf {
		n++
	}
	return n
}

// byteCodec is a code page with one byte for each character.
type byteCodec struct{ page *charmap.Charmap }

// extendsASCII is false for EBCDIC.
func (c byteCodec) extendsASCII() bool { return c.page.DecodeByte('A') == 'A' }

// isSpareControl reports whether r is a C1 control whose byte the page leaves
// unassigned. .NET maps the two to each other.
func (c byteCodec) isSpareControl(r rune) bool {
	return r >= 0x80 && r < 0xA0 && c.page.DecodeByte(byte(r)) == utf8.RuneError
}

func (c byteCodec) decode(dst, src []byte, _ bool) ([]byte, int, int) {
	extendsASCII := c.extendsASCII()
	for n := 0; n < len(src); {
		if extendsASCII && src[n] < utf8.RuneSelf {
			run := asciiPrefix(src[n:])
			dst, n = append(dst, src[n:n+run]...), n+run
			continue
		}
		r := c.page.DecodeByte(src[n])
		if r == utf8.RuneError {
			if r = rune(src[n]); !c.isSpareControl(r) {
				return dst, n, 1
			}
		}
		dst, n = utf8.AppendRune(dst, r), n+1
	}
	return dst, len(src), 0
}

func (c byteCodec) encode(dst []byte, s string) ([]byte, int) {
	extendsASCII := c.extendsASCII()
	for n := 0; n < len(s); {
		if extendsASCII && s[n] < utf8.RuneSelf {
			run := asciiPrefix(s[n:])
			dst, n = append(dst, s[n:n+run]...), n+run
			continue
		}
		r, size := wtf8.Decode(s[n:])
		b, ok := c.page.EncodeRune(r)
		if !ok {
			if b = byte(r); !c.isSpareControl(r) {
				return dst, n
			}
		}
		dst, n = append(dst, b), n+size
	}
	return dst, len(s)
}

// multiByteCodec is a stateless East Asian code page. None of them has U+FFFD,
// so in decoded text that marks invalid bytes.
type multiByteCodec struct{ page encoding.Encoding }

func (c multiByteCodec) decode(dst, src []byte, final bool) ([]byte, int, int) {
	const piece = 256 // bounds the work that invalid bytes waste
	decoder := c.page.NewDecoder()
	for n := 0; ; {
		dst = slices.Grow(dst, piece)
		room := dst[len(dst):][:piece]
		written, read, err := decoder.Transform(room, src[n:], final)
		if at := bytes.IndexRune(room[:written], utf8.RuneError); at >= 0 {
			_, read, _ = decoder.Transform(room[:at], src[n:], final)
			_, invalid, _ := decoder.Transform(room[at:][:utf8.RuneLen(utf8.RuneError)], src[n+read:], final)
			return dst[:len(dst)+at], n + read, invalid
		}
		dst, n = dst[:len(dst)+written], n+read
		if !errors.Is(err, transform.ErrShortDst) {
			return dst, n, 0
		}
	}
}

func (c multiByteCodec) encode(dst []byte, s string) ([]byte, int) {
	const piece = 256 // bounds the copying that a missing character wastes
	encoder := c.page.NewEncoder()
	for n := 0; n < len(s); {
		end := min(n+piece, len(s))
		dst = slices.Grow(dst, 2*piece)
		written, read, err := encoder.Transform(dst[len(dst):cap(dst)], []byte(s[n:end]), end == len(s))
		dst, n = dst[:len(dst)+written], n+read
		if err != nil && !errors.Is(err, transform.ErrShortSrc) {
			return dst, n
		}
	}
	return dst, len(s)
}

// windowsCodec is a code page in which some characters have two codes, and the library writes the one that Windows does not.
type windowsCodec struct {
	multiByteCodec
	startsPair func(byte) bool
	shunned    func(code uint16) bool
	preferred  func() map[uint16]uint16 // for each shunned code whose character has another
}

func startsShiftJISPair(b byte) bool { return b > 0x80 && b < 0xA0 || b >= 0xE0 }
func startsBig5Pair(b byte) bool     { return b > 0x80 }

// isNECCopy is true of the rows of Shift JIS that repeat IBM's characters.
func isNECCopy(code uint16) bool { return code >= 0xED40 && code <= 0xEEFC }

// isBig5Addition is true of Hong Kong's and ETEN's additions, nearly all of which Windows reads as private characters.
func isBig5Addition(code uint16) bool {
	return code < 0xA140 || code >= 0xC6A1 && code <= 0xC8FE || code >= 0xF9FA
}

func asWindows(page encoding.Encoding, startsPair func(byte) bool, shunned func(uint16) bool) windowsCodec {
	return windowsCodec{multiByteCodec{page}, startsPair, shunned, sync.OnceValue(func() map[uint16]uint16 {
		preferred, decoder, encoder := map[uint16]uint16{}, page.NewDecoder(), page.NewEncoder()
		var pair, text, again [2 * utf8.UTFMax]byte
		for code := uint16(0xFFFF); code > 0x8000; code-- { // downwards, so that the first of several stays
			binary.BigEndian.PutUint16(pair[:], code)
			if !startsPair(pair[0]) || shunned(code) {
				continue
			}
			n, _, _ := decoder.Transform(text[:], pair[:2], true) // an unused code gives U+FFFD, which cannot be encoded
			if n, _, err := encoder.Transform(again[:], text[:n], true); err == nil && n == 2 && shunned(binary.BigEndian.Uint16(again[:])) {
				preferred[binary.BigEndian.Uint16(again[:])] = code
			}
		}
		return preferred
	})}
}

func (c windowsCodec) encode(dst []byte, s string) ([]byte, int) {
	bytes, n := c.multiByteCodec.encode(dst, s)
	for i := len(dst); i < len(bytes); i++ {
		if bytes[i] < utf8.RuneSelf || !c.startsPair(bytes[i]) {
			continue
		}
		if code := binary.BigEndian.Uint16(bytes[i:]); c.shunned(code) {
			binary.BigEndian.PutUint16(bytes[i:], cmp.Or(c.preferred()[code], code))
		}
		i++
	}
	return bytes, n
}
