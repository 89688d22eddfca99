package storage

import (
	"context"
	"errors"
	"io"
	"maps"
	"os"
	"path"
	"slices"
	"strconv"
	"syscall"
)

// openOwn is openAny for a path in StateFolder.
func (d *disk) openOwn(name string) (*os.File, error) {
	if file := openDirect(d.top, name); file != nil {
		return file, nil
	}
	file, err := d.root.OpenFile(name, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if missing(err) {
		return nil, lost{name}
	}
	return file, readError(name, err)
}

func (d *disk) openState(_ context.Context, name string) (File, error) {
	file, err := d.openOwn(name)
	if err != nil {
		return nil, err
	}
	found, err := statOpen(file)
	if err == nil && !found.mode.IsRegular() {
		err = errors.New("it is not an ordinary file")
	}
	if err != nil {
		return nil, errors.Join(readError(name, err), file.Close())
	}
	found.Name = path.Base(name)
	return &diskFile{file, found.Info}, nil
}

func (d *disk) listState(_ context.Context, name string) ([]string, error) {
	names, err := d.ownNames(name, -1)
	if missing(err) {
		return nil, nil
	}
	return names, err
}

// ownNames returns the first few names in a folder, or with -1 all.
func (d *disk) ownNames(name string, most int) ([]string, error) {
	folder, err := d.openOwn(name)
	if err != nil {
		return nil, err
	}
	defer folder.Close()
	names, err := folder.Readdirnames(most)
	if err == io.EOF {
		return nil, nil
	}
	return names, readError(name, err)
}

func (d *disk) removeState(ctx context.Context, names []string) error {
	folders := map[string]bool{}
	for _, name := range names {
		if err := ctx.Err(); err != nil {
			return err
		}
		if err := d.remove(name); err != nil {
			return writeError(name, err)
		}
		folders[path.Dir(name)] = true
	}
	empty := slices.DeleteFunc(slices.Sorted(maps.Keys(folders)), func(folder string) bool {
		names, err := d.ownNames(folder, 1)
		return err != nil || len(names) > 0
	})
	if len(empty) == 0 {
		return nil
	}
	// A commit, also that of a dead run, counts on the folders that it has seen.
	return d.locked(ctx, func() error {
		if err := d.recoverRuns(); err != nil {
			return err
		}
		for _, folder := range empty {
			if names, err := d.ownNames(folder, 1); err == nil && len(names) == 0 {
				if err := d.remove(folder); err != nil {
					return writeError(folder, err)
				}
			}
		}
		return nil
	})
}

func (d *disk) held(ctx context.Context) ([]int64, error) {
	names, err := d.listState(ctx, StateFolder)
	if err != nil {
		return nil, err
	}
	var versions []int64
	for _, name := range names {
		if path.Ext(name) != holdsSuffix {
			continue
		}
		text, err := d.root.ReadFile(path.Join(StateFolder, name))
		if missing(err) {
			continue // it has just ended
		}
		version, _ := strconv.ParseInt(string(text), 10, 64) // one that cannot be read yet holds everything
		versions = append(versions, version)
	}
	return versions, nil
}

func (s *diskStaging) hold(_ context.Context, version int64) error {
	return writeError(s.run.holds(), s.appendTo(s.run.holds(), strconv.AppendInt(nil, version, 10)))
}

func (s *diskStaging) createState(_ context.Context, target string) (staged, error) {
	return s.add(&stagedFile{staging: s, move: move{To: target}, fresh: true})
}

func (s *diskStaging) leaveOut(target string) {
	s.files = slices.DeleteFunc(s.files, func(file *stagedFile) bool { return file.To == target })
}

// conclude stages a commit's last files. It holds the root's lock, so once is enough.
func (s *diskStaging) conclude(ctx context.Context, conclude Conclusion) error {
	files, err := conclude()
	if err != nil {
		return err
	}
	first := len(s.files)
	for _, file := range files {
		if err := stageState(ctx, s, file); err != nil {
			return err
		}
	}
	s.concluded = true
	return s.seal(ctx, s.files[first:], true)
}
