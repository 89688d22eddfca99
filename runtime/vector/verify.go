package vector

import (
	"encoding/binary"

	"github.com/usql/usql/lang/types"
	"github.com/usql/usql/lang/value"
)

// Fits reports whether Encode could have written e from b's columns. Decode
// trusts its bytes, so those that were stored are checked first.
func (e *Encoded) Fits(b *Batch) bool {
	start := uint32(0)
	for _, end := range e.Ends {
		if end < start || int64(end) > int64(len(e.Bytes)) {
			return false
		}
		r := columnReader{rest: e.Bytes[start:end]}
		for _, column := range b.Columns {
			r.skipEncoded(column)
		}
		if start = end; r.failed || len(r.rest) > 0 {
			return false
		}
	}
	return true
}

// skipEncoded steps over one value of v's type.
func (r *columnReader) skipEncoded(v *Vector) {
	head := r.take(1)
	if r.failed {
		return
	}
	length := int(head[0])
	if v.layout == Fixed {
		bytes := r.take(v.width)
		r.failed = r.failed || length != tagNull && !inRange(v.Type.Kind, bytes)
		return
	}
	switch length {
	case tagNull:
		return
	case tagLong:
		if long := r.take(4); !r.failed {
			length = int(binary.LittleEndian.Uint32(long))
		}
	}
	switch v.layout {
	case Text:
		r.take(length)
	case List:
		for ; length > 0 && !r.failed; length-- {
			r.skipEncoded(v.Children[0])
		}
	default:
		for _, child := range v.Children {
			r.skipEncoded(child)
		}
	}
}

// inRange refuses the bytes that would index past the end of a table.
func inRange(kind types.Kind, bytes []byte) bool {
	switch kind {
	case types.KindBool:
		return bytes[0] <= 1
	case types.KindDecimal:
		return bytes[8] <= value.MaxDecimalScale
	case types.KindDateTime:
		t := value.DateTime(binary.LittleEndian.Uint64(bytes))
		return t.Ticks() <= value.MaxTicks && t.Kind() <= value.Local
	}
	return true
}
