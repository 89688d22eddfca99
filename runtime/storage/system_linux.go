package storage

import (
	"io/fs"
	"os"
	"path"
	"time"

	"golang.org/x/sys/unix"
)

// openDirect opens a path that has no link in it, in one system call instead
// of several for each folder. It returns nil if it cannot, for any reason.
func openDirect(top *os.File, name string) *os.File {
	fd, err := unix.Openat2(int(top.Fd()), name, &unix.OpenHow{
		Flags:   unix.O_RDONLY | unix.O_CLOEXEC | unix.O_NONBLOCK | unix.O_NOCTTY,
		Resolve: unix.RESOLVE_BENEATH | unix.RESOLVE_NO_SYMLINKS,
	})
	if err != nil {
		return nil
	}
	return os.NewFile(uintptr(fd), path.Join(top.Name(), name))
}

// statOpen describes an open file.
func statOpen(file *os.File) (entry, error) { return statIn(file, "") }

// statIn describes what a folder has under a name, without following a last link.
func statIn(folder *os.File, name string) (entry, error) {
	var stat unix.Statx_t
	var err error = unix.EINTR
	for err == unix.EINTR {
		err = unix.Statx(int(folder.Fd()), name, unix.AT_SYMLINK_NOFOLLOW|unix.AT_EMPTY_PATH,
			unix.STATX_BASIC_STATS|unix.STATX_BTIME|unix.STATX_MNT_ID, &stat)
		if err == unix.ENOSYS || err == unix.EPERM { // before Linux 4.11, or in a sandbox that does not know the call
			stat, err = oldStat(folder, name)
		}
	}
	if err != nil {
		return entry{}, err
	}
	if stat.Mask&unix.STATX_BTIME == 0 {
		stat.Btime = stat.Mtime
	}
	if stat.Mask&unix.STATX_MNT_ID == 0 {
		stat.Mnt_id = 0
	}
	mode := fileMode(stat.Mode)
	return entry{
		Info: Info{Folder: mode.IsDir(), Size: int64(stat.Size), Created: utc(stat.Btime), Modified: utc(stat.Mtime), Changed: utc(stat.Ctime).UnixNano()},
		mode: mode, user: int(stat.Uid), group: int(stat.Gid),
		// Bind mounts share a device, and Btrfs subvolumes share a mount.
		mount: stat.Mnt_id<<44 ^ unix.Mkdev(stat.Dev_major, stat.Dev_minor),
	}, nil
}

// oldStat stands in for statx, without the time of birth and the mount.
func oldStat(folder *os.File, name string) (unix.Statx_t, error) {
	var stat unix.Stat_t
	err := unix.Fstatat(int(folder.Fd()), name, &stat, unix.AT_SYMLINK_NOFOLLOW|unix.AT_EMPTY_PATH)
	stamp := func(t unix.Timespec) unix.StatxTimestamp {
		seconds, nanoseconds := t.Unix()
		return unix.StatxTimestamp{Sec: seconds, Nsec: uint32(nanoseconds)}
	}
	return unix.Statx_t{
		Mode: uint16(stat.Mode), Uid: stat.Uid, Gid: stat.Gid, Size: uint64(stat.Size), Mtime: stamp(stat.Mtim), Ctime: stamp(stat.Ctim),
		Dev_major: unix.Major(stat.Dev), Dev_minor: unix.Minor(stat.Dev),
	}, err
}

func utc(t unix.StatxTimestamp) time.Time { return time.Unix(t.Sec, int64(t.Nsec)).UTC() }

func fileMode(mode uint16) fs.FileMode {
	perm := fs.FileMode(mode).Perm()
	switch mode & unix.S_IFMT {
	case unix.S_IFREG:
		return perm
	case unix.S_IFDIR:
		return perm | fs.ModeDir
	case unix.S_IFLNK:
		return perm | fs.ModeSymlink
	}
	return perm | fs.ModeIrregular
}

// startWriteBack asks for a file to be written to the disk, without waiting.
func startWriteBack(file *os.File) {
	_ = unix.SyncFileRange(int(file.Fd()), 0, 0, unix.SYNC_FILE_RANGE_WRITE) // the sync reports failures
}

// syncEarly syncs a file that is still growing. A write-back alone would leave its bytes in the disk's cache.
func syncEarly(file *os.File) error { return file.Sync() }
