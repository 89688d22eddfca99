package dotnet

import (
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"
)

// cache is a folder of entries that are named by their content. Each appears
// whole, by a rename, so any number of processes may fill it at once.
type cache string

// openCache returns a folder that only this user can write to, since what is in it gets run.
func openCache() (cache, error) {
	base, err := os.UserCacheDir()
	folder := filepath.Join(base, "usql", "dotnet")
	if err != nil || os.MkdirAll(folder, 0o700) != nil { // a service may have no home
		folder = filepath.Join(os.TempDir(), fmt.Sprintf("usql-dotnet-%d", os.Getuid()))
		_ = os.Mkdir(folder, 0o700) // Lstat tells
	}
	info, err := os.Lstat(folder)
	if err == nil && !isPrivate(info) {
		err = fmt.Errorf("others can write to %s", folder)
	}
	if err != nil {
		return "", fmt.Errorf("cannot keep compiled user code: %w; set XDG_CACHE_HOME to a folder of your own", err)
	}
	return cache(folder), nil
}

func digest(parts ...[]byte) string {
	hash := sha256.New()
	for _, part := range parts {
		hash.Write(binary.LittleEndian.AppendUint64(nil, uint64(len(part))))
		hash.Write(part)
	}
	return hex.EncodeToString(hash.Sum(nil)[:16])
}

func (c cache) path(name string) string { return filepath.Join(string(c), name) }

// An entry's time is that of its last use, to within a day.
const (
	day      = 24 * time.Hour
	lifetime = 30 * day
)

// has reports whether there is an entry, and keeps it from being evicted.
func (c cache) has(name string) bool {
	info, err := os.Stat(c.path(name))
	if now := time.Now(); err == nil && now.Sub(info.ModTime()) > day {
		_ = os.Chtimes(c.path(name), now, now) // at worst it is compiled again
	}
	return err == nil
}

// evict removes the entries that have long been unused, as far as it can.
func (c cache) evict() {
	entries, _ := os.ReadDir(string(c))
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && time.Since(info.ModTime()) > lifetime {
			// An entry leaves whole, as it came.
			if old := c.path("old-" + entry.Name()); os.Rename(c.path(entry.Name()), old) == nil {
				_ = os.RemoveAll(old)
			}
		}
	}
}

// file stores an entry, unless it is there.
func (c cache) file(name string, data []byte) error {
	if c.has(name) {
		return nil
	}
	file, err := os.CreateTemp(string(c), "new-")
	if err != nil {
		return err
	}
	defer os.Remove(file.Name())
	_, err = file.Write(data)
	if err = errors.Join(err, file.Sync(), file.Close()); err != nil {
		return err
	}
	return c.publish(file.Name(), name)
}

// folder has fill make an entry, unless it is there.
func (c cache) folder(name string, fill func(folder string) error) error {
	if c.has(name) {
		return nil
	}
	if err := os.MkdirAll(string(c), 0o700); err != nil {
		return err
	}
	folder, err := os.MkdirTemp(string(c), "new-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(folder)
	if err := fill(folder); err != nil {
		return err
	}
	return c.publish(folder, name)
}

func (c cache) publish(path, name string) error {
	if err := os.Rename(path, c.path(name)); err != nil && !c.has(name) { // else another process was quicker
		return err
	}
	return nil
}
