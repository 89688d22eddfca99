package learn

import (
	"encoding/hex"
	"errors"
	"slices"
)

// Forest is boosted trees. A score is its base plus a leaf of each of its trees.
type Forest struct {
	// Edges has, for each feature that is a quantity, the upper ends of its bins.
	Edges [][]float64 `json:"edges"`
	Base  []float64   `json:"base"`
	// Trees take turns among the outputs.
	Trees []Tree `json:"trees"`
}

// Tree starts at its first fork. It has one more leaf than forks.
type Tree struct {
	Forks  []Fork    `json:"forks"`
	Leaves []float64 `json:"leaves"`
}

// Fork sends a row on by the bin of one feature.
type Fork struct {
	Feature int32  `json:"feature"`
	Right   binSet `json:"right"`
	// Next is where to go left and right: a later fork, or the complement of a leaf's index.
	Next [2]int32 `json:"next"`
}

// binSet gives thresholds, sets of categories and missing values one form.
type binSet [32]uint8

func (s *binSet) add(bin int)       { s[bin>>3] |= 1 << (bin & 7) }
func (s *binSet) has(bin uint8) int { return int(s[bin>>3] >> (bin & 7) & 1) }

func (s binSet) MarshalText() ([]byte, error) { return hex.AppendEncode(nil, s[:]), nil }

func (s *binSet) UnmarshalText(text []byte) error {
	if len(text) != hex.EncodedLen(len(s)) {
		return errors.New("a set of bins has the wrong length")
	}
	_, err := hex.Decode(s[:], text)
	return err
}

// scored is how many rows' bins stay in the cache while each tree passes.
const scored = 1024 + 64 // no power of two, whose multiples would share a set of cache lines

// Score implements Model.
func (f *Forest) Score(features []Feature, rows []int32, scores []float64) {
	width, outputs := len(features), len(f.Base)
	bins := make([]uint8, scored*width)
	walkers := make([]walker, min(scored, len(rows)))
	for rows := range slices.Chunk(rows, scored) {
		for i, feature := range features {
			bin(feature, f.Edges[i], rows, bins[i*scored:])
		}
		for row := range rows {
			copy(scores[row*outputs:], f.Base)
		}
		for t := range f.Trees {
			f.Trees[t].add(bins, walkers[:len(rows)], scores[t%outputs:], outputs)
		}
		scores = scores[len(rows)*outputs:]
	}
}

// walker is a row on its way through a tree.
type walker struct{ row, at int32 }

// add adds each row's leaf to every stride-th of scores. All rows step down
// together, so that no branch waits for the one before.
func (t *Tree) add(bins []uint8, walkers []walker, scores []float64, stride int) {
	start := int32(-bit(len(t.Forks) == 0))
	for row := range walkers {
		walkers[row] = walker{int32(row), start}
	}
	for walking := len(walkers) * bit(start == 0); walking > 0; {
		kept := 0
		for i, w := range walkers[:walking] {
			fork := &t.Forks[w.at]
			w.at = fork.Next[fork.Right.has(bins[int(fork.Feature)*scored+int(w.row)])]
			walkers[i], walkers[kept] = walkers[kept], w
			kept += bit(w.at >= 0)
		}
		walking = kept
	}
	for _, w := range walkers {
		scores[int(w.row)*stride] += t.Leaves[^w.at]
	}
}

// Check implements Model.
func (f *Forest) Check(features []Feature, task Task) bool {
	return len(f.Edges) == len(features) && len(f.Base) == task.Outputs() &&
		!slices.ContainsFunc(f.Edges, func(edges []float64) bool { return len(edges) > maxEdges }) &&
		!slices.ContainsFunc(f.Trees, func(t Tree) bool { return !t.check(len(features)) })
}

func (t *Tree) check(width int) bool {
	for i, fork := range t.Forks {
		if fork.Feature < 0 || int(fork.Feature) >= width {
			return false
		}
		for _, next := range fork.Next {
			if int(^next) >= len(t.Leaves) || next >= 0 && (int(next) <= i || int(next) >= len(t.Forks)) {
				return false
			}
		}
	}
	return len(t.Leaves) > 0
}
