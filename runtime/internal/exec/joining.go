package exec

import (
	"cmp"
	"context"
	"slices"
	"sync/atomic"

	"github.com/usql/usql/lang/plan"
	"github.com/usql/usql/lang/types"
	"github.com/usql/usql/runtime/internal/eval"
	"github.com/usql/usql/runtime/internal/key"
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
	integer bool // whether the key is one integer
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
	numbers   []int64
	nonNull   []int32
	encoded   vector.Encoded
	decoded   *vector.Batch
	blocks    []block
	memory    memory.Reservation
}

func newJoining(s *running, node *plan.Join) sink {
	j := &joining{stage: s, node: node, integer: len(node.RightKeys) == 1 && key.IsInteger(node.RightKeys[0].Type), memory: s.account.Reserve()}
	j.left = newSorting(s, sortSpec{schema: node.Left.Schema(), bucket: types.UInt, keep: sorter.All})
	j.right = newSorting(s, sortSpec{schema: s.Sink.Columns, bucket: types.UInt, keep: sorter.All})
	j.threads = newPerThread(s.job.Threads, func() *joiningThread {
		return &joiningThread{keys: pick(s.Sink.Columns, node.RightKeys), decoded: newBatch(s.Sink.Columns), memory: s.account.Reserve()}
	})
	return j
}

func (j *joining) take(ctx context.Context, t *thread, b *vector.Batch) error {
	w := j.threads.of(t)
	if b.Len() == 0 {
		return nil
	} else if j.spilled.Load() {
		return j.spillBatch(ctx, t, w, b, w.numbering.take(t, b.Len()))
	}
	held := block{position: w.numbering.take(t, b.Len()), rows: copyRows(b, &w.encoded), keys: key.NoRange}
	if keys := w.keys.of(b.Columns); j.integer && len(keys[0].NotNull(b.Rows, &w.nonNull)) == b.Len() {
		w.numbers = key.Integers(w.numbers, keys[0], b.Rows)
		held.tags, held.keys = appendTags(nil, w.numbers), held.keys.With(w.numbers...)
	}
	if !held.keys.Within(mostRanks) {
		w.hash(&held, b)
	}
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

// hash tags a block, whose rows b has, by their hashes.
func (w *joiningThread) hash(held *block, b *vector.Batch) {
	w.hashes = key.Hash(w.hashes, w.keys.of(b.Columns), b.Rows)
	held.tags, held.hashed = appendTags(held.tags[:0], w.hashes), true
}

// spill sorts a thread's blocks.
func (j *joining) spill(ctx context.Context, t *thread, w *joiningThread) error {
	blocks, decoded := w.blocks, w.decoded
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
	count, keys, hashed, tags := 0, key.NoRange, false, make(tagged, len(blocks))
	for i, b := range blocks {
		count, keys, hashed, tags[i] = count+len(b.tags), keys.Union(b.keys), hashed || b.hashed, b.tags
	}
	j.table = newJoinTable(j.node.Kind, count)
	const fewBands = 4
	if band := j.node.Band(); band != nil && count > fewBands {
		return j.indexByBand(ctx, blocks, band)
	}
	if !hashed && rankable(keys, count) {
		return j.indexByRank(ctx, blocks, tags, keys)
	}
	err := j.stage.parallel(ctx, len(blocks), func(_ context.Context, t *thread, i int) error {
		if w := j.threads.of(t); !blocks[i].hashed {
			blocks[i].rows.Decode(w.decoded)
			w.hash(&blocks[i], w.decoded)
		}
		return nil
	})
	if err != nil {
		return err
	}
	index := newHashIndex(count, j.stage.job.Threads)
	j.table.index = index
	return j.link(ctx, blocks, index.regions(), func(region int) { index.link(j.table, region, tags) })
}

func (j *joining) indexByRank(ctx context.Context, blocks []block, tags tagged, keys key.Range) error {
	const smallestRegion = 1 << 16
	index, regions := newRankIndex(keys), min(j.stage.job.Threads, 16, 1+int(j.table.count)/smallestRegion)
	j.table.index = index
	err := j.stage.parallel(ctx, regions, func(_ context.Context, _ *thread, region int) error {
		index.mark(j.table, index.region(region, regions), tags)
		return nil
	})
	if err != nil || testsKeys(j.node) {
		return err
	}
	index.count()
	return j.link(ctx, blocks, regions, func(region int) { index.link(j.table, index.region(region, regions), tags) })
}

func (j *joining) indexByBand(ctx context.Context, blocks []block, band *plan.Band) error {
	j.memory.Resize(j.memory.Size() + bandBytesPerRow*int64(j.table.count))
	ranges, err := newBandRows(band, j.stage.Sink.Columns, j.stage.job.evaluator(ctx))
	if err != nil {
		return err
	}
	batch, before := newBatch(j.stage.Sink.Columns), 0
	for _, b := range blocks {
		b.rows.Decode(batch)
		if err := ranges.add(batch, before); err != nil {
			return err
		}
		before += batch.Len()
	}
	return j.link(ctx, blocks, 1, func(int) { j.table.index = ranges.index(j.table) })
}

// link fills the regions of an index, and meanwhile gives the table its rows.
func (j *joining) link(ctx context.Context, blocks []block, regions int, fill func(region int)) error {
	return j.stage.parallel(ctx, regions+1, func(_ context.Context, _ *thread, task int) error {
		if task > 0 {
			fill(task - 1)
		} else {
			j.table.rows = j.arrange(blocks, int(j.table.count))
		}
		return nil
	})
}

func (j *joining) arrange(blocks []block, count int) joinRows {
	const fewRows = 1 << 18
	if count > fewRows && len(j.stage.Sink.Columns) > 1 {
		if packed := pack(blocks, padsRight(j.node.Kind)); packed != nil {
			return packed
		}
	}
	rows := newBatch(j.stage.Sink.Columns)
	unpack(blocks, count, rows)
	for _, column := range rows.Columns {
		storeRepeatsOnce(column)
	}
	return j.inColumns(rows)
}

func (j *joining) inColumns(rows *vector.Batch) joinRows {
	if padsRight(j.node.Kind) {
		addNullRow(rows)
	}
	return columnRows{rows}
}

// probe returns one thread's operator for the left rows.
func (j *joining) probe(input Operator, t *thread, evaluator *eval.Evaluator) (Operator, error) {
	if j.spilled.Load() {
		return &deferredProbe{input, j.left, t, pick(j.node.Left.Schema(), j.node.LeftKeys)}, nil
	}
	prober, err := newProber(j.node, evaluator, j.stage.job.vectorRows)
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
	const splitRows = 32 << 10
	probers := make([]*prober, j.stage.job.Threads)
	return &splits{count: 1 + int(j.table.count)/splitRows, body: func(ctx context.Context, t *thread, split int, emit emit) (err error) {
		if probers[t.id] == nil {
			if probers[t.id], err = newProber(j.node, j.stage.job.evaluator(ctx), j.stage.job.vectorRows); err != nil {
				return err
			}
		}
		return probers[t.id].emitRight(j.table, split*splitRows, (split+1)*splitRows, emit)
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
