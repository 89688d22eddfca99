package jobs

import (
	"slices"
	"time"

	"github.com/usql/usql/cmd/internal/api"
)

// ancestors starts a query in which above has all the schedules that $1 runs after, however far.
const ancestors = `WITH RECURSIVE above (name) AS (
	SELECT upstream FROM usql_upstreams WHERE schedule = $1 UNION SELECT upstream FROM usql_upstreams JOIN above ON schedule = name
) `

// triggerDownstream runs the schedules for which a job's success was the last
// that was needed. They take on its scheduled time, or a later counterpart.
func (s *Service) triggerDownstream(q *queries, job *api.Job) {
	var scheduled time.Time
	if job.Schedule == "" || !q.row("SELECT scheduled FROM usql_runs WHERE job = $1", job.ID).scan(&scheduled) {
		return
	}
	for _, name := range column[string](q, "UPDATE usql_upstreams SET succeeded = 1 WHERE upstream = $1 RETURNING schedule", job.Schedule) {
		next, err := findSchedule(q, name)
		if err != nil {
			continue
		}
		due, ready := next.isReady(q, scheduled, job.Schedule)
		if !ready {
			continue
		}
		q.exec("UPDATE usql_upstreams SET succeeded = 0 WHERE schedule = $1", name)
		switch run := (api.Run{Trigger: api.AfterTrigger, Time: due}); {
		case next.Paused:
			run.Skipped = "the schedule was paused"
			addRun(q, name, storedRun{Run: run})
		case next.Overlap == api.SkipOverlap && next.catchesUp(q, scheduled):
			next.trigger(q, run, api.WaitOverlap)
		default:
			next.trigger(q, run, next.Overlap)
		}
	}
}

// catchesUp reports whether a schedule needs a time for which its pipeline was started late. Such times come all at once.
func (s *schedule) catchesUp(q *queries, scheduled time.Time) bool {
	const late = ancestors + "SELECT id FROM usql_runs WHERE schedule IN (SELECT name FROM above) AND id >= $2 AND scheduled = $3 AND cause <> $4"
	return s.needsEachTime(q) && len(column[string](q, late, s.Name, idsFrom(scheduled.Add(lateness)), scheduled, api.AfterTrigger)) > 0
}

// upstream is a schedule that another runs after.
type upstream struct {
	name      string
	succeeded bool // since the other last ran that way
}

func upstreamsOf(q *queries, name string) []upstream {
	return all(q, func(u *upstream) []any { return []any{&u.name, &u.succeeded} }, "SELECT upstream, succeeded FROM usql_upstreams WHERE schedule = $1", name)
}

// isReady reports whether a schedule is to run and for what time, now that one of those before it has succeeded.
// If it needs the time, a success for another stands in only for a schedule that has neither this one nor its counterpart.
func (s *schedule) isReady(q *queries, scheduled time.Time, justSucceeded string) (due time.Time, ready bool) {
	others := slices.DeleteFunc(upstreamsOf(q, s.Name), func(u upstream) bool { return u.name == justSucceeded })
	fresh := !slices.ContainsFunc(others, func(u upstream) bool { return !u.succeeded })
	if len(others) == 0 || !s.needsEachTime(q) {
		return scheduled, fresh
	}
	ours, due, least, most := cronsOf(q, justSucceeded), scheduled, through, through
	for _, u := range others {
		theirs := counterpart(ours, cronsOf(q, u.name), scheduled)
		p := moment{q, theirs, map[string]progress{}}.progressOf(u.name)
		if p == through && theirs.After(due) {
			due = theirs
		}
		if least, most = min(least, p), max(most, p); p > through && u.succeeded {
			// Its earlier success is out of date, also for a third schedule that succeeds in the meantime.
			q.exec(`UPDATE usql_upstreams SET succeeded = 0 WHERE schedule = $1 AND upstream = $2 AND NOT EXISTS (
				SELECT 1 FROM usql_runs r JOIN usql_jobs j ON j.id = r.job WHERE r.schedule = $2 AND r.scheduled > $3 AND j.state || '' = 'succeeded')`,
				s.Name, u.name, theirs)
		}
	}
	// When they catch up at different speeds, the others may have succeeded for this time before the last run.
	return due, most == through && (fresh || least == through && len(moment{q: q, scheduled: due}.statesOf(s.Name)) == 0)
}

// progress is how far a schedule is with one scheduled time. The greater is the further from a success.
type progress int

const (
	unconcerned progress = iota // it is not one of its times
	through
	underWay // a run has not ended, its own or one that will lead to its own
	lacking  // it has failed, was skipped or has yet to fire, or so has a step before it
)

// moment finds the progress of schedules with one scheduled time.
type moment struct {
	q         *queries
	scheduled time.Time
	known     map[string]progress
}

func (m moment) progressOf(name string) (p progress) {
	if p, found := m.known[name]; found {
		return p
	}
	states := m.statesOf(name)
	switch p = m.inherited(name, len(states) > 0); {
	case p == underWay || slices.Contains(states, api.Queued) || slices.Contains(states, api.Running):
		p = underWay
	case slices.Contains(states, api.Succeeded):
		p = through
	case p == lacking || len(states) > 0 || m.isDue(name):
		p = lacking
	default:
		p = unconcerned
	}
	m.known[name] = p
	return p
}

// statesOf returns the states of a schedule's runs. One that waits counts as queued, and a skipped one as cancelled.
func (m moment) statesOf(name string) []api.State {
	return column[api.State](m.q, `SELECT coalesce(j.state, CASE r.waiting WHEN 1 THEN 'queued' ELSE 'cancelled' END)
		FROM usql_runs r LEFT JOIN usql_jobs j ON j.id = r.job WHERE r.schedule = $1 AND r.scheduled = $2`, name, m.scheduled)
}

// inherited returns the progress of the slowest step before a schedule, if their
// successes would start it. It mirrors isReady, so nothing waits for a run that will not come.
func (m moment) inherited(name string, hasRun bool) (slowest progress) {
	for _, u := range upstreamsOf(m.q, name) {
		p := m.progressOf(u.name)
		if !u.succeeded && (p == unconcerned || p == through && hasRun) {
			return unconcerned
		}
		slowest = max(slowest, p)
	}
	return slowest
}

// isDue reports whether a schedule's cron has the time. Before its history starts, a run may have been forgotten.
func (m moment) isDue(name string) bool {
	cron := cronOf(m.q, name)
	return cron != nil && firesAt(cron, m.scheduled) &&
		m.q.count("FROM usql_runs WHERE schedule = $1 AND scheduled < $2", name, m.scheduled) > 0
}
