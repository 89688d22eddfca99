package parquet_test

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/usql/usql/extractors/parquet"
	"github.com/usql/usql/lang/diag"
	"github.com/usql/usql/lang/types"
	"github.com/usql/usql/lang/value"
	"github.com/usql/usql/runtime/engine"
	"github.com/usql/usql/runtime/format"
	"github.com/usql/usql/runtime/format/formattest"
	"github.com/usql/usql/runtime/vector"
)

// sample makes a value. Odd ones are those that Parquet's own types cannot hold together.
func sample(random *rand.Rand, t *types.Type, odd bool) any {
	if t.CanBeNull() && random.IntN(6) == 0 {
		return nil
	}
	odd = odd && random.IntN(3) == 0
	switch n := random.Uint64() >> random.IntN(64); t.Kind {
	case types.KindSqlArray, types.KindSqlMap:
		elements := []any{}
		for i := range random.IntN(4) {
			element := sample(random, t.Args[len(t.Args)-1], odd)
			if t.Kind == types.KindSqlMap {
				element = []any{value.NewDecimal(int64(i), 0), element}
			}
			elements = append(elements, element)
		}
		return elements
	case types.KindDecimal:
		if odd {
			return value.DecimalFromBits(random.Uint32(), random.Uint32(), uint32(n), n%2 == 0, random.IntN(29))
		}
		return value.NewDecimal(int64(n%1000)-500, 2)
	case types.KindDateTime:
		if odd {
			return value.DateTime(random.Int64N(value.MaxTicks)).WithKind(value.DateTimeKind(random.IntN(3)))
		}
		return value.DateTime(value.UnixEpochTicks + n%100*value.TicksPerSecond)
	case types.KindString:
		if odd {
			return "half \xed\xa0\x80"
		}
		return strings.Repeat("é", int(n%20))
	case types.KindBool:
		return n%2 == 0
	case types.KindChar:
		return uint16(n)
	case types.KindDouble:
		return float64(n) / 8
	default:
		return int64(n)
	}
}

func sampleTable(rows, firstOdd int) (columns []format.Column, table [][]any) {
	for i, t := range []*types.Type{
		types.Decimal, types.Decimal.OrNull(), types.DateTime, types.DateTime.OrNull(), types.String, types.Bool.OrNull(),
		types.Char, types.Double, types.Long, types.SqlArray(types.SqlArray(types.Decimal)), types.SqlArray(types.String),
		types.SqlMap(types.Decimal, types.SqlArray(types.DateTime.OrNull())),
	} {
		columns = append(columns, format.Column{Name: fmt.Sprint("c", i), Type: t})
	}
	random := rand.New(rand.NewPCG(1, 2))
	for i := range rows {
		var row []any
		for _, column := range columns {
			row = append(row, sample(random, column.Type, i >= firstOdd))
		}
		table = append(table, row)
	}
	return columns, table
}

func TestExactModeKeepsEveryValue(t *testing.T) {
	for _, c := range []struct{ rows, firstOdd, groupRows int }{{0, 0, 1}, {3, 0, 1}, {900, 900, 250}, {900, 0, 250}, {900, 800, 250}, {20_000, 19_900, 18_000}} {
		columns, rows := sampleTable(c.rows, c.firstOdd)
		file := write(columns, rows, map[string]any{"exact": true, "rowGroupRows": int32(c.groupRows)})
		if got := must(read(columns, file)); !reflect.DeepEqual(got, rows) {
			t.Errorf("%+v: the rows differ", c)
		}
		if sides := bytes.Contains(file, []byte("$exact")); sides != (c.firstOdd < c.rows) {
			t.Errorf("%+v: side columns: %v", c, sides)
		}
		if got := must(parquet.Columns(t.Context(), input(file, 0))); len(got) != len(columns) {
			t.Errorf("%+v: the file shows the columns %v", c, got)
		}
	}
}

func TestBytesDependOnRowsAlone(t *testing.T) {
	columns, rows := sampleTable(20_000, 19_000)
	l := newLake(t)
	l.put("a.parquet", write(columns, rows, map[string]any{"exact": true, "rowGroupRows": int32(4000)}))
	script := l.extract("a.parquet") + `
		OUTPUT @rows TO "/staged.parquet" USING Outputters.Parquet(exact: true, rowGroupSize: 1);
		OUTPUT (SELECT c4, c7, c8 FROM @rows) TO "/direct.parquet" ORDER BY c8 USING Outputters.Parquet(rowGroupRows: 999);`
	l.run(script, engine.Options{Threads: 1})
	staged, direct := l.get("staged.parquet"), l.get("direct.parquet")
	if got := must(read(columns, staged)); !reflect.DeepEqual(got, rows) {
		t.Error("the rows differ")
	}
	for _, stress := range []engine.Stress{{}, {BatchRows: 37, ForceSpill: true}} {
		result := l.run(script, engine.Options{Threads: 4, Stress: stress})
		if !bytes.Equal(staged, l.get("staged.parquet")) || !bytes.Equal(direct, l.get("direct.parquet")) || stress.ForceSpill != (result.Spilled > 0) {
			t.Errorf("%+v: the files differ, or %d bytes spilled", stress, result.Spilled)
		}
	}
}

func TestRowGroupsAreSkipped(t *testing.T) {
	columns := []format.Column{
		{Name: "n", Type: types.Int}, {Name: "s", Type: types.String}, {Name: "d", Type: types.Decimal.OrNull()},
		{Name: "x", Type: types.Double}, {Name: "u", Type: types.ULong}, {Name: "t", Type: types.DateTime},
	}
	var rows [][]any
	for i := range 100 {
		rows = append(rows, []any{
			int32(i), fmt.Sprintf("%02d", i), value.NewDecimal(int64(i-50), 1), float64(i), uint64(i) << 57,
			value.DateTime(value.UnixEpochTicks + i*value.TicksPerDay),
		})
		if i/10 == 3 || i == 75 {
			rows[i][2] = nil
		}
	}
	rows[5][3], rows[90][1] = math.NaN(), ""
	l := newLake(t)
	l.put("a.parquet", write(columns, rows, map[string]any{"rowGroupRows": int32(10)}))
	for condition, wantRead := range map[string]int64{
		"n == 42": 10, "n < 10": 10, "n <= 10": 20, "89 < n": 10, "n >= 89L": 20, "n > 1000": 0, "n IN (1, 2, 95)": 20, "n BETWEEN 15 AND 25": 20,
		"n > 88.5": 100, "n < 5000000000": 100, "n != 42": 100, "n == 1 || n == 99": 100, "(byte)(n * 8) == 8": 100,
		`s == "42"`: 10, `s == ""`: 10, `s < "10"`: 20, "s == null": 100,
		"d < 0": 40, "d == -0.50m": 10, "d != null": 90, "d == null": 100, "d != 1": 100, "!(d > 0)": 100,
		"x > 95": 10, "x != x": 100, "u > 9223372036854775807": 40, `t >= new DateTime(1970, 4, 1)`: 10,
		"n > 80 && d < 4": 10, `n > 89 && int.Parse("1" + s) > 0`: 10, `int.Parse("1" + s) > 0 && n > 89`: 100,
	} {
		script := l.extract("a.parquet") + `OUTPUT (SELECT n FROM @rows WHERE ` + condition + `) TO "/b.parquet" USING Outputters.Parquet();`
		l.run(script, engine.Options{Stress: engine.Stress{NoOptimizer: true}})
		want := l.get("b.parquet")
		if got := l.run(script, engine.Options{}).Read.Rows; got != wantRead || !bytes.Equal(l.get("b.parquet"), want) {
			t.Errorf("%s: read %d rows, want %d and the same result", condition, got, wantRead)
		}
	}
}

// TestRowsAreSkippedWithinGroups reads one large row group, whose columns have pages of unlike lengths, in pieces and through filters.
func TestRowsAreSkippedWithinGroups(t *testing.T) {
	const rows = 400_000
	l := newLake(t)
	l.run(fmt.Sprintf(`@rows = SELECT i, i %% 90001 == 7 ? 1 : 0 AS rare, i %% 3 == 0 ? (long?)null : i %% 100 AS coded,
		i %% 5 == 0 ? null : i.ToString().PadLeft(i %% 170, 'é') AS text, i %% 7 == 0 AS flag, i < 20000 ? i %% 9 : i AS mixed
		FROM (VALUES (0)) AS v(x) CROSS APPLY EXPLODE(Enumerable.Range(0, %d)) AS e(i);
		OUTPUT @rows TO "/a.parquet" USING Outputters.Parquet(rowGroupRows: %[1]d);`, rows), engine.Options{})
	const wrong = `i % 90001 == 7 != (rare == 1) || coded != (i % 3 == 0 ? (long?)null : i % 100) || flag != (i % 7 == 0) || mixed != (i < 20000 ? i % 9 : i)`
	const wrongText = ` || text != (i % 5 == 0 ? null : i.ToString().PadLeft(i % 170, 'é'))`
	for _, c := range []struct {
		where, wrong   string
		kept, mostRead int64
	}{
		{"true", wrong, rows, rows}, {"rare == 1", wrong + wrongText, 5, 5 * vector.MaxRows}, {"coded == 1", wrong + wrongText, 2667, rows},
		{"mixed IN (399999, 20000, 200000, -1)", wrong, 3, 3 * vector.MaxRows}, {`text == "17001" && flag == false`, wrong, 1, vector.MaxRows},
	} {
		result := l.run(l.extract("a.parquet")+fmt.Sprintf(`@counts = SELECT COUNT(*) AS kept, COUNT(%s ? "x" : null) AS wrong FROM @rows WHERE %s;
			OUTPUT @counts TO "/b.parquet" USING Outputters.Parquet();`, c.wrong, c.where), engine.Options{Threads: 2})
		got := must(read([]format.Column{{Name: "kept", Type: types.Long}, {Name: "wrong", Type: types.Long}}, l.get("b.parquet")))
		if !reflect.DeepEqual(got[0], []any{c.kept, int64(0)}) || result.Read.Rows > c.mostRead {
			t.Errorf("%s: kept and wrong rows are %v, of %d that were read", c.where, got[0], result.Read.Rows)
		}
	}
	extractor := must(parquet.Factories()[0].New([]format.Column{{Name: "coded", Type: types.Long.OrNull()}}, format.Options{}))
	if parts := must(extractor.(format.Splitter).Split(t.Context(), input(l.get("a.parquet"), 1))).(format.Seeker).Count(); parts != 2 {
		t.Errorf("the row group has %d parts", parts)
	}
}

// damage reads a file many times, each with a byte changed, half of them in the footer.
func damage(t *testing.T, file []byte, times int) {
	columns, random, refused := must(parquet.Columns(t.Context(), input(file, 0))), rand.New(rand.NewPCG(3, 4)), 0
	for i := range times {
		damaged, at := slices.Clone(file), random.IntN(len(file))
		if i%2 == 0 {
			at = len(file) - 1 - at%min(len(file), 5000)
		}
		damaged[at] = byte(random.IntN(256))
		err := scan(columns, input(damaged, len(columns)), func(batch *vector.Batch) { batch.Clone() })
		if d, ok := errors.AsType[*diag.Diagnostic](err); ok && d.Place.File == "a.parquet" {
			refused++
		} else if err != nil {
			t.Errorf("byte %d: %v", at, err)
		}
	}
	if refused == 0 {
		t.Error("no damage was noticed")
	}
}

func TestDamagedFiles(t *testing.T) {
	columns, rows := sampleTable(40, 20)
	file := write(columns, rows, map[string]any{"exact": true})
	for n := 4; n < len(file); n += 97 {
		if _, err := read(columns, file[:n]); err == nil || !strings.Contains(err.Error(), "a.parquet: error: the Parquet file is truncated") {
			t.Fatalf("%d bytes: %v", n, err)
		}
	}
	damage(t, file, 1000)
	for _, claim := range []string{
		"\x15\x02\x19\xfc\xff\xff\xff\xff\x07",                         // a schema of two billion fields
		"\x49\x1c\x19\xfc\x80\x80\x40" + string(make([]byte, 1<<20+2)), // a million chunks of one byte
	} {
		file := append(binary.LittleEndian.AppendUint32([]byte("PAR1"+claim), uint32(len(claim))), "PAR1"...)
		formattest.Frugal(t, 16<<20, func() {
			if _, err := read(columns, file); err == nil || !strings.Contains(err.Error(), "corrupt") {
				t.Errorf("got %v", err)
			}
		})
	}
}

// A value's length follows the one before it, and must not pass for the end of a character.
func TestCutCharacterIsRefused(t *testing.T) {
	rows := [][]any{{[]byte("caf\xc3")}, {bytes.Repeat([]byte("x"), 0xa9)}}
	file := write([]format.Column{{Name: "s", Type: types.Bytes}}, rows, nil)
	if _, err := read([]format.Column{{Name: "s", Type: types.String}}, file); err == nil || !strings.Contains(err.Error(), "is not UTF-8") {
		t.Errorf("got %v", err)
	}
}

func TestColumnOrders(t *testing.T) {
	columns := []format.Column{{Name: "x", Type: types.Double}}
	file := write(columns, [][]any{{1.0}, {2.0}}, nil)
	member := len(file) - 8 - 4                                      // the footer ends with the column's order, and the ends of three structures
	for order, wantParts := range map[byte]int64{1: 0, 2: 0, 9: 1} { // by type, IEEE 754's total order, and one of the future
		file[member] = order<<4 | file[member]&15
		in := input(file, 1)
		in.Predicates = []format.Predicate{{Op: format.Greater, Values: []any{2.0}}}
		parts := must(must(parquet.Factories()[0].New(columns, format.Options{})).(format.Splitter).Split(t.Context(), in))
		if got := parts.(format.Seeker).Count(); got != wantParts {
			t.Errorf("order %d: %d parts", order, got)
		}
	}
}
