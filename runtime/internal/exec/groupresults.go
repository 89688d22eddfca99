package exec

import (
	"cmp"
	"context"
	"encoding/binary"

	"github.com/usql/usql/runtime/internal/sorter"
	"github.com/usql/usql/runtime/vector"
)

// rows is the source of the finished groups, a partition to a split.
func (g *grouping) rows(context.Context) (source, error) {
	return &splits{count: partitions, body: func(_ context.Context, t *thread, split int, emit emit) error {
		if g.spilled.Load() {
			return g.emitSpilled(t, split, emit)
		}
		return g.emitPartition(g.threads.of(t), &g.partitions[split], emit)
	}}, nil
}

func (g *grouping) emitPartition(w *groupingThread, p *partition, emit emit) error {
	if p.groups == nil && p.waiting == nil {
		return nil
	}
	all := g.groupsOf(p)
	defer p.memory.Resize(0)
	if p.groups = nil; p.waitingRows > 4*int64(all.table.Len()) {
		// Most groups are yet to be made, so they go where memory is already in cache.
		w.reading = cmp.Or(w.reading, g.layout.newGroups())
		w.reading.reset()
		if err := w.mergeGroups(w.reading, all, all.table.Keys.Rows); err != nil {
			return err
		}
		all = w.reading
	}
	if err := p.fold(w, all); err != nil {
		return err
	}
	return w.emit(all, all.table.InHashOrder(partitionBits), emit)
}

// emitSpilled merges a partition's states. They are sorted by hash, so when
// the hash changes, the groups so far are complete.
func (g *grouping) emitSpilled(t *thread, partition int, emit emit) error {
	w, r, merged := g.threads.of(t), g.spill.readers.of(t), g.layout.newGroups()
	for r.Seek(hashRange(partition, partitionBits)); r.Valid(); {
		complete := r.fillByHash()
		r.payloads.Decode(r.batch)
		if err := w.merge(merged, r.batch); err != nil {
			return err
		}
		if err := g.stage.account.CheckUnspillable(merged.memory(), "the state of one group"); err != nil {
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

// hashRange returns the keys whose bucket has these top bits.
func hashRange(part, bits int) (keys sorter.Range) {
	keys.From = binary.BigEndian.AppendUint32(nil, uint32(part)<<(32-bits))
	if part+1 < 1<<bits {
		keys.To = binary.BigEndian.AppendUint32(nil, uint32(part+1)<<(32-bits))
	}
	return keys
}
