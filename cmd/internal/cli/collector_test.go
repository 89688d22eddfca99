package cli

import "testing"

func TestTheHeapGrowsByWhatCollectingCosts(t *testing.T) {
	for _, c := range []struct {
		name                 string
		collections          int
		live, pointers, want int64 // MiB, and a percentage
	}{
		{"at the start, to 16 MiB", 0, 0, 0, 400},
		{"a small heap, to 32 MiB", 9, 8, 2, 300},
		{"a middling one, by 16 MiB", 9, 64, 2, 25},
		{"columns", 9, 1000, 10, 20},
		{"some pointers", 9, 1000, 200, 40},
		{"all pointers", 9, 1000, 1000, 100},
	} {
		if got := growthPercent(c.collections, c.live<<20, c.pointers<<20); int64(got) != c.want {
			t.Errorf("%s: %d%%, want %d%%", c.name, got, c.want)
		}
	}
}
