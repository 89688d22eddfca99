package text

import (
	"math/rand/v2"
	"strings"
	"testing"
)

func TestFindIsIndex(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	random := func(n, letters int) string {
		bytes := make([]byte, n)
		for i := range bytes {
			bytes[i] = "ab\xffc\x00de"[r.IntN(letters)]
		}
		return string(bytes)
	}
	for range 50_000 {
		letters := 2 + r.IntN(6)
		s, needle := random(r.IntN(200), letters), random(r.IntN(9), letters)
		if from := r.IntN(len(s) + 1); r.IntN(4) == 0 {
			needle = s[from : from+r.IntN(len(s)-from+1)]
		}
		if got, want := Find(s, needle), strings.Index(s, needle); got != want {
			t.Fatalf("Find(%q, %q) is %d, want %d", s, needle, got, want)
		}
	}
}

func BenchmarkFind(b *testing.B) {
	prose := strings.Repeat("Delivery was rather quick, and the parts are sturdier than before. ", 4)
	for name, find := range map[string]func(s, needle string) int{"Find": Find, "strings.Index": strings.Index} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				find(prose, "returned")
			}
		})
	}
}
