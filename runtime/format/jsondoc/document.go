// Package jsondoc is what the JSON formats and functions share: a flat tree
// over JSON text, Json.NET's paths into it, and conversions to and from columns.
//
// The tree is built by a scanner that only says where valid text ends, which is
// faster than reading tokens. jsontext decodes
// strings and says what is wrong with invalid text, and the tests hold the
// scanner to it.
package jsondoc

import (
	"bytes"
	"fmt"
	"iter"
	"strconv"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/usql/usql/lang/value"
	"github.com/usql/usql/lang/value/wtf8"
	"github.com/usql/usql/runtime/vector"
)

// The limits of a document.
const (
	MaxDepth  = 1000
	MaxValues = 1 << 25
)

// Kind is a type of JSON value. NaN and Infinity, as Python writes them, are numbers.
type Kind uint8

// The kinds.
const (
	Null Kind = iota
	Bool
	Number
	String
	Array
	Object
)

// ID is an index of Document.Nodes.
type ID = int32

// None stands for a value that is missing.
const None ID = -1

// spelling says what it takes to get the text of a string.
type spelling uint8

const (
	verbatim spelling = iota
	wide              // verbatim, but not ASCII
	escaped
	loose // only Json.NET reads it
)

// Node is a value. Its descendants follow it.
type Node struct {
	Start, End uint32      // in the text
	name       vector.Span // without quotes; an element has its index as the Offset, and a wanted member its slot
	next       ID          // the first node that is no descendant
	Parent     ID
	Kind       Kind

	spelling, nameSpelling spelling
}

// Document is some values of a text. It serves one thread, and is reused with Reset.
type Document struct {
	// JsonNet adds what Json.NET also reads: comments, single quotes, names
	// without quotes, trailing commas and control characters in strings.
	JsonNet bool
	// Levels is how many levels below a value get nodes, or 0 for all. Deeper ones are only checked.
	Levels int
	// Keys, if set, are the only members of an outermost object that get nodes. They have a Slot, and no Name.
	Keys *Keys
	// Now is the time of the run, from which a date takes a missing year.
	Now value.DateTime

	Text  []byte
	Nodes []Node

	nameBuffer, textBuffer, strict []byte
	passed                         limit
	stops                          stops
	hasStops                       bool
	marked                         int // the stops are right from here on
}

// Reset forgets all values, and takes a new text.
func (d *Document) Reset(text []byte) { d.Text, d.Nodes, d.hasStops = text, d.Nodes[:0], false }

// Raw returns a value as it is written.
func (d *Document) Raw(id ID) []byte { return d.Text[d.Nodes[id].Start:d.Nodes[id].End] }

// Children yields an object's members or an array's elements.
func (d *Document) Children(id ID) iter.Seq[ID] {
	return func(yield func(ID) bool) {
		for child, end := id+1, d.Nodes[id].next; child < end && yield(child); {
			child = d.Nodes[child].next
		}
	}
}

// Name returns the name of a member, as a view that ends with the next call.
func (d *Document) Name(id ID) string { return d.nameOf(&d.Nodes[id]) }

func (d *Document) nameOf(n *Node) string {
	if n.nameSpelling <= wide {
		return n.name.In(d.Text)
	}
	d.nameBuffer = d.appendDecoded(d.nameBuffer[:0], d.Text[n.name.Offset-1:][:n.name.Len+2], n.nameSpelling)
	return wtf8.View(d.nameBuffer)
}

// Member returns the last member of an object that has a name, or None.
func (d *Document) Member(id ID, name string) ID {
	found := None
	if d.Nodes[id].Kind == Object {
		for child := range d.Children(id) {
			if d.Name(child) == name {
				found = child
			}
		}
	}
	return found
}

// Str returns the text of a string, or else the value as it is written, as a
// view that ends with the next call.
func (d *Document) Str(id ID) string {
	n := &d.Nodes[id]
	raw := d.Text[n.Start:n.End]
	switch {
	case n.Kind != String:
		return wtf8.View(raw)
	case n.spelling <= wide:
		return wtf8.View(raw[1 : len(raw)-1])
	}
	d.textBuffer = d.appendDecoded(d.textBuffer[:0], raw, n.spelling)
	return wtf8.View(d.textBuffer)
}

func (d *Document) appendDecoded(dst, quoted []byte, how spelling) []byte {
	if how == loose {
		d.strict = appendStrict(d.strict[:0], quoted[1:len(quoted)-1])
		quoted = d.strict
	}
	// All that can be wrong now is half of a surrogate pair, which becomes U+FFFD, as in Json.NET.
	dst, _ = jsontext.AppendUnquote(dst, quoted)
	return dst
}

// appendStrict appends the inside of a loose string as a standard one.
func appendStrict(dst, inside []byte) []byte {
	dst = append(dst, '"')
	for i := 0; i < len(inside); i++ {
		switch c := inside[i]; {
		case c == '\\':
			if i++; inside[i] != '\'' {
				dst = append(dst, c)
			}
			dst = append(dst, inside[i])
		case c == '"' || c < ' ':
			dst = fmt.Appendf(dst, `\u%04x`, c)
		default:
			dst = append(dst, c)
		}
	}
	return append(dst, '"')
}

// AppendPath appends where a value is, as Json.NET spells it: a.b[0]['c d'].
func (d *Document) AppendPath(dst []byte, id ID) []byte {
	parent := d.Nodes[id].Parent
	if parent == None {
		return dst
	}
	start := len(dst)
	if dst = d.AppendPath(dst, parent); d.Nodes[parent].Kind == Array {
		return append(strconv.AppendUint(append(dst, '['), uint64(d.Nodes[id].name.Offset), 10), ']')
	}
	name := d.Name(id)
	if needsBrackets(name) {
		return append(append(append(dst, "['"...), name...), "']"...)
	}
	if len(dst) > start {
		dst = append(dst, '.')
	}
	return append(dst, name...)
}

func needsBrackets(name string) bool {
	var found bool
	for i := range len(name) {
		found = found || bracketed[name[i]]
	}
	return found
}

var bracketed = [256]bool{'.': true, ' ': true, '[': true, ']': true, '(': true, ')': true}

// SkipSpace returns the first position from i on that is no white space or comment.
func (d *Document) SkipSpace(i int) int {
	if i < len(d.Text) && d.Text[i] > '/' {
		return i
	}
	return d.skipSpace(i)
}

func (d *Document) skipSpace(i int) int {
	for text := d.Text; i < len(text); i++ {
		switch text[i] {
		case ' ', '\n', '\r', '\t':
		case '/':
			size := d.commentSize(text[i:])
			if size == 0 {
				return i
			}
			i += size - 1
		default:
			return i
		}
	}
	return i
}

func (d *Document) commentSize(text []byte) int {
	var closing string
	switch {
	case !d.JsonNet:
		return 0
	case len(text) == 1:
		return 1
	case text[1] == '/':
		closing = "\n"
	case text[1] == '*':
		closing = "*/"
	default:
		return 0
	}
	if n := bytes.Index(text[2:], []byte(closing)); n >= 0 {
		return 2 + n + len(closing)
	}
	return len(text)
}
