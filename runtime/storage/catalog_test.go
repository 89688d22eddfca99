package storage_test

import (
	"os"
	"os/exec"
	"slices"
	"strconv"
	"testing"

	parquetextractors "github.com/usql/usql/extractors/parquet"
	parquetoutputters "github.com/usql/usql/outputters/parquet"
	textoutputters "github.com/usql/usql/outputters/text"
	"github.com/usql/usql/runtime/engine"
	"github.com/usql/usql/runtime/internal/catalog/catalogtest"
	"github.com/usql/usql/runtime/storage"
)

var options = engine.Options{
	Extractors: parquetextractors.Factories(),
	Outputters: slices.Concat(parquetoutputters.Factories(), textoutputters.Factories()),
}

const oldScript = `
CREATE TABLE Grows (n int, part int, INDEX i CLUSTERED (n) PARTITIONED BY (part) DISTRIBUTED BY ROUND ROBIN);
ALTER TABLE Grows ADD PARTITION (1), PARTITION (2);
INSERT INTO Grows VALUES (1, 1);
CREATE TABLE Reloaded (n int); INSERT INTO Reloaded VALUES (2);
CREATE TABLE Gone (n int); INSERT INTO Gone VALUES (3);
@old = SELECT * FROM (VALUES (0)) AS v(n);
OUTPUT @old TO "/a.csv" USING Outputters.Csv();
OUTPUT @old TO "/b.csv" USING Outputters.Csv();`

const newScript = `
@gone = SELECT n FROM Gone;
INSERT INTO Grows VALUES (4, 1), (5, 2);
TRUNCATE TABLE Reloaded; INSERT INTO Reloaded VALUES (6);
DROP TABLE Gone;
CREATE TABLE Made (n int); INSERT INTO Made VALUES (7);
OUTPUT @gone TO "/a.csv" USING Outputters.Csv();
OUTPUT @gone TO "/b.csv" USING Outputters.Csv();`

// isNew checks that the tables and the outputs are all old or all new, with nothing left over.
func isNew(l catalogtest.Lake, n int32) bool {
	third, _ := l.Query(`SELECT name FROM usql.tables WHERE name IN ("Gone", "Made")`)
	rows, _ := l.Query("SELECT n FROM Grows UNION ALL SELECT n FROM Reloaded UNION ALL SELECT n FROM " + third)
	l.WantTidy()
	got := rows + ", " + l.Read("a.csv") + ", " + l.Read("b.csv")
	if got != "1 2 3, 0, 0" && got != "1 4 5 6 7, 3, 3" || l.Failed() {
		l.Fatalf("operation %d left %s", n, got)
	}
	return third == "Made"
}

func TestScriptFailsAtEveryOperation(t *testing.T) {
	t.Parallel()
	old, failures := catalogtest.New(t, options, catalogtest.Filler("Filler")+oldScript), 0
	for n, more := int32(1), true; more; n++ {
		l := old.Copy(t)
		root := l.Open()
		reached := storage.BreakAt(root, n, nil)
		_, err := l.TryIn(root, newScript)
		if isNew(l, n) != (err == nil) {
			t.Fatalf("operation %d: the result does not fit the error %v", n, err)
		}
		if more = reached(); err != nil {
			failures++
		}
	}
	if failures < 40 {
		t.Errorf("only %d runs failed", failures)
	}
}

func TestScriptIsKilledAtEveryOperation(t *testing.T) {
	const rootVariable, countVariable = "USQL_TEST_VICTIM", "USQL_TEST_KILL_AT"
	if folder := os.Getenv(rootVariable); folder != "" {
		dieAt(catalogtest.Lake{TB: t, Root: folder, Options: options}, os.Getenv(countVariable))
		return
	}
	t.Parallel()
	old, outcomes := catalogtest.New(t, options, catalogtest.Filler("Filler")+oldScript), map[bool]int{}
	for n := int32(1); ; n++ {
		l := old.Copy(t)
		victim := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^"+t.Name()+"$")
		victim.Env = append(os.Environ(), rootVariable+"="+l.Root, countVariable+"="+strconv.Itoa(int(n)))
		printed, err := victim.CombinedOutput()
		if err != nil && len(printed) > 0 {
			t.Fatalf("operation %d: %s", n, printed)
		}
		if outcomes[isNew(l, n)]++; err == nil {
			break
		}
	}
	if outcomes[false] < 20 || outcomes[true] < 20 {
		t.Errorf("%d kills left all old, and %d all new", outcomes[false], outcomes[true])
	}
}

func dieAt(l catalogtest.Lake, count string) {
	n, err := strconv.Atoi(count)
	l.Check(err)
	self, err := os.FindProcess(os.Getpid())
	l.Check(err)
	root := l.Open()
	storage.BreakAt(root, int32(n), func() {
		l.Check(self.Kill())
		select {}
	})
	_, err = l.TryIn(root, newScript)
	l.Check(err)
}
