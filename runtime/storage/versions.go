package storage

import "fmt"

// OnOpen has see told of each file that Open opens, from many threads. A file's version is the same in
// every process, until the file is changed or replaced. Call it before the root is used.
func (r *Root) OnOpen(see func(path, version string)) { r.onOpen = see }

func versionOf(file File) string {
	if remote, ok := file.(*cloudFile); ok {
		return remote.reader.Version
	}
	info := file.Info()
	return fmt.Sprint(info.Size, info.Modified.UnixNano())
}
