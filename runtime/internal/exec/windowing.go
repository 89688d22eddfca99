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
	*piling
	node    *plan.Window
	threads perThread[windowingThread]
}

type windowingThread struct {
	computer *window.Computer
	tape     *tape
	cursors  []*permuted
}

func newWindowing(s *running, node *plan.Window) sink {
	if len(node.Partition)+len(node.Order) == 0 && len(node.Calls) > 0 {
		return &unsorted{spool: newSpool(s), node: node}
	}
	var keys []plan.SortKey
	for _, column := range node.Partition {
		keys = append(keys, plan.SortKey{Column: column})
	}
	spec := sortSpec{schema: s.Sink.Columns, bucket: types.UInt, keys: append(keys, node.Order...), keep: sorter.All}
	w := &windowing{node: node, piling: newPiling(s, spec, node.Partition)}
	w.threads = newPerThread(s.job.Threads, func() *windowingThread {
		return &windowingThread{computer: window.New(node, s.job.BatchRows), tape: newTape(s)}
	})
	w.abandoned.Store(len(node.Partition) == 0) // all would be in one pile
	if hasLeaders(node) {
		return newLeading(w)
	}
	return w
}

func (w *windowing) rows(ctx context.Context) (source, error) {
	const hashSize = 4
	switch {
	case !w.abandoned.Load():
		ranges := w.cut()
		return &splits{count: len(ranges), body: func(ctx context.Context, t *thread, split int, emit emit) error {
			return w.readPiles(ctx, t, ranges[split], emit)
		}}, nil
	case len(w.node.Partition) == 0 && len(w.node.Calls) > 0 && w.node.Top == 0:
		return w.wholeInput(ctx)
	}
	ranges := w.sorter.Cut(hashSize)
	return &splits{count: len(ranges), body: func(ctx context.Context, t *thread, split int, emit emit) error {
		if len(w.node.Calls) == 0 {
			return w.read(t, ranges[split], emit)
		}
		own, r := w.threads.of(t), w.readers.of(t).Reader
		own.tape.erase()
		r.Seek(ranges[split])
		if err := own.tape.record(ctx, r); err != nil {
			return err
		}
		return own.compute(ctx, own.tape.cursor, own.tape.rowBytes(), emit)
	}}, nil
}

func (w *windowing) readPiles(ctx context.Context, t *thread, piles pileRange, emit emit) error {
	own, opened := w.threads.of(t), 0
	rows, order := w.sorted(t, piles)
	open := func() window.Rows {
		if opened++; opened > len(own.cursors) {
			own.cursors = append(own.cursors, &permuted{out: newBatch(w.stage.Sink.Columns)})
		}
		cursor := own.cursors[opened-1]
		cursor.from, cursor.order = rows, order
		return cursor
	}
	if len(w.node.Calls) > 0 {
		return own.compute(ctx, open, 0, emit) // piles are a small part of the limit, however wide their rows
	}
	for cursor, from := open(), int64(0); from < cursor.Len(); from += vector.MaxRows {
		batch, err := cursor.Read(from, min(from+vector.MaxRows, cursor.Len()))
		if err == nil {
			err = emit(batch)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (own *windowingThread) compute(ctx context.Context, open func() window.Rows, rowBytes int64, emit emit) error {
	own.computer.Start(open, rowBytes)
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
}

// wholeInput is the source of a window with one partition. Only its functions
// run on one thread at a time: all threads merge the rows, and take the results.
func (w *windowing) wholeInput(ctx context.Context) (source, error) {
	ranges := w.sorter.Cut(sorter.MaxPrefix)
	parts := make([][]tapeBlock, len(ranges))
	err := w.stage.parallel(ctx, len(ranges), func(ctx context.Context, t *thread, i int) error {
		own, r := w.threads.of(t).tape, w.readers.of(t).Reader
		r.Seek(ranges[i])
		before := len(own.blocks)
		err := own.record(ctx, r)
		parts[i] = own.blocks[before:]
		return err
	})
	if err != nil {
		return nil, err
	}
	w.piling.release()
	return computeOnce(w.node, splice(w.stage, parts...)), nil
}

func computeOnce(node *plan.Window, rows *tape) source {
	job := rows.stage.job
	computer := window.New(node, job.BatchRows)
	computer.Start(rows.cursor, rows.rowBytes())
	return &relay{from: computer.Next, copies: newPerThread(job.Threads, func() *vector.Batch { return newBatch(node.Schema()) })}
}

// unsorted is the sink of a Window with an empty OVER (), whose rows keep their order.
type unsorted struct {
	spool *spool
	node  *plan.Window
}

func (u *unsorted) take(_ context.Context, t *thread, b *vector.Batch) error {
	return u.spool.take(t, b)
}

func (*unsorted) endSplit(context.Context, *thread) error { return nil }

func (u *unsorted) finish(context.Context) error {
	u.spool.finish()
	return nil
}

func (u *unsorted) rows(context.Context) (source, error) {
	return computeOnce(u.node, splice(u.spool.stage, u.spool.blocks)), nil
}

func (u *unsorted) release() { u.spool.release() }

// relay is a source of which each batch is a split.
type relay struct {
	from   func(context.Context) (*vector.Batch, error)
	copies perThread[vector.Batch]
}

func (r *relay) next(ctx context.Context, t *thread) (Operator, error) {
	batch, err := r.from(ctx)
	if err != nil {
		return nil, err
	}
	own := r.copies.of(t)
	own.Reset(0)
	own.Append(batch.Columns, batch.Rows)
	return &single{own}, nil
}

func (*relay) close() error { return nil }

func (w *windowing) release() {
	for _, own := range w.threads.all() {
		own.tape.erase()
	}
	w.piling.release()
}
