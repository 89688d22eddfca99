package text

import (
	"unicode/utf16"
	"unicode/utf8"

	"github.com/usql/usql/lang/types"
	"github.com/usql/usql/lang/value"
	"github.com/usql/usql/runtime/vector"
)

// parser converts fields of text to the rows of v, and appends to unparsed
// the rows that are empty or that it cannot convert.
type parser func(text []byte, fields []vector.Span, v *vector.Vector, unparsed []int32) []int32

func parserFor(kind types.Kind, charAsText bool) parser {
	switch kind {
	case types.KindBool:
		return parseEach(value.ReadBool)
	case types.KindSByte:
		return parseEach(readInteger[int8])
	case types.KindByte:
		return parseEach(readInteger[uint8])
	case types.KindShort:
		return parseEach(readInteger[int16])
	case types.KindUShort:
		return parseEach(readInteger[uint16])
	case types.KindInt:
		return parseEach(readInteger[int32])
	case types.KindUInt:
		return parseEach(readInteger[uint32])
	case types.KindLong:
		return parseEach(value.ReadInt)
	case types.KindULong:
		return parseEach(value.ReadUint)
	case types.KindFloat:
		return parseEach(value.ReadFloat32)
	case types.KindDouble:
		return parseEach(value.ReadFloat64)
	case types.KindDecimal:
		return parseEach(value.ReadDecimal)
	case types.KindChar:
		if charAsText {
			return parseEach(readCharacter)
		}
		return parseEach(readInteger[uint16])
	case types.KindDateTime:
		return parseEach(value.ReadDateTime)
	case types.KindGuid:
		return parseEach(value.ReadGuid)
	case types.KindBytes:
		return parseHex
	}
	return nil
}

func parseEach[T any](read func(string) (T, bool)) parser {
	return func(text []byte, fields []vector.Span, v *vector.Vector, unparsed []int32) []int32 {
		values := vector.Values[T](v)[:len(fields)]
		for i, field := range fields {
			ok := field.Len > 0
			if ok {
				values[i], ok = read(field.In(text))
			}
			if !ok {
				unparsed = append(unparsed, int32(i))
			}
		}
		return unparsed
	}
}

func readInteger[T int8 | uint8 | int16 | uint16 | int32 | uint32](s string) (T, bool) {
	n, ok := value.ReadInt(s)
	return T(n), ok && int64(T(n)) == n
}

func readCharacter(s string) (uint16, bool) {
	r, size := utf8.DecodeRuneInString(s)
	return uint16(r), size == len(s) && utf16.RuneLen(r) == 1
}

func parseHex(text []byte, fields []vector.Span, v *vector.Vector, unparsed []int32) []int32 {
	spans := v.Spans()
	for i, field := range fields {
		start := len(v.Bytes)
		v.Bytes, _ = value.ReadHex(v.Bytes, field.In(text))
		spans[i] = vector.Span{Offset: uint32(start), Len: uint32(len(v.Bytes) - start)}
		if spans[i].Len == 0 {
			unparsed = append(unparsed, int32(i))
		}
	}
	return unparsed
}
