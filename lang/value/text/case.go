// Package text implements the rules behind .NET's String and Char: casing,
// comparing, searching and splitting, and also SQL's LIKE.
//
// Strings are WTF-8 and indexes count UTF-16 units. The culture is en-US,
// and where the .NET Framework and later versions differ, the Framework wins.
package text

import (
	"encoding/binary"
	"slices"
	"strings"
	"sync"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/usql/usql/lang/value/wtf8"
)

// Casing is a mapping of letters. Each maps one unit to one unit, so "ß" has
// no upper case and lengths never change.
type Casing uint8

// The casings of en-US and of the invariant culture.
const (
	Lower Casing = iota
	Upper
	LowerInvariant
	UpperInvariant
)

func (c Casing) raises() bool { return c == Upper || c == UpperInvariant }

// Rune returns r in this casing.
func (c Casing) Rune(r rune) rune {
	if r >= firstGeorgian && caseless(r) {
		return r
	}
	there, back := unicode.LowerCase, unicode.UpperCase
	if c.raises() {
		there, back = back, there
	}
	mapped := unicode.To(there, r)
	// The invariant culture keeps to mappings that can be undone: "ı" stays.
	if c >= LowerInvariant && mapped != r && unicode.To(back, mapped) != r {
		return r
	}
	return mapped
}

const firstGeorgian = 0x10D0

// caseless reports whether the Framework leaves r alone though Unicode does
// not: Georgian and Cherokee gained cases later, and a pair is two units.
func caseless(r rune) bool {
	return r <= 0x10FF || 0x13A0 <= r && r <= 0x13FD || 0x1C80 <= r && r <= 0x1CBF ||
		0xAB70 <= r && r <= 0xABBF || r > 0xFFFF
}

// twoByteCasings holds each casing of the alphabets that take two bytes, as
// unicode.To searches a table for every letter.
var twoByteCasings = sync.OnceValue(func() *[4][0x800]uint16 {
	var tables [4][0x800]uint16
	for c := range tables {
		for r := range tables[c] {
			tables[c][r] = uint16(Casing(c).Rune(rune(r)))
		}
	}
	return &tables
})

// Append appends s in this casing.
func (c Casing) Append(dst []byte, s string) []byte {
	if wtf8.IsASCII(s) {
		dst = append(dst, s...)
		c.MapASCII(dst[len(dst)-len(s):])
		return dst
	}
	table := &twoByteCasings()[c]
	for {
		at := len(dst)
		dst = slices.Grow(dst, len(s))
		done := mapCommon(dst[at:at+len(s)], s, table)
		if dst, s = dst[:at+done], s[done:]; s == "" {
			return dst
		}
		r, size := wtf8.Decode(s)
		if utf16.IsSurrogate(r) {
			dst = append(dst, s[:size]...)
		} else {
			dst = utf8.AppendRune(dst, c.Rune(r))
		}
		s = s[size:]
	}
}

// mapCommon maps the start of s into dst, as far as that needs only the table and changes no length.
func mapCommon(dst []byte, s string, table *[0x800]uint16) (done int) {
	dst = dst[:len(s)]
	for done < len(s) {
		switch b := s[done]; {
		case b < utf8.RuneSelf:
			dst[done] = byte(table[b])
			done++
		case b&0xE0 == 0xC0 && done+1 < len(s):
			mapped := table[uint16(b&0x1F)<<6|uint16(s[done+1]&0x3F)]
			if mapped < 0x80 || mapped >= 0x800 {
				return done
			}
			dst[done], dst[done+1] = 0xC0|byte(mapped>>6), 0x80|byte(mapped&0x3F)
			done += 2
		case (b == 0xE0 || 0xE3 <= b && b <= 0xEE && b != 0xEA) && done+2 < len(s): // the scripts of South and East Asia have no case
			dst[done], dst[done+1], dst[done+2] = b, s[done+1], s[done+2]
			done += 3
		default:
			return done
		}
	}
	return done
}

// MapASCII changes b, which must be ASCII, to this casing in place.
func (c Casing) MapASCII(b []byte) {
	const ones = 0x0101010101010101
	first := uint64('A')
	if c.raises() {
		first = 'a'
	}
	// Adding these sets a byte's top bit from the first letter on, and past the last.
	from, past := (0x80-first)*ones, (0x80-first-26)*ones
	flip := func(word []byte) {
		w := binary.LittleEndian.Uint64(word)
		binary.LittleEndian.PutUint64(word, w^((w+from)&^(w+past)&(0x80*ones))>>2)
	}
	if len(b) < 8 {
		for i, letter := range b {
			if letter-byte(first) < 26 {
				b[i] = letter ^ 0x20
			}
		}
		return
	}
	for rest := b; len(rest) >= 8; rest = rest[8:] {
		flip(rest)
	}
	flip(b[len(b)-8:])
}

// AppendTitle appends s with a capital at the start of each word, as
// TextInfo.ToTitleCase does. A word all in capitals is taken for an acronym.
func AppendTitle(dst []byte, s string, invariant bool) []byte {
	lower, upper := Lower, Upper
	if invariant {
		lower, upper = LowerInvariant, UpperInvariant
	}
	for s != "" {
		r, size := wtf8.Decode(s)
		s = s[size:]
		if !unicode.IsLetter(r) {
			dst = wtf8.AppendRune(dst, r)
			continue
		}
		if title := unicode.ToTitle(r); title < 0x200 && unicode.IsTitle(title) { // digraphs such as "ǅ"
			dst = wtf8.AppendRune(dst, title)
		} else {
			dst = wtf8.AppendRune(dst, upper.Rune(r))
		}
		for hasLower, more := unicode.IsLower(r), true; more; hasLower = true {
			var part string
			part, more = wordPart(s)
			s = s[len(part):]
			if hasLower || containsLower(part) {
				dst = lower.Append(dst, part)
			} else {
				dst = append(dst, part...)
			}
		}
	}
	return dst
}

// wordPart returns s up to the end of its word, or through an apostrophe, in
// which case more of the word follows.
func wordPart(s string) (part string, more bool) {
	for i, r := range s {
		if r == '\'' {
			return s[:i+1], true
		}
		if unicode.In(r, unicode.Z, unicode.Cc, unicode.Cf, unicode.P, unicode.S) {
			return s[:i], false
		}
	}
	return s, false
}

func containsLower(s string) bool { return strings.ContainsFunc(s, unicode.IsLower) }
