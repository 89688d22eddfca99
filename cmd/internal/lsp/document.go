package lsp

import (
	"net/url"
	"path/filepath"
	"strings"
	"unicode/utf16"

	"github.com/usql/usql/lang/diag"
)

// document is one version of an open script. It never changes.
type document struct {
	*diag.Source
	uri     string
	version int
}

func newDocument(uri string, version int, text string) *document {
	name := uri
	if path := pathOf(uri); path != "" {
		name = filepath.Base(path)
	}
	return &document{&diag.Source{Name: name, Text: text}, uri, version}
}

// offset finds a position. One past the end of its line, or of the text, is at that end.
func (d *document) offset(p position) int {
	number := min(p.Line, len(d.Text)+1) + 1
	line, units := d.Line(number), 0
	for i, r := range line {
		if units += utf16.RuneLen(r); units > p.Character {
			return d.LineStart(number) + i
		}
	}
	return d.LineStart(number) + len(line)
}

func (d *document) position(offset int) position {
	line, _ := d.Position(offset)
	p := position{Line: line - 1}
	for _, r := range d.Text[d.LineStart(line):min(offset, len(d.Text))] {
		p.Character += utf16.RuneLen(r)
	}
	return p
}

func (d *document) rangeOf(start, end int) textRange {
	return textRange{d.position(start), d.position(end)}
}

// changed returns the document with a range replaced, or all of it if that is nil.
func (d *document) changed(version int, replaced *textRange, text string) *document {
	if replaced != nil {
		start := d.offset(replaced.Start)
		text = d.Text[:start] + text + d.Text[max(start, d.offset(replaced.End)):]
	}
	return newDocument(d.uri, version, text)
}

// pathOf gives the file that a URI names, or "" if it names none.
func pathOf(uri string) string {
	u, err := url.Parse(strings.Replace(uri, "%24/", "$/", 1)) // url refuses the escape in a host, as in file://wsl%24/Ubuntu
	if err != nil || u.Scheme != "file" {
		return ""
	}
	if u.Host != "" && u.Host != "localhost" {
		return filepath.FromSlash("//" + u.Host + u.Path)
	}
	if rest := strings.TrimPrefix(u.Path, "/"); filepath.VolumeName(rest) != "" { // as in /c:/scripts
		return filepath.FromSlash(rest)
	}
	return filepath.FromSlash(u.Path)
}
