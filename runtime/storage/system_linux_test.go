package storage

import (
	"os"
	"path/filepath"
	"testing"

	"golang.org/x/sys/unix"
)

func TestOldStatAgreesWithStatx(t *testing.T) {
	path := t.TempDir()
	folder, err := os.Open(path)
	if err != nil {
		t.Fatal(err)
	}
	defer folder.Close()
	if os.WriteFile(filepath.Join(path, "file"), []byte("abc"), 0o640) != nil || os.Symlink("file", filepath.Join(path, "link")) != nil {
		t.Fatal("cannot make the files")
	}
	for _, name := range []string{"", "file", "link"} {
		var want unix.Statx_t
		if err := unix.Statx(int(folder.Fd()), name, unix.AT_SYMLINK_NOFOLLOW|unix.AT_EMPTY_PATH, unix.STATX_BASIC_STATS, &want); err != nil {
			t.Skip("it needs statx:", err)
		}
		used := func(s unix.Statx_t) [8]any {
			return [...]any{s.Mode, s.Uid, s.Gid, s.Size, s.Mtime, s.Ctime, s.Dev_major, s.Dev_minor}
		}
		if got, err := oldStat(folder, name); err != nil || used(got) != used(want) {
			t.Errorf("%q is %v (%v), want %v", name, used(got), err, used(want))
		}
	}
}
