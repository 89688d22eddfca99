//go:build unix

package dotnet

import (
	"io/fs"
	"os"
	"syscall"
)

// isPrivate reports whether a folder, or a link to one, is this user's alone.
func isPrivate(info fs.FileInfo) bool {
	stat, ok := info.Sys().(*syscall.Stat_t)
	return ok && int(stat.Uid) == os.Getuid() && (!info.IsDir() || info.Mode()&0o022 == 0)
}
