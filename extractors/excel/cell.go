package excel

import (
	"bytes"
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
	"github.com/usql/usql/runtime/vector"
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

// isoCell returns a date, a time or a duration in ISO 8601, as strict workbooks have them, as the number that others have.
// One that has no such number stays a text, and so reads as any date in a text does.
func isoCell(text string, from1904 bool) Cell {
	kind, local := Time, strings.TrimSuffix(text, "Z")
	days, ok := workbook.DaysOfTime(local)
	if !ok {
		kind = Date
		if days, ok = workbook.DaysOfDate(local, from1904); !ok {
			return Cell{Kind: Text, text: text}
		}
	}
	return Cell{Kind: kind, from1904: from1904, text: strconv.FormatFloat(days, 'f', -1, 64), number: days}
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

// Clone returns a row that outlasts the reading of the next.
func (r Row) Clone() Row {
	r.Cells = slices.Clone(r.Cells)
	for i := range r.Cells {
		r.Cells[i].text = strings.Clone(r.Cells[i].text)
	}
	return r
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
	if !c.isNumber() || isInteger(c.text) {
		return c.text
	}
	var room [32]byte
	text := value.AppendFloat64(room[:0], c.number)
	if size := math.Abs(c.number); size >= 1e-9 && size < 1e21 && bytes.IndexByte(text, 'E') >= 0 {
		return strconv.FormatFloat(c.number, 'f', -1, 64)
	} else if string(text) == c.text {
		return c.text
	}
	return string(text)
}

func isInteger(text string) bool {
	for i := range len(text) {
		if text[i] != '-' && text[i]-'0' > 9 {
			return false
		}
	}
	return true
}

// store converts the cell to a row of v. A date in text takes a missing year from now.
func (c Cell) store(v *vector.Vector, row int32, now value.DateTime) (ok bool) {
	switch kind := v.Type.Kind; {
	case c.Kind == Uncomputed:
		return false
	case c.Kind != Empty && kind == types.KindString:
		v.SetStr(row, c.String())
		return true
	case c.Kind == Text && kind == types.KindChar && c.text != "":
	case strings.TrimSpace(c.text) == "":
		v.SetNull(row)
		return v.Type.CanBeNull()
	case c.isNumber() && kind == types.KindDateTime:
		vector.Values[value.DateTime](v)[row], ok = workbook.DateOf(c.number, c.from1904)
		return ok
	case c.isNumber() && kind == types.KindDouble:
		vector.Values[float64](v)[row] = c.number
		return true
	case kind == types.KindDecimal:
		vector.Values[value.Decimal](v)[row], ok = value.ReadDecimal(c.plain())
		return ok
	case kind == types.KindLong:
		vector.Values[int64](v)[row], ok = value.ReadInt(c.plain())
		return ok
	case kind == types.KindInt:
		n, ok := value.ReadInt(c.plain())
		vector.Values[int32](v)[row] = int32(n)
		return ok && int64(int32(n)) == n
	}
	x, ok := value.ReadAs(v.Type.Kind, c.plain(), now)
	if ok {
		v.Set(row, x)
	}
	return ok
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
