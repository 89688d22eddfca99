package csharptest

import (
	"flag"
	"math"
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"
)

var (
	seed   = flag.Uint64("seed", 1, "the seed of the random expressions")
	wanted = flag.Int("results", 4000, "how many results to compare with Mono's")
)

func TestRandomExpressionsAgainstMono(t *testing.T) {
	requireMono(t)
	const rows, mostPerProgram = 16, 2500
	d, members, r := dice{rand.New(rand.NewPCG(*seed, 0))}, newCatalog(), newRunner(t)
	compared, valid, invalid, different := 0, 0, 0, 0
	for compared < *wanted {
		input := d.table(rows)
		g := generator{dice: d, catalog: members, variables: input.columns}
		codes := make([]string, min(mostPerProgram, (*wanted-compared)/rows*5/4+10))
		for i := range codes {
			codes[i] = g.question()
		}
		for i, want := range askMono(t, codes, input) {
			if want == nil {
				invalid++
				continue
			}
			if fault := r.compare(codes[i], input, want); fault != "" {
				t.Errorf("%s\n%s", codes[i], fault)
				different++
			}
			valid, compared = valid+1, compared+len(want)
		}
	}
	t.Logf("%d results of %d expressions, of which %d differ; C# refused %d more",
		compared, valid, different, invalid)
}

// compare describes the first row on which we do not give what is wanted, or
// gives "". The rows that should fail run apart, since a failure ends a job.
func (r runner) compare(code string, input table, want []string) string {
	for _, failing := range []bool{false, true} {
		part, run := table{columns: input.columns}, r.run
		var wanted []string
		for i, row := range input.rows {
			if strings.HasPrefix(want[i], thrown) == failing {
				part.rows, wanted = append(part.rows, row), append(wanted, want[i])
			}
		}
		if failing {
			run = r.exceptions
		}
		if wanted == nil {
			continue
		}
		got, err := run(code, part)
		if err != nil {
			return "fails with " + err.Error()
		}
		for i := range wanted {
			if got[i] != wanted[i] && (!transcendental.MatchString(code) || !nearlyEqual(got[i], wanted[i])) {
				return "gives " + got[i] + ", want " + wanted[i] + describeRow(code, part, i)
			}
		}
	}
	return ""
}

// nearlyEqual reports whether two doubles are within two units in the last place.
func nearlyEqual(got, want string) bool {
	a, errA := strconv.ParseFloat(strings.TrimPrefix(got, "double "), 64)
	b, errB := strconv.ParseFloat(strings.TrimPrefix(want, "double "), 64)
	return errA == nil && errB == nil && math.Nextafter(math.Nextafter(a, b), b) == b
}

func describeRow(code string, input table, row int) (text string) {
	for i, column := range input.columns {
		if len(column.Name) > 2 && strings.Contains(code, column.Name) {
			text += "; " + column.Name + " = " + literal(column.Type, input.rows[row][i])
		}
	}
	return text
}
