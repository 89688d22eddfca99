package text

import (
	"encoding/binary"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/usql/usql/lang/types"
	"github.com/usql/usql/lang/value"
	"github.com/usql/usql/runtime/vector"
)

// fieldSet is one column's fields in a batch, without quotes or escapes.
type fieldSet struct {
	text  []byte
	spans []vector.Span
	// unparsed are the rows that are empty or that the parser cannot convert.
	unparsed  []int32
	numbers   []shortNumber  // scratch, as long as spans
	respelled *fieldSet      // scratch for a decimal comma
	now       value.DateTime // for what a date leaves out
}

// parser converts fields to the rows of v.
type parser func(f *fieldSet, v *vector.Vector)

func parserFor(kind types.Kind, charAsText bool) parser {
	switch kind {
	case types.KindBool:
		return parseBools
	case types.KindSByte:
		return parseIntegers[int8]
	case types.KindByte:
		return parseIntegers[uint8]
	case types.KindShort:
		return parseIntegers[int16]
	case types.KindUShort:
		return parseIntegers[uint16]
	case types.KindInt:
		return parseIntegers[int32]
	case types.KindUInt:
		return parseIntegers[uint32]
	case types.KindLong:
		return parseIntegers[int64]
	case types.KindULong:
		return parseEach(value.ReadUint)
	case types.KindFloat:
		return parseFloats(value.ReadFloat32)
	case types.KindDouble:
		return parseFloats(value.ReadFloat64)
	case types.KindDecimal:
		return parseDecimals
	case types.KindChar:
		if charAsText {
			return parseEach(readCharacter)
		}
		return parseIntegers[uint16]
	case types.KindDateTime:
		return parseAnyDates
	case types.KindGuid:
		return parseEach(value.ReadGuid)
	case types.KindBytes:
		return parseHex
	}
	return nil
}

func parseEach[T any](read func(string) (T, bool)) parser {
	return func(f *fieldSet, v *vector.Vector) {
		text, values := f.text, vector.Values[T](v)[:len(f.spans)]
		for i, span := range f.spans {
			ok := span.Len > 0
			if ok {
				values[i], ok = read(span.In(text))
			}
			if !ok {
				f.unparsed = append(f.unparsed, int32(i))
			}
		}
	}
}

func parseDates(read func(s string, now value.DateTime) (value.DateTime, bool)) parser {
	return func(f *fieldSet, v *vector.Vector) {
		text, now, values := f.text, f.now, vector.Values[value.DateTime](v)[:len(f.spans)]
		for i, span := range f.spans {
			ok := span.Len > 0
			if ok {
				values[i], ok = read(span.In(text), now)
			}
			if !ok {
				f.unparsed = append(f.unparsed, int32(i))
			}
		}
	}
}

// notPlainDate is no date.
const notPlainDate = ^value.DateTime(0)

func parseAnyDates(f *fieldSet, v *vector.Vector) {
	values := vector.Values[value.DateTime](v)[:len(f.spans)]
	done := scanDates(values, f.text, f.spans)
	for i, date := range values {
		if date != notPlainDate && i < done {
			continue
		}
		ok := f.spans[i].Len > 0
		if values[i] = 0; ok {
			values[i], ok = value.ReadDateTime(f.spans[i].In(f.text), f.now)
		}
		if !ok {
			f.unparsed = append(f.unparsed, int32(i))
		}
	}
}

// parseBools has no branch on which of the two a field is, since that cannot be predicted.
func parseBools(f *fieldSet, v *vector.Vector) {
	const lower = 0x2020202020202020
	words := [2]uint64{0x65757274 << 32, 0x65736c6166 << 24} // true and false, as the last bytes of a word
	values := vector.Values[bool](v)[:len(f.spans)]
	for i, span := range f.spans {
		word := (binary.LittleEndian.Uint64(f.text[span.Offset:]) | lower) << (-8 * int(span.Len) & 63)
		if values[i] = span.Len == 4; word != words[span.Len&1] || span.Len-4 > 1 {
			values[i] = parseOne(f, i, value.ReadBool)
		}
	}
}

// parseOne converts a field that a faster loop has left.
func parseOne[T any](f *fieldSet, i int, read func(string) (T, bool)) (x T) {
	ok := f.spans[i].Len > 0
	if ok {
		x, ok = read(f.spans[i].In(f.text))
	}
	if !ok {
		f.unparsed = append(f.unparsed, int32(i))
	}
	return x
}

func readCharacter(s string) (uint16, bool) {
	r, size := utf8.DecodeRuneInString(s)
	return uint16(r), size == len(s) && utf16.RuneLen(r) == 1
}

func parseHex(f *fieldSet, v *vector.Vector) {
	spans := v.Spans()
	for i, span := range f.spans {
		start := len(v.Bytes)
		v.Bytes, _ = value.ReadHex(v.Bytes, span.In(f.text))
		if spans[i] = spanFrom(start, v.Bytes); spans[i].Len == 0 {
			f.unparsed = append(f.unparsed, int32(i))
		}
	}
}

// spanFrom returns the span of what has been appended to b since its length was start.
func spanFrom(start int, b []byte) vector.Span {
	return vector.Span{Offset: uint32(start), Len: uint32(len(b) - start)}
}
