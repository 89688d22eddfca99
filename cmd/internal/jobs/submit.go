package jobs

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"path"
	"slices"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/dustin/go-humanize"

	"github.com/usql/usql/cmd/internal/api"
	"github.com/usql/usql/cmd/internal/jobs/worker"
	"github.com/usql/usql/lang/diag"
	"github.com/usql/usql/runtime/engine"
)

const (
	maxName       = 200 // characters
	maxParameters = 64 << 10
	minMemory     = 1 << 20
	// maxAnswerSeconds bounds a task that a request waits for.
	maxAnswerSeconds = 60
)

// Submit compiles a script, and queues it if it is right.
func (s *Service) Submit(ctx context.Context, from Request, submission api.Submission) (*api.JobDetail, error) {
	if id, err := s.replay(ctx, from, submission); err != nil {
		return nil, err
	} else if id != "" { // it may no longer compile, now that it has run
		return s.Job(ctx, id)
	}
	// Before it is compiled against a checkpoint that another stream is moving.
	if err := s.db.read(ctx, func(q *queries) error { return s.admitStream(q, submission.Stream) }); err != nil {
		return s.unlessMade(ctx, from, submission, err)
	}
	check, err := s.Check(ctx, from.Token, submission)
	if err != nil {
		return nil, err
	}
	if !check.OK {
		return nil, refusal(check)
	}
	id, err := s.once(ctx, from, submission, func(q *queries) (string, error) {
		return s.add(q, api.Job{Submitter: from.Token.Name}, submission, 0)
	})
	if err != nil {
		return nil, err
	}
	return s.Job(ctx, id)
}

// unlessMade returns a refusal, unless its cause is the job that the same request has made meanwhile.
func (s *Service) unlessMade(ctx context.Context, from Request, submission api.Submission, refusal error) (*api.JobDetail, error) {
	if id, _ := s.replay(ctx, from, submission); id != "" {
		return s.Job(ctx, id)
	}
	return nil, refusal
}

// Rerun queues a new job with the script and the parameters of one that has
// ended. That of a schedule joins its history, so that a pipeline goes on.
// A stream goes on from its checkpoint.
func (s *Service) Rerun(ctx context.Context, from Request, id string) (*api.JobDetail, error) {
	startedOver, err := s.startedOver(ctx, id)
	if err != nil {
		return nil, err
	}
	id, err = s.once(ctx, from, "rerun "+id, func(q *queries) (string, error) {
		old, err := findJob(q, id)
		if err != nil {
			return "", err
		}
		if !old.State.Ended() {
			return "", api.Errorf(http.StatusConflict, "job %s is still %s; wait for it, or cancel it", id, old.State)
		}
		var run storedRun
		if !q.row("SELECT "+runColumns+" FROM usql_runs WHERE job = $1", id).scan(run.fields()...) {
			old.Schedule = "" // if it had one, that has been deleted
		} else if _, err := controlled(q, from.Token, old.Schedule); err != nil {
			return "", err
		}
		submission := submissionOf(q, id)
		if err := s.validCluster(submission.Cluster); err != nil {
			return "", err
		}
		if startedOver {
			submission.Stream.StartOver = false
		}
		run.job, err = s.add(q, api.Job{Submitter: from.Token.Name, Schedule: old.Schedule, RerunOf: id, Stream: old.Stream}, submission, 0)
		if run.Trigger = api.ManualTrigger; err == nil && old.Schedule != "" {
			addRun(q, old.Schedule, run)
		}
		return run.job, err
	})
	if err != nil {
		return nil, err
	}
	return s.Job(ctx, id)
}

// Check compiles a script, in a process of its own.
func (s *Service) Check(ctx context.Context, by api.Token, submission api.Submission) (*api.Check, error) {
	return s.check(ctx, worker.Compile, by, submission)
}

func (s *Service) check(ctx context.Context, mode worker.Mode, by api.Token, submission api.Submission) (*api.Check, error) {
	if err := s.validate(submission); err != nil {
		return nil, err
	}
	select {
	case s.checking <- struct{}{}:
		defer func() { <-s.checking }()
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	task := s.task(mode, submission)
	task.Identity = engine.Identity{Name: task.Submission.Name, Submitter: by.Name}
	state := s.doNow(ctx, task)
	check := &api.Check{OK: state.Ending.Fault == "", Diagnostics: state.Report.Diagnostics, Stages: state.Report.Stages}
	switch state.Ending.Fault {
	case api.LimitFault:
		message := "compiling ran " + state.Ending.Error
		check.Diagnostics = append(check.Diagnostics, api.DiagnosticOf(diag.DataErrorf(diag.Place{File: task.Submission.ScriptName}, "%s", message)))
	case api.EnvironmentFault:
		return nil, cmp.Or(ctx.Err(), error(api.Errorf(http.StatusServiceUnavailable, "the script could not be compiled: %s", state.Ending.Error)))
	}
	return check, nil
}

// doNow does a task that a request waits for, and returns how it ended.
func (s *Service) doNow(ctx context.Context, task *worker.Task) worker.Update {
	task.Submission.Limits.Seconds = maxAnswerSeconds
	process := s.Launcher.Start(ctx, task, func(line string) { s.Log.Debug("a request's process says", "line", line) })
	<-process.Done()
	return process.State()
}

func refusal(check *api.Check) error {
	first, _, _ := strings.Cut(check.Diagnostics[len(check.Diagnostics)-1].Text, "\n")
	return &api.Error{Status: http.StatusUnprocessableEntity, Message: first, Diagnostics: check.Diagnostics}
}

func (s *Service) task(mode worker.Mode, submission api.Submission) *worker.Task {
	return &worker.Task{Mode: mode, Submission: s.withDefaults(submission), Settings: s.Settings, UserCode: s.UserCode}
}

// withDefaults fills in a submission, and holds it to this server's limits.
func (s *Service) withDefaults(given api.Submission) api.Submission {
	given.ScriptName = cmp.Or(given.ScriptName, "script.usql")
	given.Name = cmp.Or(given.Name, strings.TrimSuffix(strings.TrimSuffix(path.Base(strings.ReplaceAll(given.ScriptName, `\`, "/")), ".usql"), ".ipynb"), "script")
	given.Priority = cmp.Or(given.Priority, api.Normal)
	given.Limits = api.Limits{
		MemoryBytes: atMost(given.Limits.MemoryBytes, s.Limits.MemoryBytes),
		Threads:     atMost(given.Limits.Threads, s.Limits.Threads),
		Seconds:     atMost(given.Limits.Seconds, s.Limits.Seconds),
	}
	if given.Stream != nil {
		given.Limits.Seconds = 0
	}
	return given
}

func atMost[T cmp.Ordered](asked, most T) T { return min(cmp.Or(asked, most), most) }

func (s *Service) validate(given api.Submission) error {
	size := 0
	for name, value := range given.Parameters {
		size += len(name) + len(value)
	}
	switch limits, most := given.Limits, s.Limits; {
	case strings.TrimSpace(given.Script) == "":
		return api.Invalidf("the script is empty")
	case len(given.CodeBehind) > 1 || len(given.CodeBehind) == 1 && path.Ext(given.CodeBehind[0].Name) != ".cs":
		return api.Invalidf("a script's code-behind is one C# file, whose name ends in .cs")
	case size > maxParameters:
		return api.Invalidf("the parameters are larger than %s; put such data in a file", humanize.IBytes(maxParameters))
	case limits.MemoryBytes != 0 && limits.MemoryBytes < minMemory || limits.MemoryBytes > most.MemoryBytes:
		return api.Invalidf("on this server a job's memory limit is from 1 MiB to %s", humanize.IBytes(uint64(most.MemoryBytes)))
	case limits.Threads < 0 || limits.Threads > most.Threads:
		return api.Invalidf("on this server a job has from 1 to %d threads", most.Threads)
	case limits.Seconds < 0 || limits.Seconds > most.Seconds:
		return api.Invalidf("on this server a job's time limit is at most %g s", most.Seconds)
	}
	return cmp.Or(
		validName("the job's name", given.Name, maxName), validName("the script's name", given.ScriptName, 5*maxName),
		oneOf("priority", given.Priority), validStream(given), s.validCluster(given.Cluster),
	)
}

func validName(what, name string, longest int) error {
	if utf8.RuneCountInString(name) > longest || strings.ContainsFunc(name, unicode.IsControl) {
		return api.Invalidf("%s must be one line of at most %d characters", what, longest)
	}
	return nil
}

// oneOf refuses a value that is neither empty nor among those of its type.
func oneOf[T interface {
	~string
	Values() []T
}](what string, value T) error {
	if value == "" || slices.Contains(value.Values(), value) {
		return nil
	}
	return api.Invalidf("there is no %s %s; use one of %s", what, diag.Quote(string(value)), strings.Trim(fmt.Sprint(value.Values()), "[]"))
}

var errQueueFull = api.Errorf(http.StatusTooManyRequests, "the queue is full; try again when some jobs have run")

// add stores a job, and queues it. Of job it takes only who it is from, and a stream's figures so far.
func (s *Service) add(q *queries, job api.Job, submission api.Submission, retries int) (id string, err error) {
	if q.count("FROM usql_jobs WHERE state = 'queued'") >= s.MaxQueued {
		return "", errQueueFull
	}
	if err := s.admitStream(q, submission.Stream); err != nil {
		return "", err
	}
	filled, checkpoint := s.withDefaults(submission), ""
	if filled.Stream != nil {
		checkpoint, job.Stream = filled.Stream.Checkpoint, cmp.Or(job.Stream, &api.StreamStatus{Checkpoint: filled.Stream.Checkpoint})
	}
	job.ID, job.Kind, job.Priority = newID(), filled.Kind(), filled.Priority
	filled.Limits = submission.Limits // the server that runs it may have others
	q.exec(`INSERT INTO usql_jobs (id, name, search, kind, priority, submitter, schedule, rerun_of, retries, queued, cluster, checkpoint, stream, revision)
		VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, `+nextRevision+`)`,
		job.ID, filled.Name, strings.ToLower(filled.Name), job.Kind, job.Priority, job.Submitter, job.Schedule, job.RerunOf, retries, time.Now(),
		filled.Cluster, strings.ToLower(checkpoint), asJSON{job.Stream})
	q.exec("INSERT INTO usql_job_reports (job, parameters, limits) VALUES ($1, $2, $3)", job.ID, asJSON{filled.Parameters}, asJSON{s.withDefaults(filled).Limits})
	q.exec("INSERT INTO usql_job_scripts VALUES ($1, $2)", job.ID, asJSON{filled})
	s.enqueue(q, &job, 0)
	q.afterCommit(func() {
		s.Log.Info("job queued", "job", job.ID, "name", filled.Name, "submitter", job.Submitter)
		s.watchers.wake(job.ID)
	})
	return job.ID, nil
}

// Cancel stops a job, or keeps it from starting. One that has already
// committed succeeds all the same, and one that has ended stays as it is.
func (s *Service) Cancel(ctx context.Context, by api.Token, id string) (*api.JobDetail, error) {
	var job api.Job
	err := s.db.write(ctx, func(q *queries) (err error) {
		if job, err = findJob(q, id); err != nil {
			return err
		}
		if err := mayControl(by, job.Submitter, "job "+id); err != nil || job.State.Ended() || job.Cancelling {
			return err
		}
		s.change(q, id, "cancelling = 1")
		addLog(q, id, note("Cancelled by %s.", by.Name))
		return nil
	})
	if err == nil && job.State == api.Queued {
		err = s.conclude(context.WithoutCancel(ctx), job, outcome{Update: worker.Update{Ending: &worker.Ending{Fault: api.EnvironmentFault, Stopped: true}}})
	}
	if err != nil {
		return nil, err
	}
	if stop, here := s.attempts.Load(id); here { // elsewhere, the next renewal of its lease tells
		stop.(context.CancelCauseFunc)(errCancelled)
	}
	return s.Job(ctx, id)
}

var errCancelled = errors.New("the job was cancelled")
