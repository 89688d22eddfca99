//go:build !purego

package regex

import "golang.org/x/sys/cpu"

func (a *alphabet) classify(dst []uint64, classes int, codes []byte) {
	switch {
	case classes == 0:
	case cpu.X86.HasAVX512BW:
		classifyAVX512(dst, &a.nibbles, classes, codes)
	case cpu.X86.HasAVX2:
		classifyAVX2(dst, &a.nibbles, classes, codes)
	default:
		a.classifyPortably(dst, classes, codes)
	}
}

func markOneBefore(dst, next, members, others []uint64) {
	if cpu.X86.HasAVX2 {
		markOneBeforeAVX2(dst, next, members, others)
	} else {
		markOneBeforePortably(dst, next, members, others)
	}
}

//go:noescape
func classifyAVX512(dst []uint64, nibbles *[maxClasses][2][16]byte, classes int, codes []byte)

//go:noescape
func classifyAVX2(dst []uint64, nibbles *[maxClasses][2][16]byte, classes int, codes []byte)

// markOneBeforeAVX2 reads the word after next. That does not count, as the last position is an edge.
//
//go:noescape
func markOneBeforeAVX2(dst, next, members, others []uint64)
