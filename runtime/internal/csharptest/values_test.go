package csharptest

import (
	"encoding/binary"
	"fmt"
	"math"
	"math/rand/v2"
	"reflect"
	"strconv"
	"strings"

	"github.com/usql/usql/lang/types"
	"github.com/usql/usql/lang/value"
	"github.com/usql/usql/runtime/format"
)

var (
	numberTypes = []*types.Type{
		types.SByte, types.Byte, types.Short, types.UShort, types.Int, types.UInt, types.Long, types.ULong,
		types.Char, types.Float, types.Double, types.Decimal,
	}
	columnTypes = append([]*types.Type{types.Bool, types.DateTime, types.Guid, types.String}, numberTypes...)
)

// dice makes random values, with the edges of each type well represented.
type dice struct{ *rand.Rand }

func pick[T any](d dice, choices ...T) T { return choices[d.IntN(len(choices))] }

func (d dice) oneIn(n int) bool { return d.IntN(n) == 0 }

// oneOf picks from a list that is separated by |.
func (d dice) oneOf(list string) string { return pick(d, strings.Split(list, "|")...) }

// table has two columns of each type, and one of its nullable form.
func (d dice) table(rows int) table {
	t := table{rows: make([][]any, rows)}
	for _, plain := range columnTypes {
		for i, columnType := range []*types.Type{plain, plain, plain.OrNull()} {
			t.columns = append(t.columns, format.Column{Name: fmt.Sprint(strings.ToLower(plain.String()), i), Type: columnType})
			for row := range t.rows {
				var v any
				if i < 2 || !d.oneIn(4) {
					v = d.value(plain)
				}
				t.rows[row] = append(t.rows[row], v)
			}
		}
	}
	return t
}

func (d dice) value(t *types.Type) any {
	switch t.Kind {
	case types.KindBool:
		return d.oneIn(2)
	case types.KindChar:
		return uint16(pick(d, []rune("aAzZ09 ,.-_\t\u00e9\u00c9\u00df\u03a3\u0416\u4e2d\u00a0\u20ac")...))
	case types.KindFloat:
		return float32(d.double())
	case types.KindDouble:
		return d.double()
	case types.KindDecimal:
		if d.oneIn(5) {
			return value.DecimalFromBits(d.Uint32(), d.Uint32(), d.Uint32()>>d.IntN(32), d.oneIn(2), d.IntN(29))
		}
		return value.NewDecimal(d.integer(pick(d, 8, 16, 32, 64)), pick(d, 0, 1, 2, 2, 4, 9))
	case types.KindDateTime:
		const year, first = 315_569_520_000_000, 1
		ticks := pick(d, 1950*year+d.Int64N(100*year), 2015*year+d.Int64N(10*year), first+d.Int64N(9998*year))
		return value.DateTime(ticks - ticks%pick[int64](d, 1, 10_000, 10_000_000, 864_000_000_000))
	case types.KindGuid:
		return value.Guid(binary.BigEndian.AppendUint64(binary.BigEndian.AppendUint64(nil, d.Uint64()), d.Uint64()))
	case types.KindString:
		return d.text()
	}
	zeros := []any{int8(0), uint8(0), int16(0), uint16(0), int32(0), uint32(0), int64(0), uint64(0)}
	return reflect.ValueOf(d.integer(t.Bits())).Convert(reflect.TypeOf(zeros[t.Kind-types.KindSByte])).Interface()
}

func (d dice) integer(bits int) int64 {
	least := int64(-1) << (bits - 1)
	return pick(d, d.Int64N(4), d.Int64N(12), d.Int64N(200)-100, d.Int64N(200), int64(d.Uint64())>>(64-bits+d.IntN(bits)), pick(d, least, -least-1, -1, 0))
}

func (d dice) double() float64 {
	return pick(d, float64(d.integer(16)), float64(d.integer(16))/2, float64(d.integer(32))/1000, d.Float64(), d.NormFloat64()*100,
		d.NormFloat64()*math.Pow(10, float64(d.IntN(50)-25)), pick(d, 0, 1, -0.5, 2.675, 1e15, 1e300, value.NaN(), math.Inf(1), math.Inf(-1)))
}

func (d dice) text() string {
	switch d.IntN(6) {
	case 0:
		return d.oneOf("0|7|-12| 42 |+3|255|1,234|3.50|-0.125|1e3|.5|99999999999|(5)|$4.20|ff|true|False|")
	case 1:
		return d.oneOf("2020-02-29|3/4/2015 1:02:03 PM|2016-07-01T23:59:58Z|1999-12-31 08:00|May 5, 2001|2021-13-01|1.02:03:04|12:30")
	}
	var text strings.Builder
	for range d.IntN(6) {
		text.WriteString(d.oneOf("a|b|ab|A|B|The|cat| | |,|,|.|/|1|23|x=y|%20|&|<i>|\t|\u00e9|\u00c9|\u0416|\u4e2d|\U0001F600"))
	}
	return text.String()
}

// format makes a standard or custom format string for a type.
func (d dice) format(t *types.Type) string {
	standard, custom := "C|D|E|F|G|N|P|X|e|x|F0|F1|F3|N0|N2|D5|E2|G3|G10|P1|X4|C0", "0|0|#|#|00|.|,|%|;|-| |E+0|'x'|\\#"
	switch t.Kind {
	case types.KindDateTime, types.KindDateTimeOffset:
		standard = "d|D|f|F|g|G|m|o|r|s|t|T|u|y"
		custom = "yyyy|yy|MM|M|MMM|MMMM|dd|d|ddd|dddd|HH|h|mm|ss|fff|FF|tt|-|/|:| |.|'T'"
	case types.KindTimeSpan:
		standard, custom = "c|g|G", "d|hh|mm|ss|fff|\\:|\\."
	case types.KindGuid:
		return d.oneOf("N|D|B|P|X")
	case types.KindEnum:
		return d.oneOf("G|D|X")
	}
	if d.oneIn(2) {
		return d.oneOf(standard)
	}
	var format strings.Builder
	for range 2 + d.IntN(5) {
		format.WriteString(d.oneOf(custom))
	}
	return format.String()
}

// literal writes a value in C#.
func literal(t *types.Type, v any) string {
	switch v := v.(type) {
	case nil:
		return fmt.Sprintf("((%s)null)", t)
	case string:
		return quote(v)
	case bool:
		return strconv.FormatBool(v)
	case float32:
		return realLiteral(float64(v), "float", 32)
	case float64:
		return realLiteral(v, "double", 64)
	case value.Decimal:
		return "(" + v.String() + "m)"
	case value.DateTime:
		return fmt.Sprintf("new DateTime(%d)", v.Ticks())
	case value.Guid:
		return fmt.Sprintf(`new Guid("%x")`, v[:])
	}
	switch t.Kind {
	case types.KindChar:
		return fmt.Sprintf(`'\u%04x'`, v)
	case types.KindInt:
		return fmt.Sprintf("(%d)", v)
	}
	return fmt.Sprintf("((%s)(%d))", t.Plain(), v)
}

func realLiteral(v float64, name string, bits int) string {
	switch {
	case math.IsNaN(v):
		return name + ".NaN"
	case math.IsInf(v, 1):
		return name + ".PositiveInfinity"
	case math.IsInf(v, -1):
		return name + ".NegativeInfinity"
	}
	return "(" + strconv.FormatFloat(v, 'g', -1, bits) + name[:1] + ")"
}
