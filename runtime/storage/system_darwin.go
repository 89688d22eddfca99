package storage

import (
	"io/fs"
	"syscall"
	"time"
)

func (e *entry) addSystem(stat fs.FileInfo) {
	system := stat.Sys().(*syscall.Stat_t)
	e.Created = time.Unix(system.Birthtimespec.Unix()).UTC()
	e.Changed = system.Ctimespec.Nano()
	e.user, e.group, e.mount = int(system.Uid), int(system.Gid), uint64(system.Dev)
}
