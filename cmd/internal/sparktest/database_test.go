package sparktest

import (
	"bytes"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"testing"

	sqlextractors "github.com/usql/usql/extractors/sql"
	sqloutputters "github.com/usql/usql/outputters/sql"
	"github.com/usql/usql/runtime/cluster"
	"github.com/usql/usql/runtime/database/databasetest"
	"github.com/usql/usql/runtime/engine"
	"github.com/usql/usql/runtime/storage"
)

// One attempt commits its staging table and then hangs, so that a duplicate stages the same rows.
func TestExecutorsReadAndLoadADatabase(t *testing.T) {
	useSpark(t)
	db := databasetest.Postgres(t)
	must(db.DB.Exec("CREATE TABLE t AS SELECT n FROM generate_series(1, 5000) AS n"))
	count := func(query string) (n int) {
		check(db.DB.QueryRow(query).Scan(&n))
		return n
	}
	const stagingTables = "SELECT COUNT(*) FROM pg_tables WHERE tablename LIKE 'usql%'"
	stall, connected, staged := filepath.Join(shared.folder, "stall"), 0, 0
	defer os.Remove(stall)
	options := engine.Options{
		Extractors: sqlextractors.Factories(), Outputters: sqloutputters.Factories(), TaskSettings: []byte("{}"),
		Connections: func(string) (string, error) { return db.URL, nil },
		Cluster: meddler{
			before: func(wave cluster.Wave) {
				if bytes.Contains(wave.Spec, []byte(databasetest.Password)) {
					if connected += len(wave.Tasks); len(wave.Tasks) > 1 {
						check(os.WriteFile(stall, nil, 0o666))
					}
				}
			},
			see: func(cluster.Wave, cluster.Report) { staged = count(stagingTables + " AND tablename NOT LIKE '%trial'") },
		},
	}
	root := must(storage.Open(t.Context(), t.TempDir()))
	defer root.Close()
	script := engine.Script{Name: "a.usql", Text: []byte(`
@t = EXTRACT n int FROM "t" USING Extractors.Sql(connection: "db");
OUTPUT (SELECT n + 5000 AS n FROM @t) TO "t" ORDER BY n USING Outputters.Sql(connection: "db", mode: "append");`)}
	if _, err := must(engine.Compile(t.Context(), root, script, options)).Run(t.Context()); err != nil {
		t.Fatal(err)
	}
	got := fmt.Sprint(count("SELECT COUNT(*) FROM t"), count("SELECT COUNT(DISTINCT n) FROM t"), count(stagingTables), connected, staged)
	if want := "10000 10000 0 3 3"; got != want {
		t.Errorf("the rows, distinct rows, tables left, tasks that connected and attempts that staged are %s, want %s", got, want)
	}
	_ = filepath.WalkDir(shared.folder, func(name string, _ fs.DirEntry, _ error) error {
		if data, _ := os.ReadFile(name); bytes.Contains(data, []byte(databasetest.Password)) && !bytes.HasPrefix(data, []byte("\x7fELF")) { // Spark has copies of this program
			t.Errorf("%s has the database's password", name)
		}
		return nil
	})
}
