package jobs

import (
	"time"

	"github.com/usql/usql/cmd/internal/jobs/trigger"
)

// cronsOf returns the crons that start a schedule: its own, and those of the steps before it.
func cronsOf(q *queries, name string) (crons []*trigger.Cron) {
	for _, name := range append(column[string](q, ancestors+"SELECT name FROM above", name), name) {
		if cron := cronOf(q, name); cron != nil {
			crons = append(crons, cron)
		}
	}
	return crons
}

// cronOf returns nil for a schedule that has none.
func cronOf(q *queries, name string) (cron *trigger.Cron) {
	if s, err := findSchedule(q, name); err == nil && s.Cron != "" {
		cron, _ = parseCron(s.Cron, s.TimeZone)
	}
	return cron
}

func firesAt(cron *trigger.Cron, t time.Time) bool { return cron.Next(t.Add(-time.Second)).Equal(t) }

// counterpart returns the time of another branch that belongs with one of ours: its
// nearest if it fires as often, as 02:00 is for 01:00 each day, and otherwise the same.
func counterpart(ours, theirs []*trigger.Cron, scheduled time.Time) time.Time {
	var latest time.Time
	for _, own := range ours {
		if !firesAt(own, scheduled) {
			continue
		}
		for _, other := range theirs {
			if near := nearestInStep(other, scheduled, own.Next(scheduled).Sub(scheduled)); near.After(latest) {
				latest = near
			}
		}
	}
	if latest.IsZero() {
		return scheduled
	}
	return latest
}

// nearestInStep returns a cron's time within half a period of t, if the next follows after about that period.
func nearestInStep(cron *trigger.Cron, t time.Time, period time.Duration) time.Time {
	// The same day comes first, since a Friday's period may span a weekend.
	for _, reach := range []time.Duration{min(period/2, 12*time.Hour), period / 2} {
		near := cron.Next(t.Add(-reach))
		if slack := period / 8; near.Sub(t).Abs() < reach && (cron.Next(near).Sub(near)-period).Abs() < slack {
			return near
		}
	}
	return time.Time{}
}
