// Package text writes delimited text: Outputters.Csv, Tsv and Text.
//
// An encoder formats a strip of rows a column at a time, so that each loop
// knows its type, and then stitches the cells into rows.
package text

import (
	"cmp"
	"context"
	"io"

	"github.com/usql/usql/lang/diag"
	"github.com/usql/usql/lang/types"
	"github.com/usql/usql/lang/value"
	"github.com/usql/usql/runtime/format"
	"github.com/usql/usql/runtime/format/delimited"
)

// Factories returns Outputters.Csv, Outputters.Tsv and Outputters.Text.
func Factories() []format.Factory[format.Outputter] {
	return delimited.Factories("Outputters", []types.Param{
		{Name: "dateTimeFormat", Type: types.String},
		{Name: "outputHeader", Type: types.Bool},
	}, newOutputter)
}

type outputter struct {
	delimited.Dialect
	rowEnd     string
	dateFormat *value.DateFormat // nil for the round-trip format
	columns    []column
	header     []byte
}

func newOutputter(columns []format.Column, dialect delimited.Dialect, options format.Options) (format.Outputter, error) {
	o := &outputter{Dialect: dialect, rowEnd: cmp.Or(dialect.RowDelimiter, "\r\n")}
	if pattern := format.Arg(options, "dateTimeFormat", "O"); pattern != "O" && pattern != "o" {
		var err error
		if o.dateFormat, err = value.CompileDateFormat(pattern, value.EnUS); err != nil {
			return nil, diag.Errorf(diag.Span{}, "dateTimeFormat: %v", err).WithFix(`use a .NET format, such as "yyyy-MM-dd HH:mm:ss"`)
		}
	}
	if err := o.checkEncodes(o.Delimiter + o.rowEnd + o.Escape + o.Null); err != nil {
		return nil, err
	}
	for i, c := range columns {
		end := o.Delimiter
		if i == len(columns)-1 {
			end = o.rowEnd
		}
		o.columns = append(o.columns, o.newColumn(c, end))
	}
	if format.Arg(options, "outputHeader", false) {
		var names []byte
		for _, c := range o.columns {
			names = append(o.appendText(names, c.name, o.Quoting), c.end...)
		}
		if err := o.checkEncodes(string(names)); err != nil {
			return nil, err
		}
		o.header = o.Encoding.Encode(nil, string(names))
	}
	return o, nil
}

// checkEncodes returns an error that names the first character of s that the encoding lacks.
func (o *outputter) checkEncodes(s string) *diag.Diagnostic {
	_, n := o.Encoding.EncodeStrict(nil, s)
	for _, r := range s[n:] {
		return diag.Errorf(diag.Span{}, "the encoding %s has no %q (%[2]U)", o.Encoding.Name(), r).
			WithFix("use encoding: Encoding.UTF8, or replace the character")
	}
	return nil
}

// Header returns the row of column names, if the script asks for it.
func (o *outputter) Header() []byte { return o.header }

// NewEncoder returns an encoder for one thread.
func (o *outputter) NewEncoder() format.Encoder {
	return &encoder{outputter: o, careful: make([]bool, len(o.columns))}
}

// Create writes a file from one thread.
func (o *outputter) Create(_ context.Context, _ string, to io.Writer) (format.Writer, error) {
	return format.WriteRows(o, to)
}
