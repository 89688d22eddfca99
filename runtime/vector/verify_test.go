package vector_test

import (
	"reflect"
	"slices"
	"testing"

	"github.com/usql/usql/lang/types"
	"github.com/usql/usql/lang/value"
	"github.com/usql/usql/runtime/format/formattest"
	"github.com/usql/usql/runtime/vector"
)

func storedBatch() *vector.Batch {
	return vector.NewBatch([]*types.Type{
		types.Bool, types.Decimal.OrNull(), types.DateTime, types.String, types.SqlMap(types.Int, types.SqlArray(types.Bytes)),
	})
}

func storedRow() []any {
	return []any{true, value.NewDecimal(15, 1), value.DateTime(7), "text", []any{[]any{int32(1), []any{[]byte{2}, nil}}}}
}

func firstRow(b *vector.Batch) (row []any) {
	for _, column := range b.Columns {
		row = append(row, column.Get(0))
	}
	return row
}

func encodeStoredRow() (*vector.Batch, *vector.Encoded) {
	b, e := storedBatch(), new(vector.Encoded)
	b.Reset(1)
	for i, x := range storedRow() {
		b.Columns[i].Set(0, x)
	}
	e.Encode(b.Columns, b.Rows)
	return b, e
}

func TestOnlyWholeRowsFit(t *testing.T) {
	b, e := encodeStoredRow()
	whole := e.Ends[0]
	for e.Ends[0] = 0; e.Ends[0] < whole+2; e.Ends[0]++ {
		if fits := e.Fits(b); fits != (e.Ends[0] == whole) {
			t.Errorf("%d of %d bytes: %v", e.Ends[0], whole, fits)
		}
	}
}

// FuzzStored reads bytes in both forms, and checks that what is accepted survives another trip.
func FuzzStored(f *testing.F) {
	b, e := encodeStoredRow()
	f.Add(e.Bytes)
	f.Add(vector.AppendColumns(nil, b.Columns, b.Rows))
	f.Add([]byte{0, 0, 0, 1})
	f.Fuzz(func(t *testing.T, stored []byte) {
		formattest.Frugal(t, 4<<20+1000*uint64(len(stored)), func() {
			b, e := storedBatch(), vector.Encoded{Bytes: slices.Clip(stored), Ends: []uint32{uint32(len(stored))}}
			if e.Fits(b) {
				e.Decode(b)
			} else if _, err := b.ReadColumns(stored); err != nil || b.Len() == 0 {
				return
			}
			again, back := new(vector.Encoded), storedBatch()
			again.Encode(b.Columns, b.Rows)
			if again.Decode(back); !reflect.DeepEqual(firstRow(b), firstRow(back)) {
				t.Errorf("%v came back as %v", firstRow(b), firstRow(back))
			}
		})
	})
}
