package engine

import (
	"cmp"
	"context"
	"errors"
	"io"
	"slices"
	"strings"
	"sync"

	"github.com/usql/usql/lang/bind"
	"github.com/usql/usql/lang/diag"
	"github.com/usql/usql/lang/plan"
	"github.com/usql/usql/lang/syntax"
	"github.com/usql/usql/runtime/format"
	"github.com/usql/usql/runtime/storage"
	"github.com/usql/usql/runtime/vector"
)

// Session runs cells one after another, each as a job that sees the earlier
// ones' definitions. The zero Session is empty. One thread uses it at a time.
type Session struct {
	history bind.History
	kept    shelf
}

// Close deletes the temporary files in which the session keeps rows, and empties it.
func (s *Session) Close() {
	s.kept.close()
	s.history = bind.History{}
}

// Cell is a script in which a query or a value may stand alone, to be shown.
type Cell struct {
	Source *diag.Source
	// Code has the code-behind, and the name that messages give it. Its Text is not used.
	Code Script
	// Rows is how many of a query's rows are shown.
	Rows int
}

// Shown is the first rows of a query, or a value as one row.
type Shown struct {
	Columns []format.Column
	Rows    *vector.Batch
	More    bool // rows follow those
}

// CellResult describes a cell that succeeded.
type CellResult struct {
	Shown []*Shown
	// Result is nil if the cell had nothing to write or to change.
	Result *Result
}

// Definitions returns a script that defines the names which the next cell can use.
func (s *Session) Definitions() string { return s.history.Script() }

// Run runs a cell. If it fails, the session and the data root are as they were.
func (s *Session) Run(ctx context.Context, root *storage.Root, cell Cell, options Options) (*CellResult, error) {
	tree, err := supervise(ctx, func() (*syntax.Script, error) { return syntax.ParseCell(cell.Source) })
	if err != nil {
		return nil, err
	}
	reached, doubtful := s.history.Before(tree.Statements)
	r := &cellRun{state: reached, limit: cell.Rows, only: allOutputs, shown: map[int64]*Shown{}}
	kept, keep := s.kept.formats()
	options.Extractors = append(slices.Clip(options.Extractors), kept)
	options.Outputters = append(slices.Clip(options.Outputters), keep, format.Factory[format.Outputter]{Name: bind.ShowFormat, Remote: true, New: r.newViewer})
	j := newJob(root, cell.Code, options)
	j.parse, j.bind = func() (*syntax.Script, error) { return tree, nil }, r.bind
	compiled, err := j.compiled(ctx)
	if _, blamed := errors.AsType[*diag.Diagnostic](err); blamed && doubtful { // with all names known, the error can suggest one
		r.state = s.history.Whole()
		_, informed := j.compiled(ctx)
		err = cmp.Or(informed, err)
	}
	if err != nil {
		return nil, err
	}
	result, err := r.run(ctx, compiled)
	if err == nil {
		s.history.Add(r.state)
	}
	return result, err
}

const allOutputs = -1

// cellRun is one cell, which may be compiled several times.
type cellRun struct {
	state   *bind.Session
	limit   int
	only    int64   // the one show that the job is for, or allOutputs
	shows   []int64 // the offset of each
	changes bool    // it writes something, or changes the catalog

	mutex sync.Mutex
	shown map[int64]*Shown
}

func (r *cellRun) bind(tree *syntax.Script, env *bind.Environment) (*plan.Script, error) {
	r.shows, env.Session = nil, r.state
	script, err := bind.Bind(tree, env)
	if err != nil {
		return nil, err
	}
	r.changes = len(env.Catalog.Effects().Changes) > 0
	script.Outputs = slices.DeleteFunc(script.Outputs, func(output *plan.Output) bool {
		if output.Outputter.Name != bind.ShowFormat {
			r.changes = true
			return false
		}
		at := output.Outputter.Args["at"].(int64)
		r.shows = append(r.shows, at)
		fetchFirst(output.Input, int64(r.limit)+1)
		return r.only != allOutputs && at != r.only
	})
	return script, nil
}

// fetchFirst spares a final sort the rows that nobody will see.
func fetchFirst(node plan.Node, rows int64) {
	switch node := node.(type) {
	case *plan.Project:
		fetchFirst(node.Input, rows)
	case *plan.Sort:
		if node.Fetch == plan.NoLimit {
			node.Fetch = rows
		}
	}
}

// run does a compiled cell that changes something as one job. Otherwise each show is a job, which stops when it has enough.
func (r *cellRun) run(ctx context.Context, j *Job) (_ *CellResult, err error) {
	done, shows := &CellResult{}, r.shows
	if r.changes {
		if done.Result, err = j.Run(ctx); err != nil {
			return nil, err
		}
		done.Result.dropOwn()
		shows = r.shows
	}
	for _, at := range shows {
		if !r.changes {
			if err := r.look(ctx, j, at, len(shows) == 1); err != nil {
				return nil, err
			}
		}
		if shown := r.shown[at]; shown != nil {
			done.Shown = append(done.Shown, shown)
		}
	}
	return done, nil
}

var errSeenEnough = errors.New("the first rows are all that is wanted")

// look runs one show. It commits nothing, not even an extractor's rejected rows.
func (r *cellRun) look(ctx context.Context, j *Job, at int64, compiled bool) (err error) {
	if r.only = at; !compiled {
		if j, err = j.compiled(ctx); err != nil {
			return err
		}
	}
	j.options.BeforeCommit = func(context.Context, *storage.Transaction, *Result) error { return errSeenEnough }
	if _, err := j.Run(ctx); !errors.Is(err, errSeenEnough) {
		return err
	}
	return nil
}

// dropOwn leaves out the session's own outputs.
func (r *Result) dropOwn() {
	r.Remote = slices.DeleteFunc(r.Remote, func(write RemoteWrite) bool {
		own := strings.HasPrefix(write.Name, bind.ShowFormat) || strings.HasPrefix(write.Name, bind.KeepFormat)
		if own {
			r.Written.Rows -= write.Rows
		}
		return own
	})
}

// viewer is the destination of a show. It keeps the first rows.
type viewer struct {
	*cellRun
	at int64
	Shown
}

func (r *cellRun) newViewer(columns []format.Column, options format.Options) (format.Outputter, error) {
	return &viewer{r, format.Arg[int64](options, "at", 0), Shown{Columns: columns, Rows: vector.NewBatch(format.TypesOf(columns))}}, nil
}

type nowhere struct{ io.Writer }

func (nowhere) Close() error { return nil }

func (v *viewer) Open(context.Context, format.Target) (io.WriteCloser, error) {
	v.mutex.Lock()
	defer v.mutex.Unlock()
	v.shown[v.at] = &v.Shown
	return nowhere{io.Discard}, nil
}

func (v *viewer) Create(context.Context, string, io.Writer) (format.Writer, error) { return v, nil }

func (v *viewer) Write(_ context.Context, batch *vector.Batch) error {
	room := v.limit - v.Rows.Size
	if wanted := batch.Rows[:min(room, batch.Len())]; len(wanted) > 0 {
		v.Rows.Append(batch.Columns, wanted)
	}
	if v.More = v.More || batch.Len() > room; v.More && !v.changes {
		return errSeenEnough
	}
	return nil
}

func (v *viewer) Close() error { return nil }
