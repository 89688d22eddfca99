package storage

import (
	"context"
	"errors"
	"io"
	"path"
	"sync"
	"unicode/utf8"
)

// staging is a store's side of a transaction. One thread calls it at a time,
// and calls end last, whether or not it committed.
type staging interface {
	// resolve gives the one name that all the aliases of a path share.
	resolve(path string) (string, error)
	create(ctx context.Context, resolved string) (io.WriteCloser, error)
	createState(ctx context.Context, path string) (io.WriteCloser, error)
	leaveOut(path string)
	hold(ctx context.Context, version int64) error
	commit(ctx context.Context, conclude Conclusion) error
	end() error
}

// Transaction is a set of files that replace their targets together. Many
// threads can use one at once.
type Transaction struct {
	mutex   sync.Mutex
	staging staging // nil once it has ended
	files   map[string]bool
	folders map[string]bool // those above the files
}

var errEnded = errors.New("storage: the transaction has ended")

// Begin starts a transaction, which Commit or Abort must end.
func (r *Root) Begin(ctx context.Context) (*Transaction, error) {
	staging, err := r.store.begin(ctx)
	if err != nil {
		return nil, err
	}
	return &Transaction{staging: staging, files: map[string]bool{}, folders: map[string]bool{}}, nil
}

// Create starts the file that Commit will put at path. The writer is for one
// thread at a time, has no buffer, and must be closed before Commit. Any number
// can be open, whatever the system's limit on open files.
func (t *Transaction) Create(ctx context.Context, path string) (io.WriteCloser, error) {
	path, err := admit(ctx, path)
	if err != nil {
		return nil, err
	}
	if !utf8.ValidString(path) {
		return nil, refuse(path, "is not valid Unicode").WithFix("remove the broken character or escape")
	}
	t.mutex.Lock()
	defer t.mutex.Unlock()
	if t.staging == nil {
		return nil, errEnded
	}
	resolved, err := t.staging.resolve(path)
	if err != nil {
		return nil, err
	}
	if err := t.claim(resolved); err != nil {
		return nil, err
	}
	return t.staging.create(ctx, resolved)
}

// claim refuses a file that clashes with another of the transaction.
func (t *Transaction) claim(file string) error {
	const fix = "give each OUTPUT a path of its own"
	const both = "is written both as a file and as a folder"
	switch {
	case t.files[file]:
		return refuse(file, "is written twice").WithFix(fix)
	case t.folders[file]:
		return refuse(file, both).WithFix(fix)
	}
	for folder := path.Dir(file); folder != "." && !t.folders[folder]; folder = path.Dir(folder) {
		if t.files[folder] {
			return refuse(folder, both).WithFix(fix)
		}
		t.folders[folder] = true
	}
	t.files[file] = true
	return nil
}

// Commit puts every file in place, durably, and ends the transaction. If it
// fails, nothing has changed, unless the error says that the next run will
// finish the commit.
func (t *Transaction) Commit(ctx context.Context) error { return t.CommitWith(ctx, nil) }

// CommitWith is Commit with some more files, which depend on the commits before it.
func (t *Transaction) CommitWith(ctx context.Context, conclude Conclusion) error {
	staging := t.take()
	if staging == nil {
		return errEnded
	}
	err := staging.commit(ctx, conclude)
	_ = staging.end() // the outcome is settled, and the next run removes what is left
	return err
}

// Abort throws the files away. It does nothing if the transaction has ended.
func (t *Transaction) Abort() error {
	if staging := t.take(); staging != nil {
		return staging.end()
	}
	return nil
}

func (t *Transaction) take() staging {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	staging := t.staging
	t.staging = nil
	return staging
}
