//go:build !purego

package regex

import (
	"math/rand/v2"
	"slices"
	"testing"

	"golang.org/x/sys/cpu"
)

func TestVectorStreamsAreThePortableOnes(t *testing.T) {
	const classes, words = 11, 2 * block / 64
	random := rand.New(rand.NewPCG(5, 6))
	var a alphabet
	for code := range 256 {
		a.add(byte(code), random.Uint64())
	}
	codes := make([]byte, 64*words)
	for i := range codes {
		codes[i] = byte(random.Uint32())
	}
	want, got := make([]uint64, classes*words), make([]uint64, classes*words)
	a.classifyPortably(want, classes, codes)
	if !cpu.X86.HasAVX2 {
		t.Skip("the processor lacks AVX2")
	}
	if classifyAVX2(got, &a.nibbles, classes, codes); !slices.Equal(got, want) {
		t.Errorf("with AVX2: %x, want %x", got, want)
	}
	clear(got)
	if a.classify(got, classes, codes); !slices.Equal(got, want) {
		t.Errorf("with the widest vectors: %x, want %x", got, want)
	}
	next, members, others := want[words:2*words], want[2*words:3*words], want[3*words:4*words]
	members[words-1] &^= 1 // the edge
	markOneBeforePortably(want[:words], next, members, others)
	if markOneBeforeAVX2(got[:words], next, members, others); !slices.Equal(got[:words], want[:words]) {
		t.Errorf("one before: %x, want %x", got[:words], want[:words])
	}
}
