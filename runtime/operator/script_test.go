package operator_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	textextractors "github.com/usql/usql/extractors/text"
	textoutputters "github.com/usql/usql/outputters/text"
	"github.com/usql/usql/runtime/engine"
	"github.com/usql/usql/runtime/internal/catalog/catalogtest"
	"github.com/usql/usql/runtime/internal/scripttest"
)

func options(threads int, stress engine.Stress) engine.Options {
	stress.CheckPlans = true
	return withProbes(engine.Options{Extractors: textextractors.Factories(), Outputters: textoutputters.Factories(), Threads: threads, Stress: stress})
}

func settings() map[string]engine.Options {
	return map[string]engine.Options{
		"plain":        options(1, engine.Stress{}),
		"tiny batches": options(4, engine.Stress{BatchRows: 2}),
		"spilled":      options(3, engine.Stress{BatchRows: 7, ForceSpill: true}),
		"unoptimized":  options(2, engine.Stress{BatchRows: 1, NoOptimizer: true}),
	}
}

func TestScripts(t *testing.T) {
	for name, options := range settings() {
		t.Run(name, func(t *testing.T) { scripttest.Run(t, "testdata/operators.txt", options) })
	}
}

func TestUserCodeCanBeRefused(t *testing.T) {
	refusing := options(1, engine.Stress{})
	refusing.RefuseUserCode = true
	scripttest.Run(t, "testdata/refused.txt", refusing)
}

// TestRandomGroups holds REDUCE and COMBINE to a model, on keys that are skewed enough to be streamed.
func TestRandomGroups(t *testing.T) {
	random := rand.New(rand.NewPCG(7, 7))
	var groups [2]map[int][]string
	files := map[string]string{}
	for side, name := range []string{"a.csv", "b.csv"} {
		var text strings.Builder
		groups[side] = map[int][]string{}
		for i := range 12_000 {
			key := []int{0, 1 + side, random.IntN(20), random.IntN(3000)}[random.IntN(4)]
			fmt.Fprintf(&text, "%d,%d\n", key, i)
			groups[side][key] = append(groups[side][key], fmt.Sprintf("%d/%d", key, i))
		}
		files[name] = text.String()
	}
	var reduced, combined []string
	for key := range 3000 {
		left, right := strings.Join(groups[0][key], " "), slices.Clone(groups[1][key])
		if slices.Reverse(right); left != "" {
			reduced = append(reduced, fmt.Sprintf("%d,%s", key, left))
		}
		if len(right) > 0 {
			combined = append(combined, fmt.Sprintf("%d,%s,%s", key, left, strings.Join(right, " ")))
		}
	}
	for name, options := range settings() {
		lake := catalogtest.New(t, options, "")
		for name, text := range files {
			lake.Check(os.WriteFile(filepath.Join(lake.Root, name), []byte(text), 0o600))
		}
		lake.Run(`@a = EXTRACT k int, v int FROM "a.csv" USING Extractors.Csv();
			@b = EXTRACT k int, v int FROM "b.csv" USING Extractors.Csv();
			@r = REDUCE @a ON k PRODUCE k, t string READONLY k USING new Test.Probe();
			@c = COMBINE @a AS a WITH @b AS b PRESORT v DESC ON a.k == b.k PRODUCE k, l string, r string READONLY k USING new Test.Probe("right");
			OUTPUT @r TO "r.csv" ORDER BY k USING Outputters.Csv(quoting: false, rowDelimiter: "\n");
			OUTPUT @c TO "c.csv" ORDER BY k USING Outputters.Csv(quoting: false, rowDelimiter: "\n");`)
		for file, want := range map[string][]string{"r.csv": reduced, "c.csv": combined} {
			got, err := os.ReadFile(filepath.Join(lake.Root, file))
			if lake.Check(err); string(got) != strings.Join(want, "\n")+"\n" {
				t.Errorf("%s: %s is not as the model has it", name, file)
			}
		}
	}
}

// BenchmarkReduce reports the most memory that a reducer's job holds, under a limit, as the groups multiply.
func BenchmarkReduce(b *testing.B) {
	for _, groups := range []int{1, 250_000, 1_000_000, 4_000_000} {
		b.Run(fmt.Sprint(groups, " groups"), func(b *testing.B) {
			const rows = 4_000_000
			limited := options(0, engine.Stress{})
			limited.MemoryLimit, limited.Reducers = 32<<20, append(limited.Reducers, longestGap)
			lake := catalogtest.New(b, limited, "")
			var text []byte
			for i := range rows {
				text = fmt.Appendf(text, "u%d,%d\n", i%groups, i)
			}
			lake.Check(os.WriteFile(filepath.Join(lake.Root, "in.csv"), text, 0o600))
			var peak int64
			for b.Loop() {
				peak = lake.Run(`@in = EXTRACT User string, At long FROM "in.csv" USING Extractors.Csv();
					@out = REDUCE @in PRESORT At ON User PRODUCE User, Gap long READONLY User USING new Visits.LongestGap();
					OUTPUT @out TO "out.csv" USING Outputters.Csv();`).PeakMemory
			}
			b.ReportMetric(float64(peak)/(1<<20), "peak-MiB")
			b.ReportMetric(rows*float64(b.N)/b.Elapsed().Seconds(), "rows/s")
		})
	}
}
