//go:build !linux

package storage

import (
	"io/fs"
	"os"
	"path/filepath"
)

// openDirect has no shorter way than os.Root's here.
func openDirect(*os.File, string) *os.File { return nil }

// startWriteBack leaves the timing to the system.
func startWriteBack(*os.File) {}

// syncEarly leaves all to the commit, since a sync may hold up writes here.
func syncEarly(*os.File) error { return nil }

// statOpen describes an open file.
func statOpen(file *os.File) (entry, error) { return describe(file.Stat()) }

// statIn describes what a folder has under a name, without following a last link.
func statIn(folder *os.File, name string) (entry, error) {
	return describe(os.Lstat(filepath.Join(folder.Name(), filepath.FromSlash(name))))
}

func describe(stat fs.FileInfo, err error) (entry, error) {
	if err != nil {
		return entry{}, err
	}
	modified := stat.ModTime().UTC()
	found := entry{
		Info: Info{Folder: stat.IsDir(), Size: stat.Size(), Created: modified, Modified: modified},
		mode: stat.Mode(), user: -1, group: -1,
	}
	found.addSystem(stat)
	return found, nil
}
