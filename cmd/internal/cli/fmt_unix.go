//go:build unix

package cli

import (
	"io/fs"
	"os"
	"syscall"
)

// keepOwner gives a file the group and the owner of another, as far as this user may.
func keepOwner(file *os.File, like fs.FileInfo) {
	system := like.Sys().(*syscall.Stat_t)
	_ = file.Chown(-1, int(system.Gid))
	_ = file.Chown(int(system.Uid), -1)
}
