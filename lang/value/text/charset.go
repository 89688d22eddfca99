package text

import (
	"math/bits"
	"slices"
	"strings"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/usql/usql/lang/value/wtf8"
)

// CharSet is a set of C# chars, to trim or to search for.
type CharSet struct {
	ascii  [2]uint64
	units  []uint16
	spaces bool // it is white space rather than units
	wide   bool // a member is not ASCII
	halves bool // a member may be half of a pair
}

// Reset makes c hold units, which must stay unchanged while it does.
func (c *CharSet) Reset(units []uint16) {
	*c = CharSet{units: units}
	for _, unit := range units {
		if unit < utf8.RuneSelf {
			c.ascii[unit>>6] |= 1 << (unit & 63)
		}
		c.wide = c.wide || unit >= utf8.RuneSelf
		c.halves = c.halves || utf16.IsSurrogate(rune(unit))
	}
}

// ResetOrSpaces is Reset, but no units mean white space, as in Trim and Split.
func (c *CharSet) ResetOrSpaces(units []uint16) {
	if c.Reset(units); len(units) == 0 {
		c.spaces, c.wide, c.ascii[0] = true, true, 1<<' '|1<<'\t'|1<<'\n'|1<<'\v'|1<<'\f'|1<<'\r'
	}
}

// ASCIIMembers returns the members that are ASCII, and whether there are no others.
func (c *CharSet) ASCIIMembers() (members ByteSet, all bool) {
	for half, set := range c.ascii {
		for ; set != 0; set &= set - 1 {
			members.Add(byte(64*half + bits.TrailingZeros64(set)))
		}
	}
	return members, !c.wide
}

func (c *CharSet) has(r rune) bool {
	switch {
	case r < utf8.RuneSelf:
		return c.ascii[r>>6&1]>>(r&63)&1 != 0
	case c.spaces:
		return unicode.IsSpace(r)
	}
	return r <= 0xFFFF && slices.Contains(c.units, uint16(r))
}

// TrimStart returns s without the members that it starts with.
func (c *CharSet) TrimStart(s string) string {
	if c.halves && wtf8.HasPair(s) {
		return wtf8.Rejoin(c.TrimStart(wtf8.Separate(s)))
	}
	for s != "" {
		r, size := rune(s[0]), 1
		if r >= utf8.RuneSelf {
			r, size = wtf8.Decode(s)
		}
		if !c.has(r) {
			break
		}
		s = s[size:]
	}
	return s
}

// TrimEnd returns s without the members that it ends with.
func (c *CharSet) TrimEnd(s string) string {
	if c.halves && wtf8.HasPair(s) {
		return wtf8.Rejoin(c.TrimEnd(wtf8.Separate(s)))
	}
	for s != "" {
		r, size := rune(s[len(s)-1]), 1
		if r >= utf8.RuneSelf {
			r, size = wtf8.DecodeLast(s)
		}
		if !c.has(r) {
			break
		}
		s = s[:len(s)-size]
	}
	return s
}

// Trim is TrimStart and TrimEnd.
func (c *CharSet) Trim(s string) string { return c.TrimEnd(c.TrimStart(s)) }

// find returns the offset and size of the first member in s, or -1.
func (c *CharSet) find(s string) (offset, size int) {
	if len(c.units) == 1 && !c.wide {
		return strings.IndexByte(s, byte(c.units[0])), 1
	}
	for ; offset < len(s); offset += size {
		var r rune
		if r, size = rune(s[offset]), 1; r >= utf8.RuneSelf {
			r, size = wtf8.Decode(s[offset:])
		}
		if c.has(r) {
			return offset, size
		}
	}
	return -1, 0
}

// Index returns the index of the first member in s, or -1.
func (c *CharSet) Index(s string) int {
	if c.halves {
		s = wtf8.Separate(s)
	}
	offset, _ := c.find(s)
	return UnitIndex(s, offset)
}

// LastIndex returns the index of the last member in s, or -1.
func (c *CharSet) LastIndex(s string) int {
	if c.halves {
		s = wtf8.Separate(s)
	}
	if len(c.units) == 1 && !c.wide {
		return UnitIndex(s, strings.LastIndexByte(s, byte(c.units[0])))
	}
	for s != "" {
		r, size := wtf8.DecodeLast(s)
		if s = s[:len(s)-size]; c.has(r) {
			return wtf8.Len(s)
		}
	}
	return -1
}
