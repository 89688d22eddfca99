package avro

import (
	"encoding/binary"
	"errors"
	"math"
	"math/bits"

	"github.com/usql/usql/lang/diag"
)

// cursor reads the values of a block. After a failure it gives zeros, so
// callers need to look at err only between values.
type cursor struct {
	data []byte
	at   int
	// allowance is the records and items that may yet be read. A null takes no
	// bytes, so without it a tiny file could claim endless work.
	allowance int64
	spelled   int   // summed over the values skipped
	err       error // a diagnostic if a value does not fit; else the block is corrupt
}

func newCursor(data []byte) cursor { return cursor{data: data, allowance: 1<<20 + 16*int64(len(data))} }

func (c *cursor) left() int { return len(c.data) - c.at }

func (c *cursor) fail(err error) {
	if c.at = len(c.data); c.err == nil {
		c.err = err
	}
}

func (c *cursor) corrupt(why string) { c.fail(errors.New(why)) }

// refuse fails for a value that its column cannot hold.
func (c *cursor) refuse(fix, message string, args ...any) {
	c.fail(diag.Errorf(diag.Span{}, message, args...).WithFix("%s", fix))
}

func (c *cursor) spend(n int64) {
	if c.allowance -= n; c.allowance < 0 {
		c.corrupt("it claims more values than its bytes can hold")
	}
}

func (c *cursor) long() int64 {
	if c.left() >= 8 { // one of up to 8 bytes, with no branch on its length
		word := binary.LittleEndian.Uint64(c.data[c.at:])
		if ends := ^word & 0x8080808080808080; ends != 0 {
			c.at += bits.TrailingZeros64(ends)/8 + 1
			word &= ends ^ (ends - 1)
			word = word&0x007f007f007f007f | word&0x7f007f007f007f00>>1
			word = word&0x00003fff00003fff | word&0x3fff00003fff0000>>2
			word = word&0x000000000fffffff | word&0x0fffffff00000000>>4
			return int64(word>>1) ^ -int64(word&1)
		}
	}
	var zigzag uint64
	for i, shift := c.at, uint(0); i < len(c.data) && shift < 64; i, shift = i+1, shift+7 {
		b := c.data[i]
		if zigzag |= uint64(b&0x7f) << (shift & 63); b < 0x80 {
			c.at = i + 1
			return int64(zigzag>>1) ^ -int64(zigzag&1)
		}
	}
	c.corrupt("a number does not end")
	return 0
}

func (c *cursor) take(n int64) []byte {
	if uint64(n) > uint64(c.left()) {
		c.corrupt("a value runs past the end of the block")
		return nil
	}
	c.at += int(n)
	return c.data[c.at-int(n) : c.at]
}

// bytes reads a string, bytes or a fixed.
func (c *cursor) bytes(s *shape) []byte {
	if s.kind == kindFixed {
		return c.take(int64(s.Size))
	}
	return c.take(c.long())
}

func (c *cursor) boolean() bool {
	b := c.take(1)
	if len(b) == 1 && b[0] > 1 {
		c.corrupt("a boolean is neither 0 nor 1")
	}
	return len(b) == 1 && b[0] == 1
}

func (c *cursor) float() float32 {
	if b := c.take(4); b != nil {
		return math.Float32frombits(binary.LittleEndian.Uint32(b))
	}
	return 0
}

func (c *cursor) double() float64 {
	if b := c.take(8); b != nil {
		return math.Float64frombits(binary.LittleEndian.Uint64(b))
	}
	return 0
}

// index reads which of n branches or symbols follows, and is ok unless c has failed.
func (c *cursor) index(n int) (_ int, ok bool) {
	if c.at < len(c.data) && c.data[c.at]&0x81 == 0 && int(c.data[c.at]) < 2*n { // as nearly always, one byte
		c.at++
		return int(c.data[c.at-1] / 2), true
	}
	return c.longIndex(n)
}

func (c *cursor) longIndex(n int) (_ int, ok bool) {
	i := c.long()
	if uint64(i) >= uint64(n) {
		c.corrupt("a union or an enum has no such member")
	}
	return int(i), c.err == nil
}

// items calls read for each item of an array or a map.
func (c *cursor) items(read func()) {
	const weightless = 1 << 16 // items that may take no bytes
	for total, room := int64(0), int64(c.left())+weightless; c.err == nil; {
		count := c.long()
		if count == 0 {
			return
		} else if count < 0 { // their size follows
			count = -count
			c.long()
		}
		if count < 0 || count > room-total {
			c.corrupt("an array or a map claims more items than its bytes can hold")
		}
		total += count
		for c.spend(count); count > 0 && c.err == nil; count-- {
			read()
		}
	}
}

// skip passes over a value that lies at some depth in a field.
func (c *cursor) skip(s *shape, depth int) {
	const deepest = 500
	switch c.spelled += s.spelled; s.kind {
	case kindBoolean:
		c.take(1)
	case kindInteger, kindEnum:
		c.long()
	case kindFloat:
		c.take(4)
	case kindDouble:
		c.take(8)
	case kindBytes, kindString, kindFixed:
		c.bytes(s)
	case kindUnion:
		if i, ok := c.index(len(s.branches)); ok {
			c.skip(s.branches[i], depth)
		}
	case kindArray, kindMap:
		c.items(func() {
			if s.kind == kindMap {
				c.take(c.long())
			}
			c.skip(s.element, depth+1)
		})
	case kindRecord:
		if c.spend(int64(len(s.fields))); depth > deepest {
			c.refuse("write the file with flatter records", "values are nested deeper than the limit of %d", deepest)
		}
		for i := 0; i < len(s.fields) && c.err == nil; i++ {
			c.skip(s.fields[i].shape, depth+1)
		}
	}
}
