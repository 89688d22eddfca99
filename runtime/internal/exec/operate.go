package exec

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/usql/usql/lang/diag"
	"github.com/usql/usql/lang/plan"
	"github.com/usql/usql/runtime/format"
	"github.com/usql/usql/runtime/operator"
	"github.com/usql/usql/runtime/vector"
)

// operate runs a user's operator on one thread. Each kind is a loop that calls
// the operator, which a generator turns into batches to pull.
type operate struct {
	input  Operator
	stage  *running
	thread *thread
	node   *plan.Operate
	call   *plan.Operator
	loop   func(ctx context.Context, emit emit) error
	rows   *generator

	user     any   // nil until there are rows for it
	split    int64 // the last that it took rows of
	stateful bool  // so the stage has the one user, which never restarts

	reads, passed picker
	given         vector.Batch
	out           *vector.Batch
	origin        derived
}

func (s *running) newOperate(input Operator, node *plan.Operate, t *thread) Operator {
	schema := node.Input.Schema()
	o := &operate{
		input: input, stage: s, thread: t, node: node, call: node.Operator, stateful: plan.Stateful(node),
		reads: pick(schema, node.Reads), passed: pick(schema, node.Passed), out: newBatch(node.Schema()),
	}
	switch o.call.Kind {
	case plan.Processor:
		o.loop = o.process
	case plan.Applier:
		o.loop = (&applying{operate: o}).run
	default:
		o.loop = newReducing(o).run
	}
	return o
}

func (o *operate) Next(ctx context.Context) (*vector.Batch, error) {
	if o.rows == nil {
		o.rows = &generator{body: o.loop}
	}
	batch, err := o.rows.Next(ctx)
	if ended(err) {
		o.rows = nil
	}
	return batch, err
}

func (o *operate) Close() (err error) {
	if o.rows != nil {
		_ = o.rows.Close() // it only ends the loop
	}
	if closer, ok := o.user.(io.Closer); ok && !o.stateful {
		err = o.blame(diag.Recover(closer.Close), nil)
	}
	return errors.Join(err, o.input.Close())
}

// start readies the user's operator for rows of the thread's split.
func (o *operate) start(ctx context.Context) (err error) {
	if o.stateful {
		if o.user = o.stage.kept[o.node]; o.user != nil {
			return nil
		}
	}
	if o.user == nil {
		user, err := o.stage.job.Operator(ctx, o.call, format.MemoryOf(o.stage.account))
		if err != nil {
			return o.blame(err, nil)
		}
		if o.user = user; o.stateful {
			o.stage.keep(o.node, user)
		}
	} else if restarter, ok := o.user.(operator.Restarter); ok && o.split != o.thread.split {
		err = restarter.Restart(ctx)
	}
	o.split = o.thread.split
	return o.blame(err, nil)
}

// blame adds the place of the USING to an operator's error, and that of the row if it names one.
func (o *operate) blame(err error, in *vector.Batch) error {
	failed, onRow := errors.AsType[*operator.RowError](err)
	original, ok := errors.AsType[*diag.Diagnostic](err)
	if !ok && !onRow {
		if ended(err) { // it must not pass for the end of the rows
			return fmt.Errorf("the %s %s failed: %w", o.call.Kind, o.call.Name, err)
		}
		return err
	}
	d := diag.Errorf(diag.Span{}, "%s", err)
	if ok {
		*d = *original
	}
	if d.Span.Source == nil {
		d.Span = o.call.At
	}
	if onRow && in != nil && in.Origin != nil && slices.Contains(in.Rows, failed.Row) {
		d.Place = in.Origin.Locate(failed.Row)
	}
	return d
}

// eachBatch hands do each batch of the input, and the same rows as the operator takes them.
func (o *operate) eachBatch(ctx context.Context, do func(in, given *vector.Batch) error) error {
	columns := make([]*vector.Vector, len(o.call.Input))
	for {
		in, err := o.input.Next(ctx)
		if ended(err) {
			return nil
		} else if err != nil {
			return err
		}
		if err := o.start(ctx); err != nil {
			return err
		}
		read := o.reads.of(in.Columns)
		for i, used := range o.call.Used {
			if used {
				columns[i], read = read[0], read[1:]
			}
		}
		o.given = vector.Batch{Columns: columns, Size: in.Size, Rows: in.Rows, Origin: in.Origin}
		if err := do(in, &o.given); err != nil {
			return err
		}
	}
}

func (o *operate) process(ctx context.Context, emit emit) error {
	var out vector.Batch
	return o.eachBatch(ctx, func(in, given *vector.Batch) error {
		made, err := o.user.(operator.Processor).Process(ctx, given)
		if err != nil {
			return o.blame(err, in)
		}
		if err := o.check(made); err != nil || made.Len() == 0 {
			return err
		}
		if made.Size != in.Size || !isAmong(made.Rows, in.Rows) {
			return o.broken("rows that are not those of its input")
		}
		out.Columns = append(out.Columns[:0], o.passed.of(in.Columns)...)
		for _, slot := range o.node.Slots {
			out.Columns = append(out.Columns, made.Columns[slot])
		}
		out.Size, out.Rows, out.Origin = in.Size, made.Rows, in.Origin
		return emit(&out)
	})
}

// isAmong reports whether some rows, in order and maybe repeated, are all in a selection.
func isAmong(rows, selection []int32) bool {
	for _, row := range rows {
		for len(selection) > 0 && selection[0] < row {
			selection = selection[1:]
		}
		if len(selection) == 0 || selection[0] != row {
			return false
		}
	}
	return true
}

// check refuses an operator's rows unless they have the declared columns.
func (o *operate) check(made *vector.Batch) error {
	switch {
	case made == nil:
		return o.broken("no batch")
	case made.Len() == 0:
		return nil
	case len(made.Columns) != len(o.call.Output) || int(made.Rows[made.Len()-1]) >= made.Size:
		return o.broken("a batch of the wrong shape")
	}
	for i, declared := range o.call.Output {
		switch column := made.Columns[i]; {
		case o.call.CopiedFrom[i] >= 0:
		case column == nil || column.Type.Plain() != declared.Type.Plain() || column.Len() < made.Size:
			return o.broken(fmt.Sprintf("no vector of %s for the column %s", declared.Type, declared.Name))
		case column.Nulls != nil && !declared.Type.CanBeNull() && slices.ContainsFunc(made.Rows, column.IsNull):
			return diag.Errorf(o.call.At, "the %s gave null for %s, and %s cannot be null", o.call.Kind, declared.Name, declared.Type).
				WithFix("declare the column as %s", declared.Type.OrNull())
		}
	}
	return nil
}

// broken reports an operator that does not keep to its interface.
func (o *operate) broken(what string) error {
	return fmt.Errorf("the %s %s gave %s", o.call.Kind, o.call.Name, what)
}

// checkEmitted is check for an Emit, whose parents must be among the rest of the rows or groups.
func (o *operate) checkEmitted(made *vector.Batch, parents, rest []int32) error {
	if err := o.check(made); err != nil {
		return err
	}
	if len(parents) != made.Len() || !isAmong(parents, rest) {
		return o.broken("parents that are not of its input, in order")
	}
	return nil
}

// withParents starts the next batch with the Passed columns of some rows of the
// input, and returns the vectors that are left to fill.
func (o *operate) withParents(in *vector.Batch, parents []int32) []*vector.Vector {
	for i, column := range o.passed.of(in.Columns) {
		o.out.Columns[i].Gather(column, parents)
	}
	o.out.SelectAll(len(parents))
	o.out.Origin = o.origin.from(in, parents)
	return o.out.Columns[len(o.node.Passed):]
}

// guarded is an Emit that remembers its failure, so that an operator cannot hide it.
type guarded struct {
	take operator.Emit
	err  error
}

func (g *guarded) emit(made *vector.Batch, parents []int32) error {
	if g.err == nil {
		g.err = g.take(made, parents)
	}
	return g.err
}

// emitting makes one call of an operator that emits.
func (o *operate) emitting(in *vector.Batch, take operator.Emit, call func(operator.Emit) error) error {
	g := guarded{take: take}
	if err := call(g.emit); g.err == nil {
		return o.blame(err, in)
	}
	return g.err
}
