package cli

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"encoding/xml"
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/usql/usql/lang/diag"
	"github.com/usql/usql/runtime/engine"
)

const copyScript = `DECLARE EXTERNAL @to = "/out.csv";
@rows = EXTRACT n int FROM "/in.csv" USING Extractors.Csv();
OUTPUT @rows TO @to USING Outputters.Csv();`

// enter makes a folder with these files the current one.
func enter(t *testing.T, files map[string]string) {
	t.Chdir(t.TempDir())
	t.Setenv("GOGC", "100") // keeps tuneCollector off the test's process
	t.Setenv("GOMEMLIMIT", "off")
	for name, text := range files {
		check(os.MkdirAll(filepath.Dir(name), 0o777))
		check(os.WriteFile(name, []byte(text), 0o666))
	}
}

// usql runs a command line, and checks its exit code and that it printed each phrase.
func usql(t *testing.T, line string, wantCode int, phrases ...string) (stdout string) {
	t.Helper()
	var out, errs strings.Builder
	code := execute(t.Context(), strings.Fields(line), &out, &errs)
	printed := "out: " + out.String() + "err: " + errs.String()
	if code != wantCode {
		t.Errorf("usql %s: exit %d, want %d\n%s", line, code, wantCode, printed)
	}
	for _, phrase := range phrases {
		if !strings.Contains(printed, phrase) {
			t.Errorf("usql %s: %q is not in\n%s", line, phrase, printed)
		}
	}
	return out.String()
}

func wantFile(t *testing.T, name, want string) {
	t.Helper()
	if got, err := os.ReadFile(name); err != nil || string(got) != want {
		t.Errorf("%s has %q (%v), want %q", name, got, err, want)
	}
}

func TestWrongUsage(t *testing.T) {
	enter(t, map[string]string{"a.usql": copyScript, "in.csv": "1\n", "empty/notes.txt": ""})
	for line, phrase := range map[string]string{
		"runn": "Did you mean", "run": "name a script", "run a.usql b.usql": "one script", "run no.usql": "does not exist",
		"run empty": "is a folder", "run a.usql --nope": "--nope", "run a.usql --data-root no": "not a folder",
		"run a.usql --threads 0": "from 1", "run a.usql --memory-limit 512": "512MiB", "run a.usql --param x": "NAME=VALUE",
		"run a.usql --memory-limit 1,5GB": "512MiB", "wait /a --timeout 1 --min-size 0,5MB": "64KiB", "completion bsh": "unknown command",
		"explain a.usql --format png": "mermaid", "test empty": "no case", "test no": "not a folder", "test --run (": "--run",
		"spark bundel": "unknown command", "kernel instal": "unknown command", "run a.usql --data-root=": "--data-root is empty",
		"ls --config=": "--config is empty", "submit a.usql --checkpoint=": "--checkpoint is empty",
	} {
		usql(t, line, exitUsage, "err: usql: ", phrase)
	}
}

func TestIntegerFlagsAreDecimal(t *testing.T) {
	var visit func(*cobra.Command)
	visit = func(command *cobra.Command) {
		command.LocalFlags().VisitAll(func(flag *pflag.Flag) {
			if kind := flag.Value.Type(); strings.Contains(kind, "int") || kind == "count" {
				t.Errorf("%s --%s takes a leading 0 for octal; use decimalInt", command.CommandPath(), flag.Name)
			}
		})
		for _, child := range command.Commands() {
			visit(child)
		}
	}
	visit(rootCommand())

	enter(t, map[string]string{"in.csv": strings.Repeat("1,word\n", 20)})
	for text, want := range map[string]int{"010": 10, "08": 8} {
		if shown := usql(t, "preview in.csv --rows "+text, exitSuccess); strings.Count(shown, "word") != want {
			t.Errorf("--rows %s shows\n%s", text, shown)
		}
	}
	usql(t, "preview in.csv --rows 0x10", exitUsage, "whole number")
}

func TestAnEmptyArgumentIsNotTheWholeDataRoot(t *testing.T) {
	enter(t, map[string]string{"in.csv": "1\n"})
	var printed strings.Builder
	if code := execute(t.Context(), []string{"cp", "-r", "", "./copy"}, &printed, &printed); code != exitUsage || !strings.Contains(printed.String(), "is empty") {
		t.Errorf("exit %d: %s", code, &printed)
	}
}

func TestRun(t *testing.T) {
	enter(t, map[string]string{"a.usql": copyScript, "in.csv": "1\n2\n"})
	usql(t, "run a.usql --param to=/x=1,2/b.csv --threads 3 --memory-limit 65,536KiB", exitSuccess,
		"out: Read 2 rows, 4 B in 1 file\nWrote 2 rows, 6 B in 1 file\n  /x=1,2/b.csv (2 rows)\nDone in ")
	wantFile(t, "x=1,2/b.csv", "1\r\n2\r\n")
	usql(t, "run a.usql --profile", exitSuccess, "memory", "in.csv")
	usql(t, "run a.usql --param to=/in.csv/b", exitScript, "err: a.usql:3:", "not a folder")
}

func TestCheckAndExplainWriteNothing(t *testing.T) {
	enter(t, map[string]string{"a.usql": copyScript, "in.csv": "1\n", "lake/x": "", "bad.usql": "@a = SELECT FROM;"})
	if out := usql(t, "check a.usql", exitSuccess); out != "" {
		t.Errorf("check printed %q", out)
	}
	usql(t, "check bad.usql a.usql --data-root lake", exitScript, "bad.usql:1:", "a.usql:2:")
	usql(t, "check --syntax-only a.usql --data-root lake", exitSuccess)
	usql(t, "check --syntax-only bad.usql", exitScript, "bad.usql:1:")
	usql(t, "explain a.usql", exitSuccess, "in.csv", "out.csv")
	usql(t, "explain a.usql --format dot", exitSuccess, "out: digraph")
	usql(t, "explain a.usql --format mermaid", exitSuccess, "out: flowchart")
	if out := usql(t, "explain a.usql --format json", exitSuccess); !json.Valid([]byte(out)) {
		t.Errorf("not JSON: %s", out)
	}
	if entries := must(os.ReadDir(".")); len(entries) != 4 {
		t.Errorf("the data root now holds %v", entries)
	}
}

func TestVersionAndCompletion(t *testing.T) {
	usql(t, "version", exitSuccess, "out: usql ", runtime.GOARCH)
	usql(t, "--version", exitSuccess, "out: usql ", runtime.GOARCH)
	usql(t, "completion bash", exitSuccess, "__start_usql")
	usql(t, "__complete explain --format m", exitSuccess, "mermaid")
}

func TestPanicBecomesABugReport(t *testing.T) {
	var errs strings.Builder
	command := &cobra.Command{}
	command.SetErr(&errs)
	err := action(func(_ *cobra.Command, args []string) error { return errors.New(args[1]) })(command, nil)
	if report := errs.String(); err != exit(exitEnvironment) || strings.Contains(report, "goroutine") ||
		!strings.Contains(report, "index out of range") || !strings.Contains(report, "cli_test.go:") {
		t.Errorf("%v: %s", err, report)
	}
}

func TestTestCommand(t *testing.T) {
	var packed bytes.Buffer
	packer := must(gzip.NewWriterLevel(&packed, gzip.NoCompression))
	must(packer.Write([]byte("1\r\n2\r\n")))
	check(packer.Close())
	files := map[string]string{
		"bag/expected/out.csv":    "2\r\n1\r\n",
		"packed/expected/o.gz":    packed.String(),
		"packed/args":             "\ufeff--param\r\nto=o.gz\r\n",
		"sorted/script.usql":      strings.Replace(copyScript, "TO @to", "TO @to ORDER BY n", 1),
		"sorted/expected/out.csv": "2\r\n1\r\n",
		"renamed/expected/a.csv":  "mine", "renamed/expected-before/a.csv": "older", "renamed/notes.txt": "mine",
		"fails/input/in.csv": "x\n", "fails/expected-error.txt": "",
		"broken/input/in.csv": "x\n", "broken/expected/out.csv": "kept",
		"phrase/input/in.csv": "x\n", "phrase/expected-error.txt": "IN.CSV:1\nphrase\n",
		"silent/expected-warning.txt": "careful", "silent/expected/out.csv": "1\r\n2\r\n",
		"succeeds/expected-error.txt": "anything",
	}
	for _, name := range strings.Fields("bag packed sorted renamed fails broken phrase silent succeeds") {
		for entry, text := range map[string]string{"/script.usql": copyScript, "/input/in.csv": "1\n2\n"} {
			if files[name+entry] == "" {
				files[name+entry] = text
			}
		}
	}
	enter(t, files)
	usql(t, "test --junit reports/junit.xml", exitScript, "3 passed, 6 failed", "FAIL sorted", "a.csv was not written",
		"out.csv was written, but", "in.csv:1: error", `no message has "phrase"`, `no message has "careful"`, "succeeded, but")
	var junit struct {
		Failures []string `xml:"testsuite>testcase>failure"`
	}
	if err := xml.Unmarshal(must(os.ReadFile("reports/junit.xml")), &junit); err != nil || len(junit.Failures) != 6 {
		t.Errorf("the report has the failures %q (%v)", junit.Failures, err)
	}
	usql(t, "test -v --run ^ba", exitSuccess, "ok   bag", "1 passed, 0 failed")
	usql(t, "test bag --timeout 1ns", exitScript, "no answer")

	usql(t, "test . --update", exitScript, "5 passed, 4 failed")
	usql(t, "test bag sorted renamed fails", exitSuccess, "4 passed")
	for name, want := range map[string]string{
		"sorted/expected/out.csv": "1\r\n2\r\n", "renamed/expected/out.csv": "1\r\n2\r\n", "renamed/expected-before/a.csv.2": "mine",
	} {
		wantFile(t, name, want)
	}
	for name, text := range files {
		if name != "sorted/expected/out.csv" && name != "renamed/expected/a.csv" && name != "fails/expected-error.txt" {
			wantFile(t, name, text)
		}
	}
	if text := string(must(os.ReadFile("fails/expected-error.txt"))); !strings.HasPrefix(text, "in.csv:1: error") {
		t.Errorf("recorded the error %q", text)
	}
}

func TestWarningsReplaceTheProgressBar(t *testing.T) {
	file := must(os.Create(filepath.Join(t.TempDir(), "screen")))
	defer file.Close()
	console, half := newConsole(file), engine.Progress{Read: engine.Amount{Rows: 1234, Bytes: 5}, InputBytes: 10, Stage: 1, Stages: 3}
	console.progress(half) // too early
	console.start = time.Now().Add(-time.Hour)
	console.progress(half)
	console.warn(diag.Errorf(diag.Span{}, "careful").AsWarning())
	console.close()
	console.progress(half) // too late
	const bar = "[==========          ]  50% read  stage 1/3  1,234 rows in, 0 B out  3600 s"
	wantFile(t, file.Name(), "\r"+bar+"\r"+strings.Repeat(" ", len(bar))+"\rwarning: careful\n")
}

func TestStateThatCannotSpill(t *testing.T) {
	enter(t, map[string]string{"in.csv": strings.Repeat("1\n", 40_000), "out.csv": "old", "a.usql": `
@rows = EXTRACT n int FROM "/in.csv" USING Extractors.Csv();
@all = SELECT ARRAY_AGG(n.ToString().PadLeft(1000)).Count AS count FROM @rows;
OUTPUT @all TO "/out.csv" USING Outputters.Csv();`})
	usql(t, "run a.usql --memory-limit 32MiB", exitScript, "a.usql:3:15", "cannot be spilled", "--memory-limit")
	wantFile(t, "out.csv", "old")
}
