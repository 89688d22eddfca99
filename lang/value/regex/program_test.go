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

func TestSearchPastItsBudgetGoesToTheLibrary(t *testing.T) {
	re, err := Compile(Source{Pattern: `(?:ab|c)+d`})
	if err != nil {
		t.Fatal(err)
	}
	s := "cd " + strings.Repeat("abc", searchBudget/choiceCost) + "d"
	var m Matcher
	m.Reset(re, s, true)
	got, err := spansOf(&m)
	if want := []int{0, 2, 3, len(s)}; err != nil || !slices.Equal(got, want) {
		t.Errorf("spans %v, %v; want %v", got, err, want)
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
