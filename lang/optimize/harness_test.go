package optimize_test

import (
	"os"
	"path/filepath"
	"testing"

	extractors "github.com/usql/usql/extractors/text"
	outputters "github.com/usql/usql/outputters/text"
	"github.com/usql/usql/runtime/engine"
	"github.com/usql/usql/runtime/storage"
)

// lake is a data root for scripts to be compiled against.
type lake struct {
	testing.TB
	folder string
	root   *storage.Root
}

func newLake(t testing.TB, files map[string]string) *lake {
	l := &lake{TB: t, folder: t.TempDir()}
	for name, text := range files {
		name = filepath.Join(l.folder, name)
		l.check(os.MkdirAll(filepath.Dir(name), 0o755))
		l.check(os.WriteFile(name, []byte(text), 0o644))
	}
	var err error
	l.root, err = storage.Open(t.Context(), l.folder)
	l.check(err)
	t.Cleanup(func() { l.check(l.root.Close()) })
	return l
}

func (l *lake) check(err error) {
	l.Helper()
	if err != nil {
		l.Fatal(err)
	}
}

func (l *lake) compile(script string, stress engine.Stress) *engine.Job {
	l.Helper()
	options := engine.Options{Extractors: extractors.Factories(), Outputters: outputters.Factories(), Threads: 1, Stress: stress}
	job, err := engine.Compile(l.Context(), l.root, engine.Script{Name: "script.usql", Text: []byte(script)}, options)
	if err != nil {
		l.Fatalf("%v\n%.2000s", err, script)
	}
	return job
}

func (l *lake) explain(script string) string {
	l.Helper()
	text, err := l.compile(script, engine.Stress{CheckPlans: true}).Explain(engine.Text)
	l.check(err)
	return text
}
