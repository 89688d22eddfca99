// Package window computes window functions over sorted rows.
//
// It works a chunk at a time. A chunk is either many whole partitions, and then
// nothing else is read, or a piece of one large partition, and then other
// cursors read ahead and behind. Time is linear in the rows, whatever the
// frames. Memory is a few chunks, and one aggregate state for each chunk that a
// frame spans.
package window

import (
	"context"
	"io"
	"slices"

	"github.com/usql/usql/lang/plan"
	"github.com/usql/usql/runtime/vector"
)

// Rows is a cursor over rows that are sorted by a Window's Partition, then its
// Order, and have the columns of its Input.
type Rows interface {
	Len() int64
	// Read gives the rows [from, to), at most vector.MaxRows of them. They are
	// valid until the next Read on this cursor.
	Read(from, to int64) (*vector.Batch, error)
}

// Computer computes one Window node, on one thread, for one input after another.
type Computer struct {
	node      *plan.Window
	batchRows int64
	chunk     *chunk
	// steps each reset some of the results to the chunk's size, and set one for each of its rows.
	steps   []func() error
	frames  map[plan.Frame]*framed
	results []*vector.Vector
	out     vector.Batch
	next    int64 // the first row of the next chunk
	kept    []int32
}

// New returns a Computer whose batches have at most batchRows rows.
func New(node *plan.Window, batchRows int) *Computer {
	c := &Computer{node: node, batchRows: int64(min(batchRows, vector.MaxRows)), chunk: newChunk(node), frames: map[plan.Frame]*framed{}}
	for _, call := range node.Calls {
		c.add(call)
	}
	return c
}

func (c *Computer) add(call plan.WindowCall) {
	out := vector.New(call.Column.Type)
	c.results = append(c.results, out)
	var compute func(out *vector.Vector) error
	switch call.Function {
	case plan.RowNumber, plan.Rank, plan.DenseRank, plan.Ntile, plan.CumeDist, plan.PercentRank:
		compute = newRanking(call, c.chunk).compute
	case plan.Lag, plan.Lead, plan.FirstValue, plan.LastValue:
		compute = newNeighbour(call, c.chunk).compute
	case plan.PercentileCont, plan.PercentileDisc:
		compute = newPercentile(call, c.chunk).compute
	default:
		if c.frames[call.Frame] == nil {
			c.frames[call.Frame] = newFramed(call.Frame, c.chunk)
			c.steps = append(c.steps, c.frames[call.Frame].compute)
		}
		c.frames[call.Frame].calls = append(c.frames[call.Frame].calls, newAggregated(call, c.chunk, out))
		return
	}
	c.steps = append(c.steps, func() error { return compute(out) })
}

// Start begins on an input of whole partitions. Each call of open gives an
// independent cursor over it. The functions hold several copies of a batch, so
// given the rows' average size, it keeps a batch to about vector.MaxBytes.
func (c *Computer) Start(open func() Rows, rowBytes int64) {
	c.chunk.start(open, min(c.batchRows, 1+vector.MaxBytes/max(rowBytes, 1)))
	c.next = 0
}

// Next returns a batch with the node's Schema, or io.EOF after the last.
func (c *Computer) Next(ctx context.Context) (*vector.Batch, error) {
	for c.next < c.chunk.total {
		if err := c.chunk.load(ctx, c.next); err != nil {
			return nil, err
		}
		for _, step := range c.steps {
			if err := step(); err != nil {
				return nil, err
			}
		}
		c.next = c.chunk.to
		c.out.Columns = append(append(c.out.Columns[:0], c.chunk.columns...), c.results...)
		c.out.Size, c.out.Rows = c.chunk.size, vector.All(c.chunk.len())
		if c.node.Top != 0 {
			c.keepTop()
		}
		if c.out.Len() > 0 {
			return &c.out, nil
		}
	}
	return nil, io.EOF
}

// keepTop drops the rows ranked too low, and skips the rest of their partition.
func (c *Computer) keepTop() {
	ranks := vector.Values[int64](c.results[c.node.TopCall])[:c.chunk.len()]
	c.kept = c.kept[:0]
	for row, rank := range ranks {
		if rank <= c.node.Top {
			c.kept = append(c.kept, int32(row))
		}
	}
	c.out.Rows = c.kept
	if last := len(ranks) - 1; ranks[last] > c.node.Top {
		c.next = c.chunk.partitions.of[last].to
	}
}

// resize gives s n undefined items, keeping its memory.
func resize[T any](s []T, n int) []T { return slices.Grow(s[:0], n)[:n] }
