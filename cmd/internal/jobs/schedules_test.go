package jobs

import (
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/usql/usql/cmd/internal/api"
)

func at(text string) time.Time { return must(time.Parse(time.RFC3339, text)) }

// save stores a schedule whose job does an act and has a note.
func (b *bench) save(request api.ScheduleRequest, act, note string) *api.Schedule {
	request.Job = staged(act)
	request.Job.Parameters["note"] = note
	return must(b.SaveSchedule(b.ctx, tester.Token, request, true))
}

// rewind makes it as if a schedule had been saved at some time.
func (b *bench) rewind(name string, to time.Time) {
	check(b.db.write(b.ctx, func(q *queries) error {
		s := must(findSchedule(q, name))
		check(s.aim(to))
		q.exec("UPDATE usql_schedules SET due = $2 WHERE name = $1", name, s.Next)
		return nil
	}))
}

// runs gives for each run of a schedule, the oldest first, its job's note, or else "skipped" or "waiting".
func (b *bench) runs(name string) string {
	var words []string
	for _, run := range slices.Backward(must(b.History(b.ctx, name, Paging{Limit: 100})).Items) {
		switch {
		case run.Job != nil:
			words = append(words, must(b.Job(b.ctx, run.Job.ID)).Parameters["note"])
		case run.Skipped != "":
			words = append(words, "skipped")
		default:
			words = append(words, "waiting")
		}
	}
	return strings.Join(words, " ")
}

func (b *bench) hasRuns(name, want string) {
	b.t.Helper()
	if got := b.runs(name); got != want {
		b.t.Errorf("%s has the runs %q, want %q", name, got, want)
	}
}

func (b *bench) runNow(name string, scheduled time.Time) *api.Job {
	return must(b.RunNow(b.ctx, tester, name, api.RunRequest{Time: scheduled})).Job
}

func TestDaylightSavingChanges(t *testing.T) {
	onBoth(t, func(t *testing.T, b *bench) {
		for name, c := range map[string]struct{ cron, from, want string }{
			"spring":        {"30 2 * * *", "2026-03-08T05:00:00Z", "03:30/07:30"},
			"autumn":        {"30 1 * * *", "2026-11-01T04:00:00Z", "01:30/05:30"},
			"spring-hourly": {"30 * * * *", "2026-03-08T05:00:00Z", "00:30/05:30 01:30/06:30 03:30/07:30 04:30/08:30"},
			"autumn-hourly": {"30 * * * *", "2026-11-01T04:00:00Z", "00:30/04:30 01:30/05:30 01:30/06:30 02:30/07:30"},
		} {
			b.save(api.ScheduleRequest{Name: name, Cron: c.cron, TimeZone: "America/New_York", Overlap: api.AllowOverlap}, "", "{time:HH:mm}/{utc:HH:mm}")
			b.rewind(name, at(c.from))
			for elapsed := time.Duration(0); elapsed <= 4*time.Hour; elapsed += 30 * time.Minute {
				var servers sync.WaitGroup
				for range 2 {
					servers.Go(func() { check(b.advance(b.ctx, at(c.from).Add(elapsed))) })
				}
				servers.Wait()
			}
			b.hasRuns(name, c.want)
			check(b.DeleteSchedule(b.ctx, tester.Token, name))
		}
	})
}

func TestMissedTimesAndOverlaps(t *testing.T) {
	onBoth(t, func(t *testing.T, b *bench) {
		for _, c := range []struct {
			missed  api.Missed
			overlap api.Overlap
			want    string
		}{
			{api.RunLatest, api.AllowOverlap, "skipped 03 04"},
			{api.RunAll, api.AllowOverlap, "01 02 03 04"},
			{api.RunNone, api.AllowOverlap, "skipped 04"},
			{api.RunAll, api.WaitOverlap, "01 waiting waiting waiting"},
			{api.RunLatest, api.SkipOverlap, "skipped 03 skipped"},
			{"", api.AllowOverlap, "01 02 03 04"},
			{"", api.SkipOverlap, "01 waiting waiting skipped"},
		} {
			name := string(c.missed) + "-" + string(c.overlap)
			b.save(api.ScheduleRequest{Name: name, Cron: "@hourly", Missed: c.missed, Overlap: c.overlap}, "", "{time:HH}")
			b.rewind(name, at("2026-01-01T00:30:00Z"))
			check(b.advance(b.ctx, at("2026-01-01T03:30:00Z")))
			check(b.advance(b.ctx, at("2026-01-01T04:00:01Z")))
			b.hasRuns(name, c.want)
			must(b.Pause(b.ctx, tester.Token, name, true))
		}
		// What waits is held by the pause, and then runs in order.
		b.save(api.ScheduleRequest{Name: "all-wait", Paused: true}, "", "{time:HH}")
		b.start()
		b.ends(must(b.History(b.ctx, "all-wait", Paging{Limit: 4})).Items[3].Job.ID, api.Succeeded, "", 1)
		check(b.advance(b.ctx, time.Now()))
		b.hasRuns("all-wait", "01 waiting waiting waiting")
		must(b.Pause(b.ctx, tester.Token, "all-wait", false))
		b.until("all have run", func() bool { return b.runs("all-wait") == "01 02 03 04" })
	})
}

func TestByDefaultOnlyTimesThatMatterAreCaughtUp(t *testing.T) {
	onBoth(t, func(t *testing.T, b *bench) {
		hourly := func(name, note string) {
			b.save(api.ScheduleRequest{Name: name, Cron: "@hourly", Overlap: api.AllowOverlap}, "", note)
			b.rewind(name, at("2026-01-01T00:30:00Z"))
		}
		hourly("plain", "{{time}}")
		hourly("edited", "x")
		b.save(must(b.Schedule(b.ctx, "edited")).ScheduleRequest, "", "{utc-1h:HH}")
		hourly("first", "x")
		b.save(api.ScheduleRequest{Name: "second", After: []string{"first"}}, "", "")
		b.save(api.ScheduleRequest{Name: "third", After: []string{"second"}}, "", "{time}")
		check(b.advance(b.ctx, at("2026-01-01T03:30:00Z")))
		b.hasRuns("plain", "skipped {time}")
		b.hasRuns("edited", "00 01 02")
		b.hasRuns("first", "x x x")
	})
}

func TestAPipelineGetsEachTimeWhenOneStepIsAhead(t *testing.T) {
	onBoth(t, func(t *testing.T, b *bench) {
		b.start()
		b.save(api.ScheduleRequest{Name: "a"}, "", "")
		b.save(api.ScheduleRequest{Name: "b"}, "", "")
		b.save(api.ScheduleRequest{Name: "both", After: []string{"a", "b"}, Overlap: api.AllowOverlap}, "", "{time:dd}")
		for _, run := range strings.Fields("a1 a2 b1 b2 b3 a3") {
			b.ends(b.runNow(run[:1], at("2026-05-0"+run[1:]+"T00:00:00Z")).ID, api.Succeeded, "", 1)
		}
		check(b.advance(b.ctx, time.Now()))
		b.hasRuns("both", "01 02 03")
	})
}

func TestAPipelineWaitsForAStepThatIsStillAtTheSameTime(t *testing.T) {
	onBoth(t, func(t *testing.T, b *bench) {
		b.save(api.ScheduleRequest{Name: "a"}, "", "")
		b.save(api.ScheduleRequest{Name: "b"}, "", "")
		b.save(api.ScheduleRequest{Name: "both", After: []string{"a", "b"}}, "", "{time:dd}")
		b.runNow("a", at("2026-05-01T00:00:00Z")) // b has no success on this day
		b.save(api.ScheduleRequest{Name: "a", Overlap: api.AllowOverlap}, "block", "")
		day := at("2026-05-02T00:00:00Z")
		quick, slow := b.runNow("b", day), b.runNow("a", day)
		b.start()
		b.ends(quick.ID, api.Succeeded, "", 1)
		b.hasRuns("both", "")
		b.write("gate", "")
		b.ends(slow.ID, api.Succeeded, "", 1)
		b.until("the last step has run", func() bool { return b.runs("both") == "02" })
	})
}

func TestATimeDoesNotFireAgainWhenTheClockGoesBack(t *testing.T) {
	onBoth(t, func(t *testing.T, b *bench) {
		first := b.save(api.ScheduleRequest{Name: "a", Cron: "@yearly"}, "", "").Next
		check(b.advance(b.ctx, first))
		if paused := must(b.Pause(b.ctx, tester.Token, "a", true)); !paused.Next.IsZero() {
			t.Errorf("a paused schedule fires at %s", paused.Next)
		}
		if next := must(b.Pause(b.ctx, tester.Token, "a", false)).Next; !next.Equal(first.AddDate(1, 0, 0)) {
			t.Errorf("%s is followed by %s", first, next)
		}
	})
}

func TestOnlyTheEnvironmentIsRetried(t *testing.T) {
	onBoth(t, func(t *testing.T, b *bench) {
		b.RetryDelay = time.Millisecond // which is enough to go through River's scheduler
		b.start()
		b.save(api.ScheduleRequest{Name: "broken", Retries: 1}, "break", "")
		b.ends(b.runNow("broken", time.Time{}).ID, api.Failed, api.EnvironmentFault, 2)
		b.save(api.ScheduleRequest{Name: "wrong", Retries: 2}, "divide", "")
		b.ends(b.runNow("wrong", time.Time{}).ID, api.Failed, api.ScriptFault, 1)
	})
}

func TestPipelines(t *testing.T) {
	onBoth(t, func(t *testing.T, b *bench) {
		b.start()
		b.save(api.ScheduleRequest{Name: "a"}, "", "")
		b.save(api.ScheduleRequest{Name: "b"}, "block", "")
		b.save(api.ScheduleRequest{Name: "both", After: []string{"b", "a"}}, "", "{time:MM-dd}")
		b.save(api.ScheduleRequest{Name: "last", After: []string{"both"}}, "", "{time-1d:MM-dd}")
		day := at("2026-05-04T00:00:00Z")
		b.ends(b.runNow("a", day).ID, api.Succeeded, "", 1)
		blocked := b.runNow("b", day).ID
		b.blocked(1)
		must(b.Cancel(b.ctx, tester.Token, blocked))
		b.ends(blocked, api.Cancelled, "", 1)
		b.hasRuns("both", "")
		b.write("gate", "")
		must(b.Rerun(b.ctx, tester, blocked))
		b.until("the pipeline has run", func() bool { return b.runs("last") == "05-03" })
		b.ends(b.runNow("a", day).ID, api.Succeeded, "", 1)
		b.hasRuns("both", "05-04")

		b.refused(b.DeleteSchedule(b.ctx, tester.Token, "a"), http.StatusConflict, "both")
		for phrase, request := range map[string]api.ScheduleRequest{
			"after itself": {Name: "a", After: []string{"last"}}, "no schedule": {Name: "c", After: []string{"d"}},
			"letters": {Name: "a/b"}, "cron": {Name: "c", Cron: "often"}, "time zone": {Name: "c", TimeZone: "Berlin"},
			"overlaps": {Name: "c", Overlap: "maybe"}, "retries": {Name: "c", Retries: -1},
			"{file}": {Name: "c", Cron: "@daily", Job: api.Submission{Parameters: map[string]string{"a": "{file}"}}},
		} {
			request.Job.Script = staged("").Script
			b.refused(failure(b.SaveSchedule(b.ctx, tester.Token, request, true)), http.StatusBadRequest, phrase)
		}
		b.refused(failure(b.SaveSchedule(b.ctx, tester.Token, api.ScheduleRequest{Name: "a", Job: staged("")}, false)), http.StatusConflict, "already")
	})
}

func TestArrivingFiles(t *testing.T) {
	onBoth(t, func(t *testing.T, b *bench) {
		b.write("In/old.csv", "1")
		b.save(api.ScheduleRequest{Name: "load", Files: "/In/*.csv", Overlap: api.AllowOverlap}, "", "{file}")
		servers := []*lookout{{Service: b.Service}, {Service: b.Service}}
		look := func(want string) {
			t.Helper()
			for _, server := range servers {
				check(server.look(b.ctx))
			}
			check(b.advance(b.ctx, time.Now()))
			b.hasRuns("load", want)
		}
		b.write("In/new.csv", "1")
		b.write("In/other.txt", "1")
		look("")
		b.write("In/new.csv", "12") // it is still growing
		look("")
		look("/In/new.csv")
		must(b.Pause(b.ctx, tester.Token, "load", true))
		b.write("In/old.csv", "12")
		look("/In/new.csv")
		look("/In/new.csv")
		must(b.Pause(b.ctx, tester.Token, "load", false))
		look("/In/new.csv")
		look("/In/new.csv /In/old.csv")
		look("/In/new.csv /In/old.csv")
	})
}

func TestOnlyOwnersAndAdminsControlJobsAndSchedules(t *testing.T) {
	onBoth(t, func(t *testing.T, b *bench) {
		as := func(name string, role api.Role) Request {
			return Request{Token: api.Token{ID: newID(), TokenRequest: api.TokenRequest{Name: name, Role: role}}}
		}
		other, admin, successor := as("other", api.Submitter), as("boss", api.Admin), as("tester", api.Submitter)
		request := api.ScheduleRequest{Name: "a", Job: staged("")}
		must(b.SaveSchedule(b.ctx, tester.Token, request, false))
		submitted, scheduled := b.submit(staged("")), b.runNow("a", time.Now()).ID
		b.refused(failure(b.Cancel(b.ctx, other.Token, submitted)), http.StatusForbidden, `belongs to "tester"`)
		b.refused(failure(b.Cancel(b.ctx, other.Token, scheduled)), http.StatusForbidden, `belongs to "tester"`)
		must(b.Cancel(b.ctx, admin.Token, submitted))
		must(b.Cancel(b.ctx, successor.Token, scheduled))
		for _, err := range []error{
			failure(b.Rerun(b.ctx, other, scheduled)), failure(b.RunNow(b.ctx, other, "a", api.RunRequest{})), failure(b.Pause(b.ctx, other.Token, "a", true)),
			failure(b.SaveSchedule(b.ctx, other.Token, request, true)), b.DeleteSchedule(b.ctx, other.Token, "a"),
		} {
			b.refused(err, http.StatusForbidden, `the schedule a belongs to "tester"`)
		}
		if again := must(b.Rerun(b.ctx, other, submitted)); again.Submitter != "other" {
			t.Errorf("a rerun belongs to %s", again.Submitter)
		}
		if saved := must(b.SaveSchedule(b.ctx, admin.Token, request, true)); saved.Owner != "tester" {
			t.Errorf("an admin's change gave the schedule to %s", saved.Owner)
		}
		check(b.DeleteSchedule(b.ctx, successor.Token, "a"))
	})
}
