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
