//go:build !purego

package text

import (
	"strings"
	"unsafe"

	"golang.org/x/sys/cpu"
)

// Find is strings.Index. That stops at every copy of the needle's first byte,
// which prose is full of; this looks for the first and the last byte together.
func Find(s, needle string) int {
	const block, mostMisses = 32, 16 // the library then bounds the worst case
	at, gap := 0, len(needle)-1
	if gap == 0 {
		return strings.IndexByte(s, needle[0])
	}
	for misses := 0; gap > 0 && len(s)-at >= block+gap && misses < mostMisses && cpu.X86.HasAVX2; misses++ {
		i := findEnds(s[at:], gap, needle[0], needle[gap])
		if i < 0 {
			return -1
		}
		if at += i; strings.HasPrefix(s[at:], needle) {
			return at
		}
		at++
	}
	if i := strings.Index(s[at:], needle); i >= 0 {
		return at + i
	}
	return -1
}

// findEnds returns the first i with text[i] == first and text[i+gap] == last,
// or -1. It needs a text of at least 32+gap bytes.
//
//go:noescape
func findEnds(text string, gap int, first, last byte) int

// Mask sets bit i where text[i] is a member, for the first 64 bytes.
func (s *ByteSet) Mask(text string) uint64 {
	const page = 4096 // reading past a short text is harmless within its page
	if text == "" || !cpu.X86.HasAVX2 || len(text) < 64 && uintptr(unsafe.Pointer(unsafe.StringData(text)))%page > page-64 {
		return s.maskPortably(text)
	}
	return mask64(&s.nibbles, unsafe.StringData(text)) & (^uint64(0) >> (max(64-len(text), 0) & 63))
}

//go:noescape
func mask64(nibbles *[2][16]byte, text *byte) uint64
