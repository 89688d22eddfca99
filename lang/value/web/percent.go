// Package web implements .NET's Uri and its coding of text for URLs and HTML.
package web

import (
	"strings"
	"unicode/utf8"

	"github.com/usql/usql/lang/value"
	"github.com/usql/usql/lang/value/wtf8"
)

// asciiSet is a set of ASCII characters, a bit for each.
type asciiSet [2]uint64

func (s asciiSet) has(b byte) bool { return b < utf8.RuneSelf && s[b>>6]>>(b&63)&1 != 0 }

const (
	digitBits  = (1<<10 - 1) << '0'
	letterBits = (1<<26-1)<<('A'-64) | (1<<26-1)<<('a'-64)

	wordLow, wordHigh = digitBits | 1<<'-' | 1<<'.', letterBits | 1<<('_'-64)
	tilde             = 1 << ('~' - 64)
	formMarks         = 1<<'!' | 1<<'(' | 1<<')' | 1<<'*'
	reservedLow       = formMarks | 1<<'#' | 1<<'$' | 1<<'&' | 1<<'\'' | 1<<'+' | 1<<',' | 1<<'/' | 1<<':' | 1<<';' | 1<<'=' | 1<<'?'
	reservedHigh      = 1<<('@'-64) | 1<<('['-64) | 1<<(']'-64)
)

var (
	unreserved = asciiSet{wordLow, wordHigh | tilde}
	uriSafe    = asciiSet{wordLow | reservedLow, wordHigh | tilde | reservedHigh}
	formSafe   = asciiSet{wordLow | formMarks, wordHigh}
	printable  = asciiSet{1<<64 - 1<<'!', 1<<64 - 1}
	// meaningful characters stay escaped when a URI is shown.
	meaningful = asciiSet{reservedLow | 1<<'%', reservedHigh | 1<<('\\'-64)}
)

const upperHex, lowerHex = "0123456789ABCDEF", "0123456789abcdef"

// Escaping is a way to percent-encode UTF-8.
type Escaping struct {
	safe asciiSet
	hex  string
	plus bool // a space is written +
}

// The escapings, named after the .NET methods that use them.
var (
	EscapeDataString     = Escaping{unreserved, upperHex, false}
	EscapeURIString      = Escaping{uriSafe, upperHex, false}
	WebUtilityURLEncode  = Escaping{formSafe, upperHex, true}
	HTTPUtilityURLEncode = Escaping{formSafe, lowerHex, true}
	URLPathEncode        = Escaping{printable, lowerHex, false}
)

// Append appends s escaped. Half of a pair counts as U+FFFD.
func (e *Escaping) Append(dst []byte, s string) []byte { return e.AppendBytes(dst, wtf8.ToValid(s)) }

// AppendBytes appends the bytes of s escaped, whatever their encoding.
func (e *Escaping) AppendBytes(dst []byte, s string) []byte {
	for i := range len(s) {
		switch b := s[i]; {
		case e.safe.has(b):
			dst = append(dst, b)
		case b == ' ' && e.plus:
			dst = append(dst, '+')
		default:
			dst = append(dst, '%', e.hex[b>>4], e.hex[b&15])
		}
	}
	return dst
}

// HexDigit returns the value of a hexadecimal digit, or -1.
func HexDigit(r rune) int {
	if r < '0' || r > 'f' {
		return -1
	}
	return max(strings.IndexByte(upperHex, byte(r)), strings.IndexByte(lowerHex, byte(r)))
}

// escaped reads a prefix followed by so many hexadecimal digits.
func escaped(s, prefix string, digits int) (n int, ok bool) {
	if len(s) < len(prefix)+digits || s[:len(prefix)] != prefix {
		return 0, false
	}
	for i := range digits {
		digit := HexDigit(rune(s[len(prefix)+i]))
		if digit < 0 {
			return 0, false
		}
		n = n<<4 | digit
	}
	return n, true
}

// escapedRune reads the escapes of one character, or returns size 0.
func escapedRune(s string) (r rune, size int) {
	var buffer [utf8.UTFMax]byte
	for n := 0; n < len(buffer); n++ {
		b, ok := escaped(s[3*n:], "%", 2)
		if !ok {
			break
		}
		buffer[n] = byte(b)
		if r, size := utf8.DecodeRune(buffer[:n+1]); r != utf8.RuneError || size > 1 {
			return r, 3 * size
		}
	}
	return 0, 0
}

// AppendUnescaped is Uri.UnescapeDataString: escapes that are not UTF-8 stay.
func AppendUnescaped(dst []byte, s string) []byte { return appendUnescaped(dst, s, asciiSet{}) }

func appendUnescaped(dst []byte, s string, keep asciiSet) []byte {
	for i := strings.IndexByte(s, '%'); i >= 0; i = strings.IndexByte(s, '%') {
		dst, s = append(dst, s[:i]...), s[i:]
		r, size := escapedRune(s)
		if b, ok := escaped(s, "%", 2); ok && size == 0 {
			dst, s = append(dst, '%', upperHex[b>>4], upperHex[b&15]), s[3:]
		} else if !ok || keep.has(byte(b)) {
			dst, s = append(dst, '%'), s[1:]
		} else {
			dst, s = utf8.AppendRune(dst, r), s[size:]
		}
	}
	return append(dst, s...)
}

// FormDecoder is UrlDecode. It is not safe for concurrent use.
type FormDecoder struct {
	ReadsUnits bool // %uXXXX is a char, for HttpUtility but not WebUtility
	run        []byte
}

// Append appends s with each + as a space, and its escapes read in an encoding.
func (d *FormDecoder) Append(dst []byte, s string, encoding *value.Encoding) []byte {
	run, decode := d.run[:0], encoding.Decode
	for s != "" {
		if s[0] < utf8.RuneSelf && s[0] != '%' && s[0] != '+' {
			run, s = append(run, s[0]), s[1:]
			continue
		}
		b, isByte := escaped(s, "%", 2)
		unit, isUnit := escaped(s, "%u", 4)
		switch {
		case isByte:
			run, s = append(run, byte(b)), s[3:]
		case isUnit && d.ReadsUnits:
			dst, run, s = wtf8.AppendUnit(decode(dst, run), uint16(unit)), run[:0], s[6:]
		case s[0] == '+':
			run, s = append(run, ' '), s[1:]
		case s[0] == '%':
			run, s = append(run, '%'), s[1:]
		default:
			r, size := wtf8.Decode(s)
			dst, run, s = wtf8.AppendRune(decode(dst, run), r), run[:0], s[size:]
		}
	}
	d.run = run
	return decode(dst, run)
}

// AppendDecodedBytes is UrlDecodeToBytes: a + is a space, and an escape is its byte.
func AppendDecodedBytes(dst []byte, s string) []byte {
	for s != "" {
		switch b, ok := escaped(s, "%", 2); {
		case ok:
			dst, s = append(dst, byte(b)), s[3:]
		case s[0] == '+':
			dst, s = append(dst, ' '), s[1:]
		default:
			dst, s = append(dst, s[0]), s[1:]
		}
	}
	return dst
}
