package text

import (
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/usql/usql/runtime/format/delimited"
)

// edgeBytes lie on both sides of each bound in UTF-8.
var edgeBytes = []byte{0x7F, 0x80, 0x8F, 0x90, 0x9F, 0xA0, 0xBF, 0xC0, 0xC1, 0xC2, 0xDF, 0xE0, 0xE1, 0xED, 0xEF, 0xF0, 0xF1, 0xF4, 0xF5, 0xFF}

func TestFirstInvalidUTF8AgreesWithTheLibrary(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	good := []string{"a", "a", strings.Repeat("b", 61), "é", "東", "😀", "\u0800", "\ud7ff", "\ufffd", "\U00010000", "\U0010ffff"}
	s := scanner{dialect: &delimited.Dialect{Delimiter: ","}}
	for range 50_000 {
		text := make([]byte, block, 4096)
		for range random.IntN(40) {
			text = append(text, good[random.IntN(len(good))]...)
			for more := random.IntN(40) == 0; more; more = random.IntN(3) > 0 && len(text) < 1000 {
				text = append(text, edgeBytes[random.IntN(len(edgeBytes))])
			}
		}
		s.load(text, block)
		if got, want := s.firstInvalidUTF8(), validPrefix(text); got != want {
			t.Fatalf("got %d, want %d, in %q", got, want, text)
		}
	}
}

// A lone fault must be seen, also where its bytes lie in two registers.
func TestEachSequenceOfEdgeBytes(t *testing.T) {
	s := scanner{dialect: &delimited.Dialect{Delimiter: ","}}
	text := make([]byte, 4*block, 4*block+padding)
	for i := range len(edgeBytes) * len(edgeBytes) * len(edgeBytes) * len(edgeBytes) {
		clear(text)
		at := []int{block + 29, 2*block - 3}[i%7%2] + i%3
		for j, rest := 0, i; j < 4; j, rest = j+1, rest/len(edgeBytes) {
			text[at+j] = edgeBytes[rest%len(edgeBytes)]
		}
		s.load(text, block)
		if got, want := s.firstInvalidUTF8(), validPrefix(text); got != want {
			t.Fatalf("got %d, want %d, for %x at %d", got, want, text[at:at+4], at)
		}
	}
}
