// Package scaffold writes a new project: settings, a script, its data and a golden case.
package scaffold

import (
	"embed"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
)

//go:embed all:project
var template embed.FS

// The case shares the project's script, and starts with a copy of its data.
const (
	script, caseScript = "report.usql", "tests/report/script.usql"
	input, caseInput   = "data/In/sales.csv", "tests/report/input/In/sales.csv"
)

// file is a path in the project, and the path in the template that it is a copy of.
type file struct{ path, from string }

// Write makes the project in a folder, and returns the paths of its files from
// there. If one exists it writes nothing, and returns a *fs.PathError of fs.ErrExist.
func Write(folder string) (paths []string, err error) {
	project, _ := fs.Sub(template, "project")
	var files []file
	_ = fs.WalkDir(project, ".", func(path string, entry fs.DirEntry, _ error) error { // it is in the binary
		if !entry.IsDir() {
			files = append(files, file{path, path})
		}
		return nil
	})
	files = append(files, file{caseInput, input}, file{caseScript, script})
	for _, f := range files {
		path := filepath.Join(folder, f.path)
		if _, err := os.Lstat(path); err == nil {
			return nil, &fs.PathError{Op: "create", Path: path, Err: fs.ErrExist}
		} else if !errors.Is(err, fs.ErrNotExist) {
			return nil, err
		}
	}
	for _, f := range files {
		if err := f.write(project, folder); err != nil {
			return paths, err
		}
		paths = append(paths, f.path)
	}
	return paths, nil
}

func (f file) write(project fs.FS, folder string) error {
	path := filepath.Join(folder, f.path)
	data, err := fs.ReadFile(project, f.from)
	if err = errors.Join(err, os.MkdirAll(filepath.Dir(path), 0o777)); err != nil {
		return err
	}
	// Where links are not allowed, as often on Windows, the case gets a copy.
	if f.path == caseScript && os.Symlink(filepath.Join("..", "..", script), path) == nil {
		return nil
	}
	out, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return err
	}
	_, err = out.Write(data)
	return errors.Join(err, out.Close())
}
