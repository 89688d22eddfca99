package database_test

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/usql/usql/runtime/database/databasetest"
	"github.com/usql/usql/runtime/engine"
	"github.com/usql/usql/runtime/storage"
)

const manyRows = 60_000 // several splits, and more than any buffer on the way holds

func TestFailureHalfwayLeavesTheOldRows(t *testing.T) {
	const file = `OUTPUT @n TO "/copy.csv" USING Outputters.Csv();`
	eachDatabase(t, func(t *testing.T, l *lake) {
		l.exec("CREATE TABLE t (n int PRIMARY KEY, s varchar(20) CHECK (length(s) <= 20)); INSERT INTO t VALUES (-1, 'old')")
		for _, bad := range []string{"x,not a number\n", "7,a second seven\n", "-2,far too long for the column\n"} {
			l.numbers(manyRows, bad)
			for _, outputs := range []string{
				`OUTPUT @n TO "t" REPLACING;`, `OUTPUT @n TO "t" APPENDING;`,
				`OUTPUT @n TO "fresh" REPLACING; OUTPUT @n TO "t" REPLACING;`,
			} {
				if _, err := l.run(t.Context(), readNumbers+outputs+file); err == nil {
					t.Fatalf("%s succeeded with the row %q", outputs, bad)
				}
				l.expect(outputs, l.query("SELECT * FROM t"), "-1,old")
			}
		}
		if _, err := l.DB.Exec("SELECT * FROM fresh"); err == nil {
			t.Error("a failed script left a new table")
		}
		if _, err := os.Stat(filepath.Join(l.folder, "copy.csv")); err == nil {
			t.Error("a failed script left a file")
		}
	})
}

func TestNothingCommitsBeforeTheEnd(t *testing.T) {
	eachDatabase(t, func(t *testing.T, l *lake) {
		l.exec("CREATE TABLE t (n int, s varchar(20)); INSERT INTO t VALUES (-1, 'old')")
		l.numbers(10, "")
		ctx, cancel := context.WithCancel(t.Context())
		defer cancel()
		l.options.BeforeCommit = func(context.Context, *storage.Transaction, *engine.Result) error {
			cancel()
			return nil
		}
		if _, err := l.run(ctx, readNumbers+`OUTPUT @n TO "t" REPLACING;`); !errors.Is(err, context.Canceled) {
			t.Errorf("the run gave %v", err)
		}
		l.expect("a cancelled run", l.query("SELECT * FROM t"), "-1,old")

		l.options.BeforeCommit = func(context.Context, *storage.Transaction, *engine.Result) error {
			l.options.BeforeCommit = nil
			l.mustRun("CREATE DATABASE Taken;")
			return nil
		}
		if _, err := l.run(t.Context(), readNumbers+`CREATE DATABASE Taken; OUTPUT @n TO "t" REPLACING;`); err == nil {
			t.Error("two scripts created one database")
		}
		l.expect("a conflict in the catalog", l.query("SELECT * FROM t"), "-1,old")

		l.options.BeforeCommit = func(context.Context, *storage.Transaction, *engine.Result) error {
			l.expect("a reader during the load", l.query("SELECT * FROM t"), "-1,old")
			return os.Mkdir(filepath.Join(l.folder, "out.csv"), 0o777)
		}
		if _, err := l.run(t.Context(), readNumbers+`OUTPUT @n TO "t" REPLACING; OUTPUT @n SHOWN;`); err == nil {
			t.Error("a file replaced a folder")
		}
		l.expect("a file that cannot be written", l.query("SELECT * FROM t"), "-1,old")
	})
}

func TestReadAndReplaceLargeTables(t *testing.T) {
	eachDatabase(t, func(t *testing.T, l *lake) {
		l.numbers(manyRows, "")
		l.mustRun(readNumbers + `OUTPUT @n TO "a" REPLACING;`)
		result := l.mustRun(`@a = EXTRACT n int, s string FROM "a" READING;
			OUTPUT (SELECT n + 1 AS n, s FROM @a) TO "a" REPLACING;
			OUTPUT @a TO "b" ORDER BY n DESC APPENDING;
			@again = EXTRACT n int, s string FROM "a" READING;
			OUTPUT @again TO "b" USING Outputters.Sql(connection: "alias", mode: "append");`)
		const sum = manyRows * (manyRows - 1) / 2
		l.expect("a", l.query("SELECT COUNT(*), SUM(n) FROM a"), fmt.Sprint(manyRows, ",", sum+manyRows))
		l.expect("b", l.query("SELECT COUNT(*), SUM(n) FROM b"), fmt.Sprint(2*manyRows, ",", 2*sum))
		if result.Written.Rows != 3*manyRows || len(result.Remote) != 3 || result.Outputs != nil {
			t.Errorf("the result is %+v", result)
		}
		l.mustRun(`@a = EXTRACT n int FROM "a" READING; OUTPUT (SELECT * FROM @a SAMPLE ANY (3)) TO "few" REPLACING;`)
		l.expect("a scan that ends early", l.query("SELECT COUNT(*) FROM few"), "3")
	})
}

func TestRivalsCreateATableOnce(t *testing.T) {
	eachDatabase(t, func(t *testing.T, l *lake) {
		l.numbers(manyRows/4, "")
		for output, want := range map[string]int{"APPENDING": 3, "REPLACING": 1} {
			var rivals sync.WaitGroup
			for range 3 {
				rivals.Go(func() {
					if _, err := l.run(t.Context(), readNumbers+`OUTPUT @n TO "t" `+output+";"); err != nil {
						t.Error(err)
					}
				})
			}
			rivals.Wait()
			l.expect(output, l.query("SELECT COUNT(*) FROM t"), fmt.Sprint(want*manyRows/4))
			l.exec("DROP TABLE t")
		}
	})
}

func TestFiltersArePushedDown(t *testing.T) {
	eachDatabase(t, func(t *testing.T, l *lake) {
		l.numbers(1000, "")
		l.mustRun(readNumbers + `OUTPUT (SELECT *, n * 0.5 AS f, new DateTime(2020, 1, 1).AddDays(n) AS d FROM @n) TO "t" REPLACING;`)
		conditions := map[string]int64{
			"n < 10": 10, "n >= 990 AND n <= 994": 5, "n IN (1, 2, 5000)": 2, `s == "row number 7"`: 1, `s == "it's"`: 0, "f > 498.0": 3, "n != 3": 1000,
		}
		if !strings.HasPrefix(l.URL, "sqlite") {
			conditions["d < new DateTime(2020, 1, 5)"] = 4
		}
		for condition, want := range conditions {
			result := l.mustRun(`@t = EXTRACT n int, s string, f double, d DateTime FROM "t" READING; OUTPUT (SELECT n FROM @t WHERE ` + condition + `) SHOWN;`)
			if result.Read.Rows != want {
				t.Errorf("%s read %d rows, want %d", condition, result.Read.Rows, want)
			}
		}
	})
}

func TestMySQLWithoutLocalFiles(t *testing.T) {
	l := newLake(t, databasetest.MariaDB(t)) // no other test runs meanwhile
	l.exec("SET GLOBAL local_infile = 0")
	defer l.exec("SET GLOBAL local_infile = 1")
	l.numbers(10_000, "")
	l.mustRun(readNumbers + `OUTPUT (SELECT *, 1.5m AS m, new DateTime(2020, 1, 2) AS d, new byte[] {1, 255} AS b FROM @n) TO "t" REPLACING;`)
	l.expect("INSERT", l.query("SELECT COUNT(DISTINCT s), SUM(m) = 15000, MAX(d), HEX(MAX(b)) FROM t"), "10000,1,2020-01-02 00:00:00.000000,01FF")
}

func TestPostgresReplacesALargeTable(t *testing.T) {
	l := newLake(t, databasetest.Postgres(t))
	l.exec("CREATE TABLE t AS SELECT n, repeat('x', 1000) AS s FROM generate_series(1, 20000) AS n")
	l.numbers(manyRows, "x,not a number\n")
	if _, err := l.run(t.Context(), readNumbers+`OUTPUT @n TO "t" REPLACING;`); err == nil {
		t.Error("a bad row was loaded")
	}
	l.expect("a failure", l.query("SELECT COUNT(*) FROM t"), "20000")
	l.numbers(3, "")
	l.mustRun(readNumbers + `OUTPUT @n TO "t" REPLACING;`)
	l.expect("the rows and the pages", l.query("SELECT COUNT(*), pg_relation_size('t') / 8192 FROM t"), "3,1")
}

func TestPostgresPasswordWithAnAt(t *testing.T) {
	l := newLake(t, databasetest.Postgres(t))
	l.exec("DROP ROLE IF EXISTS odd; CREATE ROLE odd SUPERUSER LOGIN PASSWORD 'p@ss'")
	l.URL = strings.Replace(l.URL, "usql:"+databasetest.Password, "odd:p@ss", 1)
	l.mustRun(`OUTPUT (SELECT * FROM (VALUES (1)) AS v(n)) TO "t" REPLACING;`)
	l.expect("the load", l.query("SELECT n FROM t"), "1")
}

func TestErrorsHoldNoPassword(t *testing.T) {
	for _, open := range []func(testing.TB) databasetest.Database{databasetest.Postgres, databasetest.MariaDB} {
		l := newLake(t, open(t))
		good, err := url.Parse(l.URL)
		check(t, err)
		for _, address := range []string{
			"%s://usql:s3cret@%s/none", "%s://usql:s3cret%%zz@%s/none", "%s://usql:12/s3cret@%s/none", "%s://usql:12#s3cret@%s/none",
			"%s://usql:s3cret@%s/none?sslmode=what&timeout=what", "x%s://usql:s3cret@%s", "Type=%s;Server=%s;Password=s3cret",
		} {
			l.URL = fmt.Sprintf(address, good.Scheme, good.Host)
			_, err := l.run(t.Context(), `OUTPUT (SELECT * FROM (VALUES (1)) AS v(n)) TO "t" REPLACING;`)
			if err == nil || strings.Contains(err.Error(), "s3cret") || !strings.Contains(err.Error(), `connection "db"`) {
				t.Errorf("%s gave: %v", l.URL, err)
			}
		}
		_, err = l.run(t.Context(), `CREATE DATA SOURCE ds FROM SQLSERVER WITH (CREDENTIAL = c, PROVIDER_STRING = "Password=s3cret");`)
		if err == nil || strings.Contains(err.Error(), "s3cret") {
			t.Errorf("PROVIDER_STRING gave: %v", err)
		}
	}
}

func TestAQueryReachesNoOtherFile(t *testing.T) {
	l := newLake(t, databases["sqlite"](t))
	l.exec("CREATE TABLE t (n int); INSERT INTO t VALUES (1)")
	other := filepath.Join(t.TempDir(), "other.db")
	for _, query := range []string{"ATTACH '%s' AS o", "VACUUM INTO '%s'", "SELECT 1 AS n; ATTACH '%s' AS o", "SELECT 1 AS n; VACUUM INTO '%s'"} {
		_, err := l.run(t.Context(), `WITH SOURCE; OUTPUT (SELECT * FROM EXTERNAL ds EXECUTE @"`+fmt.Sprintf(query, other)+`" AS q) SHOWN;`)
		if _, absent := os.Stat(other); err == nil || absent == nil {
			t.Errorf("%s gave %v, and for its file %v", query, err, absent)
		}
	}
}

func TestAppendIsNotRepeatedAfterAHalfCommit(t *testing.T) {
	t.Parallel()
	l, second := newLake(t, databases["sqlite"](t)), newLake(t, databases["sqlite"](t))
	l.options.Connections = func(name string) (string, error) {
		return map[string]string{"db": l.URL, "second": second.URL}[name], nil
	}
	l.options.Threads = 1 // so that the databases join, and commit, in the script's order
	const deferred = "CREATE TABLE parents (n int PRIMARY KEY); CREATE TABLE t (n int REFERENCES parents DEFERRABLE INITIALLY DEFERRED)"
	l.exec(deferred)
	second.exec(deferred)
	const script = `@v = SELECT * FROM (VALUES (1)) AS v(n); OUTPUT @v TO "t" APPENDING; OUTPUT @v TO "t" USING Outputters.Sql(connection: "second", mode: "append");`
	fails := func(phrase string) {
		t.Helper()
		if _, err := l.run(t.Context(), script); err == nil || !strings.Contains(err.Error(), phrase) {
			t.Fatalf("got %v, want %q", err, phrase)
		}
	}
	fails("cannot commit")
	fails("cannot commit") // nothing had committed, so nothing is in doubt

	l.exec("INSERT INTO parents VALUES (1)")
	fails("had already committed")
	second.exec("INSERT INTO parents VALUES (1)")
	fails("--append-again")
	l.expect("a refused run", l.query("SELECT COUNT(*) FROM t"), "1")
	l.options.AppendAgain = true
	l.mustRun(script)
	l.options.AppendAgain = false
	l.mustRun(script)
	l.expect("two runs", second.query("SELECT COUNT(*) FROM t"), "2")
}

func TestMySQLDefaultsCutNothingShort(t *testing.T) {
	l := newLake(t, databasetest.MariaDB(t)) // no other test runs meanwhile
	l.exec("CREATE TABLE t (n int); INSERT INTO t VALUES (1), (2), (3); SET GLOBAL sql_select_limit = 2")
	defer l.exec("SET GLOBAL sql_select_limit = DEFAULT")
	if result := l.mustRun(`OUTPUT (EXTRACT n int FROM "t" READING) SHOWN;`); result.Written.Rows != 3 {
		t.Errorf("it read %d rows", result.Written.Rows)
	}
}

func TestMySQLSpeaksUTF8WhateverTheServerPrefers(t *testing.T) {
	l := newLake(t, databasetest.MariaDB(t)) // no other test runs meanwhile
	// The server does not run init_connect for an administrator.
	l.exec("CREATE TABLE t (s text) CHARACTER SET utf8mb4; INSERT INTO t VALUES ('é日本');" +
		"CREATE OR REPLACE USER plain IDENTIFIED BY '" + databasetest.Password + "'; GRANT ALL ON t TO plain; SET GLOBAL init_connect = 'SET NAMES latin1'")
	defer l.exec("SET GLOBAL init_connect = ''")
	l.URL = strings.Replace(l.URL, "usql:", "plain:", 1)
	l.mustRun(`@t = EXTRACT s string FROM "t" READING; OUTPUT (SELECT s + "!" AS s FROM @t) TO "t" REPLACING;`)
	l.expect("the text", l.query("SELECT s FROM t"), "é日本!")
}

func TestMySQLRefusesOptionsThatItsDriverWouldMishandle(t *testing.T) {
	l := newLake(t, databasetest.MariaDB(t))
	address := l.URL
	for _, options := range []string{"?strict=true", "?tls=true;timeout=5s", "?tls=true%"} {
		l.URL = address + options
		_, err := l.run(t.Context(), `OUTPUT (SELECT * FROM (VALUES (1)) AS v(n)) TO "t" REPLACING;`)
		if err == nil || !strings.Contains(err.Error(), "check the options after ?") {
			t.Errorf("%s gave: %v", options, err)
		}
	}
}
