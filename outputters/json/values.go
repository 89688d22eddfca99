package json

import (
	"encoding/base64"
	"slices"
	"strconv"

	"github.com/usql/usql/lang/types"
	"github.com/usql/usql/lang/value"
	"github.com/usql/usql/lang/value/wtf8"
	"github.com/usql/usql/runtime/format/jsondoc"
	"github.com/usql/usql/runtime/vector"
)

// writer appends a value that is not null.
type writer func(dst []byte, v *vector.Vector, row int32) []byte

// writerFor returns nil for a type that no column can have.
func (l layout) writerFor(t *types.Type) writer {
	switch t.Kind {
	case types.KindBool:
		return writing(strconv.AppendBool)
	case types.KindSByte:
		return writeInteger[int8]
	case types.KindByte:
		return writeInteger[uint8]
	case types.KindShort:
		return writeInteger[int16]
	case types.KindUShort:
		return writeInteger[uint16]
	case types.KindInt:
		return writeInteger[int32]
	case types.KindUInt:
		return writeInteger[uint32]
	case types.KindLong:
		return writeInteger[int64]
	case types.KindULong:
		return writing(value.AppendUint)
	case types.KindFloat:
		return writing(func(dst []byte, f float32) []byte { return jsondoc.AppendFloat(dst, float64(f), 32) })
	case types.KindDouble:
		return writing(func(dst []byte, f float64) []byte { return jsondoc.AppendFloat(dst, f, 64) })
	case types.KindDecimal:
		if l.jsonNet {
			return writing(func(dst []byte, d value.Decimal) []byte { return jsondoc.WithPoint(d.Append(dst), len(dst)) })
		}
		return writing(func(dst []byte, d value.Decimal) []byte { return d.Append(dst) })
	case types.KindChar:
		return writing(func(dst []byte, unit uint16) []byte { return jsondoc.AppendString(dst, wtf8.FromUnits([]uint16{unit})) })
	case types.KindDateTime:
		return writing(func(dst []byte, t value.DateTime) []byte {
			return append(jsondoc.AppendDateTime(append(dst, '"'), t), '"')
		})
	case types.KindGuid:
		return writing(func(dst []byte, g value.Guid) []byte { return append(g.Append(append(dst, '"')), '"') })
	case types.KindString:
		return func(dst []byte, v *vector.Vector, row int32) []byte { return jsondoc.AppendString(dst, v.Str(row)) }
	case types.KindBytes:
		return writeBase64
	case types.KindSqlArray:
		return writeList("[]", orNull(l.writerFor(t.Args[0])))
	case types.KindSqlMap:
		return writeList("{}", writeMember(l.writerFor(t.Args[0]), orNull(l.writerFor(t.Args[1]))))
	}
	return nil
}

func writing[T any](add func([]byte, T) []byte) writer {
	return func(dst []byte, v *vector.Vector, row int32) []byte { return add(dst, vector.Values[T](v)[row]) }
}

func writeInteger[T int8 | uint8 | int16 | uint16 | int32 | uint32 | int64](dst []byte, v *vector.Vector, row int32) []byte {
	return value.AppendInt(dst, int64(vector.Values[T](v)[row]))
}

func writeBase64(dst []byte, v *vector.Vector, row int32) []byte {
	span := v.Spans()[row]
	return append(base64.StdEncoding.AppendEncode(append(dst, '"'), v.Bytes[span.Offset:][:span.Len]), '"')
}

func orNull(write writer) writer {
	if write == nil {
		return nil
	}
	return func(dst []byte, v *vector.Vector, row int32) []byte {
		if v.IsNull(row) {
			return append(dst, "null"...)
		}
		return write(dst, v, row)
	}
}

func writeList(brackets string, element writer) writer {
	if element == nil {
		return nil
	}
	return func(dst []byte, v *vector.Vector, row int32) []byte {
		dst = append(dst, brackets[0])
		span := v.Spans()[row]
		for i := range span.Len {
			if i > 0 {
				dst = append(dst, ',')
			}
			dst = element(dst, v.Children[0], int32(span.Offset+i))
		}
		return append(dst, brackets[1])
	}
}

// writeMember writes a map's entry. A key that is a number or a bool gets quotes.
func writeMember(key, element writer) writer {
	if key == nil || element == nil {
		return nil
	}
	return func(dst []byte, pairs *vector.Vector, row int32) []byte {
		start := len(dst)
		if dst = key(dst, pairs.Children[0], row); dst[start] != '"' {
			dst = append(slices.Insert(dst, start, '"'), '"')
		}
		return element(append(dst, ':'), pairs.Children[1], row)
	}
}
