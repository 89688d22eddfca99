//go:build unix

package main

import (
	"bytes"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/usql/usql/runtime/database/databasetest"
	"github.com/usql/usql/runtime/storage/storagetest"
)

// TestMain lets the test binary be the program, so that no test has to build it.
func TestMain(m *testing.M) {
	if name := filepath.Base(os.Args[0]); name == "usql" || strings.HasPrefix(name, "usql-") { // the latter on Spark's executors
		main()
	}
	code := storagetest.Main(m)
	databasetest.Stop()
	os.Exit(code)
}

func must[T any](value T, err error) T {
	check(err)
	return value
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

// lake is a data root, and the temporary folder of the runs in it.
type lake struct {
	t                  *testing.T
	root, temp, script string
}

func newLake(t *testing.T, script string) lake {
	l := lake{t, t.TempDir(), t.TempDir(), filepath.Join(t.TempDir(), "job.usql")}
	check(os.WriteFile(l.script, []byte(script), 0o666))
	return l
}

func (l lake) write(name, text string) {
	check(os.WriteFile(filepath.Join(l.root, name), []byte(text), 0o666))
}

func (l lake) read(name string) string { return string(must(os.ReadFile(filepath.Join(l.root, name)))) }

// entries lists all that is in the data root and the temporary folder.
func (l lake) entries() (names []string) {
	for _, top := range []string{l.root, l.temp} {
		_ = fs.WalkDir(os.DirFS(top), ".", func(name string, _ fs.DirEntry, _ error) error {
			if name != "." {
				names = append(names, name)
			}
			return nil
		})
	}
	return names
}

func (l lake) wantOnly(want ...string) {
	l.t.Helper()
	if got := l.entries(); !slices.Equal(got, want) {
		l.t.Errorf("found %q, want only %q", got, want)
	}
}

func (l lake) command(verb string, args ...string) *exec.Cmd {
	command := exec.CommandContext(l.t.Context(), must(os.Executable()), slices.Concat([]string{verb, l.script, "--data-root", l.root}, args)...)
	command.Args[0], command.Stderr = "usql", new(bytes.Buffer)
	command.Env = append(os.Environ(), "TMPDIR="+l.temp, "GORACE=atexit_sleep_ms=0")
	return command
}

func (l lake) start(verb string, args ...string) *exec.Cmd {
	command := l.command(verb, args...)
	check(command.Start())
	return command
}

func (l lake) wait(command *exec.Cmd, wantCode int, phrase string) {
	l.t.Helper()
	_ = command.Wait()
	code, stderr := command.ProcessState.ExitCode(), fmt.Sprint(command.Stderr)
	if code != wantCode || !strings.Contains(stderr, phrase) || strings.Contains(stderr, "goroutine ") {
		l.t.Errorf("exit %d, want %d with %q:\n%s", code, wantCode, phrase, stderr)
	}
}

// await returns once the data root has a file that matches a pattern.
func (l lake) await(pattern string) {
	l.t.Helper()
	for deadline := time.Now().Add(time.Minute); len(must(filepath.Glob(l.root+"/"+pattern))) == 0; time.Sleep(200 * time.Microsecond) {
		if time.Now().After(deadline) {
			l.t.Fatalf("no %s appeared", pattern)
		}
	}
}

const threeCopies = `DECLARE EXTERNAL @tag = "old";
@in = EXTRACT n int FROM "/in.csv" USING Extractors.Csv();
@rows = SELECT n, @tag AS tag FROM @in;
OUTPUT @rows TO "/a.csv" USING Outputters.Csv();
OUTPUT @rows TO "/b.csv" USING Outputters.Csv();
OUTPUT @rows TO "/c.csv" USING Outputters.Csv();`

func TestExitCodes(t *testing.T) {
	l := newLake(t, threeCopies)
	l.wait(l.start("run"), 1, "job.usql:2:")
	l.write("in.csv", "1\n")
	l.wait(l.start("run"), 0, "")
	l.wait(l.start("run", "--threads", "many"), 2, "--threads")
	l.write("in.csv", "2\nx\n")
	l.wait(l.start("run"), 1, "in.csv:2:")
	l.wantOnly("a.csv", "b.csv", "c.csv", "in.csv")
	l.write("in.csv", "3\n")
	l.write(".usql", "not a folder")
	l.wait(l.start("run"), 3, "cannot write")
	if got := l.read("a.csv"); got != "1,\"old\"\r\n" {
		t.Errorf("the failed runs left %q", got)
	}
}

// endless sorts a million million rows.
const endless = `@n = EXTRACT n int FROM "/in.csv" USING Extractors.Csv();
@rows = SELECT a.n + b.n + c.n AS n FROM @n AS a CROSS JOIN @n AS b CROSS JOIN @n AS c;
OUTPUT @rows TO "/new/sorted.csv" ORDER BY n USING Outputters.Csv();
OUTPUT @n TO "/a.csv" USING Outputters.Csv();`

func TestInterruptLeavesNothing(t *testing.T) {
	for _, signal := range []os.Signal{os.Interrupt, syscall.SIGTERM} {
		l := newLake(t, endless)
		l.write("in.csv", strings.Repeat("1\n", 10_000))
		l.write("a.csv", "old")
		command := l.start("run", "--memory-limit", "32MiB")
		l.await(".usql/run-*.lock")
		time.Sleep(200 * time.Millisecond) // into the work
		check(command.Process.Signal(signal))
		_ = command.Process.Signal(signal) // as an impatient user does
		l.wait(command, 130, "interrupted")
		l.wantOnly("a.csv", "in.csv")
		if got := l.read("a.csv"); got != "old" {
			t.Errorf("%v changed an output", signal)
		}
	}
}

func TestKillLeavesOutputsWhole(t *testing.T) {
	const rows = 20_000
	l, random := newLake(t, threeCopies), rand.New(rand.NewPCG(1, 2))
	l.write("in.csv", strings.Repeat("1\n", rows))
	whole := func(tag string) string { return strings.Repeat("1,\""+tag+"\"\r\n", rows) }
	start := time.Now()
	l.wait(l.start("run"), 0, "")
	length, old := time.Since(start), whole("old")
	for round := range 30 {
		tag := fmt.Sprint("round", round)
		command := l.start("run", "--param", "tag="+tag)
		time.Sleep(time.Duration(random.Int64N(int64(length))))
		check(command.Process.Kill())
		_ = command.Wait()
		for _, name := range []string{"a.csv", "b.csv", "c.csv"} {
			if got := l.read(name); got != old && got != whole(tag) {
				t.Fatalf("round %d: %s is neither old nor new", round, name)
			}
		}
		l.wait(l.start("check"), 0, "")
		if old = l.read("a.csv"); l.read("b.csv") != old || l.read("c.csv") != old {
			t.Fatalf("round %d: some outputs stayed old after recovery", round)
		}
	}
	l.wait(l.start("run"), 0, "")
	l.wantOnly("a.csv", "b.csv", "c.csv", "in.csv")
}

func TestRunCleansUpAfterTheDeadButNotTheLiving(t *testing.T) {
	slow := newLake(t, endless)
	slow.write("in.csv", strings.Repeat("1\n", 10_000))
	quick := slow
	quick.script = newLake(t, threeCopies).script
	living := slow.start("run", "--memory-limit", "32MiB", "--threads", "1")
	slow.await(".usql/run-*.lock")
	quick.wait(quick.start("run"), 0, "")
	slow.await(".usql/run-*.lock")
	check(living.Process.Kill())
	slow.wait(living, -1, "")
	quick.wait(quick.start("run"), 0, "")
	quick.wantOnly("a.csv", "b.csv", "c.csv", "in.csv")
}
