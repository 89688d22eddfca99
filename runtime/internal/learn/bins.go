package learn

import (
	"math"
	"math/bits"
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

// bin sets bins to those of some rows.
func bin(feature Feature, edges []float64, rows []int32, bins []uint8) {
	var padded [256]float64
	for i := copy(padded[:], edges); i < len(padded); i++ {
		padded[i] = math.Inf(1)
	}
	clear(bins[:len(rows)])
	const stretch = 256
	var values [stretch]float64
	for rows := range slices.Chunk(rows, stretch) {
		values, below := values[:len(rows)], bins[:len(rows)]
		for i, row := range rows {
			values[i] = feature.Values[row]
		}
		// The rows take each step of their binary searches together, so none waits for its last load.
		for step := uint8(128) >> bits.LeadingZeros8(uint8(len(edges))); step > 0; step >>= 1 {
			for i, value := range values {
				below[i] += step & -uint8(bit(padded[below[i]+step-1] < value))
			}
		}
		for i, value := range values {
			switch {
			case math.IsNaN(value):
				below[i] = missing
			case feature.Levels > 0:
				below[i] = 1 + uint8(value)
			default:
				below[i]++
			}
		}
		bins = bins[len(rows):]
	}
}

// quad is a row's bins of four features, whose histograms fit the fastest cache together.
type quad [4]uint8

// binned is examples as bins.
type binned struct {
	rows, width int
	quads       [][]quad // of features 0 to 3, 4 to 7, and so on
	// starts has the place of each feature's bins in a histogram, and then their end.
	starts     []int
	categories []bool
}

func binExamples(examples *Examples, seed uint64, threads int) (*binned, [][]float64) {
	rows, width := len(examples.Rows), len(examples.Features)
	b := &binned{rows: rows, width: width, starts: []int{0}}
	edges := make([][]float64, width)
	divide(min(threads, width), width, func(_, from, to int) {
		for f := from; f < to; f++ {
			if feature := examples.Features[f]; feature.Levels == 0 {
				edges[f] = findEdges(feature.Values, examples.Rows, rand.New(rand.NewPCG(seed, uint64(f))))
			}
		}
	})
	for f, feature := range examples.Features {
		b.starts = append(b.starts, b.starts[f]+binCount(feature, edges[f]))
		b.categories = append(b.categories, feature.Levels > 0)
		if f%4 == 0 {
			b.quads = append(b.quads, make([]quad, rows))
		}
	}
	divide(shares(threads, rows), rows, func(_, from, to int) {
		bins := make([]uint8, to-from)
		for f, feature := range examples.Features {
			bin(feature, edges[f], examples.Rows[from:to], bins)
			for i, bin := range bins {
				b.quads[f/4][from+i][f%4] = bin
			}
		}
	})
	return b, edges
}
