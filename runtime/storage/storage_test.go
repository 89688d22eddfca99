package storage

import (
	"errors"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/usql/usql/lang/diag"
)

// tree maps each path to its text. A folder's path ends in a slash.
type tree map[string]string

func must[T any](value T, err error) T {
	check(err)
	return value
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

func plant(t testing.TB, files tree) string {
	dir := t.TempDir()
	for name, text := range files {
		check(os.MkdirAll(filepath.Dir(dir+"/"+name), 0o777))
		if !strings.HasSuffix(name, "/") {
			check(os.WriteFile(filepath.Join(dir, name), []byte(text), 0o666))
		}
	}
	return dir
}

func survey(dir string) tree {
	found := tree{}
	check(fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() {
			found[name] = string(must(os.ReadFile(filepath.Join(dir, name))))
		} else if err == nil && entry.IsDir() && name != "." {
			found[name+"/"] = ""
		}
		return err
	}))
	return found
}

func wantTree(t *testing.T, dir string, want tree) {
	t.Helper()
	if got := survey(dir); !maps.Equal(got, want) {
		t.Fatalf("the root holds %q, want %q", got, want)
	}
}

func open(t testing.TB, dir string) *Root {
	root := must(Open(t.Context(), dir))
	t.Cleanup(func() { check(root.Close()) })
	return root
}

func stage(t testing.TB, tx *Transaction, files tree) error {
	for _, name := range slices.Sorted(maps.Keys(files)) {
		w, err := tx.Create(t.Context(), name)
		if err != nil {
			return err
		}
		_, err = io.WriteString(w, files[name])
		if err := errors.Join(err, w.Close()); err != nil {
			return err
		}
	}
	return nil
}

func write(t testing.TB, root *Root, files tree) error {
	tx, err := root.Begin(t.Context())
	if err != nil {
		return err
	}
	if err := stage(t, tx, files); err != nil {
		return errors.Join(err, tx.Abort())
	}
	return tx.Commit(t.Context())
}

func wantDiagnostic(t *testing.T, err error, phrase string) {
	t.Helper()
	d, ok := errors.AsType[*diag.Diagnostic](err)
	if !ok || !strings.Contains(d.Error(), phrase) || d.Fix == "" {
		t.Errorf("got %v, want a diagnostic with %q and a fix", err, phrase)
	}
}

func link(t *testing.T, dir, name, target string) {
	if err := os.Symlink(target, filepath.Join(dir, name)); err != nil {
		t.Skip("this system cannot make links:", err)
	}
}

func TestClean(t *testing.T) {
	for given, want := range map[string]string{
		"/In/a.csv": "In/a.csv", `\In\a.csv`: "In/a.csv", "//In///./a.csv": "In/a.csv", "In/x/../a.csv": "In/a.csv",
		"/a%20b/100%.csv": "a b/100%.csv", "/a%2520b": "a%20b", "/%zz%4": "%zz%4", "/": ".",
		"{d:yyyy}/{*}.csv": "{d:yyyy}/{*}.csv", "/.usqlx/a.usql": ".usqlx/a.usql",
	} {
		if got, err := Clean(given); got != want || err != nil {
			t.Errorf("Clean(%q) = %q, %v; want %q", given, got, err, want)
		}
	}
	for given, phrase := range map[string]string{
		"": "empty", "/../a": "outside", `In\..\..\a`: "outside", "/%2e%2e%2fa": "outside",
		"/.usql/a": "reserved", "In/../.USQL": "reserved", "In/.usql./a": "reserved",
		`C:\data\a.csv`: "drive", "adl://store/a.csv": "URL", "a%00b": "NUL", strings.Repeat("n", 256): "too long",
	} {
		_, err := Clean(given)
		wantDiagnostic(t, err, phrase)
	}
}

func TestReading(t *testing.T) {
	root := open(t, plant(t, tree{"b.csv": "hello", "a/x y.csv": "", "C/": "", ".usql/state": ""}))
	var names []string
	for _, entry := range must(root.List(t.Context(), "")) {
		names = append(names, entry.Name)
		if stat := must(root.Stat(t.Context(), entry.Name)); stat != entry || entry.Folder == (entry.Name == "b.csv") {
			t.Errorf("List gives %+v and Stat %+v", entry, stat)
		}
	}
	if want := []string{"C", "a", "b.csv"}; !slices.Equal(names, want) {
		t.Errorf("listed %q, want %q", names, want)
	}
	file := must(root.Open(t.Context(), "b.csv"))
	defer file.Close()
	if text := must(io.ReadAll(io.NewSectionReader(file, 1, file.Info().Size-1))); string(text) != "ello" {
		t.Errorf("read %q", text)
	}
	if uri := root.URI("a/x y.csv"); !strings.HasPrefix(uri, "file:///") || !strings.HasSuffix(uri, "/a/x%20y.csv") {
		t.Errorf("the URI is %s", uri)
	}
	for name, phrase := range map[string]string{"no": "not exist", "b.csv/no": "not exist", "a": "folder", "../b.csv": "outside"} {
		_, err := root.Open(t.Context(), name)
		wantDiagnostic(t, err, phrase)
		if errors.Is(err, fs.ErrNotExist) != (phrase == "not exist") {
			t.Errorf("%s: fs.ErrNotExist is wrong for %v", name, err)
		}
	}
}

func TestLinks(t *testing.T) {
	outside := plant(t, tree{"secret": "s"})
	dir := plant(t, tree{"real/a": "old", ".usql/state": "s"})
	for name, target := range map[string]string{
		"near": "real", "far": filepath.Join(dir, "real/a"), "out": outside, "outfile": filepath.Join(outside, "secret"),
		"state": ".usql", "statefile": ".usql/state", "broken": "nowhere", "loop": "loop",
	} {
		link(t, dir, name, target)
	}
	root := open(t, dir)
	for name, phrase := range map[string]string{"out/secret": "outside", "outfile": "outside", "state/state": "reserved", "statefile": "reserved"} {
		_, err := root.Open(t.Context(), name)
		wantDiagnostic(t, err, phrase)
		_, err = root.Stat(t.Context(), name)
		wantDiagnostic(t, err, phrase)
		wantDiagnostic(t, write(t, root, tree{name: "new"}), phrase)
	}
	if _, err := root.Stat(t.Context(), "broken"); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("a broken link gives %v", err)
	}
	wantDiagnostic(t, write(t, root, tree{"out/new/file": ""}), "outside")
	wantDiagnostic(t, write(t, root, tree{"near/a": "", "far": ""}), "twice")
	var names []string
	for _, entry := range must(root.List(t.Context(), ".")) {
		names = append(names, entry.Name)
	}
	if want := []string{"far", "near", "out", "outfile", "real"}; !slices.Equal(names, want) {
		t.Errorf("listed %q, want %q", names, want)
	}
	check(write(t, root, tree{"far": "new", "near/b": "b"}))
	check(must(root.Open(t.Context(), "near/a")).Close())
	wantTree(t, dir, tree{"real/": "", "real/a": "new", "real/b": "b", ".usql/": "", ".usql/state": "s"})
	wantTree(t, outside, tree{"secret": "s"})
}
