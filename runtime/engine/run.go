package engine

import (
	"cmp"
	"context"
	"errors"
	"runtime"
	"time"

	model "github.com/usql/usql/lang/catalog"
	"github.com/usql/usql/lang/value"
	"github.com/usql/usql/runtime/format"
	"github.com/usql/usql/runtime/internal/catalog"
	"github.com/usql/usql/runtime/internal/deploy"
	"github.com/usql/usql/runtime/internal/exec"
	"github.com/usql/usql/runtime/storage"
	"github.com/usql/usql/runtime/vector"
)

// Amount is some data. Bytes are as stored, so packed for a compressed file.
type Amount struct{ Rows, Bytes, Files int64 }

func (a *Amount) add(b Amount) { *a = Amount{a.Rows + b.Rows, a.Bytes + b.Bytes, a.Files + b.Files} }

// Result describes a run that succeeded.
type Result struct {
	Read, Written Amount
	Outputs       []Output      // in order of path
	Tables        []TableWrite  // in order of name
	Remote        []RemoteWrite // in order of name
	// PeakMemory is the most bytes that operators held, and Spilled those that they put on disk.
	PeakMemory, Spilled int64
	Profile             []Operator // if Options.Profile
}

// Output is a file that a run wrote.
type Output struct {
	Path        string
	Rows, Bytes int64
	// Ordered says that the script gave its rows an order.
	Ordered bool
	// Arguments are those of its outputter, as in format.Options.
	Arguments map[string]any
	// Report is what its outputter has to tell the user, such as how good a model is.
	Report string
	Stage  int // that wrote it
}

// TableWrite is the rows that a run stored in a table, new or rewritten.
type TableWrite struct {
	Name model.Name
	Amount
	Stage int // that wrote it
}

// Operator is the work of one operator.
type Operator struct {
	Stage       int
	Description string
	// Rows are those that it gave, or for the last of a stage those that it took.
	Rows int64
	// Time is summed over threads, and leaves out the operators before it.
	Time       time.Duration
	PeakMemory int64
}

// Run runs the job, and commits its outputs and its changes to the catalog
// together. If it fails, the data root is as it was. A job that uses the catalog
// is first compiled again if that has changed.
func (j *Job) Run(ctx context.Context) (_ *Result, err error) {
	running, end := context.WithCancelCause(ctx)
	defer end(nil) // not before the commit, as a database's transaction may belong to it
	remote := &format.Transaction{}
	defer func() { err = remote.Close(err) }()
	if err := j.checkAppends(ctx); err != nil {
		return nil, err
	}
	transaction, err := j.root.Begin(ctx)
	if err != nil {
		return nil, err
	}
	limit := j.options.MemoryLimit // compiling again replaces the job
	stop := guardMemory(end, func() int64 { return ceiling(limit) })
	result, err := j.execute(running, transaction, remote)
	if stop(); running.Err() != nil && ctx.Err() == nil {
		err = context.Cause(running)
	}
	if err == nil && j.options.BeforeCommit != nil {
		err = j.options.BeforeCommit(ctx, transaction, result)
	}
	if err != nil {
		return nil, errors.Join(err, transaction.Abort())
	}
	if err := j.commit(ctx, transaction, remote, result); err != nil {
		return nil, err
	}
	if j.catalog.Used() {
		_ = catalog.Reclaim(ctx, j.root.State()) // what stays only takes room, until the next run
	}
	return result, nil
}

func (j *Job) execute(ctx context.Context, transaction *storage.Transaction, remote *format.Transaction) (*Result, error) {
	if err := j.holdCatalog(ctx, transaction); err != nil {
		return nil, err
	}
	config, release := j.config(ctx)
	defer release()
	config.Stream = j.increment.Start(ctx, transaction)
	config.Transaction, config.Target = transaction, j.targets(remote)
	defer j.watch(config.Progress)()
	done, err := supervise(ctx, func() (*exec.Result, error) { return j.runGraph(ctx, j.graph(), config) })
	if err != nil {
		return nil, err
	}
	if err := remote.Prepare(ctx); err != nil {
		return nil, cmp.Or(ctx.Err(), err)
	}
	return j.result(done, transaction), nil
}

// config is that of a run, after which release ends its user code.
func (j *Job) config(ctx context.Context) (config exec.Config, release func()) {
	deployed := deploy.New(j.root, j.plan)
	session := j.session(ctx, deployed)
	options := withHosted(j.options, session)
	formats := formats{withTableFormat(*options)}
	config = exec.Config{
		Operator: newOperators(ctx, options, deployed).start,
		Root:     j.root, Catalog: j.update, Extractor: formats.extractor, Outputter: formats.outputter,
		Warn: options.Warn, Now: value.DateTimeFromTime(j.now), Functions: j.functions(session),
		Threads: options.Threads, MemoryLimit: options.MemoryLimit,
		BatchRows: min(max(0, options.Stress.BatchRows), vector.MaxRows),
		Profile:   options.Profile, Progress: &exec.Progress{},
	}
	if config.Threads <= 0 {
		config.Threads = runtime.GOMAXPROCS(0)
	}
	if config.MemoryLimit <= 0 {
		config.MemoryLimit = collectableLimit(DefaultMemoryLimit())
	}
	const bytesPerThread = 16 << 20 // its batches and buffers cannot be spilled
	config.Threads = int(min(int64(config.Threads), max(2, config.MemoryLimit/bytesPerThread)))
	if options.Stress.ForceSpill {
		config.MemoryLimit = 1
	}
	return config, func() {
		session.Close()
		deployed.Close()
	}
}

// result hands the files of tables to the catalog, and describes the run.
func (j *Job) result(done *exec.Result, transaction *storage.Transaction) *Result {
	result := &Result{
		Read:       Amount{done.RowsRead, done.BytesRead, done.FilesRead},
		PeakMemory: done.PeakMemory, Spilled: done.BytesSpilled,
	}
	stages, writers := j.stagesByOutput(), map[*catalog.Write]int{}
	for _, file := range done.Files {
		if file.Output.Outputter.Remote {
			result.Remote = append(result.Remote, RemoteWrite{file.Path, file.Rows, stages[file.Output]})
			result.Written.add(Amount{Rows: file.Rows, Bytes: file.Bytes})
			continue
		}
		if write := j.update.Write(file.Output); write != nil {
			write.Finish(transaction, file.Path, file.Rows)
			writers[write] = stages[file.Output]
			continue
		}
		result.Outputs = append(result.Outputs, Output{file.Path, file.Rows, file.Bytes, j.ordered[file.Output], file.Output.Outputter.Args, file.Report, stages[file.Output]})
		result.Written.add(Amount{file.Rows, file.Bytes, 1})
	}
	for _, write := range j.update.Writes() {
		var amount Amount
		amount.Rows, amount.Bytes, amount.Files = write.Totals()
		result.Tables = append(result.Tables, TableWrite{write.Table.Name, amount, writers[write]})
		result.Written.add(amount)
	}
	for _, p := range done.Profile {
		result.Profile = append(result.Profile, Operator{p.Stage, p.Operator, p.Rows, p.Time, p.PeakMemory})
	}
	return result
}
