package text

import (
	"bytes"
	"fmt"
	"slices"
	"strings"

	"github.com/usql/usql/lang/diag"
	"github.com/usql/usql/lang/value"
	"github.com/usql/usql/runtime/vector"
)

// losses count what silent has let pass.
type losses struct {
	rows, lines int64 // dropped, and the lines that they took up
	values      int64 // made null
	firstLine   int64
	firstStart  uint32 // of that row in a part's text
}

func (p *part) noteLoss(rowStart uint32) {
	if p.lost.firstLine == 0 || rowStart < p.lost.firstStart {
		p.lost.firstLine, p.lost.firstStart = p.place(int(rowStart)).Line, rowStart
	}
}

func (l *losses) add(more losses) {
	l.rows, l.lines, l.values = l.rows+more.rows, l.lines+more.lines, l.values+more.values
	if l.firstLine == 0 || more.firstLine != 0 && more.firstLine < l.firstLine {
		l.firstLine = more.firstLine
	}
}

func (l *losses) warning(path string) *diag.Diagnostic {
	dropped := count(l.rows, "row")
	if l.lines > l.rows {
		dropped += " (" + count(l.lines, "line") + ")"
	}
	return diag.DataErrorf(diag.Place{File: path}, "silent dropped %s and made %s null, starting on line %d",
		dropped, count(l.values, "value"), l.firstLine).WithFix("remove silent: true to see what is wrong").AsWarning()
}

func count[N int | int64](n N, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

// excerpt quotes the start of a text that may be very long.
func excerpt(text []byte) string { return diag.Quote(string(text[:min(len(text), 512)])) }

func (p *part) encodingError(at int, invalid byte) error {
	err := diag.DataErrorf(p.place(at), "byte 0x%02X is not valid in the encoding %s", invalid, p.cutter.Encoding.Name())
	switch {
	case p.cutter.Encoding == value.ASCII:
		return err.WithFix(`the file is not ASCII; try encoding: Encoding.UTF8 or Encoding.GetEncoding("Windows-1252")`)
	case p.cutter.Encoding != value.UTF8:
		return err.WithFix("check the encoding argument, and that the file is whole")
	case bytes.HasPrefix(p.text[at-1:], []byte("\x1f\x8b")):
		return err.WithFix("this looks like gzip; end the file's name in .gz")
	case bytes.IndexByte(p.text[p.start:], 0) >= 0:
		return err.WithFix("if this is a text file, it may be UTF-16; try encoding: Encoding.Unicode")
	}
	return err.WithFix(`name the file's encoding, as in encoding: Encoding.GetEncoding("Windows-1252"), or save it as UTF-8`)
}

func (p *part) longRowError(start int) error {
	return diag.DataErrorf(p.place(start), "the row is longer than the limit of %d MiB: %s", p.rowLimit>>20, excerpt(p.text[start:])).
		WithFix("look for a quote that is never closed, and check rowDelimiter")
}

// quoteError blames the field of a row that has bad quoting at a position.
func (p *part) quoteError(r row, at uint32) *diag.Diagnostic {
	c, _ := slices.BinarySearch(p.fieldEnds[r.field:], at)
	field := make([]vector.Span, 1)
	p.locateFields(c, []row{r}, field)
	text := p.text[field[0].Offset:][:field[0].Len]
	name := fmt.Sprintf("field %d", c+1)
	if column := slices.Index(p.fieldOf, c); column >= 0 && p.header == p.named {
		name = "column " + p.columns[column].Name
	}
	place := p.place(int(field[0].Offset))
	const literal = "; if quotes are plain data in this file, use quoting: false"
	if int(at) == len(p.text) {
		return diag.DataErrorf(place, "%s: the quote is never closed: %s", name, excerpt(text)).WithFix("add the closing quote" + literal)
	}
	err := diag.DataErrorf(place, "%s: text follows the closing quote: %s", name, excerpt(text))
	if other := string(p.text[at : at+1]); strings.Contains(commonDelimiters, other) {
		return err.WithFix("%s", delimiterAdvice(other))
	} else if closed := p.place(int(at)).Line; closed > place.Line {
		return err.WithFix("the next quote is on line %d, so this one may lack its closing quote"+literal, closed)
	}
	return err.WithFix(`write a quote inside quotes as ""` + literal)
}

func (p *part) shapeError(r row, end uint32, fields int) *diag.Diagnostic {
	text := p.text[r.start:end]
	place := p.place(int(r.start))
	expected := "the script extracts " + count(p.width, "column")
	if p.header {
		expected = fmt.Sprint("the header has ", p.width)
	}
	found := count(fields, "field")
	if fields > mostFields {
		found = "more than " + count(mostFields, "field")
	}
	err := diag.DataErrorf(place, "the row has %s, but %s: %s", found, expected, excerpt(text))
	if p.listsRejects { // which shows no fix
		return err
	}
	return err.WithFix("%s", p.shapeAdvice(text, fields, place.Line, p.opensData && len(p.rows) == 0 && !p.header))
}

func wideHeaderError(place diag.Place) error {
	return diag.DataErrorf(place, "the header has more than %d fields", mostFields).WithFix("check delimiter and rowDelimiter")
}

// valueError blames a field that does not convert.
func (p *part) valueError(i, c int) *diag.Diagnostic {
	rows, column := p.rows[i:i+1], p.columns[c]
	field := p.bareFields(c, rows, true)
	text, place := field.spans[0].In(field.text), p.place(int(rows[0].start))
	problem, fix := p.explainValue(column.Column, text)
	switch {
	case !p.opensData || i > 0 || p.header || p.rejects != "":
	case strings.EqualFold(strings.TrimSpace(text), column.Name):
		fix = fmt.Sprintf("this looks like a header; use skipFirstNRows: %d, or %s", place.Line, headerArguments(place.Line))
	case !p.hasValue(rows):
		fix += fmt.Sprintf("; or if this row is a header or a title, use skipFirstNRows: %d", place.Line)
	}
	return diag.DataErrorf(place, "column %s: %s", column.Name, problem).WithFix("%s", fix)
}

// hasValue reports whether one row has a field that converts, as a header would not.
func (p *part) hasValue(rows []row) bool {
	for c, column := range p.columns {
		if column.parse != nil {
			p.vectors[c].Reset(1)
			fields := p.bareFields(c, rows, true)
			if column.parse(fields, p.vectors[c]); len(fields.unparsed) == 0 {
				return true
			}
		}
	}
	return false
}
