package storage

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"path"
	"runtime"
	"slices"
	"syscall"

	"golang.org/x/sync/errgroup"
)

const intentVersion = 1

// intent is the record from which any process can finish a commit.
type intent struct {
	Version int      `json:"version"`
	Folders []string `json:"folders"` // to be made, parents first
	Moves   []move   `json:"moves"`
}

type move struct {
	From string `json:"from"`
	To   string `json:"to"`
}

// backup names the link that keeps the replaced file until the commit is over.
func (m move) backup() string { return m.From + ".old" }

func (s *diskStaging) commit(ctx context.Context, conclude Conclusion) error {
	if len(s.files) == 0 && conclude == nil {
		return ctx.Err()
	}
	if err := s.seal(ctx, s.files, conclude == nil && len(s.files) > 1); err != nil {
		return err
	}
	return s.locked(ctx, func() error {
		if err := s.recoverRuns(); err != nil {
			return err
		}
		if conclude != nil {
			if err := s.conclude(ctx, conclude); err != nil {
				return err
			}
		}
		record, err := s.plan()
		if err != nil {
			return err
		}
		if err := ctx.Err(); err != nil {
			return err
		}
		return s.publish(record)
	})
}

func (s *diskStaging) prepare(ctx context.Context) error {
	if err := s.seal(ctx, s.files, false); err != nil {
		return err
	}
	_, err := s.plan()
	return err
}

// seal makes staged files durable, with the permissions of those they replace.
// Their names must be too before an intent that uses them reaches the disk.
func (s *diskStaging) seal(ctx context.Context, files []*stagedFile, names bool) error {
	for _, file := range files {
		if !file.closed {
			return fmt.Errorf("storage: %s is still open at the commit", file.To)
		}
		if file.err != nil {
			return file.err
		}
	}
	err := each(ctx, files, func(file *stagedFile) error {
		if !file.synced {
			file.err, file.synced = writeError(file.To, s.syncFile(file.From, file.replaces)), true
		}
		return file.err
	})
	if err != nil || !names {
		return err
	}
	var folders []string
	for _, stage := range s.stages {
		folders = append(folders, stage, path.Dir(stage), path.Dir(path.Dir(stage)))
	}
	return s.syncFolders(folders)
}

// plan checks the targets again, since they may have changed during the run.
func (s *diskStaging) plan() (*intent, error) {
	record := &intent{Version: intentVersion}
	clear(s.homes)
	for _, file := range s.files {
		if _, err := s.inspect(file); err != nil {
			return nil, err
		}
		record.Moves = append(record.Moves, file.move)
	}
	for _, folder := range slices.Sorted(maps.Keys(s.homes)) {
		if s.homes[folder].path != folder {
			record.Folders = append(record.Folders, folder)
		}
	}
	return record, nil
}

// publish moves the files into place, or puts back what it has moved.
func (s *diskStaging) publish(record *intent) error {
	moved := 0
	err := s.promise(record)
	if err == nil {
		err = s.makeFolders(record)
	}
	for err == nil && moved < len(s.files) {
		if err = s.replace(s.files[moved]); err == nil {
			moved++
		}
	}
	if err == nil {
		if err = s.syncFolders(record.changedFolders()); err != nil && s.concluded {
			return nil // readers may have seen it, and the intent that stays makes it durable
		}
	}
	if err == nil {
		_ = s.remove(s.run.intent()) // carrying it out again would change nothing
		return nil
	}
	if s.undo(record, s.files[:moved]) != nil {
		return fmt.Errorf("%w; %w", err, ErrUnfinished)
	}
	return err
}

// promise writes the intent. One rename is atomic by itself, so a lone file
// that can be taken back needs it only to account for new folders, and then not durably.
func (s *diskStaging) promise(record *intent) error {
	lone := len(record.Moves) == 1 && !s.concluded
	if lone && len(record.Folders) == 0 {
		return nil
	}
	if !lone {
		return s.writeRecord(s.run.intent(), record)
	}
	text, err := json.Marshal(record)
	if err == nil {
		err = s.appendTo(s.run.intent(), text)
	}
	return writeError(s.run.intent(), err)
}

func (s *diskStaging) replace(file *stagedFile) error {
	if file.replaces != nil {
		_ = s.change.Link(file.To, file.backup()) // without links, a commit can only go forward
	}
	return writeError(file.To, s.change.Rename(file.From, file.To))
}

// undo puts back the files that were moved. After each step the intent can
// still be carried out, in case the process dies here.
func (s *diskStaging) undo(record *intent, moved []*stagedFile) error {
	for _, file := range moved {
		if err := s.restore(file); err != nil {
			return err
		}
	}
	for _, folder := range slices.Backward(record.Folders) {
		_ = s.change.Remove(folder) // fails if it was never made, or is now in use
	}
	if err := s.remove(s.run.intent()); err != nil {
		return err
	}
	_ = s.syncFolders(append(record.changedFolders(), StateFolder)) // there is already an error to report
	return nil
}

func (s *diskStaging) restore(file *stagedFile) error {
	if file.replaces == nil {
		return s.change.Rename(file.To, file.From)
	}
	if err := s.change.Link(file.To, file.From); err != nil {
		return err
	}
	return s.change.Rename(file.backup(), file.To)
}

// rollForward carries out what is left of a run's intent, if it has one.
func (d *disk) rollForward(r run) error {
	text, err := d.root.ReadFile(r.intent())
	if err != nil {
		if missing(err) {
			return nil
		}
		return err
	}
	if !json.Valid(text) {
		return d.remove(r.intent()) // it was cut short, so nothing was moved
	}
	var record intent
	if json.Unmarshal(text, &record) != nil || record.Version != intentVersion {
		return errors.New("another version of usql wrote it, and must finish it")
	}
	if err := d.makeFolders(&record); err != nil {
		return err
	}
	for _, m := range record.Moves {
		if _, err := d.root.Lstat(m.From); missing(err) {
			continue // moved already
		}
		if err := d.change.Rename(m.From, m.To); err != nil {
			return writeError(m.To, err)
		}
	}
	if err := d.syncFolders(record.changedFolders()); err != nil {
		return err
	}
	return d.remove(r.intent())
}

func (d *disk) makeFolders(record *intent) error {
	for _, folder := range record.Folders {
		if err := d.mkdir(folder, 0o777); err != nil {
			return writeError(folder, err)
		}
	}
	return nil
}

// changedFolders lists the folders that get an entry.
func (i *intent) changedFolders() []string {
	var folders []string
	for _, folder := range i.Folders {
		folders = append(folders, path.Dir(folder))
	}
	for _, m := range i.Moves {
		folders = append(folders, path.Dir(m.To))
	}
	return folders
}

// syncFile makes a file durable, after giving it the owner and permissions of like.
func (d *disk) syncFile(name string, like *entry) error {
	file, err := d.change.OpenFile(name, os.O_WRONLY, 0)
	if err != nil {
		return err
	}
	if like != nil {
		// Only root can give a file away, and some file systems keep neither of these.
		if file.Chown(like.user, like.group) != nil {
			_ = file.Chown(-1, like.group)
		}
		_ = file.Chmod(like.mode.Perm())
	}
	return errors.Join(file.Sync(), file.Close())
}

// syncFolders makes the entries of those folders that still exist durable.
func (d *disk) syncFolders(folders []string) error {
	if runtime.GOOS == "windows" {
		return nil // it cannot sync a folder
	}
	slices.Sort(folders)
	return each(context.Background(), slices.Compact(folders), func(name string) error {
		folder, err := d.change.OpenFile(name, os.O_RDONLY, 0)
		if err == nil {
			err = errors.Join(folder.Sync(), folder.Close())
		}
		if missing(err) || errors.Is(err, errors.ErrUnsupported) || errors.Is(err, syscall.EINVAL) {
			return nil
		}
		return writeError(name, err)
	})
}

// each makes many calls at once. Syncs then share the disk's flushes, and requests their waits.
func each[T any](ctx context.Context, items []T, call func(T) error) error {
	const atOnce = 32
	group, failed := errgroup.WithContext(ctx)
	group.SetLimit(atOnce)
	for _, item := range items {
		if failed.Err() != nil {
			break
		}
		group.Go(func() error { return call(item) })
	}
	return cmp.Or(group.Wait(), ctx.Err())
}
