package database_test

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	sqlextractors "github.com/usql/usql/extractors/sql"
	textextractors "github.com/usql/usql/extractors/text"
	"github.com/usql/usql/lang/diag"
	sqloutputters "github.com/usql/usql/outputters/sql"
	textoutputters "github.com/usql/usql/outputters/text"
	"github.com/usql/usql/runtime/database/databasetest"
	"github.com/usql/usql/runtime/engine"
	"github.com/usql/usql/runtime/storage"
)

func TestMain(m *testing.M) { databasetest.Main(m) }

var databases = map[string]func(testing.TB) databasetest.Database{
	"postgres": databasetest.Postgres, "mariadb": databasetest.MariaDB,
	"sqlite": func(t testing.TB) databasetest.Database {
		path := filepath.Join(t.TempDir(), "test.db")
		db, err := sql.Open("sqlite", path+"?_pragma=busy_timeout(60000)")
		check(t, err)
		t.Cleanup(func() { _ = db.Close() })
		return databasetest.Database{URL: "sqlite:" + path, DB: db}
	},
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// lake is a data root, and a database that scripts know as both db and alias.
type lake struct {
	databasetest.Database
	t       testing.TB
	folder  string
	options engine.Options
	// driverMoved is about the last run, after watchDriver.
	driverMoved atomic.Bool
}

func newLake(t testing.TB, db databasetest.Database) *lake {
	l := &lake{Database: db, t: t, folder: t.TempDir()}
	l.options = engine.Options{
		Extractors:  slices.Concat(textextractors.Factories(), sqlextractors.Factories()),
		Outputters:  slices.Concat(textoutputters.Factories(), sqloutputters.Factories()),
		Connections: func(name string) (string, error) { return map[string]string{"db": l.URL, "alias": l.URL}[name], nil },
		Threads:     4, Stress: engine.Stress{CheckPlans: true},
	}
	return l
}

// shorthand keeps the scripts of the tests short.
var shorthand = strings.NewReplacer(
	"REPLACING", `USING Outputters.Sql(connection: "db", mode: "replace")`,
	"APPENDING", `USING Outputters.Sql(connection: "db", mode: "append")`,
	"READING", `USING Extractors.Sql(connection: "db")`,
	"SHOWN", `TO "/out.csv" USING Outputters.Csv(quoting: false, nullEscape: "null")`,
	"WITH SOURCE;", `CREATE DATA SOURCE IF NOT EXISTS ds FROM SQLSERVER WITH (CREDENTIAL = db);`,
)

func (l *lake) run(ctx context.Context, script string) (*engine.Result, error) {
	root, err := storage.Open(ctx, l.folder)
	check(l.t, err)
	defer root.Close()
	l.driverMoved.Store(false)
	job, err := engine.Compile(ctx, root, engine.Script{Name: "test.usql", Text: []byte(shorthand.Replace(script))}, l.options)
	if err != nil {
		return nil, err
	}
	return job.Run(ctx)
}

func (l *lake) mustRun(script string) *engine.Result {
	l.t.Helper()
	result, err := l.run(l.t.Context(), script)
	check(l.t, err)
	return result
}

func (l *lake) exec(statements string) {
	l.t.Helper()
	_, err := l.DB.Exec(statements)
	check(l.t, err)
}

// query returns a line for each row, with commas between the values.
func (l *lake) query(query string) string {
	l.t.Helper()
	rows, err := l.DB.Query(query)
	check(l.t, err)
	defer rows.Close()
	names, err := rows.Columns()
	check(l.t, err)
	var lines []string
	for rows.Next() {
		cells, targets := make([]sql.NullString, len(names)), make([]any, len(names))
		for i := range cells {
			targets[i] = &cells[i]
		}
		check(l.t, rows.Scan(targets...))
		var line []string
		for _, cell := range cells {
			line = append(line, map[bool]string{true: cell.String, false: "null"}[cell.Valid])
		}
		lines = append(lines, strings.Join(line, ","))
	}
	check(l.t, rows.Err())
	return strings.Join(lines, "\n")
}

func (l *lake) expect(what, got, want string) {
	l.t.Helper()
	if got != want {
		l.t.Errorf("%s gave\n%s\nwant\n%s", what, got, want)
	}
}

// TestCases runs testdata/*.txt. A case starts with "=== name: databases", where
// none means all, and its steps with "--- verb argument":
//
//	sql             the body is for the database itself
//	run             the body is a script
//	fails a | b     the body is a script that is blamed, in a message with these phrases
//	shown           the body is the lines of /out.csv, in any order
//	query SELECT …  the body is the rows
func TestCases(t *testing.T) {
	files, err := filepath.Glob("testdata/*.txt")
	check(t, err)
	for _, file := range files {
		text, err := os.ReadFile(file)
		check(t, err)
		for _, c := range strings.Split("\n"+string(text), "\n=== ")[1:] {
			steps := strings.Split(c, "\n--- ")
			name, only, _ := strings.Cut(steps[0], ":")
			for kind, open := range databases {
				if only != "" && !strings.Contains(only, kind) {
					continue
				}
				for _, where := range []string{"here", "driver", "tasks"} {
					if where == "tasks" && kind == "sqlite" {
						continue
					}
					t.Run(name+"/"+kind+"/"+where, func(t *testing.T) {
						t.Parallel()
						l := newLake(t, open(t))
						switch where {
						case "driver":
							l.useCluster().Capacity.Connections = 0
						case "tasks":
							l.useCluster().Capacity.TaskBytes = 16 // so that even one row is staged
							l.watchDriver()
						}
						for _, step := range steps[1:] {
							l.step(step)
						}
					})
				}
			}
		}
	}
}

func (l *lake) step(step string) {
	head, body, _ := strings.Cut(strings.TrimSpace(step), "\n")
	switch verb, argument, _ := strings.Cut(head, " "); verb {
	case "sql":
		l.exec(body)
	case "run":
		if result := l.mustRun(body); l.driverMoved.Load() && !slices.ContainsFunc(result.Remote, func(w engine.RemoteWrite) bool { return w.Rows == 0 }) {
			l.t.Errorf("the driver moved the rows of\n%s", body)
		}
	case "query":
		l.expect(argument, l.query(argument), body)
	case "shown":
		text, err := os.ReadFile(filepath.Join(l.folder, "out.csv"))
		check(l.t, err)
		sorted := func(text string) string {
			return strings.Join(slices.Sorted(strings.SplitSeq(strings.TrimSpace(strings.ReplaceAll(text, "\r\n", "\n")), "\n")), "\n")
		}
		l.expect("the script", sorted(string(text)), sorted(body))
	case "fails":
		_, err := l.run(l.t.Context(), body)
		d, blamed := errors.AsType[*diag.Diagnostic](err)
		if !blamed || !strings.HasPrefix(d.Error(), "test.usql:") {
			l.t.Errorf("%s\ngave %v, want an error at a place in the script", body, err)
			return
		}
		for phrase := range strings.SplitSeq(argument, " | ") {
			if !strings.Contains(strings.ToLower(d.Message+d.Fix), strings.ToLower(phrase)) {
				l.t.Errorf("%q is not in: %v", phrase, err)
			}
		}
	default:
		l.t.Fatalf("there is no step %q", verb)
	}
}

// numbers writes /numbers.csv, with the rows 0 to count - 1 and then some more lines.
func (l *lake) numbers(count int, more string) {
	var text []byte
	for n := range count {
		text = fmt.Appendf(text, "%d,row number %[1]d\n", n)
	}
	check(l.t, os.WriteFile(filepath.Join(l.folder, "numbers.csv"), append(text, more...), 0o666))
}

const readNumbers = `@n = EXTRACT n int, s string FROM "/numbers.csv" USING Extractors.Csv();`

func eachDatabase(t *testing.T, test func(*testing.T, *lake)) {
	for kind, open := range databases {
		t.Run(kind, func(t *testing.T) { test(t, newLake(t, open(t))) })
	}
}
