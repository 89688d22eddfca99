package exec

import (
	"cmp"
	"context"
	"math/bits"
	"slices"
	"sync/atomic"

	"github.com/usql/usql/lang/plan"
	"github.com/usql/usql/lang/types"
	"github.com/usql/usql/runtime/internal/builtin"
	"github.com/usql/usql/runtime/internal/memory"
	"github.com/usql/usql/runtime/internal/sorter"
	"github.com/usql/usql/runtime/vector"
)

// joining is the sink of a join's right side.
//
// If those rows fit, they become one table that every thread probes. If not,
// both sides are sorted by hash, and joined a range of hashes at a time.
type joining struct {
	stage   *running
	node    *plan.Join
	threads perThread[joiningThread]
	table   *joinTable
	memory  memory.Reservation

	spilled     atomic.Bool
	left, right *sorting
}

type joiningThread struct {
	keys      picker
	numbering numbering
	blocks    []block
	memory    memory.Reservation
}

// block is a copy of a batch, and the position of its first row.
type block struct {
	*vector.Batch
	position int64
}

func newJoining(s *running, node *plan.Join) sink {
	j := &joining{stage: s, node: node, memory: s.account.Reserve()}
	j.left = newSorting(s, sortSpec{schema: node.Left.Schema(), bucket: types.UInt, keep: sorter.All})
	j.right = newSorting(s, sortSpec{schema: s.Sink.Columns, bucket: types.UInt, keep: sorter.All})
	j.threads = newPerThread(s.job.Threads, func() *joiningThread {
		return &joiningThread{keys: pick(s.Sink.Columns, node.RightKeys), memory: s.account.Reserve()}
	})
	return j
}

func (j *joining) take(ctx context.Context, t *thread, b *vector.Batch) error {
	w := j.threads.of(t)
	position := w.numbering.take(t, b.Len())
	if j.spilled.Load() {
		return j.spill(ctx, t, w, block{b, position})
	}
	clone := b.Clone()
	w.blocks = append(w.blocks, block{clone, position})
	w.memory.Resize(w.memory.Size() + clone.Memory() + tableBytesPerRow*int64(b.Len()))
	// Half the limit leaves room to copy the blocks into a table, and then for the stage that probes it.
	const largestTable = 4 << 30 // spans have 32 bits
	if j.stage.account.Crowded() || j.stage.account.Own.Used() >= largestTable {
		j.spilled.Store(true)
		return j.spill(ctx, t, w)
	}
	return nil
}

// spill sorts a thread's blocks, and then more.
func (j *joining) spill(ctx context.Context, t *thread, w *joiningThread, more ...block) error {
	blocks, f := append(w.blocks, more...), j.right.feeders.of(t)
	w.blocks = nil
	w.memory.Resize(0)
	for i, b := range blocks {
		blocks[i].Batch = nil
		if err := f.add(ctx, b.Batch, f.hash(b.Batch, w.keys.of(b.Columns)), f.from(b.position, b.Batch)); err != nil {
			return err
		}
	}
	return nil
}

func (*joining) endSplit(context.Context, *thread) error { return nil }

func (j *joining) finish(ctx context.Context) error {
	workers := j.threads.all()
	if j.spilled.Load() {
		if err := j.stage.parallel(ctx, len(workers), func(ctx context.Context, t *thread, i int) error {
			return j.spill(ctx, t, workers[i])
		}); err != nil {
			return err
		}
		return j.right.finish(ctx)
	}
	var blocks []block
	for _, w := range workers {
		blocks, w.blocks = append(blocks, w.blocks...), nil
		j.memory.Resize(j.memory.Size() + w.memory.Size())
		w.memory.Resize(0)
	}
	slices.SortFunc(blocks, func(a, b block) int { return cmp.Compare(a.position, b.position) })
	rows, err := j.concatenate(ctx, blocks)
	if err != nil {
		return err
	}
	return j.index(ctx, rows)
}

func (j *joining) concatenate(ctx context.Context, blocks []block) (*vector.Batch, error) {
	rows := newBatch(j.stage.Sink.Columns)
	for _, b := range blocks {
		rows.Size += b.Size
	}
	return rows, j.stage.parallel(ctx, len(rows.Columns), func(_ context.Context, _ *thread, i int) error {
		text := 0
		for _, b := range blocks {
			text += len(b.Columns[i].Bytes)
		}
		rows.Columns[i].Reserve(rows.Size+1, text)
		for _, b := range blocks {
			rows.Columns[i].Append(b.Columns[i], b.Rows)
			b.Columns[i] = nil
		}
		return nil
	})
}

func (j *joining) index(ctx context.Context, rows *vector.Batch) error {
	const rowsPerTask = 1 << 16
	table := newJoinTable(j.node, rows, j.stage.job.Threads)
	if err := j.stage.parallel(ctx, (rows.Size+rowsPerTask-1)/rowsPerTask, func(_ context.Context, _ *thread, i int) error {
		table.hash(int32(i*rowsPerTask), int32(min((i+1)*rowsPerTask, rows.Size)))
		return nil
	}); err != nil {
		return err
	}
	err := j.stage.parallel(ctx, table.regions(), func(_ context.Context, _ *thread, region int) error {
		table.link(region)
		return nil
	})
	j.table, table.tags = table, nil
	return err
}

// probe returns one thread's operator for the left rows.
func (j *joining) probe(input Operator, t *thread, run *builtin.Run) (Operator, error) {
	if j.spilled.Load() {
		return &deferredProbe{input, j.left, t, pick(j.node.Left.Schema(), j.node.LeftKeys)}, nil
	}
	prober, err := newProber(j.node, run)
	return &probe{input, prober, j.table}, err
}

// deferredProbe only sorts the left rows. They are joined when the join is read as a source.
type deferredProbe struct {
	Operator
	left   *sorting
	thread *thread
	keys   picker
}

func (d *deferredProbe) Next(ctx context.Context) (*vector.Batch, error) {
	for {
		batch, err := d.Operator.Next(ctx)
		if err == nil {
			err = d.left.takeHashed(ctx, d.thread, batch, d.keys.of(batch.Columns))
		}
		if err != nil {
			return nil, err
		}
	}
}

// rows is the source of what probing could not give yet.
func (j *joining) rows(ctx context.Context) (source, error) {
	if j.spilled.Load() {
		return j.spilledRows(ctx)
	}
	if !marksRight(j.node.Kind) {
		return nil, nil
	}
	return &splits{count: 1, body: func(ctx context.Context, _ *thread, _ int, emit emit) error {
		prober, err := newProber(j.node, j.stage.job.expressions(ctx))
		if err != nil {
			return err
		}
		return prober.emitRight(j.table, emit)
	}}, nil
}

func (j *joining) spilledRows(ctx context.Context) (source, error) {
	if err := j.left.finish(ctx); err != nil {
		return nil, err
	}
	const largestChunk, mostRangeBits = 16 << 20, 12
	chunk := max(j.stage.account.Working(largestChunk), 64*int64(j.stage.job.BatchRows))
	rangeBits := min(bits.Len64(uint64(2*j.right.sorter.Size()/chunk)), mostRangeBits)
	ranges := newPerThread(j.stage.job.Threads, func() *rangeJoin { return &rangeJoin{joining: j, chunk: chunk} })
	return &splits{count: 1 << rangeBits, body: func(ctx context.Context, t *thread, split int, emit emit) error {
		return ranges.of(t).join(ctx, t, hashRange(split, rangeBits), emit)
	}}, nil
}

// rangeJoin joins ranges of spilled rows on one thread. A range's right rows
// are taken a chunk at a time, as one key may have more than fit.
type rangeJoin struct {
	*joining
	chunk  int64
	prober *prober
	rows   *vector.Batch
	// seen has a bit for each left row of the range that matched an earlier chunk.
	seen []uint64
}

func (r *rangeJoin) join(ctx context.Context, t *thread, keys sorter.Range, emit emit) (err error) {
	if r.prober == nil {
		r.rows = newBatch(r.stage.Sink.Columns)
		if r.prober, err = newProber(r.node, r.stage.job.expressions(ctx)); err != nil {
			return err
		}
	}
	held, right := r.stage.account.Reserve(), r.right.readers.of(t)
	defer held.Resize(0)
	r.seen = r.seen[:0]
	right.Seek(keys)
	for last := false; !last; {
		table := r.load(right)
		if err := right.Err(); err != nil {
			return err
		}
		last = !right.Valid()
		held.Resize(r.rows.Memory() + tableBytesPerRow*int64(table.count))
		if err := r.pass(ctx, t, keys, table, last, emit); err != nil {
			return err
		}
		if err := r.prober.emitRight(table, emit); err != nil {
			return err
		}
	}
	return nil
}

func (r *rangeJoin) load(right *sortedReader) *joinTable {
	r.rows.Reset(0)
	for size := int64(0); right.Valid() && size < r.chunk; {
		batch := right.decode(r.stage.job.BatchRows)
		r.rows.Append(batch.Columns, batch.Rows)
		size += int64(len(right.payloads.Bytes) + tableBytesPerRow*batch.Len())
	}
	table := newJoinTable(r.node, r.rows, 1)
	table.hash(0, table.count)
	table.link(0)
	return table
}

// pass joins a range's left rows with one chunk.
func (r *rangeJoin) pass(ctx context.Context, t *thread, keys sorter.Range, table *joinTable, last bool, emit emit) error {
	p, first := r.prober, 0
	remembers := r.node.Kind != plan.RightSemiJoin && r.node.Kind != plan.RightAntiJoin && (!last || len(r.seen) > 0)
	return r.left.read(t, keys, func(left *vector.Batch) error {
		if p.start(table, left, last); remembers {
			r.seen = append(r.seen, make([]uint64, max(0, (first+left.Size)/64+1-len(r.seen)))...)
			for row := range p.matched {
				p.matched[row] = r.seen[(first+row)/64]>>((first+row)%64)&1 != 0
			}
		}
		out, err := p.next(ctx)
		for ; out != nil; out, err = p.next(ctx) {
			if err := emit(out); err != nil {
				return err
			}
		}
		for row := 0; remembers && row < left.Size; row++ {
			if p.matched[row] {
				r.seen[(first+row)/64] |= 1 << ((first + row) % 64)
			}
		}
		first += left.Size
		return cmp.Or(err, ctx.Err())
	})
}

func (j *joining) release() {
	for _, w := range j.threads.all() {
		w.memory.Resize(0)
	}
	j.memory.Resize(0)
	j.left.release()
	j.right.release()
}
