//go:build !unix

package config

import "io/fs"

// isStrangers is false where a file's description has no owner.
func isStrangers(fs.FileInfo, string) bool { return false }
