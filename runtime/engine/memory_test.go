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

// watched runs a query over 5,000 words, and returns the rows that it gave and the largest batch that Demo.Watch got.
func watched(t *testing.T, query string) (rows int64, selected, size int) {
	folder := t.TempDir()
	check(os.WriteFile(filepath.Join(folder, "in.txt"), []byte(strings.Repeat("word ", 5000)), 0o666))
	root := must(storage.Open(t.Context(), folder))
	defer root.Close()
	script := `@words = EXTRACT word string FROM "/in.txt" USING new Demo.Words();` + query + `OUTPUT @r TO "/out.txt" USING new Demo.Hooked();`
	options := engine.Options{Threads: 1, Extractors: demo.Extractors}
	options.Outputters = hookedOutputter(func(*vector.Batch) error { return nil })
	options.Functions = []operator.Function{{
		Name: "Demo.Watch", Params: []types.Param{{Name: "word", Type: types.String}}, Result: types.Int,
		Call: func(_ context.Context, out *vector.Vector, _ []*vector.Vector, rows []int32) error {
			selected, size = max(selected, len(rows)), max(size, out.Len())
			clear(vector.Values[int32](out))
			return nil
		},
	}}
	result := must(must(engine.Compile(t.Context(), root, engine.Script{Name: "a.usql", Text: []byte(script)}, options)).Run(t.Context()))
	return result.Written.Rows, selected, size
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
		if rows, most, _ := watched(t, query); rows != 5000 || most < room/width/8 || most > room/width {
			t.Errorf("%.100s\ngave %d rows, up to %d in a batch", query, rows, most)
		}
	}
	if _, most, _ := watched(t, `@r = SELECT Demo.Watch(word.PadRight(50)) AS n FROM @words;`); most < 1000 {
		t.Errorf("narrow values were built %d rows at a time", most)
	}
}

func TestThousandsOfOperationsGetShortVectors(t *testing.T) {
	var query strings.Builder
	query.WriteString(`@r = SELECT Demo.Watch(word) AS n`)
	for i := range 5000 {
		fmt.Fprintf(&query, ", word.Length + %d AS c%d", i, i)
	}
	if rows, _, size := watched(t, query.String()+" FROM @words;"); rows != 5000 || size == 0 || size > vector.MaxRows/4 {
		t.Errorf("gave %d rows, in vectors of up to %d", rows, size)
	}
}
