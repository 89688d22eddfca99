package catalog_test

import (
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/usql/usql/runtime/internal/catalog/catalogtest"
)

func TestFailedScriptChangesNothing(t *testing.T) {
	l := catalogtest.New(t, options, twoTables)
	before := l.State()
	_, err := l.TryIn(l.Open(), `@t = SELECT n FROM T; TRUNCATE TABLE T; INSERT INTO T VALUES (9); DROP DATABASE D;
		INSERT INTO U SELECT 1 / (n - 2) AS n FROM @t;`)
	if err == nil || !slices.Equal(l.State(), before) {
		t.Errorf("the error %v left %q", err, l.State())
	}
	l.Want("SELECT n FROM T", "1 2")
}

func TestScriptThatNamesNoObjectLeavesTheCatalogAlone(t *testing.T) {
	const query = "SELECT * FROM (VALUES (1)) AS v(n)"
	l := catalogtest.New(t, options, twoTables)
	for _, name := range l.State() {
		l.Check(os.WriteFile(filepath.Join(l.Root, name), nil, 0o666))
	}
	l.Want(query, "1")
	l.Check(os.RemoveAll(filepath.Join(l.Root, ".usql")))
	if l.Want(query, "1"); l.State() != nil {
		t.Errorf("it left %q", l.State())
	}
}

func TestReadingWritesNothingInTheCatalog(t *testing.T) {
	l := catalogtest.New(t, options, twoTables)
	allow := func(mode fs.FileMode) {
		l.Check(filepath.WalkDir(filepath.Join(l.Root, catalogtest.Folder), func(name string, _ fs.DirEntry, _ error) error {
			return os.Chmod(name, mode)
		}))
	}
	before := l.State()
	allow(0o555)
	defer allow(0o755)
	_, err := l.Compile(l.Open(), copyT+"DROP TABLE T; INSERT INTO U VALUES (1);")
	l.Check(err)
	if l.Want("SELECT n FROM T", "1 2"); !slices.Equal(l.State(), before) {
		t.Errorf("it left %q", l.State())
	}
}

func TestNamesNeverBecomePaths(t *testing.T) {
	const name = `[../Up].[a/B\].[Con: é%2F"]`
	l := catalogtest.New(t, options, `CREATE DATABASE [../Up]; USE DATABASE [../Up]; CREATE SCHEMA [a/B\];
		CREATE TABLE `+name+` (n int, s string, INDEX i CLUSTERED (n) PARTITIONED BY (s) DISTRIBUTED BY ROUND ROBIN);
		ALTER TABLE `+name+` ADD PARTITION ("../Up"), PARTITION ((string)null);
		INSERT INTO `+name+` VALUES (1, "../Up"), (2, null);`)
	l.Want("SELECT * FROM "+name, "1,../Up 2,")
	if state := strings.Join(l.State(), " "); strings.Contains(state, "Up") || strings.Contains(state, "Con") {
		t.Errorf("the files are %s", state)
	}
	l.Run("DROP DATABASE [../Up];")
	if l.WantTidy(); len(l.State()) != 1 {
		t.Errorf("DROP left %q", l.State())
	}
}

func TestColumnsMayBeNamedLikeSideColumns(t *testing.T) {
	l := catalogtest.New(t, options, `CREATE TABLE T (A string, [A$exact0] string, B decimal, [B$exact0] int, [B$$exact0] int);
		INSERT INTO T VALUES ("a", "b", 1.0m, 1, 2), ("c", "d", 1.00m, 3, 4);`)
	l.Want("SELECT * FROM T", "a,b,1.0,1,2 c,d,1.00,3,4")
}

func TestEmptyInsertLeavesNoFile(t *testing.T) {
	l := catalogtest.New(t, options, "CREATE TABLE T (n int); INSERT INTO T SELECT * FROM (VALUES (1)) AS v(n) WHERE n > 1;")
	if l.WantTidy(); len(l.State()) != 1 {
		t.Errorf("it left %q", l.State())
	}
}

func TestOnePartitionIsReadAlone(t *testing.T) {
	l := catalogtest.New(t, options, `
		CREATE TABLE T (n int, part string, INDEX i CLUSTERED (n) PARTITIONED BY (part) DISTRIBUTED BY ROUND ROBIN);
		ALTER TABLE T ADD PARTITION ("a"), PARTITION ("b"), PARTITION ("c");
		INSERT INTO T VALUES (1, "a"), (2, "b"), (3, "c"), (4, "b");`)
	l.Run(`INSERT INTO T VALUES (5, "a"), (6, "b");`)
	for condition, want := range map[string]string{
		`part == "c"`: "3 from 1", `part == "b"`: "2 4 6 from 2", `part == "b" AND n > 4`: "6 from 1", `part == "d"`: " from 0",
	} {
		rows, result := l.Query("SELECT n FROM T WHERE " + condition)
		if got := fmt.Sprint(rows, " from ", result.Read.Files); got != want {
			t.Errorf("%s gives %s files, want %s", condition, got, want)
		}
	}
}

// The same rows are in a table with no index, whose files have no bounds.
func TestClusteredKeySkipsOnlyWhatItMay(t *testing.T) {
	for typeName, spell := range map[string]string{
		"int?": "(int?)(%d - 20)", "ulong?": "(ulong?)(9223372036854775790UL + %d)", "double?": "(double?)(%d / 2.0 - 9)",
		"decimal?": "(decimal?)(%d * 0.10m)", "DateTime?": "(DateTime?)new DateTime(2024, 1, 1).AddTicks(%d)",
		"string": `"é%02d"`, "Guid?": `(Guid?)new Guid("%02d000000-0000-0000-0000-000000000000")`,
	} {
		t.Run(typeName, func(t *testing.T) {
			t.Parallel()
			random, item := rand.New(rand.NewPCG(1, 2)), func(n int) string { return fmt.Sprintf(spell, n) }
			l := catalogtest.New(t, options, fmt.Sprintf(`CREATE TABLE Plain (k %s);
				CREATE TABLE Keyed (k %[1]s, INDEX i CLUSTERED (k DESC) DISTRIBUTED BY ROUND ROBIN);`, typeName))
			odd := "(" + typeName + ")null"
			for first := 0; first < 12; first += 3 {
				if typeName == "double?" && first > 0 {
					odd = "(double?)double.NaN"
				}
				l.Run(fmt.Sprintf(`@v = SELECT * FROM (VALUES (%s), (%s), (%s), (%s)) AS v(k);
					INSERT INTO Plain SELECT * FROM @v; INSERT INTO Keyed SELECT * FROM @v;`, odd, item(first+1), item(first+2), item(first)))
			}
			operators := []string{"==", "!=", "<", "<=", ">", ">="}
			if typeName == "string" || typeName == "Guid?" {
				operators = operators[:2]
			}
			for range 20 {
				condition := " WHERE k " + operators[random.IntN(len(operators))] + " " + item(random.IntN(13))
				want, _ := l.Query("SELECT k FROM Plain" + condition)
				l.Want("SELECT k FROM Keyed"+condition, want)
			}
			if _, result := l.Query("SELECT k FROM Keyed WHERE k == " + item(5)); result.Read.Files != 1 || result.Written.Rows != 1 {
				t.Errorf("%d rows came from %d files", result.Written.Rows, result.Read.Files)
			}
		})
	}
}

const smallInsert = "INSERT INTO T VALUES (1);"

func BenchmarkInsert(b *testing.B) {
	for _, earlier := range []int{0, 2000} {
		b.Run(fmt.Sprint("after ", earlier), func(b *testing.B) {
			l := catalogtest.New(b, options, twoTables)
			root := l.Open()
			insert := func() {
				_, err := l.TryIn(root, smallInsert)
				l.Check(err)
			}
			for range earlier {
				insert()
			}
			for b.Loop() {
				insert()
			}
		})
	}
}

func BenchmarkSmallScript(b *testing.B) {
	for _, objects := range []int{0, 5000} {
		b.Run(fmt.Sprint(objects, " objects"), func(b *testing.B) {
			var script strings.Builder
			for i := range objects {
				fmt.Fprintf(&script, "CREATE TABLE T%d (a int, b string, c DateTime?, d decimal, INDEX i CLUSTERED (a) DISTRIBUTED BY HASH (a));\n", i)
			}
			l := catalogtest.New(b, options, script.String()+twoTables)
			root := l.Open()
			for b.Loop() {
				_, err := l.TryIn(root, copyT)
				l.Check(err)
			}
		})
	}
}

func BenchmarkAggregate(b *testing.B) {
	l := catalogtest.New(b, options, `
		@rows = SELECT "shop " + n % 50 AS shop, n % 7 AS units, (n % 9973) * 0.01m AS price
			FROM (VALUES (1)) AS v(one) CROSS APPLY EXPLODE(Enumerable.Range(0, 2000000)) AS e(n);
		CREATE TABLE Sales AS SELECT * FROM @rows;
		OUTPUT @rows TO "/sales.parquet" USING Outputters.Parquet();`)
	for _, source := range []struct{ name, rows string }{
		{"table", "Sales"},
		{"Parquet file", `(EXTRACT shop string, units int, price decimal FROM "/sales.parquet" USING Extractors.Parquet())`},
	} {
		b.Run(source.name, func(b *testing.B) {
			for b.Loop() {
				l.Query("SELECT shop, SUM(units) AS units, SUM(price) AS price FROM " + source.rows + " AS s GROUP BY shop")
			}
		})
	}
}
