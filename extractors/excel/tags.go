package excel

import (
	"errors"
	"fmt"
	"io"

	"github.com/usql/usql/runtime/format/xmldoc"
)

// tags streams a part, a tag at a time. Prefixes do not count.
type tags struct {
	*xmldoc.Reader
	part  io.Reader
	local []byte // the latest tag's name
	value []byte
	saved bool // the latest content had an element for its text, if only an empty one
}

func newTags(part io.Reader) *tags {
	return &tags{Reader: xmldoc.NewReader(part, tokenLimit), part: part}
}

var (
	errLongText = fmt.Errorf("a text is longer than the limit of %d MiB", tokenLimit>>20)
	errDTD      = errors.New("it has a DTD, which no workbook may")
)

// next moves to the next token, of which there must be one.
func (t *tags) next() (xmldoc.Token, error) {
	t.Forget()
	token, err := t.Next()
	switch {
	case err == io.EOF:
		return 0, io.ErrUnexpectedEOF
	case token == xmldoc.DTD:
		return 0, errDTD
	case token == xmldoc.StartTag || token == xmldoc.EndTag:
		t.local = xmldoc.Local(t.Name)
	}
	return token, err
}

// nextStart moves to the next element with a name, or returns io.EOF at the end of the one that holds such.
func (t *tags) nextStart(name, holder string) error {
	for {
		if token, err := t.next(); err != nil || token == xmldoc.StartTag && string(t.local) == name {
			return err
		} else if token == xmldoc.EndTag && string(t.local) == holder {
			return io.EOF
		}
	}
}

// attribute returns the value of the one that is written with a name.
func (t *tags) attribute(name string) []byte {
	for i := range t.Attributes {
		if a := &t.Attributes[i]; string(a.Name) == name {
			return a.Value
		}
	}
	return nil
}

// content reads to the end of the cell or shared string that has just started, and
// returns its text, which is valid until the next call. Phonetic hints are left out.
func (t *tags) content() (text []byte, formula bool, err error) {
	t.value, t.saved = t.value[:0], false
	for depth, inText, inHint := t.Depth(), false, false; t.Depth() >= depth; {
		token, err := t.next()
		switch {
		case err != nil:
			return nil, false, err
		case len(t.value) > tokenLimit:
			return nil, false, errLongText
		case token == xmldoc.EndTag:
			inText, inHint = false, inHint && string(t.local) != "rPh"
		case token == xmldoc.StartTag:
			inHint, formula = inHint || string(t.local) == "rPh", formula || string(t.local) == "f"
			if inText = !inHint && (string(t.local) == "v" || string(t.local) == "t"); inText {
				plain, whole := t.PlainContent()
				t.value, t.saved, inText = append(t.value, plain...), true, !whole
			}
		case inText && (token == xmldoc.Text || token == xmldoc.CDATA):
			t.value = append(t.value, t.Text...)
		}
	}
	return t.value, formula, nil
}

// walk visits each element, with its parent's name.
func (t *tags) walk(visit func(parent, name string)) error {
	for open := []string{""}; ; {
		switch token, err := t.next(); {
		case err != nil:
			return err
		case token == xmldoc.StartTag:
			open = append(open, string(t.local))
			visit(open[len(open)-2], open[len(open)-1])
		case token == xmldoc.EndTag && t.Depth() == 0:
			return t.finish()
		case token == xmldoc.EndTag:
			open = open[:len(open)-1]
		}
	}
}

// finish reads the rest of the part, so that its checksum is checked.
func (t *tags) finish() error {
	_, err := io.Copy(io.Discard, t.part)
	return err
}
