//go:build !purego

package jsondoc

import "golang.org/x/sys/cpu"

// markBlocks sets the stops of whole blocks.
func markBlocks(marks, text []byte) {
	if len(text) == 0 || !cpu.X86.HasAVX2 {
		markBlocksPortable(marks, text)
		return
	}
	markAVX2(&marks[:len(text)/8][0], &text[0], len(text))
}

//go:noescape
func markAVX2(marks, text *byte, size int)
