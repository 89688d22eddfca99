package jsondoc

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"math"
	"math/bits"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/usql/usql/lang/value"
	"github.com/usql/usql/lang/value/wtf8"
)

// AppendString appends s in quotes. As Json.NET does, it also escapes the line
// ends of Unicode, at which some readers of JSON lines would cut.
func AppendString(dst []byte, s string) []byte {
	dst = append(dst, '"')
	for done, i := 0, 0; ; {
		if i += plainLength(s[i:]); i == len(s) {
			return append(append(dst, s[done:]...), '"')
		}
		r, size := wtf8.Decode(s[i:])
		switch {
		case r < utf8.RuneSelf && shortEscapes[r] != 0:
			dst, done = append(append(dst, s[done:i]...), '\\', shortEscapes[r]), i+size
		case r < ' ' || r == 0x85 || r == 0x2028 || r == 0x2029 || utf16.IsSurrogate(r):
			dst, done = fmt.Appendf(append(dst, s[done:i]...), `\u%04x`, r), i+size
		}
		i += size
	}
}

var shortEscapes = [utf8.RuneSelf]byte{'"': '"', '\\': '\\', '\b': 'b', '\f': 'f', '\n': 'n', '\r': 'r', '\t': 't'}

// plainLength returns the length of s up to its first quote, backslash, control character or byte that is not ASCII.
func plainLength(s string) (n int) {
	if len(s) < 8 {
		for n < len(s) && s[n]-' ' < 0x60 && s[n] != '"' && s[n] != '\\' {
			n++
		}
		return n
	}
	for last := len(s) - 8; ; n = min(n+8, last) {
		w := binary.LittleEndian.Uint64([]byte(s[n : n+8]))
		if found := (((w ^ ones*'"') - ones) | ((w ^ ones*'\\') - ones) | (w - ones*' ') | w) & highs; found != 0 {
			return n + bits.TrailingZeros64(found)>>3
		} else if n == last {
			return len(s)
		}
	}
}

// AppendFloat appends a number of 32 or 64 bits with a point or an exponent.
// JSON has no NaN or infinity, so they become strings.
func AppendFloat(dst []byte, f float64, size int) []byte {
	if math.IsNaN(f) || math.IsInf(f, 0) {
		return append(value.AppendFloat64(append(dst, '"'), f), '"')
	}
	if size == 32 {
		return WithPoint(value.AppendFloat32(dst, float32(f)), len(dst))
	}
	return WithPoint(value.AppendFloat64(dst, f), len(dst))
}

// WithPoint adds .0 to the number at text[start:] if it looks like an integer.
func WithPoint(text []byte, start int) []byte {
	if isInteger(text[start:]) {
		return append(text, ".0"...)
	}
	return text
}

func isInteger(number []byte) bool {
	for _, c := range number {
		if !isDigit(c) && c != '-' {
			return false
		}
	}
	return true
}

// The parts of an ISO date and time.
const (
	secondsEnd  = len("2006-01-02T15:04:05")
	fractionEnd = secondsEnd + len(".0000000")
)

// AppendDateTime appends t in ISO form, without trailing zeros or quotes.
func AppendDateTime(dst []byte, t value.DateTime) []byte {
	start := len(dst)
	dst = t.AppendRoundTrip(dst)
	return append(dst[:start+len(trimFraction(wtf8.View(dst[start:][:fractionEnd])))], dst[start+fractionEnd:]...)
}

func trimFraction(clock string) string { return strings.TrimSuffix(strings.TrimRight(clock, "0"), ".") }

// reprintDate returns in two parts what Json.NET prints for a string, which
// differs if that is a date whose fraction ends in zeros.
func reprintDate(s string) (head, tail string) {
	if len(s) <= secondsEnd+1 || s[secondsEnd] != '.' || s[10] != 'T' || s[4] != '-' {
		return s, ""
	}
	clock := strings.TrimSuffix(s, "Z")
	if len(clock) > fractionEnd || clock[len(clock)-1] != '0' || strings.Trim(clock[secondsEnd+1:], "0123456789") != "" {
		return s, ""
	}
	if _, ok := value.ReadDateTime(s, 0); !ok {
		return s, ""
	}
	return trimFraction(clock), s[len(clock):]
}

// appendReprinted appends the text that the sample library gives for a value.
// It stops soon after dst has most bytes.
func (d *Document) appendReprinted(dst []byte, id ID, most int) []byte {
	switch raw := d.Raw(id); {
	case d.Nodes[id].Kind == String:
		head, tail := reprintDate(d.Str(id))
		return append(append(dst, head...), tail...)
	case d.Nodes[id].Kind == Number && !isDigit(raw[len(raw)-1]):
		return append(dst, raw...)
	}
	return d.appendIndented(dst, id, 0, most)
}

func (d *Document) appendIndented(dst []byte, id ID, depth, most int) []byte {
	switch raw := d.Raw(id); d.Nodes[id].Kind {
	case String:
		head, tail := reprintDate(d.Str(id))
		return AppendString(dst, head+tail)
	case Number:
		return appendNumber(dst, raw)
	case Array, Object:
		dst = append(dst, raw[0])
		for child := range d.Children(id) {
			if len(dst) > most {
				return dst
			} else if child > id+1 {
				dst = append(dst, ',')
			}
			if dst = appendNewLine(dst, depth+1); raw[0] == '{' {
				dst = append(AppendString(dst, d.Name(child)), ": "...)
			}
			dst = d.appendIndented(dst, child, depth+1, most)
		}
		if d.Nodes[id].next > id+1 {
			dst = appendNewLine(dst, depth)
		}
		return append(dst, raw[len(raw)-1])
	default:
		return append(dst, raw...)
	}
}

func appendNewLine(dst []byte, depth int) []byte {
	dst = append(dst, "\r\n"...)
	for range depth {
		dst = append(dst, "  "...)
	}
	return dst
}

func appendNumber(dst, raw []byte) []byte {
	if string(raw) == "-0" {
		return append(dst, '0')
	} else if isInteger(raw) {
		return append(dst, raw...)
	}
	if f, ok := value.ReadFloat64(wtf8.View(raw)); ok {
		return AppendFloat(dst, f, 64)
	}
	return append(dst, raw...)
}

// appendCompact appends standard JSON without the white space between its tokens.
func appendCompact(dst, raw []byte) []byte {
	if bytes.IndexByte(raw, ' ') < 0 && !bytes.ContainsAny(raw, "\n\r\t") {
		return append(dst, raw...)
	}
	for i, inString := 0, false; i < len(raw); i++ {
		switch c := raw[i]; {
		case c == '\\':
			dst = append(dst, c, raw[i+1])
			i++
		case inString || c > ' ':
			dst, inString = append(dst, c), inString != (c == '"')
		}
	}
	return dst
}
