// Package excel writes an .xlsx workbook of one sheet: Outputters.Excel.
//
// Rows go straight into the zip file, with their text inline, so memory does not
// grow with them. No cell is a formula. A value that Excel would round is
// written as text.
package excel

import (
	"archive/zip"
	"context"
	"io"
	"strconv"
	"strings"
	"unicode"

	"github.com/klauspost/compress/flate"

	"github.com/usql/usql/lang/diag"
	"github.com/usql/usql/lang/types"
	"github.com/usql/usql/lang/value/wtf8"
	"github.com/usql/usql/runtime/format"
	"github.com/usql/usql/runtime/format/workbook"
	"github.com/usql/usql/runtime/vector"
)

// Factories returns Outputters.Excel.
func Factories() []format.Factory[format.Outputter] {
	return []format.Factory[format.Outputter]{{Name: "Outputters.Excel", New: newOutputter, Params: []types.Param{
		{Name: "sheet", Type: types.String},
		{Name: "outputHeader", Type: types.Bool},
	}}}
}

type outputter struct {
	columns []format.Column
	letters []string
	sheet   string
	header  bool
}

func newOutputter(columns []format.Column, options format.Options) (format.Outputter, error) {
	const longestName = 31
	o := &outputter{columns: columns, sheet: format.Arg(options, "sheet", "Sheet1"), header: format.Arg(options, "outputHeader", false)}
	if o.sheet == "" || wtf8.Len(o.sheet) > longestName || strings.Trim(o.sheet, "'") != o.sheet ||
		strings.ContainsAny(o.sheet, `:\/?*[]`) || strings.ContainsFunc(o.sheet, unicode.IsControl) {
		return nil, diag.Errorf(diag.Span{}, "%s cannot name an Excel sheet", diag.Quote(o.sheet)).
			WithFix(`use 1 to %d characters, none of : \ / ? * [ ], and no ' at either end`, longestName)
	}
	for c := range columns {
		o.letters = append(o.letters, workbook.ColumnName(c))
	}
	return o, workbook.CheckColumns(columns)
}

// Create writes the workbook up to the first row of data.
func (o *outputter) Create(_ context.Context, path string, to io.Writer) (_ format.Writer, err error) {
	w := &writer{outputter: o, path: path, archive: zip.NewWriter(to)}
	w.archive.RegisterCompressor(zip.Deflate, func(to io.Writer) (io.WriteCloser, error) { return flate.NewWriter(to, flate.BestSpeed) })
	for _, part := range o.parts() {
		if w.part, err = w.archive.CreateHeader(&zip.FileHeader{Name: part.name, Method: zip.Deflate, Modified: zipEpoch()}); err != nil {
			return nil, err
		}
		if _, err = io.WriteString(w.part, declaration+part.text); err != nil {
			return nil, err
		}
	}
	if o.header {
		w.startRow()
		for c, column := range o.columns {
			w.text(c, column.Name, styleHeader)
		}
		w.put("</row>")
	}
	return w, nil
}

type writer struct {
	*outputter
	path    string
	archive *zip.Writer
	part    io.Writer // the sheet
	rows    int64
	number  []byte // of the current row
	xml     []byte // not yet in the part
	scratch []byte
}

// Write adds rows to the sheet.
func (w *writer) Write(_ context.Context, batch *vector.Batch) error {
	const bufferSize = 256 << 10
	if w.rows+int64(batch.Len()) > workbook.MaxRows {
		return diag.DataErrorf(diag.Place{File: w.path}, "there are more rows than the %d that an Excel sheet holds", workbook.MaxRows).
			WithFix("write fewer, put a {column} in the path to share them among files, or use Outputters.Csv")
	}
	for _, row := range batch.Rows {
		w.startRow()
		for c, v := range batch.Columns {
			if !v.IsNull(row) && !w.cell(c, v, row) {
				return diag.DataErrorf(diag.Place{File: w.path, Line: w.rows}, "cell %s%d, column %s: the text is longer than the %d characters that an Excel cell holds",
					w.letters[c], w.rows, w.columns[c].Name, workbook.MaxCellText).WithFix("shorten it with Substring, or use Outputters.Csv")
			}
		}
		if w.put("</row>"); len(w.xml) > bufferSize {
			if err := w.flush(); err != nil {
				return err
			}
		}
	}
	return nil
}

func (w *writer) put(text string) { w.xml = append(w.xml, text...) }

func (w *writer) startRow() {
	w.rows++
	w.number = strconv.AppendInt(w.number[:0], w.rows, 10)
	w.xml = append(append(append(w.xml, `<row r="`...), w.number...), `">`...)
}

func (w *writer) flush() error {
	_, err := w.part.Write(w.xml)
	w.xml = w.xml[:0]
	return err
}

// Close ends the sheet and the zip file.
func (w *writer) Close() error {
	w.put("</sheetData></worksheet>")
	if err := w.flush(); err != nil {
		return err
	}
	return w.archive.Close()
}
