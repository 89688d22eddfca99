package excel

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"strconv"

	"github.com/usql/usql/lang/diag"
	"github.com/usql/usql/lang/value"
	"github.com/usql/usql/lang/value/wtf8"
	"github.com/usql/usql/runtime/format/workbook"
)

// Sheet gives the rows of a worksheet.
type Sheet struct {
	// Name is this sheet's, and All are those of the workbook.
	Name string
	All  []string

	archive  *archive
	ahead    *ahead // or nil
	source   *tags
	shared   sharedStrings
	styles   []Kind
	from1904 bool
	row      Row
	cells    []Cell // the row's, and empty ones after them
	filled   []int  // the columns of those that are not empty
	text     []byte // theirs
	blank    bool   // as is a row of formulas that give ""
	ended    bool
}

// Next returns the next row that is not empty, or io.EOF. It is valid until the next call.
func (s *Sheet) Next(ctx context.Context) (Row, error) {
	for s.blank = true; s.blank; {
		s.clearRow()
		if s.ended {
			return Row{}, io.EOF
		} else if err := ctx.Err(); err != nil {
			return Row{}, err
		} else if err := s.readRow(); err != nil {
			return Row{}, s.archive.blame("sheet "+diag.Quote(s.Name), s.row.Number, err)
		}
	}
	return s.row, nil
}

// Close stops the reading.
func (s *Sheet) Close() {
	if s.ahead != nil {
		s.ahead.close()
		s.ahead = nil
	}
}

// clearRow takes no time for the gaps, which a lone cell far to the right makes wide.
func (s *Sheet) clearRow() {
	for _, column := range s.filled {
		s.cells[column] = Cell{}
	}
	s.row.Cells, s.filled, s.text = nil, s.filled[:0], s.text[:0]
}

func (s *Sheet) put(column int, cell Cell) {
	if column >= len(s.cells) {
		s.cells = append(s.cells, make([]Cell, column+1-len(s.cells))...)
	}
	s.cells[column], s.filled = cell, append(s.filled, column)
	s.row.Cells, s.blank = s.cells[:column+1], s.blank && cell.text == "" && cell.Kind != Uncomputed
}

// keep returns a cell's text, unescaped, as a view that lasts for the row.
func (s *Sheet) keep(text []byte) string {
	start := len(s.text)
	s.text = appendUnescaped(s.text, text)
	return wtf8.View(s.text[start:])
}

// appendUnescaped never joins half of a surrogate pair to one with which dst ends.
func appendUnescaped(dst, text []byte) []byte {
	return append(dst, workbook.AppendUnescaped(dst[len(dst):], wtf8.View(text))...)
}

func (s *Sheet) readRow() error {
	const rowLimit = 256 << 20
	err := s.source.nextStart("row", "sheetData")
	if s.ended = err == io.EOF; s.ended {
		return s.finish()
	} else if err != nil {
		return err
	}
	s.row.Number++
	if number := s.source.attribute("r"); len(number) > 0 {
		s.row.Number, err = strconv.ParseInt(string(number), 10, 64)
	}
	if err != nil || s.row.Number < 1 || s.row.Number > workbook.MaxRows {
		return fmt.Errorf("a row's number is not within Excel's %d rows", workbook.MaxRows)
	}
	for column, size := -1, 0; size <= rowLimit; {
		if err = s.source.nextStart("c", "row"); err == io.EOF {
			return nil
		} else if err != nil {
			return err
		}
		if column, err = columnAfter(column, s.source.attribute("r")); err != nil {
			return err
		}
		cell, err := s.readCell()
		if err != nil {
			return fmt.Errorf("cell %s%d: %w", workbook.ColumnName(column), s.row.Number, err)
		}
		if size += len(cell.text); cell.Kind != Empty {
			s.put(column, cell)
		}
	}
	return fmt.Errorf("the row is longer than the limit of %d MiB", rowLimit>>20)
}

func (s *Sheet) finish() error {
	if s.shared.source != nil {
		return errors.Join(s.source.finish(), s.shared.source.finish())
	}
	return s.source.finish()
}

// columnAfter returns the column of a reference such as B7, or without one the next.
func columnAfter(previous int, reference []byte) (int, error) {
	column := 0
	for i := 0; i < len(reference) && reference[i]-'A' < 26 && column <= workbook.MaxColumns; i++ {
		column = 26*column + int(reference[i]-'A') + 1
	}
	if column--; len(reference) == 0 {
		column = previous + 1
	}
	if column <= previous || column >= workbook.MaxColumns {
		return 0, fmt.Errorf("the cell %s is out of order, or past Excel's %d columns", diag.Quote(string(reference)), workbook.MaxColumns)
	}
	return column, nil
}

func (s *Sheet) readCell() (cell Cell, err error) {
	kind, styled := string(s.source.attribute("t")), s.numberKind(s.source.attribute("s"))
	content, formula, err := s.source.content()
	switch {
	case err != nil:
		return cell, err
	case (kind == "str" || kind == "inlineStr") && (s.source.saved || !formula):
		return Cell{Kind: Text, text: s.keep(content)}, nil
	case len(content) == 0 && formula:
		return Cell{Kind: Uncomputed}, nil
	case len(content) == 0:
		return cell, nil
	}
	if content = bytes.TrimSpace(content); kind == "s" {
		i, err := strconv.Atoi(string(content))
		if cell.Kind = Text; err == nil {
			cell.text, err = s.shared.get(i)
		}
		return cell, err
	}
	text := s.keep(content)
	switch kind {
	case "b":
		b, err := strconv.ParseBool(text)
		return Cell{Kind: Bool, text: string(value.AppendBool(nil, b))}, err
	case "e":
		return Cell{Kind: Error, text: text}, nil
	case "d":
		return isoCell(text, s.from1904), nil
	}
	cell = Cell{Kind: styled, text: text, from1904: s.from1904}
	var ok bool
	if cell.number, ok = value.ReadFloat64(text); !ok { // which also takes INF
		cell.number, err = strconv.ParseFloat(text, 64)
	}
	return cell, err
}

// numberKind returns what a style, which may be absent, makes of a number.
func (s *Sheet) numberKind(style []byte) Kind {
	if len(style) > 0 {
		if i, err := strconv.Atoi(string(style)); err == nil && i >= 0 && i < len(s.styles) {
			return s.styles[i]
		}
	}
	return Number
}
