package vector

import (
	"encoding/binary"
	"slices"
	"unsafe"
)

// Encoded is a sequence of byte strings, one for each row, end to end.
type Encoded struct {
	Bytes []byte
	Ends  []uint32

	cursors []uint32
}

// Slack is the room that Encoded.Bytes keeps past its length, for wide loads and stores.
const Slack = 16

// Len returns the number of rows.
func (e *Encoded) Len() int { return len(e.Ends) }

// Reset drops the rows, and keeps the memory.
func (e *Encoded) Reset() { e.Bytes, e.Ends = e.Bytes[:0], e.Ends[:0] }

// Start returns the offset of a row in Bytes.
func (e *Encoded) Start(row int) uint32 {
	if row == 0 {
		return 0
	}
	return e.Ends[row-1]
}

// Row returns one row's bytes.
func (e *Encoded) Row(row int) []byte { return e.Bytes[e.Start(row):e.Ends[row]] }

// Add appends one row.
func (e *Encoded) Add(row []byte) {
	e.Bytes = append(e.Bytes, row...)
	e.Ends = append(e.Ends, uint32(len(e.Bytes)))
}

// Memory returns the bytes that e keeps allocated.
func (e *Encoded) Memory() int64 { return int64(cap(e.Bytes) + 4*cap(e.Ends)) }

// Sizes returns n zeros, to which the caller adds the sizes of n new rows before it calls Extend.
func (e *Encoded) Sizes(n int) []uint32 {
	e.cursors = slices.Grow(e.cursors[:0], n)[:n]
	clear(e.cursors)
	return e.cursors
}

// Extend adds undefined rows of the given sizes, and replaces each size by the row's offset.
func (e *Encoded) Extend(sizes []uint32) {
	end := uint32(len(e.Bytes))
	first := len(e.Ends)
	e.Ends = slices.Grow(e.Ends, len(sizes))[:first+len(sizes)]
	ends := e.Ends[first:]
	for i, size := range sizes {
		sizes[i] = end
		end += size
		ends[i] = end
	}
	e.Bytes = grow(e.Bytes, int(end)-len(e.Bytes)+Slack)[:end]
}

// Encode appends some rows of columns, in the one form that rows take outside
// vectors. Each value starts with a tag: null, a short length, or long, which
// a 4-byte length follows. A Fixed value has its bytes even when null.
func (e *Encoded) Encode(columns []*Vector, rows []int32) {
	cursors := e.Sizes(len(rows))
	for _, column := range columns {
		column.addSizes(rows, cursors)
	}
	e.Extend(cursors)
	for _, column := range columns {
		column.encode(e.Bytes, rows, cursors)
	}
}

// Decode makes b the rows that Encode wrote. Its text is a view of e.Bytes.
func (e *Encoded) Decode(b *Batch) {
	b.Reset(e.Len())
	b.cursors = append(append(b.cursors[:0], 0), e.Ends...)
	cursors := b.cursors[:e.Len()]
	for _, column := range b.Columns {
		column.decode(0, e.Bytes, cursors)
	}
}

const (
	tagLong = 254
	tagNull = 255
)

func headerSize(length uint32) uint32 {
	if length < tagLong {
		return 1
	}
	return 5
}

func putHeader(dst []byte, at, length uint32) uint32 {
	if length < tagLong {
		dst[at] = byte(length)
		return at + 1
	}
	dst[at] = tagLong
	binary.LittleEndian.PutUint32(dst[at+1:], length)
	return at + 5
}

func (v *Vector) addSizes(rows []int32, sizes []uint32) {
	if v.layout == Fixed {
		for i := range sizes {
			sizes[i] += uint32(1 + v.width)
		}
		return
	}
	for i, row := range rows {
		switch {
		case v.IsNull(row):
			sizes[i]++
		case v.layout == Text:
			length := v.Spans()[row].Len
			sizes[i] += headerSize(length) + length
		default:
			sizes[i] += headerSize(v.parts(row, func(child *Vector, row []int32) { child.addSizes(row, sizes[i:i+1]) }))
		}
	}
}

// parts visits each element of a list or field of a record, and returns their number.
func (v *Vector) parts(row int32, visit func(child *Vector, row []int32)) uint32 {
	if v.layout == Record {
		for _, child := range v.Children {
			visit(child, All(int(row) + 1)[row:])
		}
		return uint32(len(v.Children))
	}
	span := v.Spans()[row]
	for elements := All(int(span.Offset + span.Len))[span.Offset:]; len(elements) > 0; elements = elements[1:] {
		visit(v.Children[0], elements[:1])
	}
	return span.Len
}

func (v *Vector) encode(dst []byte, rows []int32, at []uint32) {
	if v.layout == Fixed {
		byWidth(v.width).encode(v, dst, rows, at)
		return
	}
	for i, row := range rows {
		switch {
		case v.IsNull(row):
			dst[at[i]] = tagNull
			at[i]++
		case v.layout == Text:
			span := v.Spans()[row]
			start := putHeader(dst, at[i], span.Len)
			copy(dst[start:], v.Bytes[span.Offset:][:span.Len])
			at[i] = start + span.Len
		default:
			at[i] = putHeader(dst, at[i], v.parts(row, func(*Vector, []int32) {}))
			v.parts(row, func(child *Vector, row []int32) { child.encode(dst, row, at[i:i+1]) })
		}
	}
}

// decode sets the rows from first on, one for each cursor.
func (v *Vector) decode(first int, src []byte, at []uint32) {
	switch v.layout {
	case Fixed:
		byWidth(v.width).decode(v, first, src, at)
		return
	case Text:
		v.ShareBytes(src)
	}
	for i, start := range at {
		row, length := first+i, uint32(src[start])
		at[i]++
		switch length {
		case tagNull:
			v.SetNull(int32(row))
			continue
		case tagLong:
			length = binary.LittleEndian.Uint32(src[at[i]:])
			at[i] += 4
		}
		switch v.layout {
		case Text:
			v.Spans()[row] = Span{at[i], length}
			at[i] += length
		case List:
			element := v.Children[0].Grow(int(length))
			v.Spans()[row] = Span{uint32(element), length}
			for j := range int(length) {
				v.Children[0].decode(element+j, src, at[i:i+1])
			}
		default:
			for _, child := range v.Children {
				child.decode(row, src, at[i:i+1])
			}
		}
	}
}

// fixed has the loops that treat values as mere bytes, for a T of their width.
type fixed[T any] struct{}

type fixedLoops interface {
	copy(v *Vector, to []int32, base int, src *Vector, from []int32)
	touch(v *Vector, rows []int32)
	encode(v *Vector, dst []byte, rows []int32, at []uint32)
	decode(v *Vector, first int, src []byte, at []uint32)
}

func byWidth(width int) fixedLoops {
	switch width {
	case 1:
		return fixed[[1]byte]{}
	case 2:
		return fixed[[2]byte]{}
	case 4:
		return fixed[[4]byte]{}
	case 8:
		return fixed[[8]byte]{}
	default:
		return fixed[[16]byte]{}
	}
}

func (fixed[T]) copy(v *Vector, to []int32, base int, src *Vector, from []int32) {
	move(Values[T](v)[base:], to, Values[T](src), from)
}

// field returns the value after the tag at src[at].
func field[T any](src []byte, at uint32) *T {
	var zero T
	_ = src[at+uint32(unsafe.Sizeof(zero))]
	return (*T)(unsafe.Pointer(&src[at+1]))
}

func (fixed[T]) encode(v *Vector, dst []byte, rows []int32, at []uint32) {
	values, size := Values[T](v), uint32(1+v.width)
	at = at[:len(rows)]
	for i, row := range rows {
		tag := byte(0)
		if v.IsNull(row) {
			tag = tagNull
		}
		dst[at[i]] = tag
		*field[T](dst, at[i]) = values[row]
		at[i] += size
	}
}

func (fixed[T]) decode(v *Vector, first int, src []byte, at []uint32) {
	values, size := Values[T](v)[first:][:len(at)], uint32(1+v.width)
	for i, start := range at {
		if src[start] == tagNull {
			v.SetNull(int32(first + i))
		}
		values[i] = *field[T](src, start)
		at[i] += size
	}
}
