package value_test

import (
	"bytes"
	"math"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/shopspring/decimal"

	"github.com/usql/usql/lang/types"
	"github.com/usql/usql/lang/value"
)

const (
	rounds = 50_000
	oddTie = 0x1p-12 // strconv writes this float with an odd last digit, and .NET with an even one
)

// plainFloat is the default text of a float, by way of strconv.
func plainFloat(f float64, size, precision int) string {
	text := strconv.FormatFloat(f, 'E', -1, size)
	_, power, _ := strings.Cut(text, "E")
	if exponent := integer(power); exponent >= -4 && exponent < precision {
		return strconv.FormatFloat(f+0, 'f', -1, size)
	}
	return text
}

func TestFloatsAgreeWithStrconv(t *testing.T) {
	check := func(f float64) {
		text := string(value.AppendFloat64(nil, f))
		if want := plainFloat(f, 64, 17); text != want {
			t.Fatalf("got %s, want %s", text, want)
		}
		if back, ok := value.ReadFloat64(text); !ok || back != f {
			t.Fatalf("%s reads back as %v", text, back)
		}
		if narrow := float32(f); narrow-narrow == 0 {
			if got, want := string(value.AppendFloat32(nil, narrow)), plainFloat(float64(narrow), 32, 9); got != want && narrow != oddTie {
				t.Fatalf("float: got %s, want %s", got, want)
			}
		}
	}
	for exponent := -1074; exponent < 1024; exponent++ {
		check(math.Ldexp(1, exponent))
		check(math.Nextafter(math.Ldexp(1, exponent), 0))
	}
	g := newGenerator(*seed)
	for range rounds {
		check(g.double())
		text := g.digits(20) + g.one("|.") + g.digits(8) + g.one("||e-30|e12")
		if g.IntN(4) == 0 { // near a tie
			text = strconv.FormatUint((g.Uint64()>>11|1<<52)<<3+3+g.Uint64N(3), 10) + g.one("|.0|0e-1")
		}
		want, _ := strconv.ParseFloat(text, 64)
		if got, ok := value.ReadFloat64(text); !ok || got != want {
			t.Fatalf("%s reads as %v, want %v", text, got, want)
		}
	}
}

func TestFastReadersAgreeWithPlainOnes(t *testing.T) {
	g, isDecimal := newGenerator(*seed), regexp.MustCompile(`^-?(\d+\.?\d*|\.\d+)$`)
	for range rounds {
		text := g.one("|-") + g.digits(14) + g.one("|||.|.|/|:|\xff|..") + g.one("|"+g.digits(12)) + g.one("|||||.")
		want, err := strconv.ParseInt(text, 10, 64)
		if got, ok := value.ReadInt(text); ok != (err == nil) || ok && got != want {
			t.Fatalf("ReadInt(%q) = %v, %v", text, got, ok)
		}
		d, ok := value.ReadDecimal(text)
		if ok != isDecimal.MatchString(text) {
			t.Fatalf("ReadDecimal(%q) = %v, %v", text, d, ok)
		}
		if wide, _ := decimal.NewFromString(text); ok && d.String() != wide.StringFixed(-wide.Exponent()) {
			t.Fatalf("ReadDecimal(%q) = %v", text, d)
		}
		if v := g.long(); string(value.AppendInt(nil, v)) != strconv.FormatInt(v, 10) {
			t.Fatalf("%d is written as %s", v, value.AppendInt(nil, v))
		}
	}
}

func TestDecimalOrderAndKeys(t *testing.T) {
	g := newGenerator(*seed)
	for range rounds {
		a, b := g.decimal(), g.decimal()
		if g.IntN(3) == 0 {
			b, _ = a.Add(value.NewDecimal(g.Int64N(3)-1, g.IntN(29)))
		}
		want := a.Wide().Cmp(b.Wide())
		x, y := a.AppendSortKey(nil), b.AppendSortKey(nil)
		if a.Cmp(b) != want || bytes.Compare(x, y) != want || bytes.HasPrefix(x, y) != (want == 0) {
			t.Fatalf("%v and %v: Cmp %d, keys %x and %x, want %d", a, b, a.Cmp(b), x, y, want)
		}
		if (a.Normalize() == b.Normalize()) != (want == 0) || a.Normalize().String() != a.Wide().String() {
			t.Fatalf("%v and %v normalize to %v and %v", a, b, a.Normalize(), b.Normalize())
		}
	}
}

func TestDecimalSumIsExact(t *testing.T) {
	g := newGenerator(*seed)
	for range rounds / 10 {
		var sums [2]value.DecimalSum
		exact := decimal.New(0, 0)
		for range g.IntN(6) {
			d := g.decimal()
			exact = exact.Add(d.Wide())
			sum := &sums[g.IntN(2)]
			quick := *sum
			added := quick.AddSmall(d)
			if err := sum.Add(d); err != nil {
				t.Fatal(err)
			} else if added && quick != *sum {
				t.Fatalf("AddSmall(%v) gives %v, not %v", d, quick, *sum)
			}
		}
		if err := sums[0].Merge(sums[1]); err != nil {
			t.Fatal(err)
		}
		if got, want := show(sums[0].Total()), show(value.DecimalFromWide(exact)); got != want {
			t.Fatalf("got %s, want %s", got, want)
		}
	}
}

func TestSmallSumsCarry(t *testing.T) {
	terms := []int64{0, 1, -1, math.MaxInt64, math.MinInt64}
	for i := range 5 * 5 * 5 * 5 {
		var quick, full value.DecimalSum
		for n := range 4 {
			d := value.NewDecimal(terms[i/[]int{1, 5, 25, 125}[n]%5], 2)
			if err := full.Add(d); err != nil || !quick.AddSmall(d) && quick.Add(d) != nil || quick != full {
				t.Fatalf("adding %v gives %v, not %v (%v)", d, quick, full, err)
			}
		}
	}
}

func TestDatesAgreeWithPackageTime(t *testing.T) {
	g := newGenerator(*seed)
	for range rounds {
		d := g.date().WithKind(value.UTC)
		want := d.Time()
		if text := want.Format("2006-01-02T15:04:05.0000000Z"); d.String() != text {
			t.Fatalf("got %v, want %s", d, text)
		}
		got := [...]int{d.Year(), d.Month(), d.Day(), d.Hour(), d.Minute(), d.Second(), d.DayOfYear(), d.DayOfWeek()}
		if got != [...]int{want.Year(), int(want.Month()), want.Day(), want.Hour(), want.Minute(), want.Second(), want.YearDay(), int(want.Weekday())} {
			t.Fatalf("%v has parts %v", d, got)
		}
		if back, ok := value.ReadDateTime(want.Format(time.RFC3339Nano), 0); !ok || back != d || value.DateTimeFromTime(want) != d {
			t.Fatalf("%v reads back as %v", d, back)
		}
	}
}

func TestFields(t *testing.T) {
	readers := map[string]func(string) string{
		"bool":     func(s string) string { return showIf(value.ReadBool(s)) },
		"long":     func(s string) string { return showIf(value.ReadInt(s)) },
		"ulong":    func(s string) string { return showIf(value.ReadUint(s)) },
		"decimal":  func(s string) string { return showIf(value.ReadDecimal(s)) },
		"DateTime": func(s string) string { return showIf(value.ReadDateTime(s, 0)) },
		"Guid":     func(s string) string { return showIf(value.ReadGuid(s)) },
		"double": func(s string) string {
			f, ok := value.ReadFloat64(s)
			return showIf(strconv.FormatFloat(f, 'g', -1, 64), ok)
		},
		"float": func(s string) string {
			f, ok := value.ReadFloat32(s)
			return showIf(strconv.FormatFloat(float64(f), 'g', -1, 32), ok)
		},
		"hex": func(s string) string {
			b, ok := value.ReadHex(nil, s)
			return showIf(string(value.AppendHex(nil, b)), ok)
		},
	}
	checkTable(t, "testdata/fields.tsv", func(question string) string {
		kind, text, _ := strings.Cut(question, "\t")
		return readers[kind](text)
	})
}

func TestUsualValuesDoNotAllocate(t *testing.T) {
	buffer, price := make([]byte, 0, 64), dec("1234567.89")
	money, _ := value.CompileNumberFormat("#,##0.00", value.EnUS, value.Floats)
	if n := testing.AllocsPerRun(10, func() {
		average, _ := price.Div(dec("7"))
		scaled, _ := average.Mul(dec("100"))
		scaled.Round(2, value.ToEven).Append(buffer)
		f, _ := value.ReadFloat64(" 1.2345678901234567e10")
		value.AppendFloat64(buffer, f)
		money.AppendFloat64(buffer, f)
		when, _ := value.ReadDateTime("3/4/2021 5:06:07 PM", 0)
		when.AppendRoundTrip(buffer)
		value.ReadGuid("0f8fad5b-d9cb-469f-a165-70867728950e")
	}); n != 0 {
		t.Errorf("%v allocations", n)
	}
}

func TestMissingPartsOfADateAreNows(t *testing.T) {
	for text, want := range map[string]string{"March 4": "1999-03-04T00:00:00", "5:06": "1999-12-31T05:06:00"} {
		if got, ok := value.ReadAs(types.KindDateTime, text, date("1999-12-31T23:59:59")); !ok || got != date(want) {
			t.Errorf("%s gives %v, want %s", text, got, want)
		}
	}
}
