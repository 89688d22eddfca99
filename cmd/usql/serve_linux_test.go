package main

import (
	"context"
	"encoding/csv"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/usql/usql/cmd/internal/api"
	"github.com/usql/usql/cmd/internal/client"
	"github.com/usql/usql/runtime/database/databasetest"
)

// descendants returns the environments of the live processes, other than a server, that have a variable.
func descendants(variable string, server int) (environments []string) {
	for _, path := range must(filepath.Glob("/proc/[0-9]*/environ")) {
		if text, _ := os.ReadFile(path); strings.Contains(string(text), variable+"\x00") && path != fmt.Sprintf("/proc/%d/environ", server) {
			environments = append(environments, string(text))
		}
	}
	return environments
}

// marked starts a server whose descendants can be found by the variable that it returns.
func (s *site) marked(args ...string) (*server, string) {
	variable := fmt.Sprintf("USQL_TEST_FAMILY=%s-%d", s.home, len(s.environment))
	s.environment = append(slices.Clip(s.environment), variable)
	return s.startServer(args...), variable
}

func TestAJobDiesWithItsServerAndKnowsNoSecrets(t *testing.T) {
	t.Parallel()
	site, database := newSite(t), databasetest.Postgres(t).URL
	site.environment = append(site.environment, "USQL_DATABASE="+database, "COPY_OF_URL="+database, "PGPASSWORD=hidden")
	s, family := site.marked()
	id := s.submit(api.Submission{Script: unending, Limits: api.Limits{Threads: 1}})
	s.until("the job runs", func() bool { return !s.job(id).Compiled.IsZero() })
	found := descendants(family, s.process.Process.Pid)
	if len(found) != 1 || strings.Contains(found[0], adminToken) || strings.Contains(found[0], database) || strings.Contains(found[0], "PGPASSWORD") {
		t.Errorf("%d processes run, or one knows a secret", len(found))
	}
	s.stop(syscall.SIGKILL)
	s.until("no orphan remains", func() bool { return len(descendants(family, 0)) == 0 })
}

func TestAJobThatRunsOutOfMemoryFailsAlone(t *testing.T) {
	t.Parallel()
	s := newSite(t).startServer("--concurrency", "3")
	neighbour := s.submit(api.Submission{Script: unending, Limits: api.Limits{Threads: 1}})
	// Its limit leaves room to compile it, also with the race detector.
	hungry := s.submit(api.Submission{Limits: api.Limits{MemoryBytes: 128 << 20, Threads: 1}, Script: numbers +
		`@r = SELECT MAX(new string('x', 250000000 + n).ToUpper().IndexOf("y")) AS n FROM @k;
		OUTPUT @r TO "/hungry.csv" USING Outputters.Csv();`})
	if job := s.await(hungry); job.Fault != api.LimitFault || !strings.Contains(job.Error, "out of memory") || job.Attempts != 1 {
		t.Errorf("got %+v", job.Job)
	}
	if job := s.await(s.submit(api.Submission{Script: sums})); job.State != api.Succeeded || s.job(neighbour).State.Ended() {
		t.Errorf("the others are %s and %s", job.State, s.job(neighbour).State)
	}
}

const insert = `DECLARE EXTERNAL @tag = ""; INSERT INTO Marks VALUES (@tag);`

// TestKilledUnderLoad kills servers while clients submit inserts and a schedule fires each second.
func TestKilledUnderLoad(t *testing.T) {
	t.Parallel()
	for name, count := range map[string]int{"SQLite": 1, "PostgreSQL": 2} {
		t.Run(name, func(t *testing.T) {
			site, args := newSite(t), []string{"--concurrency", "3"}
			if name == "PostgreSQL" {
				args = append(args, "--database", databasetest.Postgres(t).URL, "--failover", "4s")
			}
			site.run(0, "", "run", "--data-root", site.root, writeFile(site.home, "create.usql", `CREATE TABLE Marks (tag string, INDEX i CLUSTERED (tag) DISTRIBUTED BY HASH (tag));`))
			l := &load{site: site, args: args, servers: make([]atomic.Pointer[server], count), families: make([]string, count)}
			l.run()
			l.verify()
		})
	}
}

// load is some servers of one queue, and the clients that keep them busy.
type load struct {
	*site
	args     []string
	servers  []atomic.Pointer[server]
	families []string
	accepted sync.Map // the tag of each job, by id
	count    atomic.Int64
}

func (l *load) start(i int) {
	started, family := l.marked(l.args...)
	l.servers[i].Store(started)
	l.families[i] = family
}

func (l *load) run() {
	for i := range l.servers {
		l.start(i)
	}
	l.site.run(0, "", "schedule", "create", "tick", writeFile(l.home, "insert.usql", insert),
		"--cron", "* * * * * *", "--param", "tag={time}", "--overlap", "allow", "--missed", "all")
	var clients sync.WaitGroup
	enough, stop := context.WithCancel(l.t.Context())
	defer clients.Wait()
	defer stop()
	for c := range 4 {
		clients.Go(func() {
			for n := 0; enough.Err() == nil; n++ {
				l.submit(fmt.Sprint(c, "-", n), c)
			}
		})
	}
	kills := 6
	if testing.Short() { // the race detector makes each process slow to start
		kills = 2
	}
	for round := range kills {
		before, i := l.count.Load(), round%len(l.servers)
		l.until("more jobs are accepted", func() bool { return l.count.Load() >= before+12 })
		if round%2 == 1 {
			fired := len(list[api.Run](l.servers[i].Load(), "/schedules/tick/runs"))
			l.until("the schedule fires", func() bool { return len(list[api.Run](l.servers[i].Load(), "/schedules/tick/runs")) > fired })
		}
		l.until("a job is committing", l.committing)
		l.servers[i].Load().stop(syscall.SIGKILL)
		family := l.families[i]
		l.start(i)
		l.until("no orphan remains", func() bool { return len(descendants(family, 0)) == 0 })
	}
}

// committing reports whether some job has begun to write in the data root.
func (l *load) committing() bool {
	return len(must(filepath.Glob(filepath.Join(l.root, ".usql", "*.intent")))) > 0
}

// submit sends a job until some server has answered.
func (l *load) submit(tag string, turn int) {
	body := api.Submission{Script: insert, Parameters: map[string]string{"tag": tag}}
	for ; l.t.Context().Err() == nil; turn++ {
		// A server that dies is not waited for, since its successor has another port.
		s := l.servers[turn%len(l.servers)].Load()
		if job, err := client.Create[api.JobDetail](s.alive, s.client, "/jobs", tag, body); err == nil {
			l.accepted.Store(job.ID, tag)
			l.count.Add(1)
			return
		}
		time.Sleep(10 * time.Millisecond)
	}
}

func (l *load) verify() {
	s := l.servers[0].Load()
	l.site.run(0, "", "schedule", "pause", "tick")
	var want []string
	l.accepted.Range(func(_, tag any) bool { want = append(want, tag.(string)); return true })
	runs := list[api.Run](s, "/schedules/tick/runs")
	for i, run := range runs {
		if run.Job == nil || i > 0 && runs[i-1].Time.Sub(run.Time) != time.Second {
			l.t.Fatalf("a time was lost or fired twice: %+v", runs[max(0, i-1):i+1])
		}
		want = append(want, run.Time.Format("2006-01-02T15:04:05"))
	}
	jobs, restarted := list[api.Job](s, "/jobs"), 0
	for _, job := range slices.Backward(jobs) { // in the queue's order, so that no wait is for all of it
		ended := s.await(job.ID)
		if restarted += ended.Attempts - 1; ended.State != api.Succeeded {
			l.t.Errorf("got %+v", ended.Job)
		}
	}
	l.site.run(0, "", "run", "--data-root", l.root, writeFile(l.home, "dump.usql", `OUTPUT Marks TO "/marks.csv" USING Outputters.Csv();`))
	got := slices.Concat(must(csv.NewReader(strings.NewReader(string(must(os.ReadFile(filepath.Join(l.root, "marks.csv")))))).ReadAll())...)
	slices.Sort(got)
	if slices.Sort(want); !slices.Equal(got, want) || len(jobs) != len(want) {
		l.t.Errorf("%d jobs inserted\n%q, want\n%q", len(jobs), got, want)
	}
	l.t.Logf("%d jobs, %d of them scheduled; %d attempts were lost", len(jobs), len(runs), restarted)
}
