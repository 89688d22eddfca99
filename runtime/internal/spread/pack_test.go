package spread

import (
	"bytes"
	"math"
	"reflect"
	"testing"

	"github.com/usql/usql/lang/types"
	"github.com/usql/usql/lang/value"
	"github.com/usql/usql/runtime/vector"
)

func TestPackKeepsValues(t *testing.T) {
	columns := map[*types.Type][]any{
		types.Bool:            {true, false, true},
		types.Short:           {int16(-32768), int16(0), int16(32767)},
		types.UInt.OrNull():   {uint32(math.MaxUint32), nil, uint32(1)},
		types.Long:            {int64(math.MinInt64), int64(math.MaxInt64), int64(-1)},
		types.ULong:           {uint64(1 << 40), uint64(3 << 40), uint64(1 << 63)},
		types.Double.OrNull(): {nil, nil, nil},
		types.Guid:            {value.Guid{0: 1, 15: 255}, value.Guid{7: 128}, value.Guid{}},
		types.String:          {"", nil, "more than sixteen bytes, and é"},
		types.SqlMap(types.String, types.SqlArray(types.Int.OrNull())): {
			[]any{[]any{"a", []any{int32(1), nil}}, []any{"b", nil}}, nil, []any{},
		},
	}
	for of, values := range columns {
		from, to := vector.NewBatch([]*types.Type{of}), vector.NewBatch([]*types.Type{of})
		from.Reset(1 + len(values)) // the first row is not selected
		for i, v := range values {
			from.Columns[0].Set(int32(1+i), v)
		}
		packed := append(new(packer).pack(nil, from.Columns, from.Rows[1:]), make([]byte, wordSlack)...)
		if rest := new(packer).unpack(to, packed); len(rest) != wordSlack || to.Len() != len(values) {
			t.Fatalf("%s: %d rows came back, and %d bytes are left", of, to.Len(), len(rest))
		}
		for i, want := range values {
			if got := to.Columns[0].Get(int32(i)); !reflect.DeepEqual(got, want) {
				t.Errorf("%s: %v came back as %v", of, want, got)
			}
		}
	}
}

func TestPackIsSmallAndIgnoresWhatNullsHide(t *testing.T) {
	pack := func(hidden int64) []byte {
		b := vector.NewBatch([]*types.Type{types.Long.OrNull()})
		b.Reset(1000)
		values := vector.Values[int64](b.Columns[0])
		for i := range values {
			values[i] = 1e15 + int64(i%200)<<20
		}
		values[7] = hidden
		b.Columns[0].SetNull(7)
		return new(packer).pack(nil, b.Columns, b.Rows)
	}
	if packed := pack(1); len(packed) > 1200 || !bytes.Equal(packed, pack(-5)) {
		t.Errorf("1,000 close numbers take %d bytes, or depend on a null's value", len(packed))
	}
}
