//go:build unix

package storage

import (
	"os"
	"path/filepath"
	"slices"
	"testing"
)

func TestPrivateFiles(t *testing.T) {
	dir := plant(t, tree{"a.toml": "secret", "in/a.toml": "secret", "in/key": "secret", "in/keys": "data", "state/x": "secret"})
	outside, alias := plant(t, tree{"a.toml": "secret", "key": "secret", "b": "data"}), filepath.Join(t.TempDir(), "alias")
	check(os.Symlink(dir, alias))
	check(os.Symlink("in", filepath.Join(dir, "via")))
	check(os.Symlink("in/key", filepath.Join(dir, "link")))
	opened := must(Config{
		DataRoot: dir, Mounts: map[string]string{"D:/": outside},
		Private: []string{"a.toml", alias + "/in/key", alias + "/later/on", dir + "/state", outside + "/key", dir, filepath.Dir(dir)},
	}.Open(t.Context()))
	defer opened.Close()
	root := must(opened.Config().Attach(t.Context()))
	defer root.Close()
	for _, name := range []string{"a.toml", "in/A.TOML. ", "new/a.toml/x", "in/key", "via/key", "link", "state", "state/x", "state/new", "later/on/x", "D:/a.toml", "D:/key"} {
		_, err := root.Open(t.Context(), name)
		wantDiagnostic(t, err, "out of reach")
		_, err = root.Stat(t.Context(), name)
		wantDiagnostic(t, err, "out of reach")
		wantDiagnostic(t, write(t, root, tree{name: "changed"}), "out of reach")
		wantDiagnostic(t, root.MakeFolder(t.Context(), name), "out of reach")
	}
	for folder, want := range map[string][]string{".": {"in", "via"}, "in": {"keys"}, "via": {"keys"}, "D:": {"b"}} {
		var got []string
		for _, entry := range must(root.List(t.Context(), folder)) {
			got = append(got, entry.Name)
		}
		if !slices.Equal(got, want) {
			t.Errorf("%s lists %q, want %q", folder, got, want)
		}
	}
	check(write(t, root, tree{"in/keys": "changed", "later/other": "new", "a.toml.csv": "new"}))
}
