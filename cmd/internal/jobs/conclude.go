package jobs

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/usql/usql/cmd/internal/api"
	"github.com/usql/usql/cmd/internal/jobs/worker"
)

const (
	// maxLost ends a job that seems to bring down each server that takes it.
	maxLost       = 20
	maxRetryDelay = 10 * time.Minute
	maxErrorText  = 1000 // characters
)

// outcome is how an attempt ended, as far as is known.
type outcome struct {
	worker.Update
	log []api.LogLine
	// halted says that its server was stopping, so an interruption is not held against the job.
	halted bool
	// inDoubt says that it may have committed to a database, so the job must not run again.
	inDoubt bool
}

// conclude ends a job or queues it again, unless it has moved on since it was read.
func (s *Service) conclude(ctx context.Context, then api.Job, o outcome) error {
	if o.Ending.Fault != "" && then.Attempts > 0 && then.Kind != api.Stream {
		o = s.settle(ctx, then.ID, o)
	}
	return s.db.write(ctx, func(q *queries) error {
		job, current := stillAt(q, then)
		if !current {
			return nil
		}
		var lost, retries int
		q.row("SELECT lost, retries FROM usql_jobs WHERE id = $1", job.ID).scan(&lost, &retries)
		addLog(q, job.ID, o.log...)
		job.Stream = cmp.Or(o.Stream, job.Stream)
		job.Fault, job.Error = o.Ending.Fault, fmt.Sprintf("%.*s", maxErrorText, o.Ending.Error)
		switch stopped := o.Ending.Stopped; {
		case job.Fault == "":
			job.State = api.Succeeded
		case o.inDoubt:
			job.State, job.Error = api.Failed, strings.TrimSuffix(job.Error+"; ", worker.ErrInDoubt.Error()+"; ")+worker.ErrInDoubt.Error()
		case job.Cancelling:
			job.State, job.Fault, job.Error = api.Cancelled, "", ""
		case stopped && o.halted:
			s.requeue(q, &job, 0, note("The server stopped, so the job is queued again."))
		case o.Ending.Overtaken && lost == 0: // else its rival may be an attempt that was given up for lost
			job.State = api.Failed
		case job.Kind == api.Stream && job.Fault == api.EnvironmentFault:
			s.restart(q, &job)
		case stopped && lost < maxLost:
			s.requeue(q, &job, 0, note("Attempt %d was interrupted, so the job is queued again.", job.Attempts))
		case job.Fault == api.EnvironmentFault && retries > 0:
			delay := min(s.RetryDelay<<min(job.Attempts-1, 10), maxRetryDelay)
			q.exec("UPDATE usql_jobs SET retries = retries - 1 WHERE id = $1", job.ID)
			s.requeue(q, &job, delay, note("Attempt %d failed: %s. The next follows in %s.", job.Attempts, job.Error, delay))
		default:
			job.State = api.Failed
		}
		if o.Ending.Stopped && !o.halted && job.State == api.Queued {
			q.exec("UPDATE usql_jobs SET lost = lost + 1 WHERE id = $1", job.ID)
		}
		s.store(q, &job, o)
		return nil
	})
}

// settle looks for the mark of a job whose attempt did not say that it
// succeeded. That attempt, or an earlier one, may have committed all the same.
func (s *Service) settle(ctx context.Context, id string, o outcome) outcome {
	report, err := s.committed(ctx, id)
	if errors.Is(err, worker.ErrInDoubt) {
		o.inDoubt = true
	} else if err != nil {
		o.log = append(slices.Clip(o.log), note("The data root could not say whether the job had committed: %v", err))
	} else if report != nil {
		o.log = append(slices.Clip(o.log), note("The data root shows that the job has committed."))
		o.Report, o.Ending = *report, &worker.Ending{}
	}
	return o
}

// committed returns the report in a job's mark, or nil.
func (s *Service) committed(ctx context.Context, id string) (*api.Report, error) {
	ctx, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	root, err := s.Settings.Storage().Open(ctx) // anew, since that finishes a commit that was cut short
	if err != nil {
		return nil, err
	}
	defer root.Close()
	return s.mark(id).Find(ctx, root)
}

func (s *Service) requeue(q *queries, job *api.Job, delay time.Duration, why api.LogLine) {
	job.State = api.Queued
	addLog(q, job.ID, why)
	s.enqueue(q, job, delay)
	q.afterCommit(func() { s.Log.Warn("job queued again", "job", job.ID, "attempt", job.Attempts, "error", job.Error) })
}

// store writes what conclude has decided.
func (s *Service) store(q *queries, job *api.Job, o outcome) {
	if job.CPUSeconds = max(job.CPUSeconds, o.CPUSeconds); !o.Compiled.IsZero() {
		job.Compiled = o.Compiled
	}
	if job.State.Ended() {
		job.Ended, job.Cancelling = time.Now(), false
		if job.Stream != nil {
			job.Stream.Restart = time.Time{}
		}
		s.storeEnd(q, job, o.Report)
	}
	trimLog(q, job)
	s.change(q, job.ID, "state = $2, fault = $3, error = $4, compiled = $5, ended = $6, cpu_seconds = $7, cancelling = $8, stream = $9",
		job.State, job.Fault, job.Error, job.Compiled, job.Ended, job.CPUSeconds, job.Cancelling, asJSON{job.Stream})
}

func (s *Service) storeEnd(q *queries, job *api.Job, report api.Report) {
	if report.Stages == nil && report.Diagnostics == nil { // its process said nothing, so what was saved stands
		q.row("SELECT report FROM usql_job_reports WHERE job = $1", job.ID).scan(asJSON{&report})
	}
	report.Stages = slices.Clone(report.Stages)
	for i, stage := range report.Stages {
		if stage.State == api.Running {
			report.Stages[i].State = job.State
		}
	}
	q.exec("UPDATE usql_job_reports SET report = $2 WHERE job = $1", job.ID, asJSON{report})
	switch job.State {
	case api.Succeeded:
		addLog(q, job.ID, note("Succeeded. Rows read: %s. Rows written: %s.", humanize.Comma(report.Read.Rows), humanize.Comma(report.Written.Rows)))
		s.triggerDownstream(q, job)
	case api.Failed:
		addLog(q, job.ID, note("Failed: %s", job.Error))
	}
	q.afterCommit(func() {
		s.Log.Info("job ended", "job", job.ID, "state", job.State, "fault", job.Fault, "error", job.Error, "cpuSeconds", job.CPUSeconds)
		if s.metrics.ended(job); job.Schedule != "" {
			s.nudge()
		}
	})
}

// recover concludes the attempts whose lease has run out, or else all that seem to run.
func (s *Service) recover(ctx context.Context, everything bool) error {
	var abandoned []api.Job
	statement, fetched := "SELECT "+jobColumns+" FROM usql_jobs WHERE state = 'running'", time.Now().Add(time.Hour)
	if !everything {
		statement, fetched = statement+" AND lease < "+s.db.now, time.Now().Add(-s.Lease)
	}
	err := s.db.read(ctx, func(q *queries) error {
		abandoned = all(q, jobFields, statement)
		return nil
	})
	lost := outcome{Update: worker.Update{Ending: &worker.Ending{Fault: api.EnvironmentFault, Error: "its server stopped answering", Stopped: true}}}
	for _, job := range abandoned {
		err = errors.Join(err, s.conclude(ctx, job, lost))
	}
	return errors.Join(err, s.returnTickets(ctx, fetched))
}
