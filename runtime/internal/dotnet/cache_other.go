//go:build !unix

package dotnet

import "io/fs"

// isPrivate is true, as Windows gives each user a cache and a temporary folder of their own.
func isPrivate(fs.FileInfo) bool { return true }
