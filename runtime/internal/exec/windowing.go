package exec

import (
	"context"

	"github.com/usql/usql/lang/plan"
	"github.com/usql/usql/lang/types"
	"github.com/usql/usql/runtime/internal/sorter"
	"github.com/usql/usql/runtime/internal/window"
	"github.com/usql/usql/runtime/vector"
)

// windowing is the sink of a Window. It sorts by the hash of the partition
// first, so a range of hashes holds whole partitions and is a split.
type windowing struct {
	*sorting
	node    *plan.Window
	threads perThread[windowingThread]
}

type windowingThread struct {
	partition picker
	computer  *window.Computer
	tape      *tape
}

func newWindowing(s *running, node *plan.Window) sink {
	var keys []plan.SortKey
	for _, column := range node.Partition {
		keys = append(keys, plan.SortKey{Column: column})
	}
	return &windowing{
		node:    node,
		sorting: newSorting(s, sortSpec{schema: s.Sink.Columns, bucket: types.UInt, keys: append(keys, node.Order...), keep: sorter.All}),
		threads: newPerThread(s.job.Threads, func() *windowingThread {
			return &windowingThread{pick(s.Sink.Columns, node.Partition), window.New(node, s.job.BatchRows), newTape(s)}
		}),
	}
}

func (w *windowing) take(ctx context.Context, t *thread, b *vector.Batch) error {
	return w.takeHashed(ctx, t, b, w.threads.of(t).partition.of(b.Columns))
}

func (w *windowing) rows(context.Context) (source, error) {
	const hashSize = 4
	ranges := w.sorter.Cut(hashSize)
	return &splits{count: len(ranges), body: func(ctx context.Context, t *thread, split int, emit emit) error {
		if len(w.node.Calls) == 0 {
			return w.read(t, ranges[split], emit)
		}
		own, r := w.threads.of(t), w.readers.of(t).Reader
		r.Seek(ranges[split])
		if err := own.tape.record(ctx, r); err != nil {
			return err
		}
		own.computer.Start(func() window.Rows { return own.tape.cursor() })
		for {
			batch, err := own.computer.Next(ctx)
			if err == nil {
				err = emit(batch)
			}
			if ended(err) {
				return nil
			} else if err != nil {
				return err
			}
		}
	}}, nil
}

func (w *windowing) release() {
	for _, own := range w.threads.all() {
		own.tape.erase()
	}
	w.sorting.release()
}
