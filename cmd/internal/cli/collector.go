package cli

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"

	"github.com/usql/usql/runtime/engine"
)

const (
	// firstHeap is how far the heap grows before any collection. Most jobs that stream never reach it.
	firstHeap = 16 << 20
	// smallHeap is how far it grows once a job has shown that it makes garbage all the time.
	smallHeap = 32 << 20
	// goFirstHeap is Go's own first goal, for each 100 of its percentage.
	goFirstHeap = 4 << 20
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
		pace(0)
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

// pace sets the heap's growth until the next collection, and again after each.
func pace(collections int) {
	heap := []metrics.Sample{{Name: "/gc/heap/live:bytes"}, {Name: "/gc/scan/heap:bytes"}}
	if collections == 0 {
		debug.SetGCPercent(growthPercent(0, 0, 0))
	} else {
		metrics.Read(heap)
		debug.SetGCPercent(growthPercent(collections, int64(heap[0].Value.Uint64()), int64(heap[1].Value.Uint64())))
	}
	runtime.AddCleanup(new([32]byte), pace, collections+1)
}

// growthPercent is the GOGC for a heap that so many collections have left with live bytes, of which some may hold pointers.
// Only those make a collection dear, so a heap of columns grows by a fifth, and one of pointers doubles.
func growthPercent(collections int, live, pointers int64) int {
	goal := int64(smallHeap)
	if collections < 3 {
		goal = firstHeap
	}
	growth := max(goal-live, goal/2, live/5, min(2*pointers, live))
	return int(min(100*growth/max(1, live), 100*goal/goFirstHeap))
}
