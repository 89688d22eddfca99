package preview

import (
	"context"
	"io"
	"slices"

	"github.com/usql/usql/extractors/excel"
	"github.com/usql/usql/lang/types"
	"github.com/usql/usql/runtime/format"
)

func (p *Preview) guessSheet(ctx context.Context, in *format.Input, name string) error {
	sheet, err := excel.OpenSheet(in, name)
	if err != nil {
		return err
	}
	defer sheet.Close()
	p.extractor = "Extractors.Excel"
	if p.pass("sheet", sheet.Name); len(sheet.All) > 1 {
		p.note("The workbook has the sheets %s; --sheet shows another.", format.ListNames(sheet.All))
	}
	rows, whole, err := firstRows(ctx, sheet)
	if err != nil {
		return err
	} else if len(rows) == 0 {
		return p.refuse("the sheet "+literal(sheet.Name)+" is empty", "choose with --sheet among "+format.ListNames(sheet.All))
	}
	records := recordsOf(rows)
	titles := titleRows(records, len(records[0].fields))
	first := firstFilled(records[titles:])
	if table := withoutColumns(records, first); distinctNames(table[titles]) && p.hasHeader(table[titles:]) {
		records = table // a header finds the columns, wherever the table starts
	} else {
		first = 0
	}
	data := rows[len(rows)-len(p.takeHeader(records[titles:], titles > 0)):]
	for c := range p.columns {
		p.columns[c].Type = cellType(data, first+c, whole)
	}
	p.noteSample(len(data), whole)
	return nil
}

func firstRows(ctx context.Context, sheet *excel.Sheet) (rows []excel.Row, whole bool, err error) {
	const mostCells, mostText = 100_000, 32 << 20
	for width, size := 0, 0; len(rows) < sampleRows && len(rows)*width < mostCells && size < mostText; {
		row, err := sheet.Next(ctx)
		if err == io.EOF {
			return rows, true, nil
		} else if err != nil {
			return nil, false, err
		}
		rows, width = append(rows, row.Clone()), max(width, len(row.Cells))
		for _, cell := range row.Cells {
			size += len(cell.String())
		}
	}
	return rows, false, nil
}

// recordsOf pads rows to one width.
func recordsOf(rows []excel.Row) (records []record) {
	width := 0
	for _, row := range rows {
		width = max(width, len(row.Cells))
	}
	for _, row := range rows {
		fields := make([]string, width)
		for c, cell := range row.Cells {
			fields[c] = cell.String()
		}
		records = append(records, record{int(row.Number - 1), fields})
	}
	return records
}

// firstFilled returns the first column that any record fills.
func firstFilled(records []record) (c int) {
	for c < len(records[0].fields)-1 && every(column(records, c), blank) {
		c++
	}
	return c
}

// cellType goes by what the cells are, so a number that was typed as text stays text.
func cellType(rows []excel.Row, c int, whole bool) *types.Type {
	var kinds []excel.Kind
	var texts []string
	for _, row := range rows {
		if cell := row.Cell(c); !blank(cell.String()) {
			kinds, texts = append(kinds, cell.Kind), append(texts, cell.String())
		}
	}
	t := types.String
	switch kinds = slices.Compact(kinds); {
	case len(kinds) != 1:
	case kinds[0] == excel.Date || kinds[0] == excel.Bool:
		t = typeOf(texts, spelling{})
	case kinds[0] == excel.Number:
		if t = typeOf(texts, spelling{}); !t.IsIntegral() {
			t = types.Double
		}
	}
	return settle(t, len(texts) < len(rows), whole)
}

func withoutColumns(records []record, n int) []record {
	records = slices.Clone(records)
	for i := range records {
		records[i].fields = records[i].fields[n:]
	}
	return records
}
