package regex

import (
	"bytes"
	"slices"
	"unicode/utf8"

	"github.com/usql/usql/lang/value/wtf8"
)

// A sieve reads one byte for each unit. ASCII stands for itself, and other
// units share a code if they are in the same classes.
const edgeCode = 0xFF

// coder gives out the codes of one sieve as it meets their units.
type coder struct {
	alphabet
	of        *sieve
	codes     []byte // by unit, or edgeCode if it has none yet; empty until there is a need
	used      int    // the codes given out
	separated []byte
}

func (c *coder) reset(s *sieve) { c.alphabet, c.of, c.codes, c.used = s.alphabet, s, c.codes[:0], 0 }

// append appends the codes of a text that is not ASCII, and reports whether there were enough.
func (c *coder) append(dst []byte, s string) ([]byte, bool) {
	if len(c.codes) == 0 {
		c.codes = append(c.codes, bytes.Repeat([]byte{edgeCode}, 1<<16)...)
		for unit := range utf8.RuneSelf {
			c.codes[unit] = byte(unit)
		}
	}
	if wtf8.HasPair(s) {
		c.separated = wtf8.AppendSeparated(c.separated[:0], s)
		s = wtf8.View(c.separated)
	}
	start := len(dst)
	if dst = c.lookUp(dst, s); bytes.IndexByte(dst[start:], edgeCode) < 0 {
		return dst, true
	}
	dst = dst[:start]
	for s != "" {
		unit, size := wtf8.Decode(s)
		if unit == utf8.RuneError && size == 1 || c.codes[unit] == edgeCode && !c.learn(unit) {
			return dst[:start], false
		}
		dst, s = append(dst, c.codes[unit]), s[size:]
	}
	return dst, true
}

// payloads has, by its upper nibble, the bits of a unit that a byte holds.
var payloads = [16]byte{0x7F, 0x7F, 0x7F, 0x7F, 0x7F, 0x7F, 0x7F, 0x7F, 0x3F, 0x3F, 0x3F, 0x3F, 0x1F, 0x1F, 0x0F, 0x0F}

// lookUp has no branch for each character: every byte writes the code of its unit so far, and the last one stays.
func (c *coder) lookUp(dst []byte, s string) []byte {
	const stretch = 32
	codes, last, unit := (*[1 << 16]byte)(c.codes), len(dst)-1, uint32(0)
	dst = slices.Grow(dst, len(s))[:len(dst)+len(s)]
	for s != "" {
		plain := wtf8.ASCIIPrefix(s)
		last += copy(dst[last+1:], s[:plain])
		s = s[plain:]
		part := s[:min(len(s), stretch)]
		for i := range len(part) {
			b := part[i]
			starts := uint32(0xF0FF) >> (b >> 4) & 1
			unit = unit<<6&(starts-1) | uint32(b&payloads[b>>4])
			last += int(starts)
			dst[last] = codes[uint16(unit)]
		}
		s = s[len(part):]
	}
	return dst[:last+1]
}

func (c *coder) learn(unit rune) bool {
	var classes uint64
	for i, class := range c.of.classes {
		if class.contains(unit) {
			classes |= 1 << i
		}
	}
	code := slices.Index(c.classes[utf8.RuneSelf:][:c.used], classes)
	if code < 0 {
		if code = c.used; utf8.RuneSelf+code == edgeCode {
			return false
		}
		c.used++
		c.add(byte(utf8.RuneSelf+code), classes)
	}
	c.codes[unit] = byte(utf8.RuneSelf + code)
	return true
}
