package wtf8

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"unicode/utf16"
)

// samples yields seeded strings of units, rich in pairs and lone halves.
func samples(yield func([]uint16) bool) {
	alphabet := []uint16{'a', 'b', ' ', 0, 0x7F, 0xE9, 0x20AC, 0xD7FF, 0xD83D, 0xD83D, 0xDE00, 0xDE00, 0xE000}
	random := rand.New(rand.NewPCG(1, 2))
	for range 400 {
		units := make([]uint16, random.IntN(45))
		letters := alphabet[:1+random.IntN(len(alphabet))]
		for i := range units {
			units[i] = letters[random.IntN(len(letters))]
		}
		if !yield(units) {
			return
		}
	}
}

func TestWholeStringsMatchTheirUnits(t *testing.T) {
	for units := range samples {
		s := FromUnits(units)
		if got := Units(s); !slices.Equal(got, units) || Len(s) != len(units) {
			t.Fatalf("%x: units %x, length %d", units, got, Len(s))
		}
		if got, want := ToValid(s), string(utf16.Decode(units)); got != want {
			t.Fatalf("ToValid(%x) = %q, want %q", units, got, want)
		}
		if apart := Separate(s); HasPair(apart) || !slices.Equal(Units(apart), units) || Rejoin(apart) != s {
			t.Fatalf("Separate(%x) = %q", units, apart)
		}
		want := !slices.ContainsFunc(units, func(u uint16) bool { return u > 0x7F })
		if IsASCII(s) != want || IsASCII([]byte(s)) != want || (ASCIIPrefix(s) == len(s)) != want {
			t.Fatalf("IsASCII(%q) is not %v", s, want)
		}
	}
}

func TestIndexesCountUnits(t *testing.T) {
	for units := range samples {
		s := FromUnits(units)
		for from := -1; from <= len(units)+1; from++ {
			unit, ok := At(s, from)
			if ok != (from >= 0 && from < len(units)) || ok && unit != units[from] {
				t.Fatalf("At(%x, %d) = %x, %v", units, from, unit, ok)
			}
			for to := from - 1; to <= len(units)+1; to++ {
				got, ok := Slice(s, from, to)
				if ok != (0 <= from && from <= to && to <= len(units)) || ok && got != FromUnits(units[from:to]) {
					t.Fatalf("Slice(%x, %d, %d) = %q, %v", units, from, to, got, ok)
				}
			}
		}
	}
}

func TestJoiningRestoresTheString(t *testing.T) {
	for units := range samples {
		s := FromUnits(units)
		for cut := range len(units) + 1 {
			head, _ := Slice(s, 0, cut)
			tail, _ := SliceFrom(s, cut)
			if got := Concat(head, tail); got != s {
				t.Fatalf("%x cut at %d joins to %q", units, cut, got)
			}
		}
	}
}

func TestDecodeLast(t *testing.T) {
	for s, want := range map[string]rune{"ab": 'b', "a😀": '😀', "a\xed\xa0\xbd": 0xD83D} {
		if got, size := DecodeLast(s); got != want || size != len(s)-1 {
			t.Errorf("DecodeLast(%q) = %x, %d", s, got, size)
		}
	}
}

func BenchmarkLen(b *testing.B) {
	s := strings.Repeat("Größe 😀 ", 4)
	for b.Loop() {
		Len(s)
	}
}
