package jsondoc

import (
	"bytes"
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/usql/usql/lang/diag"
)

// Problem is what is wrong with a text or a value, and what to do about it.
type Problem struct{ Message, Fix string }

func (p *Problem) Error() string { return p.Message }

func problem(fix, format string, args ...any) *Problem {
	return &Problem{fmt.Sprintf(format, args...), fix}
}

// excerpt quotes the start of a text that may be very long.
func excerpt(text []byte) string { return diag.Quote(string(text[:min(len(text), 256)])) }

// ParseAll resets d to a text that is one value, whose ID is 0.
func (d *Document) ParseAll(text []byte) *Problem {
	d.Reset(bytes.TrimPrefix(text, []byte("\uFEFF")))
	start := d.SkipSpace(0)
	id, end := d.Parse(start)
	if id == None {
		return d.Explain(start, end)
	}
	if end = d.SkipSpace(end); end < len(d.Text) {
		return problem("put several values in an array", "text follows the JSON value: %s", excerpt(d.Text[end:]))
	}
	return nil
}

// Explain says why the latest Parse, which began at start, stopped at stop.
func (d *Document) Explain(start, stop int) *Problem {
	text := d.Text
	switch r, size := utf8.DecodeRune(text[stop:]); {
	case d.passed == depthLimit:
		return problem("flatten the data where it is made", "the JSON is nested deeper than the limit of %d levels", MaxDepth)
	case d.passed == valueLimit:
		return problem("save the data as JSON lines, with an object for each row", "the JSON value holds more than the limit of %d values", MaxValues)
	case stop == len(text):
		return problem("it may be truncated; get a whole copy", "the JSON ends in the middle of a value: %s", excerpt(text[start:]))
	case bytes.HasPrefix(text[stop:], []byte("\x1f\x8b")):
		return problem("end the file's name in .gz", "this is gzip, not JSON")
	case r == 0:
		return problem("check that the file is whole; UTF-16 needs a byte order mark, or encoding: Encoding.Unicode", "invalid JSON: a zero byte")
	case r == utf8.RuneError && size == 1:
		return problem(`save the file as UTF-8, or use Extractors.Json(encoding: Encoding.GetEncoding("Windows-1252"))`,
			"byte 0x%02X is not valid UTF-8", text[stop])
	}
	const before, after = 24, 12
	near := bytes.ToValidUTF8(text[max(start, stop-before):min(len(text), stop+after)], nil)
	fix := "correct the JSON there"
	if !d.JsonNet && strings.IndexByte("/'}]", text[stop]) >= 0 {
		fix += "; it has no comments, single quotes or trailing commas, though JsonExtractor reads them"
	}
	return problem(fix, "invalid JSON: %s, near %s", complaint(text[start:], stop-start), excerpt(near))
}

// complaint returns jsontext's words for the byte at a position, unless it stops before that.
func complaint(text []byte, at int) string {
	const longestEscape = len(`\u0000`)
	decoder := jsontext.NewDecoder(bytes.NewBuffer(text), jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
	_, err := decoder.ReadValue()
	if wrong, ok := errors.AsType[*jsontext.SyntacticError](err); ok && int(wrong.ByteOffset) > at-longestEscape {
		return wrong.Err.Error()
	}
	r, _ := utf8.DecodeRune(text[at:])
	return fmt.Sprintf("invalid character %q", r)
}
