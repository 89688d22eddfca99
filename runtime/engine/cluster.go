package engine

import (
	"bufio"
	"context"
	"crypto/sha256"
	"errors"
	"io"
	"time"

	"github.com/usql/usql/lang/diag"
	"github.com/usql/usql/runtime/cluster"
	"github.com/usql/usql/runtime/internal/catalog"
	"github.com/usql/usql/runtime/internal/exec"
	"github.com/usql/usql/runtime/internal/spread"
	"github.com/usql/usql/runtime/internal/stage"
	"github.com/usql/usql/runtime/storage"
)

// ticket is all that a task needs to make its job's plan again.
type ticket struct {
	Storage        storage.Config
	Settings       []byte
	Script         Script
	Parameters     map[string]string
	Stress         Stress
	RefuseUserCode bool
	Now            time.Time
	Catalog        []byte
	Answers        answers
	Shape          [sha256.Size]byte
}

// runGraph runs the stages on this machine, or on the cluster if there is one.
func (j *Job) runGraph(ctx context.Context, graph *stage.Graph, config exec.Config) (*exec.Result, error) {
	if j.options.Cluster == nil || len(graph.Stages) == 0 {
		return exec.Run(ctx, graph, config)
	}
	pinned, err := j.catalog.Pin()
	if err != nil {
		return nil, err
	}
	encoded, err := spread.Encode(ticket{
		Storage: j.root.Config(), Settings: j.options.TaskSettings, Script: j.script, Parameters: j.options.Parameters,
		Stress: j.options.Stress, Now: j.now, Catalog: pinned, Answers: *j.answers, Shape: spread.Shape(graph),
		RefuseUserCode: j.options.RefuseUserCode,
	})
	if err != nil {
		return nil, err
	}
	session, err := j.options.Cluster.Open(ctx, encoded)
	if err != nil {
		return nil, err
	}
	defer session.Close()
	if j.options.MemoryLimit <= 0 && !j.options.Stress.ForceSpill {
		config.MemoryLimit = 0 // this machine's memory says nothing of a task's
	}
	return spread.Run(ctx, graph, config, session)
}

// TaskHost is the program in which a task runs.
type TaskHost struct {
	// Options is given the job's TaskSettings, and returns the same formats, operators and functions as the job has.
	Options func(settings []byte) (Options, error)
	// Limit, if not nil, is told the task's memory limit, and returns the operators' share of it.
	Limit func(bytes int64) int64
}

// RunTask runs one task of a job whose Options have a Cluster. In and out carry
// the frames of package cluster. An error means that another attempt may do better.
func RunTask(ctx context.Context, host TaskHost, in io.Reader, out io.Writer) error {
	in = bufio.NewReader(in)
	frame, err := cluster.ReadFrame(in)
	if err != nil {
		return err
	}
	var t ticket
	if err := spread.Decode(frame.Bytes, &t); err != nil {
		return errors.Join(errOtherPlan, err)
	}
	options, err := host.Options(t.Settings)
	if err != nil {
		return err
	}
	task, err := spread.ReadTask(in)
	if err != nil {
		return errors.Join(errOtherPlan, err)
	}
	options.Parameters, options.Stress, options.Warn, options.Connections = t.Parameters, t.Stress, nil, task.Connections
	options.RefuseUserCode = options.RefuseUserCode || t.RefuseUserCode
	root, err := t.Storage.Attach(ctx)
	if err != nil {
		return err
	}
	defer root.Close()
	j, opened := newJob(root, t.Script, options), spread.Watch(root)
	if err := j.recompile(ctx, &t); err != nil {
		return err
	}
	config, release := j.config(ctx)
	defer release()
	return task.Serve(ctx, j.graph(), config, opened, host.Limit, in, out)
}

var errOtherPlan = errors.New("an executor does not make the driver's plan of the script\n" +
	"  fix: give the executors the driver's version of usql, and change no file that the script names while it runs")

// recompile makes the plan that the ticket's job has.
func (j *Job) recompile(ctx context.Context, t *ticket) error {
	tree, err := j.script.parse()
	if err != nil {
		return err
	}
	if j.catalog, err = catalog.OpenPinned(ctx, j.root.State(), t.Catalog); err != nil {
		return err
	}
	j.now, j.answers, t.Answers.given = t.Now, &t.Answers, true
	if err := diag.Recover(func() error { return j.compile(ctx, tree) }); err != nil {
		return err
	}
	if spread.Shape(j.graph()) != t.Shape {
		return errOtherPlan
	}
	return nil
}
