package stream

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"testing"

	"github.com/usql/usql/runtime/format"
	"github.com/usql/usql/runtime/storage"
)

type lineEnds struct{ format.Extractor }

func (lineEnds) RowEnd([]byte) string { return "\n" }

// FuzzCheckpoint checks that a manifest which is taken for valid leads to a slice within its file.
func FuzzCheckpoint(f *testing.F) {
	manifest, err1 := os.ReadFile("testdata/format1/checkpoint/000000000002.json")
	folder := f.TempDir()
	err2 := os.WriteFile(filepath.Join(folder, "a"), bytes.Repeat([]byte("a,1\n"), 10_000), 0o666)
	root, err := storage.Open(f.Context(), folder)
	if err := errors.Join(err1, err2, err); err != nil {
		f.Fatal(err)
	}
	defer root.Close()
	f.Add(manifest)
	f.Add([]byte(`{"version":1,"base":1,"batch":{"number":2},"files":[{"hex":"61","offset":39000,"head":9,"summed":99,"counted":4,"lines":1}]}`))
	f.Fuzz(func(t *testing.T, text []byte) {
		m, err := store{}.parse(text, 2)
		if err != nil {
			return
		}
		s := &stream{Options: Options{Reread: true}, root: root, files: newLedger()}
		s.files.enter(m.Files)
		for _, seen := range s.files.list(nil, true) {
			seen.Path = "a"
			v := &visit{stream: s, resumer: lineEnds{}, before: seen}
			if err := v.look(t.Context()); err != nil || v.reads() && (v.start < 0 || v.after.Offset > v.after.Size || v.after.impossible()) {
				t.Fatalf("%+v gave %d and %+v, %v", seen, v.start, v.after, err)
			}
		}
	})
}
