package vector

import (
	"errors"
	"reflect"
	"testing"

	"github.com/usql/usql/lang/types"
)

func TestColumnsComeBackAsTheyWent(t *testing.T) {
	columns := []*types.Type{types.Int.OrNull(), types.String, types.SqlMap(types.String, types.SqlArray(types.Double))}
	rows := [][]any{
		{int32(1), "é", []any{[]any{"a", []any{1.5, 2.5}}, []any{"b", nil}}},
		{int32(2), "left out", []any{}},
		{nil, nil, nil},
		{int32(4), "", []any{}},
	}
	sent, got := NewBatch(columns), NewBatch(columns)
	sent.Reset(len(rows))
	for i, row := range rows {
		for c, value := range row {
			sent.Columns[c].Set(int32(i), value)
		}
	}
	picked := []int32{0, 2, 3}
	wire := AppendColumns(nil, sent.Columns, picked)
	if rest, err := got.ReadColumns(append(wire, '!')); err != nil || string(rest) != "!" || got.Len() != len(picked) {
		t.Fatalf("%d rows, then %q, %v", got.Len(), rest, err)
	}
	for i, row := range picked {
		for c, want := range rows[row] {
			if value := got.Columns[c].Get(int32(i)); !reflect.DeepEqual(value, want) {
				t.Errorf("row %d, column %d: got %v, want %v", row, c, value, want)
			}
		}
	}
	for cut := range wire {
		if _, err := got.ReadColumns(wire[:cut]); !errors.Is(err, ErrColumns) {
			t.Errorf("cut at %d: got %v", cut, err)
		}
	}
}
