// Package vector holds rows as batches of flat, typed columns.
//
// A vector's rows are addressed by index, and work is done on a selection: an
// ascending []int32 of the rows that count. The value of a row that is null
// or outside the selection is undefined, and its span must not be followed.
package vector

import (
	"slices"
	"unsafe"

	"github.com/usql/usql/lang/types"
	"github.com/usql/usql/runtime/internal/pages"
)

// Layout is how a type's values lie in a vector.
type Layout uint8

// The layouts.
const (
	Fixed  Layout = iota // Values, in the Go type that the types.Kind names
	Text                 // string and byte[]: Spans of Bytes
	List                 // arrays and maps: Spans of the rows of Children[0]
	Record               // one of Children for each field, row for row
	Boxed                // Objects; never a column of a rowset
)

// LayoutOf returns a type's layout, and the size of a row's value or span.
func LayoutOf(t *types.Type) (layout Layout, width int) {
	switch t.Kind {
	case types.KindBool, types.KindSByte, types.KindByte:
		return Fixed, 1
	case types.KindShort, types.KindUShort, types.KindChar:
		return Fixed, 2
	case types.KindInt, types.KindUInt, types.KindFloat, types.KindEnum:
		return Fixed, 4
	case types.KindLong, types.KindULong, types.KindDouble, types.KindDateTime, types.KindTimeSpan:
		return Fixed, 8
	case types.KindDecimal, types.KindGuid, types.KindDateTimeOffset:
		return Fixed, 16
	case types.KindString, types.KindBytes:
		return Text, 8
	case types.KindSqlArray, types.KindSqlMap, types.KindArray:
		return List, 8
	case types.KindRecord:
		return Record, 0
	default:
		return Boxed, 0
	}
}

// Span is a run of a vector's Bytes, or of its child's rows. Spans may overlap,
// lie in any order and leave gaps.
type Span struct{ Offset, Len uint32 }

// Vector is a column of values. Make one with New, and reuse it with Reset.
type Vector struct {
	// Type may differ from the plan's in being nullable; Nulls has the truth.
	Type *types.Type
	// Nulls marks the null rows. It is nil, or has Len entries.
	Nulls []bool
	// Constant promises that every row has the same value. Each row is set all
	// the same, so code that ignores this is still right.
	Constant bool
	// ASCII promises that no string has a byte above 127. Reset clears it, and
	// whoever knows better sets it after the last row.
	ASCII    bool
	Bytes    []byte
	Children []*Vector
	Objects  []any

	layout Layout
	width  int
	n      int
	data   []uint64 // the values or spans, as words so that any type is aligned

	// What the vector owns, kept while Nulls is nil or it shares another's.
	ownNulls []bool
	ownBytes []byte
	ownChild *Vector
	shared   bool
}

// New returns a vector with no rows.
func New(t *types.Type) *Vector {
	v := &Vector{Type: t}
	v.layout, v.width = LayoutOf(t)
	switch v.layout {
	case List:
		v.Children = []*Vector{New(t.Element())}
	case Record:
		for _, field := range t.Args {
			v.Children = append(v.Children, New(field))
		}
	}
	return v
}

// Layout returns how the vector's values lie.
func (v *Vector) Layout() Layout { return v.layout }

// Len returns the number of rows.
func (v *Vector) Len() int { return v.n }

// Reset gives v n rows that are undefined but not null, keeping its memory.
func (v *Vector) Reset(n int) {
	v.unshare()
	v.Nulls, v.Constant, v.ASCII = nil, false, false
	v.Bytes, v.n = v.Bytes[:0], 0
	clear(v.Objects)
	v.Objects = v.Objects[:0]
	for _, child := range v.Children {
		child.Reset(0)
	}
	v.Grow(n)
}

// Grow adds n rows that are undefined but not null, and returns the index of
// the first. Slices that Values or Spans returned before are then stale.
func (v *Vector) Grow(n int) (first int) {
	first = v.n
	v.n += n
	if words := (v.n*v.width + 7) / 8; words > len(v.data) {
		size := max(words, 2*len(v.data))
		data := pages.Make[uint64](size, size)
		copy(data, v.data[:(first*v.width+7)/8])
		v.data = data
	}
	if v.Nulls != nil {
		v.Nulls = append(v.Nulls, make([]bool, n)...)
		v.ownNulls = v.Nulls
	}
	switch v.layout {
	case Record:
		for _, child := range v.Children {
			child.Grow(n)
		}
	case Boxed:
		v.Objects = append(v.Objects, make([]any, n)...)
	}
	return first
}

// Values returns the rows of a Fixed vector, to read or to set. T is the Go
// type that its types.Kind names, or any pointer-free type of that size.
func Values[T any](v *Vector) []T {
	var zero T
	if int(unsafe.Sizeof(zero)) != v.width {
		panic("vector: wrong Go type for a vector of " + v.Type.String())
	}
	return unsafe.Slice((*T)(unsafe.Pointer(unsafe.SliceData(v.data))), v.n)
}

// Spans returns the rows of a Text or List vector, to read or to set.
func (v *Vector) Spans() []Span { return Values[Span](v) }

// IsNull reports whether a row is null.
func (v *Vector) IsNull(row int32) bool { return v.Nulls != nil && v.Nulls[row] }

// SetNull makes a row null.
func (v *Vector) SetNull(row int32) { v.EnsureNulls()[row] = true }

// EnsureNulls returns Nulls, first making it all false if it is nil.
func (v *Vector) EnsureNulls() []bool {
	if v.Nulls == nil {
		v.ownNulls = slices.Grow(v.ownNulls[:0], max(v.n, 1))[:v.n]
		clear(v.ownNulls)
		v.Nulls = v.ownNulls
	}
	return v.Nulls
}

// Integer returns a row of a vector of any integer type but ulong. A bool is 0 or 1.
func (v *Vector) Integer(row int32) int64 {
	switch v.Type.Kind {
	case types.KindInt:
		return int64(Values[int32](v)[row])
	case types.KindLong:
		return Values[int64](v)[row]
	case types.KindSByte:
		return int64(Values[int8](v)[row])
	case types.KindShort:
		return int64(Values[int16](v)[row])
	case types.KindUShort:
		return int64(Values[uint16](v)[row])
	case types.KindUInt:
		return int64(Values[uint32](v)[row])
	}
	return int64(Values[uint8](v)[row])
}

// Str returns a row of a Text vector without copying it. The string is a view:
// it changes when v is reused, so clone one that must last.
func (v *Vector) Str(row int32) string { return v.Spans()[row].In(v.Bytes) }

// In returns the span's bytes as a string that is a view of them.
func (s Span) In(bytes []byte) string {
	view := bytes[s.Offset:][:s.Len]
	return unsafe.String(unsafe.SliceData(view), len(view))
}

// SetStr sets a row of a Text vector to a copy of s.
func (v *Vector) SetStr(row int32, s string) {
	v.Spans()[row] = Span{uint32(len(v.Bytes)), uint32(len(s))}
	v.Bytes = append(v.Bytes, s...)
}

// ShareBytes makes the spans of a Text vector refer to another's buffer until
// the next Reset. Appending to Bytes is still safe: it copies them first.
func (v *Vector) ShareBytes(bytes []byte) {
	if !v.shared {
		v.ownBytes, v.shared = v.Bytes, true
	}
	v.Bytes = slices.Clip(bytes)
}

// ShareChild makes the spans of a List vector refer to the rows of another's
// child until the next Reset. Lists copied into v are then appended to it.
func (v *Vector) ShareChild(child *Vector) {
	if !v.shared {
		v.ownChild, v.shared = v.Children[0], true
	}
	v.Children[0] = child
}

func (v *Vector) unshare() {
	switch {
	case !v.shared:
	case v.layout == Text:
		v.Bytes = v.ownBytes
	default:
		v.Children[0] = v.ownChild
	}
	v.shared = false
}

// Memory returns the bytes that v keeps allocated.
func (v *Vector) Memory() int64 {
	size := int64(unsafe.Sizeof(*v)) + int64(8*len(v.data)+cap(v.ownNulls)+16*cap(v.Objects))
	if v.shared {
		return size + int64(cap(v.ownBytes))
	}
	for _, child := range v.Children {
		size += child.Memory()
	}
	return size + int64(cap(v.Bytes))
}

// Contents returns the bytes of the text and elements that v has been given since Reset, without any that it shares.
func (v *Vector) Contents() (size int64) {
	if v.shared {
		return 0
	}
	for _, child := range v.Children {
		if size += child.Contents(); v.layout == List {
			size += int64(child.n) * child.rowWidth()
		}
	}
	return size + int64(len(v.Bytes))
}

func (v *Vector) rowWidth() int64 {
	width := int64(v.width)
	switch v.layout {
	case Boxed:
		width = int64(unsafe.Sizeof(v.Objects[0]))
	case Record:
		for _, field := range v.Children {
			width += field.rowWidth()
		}
	}
	return width
}
