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
	// writeBackEvery so many bytes go to the disk, so that the sync finds little to do.
	writeBackEvery = 4 << 20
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
	started int64         // the bytes whose write-back has begun
	writing chan struct{} // closed when the last write-back call returned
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
	} else if f.size-f.started >= writeBackEvery {
		f.writeBack()
	}
	return n, f.fail(err)
}

// writeBack hands the new bytes to the disk on another goroutine, since the
// call itself takes time. It leaves the last page, which is still growing.
func (f *stagedFile) writeBack() {
	if f.writing != nil {
		select {
		case <-f.writing:
		default:
			return
		}
	}
	file, from, to, done := f.file, f.started, f.size&^(writeBackEvery-1), make(chan struct{})
	f.started, f.writing = to, done
	go func() {
		startWriteBack(file, from, to-from)
		close(done)
	}()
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
	if f.writing != nil {
		<-f.writing
	}
	file := f.file
	f.file = nil
	f.staging.open.Add(-1)
	return file.Close()
}

// fail records err if it is the first, and returns the first.
func (f *stagedFile) fail(err error) error {
	if f.err == nil {
		f.err = writeError(f.To, err)
	}
	return f.err
}
