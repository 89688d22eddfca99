package jobs

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/usql/usql/cmd/internal/api"
	"github.com/usql/usql/lang/diag"
)

const jobColumns = `id, name, kind, state, fault, error, priority, submitter, schedule, rerun_of, attempts, revision,
	queued, started, compiled, ended, cancelling, cpu_seconds, cluster, stream`

func jobFields(j *api.Job) []any {
	return []any{
		&j.ID, &j.Name, &j.Kind, &j.State, &j.Fault, &j.Error, &j.Priority, &j.Submitter, &j.Schedule, &j.RerunOf, &j.Attempts, &j.Revision,
		&j.Queued, &j.Started, &j.Compiled, &j.Ended, &j.Cancelling, &j.CPUSeconds, &j.Cluster, lagging{&j.Stream},
	}
}

// nextRevision is in the order of commits, since writers take turns.
const nextRevision = "(SELECT coalesce(max(revision), 0) + 1 FROM usql_jobs)"

// change sets some of a job's columns, in which $1 is its id, and tells those who watch it.
func (s *Service) change(q *queries, id, assignments string, args ...any) {
	q.exec("UPDATE usql_jobs SET revision = "+nextRevision+", "+assignments+" WHERE id = $1", append([]any{id}, args...)...)
	q.afterCommit(func() { s.watchers.wake(id) })
}

func noJob(id string) error {
	return api.Errorf(http.StatusNotFound, "there is no job %s", diag.Quote(id))
}

func findJob(q *queries, id string) (job api.Job, err error) {
	if !q.row("SELECT "+jobColumns+" FROM usql_jobs WHERE id = $1", id).scan(jobFields(&job)...) {
		err = noJob(id)
	}
	return job, err
}

func submissionOf(q *queries, id string) (submission api.Submission) {
	q.row("SELECT submission FROM usql_job_scripts WHERE job = $1", id).scan(asJSON{&submission})
	return submission
}

// Job returns all that is known of a job.
func (s *Service) Job(ctx context.Context, id string) (*api.JobDetail, error) {
	job := &api.JobDetail{}
	err := s.db.read(ctx, func(q *queries) error {
		into := append(jobFields(&job.Job), asJSON{&job.Parameters}, asJSON{&job.Limits}, &job.Server, asJSON{&job.Report})
		if !q.row("SELECT "+jobColumns+", parameters, limits, server, report FROM usql_jobs JOIN usql_job_reports ON job = id WHERE id = $1", id).scan(into...) {
			return noJob(id)
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	if elapsed := cmp.Or(job.Ended, time.Now()).Sub(job.Started).Seconds(); !job.Started.IsZero() && elapsed > 0 && job.Kind != api.Spark {
		job.Efficiency = min(1, job.CPUSeconds/(elapsed*float64(max(1, job.Limits.Threads))))
	}
	return job, nil
}

// Script returns what was submitted.
func (s *Service) Script(ctx context.Context, id string) (submission api.Submission, err error) {
	err = s.db.read(ctx, func(q *queries) error {
		_, err := findJob(q, id)
		submission = submissionOf(q, id)
		return err
	})
	return submission, err
}

// Filter chooses jobs. What is empty lets all through.
type Filter struct {
	States              []api.State
	Kind                api.Kind
	Name                string // a part of it, in any case
	Submitter, Schedule string
	Since, Until        time.Time // when it was queued
}

// Jobs lists jobs, the newest first.
func (s *Service) Jobs(ctx context.Context, filter Filter, paging Paging) (list api.Page[api.Job], err error) {
	args, conditions := arguments{}, []string{"1 = 1"}
	where := func(applies bool, condition string, values ...any) {
		if applies {
			conditions = append(conditions, fmt.Sprintf(condition, args.add(values...)))
		}
	}
	var states []any
	for _, state := range filter.States {
		if err := oneOf("state", state); err != nil {
			return list, err
		}
		states = append(states, state)
	}
	if err := oneOf("kind", filter.Kind); err != nil {
		return list, err
	}
	where(filter.Kind != "", "kind = %s", filter.Kind)
	where(states != nil, "state IN (%s)", states...)
	where(filter.Name != "", s.db.position+"(search, %s) > 0", strings.ToLower(filter.Name))
	where(filter.Submitter != "", "submitter = %s", filter.Submitter)
	where(filter.Schedule != "", "schedule = %s", filter.Schedule)
	where(!filter.Since.IsZero(), "id >= %s", idsFrom(filter.Since))
	where(!filter.Until.IsZero(), "id < %s", idsFrom(filter.Until))
	where(paging.Cursor != "", "id < %s", paging.Cursor)
	// The ids are found first, so that a search for a name reads only an index.
	ids := "SELECT id FROM usql_jobs WHERE " + strings.Join(conditions, " AND ") + " ORDER BY id DESC LIMIT " + args.add(paging.Limit+1)
	statement := "SELECT " + jobColumns + " FROM usql_jobs WHERE id IN (" + ids + ") ORDER BY id DESC"
	err = s.db.read(ctx, func(q *queries) error {
		list = page(all(q, jobFields, statement, args...), paging, func(job api.Job) string { return job.ID })
		return nil
	})
	return list, err
}

// Revision returns that of the latest change to any job.
func (s *Service) Revision(ctx context.Context) (revision int64, err error) {
	err = s.db.read(ctx, func(q *queries) error {
		q.row("SELECT " + nextRevision + " - 1").scan(&revision)
		return nil
	})
	return revision, err
}

// Changed returns the first few jobs that have changed after a revision, in the order of their changes.
func (s *Service) Changed(ctx context.Context, after int64, most int) (jobs []api.Job, err error) {
	err = s.db.read(ctx, func(q *queries) error {
		jobs = all(q, jobFields, "SELECT "+jobColumns+" FROM usql_jobs WHERE revision > $1 ORDER BY revision LIMIT $2", after, most)
		return nil
	})
	return jobs, err
}

// JobLog returns a part of a job's log. A cursor is the number of the line before it.
func (s *Service) JobLog(ctx context.Context, id string, paging Paging) (list api.Page[api.LogLine], err error) {
	after, err := strconv.ParseInt(cmp.Or(paging.Cursor, "0"), 10, 64)
	if err != nil {
		return list, api.Invalidf("the cursor of a log is the number of a line")
	}
	err = s.db.read(ctx, func(q *queries) error {
		lines := all(q, func(l *api.LogLine) []any { return []any{&l.Number, &l.Time, &l.Text} },
			"SELECT number, logged, line FROM usql_job_logs WHERE job = $1 AND number > $2 ORDER BY number LIMIT $3", id, after, paging.Limit+1)
		list = page(lines, paging, func(line api.LogLine) string { return fmt.Sprint(line.Number) })
		if len(lines) == 0 && q.count("FROM usql_jobs WHERE id = $1", id) == 0 {
			return noJob(id)
		}
		return nil
	})
	return list, err
}

// note is a line that the server adds to a job's log.
func note(format string, args ...any) api.LogLine {
	return api.LogLine{Time: time.Now(), Text: fmt.Sprintf(format, args...)}
}

func addLog(q *queries, id string, lines ...api.LogLine) {
	if len(lines) == 0 {
		return
	}
	var last int
	q.row("SELECT coalesce(max(number), 0) FROM usql_job_logs WHERE job = $1", id).scan(&last)
	for i, line := range lines {
		q.exec("INSERT INTO usql_job_logs VALUES ($1, $2, $3, $4)", id, last+i+1, line.Time, line.Text)
	}
}
