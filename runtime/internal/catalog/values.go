package catalog

import (
	"fmt"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/usql/usql/lang/types"
	"github.com/usql/usql/lang/value"
)

// id is a Guid that JSON has as text.
type id value.Guid

func (i id) String() string { return value.Guid(i).String() }

func (i id) MarshalText() ([]byte, error) { return value.Guid(i).Append(nil), nil }

func (i *id) UnmarshalText(text []byte) error {
	guid, ok := value.ParseGuid(string(text))
	*i = id(guid)
	return expect(ok, string(text), "an id")
}

func expect(ok bool, text, what string) error {
	if ok {
		return nil
	}
	return fmt.Errorf("%q is not %s", text, what)
}

var scalars = []*types.Type{
	types.Bool, types.SByte, types.Byte, types.Short, types.UShort, types.Int, types.UInt, types.Long, types.ULong,
	types.Float, types.Double, types.Decimal, types.Char, types.DateTime, types.Guid, types.String, types.Bytes,
}

// ParseType undoes SpellType, or returns nil.
func ParseType(text string) *types.Type {
	const deepest = 1000
	if strings.Count(text, "<") > deepest {
		return nil
	}
	name, arguments, _ := strings.Cut(strings.TrimSuffix(text, ">"), "<")
	switch name {
	case "SQL.ARRAY":
		if element := ParseType(arguments); element != nil {
			return types.SqlArray(element)
		}
	case "SQL.MAP":
		first, second, _ := strings.Cut(arguments, ",") // a key is a scalar
		if key, item := ParseType(first), ParseType(second); key != nil && item != nil {
			return types.SqlMap(key, item)
		}
	}
	for _, t := range scalars {
		switch text {
		case t.String():
			return t
		case t.OrNull().String():
			return t.OrNull()
		}
	}
	return nil
}

const dateLayout = "2006-01-02T15:04:05.0000000"

// kindMarks end a DateTime, by its kind: unspecified, UTC and local.
var kindMarks = [...]string{"", "Z", "L"}

// spellValue spells a scalar exactly. Null is nil.
func spellValue(v any) *string {
	switch v := v.(type) {
	case nil:
		return nil
	case string:
		return new(url.PathEscape(v)) // JSON cannot hold half of a surrogate pair
	case value.DateTime:
		return new(v.Time().Format(dateLayout) + kindMarks[v.Kind()])
	}
	return new(fmt.Sprint(v))
}

// parseValue undoes spellValue.
func parseValue(t *types.Type, spelled *string) (any, error) {
	if spelled == nil {
		return nil, expect(t.CanBeNull(), "null", "a "+t.String())
	}
	v, ok := parseScalar(t.Kind, *spelled)
	return v, expect(ok, *spelled, "a "+t.String())
}

func parseScalar(kind types.Kind, text string) (any, bool) {
	switch kind {
	case types.KindBool:
		return text == "true", text == "true" || text == "false"
	case types.KindSByte:
		return parseInteger[int8](text)
	case types.KindByte:
		return parseInteger[uint8](text)
	case types.KindShort:
		return parseInteger[int16](text)
	case types.KindUShort, types.KindChar:
		return parseInteger[uint16](text)
	case types.KindInt:
		return parseInteger[int32](text)
	case types.KindUInt:
		return parseInteger[uint32](text)
	case types.KindLong:
		return parseInteger[int64](text)
	case types.KindULong:
		n, err := strconv.ParseUint(text, 10, 64)
		return n, err == nil
	case types.KindFloat:
		f, err := strconv.ParseFloat(text, 32)
		return float32(f), err == nil
	case types.KindDouble:
		f, err := strconv.ParseFloat(text, 64)
		return f, err == nil
	case types.KindDecimal:
		return value.ReadDecimal(text)
	case types.KindGuid:
		return value.ParseGuid(text)
	case types.KindString:
		s, err := url.PathUnescape(text)
		return s, err == nil
	case types.KindDateTime:
		return parseDateTime(text)
	}
	return nil, false
}

func parseInteger[T int8 | uint8 | int16 | uint16 | int32 | uint32 | int64](text string) (any, bool) {
	n, err := strconv.ParseInt(text, 10, 64)
	return T(n), err == nil && int64(T(n)) == n
}

func parseDateTime(text string) (any, bool) {
	for kind, mark := range kindMarks {
		if t, err := time.Parse(dateLayout, strings.TrimSuffix(text, mark)); err == nil && t.Year() > 0 {
			return value.DateTimeFromTime(t).WithKind(value.DateTimeKind(kind)), true
		}
	}
	return nil, false
}
