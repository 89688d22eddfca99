package database_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/url"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/usql/usql/lang/diag"
	"github.com/usql/usql/lang/types"
	"github.com/usql/usql/runtime/cluster"
	"github.com/usql/usql/runtime/cluster/clustertest"
	"github.com/usql/usql/runtime/database"
	"github.com/usql/usql/runtime/database/databasetest"
	"github.com/usql/usql/runtime/engine"
	"github.com/usql/usql/runtime/format"
)

// stagingLake has numbers for several tasks, and a cluster whose driver is watched.
type stagingLake struct {
	*lake
	cluster  *clustertest.Cluster
	warnings []string
}

func newStagingLake(t *testing.T, db databasetest.Database) *stagingLake {
	l := &stagingLake{lake: newLake(t, db)}
	l.numbers(20_000, "")
	l.cluster, l.options.Warn = l.useCluster(), func(d *diag.Diagnostic) { l.warnings = append(l.warnings, d.Message) }
	l.watchDriver()
	return l
}

func eachServer(t *testing.T, test func(*testing.T, *stagingLake)) {
	for _, kind := range []string{"postgres", "mariadb"} {
		t.Run(kind, func(t *testing.T) { test(t, newStagingLake(t, databases[kind](t))) })
	}
}

func (l *stagingLake) stagingTables() []string {
	here := "DATABASE()"
	if strings.HasPrefix(l.URL, "postgres") {
		here = "current_schema()"
	}
	return strings.Fields(l.query("SELECT table_name FROM information_schema.tables WHERE table_name LIKE 'usql%' AND table_schema = " + here))
}

// afterStaging calls do once tasks have filled their tables, before the driver takes the rows.
func (l *stagingLake) afterStaging(do func(tables []string)) {
	l.cluster.Watch = func(cluster.Wave, []int) {
		if tables := l.stagingTables(); len(tables) > 1 {
			do(tables)
		}
	}
}

const loadNumbers = readNumbers + `OUTPUT @n TO "t" APPENDING;`

// expectLoad loads the numbers, and checks who did and with what warning.
func (l *stagingLake) expectLoad(byDriver bool, warning string) {
	l.t.Helper()
	l.mustRun(loadNumbers)
	l.expect("the load", l.query("SELECT COUNT(*), COUNT(DISTINCT n) FROM t"), "20000,20000")
	if all := strings.Join(l.warnings, "\n"); l.driverMoved.Load() != byDriver || !strings.Contains(all, warning) || (all == "") != (warning == "") {
		l.t.Errorf("the driver moved rows: %v, with the warnings %q", l.driverMoved.Load(), l.warnings)
	}
	l.expect("the staging tables", strings.Join(l.stagingTables(), " "), "")
}

func TestTasksLoadInOrderAndTheDriverCommits(t *testing.T) {
	eachServer(t, func(t *testing.T, l *stagingLake) {
		l.exec("CREATE TABLE t (id SERIAL, n integer, s text); INSERT INTO t (n) VALUES (-1)")
		filled := 0
		l.afterStaging(func(tables []string) {
			filled = len(tables) - 1 // but for the driver's trial
			l.expect("the table before the commit", l.query("SELECT n FROM t"), "-1")
		})
		l.mustRun(readNumbers + `OUTPUT @n TO "t" ORDER BY n DESC REPLACING;`)
		l.expect("rows out of order", l.query("SELECT COUNT(*), SUM(CASE WHEN n + place = 20000 THEN 0 ELSE 1 END) FROM (SELECT n, ROW_NUMBER() OVER (ORDER BY id) AS place FROM t) AS r"), "20000,0")
		if filled <= l.cluster.Capacity.Connections || l.driverMoved.Load() || len(l.stagingTables()) > 0 {
			t.Errorf("%d attempts staged rows, the driver moved some: %v, and %v stay", filled, l.driverMoved.Load(), l.stagingTables())
		}
	})
}

func TestStagedAndSmallOutputsShareANewTable(t *testing.T) {
	eachServer(t, func(t *testing.T, l *stagingLake) {
		const small = `OUTPUT (SELECT * FROM (VALUES (-1, "one")) AS v(n, s)) TO "t" APPENDING;`
		for _, script := range []string{small + loadNumbers, loadNumbers + small} {
			l.mustRun(script + `OUTPUT (SELECT n + 20000 AS N FROM @n) TO "T" APPENDING;`)
			l.expect("the load", l.query("SELECT COUNT(*), COUNT(DISTINCT n), COUNT(s) FROM t")+strings.Join(l.stagingTables(), " "), "40001,40001,20001")
			l.exec("DROP TABLE t")
		}
	})
}

func TestAFailedJobLeavesNoStagingTable(t *testing.T) {
	eachServer(t, func(t *testing.T, l *stagingLake) {
		l.exec("CREATE TABLE t (n integer PRIMARY KEY, s text); INSERT INTO t (n) VALUES (19999)")
		if _, err := l.run(t.Context(), loadNumbers); err == nil || !strings.Contains(err.Error(), "19999") {
			t.Errorf("it ended with %v", err)
		}
		ctx, cancel := context.WithCancel(t.Context())
		defer cancel()
		l.afterStaging(func([]string) { cancel() })
		if _, err := l.run(ctx, readNumbers+`OUTPUT @n TO "t" REPLACING;`); !errors.Is(err, context.Canceled) {
			t.Errorf("it ended with %v", err)
		}
		l.expect("the table", l.query("SELECT n FROM t")+strings.Join(l.stagingTables(), " "), "19999")
	})
}

func TestLostStagedRowsFailTheJob(t *testing.T) {
	eachServer(t, func(t *testing.T, l *stagingLake) {
		l.afterStaging(func(tables []string) {
			for _, table := range tables {
				l.exec("DELETE FROM " + table + " WHERE n = 12345")
			}
		})
		if _, err := l.run(t.Context(), loadNumbers); err == nil || !strings.Contains(err.Error(), "run the script again") {
			t.Errorf("it ended with %v", err)
		}
	})
}

func TestOnlyForgottenStagingTablesAreSwept(t *testing.T) {
	eachServer(t, func(t *testing.T, l *stagingLake) {
		running := fmt.Sprintf("usql_staging_%d_abcdefghijkl_abcdefghijkl", time.Now().Add(-time.Hour).Unix())
		for _, name := range []string{"usql_staging_1000000000_abcdefghijkl_trial", running, "usql_staging_2024_q1_sales"} {
			l.exec("CREATE TABLE " + name + " (n integer)")
		}
		l.mustRun(loadNumbers)
		if left := strings.Join(l.stagingTables(), " "); len(l.stagingTables()) != 2 || strings.Contains(left, "trial") {
			t.Errorf("these are left: %s", left)
		}
	})
}

func TestTheDriverLoadsWhatTasksMayNot(t *testing.T) {
	for name, restrict := range map[string]func(*cluster.Capacity){
		"no connections":              func(c *cluster.Capacity) { c.Connections = 0 },
		"loopback for other machines": func(c *cluster.Capacity) { c.Local = false },
	} {
		t.Run(name, func(t *testing.T) {
			eachServer(t, func(t *testing.T, l *stagingLake) {
				restrict(&l.cluster.Capacity)
				l.cluster.Watch = func(wave cluster.Wave, _ []int) {
					if strings.Contains(string(wave.Spec), databasetest.Password) {
						t.Error("a task got the password")
					}
				}
				l.expectLoad(true, "")
			})
		})
	}
}

func TestTheDriverStandsInForTasksThatCannotConnect(t *testing.T) {
	eachServer(t, func(t *testing.T, l *stagingLake) {
		l.misleadTasks()
		l.expectLoad(true, `the executors cannot move them: cannot open the connection "db"`)
		l.mustRun(`@t = EXTRACT n int FROM "t" READING; OUTPUT (SELECT COUNT(*) AS c FROM @t) TO "u" APPENDING;`)
		if l.expect("the count", l.query("SELECT c FROM u"), "20000"); len(l.warnings) != 2 {
			t.Errorf("the warnings are %q", l.warnings)
		}
	})
}

func (l *stagingLake) misleadTasks() {
	options := engine.Options{Extractors: misled(l.options.Extractors), Outputters: misled(l.options.Outputters)}
	l.cluster.Task = func(ctx context.Context, in io.Reader, out io.Writer) error {
		return engine.RunTask(ctx, engine.TaskHost{Options: func([]byte) (engine.Options, error) { return options, nil }}, in, out)
	}
}

// misled returns formats that connect with a wrong password.
func misled[T any](factories []format.Factory[T]) (own []format.Factory[T]) {
	for _, factory := range factories {
		create := factory.New
		factory.New = func(columns []format.Column, options format.Options) (T, error) {
			given := options.Connections
			options.Connections = func(name string) (string, error) {
				address, err := given(name)
				return strings.ReplaceAll(address, databasetest.Password, "wrong"), err
			}
			return create(columns, options)
		}
		own = append(own, factory)
	}
	return own
}

// useNewUser has scripts connect as a user whom some statements set up, in which WHO stands for its name.
func (l *stagingLake) useNewUser(statements string) {
	address, err := url.Parse(l.URL)
	check(l.t, err)
	user := "loader_" + strings.TrimPrefix(address.Path, "/")
	l.exec(strings.ReplaceAll(map[string]string{"postgres": "CREATE USER WHO PASSWORD 'p';", "mysql": "CREATE USER WHO IDENTIFIED BY 'p';"}[address.Scheme]+statements, "WHO", user))
	address.User = url.UserPassword(user, "p")
	l.URL = address.String()
}

func TestTheDriverLoadsForAUserWhoMayNotStage(t *testing.T) {
	for _, c := range []struct{ kind, rights string }{
		{"postgres", "REVOKE CREATE ON SCHEMA public FROM PUBLIC"},
		{"mariadb", "GRANT SELECT, INSERT, DROP ON * TO WHO"},
		{"mariadb", "GRANT SELECT, INSERT, CREATE ON * TO WHO"},
		{"mariadb", "GRANT SELECT, CREATE, DROP ON * TO WHO"},
		{"mariadb", "GRANT INSERT, CREATE, DROP ON * TO WHO"},
	} {
		t.Run(c.rights, func(t *testing.T) {
			l := newStagingLake(t, databases[c.kind](t))
			l.useNewUser("CREATE TABLE t (n integer, s text); GRANT INSERT ON t TO WHO;" + c.rights)
			l.expectLoad(true, "denied")
		})
	}
}

func TestPostgresRowSecurityRefusesALoadOfAnySize(t *testing.T) {
	l := newStagingLake(t, databasetest.Postgres(t))
	l.useNewUser(`CREATE TABLE t (n integer, s text); ALTER TABLE t ENABLE ROW LEVEL SECURITY; CREATE POLICY p ON t USING (true);
		GRANT INSERT ON t TO WHO; GRANT CREATE ON SCHEMA public TO WHO`)
	if _, err := l.run(t.Context(), loadNumbers); err == nil || !strings.Contains(err.Error(), "row-level security") {
		t.Errorf("it ended with %v", err)
	}
}

// PostgreSQL starts the scan of a table over a quarter of its buffers where it believes that another is.
func TestPostgresMovesALargeStagingTableFromItsStart(t *testing.T) {
	l := newStagingLake(t, databasetest.Postgres(t))
	l.cluster.Capacity.Connections, l.cluster.Capacity.TaskBytes = 1, 16<<20
	l.exec("CREATE TABLE t (id SERIAL, n integer, s text)")
	l.afterStaging(func(tables []string) {
		for _, table := range tables {
			l.query("SELECT n FROM " + table + " OFFSET 10000 LIMIT 1")
		}
	})
	l.mustRun(readNumbers + `OUTPUT (SELECT n, s.PadRight(1900) AS s FROM @n) TO "t" APPENDING;`)
	l.expect("the rows in their places", l.query("SELECT COUNT(*) FROM t WHERE id = n + 1"), "20000")
}

func TestAnAttemptThatOutlivesItsRunLeavesNoTable(t *testing.T) {
	eachServer(t, func(t *testing.T, l *stagingLake) {
		ctx, options := t.Context(), format.Options{Connections: l.options.Connections, Args: map[string]any{"connection": "db"}}
		connection, err := database.Need(options)
		check(t, err)
		columns := []format.Column{{Name: "n", Type: types.Int}}
		driver, task := &database.Output{Connection: connection, Columns: columns}, &database.Output{Connection: connection, Columns: columns}
		var run, attempt format.Transaction
		plan, err := driver.PlanStaging(ctx, format.Target{Name: "t", Transaction: &run})
		check(t, errors.Join(err, run.Close(nil)))

		_, err = task.Stage(plan)
		check(t, err)
		rows, err := task.Open(ctx, format.Target{Name: "t", Alone: true, Transaction: &attempt})
		check(t, err)
		if err = errors.Join(rows.Close(), attempt.Prepare(ctx)); err == nil {
			err = attempt.Commit(ctx)
		}
		if err = attempt.Close(err); err == nil || len(l.stagingTables()) > 0 {
			t.Errorf("it ended with %v, and %v stay", err, l.stagingTables())
		}
	})
}

func TestAStagingTableInUseHoldsUpNoOther(t *testing.T) {
	l := newStagingLake(t, databasetest.MariaDB(t))
	var released sync.WaitGroup
	l.afterStaging(func([]string) {
		listed := strings.Fields(l.query("SELECT table_name FROM information_schema.tables WHERE table_schema = DATABASE() AND table_name NOT LIKE '%trial'"))
		hung, err := l.DB.Begin()
		check(t, err)
		_, err = hung.Exec("SELECT COUNT(*) FROM " + listed[0])
		check(t, err)
		released.Go(func() {
			for left := 2; left > 1 && t.Context().Err() == nil; time.Sleep(20 * time.Millisecond) {
				_ = l.DB.QueryRow("SELECT COUNT(*) FROM information_schema.tables WHERE table_schema = DATABASE() AND table_name LIKE 'usql%'").Scan(&left)
			}
			_ = hung.Rollback()
		})
	})
	t.Cleanup(released.Wait)
	l.expectLoad(false, "")
}

// relapsing is a cluster in which the tasks that connect run again, with a wrong password.
type relapsing struct {
	cluster.Session
	lake *stagingLake
}

func (r relapsing) Open(ctx context.Context, ticket []byte) (_ cluster.Session, err error) {
	r.Session, err = r.lake.cluster.Open(ctx, ticket)
	return r, err
}

func (r relapsing) Run(ctx context.Context, wave cluster.Wave, report func(cluster.Report)) error {
	if err := r.Session.Run(ctx, wave, report); err != nil || !strings.Contains(string(wave.Spec), databasetest.Password) {
		return err
	}
	task := r.lake.cluster.Task
	defer func() { r.lake.cluster.Task = task }()
	r.lake.misleadTasks()
	return r.Session.Run(ctx, wave, report)
}

func TestADuplicateThatCannotConnectChangesNothing(t *testing.T) {
	eachServer(t, func(t *testing.T, l *stagingLake) {
		l.options.Cluster = relapsing{lake: l}
		l.expectLoad(false, "")
		l.mustRun(`@t = EXTRACT n int FROM "t" READING; OUTPUT (SELECT COUNT(*) AS c FROM @t) SHOWN;`)
		l.step("shown\n20000")
	})
}

func TestTasksReadASourceThatNamesItsDatabase(t *testing.T) {
	eachServer(t, func(t *testing.T, l *stagingLake) {
		address, err := url.Parse(l.URL)
		check(t, err)
		l.mustRun(`CREATE DATA SOURCE ds FROM SQLSERVER WITH (CREDENTIAL = db, PROVIDER_STRING = "Database=` + address.Path[1:] + `");
			OUTPUT (SELECT * FROM EXTERNAL ds EXECUTE "SELECT 7 AS n" AS q) SHOWN;`)
		if l.step("shown\n7"); l.driverMoved.Load() {
			t.Error("the driver moved the rows")
		}
	})
}

func TestTasksGetTheDriversDemandsOfAServer(t *testing.T) {
	t.Setenv("PGSSLMODE", "require")
	t.Setenv("PGCHANNELBINDING", "require")
	for query, want := range map[string]string{"": "[require] [require]", "sslmode=verify-full": "[verify-full] [require]"} {
		c, err := database.Find(func(string) (string, error) { return "postgres://u:p@db.example.com/d?" + query, nil }, "db")
		check(t, err)
		_, given := c.Access(true)
		address, err := url.Parse(given)
		check(t, err)
		if got := fmt.Sprint(address.Query()["sslmode"], address.Query()["channel_binding"]); got != want {
			t.Errorf("with %q a task gets %s, want %s", query, got, want)
		}
	}
}

func TestPostgresRulesAreIgnoredAsOnOneMachine(t *testing.T) {
	l := newStagingLake(t, databasetest.Postgres(t))
	l.exec("CREATE TABLE t (n integer, s text); CREATE RULE r AS ON INSERT TO t DO INSTEAD NOTHING")
	l.expectLoad(true, "has rules")
}

func TestPostgresStagesForIdentitiesAndForwardReferences(t *testing.T) {
	l := newStagingLake(t, databasetest.Postgres(t))
	l.exec("CREATE TABLE t (n integer GENERATED ALWAYS AS IDENTITY PRIMARY KEY, parent integer REFERENCES t)")
	l.afterStaging(func(tables []string) {
		l.expect("the hidden tables", l.query("SELECT COUNT(*) FROM pg_tables WHERE rowsecurity"), fmt.Sprint(len(tables)))
	})
	l.mustRun(readNumbers + `OUTPUT (SELECT n, 19999 AS parent FROM @n) TO "t" APPENDING;`)
	if l.expect("the load", l.query("SELECT COUNT(*), MIN(n) FROM t"), "20000,0"); l.driverMoved.Load() {
		t.Error("the driver moved the rows")
	}
}

func TestTasksGetWhatTheDriversVariablesFillIn(t *testing.T) {
	db := databasetest.Postgres(t)
	_, err := db.DB.Exec(`CREATE SCHEMA "a b"; CREATE TABLE "a b".t (n integer)`)
	check(t, err)
	full, err := url.Parse(db.URL)
	check(t, err)
	variables := map[string]string{
		"PGHOST": full.Hostname(), "PGPORT": full.Port(), "PGUSER": full.User.Username(), "PGPASSWORD": databasetest.Password,
		"PGDATABASE": full.Path[1:], "PGOPTIONS": `-c search_path="a\ b"`,
	}
	for name, value := range variables {
		t.Setenv(name, value)
	}
	find := func(address string) *database.Connection {
		c, err := database.Find(func(string) (string, error) { return address, nil }, "db")
		check(t, err)
		return c
	}
	_, address := find("postgres:///").Access(false)
	for name := range variables {
		t.Setenv(name, "")
	}
	if columns, err := (&database.Input{Connection: find(address)}).Describe(t.Context(), "t"); err != nil || len(columns) != 1 {
		t.Errorf("a task finds %v, %v", columns, err)
	}
}

func TestOnlyServersElsewhereHaveAnAddressForOtherMachines(t *testing.T) {
	t.Setenv("PGHOST", "")
	for address, reachable := range map[string]bool{
		"postgres://u:p@db.example.com/d": true, "postgres://u:p@db.example.com:1,127.0.0.1:2/d": false, "postgres:///d": false,
		"mysql://u:p@db.example.com/d": true, "mysql://u:p@/d": false, "mysql://u:p@db.example.com/d?socket=/s": false,
		"sqlserver://u:p@db.example.com": true, "sqlserver://u:p@localhost": false, "sqlite:a.db": false,
	} {
		c, err := database.Find(func(string) (string, error) { return address, nil }, "db")
		check(t, err)
		if _, given := c.Access(true); (given != "") != reachable {
			t.Errorf("%s is %q elsewhere", address, given)
		}
	}
}
