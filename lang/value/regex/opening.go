package regex

import "unicode/utf8"

const maxOpening = 8

// opening says which ASCII bytes can be at each of the first offsets of a
// match. Scanning for them rules out most starts with no branch to mispredict.
type opening struct {
	width   int        // every match is at least this long
	offsets [256]uint8 // bit i is set if the byte may be at offset i
	// nibbles is offsets for vector lookups: by offset and low nibble, a bit for each high nibble.
	nibbles [maxOpening][16]byte
}

type stepAt struct {
	step   *step
	offset int
}

// newOpening returns nil if it would say no more than the set of first bytes.
func newOpening(start *step) *opening {
	o := &opening{width: maxOpening}
	if o.visit(start, 0, map[stepAt]bool{}); o.width < 2 {
		return nil
	}
	for offset := range o.width {
		for b, offsets := range o.offsets[:utf8.RuneSelf] {
			o.nibbles[offset][b&15] |= (offsets >> offset & 1) << (b >> 4)
		}
	}
	return o
}

func (o *opening) visit(s *step, offset int, seen map[stepAt]bool) {
	if offset >= o.width || seen[stepAt{s, offset}] {
		return
	}
	seen[stepAt{s, offset}] = true
	switch s.op {
	case opAccept:
		o.width = offset
	case opLiteral:
		for i := range min(len(s.text), o.width-offset) {
			o.offsets[s.text[i]] |= 1 << (offset + i)
		}
		o.visit(s.next, offset+len(s.text), seen)
	case opOne:
		o.allow(s.class, offset)
		o.visit(s.next, offset+1, seen)
	case opGreedy, opLazy, opPossessive:
		for n := 0; n <= s.max && offset+n < o.width; n++ {
			if n >= s.min {
				o.visit(s.next, offset+n, seen)
			}
			if n < s.max {
				o.allow(s.class, offset+n)
			}
		}
	case opChoice:
		for _, option := range s.choices {
			o.visit(option, offset, seen)
		}
	case opAtomic:
		o.visit(s.body, offset, seen)
	default:
		o.visit(s.next, offset, seen)
	}
}

func (o *opening) allow(c *class, offset int) {
	for b, member := range c.ascii {
		if member {
			o.offsets[b] |= 1 << offset
		}
	}
}

func (o *opening) findPortably(text string, at int) int {
	var fits uint8 // bit i: the last i+1 bytes fit
	whole := uint8(1) << (o.width - 1)
	for ; uint(at) < uint(len(text)); at++ {
		if fits = (fits<<1 + 1) & o.offsets[text[at]]; fits&whole != 0 {
			return at + 1 - o.width
		}
	}
	return -1
}
