// Package xmldoc is what the XML formats and functions share: a checking reader
// over encoding/xml, a tree, XPath on it, and inner XML as .NET prints it.
//
// A DTD is skipped, and only XML's own five entities and character references
// are expanded. So no text reaches a file or the network, or grows when read.
package xmldoc

import (
	"bufio"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/usql/usql/lang/diag"
	"github.com/usql/usql/lang/value"
	"github.com/usql/usql/runtime/format/transcode"
)

// The limits of what is held at once: a whole document, or one row of a stream.
const (
	MaxDepth = 1000
	MaxBytes = 256 << 20
	MaxNodes = 1 << 24
)

// Problem is what is wrong with some XML or a path, and what to do about it.
type Problem struct {
	Line         int64 // 0 for a path
	Message, Fix string
}

func (p *Problem) Error() string { return p.Message }

// Reader gives the tokens of well-formed XML, which may have several root
// elements. Its errors are a *Problem, io.EOF, or those of the input.
type Reader struct {
	decoder *xml.Decoder
	source  source
	open    []xml.Name
	roots   int
	line    int64 // on which the latest token starts
	empty   bool  // the latest token is the end of an <element/>
}

// NewReader reads a file in the encoding that its byte order mark or else its declaration names.
func NewReader(file io.Reader) *Reader {
	buffered := bufio.NewReaderSize(file, 32<<10)
	head, _ := buffered.Peek(4) // an error comes again
	encoding, mark := transcode.ByteOrderMark(head, value.UTF8)
	_, _ = buffered.Discard(mark)
	if encoding != value.UTF8 {
		buffered = bufio.NewReader(transcode.NewReader(buffered, encoding))
	}
	return newReader(buffered, mark > 0)
}

func newReader(input byteStream, decoded bool) *Reader {
	r := &Reader{source: source{byteStream: input, decoded: decoded, left: MaxBytes}}
	r.decoder = xml.NewDecoder(&r.source)
	r.decoder.CharsetReader = r.source.declare
	return r
}

type byteStream interface {
	io.Reader
	io.ByteReader
}

// source is the decoder's input, which it takes a byte at a time.
type source struct {
	byteStream
	decoded bool // a declared encoding no longer counts
	left    int
	last    byte
}

var errTooLong = errors.New("too long")

func (s *source) ReadByte() (_ byte, err error) {
	if s.left--; s.left < 0 {
		return 0, errTooLong
	}
	s.last, err = s.byteStream.ReadByte()
	return s.last, err
}

// declare switches to the encoding that the declaration names.
func (s *source) declare(name string, _ io.Reader) (io.Reader, error) {
	if s.decoded {
		return s, nil
	}
	encoding, err := value.EncodingByName(name)
	if err != nil {
		return nil, &Problem{1, "the encoding " + diag.Quote(name) + " is not known", "save the file as UTF-8"}
	}
	// The declaration was just read as single bytes, so one of UTF-16 is left from before the text was saved.
	if s.decoded = true; len(encoding.Encode(nil, "a")) == 1 {
		s.byteStream = bufio.NewReader(transcode.NewReader(s.byteStream, encoding))
	}
	return s, nil
}

// Forget says that what has been read is no longer held, so that it does not count towards MaxBytes.
func (r *Reader) Forget() { r.source.left = MaxBytes }

// Line returns the line on which the latest token starts.
func (r *Reader) Line() int64 { return r.line }

// Depth returns the number of open elements.
func (r *Reader) Depth() int { return len(r.open) }

// Next returns a token that is valid until the next. The Space of a name is its prefix.
func (r *Reader) Next() (xml.Token, error) {
	line, _ := r.decoder.InputPos()
	before := r.decoder.InputOffset()
	token, err := r.decoder.RawToken()
	if r.line = int64(line); err != nil {
		return nil, r.explain(err)
	}
	switch t := token.(type) {
	case xml.StartElement:
		if len(r.open) == 0 {
			r.roots++
		}
		if r.open = append(r.open, t.Name); len(r.open) > MaxDepth {
			return nil, r.problem("flatten the data where it is made", "the XML is nested deeper than the limit of %d levels", MaxDepth)
		}
	case xml.EndElement:
		if len(r.open) == 0 {
			return nil, r.problem("remove it", "invalid XML: the end tag %s closes nothing", diag.Quote(FullName(t.Name)))
		} else if open := r.open[len(r.open)-1]; open != t.Name {
			return nil, r.problem("close each element before the one around it", "invalid XML: the element %s is closed by %s",
				diag.Quote(FullName(open)), diag.Quote(FullName(t.Name)))
		}
		r.open, r.empty = r.open[:len(r.open)-1], r.decoder.InputOffset() == before
	case xml.CharData:
		if len(r.open) == 0 && !isSpace(t) {
			return nil, r.problem("check that this is XML, and remove the text", "invalid XML: text outside the root element: %s",
				diag.Quote(strings.TrimSpace(string(t[:min(len(t), 256)]))))
		}
	}
	return token, nil
}

// isCDATA reports whether the latest text was a CDATA section. Other text ends only when the decoder sees a <.
func (r *Reader) isCDATA() bool { return r.source.last == '>' }

func isSpace(text []byte) bool {
	for _, c := range text {
		if c > ' ' {
			return false
		}
	}
	return true
}

// FullName returns a name as it is written.
func FullName(name xml.Name) string {
	if name.Space == "" {
		return name.Local
	}
	return name.Space + ":" + name.Local
}

func (r *Reader) problem(fix, format string, args ...any) *Problem {
	return &Problem{r.line, fmt.Sprintf(format, args...), fix}
}

const truncated = "it may be truncated; get a whole copy"

func (r *Reader) explain(err error) error {
	if problem, ok := errors.AsType[*Problem](err); ok {
		return problem
	}
	line, _ := r.decoder.InputPos()
	switch invalid, isInvalid := errors.AsType[*transcode.InvalidByte](err); {
	case err == io.EOF && len(r.open) > 0:
		return r.problem(truncated, "the XML ends before the element %s is closed", diag.Quote(FullName(r.open[len(r.open)-1])))
	case err == io.EOF && r.roots == 0 && r.decoder.InputOffset() > 0:
		return r.problem(truncated, "the XML has no element")
	case err == errTooLong:
		return r.problem("XmlExtractor holds one row at a time, and the others a whole document; split the data",
			"the XML to hold at once is longer than the limit of %d MiB", MaxBytes>>20)
	case isInvalid:
		return &Problem{int64(line), fmt.Sprintf("byte 0x%02X is not valid in the file's encoding", invalid.Value), "check the encoding in the first line"}
	case strings.HasPrefix(err.Error(), "xml: "): // an unsupported version
		return r.problem(`declare version="1.0"`, "invalid XML: %s", diag.Quote(err.Error()[len("xml: "):]))
	}
	if syntax, ok := errors.AsType[*xml.SyntaxError](err); ok {
		return &Problem{int64(line), "invalid XML: " + printable(syntax.Msg), adviceFor(syntax.Msg)}
	}
	return err
}

// printable shortens a message that quotes the input, and takes its control characters out.
func printable(message string) string {
	return strings.Trim(fmt.Sprintf("%q", message[:min(len(message), 120)]), `"`)
}

func adviceFor(message string) string {
	switch {
	case strings.Contains(message, "EOF"):
		return truncated
	case strings.Contains(message, "entity"):
		return "write & as &amp;, and other characters as themselves or as &#160;; entities that a DTD declares are never expanded"
	case strings.Contains(message, "UTF-8"):
		return `save the file as UTF-8, or name its encoding in the first line, as in <?xml version="1.0" encoding="windows-1252"?>`
	}
	return "correct the XML there"
}
