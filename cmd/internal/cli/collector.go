package cli

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"

	"github.com/usql/usql/runtime/engine"
)

const (
	// smallHeap is how far the heap grows before any collection.
	smallHeap = 32 << 20
	// smallHeapPercent gives it, since Go starts with 4 MiB for each 100.
	smallHeapPercent = 100 * smallHeap / (4 << 20)
	// outsideHeap is resident but not Go's to manage: mostly the program's code.
	outsideHeap = 32 << 20
	// outsideOperators is the heap that buffers and garbage need. With less, the collector never rests.
	outsideOperators = 22 << 20
)

// tuneCollector fits Go's garbage collector to a memory limit, or to the default
// one for 0, and returns the operators' share. GOGC and GOMEMLIMIT have the last word.
func tuneCollector(limit int64) int64 {
	if limit == 0 {
		limit = engine.DefaultMemoryLimit()
	}
	// The rest of one and a half times the limit is for the code, and for overshoot.
	heap := max(min(limit+limit/8, limit+limit/2-outsideHeap), smallHeap)
	if os.Getenv("GOMEMLIMIT") == "" {
		debug.SetMemoryLimit(heap)
	}
	if os.Getenv("GOGC") == "" {
		pace(smallHeapPercent)
	}
	return min(limit, heap-max(outsideOperators, heap/5))
}

// fitMemory is tuneCollector for a job, whose object stores take their buffers out of the operators' share.
func (j *job) fitMemory(limit int64) {
	const least = 16 << 20
	share := tuneCollector(limit)
	if settings, err := j.settings(); err == nil { // else opening the root fails
		share = max(share-settings.Storage().Buffers(), min(share, least))
	}
	j.options.MemoryLimit = share
}

// pace sets the heap's growth until the next collection. After each, it lets
// the heap reach smallHeap or twice what is live, whichever is more.
func pace(percent int) {
	debug.SetGCPercent(percent)
	runtime.AddCleanup(new([32]byte), func(struct{}) {
		live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
		metrics.Read(live)
		pace(min(max(100, int(100*smallHeap/max(1, live[0].Value.Uint64()))-100), smallHeapPercent))
	}, struct{}{})
}
