package storage

import (
	"context"
	"errors"
	"io/fs"
	"path"
	"strconv"
	"sync/atomic"

	"github.com/gofrs/flock"
)

// diskStaging keeps a transaction's files in a private folder until the commit.
type diskStaging struct {
	*disk
	run     run
	alive   *flock.Flock
	files   []*stagedFile
	made    int // the files so far, also those left out
	open    atomic.Int32
	stages  map[uint64]string // the staging folder on each mount
	aliases map[string]string // where each folder leads
	homes   map[string]home
	alike   map[string]*family // by how fold spells their targets
	// concluded says that the last of the files is the one from which readers learn of the others.
	concluded bool
}

// home is the nearest folder that exists, at or above the folder of a target.
type home struct {
	path  string
	mount uint64
}

func (d *disk) begin(ctx context.Context, _ bool) (staging, error) {
	s := &diskStaging{
		disk: d, run: newRun(),
		stages: map[uint64]string{}, aliases: map[string]string{}, homes: map[string]home{}, alike: map[string]*family{},
	}
	s.alive = d.newLock(s.run.lock())
	err := d.locked(ctx, func() error { return writeError(s.run.lock(), s.alive.Lock()) })
	if err != nil {
		return nil, err
	}
	return s, nil
}

func (s *diskStaging) end() error {
	for _, file := range s.files {
		_ = file.Close() // it is being thrown away
	}
	// The bulk goes without the root's lock, which others are waiting for.
	removed := s.removeStages(s.run)
	err := s.locked(context.Background(), func() error { return s.discard(s.run, s.alive) })
	return errors.Join(removed, err, s.alive.Close())
}

func (s *diskStaging) resolve(name string) (string, error) {
	if found, err := statIn(s.top, name); err == nil && found.mode&fs.ModeSymlink != 0 {
		return s.disk.resolve(name)
	}
	folder, known := s.aliases[path.Dir(name)]
	if !known {
		var err error
		if folder, err = s.follow(path.Dir(name)); err != nil {
			return "", err
		}
		s.aliases[path.Dir(name)] = folder
	}
	resolved := path.Join(folder, path.Base(name))
	return resolved, s.allow(resolved, name)
}

func (s *diskStaging) create(_ context.Context, target string) (staged, error) {
	return s.add(&stagedFile{staging: s, move: move{To: target}})
}

func (s *diskStaging) add(file *stagedFile) (staged, error) {
	home, err := s.inspect(file)
	if err != nil {
		return nil, err
	}
	stage, err := s.stageFor(home)
	if err != nil {
		return nil, writeError(file.To, err)
	}
	file.From = path.Join(stage, strconv.Itoa(s.made))
	if err := s.checkTwins(file); err != nil {
		return nil, err
	}
	s.files, s.made = append(s.files, file), s.made+1
	return file, nil
}

// inspect checks that a file can go to its target, and notes what it replaces.
func (s *diskStaging) inspect(file *stagedFile) (home, error) {
	found, err := s.homeOf(path.Dir(file.To), file.To)
	if file.replaces = nil; err != nil || found.path != path.Dir(file.To) {
		return found, err
	}
	old, err := statIn(s.top, file.To)
	switch {
	case missing(err):
	case err != nil:
		return found, writeError(file.To, err)
	case file.fresh:
		return found, writeError(file.To, fs.ErrExist)
	case old.Folder:
		return found, targetIsFolder(file.To)
	case !old.mode.IsRegular():
		return found, notAFile(file.To)
	default:
		file.replaces = &old
	}
	return found, nil
}

func (s *diskStaging) homeOf(folder, target string) (home, error) {
	if known, ok := s.homes[folder]; ok {
		return known, nil
	}
	stat, err := statIn(s.top, folder)
	found := home{folder, stat.mount}
	switch {
	case missing(err) && folder != ".":
		if found, err = s.homeOf(path.Dir(folder), target); err != nil {
			return found, err
		}
	case err != nil:
		return found, writeError(target, err)
	case !stat.Folder:
		return found, underAFile(target, folder)
	}
	s.homes[folder] = found
	return found, nil
}

// stageFor returns the run's private folder on the same mount as a home.
func (s *diskStaging) stageFor(h home) (string, error) {
	if stage, ok := s.stages[h.mount]; ok {
		return stage, nil
	}
	top := h.path
	for ; top != "."; top = path.Dir(top) {
		if above, err := statIn(s.top, path.Dir(top)); err != nil || above.mount != h.mount {
			break
		}
	}
	stage := s.run.stage(top)
	if top != "." {
		if err := s.appendTo(s.run.mounts(), []byte(top+"\x00")); err != nil {
			return "", err
		}
		if err := s.mkdir(path.Dir(stage), 0o777); err != nil {
			return "", err
		}
	}
	if err := s.change.Mkdir(stage, 0o700); err != nil {
		return "", err
	}
	s.stages[h.mount] = stage
	return stage, nil
}
