package jobs

import (
	"context"
	"fmt"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"github.com/usql/usql/cmd/internal/api"
	"github.com/usql/usql/cmd/internal/config"
	"github.com/usql/usql/cmd/internal/jobs/worker"
	"github.com/usql/usql/runtime/database/databasetest"
)

func TestEndings(t *testing.T) {
	onBoth(t, func(t *testing.T, b *bench) {
		b.start()
		job := b.ends(b.submit(staged("")), api.Succeeded, "", 1)
		if len(job.Outputs) != 1 || job.Outputs[0].Path != "/out.txt" || job.Stages[job.Outputs[0].Stage-1].RowsOut != 1 || job.CPUSeconds == 0 ||
			!slices.IsSortedFunc([]time.Time{job.Queued, job.Started, job.Compiled, job.Ended}, time.Time.Compare) {
			t.Errorf("got %+v", job)
		}
		job = b.ends(b.submit(staged("divide")), api.Failed, api.ScriptFault, 1)
		if d := job.Diagnostics[0]; d.Line != 3 || d.Column == 0 || !strings.HasPrefix(job.Error, "script.usql:3:") || job.Stages[0].State != api.Failed {
			t.Errorf("got %+v", job)
		}
		if job = b.ends(b.submit(staged("crash")), api.Failed, api.EnvironmentFault, 1); !strings.Contains(job.Error, "exit status 42") {
			t.Errorf("got %q", job.Error)
		}
		if job = b.ends(b.submit(staged("break")), api.Failed, api.EnvironmentFault, 1); !strings.HasSuffix(job.Error, "the disk is on fire: smoke in bay 2") {
			t.Errorf("got %q", job.Error)
		}
		slow := staged("block")
		slow.Limits.Seconds = 0.2
		if job = b.ends(b.submit(slow), api.Failed, api.LimitFault, 1); !strings.Contains(job.Error, "out of time") {
			t.Errorf("got %q", job.Error)
		}
		if again := must(b.Rerun(b.ctx, tester, job.ID)); again.RerunOf != job.ID || b.ends(again.ID, api.Failed, api.LimitFault, 1).Limits.Seconds != 0.2 {
			t.Errorf("got %+v", again)
		}
	})
}

func TestRefusals(t *testing.T) {
	onBoth(t, func(t *testing.T, b *bench) {
		for phrase, spoil := range map[string]func(*api.Submission){
			"is empty":    func(s *api.Submission) { s.Script = " " },
			"one line":    func(s *api.Submission) { s.Name = "a\r\nb" },
			"no priority": func(s *api.Submission) { s.Priority = "first" },
			"no cluster":  func(s *api.Submission) { s.Cluster = "other" },
			"threads":     func(s *api.Submission) { s.Limits.Threads = b.Limits.Threads + 1 },
			"memory":      func(s *api.Submission) { s.Limits.MemoryBytes = b.Limits.MemoryBytes + 1 },
			"time limit":  func(s *api.Submission) { s.Limits.Seconds = -1 },
			"parameters":  func(s *api.Submission) { s.Parameters["note"] = strings.Repeat("x", maxParameters) },
			"code-behind": func(s *api.Submission) { s.CodeBehind = []api.File{{Name: "a.exe"}} },
		} {
			submission := staged("")
			spoil(&submission)
			b.refused(failure(b.Submit(b.ctx, tester, submission)), http.StatusBadRequest, phrase)
		}
		b.refused(failure(b.Submit(b.ctx, tester, api.Submission{Script: "OUTPUT @none;", ScriptName: "a.usql"})), http.StatusUnprocessableEntity, "a.usql:1:")
		b.MaxQueued = 1
		id := b.submit(staged(""))
		b.refused(failure(b.Submit(b.ctx, tester, staged(""))), http.StatusTooManyRequests, "full")
		b.refused(failure(b.Rerun(b.ctx, tester, id)), http.StatusConflict, "still queued")
		b.refused(failure(b.Job(b.ctx, "\x00\xff")), http.StatusNotFound, "no job")
	})
}

func TestIdempotencyKeys(t *testing.T) {
	onBoth(t, func(t *testing.T, b *bench) {
		keyed, ids := Request{tester.Token, "key"}, make(chan string)
		for range 3 {
			go func() { ids <- must(b.Submit(b.ctx, keyed, staged(""))).ID }()
		}
		first := <-ids
		if second, third := <-ids, <-ids; first != second || first != third {
			t.Errorf("one key made %s, %s and %s", first, second, third)
		}
		b.refused(failure(b.Submit(b.ctx, keyed, staged("crash"))), http.StatusConflict, "different request")
		if keyed.Token.ID = "2"; must(b.Submit(b.ctx, keyed, staged(""))).ID == first {
			t.Error("two tokens share a key")
		}
	})
}

func TestPriorityConcurrencyAndCancelling(t *testing.T) {
	onBoth(t, func(t *testing.T, b *bench) {
		b.start()
		blocker, ids := b.submit(staged("block")), map[api.Priority]string{}
		b.blocked(1)
		for _, priority := range []api.Priority{api.Low, api.Normal, api.Urgent, api.High} {
			submission := staged("")
			submission.Priority = priority
			ids[priority] = b.submit(submission)
		}
		must(b.Cancel(b.ctx, tester.Token, ids[api.Normal]))
		b.ends(ids[api.Normal], api.Cancelled, "", 0)
		must(b.Cancel(b.ctx, tester.Token, blocker))
		previous := b.ends(blocker, api.Cancelled, "", 1)
		for _, priority := range []api.Priority{api.Urgent, api.High, api.Low} {
			job := b.ends(ids[priority], api.Succeeded, "", 1)
			if job.Started.Before(previous.Ended) {
				t.Errorf("the %s job started before the %s one had ended", priority, previous.Priority)
			}
			previous = job
		}
		if job := must(b.Cancel(b.ctx, tester.Token, previous.ID)); job.State != api.Succeeded || job.Cancelling {
			t.Errorf("got %+v", job.Job)
		}
	})
}

func TestStoppingPutsJobsBack(t *testing.T) {
	onBoth(t, func(t *testing.T, b *bench) {
		stop, id := b.start(), b.submit(staged("block"))
		b.blocked(1)
		stop()
		if job := must(b.Job(b.ctx, id)); job.State != api.Queued || b.Healthy(b.ctx) == nil {
			t.Errorf("got %+v", job.Job)
		}
		check(b.Close())
		b.write("gate", "")
		b = open(t, b.Config)
		b.start()
		b.ends(id, api.Succeeded, "", 2)
	})
}

func TestStoppingLetsJobsEnd(t *testing.T) {
	onBoth(t, func(t *testing.T, b *bench) {
		b.Grace = time.Hour
		stop, id := b.start(), b.submit(staged("block"))
		b.blocked(1)
		go stop()
		b.until("it is stopping", func() bool { return b.Healthy(b.ctx) != nil })
		b.write("gate", "")
		b.ends(id, api.Succeeded, "", 1)
	})
}

// abandon claims a job as a server would, and starts its worker, but never hears of it again.
func (b *bench) abandon(id string) *worker.Process {
	var ticket int64
	check(b.db.read(b.ctx, func(q *queries) error { q.row("SELECT max(id) FROM river_job").scan(&ticket); return nil }))
	a := must(b.claim(b.ctx, ticket, id))
	return b.Launcher.Start(b.ctx, a.task, func(string) {})
}

func TestALostAttemptThatCommittedIsNotRunAgain(t *testing.T) {
	onBoth(t, func(t *testing.T, b *bench) {
		id := b.submit(staged(""))
		<-b.abandon(id).Done()
		must(b.Cancel(b.ctx, tester.Token, id)) // which comes too late
		check(b.recover(b.ctx, true))
		if job := b.ends(id, api.Succeeded, "", 1); len(job.Outputs) != 1 {
			t.Errorf("got %+v", job)
		}
		check(b.removeMarks(b.ctx))
		if left := must(b.Root.State().List(b.ctx, b.marks)); len(left) != 0 {
			t.Errorf("%q are left", left)
		}
	})
}

func TestOfTwoAttemptsAtOnceOneCommits(t *testing.T) {
	onBoth(t, func(t *testing.T, b *bench) {
		id := b.submit(staged("block"))
		first := b.abandon(id)
		b.blocked(1)
		check(b.recover(b.ctx, false))
		if job := must(b.Job(b.ctx, id)); job.State != api.Running {
			t.Fatalf("a job with a lease is %s", job.State)
		}
		check(b.recover(b.ctx, true))
		second := b.abandon(id)
		b.blocked(2)
		b.write("gate", "")
		<-first.Done()
		<-second.Done()
		if one, other := first.State().Ending, second.State().Ending; (one.Fault == "") == (other.Fault == "") {
			t.Errorf("the attempts ended in %+v and %+v", one, other)
		}
		check(b.recover(b.ctx, true))
		b.ends(id, api.Succeeded, "", 2)
		check(b.removeMarks(b.ctx))
		if must(b.mark(id).Find(b.ctx, b.Root)) == nil {
			t.Error("the mark has gone, though an attempt was lost")
		}
	})
}

func TestALostAttemptThatBeganADatabasesCommitIsNotRunAgain(t *testing.T) {
	onBoth(t, func(t *testing.T, b *bench) {
		id := b.submit(staged(""))
		b.write(string(b.mark(id))+worker.ClaimSuffix, "{}")
		<-b.abandon(id).Done()
		check(b.recover(b.ctx, true))
		if job := b.ends(id, api.Failed, api.EnvironmentFault, 1); !strings.HasSuffix(job.Error, "answering; "+worker.ErrInDoubt.Error()) {
			t.Errorf("got %q", job.Error)
		}
		if _, err := os.Stat(b.path("out.txt")); err == nil {
			t.Error("the job ran")
		}
	})
}

func TestATicketThatADeadServerFetchedComesBack(t *testing.T) {
	onBoth(t, func(t *testing.T, b *bench) {
		id := b.submit(staged(""))
		check(b.db.write(b.ctx, func(q *queries) error {
			q.exec("UPDATE river_job SET state = 'running', attempt = 1, attempted_at = '2020-01-01 00:00:00'")
			return nil
		}))
		b.start()
		b.ends(id, api.Succeeded, "", 1)
	})
}

func TestAJobOutlastsTheLossOfAllConnections(t *testing.T) {
	t.Parallel()
	config, database := configured(t, Defaults()), databasetest.Postgres(t)
	config.Database = database.URL
	b := open(t, config)
	b.start()
	id := b.submit(staged("block"))
	b.blocked(1)
	must(database.DB.Exec("SELECT pg_terminate_backend(pid, 60000) FROM pg_stat_activity WHERE datname = current_database() AND pid <> pg_backend_pid()"))
	b.write("gate", "")
	b.until("the job has ended", func() bool { job, err := b.Job(b.ctx, id); return err == nil && job.State.Ended() })
	b.ends(id, api.Succeeded, "", 1)
}

func TestLogsAreBounded(t *testing.T) {
	onBoth(t, func(t *testing.T, b *bench) {
		b.start()
		id := b.ends(b.submit(staged("chatter")), api.Succeeded, "", 1).ID
		lines := must(b.JobLog(b.ctx, id, Paging{Limit: 2 * maxLogLines})).Items
		if len(lines) != maxLogLines+3 || !strings.Contains(lines[maxLogLines+1].Text, "limit") {
			t.Fatalf("got %d lines, the last %+v", len(lines), lines[len(lines)-2:])
		}
		if text := lines[1].Text; !strings.HasPrefix(text, "a\uFFFD\uFFFDbbb") || len(text) > 5000 {
			t.Errorf("got %d bytes: %.20q", len(text), text)
		}
	})
}

func TestListing(t *testing.T) {
	onBoth(t, func(t *testing.T, b *bench) {
		var ids []string
		check(b.db.write(b.ctx, func(q *queries) error {
			for i := range 7 {
				ids = append(ids, must(b.add(q, api.Job{Submitter: fmt.Sprint("user", i%2)}, api.Submission{Name: fmt.Sprint("Ärger_", i, "%")}, 0)))
			}
			return nil
		}))
		revision := must(b.Revision(b.ctx))
		admin := api.Token{TokenRequest: api.TokenRequest{Role: api.Admin}}
		must(b.Cancel(b.ctx, admin, ids[2]))
		if changed := must(b.Changed(b.ctx, revision, 10)); len(changed) != 1 || changed[0].ID != ids[2] {
			t.Errorf("got %+v", changed)
		}
		hour := time.Now().Add(time.Hour)
		for want, filter := range map[string]Filter{
			"6543210": {Until: hour}, "2": {States: []api.State{api.Cancelled, api.Failed}}, "531": {Submitter: "user1"},
			"4": {Name: "äRGER_4%"}, "": {Since: hour},
		} {
			got := ""
			for paging := (Paging{Limit: 2}); ; {
				list := must(b.Jobs(b.ctx, filter, paging))
				for _, job := range list.Items {
					got += fmt.Sprint(slices.Index(ids, job.ID))
				}
				if paging.Cursor = list.Next; list.Next == "" {
					break
				}
			}
			if got != want {
				t.Errorf("%+v gives %s, want %s", filter, got, want)
			}
		}
		must(b.Cancel(b.ctx, admin, ids[3]))
		check(b.forget(b.ctx, time.Now()))
		must(b.Job(b.ctx, ids[2]))
		check(b.forget(b.ctx, hour.Add(b.Keep)))
		b.refused(failure(b.JobLog(b.ctx, ids[2], Paging{Limit: 1})), http.StatusNotFound, "no job")
		must(b.Job(b.ctx, ids[1])) // which is still queued
	})
}

func TestOnlySoManyJobsAreKept(t *testing.T) {
	onBoth(t, func(t *testing.T, b *bench) {
		var ids []string
		check(b.db.write(b.ctx, func(q *queries) error {
			for range 5 {
				ids = append(ids, must(b.add(q, api.Job{Submitter: tester.Token.Name}, staged(""), 0)))
			}
			return nil
		}))
		for _, id := range ids[1:] {
			must(b.Cancel(b.ctx, tester.Token, id))
		}
		keptAfter := func(elapsed time.Duration) (kept string) {
			check(b.forget(b.ctx, time.Now().Add(elapsed)))
			for _, job := range must(b.Jobs(b.ctx, Filter{}, Paging{Limit: 10})).Items {
				kept += fmt.Sprint(slices.Index(ids, job.ID))
			}
			return kept
		}
		b.KeepJobs = 2
		if today, tomorrow := keptAfter(time.Hour), keptAfter(keyLife+time.Hour); today != "43210" || tomorrow != "430" { // 0 is still queued
			t.Errorf("%s were kept for a day, and then %s", today, tomorrow)
		}
	})
}

func TestTokens(t *testing.T) {
	onBoth(t, func(t *testing.T, b *bench) {
		generated := must(b.Bootstrap(b.ctx, ""))
		if must(b.Identify(b.ctx, generated)).Role != api.Admin || must(b.Bootstrap(b.ctx, "")) != "" || must(b.Bootstrap(b.ctx, "first")) != "" {
			t.Error("the first token is not made once")
		}
		session := must(b.StartSession(b.ctx, must(b.Identify(b.ctx, "first"))))
		must(b.IdentifySession(b.ctx, session))
		must(b.Bootstrap(b.ctx, "second"))
		must(b.Bootstrap(b.ctx, "first")) // which stays revoked
		must(b.Identify(b.ctx, "second"))
		b.refused(failure(b.Identify(b.ctx, "first")), http.StatusUnauthorized, "revoked")
		b.refused(failure(b.IdentifySession(b.ctx, session)), http.StatusUnauthorized, "sign in")
		b.refused(failure(b.Identify(b.ctx, "")), http.StatusUnauthorized, "wrong")
		brief := must(b.CreateToken(b.ctx, api.TokenRequest{Name: "brief", Role: api.Reader, Expires: time.Now().Add(time.Hour)}))
		must(b.Identify(b.ctx, brief.Secret))
		check(b.db.write(b.ctx, func(q *queries) error { q.exec("UPDATE usql_tokens SET expires = 1 WHERE name = 'brief'"); return nil }))
		b.refused(failure(b.Identify(b.ctx, brief.Secret)), http.StatusUnauthorized, "expired")
		b.refused(failure(b.CreateToken(b.ctx, api.TokenRequest{Name: "a", Role: "root"})), http.StatusBadRequest, "no role")
	})
}

func TestOpening(t *testing.T) {
	onBoth(t, func(t *testing.T, b *bench) {
		if other, err := Open(b.ctx, b.Config); b.db.shared {
			if check(err); other.linkKey != b.linkKey || other.Close() != nil {
				t.Error("two servers have two keys")
			}
		} else if err == nil || !strings.Contains(err.Error(), "another server") {
			t.Errorf("a second server on SQLite got %v", err)
		}
		check(b.Close())
		exposing := []config.File{{Connections: map[string]string{"own": strings.Replace(b.Database, "127.0.0.1", "localhost", 1)}}}
		if !b.db.shared {
			exposing = []config.File{{Connections: map[string]string{"own": "sqlite:" + b.db.file}}, {Mounts: map[string]string{"D:/": filepath.Dir(b.db.file)}}}
		}
		for _, settings := range exposing {
			exposed := b.Config
			exposed.Settings = settings
			if _, err := Open(b.ctx, exposed); err == nil || !strings.Contains(err.Error(), "reach") {
				t.Errorf("with %+v got %v", settings, err)
			}
		}
	})
}

func TestUpgrading(t *testing.T) {
	onBoth(t, func(t *testing.T, b *bench) {
		id, newer := b.submit(staged("")), fstest.MapFS{}
		for _, name := range must(fs.Glob(migrations, "migrations/*")) {
			newer[name] = &fstest.MapFile{Data: must(migrations.ReadFile(name))}
		}
		newer["migrations/999.sql"] = &fstest.MapFile{Data: []byte("UPDATE usql_jobs SET name = name || '+'; UPDATE no_table SET a = 1;")}
		if b.db.upgrade(b.ctx, newer) == nil {
			t.Error("a wrong migration passed")
		}
		newer["migrations/999.sql"].Data = []byte("UPDATE usql_jobs SET name = name || '+';")
		check(b.db.upgrade(b.ctx, newer))
		check(b.db.upgrade(b.ctx, newer))
		if name := must(b.Job(b.ctx, id)).Name; name != "script+" {
			t.Errorf("the migration made the name %s", name)
		}
		check(b.Close())
		if _, err := Open(b.ctx, b.Config); err == nil || !strings.Contains(err.Error(), "newer usql") {
			t.Errorf("got %v", err)
		}
	})
}

// BenchmarkList lists up to 100 of 100,000 jobs.
func BenchmarkList(b *testing.B) {
	b.Run("SQLite", func(b *testing.B) { benchmarkList(b, "") })
	b.Run("PostgreSQL", func(b *testing.B) { benchmarkList(b, databasetest.Postgres(b).URL) })
}

func benchmarkList(b *testing.B, database string) {
	config := configured(b, Defaults())
	config.StateDir, config.Database = b.TempDir(), database
	s := must(Open(b.Context(), config))
	defer s.Close()
	check(s.db.write(b.Context(), func(q *queries) error {
		q.exec(`WITH RECURSIVE numbers (n) AS (SELECT 100000 UNION ALL SELECT n + 1 FROM numbers WHERE n < 199999)
			INSERT INTO usql_jobs (id, name, search, kind, priority, submitter, schedule, rerun_of, retries, revision, queued, state)
			SELECT '01900000-0000-7000-8000-000000' || n, 'Daily report ' || n, 'daily report ' || n, 'batch', 'normal', 'user' || (n % 10), '', '', 0, n, n,
				CASE WHEN n % 50 = 0 THEN 'failed' ELSE 'succeeded' END FROM numbers`)
		if s.db.shared {
			q.exec("ANALYZE usql_jobs") // as autovacuum would have, long before
		}
		return nil
	}))
	for name, filter := range map[string]Filter{
		"all": {}, "failed": {States: []api.State{api.Failed}}, "ended": {States: []api.State{api.Succeeded, api.Failed}},
		"submitter": {Submitter: "user3"}, "rare name": {Name: "report 100001"}, "nothing": {Submitter: "user3", States: []api.State{api.Failed}},
		"rare name and state": {Name: "report 100001", States: []api.State{api.Succeeded}},
	} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				must(s.Jobs(context.Background(), filter, Paging{Limit: 100}))
			}
		})
	}
}
