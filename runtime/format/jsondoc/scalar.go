package jsondoc

import (
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/usql/usql/lang/types"
	"github.com/usql/usql/lang/value"
	"github.com/usql/usql/lang/value/wtf8"
	"github.com/usql/usql/runtime/vector"
)

type filler = func(d *Document, v *vector.Vector, first int, ids []ID) *Mismatch

func scalarFiller(kind types.Kind) filler {
	switch kind {
	case types.KindBool:
		return fillWith(toBool, Bool, isTrue)
	case types.KindSByte:
		return fillWith(toInteger[int8], Number, readInteger[int8])
	case types.KindByte:
		return fillWith(toInteger[uint8], Number, readInteger[uint8])
	case types.KindShort:
		return fillWith(toInteger[int16], Number, readInteger[int16])
	case types.KindUShort:
		return fillWith(toInteger[uint16], Number, readInteger[uint16])
	case types.KindInt:
		return fillWith(toInteger[int32], Number, readInteger[int32])
	case types.KindUInt:
		return fillWith(toInteger[uint32], Number, readInteger[uint32])
	case types.KindLong:
		return fillWith(toInteger[int64], Number, readInteger[int64])
	case types.KindULong:
		return fillWith(toInteger[uint64], Number, readInteger[uint64])
	case types.KindFloat:
		return fillWith(toFloat, Number, value.ReadFloat32)
	case types.KindDouble:
		return fillWith(toDouble, Number, value.ReadFloat64)
	case types.KindDecimal:
		return fillWith(toDecimal, Number, nil)
	case types.KindChar:
		return fillWith(toChar, String, nil)
	case types.KindDateTime:
		return fillWith(toDateTime, String, readDate)
	case types.KindGuid:
		return fillWith(toGuid, String, value.ParseGuid)
	}
	return nil
}

// fillWith converts any value. If there is a read, it is tried first on the text of the usual kind of value.
func fillWith[T any](convert func(*Document, ID) (T, bool), usual Kind, read func(string) (T, bool)) filler {
	var quote uint32
	if usual == String {
		quote = 1
	}
	return func(d *Document, v *vector.Vector, first int, ids []ID) *Mismatch {
		values, nullable := vector.Values[T](v)[first:], v.Type.CanBeNull()
		for i, id := range ids {
			var zero T
			var ok bool
			if id != None && read != nil {
				if n := &d.Nodes[id]; n.Kind == usual && n.spelling == verbatim {
					if values[i], ok = read(wtf8.View(d.Text[n.Start+quote : n.End-quote])); ok {
						continue
					}
				}
			}
			if values[i] = zero; id == None || d.Nodes[id].Kind == Null {
				if nullable {
					v.SetNull(int32(first + i))
				}
				ok = nullable || d.JsonNet
			} else if values[i], ok = convert(d, id); !ok && nullable && !d.JsonNet && d.Str(id) == "" {
				v.SetNull(int32(first + i)) // as an empty field of a text file
				ok = true
			}
			if !ok {
				return d.mismatch(i, id, v.Type)
			}
		}
		return nil
	}
}

func isTrue(word string) (b, ok bool) { return len(word) == len("true"), true }

func readDate(s string) (value.DateTime, bool) { return value.ReadDateTime(s, 0) }

type integer interface {
	int8 | uint8 | int16 | uint16 | int32 | uint32 | int64 | uint64
}

func readInteger[T integer](s string) (T, bool) {
	n, ok := value.ReadInt(s)
	return T(n), ok && int64(T(n)) == n && (T(n) < 0) == (n < 0)
}

// numeral returns the text to read a number from. To Json.NET, true is 1.
func (d *Document) numeral(id ID) string {
	s := d.Str(id)
	switch {
	case !d.JsonNet || d.Nodes[id].Kind != Bool:
		return s
	case s == "true":
		return "1"
	}
	return "0"
}

func toBool(d *Document, id ID) (b, ok bool) {
	if d.JsonNet && d.Nodes[id].Kind == Number {
		f, ok := toDouble(d, id)
		return f != 0, ok
	}
	return value.ReadBool(d.Str(id))
}

func toInteger[T integer](d *Document, id ID) (T, bool) {
	s := d.numeral(id)
	if n, ok := readInteger[T](s); ok {
		return n, true
	}
	if n, ok := value.ReadUint(s); ok {
		return T(n), uint64(T(n)) == n && T(n) >= 0
	}
	exact, ok := value.ReadDecimal(s)
	whole := exact.Round(0, value.ToEven)
	if !ok || d.Nodes[id].Kind != Number || !d.JsonNet && !isWhole(s) {
		return 0, false
	}
	if n, ok := whole.Uint64(); ok {
		return T(n), uint64(T(n)) == n && T(n) >= 0
	}
	n, ok := whole.Int64()
	return T(n), ok && int64(T(n)) == n && T(n) < 0
}

// isWhole looks at a number's own digits, since a decimal would round 1e-40 to 0.
func isWhole(number string) bool {
	digits, power, _ := strings.Cut(strings.ToLower(number), "e")
	units, fraction, _ := strings.Cut(digits, ".")
	exponent, _ := strconv.Atoi(power) // 0 if there is none, and the nearest int if it is too large
	significant := strings.TrimRight(units+fraction, "0")
	return strings.TrimPrefix(significant, "-") == "" || len(significant)-len(units) <= exponent
}

func toDouble(d *Document, id ID) (float64, bool) {
	if d.JsonNet && d.Nodes[id].Kind == String {
		f, err := value.ParseFloat64(d.Str(id), value.FloatStyle|value.AllowThousands, value.Invariant)
		return f, err == nil
	}
	return value.ReadFloat64(d.numeral(id))
}

func toFloat(d *Document, id ID) (float32, bool) {
	f, ok := toDouble(d, id)
	return float32(f), ok && math.IsInf(f, 0) == math.IsInf(float64(float32(f)), 0)
}

func toDecimal(d *Document, id ID) (value.Decimal, bool) {
	switch kind := d.Nodes[id].Kind; {
	case d.JsonNet && kind == String:
		n, err := value.ParseDecimal(d.Str(id), value.NumberStyle, value.Invariant)
		return n, err == nil
	case d.JsonNet && kind == Number && !isInteger(d.Raw(id)): // which Json.NET holds as a double
		f, ok := toDouble(d, id)
		n, err := value.DecimalFromFloat64(f)
		return n, ok && err == nil
	}
	return value.ReadDecimal(d.numeral(id))
}

func toChar(d *Document, id ID) (uint16, bool) {
	if kind := d.Nodes[id].Kind; kind != String {
		unit, ok := toInteger[uint16](d, id)
		return unit, ok && d.JsonNet && kind == Number
	}
	s := d.Str(id)
	unit, ok := wtf8.At(s, 0)
	return unit, ok && wtf8.Len(s) == 1
}

func toGuid(d *Document, id ID) (value.Guid, bool) {
	g, ok := value.ParseGuid(d.Str(id))
	return g, ok && d.Nodes[id].Kind == String
}

func toDateTime(d *Document, id ID) (value.DateTime, bool) {
	if d.Nodes[id].Kind != String {
		return 0, false
	}
	s := d.Str(id)
	if inside, ok := strings.CutPrefix(s, "/Date("); ok {
		return readMicrosoftDate(inside)
	}
	return value.ReadDateTime(s, d.Now)
}

// readMicrosoftDate reads the rest of /Date(1600000000000+0100)/, whose milliseconds are in UTC.
func readMicrosoftDate(s string) (value.DateTime, bool) {
	s, closed := strings.CutSuffix(s, ")/")
	if zone := strings.LastIndexAny(s, "+-"); zone > 0 {
		s = s[:zone]
	}
	milliseconds, ok := value.ReadInt(s)
	t := time.UnixMilli(milliseconds).UTC()
	if !closed || !ok || t.Year() < 1 || t.Year() > 9999 {
		return 0, false
	}
	return value.DateTimeFromTime(t), true
}
