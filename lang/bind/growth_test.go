package bind_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	outputters "github.com/usql/usql/outputters/text"
	"github.com/usql/usql/runtime/engine"
	"github.com/usql/usql/runtime/storage"
)

// chain repeats next after first. In the n-th copy, $n is n, $new is vn, and $old is the name before.
func chain(first, next string, length int) string {
	var text strings.Builder
	for n := 1; n <= length; n++ {
		text.WriteString(strings.NewReplacer("$new", fmt.Sprint("v", n), "$old", fmt.Sprint("v", n-1), "$n", strconv.Itoa(n)).Replace(next))
	}
	return first + text.String()
}

func TestLimitsOnGrowth(t *testing.T) {
	doubling := func(levels int) string {
		return chain("DECLARE @v0 Func<int, int> = x => x;", "DECLARE @$new Func<int, int> = x => @$old(x) + @$old(x);", levels)
	}
	stacking := "@r = SELECT * FROM (VALUES (1)) AS v(x);" + strings.Repeat("@r = @r;", 50_000)
	wide := "@r = SELECT 1 AS y FROM (VALUES (1)) AS v(x) HAVING 1 IN (" + strings.Repeat("SUM(x), ", 10_001) + "1);"
	branching := `DECLARE PROCEDURE @p(@n int) BEGIN IF @n > 0 THEN @p(@n - 1); @p(@n - 1); END; END; @p(40);`
	long := strings.Replace(branching, "BEGIN", "BEGIN"+strings.Repeat(" ", 1<<20), 1)
	columns := "@r = SELECT " + chain("x", ", x AS $new", 2000) + " FROM (VALUES (1)) AS v(x);"
	for _, script := range []string{
		doubling(40), stacking, wide, branching, long,
		chain("DECLARE @v0 = 1;", "DECLARE @$new = Tuple.Create(@$old, @$old);", 40),
		chain("DECLARE @f Func<int> = () => { var v0 = 1;", "var $new = new { a = $old, b = $old };", 40) + "return 1; };",
		chain("DECLARE @v0 = new string('a', 30000000);", `DECLARE @$new = @$old + "a";`, 1000),
		doubling(12) + chain("", "DECLARE @a$new = @v12;", 1000),
		columns + "@r = SELECT x FROM @r" + chain("", " CROSS JOIN (VALUES (1)) AS $new(y)", 5000) + ";",
		columns + "@r = SELECT x" + chain("", ", SUM(x) OVER (PARTITION BY $new) AS $new", 2000) + " FROM @r;",
	} {
		if err := scriptCompiler(t, nil)(script); err == nil || !strings.Contains(err.Error(), "more than") {
			t.Errorf("%.60s: got %v", script, err)
		}
	}
}

const (
	oneRow     = "@r = SELECT * FROM (VALUES (0)) AS v(a);"
	writeRows  = `OUTPUT @r TO "/r.csv" USING Outputters.Csv();`
	unionLink  = "@r = SELECT a + 1 AS a FROM @r UNION ALL SELECT * FROM (VALUES (0)) AS v(a);"
	joinedLink = "@r = SELECT r.a ?? v.a ?? 0 AS a FROM @r AS r FULL JOIN (VALUES (-$n)) AS v(a) ON r.a == v.a;"
)

func TestLongChainsKeepTheirRows(t *testing.T) {
	const length = 300
	for link, row := range map[string]func(i int) int{
		unionLink:  func(i int) int { return length - i },
		joinedLink: func(i int) int { return -i },
	} {
		folder := t.TempDir()
		root, err := storage.Open(t.Context(), folder)
		if err != nil {
			t.Fatal(err)
		}
		defer root.Close()
		script := engine.Script{Name: "test.usql", Text: []byte(chain(oneRow, link, length) + strings.Replace(writeRows, "USING", "ORDER BY a DESC USING", 1))}
		job, err := engine.Compile(t.Context(), root, script, engine.Options{Outputters: outputters.Factories()})
		if err == nil {
			_, err = job.Run(t.Context())
		}
		got, _ := os.ReadFile(filepath.Join(folder, "r.csv"))
		var want strings.Builder
		for i := range length + 1 {
			fmt.Fprintf(&want, "%d\r\n", row(i))
		}
		if string(got) != want.String() {
			t.Errorf("%s gives %q, %v", link, got, err)
		}
	}
}

// Each should take four times as long at four times the length.
func BenchmarkGeneratedScripts(b *testing.B) {
	for _, c := range [][4]string{
		{"unions", oneRow, unionLink, ""},
		{"joins", oneRow, joinedLink, ""},
		{"columns", oneRow + "@r = SELECT a", ", a + $n AS $new", " FROM @r;"},
		{"cases", oneRow + "@r = SELECT CASE", " WHEN a == $n THEN a * $n", " END AS a FROM @r;"},
		{"locals", oneRow + "@r = SELECT ((Func<int>)(() => { var v0 = a;", "var $new = $old + 1;", "return v0; }))() AS a FROM @r;"},
	} {
		for _, length := range []int{1000, 4000} {
			b.Run(fmt.Sprint(c[0], "/", length), func(b *testing.B) {
				compile, script := scriptCompiler(b, nil), chain(c[1], c[2], length)+c[3]+writeRows
				for b.Loop() {
					if err := compile(script); err != nil {
						b.Fatal(err)
					}
				}
			})
		}
	}
}

// Each statement is about one partition, of as many as there are statements.
func BenchmarkChangesByPartition(b *testing.B) {
	for _, c := range [][2]string{
		{"empty", "DELETE T WHERE p == $n;"},
		{"delete", "DELETE T WHERE p >= $n AND p < $n + 1 AND v == 0;"},
		{"update", "UPDATE T SET v = v + 1 WHERE p == $n;"},
		{"merge", "MERGE T USING (VALUES ($n)) AS s(k) ON p == $n AND v == k WHEN MATCHED THEN UPDATE SET v = 0;"},
	} {
		for _, length := range []int{250, 1000} {
			b.Run(fmt.Sprint(c[0], "/", length), func(b *testing.B) {
				for b.Loop() {
					b.StopTimer()
					run := scriptRunner(b, b.TempDir())
					run(chain("CREATE TABLE T (p int, v int) PARTITIONED BY (p);", "ALTER TABLE T ADD PARTITION ($n);", length)+
						chain("INSERT T VALUES (1, 0)", ", ($n, $n)", length)+";", engine.Stress{})
					b.StartTimer()
					run(chain("", c[1], length), engine.Stress{})
				}
			})
		}
	}
}
