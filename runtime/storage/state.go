package storage

import (
	"context"
	"fmt"
	"io"
	"io/fs"
	"path"
	"slices"
	"strings"
)

// stateStore is a store's side of State. The paths that it gets are in StateFolder.
type stateStore interface {
	openState(ctx context.Context, path string) (File, error)
	listState(ctx context.Context, folder string) ([]string, error)
	removeState(ctx context.Context, paths []string) error
	held(ctx context.Context) ([]int64, error)
}

// State is the product's own files, which no script can reach. It has only what
// an object store has too: a file is made whole, by a Transaction and only if
// its name is free, and is then read, listed or removed, but never changed.
//
// Its paths are from the data root, and start with StateFolder.
type State struct{ store stateStore }

// State returns the root's own files.
func (r *Root) State() State { return State{r.store} }

func admitState(ctx context.Context, paths ...string) error {
	for _, name := range paths {
		if !strings.HasPrefix(name, StateFolder+"/") || name != path.Clean(name) || strings.Contains(name, `\`) {
			return fmt.Errorf("storage: %q is not a path in %s", shorten(name), StateFolder)
		}
	}
	return ctx.Err()
}

// Open opens a file for reading. No error is a diagnostic, not even fs.ErrNotExist.
func (s State) Open(ctx context.Context, path string) (File, error) {
	if err := admitState(ctx, path); err != nil {
		return nil, err
	}
	return s.store.openState(ctx, path)
}

// List returns the names in a folder, in order. A missing folder has none. A
// file that is made or removed meanwhile may or may not be among them.
func (s State) List(ctx context.Context, folder string) ([]string, error) {
	if err := admitState(ctx, folder); err != nil {
		return nil, err
	}
	names, err := s.store.listState(ctx, folder)
	slices.Sort(names)
	return names, err
}

// Remove removes those of some files that exist, and the folders that it leaves empty.
func (s State) Remove(ctx context.Context, paths ...string) error {
	if err := admitState(ctx, paths...); err != nil {
		return err
	}
	return s.store.removeState(ctx, paths)
}

// Held returns the versions that transactions Hold, in any process. It may add lower ones.
func (s State) Held(ctx context.Context) ([]int64, error) { return s.store.held(ctx) }

// Hold says, until the transaction or its process ends, that it needs the State
// from some version on. What a version is, is up to the caller. Call it at most once.
func (t *Transaction) Hold(ctx context.Context, version int64) error {
	return t.with(ctx, t.root.store, func(own *branch) error { return own.hold(ctx, version) })
}

// CreateState is Create for a file of the State. If the path is taken, the
// error of this call or of the commit is fs.ErrExist.
func (t *Transaction) CreateState(ctx context.Context, path string) (io.WriteCloser, error) {
	file, _, err := t.createState(ctx, path)
	return file, err
}

// AllowState makes Create act as CreateState for some paths, so that a job can
// write them as it does its outputs. Call it before any Create.
func (t *Transaction) AllowState(paths []string) { t.allowed = paths }

func (t *Transaction) createState(ctx context.Context, path string) (file staged, in *branch, err error) {
	if err := admitState(ctx, path); err != nil {
		return nil, nil, err
	}
	err = t.with(ctx, t.root.store, func(own *branch) (err error) {
		in, own.hasState = own, true
		file, err = own.createState(ctx, path)
		return err
	})
	return file, in, err
}

// Discard leaves a closed file that Create or CreateState has made out of the commit.
func (t *Transaction) Discard(path string) {
	ctx := context.Background() // the file's store is open already
	if at, err := t.root.locateAny(ctx, path); err == nil {
		_ = t.with(ctx, at.store, func(b *branch) error { // if it has ended, there is nothing to leave out
			if resolved, err := b.resolve(at.path); err == nil {
				at.path = resolved
			}
			b.leaveOut(at.path)
			delete(b.files, at.path)
			return nil
		})
	}
}

// locateAny is locate for a path that may be of the State.
func (r *Root) locateAny(ctx context.Context, path string) (place, error) {
	if admitState(ctx, path) == nil {
		return place{r.store, path, path}, nil
	}
	return r.locate(ctx, path)
}

// StateFile is a small file of the State.
type StateFile struct {
	Path string
	Data []byte
}

// Conclusion looks at the State as earlier commits left it, and gives the last
// files of a commit: one or more. The very last appears after all the others of
// its transaction, and is never taken back. An object store calls it again
// whenever another commit has come first.
type Conclusion func() ([]StateFile, error)

// lost says that a file of the State is missing, for which no script is to blame.
type lost struct{ path string }

func (l lost) Error() string { return l.path + " does not exist" }

func (lost) Is(target error) bool { return target == fs.ErrNotExist }
