// Package excel reads a sheet of an .xlsx workbook: Extractors.Excel.
//
// The sheet is unpacked and parsed as it is read. Only the workbook's shared
// strings stay in memory.
package excel

import (
	"context"
	"io"

	"github.com/usql/usql/lang/diag"
	"github.com/usql/usql/lang/types"
	"github.com/usql/usql/runtime/format"
	"github.com/usql/usql/runtime/format/workbook"
	"github.com/usql/usql/runtime/vector"
)

// Factories returns Extractors.Excel.
func Factories() []format.Factory[format.Extractor] {
	return []format.Factory[format.Extractor]{{Name: "Extractors.Excel", New: newExtractor, Params: []types.Param{
		{Name: "sheet", Type: types.String},
		{Name: "header", Type: types.Bool},
		{Name: "skipFirstNRows", Type: types.Int},
	}}}
}

type extractor struct {
	columns []format.Column
	sheet   string
	header  bool
	skip    int64
	memory  format.Memory
}

func newExtractor(columns []format.Column, options format.Options) (format.Extractor, error) {
	e := &extractor{
		columns: columns,
		memory:  options.Memory,
		sheet:   format.Arg(options, "sheet", ""),
		header:  format.Arg(options, "header", false),
		skip:    int64(format.Arg(options, "skipFirstNRows", int32(0))),
	}
	if e.skip < 0 {
		return nil, diag.Errorf(diag.Span{}, "skipFirstNRows is %d", e.skip).WithFix("give 0 or more")
	}
	return e, workbook.CheckColumns(columns)
}

// Open finds the sheet.
func (e *extractor) Open(_ context.Context, in *format.Input) (format.Reader, error) {
	sheet, err := OpenSheet(in, e.sheet)
	if err != nil {
		return nil, err
	}
	r := &reader{extractor: e, in: in, rows: sheet, held: e.memory.Reserve()}
	for c, column := range e.columns {
		r.batch.Columns = append(r.batch.Columns, vector.New(column.Type))
		if !e.header {
			r.cellOf = append(r.cellOf, c)
		}
	}
	return r, nil
}

type reader struct {
	*extractor
	in      *format.Input
	rows    *Sheet
	cellOf  []int // for each column; nil until the header is read
	hasData bool
	held    format.Reservation // for the shared strings
	batch   vector.Batch
	numbers []int64 // of the batch's rows
}

// Next returns the next rows that are not empty.
func (r *reader) Next(ctx context.Context) (*vector.Batch, error) {
	r.batch.Reset(0)
	r.numbers = r.numbers[:0]
	for weight := 0; len(r.numbers) < vector.MaxRows && weight < vector.MaxBytes; {
		row, err := r.rows.Next(ctx)
		if err == io.EOF && len(r.numbers) > 0 {
			break
		}
		switch {
		case err != nil || row.Number <= r.skip:
		case r.cellOf == nil:
			err = r.bind(row)
		default:
			err = r.add(row, &weight)
		}
		if err != nil {
			return nil, err
		}
	}
	r.held.Resize(int64(r.rows.shared.size))
	r.batch.SelectAll(len(r.numbers))
	r.batch.Origin = r
	return &r.batch, nil
}

func (r *reader) bind(header Row) error {
	names := make([]string, len(header.Cells))
	for i, cell := range header.Cells {
		names[i] = cell.String()
	}
	cellOf, err := format.MatchHeader(r.columns, names, diag.Place{File: r.in.Path, Line: header.Number})
	if r.cellOf = cellOf; err != nil {
		err.Message = "sheet " + diag.Quote(r.rows.Name) + ": " + err.Message
		if r.sheet == "" && len(r.rows.All) > 1 {
			err.Fix += "; if the table is on another sheet, give one of " + format.ListNames(r.rows.All) + " as sheet"
		}
		return err
	}
	return nil
}

// add converts a row. As in a text file, an unused column is looked at only in
// the first, which is enough to notice a header that was not skipped.
func (r *reader) add(row Row, weight *int) error {
	for c, v := range r.batch.Columns {
		at, cell := int32(v.Grow(1)), row.Cell(r.cellOf[c])
		if r.in.Used != nil && !r.in.Used[c] && (r.hasData || r.header) {
			continue
		}
		if !cell.store(v, at, r.in.Now) {
			return r.explain(row, c)
		}
		*weight += len(cell.text)
	}
	r.numbers, r.hasData = append(r.numbers, row.Number), true
	return nil
}

func (r *reader) explain(row Row, c int) error {
	problem, fix := row.Cell(r.cellOf[c]).explain(r.columns[c])
	if !r.hasData && !r.header {
		fix += "; if this row is a header, use header: true, and if it is a title, skipFirstNRows"
	}
	return diag.DataErrorf(diag.Place{File: r.in.Path, Line: row.Number}, "sheet %s, cell %s%d, column %s: %s",
		diag.Quote(r.rows.Name), workbook.ColumnName(r.cellOf[c]), row.Number, r.columns[c].Name, problem).WithFix("%s", fix)
}

// Locate gives the number of a row in its sheet as its line.
func (r *reader) Locate(row int32) diag.Place {
	return diag.Place{File: r.in.Path, Line: r.numbers[row]}
}

func (r *reader) Close() error {
	r.rows.Close()
	r.held.Resize(0)
	return nil
}
