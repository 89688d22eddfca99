package catalog_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/usql/usql/runtime/internal/catalog/catalogtest"
)

// extremes has the hardest values of some types, and an expression that shows every bit of one called x.
var extremes = map[string]struct {
	show   string
	values []string
}{
	"decimal?": {`string.Join(":", decimal.GetBits(x.Value))`, []string{
		"decimal.MaxValue", "0.0000000000000000000000000001m", "decimal.MinValue", "7.9228162514264337593543950335m", "1.00m", "-0.0m",
	}},
	"DateTime?": {`x.Value.Ticks + ":" + x.Value.Kind`, []string{
		"DateTime.MaxValue", "new DateTime(1, DateTimeKind.Local)", "DateTime.MinValue", "new DateTime(621355967999999999, DateTimeKind.Utc)",
	}},
	"string": {`string.Join(":", x.Select(c => (int)c))`, []string{
		`"\ud800"`, `"\ufffd"`, `""`, `"\ud800\udc00"`, `"%2F/\0"`, `"\udc00"`, `new string('z', 300)`,
	}},
	"double?": {`"" + BitConverter.DoubleToInt64Bits(x.Value)`, []string{"-0.0", "double.NegativeInfinity", "double.Epsilon", "double.MaxValue"}},
	"float?":  {`"" + BitConverter.DoubleToInt64Bits(x.Value)`, []string{"0.1f", "float.PositiveInfinity", "float.MinValue"}},
	"ulong?":  {`"" + x`, []string{"ulong.MaxValue", "0UL", "9223372036854775808UL"}},
	"char?":   {`"" + (int)x`, []string{`'\ud800'`, `'\0'`, `'\uffff'`}},
}

// The same rows are in a rowset, which no file and no skipping has touched.
func TestExtremeValuesAsKeysAndItems(t *testing.T) {
	for typeName, extreme := range extremes {
		t.Run(typeName, func(t *testing.T) {
			t.Parallel()
			var rows, partitions, conditions []string
			for i, v := range append(extreme.values, "null") {
				rows = append(rows, fmt.Sprintf("(%d, (%s)(%s), new SQL.MAP<int, SQL.ARRAY<%[2]s>> { {1, null}, {2, new SQL.ARRAY<%[2]s> { null, %[3]s }} })", i, typeName, v))
				partitions = append(partitions, "PARTITION ("+v+")")
				if conditions = append(conditions, "x == "+v, "x != "+v); typeName != "string" && v != "null" {
					conditions = append(conditions, "x < "+v, "x >= "+v)
				}
			}
			l := catalogtest.New(t, options, fmt.Sprintf(`CREATE TABLE Keyed (n int, x %s, m SQL.MAP<int, SQL.ARRAY<%[1]s>>, INDEX i CLUSTERED (x));
				CREATE TABLE Parted (n int, x %[1]s, m SQL.MAP<int, SQL.ARRAY<%[1]s>>) PARTITIONED BY (x);
				ALTER TABLE Parted ADD %s;`, typeName, strings.Join(partitions, ", ")))
			for _, some := range [][]string{rows[:2], rows[2:3], rows[3:]} {
				l.Run(fmt.Sprintf("INSERT INTO Keyed VALUES %s; INSERT INTO Parted VALUES %[1]s;", strings.Join(some, ", ")))
			}
			query := func(source string) string {
				parts := []string{"SELECT -1 AS test, n, m[1] == null ? m[2][1] : m[2][0] AS x FROM " + source}
				for i, condition := range conditions {
					parts = append(parts, fmt.Sprintf("SELECT %d AS test, n, x FROM %s WHERE %s", i, source, condition))
				}
				return fmt.Sprintf(`SELECT test, n, x == null ? "null" : %s AS bits FROM (%s) AS found`, extreme.show, strings.Join(parts, " UNION ALL "))
			}
			want, _ := l.Query(query("(VALUES " + strings.Join(rows, ", ") + ") AS v(n, x, m)"))
			l.Want(query("Keyed"), want)
			l.Want(query("Parted"), want)
		})
	}
}
