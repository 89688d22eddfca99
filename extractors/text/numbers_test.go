package text

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/usql/usql/lang/types"
	"github.com/usql/usql/lang/value"
	"github.com/usql/usql/runtime/vector"
)

func TestShortNumbersAgreeWithTheFullParsers(t *testing.T) {
	const count = 50_000
	random := rand.New(rand.NewPCG(4, 4))
	text := []byte("-1.2345678901234")
	var spans []vector.Span
	for range count {
		start := len(text)
		text = append(text, "-"[:random.IntN(2)]...)
		for range random.IntN(1 + random.IntN(20)) {
			text = append(text, "01234567890123456789012345678901234567890000999....-+e /:\xFE"[random.IntN(58)])
		}
		spans = append(spans, spanFrom(start, text))
	}
	text = append(text, '-')
	small := func(s string) (int16, bool) {
		n, err := value.ParseInt(s, 16, value.IntegerStyle, value.EnUS)
		return int16(n), err == nil
	}
	compareParsers(t, text, spans, map[*types.Type]parser{
		types.Short: parseEach(small), types.Long: parseEach(value.ReadInt),
		types.Decimal: parseEach(value.ReadDecimal), types.Double: parseEach(value.ReadFloat64), types.Float: parseEach(value.ReadFloat32),
	})
}

func compareParsers(t *testing.T, text []byte, spans []vector.Span, fullParsers map[*types.Type]parser) {
	count := len(spans)
	for typ, full := range fullParsers {
		parse := func(p parser) *vector.Vector {
			v, f := vector.New(typ), &fieldSet{text: text, spans: slices.Clone(spans), numbers: make([]shortNumber, count), now: value.TicksPerDay}
			v.Reset(count)
			p(f, v)
			for _, row := range f.unparsed {
				v.SetNull(row)
			}
			return v
		}
		got, want := parse(parserFor(typ.Kind, false)), parse(full)
		for i := range int32(count) {
			if got.Get(i) != want.Get(i) {
				t.Fatalf("%q as %s is %v, not %v", spans[i].In(text), typ, got.Get(i), want.Get(i))
			}
		}
	}
}

func TestDatesAndBoolsAgreeWithTheFullParsers(t *testing.T) {
	const count = 100_000
	random := rand.New(rand.NewPCG(6, 6))
	var text []byte
	var spans []vector.Span
	for range count {
		start := len(text)
		if random.IntN(10) == 0 {
			text = append(text, []string{"true", "False", "TRUE", "false ", "fals", ""}[random.IntN(6)]...)
		} else if text = fmt.Appendf(text, "%04d-%02d-%02d", random.IntN(1+random.IntN(10000)), random.IntN(21), random.IntN(33)); random.IntN(2) == 0 {
			text = fmt.Appendf(text, "%c%02d:%02d:%02d", "T "[random.IntN(2)], random.IntN(26), random.IntN(62), random.IntN(62))
		}
		if random.IntN(4) == 0 && len(text) > start {
			text[start+random.IntN(len(text)-start)] ^= 1 << random.IntN(8)
		}
		spans = append(spans, spanFrom(start, text))
	}
	text = append(text, make([]byte, padding)...)
	compareParsers(t, text, spans, map[*types.Type]parser{types.DateTime: parseDates(value.ReadDateTime), types.Bool: parseEach(value.ReadBool)})
}
