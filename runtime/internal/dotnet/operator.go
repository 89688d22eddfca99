package dotnet

import (
	"context"
	"errors"
	"io"

	"github.com/usql/usql/lang/plan"
	"github.com/usql/usql/runtime/format"
	"github.com/usql/usql/runtime/operator"
	"github.com/usql/usql/runtime/vector"
)

// Operators returns the factory of all the operators of one kind that a script
// has in C#. T is operator.Processor, Applier, Reducer or Combiner.
func Operators[T any](s *Session) operator.Factory[T] {
	return operator.Factory[T]{Name: plan.Hosted, UserCode: true, New: func(ctx context.Context, call *operator.Call) (made T, err error) {
		in, err := s.newInstance(ctx, call)
		if err != nil {
			return made, err
		}
		return any(&rowOperator{instance: in, processed: vector.NewBatch(format.TypesOf(call.Output))}).(T), nil
	}}
}

// rowOperator has the methods of all four kinds. The engine calls those of one.
type rowOperator struct {
	*instance
	used      bool // since it was made
	processed *vector.Batch
	kept      []int32
}

func (o *rowOperator) Restart(ctx context.Context) (err error) {
	if o.used {
		o.used = false
		_, err = o.request(ctx, frameRestart, nil, nil)
	}
	return o.blame(err, nil)
}

func (o *rowOperator) Process(ctx context.Context, in *vector.Batch) (*vector.Batch, error) {
	o.processed.Reset(in.Size)
	o.kept = o.kept[:0]
	err := o.Apply(ctx, in, func(out *vector.Batch, parents []int32) error {
		for i, column := range out.Columns {
			if column != nil {
				o.processed.Columns[i].Copy(parents, column, out.Rows)
			}
		}
		o.kept = append(o.kept, parents...)
		return nil
	})
	o.processed.Rows = o.kept
	return o.processed, err
}

func (o *rowOperator) Apply(ctx context.Context, in *vector.Batch, emit operator.Emit) error {
	o.used, o.buffer = true, vector.AppendColumns(o.buffer[:0], in.Columns, in.Rows)
	_, err := o.request(ctx, frameWork, o.buffer, func(kind byte, payload []byte) error {
		if err := o.decode(kind, payload, in.Len()); err != nil {
			return err
		}
		for i, parent := range o.parents {
			o.parents[i] = in.Rows[parent]
		}
		return emit(&o.produced, o.parents)
	})
	return o.blame(err, in)
}

func (o *rowOperator) Reduce(ctx context.Context, in *operator.Groups, emit operator.Emit) error {
	return o.groups(ctx, emit, in)
}

func (o *rowOperator) Combine(ctx context.Context, left, right *operator.Groups, emit operator.Emit) error {
	return o.groups(ctx, emit, left, right)
}

func (o *rowOperator) Mode() operator.Mode { return o.mode }

func (o *rowOperator) groups(ctx context.Context, emit operator.Emit, sides ...*operator.Groups) error {
	o.used, o.buffer = true, o.buffer[:0]
	for _, side := range sides {
		o.buffer = appendInt(appendBool(o.buffer, side.More != nil), len(side.Ends))
		for _, end := range side.Ends {
			o.buffer = appendInt(o.buffer, int(end))
		}
		o.buffer = vector.AppendColumns(o.buffer, side.Batch.Columns, side.Batch.Rows)
	}
	count := len(sides[0].Ends)
	_, err := o.request(ctx, frameWork, o.buffer, func(kind byte, payload []byte) error {
		if side := readInt(payload); kind == frameMore && uint(side) < uint(len(sides)) && sides[side].More != nil {
			return o.sendMore(ctx, sides[side])
		}
		if err := o.decode(kind, payload, count); err != nil {
			return err
		}
		return emit(&o.produced, o.parents)
	})
	return o.blame(err, nil)
}

func (o *rowOperator) sendMore(ctx context.Context, side *operator.Groups) error {
	batch, err := side.More(ctx)
	switch {
	case errors.Is(err, io.EOF):
		return o.begin(ctx, frameBytes, nil)
	case err != nil:
		return err
	}
	o.buffer = vector.AppendColumns(o.buffer[:0], batch.Columns, batch.Rows)
	return o.begin(ctx, frameBytes, o.buffer)
}
