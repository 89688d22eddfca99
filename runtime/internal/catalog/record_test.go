package catalog

import (
	"encoding/json"
	"math"
	"reflect"
	"testing"
	"time"

	model "github.com/usql/usql/lang/catalog"
	"github.com/usql/usql/lang/types"
	"github.com/usql/usql/lang/value"
)

// TestRecordKeepsEveryField fails when the model gets a field that is not stored.
func TestRecordKeepsEveryField(t *testing.T) {
	at, keys := time.Date(2024, 1, 2, 3, 4, 5, 6, time.UTC), []model.Key{{Column: 2, Descending: true}}
	want := &model.Object{
		Kind: model.KindTable, Name: model.Name{Database: "a", Schema: "b", Object: "c"}, ID: value.Guid{1},
		Created: at, Modified: at.Add(time.Hour), Definition: "text",
		Columns: []model.Column{{ID: 2, Name: "n", Type: types.Int.OrNull()}},
		Files:   []model.AssemblyFile{{Name: "f", Size: 8, SHA256: "ab", Path: folder + data + "f.bin", Data: []byte{9}}},
		External: &model.External{
			Credential: "login", Database: "shop", Source: model.NameOfKind(model.KindDataSource, "a", "s/t"), SourceID: value.Guid{4}, Location: "dbo.t",
		},
		Table: &model.Table{
			LastColumn: 3, PartitionBy: []int{2},
			Index:        &model.Index{Name: "i", Keys: keys},
			Distribution: &model.Distribution{Scheme: "RANGE", Keys: keys, Count: 4},
			Partitions:   []model.Partition{{ID: value.Guid{2}, Values: []any{int32(5)}}},
			Statistics:   []model.Statistics{{ID: value.Guid{3}, Name: "s", Columns: []int{2}, Created: at, Updated: at.Add(1)}},
			Files:        []model.File{{Path: "E", Partition: value.Guid{2}, LastColumn: 3, Rows: 6, Size: 7}},
		},
	}
	wantFilled(t, "Object", reflect.ValueOf(want))
	stored, read := recordOf(want), &record{}
	stored.Extents = []extent{{"E", id{2}, 3, 1, 6, 7}}
	stored.Files, want.Files[0].Data = []assemblyFile{{"f", data + "f.bin", 8, "ab"}}, nil // the bytes are in that file
	if err := json.Unmarshal(must(marshal(stored)), read); err != nil {
		t.Fatal(err)
	}
	if got := must(read.object(want.Name)); !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v with %+v", got, got.Table)
	}
}

func wantFilled(t *testing.T, path string, v reflect.Value) {
	switch {
	case v.IsZero():
		t.Errorf("%s is not set: store it in record.go, and set it here", path)
	case v.Kind() == reflect.Pointer:
		wantFilled(t, path, v.Elem())
	case v.Kind() == reflect.Slice:
		wantFilled(t, path, v.Index(0))
	case v.Kind() == reflect.Struct && v.Type().PkgPath() == reflect.TypeFor[model.Object]().PkgPath():
		for field, item := range v.Fields() {
			wantFilled(t, path+"."+field.Name, item)
		}
	}
}

func TestValuesAreSpelledExactly(t *testing.T) {
	date := must(value.NewDateTime(1, 2, 3, 4, 5, 6)) + 7
	for _, c := range []struct {
		of      *types.Type
		value   any
		spelled string
	}{
		{types.Bool, true, "true"},
		{types.SByte, int8(-128), "-128"},
		{types.Byte, uint8(255), "255"},
		{types.Short, int16(-32768), "-32768"},
		{types.UShort, uint16(65535), "65535"},
		{types.Char, uint16('A'), "65"},
		{types.Int, int32(math.MinInt32), "-2147483648"},
		{types.UInt, uint32(math.MaxUint32), "4294967295"},
		{types.Long, int64(math.MinInt64), "-9223372036854775808"},
		{types.ULong, uint64(math.MaxUint64), "18446744073709551615"},
		{types.Float, float32(0.1), "0.1"},
		{types.Double, math.Inf(-1), "-Inf"},
		{types.Decimal, value.NewDecimal(-1500, 3), "-1.500"},
		{types.Decimal, value.NewDecimal(0, 2), "0.00"},
		{types.Decimal, value.MaxDecimal(), "79228162514264337593543950335"},
		{types.Guid, value.Guid{0: 1, 15: 2}, "01000000-0000-0000-0000-000000000002"},
		{types.String, "a/% \xed\xa0\x80", "a%2F%25%20%ED%A0%80"},
		{types.DateTime, date, "0001-02-03T04:05:06.0000007"},
		{types.DateTime, date.WithKind(value.UTC), "0001-02-03T04:05:06.0000007Z"},
		{types.DateTime, date.WithKind(value.Local), "0001-02-03T04:05:06.0000007L"},
	} {
		if got := *spellValue(c.value); got != c.spelled {
			t.Errorf("%v is spelled %s, want %s", c.value, got, c.spelled)
		}
		if got, err := parseValue(c.of, &c.spelled); got != c.value || err != nil {
			t.Errorf("%s is read as %v, %v", c.spelled, got, err)
		}
		if _, err := parseValue(c.of, new("%x")); err == nil {
			t.Errorf("a %s can be anything", c.of)
		}
	}
}

func TestTypesAreSpelledInFull(t *testing.T) {
	deep := types.Bytes
	for _, scalar := range scalars {
		deep = types.SqlMap(types.String, types.SqlArray(deep))
		for _, want := range []*types.Type{scalar, scalar.OrNull(), types.SqlMap(scalar, scalar.OrNull()), deep} {
			if got := ParseType(model.SpellType(want)); got != want {
				t.Errorf("%s is read as %v", model.SpellType(want), got)
			}
		}
	}
}

func TestKeysKeepNamesApart(t *testing.T) {
	for _, want := range []model.Name{
		{Database: "a/b"}, {Database: "a", Schema: "b"}, {Database: "..", Schema: "%2F", Object: "é\x00\"/"},
	} {
		if got, err := nameOf(keyOf(want)); got != want || err != nil {
			t.Errorf("%s is read as %s, %v", keyOf(want), got, err)
		}
	}
}
