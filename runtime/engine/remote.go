package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	model "github.com/usql/usql/lang/catalog"
	"github.com/usql/usql/lang/plan"
	"github.com/usql/usql/runtime/format"
	"github.com/usql/usql/runtime/storage"
)

// RemoteWrite is the rows that a run gave to a format.Destination, such as a database's table.
type RemoteWrite struct {
	Name  string // the text after TO
	Rows  int64
	Stage int // that wrote it
}

// remotes shows the Remote factories to the binder.
type remotes struct {
	ctx     context.Context
	options *Options
}

func (r remotes) Has(name string) bool {
	return factoryNamed(r.options.Extractors, name).Remote || factoryNamed(r.options.Outputters, name).Remote
}

func (r remotes) Columns(call plan.Format, name string) (columns []model.Column, err error) {
	describe := factoryNamed(r.options.Extractors, call.Name).Describe
	if describe == nil {
		return nil, fmt.Errorf("%s cannot describe a source", call.Name)
	}
	found, err := describe(r.ctx, name, format.Options{Args: call.Args, Flags: call.Flags, Connections: r.options.Connections})
	for i, column := range found {
		columns = append(columns, model.Column{ID: i + 1, Name: column.Name, Type: column.Type})
	}
	return columns, err
}

// factoryNamed returns the first factory with a name, or the zero one.
func factoryNamed[T any](factories []format.Factory[T], name string) (found format.Factory[T]) {
	if i := slices.IndexFunc(factories, func(factory format.Factory[T]) bool { return factory.Name == name }); i >= 0 {
		return factories[i]
	}
	return found
}

// remoteSources stands in for the files of a remote scan: one for each name after FROM.
func remoteSources(extract *plan.Extract) (sources []plan.File) {
	for _, path := range extract.Paths {
		sources = append(sources, plan.File{Path: path.Text})
	}
	return sources
}

// targets describes the remote outputs of one run.
func (j *Job) targets(transaction *format.Transaction) func(*plan.Output) format.Target {
	return func(output *plan.Output) format.Target {
		return format.Target{
			Name: output.Path.Text, At: output.Path.At, Order: slices.Index(j.plan.Outputs, output),
			Alone: j.countRemotes() == 1, Transaction: transaction,
		}
	}
}

// countRemotes counts the remote scans and outputs.
func (j *Job) countRemotes() (count int) {
	for _, stage := range j.graph().Stages {
		for _, input := range stage.Inputs {
			if extract, ok := input.Table.(*plan.Extract); ok && extract.Extractor.Remote {
				count++
			}
		}
		if output := stage.Sink.Output; output != nil && output.Outputter.Remote {
			count++
		}
	}
	return count
}

// commitAfter commits the remote work and then the data root's. In that order, a
// crash between the two never loses rows that the root says were delivered.
func (j *Job) commitAfter(ctx context.Context, remote *format.Transaction, transaction *storage.Transaction, first storage.Conclusion) error {
	if remote.Empty() {
		return j.update.Commit(ctx, transaction, first, func() error { return nil })
	}
	if err := cmp.Or(transaction.Prepare(ctx), ctx.Err()); err != nil {
		return errors.Join(err, transaction.Abort())
	}
	ctx = context.WithoutCancel(ctx) // stopping now could leave one half committed
	forget, err := j.noteAppend(ctx, remote)
	if err != nil {
		return errors.Join(err, transaction.Abort())
	}
	err = j.update.Commit(ctx, transaction, first, func() error { return remote.Commit(ctx) })
	if err == nil || !remote.Committed() && !errors.Is(err, format.ErrInDoubt) {
		forget()
	}
	return err
}
