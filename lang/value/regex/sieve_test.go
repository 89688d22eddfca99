package regex

import (
	"errors"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"
	"unicode/utf8"
)

func spansOf(m *Matcher) (spans []int, err error) {
	err = m.Each(func(match *Match) bool {
		spans = append(spans, match.spans...)
		return true
	})
	return spans, err
}

// compareEngines checks the sieve and the machine against the library, wherever that does not give up.
func compareEngines(t *testing.T, re *Regex, texts []string) {
	t.Helper()
	plain, rows := *re, make([]int32, len(texts))
	plain.program = nil
	for i := range rows {
		rows[i] = int32(i)
	}
	var library, machine, sifter, tester Matcher
	sifter.Expect(re, texts, false, rows)
	tester.Expect(re, texts, false, rows)
	for _, row := range rows {
		s := texts[row]
		library.Reset(&plain, s, false)
		machine.Reset(re, s, false)
		sifter.ResetTo(row)
		want, libraryErr := spansOf(&library)
		alone, machineErr := spansOf(&machine)
		sifted, siftErr := spansOf(&sifter)
		found, testErr := tester.Test(row)
		if libraryErr == nil && siftErr == nil && machineErr == nil {
			literal := re.Template(nil, "<>"[:row%3])
			got, err := sifter.ReplaceWith(nil, -1, literal)
			if want, otherErr := machine.Replace(nil, -1, literal.Append); err == nil && otherErr == nil && string(got) != string(want) {
				t.Fatalf("%q (options %d) on %q: replacing gives %q, want %q", re.Pattern, re.Options, s, got, want)
			}
		}
		switch err := errors.Join(libraryErr, machineErr, siftErr, testErr); {
		case errors.Is(err, ErrTooCostly):
			return
		case err != nil || !slices.Equal(alone, want) || !slices.Equal(sifted, want) || found != (want != nil):
			t.Fatalf("%q (options %d) on %q: the machine finds %v, the sieve %v (%v), the library %v: %v", re.Pattern, re.Options, s, alone, sifted, found, want, err)
		}
	}
}

func TestEnginesMatchAsTheLibraryDoes(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	const patterns = 3000
	var exact, inexact int
	for n := range patterns {
		// Long texts go only to flat patterns, on which the library is quick.
		depth, length := []int{0, 1, 2, 2}[n%4], []int{150, 20, 12, 12}[n%4]
		options := Options(random.Int32()&random.Int32()) & (IgnoreCase | Multiline | Singleline)
		re, err := Compile(Source{Pattern: randomPattern(random, depth), Options: options})
		if err != nil {
			t.Fatal(err)
		}
		switch p := re.program; {
		case p == nil:
			continue
		case p.sieve != nil && p.sieve.exact:
			exact++
		default:
			inexact++
		}
		texts := make([]string, []int{300, 12}[min(1, n%100)])
		for i := range texts {
			texts[i] = randomText(random, length)
		}
		compareEngines(t, re, texts)
	}
	if exact < patterns/3 || inexact < patterns/20 {
		t.Errorf("of %d patterns, only %d have an exact sieve and %d another program", patterns, exact, inexact)
	}
}

func TestTextsThatCannotBeSifted(t *testing.T) {
	// Eight classes part these 256 letters every way, and there are not that many codes.
	var letters string
	classes := make([]string, 8)
	for i := range 256 {
		letters += string(rune(0x4E00 + i))
		for bit := range classes {
			classes[bit] += strings.Repeat(string(rune(0x4E00+i)), i>>bit&1)
		}
	}
	for _, pattern := range []string{"[" + strings.Join(classes, "]x?|[") + "]", `^a+b`, `a{2}b`, `a.{0,2000}b`} {
		re, err := Compile(Source{Pattern: pattern})
		if err != nil {
			t.Fatal(err)
		}
		compareEngines(t, re, []string{"aab", letters, strings.Repeat(" ", longestSifted) + "aab", "", "aab" + letters[:30], strings.Repeat("a", longestPinned) + "b"})
	}
}

func TestSiftedPatternDoesNotBacktrack(t *testing.T) {
	re, err := Compile(Source{Pattern: strings.Repeat(`\w*a`, 30) + `\d`, Timeout: time.Millisecond})
	if err != nil {
		t.Fatal(err)
	}
	var m Matcher
	m.Expect(re, []string{strings.Repeat("a", 500) + " 1"}, true, []int32{0})
	if found, err := m.Test(0); found || err != nil {
		t.Errorf("got %v, %v", found, err)
	}
}

func FuzzEngines(f *testing.F) {
	for _, pattern := range []string{`(\w+)@([\w.]+)`, `^(?<y>\d{2,4})-(\d\d?)$`, `(?i)é|(?:ab|c)+?d`, `(?<=a)b(?!c)\b`, `(?>a*)[^\s\p{IsGreek}-[b]]\Z`, `(a)\1|(?(1)b|😀{2})`, `(?x) a # b`} {
		f.Add(pattern, uint16(0), "ab@c.d 12-3\nÉ😀😀|abcd|", "$1${y}$&")
	}
	f.Fuzz(func(t *testing.T, pattern string, options uint16, text, replacement string) {
		if len(pattern) > 100 || len(text) > 300 || !utf8.ValidString(pattern) || !utf8.ValidString(text) {
			return
		}
		_, _ = AppendUnescaped(nil, pattern)
		re, err := Compile(Source{Pattern: pattern, Options: Options(options), Timeout: 20 * time.Millisecond})
		if err != nil {
			return
		}
		compareEngines(t, re, strings.Split(text, "|"))
		var m Matcher
		m.Reset(re, text, false)
		if _, err := m.Replace(nil, -1, re.Template(nil, replacement).Append); err != nil && !errors.Is(err, ErrTooCostly) {
			t.Fatal(err)
		}
	})
}
