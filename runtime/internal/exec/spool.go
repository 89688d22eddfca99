package exec

import (
	"cmp"
	"context"
	"slices"

	"github.com/usql/usql/runtime/internal/memory"
	"github.com/usql/usql/runtime/vector"
)

// spool keeps rows so that they can be read many times, in order.
type spool struct {
	stage   *running
	threads perThread[spoolThread]
	blocks  []tapeBlock // all of them, once it is finished
}

type spoolThread struct {
	numbering numbering
	blocks    []tapeBlock
	memory    memory.Reservation
	shelf     shelf
	encoded   vector.Encoded
	decoded   *vector.Batch
}

func newSpool(s *running) *spool {
	return &spool{stage: s, threads: newPerThread(s.job.Threads, func() *spoolThread {
		return &spoolThread{memory: s.account.Reserve(), shelf: shelf{budget: s.account.Budget}, decoded: newBatch(s.Sink.Columns)}
	})}
}

func (s *spool) take(t *thread, b *vector.Batch) (err error) {
	w := s.threads.of(t)
	if b.Len() == 0 {
		return nil
	}
	block := tapeBlock{first: w.numbering.take(t, b.Len()), rows: int64(b.Len()), bytes: vector.Weight(b.Columns, b.Rows)}
	if !s.stage.account.Crowded() {
		block.batch = b.Clone()
	}
	if block.batch == nil || !w.memory.TryResize(w.memory.Size()+block.batch.Memory()) {
		w.encoded.Reset()
		w.encoded.Encode(b.Columns, b.Rows)
		block.batch = nil
		block.shelved, err = w.shelf.put(&w.encoded)
	}
	w.blocks = append(w.blocks, block)
	return err
}

func (s *spool) finish() {
	for _, w := range s.threads.all() {
		s.blocks, w.blocks = append(s.blocks, w.blocks...), nil
	}
	slices.SortFunc(s.blocks, func(a, b tapeBlock) int { return cmp.Compare(a.first, b.first) })
}

// parts returns the blocks of each split that readers get.
func (s *spool) parts() [][]tapeBlock {
	const blocksPerSplit = 8
	if !s.stage.KeepsSplits {
		return slices.Collect(slices.Chunk(s.blocks, blocksPerSplit))
	}
	parts := make([][]tapeBlock, s.stage.splits)
	for _, block := range s.blocks {
		parts[block.first>>splitShift] = append(parts[block.first>>splitShift], block)
	}
	return parts
}

func (s *spool) rows() source {
	parts := s.parts()
	return &splits{count: len(parts), body: func(_ context.Context, t *thread, split int, emit emit) error {
		w := s.threads.of(t)
		for _, block := range parts[split] {
			batch := block.batch
			if batch == nil {
				if err := block.shelved.load(&w.encoded, w.decoded); err != nil {
					return err
				}
				batch = w.decoded
			}
			if err := emit(batch); err != nil {
				return err
			}
		}
		return nil
	}}
}

func (s *spool) release() {
	for _, w := range s.threads.all() {
		w.memory.Resize(0)
		w.shelf.clear()
	}
}
