package text

import (
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"
)

func TestLike(t *testing.T) {
	for _, c := range []struct {
		pattern     string
		escape      rune
		fits, fails string
	}{
		{"", NoEscape, "", "a"},
		{"abc", NoEscape, "abc", "ABC"},
		{"a%a", NoEscape, "aa", "a"},
		{"_", NoEscape, "😀", "ab"},
		{"[a-c-]x", NoEscape, "-x", "dx"},
		{"[^a-f]", NoEscape, "é", "b"},
		{"[[]%]", NoEscape, "[1]", "1]"},
		{"[%_]", NoEscape, "_", "a"},
		{"100!%", '!', "100%", "1000"},
		{"a!!![", '!', "a![", "a!"},
		{"[!]]", '!', "]", "!"},
		{"a%%", '%', "a%", "ab"},
	} {
		like, err := CompileLike(c.pattern, c.escape)
		if err != nil || !like.Match(c.fits) || like.Match(c.fails) {
			t.Errorf("%q should match %q and not %q (error %v)", c.pattern, c.fits, c.fails, err)
		}
	}
	for _, pattern := range []string{"[a", "a!"} {
		if _, err := CompileLike(pattern, '!'); err == nil {
			t.Errorf("%q compiles", pattern)
		}
	}
}

func randomText(random *rand.Rand, longest int, parts ...string) string {
	var s strings.Builder
	for range random.IntN(longest + 1) {
		s.WriteString(parts[random.IntN(len(parts))])
	}
	return s.String()
}

func TestLikeAgreesWithARegularExpression(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	for range 1000 {
		pattern := randomText(random, 6, "a", "b", "é", "%", "%", "_", "[ab]", "[^a]", "[b-é]")
		like, err := CompileLike(pattern, NoEscape)
		if err != nil {
			t.Fatal(err)
		}
		model := regexp.MustCompile("^" + strings.NewReplacer("%", ".*", "_", ".").Replace(pattern) + "$")
		for range 20 {
			s := randomText(random, 7, "a", "a", "b", "é", "😀")
			if got := like.Match(s); got != model.MatchString(s) {
				t.Fatalf("%q LIKE %q is %v", s, pattern, got)
			}
		}
	}
}
