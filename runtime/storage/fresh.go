package storage

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"path"
)

// CreateNew is Create for a file that must replace nothing. If the path is
// taken, now or by then, the error of this call or of the commit is fs.ErrExist.
func (t *Transaction) CreateNew(ctx context.Context, path string) (io.WriteCloser, error) {
	if err := t.root.vacant(ctx, path); err != nil {
		return nil, err
	}
	file, _, err := t.create(ctx, path)
	if err != nil {
		return nil, err
	}
	file.spare()
	return file, nil
}

func (f *stagedFile) spare() { f.fresh = true }

// An unchecked file is never written straight to its target, so its commit takes a turn.
func (f *stagedObject) spare() { f.fresh, f.checked = true, false }

// MakeFolder makes a folder, and those above it. If the path is taken, the error is fs.ErrExist.
func (r *Root) MakeFolder(ctx context.Context, name string) error {
	at, err := r.locate(ctx, name)
	if err != nil {
		return err
	}
	if err := r.vacant(ctx, name); err != nil {
		return err
	}
	for above := path.Dir(at.path); above != "."; above = path.Dir(above) {
		if info, err := at.store.stat(ctx, above); err == nil && !info.Folder {
			return underAFile(at.path, above)
		}
	}
	return at.store.makeFolder(ctx, at.path)
}

func (r *Root) vacant(ctx context.Context, name string) error {
	_, err := r.Stat(ctx, name)
	switch {
	case err == nil:
		return writeError(name, fs.ErrExist)
	case errors.Is(err, fs.ErrNotExist):
		return nil
	}
	return err
}

func (d *disk) makeFolder(_ context.Context, name string) error {
	resolved, err := d.resolve(name)
	if err != nil {
		return err
	}
	return writeError(name, d.root.MkdirAll(resolved, 0o777))
}

func (c *cloud) makeFolder(ctx context.Context, name string) error {
	if err := c.checkName(name); err != nil {
		return err
	}
	return c.failed("write", name, c.bucket.MakeFolder(ctx, c.key(name)))
}
