package text

import (
	"slices"
	"strings"
	"testing"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/usql/usql/lang/value/wtf8"
)

// unitsOf reads any bytes as a C# string: a byte that is not UTF-8 stands for half of a pair.
func unitsOf(bytes string) (units []uint16) {
	for i, r := range bytes {
		if r == utf8.RuneError {
			units = append(units, 0xD800+uint16(bytes[i]&7)<<8)
		} else {
			units = utf16.AppendRune(units, r)
		}
	}
	return units
}

func indexOfUnits(s, needle []uint16) int {
	for i := 0; i+len(needle) <= len(s); i++ {
		if slices.Equal(s[i:i+len(needle)], needle) {
			return i
		}
	}
	return -1
}

// FuzzText checks the functions on WTF-8 against plain ones on UTF-16 units.
func FuzzText(f *testing.F) {
	f.Add("Straße, İstanbul; ǅ Ⱥ ⱥ phố Ａ 😀\xf8\xfc e\u0301 co-op", "\xfc", uint8(3), uint8(9))
	f.Add(strings.Repeat("сегодня, a b_", 9), "%[а-я]_, %", uint8(0), uint8(70))
	f.Add("cooperative", "co-operativé", uint8(1), uint8(1))
	f.Fuzz(func(t *testing.T, first, second string, from, count uint8) {
		a, b := unitsOf(first), unitsOf(second)
		s, needle := wtf8.FromUnits(a), wtf8.FromUnits(b)
		check := func(what string, ok bool) {
			if t.Helper(); !ok {
				t.Fatalf("%s is wrong for %q and %q, %d and %d", what, s, needle, from, count)
			}
		}
		to := int(from) + int(count)
		part, ok := wtf8.Slice(s, int(from), to)
		check("Slice", ok == (to <= len(a)) && (!ok || part == wtf8.FromUnits(a[from:to])))
		check("Len", wtf8.Len(s) == len(a) && slices.Equal(wtf8.Units(s), a) && wtf8.Rejoin(wtf8.Separate(s)) == s)
		check("Concat", wtf8.Concat(s, needle) == wtf8.FromUnits(slices.Concat(a, b)))
		checkCasing(check, s, a)
		checkSearching(check, s, needle, a, b)
		checkComparing(check, s, needle, a, b)
		if like, err := CompileLike(needle, NoEscape); err == nil && !strings.ContainsAny(needle, "%_[") {
			check("LIKE", like.Match(s) == (s == needle))
		} else if err == nil {
			like.Match(s)
		}
	})
}

func checkCasing(check func(string, bool), s string, a []uint16) {
	for casing := range UpperInvariant + 1 {
		mapped := slices.Clone(a)
		for i, unit := range a {
			mapped[i] = uint16(casing.Rune(rune(unit)))
		}
		check("casing", string(casing.Append(nil, s)) == wtf8.FromUnits(mapped))
	}
	check("AppendTitle", wtf8.Len(string(AppendTitle(nil, s, false))) == len(a))
}

func checkSearching(check func(string, bool), s, needle string, a, b []uint16) {
	var searcher Searcher
	searcher.Reset(needle, Ordinal)
	check("Index", searcher.Index(s) == indexOfUnits(a, b) && Find(s, needle) == strings.Index(s, needle))
	searcher.Reset(needle, CurrentCulture)
	if !searcher.halves {
		var text, sought folded
		text.fold(s, false)
		sought.fold(needle, false)
		check("a culture's Index", searcher.Index(s) == UnitIndex(s, text.index(sought.text)) || needle == "")
		check("a culture's HasSuffix", searcher.HasSuffix(s) == text.holdsAt(len(text.text)-len(sought.text), sought.text) || !searcher.plain)
	}
	var set ByteSet
	for i := range len(needle) {
		set.Add(needle[i])
	}
	var members uint64
	for i := range min(64, len(s)) {
		if strings.IndexByte(needle, s[i]) >= 0 {
			members |= 1 << i
		}
	}
	check("Mask", set.Mask(s) == members && set.maskPortably(s) == members)
	if needle != "" {
		var joined []uint16
		for _, piece := range (&Splitter{Texts: []string{needle}, Limit: NoLimit}).Append(nil, s) {
			joined = append(joined, wtf8.Units(piece)...)
		}
		replaced, err := AppendReplaced(nil, s, needle, "")
		check("Split or Replace", err == nil && string(replaced) == wtf8.FromUnits(joined))
	}
}

func checkComparing(check func(string, bool), s, other string, a, b []uint16) {
	sign := func(n int) int { return min(max(n, -1), 1) }
	check("an ordinal Compare", sign(Ordinal.Compare(s, other)) == slices.Compare(a, b))
	for how := range OrdinalIgnoreCase + 1 {
		check("Compare", sign(how.Compare(s, other)) == -sign(how.Compare(other, s)))
	}
	x, xOK := CulturalRank(s)
	y, yOK := CulturalRank(other)
	check("CulturalRank", !xOK || !yOK || x >= y || CurrentCulture.Compare(s, other) < 0)
}

func TestEveryUnitChangesCaseAsItDoesAlone(t *testing.T) {
	units := make([]uint16, 1<<16)
	for i := range units {
		units[i] = uint16(i * 7919)
	}
	checkCasing(func(what string, ok bool) {
		if !ok {
			t.Errorf("%s is wrong", what)
		}
	}, wtf8.FromUnits(units), units)
}

func BenchmarkCasing(b *testing.B) {
	s := strings.Repeat("über città ニュース 서울 Сегодня phố καιρό the ", 10)
	b.SetBytes(int64(len(s)))
	for dst := []byte(nil); b.Loop(); {
		dst = Lower.Append(dst[:0], s)
	}
}
