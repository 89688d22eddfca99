package text

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/usql/usql/lang/diag"
	"github.com/usql/usql/lang/types"
	"github.com/usql/usql/lang/value"
	"github.com/usql/usql/runtime/format"
	"github.com/usql/usql/runtime/vector"
)

type args = map[string]any

// null stands for a null of a type.
type null struct{ *types.Type }

// char tells a char from a ushort.
type char uint16

func typed(x any) (*types.Type, any) {
	switch x := x.(type) {
	case null:
		return x.OrNull(), nil
	case char:
		return types.Char, uint16(x)
	case int:
		return types.Int, int32(x)
	}
	return map[string]*types.Type{
		"bool": types.Bool, "int64": types.Long, "uint64": types.ULong, "float32": types.Float, "float64": types.Double, "string": types.String,
		"[]uint8": types.Bytes, "value.Decimal": types.Decimal, "value.DateTime": types.DateTime, "value.Guid": types.Guid,
	}[fmt.Sprintf("%T", x)], x
}

// table returns columns named a, b and so on, and a batch of the rows.
func table(rows ...[]any) (columns []format.Column, batch *vector.Batch) {
	batch = &vector.Batch{}
	for c, x := range rows[0] {
		t, _ := typed(x)
		columns, batch.Columns = append(columns, format.Column{Name: string(rune('a' + c)), Type: t}), append(batch.Columns, vector.New(t))
	}
	batch.Reset(len(rows))
	for i, row := range rows {
		for c, x := range row {
			_, x = typed(x)
			batch.Columns[c].Set(int32(i), x)
		}
	}
	return columns, batch
}

func encode(options args, columns []format.Column, batch *vector.Batch, ends []uint32) (string, error) {
	o, err := Factories()[2].New(columns, format.Options{Args: options})
	if err != nil {
		return "", err
	}
	rows := o.(format.RowOutputter)
	text, err := rows.NewEncoder().Encode(append([]byte(nil), rows.Header()...), batch, ends)
	return string(text), err
}

func TestRows(t *testing.T) {
	date, _ := value.NewDateTime(2021, 3, 4, 5, 6, 7)
	utc, _ := value.ReadDateTime("2021-03-04T05:06:07Z", 0)
	western, _ := value.EncodingByCodePage(1252)
	const half = "\xED\xA0\xBD"
	for _, c := range []struct {
		args args
		row  []any
		want string
	}{
		{nil, []any{7, "x", null{types.String}, "", true}, "7,\"x\",,\"\",True\r\n"},
		{nil, []any{`a"b`, "c,\r\nd", "é" + half}, "\"a\"\"b\",\"c,\r\nd\",\"é\uFFFD\"\r\n"},
		{nil, []any{int64(math.MinInt64), uint64(math.MaxUint64), null{types.Int}, char('A')}, "-9223372036854775808,18446744073709551615,,65\r\n"},
		{nil, []any{3.0, 1e20, float32(0.1), math.Inf(-1), value.NewDecimal(150, 2)}, "3,1E+20,0.1,-Infinity,1.50\r\n"},
		{nil, []any{date, utc}, "2021-03-04T05:06:07.0000000,2021-03-04T05:06:07.0000000Z\r\n"},
		{nil, []any{value.Guid{0: 0xAB, 15: 1}, []byte{0x0A, 0xFF}, null{types.Bytes}}, "ab000000-0000-0000-0000-000000000001,0AFF,\r\n"},
		{args{"delimiter": uint16('€'), "rowDelimiter": "<end>"}, []any{1, "a"}, `1€"a"<end>`},
		{args{"delimiter": uint16('.')}, []any{1.5, 2}, "\"1.5\".2\r\n"},
		{args{"quoting": false}, []any{"a,\"b", "", half}, "a,\"b,,\uFFFD\r\n"},
		{args{"escapeCharacter": uint16('#')}, []any{"a,\"#\r\n"}, "\"a,\"\"###r#n\"\r\n"},
		{args{"escapeCharacter": uint16('#'), "quoting": false}, []any{"a,\"#\n"}, "a#,\"###n\r\n"},
		{args{"escapeCharacter": uint16('#'), "rowDelimiter": "||"}, []any{"a||b|"}, `"a#||b|"||`},
		{args{"nullEscape": `\N`, "escapeCharacter": uint16('\\')}, []any{null{types.String}, null{types.Int}, `\N`}, `\N,\N,"\\N"` + "\r\n"},
		{args{"nullEscape": `""`}, []any{null{types.String}}, "\"\"\r\n"},
		{args{"dateTimeFormat": "yyyy-MM-dd"}, []any{date}, "2021-03-04\r\n"},
		{args{"dateTimeFormat": "D"}, []any{date}, "\"Thursday, March 4, 2021\"\r\n"},
		{args{"dateTimeFormat": "D", "quoting": false, "escapeCharacter": uint16('#')}, []any{date}, "Thursday#, March 4#, 2021\r\n"},
		{args{"charFormat": "string"}, []any{char('A'), char('"'), char(0xD83D)}, "\"A\",\"\"\"\",\"\uFFFD\"\r\n"},
		{args{"outputHeader": true}, []any{1, 2}, "\"a\",\"b\"\r\n1,2\r\n"},
		{args{"outputHeader": true, "quoting": false, "encoding": value.Unicode}, []any{"é"}, "a\x00\r\x00\n\x00\xE9\x00\r\x00\n\x00"},
		{args{"encoding": western}, []any{"é€"}, "\"\xE9\x80\"\r\n"},
	} {
		columns, batch := table(c.row)
		if got, err := encode(c.args, columns, batch, nil); got != c.want || err != nil {
			t.Errorf("%v with %v: %q, %v; want %q", c.row, c.args, got, err, c.want)
		}
	}
}

// A value that repeats is formatted once, but one that is only equal has its own text.
func TestRunsOfEqualValues(t *testing.T) {
	date, _ := value.NewDateTime(2021, 3, 4, 5, 6, 7)
	utc, _ := value.ReadDateTime("2021-03-04T05:06:07Z", 0)
	for _, values := range [][]any{
		{0.0, math.Copysign(0, -1), 0.0, 1.5, 1.5, math.NaN(), math.NaN(), 1.5},
		{value.NewDecimal(0, 0), value.NewDecimal(0, 1), value.NewDecimal(10, 1), value.NewDecimal(10, 1), value.NewDecimal(100, 2)},
		{date, date, utc, utc, date},
		{null{types.Double}, 2.5, null{types.Double}, 2.5, 2.5, null{types.Double}},
	} {
		for _, options := range []args{nil, {"delimiter": uint16('.')}} {
			var rows [][]any
			var want string
			for _, x := range values {
				columns, alone := table([]any{x, x})
				line, _ := encode(options, columns, alone, nil)
				rows, want = append(rows, []any{x, x}), want+line
			}
			columns, batch := table(rows...)
			if got, err := encode(options, columns, batch, nil); got != want || err != nil {
				t.Errorf("got %q, %v; want %q", got, err, want)
			}
		}
	}
}

type lineAfterHeader struct{}

func (lineAfterHeader) Locate(row int32) diag.Place {
	return diag.Place{File: "in.csv", Line: int64(row) + 2}
}

func TestErrors(t *testing.T) {
	columns, batch := table([]any{1, "a"}, []any{2, "Łódź"})
	batch.Origin = lineAfterHeader{}
	for want, options := range map[string]args{
		"in.csv:3: error: output column b: the encoding us-ascii has no 'Ł' (U+0141)": {"encoding": value.ASCII},
		"has no '€'":     {"encoding": value.ASCII, "delimiter": uint16('€')},
		"dateTimeFormat": {"dateTimeFormat": "Q"},
	} {
		if _, err := encode(options, columns, batch, nil); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%v: %v; want %s", options, err, want)
		}
	}
}

// Strips with quotes and without, and cells of every width, take different paths.
func TestLongBatchAgreesWithPlainFormatting(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	var rows [][]any
	var selected []int32
	var want string
	var wantEnds []uint32
	for i := range int32(20 * strip) {
		text := strings.Repeat("x", random.IntN(2*wide))
		if i/(4*strip)%2 == 1 && random.IntN(10) == 0 {
			text += `"`
		}
		n := int64(random.Uint64()) >> random.IntN(64)
		d := value.NewDecimal(int64(random.Uint64())>>random.IntN(64), random.IntN(1+random.IntN(29)))
		if rows = append(rows, []any{text, n, d, int(int32(n))}); random.IntN(3) > 0 {
			want += fmt.Sprintf("\"%s\",%d,%s,%d\r\n", strings.ReplaceAll(text, `"`, `""`), n, d, int32(n))
			selected, wantEnds = append(selected, i), append(wantEnds, uint32(len(want)))
		}
	}
	columns, batch := table(rows...)
	batch.Rows = selected
	ends := make([]uint32, len(selected))
	if got, err := encode(nil, columns, batch, ends); got != want || err != nil || fmt.Sprint(ends) != fmt.Sprint(wantEnds) {
		t.Errorf("the text or the row ends differ; error: %v", err)
	}
}

func BenchmarkEncode(b *testing.B) {
	random := rand.New(rand.NewPCG(1, 1))
	for name, next := range map[string]func() any{
		"int":     func() any { return random.IntN(1_000_000) },
		"decimal": func() any { return value.NewDecimal(random.Int64N(20_000_000), 2) },
		"double":  func() any { return random.Float64() },
		"date":    func() any { return value.DateTime((735_000 + random.Int64N(3000)) * value.TicksPerDay) },
		"string":  func() any { return strings.Repeat("x", random.IntN(20)) },
		"quotes":  func() any { return `a "quoted" word` },
	} {
		b.Run(name, func(b *testing.B) {
			var rows [][]any
			for range vector.MaxRows {
				rows = append(rows, []any{next(), next(), next(), next()})
			}
			columns, batch := table(rows...)
			o, _ := Factories()[0].New(columns, format.Options{})
			encoder, text := o.(format.RowOutputter).NewEncoder(), []byte(nil)
			b.ReportAllocs()
			for b.Loop() {
				text, _ = encoder.Encode(text[:0], batch, nil)
			}
			b.ReportMetric(float64(b.Elapsed())/float64(b.N*4*len(rows)), "ns/cell")
		})
	}
}
