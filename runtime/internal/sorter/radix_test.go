package sorter

import (
	"cmp"
	"math/rand/v2"
	"slices"
	"testing"
)

func TestRisingRunsSortStably(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for range 2000 {
		var entries []entry
		for range 1 + random.IntN(6) {
			word := random.Uint64N(50)
			for range 1 + random.IntN(60) {
				word += random.Uint64N(3)
				entries = append(entries, entry{word: word, row: uint32(len(entries))})
			}
		}
		want := slices.Clone(entries)
		slices.SortStableFunc(want, func(a, b entry) int { return cmp.Compare(a.word, b.word) })
		if sortWords(entries, make([]entry, len(entries))); !slices.Equal(entries, want) {
			t.Fatalf("got %v, want %v", entries, want)
		}
	}
}
