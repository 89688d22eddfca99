package exec

import (
	"cmp"
	"context"
	"encoding/binary"
	"math/bits"

	"github.com/usql/usql/lang/plan"
	"github.com/usql/usql/runtime/internal/eval"
	"github.com/usql/usql/runtime/internal/key"
	"github.com/usql/usql/runtime/internal/sorter"
	"github.com/usql/usql/runtime/vector"
)

// spilledRows is the source of all rows of a join whose sides were sorted by hash.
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
	ranges *bandRows // if the join has a band
	rows   *vector.Batch
	hashes []uint64
	tags   []uint32
	// seen has a bit for each left row of the range that matched an earlier chunk.
	seen []uint64
}

func (r *rangeJoin) join(ctx context.Context, t *thread, keys sorter.Range, emit emit) error {
	if r.prober == nil {
		if err := r.prepare(r.stage.job.evaluator(ctx)); err != nil {
			return err
		}
	}
	held, right := r.stage.account.Reserve(), r.right.readers.of(t)
	defer held.Resize(0)
	r.seen = r.seen[:0]
	right.Seek(keys)
	for last := false; !last; {
		table, err := r.load(right)
		if err := cmp.Or(right.Err(), err); err != nil {
			return err
		}
		last = !right.Valid()
		held.Resize(r.rows.Memory() + r.bytesPerRow()*int64(table.count))
		if err := r.pass(ctx, t, keys, table, last, emit); err != nil {
			return err
		}
		if err := r.prober.emitRight(table, 0, int(table.count), emit); err != nil {
			return err
		}
	}
	return nil
}

func (r *rangeJoin) prepare(evaluator *eval.Evaluator) (err error) {
	r.rows = newBatch(r.stage.Sink.Columns)
	r.prober, err = newProber(r.node, evaluator, r.stage.job.vectorRows)
	if band := r.node.Band(); band != nil && err == nil {
		r.ranges, err = newBandRows(band, r.stage.Sink.Columns, evaluator)
	}
	return err
}

// bytesPerRow is the most that a chunk's table adds to a row.
func (r *rangeJoin) bytesPerRow() int64 {
	if r.ranges != nil {
		return TableBytesPerRow + bandBytesPerRow
	}
	return TableBytesPerRow
}

func (r *rangeJoin) load(right *sortedReader) (*joinTable, error) {
	r.rows.Reset(0)
	r.tags = r.tags[:0]
	for size := int64(0); right.Valid() && size < r.chunk; {
		batch := right.decode(r.stage.job.BatchRows)
		if r.ranges == nil {
			r.hashes = key.Hash(r.hashes, r.prober.rightKeys.of(batch.Columns), batch.Rows)
			r.tags = appendTags(r.tags, r.hashes)
		} else if err := r.ranges.add(batch, r.rows.Size); err != nil {
			return nil, err
		}
		r.rows.Append(batch.Columns, batch.Rows)
		size += int64(len(right.payloads.Bytes)) + r.bytesPerRow()*int64(batch.Len())
	}
	table := newJoinTable(r.node.Kind, r.rows.Size)
	if table.rows = r.inColumns(r.rows); r.ranges != nil {
		table.index = r.ranges.index(table)
		return table, nil
	}
	index := newHashIndex(int(table.count), 1)
	table.index = index
	index.link(table, 0, tagged{r.tags})
	return table, nil
}

// pass joins a range's left rows with one chunk.
func (r *rangeJoin) pass(ctx context.Context, t *thread, keys sorter.Range, table *joinTable, last bool, emit emit) error {
	p, first := r.prober, 0
	remembers := r.node.Kind != plan.RightSemiJoin && r.node.Kind != plan.RightAntiJoin && (!last || len(r.seen) > 0)
	return r.left.read(t, keys, func(left *vector.Batch) error {
		if err := p.start(table, left, last); err != nil {
			return err
		}
		if remembers {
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

// hashRange returns the keys whose bucket has these top bits.
func hashRange(part, bits int) (keys sorter.Range) {
	keys.From = binary.BigEndian.AppendUint32(nil, uint32(part)<<(32-bits))
	if part+1 < 1<<bits {
		keys.To = binary.BigEndian.AppendUint32(nil, uint32(part+1)<<(32-bits))
	}
	return keys
}
