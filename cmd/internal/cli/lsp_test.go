package cli

import (
	"io/fs"
	"os"
	"path/filepath"
	"testing"

	"github.com/usql/usql/cmd/internal/assist"
	"github.com/usql/usql/lang/syntax"
	"github.com/usql/usql/runtime/storage"
)

// An editor sees neither user code nor databases, and must not call a script that runs wrong.
func TestEditorFindsNoErrorInGoldenCases(t *testing.T) {
	exists := func(path string) bool { _, err := os.Stat(path); return err == nil }
	count, options := 0, newJob().options
	check(filepath.WalkDir("../../../testdata/cases", func(path string, entry fs.DirEntry, err error) error {
		folder := filepath.Dir(path)
		if err != nil || entry.Name() != "script.usql" || exists(folder+"/expected-error.txt") || exists(folder+"/args") {
			return err
		}
		data, err := os.ReadFile(path)
		check(err)
		source, err := syntax.Decode(path, data)
		check(err)
		script := assist.Script{
			Name: path, Text: source.Text, HasCodeBehind: exists(path + ".cs"), Options: options, Storage: storage.Config{DataRoot: t.TempDir()},
		}
		if exists(folder + "/input") {
			check(os.CopyFS(script.Storage.DataRoot, os.DirFS(folder+"/input")))
		}
		diagnostics, err := script.Diagnose(t.Context())
		for _, d := range diagnostics {
			if !d.Warning {
				t.Error(d)
			}
		}
		count++
		return err
	}))
	if count == 0 {
		t.Error("no cases")
	}
}
