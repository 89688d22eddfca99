//go:build !amd64 || purego

package text

import "strings"

// Find is strings.Index.
func Find(s, needle string) int { return strings.Index(s, needle) }
