// Package survey is `usql check` for a folder or a Visual Studio project: it
// finds the scripts, and reports what each lacks.
package survey

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/usql/usql/cmd/internal/msbuild"
	"github.com/usql/usql/lang/syntax"
)

func isFolder(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

// HoldsScripts reports whether a path is a folder or a project, and not itself a script.
func HoldsScripts(path string) bool { return isFolder(path) || msbuild.HoldsScripts(path) }

// Scripts lists the scripts of some folders, projects and scripts, once each.
// One that a project names may not exist.
func Scripts(paths []string) (all []string, err error) {
	seen := map[string]bool{}
	for _, path := range paths {
		scripts := []string{filepath.Clean(path)}
		switch {
		case isFolder(path):
			scripts, err = inFolder(path)
		case msbuild.HoldsScripts(path):
			scripts, err = msbuild.Scripts(path)
		}
		if err != nil {
			return nil, err
		}
		for _, script := range scripts {
			if !seen[script] {
				seen[script], all = true, append(all, script)
			}
		}
	}
	return all, nil
}

// inFolder leaves out hidden folders, and those where Visual Studio puts its generated copies of scripts.
func inFolder(folder string) (scripts []string, err error) {
	err = fs.WalkDir(os.DirFS(folder), ".", func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return fmt.Errorf("cannot read the folder %s: %w", folder, err)
		case !entry.IsDir() && isScript(filepath.Join(folder, path)):
			scripts = append(scripts, filepath.Join(folder, path))
		case entry.IsDir() && path != "." && (entry.Name()[0] == '.' || isBuildOutput(filepath.Join(folder, path))):
			return fs.SkipDir
		}
		return nil
	})
	return scripts, err
}

// isScript leaves out the notebooks of other languages.
func isScript(path string) bool {
	if !syntax.IsNotebook(path) {
		return strings.EqualFold(filepath.Ext(path), ".usql")
	}
	text, err := os.ReadFile(path)
	if err != nil {
		return true // checking it says why
	}
	source, err := syntax.Decode(path, text)
	return err == nil && syntax.IsUSQLNotebook(source)
}

func isBuildOutput(folder string) bool {
	if name := filepath.Base(folder); name != "bin" && name != "obj" {
		return false
	}
	siblings, _ := os.ReadDir(filepath.Dir(folder)) // the walk has just read it
	return slices.ContainsFunc(siblings, func(sibling fs.DirEntry) bool { return msbuild.HoldsScripts(sibling.Name()) })
}
