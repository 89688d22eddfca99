// Package xmldoc is what the XML formats and functions share: a checking
// reader, a tree, XPath on it, and inner XML as .NET prints it.
//
// The reader is our own because encoding/xml allocates for each name and token,
// which makes it ten times as slow. The tests hold the two to the same tokens.
//
// A DTD is skipped, and only XML's own five entities and character references
// are expanded. So no text reaches a file or the network, or grows when read.
package xmldoc

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/usql/usql/lang/diag"
	"github.com/usql/usql/runtime/format/transcode"
)

// The limits of what is held at once: a whole document, or one row of a stream.
const (
	MaxDepth = 1000
	MaxBytes = 256 << 20
	MaxNodes = 1 << 24

	maxName       = 1 << 16 // in bytes
	maxNames      = 1 << 20 // different ones
	maxAttributes = 1 << 16 // of one element
)

// Problem is what is wrong with some XML or a path, and what to do about it.
type Problem struct {
	Line         int64 // 0 for a path
	Message, Fix string
}

func (p *Problem) Error() string { return p.Message }

// Token is a kind of piece of XML.
type Token uint8

// The tokens. An <element/> is a StartTag and then an EndTag.
const (
	StartTag Token = iota + 1
	EndTag
	Text
	CDATA
	Comment
	Instruction
	DTD
)

// Attribute is one of a start tag's.
type Attribute struct{ Name, Value []byte }

// Reader gives the tokens of well-formed XML, which may have several root
// elements. Its errors are a *Problem, io.EOF, or those of the input.
type Reader struct {
	// The parts of the latest token, valid until the next. A name has its prefix.
	// Text and values have their references resolved, and LF for every line end.
	Name       []byte // of a tag, or an instruction's target
	Attributes []Attribute
	Text       []byte

	input
	// keepsLayout leaves tabs and line ends in attributes, as .NET's XmlDocument does. The standard makes them spaces.
	keepsLayout bool
	decoded     []byte
	open        []byte // the names of the open elements,
	openStarts  []int  // and where each starts
	roots       int
	closing     bool // the latest token is the start of an <element/>
	empty       bool // it is the end of one
}

// NewReader reads a file in the encoding that its byte order mark or else its declaration names.
// What it reads between two calls of Forget may have limit bytes.
func NewReader(file io.Reader, limit int) *Reader {
	r := &Reader{input: input{limit: limit, line: 1}}
	r.source, r.err = decode(file)
	return r
}

// NewTextReader reads text that is already decoded.
func NewTextReader(text string) *Reader {
	r := &Reader{}
	r.reset(text)
	return r
}

// reset starts on a text, with the memory of the last.
func (r *Reader) reset(text string) {
	*r = Reader{
		input:      input{source: strings.NewReader(text), text: r.text[:0], limit: MaxBytes, line: 1},
		Attributes: r.Attributes, decoded: r.decoded, open: r.open[:0], openStarts: r.openStarts[:0],
	}
}

// Forget says that what has been read is no longer held, so that it does not count towards the limit.
func (r *Reader) Forget() { r.forgotten = r.offset + int64(r.at) }

// Line returns the line on which the latest token starts.
func (r *Reader) Line() int64 { return r.lineAt(r.start) }

// Depth returns the number of open elements.
func (r *Reader) Depth() int { return len(r.openStarts) }

// Next moves to the next token.
func (r *Reader) Next() (Token, error) {
	if r.empty = r.closing; r.closing {
		r.closing = false
		r.leave()
		return EndTag, nil
	}
	for {
		r.start = r.at
		token, size, err := r.scan(r.text[r.at:])
		if size > 0 || err != nil {
			r.at += size
			return token, err
		} else if err := r.more(); err != nil {
			return 0, r.explain(err)
		}
	}
}

// PlainContent is a short cut after a StartTag. If the element is at hand and holds only text
// that has no escapes and needs none, it moves past its EndTag and returns that text.
func (r *Reader) PlainContent() (text []byte, ok bool) {
	rest := r.text[r.at:]
	n := plainLength(rest)
	if r.closing || !r.startsWithEndTag(rest[n:]) {
		return nil, false
	}
	r.at += n + len(r.innermost()) + len("</>")
	r.leave()
	return rest[:n], true
}

func (r *Reader) innermost() []byte { return r.open[r.openStarts[len(r.openStarts)-1]:] }

func (r *Reader) enter(name []byte) error {
	if len(r.openStarts) == 0 {
		r.roots++
	} else if len(r.openStarts) == MaxDepth {
		return r.problem("flatten the data where it is made", "the XML is nested deeper than the limit of %d levels", MaxDepth)
	}
	r.openStarts, r.open = append(r.openStarts, len(r.open)), append(r.open, name...)
	return nil
}

func (r *Reader) leave() {
	last := len(r.openStarts) - 1
	r.open, r.openStarts = r.open[:r.openStarts[last]], r.openStarts[:last]
}

// Local returns a name without its prefix.
func Local(name []byte) []byte {
	_, local := splitName(name)
	return local
}

func splitName(name []byte) (prefix, local []byte) {
	for i := 1; i < len(name)-1; i++ {
		if name[i] == ':' {
			return name[:i], name[i+1:]
		}
	}
	return nil, name
}

func (r *Reader) problem(fix, format string, args ...any) *Problem {
	return &Problem{r.Line(), fmt.Sprintf(format, args...), fix}
}

// invalid blames the place in the latest token at which rest starts.
func (r *Reader) invalid(rest []byte, fix, format string, args ...any) *Problem {
	return &Problem{r.lineAt(cap(r.text) - cap(rest)), "invalid XML: " + fmt.Sprintf(format, args...), fix}
}

func excerpt(text []byte) string {
	return diag.Quote(string(bytes.ToValidUTF8(text[:min(len(text), 256)], nil)))
}

const truncated = "it may be truncated; get a whole copy"

// explain is for what has kept the input from giving more.
func (r *Reader) explain(err error) error {
	end := r.text[len(r.text):]
	if invalid, ok := errors.AsType[*transcode.InvalidByte](err); ok {
		return r.invalid(end, `save the file as UTF-8, or name its encoding in the first line, as in <?xml version="1.0" encoding="windows-1252"?>`,
			"byte 0x%02X is not valid in the file's encoding", invalid.Value)
	} else if character, ok := errors.AsType[forbidden](err); ok {
		return r.invalid(end, "remove it; if the file is UTF-16, it needs a byte order mark", "%v", character)
	}
	switch {
	case err == errTooLong:
		return r.problem("XmlExtractor holds one row at a time, and the others a whole document; split the data",
			"the XML to hold at once is longer than the limit of %d MiB", r.limit>>20)
	case err != io.EOF:
	case r.at < len(r.text):
		return r.invalid(end, truncated, "it ends in the middle of %s", excerpt(r.text[r.at:]))
	case r.Depth() > 0:
		return r.problem(truncated, "the XML ends before the element %s is closed", excerpt(r.innermost()))
	case r.roots == 0 && r.offset+int64(r.at) > 0:
		return r.problem(truncated, "the XML has no element")
	}
	return err
}
