package preview

import (
	"slices"
	"strings"

	"github.com/usql/usql/lang/diag"
	"github.com/usql/usql/lang/types"
	"github.com/usql/usql/runtime/format"
	"github.com/usql/usql/runtime/format/xmldoc"
)

// element stands for all the elements at one path of a document.
type element struct {
	name, local string // with any prefix, and without
	parent      *element
	children    []*element
	attributes  []string // those in no namespace
	count       int
	text        bool // one has some of its own
	spaced      bool // it or an ancestor declares a namespace
}

// outline reads as much of a document as there is, under an element of no name.
func outline(text string) *element {
	const deepest, widest = 50, 1000
	r, top := xmldoc.NewTextReader(text), &element{}
	for at := top; r.Depth() < deepest && len(at.children) < widest && len(at.attributes) < widest; {
		switch token, err := r.Next(); {
		case err != nil:
			return top
		case token == xmldoc.StartTag:
			at = at.enter(string(r.Name), r.Attributes[:min(len(r.Attributes), widest)])
		case token == xmldoc.EndTag:
			at = at.parent
		case token == xmldoc.Text || token == xmldoc.CDATA:
			at.text = at.text || !blank(string(r.Text))
		}
	}
	return top
}

func (e *element) enter(name string, attributes []xmldoc.Attribute) *element {
	i := slices.IndexFunc(e.children, func(child *element) bool { return child.name == name })
	if i < 0 {
		i, e.children = len(e.children), append(e.children, &element{name: name, local: string(xmldoc.Local([]byte(name))), parent: e, spaced: e.spaced})
	}
	child := e.children[i]
	child.count++
	for _, attribute := range attributes {
		if name, _, prefixed := strings.Cut(string(attribute.Name), ":"); name == "xmlns" {
			child.spaced = true
		} else if !prefixed && !slices.Contains(child.attributes, name) {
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
		return "*[local-name()='" + e.local + "']"
	}
	return e.local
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
	p.note("Each %s element is taken to be a row. The XML extractors give only strings.", row.local)
	for _, child := range row.children {
		if child.count > row.count {
			p.note("A row has several %s elements, and its column holds only one of them.", child.local)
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
			add(child.name, child.local)
		}
		p.extractor, p.args = samples+"Xml.XmlExtractor", []argument{{"rowPath", row.name}, {"columnPaths", paths}}
		return true
	}
	for _, name := range row.attributes {
		add("@"+name, name)
	}
	for _, child := range row.children {
		add(child.step(), child.local)
	}
	if row.children == nil && (row.text || row.attributes == nil) {
		add(".", row.local)
	}
	p.extractor, p.args = samples+"Xml.XmlDomExtractor", []argument{{"rowPath", row.path()}, {"columnPaths", paths}}
	return true
}
