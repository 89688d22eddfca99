package jobs

import (
	"cmp"
	"context"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/usql/usql/cmd/internal/api"
	"github.com/usql/usql/cmd/internal/jobs/trigger"
	"github.com/usql/usql/cmd/internal/jobs/worker"
	"github.com/usql/usql/lang/diag"
)

const (
	maxSchedules  = 1000
	maxRetries    = 20
	recentRuns    = 10
	scheduleNames = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._-"
)

// schedule is a stored schedule. Its script and code-behind are read only where they are needed.
type schedule struct {
	api.Schedule
	fired time.Time
}

const scheduleColumns = "settings, owner, updated, paused, due, fired"

func (s *schedule) fields() []any {
	return []any{asJSON{&s.ScheduleRequest}, &s.Owner, &s.Updated, &s.Paused, &s.Next, &s.fired}
}

// sources are the large part of a schedule.
type sources struct {
	Script     *string     `json:"script"`
	CodeBehind *[]api.File `json:"codeBehind"`
}

func (s *schedule) sources() asJSON { return asJSON{&sources{&s.Job.Script, &s.Job.CodeBehind}} }

func (s *schedule) readSources(q *queries) {
	q.row("SELECT sources FROM usql_schedules WHERE name = $1", s.Name).scan(s.sources())
}

func findSchedule(q *queries, name string) (*schedule, error) {
	found := &schedule{}
	if !q.row("SELECT "+scheduleColumns+" FROM usql_schedules WHERE name = $1", name).scan(found.fields()...) {
		return nil, api.Errorf(http.StatusNotFound, "there is no schedule %s", diag.Quote(name))
	}
	return found, nil
}

// controlled is findSchedule for somebody who means to run or change it.
func controlled(q *queries, by api.Token, name string) (*schedule, error) {
	found, err := findSchedule(q, name)
	if err != nil {
		return nil, err
	}
	return found, mayControl(by, found.Owner, "the schedule "+name)
}

func parseCron(expression, zoneName string) (*trigger.Cron, error) {
	zone, err := trigger.Zone(zoneName)
	if err != nil {
		return nil, err
	}
	return trigger.ParseCron(expression, zone)
}

// Upcoming returns the next few times of a cron expression.
func Upcoming(expression, zone string, count int) (times []time.Time, err error) {
	cron, err := parseCron(expression, zone)
	if err != nil {
		return nil, api.Invalidf("%v", err)
	}
	for t := cron.Next(time.Now()); !t.IsZero() && len(times) < count; t = cron.Next(t) {
		times = append(times, t)
	}
	return times, nil
}

// aim sets the next time to fire. That is never one that has fired, whatever this server's clock says.
func (s *schedule) aim(now time.Time) error {
	if s.Next = (time.Time{}); s.Cron == "" || s.Paused {
		return nil
	}
	cron, err := parseCron(s.Cron, s.TimeZone)
	if err == nil {
		s.Next = cron.Next(slices.MaxFunc([]time.Time{now, s.fired}, time.Time.Compare))
	}
	return err
}

// submission is the job of one run.
func (s *schedule) submission(scheduled time.Time, file string) (api.Submission, error) {
	job := s.Job
	job.Name, job.Parameters = cmp.Or(job.Name, s.Name), map[string]string{}
	zone, err := trigger.Zone(s.TimeZone)
	if err != nil {
		return job, api.Invalidf("%v", err)
	}
	for name, template := range s.Job.Parameters {
		if job.Parameters[name], err = trigger.Expand(template, scheduled.In(zone), file); err != nil {
			return job, api.Invalidf("in the parameter %s, %v", diag.Quote(name), err)
		}
	}
	return job, nil
}

// needsEachTime reports whether no run can stand in for another, since the
// schedule or one that runs after it gives its time to a script.
func (s *schedule) needsEachTime(q *queries) bool {
	const pipeline = `WITH RECURSIVE below (name) AS (
		SELECT name FROM usql_schedules WHERE name = $1 UNION SELECT schedule FROM usql_upstreams JOIN below ON upstream = name
	) SELECT ` + scheduleColumns + ` FROM usql_schedules WHERE name IN (SELECT name FROM below)`
	for _, step := range all(q, (*schedule).fields, pipeline, s.Name) {
		for _, template := range step.Job.Parameters {
			if trigger.UsesTime(template) {
				return true
			}
		}
	}
	return false
}

func (s *schedule) validate() error {
	switch {
	case strings.Trim(s.Name, ".") == "" || len(s.Name) > 100 || strings.Trim(s.Name, scheduleNames) != "":
		return api.Invalidf("a schedule's name is up to 100 letters, digits, dots, dashes and underscores")
	case s.Job.Stream != nil:
		return api.Invalidf("a stream runs until it is stopped, so it takes no schedule; submit it once")
	case s.Retries < 0 || s.Retries > maxRetries:
		return api.Invalidf("a schedule has from 0 to %d retries", maxRetries)
	}
	if _, err := parseCron(cmp.Or(s.Cron, "@daily"), s.TimeZone); err != nil {
		return api.Invalidf("%v", err)
	}
	example := ""
	if s.Cron == "" && s.After == nil { // else some runs would have no file
		example = "/"
	}
	_, err := s.submission(time.Now(), example)
	return cmp.Or(err, oneOf("rule for overlaps", s.Overlap), oneOf("rule for missed times", s.Missed))
}

// SaveSchedule stores a schedule, which must be new unless replace is set. Only
// the grammar of its script is checked, since its inputs may not exist yet.
func (s *Service) SaveSchedule(ctx context.Context, by api.Token, request api.ScheduleRequest, replace bool) (*api.Schedule, error) {
	request.After = slices.Compact(slices.Sorted(slices.Values(request.After)))
	request.Overlap, request.Missed = cmp.Or(request.Overlap, api.WaitOverlap), cmp.Or(request.Missed, api.RunNeeded)
	request.TimeZone = cmp.Or(request.TimeZone, "UTC")
	saved := &schedule{Schedule: api.Schedule{ScheduleRequest: request, Updated: time.Now()}}
	if err := saved.validate(); err != nil {
		return nil, err
	}
	if check, err := s.check(ctx, worker.Parse, by, request.Job); err != nil {
		return nil, err
	} else if !check.OK {
		return nil, refusal(check)
	}
	present, err := s.matches(ctx, request.Files)
	if err != nil {
		return nil, err
	}
	err = s.db.write(ctx, func(q *queries) error {
		old, missing := findSchedule(q, request.Name)
		switch {
		case missing == nil && !replace:
			return api.Errorf(http.StatusConflict, "there is already a schedule %s", request.Name)
		case missing != nil && q.count("FROM usql_schedules") >= maxSchedules:
			return api.Errorf(http.StatusConflict, "there are already %d schedules, which is the most", maxSchedules)
		case missing != nil:
			old = &schedule{Schedule: api.Schedule{Owner: by.Name}}
		}
		if err := mayControl(by, old.Owner, "the schedule "+request.Name); err != nil {
			return err
		}
		saved.Owner = old.Owner
		return saved.replace(q, old, present)
	})
	if err != nil {
		return nil, err
	}
	s.Log.Info("schedule saved", "schedule", request.Name, "by", by.Name)
	return s.Schedule(ctx, request.Name)
}

// replace stores s in place of old. If it has a new pattern, the files that are present do not count as arriving.
func (s *schedule) replace(q *queries, old *schedule, present []arrival) error {
	if s.fired, s.Next = old.fired, old.Next; s.Cron != old.Cron || s.TimeZone != old.TimeZone || s.Paused != old.Paused {
		if err := s.aim(s.Updated); err != nil {
			return err
		}
	}
	settings := s.ScheduleRequest
	settings.Job.Script, settings.Job.CodeBehind = "", nil
	q.exec(`INSERT INTO usql_schedules VALUES ($1, $2, $3, $4, $5, $6, $7, $8)
		ON CONFLICT (name) DO UPDATE SET updated = $3, paused = $4, due = $5, settings = $7, sources = $8`,
		s.Name, s.Owner, s.Updated, s.Paused, s.Next, s.fired, asJSON{settings}, s.sources())
	if s.Files != old.Files {
		for _, file := range present {
			file.note(q, s.Name)
		}
	}
	if slices.Equal(s.After, old.After) {
		return nil
	}
	q.exec("DELETE FROM usql_upstreams WHERE schedule = $1", s.Name)
	for _, upstream := range s.After {
		if _, err := findSchedule(q, upstream); err != nil {
			return api.Invalidf("%v for it to run after", err)
		}
		q.exec("INSERT INTO usql_upstreams (schedule, upstream) VALUES ($1, $2)", s.Name, upstream)
	}
	if slices.Contains(column[string](q, ancestors+"SELECT name FROM above", s.Name), s.Name) {
		return api.Invalidf("%s would run after itself, and so without end", s.Name)
	}
	return nil
}

// Schedule returns a schedule, with its script.
func (s *Service) Schedule(ctx context.Context, name string) (described *api.Schedule, err error) {
	err = s.db.read(ctx, func(q *queries) error {
		found, err := findSchedule(q, name)
		if err == nil {
			found.readSources(q)
			found.Recent, described = history(q, name, Paging{Limit: recentRuns}).Items, &found.Schedule
		}
		return err
	})
	return described, err
}

// Schedules lists the schedules by name, without their scripts.
func (s *Service) Schedules(ctx context.Context, paging Paging) (list api.Page[api.Schedule], err error) {
	err = s.db.read(ctx, func(q *queries) error {
		described := []api.Schedule{}
		for _, found := range all(q, (*schedule).fields, "SELECT "+scheduleColumns+" FROM usql_schedules WHERE name > $1 ORDER BY name LIMIT $2", paging.Cursor, paging.Limit+1) {
			found.Recent = history(q, found.Name, Paging{Limit: recentRuns}).Items
			described = append(described, found.Schedule)
		}
		list = page(described, paging, func(s api.Schedule) string { return s.Name })
		return nil
	})
	return list, err
}

// Pause pauses or resumes a schedule. The times that pass in between never fire.
func (s *Service) Pause(ctx context.Context, by api.Token, name string, paused bool) (*api.Schedule, error) {
	err := s.db.write(ctx, func(q *queries) error {
		found, err := controlled(q, by, name)
		if err != nil || found.Paused == paused {
			return err
		}
		found.Paused = paused
		err = found.aim(time.Now())
		q.exec("UPDATE usql_schedules SET paused = $2, due = $3 WHERE name = $1", name, paused, found.Next)
		return err
	})
	if err != nil {
		return nil, err
	}
	return s.Schedule(ctx, name)
}

// DeleteSchedule deletes a schedule and its history. Its jobs stay.
func (s *Service) DeleteSchedule(ctx context.Context, by api.Token, name string) error {
	return s.db.write(ctx, func(q *queries) error {
		if _, err := controlled(q, by, name); err != nil {
			return err
		}
		if after := column[string](q, "SELECT schedule FROM usql_upstreams WHERE upstream = $1 ORDER BY schedule", name); len(after) > 0 {
			return api.Errorf(http.StatusConflict, "these schedules run after %s, so change or delete them first: %s", name, strings.Join(after, ", "))
		}
		q.exec("DELETE FROM usql_schedules WHERE name = $1", name)
		return nil
	})
}
