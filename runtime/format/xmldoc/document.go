package xmldoc

import (
	"encoding/xml"
	"io"
	"strings"

	"github.com/usql/usql/lang/value/wtf8"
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
	nodes   []node
	text    []byte
	names   []name
	numbers map[name]int32
	scopes  map[string][]string // each prefix's namespaces, the innermost last
	// fragment is set for an element of a stream, which keeps its white space and gets no declarations added.
	fragment bool
}

const xmlNamespace = "http://www.w3.org/XML/1998/namespace"

func (d *Document) reset(fragment bool) {
	const rememberedNames = 1024
	if d.numbers == nil || len(d.names) > rememberedNames {
		d.names, d.numbers = []name{{}}, map[name]int32{}
		d.scopes = map[string][]string{"xml": {xmlNamespace}}
	}
	d.nodes, d.text, d.fragment = append(d.nodes[:0], node{}), d.text[:0], fragment
}

// Parse reads a document from a string, and returns its root element.
func (d *Document) Parse(text string) (ID, error) {
	return d.Read(newReader(strings.NewReader(strings.TrimPrefix(text, "\uFEFF")), true))
}

// Read reads a whole document, and returns its root element, or io.EOF if the input is empty.
// Like .NET's XmlDocument, it drops text that is only white space.
func (d *Document) Read(r *Reader) (root ID, err error) {
	d.reset(false)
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
		} else if _, ok := token.(xml.StartElement); ok {
			root = last
		}
	}
}

// ReadElement reads the rest of the element that r has just started.
func (d *Document) ReadElement(r *Reader, start xml.StartElement) (ID, error) {
	d.reset(true)
	return d.add(r, start, 0, none, true)
}

// add appends a child after previous, with all that it holds, and returns the last child.
func (d *Document) add(r *Reader, token xml.Token, parent, previous ID, keepSpace bool) (ID, error) {
	var id ID
	switch t := token.(type) {
	case xml.StartElement:
		id = d.newNode(elementNode, parent, nil)
	case xml.CharData:
		if r.isCDATA() {
			id = d.newNode(cdataNode, parent, t)
		} else if keepSpace || !isSpace(t) {
			id = d.newNode(textNode, parent, t)
		}
	case xml.Comment:
		id = d.newNode(commentNode, parent, t)
	case xml.ProcInst:
		id = d.newNode(instructionNode, parent, t.Inst)
		d.nodes[id].name = d.number(name{local: t.Target})
	}
	if id == none {
		return previous, nil
	} else if id > MaxNodes {
		return none, r.problem("split the data, or use XmlExtractor", "the XML has more than the limit of %d nodes", MaxNodes)
	}
	if d.nodes[id].line, d.nodes[id].previous = uint32(r.line), previous; previous == none {
		d.nodes[parent].first = id
	} else {
		d.nodes[previous].next = id
	}
	if start, ok := token.(xml.StartElement); ok {
		return id, d.fillElement(r, id, start, keepSpace)
	}
	return id, nil
}

func (d *Document) newNode(k kind, parent ID, text []byte) ID {
	d.nodes = append(d.nodes, node{kind: k, parent: parent, text: vector.Span{Offset: uint32(len(d.text)), Len: uint32(len(text))}})
	d.text = append(d.text, text...)
	return ID(len(d.nodes) - 1)
}

func (d *Document) fillElement(r *Reader, id ID, start xml.StartElement, keepSpace bool) error {
	d.enterScope(start.Attr)
	defer d.leaveScope(start.Attr)
	d.nodes[id].name = d.number(name{start.Name.Space, start.Name.Local, d.namespaceOf(start.Name.Space)})
	for _, a := range start.Attr {
		k, n := attributeNode, name{prefix: a.Name.Space, local: a.Name.Local}
		if _, declares := declaredPrefix(a.Name); declares {
			k = declarationNode
		} else if n.prefix != "" {
			n.namespace = d.namespaceOf(n.prefix)
		}
		if n.prefix == "xml" && n.local == "space" {
			keepSpace = d.fragment || a.Value == "preserve"
		}
		attribute := d.newNode(k, id, []byte(a.Value))
		d.nodes[attribute].name, d.nodes[attribute].line = d.number(n), d.nodes[id].line
	}
	for last := none; ; {
		token, err := r.Next()
		if _, ends := token.(xml.EndElement); ends || err != nil {
			d.nodes[id].empty = r.empty
			return err
		}
		if last, err = d.add(r, token, id, last, keepSpace); err != nil {
			return err
		}
	}
}

func declaredPrefix(attribute xml.Name) (prefix string, declares bool) {
	if attribute.Space == "xmlns" {
		return attribute.Local, true
	}
	return "", attribute == xml.Name{Local: "xmlns"}
}

func (d *Document) enterScope(attributes []xml.Attr) {
	for _, a := range attributes {
		if prefix, ok := declaredPrefix(a.Name); ok {
			d.scopes[prefix] = append(d.scopes[prefix], a.Value)
		}
	}
}

func (d *Document) leaveScope(attributes []xml.Attr) {
	for _, a := range attributes {
		if prefix, ok := declaredPrefix(a.Name); ok {
			d.scopes[prefix] = d.scopes[prefix][:len(d.scopes[prefix])-1]
		}
	}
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
