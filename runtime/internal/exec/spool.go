package exec

import (
	"bytes"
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
	blocks  []spooled // all of them, once it is finished
}

type spoolThread struct {
	numbering numbering
	blocks    []spooled
	memory    memory.Reservation
	shelf     shelf
	encoded   vector.Encoded
	decoded   *vector.Batch
}

// spooled is one batch, in memory or else on a shelf.
type spooled struct {
	position int64
	rows     vector.Encoded
	shelved  shelved
}

func newSpool(s *running) *spool {
	return &spool{stage: s, threads: newPerThread(s.job.Threads, func() *spoolThread {
		return &spoolThread{memory: s.account.Reserve(), shelf: shelf{budget: s.account.Budget}, decoded: newBatch(s.Sink.Columns)}
	})}
}

// copyRows encodes a batch into memory of its own, of just the size needed.
func copyRows(b *vector.Batch, scratch *vector.Encoded) vector.Encoded {
	scratch.Reset()
	scratch.Encode(b.Columns, b.Rows)
	return vector.Encoded{Bytes: bytes.Clone(scratch.Bytes), Ends: slices.Clone(scratch.Ends)}
}

func (s *spool) take(t *thread, b *vector.Batch) (err error) {
	w := s.threads.of(t)
	block := spooled{position: w.numbering.take(t, b.Len())}
	if s.stage.account.Crowded() || !w.memory.TryResize(w.memory.Size()+weight(b.Columns, b.Rows)+4*int64(b.Len())) {
		w.encoded.Reset()
		w.encoded.Encode(b.Columns, b.Rows)
		block.shelved, err = w.shelf.put(&w.encoded)
	} else {
		block.rows = copyRows(b, &w.encoded)
	}
	w.blocks = append(w.blocks, block)
	return err
}

func (s *spool) finish() {
	for _, w := range s.threads.all() {
		s.blocks, w.blocks = append(s.blocks, w.blocks...), nil
	}
	slices.SortFunc(s.blocks, func(a, b spooled) int { return cmp.Compare(a.position, b.position) })
}

func (s *spool) rows() source {
	const blocksPerSplit = 8
	parts := slices.Collect(slices.Chunk(s.blocks, blocksPerSplit))
	return &splits{count: len(parts), body: func(_ context.Context, t *thread, split int, emit emit) error {
		w := s.threads.of(t)
		for i := range parts[split] {
			if block := &parts[split][i]; block.shelved.file == nil {
				block.rows.Decode(w.decoded)
			} else if err := block.shelved.load(&w.encoded, w.decoded); err != nil {
				return err
			}
			if err := emit(w.decoded); err != nil {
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
