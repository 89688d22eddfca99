package stream

import (
	"errors"
	"syscall"

	"golang.org/x/sys/unix"

	"github.com/usql/usql/runtime/storage"
)

// hasWriter reports whether some process is known to have a file open for
// writing. Linux refuses a read lease on such a file, but tells only its owner.
func hasWriter(file storage.File) (open bool) {
	local, ok := file.(syscall.Conn)
	if !ok {
		return false
	}
	raw, err := local.SyscallConn()
	if err != nil {
		return false
	}
	_ = raw.Control(func(fd uintptr) {
		var system unix.Statfs_t
		if unix.Fstatfs(int(fd), &system) != nil || isRemote(uint32(system.Type)) {
			return
		}
		_, err := unix.FcntlInt(fd, unix.F_SETLEASE, unix.F_RDLCK)
		if open = errors.Is(err, unix.EAGAIN); err == nil {
			_, _ = unix.FcntlInt(fd, unix.F_SETLEASE, unix.F_UNLCK) // closing the file would too
		}
	})
	return open
}

// isRemote is true of the file systems that refuse a lease in the same way when their server has granted none.
func isRemote(system uint32) bool {
	return system == unix.NFS_SUPER_MAGIC || system == unix.CIFS_SUPER_MAGIC || system == unix.SMB2_SUPER_MAGIC
}
