package ml

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/usql/usql/lang/diag"
)

func (r *Report) note(text string, args ...any) {
	r.Notes = append(r.Notes, fmt.Sprintf(text, args...))
}

// noteRareTexts tells of a column in which many rows have none of the categories.
func (r *Report) noteRareTexts(column string, d *dictionary, categories []int) {
	rows, numeric := sum(d.counts), 0
	rare := rows
	for _, code := range categories {
		rare -= d.counts[code]
	}
	for code, text := range d.texts {
		if _, err := strconv.ParseFloat(strings.TrimSpace(text), 64); err == nil || text == "" {
			numeric += d.counts[code]
		}
	}
	const manyTexts = 30 // fewer numbers do as well as categories
	switch {
	case len(d.texts) > manyTexts && 10*numeric >= 9*rows:
		r.note("%s has numbers as strings, which count as categories with no order. If they are quantities, convert them.", shown(column))
	case len(d.texts) > manyTexts && 4*rare > rows:
		r.note("%s has values too rare to learn from in %d%% of its rows. If it is an id, leave it out.", shown(column), 100*rare/rows)
	}
}

// noteOutliers tells of a quantity whose few extreme values leave a linear model blind to the others.
func (r *Report) noteOutliers(column string, values []float64, rows []int32) {
	const sampleSize, farOut = 1000, 1000
	var sample []float64
	for i := 0; i < len(rows); i += 1 + len(rows)/sampleSize {
		if value := values[rows[i]]; !math.IsNaN(value) {
			sample = append(sample, value)
		}
	}
	if slices.Sort(sample); len(sample) == 0 {
		return
	}
	low, high := sample[len(sample)/20], sample[len(sample)-1-len(sample)/20]
	for _, row := range rows {
		if value := values[row]; low < high && max(value-high, low-value) > farOut*(high-low) {
			r.note("%s is mostly between %.4g and %.4g, and values such as %.4g drown those. Cap them, make them null, or use trees.", shown(column), low, high, value)
			return
		}
	}
}

func (r *Report) describeNotes(to *strings.Builder) {
	const mostNotes = 10
	if len(r.Notes) > 0 {
		to.WriteByte('\n')
	}
	for _, note := range r.Notes[:min(len(r.Notes), mostNotes)] {
		fmt.Fprintln(to, "Note:", note)
	}
	if len(r.Notes) > mostNotes {
		fmt.Fprintf(to, "The file has %s.\n", diag.Count(len(r.Notes)-mostNotes, "more note"))
	}
}

// unprintable reports whether a terminal would not show text as it is.
func unprintable(text string) bool {
	return strings.ContainsFunc(text, func(r rune) bool { return !unicode.IsPrint(r) })
}
