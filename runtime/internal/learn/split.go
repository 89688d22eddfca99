package learn

import (
	"cmp"
	"math"
	"slices"
)

// damping is added to a leaf's curvature, so that rows that are already certain count for little.
const damping = 0.01

// split is a way to divide a leaf's rows.
type split struct {
	gain     float64 // twice the fall in the loss; 0 if there is no such way
	feature  int
	right    binSet
	leftRows cell
}

// splitter finds the best split in a histogram.
type splitter struct {
	units
	data       *binned
	fewestRows int     // in a leaf
	noise      float64 // the merit that a group of rows has by chance
	order      []uint8 // working memory
}

func (s *splitter) merit(c cell) float64 {
	slope := s.slope(c)
	return slope * slope / (s.curvature(c) + damping)
}

// measureNoise goes by a sample of the rows' cells.
func (s *splitter) measureNoise(cells []cell) {
	const sampleSize = 4096
	squares, curvature := 0.0, damping
	for row := 0; row < len(cells); row += 1 + len(cells)/sampleSize {
		slope := s.slope(cells[row])
		squares, curvature = squares+slope*slope, curvature+s.curvature(cells[row])
	}
	s.noise = squares / curvature
}

func (s *splitter) best(h *histogram, total cell) (best split) {
	const leastGain = 1e-9
	whole := s.merit(total)
	highest := whole + leastGain
	for f, cells := range h.features[:s.data.width] {
		count := s.data.starts[f+1] - s.data.starts[f]
		order, aside := s.arrange(cells[:count], s.data.categories[f])
		luck := 0.0
		if s.data.categories[f] { // sorting k groups of mere noise into two gains 2/π of their merits
			luck = 2 / math.Pi * s.noise * float64(max(0, len(order)-2))
		}
		// The rows set aside try both sides.
		for _, left := range []cell{{}, aside}[:1+bit(aside != cell{})] {
			asideLeft, cut := left != cell{}, 0
			for i, bin := range order {
				left.add(cells[bin])
				right := total.minus(left)
				if s.rows(right) < s.fewestRows {
					break
				}
				if merit := s.merit(left) + s.merit(right) - luck; merit > highest && s.rows(left) >= s.fewestRows {
					highest, cut, best = merit, i+1, split{gain: merit - whole, feature: f, leftRows: left}
				}
			}
			if cut > 0 {
				if aside == (cell{}) { // what training never saw follows the majority
					asideLeft = 2*s.rows(best.leftRows) >= s.rows(total)
				}
				best.right = rightOf(order, cut, asideLeft)
			}
		}
	}
	return best
}

// arrange lines bins up so that a good split is a cut in the line. It sets aside
// those that have no place there: missing values, and categories with few rows.
func (s *splitter) arrange(cells []cell, categories bool) (order []uint8, aside cell) {
	const fewestInCategory = 10
	s.order = s.order[:0]
	for bin, c := range cells {
		if categories && s.rows(c) < min(fewestInCategory, s.fewestRows) || !categories && bin == missing {
			aside.add(c)
		} else {
			s.order = append(s.order, uint8(bin))
		}
	}
	if categories {
		lean := func(c cell) float64 { return s.slope(c) / (s.curvature(c) + 1) }
		slices.SortStableFunc(s.order, func(a, b uint8) int { return cmp.Compare(lean(cells[a]), lean(cells[b])) })
	}
	return s.order, aside
}

func rightOf(order []uint8, cut int, asideLeft bool) (right binSet) {
	if asideLeft {
		for _, bin := range order[cut:] {
			right.add(int(bin))
		}
		return right
	}
	for _, bin := range order[:cut] {
		right.add(int(bin))
	}
	for i := range right {
		right[i] = ^right[i]
	}
	return right
}
