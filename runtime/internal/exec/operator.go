package exec

import (
	"context"
	"io"
	"iter"

	"github.com/usql/usql/lang/diag"
	"github.com/usql/usql/lang/plan"
	"github.com/usql/usql/lang/types"
	"github.com/usql/usql/runtime/vector"
)

// Operator gives batches to one thread.
type Operator interface {
	// Next returns a batch that is valid until the next call, or io.EOF. One
	// that has an input goes on after io.EOF when that input does.
	Next(ctx context.Context) (*vector.Batch, error)
	Close() error
}

// socket is the start of a pipeline, into which each split is plugged in turn.
type socket struct{ Operator }

// Close leaves the split to whoever opened it.
func (*socket) Close() error { return nil }

// single gives one batch.
type single struct{ batch *vector.Batch }

func (s *single) Next(context.Context) (*vector.Batch, error) {
	batch := s.batch
	if s.batch = nil; batch == nil {
		return nil, io.EOF
	}
	return batch, nil
}

func (*single) Close() error { return nil }

// emit hands a batch to a generator's reader, and returns once the reader wants the next.
type emit func(*vector.Batch) error

// generator is an operator that is written as a loop. It runs on its reader's thread.
type generator struct {
	body func(ctx context.Context, emit emit) error
	pull func() (*vector.Batch, bool)
	stop func()
	err  error
}

func (g *generator) Next(ctx context.Context) (*vector.Batch, error) {
	if g.pull == nil {
		g.pull, g.stop = iter.Pull(func(yield func(*vector.Batch) bool) {
			g.err = diag.Recover(func() error {
				return g.body(ctx, func(batch *vector.Batch) error {
					if !yield(batch) {
						return errEnough
					}
					return ctx.Err()
				})
			})
		})
	}
	if batch, ok := g.pull(); ok {
		return batch, nil
	}
	if g.err != nil {
		return nil, g.err
	}
	return nil, io.EOF
}

func (g *generator) Close() error {
	if g.stop != nil {
		g.stop()
	}
	return nil
}

// splits is a source of a known number of splits, each of which body generates.
type splits struct {
	count, dealt int
	body         func(ctx context.Context, t *thread, split int, emit emit) error
}

func (s *splits) next(_ context.Context, t *thread) (Operator, error) {
	split := s.dealt
	if split == s.count {
		return nil, io.EOF
	}
	s.dealt++
	return &generator{body: func(ctx context.Context, emit emit) error { return s.body(ctx, t, split, emit) }}, nil
}

func (*splits) close() error { return nil }

// derived locates rows that were made from those of another batch.
type derived struct {
	origin  vector.Origin
	parents []int32
}

func (d *derived) Locate(row int32) diag.Place { return d.origin.Locate(d.parents[row]) }

// from returns the origin of rows made from these parents of a batch.
func (d *derived) from(batch *vector.Batch, parents []int32) vector.Origin {
	if batch.Origin == nil {
		return nil
	}
	d.origin, d.parents = batch.Origin, parents
	return d
}

var positionType = types.Long

// picker takes some columns out of batches of a known schema.
type picker struct {
	indexes []int
	picked  []*vector.Vector
}

func pick(schema, columns []*plan.Column) picker {
	p, places := picker{make([]int, len(columns)), make([]*vector.Vector, len(columns))}, plan.PlacesIn(schema)
	for i, column := range columns {
		p.indexes[i] = places.Of(column)
	}
	return p
}

// of returns a slice that is valid until the next call.
func (p *picker) of(columns []*vector.Vector) []*vector.Vector {
	for i, index := range p.indexes {
		p.picked[i] = columns[index]
	}
	return p.picked
}

func newBatch(columns []*plan.Column) *vector.Batch { return vector.NewBatch(plan.TypesOf(columns)) }
