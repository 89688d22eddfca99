// Package sorter sorts more records than fit in memory, on many threads.
//
// A record is a key and a payload, both bytes. Keys are distinct, and none is
// a prefix of another, so the result does not depend on who added what. Each
// thread sorts small runs in cache, and merges them to disk when memory runs
// out. Readers merge the runs, and each can take a range of keys of its own.
//
// Sorts, windows and spilled joins differ only in their keys.
package sorter

import (
	"bytes"
	"context"
	"slices"
	"sync"

	"github.com/usql/usql/runtime/internal/memory"
)

// Sorter gathers the runs of its writers.
type Sorter struct {
	account *memory.Account
	keep    int64

	mutex   sync.Mutex
	writers []*Writer
	levels  [][]*run // the runs on disk, by how many times their records were merged there
}

// All is the keep of a sorter that must give every record.
const All = 1<<63 - 1

// New returns an empty sorter. It may drop records that are not among the first `keep`.
func New(account *memory.Account, keep int64) *Sorter { return &Sorter{account: account, keep: keep} }

// runs lists the runs. No writer is at work.
func (s *Sorter) runs() []*run {
	runs := slices.Concat(s.levels...)
	for _, w := range s.writers {
		runs = append(runs, w.runs...)
	}
	return runs
}

// Size returns the bytes of all records, once the writers are closed.
func (s *Sorter) Size() (size int64) {
	for _, r := range s.runs() {
		size += r.size
	}
	return size
}

// spill merges runs into one on disk. When a level is full, it merges that too,
// which bounds the open files and the buffers that a reader needs.
func (s *Sorter) spill(ctx context.Context, runs []*run) error {
	fanIn := int(max(16, s.account.Working(256*diskBlock)/diskBlock))
	for level := 0; len(runs) > 0; level++ {
		merged, err := s.mergeToDisk(ctx, runs)
		closeRuns(runs)
		if err != nil {
			return err
		}
		s.mutex.Lock()
		if level == len(s.levels) {
			s.levels = append(s.levels, nil)
		}
		s.levels[level], runs = append(s.levels[level], merged), nil
		if len(s.levels[level]) >= fanIn {
			runs, s.levels[level] = s.levels[level], nil
		}
		s.mutex.Unlock()
	}
	return nil
}

// Range is the keys from From up to, but without, To. A nil bound is open.
type Range struct{ From, To []byte }

// Cut divides the keys into ranges that are worth reading apart. Keys that
// share their first `prefix` bytes fall into one range.
func (s *Sorter) Cut(prefix int) []Range {
	const samplesPerRange = 8
	runs, overlap := s.runs(), int64(0)
	for _, r := range runs {
		overlap += r.block() // a reader may have to skip a block of each run
	}
	step := max(s.account.Working(1<<20), 8*overlap) / samplesPerRange
	var samples [][]byte
	var passed int64
	for _, r := range runs {
		for i, mark := range r.index {
			if passed += r.blockStart(i+1) - mark.offset; passed >= step {
				passed = 0
				samples = append(samples, mark.key[:min(prefix, len(mark.key))])
			}
		}
	}
	slices.SortFunc(samples, bytes.Compare)
	ranges := []Range{{}}
	for i := samplesPerRange; i < len(samples); i += samplesPerRange {
		if last := &ranges[len(ranges)-1]; !bytes.Equal(last.From, samples[i]) {
			last.To = samples[i]
			ranges = append(ranges, Range{From: samples[i]})
		}
	}
	return ranges
}

// Release frees the sorter's memory and files.
func (s *Sorter) Release() {
	closeRuns(s.runs())
	for _, w := range s.writers {
		w.staged.Resize(0)
		w.held.Resize(0)
		*w = Writer{}
	}
	s.writers, s.levels = nil, nil
}
