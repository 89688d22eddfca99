package xml

import (
	"context"
	"io"
	"strings"

	"github.com/usql/usql/lang/diag"
	"github.com/usql/usql/lang/value/wtf8"
	"github.com/usql/usql/runtime/format"
	"github.com/usql/usql/runtime/format/xmldoc"
	"github.com/usql/usql/runtime/vector"
)

// streaming is XmlExtractor, which finds rows and columns by their elements' names.
type streaming struct {
	columns  []format.Column
	rowName  string
	columnOf map[string]int
}

func newStreaming(columns []format.Column, options format.Options) (format.Extractor, error) {
	rowName, err := xmldoc.CheckCall(columns, options)
	if err != nil {
		return nil, err
	}
	e := &streaming{columns: columns, rowName: rowName, columnOf: map[string]int{}}
	for c, names := range pathsOf(columns, options) {
		for _, name := range names {
			if _, taken := e.columnOf[name]; !taken || name != columns[c].Name {
				e.columnOf[name] = c
			}
		}
	}
	if strings.ContainsAny(rowName, "/@[*") {
		return nil, diag.Errorf(diag.Span{}, "XmlExtractor takes the name of an element, not the path %s", diag.Quote(rowName)).
			WithFix("give only the name, or use XmlDomExtractor for XPath")
	}
	return e, nil
}

func (e *streaming) Open(_ context.Context, in *format.Input) (format.Reader, error) {
	return &stream{streaming: e, rows: newRows(in, len(e.columns)), reader: xmldoc.NewReader(in.Stream, xmldoc.MaxBytes), names: make([]string, len(e.columns))}, nil
}

type stream struct {
	*streaming
	rows
	reader  *xmldoc.Reader
	cell    xmldoc.Document
	ended   bool
	hasRows bool
	other   string   // the name of an element in the root that is no row
	names   []string // of the element that each column last took
	last    int      // that column
}

func (s *stream) Next(ctx context.Context) (*vector.Batch, error) {
	for s.reset(); !s.ended && !s.full(); {
		s.reader.Forget()
		token, err := s.reader.Next()
		if err == nil && token == xmldoc.StartTag && string(s.reader.Name) == s.rowName {
			s.hasRows, err = true, s.readRow()
		} else if token == xmldoc.StartTag && s.reader.Depth() == 2 && s.other == "" {
			s.other = string(s.reader.Name)
		} else if err == io.EOF && !s.hasRows && s.other != "" {
			s.in.Warn(diag.DataErrorf(diag.Place{File: s.in.Path}, "there are no rows, as no element is named %s", diag.Quote(s.rowName)).
				WithFix("give rowPath the name as the file writes it, with any prefix, such as %s", diag.Quote(s.other)).AsWarning())
		}
		if s.ended = err == io.EOF; err != nil && !s.ended {
			return nil, blame(s.in.Path, "", err)
		} else if err := ctx.Err(); err != nil {
			return nil, err
		}
	}
	if s.batch.Len() == 0 {
		return nil, io.EOF
	}
	return s.batch, nil
}

// readRow reads up to the end of a row's element. A column's element may be at any depth, and the last counts.
func (s *stream) readRow() error {
	row, depth := s.add(s.reader.Line()), s.reader.Depth()
	for s.reader.Depth() >= depth {
		token, err := s.reader.Next()
		if err != nil {
			return err
		}
		if token != xmldoc.StartTag {
			continue
		}
		if c, ok := s.column(s.reader.Name); ok {
			if err := s.readCell(s.batch.Columns[c], row); err != nil {
				return blame(s.in.Path, "column "+s.columns[c].Name+": ", err)
			}
		}
	}
	return nil
}

// column first tries the one after the last, since elements mostly come in the columns' order.
func (s *stream) column(name []byte) (c int, ok bool) {
	if c = (s.last + 1) % len(s.names); s.names[c] != string(name) {
		if c, ok = s.columnOf[string(name)]; !ok {
			return 0, false
		}
		if s.names[c] != string(name) {
			s.names[c] = string(name)
		}
	}
	s.last = c
	return c, true
}

func (s *stream) readCell(v *vector.Vector, row int32) error {
	v.Nulls[row] = false
	if text, ok := s.reader.PlainContent(); ok {
		v.SetStr(row, wtf8.View(text))
		return nil
	}
	element, err := s.cell.ReadElement(s.reader)
	if err != nil {
		return err
	}
	return s.cell.SetInnerXML(v, row, element)
}
