package text

import (
	"math/rand/v2"
	"strings"
	"testing"

	"golang.org/x/text/unicode/norm"
)

func TestNormalizeLongRunsOfMarks(t *testing.T) {
	const acute, dotBelow, joiner, vowel = "\u0301", "\u0323", "\u034F", "\u1161"
	many := func(s string) string { return strings.Repeat(s, 40) }
	for _, c := range []struct {
		form    norm.Form
		s, want string
	}{
		{norm.NFD, "a" + many(acute), "a" + many(acute)},
		{norm.NFC, "a" + acute + many(acute), "\u00E1" + many(acute)},
		{norm.NFD, "\u00E1" + many(acute) + dotBelow, "a" + dotBelow + acute + many(acute)},
		{norm.NFC, "a" + many(acute) + dotBelow + "e" + acute, "\u1EA1" + many(acute) + "\u00E9"},
		{norm.NFC, "a" + many(acute) + joiner + dotBelow, "\u00E1" + many(acute)[len(acute):] + joiner + dotBelow},
		{norm.NFC, "\u1100" + vowel + many(vowel), "\uAC00" + many(vowel)},
		{norm.NFC, many("\uFF9E"), many("\uFF9E")},
		{norm.NFKC, "\uFF76\uFF9E" + many("\uFF9E"), "\u30AC" + many("\u3099")},
		{norm.NFKD, "\u00B2" + many(dotBelow), "2" + many(dotBelow)},
	} {
		if got := Normalize(c.form, c.s); got != c.want {
			t.Errorf("form %d of %+q is %+q, want %+q", c.form, c.s, got, c.want)
		}
	}
}

// A long run anywhere takes the whole string from the library, which is right about the rest.
func TestNormalizeAgreesWithTheLibraryOnShortRuns(t *testing.T) {
	letters := []rune("aeo\u00EA\u1EC7\u0301\u0302\u0323\u031B\u0344\u0345\u034F\u03B1\u1100\u1161\u11A8\uAC00\u0958\u093C\u0B47\u0B3E\u0F71\u0F73\u212B\uFB01\uFF76\uFF9E\U0001D15E")
	random, long := rand.New(rand.NewPCG(1, 2)), " "+strings.Repeat("\u0316", 31)
	for range 2000 {
		short := make([]rune, random.IntN(8))
		for i := range short {
			short[i] = letters[random.IntN(len(letters))]
		}
		for _, form := range []norm.Form{norm.NFC, norm.NFD, norm.NFKC, norm.NFKD} {
			if got, want := Normalize(form, string(short)+long), form.String(string(short))+long; got != want {
				t.Fatalf("form %d of %+q is %+q, want %+q", form, string(short), got, want)
			}
		}
	}
}
