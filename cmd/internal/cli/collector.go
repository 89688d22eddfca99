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
		pace(0, 0)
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

// pace lets the heap grow until the next collection, after so many that left live bytes:
// to twice those, or to firstHeap or smallHeap if that is more.
func pace(collections int, live uint64) {
	goal := uint64(smallHeap)
	if collections < 3 {
		goal = firstHeap
	}
	debug.SetGCPercent(min(max(100, int(100*goal/max(1, live))-100), int(100*goal/goFirstHeap)))
	runtime.AddCleanup(new([32]byte), func(struct{}) {
		sample := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
		metrics.Read(sample)
		pace(collections+1, sample[0].Value.Uint64())
	}, struct{}{})
}
