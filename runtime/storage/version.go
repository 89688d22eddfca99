package storage

import (
	"crypto/sha256"
	"fmt"
)

// VersionOf returns text that changes when a file is replaced. An object store
// keeps times only in seconds, so there it goes by the store's own tag too.
func VersionOf(file File) string {
	version := fmt.Sprintf("%x-%x", file.Info().Size, file.Info().Modified.UnixNano())
	if stored, ok := file.(*cloudFile); ok {
		version += fmt.Sprintf("-%.8x", sha256.Sum256([]byte(stored.reader.Version)))
	}
	return version
}
