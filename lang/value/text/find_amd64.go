//go:build !purego

package text

import (
	"strings"

	"golang.org/x/sys/cpu"
)

// Find is strings.Index. That stops at every copy of the needle's first byte,
// which prose is full of; this looks for the first and the last byte together.
func Find(s, needle string) int {
	const block, mostMisses = 32, 16 // the library then bounds the worst case
	at, gap := 0, len(needle)-1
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
