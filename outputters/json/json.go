// Package json writes JSON: Outputters.Json, and the sample formats library's JsonOutputter.
package json

import (
	"context"
	"io"

	"github.com/usql/usql/lang/diag"
	"github.com/usql/usql/lang/types"
	"github.com/usql/usql/runtime/format"
	"github.com/usql/usql/runtime/format/jsondoc"
	"github.com/usql/usql/runtime/vector"
)

// Factories returns the JSON outputters.
func Factories() []format.Factory[format.Outputter] {
	return []format.Factory[format.Outputter]{
		{Name: "Outputters.Json", Params: []types.Param{{Name: "array", Type: types.Bool}}, New: newStandard},
		{Name: "Microsoft.Analytics.Samples.Formats.Json.JsonOutputter", New: newSample},
	}
}

// layout is what stands around the rows' objects. In an array every row starts
// with a comma, so that none depends on another, and the first comma becomes the [.
type layout struct {
	rowStart, rowEnd string
	end, empty       string // of an array with rows, and in place of one without
	jsonNet          bool   // nulls are left out, and whole decimals get .0
}

func newStandard(columns []format.Column, options format.Options) (format.Outputter, error) {
	if format.Arg(options, "array", false) {
		return newOutputter(columns, layout{rowStart: ",\n{", rowEnd: "}", end: "\n]\n", empty: "[]\n"})
	}
	return newOutputter(columns, layout{rowStart: "{", rowEnd: "}\n"})
}

func newSample(columns []format.Column, _ format.Options) (format.Outputter, error) {
	return newOutputter(columns, layout{rowStart: ",{", rowEnd: "}", end: "]", jsonNet: true})
}

type outputter struct {
	layout
	columns []column
}

type column struct {
	label string // ,"name":
	write writer
}

func newOutputter(columns []format.Column, l layout) (format.Outputter, error) {
	o := &outputter{layout: l}
	for _, c := range columns {
		write := l.writerFor(c.Type)
		if write == nil {
			return nil, diag.Errorf(diag.Span{}, "column %s: JSON cannot hold a %s", c.Name, c.Type).WithFix("convert it to a string")
		}
		o.columns = append(o.columns, column{"," + string(jsondoc.AppendString(nil, c.Name)) + ":", write})
	}
	if l.end == "" { // lines need no Encloser, so they can be written in parts
		return struct{ format.RowOutputter }{o}, nil
	}
	return o, nil
}

func (o *outputter) Header() []byte { return nil }

// NewEncoder returns the outputter itself, since encoding keeps no state.
func (o *outputter) NewEncoder() format.Encoder { return o }

func (o *outputter) Create(_ context.Context, _ string, to io.Writer) (format.Writer, error) {
	return format.WriteRows(o, to)
}

// Encode appends an object for each row of a batch.
func (o *outputter) Encode(dst []byte, batch *vector.Batch, ends []uint32) ([]byte, error) {
	return format.EncodeEach(dst, batch, ends, o.appendRow)
}

func (o *outputter) appendRow(dst []byte, batch *vector.Batch, row int32) ([]byte, error) {
	dst = append(dst, o.rowStart...)
	skip := 1 // the first member's comma
	for c, v := range batch.Columns {
		if column := &o.columns[c]; !v.IsNull(row) {
			dst, skip = column.write(append(dst, column.label[skip:]...), v, row), 0
		} else if !o.jsonNet {
			dst, skip = append(append(dst, column.label[skip:]...), "null"...), 0
		}
	}
	return append(dst, o.rowEnd...), nil
}

// Enclose puts the rows in brackets, if they form an array.
func (o *outputter) Enclose(to io.Writer) io.WriteCloser { return &enclosure{layout: o.layout, to: to} }

type enclosure struct {
	layout
	to      io.Writer
	hasRows bool
}

func (e *enclosure) Write(rows []byte) (int, error) {
	if e.hasRows || len(rows) == 0 {
		return e.to.Write(rows)
	}
	e.hasRows = true
	if _, err := io.WriteString(e.to, "["); err != nil {
		return 0, err
	}
	n, err := e.to.Write(rows[1:])
	return n + 1, err
}

func (e *enclosure) Close() error {
	end := e.empty
	if e.hasRows {
		end = e.end
	}
	_, err := io.WriteString(e.to, end)
	return err
}
