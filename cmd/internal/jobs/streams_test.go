package jobs

import (
	"fmt"
	"net/http"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/usql/usql/cmd/internal/api"
	"github.com/usql/usql/cmd/internal/config"
	"github.com/usql/usql/cmd/internal/jobs/worker"
)

// counting is a stream of windows whose outputter does an act.
func counting(act string) api.Submission {
	return api.Submission{
		Parameters: map[string]string{"act": act},
		Stream:     &api.StreamOptions{Checkpoint: "Clicks", WatermarkColumn: "t", DelaySeconds: 60, IntervalSeconds: 0.1, SettleSeconds: 0.1},
		Script: `DECLARE EXTERNAL @act = ""; DECLARE @size = TimeSpan.FromMinutes(10);
			@e = EXTRACT t DateTime FROM "/in/{*}.csv" USING Extractors.Csv();
			@w = SELECT Window.Tumble(t, @size) AS start, COUNT(*) AS n FROM @e GROUP BY Window.Tumble(t, @size);
			OUTPUT @w TO "/out/{*}.txt" USING new Test.Staged();`,
	}
}

// arrive adds a file with a row for each time of one day.
func (b *bench) arrive(name string, times ...string) {
	b.write("arriving", "2024-03-01 "+strings.Join(times, "\n2024-03-01 ")+"\n")
	check(os.MkdirAll(b.path("in"), 0o777))
	check(os.Rename(b.path("arriving"), b.path("in/"+name+".csv")))
}

// batch waits until a stream shows a batch.
func (b *bench) batch(id string, number int64) (job *api.JobDetail) {
	b.t.Helper()
	b.until(fmt.Sprint("batch ", number), func() bool {
		job = must(b.Job(b.ctx, id))
		return job.State.Ended() || job.Stream.LastBatch != nil && job.Stream.LastBatch.Number >= number
	})
	if job.State.Ended() || job.Stream.LastBatch.Number != number {
		b.t.Fatalf("got %+v with %+v, want batch %d", job.Job, job.Stream.LastBatch, number)
	}
	return job
}

func (b *bench) logOf(id string) (text string) {
	for _, line := range must(b.JobLog(b.ctx, id, Paging{Limit: 100_000})).Items {
		text += line.Text + "\n"
	}
	return text
}

func TestAStreamRunsBesideJobsAndGoesOn(t *testing.T) {
	onBoth(t, func(t *testing.T, b *bench) {
		b.Grace = time.Hour // which a stream must not wait for
		b.arrive("a", "10:01", "10:02", "10:25")
		stop, id := b.start(), b.submit(counting(""))
		job, watermark := b.batch(id, 1), time.Date(2024, 3, 1, 10, 24, 0, 0, time.UTC)
		if s := job.Stream; !s.Watermark.Equal(watermark) || s.LagSeconds < job.Queued.Sub(watermark).Seconds() || s.OpenWindows != 1 ||
			s.LastBatch.Read.Rows != 3 || s.LastBatch.WrittenRows != 1 || len(job.Outputs) != 1 || job.Stages == nil || job.Limits.Seconds != 0 {
			t.Errorf("got %+v with %+v", job, s)
		}
		b.ends(b.submit(staged("")), api.Succeeded, "", 1) // in the only slot
		if streams := must(b.Jobs(b.ctx, Filter{Kind: api.Stream}, Paging{Limit: 5})).Items; len(streams) != 1 || streams[0].ID != id {
			t.Errorf("the streams are %+v", streams)
		}
		stop()
		check(b.Close())
		b = open(t, b.Config)
		b.arrive("b", "10:03", "10:26")
		b.start()
		if job = b.batch(id, 2); job.Attempts != 2 || job.Stream.LateRows != 1 || job.Stream.LastBatch.Read.Rows != 2 || job.Error != "" {
			t.Errorf("got %+v with %+v", job.Job, job.Stream)
		}
		must(b.Cancel(b.ctx, tester.Token, id))
		b.ends(id, api.Cancelled, "", 2)
		b.arrive("c", "10:45")
		again := must(b.Rerun(b.ctx, tester, id)).ID
		if job = b.batch(again, 3); job.Stream.LateRows != 1 || job.Stream.LastBatch.WrittenRows != 1 {
			t.Errorf("got %+v", job.Stream)
		}
		b.arrive("d", "half past")
		if job = b.ends(again, api.Failed, api.ScriptFault, 1); !strings.Contains(job.Error, "d.csv:1") || job.Stream.LastBatch.Number != 3 {
			t.Errorf("got %+v", job.Job)
		}
	})
}

func TestAStreamStartsOverOnlyOnce(t *testing.T) {
	t.Parallel()
	settings := Defaults()
	settings.StateDir = t.TempDir()
	b, over := open(t, configured(t, settings)), counting("")
	over.Stream.StartOver = true
	cancel := func(id string) string {
		must(b.Cancel(b.ctx, tester.Token, id))
		b.until("it has stopped", func() bool { return must(b.Job(b.ctx, id)).State == api.Cancelled })
		return id
	}
	b.arrive("a", "10:01", "10:25")
	stop, id := b.start(), b.submit(counting(""))
	b.batch(id, 1)
	cancel(id)
	stop()
	id = must(b.Rerun(b.ctx, tester, cancel(b.submit(over)))).ID // it has yet to start over
	for number := int64(2); number <= 4; number++ {
		check(b.Close())
		b = open(t, b.Config)
		if stop = b.start(); number == 4 {
			id = must(b.Rerun(b.ctx, tester, cancel(id))).ID
		}
		if number > 2 {
			b.arrive(fmt.Sprint(number), "10:26")
		}
		if got, want := b.batch(id, number).Stream.LastBatch.Read.Rows, map[bool]int64{true: 2, false: 1}[number == 2]; got != want {
			t.Errorf("batch %d read %d rows, want %d", number, got, want)
		}
		stop()
	}
}

func TestAStreamRestartsAfterFailuresOfTheEnvironment(t *testing.T) {
	onBoth(t, func(t *testing.T, b *bench) {
		b.RestartDelay = time.Hour
		b.arrive("a", "10:01", "10:25")
		b.start()
		for act, cause := range map[string]string{"crash": "exit status 42", "break": "on fire"} {
			var job *api.JobDetail
			id := b.submit(counting(act))
			b.until("it waits", func() bool { job = must(b.Job(b.ctx, id)); return !job.Stream.Restart.IsZero() })
			log := b.logOf(id)
			if job.State != api.Queued || job.Attempts != 2 || !strings.Contains(job.Error, cause) || !strings.Contains(log, "again at once") || !strings.Contains(log, "again in 5m0s") {
				t.Errorf("got %+v\n%s", job.Job, log)
			}
			must(b.Cancel(b.ctx, tester.Token, id))
			if job = b.ends(id, api.Cancelled, "", 2); !job.Stream.Restart.IsZero() {
				t.Error("it still says that it will restart")
			}
		}
	})
}

func TestAStreamRecoversWithItsEnvironment(t *testing.T) {
	onBoth(t, func(t *testing.T, b *bench) {
		b.RestartDelay = 50 * time.Millisecond
		b.arrive("a", "10:01", "10:25")
		id := b.submit(counting("break until gate"))
		b.start()
		b.until("it has waited to restart", func() bool { return must(b.Job(b.ctx, id)).Attempts >= 3 })
		b.write("gate", "")
		if job := b.batch(id, 1); job.Error != "" || !job.Stream.Restart.IsZero() || job.Stream.LastBatch.WrittenRows != 1 {
			t.Errorf("got %+v with %+v", job.Job, job.Stream)
		}
	})
}

// TestWhatFollowsAStreamsAttempt concludes attempts that never ran.
func TestWhatFollowsAStreamsAttempt(t *testing.T) {
	onBoth(t, func(t *testing.T, b *bench) {
		b.arrive("a", "10:01")
		id := b.submit(counting(""))
		end := func(age time.Duration, ending worker.Ending) api.State {
			job := must(b.claim(b.ctx, 0, id)).job
			check(b.db.write(b.ctx, func(q *queries) error { b.change(q, id, "started = $2", time.Now().Add(-age)); return nil }))
			check(b.conclude(b.ctx, job, outcome{Update: worker.Update{Ending: &ending}}))
			return must(b.Job(b.ctx, id)).State
		}
		overtaken, lost := worker.Ending{Fault: api.EnvironmentFault, Overtaken: true}, worker.Ending{Fault: api.EnvironmentFault, Stopped: true}
		if end(0, overtaken) != api.Failed {
			t.Error("it fights another process for its checkpoint")
		}
		id = must(b.Rerun(b.ctx, tester, id)).ID
		for range maxLost + 1 {
			if end(0, lost) != api.Queued {
				t.Fatal("it was given up")
			}
		}
		for _, want := range []string{"at once", "in 1s", "in 2s", "in 4s", "in 5m0s"} {
			if !strings.Contains(b.logOf(id), "again "+want+".") {
				t.Errorf("it never started again %s", want)
			}
		}
		if end(2*steady, overtaken) != api.Queued || !strings.HasSuffix(b.logOf(id), "again at once.\n") {
			t.Errorf("a lost attempt's process has ended it, or old failures still count:\n%s", b.logOf(id))
		}
		if end(0, worker.Ending{Fault: api.LimitFault}) != api.Failed {
			t.Error("it would run out of memory for ever")
		}
	})
}

func TestAStreamsLogKeepsItsEnd(t *testing.T) {
	onBoth(t, func(t *testing.T, b *bench) {
		b.arrive("a", "10:01")
		id := b.submit(counting(""))
		a := must(b.claim(b.ctx, 0, id))
		a.lines, a.counted = maxLogLines+1, time.Now().Add(-2*time.Minute) // an earlier minute was full
		for n := range streamLogLines + 50 {
			a.log(fmt.Sprint("line ", n))
		}
		check(a.save(b.ctx, worker.Update{}))
		lines := must(b.JobLog(b.ctx, id, Paging{Limit: 100_000})).Items
		if len(lines) != streamLogLines || lines[0].Text != "line 50" || lines[0].Number != 52 {
			t.Errorf("it has %d lines, from %+v", len(lines), lines[0])
		}
	})
}

func TestRefusalsOfStreamsAndClusters(t *testing.T) {
	onBoth(t, func(t *testing.T, b *bench) {
		b.Settings.Spark.Clusters = map[string]config.Cluster{"big": {Master: "yarn"}, "small": {Master: "local"}}
		b.arrive("a", "10:01")
		for phrase, spoil := range map[string]func(*api.Submission){
			"needs a name":           func(s *api.Submission) { s.Stream.Checkpoint = "../up" },
			"no time limit":          func(s *api.Submission) { s.Limits.Seconds = 5 },
			"at least 100ms":         func(s *api.Submission) { s.Stream.IntervalSeconds = 1e-9 },
			"100 years":              func(s *api.Submission) { s.Stream.DelaySeconds = 1e300 },
			"negative":               func(s *api.Submission) { s.Stream.SettleSeconds = -1 },
			"its column":             func(s *api.Submission) { s.Stream.WatermarkColumn = "" },
			"takes no cluster":       func(s *api.Submission) { s.Cluster = "big" },
			"choose from big, small": func(s *api.Submission) { s.Stream, s.Cluster = nil, "yarn" },
		} {
			submission := counting("")
			spoil(&submission)
			b.refused(failure(b.Submit(b.ctx, tester, submission)), http.StatusBadRequest, phrase)
		}
		b.refused(failure(b.SaveSchedule(b.ctx, tester.Token, api.ScheduleRequest{Name: "a", Job: counting("")}, false)), http.StatusBadRequest, "no schedule")
		other := counting("")
		other.Stream.WatermarkColumn, other.Stream.DelaySeconds = "", 0
		b.refused(failure(b.Submit(b.ctx, tester, other)), http.StatusUnprocessableEntity, "watermark")

		old := b.submit(counting(""))
		must(b.Cancel(b.ctx, tester.Token, old))
		keyed := Request{Token: tester.Token, Key: "once"}
		id := must(b.Submit(b.ctx, keyed, counting(""))).ID
		if must(b.Submit(b.ctx, keyed, counting(""))).ID != id {
			t.Error("a repeated request got another stream")
		}
		other = counting("")
		other.Stream.Checkpoint = "clicks"
		b.refused(failure(b.Submit(b.ctx, tester, other)), http.StatusConflict, id)
		b.refused(failure(b.Rerun(b.ctx, tester, old)), http.StatusConflict, id)
		b.MaxStreams, other.Stream.Checkpoint = 1, "another"
		b.refused(failure(b.Submit(b.ctx, tester, other)), http.StatusTooManyRequests, "--max-streams")
	})
}
