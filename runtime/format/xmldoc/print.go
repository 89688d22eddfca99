package xmldoc

import (
	"encoding/xml"
	"strings"
	"unsafe"
)

// AppendEscaped appends text as the content of an element.
func AppendEscaped(dst []byte, text string) []byte { return appendEscaped(dst, text, false) }

func appendEscaped(dst []byte, text string, inAttribute bool) []byte {
	start := 0
	for i := 0; i < len(text); i++ {
		if !inAttribute {
			if i += plainLength(unsafe.Slice(unsafe.StringData(text[i:]), len(text)-i)); i == len(text) {
				break
			}
		}
		var escape string
		switch c := text[i]; {
		case c > '>':
			continue
		case c == '&':
			escape = "&amp;"
		case c == '<':
			escape = "&lt;"
		case c == '>':
			escape = "&gt;"
		case c == '\r': // which a reader would turn into a line feed
			escape = "&#xD;"
		case inAttribute && c == '"':
			escape = "&quot;"
		case inAttribute && c == '\n':
			escape = "&#xA;"
		default:
			continue
		}
		dst, start = append(append(dst, text[start:i]...), escape...), i+1
	}
	return append(dst, text[start:]...)
}

// IsName reports whether an element without a namespace can have a name.
func IsName(name string) bool {
	token, _ := xml.NewDecoder(strings.NewReader("<" + name + "/>")).RawToken()
	start, ok := token.(xml.StartElement)
	return ok && start.Name.Local == name && !strings.Contains(name, ":")
}

// appendInnerXML appends what .NET's XmlNode.InnerXml gives: the markup inside
// an element, the escaped value of an attribute, and nothing for other nodes.
// It fails if that is longer than MaxBytes.
func (d *Document) appendInnerXML(dst []byte, id ID) ([]byte, error) {
	p := printer{Document: d, out: dst, most: len(dst) + MaxBytes}
	if d.isAttribute(id) {
		p.out = AppendEscaped(dst, d.ownText(id))
	}
	if p.children(id); len(p.out) > p.most {
		return dst, &Problem{d.Line(id), "the inner XML is longer than the limit of 256 MiB", "select smaller elements"}
	}
	return p.out, nil
}

type printer struct {
	*Document
	out      []byte
	most     int
	declared map[string]string // the namespaces of the prefixes, in what has been printed
	shadowed []name            // what they were outside the open elements
}

func (p *printer) write(parts ...string) {
	for _, part := range parts {
		p.out = append(p.out, part...)
	}
}

func (p *printer) children(parent ID) {
	for id := p.nodes[parent].first; id != none && len(p.out) <= p.most; id = p.nodes[id].next {
		switch text := p.ownText(id); p.nodes[id].kind {
		case elementNode:
			p.element(id)
		case textNode:
			p.out = AppendEscaped(p.out, text)
		case cdataNode:
			p.write("<![CDATA[", text, "]]>")
		case commentNode:
			p.write("<!--", text, "-->")
		default:
			p.write("<?", p.nameOf(id).local, " ", text, "?>")
		}
	}
}

func (p *printer) element(id ID) {
	outer := len(p.shadowed)
	p.name("<", p.nameOf(id))
	for a := id + 1; p.isAttribute(a); a++ {
		n := p.nameOf(a)
		p.attribute(n, p.ownText(a))
		if n.prefix == "xmlns" {
			p.declare(n.local, p.ownText(a))
		} else if p.nodes[a].kind == declarationNode {
			p.declare("", p.ownText(a))
		}
	}
	if !p.fragment {
		p.addDeclaration(p.nameOf(id))
		for a := id + 1; p.isAttribute(a); a++ {
			if n := p.nameOf(a); n.namespace != "" {
				p.addDeclaration(n)
			}
		}
	}
	if p.nodes[id].empty || p.fragment && p.nodes[id].first == none {
		p.write(" />")
	} else {
		p.write(">")
		p.children(id)
		p.name("</", p.nameOf(id))
		p.write(">")
	}
	for ; len(p.shadowed) > outer; p.shadowed = p.shadowed[:len(p.shadowed)-1] {
		was := p.shadowed[len(p.shadowed)-1]
		p.declared[was.prefix] = was.namespace
	}
}

func (p *printer) name(before string, n name) {
	if p.write(before); n.prefix != "" {
		p.write(n.prefix, ":")
	}
	p.write(n.local)
}

func (p *printer) attribute(n name, text string) {
	p.name(" ", n)
	p.out = append(appendEscaped(append(p.out, `="`...), text, true), '"')
}

func (p *printer) declare(prefix, namespace string) {
	if p.declared == nil {
		p.declared = map[string]string{}
	}
	p.shadowed = append(p.shadowed, name{prefix: prefix, namespace: p.declared[prefix]})
	p.declared[prefix] = namespace
}

// addDeclaration repeats the declaration of a name's prefix, if that is outside what is printed.
func (p *printer) addDeclaration(n name) {
	if n.prefix == "xml" || p.declared[n.prefix] == n.namespace {
		return
	}
	if p.declare(n.prefix, n.namespace); n.prefix == "" {
		p.attribute(name{local: "xmlns"}, n.namespace)
	} else {
		p.attribute(name{prefix: "xmlns", local: n.prefix}, n.namespace)
	}
}
