// Package deploy gives user code the files that a script names: those of the
// data root by path, and its resources in a local folder.
package deploy

import (
	"bytes"
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"sync"

	"github.com/usql/usql/lang/plan"
	"github.com/usql/usql/runtime/internal/child"
	"github.com/usql/usql/runtime/storage"
)

// Files implements operator.Files for one compilation or one run. It is safe for many threads.
type Files struct {
	root   *storage.Root
	script *plan.Script

	mutex  sync.Mutex
	made   *child.Folder
	folder *os.Root // of made
	copied map[string]bool
}

// New returns the files of a script, which the binder may still be adding to. It does no work.
func New(root *storage.Root, script *plan.Script) *Files {
	return &Files{root: root, script: script, copied: map[string]bool{}}
}

// Open reads a file of the data root, by a path as a script would write it.
func (f *Files) Open(ctx context.Context, path string) (io.ReadCloser, error) {
	path, err := f.root.Clean(path)
	if err != nil {
		return nil, err
	}
	return f.open(ctx, path)
}

// Read returns the bytes of the file at a clean path.
func (f *Files) Read(ctx context.Context, path string) ([]byte, error) {
	file, err := f.open(ctx, path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return io.ReadAll(file)
}

func (f *Files) open(ctx context.Context, path string) (io.ReadCloser, error) {
	file, err := f.root.Open(ctx, path)
	if err != nil {
		return nil, err
	}
	return struct {
		io.Reader
		io.Closer
	}{io.NewSectionReader(file, 0, file.Info().Size), file}, nil
}

// Folder returns a private folder with copies of all that the script has
// deployed so far. They are copies so that user code cannot change the originals.
func (f *Files) Folder(ctx context.Context) (string, error) {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	if f.folder == nil {
		made, err := child.NewFolder()
		if err != nil {
			return "", err
		}
		if f.folder, err = os.OpenRoot(made.Path); err != nil {
			return "", errors.Join(err, made.Remove())
		}
		f.made = made
	}
	for _, resource := range f.script.Resources {
		if err := f.copy(resource.Name, func() (io.ReadCloser, error) { return f.open(ctx, resource.Path) }); err != nil {
			return "", err
		}
	}
	for _, assembly := range f.script.Assemblies {
		for _, file := range assembly.Files {
			if err := f.copy(file.Name, func() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(file.Data)), nil }); err != nil {
				return "", err
			}
		}
	}
	return f.folder.Name(), nil
}

func (f *Files) copy(name string, open func() (io.ReadCloser, error)) error {
	if f.copied[name] {
		return nil
	}
	from, err := open()
	if err != nil {
		return err
	}
	defer from.Close()
	const runnable fs.FileMode = 0o700 // a resource may be a program
	to, err := f.folder.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, runnable)
	if err != nil {
		return err
	}
	_, err = io.Copy(to, from)
	err = errors.Join(err, to.Close())
	f.copied[name] = err == nil
	return err
}

// Close removes the folder, if there is one.
func (f *Files) Close() {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	if f.folder != nil {
		_ = f.folder.Close()
		_ = f.made.Remove() // what stays only takes room in the temporary folder
		f.folder = nil
		clear(f.copied)
	}
}
