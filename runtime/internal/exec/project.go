package exec

import (
	"context"
	"slices"

	"github.com/usql/usql/lang/plan"
	"github.com/usql/usql/runtime/internal/eval"
	"github.com/usql/usql/runtime/internal/key"
	"github.com/usql/usql/runtime/vector"
)

// filter narrows each batch's selection. It copies no values.
type filter struct {
	Operator
	keep *eval.Predicate
	out  vector.Batch
}

func newFilter(input Operator, node *plan.Filter, evaluator *eval.Evaluator) (Operator, error) {
	keep, err := evaluator.CompilePredicate(node.Condition, plan.PlacesIn(node.Input.Schema()))
	return &filter{Operator: input, keep: keep}, err
}

func (f *filter) Next(ctx context.Context) (*vector.Batch, error) {
	for {
		batch, err := f.Operator.Next(ctx)
		if err != nil {
			return nil, err
		}
		f.out = *batch
		if f.out.Rows, err = f.keep.Select(batch); err != nil || f.out.Len() > 0 {
			return &f.out, err
		}
	}
}

// project computes columns, and passes on those that are only named.
type project struct {
	Operator
	passed []int // the input's index of each column that has no expression
	exprs  []*eval.Expr
	out    vector.Batch
}

func newProject(input Operator, node *plan.Project, evaluator *eval.Evaluator) (_ Operator, err error) {
	n, schema := len(node.Exprs), plan.PlacesIn(node.Input.Schema())
	p := &project{input, make([]int, n), make([]*eval.Expr, n), vector.Batch{Columns: make([]*vector.Vector, n)}}
	for i, expr := range node.Exprs {
		if ref, ok := expr.(*plan.ColumnRef); ok {
			p.passed[i] = schema.Of(ref.Column)
		} else if p.exprs[i], err = evaluator.Compile(expr, schema); err != nil {
			return nil, err
		}
	}
	return p, nil
}

func (p *project) Next(ctx context.Context) (*vector.Batch, error) {
	batch, err := p.Operator.Next(ctx)
	if err != nil {
		return nil, err
	}
	for i, expr := range p.exprs {
		if expr == nil {
			p.out.Columns[i] = batch.Columns[p.passed[i]]
		} else if p.out.Columns[i], err = expr.Eval(batch); err != nil {
			return nil, err
		}
	}
	p.out.Size, p.out.Rows, p.out.Origin = batch.Size, batch.Rows, batch.Origin
	return &p.out, nil
}

// draw adds a repeatable random number to each row.
type draw struct {
	Operator
	thread    *thread
	keys      picker
	numbering numbering
	start     int64 // what it takes off each position, for inputs whose splits depend on the run
	hashes    []uint64
	drawn     *vector.Vector
	seed      uint64
	out       vector.Batch

	counts       bool
	last, equals uint64 // the latest hash, and how many rows just before that one had it too
}

func newDraw(input Operator, node *plan.Draw, t *thread, earlierSplits int64) Operator {
	d := &draw{Operator: input, thread: t, start: earlierSplits << splitShift, keys: pick(node.Input.Schema(), node.Keys), drawn: vector.New(node.Column.Type)}
	if d.counts = node.Counts; len(node.Keys) == 0 { // two samples of rows are independent, but two of keys agree
		d.seed = uint64(node.Column.ID)
	}
	return d
}

func (d *draw) Next(ctx context.Context) (*vector.Batch, error) {
	batch, err := d.Operator.Next(ctx)
	if err != nil {
		return nil, err
	}
	keys := d.keys.of(batch.Columns)
	if len(keys) == 0 {
		keys = []*vector.Vector{d.numbering.from(d.numbering.take(d.thread, batch.Len())-d.start, batch)}
	}
	d.hashes = key.Hash(d.hashes, keys, batch.Rows)
	if d.counts {
		d.count(d.hashes[:batch.Len()])
	}
	d.drawn.Reset(batch.Size)
	drawn := vector.Values[float64](d.drawn)
	for i, row := range batch.Rows {
		drawn[row] = float64(key.Mix(key.Mix(d.hashes[i], d.seed), 0)>>11) / (1 << 53)
	}
	d.out = vector.Batch{Columns: append(append(d.out.Columns[:0], batch.Columns...), d.drawn), Size: batch.Size, Rows: batch.Rows, Origin: batch.Origin}
	return &d.out, nil
}

// count mixes into each hash its number among equal ones in a row.
func (d *draw) count(hashes []uint64) {
	for i, hash := range hashes {
		if d.equals++; hash != d.last {
			d.last, d.equals = hash, 0
		}
		hashes[i] = key.Mix(key.Mix(hash, 0), d.equals)
	}
}

// values is the source of a table of constants.
func values(j *job, node *plan.Values) source {
	return &splits{count: 1, body: func(ctx context.Context, _ *thread, _ int, emit emit) error {
		batch, run := newBatch(node.Columns), j.expressions(ctx)
		for rows := range slices.Chunk(node.Rows, vector.MaxRows) {
			batch.Reset(len(rows))
			for row, exprs := range rows {
				for i, expr := range exprs {
					constant, err := eval.Constant(expr, run)
					if err != nil {
						return err
					}
					batch.Columns[i].Set(int32(row), constant)
				}
			}
			if err := emit(batch); err != nil {
				return err
			}
		}
		return nil
	}}
}
