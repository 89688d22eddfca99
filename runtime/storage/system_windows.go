package storage

import (
	"io/fs"
	"syscall"
	"time"
)

func (e *entry) addSystem(stat fs.FileInfo) {
	system := stat.Sys().(*syscall.Win32FileAttributeData)
	e.Created = time.Unix(0, system.CreationTime.Nanoseconds()).UTC()
}
