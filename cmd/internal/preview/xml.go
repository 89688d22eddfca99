package preview

import (
	"encoding/xml"
	"io"
	"slices"
	"strings"

	"github.com/usql/usql/lang/diag"
	"github.com/usql/usql/lang/types"
	"github.com/usql/usql/runtime/format"
	"github.com/usql/usql/runtime/format/xmldoc"
)

// element stands for all the elements at one path of a document.
type element struct {
	name       xml.Name
	parent     *element
	children   []*element
	attributes []string // those in no namespace
	count      int
	text       bool // one has some of its own
	spaced     bool // it or an ancestor declares a namespace
}

// outline reads as much of a document as there is, under an element of no name.
func outline(text string) *element {
	const deepest, widest = 50, 1000
	d := xml.NewDecoder(strings.NewReader(text))
	d.CharsetReader = func(_ string, decoded io.Reader) (io.Reader, error) { return decoded, nil }
	top := &element{}
	for at, depth := top, 0; at != nil && depth < deepest && len(at.children) < widest; {
		switch token, _ := d.RawToken(); token := token.(type) {
		case xml.StartElement:
			at, depth = at.enter(token), depth+1
		case xml.EndElement:
			at, depth = at.parent, depth-1
		case xml.CharData:
			at.text = at.text || !blank(string(token))
		case nil:
			return top
		}
	}
	return top
}

func (e *element) enter(start xml.StartElement) *element {
	i := slices.IndexFunc(e.children, func(child *element) bool { return child.name == start.Name })
	if i < 0 {
		i, e.children = len(e.children), append(e.children, &element{name: start.Name, parent: e, spaced: e.spaced})
	}
	child := e.children[i]
	child.count++
	for _, attr := range start.Attr {
		if name := attr.Name.Local; name == "xmlns" || attr.Name.Space == "xmlns" {
			child.spaced = true
		} else if attr.Name.Space == "" && !slices.Contains(child.attributes, name) {
			child.attributes = append(child.attributes, name)
		}
	}
	return child
}

// rowOf returns the outermost element with fields that repeats, or else the outermost with a plain field.
func rowOf(top *element) (row *element) {
	for level := top.children; len(level) > 0; {
		var repeated *element
		var below []*element
		for _, e := range level {
			if e.count > 1 && len(e.children)+len(e.attributes) > 0 && (repeated == nil || e.count > repeated.count) {
				repeated = e
			}
			if row == nil && (slices.ContainsFunc(e.children, func(c *element) bool { return len(c.children)+len(c.attributes) == 0 }) || e.children == nil && e.attributes != nil) {
				row = e
			}
			below = append(below, e.children...)
		}
		if level = below; repeated != nil {
			return repeated
		}
	}
	if row != nil && len(row.children) == 1 && row.children[0].count > 1 { // a list of plain values
		return row.children[0]
	}
	return row
}

// step is the XPath from an element's parent to it, whatever its namespace.
func (e *element) step() string {
	if e.spaced {
		return "*[local-name()='" + e.name.Local + "']"
	}
	return e.name.Local
}

func (e *element) path() string {
	if e.parent == nil {
		return ""
	}
	return e.parent.path() + "/" + e.step()
}

// guessXML reports false if the sample has no elements with fields.
func (p *Preview) guessXML(s sample) bool {
	row := rowOf(outline(s.text))
	if row == nil {
		return false
	}
	p.notes = nil // the document names its own encoding
	p.note("Each %s element is taken to be a row. The XML extractors give only strings.", row.name.Local)
	for _, child := range row.children {
		if child.count > row.count {
			p.note("A row has several %s elements, and its column holds only one of them.", child.name.Local)
		}
	}
	var paths []any
	add := func(path, name string) {
		for slices.ContainsFunc(p.columns, func(c format.Column) bool { return c.Name == name }) {
			name += "_"
		}
		p.columns, paths = append(p.columns, format.Column{Name: name, Type: types.String}), append(paths, []any{path, name})
	}
	// Only the extractor that holds the whole document sees attributes.
	if row.children != nil && (row.attributes == nil || !s.whole) {
		if row.attributes != nil {
			p.note("The attributes, such as %s, are left out: they need XmlDomExtractor, which holds the whole file in memory.", diag.Quote(row.attributes[0]))
		}
		for _, child := range row.children {
			add(xmldoc.FullName(child.name), child.name.Local)
		}
		p.extractor, p.args = samples+"Xml.XmlExtractor", []argument{{"rowPath", xmldoc.FullName(row.name)}, {"columnPaths", paths}}
		return true
	}
	for _, name := range row.attributes {
		add("@"+name, name)
	}
	for _, child := range row.children {
		add(child.step(), child.name.Local)
	}
	if row.children == nil && (row.text || row.attributes == nil) {
		add(".", row.name.Local)
	}
	p.extractor, p.args = samples+"Xml.XmlDomExtractor", []argument{{"rowPath", row.path()}, {"columnPaths", paths}}
	return true
}
