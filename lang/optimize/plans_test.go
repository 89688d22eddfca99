package optimize_test

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/usql/usql/runtime/engine"
)

var update = flag.Bool("update", false, "rewrite the plans in testdata, to be read before they are committed")

// tables are the rowsets that every script in testdata can use.
const tables = `
@sales = EXTRACT id int, item int, shop int, amount decimal, note string FROM "/sales.csv" USING Extractors.Csv();
@items = EXTRACT item int, kind string FROM "/items.csv" USING Extractors.Csv();
@shops = EXTRACT shop int, town string FROM "/shops.csv" USING Extractors.Csv();
@logs = EXTRACT n int, day DateTime, host string FROM "/logs/{day:yyyy}-{day:MM}/{host}.csv" USING Extractors.Csv();
`

const output = `
OUTPUT @result TO "/result.csv" USING Outputters.Csv();`

func newShop(t testing.TB) *lake {
	return newLake(t, map[string]string{
		"sales.csv": strings.Repeat("1,2,3,4.5,a note\n", 5000),
		"items.csv": strings.Repeat("2,tool\n", 200), "shops.csv": strings.Repeat("3,Lyon\n", 20),
		"logs/2020-01/a.csv": "1\n", "logs/2020-01/b.csv": "2\n", "logs/2020-02/a.csv": "3\n", "logs/2021-01/a.csv": "4\n",
	})
}

// TestPlans reads files of examples. Each is a script that sets @result, a line
// of dashes, and the plan under its output; a line of equals signs ends it.
func TestPlans(t *testing.T) {
	const between, after = "\n----\n", "====\n"
	shop := newShop(t)
	files, err := filepath.Glob("testdata/*.txt")
	if len(files) == 0 {
		t.Fatal("there are no examples:", err)
	}
	for _, file := range files {
		text, err := os.ReadFile(file)
		shop.check(err)
		examples := strings.Split(string(text), after)
		for i, example := range examples {
			script, want, _ := strings.Cut(example, between)
			script = strings.TrimSuffix(script, "\n")
			got := strings.NewReplacer(" USING Extractors.Csv", "", ` TO "/result.csv" USING Outputters.Csv`, "").
				Replace(shop.explain(tables + script + output))
			if examples[i] = script + between + got; got != want && !*update {
				t.Errorf("%s:\n%s\ngot:\n%swant:\n%s", file, script, got, want)
			}
		}
		if *update {
			shop.check(os.WriteFile(file, []byte(strings.Join(examples, after)), 0o644))
		}
	}
}

// longScripts repeat a statement, with its number for %[1]d.
var longScripts = map[string]string{
	"filters":    `@result = SELECT * FROM @result WHERE n != %[1]d AND host != "x";`,
	"doubling":   `@result = SELECT n + n AS n, day, host + host AS host FROM @result WHERE host != "%[1]d";`,
	"diamonds":   `@result = SELECT * FROM @result WHERE host != "a%[1]d" UNION ALL SELECT * FROM @result WHERE n > %[1]d AND host != "b%[1]d";`,
	"self-joins": `@result = SELECT a.n, b.day, a.host FROM @result AS a JOIN @result AS b ON a.n == b.n WHERE a.n > %[1]d;`,
	"left joins": `@result = SELECT n, day, kind ?? host AS host FROM @result LEFT JOIN @items ON n + %[1]d == item;`,
	"joins":      `@result = SELECT n, day, host FROM @result JOIN @items ON n == item WHERE kind != "%[1]d";`,
	"windows":    `@result = SELECT (int)RANK() OVER (PARTITION BY host ORDER BY n) + %[1]d AS n, day, host FROM @result;`,
	"unions":     `@result = SELECT * FROM @result WHERE n != %[1]d UNION ALL SELECT * FROM @logs;`,
}

func longScript(statement string, n int) string {
	var script strings.Builder
	script.WriteString(tables + "@result = SELECT * FROM @logs;\n")
	for i := range n {
		fmt.Fprintf(&script, statement+"\n", i)
	}
	return script.String() + output
}

func TestPlansDoNotDoubleWithEachStatement(t *testing.T) {
	const statements, mostBytesEach = 100, 20_000
	shop := newShop(t)
	for name, statement := range longScripts {
		if size := len(shop.explain(longScript(statement, statements))); size > statements*mostBytesEach {
			t.Errorf("%s: the plan takes %d bytes to explain", name, size)
		}
	}
}

func BenchmarkLongScripts(b *testing.B) {
	shop := newShop(b)
	for name, statement := range longScripts {
		for _, n := range []int{30, 1000, 4000} {
			script := longScript(statement, n)
			b.Run(fmt.Sprint(name, "/", n), func(b *testing.B) {
				for b.Loop() {
					shop.compile(script, engine.Stress{})
				}
			})
		}
	}
}
