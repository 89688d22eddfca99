// Package catalogtest runs scripts in a data root, for tests of the catalog.
package catalogtest

import (
	"encoding/json"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/usql/usql/runtime/engine"
	"github.com/usql/usql/runtime/storage"
)

// Folder is where a data root has its catalog.
const Folder = ".usql/catalog/"

// Lake is a data root. Its methods end the test at any error that they do not return.
type Lake struct {
	testing.TB
	Root    string
	Options engine.Options
	// CodeBehind is that of every script.
	CodeBehind string
}

// New returns a data root in which a script has run.
func New(t testing.TB, options engine.Options, script string) Lake {
	l := Lake{TB: t, Root: t.TempDir(), Options: options}
	l.Run(script)
	return l
}

// Copy returns a copy of the data root, for another test.
func (l Lake) Copy(t testing.TB) Lake {
	c := Lake{t, t.TempDir(), l.Options, l.CodeBehind}
	c.Check(os.CopyFS(c.Root, os.DirFS(l.Root)))
	return c
}

// Check ends the test if there is an error.
func (l Lake) Check(err error) {
	if l.Helper(); err != nil {
		l.Fatal(err)
	}
}

// Open opens the data root until the test ends.
func (l Lake) Open() *storage.Root {
	root, err := storage.Open(l.Context(), l.Root)
	l.Check(err)
	l.Cleanup(func() { _ = root.Close() })
	return root
}

// Compile compiles a script.
func (l Lake) Compile(root *storage.Root, script string) (*engine.Job, error) {
	return engine.Compile(l.Context(), root, engine.Script{Name: "job.usql", Text: []byte(script), CodeBehind: []byte(l.CodeBehind)}, l.Options)
}

// TryIn runs a script in a root that is open.
func (l Lake) TryIn(root *storage.Root, script string) (*engine.Result, error) {
	job, err := l.Compile(root, script)
	if err != nil {
		return nil, err
	}
	return job.Run(l.Context())
}

// Run runs a script that must succeed.
func (l Lake) Run(script string) *engine.Result {
	l.Helper()
	result, err := l.TryIn(l.Open(), script)
	l.Check(err)
	return result
}

// Read returns the lines of a file, sorted and joined by spaces.
func (l Lake) Read(name string) string {
	text, err := os.ReadFile(filepath.Join(l.Root, name))
	l.Check(err)
	return strings.Join(slices.Sorted(slices.Values(strings.Fields(string(text)))), " ")
}

// Query returns the rows of a query, as Read does.
func (l Lake) Query(query string) (rows string, result *engine.Result) {
	l.Helper()
	result = l.Run("@rows = " + query + `; OUTPUT @rows TO "/query.csv" USING Outputters.Csv(quoting: false);`)
	return l.Read("query.csv"), result
}

// Want checks the rows of a query.
func (l Lake) Want(query, want string) {
	l.Helper()
	if got, _ := l.Query(query); got != want {
		l.Errorf("%s gives %q, want %q", query, got, want)
	}
}

// State lists the files in .usql, in order, and any folder of a table or a run that is empty.
func (l Lake) State() (names []string) {
	root := os.DirFS(l.Root)
	_ = fs.WalkDir(root, ".usql", func(name string, entry fs.DirEntry, _ error) error { // it may not exist
		if within, _ := fs.ReadDir(root, name); entry != nil && len(within) == 0 && name != Folder+"data" && name != Folder+"pages" {
			names = append(names, name)
		}
		return nil
	})
	slices.Sort(names)
	return names
}

// WantTidy checks that .usql has what the newest version needs, and no more. It
// follows docs/catalog-format.md, and shares no code with the catalog.
func (l Lake) WantTidy() {
	l.Helper()
	got, want := l.State(), []string(nil)
	for _, name := range got {
		if strings.HasPrefix(name, Folder+"versions/") {
			want = []string{name}
		}
	}
	if want != nil {
		var version struct{ Root node }
		l.decode(want[0], &version)
		want = l.needs(want, version.Root)
	}
	if slices.Sort(want); !slices.Equal(got, want) {
		l.Errorf("found %q, but the newest version needs %q", got, want)
	}
}

type node struct {
	Entries []struct {
		Page  string
		Value struct{ Path string }
	}
}

func (l Lake) needs(names []string, n node) []string {
	for _, entry := range n.Entries {
		if entry.Page != "" {
			var child node
			l.decode(Folder+entry.Page, &child)
			names = l.needs(append(names, Folder+entry.Page), child)
		} else if entry.Value.Path != "" {
			names = append(names, Folder+entry.Value.Path)
		}
	}
	return names
}

func (l Lake) decode(name string, body any) {
	text, err := os.ReadFile(filepath.Join(l.Root, name))
	l.Check(err)
	_, second, _ := strings.Cut(string(text), "\n")
	l.Check(json.Unmarshal([]byte(second), body))
}

// Filler creates enough tables, with these names and a number, that the catalog needs pages.
func Filler(name string) string {
	var script strings.Builder
	for i := range 8 {
		script.WriteString("CREATE TABLE " + name + string(rune('0'+i)) + " (" + strings.Repeat("n", 100) + " int")
		for k := range 40 {
			script.WriteString(", " + strings.Repeat("c", 80+k) + " int")
		}
		script.WriteString(");\n")
	}
	return script.String()
}
