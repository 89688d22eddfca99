package learn

import (
	"math"
	"math/bits"
)

// cell sums the derivatives of the loss over some rows. They are integers, so
// that a sum is exact, whatever its order and however threads share it.
type cell struct {
	slope int64
	// weight has the curvature above the number of rows, which saves an addition.
	weight int64
}

func (c cell) plus(d cell) cell  { return cell{c.slope + d.slope, c.weight + d.weight} }
func (c cell) minus(d cell) cell { return cell{c.slope - d.slope, c.weight - d.weight} }

// units are the finest with which the sum of all rows fits a cell. Slopes
// average under 1, since labels are classes or standardised.
type units struct {
	countBits                int
	perSlope, perCurvature   float64
	slopeUnit, curvatureUnit float64
}

func unitsFor(rows int) units {
	countBits := bits.Len(uint(rows))
	perSlope, perCurvature := math.Ldexp(1, 60-countBits), math.Ldexp(1, 62-2*countBits)
	return units{countBits, perSlope, perCurvature, 1 / perSlope, 1 / perCurvature}
}

func (u *units) cell(slope, curvature float64) cell {
	return cell{int64(slope * u.perSlope), (int64(curvature*u.perCurvature)+1)<<(u.countBits&63) | 1}
}

func (u *units) rows(c cell) int      { return int(c.weight & (1<<(u.countBits&63) - 1)) }
func (u *units) slope(c cell) float64 { return float64(c.slope) * u.slopeUnit }
func (u *units) curvature(c cell) float64 {
	return float64(c.weight>>(u.countBits&63)) * u.curvatureUnit
}

// histogram has a cell for each bin of each feature.
type histogram struct {
	cells []cell
	// features overlap, so that any byte is an index with no check of bounds.
	features []*[256]cell
}

func newHistogram(data *binned) *histogram {
	size := data.starts[data.width]
	h := &histogram{cells: make([]cell, size, size+256)}
	for _, start := range data.starts[:data.width] {
		h.features = append(h.features, (*[256]cell)(h.cells[start:start+256]))
	}
	return h
}

// fill sums some rows. Most of training's time is spent here.
func (h *histogram) fill(data *binned, cells []cell, rows []int32) {
	clear(h.cells)
	features, width := h.features, len(h.features)
	for ; len(rows) >= 2; rows = rows[2:] { // two rows' cache misses overlap
		first, second := cells[rows[0]], cells[rows[1]]
		firstBins, secondBins := data.byRow[int(rows[0])*width:][:width], data.byRow[int(rows[1])*width:][:width]
		for f, feature := range features {
			sum := &feature[firstBins[f]]
			sum.slope += first.slope
			sum.weight += first.weight
			sum = &feature[secondBins[f]]
			sum.slope += second.slope
			sum.weight += second.weight
		}
	}
	for _, row := range rows {
		for f, bin := range data.byRow[int(row)*width:][:width] {
			features[f][bin] = features[f][bin].plus(cells[row])
		}
	}
}

func (h *histogram) add(other *histogram) {
	for i, c := range other.cells {
		h.cells[i] = h.cells[i].plus(c)
	}
}

func (h *histogram) subtract(other *histogram) {
	for i, c := range other.cells {
		h.cells[i] = h.cells[i].minus(c)
	}
}
