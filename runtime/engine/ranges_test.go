package engine_test

import (
	"context"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	extractors "github.com/usql/usql/extractors/text"
	"github.com/usql/usql/lang/types"
	outputters "github.com/usql/usql/outputters/text"
	"github.com/usql/usql/runtime/engine"
	"github.com/usql/usql/runtime/operator"
	"github.com/usql/usql/runtime/storage"
	"github.com/usql/usql/runtime/vector"
)

// rangeShapes give the ends of range i of n, for points from 0 to 10n.
var rangeShapes = map[string]func(random *rand.Rand, i, n int) (low, high int){
	"apart": func(_ *rand.Rand, i, n int) (int, int) { return i * 7919 % n * 10, i*7919%n*10 + 8 },
	"covered": func(_ *rand.Rand, i, n int) (int, int) {
		if i == n/2 {
			return 0, 10 * n
		}
		return 10 * i, 10*i + 8
	},
	"shingled": func(_ *rand.Rand, i, n int) (int, int) { return 10 * (n - i), 10*(n-i) + 25 },
	"mixed": func(random *rand.Rand, _, n int) (int, int) {
		low := random.IntN(10 * n)
		return low, low + 2*n/(1+random.IntN(n)) - 3
	},
}

// rangeJoiner writes points and n ranges, and returns a function that joins them and counts the pairs that are tried.
func rangeJoiner(t testing.TB, shape string, n int) (points []int, ranges [][2]int, run func(string, engine.Stress) (rows []string, tried int)) {
	random, folder := rand.New(rand.NewPCG(1, 2)), t.TempDir()
	var left, right []byte
	for i := range n {
		low, high := rangeShapes[shape](random, i, n)
		ranges, right = append(ranges, [2]int{low, high}), fmt.Appendf(right, "%d,%d,%d\n", i, low, high)
	}
	for range 8 * n { // so that they are the larger side
		x := random.IntN(10*n+20) - 10
		points, left = append(points, x), fmt.Appendf(left, "%d\n", x)
	}
	check(os.WriteFile(filepath.Join(folder, "points.csv"), left, 0o666))
	check(os.WriteFile(filepath.Join(folder, "ranges.csv"), right, 0o666))
	root := must(storage.Open(t.Context(), folder))
	t.Cleanup(func() { root.Close() })
	return points, ranges, func(query string, stress engine.Stress) (_ []string, tried int) {
		options := engine.Options{Threads: 1, Stress: stress, Extractors: extractors.Factories(), Outputters: outputters.Factories()}
		options.Functions = []operator.Function{{
			Name: "Demo.Try", Params: []types.Param{{Name: "n", Type: types.Int}}, Result: types.Int,
			Call: func(_ context.Context, _ *vector.Vector, _ []*vector.Vector, rows []int32) error {
				tried += len(rows)
				return nil
			},
		}}
		script := `@points = EXTRACT x int FROM "/points.csv" USING Extractors.Csv();
			@ranges = EXTRACT id int, low int, high int FROM "/ranges.csv" USING Extractors.Csv();
			OUTPUT (` + query + `) TO "/out.csv" USING Outputters.Csv();`
		must(must(engine.Compile(t.Context(), root, engine.Script{Name: "a.usql", Text: []byte(script)}, options)).Run(t.Context()))
		return strings.Fields(string(must(os.ReadFile(filepath.Join(folder, "out.csv"))))), tried
	}
}

func TestRangesMayOverlapInAnyWay(t *testing.T) {
	const on = " @ranges ON Demo.Try(x + id) == 0 && x BETWEEN low AND high"
	for shape := range rangeShapes {
		points, ranges, run := rangeJoiner(t, shape, 300)
		var inner, padded, found, used []string
		for _, x := range points {
			before := len(inner)
			for id, ends := range ranges {
				if ends[0] <= x && x <= ends[1] {
					inner, used = append(inner, fmt.Sprint(x, ",", id)), append(used, fmt.Sprint(id))
				}
			}
			if padded = append(padded, inner[before:]...); len(inner) == before {
				padded = append(padded, fmt.Sprint(x, ","))
			} else {
				found = append(found, fmt.Sprint(x))
			}
		}
		for query, want := range map[string][]string{
			"SELECT x, id FROM @points JOIN":        inner,
			"SELECT x, id FROM @points LEFT JOIN":   padded,
			"SELECT x FROM @points SEMIJOIN":        found,
			"SELECT id FROM @points RIGHT SEMIJOIN": slices.Compact(slices.Sorted(slices.Values(used))),
		} {
			for _, stress := range []engine.Stress{{}, {BatchRows: 3}, {BatchRows: 16, ForceSpill: true}} {
				got, tried := run(query+on, stress)
				want := slices.Clone(want)
				if stress.ForceSpill || strings.Contains(query, "RIGHT") {
					slices.Sort(got)
					slices.Sort(want)
				}
				if !slices.Equal(got, want) {
					t.Errorf("%s, %s, %+v: the rows or their order differ", shape, query, stress)
				}
				if tried == 0 || tried >= 2*len(inner) {
					t.Errorf("%s, %s, %+v: %d pairs were tried for %d that match", shape, query, stress, tried, len(inner))
				}
			}
		}
	}
}

func BenchmarkJoinOnRanges(b *testing.B) {
	for shape := range rangeShapes {
		for _, n := range []int{2500, 10_000} {
			b.Run(fmt.Sprint(shape, "/", n), func(b *testing.B) {
				_, _, run := rangeJoiner(b, shape, n)
				for b.Loop() {
					run("SELECT COUNT(*) AS n FROM @points JOIN @ranges ON x BETWEEN low AND high", engine.Stress{})
				}
			})
		}
	}
}
