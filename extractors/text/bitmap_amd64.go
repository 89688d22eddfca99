//go:build !purego

package text

import (
	"sync"

	"golang.org/x/sys/cpu"
)

var (
	hasAVX2   = cpu.X86.HasAVX2 && cpu.X86.HasBMI1 && cpu.X86.HasPOPCNT
	hasAVX512 = hasAVX2 && cpu.X86.HasAVX512BW && cpu.X86.HasAVX512DQ && cpu.X86.HasAVX512VBMI2 && cpu.X86.HasAVX512VPOPCNTDQ
)

var blockOffsets = sync.OnceValue(func() *[block]byte {
	var offsets [block]byte
	for i := range offsets {
		offsets[i] = byte(i)
	}
	return &offsets
})

// bitsOfByte lists the set positions of each byte.
var bitsOfByte = sync.OnceValue(func() *[256][8]uint32 {
	var table [256][8]uint32
	for b := range table {
		listPositionsPortable(table[b][:], []uint64{uint64(b)}, 0)
	}
	return &table
})

func classify(maps *classes, text []byte, wanted *[4]byte, first, end int) int {
	if !hasAVX2 || first >= end {
		return classifyPortable(maps, text, wanted, first, end)
	}
	_, _ = text[end*block-1], maps[len(maps)-1][end-1]
	if hasAVX512 {
		return classifyAVX512(maps, &text[0], wanted, first, end)
	}
	return classifyAVX2(maps, &text[0], wanted, first, end)
}

// listPositions needs room in list for all bits and a block more. Writing the
// expected number for each word, needed or not, keeps its loop predictable.
func listPositions(list []uint32, words []uint64, base uint32, expected int) int {
	if !hasAVX2 {
		return listPositionsPortable(list, words, base)
	}
	_ = list[(len(words)+1)*block-1]
	if hasAVX512 {
		return listPositionsAVX512(&list[0], &words[0], len(words), base, expected, blockOffsets())
	}
	const dense = 6 // bits in a word, from which taking them one by one is slower
	if expected > dense {
		return listPositionsAVX2(&list[0], &words[0], len(words), base, bitsOfByte())
	}
	return listPositionsBMI(&list[0], &words[0], len(words), base, expected)
}

//go:noescape
func classifyAVX2(maps *classes, text *byte, wanted *[4]byte, first, end int) int

//go:noescape
func classifyAVX512(maps *classes, text *byte, wanted *[4]byte, first, end int) int

//go:noescape
func listPositionsBMI(list *uint32, words *uint64, count int, base uint32, expected int) int

//go:noescape
func listPositionsAVX2(list *uint32, words *uint64, count int, base uint32, table *[256][8]uint32) int

//go:noescape
func listPositionsAVX512(list *uint32, words *uint64, count int, base uint32, expected int, offsets *[block]byte) int
