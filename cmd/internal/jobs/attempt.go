package jobs

import (
	"cmp"
	"context"
	"errors"
	"sync"
	"time"

	"github.com/usql/usql/cmd/internal/api"
	"github.com/usql/usql/cmd/internal/jobs/worker"
	"github.com/usql/usql/runtime/engine"
)

const (
	// saveInterval is the time between saves of a running job's figures, each of which renews its lease.
	saveInterval = 250 * time.Millisecond
	// What an attempt's process may add to the log: in all or, for a stream, each minute.
	maxLogLines = 10_000
	maxLogBytes = 1 << 20
)

var (
	errLeaseLost = errors.New("the job's lease has run out")
	errHalted    = errors.New("the server is stopping")
)

// attempt is one start of a job on this server.
type attempt struct {
	*Service
	job  api.Job // as it was claimed
	task *worker.Task

	mutex        sync.Mutex
	unsaved      []api.LogLine
	lines, bytes int
	counted      time.Time // since when those have been
}

// work runs the job of a ticket, if that still waits.
func (s *Service) work(ctx context.Context, ticket int64, id string) error {
	a, err := s.claim(ctx, ticket, id)
	if a == nil || err != nil {
		return err
	}
	s.Log.Info("job started", "job", id, "attempt", a.job.Attempts)
	s.metrics.started(&a.job)
	result := a.run(ctx)
	for {
		if err = s.conclude(ctx, a.job, result); err == nil {
			return nil
		}
		s.Log.Error("a job's end could not be stored", "job", id, "error", err)
		select {
		case <-s.halted.Done():
			return nil // its lease runs out, and its mark tells how it ended
		case <-time.After(time.Second):
		}
	}
}

func (s *Service) claim(ctx context.Context, ticket int64, id string) (a *attempt, err error) {
	err = s.db.write(ctx, func(q *queries) error {
		q.exec("DELETE FROM river_job WHERE id = $1", ticket)
		job, err := findJob(q, id)
		if err != nil || job.State != api.Queued {
			return nil // it was cancelled
		}
		job.State, job.Attempts, job.Started = api.Running, job.Attempts+1, time.Now()
		a = &attempt{Service: s, job: job, task: s.task(worker.Run, submissionOf(q, id))}
		a.task.Identity, a.task.Mark = engine.Identity{ID: id, Name: job.Name, Submitter: job.Submitter, Submitted: job.Queued}, s.mark(id)
		s.change(q, id, "state = 'running', attempts = $2, started = $3, compiled = 0, cpu_seconds = 0, lease = "+s.db.now+" + $4",
			job.Attempts, job.Started, s.Lease.Microseconds())
		q.exec("UPDATE usql_job_reports SET server = $2, limits = $3, report = '{}' WHERE job = $1", id, s.name, asJSON{a.task.Submission.Limits})
		if job.Stream != nil { // it may run for months, which an old failure says nothing of
			job.Stream.Restart = time.Time{}
			q.exec("UPDATE usql_jobs SET fault = '', error = '', stream = $2 WHERE id = $1", id, asJSON{job.Stream})
		}
		addLog(q, id, note("Attempt %d started on %s.", job.Attempts, s.name))
		return nil
	})
	return a, err
}

func (s *Service) mark(id string) worker.Mark { return worker.Mark(s.marks + "/" + id) }

// run sees the attempt's process to its end.
func (a *attempt) run(ctx context.Context) outcome {
	running, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	halted, interval := a.halted, saveInterval
	if a.job.Kind == api.Stream { // it would not end within the grace period
		halted, interval = a.draining, streamSaveInterval
	}
	defer context.AfterFunc(halted, func() { stop(errHalted) })()
	a.attempts.Store(a.job.ID, stop)
	defer a.attempts.Delete(a.job.ID)
	if a.job.Cancelling {
		stop(errCancelled)
	}
	// If no save gets through, another server takes the job, and this attempt must give way.
	held, lose := context.WithCancel(ctx)
	defer lose()
	expiry := time.AfterFunc(a.Lease, func() { stop(errLeaseLost); lose() })
	defer expiry.Stop()
	process := a.Launcher.Start(running, a.task, a.log)
	for ticks := time.Tick(min(interval, a.Lease/4)); ; {
		select {
		case <-process.Done():
			return outcome{Update: process.State(), log: a.pendingLog(), halted: a.draining.Err() != nil}
		case <-ticks:
			switch err := a.save(held, process.State()); {
			case err == nil:
				expiry.Reset(a.Lease)
			case errors.Is(err, errCancelled):
				expiry.Reset(a.Lease)
				stop(err)
			case errors.Is(err, errLeaseLost):
				stop(err)
			case running.Err() == nil:
				a.Log.Error("a job's progress could not be stored", "job", a.job.ID, "error", err)
			}
		}
	}
}

// save stores the figures so far and renews the lease, and says if the attempt must stop.
// It keeps its lease while it does so, which on a cluster takes a while.
func (a *attempt) save(ctx context.Context, state worker.Update) error {
	lines, cancelled := a.pendingLog(), false
	err := a.db.write(ctx, func(q *queries) error {
		job, current := stillAt(q, a.job)
		if !current {
			return errLeaseLost
		}
		cancelled = job.Cancelling
		a.change(q, job.ID, "compiled = $2, cpu_seconds = $3, stream = $4, lease = "+a.db.now+" + $5",
			state.Compiled, state.CPUSeconds, asJSON{cmp.Or(state.Stream, job.Stream)}, a.Lease.Microseconds())
		q.exec("UPDATE usql_job_reports SET report = $2 WHERE job = $1", job.ID, asJSON{state.Report})
		addLog(q, job.ID, lines...)
		trimLog(q, &job)
		return nil
	})
	if err != nil {
		return err
	}
	a.mutex.Lock()
	defer a.mutex.Unlock()
	if a.unsaved = a.unsaved[len(lines):]; cancelled {
		return errCancelled
	}
	return nil
}

// stillAt returns a job as it is now, and whether that is at the same point of the same attempt.
func stillAt(q *queries, then api.Job) (api.Job, bool) {
	now, err := findJob(q, then.ID)
	return now, err == nil && now.State == then.State && now.Attempts == then.Attempts
}

func (a *attempt) log(line string) {
	a.mutex.Lock()
	defer a.mutex.Unlock()
	span := "attempt"
	if a.job.Kind == api.Stream {
		if span = "minute"; time.Since(a.counted) > time.Minute {
			a.lines, a.bytes, a.counted = 0, 0, time.Now()
		}
	}
	if a.lines > maxLogLines || a.bytes > maxLogBytes {
		return
	}
	if a.lines, a.bytes = a.lines+1, a.bytes+len(line); a.lines > maxLogLines || a.bytes > maxLogBytes {
		line = "The log has reached its limit of 10,000 lines or 1 MiB. The rest of this " + span + "'s is dropped."
	}
	a.unsaved = append(a.unsaved, note("%s", line))
}

func (a *attempt) pendingLog() []api.LogLine {
	a.mutex.Lock()
	defer a.mutex.Unlock()
	return a.unsaved
}
