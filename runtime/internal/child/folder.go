package child

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"
)

const folderPrefix, lockName = "usql-code-", "lock"

// Folder is a private temporary folder for children. If its process is killed, a later NewFolder removes it.
type Folder struct {
	Path string
	lock *flock.Flock // beside Path, and held while the folder is in use
}

// NewFolder makes an empty folder, which the caller removes.
func NewFolder() (*Folder, error) {
	removeAbandoned()
	outer, err := os.MkdirTemp("", folderPrefix)
	if err != nil {
		return nil, err
	}
	f := &Folder{filepath.Join(outer, "files"), flock.New(filepath.Join(outer, lockName))}
	if err := errors.Join(f.lock.Lock(), os.Mkdir(f.Path, 0o700)); err != nil {
		return nil, errors.Join(err, f.Remove())
	}
	return f, nil
}

// Remove removes the folder with all that it holds.
func (f *Folder) Remove() error {
	return errors.Join(f.lock.Close(), os.RemoveAll(filepath.Dir(f.lock.Path())))
}

// removeAbandoned does what it can. It spares a new lock, which may not have been taken yet.
func removeAbandoned() {
	locks, _ := fs.Glob(os.DirFS(os.TempDir()), folderPrefix+"*/"+lockName)
	for _, name := range locks {
		f := Folder{lock: flock.New(filepath.Join(os.TempDir(), name), flock.SetFlag(os.O_RDWR))}
		if info, err := os.Lstat(f.lock.Path()); err == nil && time.Since(info.ModTime()) > time.Minute {
			if free, _ := f.lock.TryLock(); free {
				_ = f.Remove()
			}
		}
	}
}
