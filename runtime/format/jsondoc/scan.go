package jsondoc

import (
	"encoding/binary"
	"math/bits"
	"unicode/utf8"

	"github.com/usql/usql/runtime/format"
	"github.com/usql/usql/runtime/vector"
)

// The functions that scan take the position at which something starts. They
// return the one after it or, if it is invalid, ^p where p is the first wrong
// byte. Text that only ends too soon is wrong at its length.

// limit is a limit that a value has passed.
type limit uint8

const (
	noLimit limit = iota
	depthLimit
	valueLimit
)

// Parse adds the value that starts at a position. If there is none, it returns
// None and where the text goes wrong, which is its length if it ends too soon.
func (d *Document) Parse(start int) (id ID, end int) {
	d.needStops(start)
	id, d.passed = ID(len(d.Nodes)), noLimit
	d.Nodes = append(d.Nodes, Node{Parent: None})
	if end = d.value(id, start, 0); end < 0 {
		d.Nodes = d.Nodes[:id]
		return None, ^end
	}
	return id, end
}

// value fills in the last node.
func (d *Document) value(id ID, i, depth int) (end int) {
	if i >= len(d.Text) {
		return ^i
	}
	n := &d.Nodes[id]
	switch c := d.Text[i]; c {
	case '"', '\'':
		n.Kind = String
		end, n.spelling = d.quoted(i)
	case '{', '[':
		if n.Kind = Array; c == '{' {
			n.Kind = Object
		}
		if depth == 0 && c == '{' && d.Keys != nil {
			end = d.wantedMembers(id, i)
		} else {
			end = d.children(id, i, depth+1)
		}
		n = &d.Nodes[id]
	case 't':
		n.Kind, end = Bool, word(d.Text, i, "true")
	case 'f':
		n.Kind, end = Bool, word(d.Text, i, "false")
	case 'n':
		n.Kind, end = Null, word(d.Text, i, "null")
	default:
		n.Kind, end = Number, number(d.Text, i)
	}
	n.Start, n.End, n.next = uint32(i), uint32(end), ID(len(d.Nodes))
	return end
}

// children scans an object or an array.
func (d *Document) children(parent ID, i, depth int) int {
	if depth > MaxDepth {
		d.passed = depthLimit
		return ^i
	}
	text := d.Text
	closing, keep := text[i]+2, d.Levels == 0 || depth <= d.Levels // } and ] come two after { and [
	for count := uint32(0); ; count++ {
		if i++; i < len(text) && text[i] != '"' {
			if i = d.SkipSpace(i); i < len(text) && text[i] == closing && (count == 0 || d.JsonNet) {
				return i + 1
			}
		}
		id := len(d.Nodes)
		if i >= len(text) || id == cap(d.Nodes) && !d.grow() {
			return ^i
		}
		d.Nodes = d.Nodes[:id+1]
		n := &d.Nodes[id]
		n.Parent, n.spelling, n.nameSpelling = parent, verbatim, verbatim
		if closing == ']' {
			n.name.Offset = count
		} else if end := d.stops.shortString(text, i); end > 0 && text[end] == ':' && text[end+1] > ' ' && text[end+1] != '/' {
			n.name, i = vector.Span{Offset: uint32(i + 1), Len: uint32(end - i - 2)}, end+1
		} else if i = d.name(n, i); i < 0 {
			return i
		}
		if end := d.stops.shortString(text, i); end > 0 {
			n.Kind, n.Start, n.End, n.next, i = String, uint32(i), uint32(end), ID(id+1), end
		} else if i = d.value(ID(id), i, depth); i < 0 {
			return i
		}
		if !keep {
			d.Nodes = d.Nodes[:id]
		}
		if i < len(text) && text[i] == ',' {
			continue
		}
		if i = d.SkipSpace(i); i < len(text) && text[i] == closing {
			return i + 1
		} else if i == len(text) || text[i] != ',' {
			return ^i
		}
	}
}

// grow makes room for more nodes, unless there are too many.
func (d *Document) grow() bool {
	if len(d.Nodes) >= MaxValues {
		d.passed = valueLimit
		return false
	}
	d.Nodes = format.WithRoom(d.Nodes, 1, MaxValues)
	return true
}

// Label scans a member that starts at i up to its value, and returns its name as a view
// that ends with the next call. If it is not ok, end is where the text goes wrong.
func (d *Document) Label(i int) (name string, end int, ok bool) {
	d.needStops(i)
	var n Node
	if d.passed, end = noLimit, d.name(&n, i); end < 0 {
		return "", ^end, false
	}
	return d.nameOf(&n), end, end < len(d.Text)
}

// name scans a member up to its value.
func (d *Document) name(n *Node, i int) int {
	text, end := d.Text, i
	for d.JsonNet && end < len(text) && isNameByte(text[end]) {
		end++
	}
	if n.name = (vector.Span{Offset: uint32(i), Len: uint32(end - i)}); end == i {
		if end, n.nameSpelling = d.quoted(i); end < 0 {
			return end
		}
		n.name = vector.Span{Offset: uint32(i + 1), Len: uint32(end - i - 2)}
	}
	if i = d.SkipSpace(end); i == len(text) || text[i] != ':' {
		return ^i
	}
	return d.SkipSpace(i + 1)
}

func isNameByte(c byte) bool { return isDigit(c) || (c|0x20)-'a' < 26 || c == '_' || c == '$' }

func isDigit(c byte) bool { return c-'0' < 10 }

const (
	ones  = 0x0101010101010101
	highs = 0x8080808080808080
)

// shortString returns the end of a short string of plain ASCII at i, with at least
// two bytes after it, or else 0.
func (s stops) shortString(text []byte, i int) int {
	if end := s.next(i + 1); end+2 < len(text) && text[i] == '"' && text[end] == '"' {
		return end + 1
	}
	return 0
}

// quoted scans any string.
func (d *Document) quoted(i int) (end int, how spelling) {
	text, quote := d.Text, d.Text[i]
	if quote == '\'' && d.JsonNet {
		how = loose
	} else if quote != '"' {
		return ^i, how
	}
	for i++; i < len(text); {
		if quote == '"' {
			if i = d.stops.next(i); i == len(text) {
				break
			}
		}
		switch c := text[i]; {
		case c == quote:
			return i + 1, how
		case c >= utf8.RuneSelf:
			i, how = wideCharacters(text, i), max(how, wide)
		case c == '\\' && d.JsonNet && i+1 < len(text) && text[i+1] == '\'':
			i, how = i+2, loose
		case c == '\\':
			i, how = escape(text, i), max(how, escaped)
		case c >= ' ':
			i++
		case d.JsonNet:
			i, how = i+1, loose
		default:
			return ^i, how
		}
		if i < 0 {
			return i, how
		}
	}
	return ^len(text), how
}

func wideCharacters(text []byte, i int) int {
	for i < len(text) && text[i] >= utf8.RuneSelf {
		_, size := utf8.DecodeRune(text[i:])
		if size == 1 && utf8.FullRune(text[i:]) {
			return ^i
		} else if size == 1 {
			return ^len(text)
		}
		i += size
	}
	return i
}

func escape(text []byte, i int) int {
	if i++; i == len(text) {
		return ^i
	}
	switch text[i] {
	case '"', '\\', '/', 'b', 'f', 'n', 'r', 't':
		return i + 1
	case 'u':
		for range 4 {
			if i++; i == len(text) || !isDigit(text[i]) && (text[i]|0x20)-'a' >= 6 {
				return ^i
			}
		}
		return i + 1
	}
	return ^i
}

func word(text []byte, i int, want string) int {
	if end := i + len(want); end <= len(text) && string(text[i:end]) == want {
		return end
	}
	for n := 0; i < len(text) && text[i] == want[n]; n++ {
		i++
	}
	return ^i
}

func number(text []byte, i int) int {
	switch text[i] {
	case 'N':
		return word(text, i, "NaN")
	case '-':
		i++
	}
	switch {
	case i == len(text):
		return ^i
	case text[i] == 'I':
		return word(text, i, "Infinity")
	case text[i] == '0':
		i++
	default:
		i = digits(text, i)
	}
	if uint(i) < uint(len(text)) && text[i] == '.' {
		i = digits(text, i+1)
	}
	if uint(i) < uint(len(text)) && text[i]|0x20 == 'e' {
		if i++; i < len(text) && (text[i] == '+' || text[i] == '-') {
			i++
		}
		i = digits(text, i)
	}
	return i
}

func digits(text []byte, start int) int {
	i := start
	for n := 8; n == 8 && i+8 <= len(text); i += n {
		n = leadingDigits(binary.LittleEndian.Uint64(text[i:]))
	}
	for i < len(text) && isDigit(text[i]) {
		i++
	}
	if i == start {
		return ^i
	}
	return i
}

// leadingDigits counts those that eight bytes start with, without a branch on each.
func leadingDigits(w uint64) int {
	w ^= ones * '0'
	return bits.TrailingZeros64((w+ones*(0x80-10)|w)&highs) >> 3
}
