package text

import (
	"bytes"
	"cmp"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/usql/usql/lang/value/wtf8"
)

func TestASCIIOrderIsTheCollators(t *testing.T) {
	random := rand.New(rand.NewPCG(7, 8))
	for i := range 20000 {
		letters := []string{"a", "A", "b", "-", string(rune(random.IntN(128))), string(rune(random.IntN(128)))}
		a, b, ignoreCase := randomText(random, 3, letters...), randomText(random, 3, letters...), i%2 == 0
		if got, decided := compareASCII(a, b, ignoreCase); !decided || got != collateWords(a, b, ignoreCase) {
			t.Fatalf("%q against %q, ignoring case %v: %d", a, b, ignoreCase, got)
		}
	}
}

func TestKeysAreEqualWhenStringsAre(t *testing.T) {
	random := rand.New(rand.NewPCG(9, 10))
	letters := []string{"e", "E", "é", "e\u0301", "É", "ß", "ss", "-", "'", "\uFEFF", "😀"}
	for i := range 20000 {
		a, b, how := randomText(random, 2, letters...), randomText(random, 2, letters...), Comparison(i%6)
		if equal := how.Equal(a, b); equal != bytes.Equal(how.AppendKey(nil, a), how.AppendKey(nil, b)) {
			t.Fatalf("%q and %q under %d: Equal is %v, unlike their keys", a, b, how, equal)
		}
	}
}

func TestOrdinalOrderIsThatOfUnits(t *testing.T) {
	random := rand.New(rand.NewPCG(11, 12))
	letters := []string{"a", "é", "è", "\uFF21", "😀", "😁", "\xed\xa0\xbd"}
	for range 20000 {
		a, b := randomText(random, 3, letters...), randomText(random, 3, letters...)
		if got := Ordinal.Compare(a, b); cmp.Compare(got, 0) != slices.Compare(wtf8.Units(a), wtf8.Units(b)) {
			t.Fatalf("%q against %q: %d", a, b, got)
		}
	}
}

func TestCasingATextMapsEachCharacter(t *testing.T) {
	random := rand.New(rand.NewPCG(13, 14))
	for i := range 4000 {
		casing, top := Casing(i%4), []int32{0x80, 0x800, 0xD800}[i%3]
		var s, want []rune
		for range random.IntN(30) {
			r := random.Int32N(top)
			s, want = append(s, r), append(want, casing.Rune(r))
		}
		if got := string(casing.Append([]byte("Ab"), string(s))); got != "Ab"+string(want) {
			t.Fatalf("casing %d of %q is %q", casing, string(s), got)
		}
	}
}

func TestIgnoringCaseKeepsWidthAndKana(t *testing.T) {
	for _, c := range []struct {
		a, b string
		want int
	}{
		{"a", "Ａ", -1}, {"1", "１", -1}, {"あ", "ア", -1}, {"ア", "ｱ", -1}, {"aＡ", "Ａa", -1},
		{"ａ", "Ａ", 0}, {"ガア", "カ\u3099ア", 0}, {"ßＡ", "SSａ", 0},
	} {
		rule := InvariantCultureIgnoreCase
		sameKey := bytes.Equal(rule.AppendKey(nil, c.a), rule.AppendKey(nil, c.b))
		if got := rule.Compare(c.a, c.b); got != c.want || rule.Compare(c.b, c.a) != -c.want || sameKey != (c.want == 0) {
			t.Errorf("%s and %s compare as %d, want %d; one key: %v", c.a, c.b, got, c.want, sameKey)
		}
	}
}
