package jobs

import (
	"strings"
	"testing"
	"time"

	"github.com/usql/usql/cmd/internal/api"
	"github.com/usql/usql/cmd/internal/jobs/worker"
)

// finish ends a schedule's job as a worker would, and starts the runs whose turn it then is.
func (b *bench) finish(name string, fault api.Fault) {
	b.t.Helper()
	for _, run := range must(b.History(b.ctx, name, Paging{Limit: 100})).Items {
		if run.Job != nil && !run.Job.State.Ended() {
			check(b.conclude(b.ctx, *run.Job, outcome{Update: worker.Update{Ending: &worker.Ending{Fault: fault}}}))
			check(b.advance(b.ctx, time.UnixMicro(1))) // no cron's time has come
			return
		}
	}
	b.t.Fatalf("%s has no job to end", name)
}

// play takes steps: a@02T00 adds a run for a day and an hour, a ends its job well, and a! badly.
func (b *bench) play(steps string) {
	b.t.Helper()
	for step := range strings.FieldsSeq(steps) {
		if name, hour, adds := strings.Cut(step, "@"); adds {
			b.runNow(name, at("2026-05-"+hour+":00:00Z"))
		} else if name, fails := strings.CutSuffix(step, "!"); fails {
			b.finish(name, api.ScriptFault)
		} else {
			b.finish(name, "")
		}
	}
}

func TestAnOldSuccessStandsInOnlyForOtherTimes(t *testing.T) {
	// The step z comes last. The first steps leave it with an old success, and must not run it.
	for name, c := range map[string]struct{ schedules, early, rest, want string }{
		"a longer branch":     {"a b c<b d<c z<a,d", "b@01T00 b c d a@02T00 b@02T00 a b c", "d", "02T00"},
		"a shared start":      {"a b<a c<b z<a,c", "a@01T00 a b", "c a@01T00 a b c a@02T00 a b c", "01T00 01T00 02T00"},
		"a failure":           {"a b z<a,b", "b@01T00 b b@02T00 b! a@02T00 a", "b@02T00 b", "02T00"},
		"a failure higher up": {"a b c<b z<a,c", "b@01T00 b c b@02T00 b! a@02T00 a", "b@02T00 b c", "02T00"},
		"a failure that stays": {
			"a b z<a,b", "b@01T00 b b@02T00 b! a@02T00 a a@03T00 a b@03T00", "b", "03T00",
		},
		"a time yet to fire": {"a=@daily b=@daily c<b z<a,c", "b@01T00 b c a@02T00 a", "b@02T00 b c", "02T00"},
		"a branch that joins": {
			"a b c d<b,c z<a,d", "b@01T00 b c@01T00 c d b@02T00 b c@02T00 a@02T00 a c", "d", "02T00",
		},
		"a branch that runs again": {"a b c<b z<a,c", "b@01T00 b c b@01T00 a@01T00 a b", "c", "01T00"},
		"a needless failure":       {"a b z<a,b", "b@01T00 b b@01T00 b! a@01T00", "a", "01T00"},
		"hours and days": {
			"a=@daily h=@hourly c<h z<a,c", "h@01T23 h c a@02T00 a h@02T00 h", "c h@02T01 h c", "02T00",
		},
		"an hour that fails": {"a=@daily h=@hourly z<a,h", "h@01T23 h h@02T00 h! a@02T00 a", "h@02T01 h", "02T01"},
		"a daily branch with an hourly start": {
			"a b=@daily h=@hourly c<b,h z<a,c", "b@02T00 b h@02T00 h c h@02T06 a@02T06", "a", "02T06",
		},
		"an hour during a long day": {
			"a b h z<a,b,h", "b@01T00 b h@02T00 h a@02T00 b@02T00 a h@02T01 h", "b", "02T00",
		},
		"an old day that still fails": {"a b w z<a,b,w", "b@01T00 b! w@01T12 w b@02T00 b a@01T00 a a@02T00", "a", "02T00"},
		"a day before the history":    {"a h=@hourly z<a,h", "h@09T00 h a@02T00", "a", "02T00"},
		"an hour apart, after a failure": {
			"a=0_1_*_*_* b=0_2_*_*_* z<a,b", "a@01T01 a! b@01T02 b a@02T01 a b@02T02", "b a@03T01 a b@03T02 b", "02T02 03T02",
		},
		"an hour apart, and the first is slow": {
			"a=0_23_*_*_* b=0_1_*_*_* c<a z<b,c", "a@01T23 a c b@02T01 b! a@02T23 a b@03T01 b", "c", "03T01",
		},
		"an hour apart, catching up": {
			"a=0_1_*_*_* b=0_2_*_*_* z<a,b", "b@01T02 b b@02T02 b a@01T01", "a a@02T01 a", "01T02 02T02",
		},
		"an hour apart on a Friday": {
			"a=0_1_*_*_1-5 b=0_2_*_*_1-5 z<a,b", "a@07T01 a b@07T02 b! a@08T01 b@08T02 b", "a", "08T02",
		},
		"a day apart each week": {"a=0_0_*_*_1 b=0_0_*_*_2 z<a,b", "b@05T00 b a@11T00 a b@12T00", "b", "12T00"},
		"a late day and hours":  {"a=0_23_*_*_* h=30_*_*_*_* z<a,h", "h@01T22 h a@01T23", "a", "01T23"},
	} {
		t.Run(name, func(t *testing.T) {
			onBoth(t, func(t *testing.T, b *bench) {
				for step := range strings.FieldsSeq(c.schedules) {
					request := api.ScheduleRequest{Overlap: api.AllowOverlap}
					step, after, follows := strings.Cut(step, "<")
					if request.Name, request.Cron, _ = strings.Cut(strings.ReplaceAll(step, "_", " "), "="); follows {
						request.After = strings.Split(after, ",")
					}
					b.save(request, "", "{time:dd}T{time:HH}")
				}
				b.play(c.early)
				b.hasRuns("z", "")
				b.play(c.rest)
				b.hasRuns("z", c.want)
			})
		})
	}
}

func TestALaterStepSkipsNoTimeThatIsCaughtUp(t *testing.T) {
	onBoth(t, func(t *testing.T, b *bench) {
		b.save(api.ScheduleRequest{Name: "a", Cron: "@hourly"}, "", "")
		b.save(api.ScheduleRequest{Name: "b", After: []string{"a"}}, "", "")
		b.save(api.ScheduleRequest{Name: "timed", After: []string{"b"}, Overlap: api.SkipOverlap}, "", "{time:HH}")
		b.save(api.ScheduleRequest{Name: "plain", After: []string{"b"}, Overlap: api.SkipOverlap}, "", "x")
		b.rewind("a", at("2026-01-01T00:30:00Z"))
		check(b.advance(b.ctx, at("2026-01-01T03:30:00Z")))
		b.play("a b a b a b")
		b.runNow("a", time.Now().Add(time.Hour)) // which is not late
		b.play("a b timed timed")
		b.hasRuns("timed", "01 02 03 skipped")
		b.hasRuns("plain", "x skipped skipped skipped")
	})
}
