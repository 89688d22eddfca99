package xmldoc

import (
	"io"
	"strings"

	"github.com/usql/usql/lang/value/wtf8"
	"github.com/usql/usql/runtime/format"
	"github.com/usql/usql/runtime/vector"
)

// ID numbers a document's nodes in the order of its text.
type ID = int32

// none is a missing neighbour. The node with this ID is the root, which is nobody's.
const none ID = 0

type kind uint8

const (
	rootNode kind = iota
	elementNode
	attributeNode
	declarationNode // of a namespace
	textNode
	cdataNode
	commentNode
	instructionNode
)

// node is followed by its attributes and then its descendants.
type node struct {
	text                          vector.Span
	name                          int32
	parent, first, previous, next ID
	line                          uint32
	kind                          kind
	empty                         bool // written as <element/>
}

type name struct{ prefix, local, namespace string }

// Document is a tree of XML. It serves one thread, and can be read into again.
type Document struct {
	nodes     []node
	text      []byte
	names     []name
	numbers   map[name]int32
	nameBytes int
	scopes    map[string][]string // each prefix's namespaces, the innermost last
	declared  []string            // the prefixes that the open elements declare
	recent    [64]int32           // numbers of names
	reader    Reader              // for Parse
	// fragment is set for an element of a stream, which keeps its white space and gets no declarations added.
	fragment bool
}

const xmlNamespace = "http://www.w3.org/XML/1998/namespace"

func (d *Document) reset(fragment bool) {
	const rememberedNames = 1024
	if d.numbers == nil || len(d.names)+len(d.scopes) > rememberedNames || d.nameBytes > 64*rememberedNames {
		d.names, d.numbers, d.nameBytes = []name{{}}, map[name]int32{}, 0
		d.scopes = map[string][]string{"xml": {xmlNamespace}}
	}
	d.nodes, d.text, d.fragment = append(d.nodes[:0], node{}), d.text[:0], fragment
}

// Parse reads a document from a string, and returns its root element.
func (d *Document) Parse(text string) (ID, error) {
	d.reader.reset(strings.TrimPrefix(text, "\uFEFF"))
	return d.Read(&d.reader)
}

// Read reads a whole document, and returns its root element, or io.EOF if the input is empty.
// Like .NET's XmlDocument, it drops text that is only white space, and keeps the line ends in attributes.
func (d *Document) Read(r *Reader) (root ID, err error) {
	d.reset(false)
	r.keepsLayout = true
	for last := none; ; {
		token, err := r.Next()
		if err == io.EOF && root != none {
			return root, nil
		} else if err != nil {
			return none, err
		} else if r.roots > 1 {
			return none, r.problem("put one element around them all, or use XmlExtractor", "the XML has a second root element")
		}
		if last, err = d.add(r, token, 0, last, false); err != nil {
			return none, err
		} else if token == StartTag {
			root = last
		}
	}
}

// ReadElement reads the rest of the element that r has just started.
func (d *Document) ReadElement(r *Reader) (ID, error) {
	d.reset(true)
	return d.add(r, StartTag, 0, none, true)
}

// add appends a child after previous, with all that it holds, and returns the last child.
func (d *Document) add(r *Reader, token Token, parent, previous ID, keepSpace bool) (ID, error) {
	var id ID
	switch token {
	case StartTag:
		id = d.newNode(elementNode, parent, nil)
	case Text:
		if keepSpace || !isSpace(r.Text) {
			id = d.newNode(textNode, parent, r.Text)
		}
	case CDATA:
		id = d.newNode(cdataNode, parent, r.Text)
	case Comment:
		id = d.newNode(commentNode, parent, r.Text)
	case Instruction:
		id = d.newNode(instructionNode, parent, r.Text)
		d.nodes[id].name = d.number(name{local: string(r.Name)})
	}
	if id == none {
		return previous, nil
	} else if id > MaxNodes {
		return none, r.problem("split the data, or use XmlExtractor", "the XML has more than the limit of %d nodes", MaxNodes)
	} else if len(d.names) > maxNames {
		return none, r.problem("put data in values rather than in names", "the XML has more than the limit of %d different names", maxNames)
	}
	if d.nodes[id].line, d.nodes[id].previous = uint32(r.Line()), previous; previous == none {
		d.nodes[parent].first = id
	} else {
		d.nodes[previous].next = id
	}
	if token == StartTag {
		return id, d.fillElement(r, id, keepSpace)
	}
	return id, nil
}

func (d *Document) newNode(k kind, parent ID, text []byte) ID {
	d.nodes = append(format.WithRoom(d.nodes, 1, MaxNodes+maxAttributes+2), node{kind: k, parent: parent, text: vector.Span{Offset: uint32(len(d.text)), Len: uint32(len(text))}})
	d.text = append(format.WithRoom(d.text, len(text), MaxBytes), text...)
	return ID(len(d.nodes) - 1)
}

func (d *Document) fillElement(r *Reader, id ID, keepSpace bool) error {
	defer d.leaveScope(len(d.declared))
	d.enterScope(r.Attributes)
	d.nodes[id].name = d.numberOf(r.Name, true)
	for _, a := range r.Attributes {
		attribute := d.newNode(attributeNode, id, a.Value)
		n := &d.nodes[attribute]
		n.name, n.line = d.numberOf(a.Name, false), d.nodes[id].line
		if _, declares := declaredPrefix(a.Name); declares {
			n.kind = declarationNode
		} else if string(a.Name) == "xml:space" {
			keepSpace = d.fragment || string(a.Value) == "preserve"
		}
	}
	for last := none; ; {
		token, err := r.Next()
		if token == EndTag || err != nil {
			d.nodes[id].empty = r.empty
			return err
		}
		if last, err = d.add(r, token, id, last, keepSpace); err != nil {
			return err
		}
	}
}

func declaredPrefix(attribute []byte) (prefix []byte, declares bool) {
	if space, local := splitName(attribute); string(space) == "xmlns" {
		return local, true
	}
	return nil, string(attribute) == "xmlns"
}

func (d *Document) enterScope(attributes []Attribute) {
	for _, a := range attributes {
		if prefix, ok := declaredPrefix(a.Name); ok {
			d.declared = append(d.declared, string(prefix))
			d.scopes[string(prefix)] = append(d.scopes[string(prefix)], string(a.Value))
		}
	}
}

// leaveScope undoes the declarations after the first few.
func (d *Document) leaveScope(kept int) {
	for _, prefix := range d.declared[kept:] {
		d.scopes[prefix] = d.scopes[prefix][:len(d.scopes[prefix])-1]
	}
	d.declared = d.declared[:kept]
}

// numberOf numbers a name as it is written. Only an element's takes the default namespace.
func (d *Document) numberOf(written []byte, isElement bool) int32 {
	prefix, local := splitName(written)
	n := name{prefix: wtf8.View(prefix), local: wtf8.View(local)}
	if len(d.declared) > 0 && isElement || prefix != nil {
		n.namespace = d.namespaceOf(n.prefix)
	}
	// Neighbours mostly repeat a few names, and comparing is much faster than the map.
	recent := &d.recent[(len(written)+int(local[0])*3+int(local[len(local)-1])*7)%len(d.recent)]
	if int(*recent) >= len(d.names) || d.names[*recent] != n {
		*recent = d.number(n)
	}
	return *recent
}

func (d *Document) namespaceOf(prefix string) string {
	if scope := d.scopes[prefix]; len(scope) > 0 {
		return scope[len(scope)-1]
	}
	return ""
}

func (d *Document) number(n name) int32 {
	number, known := d.numbers[n]
	if !known {
		number = int32(len(d.names))
		n.prefix, n.local = strings.Clone(n.prefix), strings.Clone(n.local)
		d.nameBytes += len(n.prefix) + len(n.local) + len(n.namespace)
		d.names, d.numbers[n] = append(d.names, n), number
	}
	return number
}

// Line returns the line on which a node starts.
func (d *Document) Line(id ID) int64 { return int64(d.nodes[id].line) }

// Namespace returns the URI of an element's namespace.
func (d *Document) Namespace(id ID) string { return d.nameOf(id).namespace }

func (d *Document) nameOf(id ID) name { return d.names[d.nodes[id].name] }

// Text returns the text of a text node or an attribute, as a view that ends with the next read.
func (d *Document) Text(id ID) (text string, ok bool) {
	k := d.nodes[id].kind
	return d.ownText(id), k == textNode || k == cdataNode || k == attributeNode
}

func (d *Document) ownText(id ID) string { return d.nodes[id].text.In(d.text) }

// isAttribute reports whether there is such a node, and it is an attribute or a declaration.
func (d *Document) isAttribute(id ID) bool {
	return int(id) < len(d.nodes) && (d.nodes[id].kind == attributeNode || d.nodes[id].kind == declarationNode)
}

// stringValue returns all the text in a node.
func (d *Document) stringValue(id ID) string {
	if d.nodes[id].kind > elementNode {
		return d.ownText(id)
	}
	return wtf8.View(d.appendText(nil, id))
}

func (d *Document) appendText(dst []byte, parent ID) []byte {
	for id := d.nodes[parent].first; id != none; id = d.nodes[id].next {
		if text, ok := d.Text(id); ok {
			dst = append(dst, text...)
		}
		dst = d.appendText(dst, id)
	}
	return dst
}
