package chart

import (
	"context"
	"fmt"
	"io"
	"math"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"

	"github.com/usql/usql/lang/diag"
	"github.com/usql/usql/lang/types"
	"github.com/usql/usql/lang/value"
	"github.com/usql/usql/runtime/format"
	"github.com/usql/usql/runtime/vector"
)

// point has for x a number, a date in seconds since 1970, or a category's index. A y of NaN is a gap.
type point struct{ x, y float64 }

// writer gathers the points of one picture.
type writer struct {
	*outputter
	path string
	to   io.Writer
	png  bool
	held format.Reservation

	points             [][]point // of each series
	categories, legend labels
	count, missing     int
	failed             bool
	xs, values         []float64 // of one batch
}

// labels numbers the values of a column in the order in which they come.
type labels struct {
	names []string
	texts map[string]int
	other map[any]int // nulls too, so that they stay apart from any text
}

func (l *labels) index(v *vector.Vector, row int32) int {
	if l.texts == nil {
		l.texts, l.other = map[string]int{}, map[any]int{}
	}
	if v.Type.Kind == types.KindString && !v.IsNull(row) {
		i, known := l.texts[v.Str(row)]
		if !known {
			text := strings.Clone(v.Str(row))
			i, l.texts[text], l.names = len(l.names), len(l.names), append(l.names, text)
		}
		return i
	}
	x := v.Get(row)
	i, known := l.other[x]
	if !known {
		i, l.other[x], l.names = len(l.names), len(l.names), append(l.names, spell(v.Type, x))
	}
	return i
}

func spell(t *types.Type, x any) string {
	switch x := x.(type) {
	case nil:
		return "(null)"
	case float64:
		return string(value.AppendFloat64(nil, x))
	case value.DateTime:
		return strings.TrimSuffix(x.Time().Format("2006-01-02 15:04:05.9999999"), " 00:00:00")
	case uint16:
		if t.Kind == types.KindChar {
			return string(rune(x))
		}
	}
	return fmt.Sprint(x)
}

// measure gives the numbers or dates of some rows, with NaN for what has no place on a scale.
func measure(dst []float64, v *vector.Vector, rows []int32) []float64 {
	const largest = 1e300 // so that a scale's length is finite
	dst = slices.Grow(dst[:0], len(rows))[:len(rows)]
	if v.Type.Kind != types.KindDateTime {
		v.Float64s(dst, rows)
	}
	for i, row := range rows {
		if v.IsNull(row) {
			dst[i] = math.NaN()
		} else if v.Type.Kind == types.KindDateTime {
			dst[i] = seconds(vector.Values[value.DateTime](v)[row].Time())
		} else if math.Abs(dst[i]) > largest {
			dst[i] = math.NaN()
		}
	}
	return dst
}

// Write keeps the points of some rows.
func (w *writer) Write(_ context.Context, batch *vector.Batch) error {
	const bytesPerPoint = 24 // with room to grow
	err := w.gather(batch)
	w.failed = w.failed || err != nil
	w.held.Resize(int64(w.count) * bytesPerPoint)
	return err
}

func (w *writer) gather(batch *vector.Batch) error {
	if w.count += batch.Len() * max(1, len(w.ys)); w.count > maxPoints {
		return w.errorf("a chart has at most %s points", humanize.Comma(maxPoints)).WithFix("reduce the rows with GROUP BY or SAMPLE")
	}
	if x := batch.Columns[w.x]; w.categorical() {
		w.xs = w.xs[:0]
		for _, row := range batch.Rows {
			w.xs = append(w.xs, float64(w.categories.index(x, row)))
		}
	} else {
		w.xs = measure(w.xs, x, batch.Rows)
	}
	for s := range max(1, len(w.ys)) {
		values := w.xs
		if w.kind != histogram {
			w.values = measure(w.values, batch.Columns[w.ys[s]], batch.Rows)
			values = w.values
		}
		if err := w.add(batch, s, values); err != nil {
			return err
		}
	}
	if n := len(w.categories.names); n > maxBars || w.kind == bar && n*len(w.points) > maxBars {
		return w.errorf("a chart has at most %d bars or categories, and %s has more", maxBars, w.columns[w.x].Name).
			WithFix(`keep the largest with ORDER BY and FETCH, or for numbers and dates use kind: "line"`)
	}
	return nil
}

// add puts the points of a batch in series s, or in those that a column names.
func (w *writer) add(batch *vector.Batch, s int, values []float64) error {
	for i, row := range batch.Rows {
		if w.series != none {
			if s = w.legend.index(batch.Columns[w.series], row); s == maxSeries {
				return w.errorf("a chart has at most %d series, and %s has more values", maxSeries, w.columns[w.series].Name).
					WithFix("keep fewer with WHERE, or put {%s} in the path for a chart of each", w.columns[w.series].Name)
			} else if s == len(w.points) {
				w.points = append(w.points, nil)
			}
		}
		if math.IsNaN(w.xs[i] + values[i]) {
			w.missing++
		}
		if !math.IsNaN(w.xs[i]) {
			w.points[s] = append(w.points[s], point{w.xs[i], values[i]})
		}
	}
	return nil
}

func (w *writer) errorf(text string, args ...any) *diag.Diagnostic {
	return diag.DataErrorf(diag.Place{File: w.path}, text, args...)
}

// checkBars refuses two values for one bar, since one would hide the other.
func (w *writer) checkBars() error {
	for _, points := range w.points {
		var seen [maxBars]bool
		for _, p := range points {
			if seen[int(p.x)] {
				return w.errorf("several rows have the %s %s, and a bar shows one value", w.columns[w.x].Name, diag.Quote(w.categories.names[int(p.x)])).
					WithFix("combine them with GROUP BY, or tell them apart with series")
			}
			seen[int(p.x)] = true
		}
	}
	return nil
}

// Close draws the picture.
func (w *writer) Close() error {
	defer w.held.Resize(0)
	if w.failed {
		return nil
	}
	if w.kind == bar {
		if err := w.checkBars(); err != nil {
			return err
		}
	}
	return w.draw()
}
