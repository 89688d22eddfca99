package engine

import (
	"context"
	"math"
	"runtime/debug"
	"runtime/metrics"
	"sync"
	"time"

	"github.com/KimMachineGun/automemlimit/memlimit"
	"github.com/dustin/go-humanize"

	"github.com/usql/usql/lang/diag"
)

// DefaultMemoryLimit is 60% of the memory of the machine, or of the process's
// cgroup if that has less. One and a half times as much still fits.
func DefaultMemoryLimit() int64 {
	const assumed = 2 << 30
	memory, err := memlimit.FromSystem()
	if err != nil {
		memory = assumed
	}
	if limit, err := memlimit.FromCgroup(); err == nil {
		memory = min(memory, limit)
	}
	return int64(memory / 10 * 6)
}

// collectableLimit is the part of a memory limit that is safe with Go's collector as the program has set it.
func collectableLimit(limit int64) int64 {
	if heap := debug.SetMemoryLimit(-1); heap < math.MaxInt64 { // a negative one only asks
		return min(limit, heap/5*4)
	}
	return limit / 3 * 2 // an unbounded heap grows to twice what is live
}

// ceiling is the memory at which a run with some limit is about to be killed.
func ceiling(limit int64) int64 {
	limit = max(limit, DefaultMemoryLimit())
	return limit + min(limit/2, math.MaxInt64-limit)
}

// guardMemory ends a run whose process passes a ceiling, until stop is called. Values within
// expressions are outside the budget and limited for each thread, so many threads may get there.
func guardMemory(end context.CancelCauseFunc, ceiling func() int64) (stop func()) {
	const interval = 20 * time.Millisecond
	stopped, most := make(chan struct{}), sync.OnceValue(ceiling) // most runs are over before it is needed
	var guard sync.WaitGroup
	guard.Go(func() {
		for ticks := time.Tick(interval); ; {
			select {
			case <-stopped:
				return
			case <-ticks:
			}
			if HeldMemory() <= most() {
				continue
			}
			if debug.FreeOSMemory(); HeldMemory() > most() {
				end(diag.Errorf(diag.Span{}, "the job holds more than %s, which is nearly all the memory", humanize.IBytes(uint64(most()))).
					WithFix("build shorter strings and arrays, or use fewer threads"))
				return
			}
		}
	})
	return func() {
		close(stopped)
		guard.Wait()
	}
}

// HeldMemory returns the bytes that the process's Go code has from the system.
func HeldMemory() int64 {
	samples := []metrics.Sample{{Name: "/memory/classes/total:bytes"}, {Name: "/memory/classes/heap/released:bytes"}}
	metrics.Read(samples)
	return int64(samples[0].Value.Uint64() - samples[1].Value.Uint64())
}
