package engine

import (
	"math"
	"runtime/debug"
	"testing"
)

func TestTheDefaultLimitLeavesRoomForGarbage(t *testing.T) {
	const gib = 1 << 30
	defer debug.SetMemoryLimit(debug.SetMemoryLimit(-1))
	for heap, want := range map[int64]int64{math.MaxInt64: 40 * gib, 10 * gib: 8 * gib, 90 * gib: 60 * gib} {
		debug.SetMemoryLimit(heap)
		if got := collectableLimit(60 * gib); got != want {
			t.Errorf("with a heap of at most %d, the limit is %d, want %d", heap, got, want)
		}
	}
}
