package regex

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

func indexes(n int) []int32 {
	rows := make([]int32, n)
	for i := range rows {
		rows[i] = int32(i)
	}
	return rows
}

func TestAutomatonMatchesAsTheLibraryDoes(t *testing.T) {
	random := rand.New(rand.NewPCG(7, 8))
	var counts [initial]int
	for n := range 1000 {
		// Long texts go only to flat patterns, on which the library is quick.
		depth, length := n%2, []int{3 * stride / 2, 12}[n%2]
		options := Options(random.Int32()&random.Int32()) & (IgnoreCase | Multiline | Singleline)
		re, err := Compile(Source{Pattern: randomPattern(random, depth), Options: options})
		if err != nil {
			t.Fatal(err)
		}
		if re.program == nil || re.program.automaton() == nil {
			continue
		}
		texts, plain := make([]string, random.IntN(40)), *re
		plain.program = nil
		for i := range texts {
			texts[i] = randomText(random, 1+random.IntN(length))
		}
		verdicts := make([]uint8, len(texts))
		re.program.automaton().judge(texts, indexes(len(texts)), verdicts)
		for i, s := range texts {
			if counts[verdicts[i]]++; verdicts[i] != undecided && (verdicts[i] == matched) != (allSpans(t, &plain, s) != nil) {
				t.Fatalf("%q (options %d) on %q: the verdict is %d", re.Pattern, options, s, verdicts[i])
			}
		}
	}
	if min(counts[failed], counts[matched]) < max(1000, counts[undecided]) {
		t.Errorf("too few texts are decided: %v", counts)
	}
}

func TestTesterTurnsToTheAutomatonWhenStartsAreCommon(t *testing.T) {
	texts := []string{"He walked.", "He is", "😀 We talked ", "😀", ""}
	for pattern, turns := range map[string]bool{`[A-Z][a-z]+ [a-z]+ed[ ,.]`: true, `[A-Z][a-z]+ (?=[a-z]+ed)`: false, `[a-z][^!]*e.{12}x|ed`: false} {
		re, err := Compile(Source{Pattern: pattern})
		if err != nil {
			t.Fatal(err)
		}
		var tester Tester
		for range sampleRows {
			found := make([]bool, len(texts))
			_, err := tester.Test(re, texts, false, indexes(len(texts)), found, func(int32) error { return nil })
			if want := []bool{true, false, true, false, false}; err != nil || !slices.Equal(found, want) {
				t.Fatalf("%q: %v, %v; want %v", pattern, found, err, want)
			}
		}
		if (tester.automaton != nil) != turns {
			t.Errorf("%q: want an automaton: %v", pattern, turns)
		}
	}
}

func BenchmarkTester(b *testing.B) {
	random := rand.New(rand.NewPCG(1, 2))
	texts, size := make([]string, 2048), 0
	for i := range texts {
		var text strings.Builder
		for range 5 + random.IntN(70) {
			text.WriteString(pick(random, "the ", "of ", "quality ", "shipping ", "and ", "was ", "item ", "needed ", "box, ", "late. The ", "it. Great "))
		}
		texts[i], size = text.String(), size+text.Len()
	}
	for _, pattern := range []string{`[A-Z][a-z]+ [a-z]+ing[,.]`, `\b\w+ly\b`, `refund|broken`} {
		re, err := Compile(Source{Pattern: pattern})
		if err != nil {
			b.Fatal(err)
		}
		b.Run(pattern, func(b *testing.B) {
			var tester Tester
			rows, found := indexes(len(texts)), make([]bool, len(texts))
			b.SetBytes(int64(size))
			for b.Loop() {
				if _, err := tester.Test(re, texts, true, rows, found, func(int32) error { return nil }); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
