package vector

import (
	"encoding/binary"
	"errors"
	"slices"
)

// AppendColumns appends some rows of columns in the form that other processes
// exchange, which they can read an array at a time. Numbers are little-endian.
//
// A uint32 counts the rows. Each column is then a byte that is 1 if a byte for
// each row follows, 1 for a null, and the values of the rows that are not null:
//
//	Fixed   the values, as they lie in a vector
//	Text    a uint32 length for each, then all their bytes
//	List    a uint32 length for each, then a column of all their elements
//	Record  a column for each field
func AppendColumns(dst []byte, columns []*Vector, rows []int32) []byte {
	dst = binary.LittleEndian.AppendUint32(dst, uint32(len(rows)))
	for _, column := range columns {
		dst = column.appendColumn(dst, rows)
	}
	return dst
}

func (v *Vector) appendColumn(dst []byte, rows []int32) []byte {
	present := v.NotNull(rows, new([]int32))
	if dst = append(dst, flag(len(present) < len(rows))); len(present) < len(rows) {
		for _, row := range rows {
			dst = append(dst, flag(v.Nulls[row]))
		}
	}
	switch v.layout {
	case Fixed:
		raw := v.raw()
		for _, row := range present {
			dst = append(dst, raw[int(row)*v.width:][:v.width]...)
		}
	case Record:
		for _, child := range v.Children {
			dst = child.appendColumn(dst, present)
		}
	default:
		dst = v.appendSpans(dst, present)
	}
	return dst
}

func (v *Vector) appendSpans(dst []byte, rows []int32) []byte {
	spans := v.Spans()
	for _, row := range rows {
		dst = binary.LittleEndian.AppendUint32(dst, spans[row].Len)
	}
	var elements []int32
	for _, row := range rows {
		if span := spans[row]; v.layout == Text {
			dst = append(dst, v.Bytes[span.Offset:][:span.Len]...)
		} else {
			elements = append(elements, All(int(span.Offset + span.Len))[span.Offset:]...)
		}
	}
	if v.layout == List {
		dst = v.Children[0].appendColumn(dst, elements)
	}
	return dst
}

func flag(set bool) byte {
	if set {
		return 1
	}
	return 0
}

// ErrColumns is the error for bytes that AppendColumns cannot have written.
var ErrColumns = errors.New("the rows that were sent do not have their columns' types")

// ReadColumns makes b a copy of the rows that AppendColumns wrote at the start
// of src, and returns what follows them.
func (b *Batch) ReadColumns(src []byte) (rest []byte, err error) {
	r := columnReader{rest: src}
	n := 0
	if count := r.take(4); count != nil {
		n = int(binary.LittleEndian.Uint32(count))
	}
	if r.failed || n > 1<<24 && len(b.Columns) == 0 || n > len(src) && len(b.Columns) > 0 { // a row takes a byte or more, unless it has no columns
		return nil, ErrColumns
	}
	b.Reset(n)
	for _, column := range b.Columns {
		r.column(column, b.Rows)
	}
	if r.failed {
		return nil, ErrColumns
	}
	return r.rest, nil
}

// ReadColumn sets some rows of v to those of the one column that AppendColumns wrote as src.
func (v *Vector) ReadColumn(rows []int32, src []byte) error {
	r := columnReader{rest: src}
	if count := r.take(4); count == nil || int(binary.LittleEndian.Uint32(count)) != len(rows) {
		return ErrColumns
	}
	if r.column(v, rows); r.failed || len(r.rest) > 0 {
		return ErrColumns
	}
	return nil
}

// columnReader reads nothing more once it has failed.
type columnReader struct {
	rest   []byte
	failed bool
}

func (r *columnReader) take(n int) []byte {
	if r.failed = r.failed || n < 0 || n > len(r.rest); r.failed {
		return nil
	}
	taken := r.rest[:n]
	r.rest = r.rest[n:]
	return taken
}

func (r *columnReader) column(v *Vector, rows []int32) {
	rows = r.nulls(v, rows)
	switch v.layout {
	case Fixed:
		if values, raw := r.take(len(rows)*v.width), v.raw(); !r.failed {
			for i, row := range rows {
				copy(raw[int(row)*v.width:], values[i*v.width:][:v.width])
			}
		}
	case Text:
		v.Bytes = append(v.Bytes, r.take(r.spans(v, rows, len(v.Bytes)))...)
	case List:
		child := v.Children[0]
		if n := r.spans(v, rows, child.Len()); !r.failed {
			first := child.Grow(n)
			r.column(child, All(first + n)[first:])
		}
	default:
		for _, child := range v.Children {
			r.column(child, rows)
		}
	}
}

// nulls marks the null rows, and returns the others.
func (r *columnReader) nulls(v *Vector, rows []int32) []int32 {
	if some := r.take(1); r.failed || some[0] == 0 {
		return rows
	}
	for i, null := range r.take(len(rows)) {
		v.EnsureNulls()[rows[i]] = null != 0
	}
	return slices.DeleteFunc(slices.Clone(rows), v.IsNull)
}

// spans lays the rows end to end from an offset, and returns their total length.
func (r *columnReader) spans(v *Vector, rows []int32, offset int) (total int) {
	lengths, spans := r.take(4*len(rows)), v.Spans()
	for i := 0; i < len(rows) && !r.failed; i++ {
		length := binary.LittleEndian.Uint32(lengths[4*i:])
		spans[rows[i]] = Span{uint32(offset + total), length}
		total += int(length)
		r.failed = total > len(r.rest) // an element takes a byte or more
	}
	return total
}
