// Package survey is `usql check` for a folder or a Visual Studio project: it
// finds the scripts, and reports what each lacks.
package survey

import (
	"encoding/xml"
	"fmt"
	"io"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/usql/usql/lang/diag"
	"github.com/usql/usql/lang/syntax"
)

func isProject(path string) bool {
	return slices.Contains([]string{".usqlproj", ".usqldbproj"}, strings.ToLower(filepath.Ext(path)))
}

func isFolder(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

// HoldsScripts reports whether a path is a folder or a project, and not itself a script.
func HoldsScripts(path string) bool { return isFolder(path) || isProject(path) }

// Scripts lists the scripts of some folders, projects and scripts, once each.
// One that a project names may not exist.
func Scripts(paths []string) (all []string, err error) {
	seen := map[string]bool{}
	for _, path := range paths {
		scripts := []string{filepath.Clean(path)}
		switch {
		case isFolder(path):
			scripts, err = inFolder(path)
		case isProject(path):
			scripts, err = inProject(path)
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
		case !entry.IsDir() && strings.EqualFold(filepath.Ext(path), ".usql"):
			scripts = append(scripts, filepath.Join(folder, path))
		case entry.IsDir() && path != "." && (entry.Name()[0] == '.' || isBuildOutput(filepath.Join(folder, path))):
			return fs.SkipDir
		}
		return nil
	})
	return scripts, err
}

func isBuildOutput(folder string) bool {
	if name := filepath.Base(folder); name != "bin" && name != "obj" {
		return false
	}
	siblings, _ := os.ReadDir(filepath.Dir(folder)) // the walk has just read it
	return slices.ContainsFunc(siblings, func(sibling fs.DirEntry) bool { return isProject(sibling.Name()) })
}

func inProject(path string) (scripts []string, err error) {
	content, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	source, err := syntax.Decode(path, content)
	if err != nil {
		return nil, err
	}
	var project struct {
		XMLName xml.Name `xml:"Project"`
		Scripts []struct {
			Include string `xml:",attr"`
		} `xml:"ItemGroup>Script"`
	}
	decoder := xml.NewDecoder(strings.NewReader(source.Text))
	decoder.CharsetReader = func(_ string, decoded io.Reader) (io.Reader, error) { return decoded, nil }
	if err := decoder.Decode(&project); err != nil {
		return nil, diag.DataErrorf(diag.Place{File: path}, "this is not a Visual Studio project: %v", err).WithFix("give its folder instead")
	}
	for _, script := range project.Scripts {
		for include := range strings.SplitSeq(script.Include, ";") {
			scripts = append(scripts, included(filepath.Dir(path), strings.TrimSpace(include))...)
		}
	}
	return scripts, nil
}

// included finds what an MSBuild item names, as Windows does: with backslashes, and in any letter case.
func included(folder, include string) []string {
	if include == "" {
		return nil
	}
	found := []string{folder}
	for name := range strings.SplitSeq(strings.ReplaceAll(include, `\`, "/"), "/") {
		var next []string
		for _, parent := range found {
			next = append(next, within(parent, name)...)
		}
		found = next
	}
	return found
}

// within finds one part of a path. A name with no wildcard is given even if it is missing.
func within(folder, name string) (paths []string) {
	entries, _ := os.ReadDir(folder) // what is missing is reported with the script
	if name == "**" {
		paths = []string{folder}
		for _, entry := range entries {
			if entry.IsDir() {
				paths = append(paths, within(filepath.Join(folder, entry.Name()), name)...)
			}
		}
		return paths
	}
	if strings.ContainsAny(name, "*?") {
		for _, entry := range entries {
			if ok, _ := filepath.Match(strings.ToLower(name), strings.ToLower(entry.Name())); ok {
				paths = append(paths, filepath.Join(folder, entry.Name()))
			}
		}
		return paths
	}
	if unescaped, err := url.PathUnescape(name); err == nil {
		name = unescaped
	}
	if _, err := os.Lstat(filepath.Join(folder, name)); err != nil {
		if i := slices.IndexFunc(entries, func(entry fs.DirEntry) bool { return strings.EqualFold(entry.Name(), name) }); i >= 0 {
			name = entries[i].Name()
		}
	}
	return []string{filepath.Join(folder, name)}
}
