package exec

import (
	"context"
	"encoding/binary"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/usql/usql/lang/plan"
	"github.com/usql/usql/lang/types"
	"github.com/usql/usql/runtime/internal/key"
	"github.com/usql/usql/runtime/internal/memory"
	"github.com/usql/usql/runtime/internal/sorter"
	"github.com/usql/usql/runtime/vector"
)

const (
	partitionBits = 6
	partitions    = 1 << partitionBits
)

// grouping is the sink of an Aggregate.
//
// A thread starts with a table of its own, which is fastest while groups are
// few. When they are many, it instead buffers rows by hash and adds a buffer
// at a time to partitions that all threads share, so each group exists once.
// A partition that may not grow is spilled as exported states.
//
// Groups come out in hash order, whichever of these happened.
type grouping struct {
	stage      *running
	layout     *groupLayout
	threads    perThread[groupingThread]
	partitions [partitions]partition
	spill      *sorting
	spilled    atomic.Bool
}

type partition struct {
	sync.Mutex
	groups *groups
	memory memory.Reservation
}

type groupingThread struct {
	grouper
	input     picker
	numbering numbering
	columns   []*vector.Vector
	own       *groups // nil once the thread buffers
	buffers   [partitions]*vector.Batch
	memory    memory.Reservation
	scattered [partitions][]int32
	// partitionSize is the groups in the partition that it last added to.
	partitionSize int64
}

func newGrouping(s *running, node *plan.Aggregate) sink {
	g := &grouping{stage: s, layout: newGroupLayout(node)}
	g.spill = newSorting(s, sortSpec{schema: g.layout.states, bucket: types.ULong, keep: sorter.All})
	g.threads = newPerThread(s.job.Threads, func() *groupingThread {
		return &groupingThread{
			grouper: newGrouper(g.layout), input: pick(s.Sink.Columns, g.layout.input),
			own: g.layout.newGroups(), memory: s.account.Reserve(),
		}
	})
	for i := range g.partitions {
		g.partitions[i].memory = s.account.Reserve()
	}
	return g
}

func (g *grouping) take(ctx context.Context, t *thread, b *vector.Batch) error {
	w := g.threads.of(t)
	if w.columns = append(w.columns[:0], w.input.of(b.Columns)...); g.layout.positions {
		w.columns = append(w.columns, w.numbering.number(t, b))
	}
	if w.own == nil {
		return g.buffer(ctx, t, b.Rows)
	}
	before := w.own.table.Len()
	if err := w.update(w.own, w.columns, b.Rows); err != nil {
		return err
	}
	// A table of its own still pays while most rows find their group in it.
	const manyGroups, largestOwn = 1 << 16, 64 << 20
	outgrown := before > manyGroups && 3*(w.own.table.Len()-before) > b.Len()
	if w.memory.Resize(w.own.memory()); outgrown || w.memory.Size() > 2*g.stage.account.Working(largestOwn/2) {
		return g.handOver(ctx, t, w)
	}
	return nil
}

// scatter divides rows among the partitions.
func (w *groupingThread) scatter(keys []*vector.Vector, rows []int32) {
	for p := range w.scattered {
		w.scattered[p] = w.scattered[p][:0]
	}
	w.hashes = key.Hash(w.hashes, keys, rows)
	for i, row := range rows {
		p := &w.scattered[w.hashes[i]>>(64-partitionBits)]
		*p = append(*p, row)
	}
}

// turn returns the partitions in an order that starts elsewhere for each thread, so that they seldom meet.
func (g *grouping) turn(t *thread, i int) int {
	return (i + t.id*partitions/g.stage.job.Threads) % partitions
}

func (g *grouping) buffer(ctx context.Context, t *thread, rows []int32) error {
	w := g.threads.of(t)
	// A partition is out of the cache by its next turn. Adding half as many
	// rows as it has groups makes up for loading it.
	const allBuffers = 32 << 20
	rowBytes := 1 + weight(w.columns, rows)/int64(len(rows))
	full := int(min(max(vector.MaxRows, w.partitionSize/2), g.stage.account.Working(allBuffers)/partitions/rowBytes))
	w.scatter(w.columns[:w.keys], rows)
	size := int64(0)
	for i := range partitions {
		p := g.turn(t, i)
		if w.buffers[p] == nil {
			w.buffers[p] = vector.NewBatch(w.inputTypes())
		}
		if w.buffers[p].Append(w.columns, w.scattered[p]); w.buffers[p].Len() > full {
			if err := g.flush(ctx, t, w, p); err != nil {
				return err
			}
		}
		size += w.buffers[p].Memory()
	}
	w.memory.Resize(size)
	return nil
}

func (g *grouping) flush(ctx context.Context, t *thread, w *groupingThread, p int) error {
	buffer := w.buffers[p]
	if buffer == nil || buffer.Len() == 0 {
		return nil
	}
	defer buffer.Reset(0)
	return g.change(ctx, t, w, p, func(to *groups) error {
		for rows := range slices.Chunk(buffer.Rows, vector.MaxRows) {
			if err := w.update(to, buffer.Columns, rows); err != nil {
				return err
			}
		}
		w.partitionSize = int64(to.table.Len())
		return nil
	})
}

// handOver merges a thread's own table into the partitions.
func (g *grouping) handOver(ctx context.Context, t *thread, w *groupingThread) error {
	own := w.own
	w.own = nil
	defer w.memory.Resize(0)
	w.scatter(own.table.Keys.Columns, own.table.Keys.Rows)
	for i := range partitions {
		p := g.turn(t, i)
		for ids := range slices.Chunk(w.scattered[p], own.batchRows()) {
			if err := g.change(ctx, t, w, p, func(to *groups) error { return w.merge(to, w.export(own, ids)) }); err != nil {
				return err
			}
		}
	}
	return nil
}

// change adds to a partition, and spills it if it is then too large.
func (g *grouping) change(ctx context.Context, t *thread, w *groupingThread, index int, add func(*groups) error) error {
	p := &g.partitions[index]
	p.Lock()
	defer p.Unlock()
	if p.groups == nil {
		p.groups = g.layout.newGroups()
	}
	if err := add(p.groups); err != nil {
		return err
	}
	// After the first spill, most memory does more good in the sorter.
	most := int64(1 << 30) // spans have 32 bits
	if g.spilled.Load() {
		most = min(most, g.stage.account.Limit/4/partitions)
	}
	if size := p.groups.memory(); size <= most && p.memory.TryResize(size) {
		return nil
	}
	return g.spillPartition(ctx, t, w, p)
}

func (g *grouping) spillPartition(ctx context.Context, t *thread, w *groupingThread, p *partition) error {
	g.spilled.Store(true)
	from, f := p.groups, g.spill.feeders.of(t)
	p.groups = nil
	if p.memory.Resize(0); from == nil {
		return nil
	}
	for ids := range slices.Chunk(from.table.Keys.Rows, from.batchRows()) {
		// States merge in any order, so a position only has to be unique.
		states := w.export(from, ids)
		positions := f.from(f.take(&thread{split: int64(t.id) << 16}, len(ids)), states)
		if err := f.add(ctx, states, f.hash(states, states.Columns[:w.keys]), positions); err != nil {
			return err
		}
	}
	return nil
}

func (*grouping) endSplit(context.Context, *thread) error { return nil }

func (g *grouping) finish(ctx context.Context) error {
	if first := g.threads.of(&thread{}); g.layout.keys == 0 { // its one group exists even with no rows
		if first.own == nil {
			first.own = g.layout.newGroups()
		}
		first.insert(first.own, nil, vector.All(1))
	}
	workers := g.threads.all()
	err := g.stage.parallel(ctx, len(workers), func(ctx context.Context, t *thread, i int) error {
		return g.drain(ctx, t, workers[i])
	})
	if err != nil || !g.spilled.Load() && !g.stage.account.Crowded() {
		return err
	}
	if err := g.stage.parallel(ctx, partitions, func(ctx context.Context, t *thread, p int) error {
		return g.spillPartition(ctx, t, g.threads.of(t), &g.partitions[p])
	}); err != nil {
		return err
	}
	return g.spill.finish(ctx)
}

func (g *grouping) drain(ctx context.Context, t *thread, w *groupingThread) error {
	for i := range partitions {
		if err := g.flush(ctx, t, w, g.turn(t, i)); err != nil {
			return err
		}
	}
	clear(w.buffers[:])
	if w.memory.Resize(0); w.own == nil {
		return nil
	}
	return g.handOver(ctx, t, w)
}

func (g *grouping) rows(context.Context) (source, error) {
	return &splits{count: partitions, body: func(_ context.Context, t *thread, split int, emit emit) error {
		w, p := g.threads.of(t), &g.partitions[split]
		if g.spilled.Load() {
			return g.emitSpilled(t, split, emit)
		}
		if p.groups == nil {
			return nil
		}
		defer func() { p.groups = nil; p.memory.Resize(0) }()
		return w.emit(p.groups, p.groups.table.InHashOrder(partitionBits), emit)
	}}, nil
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

func (g *grouping) release() {
	for _, w := range g.threads.all() {
		w.memory.Resize(0)
	}
	for i := range g.partitions {
		g.partitions[i].memory.Resize(0)
	}
	g.spill.release()
}
