package regex

import (
	"strconv"
	"strings"
	"sync/atomic"
	"unicode/utf8"

	"github.com/usql/usql/lang/value/wtf8"
)

// byteSet says, for each byte, whether it is a member.
type byteSet [256]bool

func (s *byteSet) add(other *byteSet) {
	for b, member := range other {
		s[b] = s[b] || member
	}
}

// class is a set of UTF-16 units.
type class struct {
	name     string  // the same only for equal classes
	ascii    byteSet // false from 0x80 on
	contains func(rune) bool
	// except is the one ASCII character outside the class, or -1.
	except int
	// pages remembers contains for blocks of 256 units, as they are met.
	pages atomic.Pointer[[256]atomic.Pointer[byteSet]]
}

func newClass(name string, contains func(rune) bool) *class {
	c := &class{name: name, contains: contains, except: -1}
	for r := range rune(utf8.RuneSelf) {
		c.ascii[r] = contains(r)
	}
	return c
}

func unitClass(unit rune) *class {
	return newClass("is "+strconv.Itoa(int(unit)), func(r rune) bool { return r == unit })
}

// firstBytes returns a set that has the first byte of every member.
func (c *class) firstBytes() *byteSet {
	first := c.ascii
	for b := 0xC0; b < len(first); b++ {
		first[b] = true
	}
	return &first
}

// size returns the bytes in the unit at s[at] if it is a member, else 0.
func (c *class) size(s string, at int) int {
	switch b := s[at]; {
	case c.ascii[b]:
		return 1
	case b < utf8.RuneSelf:
		return 0
	}
	return c.wideSize(s[at:])
}

func (c *class) wideSize(s string) int {
	r, size := wtf8.Decode(s)
	pages := c.pages.Load()
	if pages == nil {
		pages = new([256]atomic.Pointer[byteSet])
		c.pages.Store(pages)
	}
	page := pages[byte(r>>8)].Load()
	if page == nil {
		page = new(byteSet)
		for i := range page {
			page[i] = c.contains(r&0xFF00 | rune(i))
		}
		pages[byte(r>>8)].Store(page)
	}
	if page[byte(r)] {
		return size
	}
	return 0
}

// skip returns the end of the run of members at s[at].
func (c *class) skip(s string, at int) int {
	if c.except >= 0 {
		if n := strings.IndexByte(s[at:], byte(c.except)); n >= 0 {
			return at + n
		}
		return len(s)
	}
	for {
		for uint(at) < uint(len(s)) && c.ascii[s[at]] {
			at++
		}
		if at >= len(s) || s[at] < utf8.RuneSelf {
			return at
		}
		size := c.wideSize(s[at:])
		if size == 0 {
			return at
		}
		at += size
	}
}

// take returns the end of up to limit members at s[at], and their number.
func (c *class) take(s string, at, limit int) (end, count int) {
	for ; count < limit && at < len(s); count++ {
		size := c.size(s, at)
		if size == 0 {
			break
		}
		at += size
	}
	return at, count
}

// previous returns the start of the unit that ends at s[at], with at > 0.
func previous(s string, at int) int {
	for at--; at > 0 && s[at]&0xC0 == 0x80; {
		at--
	}
	return at
}

// following returns the end of the unit that starts at s[at], or one past the end of s.
func following(s string, at int) int {
	for at++; at < len(s) && s[at]&0xC0 == 0x80; {
		at++
	}
	return at
}
