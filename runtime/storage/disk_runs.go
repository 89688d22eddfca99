package storage

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"strings"
	"time"

	"github.com/gofrs/flock"
)

// run names the files of one transaction, all in StateFolder:
//
//	run-ID.lock    locked while its process lives; made first and removed last
//	run-ID/        its staged files, and links to the files that they replace
//	run-ID.mounts  the other mounts on which it has such a folder
//	run-ID.holds   the oldest version of the state that it needs
//	run-ID.pledge  an intent that waits for a data root's decision
//	run-ID.intent  once whole, the promise that every staged file will be moved
type run string

const (
	runPrefix   = "run-"
	lockSuffix  = ".lock"
	holdsSuffix = ".holds"
	// rootLock is held to start, commit, end or recover a run.
	rootLock = StateFolder + "/lock"
)

func newRun() run { return run(runPrefix + rand.Text()) }

func (r run) stage(mount string) string { return path.Join(mount, StateFolder, string(r)) }
func (r run) lock() string              { return r.stage(".") + lockSuffix }
func (r run) mounts() string            { return r.stage(".") + ".mounts" }
func (r run) holds() string             { return r.stage(".") + holdsSuffix }
func (r run) pledge() string            { return r.stage(".") + ".pledge" }
func (r run) intent() string            { return r.stage(".") + ".intent" }

func (d *disk) newLock(name string) *flock.Flock {
	return flock.New(d.absolute(name), flock.SetPermissions(0o666), flock.SetFlag(os.O_CREATE|os.O_RDWR))
}

// locked calls work under the root's lock. The last run to leave removes
// StateFolder, so a lock counts only if its file is still there.
func (d *disk) locked(ctx context.Context, work func() error) error {
	const tries = 1000
	var err error
	for range tries {
		lock := d.newLock(rootLock)
		if err = d.acquire(ctx, lock); err == nil {
			defer d.release(lock)
			return work()
		}
		_ = lock.Close()
		if !errors.Is(err, fs.ErrNotExist) {
			break
		}
	}
	return writeError(d.absolute(StateFolder), err)
}

func (d *disk) acquire(ctx context.Context, lock *flock.Flock) error {
	if err := d.mkdir(StateFolder, 0o777); err != nil {
		return err
	}
	if _, err := d.root.Stat(StateFolder); err != nil { // flock would follow a link out of the root
		return err
	}
	if _, err := lock.TryLockContext(ctx, time.Millisecond); err != nil {
		return err
	}
	held, err := lock.Stat()
	if err != nil {
		return err
	}
	named, err := d.root.Stat(rootLock)
	if err == nil && !os.SameFile(held, named) {
		return fs.ErrNotExist
	}
	return err
}

func (d *disk) release(lock *flock.Flock) {
	if len(d.runs()) == 0 && d.change.Remove(rootLock) == nil {
		_ = d.change.Remove(StateFolder) // fails if it holds anything else
	}
	_ = lock.Close()
}

// mkdir makes a folder unless it exists.
func (d *disk) mkdir(name string, perm fs.FileMode) error {
	if err := d.change.Mkdir(name, perm); !errors.Is(err, fs.ErrExist) {
		return err
	}
	return nil
}

// remove removes a file if it exists.
func (d *disk) remove(name string) error {
	if err := d.change.Remove(name); !missing(err) {
		return err
	}
	return nil
}

// runs lists the runs, alive or dead, that have files.
func (d *disk) runs() []run {
	var runs []run
	entries, _ := fs.ReadDir(d.root.FS(), StateFolder) // a root that has no state has no runs
	for _, entry := range entries {
		if name, ok := strings.CutSuffix(entry.Name(), lockSuffix); ok && strings.HasPrefix(name, runPrefix) {
			runs = append(runs, run(name))
		}
	}
	return runs
}

// tidy recovers the dead runs. A root that cannot be written can still be
// read, unless it is in the middle of a commit.
func (d *disk) tidy(ctx context.Context) error {
	if len(d.runs()) == 0 {
		return nil
	}
	err := d.locked(ctx, d.recoverRuns)
	if err == nil || ctx.Err() != nil {
		return err
	}
	for _, r := range d.runs() {
		if _, statErr := d.root.Lstat(r.intent()); statErr == nil {
			return err
		}
	}
	return nil
}

// recoverRuns finishes the commits of dead runs and removes their files. It
// comes before every commit, so that an older result never replaces a newer.
func (d *disk) recoverRuns() error {
	for _, r := range d.runs() {
		// An intent is written and removed under the root's lock, so this one is abandoned.
		if err := d.rollForward(r); err != nil {
			return fmt.Errorf("cannot finish the commit of an interrupted run: %w\n"+
				"  fix: clear the cause and run again, or delete %s to give up the rest of its outputs",
				err, d.absolute(r.intent()))
		}
		lock := d.newLock(r.lock())
		if dead, _ := lock.TryLock(); dead {
			_ = d.discard(r, lock) // what stays only takes room
		}
	}
	return nil
}

// discard removes a run's files, unless its intent or pledge still needs them, and releases its lock.
func (d *disk) discard(r run, lock *flock.Flock) error {
	if err := errors.Join(d.removeStages(r), lock.Close()); err != nil {
		return err
	}
	return d.remove(r.lock())
}

func (d *disk) removeStages(r run) error {
	if _, err := d.root.Lstat(r.intent()); !missing(err) {
		return errors.Join(ErrUnfinished, err)
	}
	if _, pledged := d.readPledge(r); pledged {
		return ErrUnfinished
	}
	mounts, err := d.root.ReadFile(r.mounts())
	if err != nil && !missing(err) {
		return err
	}
	for _, mount := range strings.FieldsFunc(string(mounts), func(c rune) bool { return c == 0 }) {
		if err := d.change.RemoveAll(r.stage(mount)); err != nil {
			return err
		}
		_ = d.change.Remove(path.Join(mount, StateFolder)) // fails if other runs use it
	}
	return errors.Join(d.remove(r.mounts()), d.remove(r.holds()), d.remove(r.pledge()), d.change.RemoveAll(r.stage(".")))
}

// appendTo adds bytes to a small file.
func (d *disk) appendTo(name string, data []byte) error {
	file, err := d.change.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o666)
	if err != nil {
		return err
	}
	_, err = file.Write(data)
	return errors.Join(err, file.Close())
}
