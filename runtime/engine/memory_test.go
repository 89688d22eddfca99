package engine_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/usql/usql/runtime/engine"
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
