package exec

import (
	"context"
	"slices"
	"sync/atomic"

	"github.com/usql/usql/lang/plan"
	"github.com/usql/usql/runtime/internal/key"
	"github.com/usql/usql/runtime/internal/memory"
	"github.com/usql/usql/runtime/vector"
)

const (
	partitionBits = 6
	partitions    = 1 << partitionBits
)

// grouping is the sink of an Aggregate.
//
// A thread starts with a table of its own, which is fastest while groups are
// few. When they are many, it instead scatters rows by hash to partitions that
// all threads share. A partition lets rows wait, and folds many at once into
// its groups while those are in cache. If there are few rows to a group, that
// happens only as the results are read. A partition that may not grow goes
// to disk, as do its later rows.
//
// Groups come out in hash order, whichever of these happened.
type grouping struct {
	stage      *running
	layout     *groupLayout
	threads    perThread[groupingThread]
	partitions [partitions]partition
	// scouted is the groups in the first partition, which folds at once to show how large all are.
	scouted atomic.Int64
}

type groupingThread struct {
	grouper
	account   *memory.Account
	input     picker
	numbering numbering
	columns   []*vector.Vector
	own       *groups // nil once the thread buffers
	buffers   [partitions]*buffer
	memory    memory.Reservation
	hashes    []uint64
	scattered [partitions][]int32
	spare     []*buffer
	shelf     shelf
	encoded   vector.Encoded
	reading   *groups // reused for each partition that it reads
}

func newGrouping(s *running, node *plan.Aggregate) sink {
	g := &grouping{stage: s, layout: newGroupLayout(node)}
	g.threads = newPerThread(s.job.Threads, func() *groupingThread {
		own := g.layout.newGroups()
		own.table.Index(s.account.Working(4 << 20))
		return &groupingThread{
			grouper: newGrouper(g.layout), account: s.account, input: pick(s.Sink.Columns, g.layout.input),
			own: own, memory: s.account.Reserve(), shelf: shelf{budget: s.account.Budget},
		}
	})
	for i := range g.partitions {
		g.partitions[i].memory = s.account.Reserve()
	}
	return g
}

func (g *grouping) take(_ context.Context, t *thread, b *vector.Batch) error {
	w := g.threads.of(t)
	if w.columns = append(w.columns[:0], w.input.of(b.Columns)...); g.layout.positions {
		w.columns = append(w.columns, w.numbering.number(t, b))
	}
	return g.add(t, b)
}

// add takes the Rows of a batch, whose columns the thread has in the layout's form.
func (g *grouping) add(t *thread, b *vector.Batch) error {
	w := g.threads.of(t)
	if w.own == nil {
		return g.buffer(t, b.Rows)
	}
	before := w.own.table.Len()
	if err := w.update(w.own, w.columns, b.Rows); err != nil {
		return err
	}
	const largestOwn = 64 << 20
	w.memory.Resize(w.own.memory())
	if g.outgrown(before, w.own.table.Len()-before, b.Len(), w.own.table.Keys.Memory()) || w.memory.Size() > 2*g.stage.account.Working(largestOwn/2) {
		return g.handOver(t, w)
	}
	return nil
}

// outgrown reports whether a thread's own table has ceased to pay, now that some rows have added fresh groups to those it had.
func (g *grouping) outgrown(had, fresh, rows int, keyBytes int64) bool {
	const fewGroups, manyGroups, cachedGroups, manyBytes = 1 << 10, 1 << 15, 3 << 18, 2 << 20
	if g.layout.collects { // merging such states is more work than taking their rows
		return had > fewGroups
	}
	if had > cachedGroups/3 && 5*fresh > rows { // a few common keys hide a long tail from the estimate below
		return true
	}
	// Were keys drawn evenly, the share of rows that found their group would be the share of groups that it has.
	return (had > manyGroups || had > fewGroups && keyBytes > manyBytes) && 3*fresh > rows && had*rows > (rows-fresh)*cachedGroups/g.stage.job.Threads
}

// scatter divides rows among the partitions.
func (w *groupingThread) scatter(keys []*vector.Vector, rows []int32) {
	for p := range w.scattered {
		w.scattered[p] = w.scattered[p][:0]
	}
	w.hashes = key.Hash(w.hashes, keys, rows)
	for i, row := range rows {
		p := &w.scattered[w.partitionOf(w.hashes[i])]
		*p = append(*p, row)
	}
}

func (l *groupLayout) partitionOf(hash uint64) uint64 {
	return hash << l.shared >> (64 - partitionBits)
}

// turn returns the partitions in an order that starts elsewhere for each thread, so that they seldom meet.
func (g *grouping) turn(t *thread, i int) int {
	return (i + t.id*partitions/g.stage.job.Threads) % partitions
}

func (g *grouping) buffer(t *thread, rows []int32) error {
	w := g.threads.of(t)
	const allBuffers = 16 << 20
	rowBytes := 1 + vector.Weight(w.columns, rows)/int64(len(rows))
	full := int(min(vector.MaxRows, 1+g.stage.account.Working(allBuffers)/partitions/rowBytes))
	w.scatter(w.columns[:w.keys], rows)
	for i := range partitions {
		p := g.turn(t, i)
		if b, more := w.buffers[p], len(w.scattered[p]); b != nil && (b.Len()+more > full || b.crowded(more)) {
			if err := g.flush(w, p); err != nil {
				return err
			}
		}
		if w.buffers[p] == nil {
			w.buffers[p] = w.newBuffer(rows, full)
		}
		w.buffers[p].Append(w.columns, w.scattered[p])
	}
	const longKey = 64 // bytes, which take longer to hash again than a hash takes to keep
	if vector.Weight(w.columns[:w.keys], rows) > longKey*int64(len(rows)) {
		for _, hash := range w.hashes {
			b := w.buffers[w.partitionOf(hash)]
			b.hashes = append(slices.Grow(b.hashes, max(0, full-len(b.hashes))), hash)
		}
	}
	w.memory.Resize(2 * partitions * int64(full) * rowBytes) // the spare ones too
	return nil
}

// newBuffer returns an empty batch with room for `full` rows like those at hand.
func (w *groupingThread) newBuffer(rows []int32, full int) (b *buffer) {
	if last := len(w.spare) - 1; last >= 0 {
		b, w.spare = w.spare[last], w.spare[:last]
		return b
	}
	b = &buffer{Batch: vector.NewBatch(w.inputTypes())}
	for i, column := range b.Columns {
		_, width := vector.LayoutOf(column.Type)
		text := int(w.columns[i].Weight(rows))*full/len(rows) - width*full
		column.Reserve(full, text+text/16)
	}
	return b
}

// flush hands a thread's buffer to its partition.
func (g *grouping) flush(w *groupingThread, index int) error {
	const rowsPerGroup = 6 // waiting rows then take about the memory that growing tables would
	buffer, p := w.buffers[index], &g.partitions[index]
	if w.buffers[index] = nil; buffer == nil || buffer.Len() == 0 {
		return nil
	}
	p.Lock()
	defer p.Unlock()
	if p.wait(buffer); p.spilled {
		return p.spill(w)
	}
	if index > 0 && p.waitingRows < rowsPerGroup*g.scouted.Load() && p.fits() {
		return nil
	}
	if err := p.fold(w, p.table(w)); err != nil {
		return err
	}
	if index == 0 {
		g.scouted.Store(int64(p.groups.table.Len()))
	}
	return p.spillUnlessFits(w)
}

// handOver merges a thread's own table into the partitions.
func (g *grouping) handOver(t *thread, w *groupingThread) error {
	own := w.own
	w.own = nil
	defer w.memory.Resize(0)
	w.scatter(own.table.Keys.Columns, own.table.Keys.Rows)
	for i := range partitions {
		index := g.turn(t, i)
		if err := g.partitions[index].merge(w, own, w.scattered[index]); err != nil {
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
	if err := g.takeOver(ctx); err != nil {
		return err
	}
	workers := g.threads.all()
	err := g.stage.parallel(ctx, len(workers), func(_ context.Context, t *thread, i int) error {
		return g.drain(t, workers[i])
	})
	if err != nil || !g.stage.account.Crowded() {
		return err
	}
	return g.stage.parallel(ctx, partitions, func(_ context.Context, t *thread, p int) error {
		if !g.stage.account.Crowded() {
			return nil
		}
		return g.partitions[p].spill(g.threads.of(t))
	})
}

func (g *grouping) drain(t *thread, w *groupingThread) error {
	for i := range partitions {
		if err := g.flush(w, g.turn(t, i)); err != nil {
			return err
		}
	}
	w.spare = nil
	switch {
	case w.own == nil:
		w.memory.Resize(0)
	case g.stage.account.Crowded():
		return g.handOver(t, w)
	default:
		g.lend(w)
	}
	return nil
}

// lend leaves a thread's groups where they are, to be merged in the cache as each partition is read.
func (g *grouping) lend(w *groupingThread) {
	w.scatter(w.own.table.Keys.Columns, w.own.table.Keys.Rows)
	for i, ids := range w.scattered {
		if p := &g.partitions[i]; len(ids) > 0 {
			p.Lock()
			p.lent = append(p.lent, loan{w.own, ids})
			p.Unlock()
		}
	}
}

func (g *grouping) release() {
	for _, w := range g.threads.all() {
		w.memory.Resize(0)
		w.shelf.clear()
	}
	for i := range g.partitions {
		g.partitions[i].memory.Resize(0)
	}
}
