package dotnet_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/usql/usql/runtime/engine"
)

func TestStateLastsForAllRows(t *testing.T) {
	needDotNet(t)
	const files, rowsEach = 4, 10_000
	const rows = `@rows = EXTRACT i int FROM "/in/{*}.csv" USING Extractors.Csv();`
	lake := newLake(t, read(t, "testdata/state.cs"))
	lake.Options.Threads = 4
	lake.Check(os.Mkdir(filepath.Join(lake.Root, "in"), 0o700))
	for file := range files {
		var text strings.Builder
		for row := range rowsEach {
			fmt.Fprintln(&text, file*rowsEach+row+1)
		}
		lake.Check(os.WriteFile(filepath.Join(lake.Root, "in", fmt.Sprint(file, ".csv")), []byte(text.String()), 0o600))
	}
	const process = ` PRODUCE i, number int READONLY i USING `
	// Each script makes @n, which must have so many rows, all with number == i.
	for _, c := range []struct {
		name, script string
		rows         int
	}{
		{"a processor", `@n = PROCESS @rows` + process + `new Number();`, 40_000},
		{"a later filter", `@p = PROCESS @rows` + process + `new Number(); @n = SELECT * FROM @p WHERE i > 30000;`, 10_000},
		{"a union", `@u = SELECT i FROM @rows UNION ALL SELECT i + 40000 AS i FROM @rows; @n = PROCESS @u` + process + `new Number();`, 80_000},
		{"a shared input", `OUTPUT @rows TO "/copy.csv" USING Outputters.Csv(); @n = PROCESS @rows` + process + `new Number();`, 40_000},
		{"a static field", `@p = PROCESS @rows` + process + `new ByStatic(); @n = PROCESS (SELECT i FROM @p WHERE i == number)` + process + `new ByStatic();`, 40_000},
		{"a column left unset", `@p = PROCESS @rows` + process + `new ByOmission(); @n = SELECT i, number + (i - 1) % 15000 AS number FROM @p;`, 40_000},
		{"an applier", `@s = SELECT i, i % 15000 == 1 ? (int?)i : null AS sparse FROM @rows;
			@n = SELECT i, filled + (i - 1) % 15000 AS number FROM @s CROSS APPLY new FillDown() AS f(filled int?);`, 40_000},
		{"a reducer", `@k = SELECT (i + 1) / 2 AS k, i FROM @rows;
			@g = REDUCE @k PRESORT i DESC ON k PRODUCE number int, first int USING new NumberGroups(); @n = SELECT first AS i, 2 * number AS number FROM @g;`, 20_000},
		{"a combiner", `@n = COMBINE @rows AS a WITH @rows AS b ON a.i == b.i PRODUCE i, number int READONLY a.i USING new NumberPairs();`, 40_000},
		{"a function before an operator", `@f = SELECT i FROM @rows WHERE F.Next() == i; @n = PROCESS @f` + process + `new Number();`, 40_000},
	} {
		t.Run(c.name, func(t *testing.T) {
			for _, stress := range []engine.Stress{{CheckPlans: true}, {ForceSpill: true, NoOptimizer: true}} {
				lake := lake
				lake.TB, lake.Options.Stress = t, stress
				lake.Run(rows + c.script + `@r = SELECT COUNT(*) AS rows, SUM(number == i ? 0 : 1) AS wrong FROM @n; OUTPUT @r TO "/r.csv" USING Outputters.Csv();`)
				if got, want := lake.Read("r.csv"), fmt.Sprint(c.rows, ",0"); got != want {
					t.Errorf("with %+v, the rows and the wrong ones are %s, want %s", stress, got, want)
				}
			}
		})
	}
}

func TestWhatKeepsState(t *testing.T) {
	needDotNet(t)
	keeps := map[string]bool{
		"new Number()": true, "new Inherited()": true, "new ByStatic()": true, "new ByArray()": true, "new ByReference<int>()": true,
		"new ByOutput()": true, "F.Hidden()": true, `new Settings("a")`: false,
		"new ByOmission()": true, "new ByOmissionInLoop()": true, "new SetsAll()": false, "new Ranges()": false,
		"new ByCatch()": true, "new ByHelper()": true, "new ByOtherColumn()": true, "new ByRaggedLoop()": true, "new ByBreak()": true, "new ByName()": true,
		"new BySecondYield()": true, `new SetsByHelper("number")`: false, "new SetsEach()": false, "new LooksUp()": false,
		"Tables.Find(s)": false, "Tables.Count(s)": true, "Tables.Leak(i)": true, "Tables.Choose(i)": true, "Tables.Shared(s)": true,
		"F.Next()": true, "F.Indirect(i)": true, "F.IsNew(i)": true, "F.Add(i)": true, "F.Recall()": true, "F.Pure(s)": false, "AGG<Sum>(i)": false,
	}
	var script strings.Builder
	for code := range keeps {
		query := `SELECT ` + code + ` AS x FROM @t`
		if code == "new Ranges()" || code == "new BySecondYield()" {
			query = `REDUCE @t ON s PRODUCE kind string, number int USING ` + code
		} else if strings.HasPrefix(code, "new ") || code == "F.Hidden()" {
			query = `PROCESS @t PRODUCE number int USING ` + code
		}
		fmt.Fprintf(&script, `@r = %s; OUTPUT @r TO "/%d.csv" USING Outputters.Csv();`, query, script.Len())
	}
	lake := newLake(t, read(t, "testdata/state.cs"))
	lake.Check(os.WriteFile(filepath.Join(lake.Root, "in.csv"), nil, 0o600))
	job, err := lake.Compile(lake.Open(), `@t = EXTRACT i int, s string FROM "/in.csv" USING Extractors.Csv();`+script.String())
	lake.Check(err)
	explained, err := job.Explain(engine.Text)
	lake.Check(err)
	for code, want := range keeps {
		name, _, _ := strings.Cut(code, "(")
		_, after, found := strings.Cut(explained, ".NET{"+name+"(")
		if !found { // an aggregator shows no arguments
			_, after, found = strings.Cut(explained, ".NET{"+name)
		}
		_, after, _ = strings.Cut(after, "}")
		if got := strings.HasPrefix(after, " [keeps state: one thread]"); !found || got != want {
			t.Errorf("%s keeps state: got %v, want %v (it is in the plan: %v)", code, got, want, found)
		}
	}
}
