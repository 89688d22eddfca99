package learn

import (
	"math"
	"math/bits"
	"slices"
)

// cell sums the derivatives of the loss over some rows. They are integers, so
// that a sum is exact, whatever its order and however threads share it.
type cell struct {
	slope int64
	// weight has the curvature above the number of rows, which saves an addition.
	weight int64
}

func (c *cell) add(d cell) {
	c.slope += d.slope
	c.weight += d.weight
}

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
	h := &histogram{cells: make([]cell, size, size+4+256)}
	for f := range 4 * len(data.quads) {
		start := data.starts[min(f, data.width)] + max(0, f-data.width) // what fills the last quad has a spare cell
		h.features = append(h.features, (*[256]cell)(h.cells[start:start+256]))
	}
	return h
}

// fill sums some rows. Most of training's time is spent here.
func (h *histogram) fill(data *binned, cells []cell, rows []int32) {
	const stretch = 1024
	var gathered [stretch]cell
	var quads [stretch]quad
	clear(h.cells)
	for rows := range slices.Chunk(rows, stretch) {
		cells := gather(gathered[:], cells, rows)
		for q, column := range data.quads {
			sumQuads((*[4]*[256]cell)(h.features[4*q:]), gather(quads[:], column, rows), cells)
		}
	}
}

// gather returns some ascending rows, copied to `to` if they have gaps. It has a loop to itself, in which many cache misses overlap.
//
//go:noinline
func gather[T any](to, from []T, rows []int32) []T {
	if whole := from[rows[0] : rows[len(rows)-1]+1]; len(whole) == len(rows) {
		return whole
	}
	to = to[:len(rows)]
	for i, row := range rows {
		to[i] = from[row]
	}
	return to
}

func sumQuads(features *[4]*[256]cell, quads []quad, cells []cell) {
	a, b, c, d, cells := features[0], features[1], features[2], features[3], cells[:len(quads)]
	for i, one := range cells {
		bins := &quads[i]
		a[bins[0]].add(one)
		b[bins[1]].add(one)
		c[bins[2]].add(one)
		d[bins[3]].add(one)
	}
}

func (h *histogram) add(other *histogram) {
	for i, c := range other.cells {
		h.cells[i].add(c)
	}
}

func (h *histogram) subtract(other *histogram) {
	for i, c := range other.cells {
		h.cells[i] = h.cells[i].minus(c)
	}
}
