package engine

import (
	"context"
	"errors"

	model "github.com/usql/usql/lang/catalog"
	"github.com/usql/usql/lang/plan"
	"github.com/usql/usql/lang/syntax"
	"github.com/usql/usql/runtime/format"
	"github.com/usql/usql/runtime/internal/exec"
	"github.com/usql/usql/runtime/storage"
)

// Increment makes a job one batch of a stream. It is the seam to package
// stream, which other programs use in its place. The methods are called in
// this order, and again from the top if the job is compiled again.
type Increment interface {
	// Part is what {*} stands for in the path of an output.
	Part() string
	// Rewrite checks and changes the plan before it is optimized.
	Rewrite(Bound) error
	// Select says which of a scan's files, and what of each, the job reads.
	Select(ctx context.Context, scan *plan.Extract, files []plan.File) ([]plan.File, error)
	// Extend changes the plan after it is optimized.
	Extend(*plan.Script)
	// Start is called before the job runs.
	Start(context.Context, *storage.Transaction) exec.Stream
	// Finish is called after it has run, and gives what to commit with its outputs.
	Finish(context.Context, *Result) (storage.Conclusion, error)
}

// Bound is a script as the binder has left it.
type Bound struct {
	Tree    *syntax.Script
	Plan    *plan.Script
	Effects model.Effects
	// Evaluate computes an expression that uses no column.
	Evaluate func(plan.Expr) (any, error)
}

// CompileIncrement is Compile for one batch of a stream.
func CompileIncrement(ctx context.Context, root *storage.Root, script Script, options Options, increment Increment) (*Job, error) {
	j := newJob(root, script, options)
	j.increment = increment
	return j.compiled(ctx)
}

// whole is the Increment of a job that is no part of a stream.
type whole struct{}

func (whole) Part() string        { return "" }
func (whole) Rewrite(Bound) error { return nil }
func (whole) Extend(*plan.Script) {}

func (whole) Select(_ context.Context, _ *plan.Extract, files []plan.File) ([]plan.File, error) {
	return files, nil
}

func (whole) Start(context.Context, *storage.Transaction) exec.Stream { return nil }

func (whole) Finish(context.Context, *Result) (storage.Conclusion, error) { return nil, nil }

// commit ends a run that has given a result.
func (j *Job) commit(ctx context.Context, transaction *storage.Transaction, remote *format.Transaction, result *Result) error {
	checkpoint, err := j.increment.Finish(ctx, result)
	if err != nil {
		return errors.Join(err, transaction.Abort())
	}
	return j.commitAfter(ctx, remote, transaction, checkpoint)
}
