// Package xml writes XML: the sample formats library's XmlOutputter.
package xml

import (
	"cmp"
	"context"
	"io"
	"maps"

	"github.com/usql/usql/lang/diag"
	"github.com/usql/usql/lang/types"
	"github.com/usql/usql/lang/value/wtf8"
	"github.com/usql/usql/runtime/format"
	"github.com/usql/usql/runtime/format/xmldoc"
	"github.com/usql/usql/runtime/vector"
)

// Factories returns XmlOutputter.
func Factories() []format.Factory[format.Outputter] {
	return []format.Factory[format.Outputter]{{
		Name:   "Microsoft.Analytics.Samples.Formats.Xml.XmlOutputter",
		Params: []types.Param{{Name: "rowPath", Type: types.String}, {Name: "columnPaths", Type: types.SqlMap(types.String, types.String)}},
		New:    newOutputter,
	}}
}

type outputter struct {
	columns []format.Column
	row     element
	cells   []element
}

type element struct{ start, end string }

func newElement(name string) (element, error) {
	if !xmldoc.IsName(name) {
		return element{}, diag.Errorf(diag.Span{}, "an XML element cannot be named %s", diag.Quote(name)).
			WithFix("use a letter and then letters, digits, _ - or .; rename a column with AS, or map it in columnPaths")
	}
	return element{"<" + name + ">", "</" + name + ">"}, nil
}

// close ends an element whose content starts at an offset.
func (e element) close(dst []byte, content int) []byte {
	if len(dst) == content {
		return append(dst[:content-1], " />"...)
	}
	return append(dst, e.end...)
}

func newOutputter(columns []format.Column, options format.Options) (format.Outputter, error) {
	rowName, err := xmldoc.CheckCall(columns, options)
	if err != nil {
		return nil, err
	}
	o := &outputter{columns: columns, cells: make([]element, len(columns))}
	names := maps.Collect(xmldoc.Pairs(options, "columnPaths"))
	for c, column := range columns {
		if o.cells[c], err = newElement(cmp.Or(names[column.Name], column.Name)); err != nil {
			return nil, err
		}
	}
	o.row, err = newElement(rowName)
	return o, err
}

func (o *outputter) Header() []byte { return nil }

// NewEncoder returns the outputter itself, since encoding keeps no state.
func (o *outputter) NewEncoder() format.Encoder { return o }

func (o *outputter) Create(_ context.Context, _ string, to io.Writer) (format.Writer, error) {
	return format.WriteRows(o, to)
}

// Encode appends an element for each row of a batch.
func (o *outputter) Encode(dst []byte, batch *vector.Batch, ends []uint32) ([]byte, error) {
	return format.EncodeEach(dst, batch, ends, o.appendRow)
}

func (o *outputter) appendRow(dst []byte, batch *vector.Batch, row int32) ([]byte, error) {
	dst = append(dst, o.row.start...)
	content := len(dst)
	for c, v := range batch.Columns {
		if v.IsNull(row) {
			continue
		}
		text := v.Str(row)
		if r, found := firstForbidden(text); found {
			return nil, o.characterError(batch, row, c, r)
		}
		dst = append(dst, o.cells[c].start...)
		dst = o.cells[c].close(xmldoc.AppendEscaped(dst, text), len(dst))
	}
	return o.row.close(dst, content), nil
}

// firstForbidden finds a character that XML 1.0 cannot hold, even as a reference.
func firstForbidden(text string) (rune, bool) {
	for i := range len(text) {
		if c := text[i]; c-' ' >= 0xED-' ' {
			if r, _ := wtf8.Decode(text[i:]); !xmldoc.IsCharacter(r) {
				return r, true
			}
		}
	}
	return 0, false
}

func (o *outputter) characterError(batch *vector.Batch, row int32, c int, r rune) error {
	var place diag.Place
	if batch.Origin != nil {
		place = batch.Origin.Locate(row)
	}
	return diag.DataErrorf(place, "output column %s: XML cannot hold the character U+%04X in %s", o.columns[c].Name, r, diag.Quote(batch.Columns[c].Str(row))).
		WithFix(`remove it, as with Replace("\u%04X", ""), or write JSON`, r)
}
