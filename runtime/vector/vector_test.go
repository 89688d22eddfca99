package vector_test

import (
	"math/rand/v2"
	"reflect"
	"strings"
	"testing"

	"github.com/usql/usql/lang/types"
	"github.com/usql/usql/lang/value"
	"github.com/usql/usql/runtime/vector"
)

var everyLayout = []*types.Type{
	types.Bool.OrNull(), types.Short, types.Int.OrNull(), types.Double, types.Decimal.OrNull(), types.String, types.Bytes,
	types.SqlArray(types.String), types.SqlArray(types.SqlArray(types.Int.OrNull())),
	types.SqlMap(types.Int, types.String), types.Tuple(types.String, types.SqlArray(types.Short)),
}

func random(r *rand.Rand, t *types.Type) any {
	if t.CanBeNull() && r.IntN(4) == 0 {
		return nil
	}
	text := strings.Repeat("añb", []int{0, 1, 3, 4, 5, 63, 64, 200}[r.IntN(8)])
	parts := []any{}
	switch t.Kind {
	case types.KindBool:
		return r.IntN(2) == 0
	case types.KindShort:
		return int16(r.Uint32())
	case types.KindInt:
		return r.Int32()
	case types.KindDouble:
		return r.NormFloat64()
	case types.KindDecimal:
		return value.NewDecimal(r.Int64(), r.IntN(9))
	case types.KindString:
		return text
	case types.KindBytes:
		return []byte(text)
	case types.KindRecord:
		for _, field := range t.Args {
			parts = append(parts, random(r, field))
		}
	default:
		for range r.IntN(4) {
			parts = append(parts, random(r, t.Element()))
		}
	}
	return parts
}

// Each way of moving rows gives back the values that were set, also into a reused vector.
func TestMovingRowsKeepsTheirValues(t *testing.T) {
	moves := map[string]func(dst, src *vector.Vector, rows []int32){
		"gather": (*vector.Vector).Gather,
		"append": func(dst, src *vector.Vector, rows []int32) {
			dst.Reset(0)
			dst.Append(src, rows[:len(rows)/2])
			dst.Append(src, rows[len(rows)/2:])
		},
		"copy": func(dst, src *vector.Vector, rows []int32) {
			dst.Reset(len(rows))
			for i := len(rows) - 1; i >= 0; i-- {
				dst.Copy([]int32{int32(i)}, src, rows[:1])
				dst.Copy([]int32{int32(i)}, src, rows[i:i+1])
			}
		},
		"encode": func(dst, src *vector.Vector, rows []int32) {
			var encoded vector.Encoded
			encoded.Encode([]*vector.Vector{src, src}, rows[:len(rows)/2])
			encoded.Encode([]*vector.Vector{src, src}, rows[len(rows)/2:])
			encoded.Decode(&vector.Batch{Columns: []*vector.Vector{vector.New(src.Type), dst}})
		},
	}
	r := rand.New(rand.NewPCG(1, 2))
	for _, typ := range everyLayout {
		for name, move := range moves {
			src, dst := vector.New(typ), vector.New(typ)
			for range 20 {
				values := make([]any, 1+r.IntN(30))
				src.Reset(len(values))
				for i := range values {
					values[i] = random(r, typ)
					src.Set(int32(i), values[i])
				}
				rows := make([]int32, r.IntN(40))
				for i := range rows {
					rows[i] = r.Int32N(int32(len(values)))
				}
				move(dst, src, rows)
				for i, row := range rows {
					if got := dst.Get(int32(i)); !reflect.DeepEqual(got, values[row]) {
						t.Fatalf("%s of %s: row %d is %v, want %v", name, typ, i, got, values[row])
					}
				}
			}
		}
	}
}

func TestConstantFillsEveryRow(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 4))
	for _, typ := range everyLayout {
		v := vector.New(typ)
		for n := 1; n < 12; n++ {
			want := random(r, typ)
			v.SetConstant(n, want)
			for row := range int32(n) {
				if got := v.Get(row); !v.Constant || !reflect.DeepEqual(got, want) {
					t.Fatalf("%s: row %d of %d is %v, want %v", typ, row, n, got, want)
				}
			}
		}
	}
}

func TestAddingToSharedTextLeavesItsOwnerAlone(t *testing.T) {
	buffer := []byte("abcdef")
	v := vector.New(types.String)
	v.Reset(2)
	v.ShareBytes(buffer[:3])
	v.Spans()[0] = vector.Span{Offset: 1, Len: 2}
	v.SetStr(1, "xyz")
	if got := v.Str(0) + v.Str(1) + string(buffer); got != "bcxyzabcdef" {
		t.Errorf("got %q", got)
	}
}

// Long texts that lie end to end are copied together.
func TestCopyingRunsOfLongText(t *testing.T) {
	texts := []string{strings.Repeat("a", 300), "", strings.Repeat("b", 200), strings.Repeat("c", 400), "d", strings.Repeat("e", 500)}
	src, dst := vector.New(types.String), vector.New(types.String)
	src.Reset(len(texts))
	for i, text := range texts {
		src.Set(int32(i), text)
	}
	var want []string
	for _, rows := range [][]int32{{0, 1, 2, 3, 4, 5}, {2, 3, 5}, {5, 4, 3, 2, 1, 0}, {3, 3, 4, 0, 2}} {
		dst.Append(src, rows)
		for _, row := range rows {
			want = append(want, texts[row])
		}
	}
	dst.Copy([]int32{4, 1}, src, []int32{2, 3})
	want[4], want[1] = texts[2], texts[3]
	for i, text := range want {
		if got := dst.Str(int32(i)); got != text {
			t.Errorf("row %d is %q, want %q", i, got, text)
		}
	}
}
