package value

import (
	"fmt"
	"math"
	"math/rand/v2"
	"testing"
)

// marred returns s, or s with one character changed, added or dropped.
func marred(random *rand.Rand, s string) string {
	const others = "0123456789/-:. eE+APM"
	if random.IntN(2) == 0 {
		return s
	}
	at := random.IntN(len(s))
	return s[:at] + others[random.IntN(len(others)):][:random.IntN(2)] + s[at+random.IntN(2):]
}

func TestCommonFormsAgreeWithTheFullParsers(t *testing.T) {
	random := rand.New(rand.NewPCG(8, 8))
	oneOf := func(choices ...string) string { return choices[random.IntN(len(choices))] }
	dates, numbers := 0, 0
	for range 200_000 {
		layout := oneOf("%[2]d/%[3]d/%04[1]d", "%02[2]d/%02[3]d/%[1]d", "%d/%d/%d", "%04d-%02d-%02d")
		s := fmt.Sprintf(layout, random.IntN(1+random.IntN(12000)), random.IntN(14), random.IntN(33))
		if random.IntN(4) > 0 {
			s += fmt.Sprintf(" %d:%02d", random.IntN(25), random.IntN(61)) + oneOf("", ":07", ":59.25", ":59.999999999") + oneOf("", " AM", " PM")
		}
		s = marred(random, s)
		if got, ok := readNumericDate(s); ok {
			dates++
			if want, ok := ParseDateTime(s, EnUS, AdjustToUniversal|thisCentury, 0); got != want || !ok {
				t.Fatalf("%q is %v, not %v (%v)", s, got, want, ok)
			}
		}

		s = marred(random, fmt.Sprintf(oneOf("%.*e", "%.*E"), random.IntN(19), random.NormFloat64()*math.Pow10(random.IntN(140)-70)))
		if got, ok := readScientific(s); ok {
			numbers++
			if want, err := parseAnyFloat(s, fieldFloatStyle, EnUS); math.Float64bits(got) != math.Float64bits(want) || err != nil {
				t.Fatalf("%q is %v, not %v (%v)", s, got, want, err)
			}
		}
	}
	if dates < 50_000 || numbers < 50_000 {
		t.Errorf("only %d dates and %d numbers took the short way", dates, numbers)
	}
}
