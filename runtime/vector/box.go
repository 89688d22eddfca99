package vector

import (
	"strings"
	"unsafe"

	"github.com/usql/usql/lang/types"
	"github.com/usql/usql/lang/value"
)

// Get returns a copy of one row, in the Go type that its types.Kind names, or
// nil. It allocates, so it is for constants and simple formats, not hot paths.
func (v *Vector) Get(row int32) any {
	if v.IsNull(row) {
		return nil
	}
	switch v.layout {
	case Fixed:
		return boxes[v.Type.Kind].get(v, row)
	case Text:
		if v.Type.Kind == types.KindBytes {
			return []byte(v.Str(row))
		}
		return strings.Clone(v.Str(row))
	case List:
		span := v.Spans()[row]
		elements := make([]any, span.Len)
		for i := range elements {
			elements[i] = v.Children[0].Get(int32(span.Offset) + int32(i))
		}
		return elements
	case Record:
		fields := make([]any, len(v.Children))
		for i, child := range v.Children {
			fields[i] = child.Get(row)
		}
		return fields
	default:
		return v.Objects[row]
	}
}

// Set sets one row to a value of the kind that Get returns.
func (v *Vector) Set(row int32, x any) {
	if x == nil {
		v.SetNull(row)
		return
	}
	if v.Nulls != nil {
		v.Nulls[row] = false
	}
	v.ASCII = false
	switch v.layout {
	case Fixed:
		boxes[v.Type.Kind].set(v, row, x)
	case Text:
		if bytes, ok := x.([]byte); ok {
			x = string(bytes)
		}
		v.SetStr(row, x.(string))
	case List:
		elements := x.([]any)
		first := v.Children[0].Grow(len(elements))
		v.Spans()[row] = Span{uint32(first), uint32(len(elements))}
		for i, element := range elements {
			v.Children[0].Set(int32(first+i), element)
		}
	case Record:
		for i, field := range x.([]any) {
			v.Children[i].Set(row, field)
		}
	case Boxed:
		v.Objects[row] = x
	}
}

// SetConstant makes v a constant vector of n copies of a value of the kind that Get returns.
func (v *Vector) SetConstant(n int, x any) {
	v.Reset(max(n, 1))
	v.Set(0, x)
	v.repeatFirst()
	if text, ok := x.(string); ok {
		v.ASCII = !strings.ContainsFunc(text, func(r rune) bool { return r > 127 })
	}
}

// raw returns the bytes of the values or spans.
func (v *Vector) raw() []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(v.data))), v.n*v.width)
}

type boxer interface {
	get(v *Vector, row int32) any
	set(v *Vector, row int32, x any)
}

type box[T any] struct{}

func (box[T]) get(v *Vector, row int32) any    { return Values[T](v)[row] }
func (box[T]) set(v *Vector, row int32, x any) { Values[T](v)[row] = x.(T) }

var boxes = [...]boxer{
	types.KindBool:           box[bool]{},
	types.KindSByte:          box[int8]{},
	types.KindByte:           box[uint8]{},
	types.KindShort:          box[int16]{},
	types.KindUShort:         box[uint16]{},
	types.KindInt:            box[int32]{},
	types.KindUInt:           box[uint32]{},
	types.KindLong:           box[int64]{},
	types.KindULong:          box[uint64]{},
	types.KindFloat:          box[float32]{},
	types.KindDouble:         box[float64]{},
	types.KindDecimal:        box[value.Decimal]{},
	types.KindChar:           box[uint16]{},
	types.KindDateTime:       box[value.DateTime]{},
	types.KindGuid:           box[value.Guid]{},
	types.KindTimeSpan:       box[value.TimeSpan]{},
	types.KindDateTimeOffset: box[value.DateTimeOffset]{},
	types.KindEnum:           box[int32]{},
}
