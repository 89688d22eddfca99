package storage

import (
	"errors"
	"io/fs"
	"os"
	"sync"
)

const (
	// mostOpen staged files stay open. Any others are opened for each write.
	mostOpen = 64
	// syncEvery so many bytes are made durable while the job runs, so that the commit finds little to do.
	syncEvery = 2 << 20
)

// stagedFile is an output on its way.
type stagedFile struct {
	move
	staging  *diskStaging
	replaces *entry
	fresh    bool // it may replace nothing
	synced   bool

	mutex   sync.Mutex // Abort may come while a stuck thread still has the writer
	file    *os.File   // nil while it is not open
	size    int64
	started int64      // the size when the last early sync began
	syncing chan error // has that sync's result, once it returns; nil when that was taken
	closed  bool
	err     error // the first failure, which forbids a commit
}

func (f *stagedFile) Write(p []byte) (n int, err error) {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	if f.closed {
		return 0, writeError(f.To, fs.ErrClosed)
	}
	if err := f.fail(f.ensureOpen()); err != nil {
		return 0, err
	}
	n, err = f.file.WriteAt(p, f.size)
	f.size += int64(n)
	if f.staging.open.Load() > mostOpen {
		err = errors.Join(err, f.putAway())
	} else if err == nil && f.size-f.started >= syncEvery && (f.syncing == nil || len(f.syncing) > 0) {
		err = f.startSync()
	}
	return n, f.fail(err)
}

// startSync syncs on another goroutine, and returns the failure of the sync before.
func (f *stagedFile) startSync() error {
	err := f.awaitSync()
	file, result := f.file, make(chan error, 1)
	f.started, f.syncing = f.size, result
	go func() { result <- syncEarly(file) }()
	return err
}

// awaitSync returns an error that must not be dropped: the system reports a lost write only once.
func (f *stagedFile) awaitSync() (err error) {
	if f.syncing != nil {
		err, f.syncing = <-f.syncing, nil
	}
	return err
}

func (f *stagedFile) Close() error {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	if f.closed {
		return f.err
	}
	f.closed = true
	if f.size == 0 && f.err == nil {
		_ = f.fail(f.ensureOpen()) // an empty file is made here
	}
	return f.fail(f.putAway())
}

func (f *stagedFile) ensureOpen() (err error) {
	if f.file == nil && f.err == nil {
		if f.file, err = f.staging.change.OpenFile(f.From, os.O_WRONLY|os.O_CREATE, 0o666); err == nil {
			f.staging.open.Add(1)
		}
	}
	return err
}

func (f *stagedFile) putAway() error {
	if f.file == nil {
		return nil
	}
	file, err := f.file, f.awaitSync()
	f.file = nil
	f.staging.open.Add(-1)
	return errors.Join(err, file.Close())
}

// fail records err if it is the first, and returns the first.
func (f *stagedFile) fail(err error) error {
	if f.err == nil {
		f.err = writeError(f.To, err)
	}
	return f.err
}
