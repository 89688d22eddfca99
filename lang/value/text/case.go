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
	"unicode/utf8"
	"unsafe"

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

// firstChanged returns the first of the 26 ASCII letters that c changes.
func (c Casing) firstChanged() byte {
	if c.raises() {
		return 'a'
	}
	return 'A'
}

// Rune returns r in this casing.
func (c Casing) Rune(r rune) rune {
	if r < utf8.RuneSelf {
		if first := c.firstChanged(); byte(r)-first < 26 {
			return r ^ 0x20
		}
		return r
	}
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

// caseTable is a casing by the first byte of a character and the byte after it,
// as a little-endian number. It has what to XOR with the two, or else irregular.
type caseTable struct {
	changes [1 << 16]uint16
	units   [0x2000]uint16 // the casing of the common alphabets, as unicode.To must search for each
}

const irregular = 0x80

var caseTables [4]struct {
	once  sync.Once
	table *caseTable
}

func (c Casing) table() *caseTable {
	known := &caseTables[c]
	known.once.Do(func() { known.table = c.newTable() })
	return known.table
}

func (c Casing) newTable() *caseTable {
	t := new(caseTable)
	for r := range t.units {
		t.units[r] = uint16(r)
	}
	for _, cased := range unicode.CaseRanges {
		for r := rune(cased.Lo); r <= rune(min(cased.Hi, 0xFFFF)); r++ {
			mapped := c.Rune(r)
			if int(r) < len(t.units) {
				t.units[r] = uint16(mapped)
			}
			t.add(r, mapped)
		}
	}
	return t
}

func (t *caseTable) add(r, mapped rune) {
	var from, to [utf8.UTFMax]byte
	size, mappedSize := utf8.EncodeRune(from[:], r), utf8.EncodeRune(to[:], mapped)
	switch start := binary.LittleEndian.Uint16(from[:]); {
	case r == mapped:
	case size == 1:
		for next := range rune(256) {
			t.changes[next<<8|r] = uint16(r ^ mapped)
		}
	case size == 2 && mappedSize == 2:
		t.changes[start] = start ^ binary.LittleEndian.Uint16(to[:])
	default:
		t.changes[start] = irregular
	}
}

// Append appends s in this casing.
func (c Casing) Append(dst []byte, s string) []byte {
	if wtf8.IsASCII(s) {
		dst = append(dst, s...)
		c.MapASCII(dst[len(dst)-len(s):])
		return dst
	}
	table := c.table()
	for {
		at := len(dst)
		dst = slices.Grow(dst, len(s))
		done := table.mapRegular(dst[at:at+len(s)], s)
		if dst, s = dst[:at+done], s[done:]; s == "" {
			return dst
		}
		r, size := wtf8.Decode(s)
		if s = s[size:]; int(r) < len(table.units) {
			dst = utf8.AppendRune(dst, rune(table.units[r]))
		} else {
			dst = utf8.AppendRune(dst, c.Rune(r))
		}
	}
}

// mapRegular maps s into dst up to its first irregular character. It has no branch on the lengths of characters.
func (t *caseTable) mapRegular(dst []byte, s string) (done int) {
	dst = dst[:len(s)]
	var change uint16
	for bytes := unsafe.Slice(unsafe.StringData(s), len(s)); done+9 <= len(s); done += 8 {
		b := (*[9]byte)(bytes[done:])
		at := func(i int) uint64 { return uint64(t.changes[binary.LittleEndian.Uint16(b[i:])]) }
		last := at(7)
		all := uint64(change>>8) | at(0) | at(1)<<8 | at(2)<<16 | at(3)<<24 | at(4)<<32 | at(5)<<40 | at(6)<<48 | last<<56
		if all&(irregular*0x0101010101010101) != 0 {
			break
		}
		binary.LittleEndian.PutUint64(dst[done:], binary.LittleEndian.Uint64(b[:])^all)
		change = uint16(last)
	}
	for ; done < len(s)-1; done++ {
		b, second := s[done], byte(change>>8)
		if change = t.changes[uint16(s[done+1])<<8|uint16(b)]; change&irregular != 0 {
			return done
		}
		dst[done] = b ^ second ^ byte(change)
	}
	if done < len(s) {
		if dst[done] = s[done] ^ byte(change>>8); s[done] < utf8.RuneSelf {
			dst[done] = byte(t.units[s[done]])
		}
	}
	return len(s)
}

// MapASCII changes b, which must be ASCII, to this casing in place.
func (c Casing) MapASCII(b []byte) {
	const ones = 0x0101010101010101
	first := uint64(c.firstChanged())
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
	rest := b
	for ; len(rest) >= 32; rest = rest[32:] {
		flip(rest[:8])
		flip(rest[8:16])
		flip(rest[16:24])
		flip(rest[24:32])
	}
	for ; len(rest) >= 8; rest = rest[8:] {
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
		if uint32(r|0x20-'a') >= 26 && unicode.In(r, unicode.Z, unicode.Cc, unicode.Cf, unicode.P, unicode.S) {
			return s[:i], false
		}
	}
	return s, false
}

func containsLower(s string) bool { return strings.ContainsFunc(s, unicode.IsLower) }
