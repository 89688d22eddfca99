package exec

import (
	"cmp"
	"context"
	"encoding/binary"
	"slices"

	"github.com/usql/usql/lang/diag"
	"github.com/usql/usql/lang/types"
	"github.com/usql/usql/runtime/internal/aggregate"
	"github.com/usql/usql/runtime/internal/sorter"
	"github.com/usql/usql/runtime/vector"
)

// rows is the source of the finished groups, a partition to a split.
func (g *grouping) rows(context.Context) (source, error) {
	return &splits{count: partitions, body: func(ctx context.Context, t *thread, split int, emit emit) error {
		w, p := g.threads.of(t), &g.partitions[split]
		if p.spilled {
			return w.blame(g.emitSpilled(ctx, t, p, emit))
		}
		return p.emit(w, emit)
	}}, nil
}

// emptyGroups returns the thread's table for reading, whose memory is already mapped and in cache.
func (w *groupingThread) emptyGroups() *groups {
	if w.reading == nil {
		w.reading = w.newGroups()
	}
	w.reading.reset()
	return w.reading
}

func (p *partition) emit(w *groupingThread, emit emit) error {
	all := p.groups
	defer p.memory.Resize(0)
	if p.groups = nil; all == nil {
		all = w.emptyGroups()
	} else if p.waitingRows > 4*int64(all.table.Len()) { // most groups are yet to be made
		p.lent, all = append(p.lent, loan{all, all.table.Keys.Rows}), w.emptyGroups()
	}
	if err := p.takeLent(w, all); err != nil {
		return err
	}
	if err := p.fold(w, all); err != nil {
		return err
	}
	return w.emit(all, all.table.InHashOrder(w.shared+partitionBits), emit)
}

// emitSpilled groups what a partition put on disk. If even its groups are too
// many, their states overflow into a sorter.
func (g *grouping) emitSpilled(ctx context.Context, t *thread, p *partition, emit emit) error {
	w, account := g.threads.of(t), g.stage.account
	all, rows, states := w.emptyGroups(), vector.NewBatch(w.inputTypes()), newBatch(w.states)
	overflow, overflowed := newSorting(g.stage, sortSpec{schema: w.states, bucket: types.ULong, keep: sorter.All}), false
	defer overflow.release()
	if err := p.takeLent(w, all); err != nil {
		return err
	}
	for i, shelved := range slices.Concat(p.spilledStates, p.spilledRows) {
		var err error
		if i < len(p.spilledStates) {
			if err = shelved.load(&w.encoded, states); err == nil {
				err = w.merge(all, states)
			}
		} else if err = shelved.load(&w.encoded, rows); err == nil {
			err = w.update(all, rows.Columns, rows.Rows)
		}
		size := all.memory()
		w.memory.Resize(size + w.own.memory()) // its own groups are still lent to other partitions
		if err == nil && size > 3*account.Working(largestGroups/3) {
			err = w.sortStates(ctx, t, overflow, all)
			w.reading, overflowed = nil, true
			all = w.emptyGroups()
		}
		if err := cmp.Or(err, ctx.Err()); err != nil {
			return err
		}
	}
	if !overflowed {
		return w.emit(all, all.table.InHashOrder(w.shared+partitionBits), emit)
	}
	if err := w.sortStates(ctx, t, overflow, all); err != nil {
		return err
	}
	if err := overflow.finish(ctx); err != nil {
		return err
	}
	return g.emitSorted(w, overflow.readers.of(t), emit)
}

func (w *groupingThread) sortStates(ctx context.Context, t *thread, to *sorting, from *groups) error {
	if err := w.checkState(from); err != nil {
		return err
	}
	for ids := range slices.Chunk(from.table.Keys.Rows, from.batchRows()) {
		states := w.export(from, ids)
		if err := to.takeHashed(ctx, t, states, states.Columns[:w.keys]); err != nil {
			return err
		}
	}
	return nil
}

// emitSorted merges states that are sorted by hash: when the hash changes, the groups so far are complete.
func (g *grouping) emitSorted(w *groupingThread, r *sortedReader, emit emit) error {
	merged := w.newGroups()
	for r.Seek(sorter.Range{}); r.Valid(); {
		complete := r.fillByHash()
		r.payloads.Decode(r.batch)
		if err := w.merge(merged, r.batch); err != nil {
			return err
		}
		if err := g.stage.account.CheckUnspillable(merged.memory(), oneGroup); err != nil {
			return err
		}
		if complete {
			if err := w.emit(merged, merged.table.Keys.Rows, emit); err != nil {
				return err
			}
			merged.reset()
		}
	}
	return r.Err()
}

const oneGroup = "the state of one group"

// checkState refuses to spill groups that are too large to come back, as spilling copies them several times.
func (w *groupingThread) checkState(of *groups) error {
	return w.blame(w.account.CheckUnspillable(of.memory()/int64(max(1, of.table.Len())), oneGroup))
}

// blame places an error at the first call that collects values, as only those grow.
func (l *groupLayout) blame(err error) error {
	for _, call := range l.calls {
		if aggregate.Collects(call) {
			return diag.Locate(call.At, err)
		}
	}
	return err
}

// fillByHash reads about a batch of payloads, and reports whether it could end where the hash changes.
func (r *sortedReader) fillByHash() (complete bool) {
	var last uint64
	for r.payloads.Reset(); r.Valid(); r.Advance() {
		hash, rows, bytes := binary.BigEndian.Uint64(r.Key()), r.payloads.Len(), len(r.payloads.Bytes)
		if rows == vector.MaxRows || bytes >= vector.MaxBytes || hash != last && (rows > vector.MaxRows/2 || bytes > vector.MaxBytes/2) {
			return hash != last
		}
		last = hash
		r.payloads.Add(r.Payload())
	}
	return r.Err() == nil
}
