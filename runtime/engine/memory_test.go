package engine_test

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/usql/usql/lang/types"
	"github.com/usql/usql/runtime/engine"
	"github.com/usql/usql/runtime/operator"
	"github.com/usql/usql/runtime/storage"
	"github.com/usql/usql/runtime/vector"
)

func TestReadersOfOneRowsetShareTheLimit(t *testing.T) {
	const limit, readers, words = 16 << 20, 24, 50_000
	folder := t.TempDir()
	check(os.WriteFile(filepath.Join(folder, "in.txt"), []byte(strings.Repeat("word ", words)), 0o666))
	root := must(storage.Open(t.Context(), folder))
	defer root.Close()
	script := `@words = EXTRACT word string FROM "/in.txt" USING new Demo.Words();`
	for i := range readers {
		script += fmt.Sprintf(`OUTPUT @words TO "/%d.txt" ORDER BY word USING new Demo.Hooked();`, i)
	}
	options := engine.Options{Threads: 1, MemoryLimit: limit, Extractors: demo.Extractors}
	options.Outputters = hookedOutputter(func(*vector.Batch) error { return nil })
	result := must(must(engine.Compile(t.Context(), root, engine.Script{Name: "a.usql", Text: []byte(script)}, options)).Run(t.Context()))
	if result.Written.Rows != readers*words || result.PeakMemory > limit+limit/2 {
		t.Errorf("wrote %d rows and held %d bytes under a limit of %d", result.Written.Rows, result.PeakMemory, limit)
	}
}

func TestWindowsTakeWideRowsAFewAtATime(t *testing.T) {
	const width, words = 20_000, 400
	folder := t.TempDir()
	check(os.WriteFile(filepath.Join(folder, "in.txt"), []byte(strings.Repeat(strings.Repeat("w", width)+" ", words)), 0o666))
	root := must(storage.Open(t.Context(), folder))
	defer root.Close()
	for _, over := range []string{"", "ORDER BY word ROWS 3 PRECEDING", "PARTITION BY word.Length"} {
		script := `@words = EXTRACT word string FROM "/in.txt" USING new Demo.Words();
			@r = SELECT MAX(word) OVER (` + over + `) AS word FROM @words;
			@r = SELECT Demo.Watch(word) AS n FROM @r;
			OUTPUT @r TO "/out.txt" USING new Demo.Hooked();`
		longest := 0
		options := engine.Options{Threads: 1, MemoryLimit: 16 << 20, Extractors: demo.Extractors}
		options.Outputters = hookedOutputter(func(*vector.Batch) error { return nil })
		options.Functions = []operator.Function{{
			Name: "Demo.Watch", Params: []types.Param{{Name: "word", Type: types.String}}, Result: types.Int,
			Call: func(_ context.Context, _ *vector.Vector, _ []*vector.Vector, rows []int32) error {
				longest = max(longest, len(rows))
				return nil
			},
		}}
		result := must(must(engine.Compile(t.Context(), root, engine.Script{Name: "a.usql", Text: []byte(script)}, options)).Run(t.Context()))
		if result.Written.Rows != words || longest == 0 || (longest-1)*width > vector.MaxBytes {
			t.Errorf("OVER (%s) gave %d rows, up to %d in a batch", over, result.Written.Rows, longest)
		}
	}
}

// watch is what Demo.Watch saw of a query, and the rows that the query gave.
type watch struct{ calls, mostRows, longestVector, rows int }

// watched runs a query over 5,000 words.
func watched(t *testing.T, query string) watch { return watchedUnder(t, engine.Stress{}, query) }

func watchedUnder(t *testing.T, stress engine.Stress, query string) (w watch) {
	folder := t.TempDir()
	check(os.WriteFile(filepath.Join(folder, "in.txt"), []byte(strings.Repeat("word ", 5000)), 0o666))
	root := must(storage.Open(t.Context(), folder))
	defer root.Close()
	script := `@words = EXTRACT word string FROM "/in.txt" USING new Demo.Words();` + query + `OUTPUT @r TO "/out.txt" USING new Demo.Hooked();`
	options := engine.Options{Threads: 1, Extractors: demo.Extractors, Stress: stress}
	options.Outputters = hookedOutputter(func(*vector.Batch) error { return nil })
	options.Functions = []operator.Function{{
		Name: "Demo.Watch", Params: []types.Param{{Name: "word", Type: types.String}}, Result: types.Int,
		Call: func(_ context.Context, out *vector.Vector, _ []*vector.Vector, rows []int32) error {
			w.calls, w.mostRows, w.longestVector = w.calls+len(rows), max(w.mostRows, len(rows)), max(w.longestVector, out.Len())
			clear(vector.Values[int32](out))
			return nil
		},
	}}
	result := must(must(engine.Compile(t.Context(), root, engine.Script{Name: "a.usql", Text: []byte(script)}, options)).Run(t.Context()))
	w.rows = int(result.Written.Rows)
	return w
}

func TestExpressionsThatBuildMuchTakeFewRowsAtATime(t *testing.T) {
	const width, room = 50_000, 8 << 20
	for _, query := range []string{
		`@r = SELECT Demo.Watch(word.PadRight(50000)) AS n FROM @words;`,
		`@r = SELECT word FROM @words WHERE Demo.Watch(word.PadRight(50000)) == 0;`,
		`@r = SELECT Demo.Watch(word) AS n, word.PadRight(25000) AS a, word.PadLeft(25000) AS b FROM @words;`,
		`@r = SELECT Demo.Watch(word) + new int[12500 + word.Length].Length AS n FROM @words;`,
		`@r = SELECT Demo.Watch(word) + new List<string> { word, new string('x', 49996 + word.Length) }.Count AS n FROM @words;`,
		`@r = SELECT Demo.Watch(word.PadRight(500)` + strings.Repeat(`.Replace("o", "0").Replace("0", "o")`, 50) + `) AS n FROM @words;`,
		`@r = SELECT Demo.Watch(word) AS n FROM (SELECT word, word.PadRight(50000) AS a FROM @words) AS t
			CROSS APPLY EXPLODE(new SQL.ARRAY<int> { a.Length }) AS e(x);`,
	} {
		if w := watched(t, query); w.rows != 5000 || w.mostRows < room/width/8 || w.mostRows > room/width {
			t.Errorf("%.100s\n%+v", query, w)
		}
	}
	if w := watched(t, `@r = SELECT Demo.Watch(word.PadRight(50)) AS n FROM @words;`); w.mostRows < 1000 {
		t.Errorf("narrow values were built %d rows at a time", w.mostRows)
	}
}

func TestALongConstantIsNoCostOfEachRow(t *testing.T) {
	for _, choice := range []string{`k == 0 ? @long : word`, `k == 0 ? word : @long`, `(k == 0 ? word : null) ?? @long`} {
		w := watched(t, `DECLARE @long = new string('x', 9000000);
			@r = SELECT Demo.Watch(`+choice+`) AS n FROM @words CROSS APPLY EXPLODE(new SQL.ARRAY<int> { 0, 1 }) AS e(k);`)
		if w.rows != 10000 || w.mostRows < 1000 {
			t.Errorf("%s: %+v", choice, w)
		}
	}
}

func TestALocalDoesNotCopyAConstantForEachRow(t *testing.T) {
	w := watched(t, `DECLARE @table = new int[500000];
		DECLARE @at Func<int, int> = i => { var table = @table; return table[i]; };
		@r = SELECT Demo.Watch(word) + @at(word.Length) AS n FROM @words;`)
	if w.rows != 5000 || w.mostRows < 1000 {
		t.Errorf("%+v", w)
	}
}

func TestThousandsOfOperationsGetShortVectors(t *testing.T) {
	var query strings.Builder
	query.WriteString(`@r = SELECT Demo.Watch(word) AS n`)
	for i := range 5000 {
		fmt.Fprintf(&query, ", word.Length + %d AS c%d", i, i)
	}
	if w := watched(t, query.String()+" FROM @words;"); w.rows != 5000 || w.longestVector == 0 || w.longestVector > vector.MaxRows/4 {
		t.Errorf("%+v", w)
	}
}

func TestAJoinOnRangesTriesOnlyThoseThatMayMatch(t *testing.T) {
	var days []string
	for day := 1; day <= 28; day++ {
		days = append(days, fmt.Sprintf("(new DateTime(2024, 2, %d), new DateTime(2024, 2, %d), %[1]d, %[2]d)", day, day+1))
	}
	for _, condition := range []string{"n >= low && n < high", "n + 0.5 BETWEEN low AND high - 0.25", "ends > day && starts <= day"} {
		query := `
			@points = SELECT word, word.Length AS n, new DateTime(2024, 2, word.Length, 9, 0, 0) AS day FROM @words;
			@ranges = SELECT * FROM (VALUES ` + strings.Join(days, ", ") + `) AS t(starts, ends, low, high);
			@r = SELECT low FROM @points JOIN @ranges ON Demo.Watch(word + low) == 0 && ` + condition + `;`
		for _, spills := range []bool{false, true} {
			if w := watchedUnder(t, engine.Stress{ForceSpill: spills}, query); w.rows != 5000 || w.calls != 5000 {
				t.Errorf("%s, spilling %t: %+v", condition, spills, w)
			}
		}
	}
}
