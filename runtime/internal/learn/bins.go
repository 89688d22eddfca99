package learn

import (
	"math"
	"math/rand/v2"
	"slices"
)

// Trees see each value as one of 256 bins. Bin 0 is a missing value.
const (
	missing  = 0
	maxEdges = MaxLevels - 1
)

// findEdges cuts a quantity into ranges that have about as many rows each.
func findEdges(values []float64, rows []int32, random *rand.Rand) []float64 {
	const sampleSize = 1 << 16
	sample := make([]float64, 0, min(len(rows), sampleSize))
	for i := range cap(sample) {
		if len(rows) > sampleSize {
			i = random.IntN(len(rows))
		}
		if value := values[rows[i]]; !math.IsNaN(value) {
			sample = append(sample, value)
		}
	}
	slices.Sort(sample)
	few := len(slices.Compact(slices.Clone(sample))) <= maxEdges+1
	var edges []float64
	for i, start := 1, 0; i < len(sample) && len(edges) < maxEdges; i++ {
		full := (i-start)*(maxEdges+1-len(edges)) >= len(sample)-start
		if below, above := sample[i-1], sample[i]; below < above && (few || full) {
			edges, start = append(edges, min((below+above)/2, math.Nextafter(above, below))), i
		}
	}
	return edges
}

func binCount(feature Feature, edges []float64) int {
	if feature.Levels > 0 {
		return 1 + feature.Levels
	}
	return 2 + len(edges)
}

// bin sets every stride-th of bins to the bin of one of rows.
func bin(feature Feature, edges []float64, rows []int32, bins []uint8, stride int) {
	var padded [256]float64
	for i := copy(padded[:], edges); i < len(padded); i++ {
		padded[i] = math.Inf(1)
	}
	for i, row := range rows {
		var below uint8
		switch value := feature.Values[row]; {
		case math.IsNaN(value):
			bins[i*stride] = missing
			continue
		case feature.Levels > 0:
			below = uint8(value)
		default:
			for step := uint8(128); step > 0; step >>= 1 {
				below += step & -uint8(bit(padded[below+step-1] < value))
			}
		}
		bins[i*stride] = below + 1
	}
}

// binned is examples as bins, twice: a histogram reads rows, and a split reads a column.
type binned struct {
	rows, width     int
	byRow, byColumn []uint8
	// starts has the place of each feature's bins in a histogram, and then their end.
	starts     []int
	categories []bool
}

func binExamples(examples *Examples, seed uint64, threads int) (*binned, [][]float64) {
	rows, width := len(examples.Rows), len(examples.Features)
	b := &binned{rows: rows, width: width, byRow: make([]uint8, rows*width), byColumn: make([]uint8, rows*width), starts: []int{0}}
	edges := make([][]float64, width)
	divide(min(threads, width), width, func(_, from, to int) {
		for f := from; f < to; f++ {
			feature := examples.Features[f]
			if feature.Levels == 0 {
				edges[f] = findEdges(feature.Values, examples.Rows, rand.New(rand.NewPCG(seed, uint64(f))))
			}
			bin(feature, edges[f], examples.Rows, b.column(f), 1)
		}
	})
	divide(shares(threads, rows), rows, func(_, from, to int) {
		for row := from; row < to; row++ {
			for f := range width {
				b.byRow[row*width+f] = b.byColumn[f*rows+row]
			}
		}
	})
	for f, feature := range examples.Features {
		b.starts = append(b.starts, b.starts[f]+binCount(feature, edges[f]))
		b.categories = append(b.categories, feature.Levels > 0)
	}
	return b, edges
}

func (b *binned) column(feature int) []uint8 { return b.byColumn[feature*b.rows:][:b.rows] }
