package ml

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/usql/usql/lang/types"
	"github.com/usql/usql/lang/value"
	"github.com/usql/usql/runtime/internal/learn"
	"github.com/usql/usql/runtime/vector"
)

// Feature is one number that a model takes from a column.
type Feature struct {
	Column string `json:"column"`
	View   View   `json:"view"`
	// Categories are levels from 1. Level 0 is every other text. A column with many has several features.
	Categories []string `json:"categories,omitempty"`
}

// View is a way to see a column.
type View string

// The views. A date has the last four.
const (
	Number   View = "number"
	Category View = "category"
	Instant  View = "instant"
	Month    View = "month"
	Weekday  View = "weekday"
	Hour     View = "hour"
)

// viewsOf returns none for a type that cannot be a feature.
func viewsOf(t *types.Type) []View {
	switch kind := t.Kind; {
	case t.IsNumeric(), kind == types.KindBool, kind == types.KindTimeSpan:
		return []View{Number}
	case kind == types.KindString, kind == types.KindChar, kind == types.KindGuid:
		return []View{Category}
	case kind == types.KindDateTime, kind == types.KindDateTimeOffset:
		return []View{Instant, Month, Weekday, Hour}
	}
	return nil
}

// noun says what kind of column has the view.
func (v View) noun() string {
	switch v {
	case Number:
		return "a number"
	case Category:
		return "a string"
	}
	return "a date"
}

func (f *Feature) levels() int {
	if f.View == Category {
		return 1 + len(f.Categories)
	}
	return map[View]int{Month: 12, Weekday: 7, Hour: 24}[f.View]
}

func (f *Feature) check() bool {
	return slices.Contains([]View{Number, Category, Instant, Month, Weekday, Hour}, f.View) && f.levels() <= learn.MaxLevels
}

// read sets values to some rows of a column, in any view but Category. A null is NaN.
func (v View) read(values []float64, column *vector.Vector, rows []int32) {
	switch column.Type.Kind {
	case types.KindDateTime:
		convert(values, column, rows, v.ofDate)
	case types.KindDateTimeOffset:
		convert(values, column, rows, func(t value.DateTimeOffset) float64 { return v.ofDate(t.Clock()) })
	default:
		column.Float64s(values, rows)
	}
	const largest = 1e100 // sums of squares must not overflow
	for i, row := range rows {
		if column.IsNull(row) || math.Abs(values[i]) > largest {
			values[i] = math.NaN()
		}
	}
}

func convert[T any](values []float64, column *vector.Vector, rows []int32, number func(T) float64) {
	from := vector.Values[T](column)
	for i, row := range rows {
		values[i] = number(from[row])
	}
}

func (v View) ofDate(t value.DateTime) float64 {
	switch v {
	case Month:
		return float64(t.Month() - 1)
	case Weekday:
		return float64(t.DayOfWeek())
	case Hour:
		return float64(t.Hour())
	}
	return float64(t.Ticks()) / value.TicksPerDay
}

// readLevels sets values to the level of each row's text. A null is NaN.
func readLevels(values []float64, column *vector.Vector, rows []int32, level func(text string) int) {
	for i, row := range rows {
		switch {
		case column.IsNull(row):
			values[i] = math.NaN()
		case column.Type.Kind == types.KindString:
			values[i] = float64(level(column.Str(row)))
		default:
			values[i] = float64(level(textOf(column, row)))
		}
	}
}

// textOf gives equal values the same text.
func textOf(column *vector.Vector, row int32) string {
	x := column.Get(row)
	if decimal, ok := x.(value.Decimal); ok {
		x = decimal.Normalize()
	}
	return value.TextOf(column.Type.Kind, x)
}

// dictionary numbers texts as they come, and counts them.
type dictionary struct {
	codes  map[string]int
	texts  []string
	counts []int
	common int // how many occur commonRows times
	memory int64
}

// A column's first feature takes any text that repeats. Further ones cost time, so they take only common texts.
const (
	categoriesPerFeature = learn.MaxLevels - 1
	featuresPerColumn    = 16
	commonRows           = 20
)

// kept returns the most texts that a model tells apart.
func (d *dictionary) kept() int {
	return min(len(d.texts), max(categoriesPerFeature, d.common), categoriesPerFeature*featuresPerColumn)
}

// categories returns the codes that a model tells apart. What is seen once, like an id, says nothing of other rows.
func (d *dictionary) categories() []int {
	return slices.DeleteFunc(d.commonest()[:d.kept()], func(code int) bool { return d.counts[code] < 2 })
}

// shares divides categories among features, of which there is one at least.
func shares(categories []int) [][]int {
	if len(categories) == 0 {
		return [][]int{nil}
	}
	return slices.Collect(slices.Chunk(categories, categoriesPerFeature))
}

func (d *dictionary) code(text string) int {
	code, known := d.codes[text]
	if !known {
		if d.codes == nil {
			d.codes = map[string]int{}
		}
		const entryBytes = 100
		code, text = len(d.texts), strings.Clone(text)
		d.codes[text], d.texts, d.counts = code, append(d.texts, text), append(d.counts, 0)
		d.memory += int64(len(text)) + entryBytes
	}
	if d.counts[code]++; d.counts[code] == commonRows {
		d.common++
	}
	return code
}

// commonest returns the codes, with the most frequent first.
func (d *dictionary) commonest() []int {
	codes := make([]int, len(d.texts))
	for code := range codes {
		codes[code] = code
	}
	slices.SortStableFunc(codes, func(a, b int) int { return cmp.Compare(d.counts[b], d.counts[a]) })
	return codes
}

// renumber makes the kept codes in values count from first, and the others 0. It returns the texts of those kept.
func (d *dictionary) renumber(values []float64, kept []int, first int) (texts []string) {
	levels := make([]float64, len(d.texts))
	for i, code := range kept {
		levels[code], texts = float64(first+i), append(texts, d.texts[code])
	}
	for i, code := range values {
		if !math.IsNaN(code) {
			values[i] = levels[int(code)]
		}
	}
	return texts
}
