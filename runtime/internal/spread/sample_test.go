package spread_test

import (
	"fmt"
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"

	"github.com/usql/usql/runtime/engine"
)

func TestSamples(t *testing.T) {
	const others = `(SELECT k + 9000 AS k, s AS t FROM @r WHERE id % 3 == 0) AS b ON a.k == b.k`
	queries := map[string]string{
		"group":   "SELECT k, COUNT(*) AS n FROM @r GROUP BY k",
		"sort":    "SELECT s FROM @r ORDER BY s FETCH 30000 ROWS",
		"window":  "SELECT k, ROW_NUMBER() OVER (PARTITION BY s ORDER BY k) AS n FROM @r",
		"union":   "SELECT DISTINCT k FROM @r UNION ALL SELECT k FROM @r UNION ALL SELECT k FROM @r",
		"explode": "SELECT c FROM (SELECT DISTINCT s FROM @r) AS d CROSS APPLY EXPLODE(new SQL.ARRAY<char>((s + s + s).ToCharArray())) AS e(c)",
		"semi":    "SELECT id FROM @r AS a LEFT SEMIJOIN " + others,
		"anti":    "SELECT id FROM (SELECT k + 9000 AS k FROM @r) AS b RIGHT ANTISEMIJOIN @r AS a ON a.k == b.k",
		"full":    "SELECT id, t FROM @r AS a FULL JOIN " + others,
		"inner":   "SELECT id, t FROM @r AS a JOIN " + others,
	}
	input := rows(40_000, anyKey)
	for name, query := range queries {
		t.Run(name, func(t *testing.T) {
			l, script := newLake(t, map[string]string{"in.csv": input}), readRows+"@q = "+query+";"
			l.same(script + "@o = SELECT * FROM @q SAMPLE ANY (2500);" + writeOut)
			l.same(script + "@o = SELECT * FROM @q SAMPLE UNIFORM (0.1);" + writeOut)
			// Two samples in a row keep a quarter only if they are independent.
			share := l.same(script + `@half = SELECT * FROM @q SAMPLE UNIFORM (0.5); @quarter = SELECT * FROM @half SAMPLE UNIFORM (0.5);
				@all = SELECT 0.0 AS kept, 1.0 AS given FROM @q UNION ALL SELECT 1.0 AS kept, 0.0 AS given FROM @quarter;
				@o = SELECT SUM(kept) / SUM(given) AS share FROM @all; OUTPUT @o TO "/out" USING Outputters.Csv();`)
			if kept, _ := strconv.ParseFloat(strings.TrimSpace(share), 64); kept < 0.235 || kept > 0.265 {
				t.Errorf("the share that was kept is %s", share)
			}
		})
	}
}

// The counts and sums are those that the first version with Spark gave, since a sample repeats from run to run.
func TestSamplesOfTablesKeepTheirRows(t *testing.T) {
	const sample = " SAMPLE UNIFORM (0.01);"
	input := lines(60_000, func(i int, _ *rand.Rand) string { return fmt.Sprintf("%d,%d,text %d", i, i%5003, i%997) })
	readAgain := strings.Replace(readRows, "@r", "@q", 1)
	for name, c := range map[string]struct{ before, script, want string }{
		"one":    {"", "@s = SELECT id FROM @r" + sample, "581,17595458"},
		"shared": {"", "@s = SELECT id FROM @r WHERE k > 7" + sample + `OUTPUT @r TO "/copy" USING Outputters.Csv();`, "581,17601874"},
		"union":  {"", readAgain + "@u = SELECT id FROM @r UNION ALL SELECT id FROM @q; @s = SELECT id FROM @u" + sample, "1296,39544389"},
		"strata": {
			"", readAgain + "@a = SELECT id FROM @r" + sample + "@b = SELECT id FROM @q" + sample + "@s = SELECT id FROM @a UNION ALL SELECT id FROM @b;",
			"1215,35462176",
		},
		"large row groups": {
			`OUTPUT (SELECT i * 1000 + id AS id FROM @r CROSS JOIN (VALUES (0), (100), (200), (300), (400), (500), (600)) AS v(i))
				TO "/a.parquet" USING Outputters.Parquet(rowGroupRows: 500000);`,
			`@p = EXTRACT id int FROM "/a.parquet" USING Extractors.Parquet(); @s = SELECT id FROM @p` + sample, "4234,1362545306",
		},
	} {
		t.Run(name, func(t *testing.T) {
			l := newLake(t, map[string]string{"in.csv": input})
			if c.before != "" {
				l.prepare(readRows + c.before)
			}
			got := l.same(readRows + c.script + `@o = SELECT COUNT(*) AS n, SUM(id) AS total FROM @s; OUTPUT @o TO "/out" USING Outputters.Csv();`)
			if strings.TrimSpace(got) != c.want {
				t.Errorf("got %s, want %s", got, c.want)
			}
		})
	}
}

// prepare runs a script on one machine.
func (l *lake) prepare(script string) {
	_, _, err := l.run(l.Context(), script, local)
	check(err)
}

// A task must know how many splits one machine makes of the files before its own.
func TestSamplesOfSeveralFiles(t *testing.T) {
	input := lines(30_000, func(i int, random *rand.Rand) string {
		return fmt.Sprintf("%d,%d,%x%x", i, i%3, random.Uint64(), random.Uint64())
	})
	for name, c := range map[string]struct{ path, write, read string }{
		"compressed": {"{k}.csv.gz", "Csv()", "Csv()"},
		"decoded":    {"{k}.csv", "Csv(encoding: Encoding.Unicode)", "Csv(encoding: Encoding.Unicode)"},
		"json":       {"{k}.json.zst", "Json()", "Json()"},
		"avro":       {"{k}.avro", "Avro()", "Avro()"},
		"skipped":    {"{k}.parquet", "Parquet(rowGroupRows: 4000)", "Parquet()"},
	} {
		t.Run(name, func(t *testing.T) {
			l := newLake(t, map[string]string{"in.csv": input})
			l.prepare(readRows + fmt.Sprintf(`@w = SELECT id, s + s.ToUpper() AS s, id / 10000 AS k FROM @r; OUTPUT @w TO "/set/%s" USING Outputters.%s;`, c.path, c.write))
			read := fmt.Sprintf(`@f = EXTRACT id int, s string FROM "/set/%s" USING Extractors.%s;`, strings.Replace(c.path, "k}", "*}", 1), c.read)
			l.same(read + "@o = SELECT id FROM @f WHERE id > 15000 SAMPLE UNIFORM (0.1);" + writeOut)
			l.same(readRows + read + `@u = SELECT id FROM @f UNION ALL SELECT * FROM (VALUES (1), (2)) AS v(id) UNION ALL SELECT id FROM @r;
				@o = SELECT id FROM @u SAMPLE UNIFORM (0.1);` + writeOut)
		})
	}
}

func TestSamplesOfASharedRowset(t *testing.T) {
	l := newLake(t, map[string]string{"in.csv": rows(60_000, anyKey)})
	l.same(readRows + `@f = SELECT * FROM @r WHERE k % 3 > 0 SAMPLE UNIFORM (0.9);
		@a = SELECT id FROM @f WHERE id > 20000 SAMPLE UNIFORM (0.1); @b = SELECT id FROM @f SAMPLE UNIFORM (0.1);
		@o = SELECT MAX(id) AS id FROM @r GROUP BY s UNION ALL SELECT id FROM @a UNION ALL SELECT id FROM @b;` + writeOut)
	l.same(readRows + `@g = SELECT id, Guid.NewGuid() AS g FROM @r; @a = SELECT id FROM @g SAMPLE UNIFORM (0.1);
		@o = SELECT COUNT(DISTINCT g) AS id FROM @g UNION ALL SELECT (long?) id AS id FROM @a;` + writeOut)
}

// A join that spills gives its rows in another order.
func TestASampleOfElementsIgnoresSpills(t *testing.T) {
	const script = readRows + `@o = SELECT a.id, c FROM @r AS a JOIN @r AS b ON a.id == b.id
		CROSS APPLY EXPLODE(new SQL.ARRAY<int>{1, 1, 2, b.k}) AS e(c) SAMPLE UNIFORM (0.1);
		OUTPUT @o TO "/out" ORDER BY id, c USING Outputters.Csv();`
	l := newLake(t, map[string]string{"in.csv": rows(40_000, anyKey)})
	want := l.same(script)
	got, _, err := l.run(t.Context(), script, func(o *engine.Options) { o.Stress.ForceSpill = true })
	if err != nil || got != want {
		t.Errorf("%d bytes, and %d without spills: %v", len(got), len(want), err)
	}
	// Equal elements of one row are drawn apart, so about 7,200 rows give just one of their two, and 400 both.
	ones := map[string]int{}
	for line := range strings.Lines(want) {
		if strings.HasSuffix(strings.TrimSpace(line), ",1") {
			ones[line]++
		}
	}
	if len(ones) < 7200 || len(ones) > 8000 {
		t.Errorf("%d rows gave a 1", len(ones))
	}
}

// Each link reads the one before it twice.
func TestASampleOfALongChain(t *testing.T) {
	const link = "@r = SELECT * FROM @r WHERE id % 2 == 0 UNION ALL SELECT * FROM @r WHERE id % 2 != 0;"
	l := newLake(t, map[string]string{"in.csv": rows(2000, anyKey)})
	got, _, err := l.run(t.Context(), readRows+strings.Repeat(link, 60)+"@o = SELECT id FROM @r SAMPLE UNIFORM (0.5);"+writeOut, local)
	if kept := strings.Count(got, "\n"); err != nil || kept < 900 || kept > 1100 {
		t.Errorf("%d rows were kept: %v", kept, err)
	}
}
