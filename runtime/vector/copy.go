package vector

import (
	"slices"

	"github.com/usql/usql/runtime/internal/pages"
)

// Append adds copies of some rows of src, which may be in any order.
func (v *Vector) Append(src *Vector, rows []int32) {
	ascii := src.ASCII && (v.ASCII || v.n == 0)
	v.copyRows(All(len(rows)), v.Grow(len(rows)), src, rows)
	v.ASCII = ascii
}

// Reserve makes room for more rows and text, so that adding them allocates nothing.
func (v *Vector) Reserve(rows, text int) {
	if words := ((v.n+rows)*v.width + 7) / 8; words > len(v.data) {
		data := pages.Make[uint64](words, words)
		copy(data, v.data)
		v.data = data
	}
	if v.layout == Text {
		v.Bytes = pages.Grow(v.Bytes, text+ShortText)
	}
}

// Copy sets row to[i] of v to a copy of row from[i] of src, for each i.
func (v *Vector) Copy(to []int32, src *Vector, from []int32) {
	v.copyRows(to, 0, src, from)
	v.ASCII = v.ASCII && src.ASCII
}

// Gather makes v the given rows of src, in any order. It shares src's text and
// elements, so it is valid only while src is, and must not be added to.
func (v *Vector) Gather(src *Vector, rows []int32) {
	v.Reset(len(rows))
	v.Constant, v.ASCII = src.Constant, src.ASCII
	all := All(len(rows))
	switch v.layout {
	case Text:
		v.ShareBytes(src.Bytes)
		v.copyNulls(all, 0, src, rows)
		fixed[Span]{}.copy(v, all, 0, src, rows)
		if src.n > 2*MaxRows && len(src.Bytes) > pages.Cached/4 { // more than a batch, so whoever reads the text would miss the cache
			v.touchText(all)
		}
	case List:
		v.ShareChild(src.Children[0])
		fallthrough
	default:
		v.copyRows(all, 0, src, rows)
	}
}

// Fill makes v a constant vector of n copies of one row of src. Text and
// elements are copied once.
func (v *Vector) Fill(n int, src *Vector, row int32) {
	v.Reset(max(n, 1))
	v.copyRows(All(1), 0, src, []int32{row})
	v.repeatFirst()
	v.ASCII = src.ASCII
}

func (v *Vector) repeatFirst() {
	v.Constant = true
	repeat(v.Nulls, 1)
	repeat(v.Objects, 1)
	repeat(v.raw(), v.width)
	if v.layout == Record {
		for _, child := range v.Children {
			child.repeatFirst()
		}
	}
}

// repeat fills s with copies of its first n items.
func repeat[T any](s []T, n int) {
	for ; n < len(s); n *= 2 {
		copy(s[n:], s[:n])
	}
}

// copyRows sets row base+to[i] of v to row from[i] of src.
func (v *Vector) copyRows(to []int32, base int, src *Vector, from []int32) {
	v.copyNulls(to, base, src, from)
	switch v.layout {
	case Fixed:
		byWidth(v.width).copy(v, to, base, src, from)
	case Text:
		v.copyText(to, base, src, from)
	case List:
		v.copyLists(to, base, src, from)
	case Record:
		v.copyRecords(to, base, src, from)
	case Boxed:
		for i, row := range from {
			v.Objects[base+int(to[i])] = src.Objects[row]
		}
	}
}

func (v *Vector) copyNulls(to []int32, base int, src *Vector, from []int32) {
	switch {
	case src.Nulls != nil:
		move(v.EnsureNulls()[base:], to, src.Nulls, from)
	case v.Nulls != nil:
		for _, row := range to {
			v.Nulls[base+int(row)] = false
		}
	}
}

func move[T any](dst []T, to []int32, src []T, from []int32) {
	switch to = to[:len(from)]; {
	case !isAll(to):
		for i, row := range from {
			dst[to[i]] = src[row]
		}
	case isRange(from):
		copy(dst, src[from[0]:][:len(from)])
	default:
		dst = dst[:len(from)]
		for i, row := range from {
			dst[i] = src[row]
		}
	}
}

// isAll recognises most results of All by their address.
func isAll(rows []int32) bool { return len(rows) == 0 || &rows[0] == &All(1)[0] }

// isRange recognises most parts of results of All by their address.
func isRange(rows []int32) bool {
	known := identity.Load()
	return known != nil && len(rows) > 0 && uint(rows[0]) < uint(len(*known)) && &rows[0] == &(*known)[rows[0]]
}

// ShortText is the length up to which one wide move beats a call of copy.
const ShortText = 16

func (v *Vector) copyText(to []int32, base int, src *Vector, from []int32) {
	spans, source, size := v.Spans()[base:], src.Spans(), 0
	for _, row := range from {
		if !src.IsNull(row) {
			size += int(source[row].Len)
		}
	}
	end, text := len(v.Bytes), src.Bytes
	bytes := grow(v.Bytes, size+ShortText)
	if size > 4*ShortText*len(from) && src.Nulls == nil {
		copyRuns(bytes, end, spans, to, text, source, from)
		v.Bytes = bytes[:end+size]
		return
	}
	for i, row := range from {
		var span Span
		if !src.IsNull(row) {
			span = source[row]
		}
		spans[to[i]] = Span{uint32(end), span.Len}
		end = span.CopyTo(bytes, end, text)
	}
	v.Bytes = bytes[:end]
}

// copyRuns copies long texts to dst[at:], and at once those that lie end to end.
func copyRuns(dst []byte, at int, spans []Span, to []int32, text []byte, source []Span, from []int32) {
	var run Span
	for i, row := range from {
		span := source[row]
		if span.Offset != run.Offset+run.Len {
			at += copy(dst[at:], run.In(text))
			run = Span{Offset: span.Offset}
		}
		spans[to[i]] = Span{uint32(at) + run.Len, span.Len}
		run.Len += span.Len
	}
	copy(dst[at:], run.In(text))
}

// CopyTo puts the span's text at dst[at:], which has ShortText bytes to spare, and returns its end.
func (s Span) CopyTo(dst []byte, at int, text []byte) int {
	if from := text[s.Offset:]; s.Len <= ShortText && len(from) >= ShortText {
		*(*[ShortText]byte)(dst[at:]) = [ShortText]byte(from)
	} else {
		copy(dst[at:], from[:s.Len])
	}
	return at + int(s.Len)
}

// grow returns b with n more bytes.
func grow(b []byte, n int) []byte { return pages.Grow(b, n)[:len(b)+n] }

func (v *Vector) copyLists(to []int32, base int, src *Vector, from []int32) {
	child := v.Children[0]
	if child == src.Children[0] {
		fixed[Span]{}.copy(v, to, base, src, from)
		return
	}
	var elements []int32
	spans, source := v.Spans()[base:], src.Spans()
	for i, row := range from {
		var span Span
		if !src.IsNull(row) {
			span = source[row]
		}
		spans[to[i]] = Span{uint32(child.n + len(elements)), span.Len}
		elements = span.AppendRows(elements)
	}
	child.Append(src.Children[0], elements)
}

// AppendRows appends the indexes of the child's rows that a list's span covers.
func (s Span) AppendRows(rows []int32) []int32 {
	rows = slices.Grow(rows, int(s.Len))
	for i := range s.Len {
		rows = append(rows, int32(s.Offset+i))
	}
	return rows
}

func (v *Vector) copyRecords(to []int32, base int, src *Vector, from []int32) {
	if src.Nulls != nil { // the fields of a null record are undefined, and must not be followed
		var keptTo, keptFrom []int32
		for i, row := range from {
			if !src.Nulls[row] {
				keptTo, keptFrom = append(keptTo, to[i]), append(keptFrom, row)
			}
		}
		to, from = keptTo, keptFrom
	}
	for i, child := range v.Children {
		child.copyRows(to, base, src.Children[i], from)
		child.ASCII = false
	}
}
