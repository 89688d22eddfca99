package excel

import (
	"bufio"
	"bytes"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"unicode/utf8"
)

// tags streams a large part, a tag at a time. It keeps no stack of elements.
// encoding/xml would allocate for each name and attribute, so it gets only the text that has escapes.
type tags struct {
	part    io.Reader
	scanner *bufio.Scanner
	value   []byte

	// The latest tag. Its bytes are valid until the next.
	before      []byte // the text that leads up to it
	name        []byte // without its prefix
	attributes  []byte
	opens, ends bool // both for <a/>, and neither for a comment or the like
}

func (a *archive) stream(name string) (*tags, error) {
	part, _, err := a.open(name)
	t := &tags{part: part, scanner: bufio.NewScanner(part)}
	t.scanner.Buffer(make([]byte, 32<<10), tokenLimit)
	t.scanner.Split(t.split)
	return t, err
}

var (
	errLongText = fmt.Errorf("a tag or a text is longer than the limit of %d MiB", tokenLimit>>20)
	errBadTag   = errors.New("a tag is not valid XML")
)

// split takes the next tag, with the text before it, if data has all of it.
func (t *tags) split(data []byte, _ bool) (int, []byte, error) {
	start := 0
	for start < len(data) && data[start] != '<' {
		start++
	}
	tag := data[start:]
	if len(tag) > 1 && (tag[1] == '!' || tag[1] == '?') {
		return t.splitMarkup(data, start)
	}
	nameStart, nameEnd := 1, 0
	for i := 1; i < len(tag); i++ {
		switch c := tag[i]; {
		case c > '>':
		case c == '>':
			closing, empty := tag[1] == '/', tag[i-1] == '/'
			if nameEnd == 0 {
				nameEnd = i
			}
			t.before, t.name, t.attributes = data[:start], tag[nameStart:nameEnd], tag[nameEnd:i]
			t.opens, t.ends = !closing, closing || empty
			return start + i + 1, tag, nil
		case c == '"' || c == '\'':
			for i++; i < len(tag) && tag[i] != c; {
				i++
			}
		case c == '<':
			return 0, nil, errBadTag
		case nameEnd != 0:
		case c == ':' || c == '/' && i == 1:
			nameStart = i + 1
		case c <= ' ' || c == '/':
			nameEnd = i
		}
	}
	return 0, nil, nil
}

// splitMarkup takes a comment, a declaration or a CDATA section, which counts as text.
func (t *tags) splitMarkup(data []byte, start int) (int, []byte, error) {
	markup, closer := data[start:], "?>"
	switch {
	case bytes.HasPrefix(markup, []byte("<!--")):
		closer = "-->"
	case bytes.HasPrefix(markup, []byte("<![CDATA[")):
		closer = "]]>"
	case markup[1] == '!' && len(markup) >= len("<![CDATA["):
		return 0, nil, errors.New("it has a DTD, which no workbook may")
	}
	end := bytes.Index(markup, []byte(closer))
	if end < 0 {
		return 0, nil, nil
	}
	end += start + len(closer)
	if t.before, t.name, t.opens, t.ends = data[:start], nil, false, false; closer == "]]>" {
		t.before = data[:end]
	}
	return end, markup, nil
}

// next moves to the next tag. An <a/> comes twice: as a start, and then as only an end.
func (t *tags) next() error {
	if t.opens && t.ends {
		t.before, t.opens = nil, false
		return nil
	} else if t.scanner.Scan() {
		return nil
	}
	switch err := t.scanner.Err(); err {
	case nil:
		return io.ErrUnexpectedEOF
	case bufio.ErrTooLong:
		return errLongText
	default:
		return err
	}
}

func (t *tags) isEndOf(name string) bool { return t.ends && !t.opens && string(t.name) == name }

// nextStart moves to the next element with a name, or returns io.EOF at the end of the one that holds such.
func (t *tags) nextStart(name, holder string) error {
	for {
		if err := t.next(); err != nil || t.opens && string(t.name) == name {
			return err
		} else if t.isEndOf(holder) {
			return io.EOF
		}
	}
}

// attribute returns the value of an attribute with a one-letter name, as all that matter have.
func (t *tags) attribute(name byte) []byte {
	for list, letter, i := t.attributes, byte(0), 1; i < len(list); i++ {
		switch c := list[i]; {
		case c == '"' || c == '\'':
			start := i + 1
			for i = start; i < len(list) && list[i] != c; {
				i++
			}
			if letter == name {
				return list[start:i]
			}
		case c <= ' ' || c == '=':
		case list[i-1] <= ' ':
			letter = c
		default:
			letter = 0
		}
	}
	return nil
}

// content reads to the end of a cell or a shared string, and returns its text,
// which is valid until the next call. Phonetic hints are left out.
func (t *tags) content(holder string) (text []byte, formula bool, err error) {
	t.value = t.value[:0]
	for inText, inHint := false, false; len(t.value) <= tokenLimit; {
		if err = t.next(); err == nil && inText && !inHint {
			t.value, err = appendText(t.value, t.before)
		}
		switch name := t.name; {
		case err != nil:
			return nil, false, err
		case t.opens:
			inText = string(name) == "v" || string(name) == "t"
			inHint, formula = inHint || string(name) == "rPh", formula || string(name) == "f"
		case t.isEndOf(holder):
			return t.value, formula, nil
		case t.ends:
			inText, inHint = false, inHint && string(name) != "rPh"
		}
	}
	return nil, false, errLongText
}

// appendText appends what some of XML's text stands for.
func appendText(dst, text []byte) ([]byte, error) {
	plain := true
	for _, c := range text {
		plain = plain && c != '&' && c != '<' && c != '\r'
	}
	if plain && utf8.Valid(text) {
		return append(dst, text...), nil
	}
	for decoder := xml.NewDecoder(bytes.NewReader(text)); ; {
		token, err := decoder.RawToken()
		if err == io.EOF {
			return dst, nil
		} else if err != nil {
			return dst, err
		}
		piece, _ := token.(xml.CharData)
		dst = append(dst, piece...)
	}
}

// finish reads the rest of the part, so that its checksum is checked.
func (t *tags) finish() error {
	if err := t.scanner.Err(); err != nil {
		return err
	}
	_, err := io.Copy(io.Discard, t.part)
	return err
}
