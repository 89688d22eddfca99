package storage

import (
	"context"
	"errors"
	"io"
	"path"
	"slices"
	"sync"
	"unicode/utf8"
)

// staging is a store's side of a transaction. One thread calls it at a time,
// and calls end last, whether or not it committed.
type staging interface {
	// resolve gives the one name that all the aliases of a path share.
	resolve(path string) (string, error)
	create(ctx context.Context, resolved string) (staged, error)
	createState(ctx context.Context, path string) (staged, error)
	leaveOut(path string)
	hold(ctx context.Context, version int64) error
	// share gives the start of the paths of the parts that can become a target.
	share(ctx context.Context, target string) (string, error)
	// prepare makes its files whole and durable, and checks their targets.
	prepare(ctx context.Context) error
	// pledge makes its files ready for a commit, and keeps them until unpledge, even past end.
	pledge(ctx context.Context, promise pledge) error
	unpledge(ctx context.Context)
	commit(ctx context.Context, conclude Conclusion) error
	end() error
}

// staged is a file of a transaction.
type staged interface {
	io.WriteCloser
	// adopt makes a new file be a part, without copying it.
	adopt(ctx context.Context, part string) error
	// spare makes the commit fail rather than replace a file.
	spare()
}

// Transaction is a set of files that replace their targets together. Many
// threads can use one at once.
type Transaction struct {
	root     *Root
	direct   bool
	allowed  []string // the paths of the State that Create takes
	mutex    sync.Mutex
	branches []*branch // the data root's first; nil once it has ended
}

// branch is what a transaction has in one store.
type branch struct {
	staging
	store    store
	files    map[string]bool
	folders  map[string]bool // those above the files
	adopted  map[string]bool
	hasState bool
}

var errEnded = errors.New("storage: the transaction has ended")

// ErrUnfinished is in the error of a commit that may be partly done.
var ErrUnfinished = errors.New("the commit could not be undone, so the next run will finish it")

// Begin starts a transaction, which Commit or Abort must end.
func (r *Root) Begin(ctx context.Context) (*Transaction, error) { return r.begin(ctx, false) }

// BeginCopy is Begin for files that need not appear together. In an object store
// each appears, whole, some time after its Close, and nothing else is written there.
// Use only Create, and do not close a file that is not complete.
func (r *Root) BeginCopy(ctx context.Context) (*Transaction, error) { return r.begin(ctx, true) }

func (r *Root) begin(ctx context.Context, direct bool) (*Transaction, error) {
	t := &Transaction{root: r, direct: direct}
	if _, err := t.branchIn(ctx, r.store); err != nil {
		return nil, err
	}
	return t, nil
}

func (t *Transaction) branchIn(ctx context.Context, s store) (*branch, error) {
	for _, b := range t.branches {
		if b.store == s {
			return b, nil
		}
	}
	staging, err := s.begin(ctx, t.direct)
	if err != nil {
		return nil, err
	}
	b := &branch{staging: staging, store: s, files: map[string]bool{}, folders: map[string]bool{}, adopted: map[string]bool{}}
	t.branches = append(t.branches, b)
	return b, nil
}

// with calls use under the transaction's lock.
func (t *Transaction) with(ctx context.Context, s store, use func(*branch) error) error {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	if t.branches == nil {
		return errEnded
	}
	b, err := t.branchIn(ctx, s)
	if err != nil {
		return err
	}
	return use(b)
}

// Create starts the file that Commit will put at path. The writer is for one
// thread at a time, has no buffer, and must be closed before Commit. Any number
// can be open, whatever the system's limit on open files.
func (t *Transaction) Create(ctx context.Context, path string) (io.WriteCloser, error) {
	if slices.Contains(t.allowed, path) {
		return t.CreateState(ctx, path)
	}
	file, _, err := t.create(ctx, path)
	return file, err
}

func (t *Transaction) create(ctx context.Context, path string) (file staged, in *branch, err error) {
	at, err := t.root.locate(ctx, path)
	if err != nil {
		return nil, nil, err
	}
	if !utf8.ValidString(at.path) {
		return nil, nil, refuse(at.whole, "is not valid Unicode").WithFix("remove the broken character or escape")
	}
	err = t.with(ctx, at.store, func(b *branch) error {
		resolved, err := b.resolve(at.path)
		if err == nil {
			err = b.claim(resolved)
		}
		if in = b; err == nil {
			file, err = b.create(ctx, resolved)
		}
		return err
	})
	return file, in, err
}

// claim refuses a file that clashes with another of the transaction.
func (b *branch) claim(file string) error {
	const fix = "give each OUTPUT a path of its own"
	const both = "is written both as a file and as a folder"
	switch {
	case b.files[file]:
		return refuse(file, "is written twice").WithFix(fix)
	case b.folders[file]:
		return refuse(file, both).WithFix(fix)
	}
	for folder := path.Dir(file); folder != "." && !b.folders[folder]; folder = path.Dir(folder) {
		if b.files[folder] {
			return refuse(folder, both).WithFix(fix)
		}
		b.folders[folder] = true
	}
	b.files[file] = true
	return nil
}

// Prepare does the part of a commit that is slow and likely to fail, so that a
// caller can know of that before it commits anything elsewhere. All files must be closed.
func (t *Transaction) Prepare(ctx context.Context) error {
	return t.with(ctx, t.root.store, func(*branch) (err error) {
		for i := 0; i < len(t.branches) && err == nil; i++ {
			err = t.branches[i].prepare(ctx)
		}
		return err
	})
}

// Commit puts every file in place, durably, and ends the transaction. If it
// fails, nothing has changed, unless the error is ErrUnfinished, or says that
// an object store left the write of a lone file unanswered.
func (t *Transaction) Commit(ctx context.Context) error { return t.CommitWith(ctx, nil) }

// CommitWith is Commit with some more files, which depend on the commits before it.
func (t *Transaction) CommitWith(ctx context.Context, conclude Conclusion) error {
	branches := t.take()
	if branches == nil {
		return errEnded
	}
	defer func() { _ = end(branches) }() // the outcome is settled, and the next run removes what is left
	own := branches[0]
	var others []staging
	for _, b := range branches[1:] {
		if len(b.files) > 0 {
			others = append(others, b.staging)
		}
	}
	switch {
	case len(others) == 0:
		return own.commit(ctx, conclude)
	case len(others) == 1 && len(own.files) == 0 && !own.hasState && conclude == nil:
		return others[0].commit(ctx, nil)
	}
	return t.root.commitAcross(ctx, own.staging, others, conclude)
}

// Abort throws the files away. It does nothing if the transaction has ended.
func (t *Transaction) Abort() error { return end(t.take()) }

func end(branches []*branch) (err error) {
	for _, b := range branches {
		err = errors.Join(err, b.end())
	}
	return err
}

func (t *Transaction) take() []*branch {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	branches := t.branches
	t.branches = nil
	return branches
}
