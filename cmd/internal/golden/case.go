// Package golden runs scripts on sample data and compares what they write with
// the files that are expected. docs/testing.md describes a case's folder.
package golden

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// The entries of a case's folder, beside its scripts.
const (
	inputFolder    = "input"
	expectedFolder = "expected"
	obsoleteFolder = "expected-before"
	argsFile       = "args"
	errorFile      = "expected-error.txt"
	warningFile    = "expected-warning.txt"
)

// Case is a folder with scripts and what is expected of them.
type Case struct {
	// Name is the folder's path from where the search began, with slashes.
	Name    string
	Folder  string
	Scripts []string // their paths, in the order in which they run
}

// Find lists the cases at or under a folder, in order of name.
func Find(top string) ([]Case, error) {
	absolute, err := filepath.Abs(top)
	if err != nil {
		return nil, err
	}
	cases, err := find(top, "")
	if len(cases) > 0 && cases[0].Name == "" {
		cases[0].Name = filepath.Base(absolute)
	}
	return cases, err
}

func find(folder, name string) ([]Case, error) {
	entries, err := os.ReadDir(folder)
	if err != nil {
		return nil, err
	}
	here, marked := Case{Name: strings.TrimSuffix(name, "/"), Folder: folder}, false
	for _, entry := range entries {
		if !entry.IsDir() && strings.EqualFold(filepath.Ext(entry.Name()), ".usql") && !hidden(entry.Name()) {
			here.Scripts = append(here.Scripts, filepath.Join(folder, entry.Name()))
		}
		marked = marked || slices.Contains([]string{"script.usql", inputFolder, expectedFolder, errorFile, warningFile}, entry.Name())
	}
	var cases []Case
	if marked && len(here.Scripts) > 0 {
		cases = append(cases, here)
		entries = slices.DeleteFunc(entries, func(entry fs.DirEntry) bool {
			return slices.Contains([]string{inputFolder, expectedFolder, obsoleteFolder}, entry.Name())
		})
	}
	for _, entry := range entries {
		if entry.IsDir() && !hidden(entry.Name()) {
			below, err := find(filepath.Join(folder, entry.Name()), name+entry.Name()+"/")
			if err != nil {
				return nil, err
			}
			cases = append(cases, below...)
		}
	}
	return cases, nil
}

func hidden(name string) bool { return strings.HasPrefix(name, ".") }

func (c Case) path(names ...string) string { return filepath.Join(c.Folder, filepath.Join(names...)) }

// lines returns the lines of one of the case's files that are not empty. It
// returns nil only if there is no such file.
func (c Case) lines(name string) ([]string, error) {
	data, err := os.ReadFile(c.path(name))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	text, _, err := transform.String(unicode.BOMOverride(transform.Nop), string(data))
	return strings.FieldsFunc(text, func(r rune) bool { return r == '\r' || r == '\n' }), err
}
