package preview

import (
	"cmp"
	"fmt"
	"strings"
	"unicode"

	"golang.org/x/text/width"

	"github.com/usql/usql/lang/types"
	"github.com/usql/usql/lang/value"
	"github.com/usql/usql/runtime/format"
	"github.com/usql/usql/runtime/vector"
)

const (
	// cellWidth is the most that a value takes of a terminal's line.
	cellWidth = 40
	// cellBytes is the most that is kept of a value.
	cellBytes = 1000
)

// Rows returns the columns, the first rows with nil for null, and whether more follow. A model has no columns.
func (p *Preview) Rows() (columns []format.Column, rows [][]*string, more bool) {
	return p.columns, p.rows, p.more
}

// Table returns the first rows, under the columns' names and types, or a model's report.
func (p *Preview) Table() string {
	if p.model != nil {
		return p.model.Describe()
	}
	lines := [][]string{nil, nil, nil}
	for _, row := range p.rows {
		cells := make([]string, len(row))
		for c, text := range row {
			cells[c] = fit(*cmp.Or(text, new("null")))
		}
		lines = append(lines, cells)
	}
	widths := make([]int, len(p.columns))
	for c, column := range p.columns {
		lines[0], lines[1] = append(lines[0], fit(column.Name)), append(lines[1], column.Type.String())
		widths[c] = max(widthOf(lines[0][c]), widthOf(lines[1][c]))
		for _, row := range lines[3:] {
			widths[c] = max(widths[c], widthOf(row[c]))
		}
		lines[2] = append(lines[2], strings.Repeat("-", widths[c]))
	}
	var b strings.Builder
	for _, line := range lines {
		cells := make([]string, len(line))
		for c, text := range line {
			padding := strings.Repeat(" ", widths[c]-widthOf(text))
			if cells[c] = text + padding; p.columns[c].Type.IsNumeric() {
				cells[c] = padding + text
			}
		}
		b.WriteString(strings.TrimRight(strings.Join(cells, "  "), " ") + "\n")
	}
	if p.more {
		b.WriteString("...\n")
	}
	return b.String()
}

func spellRow(columns []*vector.Vector, row int32) []*string {
	cells := make([]*string, len(columns))
	for c, v := range columns {
		if x := v.Get(row); x != nil {
			text := spell(v.Type, x)
			if len(text) > cellBytes {
				text = strings.ToValidUTF8(text[:cellBytes], "") + "…"
			}
			cells[c] = &text
		}
	}
	return cells
}

func spell(t *types.Type, x any) string {
	switch x := x.(type) {
	case nil:
		return "null"
	case []byte:
		return string(value.AppendHex(nil, x[:min(len(x), cellBytes)]))
	case uint16:
		if t.Kind == types.KindChar {
			return string(rune(x))
		}
	case float64:
		return string(value.AppendFloat64(nil, x))
	case float32:
		return string(value.AppendFloat32(nil, x))
	case value.DateTime:
		return strings.TrimSuffix(x.Time().Format("2006-01-02 15:04:05.9999999"), " 00:00:00")
	case []any:
		if t.Kind == types.KindRecord {
			return spell(t.Args[0], x[0]) + ": " + spell(t.Args[1], x[1])
		}
		var items []string
		for _, item := range x[:min(len(x), cellBytes)] {
			items = append(items, spell(t.Element(), item))
		}
		return "[" + strings.Join(items, ", ") + "]"
	}
	return fmt.Sprint(x)
}

// fit makes a text safe to show, and cuts it to cellWidth.
func fit(text string) string {
	const enough = 16 * cellWidth
	if text = visible(text[:min(len(text), enough)]); widthOf(text) <= cellWidth {
		return text
	}
	runes := []rune(text)
	for runes = runes[:min(len(runes), cellWidth)]; widthOf(string(runes)) >= cellWidth; {
		runes = runes[:len(runes)-1]
	}
	return string(runes) + "…"
}

func widthOf(text string) (cells int) {
	for _, r := range text {
		if kind := width.LookupRune(r).Kind(); kind == width.EastAsianWide || kind == width.EastAsianFullwidth {
			cells += 2
		} else if !unicode.In(r, unicode.Mn, unicode.Me) {
			cells++
		}
	}
	return cells
}
