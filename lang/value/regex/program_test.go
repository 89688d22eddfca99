package regex

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"
)

func pick(random *rand.Rand, options ...string) string { return options[random.IntN(len(options))] }

func randomPattern(random *rand.Rand, depth int) string {
	var pattern strings.Builder
	for range 1 + random.IntN(4) {
		switch kind := random.IntN(10); {
		case kind == 0:
			pattern.WriteString(pick(random, "^", "$", `\b`, `\B`, `\z`, `\Z`, "|", "|"))
			continue
		case kind < 4 && depth > 0:
			open := pick(random, "(", "(", "(", "(?:", "(?:", "(?<n>", "(?>", "(?=", "(?!", "(?<=", "(?<!")
			pattern.WriteString(open + randomPattern(random, depth-1) + ")")
		default:
			pattern.WriteString(pick(random, "a", "b", "ab", "@", " ", "é", "😀", ".", `\w`, `\W`, `\d`, `\s`, "[ab]", "[^a]", "[^é]", `\p{Cs}`))
		}
		pattern.WriteString(pick(random, "", "", "", "", "", "*", "+", "+", "?", "*?", "+?", "??", "{2}", "{1,3}", "{2,}", "{0,2}?"))
	}
	return pattern.String()
}

func randomText(random *rand.Rand, limit int) (s string) {
	letters := []string{"a", "a", "a", "b", "b", "A", "@", " ", "1", "\n", "é", "É", "日", "😀"}[:10+4*random.IntN(2)]
	for range random.IntN(limit) {
		s += pick(random, letters...)
	}
	return s
}

func allSpans(t *testing.T, re *Regex, s string) (spans []int) {
	var m Matcher
	m.Reset(re, s, false)
	err := m.Each(func(match *Match) bool {
		spans = append(spans, match.spans...)
		return true
	})
	if err != nil {
		t.Fatalf("%q on %q: %v", re.Pattern, s, err)
	}
	return spans
}

func TestProgramMatchesAsTheLibraryDoes(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	const patterns = 3000
	programs := 0
	for range patterns {
		options := Options(random.Int32()&random.Int32()) & (IgnoreCase | Multiline | Singleline)
		re, err := Compile(Source{Pattern: randomPattern(random, 2), Options: options})
		if err != nil {
			t.Fatal(err)
		}
		if re.program == nil {
			continue
		}
		programs++
		plain := *re
		plain.program = nil
		for range 12 {
			s := randomText(random, 12)
			if got, want := allSpans(t, re, s), allSpans(t, &plain, s); !slices.Equal(got, want) {
				t.Fatalf("%q (options %d) on %q: spans %v, want %v", re.Pattern, options, s, got, want)
			}
		}
	}
	if programs < patterns/2 {
		t.Errorf("only %d of %d patterns have a program", programs, patterns)
	}
}

func TestOpeningIsFoundAsPortably(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	for _, pattern := range []string{`[ab]\d`, `(?i)ab1|b~a`, `[^a]b{2,3}\s`, `\w{7}~`} {
		re, err := Compile(Source{Pattern: pattern})
		if err != nil {
			t.Fatal(err)
		}
		for range 1000 {
			s := ""
			for range random.IntN(130) {
				s += pick(random, "a", "b", "B", "1", " ", "~", "\x00", "q", string(rune(random.IntN(128))))
			}
			o, at := re.program.opening, random.IntN(len(s)+1)
			if got, want := o.find(s, at), o.findPortably(s, at); got != want {
				t.Fatalf("%q in %q from %d: %d, want %d", pattern, s, at, got, want)
			}
		}
	}
}

func TestSearchPastItsBudgetGoesToTheLibrary(t *testing.T) {
	re, err := Compile(Source{Pattern: `(?:ab|c)+d`})
	if err != nil {
		t.Fatal(err)
	}
	s := "cd " + strings.Repeat("abc", searchBudget/choiceCost) + "d"
	if got, want := allSpans(t, re, s), []int{0, 2, 3, len(s)}; !slices.Equal(got, want) {
		t.Errorf("spans %v, want %v", got, want)
	}
}

func TestEndlessBacktrackingTimesOut(t *testing.T) {
	re, err := Compile(Source{Pattern: `^(a+a+)+$`, Timeout: time.Millisecond})
	if err != nil {
		t.Fatal(err)
	}
	var m Matcher
	m.Reset(re, strings.Repeat("a", 80)+"!", true)
	if _, err := m.IsMatch(); err == nil || !strings.Contains(err.Error(), "longer than 1ms") {
		t.Errorf("error %v, want a timeout", err)
	}
}

func BenchmarkEach(b *testing.B) {
	const line = "GET /api/v2/orders/48213?user=ann@example.com 2021-03-04 Mozilla/5.0 (X11; Linux x86_64)"
	for _, pattern := range []string{`\d+`, `(\w+)@([\w.]+)`, `(\d{4})-(\d\d)-(\d\d)`, `(?i)bot|crawler|spider`, `^GET /api/v\d/(\w+)`, `\((.*?)\)`} {
		re, err := Compile(Source{Pattern: pattern})
		if err != nil {
			b.Fatal(err)
		}
		plain := *re
		plain.program = nil
		for i, re := range []*Regex{re, &plain} {
			b.Run([]string{"program ", "library "}[i]+pattern, func(b *testing.B) {
				var m Matcher
				for b.Loop() {
					m.Reset(re, line, true)
					if err := m.Each(func(*Match) bool { return true }); err != nil {
						b.Fatal(err)
					}
				}
			})
		}
	}
}
