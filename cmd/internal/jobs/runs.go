package jobs

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"time"

	"github.com/usql/usql/cmd/internal/api"
)

const (
	// lateness is how long after its time a run counts as missed.
	lateness = time.Minute
	// maxWaiting is how many runs of a schedule may wait for the one before them.
	maxWaiting = 1000
	// maxCatchUp is how many of a cron's times one transaction goes through.
	maxCatchUp = 100_000
)

// storedRun is a run, with the id of its job or "".
type storedRun struct {
	api.Run
	job string
}

const runColumns = "id, cause, scheduled, file, skipped, coalesce(job, '')"

func (r *storedRun) fields() []any {
	return []any{&r.ID, &r.Trigger, &r.Time, &r.File, &r.Skipped, &r.job}
}

func (r storedRun) withJob(q *queries) api.Run {
	if job, err := findJob(q, r.job); err == nil {
		r.Job = &job
	}
	return r.Run
}

// addRun adds to a schedule's history, and returns the new id. A run with no job that is not skipped waits.
func addRun(q *queries, name string, run storedRun) string {
	id := newID()
	q.exec("INSERT INTO usql_runs VALUES ($1, $2, $3, $4, $5, $6, $7, nullif($8, ''))",
		id, name, run.Trigger, run.Time, run.File, run.Skipped, run.job == "" && run.Skipped == "", run.job)
	return id
}

func history(q *queries, name string, paging Paging) api.Page[api.Run] {
	runs := []api.Run{}
	for _, run := range all(q, (*storedRun).fields, "SELECT "+runColumns+" FROM usql_runs WHERE schedule = $1 AND id < $2 ORDER BY id DESC LIMIT $3",
		name, cmp.Or(paging.Cursor, "g"), paging.Limit+1) { // g is after all ids
		runs = append(runs, run.withJob(q))
	}
	return page(runs, paging, func(run api.Run) string { return run.ID })
}

// History lists a schedule's runs, the newest first.
func (s *Service) History(ctx context.Context, name string, paging Paging) (list api.Page[api.Run], err error) {
	err = s.db.read(ctx, func(q *queries) error {
		_, err := findSchedule(q, name)
		list = history(q, name, paging)
		return err
	})
	return list, err
}

// RunNow adds a run to a schedule, even to a paused one.
func (s *Service) RunNow(ctx context.Context, from Request, name string, request api.RunRequest) (run api.Run, err error) {
	id, err := s.once(ctx, from, []any{name, request}, func(q *queries) (string, error) {
		found, err := controlled(q, from.Token, name)
		if err != nil {
			return "", err
		}
		run := api.Run{Trigger: api.ManualTrigger, Time: cmp.Or(request.Time, time.Now().Truncate(time.Second)), File: request.File}
		if _, err := found.submission(run.Time, run.File); err != nil {
			return "", err
		}
		if found.waiting(q) >= maxWaiting {
			return "", api.Errorf(http.StatusTooManyRequests, "%d runs of %s are waiting already", maxWaiting, name)
		}
		id := addRun(q, name, storedRun{Run: run})
		s.release(q, found)
		return id, nil
	})
	if err != nil {
		return run, err
	}
	return s.ScheduleRun(ctx, name, id)
}

// ScheduleRun returns a run of a schedule.
func (s *Service) ScheduleRun(ctx context.Context, name, id string) (run api.Run, err error) {
	err = s.db.read(ctx, func(q *queries) error {
		var stored storedRun
		if !q.row("SELECT "+runColumns+" FROM usql_runs WHERE id = $1 AND schedule = $2", id, name).scan(stored.fields()...) {
			return api.Errorf(http.StatusNotFound, "there is no such run")
		}
		run = stored.withJob(q)
		return nil
	})
	return run, err
}

func (s *Service) nudge() { signal(s.nudged) }

// advance fires the times that have come, and starts the runs whose turn it is.
// A time's run is stored in the transaction that moves its schedule on, so
// however many servers do this, and whenever one dies, each time fires once.
func (s *Service) advance(ctx context.Context, now time.Time) error {
	var names []string
	err := s.db.read(ctx, func(q *queries) error {
		names = column[string](q, "SELECT name FROM usql_schedules WHERE due > 0 AND due <= $1 UNION SELECT schedule FROM usql_runs WHERE waiting = 1", now)
		return nil
	})
	for _, name := range names {
		err = errors.Join(err, s.db.write(ctx, func(q *queries) error {
			found, err := findSchedule(q, name)
			if err != nil {
				return nil // it has just been deleted
			}
			if !found.Next.IsZero() && !found.Next.After(now) {
				err = found.fire(q, now)
			}
			s.release(q, found)
			return err
		}))
	}
	return err
}

// fire adds a run for each time up to now, as far as the rule for missed times allows.
func (s *schedule) fire(q *queries, now time.Time) error {
	cron, err := parseCron(s.Cron, s.TimeZone)
	if err != nil {
		return err
	}
	var due []time.Time
	for ; !s.Next.IsZero() && !s.Next.After(now) && len(due) < maxCatchUp; s.Next = cron.Next(s.Next) {
		due = append(due, s.Next)
	}
	q.exec("UPDATE usql_schedules SET due = $2, fired = $3 WHERE name = $1", s.Name, s.Next, due[len(due)-1])
	missed := 0
	for missed < len(due) && now.Sub(due[missed]) > lateness {
		missed++
	}
	overlap := s.Overlap
	switch caughtUp := s.Next.IsZero() || s.Next.After(now); {
	case missed == 0 || s.Missed == api.RunNone:
	case s.Missed == api.RunAll || s.Missed == api.RunNeeded && s.needsEachTime(q):
		missed = max(0, min(missed, len(due)-maxWaiting))
		overlap = api.WaitOverlap // they come at once, so skipping would leave only the first
	case caughtUp:
		missed = min(missed, len(due)-1)
	}
	if missed > 0 {
		why := "no server was running"
		if missed > 1 {
			why += fmt.Sprintf(" at this time, or at the %d before it since %s", missed-1, due[0].UTC().Format(time.RFC3339))
		}
		addRun(q, s.Name, storedRun{Run: api.Run{Trigger: api.CronTrigger, Time: due[missed-1], Skipped: why}})
	}
	for _, t := range due[missed:] {
		s.trigger(q, api.Run{Trigger: api.CronTrigger, Time: t}, overlap)
	}
	return nil
}

// trigger adds a run that waits, or that a rule for overlaps skips.
func (s *schedule) trigger(q *queries, run api.Run, overlap api.Overlap) {
	switch waiting := s.waiting(q); {
	case overlap == api.SkipOverlap && (waiting > 0 || s.busy(q)):
		run.Skipped = "the run before it had not ended"
	case waiting >= maxWaiting:
		run.Skipped = fmt.Sprintf("%d runs were waiting already", waiting)
	}
	addRun(q, s.Name, storedRun{Run: run})
}

func (s *schedule) waiting(q *queries) int {
	return q.count("FROM usql_runs WHERE waiting = 1 AND schedule = $1", s.Name)
}

func (s *schedule) busy(q *queries) bool {
	// The || keeps the planner on the index of states: few jobs have not ended, but a schedule may have very many.
	return q.count("FROM usql_jobs WHERE state IN ('queued', 'running') AND schedule || '' = $1", s.Name) > 0
}

// release gives jobs to the waiting runs whose turn it is. A pause holds back all but those that were asked for.
func (s *Service) release(q *queries, of *schedule) {
	for of.Overlap == api.AllowOverlap || !of.busy(q) {
		var run storedRun
		if !q.row("SELECT "+runColumns+" FROM usql_runs WHERE waiting = 1 AND schedule = $1 AND ($2 = 0 OR cause = 'manual') ORDER BY id LIMIT 1",
			of.Name, of.Paused).scan(run.fields()...) {
			return
		}
		if of.Job.Script == "" {
			of.readSources(q)
		}
		submission, err := of.submission(run.Time, run.File)
		if err != nil { // the schedule has changed since
			run.Skipped = err.Error()
		} else if run.job, err = s.add(q, api.Job{Submitter: of.Owner, Schedule: of.Name}, submission, of.Retries); err != nil {
			return // it waits for room in the queue
		}
		q.exec("UPDATE usql_runs SET waiting = 0, skipped = $2, job = nullif($3, '') WHERE id = $1", run.ID, run.Skipped, run.job)
	}
}
