package jobs

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/usql/usql/cmd/internal/api"
	"github.com/usql/usql/cmd/internal/jobs/worker"
	"github.com/usql/usql/extractors/text"
	textoutputters "github.com/usql/usql/outputters/text"
	"github.com/usql/usql/runtime/database/databasetest"
	"github.com/usql/usql/runtime/engine"
	"github.com/usql/usql/runtime/format"
	"github.com/usql/usql/runtime/storage"
	"github.com/usql/usql/runtime/vector"
)

// TestMain lets the test binary be a worker too.
func TestMain(m *testing.M) {
	if os.Args[len(os.Args)-1] != "worker" {
		databasetest.Main(m)
		return
	}
	check(worker.Serve(context.Background(), os.Stdin, os.Stdout, os.Stderr, func(task *worker.Task) (engine.Options, func(), error) {
		staged := format.Factory[format.Outputter]{Name: "Test.Staged", New: func([]format.Column, format.Options) (format.Outputter, error) {
			return stagedOutputter{task}, nil
		}}
		return engine.Options{Outputters: append(textoutputters.Factories(), staged), Extractors: text.Factories()}, func() {}, nil
	}))
}

// stagedOutputter does what the job's parameter says, and then writes its process's id.
type stagedOutputter struct{ *worker.Task }

func (s stagedOutputter) Create(ctx context.Context, _ string, to io.Writer) (format.Writer, error) {
	switch act, folder := s.Submission.Parameters["act"], s.Settings.DataRoot; act {
	case "block": // until the test opens its gate
		check(os.WriteFile(filepath.Join(folder, fmt.Sprint("blocked-", os.Getpid())), nil, 0o666))
		for _, err := os.Stat(filepath.Join(folder, "gate")); err != nil && ctx.Err() == nil; _, err = os.Stat(filepath.Join(folder, "gate")) {
			time.Sleep(5 * time.Millisecond)
		}
	case "break":
		return nil, errors.New("the disk is on fire:\n\tsmoke in bay 2")
	case "break until gate":
		if _, err := os.Stat(filepath.Join(folder, "gate")); err != nil {
			return nil, errors.New("the disk is on fire")
		}
	case "crash":
		os.Exit(42)
	case "chatter":
		fmt.Fprintf(os.Stderr, "a\x00\xff%s\n", strings.Repeat("b", 10_000))
		fmt.Fprint(os.Stderr, strings.Repeat("line\n", maxLogLines+100))
	}
	fmt.Fprint(to, os.Getpid())
	return s, nil
}

func (stagedOutputter) Write(context.Context, *vector.Batch) error { return nil }

func (stagedOutputter) Close() error { return nil }

func must[T any](value T, err error) T {
	check(err)
	return value
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

var tester = Request{Token: api.Token{ID: "1", TokenRequest: api.TokenRequest{Name: "tester"}}}

// staged is a job that does an act of stagedOutputter, or with "" nothing special.
func staged(act string) api.Submission {
	return api.Submission{Parameters: map[string]string{"act": act}, Script: `
		DECLARE EXTERNAL @act = ""; DECLARE EXTERNAL @note = "";
		@r = SELECT 1 / (@act == "divide" ? n - 1 : n) AS n FROM (VALUES (1)) AS t(n);
		OUTPUT @r TO "/out.txt" USING new Test.Staged();`}
}

// bench is a service on a data root and a database of its own.
type bench struct {
	*Service
	t   *testing.T
	ctx context.Context
}

// onBoth runs a test on SQLite and on PostgreSQL. The service has one slot, and has not been started.
func onBoth(t *testing.T, test func(t *testing.T, b *bench)) {
	t.Parallel()
	for _, name := range []string{"SQLite", "PostgreSQL"} {
		t.Run(name, func(t *testing.T) {
			config := Defaults()
			if config.StateDir = t.TempDir(); name == "PostgreSQL" {
				config.Database = databasetest.Postgres(t).URL
			}
			test(t, open(t, configured(t, config)))
		})
	}
}

func configured(t testing.TB, config Config) Config {
	config.Settings.DataRoot = t.TempDir()
	config.Root = must(storage.Open(t.Context(), config.Settings.DataRoot))
	t.Cleanup(func() { config.Root.Close() })
	config.Launcher = worker.Launcher{Command: []string{must(os.Executable()), "worker"}, Environment: append(os.Environ(), "GORACE=atexit_sleep_ms=0")}
	config.Log = slog.New(slog.NewTextHandler(t.Output(), &slog.HandlerOptions{Level: slog.LevelError}))
	config.Concurrency, config.RetryDelay, config.Grace, config.Lease = 1, 0, 0, time.Hour
	return config
}

func open(t *testing.T, config Config) *bench {
	b := &bench{must(Open(t.Context(), config)), t, t.Context()}
	t.Cleanup(func() { b.Close() })
	return b
}

// start runs the service until the test ends, or stop is called.
func (b *bench) start() (stop func()) {
	ctx, cancel := context.WithCancel(b.ctx)
	done := make(chan error)
	go func() { done <- b.Run(ctx) }()
	stop = sync.OnceFunc(func() { cancel(); check(<-done) })
	b.t.Cleanup(stop)
	return stop
}

func (b *bench) submit(submission api.Submission) string {
	return must(b.Submit(b.ctx, tester, submission)).ID
}

func (b *bench) until(what string, condition func() bool) {
	b.t.Helper()
	for deadline := time.Now().Add(3 * time.Minute); !condition(); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			b.t.Fatalf("gave up waiting until %s", what)
		}
	}
}

// ends waits for a job, and checks how it ended.
func (b *bench) ends(id string, state api.State, fault api.Fault, attempts int) (job *api.JobDetail) {
	b.t.Helper()
	b.until("the job has ended", func() bool { job = must(b.Job(b.ctx, id)); return job.State.Ended() })
	if job.State != state || job.Fault != fault || job.Attempts != attempts {
		b.t.Errorf("got %+v, want it %s with fault %q after %d attempts", job.Job, state, fault, attempts)
	}
	return job
}

func (b *bench) path(name string) string { return filepath.Join(b.Settings.DataRoot, name) }

func (b *bench) write(name, text string) {
	check(os.MkdirAll(filepath.Dir(b.path(name)), 0o777))
	check(os.WriteFile(b.path(name), []byte(text), 0o666))
}

// blocked waits until some workers have reached the gate.
func (b *bench) blocked(count int) {
	b.t.Helper()
	b.until("the job is blocked", func() bool { return len(must(filepath.Glob(b.path("blocked-*")))) >= count })
}

func (b *bench) refused(err error, status int, phrase string) {
	b.t.Helper()
	if refusal, ok := errors.AsType[*api.Error](err); !ok || refusal.Status != status || !strings.Contains(refusal.Message, phrase) {
		b.t.Errorf("got %v, want status %d with %q", err, status, phrase)
	}
}

func failure[T any](_ T, err error) error { return err }
