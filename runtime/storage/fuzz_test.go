package storage

import (
	"encoding/json"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// FuzzPathsAndRecords checks that no path of a script, and no record that a dead run has left, leads out of the root.
func FuzzPathsAndRecords(f *testing.F) {
	f.Add(`adl://store/a%20b\..\c.csv`, `{"version":1,"folders":["out"],"moves":[{"from":".usql/run-A/0","to":"out/a"}]}`)
	f.Add(`d:\DATA\%2e%2e\.USQL. \x`, `{"version":1,"run":"A","planned":true,"moves":[{"from":".usql/staged/A-0","to":"../kept","size":1}]}`)
	outer := plant(f, tree{"kept": "kept", "root/.usql/lock": ""})
	root := must(Config{DataRoot: filepath.Join(outer, "root"), Mounts: map[string]string{"adl://store": filepath.Join(outer, "root/a"), `D:\data`: filepath.Join(outer, "root/b")}}.Attach(f.Context()))
	defer root.Close()
	d := root.store.(*disk)
	f.Fuzz(func(t *testing.T, scriptPath, record string) {
		if clean, err := root.Clean(scriptPath); err == nil {
			at, err := root.locate(t.Context(), clean)
			if err == nil && (!fs.ValidPath(strings.ToValidUTF8(at.path, "?")) || strings.Contains(strings.ToLower("/"+at.path+"/"), "/.usql/")) {
				t.Fatalf("%q leads to %q", scriptPath, at.path)
			}
		}
		var h head
		if json.Unmarshal([]byte(record), &h) != nil {
			return
		}
		for _, m := range h.Moves {
			if c := (&cloud{address: address{prefix: "root"}}); h.valid() && !strings.HasPrefix(c.key(m.To)+"/", "root/") {
				t.Fatalf("%s leads to %q", record, c.key(m.To))
			}
		}
		d.change = dry{d.root}
		check(os.WriteFile(d.absolute(run("run-A").intent()), []byte(record), 0o666))
		_ = d.rollForward("run-A")
		if names := must(os.ReadDir(outer)); len(names) != 2 || string(must(os.ReadFile(filepath.Join(outer, "kept")))) != "kept" {
			t.Fatalf("%s changed what is beside the root: %v", record, names)
		}
		for _, entry := range must(os.ReadDir(d.location)) {
			check(os.RemoveAll(d.absolute(entry.Name())))
		}
		check(os.Mkdir(d.absolute(StateFolder), 0o777))
	})
}

// dry opens nothing, and so spares the fuzzer the syncs.
type dry struct{ changer }

func (dry) OpenFile(string, int, fs.FileMode) (*os.File, error) { return nil, fs.ErrNotExist }
