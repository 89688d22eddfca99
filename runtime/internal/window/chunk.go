package window

import (
	"context"
	"slices"

	"github.com/usql/usql/lang/plan"
	"github.com/usql/usql/runtime/vector"
)

// span is the rows [from, to) of the input.
type span struct{ from, to int64 }

func (s span) len() int { return int(s.to - s.from) }

// chunk is the rows that are being computed, and what all functions know of them.
type chunk struct {
	span
	// columns have size rows, of which the chunk's are the first.
	columns []*vector.Vector
	size    int
	// partitions has each row's partition, and peers the rows that tie with it.
	// peers is nil unless a function asks for it.
	partitions, peers *runs

	ctx     context.Context // of the call of Next that is under way
	node    *plan.Window
	schema  []*plan.Column
	most    int64 // the rows in one read
	total   int64
	open    func() Rows
	main    *cursor
	cursors []*cursor
}

func newChunk(node *plan.Window) *chunk {
	c := &chunk{node: node, schema: node.Input.Schema()}
	c.main, c.partitions = c.newCursor(), newRuns(c, node.Partition)
	return c
}

func (c *chunk) index(column *plan.Column) int { return slices.Index(c.schema, column) }

func (c *chunk) needPeers() {
	if c.peers == nil {
		var columns []*plan.Column
		for _, key := range c.node.Order {
			columns = append(columns, key.Column)
		}
		c.peers = newRuns(c, columns)
	}
}

func (c *chunk) start(open func() Rows, most int64) {
	for _, cursor := range c.cursors {
		cursor.rows = nil
	}
	c.open, c.most, c.main.rows = open, most, open()
	c.total = c.main.rows.Len()
}

// load makes the chunk that starts at a row.
func (c *chunk) load(ctx context.Context, from int64) (err error) {
	c.ctx, c.span = ctx, span{from, min(from+c.most, c.total)}
	if open, ok := c.partitions.open(); ok {
		c.to = min(c.to, open.to)
	}
	if c.columns, err = c.main.fetch(c.span); err != nil {
		return err
	}
	c.size = c.len()
	c.partitions.mark(nil)
	if last := c.partitions.last(); last.from > c.from && c.to < c.total {
		c.to = last.from // the last partition may go on, so it starts the next chunk
		c.partitions.of = c.partitions.of[:c.len()]
	} else if err := c.partitions.finish(c.total); err != nil {
		return err
	}
	if c.peers == nil {
		return nil
	}
	c.peers.mark(c.partitions)
	return c.peers.finish(c.partitions.last().to)
}

// frame returns the rows of a frame around the chunk's row i. There may be none.
func (c *chunk) frame(i int, frame plan.Frame) span {
	row, partition := c.from+int64(i), c.partitions.of[i]
	clamp := func(distance int64) int64 { return min(max(row+distance, partition.from), partition.to) }
	return span{clamp(frame.Start), clamp(frame.End + 1)}
}

// cursor reads rows of the input. It is opened only if it is asked for rows outside the chunk.
type cursor struct {
	chunk *chunk
	rows  Rows
	dense []*vector.Vector
}

func (c *chunk) newCursor() *cursor {
	c.cursors = append(c.cursors, &cursor{chunk: c})
	return c.cursors[len(c.cursors)-1]
}

// read returns columns that hold some rows, and the input row at their index 0.
func (c *cursor) read(rows span) (columns []*vector.Vector, first int64, err error) {
	if c.chunk.from <= rows.from && rows.to <= c.chunk.to {
		return c.chunk.columns, c.chunk.from, nil
	}
	columns, err = c.fetch(rows)
	return columns, rows.from, err
}

// fetch returns columns that hold exactly some rows.
func (c *cursor) fetch(rows span) ([]*vector.Vector, error) {
	if err := c.chunk.ctx.Err(); err != nil {
		return nil, err
	}
	if c.rows == nil {
		c.rows = c.chunk.open()
	}
	batch, err := c.rows.Read(rows.from, rows.to)
	if err != nil {
		return nil, err
	}
	if batch.Size == batch.Len() {
		return batch.Columns, nil
	}
	for i, column := range batch.Columns {
		if i == len(c.dense) {
			c.dense = append(c.dense, vector.New(column.Type))
		}
		c.dense[i].Gather(column, batch.Rows)
	}
	return c.dense, nil
}
