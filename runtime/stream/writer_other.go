//go:build !linux

package stream

import "github.com/usql/usql/runtime/storage"

// hasWriter reports whether some process is known to have a file open for writing. This system does not tell.
func hasWriter(storage.File) bool { return false }
