package key_test

import (
	"bytes"
	"cmp"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/usql/usql/lang/types"
	"github.com/usql/usql/lang/value"
	"github.com/usql/usql/runtime/internal/key"
	"github.com/usql/usql/runtime/vector"
)

var long = strings.Repeat("x", 40)

// ladders list each type's values from the least, with equal ones together.
var ladders = map[*types.Type][][]any{
	types.Bool:   {{false}, {true}},
	types.SByte:  {{int8(-128)}, {int8(-1)}, {int8(0)}, {int8(127)}},
	types.Short:  {{int16(-300)}, {int16(0)}, {int16(256)}},
	types.Char:   {{uint16(0)}, {uint16(255)}, {uint16(65535)}},
	types.Int:    {{int32(math.MinInt32)}, {int32(-1)}, {int32(0)}, {int32(math.MaxInt32)}},
	types.UInt:   {{uint32(0)}, {uint32(math.MaxUint32)}},
	types.Long:   {{int64(math.MinInt64)}, {int64(0)}, {int64(1 << 32)}, {int64(math.MaxInt64)}},
	types.ULong:  {{uint64(0)}, {uint64(math.MaxUint64)}},
	types.Float:  {{float32(math.NaN())}, {float32(-1)}, {float32(0), float32(math.Copysign(0, -1))}, {float32(0.5)}},
	types.Double: {{math.NaN(), -math.NaN()}, {math.Inf(-1)}, {-1.5}, {0.0, math.Copysign(0, -1)}, {5e-324}, {math.Inf(1)}},
	types.Decimal: {
		{value.NewDecimal(-10, 0), value.NewDecimal(-1000, 2)}, {value.NewDecimal(-15, 1)}, {value.NewDecimal(0, 0), value.NewDecimal(0, 5)},
		{value.NewDecimal(1, 28)}, {value.NewDecimal(15, 1), value.NewDecimal(150, 2)}, {value.DecimalFromUint64(math.MaxUint64)},
	},
	types.DateTime: {{value.DateTime(5), value.DateTime(5).WithKind(1)}, {value.DateTime(6)}},
	types.Guid:     {{value.Guid{}}, {value.Guid{15: 1}}, {value.Guid{255}}},
	types.String:   {{""}, {"\x00"}, {"B"}, {"a"}, {"a\x00"}, {"a "}, {"abcdefghi"}, {long}, {long + "a"}, {long + "b"}, {"é"}, {"\U0010FFFF"}},
	types.Bytes:    {{[]byte{}}, {[]byte{0}}, {[]byte{0, 0}}, {[]byte{1}}, {[]byte{255}}, {[]byte{255, 255}}},
}

func TestEqualityHashAndOrderAgree(t *testing.T) {
	for plain, ladder := range ladders {
		column, null := vector.New(plain.OrNull()), len(ladder)
		var ranks []int
		for rank, equals := range append(slices.Clip(ladder), []any{nil, nil}) {
			for _, x := range equals {
				column.Set(int32(column.Grow(1)), x)
				ranks = append(ranks, rank)
			}
		}
		columns, rows := []*vector.Vector{column}, vector.All(len(ranks))
		hashes := key.Hash(nil, columns, rows)
		var rising, falling vector.Encoded
		key.NewSortKeys([]key.SortColumn{{Type: column.Type}}).Append(&rising, columns, rows)
		key.NewSortKeys([]key.SortColumn{{Type: column.Type, Descending: true}}).Append(&falling, columns, rows)
		for a := range rows {
			for b := range rows {
				up := cmp.Compare(ranks[a], ranks[b])
				down := -up
				if ranks[a] == null || ranks[b] == null {
					down = up
				}
				_, same := key.Match(nil, columns, rows[a:a+1], columns, rows[b:b+1])
				if same != (up == 0) || same != (hashes[a] == hashes[b]) ||
					bytes.Compare(rising.Row(a), rising.Row(b)) != up || bytes.Compare(falling.Row(a), falling.Row(b)) != down {
					t.Errorf("%s: %v against %v", plain, column.Get(int32(a)), column.Get(int32(b)))
				}
			}
		}
	}
}

func TestTableTellsApartKeysWithOneHash(t *testing.T) {
	table, column := key.NewTable([]*types.Type{types.Int}), vector.New(types.Int)
	var scratch key.Scratch
	for round := range 5 {
		n := 20 << round
		column.Reset(2 * n)
		hashes := make([]uint64, 2*n)
		for i := range hashes {
			vector.Values[int32](column)[i], hashes[i] = int32(i%n), uint64(i%n%3)
		}
		for i, group := range table.InsertHashed([]*vector.Vector{column}, vector.All(2*n), hashes, &scratch) {
			if got := table.Keys.Columns[0].Get(group); got != int32(i%n) || table.Len() != n {
				t.Fatalf("key %d is in the group of %v, among %d groups, not %d", i%n, got, table.Len(), n)
			}
		}
	}
	hashes := key.Hash(nil, table.Keys.Columns, table.InHashOrder(0))
	if len(hashes) != table.Len() || !slices.IsSorted(hashes) {
		t.Errorf("not in hash order: %x", hashes)
	}
}

// Keys wander up and down, with nulls among them, until one lies too far off for an array.
func TestAnIndexedTableNumbersKeysAsAMapDoes(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, start := range []int64{0, -5000, math.MinInt64 + 10, math.MaxInt64 - 10} {
		table, column, want := key.NewTable([]*types.Type{types.Long.OrNull()}), vector.New(types.Long.OrNull()), map[any]int32{}
		table.Index(1 << 16)
		var scratch key.Scratch
		for round := range int64(60) {
			column.Reset(50)
			var rows []int32
			for row := range int32(50) {
				reach := 1 + round*round*round/10
				if vector.Values[int64](column)[row] = start + random.Int64N(2*reach) - reach; round == 0 || round%3 == 0 && row%4 == 1 {
					column.SetNull(row)
				}
				if random.IntN(5) > 0 {
					rows = append(rows, row)
				}
			}
			for i, got := range table.Insert([]*vector.Vector{column}, rows, &scratch) {
				value := column.Get(rows[i])
				if _, known := want[value]; !known {
					want[value] = int32(len(want))
				}
				if got != want[value] || table.Keys.Columns[0].Get(got) != value {
					t.Fatalf("from %d, round %d: %v has the number %d, not %d", start, round, value, got, want[value])
				}
			}
		}
	}
}

func TestAnIndexedTableTellsApartStringsWithOneHash(t *testing.T) {
	words := []any{"", nil, "a", "a\x00", "fifteen bytes..", "fifteen bytes.!", "fifteen bytes..\x0f", "sixteen bytes...", "sixteen bytes..!"}
	for _, first := range words {
		for _, second := range words {
			table, column := key.NewTable([]*types.Type{types.String}), vector.New(types.String)
			table.Index(0)
			for _, word := range []any{first, second} {
				column.SetConstant(1, word)
				group := table.InsertHashed([]*vector.Vector{column}, vector.All(1), []uint64{7}, &key.Scratch{})[0]
				if got := table.Keys.Columns[0].Get(group); got != word || first == second && group != 0 {
					t.Errorf("after %q, %q is in group %d, of %q", first, word, group, got)
				}
			}
		}
	}
}
