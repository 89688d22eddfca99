package database

import (
	"math"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/usql/usql/lang/types"
	"github.com/usql/usql/lang/value"
	"github.com/usql/usql/lang/value/wtf8"
	"github.com/usql/usql/runtime/vector"
)

// decode sets a row of v from a cursor's cell, and reports whether v's type holds that exactly.
// A vector of text already shares the bytes.
func decode(v *vector.Vector, row int32, from *form, cell vector.Span, bytes []byte) (ok bool) {
	s := cell.In(bytes)
	switch v.Type.Kind {
	case types.KindString, types.KindBytes:
		v.Spans()[row] = cell
		return v.Type.Kind == types.KindBytes || utf8.ValidString(s)
	case types.KindBool:
		if vector.Values[bool](v)[row], ok = s == "1", s == "0" || s == "1"; !ok {
			vector.Values[bool](v)[row], ok = value.ReadBool(s)
		}
	case types.KindSByte:
		return decodeInteger[int8](v, row, s)
	case types.KindByte:
		return decodeInteger[uint8](v, row, s)
	case types.KindShort:
		return decodeInteger[int16](v, row, s)
	case types.KindUShort:
		return decodeInteger[uint16](v, row, s)
	case types.KindInt:
		return decodeInteger[int32](v, row, s)
	case types.KindUInt:
		return decodeInteger[uint32](v, row, s)
	case types.KindLong:
		return decodeInteger[int64](v, row, s)
	case types.KindULong:
		d, whole := parseWhole(s)
		vector.Values[uint64](v)[row], ok = d.Uint64()
		return ok && whole
	case types.KindFloat:
		f, exact := parseFloat(s, 32)
		vector.Values[float32](v)[row], ok = float32(f), exact
	case types.KindDouble:
		vector.Values[float64](v)[row], ok = decodeDouble(s, from)
	case types.KindDecimal:
		vector.Values[value.Decimal](v)[row], ok = decodeDecimal(s, from)
	case types.KindChar:
		r, size := utf8.DecodeRuneInString(s)
		vector.Values[uint16](v)[row], ok = uint16(r), size == len(s) && size > 0 && r <= math.MaxUint16 && utf8.ValidString(s)
	case types.KindDateTime:
		vector.Values[value.DateTime](v)[row], ok = parseTime(s, from.zoned)
	case types.KindGuid:
		vector.Values[value.Guid](v)[row], ok = value.ReadGuid(s)
	}
	return ok
}

func decodeInteger[T int8 | uint8 | int16 | uint16 | int32 | uint32 | int64](v *vector.Vector, row int32, s string) bool {
	n, ok := value.ReadInt(s)
	if !ok {
		d, whole := parseWhole(s)
		n, ok = d.Int64()
		ok = ok && whole
	}
	vector.Values[T](v)[row] = T(n)
	return ok && int64(T(n)) == n
}

func parseWhole(s string) (value.Decimal, bool) {
	d, ok := parseDecimal(s)
	return d, ok && d.Normalize().Scale() == 0
}

func decodeDouble(s string, from *form) (float64, bool) {
	if from.class != classFloat {
		return parseFloat(s, 64)
	}
	f, err := strconv.ParseFloat(s, 64)
	return f, err == nil
}

// wideScale is the least scale of a column that is meant for any decimal, so that its last zeros say nothing.
const wideScale = 18

func decodeDecimal(s string, from *form) (value.Decimal, bool) {
	if from.scale >= wideScale && strings.Contains(s, ".") {
		s = strings.TrimSuffix(strings.TrimRight(s, "0"), ".")
	}
	return parseDecimal(s)
}

// parseDecimal reports whether the result has all the digits of s.
func parseDecimal(s string) (value.Decimal, bool) {
	d, ok := value.ReadDecimal(s)
	if !ok || len(s) <= value.MaxDecimalScale && !strings.ContainsAny(s, "eE") {
		return d, ok
	}
	var buffer [32]byte
	return d, sameDigits(s, wtf8.View(d.Append(buffer[:0])))
}

// parseFloat reports whether the result's shortest digits are those of s, or it is a float that equals the double whose are.
func parseFloat(s string, bits int) (float64, bool) {
	f, err := strconv.ParseFloat(s, bits)
	if err != nil || math.IsNaN(f) || math.IsInf(f, 0) {
		return f, err == nil
	}
	var buffer [32]byte
	return f, sameDigits(s, wtf8.View(strconv.AppendFloat(buffer[:0], f, 'e', -1, bits))) ||
		bits == 32 && sameDigits(s, wtf8.View(strconv.AppendFloat(buffer[:0], f, 'e', -1, 64)))
}

// sameDigits reports whether two numbers that are nearly equal are equal.
func sameDigits(a, b string) bool {
	for a, b = significant(a), significant(b); a != "" && b != "" && a[0] == b[0]; {
		a, b = strings.TrimPrefix(a[1:], "."), strings.TrimPrefix(b[1:], ".")
	}
	return a == "" && b == ""
}

func significant(number string) string {
	if exponent := strings.IndexAny(number, "eE"); exponent >= 0 {
		number = number[:exponent]
	}
	return strings.Trim(number, "+-0. ")
}

// parseTime reads only ISO 8601 and SQL's form of it, in which no date is ambiguous.
func parseTime(s string, zoned bool) (value.DateTime, bool) {
	const date, ticks = len("2006-01-02"), 7
	if zoned {
		s = strings.TrimSuffix(s, "+00")
	}
	_, fraction, _ := strings.Cut(s, ".")
	fraction = fraction[:len(fraction)-len(strings.TrimLeft(fraction, "0123456789"))]
	if len(s) < date || s[4] != '-' || s[7] != '-' || strings.HasSuffix(s, "BC") || len(strings.TrimRight(fraction, "0")) > ticks {
		return 0, false
	}
	t, ok := value.ReadDateTime(s, 0)
	if zoned {
		t = t.WithKind(value.UTC)
	}
	return t, ok
}
