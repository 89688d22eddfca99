package value

import (
	"unicode/utf16"

	"github.com/usql/usql/lang/types"
)

// ReadAs converts bare text, such as a part of a path, as a field of a file is
// converted, but that a char is the character itself. The result is in the Go
// type that the kind names. No text converts to an array or a map. A date takes
// a missing year from now, as in ParseDateTime.
func ReadAs(kind types.Kind, s string, now DateTime) (any, bool) {
	switch kind {
	case types.KindString:
		return s, true
	case types.KindBool:
		return ReadBool(s)
	case types.KindSByte:
		return readNarrow[int8](s)
	case types.KindByte:
		return readNarrow[uint8](s)
	case types.KindShort:
		return readNarrow[int16](s)
	case types.KindUShort:
		return readNarrow[uint16](s)
	case types.KindInt:
		return readNarrow[int32](s)
	case types.KindUInt:
		return readNarrow[uint32](s)
	case types.KindLong:
		return ReadInt(s)
	case types.KindULong:
		return ReadUint(s)
	case types.KindFloat:
		return ReadFloat32(s)
	case types.KindDouble:
		return ReadFloat64(s)
	case types.KindDecimal:
		return ReadDecimal(s)
	case types.KindDateTime:
		return ReadDateTime(s, now)
	case types.KindGuid:
		return ReadGuid(s)
	case types.KindBytes:
		return ReadHex([]byte{}, s)
	case types.KindChar:
		if units := utf16.Encode([]rune(s)); len(units) == 1 {
			return units[0], true
		}
	}
	return nil, false
}

func readNarrow[T int8 | uint8 | int16 | uint16 | int32 | uint32](s string) (T, bool) {
	wide, ok := ReadInt(s)
	return T(wide), ok && int64(T(wide)) == wide
}
