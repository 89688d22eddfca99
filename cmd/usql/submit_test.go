//go:build unix

package main

import (
	"bufio"
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/usql/usql/cmd/internal/api"
)

func parse[T any](text string) (value T) {
	check(json.Unmarshal([]byte(text), &value))
	return value
}

func TestJobCommands(t *testing.T) {
	t.Parallel()
	s := newSite(t).startServer()
	writeFile(s.home, "sums.usql", must(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(sums)))
	id := s.run(0, "/café.csv (2 rows)", "submit", "sums.usql", "--param", "out=café", "--name", "<first>", "--wait")
	if got := string(must(os.ReadFile(filepath.Join(s.root, "café.csv")))); got != "\"a\",4\r\n\"b\",2\r\n" {
		t.Errorf("got %q", got)
	}
	s.run(0, "ROWS IN", "job", "show", id)
	s.run(0, "Succeeded", "job", "logs", id)
	s.run(0, `"number":2`, "job", "logs", id, "--follow", "--json")
	s.run(0, "had already succeeded", "job", "cancel", id)
	again := parse[api.JobDetail](s.run(0, "", "job", "rerun", id, "--wait", "--json"))
	if jobs := parse[[]api.Job](s.run(0, "", "job", "list", "--json", "--name", "FIRST", "--since", "24h")); len(jobs) != 2 || jobs[0].ID != again.ID || again.RerunOf != id {
		t.Errorf("got %+v", jobs)
	}
	s.run(0, "<first>", "job", "list", "--state", "succeeded", "--limit", "1")
	if first := s.run(0, "", "submit", "sums.usql", "--idempotency-key", "k"); first != s.run(0, "", "submit", "sums.usql", "--idempotency-key", "k") {
		t.Error("one key made two jobs")
	}

	writeFile(s.home, "wrong.usql", strings.Replace(sums, "SUM(n)", "SUM(m)", 1))
	if printed := s.run(1, "wrong.usql:3:23: error:", "submit", "wrong.usql"); printed != "" {
		t.Errorf("a script that does not compile got the id %s", printed)
	}
	writeFile(s.home, "divide.usql", strings.Replace(sums, "SUM(n)", "SUM(1 / (n - 1))", 1))
	failed := s.run(1, "divide.usql:3:", "submit", "divide.usql", "--wait")
	s.run(1, "divide.usql:3:", "job", "wait", failed)
	writeFile(s.home, "who.usql", `@r = SELECT @@JobInfo.Id AS id, @@JobInfo.Name AS name, @@JobInfo.Submit.Alias AS who FROM (VALUES (1)) AS t(n);
		OUTPUT @r TO "/who.csv" USING Outputters.Csv(quoting: false);`)
	id = s.run(0, "", "submit", "who.usql", "--wait")
	if got := string(must(os.ReadFile(filepath.Join(s.root, "who.csv")))); got != id+",who,admin@local\r\n" {
		t.Errorf("job %s knows itself as %q", id, got)
	}
	s.run(2, "no job", "job", "show", "../tokens")
	s.run(2, "no state", "job", "list", "--state", "done")
	s.run(2, "unknown command", "job", "lsit")
	s.run(2, "does not exist", "submit", "absent.usql")
	s.run(2, "unencrypted", "job", "list", "--server", "http://usql.invalid")
	if code := s.stop(syscall.SIGTERM); code != 0 {
		t.Errorf("the server's exit code is %d", code)
	}
	s.run(3, "cannot reach the server", "submit", "sums.usql")
	for line := range strings.Lines(string(must(os.ReadFile(s.log)))) {
		if !json.Valid([]byte(line)) || strings.Contains(line, adminToken) {
			t.Errorf("the log has %s", line)
		}
	}
}

func TestJobsUseMountsAndConnections(t *testing.T) {
	t.Parallel()
	site := newSite(t)
	writeFile(site.home, "usql.toml", "[mounts]\n'adl://old' = 'old'\n[connections]\nshop = 'sqlite:shop.db'\n")
	writeFile(site.home, "old/in.csv", "1\n2\n")
	writeFile(site.home, "shop.db", "")
	s := site.startServer()
	script := writeFile(s.home, "load.usql", `@r = EXTRACT n int FROM "adl://old/in.csv" USING Extractors.Csv();
		OUTPUT @r TO "adl://old/out.csv" USING Outputters.Csv();
		OUTPUT @r TO "numbers" USING Outputters.Sql(connection: "shop", mode: "append");`)
	id := s.run(0, "adl://old/out.csv (2 rows)\n  database table numbers (2 rows)", "submit", script, "--wait")
	s.run(0, "database table numbers", "job", "show", id)
	s.stop(syscall.SIGTERM)
	site.startServer().until("no mark is left", func() bool { return len(must(filepath.Glob(s.root+"/.usql/jobs/*/*"))) == 0 })
}

func TestInterruptingAWaitCancelsTheJob(t *testing.T) {
	t.Parallel()
	s := newSite(t).startServer()
	command := s.command("submit", writeFile(s.home, "endless.usql", unending), "--wait", "--threads", "1")
	stdout := bufio.NewReader(must(command.StdoutPipe()))
	check(command.Start())
	id := strings.TrimSpace(must(stdout.ReadString('\n')))
	s.until("its graph shows rows", func() bool {
		for _, stage := range s.job(id).Stages {
			if stage.State == api.Running && stage.RowsOut > 100_000 && stage.Seconds > 0 {
				return true
			}
		}
		return false
	})
	check(command.Process.Signal(os.Interrupt))
	if _ = command.Wait(); command.ProcessState.ExitCode() != 130 || s.await(id).State != api.Cancelled {
		t.Errorf("the command ended with %s, and the job is %s", command.ProcessState, s.job(id).State)
	}
}

func TestScheduleAndTokenCommands(t *testing.T) {
	t.Parallel()
	s := newSite(t).startServer()
	writeFile(s.home, "sums.usql", sums)
	create := []string{"schedule", "create", "daily", "sums.usql", "--cron", "30 2 29 2 *", "--time-zone", "Europe/Berlin", "--param", "out={time-1d:yyyy-MM-dd}"}
	s.run(0, "(Europe/Berlin)", create...)
	s.run(2, "already", create...)
	s.run(0, "retries 3", append(create, "--replace", "--retries", "3")...)
	s.run(0, "after daily", "schedule", "create", "then", "sums.usql", "--after", "daily")
	s.run(1, "wrong.usql:1:", "schedule", "create", "wrong", writeFile(s.home, "wrong.usql", "SELECT"))
	s.run(0, "paused", "schedule", "pause", "daily")
	s.run(0, "/2026-01-31.csv", "schedule", "run", "daily", "--time", "2026-01-31T23:30:00Z", "--wait")
	s.run(0, "-02-29", "schedule", "resume", "daily")
	s.run(0, "manual", "schedule", "history", "daily")
	if all := parse[[]api.Schedule](s.run(0, "", "schedule", "list", "--json")); len(all) != 2 || all[1].Recent[0].Trigger != api.AfterTrigger {
		t.Errorf("got %+v", all)
	}
	s.run(0, "", "schedule", "delete", "then")
	s.run(2, "no schedule", "schedule", "show", "then")

	reader := parse[api.Token](s.run(0, "", "token", "create", "dashboard", "--expires-in", "24h", "--json"))
	limited := *s.site
	limited.environment = append([]string{}, append(s.environment, "USQL_TOKEN="+reader.Secret)...)
	limited.run(0, "daily", "schedule", "list")
	limited.run(3, "role submitter", "submit", "sums.usql")
	if strings.Contains(s.run(0, "dashboard", "token", "list", "--json"), reader.Secret) {
		t.Error("the list has a secret")
	}
	s.run(0, "", "token", "revoke", reader.ID)
	limited.run(3, "revoked", "job", "list")
}
