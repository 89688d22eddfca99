package text

import (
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
	for typ, full := range map[*types.Type]parser{
		types.Short: parseEach(small), types.Long: parseEach(value.ReadInt),
		types.Decimal: parseEach(value.ReadDecimal), types.Double: parseEach(value.ReadFloat64), types.Float: parseEach(value.ReadFloat32),
	} {
		parse := func(p parser) *vector.Vector {
			v, f := vector.New(typ), &fieldSet{text: text, spans: slices.Clone(spans), numbers: make([]shortNumber, count)}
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
