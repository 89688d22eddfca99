package engine

import (
	"context"
	"math"
	"runtime/debug"
	"strings"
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

func TestARunEndsOnlyPastTheCeiling(t *testing.T) {
	for most, ends := range map[int64]bool{1 << 10: true, math.MaxInt64: false} {
		ctx, end := context.WithCancelCause(t.Context())
		asked := make(chan struct{})
		stop := guardMemory(end, func() int64 {
			close(asked)
			return most
		})
		<-asked
		stop()
		if cause := context.Cause(ctx); ends != (cause != nil) || ends && !strings.Contains(cause.Error(), "more than 1.0 KiB") {
			t.Errorf("with a ceiling of %d: %v", most, cause)
		}
	}
}

func TestTheCeilingIsNeverBelowTheLimit(t *testing.T) {
	for _, limit := range []int64{0, 1 << 20, 1 << 50, math.MaxInt64 / 4 * 3, math.MaxInt64} {
		if most := ceiling(limit); most < limit || most < DefaultMemoryLimit() {
			t.Errorf("a limit of %d has the ceiling %d", limit, most)
		}
	}
}
