package operator

import (
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/usql/usql/runtime/vector"
)

// NewBatch returns a batch with the columns of Output, and no rows.
func (c *Call) NewBatch() *vector.Batch {
	batch := &vector.Batch{}
	for _, column := range c.Output {
		batch.Columns = append(batch.Columns, vector.New(column.Type))
	}
	return batch
}

// Output emits rows that are made one at a time. It boxes each value, so an
// operator that must be fast fills a batch's vectors itself.
type Output struct {
	batch    *vector.Batch
	settable []*vector.Vector
	parents  []int32
	emit     Emit
}

// Collect gives produce an Output, and emits all that it adds.
func (c *Call) Collect(emit Emit, produce func(*Output) error) error {
	o := &Output{batch: c.NewBatch(), emit: emit}
	for i, column := range o.batch.Columns {
		if !c.ReadOnly[i] {
			o.settable = append(o.settable, column)
		}
	}
	if err := produce(o); err != nil {
		return err
	}
	return o.flush()
}

// Add adds a row. It has a value, as vector.Vector.Set takes it, for each column that is not READONLY.
func (o *Output) Add(parent int32, values ...any) error {
	if len(values) != len(o.settable) {
		return fmt.Errorf("a row has %d values, for %d columns that are not READONLY", len(values), len(o.settable))
	}
	o.parents = append(o.parents, parent)
	full := len(o.parents) == vector.MaxRows
	for i, column := range o.settable {
		column.Set(int32(column.Grow(1)), values[i])
		full = full || len(column.Bytes) >= vector.MaxBytes
	}
	if full {
		return o.flush()
	}
	return nil
}

func (o *Output) flush() error {
	o.batch.SelectAll(len(o.parents))
	err := o.emit(o.batch, o.parents)
	o.batch.Reset(0)
	o.parents = o.parents[:0]
	return err
}

// Read hands visit all the rows of a group, some at a time. It can read a large group only once.
func (g *Groups) Read(ctx context.Context, group int, visit func(batch *vector.Batch, rows []int32) error) error {
	err := visit(g.Batch, g.Rows(group))
	for g.More != nil && err == nil {
		batch, err := g.More(ctx)
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		if err := visit(batch, batch.Rows); err != nil {
			return err
		}
	}
	return err
}
