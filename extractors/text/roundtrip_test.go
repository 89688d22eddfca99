package text

import (
	"bytes"
	"context"
	"maps"
	"math"
	"math/rand/v2"
	"reflect"
	"strings"
	"testing"

	"github.com/usql/usql/lang/types"
	"github.com/usql/usql/lang/value"
	writing "github.com/usql/usql/outputters/text"
	"github.com/usql/usql/runtime/format"
	"github.com/usql/usql/runtime/vector"
)

func randomValue(random *rand.Rand, t *types.Type) any {
	if t.CanBeNull() && random.IntN(6) == 0 {
		return nil
	}
	n := int64(random.Uint64()) >> random.IntN(64)
	var text string
	for range random.IntN(5) {
		pieces := []string{"a", "n", ",", ";", "\"", "\r", "\n", "#", "§", "-", ".", " ", "😀", "~\n", strings.Repeat("wide ", 7)}
		text += pieces[random.IntN(len(pieces))]
	}
	return map[types.Kind]any{
		types.KindBool: n&1 == 0, types.KindSByte: int8(n), types.KindByte: uint8(n), types.KindShort: int16(n),
		types.KindUShort: uint16(n), types.KindInt: int32(n), types.KindUInt: uint32(n), types.KindLong: n, types.KindULong: uint64(n),
		types.KindFloat: float32(n) / 7, types.KindDouble: float64(n) * math.Pow10(random.IntN(40)-20),
		types.KindDecimal: value.NewDecimal(n, random.IntN(1+random.IntN(29))), types.KindChar: uint16(random.IntN(200)),
		types.KindDateTime: value.DateTime(random.Int64N(value.MaxTicks)), types.KindGuid: value.Guid{0: byte(n), 9: byte(n >> 8), 15: 0xEE},
		types.KindString: text, types.KindBytes: []byte(text + "\x00"),
	}[t.Kind]
}

func TestWhatIsWrittenIsReadBack(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 5))
	for _, dialect := range []args{
		{}, {"delimiter": uint16('§'), "charFormat": "string"}, {"delimiter": uint16('.')}, {"delimiter": uint16('A')},
		{"rowDelimiter": "~\n"}, {"rowDelimiter": "-;"}, {"escapeCharacter": uint16('#')}, {"escapeCharacter": uint16('-'), "rowDelimiter": ";;"},
		{"quoting": false, "escapeCharacter": uint16('#')}, {"quoting": false, "escapeCharacter": uint16('§'), "delimiter": uint16('-'), "rowDelimiter": "~\n"},
		{"encoding": value.Unicode}, {"encoding": value.BigEndianUnicode}, {"encoding": value.UTF32}, {"encoding": value.UTF7},
	} {
		var columns []format.Column
		batch := &vector.Batch{}
		for _, i := range random.Perm(2 * len(scalars)) {
			t := []*types.Type{scalars[i/2], scalars[i/2].OrNull()}[i%2]
			columns, batch.Columns = append(columns, format.Column{Name: "a, \"name\"", Type: t}), append(batch.Columns, vector.New(t))
		}
		batch.Reset(150)
		var want [][]any
		for _, row := range batch.Rows {
			for _, v := range batch.Columns {
				v.Set(row, randomValue(random, v.Type))
			}
			want = append(want, rowOf(t, batch, row))
		}
		options := format.Options{Args: args{"nullEscape": "?", "outputHeader": true, "skipFirstNRows": int32(1)}}
		maps.Copy(options.Args, dialect)
		got := readInParallel(t, shrunk(textExtractor(t, columns, options), 3000), write(t, columns, options, batch), false)
		if got.err != nil || !reflect.DeepEqual(got.rows, want) {
			t.Errorf("%v: %d rows differ from those written; error: %v", dialect, len(got.rows), got.err)
		}
	}
}

func write(t *testing.T, columns []format.Column, options format.Options, batch *vector.Batch) []byte {
	outputter, err := writing.Factories()[2].New(columns, options)
	if err != nil {
		t.Fatal(err)
	}
	var file bytes.Buffer
	w, err := outputter.Create(context.Background(), "out.csv", &file)
	if err != nil || w.Write(context.Background(), batch) != nil || w.Close() != nil {
		t.Fatal("the file was not written")
	}
	return file.Bytes()
}
