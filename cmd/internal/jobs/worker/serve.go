package worker

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/usql/usql/cmd/internal/api"
	"github.com/usql/usql/lang/diag"
	"github.com/usql/usql/runtime/engine"
	"github.com/usql/usql/runtime/storage"
	"github.com/usql/usql/runtime/stream"
)

// What a report lists at most.
const (
	maxWarnings = 100
	maxOutputs  = 1000
)

// Host gives the formats, connections and cluster of a task, and the memory that
// its operators may hold. Release is called when the task has ended.
type Host func(*Task) (options engine.Options, release func(), err error)

// Serve is the whole life of a worker process.
func Serve(ctx context.Context, in io.Reader, out, log io.Writer, host Host) error {
	orders, w := bufio.NewReader(in), &work{out: json.NewEncoder(out), log: log}
	line, err := orders.ReadBytes('\n')
	if err == nil {
		err = json.Unmarshal(line, &w.Task)
	}
	if err != nil {
		return fmt.Errorf("cannot read the server's task: %w", err)
	}
	volunteer()
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	// A write to a dead server must not end this process before it has ended the others.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	var orphaned atomic.Bool
	go func() {
		for _, err := orders.ReadByte(); err == nil; _, err = orders.ReadByte() {
			stop()
		}
		if orphaned.Store(true); w.onCluster() { // a driver that is killed leaves litter here and on the cluster
			stop()
			time.Sleep(w.stopDelay())
		}
		die()
	}()
	options, release, err := host(&w.Task)
	if err != nil {
		w.end(ctx, err)
		return nil
	}
	w.end(ctx, diag.Recover(func() error { return w.do(ctx, options) }))
	if release(); orphaned.Load() {
		die()
	}
	return nil
}

// die ends this process and all that it has started, at once. A commit that it
// cuts short is finished or undone by whoever opens the data root next.
func die() {
	if self, err := os.FindProcess(os.Getpid()); err == nil {
		(&family{leader: self, extended: true}).kill()
	}
	os.Exit(1)
}

// work is a task that is being done.
type work struct {
	Task
	log io.Writer

	mutex sync.Mutex
	out   *json.Encoder
	state Update
}

func (w *work) do(ctx context.Context, options engine.Options) error {
	script := engine.Script{Name: w.Submission.ScriptName, Text: []byte(w.Submission.Script)}
	for _, file := range w.Submission.CodeBehind {
		script.CodeBehind = []byte(file.Text)
	}
	if w.Mode == Parse {
		return engine.CheckSyntax(ctx, script)
	}
	root, err := w.Settings.Storage().Open(ctx)
	if err != nil {
		return err
	}
	defer root.Close()
	switch options = w.configure(options); {
	case w.Mode == Preview:
		err = w.preview(ctx, root, options)
	case w.Submission.Stream != nil:
		err = w.stream(ctx, root, script, options)
	default:
		err = w.batch(ctx, root, script, options)
	}
	if errors.Is(err, engine.ErrNeedsUserCode) {
		return nil // the run will tell
	}
	return err
}

// batch compiles a script that runs once, and runs it if that is the task.
func (w *work) batch(ctx context.Context, root *storage.Root, script engine.Script, options engine.Options) error {
	if w.Mode == Run {
		if done, err := w.alreadyDone(ctx, root); done || err != nil {
			return err
		}
	}
	options.AppendAgain = true // the job's own marks see to that
	options.BeforeCommit = func(ctx context.Context, transaction *storage.Transaction, result *engine.Result) error {
		w.mutex.Lock()
		report := completed(w.state.Report, result)
		w.mutex.Unlock()
		if err := write(ctx, transaction, string(w.Mark), report); err != nil || len(result.Remote) == 0 {
			return err
		}
		return w.Mark.claim(ctx, root)
	}
	job, err := engine.Compile(ctx, root, script, options)
	if err != nil {
		return err
	}
	w.send(func(u *Update) { u.Compiled, u.Report.Stages = time.Now(), stages(job.Stages()) })
	if w.Mode != Run {
		return nil
	}
	result, err := job.Run(ctx)
	if err == nil {
		w.send(func(u *Update) { u.Report = completed(u.Report, result) })
	}
	return err
}

func (w *work) alreadyDone(ctx context.Context, root *storage.Root) (bool, error) {
	report, err := w.Mark.Find(ctx, root)
	if report == nil || err != nil {
		return false, err
	}
	fmt.Fprintln(w.log, "An earlier attempt has committed, so nothing is run again.")
	w.send(func(u *Update) { u.Report = *report })
	return true, nil
}

func (w *work) configure(options engine.Options) engine.Options {
	options.Parameters, options.Threads = w.Submission.Parameters, w.Submission.Limits.Threads
	options.Identity, options.RefuseUserCode, options.CheckOnly = w.Identity, !w.UserCode, w.Mode != Run
	options.Warn, options.Progress = w.warn, w.progress
	return options
}

// send changes the state, and tells the server.
func (w *work) send(change func(*Update)) {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	change(&w.state)
	w.state.Memory = engine.HeldMemory()
	_ = w.out.Encode(w.state) // if the server has gone, the end of the input tells
}

func (w *work) warn(warning *diag.Diagnostic) {
	fmt.Fprintln(w.log, warning)
	w.mutex.Lock()
	defer w.mutex.Unlock()
	report := &w.state.Report
	if len(report.Diagnostics) == maxWarnings && w.Submission.Stream != nil {
		report.Diagnostics = report.Diagnostics[1:]
	}
	if len(report.Diagnostics) < maxWarnings {
		report.Diagnostics = append(report.Diagnostics, api.DiagnosticOf(warning))
	}
}

func (w *work) progress(p engine.Progress) {
	w.send(func(u *Update) {
		report := &u.Report
		report.Read, report.Written, report.InputBytes = api.Amount(p.Read), api.Amount(p.Written), p.InputBytes
		report.Stages = stages(p.Graph)
	})
}

func (w *work) end(ctx context.Context, err error) {
	blamed, byScript := errors.AsType[*diag.Diagnostic](err)
	stopped := err != nil && !byScript && ctx.Err() != nil
	if err != nil && !stopped {
		fmt.Fprintln(w.log, err)
	}
	w.send(func(u *Update) {
		if u.Ending = (&Ending{Stopped: stopped, Overtaken: errors.Is(err, stream.ErrOvertaken)}); err == nil {
			return
		}
		if u.Ending.Fault, u.Ending.Error = api.EnvironmentFault, oneLine(err); byScript {
			u.Ending.Fault = api.ScriptFault
			u.Ending.Error, _, _ = strings.Cut(err.Error(), "\n")
			u.Report.Diagnostics = append(u.Report.Diagnostics, api.DiagnosticOf(blamed))
		}
	})
}

// oneLine joins an error's lines, since a driver may give the cause only on a later one.
func oneLine(err error) string {
	return strings.Join(strings.Fields(strings.ReplaceAll(err.Error(), "\n  fix:", "; fix:")), " ")
}

func stages(graph []engine.Stage) (described []api.Stage) {
	for _, s := range graph {
		state := api.Queued
		if s.Ended {
			state = api.Succeeded
		} else if s.Started {
			state = api.Running
		}
		described = append(described, api.Stage{
			ID: s.ID, Needs: s.Needs, Operators: s.Operators, Exchange: s.Exchange, Inputs: s.Inputs, Output: s.Output,
			State: state, RowsIn: s.RowsIn, RowsOut: s.RowsOut, BytesRead: s.BytesRead, BytesWritten: s.BytesWritten, Seconds: s.Time.Seconds(),
		})
	}
	return described
}

// completed returns a report with what only the end of a run tells.
func completed(report api.Report, result *engine.Result) api.Report {
	report.Read, report.Written, report.SpilledBytes = api.Amount(result.Read), api.Amount(result.Written), result.Spilled
	for _, file := range result.Outputs[:min(len(result.Outputs), maxOutputs)] {
		report.Outputs = append(report.Outputs, api.Output{Path: storage.Spell(file.Path), Stage: file.Stage, Rows: file.Rows, Bytes: file.Bytes, Report: file.Report})
	}
	for _, table := range result.Tables {
		report.Outputs = append(report.Outputs, api.Output{Table: table.Name.String(), Stage: table.Stage, Rows: table.Rows, Bytes: table.Bytes})
	}
	for _, remote := range result.Remote {
		report.Outputs = append(report.Outputs, api.Output{Database: remote.Name, Stage: remote.Stage, Rows: remote.Rows})
	}
	return report
}
