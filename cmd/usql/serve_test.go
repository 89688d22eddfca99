//go:build unix

package main

import (
	"bufio"
	"bytes"
	"context"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/usql/usql/cmd/internal/api"
	"github.com/usql/usql/cmd/internal/client"
)

const adminToken = "the-tests-own-admin-token"

// site is a data root, and the home folder and environment of the servers and commands that use it.
type site struct {
	t           testing.TB
	root, home  string
	environment []string
}

func newSite(t testing.TB) *site {
	s := &site{t: t, root: t.TempDir(), home: t.TempDir()}
	s.environment = append(os.Environ(), "HOME="+s.home, "XDG_CONFIG_HOME=", "TZ=UTC", "USQL_DATABASE=", "USQL_TOKEN="+adminToken, "GORACE=atexit_sleep_ms=0")
	return s
}

func (s *site) command(args ...string) *exec.Cmd {
	command := exec.Command(must(os.Executable()), args...)
	command.Args[0], command.Env, command.Dir = "usql", s.environment, s.home
	return command
}

// run runs a command in the home folder, and checks its exit code and a phrase of what it prints.
func (s *site) run(wantCode int, phrase string, args ...string) (stdout string) {
	s.t.Helper()
	var out, errs bytes.Buffer
	command := s.command(args...)
	command.Stdout, command.Stderr = &out, &errs
	_ = command.Run()
	if code := command.ProcessState.ExitCode(); code != wantCode || !strings.Contains(out.String()+errs.String(), phrase) {
		s.t.Errorf("usql %q: exit %d, want %d with %q:\n%s%s", args, code, wantCode, phrase, &out, &errs)
	}
	return strings.TrimSpace(out.String())
}

func writeFile(folder, name, text string) string {
	path := filepath.Join(folder, name)
	check(os.MkdirAll(filepath.Dir(path), 0o777))
	check(os.WriteFile(path, []byte(text), 0o666))
	return path
}

func (s *site) until(what string, condition func() bool) {
	s.t.Helper()
	for deadline := time.Now().Add(4 * time.Minute); !condition(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			s.t.Fatalf("gave up waiting until %s", what)
		}
	}
}

// server is a running usql serve.
type server struct {
	*site
	url, printed, log string // log is a file's path
	client            *client.Client
	process           *exec.Cmd
	alive             context.Context // ends when it has been stopped
	// stop sends a signal, waits, and returns the exit code. Only its first call does anything.
	stop func(syscall.Signal) int
}

// startServer starts a server on a free port. Later commands of the site call it, and the test's end stops it.
func (s *site) startServer(args ...string) *server {
	s.t.Helper()
	log := must(os.CreateTemp(s.home, "log"))
	defer log.Close()
	process := s.command(slices.Concat([]string{"serve", "--data-root", s.root, "--listen", "127.0.0.1:0", "--grace", "0s"}, args)...)
	process.Stderr = log
	stdout := bufio.NewScanner(must(process.StdoutPipe()))
	check(process.Start())
	var once sync.Once
	alive, died := context.WithCancel(context.Background())
	started := &server{site: s, log: log.Name(), process: process, alive: alive, stop: func(signal syscall.Signal) int {
		defer died()
		once.Do(func() { _, _ = process.Process.Signal(signal), process.Wait() })
		return process.ProcessState.ExitCode()
	}}
	s.t.Cleanup(func() {
		if started.stop(syscall.SIGTERM); s.t.Failed() {
			text := must(os.ReadFile(log.Name()))
			s.t.Logf("the server's log ends:\n%s", text[max(0, len(text)-3000):])
		}
	})
	for started.url == "" {
		if !stdout.Scan() {
			s.t.Fatal("the server did not start")
		}
		started.printed += stdout.Text() + "\n"
		_, started.url, _ = strings.Cut(stdout.Text(), "Listening on ")
	}
	started.client = must(client.New(started.url, adminToken))
	s.environment = append(slices.Clip(s.environment), "USQL_SERVER="+started.url)
	return started
}

func (s *server) submit(submission api.Submission) string {
	return must(client.Create[api.JobDetail](s.t.Context(), s.client, "/jobs", "", submission)).ID
}

func (s *server) await(id string) *api.JobDetail {
	ctx, cancel := context.WithTimeout(s.t.Context(), 4*time.Minute)
	defer cancel()
	return must(s.client.Follow(ctx, id, client.Follower{}))
}

func (s *server) job(id string) api.JobDetail {
	return must(client.Call[api.JobDetail](s.t.Context(), s.client, http.MethodGet, "/jobs/"+id, nil))
}

func list[T any](s *server, path string) (items []T) {
	for item, err := range client.List[T](s.t.Context(), s.client, path, nil) {
		items = append(items, must(item, err))
	}
	return items
}

// request sends the admin's token unless headers, which are names and values in turn, say otherwise.
func (s *server) request(method, path, body string, headers ...string) (*http.Response, string) {
	request := must(http.NewRequestWithContext(s.t.Context(), method, s.url+path, strings.NewReader(body)))
	request.Header.Set("Authorization", "Bearer "+adminToken)
	request.Header.Set("Content-Type", "application/json")
	for pair := range slices.Chunk(headers, 2) {
		request.Header.Set(pair[0], pair[1])
	}
	request.Host = request.Header.Get("Host")
	response := must(http.DefaultClient.Do(request))
	defer response.Body.Close()
	if response.Header.Get("Content-Type") == "text/event-stream" && strings.HasSuffix(path, "v1/events") { // it has no end
		return response, ""
	}
	return response, string(must(io.ReadAll(response.Body)))
}

const (
	// sums has two stages.
	sums = `DECLARE EXTERNAL @out = "sums";
@in = SELECT * FROM (VALUES ("a", 1), ("b", 2), ("a", 3)) AS t(k, n);
@sums = SELECT k, SUM(n) AS total FROM @in GROUP BY k;
OUTPUT @sums TO "/" + @out + ".csv" ORDER BY k USING Outputters.Csv();`
	// numbers has 10,000 rows, and unending 10^12, which no test waits for.
	numbers  = `@k = SELECT n FROM (VALUES (1)) AS t(one) CROSS APPLY EXPLODE(new SqlArray<int>(Enumerable.Range(0, 10000))) AS e(n);`
	unending = numbers + `
@r = SELECT MAX(a.n + b.n + c.n) AS n FROM @k AS a CROSS JOIN @k AS b CROSS JOIN @k AS c;
OUTPUT @r TO "/endless.csv" USING Outputters.Csv();`
)
