//go:build !purego

package regex

import "golang.org/x/sys/cpu"

// blockSize is the number of starts that findInBlocks tests at once.
const blockSize = 32

// find returns the first place from at on where ASCII text fits, or -1.
func (o *opening) find(text string, at int) int {
	if len(text)-at < blockSize+o.width-1 || !cpu.X86.HasAVX2 {
		return o.findPortably(text, at)
	}
	if i := findInBlocks(&o.nibbles, o.width, text[at:]); i >= 0 {
		return at + i
	}
	return -1
}

// findInBlocks needs a text of at least blockSize+width-1 bytes.
//
//go:noescape
func findInBlocks(nibbles *[maxOpening][16]byte, width int, text string) int
