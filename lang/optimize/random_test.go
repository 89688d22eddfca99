package optimize_test

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/usql/usql/runtime/engine"
)

var scripts = flag.Uint64("scripts", 100, "how many random scripts to try")

// grammar makes statements over rowsets that all have the columns A int?,
// B int? and S string. <name> is one of that name's choices, and <rowset> an
// earlier rowset. Some conditions throw on a zero or a null.
var grammar = map[string][]string{
	"query": {
		`SELECT * FROM <rowset> AS x WHERE <test x>`,
		`SELECT * FROM <rowset> AS x WHERE <test x> AND <test x>`,
		`SELECT <number x> AS A, <number x> AS B, <text x> AS S FROM <rowset> AS x`,
		`SELECT x.B AS A, x.A AS B, x.S FROM <rowset> AS x WHERE <test x>`,
		`SELECT <number x> AS A, <number y> AS B, <side>.S FROM <rowset> AS x <join> <rowset> AS y ON <on>`,
		`SELECT x.A, y.A AS B, <side>.S FROM <rowset> AS x <join> <rowset> AS y ON <on> WHERE <test x|y>`,
		`SELECT x.A, y.B, z.S FROM <rowset> AS x JOIN <rowset> AS y ON <on> <join> <rowset> AS z ON <side>.A == z.A WHERE <test x|y|z>`,
		`SELECT x.A, z.B, y.S FROM <rowset> AS x CROSS JOIN <rowset> AS y JOIN <rowset> AS z ON x.B == z.B WHERE y.A == z.A AND <test x|y|z>`,
		`SELECT x.* FROM <rowset> AS x LEFT <semijoin> <rowset> AS y ON <on>`,
		`SELECT y.* FROM <rowset> AS x RIGHT <semijoin> <rowset> AS y ON <on>`,
		`SELECT * FROM <rowset> <set> SELECT * FROM <rowset>`,
		`SELECT * FROM <rowset> UNION ALL SELECT 1 AS A, x.B, x.S FROM <rowset> AS x`,
		`SELECT A, (int?)(SUM(B + 1) - COUNT(*) + SUM(B + 1)) AS B, MIN(S) AS S FROM <rowset> GROUP BY A`,
		`SELECT (int?)COUNT(*) AS A, MAX(B) AS B, MIN(S) AS S FROM <rowset>`,
		`SELECT DISTINCT * FROM <rowset>`,
		`SELECT A, (int?)(<rank> + COUNT(*) OVER (PARTITION BY A)) AS B, S FROM <rowset>`,
		`SELECT A, (int?)R AS B, S FROM (SELECT A, S, <rank> AS R FROM <rowset>) AS x WHERE R <compare> <digit>`,
		`SELECT * FROM <rowset> ORDER BY B, A DESC, S OFFSET <digit> ROWS FETCH <digit> ROWS`,
		`SELECT x.A, e.B, x.S FROM <rowset> AS x <apply> EXPLODE(x.B > 0 ? new SQL.ARRAY<int?>{x.B, null} : null) AS e(B)`,
	},
	"test": {
		`$.<column> <compare> <digit>`, `$.A <compare> <digit>`, `$.<column> <compare> $.<column>`, `$.<column> == null`, `$.<column> != null`,
		`$.<column> IN (1, 2)`, `$.<column> NOT IN (0, null)`, `$.A BETWEEN 1 AND 2`, `$.S == "a"`, `$.S LIKE "a%"`,
		`<number $> <compare> <digit>`, `NOT (<test $>)`, `(<test $> OR <test $>)`, `(<test $> AND <test $>)`,
		`6 / $.<column> > 2`, `$.S.Length > 1`, `$.S != null AND $.S.EndsWith("b")`, `<digit> < <digit>`,
	},
	"on":       {`x.<column> == y.<column>`, `x.A == y.A AND <test x|y>`, `<test x|y> AND x.<column> + 1L == y.A`, `x.S == y.S`, `x.A < y.B`},
	"number":   {`$.A`, `$.A`, `$.B`, `$.A + $.B`, `(int?)($.<column> ?? 0)`, `(int?)<digit>`, `($.B != 0 ? 6 / $.B : $.A + $.B)`},
	"text":     {`$.S`, `$.S + "b"`, `$.S?.ToUpper()`, `"a"`},
	"rank":     {`RANK() OVER (PARTITION BY A ORDER BY B)`, `DENSE_RANK() OVER (ORDER BY S)`, `ROW_NUMBER() OVER (PARTITION BY A ORDER BY B, S)`},
	"join":     {"JOIN", "JOIN", "LEFT JOIN", "RIGHT JOIN", "FULL JOIN"},
	"semijoin": {"SEMIJOIN", "ANTISEMIJOIN"},
	"set":      {"UNION ALL", "UNION", "EXCEPT", "INTERSECT ALL"},
	"apply":    {"CROSS APPLY", "OUTER APPLY"},
	"compare":  {"==", "!=", "< ", "<= ", ">", ">="},
	"column":   {"A", "B"},
	"side":     {"x", "y"},
	"digit":    {"0", "1", "2", "3"},
}

var symbol = regexp.MustCompile(`<([a-z]+)(?: ([a-z|$]+))?>|\$`)

type generator struct {
	*rand.Rand
	rowsets int
}

func (g *generator) pick(choices []string) string { return choices[g.IntN(len(choices))] }

// expand replaces each symbol, and each $ by one of the aliases.
func (g *generator) expand(text, aliases string) string {
	return symbol.ReplaceAllStringFunc(text, func(found string) string {
		switch match := symbol.FindStringSubmatch(found); {
		case found == "$":
			return g.pick(strings.Split(aliases, "|"))
		case match[1] == "rowset":
			return fmt.Sprint("@r", max(g.IntN(g.rowsets), g.IntN(g.rowsets)))
		default:
			return g.expand(g.pick(grammar[match[1]]), strings.ReplaceAll(match[2], "$", aliases))
		}
	})
}

const randomTables = 4

// newTables writes each table twice: whole, and as a file for each value of A.
func (g *generator) newTables() map[string]string {
	files := map[string]string{}
	for table := range randomTables {
		for range 2 + 3*table {
			a, rest := g.pick(grammar["digit"]), g.pick([]string{"", "0", "1", "1", "2", "3"})+","+g.pick([]string{"~", "a", "a", "ab", "b"})+"\n"
			files[fmt.Sprintf("whole%d.csv", table)] += a + "," + rest
			files[fmt.Sprintf("split%d/%s.csv", table, a)] += rest
		}
	}
	return files
}

// results runs statements over tables at paths like this one, and returns the sorted rows of both outputs.
func (l *lake) results(path, statements string, stress engine.Stress) (lines []string, err error) {
	for table := range randomTables {
		statements = fmt.Sprintf(`@r%d = EXTRACT A int?, B int?, S string FROM "`+path+`" USING Extractors.Csv(nullEscape: "~");`+"\n", table, table) + statements
	}
	if _, err := l.compile(statements, stress).Run(l.Context()); err != nil {
		return nil, err
	}
	for _, name := range []string{"last.csv", "other.csv"} {
		text, err := os.ReadFile(filepath.Join(l.folder, name))
		l.check(err)
		lines = append(lines, slices.Sorted(strings.Lines(string(text)))...)
		lines = append(lines, "end of "+name)
	}
	return lines, nil
}

// A script that succeeds as it is written must give the same rows when it is
// optimized, and when it reads file sets whose files can be skipped.
func TestRandomScriptsKeepTheirResults(t *testing.T) {
	compared := uint64(0)
	var data *lake
	for seed := range *scripts {
		g := &generator{rand.New(rand.NewPCG(seed, 0)), randomTables}
		if seed%50 == 0 {
			data = newLake(t, g.newTables())
		}
		statements, everything := "", "SELECT * FROM @r0"
		for range 1 + g.IntN(6) {
			statements += fmt.Sprintf("@r%d = %s;\n", g.rowsets, g.expand("<query>", ""))
			everything += fmt.Sprint(" UNION ALL SELECT * FROM @r", g.rowsets)
			g.rowsets++
		}
		statements += g.expand(fmt.Sprintf(`OUTPUT (SELECT * FROM @r%d AS x WHERE <test x>) TO "/last.csv" USING Outputters.Csv();
OUTPUT (SELECT <column> FROM <rowset> AS x WHERE <test x>) TO "/other.csv" USING Outputters.Csv();`, g.rowsets-1), "")
		// A join with an empty side may never read its other, and so miss an error.
		strict := statements + "OUTPUT (" + everything + `) TO "/all.csv" USING Outputters.Csv();`
		want, err := data.results("/whole%d.csv", strict, engine.Stress{NoOptimizer: true})
		if err != nil {
			continue
		}
		compared++
		for _, stress := range []engine.Stress{{CheckPlans: true}, {CheckPlans: true, NoOptimizer: true}} {
			if got, err := data.results("/split%d/{A}.csv", statements, stress); !slices.Equal(got, want) {
				t.Errorf("seed %d, %+v:\n%s\n got %q, %v\nwant %q", seed, stress, statements, got, err, want)
			}
		}
	}
	t.Logf("compared %d scripts", compared)
	if compared < *scripts/3 {
		t.Errorf("only %d of %d scripts ran", compared, *scripts)
	}
}
