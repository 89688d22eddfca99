//go:build unix

package config

import (
	"io/fs"
	"os"
	"syscall"
)

// isStrangers reports whether a file belongs neither to this user, nor to root, nor to the owner of a folder.
func isStrangers(file fs.FileInfo, folder string) bool {
	owner := func(info fs.FileInfo) int { return int(info.Sys().(*syscall.Stat_t).Uid) }
	if owner(file) == 0 || owner(file) == os.Geteuid() {
		return false
	}
	info, err := os.Stat(folder)
	return err != nil || owner(info) != owner(file)
}
