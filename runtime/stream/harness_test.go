package stream_test

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	jsonextractors "github.com/usql/usql/extractors/json"
	parquetextractors "github.com/usql/usql/extractors/parquet"
	textextractors "github.com/usql/usql/extractors/text"
	"github.com/usql/usql/lang/diag"
	parquetoutputters "github.com/usql/usql/outputters/parquet"
	textoutputters "github.com/usql/usql/outputters/text"
	"github.com/usql/usql/runtime/engine"
	"github.com/usql/usql/runtime/storage"
	"github.com/usql/usql/runtime/stream"
)

const (
	events = `@e = EXTRACT t DateTime?, n int FROM "/in/{*}" USING Extractors.Csv();` + "\n"
	toOut  = ` TO "/out/{*}.csv" USING Outputters.Csv(quoting: false, dateTimeFormat: "HH:mm");` + "\n"
	copies = events + `OUTPUT @e` + toOut
	sums   = events + `@w = SELECT Window.Tumble(t, TimeSpan.FromMinutes(10)) AS start, SUM(n) AS total
	FROM @e WHERE n >= 0 GROUP BY Window.Tumble(t, TimeSpan.FromMinutes(10));
	OUTPUT @w` + toOut
)

func must[T any](value T, err error) T {
	check(err)
	return value
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

// lake is a data root with a stream on it.
type lake struct {
	testing.TB
	folder   string
	root     *storage.Root
	script   string
	compiler engine.Options
	options  stream.Options
	warnings []string
}

func newLake(t testing.TB, script string) *lake {
	l := &lake{TB: t, folder: t.TempDir(), script: script, options: stream.Options{Checkpoint: "s", Once: true, Settle: time.Nanosecond}}
	if strings.Contains(script, "Window.") {
		l.options.Watermark = stream.Watermark{Column: "t", Delay: 5 * time.Minute}
	}
	l.root = must(storage.Open(t.Context(), l.folder))
	t.Cleanup(func() { check(l.root.Close()) })
	l.compiler = engine.Options{
		Extractors: slices.Concat(textextractors.Factories(), jsonextractors.Factories(), parquetextractors.Factories()),
		Outputters: slices.Concat(textoutputters.Factories(), parquetoutputters.Factories()),
		Warn:       func(warning *diag.Diagnostic) { l.warnings = append(l.warnings, warning.Error()) },
		Stress:     engine.Stress{CheckPlans: true},
	}
	return l
}

func (l *lake) path(name string) string { return filepath.Join(l.folder, name) }

func (l *lake) open(name string, flag int) *os.File {
	check(os.MkdirAll(filepath.Dir(l.path(name)), 0o777))
	return must(os.OpenFile(l.path(name), os.O_WRONLY|os.O_CREATE|flag, 0o666))
}

// put writes text in which ~ stands for a day, and leaves the file looking finished and changed.
func (l *lake) put(name, text string, flag int) {
	file := l.open(name, flag)
	must(file.WriteString(strings.ReplaceAll(text, "~", "2024-03-01 ")))
	size := must(file.Stat()).Size()
	check(file.Close())
	check(os.Chtimes(l.path(name), time.Time{}, time.Now().Add(time.Duration(size)*time.Microsecond-time.Hour)))
}

func (l *lake) write(name, text string)  { l.put(name, text, os.O_TRUNC) }
func (l *lake) append(name, text string) { l.put(name, text, os.O_APPEND) }

func (l *lake) run(ctx context.Context, report func(stream.Batch)) error {
	return stream.Run(ctx, l.root, engine.Script{Name: "job.usql", Text: []byte(l.script)}, l.compiler, l.options, report)
}

// once runs the stream as a new process would, and returns its batch if it had one.
func (l *lake) once() (batch stream.Batch) {
	l.Helper()
	if err := l.run(l.Context(), func(b stream.Batch) { batch = b }); err != nil {
		l.Fatal(err)
	}
	return batch
}

func (l *lake) wantError(part string) {
	l.Helper()
	if err := l.run(l.Context(), nil); err == nil || !strings.Contains(err.Error(), part) {
		l.Fatalf("got the error %v, want one with %q", err, part)
	}
}

// wantWarning checks the one warning since it was last called. With "", there must be none.
func (l *lake) wantWarning(part string) {
	l.Helper()
	if len(l.warnings) != min(1, len(part)) || !strings.Contains(strings.Join(l.warnings, ""), part) {
		l.Fatalf("got the warnings %q, want %q", l.warnings, part)
	}
	l.warnings = nil
}

// batch runs a script in the ordinary way.
func (l *lake) batch(script string) {
	job := must(engine.Compile(l.Context(), l.root, engine.Script{Name: "batch.usql", Text: []byte(script)}, l.compiler))
	must(job.Run(l.Context()))
}

// rows returns the lines of all files in a folder, sorted.
func (l *lake) rows(folder string) (rows []string) {
	for _, name := range must(filepath.Glob(l.path(folder) + "/*")) {
		for line := range strings.Lines(string(must(os.ReadFile(name)))) {
			rows = append(rows, strings.TrimRight(line, "\r\n"))
		}
	}
	slices.Sort(rows)
	return rows
}

func (l *lake) want(folder string, rows ...string) {
	l.Helper()
	if got := l.rows(folder); !slices.Equal(got, rows) {
		l.Fatalf("%s has\n%q, want\n%q", folder, got, rows)
	}
}
