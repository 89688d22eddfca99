package exec

import (
	"cmp"
	"context"
	"slices"
	"sync/atomic"

	"github.com/usql/usql/lang/plan"
	"github.com/usql/usql/lang/types"
	"github.com/usql/usql/runtime/internal/builtin"
	"github.com/usql/usql/runtime/internal/key"
	"github.com/usql/usql/runtime/internal/memory"
	"github.com/usql/usql/runtime/internal/pages"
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
	hashes    []uint64
	encoded   vector.Encoded
	blocks    []block
	memory    memory.Reservation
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
	if j.spilled.Load() {
		return j.spillBatch(ctx, t, w, b, w.numbering.take(t, b.Len()))
	}
	w.hashes = key.Hash(w.hashes, w.keys.of(b.Columns), b.Rows)
	held := block{w.numbering.take(t, b.Len()), copyRows(b, &w.encoded), appendTags(nil, w.hashes)}
	w.blocks = append(w.blocks, held)
	w.memory.Resize(w.memory.Size() + held.rows.Memory() + TableBytesPerRow*int64(b.Len()))
	// Half the limit leaves room to decode the blocks, and then for the stage that probes it.
	const largestTable = 4 << 30 // spans have 32 bits
	if j.stage.account.Crowded() || j.stage.account.Own.Used() >= largestTable {
		j.spilled.Store(true)
		return j.spill(ctx, t, w)
	}
	return nil
}

// spill sorts a thread's blocks.
func (j *joining) spill(ctx context.Context, t *thread, w *joiningThread) error {
	blocks, decoded := w.blocks, newBatch(j.stage.Sink.Columns)
	w.blocks = nil
	w.memory.Resize(0)
	for i := range blocks {
		blocks[i].rows.Decode(decoded)
		if err := j.spillBatch(ctx, t, w, decoded, blocks[i].position); err != nil {
			return err
		}
		blocks[i] = block{}
	}
	return nil
}

func (j *joining) spillBatch(ctx context.Context, t *thread, w *joiningThread, b *vector.Batch, position int64) error {
	f := j.right.feeders.of(t)
	return f.add(ctx, b, f.hash(b, w.keys.of(b.Columns)), f.from(position, b))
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
	return j.index(ctx, blocks)
}

func (j *joining) index(ctx context.Context, blocks []block) error {
	count := 0
	for _, b := range blocks {
		count += len(b.tags)
	}
	tags := pages.Make[uint32](0, count)
	for _, b := range blocks {
		tags = append(tags, b.tags...)
	}
	j.table = newJoinTable(j.node.Kind, nil, count, j.stage.job.Threads)
	regions := j.table.regions()
	return j.stage.parallel(ctx, regions+1, func(_ context.Context, _ *thread, task int) error {
		if task < regions {
			j.table.link(task, tags)
		} else {
			j.table.rows = j.arrange(blocks, count)
		}
		return nil
	})
}

func (j *joining) arrange(blocks []block, count int) joinRows {
	const fewRows = 1 << 18
	if count > fewRows && len(j.stage.Sink.Columns) > 1 {
		if packed := pack(blocks, count, padsRight(j.node.Kind)); packed != nil {
			return packed
		}
	}
	rows := newBatch(j.stage.Sink.Columns)
	unpack(blocks, count, rows)
	return j.inColumns(rows)
}

func (j *joining) inColumns(rows *vector.Batch) joinRows {
	if padsRight(j.node.Kind) {
		addNullRow(rows)
	}
	return columnRows{rows}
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
	if !MarksRight(j.node.Kind) {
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

func (j *joining) release() {
	for _, w := range j.threads.all() {
		w.memory.Resize(0)
	}
	j.memory.Resize(0)
	j.left.release()
	j.right.release()
}
