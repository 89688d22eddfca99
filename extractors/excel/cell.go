package excel

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/usql/usql/lang/diag"
	"github.com/usql/usql/lang/types"
	"github.com/usql/usql/lang/value"
	"github.com/usql/usql/runtime/format"
	"github.com/usql/usql/runtime/format/workbook"
)

// Kind is what a cell holds.
type Kind uint8

// The kinds. A Date and a Time are numbers that are shown as such.
const (
	Empty Kind = iota
	Text
	Bool
	Number
	Date
	Time
	Error      // such as #DIV/0!
	Uncomputed // a formula that was saved without its result
)

// Cell is a cell's value, or the saved result of its formula.
type Cell struct {
	Kind     Kind
	from1904 bool
	text     string // as it is stored
	number   float64
}

// Row is a row that is not empty.
type Row struct {
	Number int64 // from 1
	Cells  []Cell
}

// Cell returns the cell of a column, counted from 0.
func (r Row) Cell(column int) Cell {
	if column < len(r.Cells) {
		return r.Cells[column]
	}
	return Cell{}
}

// blank is also true of a row of formulas that give "".
func (r Row) blank() bool {
	return !slices.ContainsFunc(r.Cells, func(c Cell) bool { return c.text != "" || c.Kind == Uncomputed })
}

func (c Cell) isNumber() bool { return c.Kind == Number || c.Kind == Date || c.Kind == Time }

// String returns the value as text, whatever the style of the cell.
func (c Cell) String() string {
	switch c.Kind {
	case Date:
		if t, ok := workbook.DateOf(c.number, c.from1904); ok {
			return strings.TrimSuffix(t.Time().Format("2006-01-02T15:04:05.999"), "T00:00:00")
		}
	case Time:
		if span, err := value.TimeSpanOf(c.number, value.TicksPerDay); err == nil {
			return span.String()
		}
	}
	return c.plain()
}

// plain spells a number with the fewest digits: a file has 0.1 as 0.10000000000000001.
func (c Cell) plain() string {
	switch size := math.Abs(c.number); {
	case !c.isNumber() || !strings.ContainsFunc(c.text, func(r rune) bool { return r != '-' && (r < '0' || r > '9') }):
		return c.text
	case size == 0 || size >= 1e-9 && size < 1e21:
		return strconv.FormatFloat(c.number, 'f', -1, 64)
	}
	return string(value.AppendFloat64(nil, c.number))
}

// As converts the cell to what vector.Set takes for a type.
func (c Cell) As(t *types.Type) (x any, ok bool) {
	switch {
	case c.Kind == Uncomputed:
		return nil, false
	case c.Kind != Empty && t.Kind == types.KindString:
		return c.String(), true
	case c.Kind == Text && t.Kind == types.KindChar && c.text != "":
	case strings.TrimSpace(c.text) == "":
		return nil, t.CanBeNull()
	case c.isNumber() && t.Kind == types.KindDateTime:
		return workbook.DateOf(c.number, c.from1904)
	case c.isNumber() && t.Kind == types.KindDouble:
		return c.number, true
	}
	return value.ReadAs(t.Kind, c.plain())
}

// explain says why a column cannot take the cell, and what to do.
func (c Cell) explain(column format.Column) (problem, fix string) {
	t := column.Type.Plain()
	problem = fmt.Sprintf("%s is not a valid %s", diag.Quote(c.String()), t)
	switch {
	case c.Kind == Uncomputed:
		return "the formula was saved without its result", "open the workbook in a spreadsheet program, and save it again"
	case c.Kind == Error:
		return "the cell holds the error " + diag.Quote(c.text), "correct the formula, or read the column as a string"
	case strings.TrimSpace(c.text) == "":
		return fmt.Sprintf("the cell is empty, which %s cannot be", t), fmt.Sprintf("declare it as %s %s", column.Name, t.OrNull())
	case c.isNumber() && t.IsIntegral():
		return problem, "declare a type that holds it, such as decimal or double"
	}
	return problem, "correct the cell, or read the column as a string"
}
