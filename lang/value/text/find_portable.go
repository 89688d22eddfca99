//go:build !amd64 || purego

package text

import "strings"

// Find is strings.Index.
func Find(s, needle string) int { return strings.Index(s, needle) }

// Mask sets bit i where text[i] is a member, for the first 64 bytes.
func (s *ByteSet) Mask(text string) uint64 { return s.maskPortably(text) }
