package exec

import (
	"bytes"
	"context"
	"slices"

	"github.com/usql/usql/lang/plan"
	"github.com/usql/usql/lang/types"
	"github.com/usql/usql/runtime/internal/key"
	"github.com/usql/usql/runtime/internal/sorter"
	"github.com/usql/usql/runtime/vector"
)

// sorting puts a stage's rows in a sorter. A row's key is a bucket if it has
// one, its sort keys and then its position, which makes the sort stable.
type sorting struct {
	stage   *running
	sorter  *sorter.Sorter
	feeders perThread[feeder]
	readers perThread[sortedReader]
}

// sortSpec says how rows are sorted.
type sortSpec struct {
	schema []*plan.Column
	// bucket, if not nil, is the type of a number that the caller gives each row, and that sorts first.
	bucket *types.Type
	keys   []plan.SortKey
	keep   int64
	// newPayload, if not nil, replaces the encoding of whole rows.
	newPayload func() payload
}

// payload appends what is kept of each of a batch's rows.
type payload func(dst *vector.Encoded, b *vector.Batch) error

func wholeRows(dst *vector.Encoded, b *vector.Batch) error {
	dst.Encode(b.Columns, b.Rows)
	return nil
}

func newSorting(s *running, spec sortSpec) *sorting {
	so := &sorting{stage: s, sorter: sorter.New(s.account, spec.keep)}
	so.feeders = newPerThread(s.job.Threads, func() *feeder { return newFeeder(so.sorter, spec) })
	so.readers = newPerThread(s.job.Threads, func() *sortedReader {
		return &sortedReader{Reader: so.sorter.NewReader(), batch: newBatch(spec.schema)}
	})
	return so
}

func (s *sorting) take(ctx context.Context, t *thread, b *vector.Batch) error {
	f := s.feeders.of(t)
	return f.add(ctx, b, nil, f.number(t, b))
}

// takeHashed is take with the hash of some columns as the bucket, so that equal values come together.
func (s *sorting) takeHashed(ctx context.Context, t *thread, b *vector.Batch, columns []*vector.Vector) error {
	f := s.feeders.of(t)
	return f.add(ctx, b, f.hash(b, columns), f.number(t, b))
}

func (*sorting) endSplit(context.Context, *thread) error { return nil }

func (s *sorting) finish(ctx context.Context) error {
	feeders := s.feeders.all()
	clear(s.feeders.states)
	return s.stage.parallel(ctx, len(feeders), func(ctx context.Context, _ *thread, i int) error {
		return feeders[i].writer.Close(ctx)
	})
}

func (s *sorting) release() {
	clear(s.readers.states) // they point at the runs
	s.sorter.Release()
}

// inOrder is the source of all rows, a range of keys to a split.
func (s *sorting) inOrder() source {
	ranges := s.sorter.Cut(sorter.MaxPrefix)
	return &splits{count: len(ranges), body: func(_ context.Context, t *thread, split int, emit emit) error {
		return s.read(t, ranges[split], emit)
	}}
}

// read emits the rows of a range.
func (s *sorting) read(t *thread, keys sorter.Range, emit emit) error {
	r := s.readers.of(t)
	for r.Seek(keys); r.Valid(); {
		if err := emit(r.decode(vector.MaxRows)); err != nil {
			return err
		}
	}
	return r.Err()
}

// sortedReader turns one thread's records back into rows.
type sortedReader struct {
	*sorter.Reader
	payloads vector.Encoded
	batch    *vector.Batch
}

func (r *sortedReader) decode(rows int) *vector.Batch {
	r.Fill(&r.payloads, rows)
	r.payloads.Decode(r.batch)
	return r.batch
}

// feeder makes one thread's rows into records.
type feeder struct {
	numbering
	writer  *sorter.Writer
	keys    *key.SortKeys
	columns picker
	payload payload
	bucket  *vector.Vector

	parts  []*vector.Vector
	hashes []uint64
	trial  vector.Encoded
	wanted vector.Batch
}

func newFeeder(to *sorter.Sorter, spec sortSpec) *feeder {
	f := &feeder{writer: to.NewWriter(), payload: wholeRows}
	columns, parts := sortColumns(spec.keys)
	if spec.bucket != nil {
		f.bucket, parts = vector.New(spec.bucket), slices.Insert(parts, 0, key.SortColumn{Type: spec.bucket})
	}
	f.keys, f.columns = key.NewSortKeys(append(parts, key.SortColumn{Type: positionType})), pick(spec.schema, columns)
	if spec.newPayload != nil {
		f.payload = spec.newPayload()
	}
	return f
}

// hash returns buckets that are the hashes of some columns, or their top bits if the bucket is a uint.
func (f *feeder) hash(b *vector.Batch, columns []*vector.Vector) *vector.Vector {
	f.hashes = key.Hash(f.hashes, columns, b.Rows)
	if f.bucket.Reset(b.Size); f.bucket.Type == types.UInt {
		buckets := vector.Values[uint32](f.bucket)
		for i, row := range b.Rows {
			buckets[row] = uint32(f.hashes[i] >> 32)
		}
		return f.bucket
	}
	buckets := vector.Values[uint64](f.bucket)
	for i, row := range b.Rows {
		buckets[row] = f.hashes[i]
	}
	return f.bucket
}

// keyParts returns the columns of the rows' keys.
func (f *feeder) keyParts(b *vector.Batch, buckets, positions *vector.Vector) []*vector.Vector {
	if f.parts = f.parts[:0]; buckets != nil {
		f.parts = append(f.parts, buckets)
	}
	f.parts = append(append(f.parts, f.columns.of(b.Columns)...), positions)
	return f.parts
}

func (f *feeder) add(ctx context.Context, b *vector.Batch, buckets, positions *vector.Vector) error {
	if f.keyParts(b, buckets, positions); f.writer.Cutoff != nil {
		if b = f.beforeCutoff(b); b.Len() == 0 {
			return nil
		}
	}
	f.keys.Append(&f.writer.Keys, f.parts, b.Rows)
	if err := f.payload(&f.writer.Payloads, b); err != nil {
		return err
	}
	return f.writer.Added(ctx)
}

// beforeCutoff drops the rows that cannot be among the first that a FETCH wants.
func (f *feeder) beforeCutoff(b *vector.Batch) *vector.Batch {
	f.trial.Reset()
	f.keys.Append(&f.trial, f.parts, b.Rows)
	rows := slices.Grow(f.wanted.Rows[:0], b.Len())
	for i, row := range b.Rows {
		if bytes.Compare(f.trial.Row(i), f.writer.Cutoff) < 0 {
			rows = append(rows, row)
		}
	}
	f.wanted = *b
	f.wanted.Rows = rows
	return &f.wanted
}

// ordering is the sink of a Sort.
type ordering struct {
	*sorting
	node  *plan.Sort
	keep  int64
	taken int64
}

func newOrdering(s *running, node *plan.Sort) sink {
	o := &ordering{node: node, keep: sorter.All}
	if node.Fetch != plan.NoLimit {
		o.keep = node.Offset + min(node.Fetch, sorter.All-node.Offset)
		s.serial = len(node.Keys) == 0 && !s.Fed // the first rows will do, so it can stop there
	}
	o.sorting = newSorting(s, sortSpec{schema: s.Sink.Columns, keys: node.Keys, keep: o.keep})
	return o
}

func (o *ordering) take(ctx context.Context, t *thread, b *vector.Batch) error {
	if err := o.sorting.take(ctx, t, b); err != nil || !o.stage.serial {
		return err
	}
	if o.taken += int64(b.Len()); o.taken >= o.keep {
		return errEnough
	}
	return nil
}

func (o *ordering) rows(context.Context) (source, error) {
	if o.node.Offset == 0 && o.node.Fetch == plan.NoLimit {
		return o.inOrder(), nil
	}
	return &splits{count: 1, body: func(_ context.Context, t *thread, _ int, emit emit) error {
		r, passed := o.readers.of(t), int64(0)
		for r.Seek(sorter.Range{}); r.Valid() && passed < o.node.Offset; passed++ {
			r.Advance()
		}
		for r.Valid() && passed < o.keep {
			batch := r.decode(int(min(o.keep-passed, vector.MaxRows)))
			passed += int64(batch.Len())
			if err := emit(batch); err != nil {
				return err
			}
		}
		return r.Err()
	}}, nil
}
