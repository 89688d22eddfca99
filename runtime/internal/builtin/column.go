package builtin

import (
	"unsafe"

	"github.com/usql/usql/lang/types"
	"github.com/usql/usql/lang/value/text"
	"github.com/usql/usql/lang/value/wtf8"
	"github.com/usql/usql/runtime/vector"
)

// read returns argument i, indexed by row. The receiver is argument 0. T is:
//
//	for a number, date, enum and so on: the Go type that its types.Kind names, or any of its size
//	for string or byte[]: string or []byte, a view that ends with the batch; clone what you keep
//	for a class: the Go type that the library keeps for it, such as a pointer
//	for object: *Object
//	for T[], params T[], SQL.ARRAY<T> or IEnumerable<T>: list[E]
//	for anything: any, a copy as from Vector.Get, which is slow
//
// A null fails with ArgumentNullException, unless T is nullable[...] or any.
func read[T any](c *call, i int) []T {
	col, v := columnAt[T](c, i), c.args[i]
	if col.shape != nil && v.Layout() == vector.Boxed && col.shape.IsList() {
		v = c.list(i)
	}
	values, bad := col.read(v, c.rows)
	if bad >= 0 {
		c.stop(bad, nullArgument(c.Args[i].String()))
	}
	return values
}

// results returns the call's result, to be set at every row. T is as for read.
// What is set must stay as it is until the batch ends.
func results[T any](c *call) []T { return columnAt[T](c, len(c.args)).open(c, c.out) }

// outputs is results for the out argument i.
func outputs[T any](c *call, i int) []T { return columnAt[T](c, i).open(c, c.args[i]) }

// nullable is an argument or a result that may be null. Value is then zero.
type nullable[T any] struct {
	Value T
	Null  bool
}

// list is the elements of an array or a sequence. They may be nullable.
type list[E any] []E

// column moves values between a vector and a Go slice.
type column[T any] struct {
	values []T
	shape  shape[T] // set for nullable and list
	target *vector.Vector
	filled int // how many values are known to be the same string
}

type shape[T any] interface {
	Read(values []T, v *vector.Vector, rows []int32) (bad int32)
	Write(v *vector.Vector, values []T, rows []int32, source *vector.Vector) error
	IsList() bool
}

func columnAt[T any](c *call, i int) *column[T] {
	if c.columns == nil {
		c.columns = make([]any, len(c.args)+1)
	}
	col, ok := c.columns[i].(*column[T])
	if !ok {
		col = newColumn[T]()
		c.columns[i] = col
	}
	return col
}

func newColumn[T any]() *column[T] {
	var zero T
	if shaped, ok := any(zero).(interface{ Shape() shape[T] }); ok {
		return &column[T]{shape: shaped.Shape()}
	}
	return &column[T]{}
}

// direct reports whether v holds its values as a []T already.
func (col *column[T]) direct(v *vector.Vector) bool {
	_, boxed := any(&col.values).(*[]any)
	return v.Layout() == vector.Fixed && col.shape == nil && !boxed
}

// read returns v's values at rows, and the first row with a null that T cannot hold, or -1.
func (col *column[T]) read(v *vector.Vector, rows []int32) (values []T, bad int32) {
	if col.direct(v) {
		_, bad = beforeNull(v, rows)
		return vector.Values[T](v), bad
	}
	col.values = sized(col.values, v.Len())
	if col.shape != nil {
		return col.values, col.shape.Read(col.values, v, rows)
	}
	if values, ok := any(&col.values).(*[]any); ok {
		for _, row := range rows {
			(*values)[row] = get(v, row)
		}
		return col.values, -1
	}
	rows, bad = beforeNull(v, rows)
	col.readPresent(v, rows)
	return col.values, bad
}

func (col *column[T]) readPresent(v *vector.Vector, rows []int32) {
	if v.Layout() == vector.Boxed {
		for _, row := range rows {
			col.values[row] = v.Objects[row].(T)
		}
		return
	}
	spans, bytes := v.Spans(), v.Bytes
	switch values := any(&col.values).(type) {
	case *[]string:
		col.filled = readStrings(*values, col.filled, v, rows)
	case *[][]byte:
		for _, row := range rows {
			(*values)[row] = bytes[spans[row].Offset:][:spans[row].Len:spans[row].Len]
		}
	}
}

// readStrings sets values to views of v, and returns how many are now the same.
func readStrings(values []string, filled int, v *vector.Vector, rows []int32) int {
	spans, bytes := v.Spans(), v.Bytes
	if !v.Constant || len(rows) == 0 {
		for _, row := range rows {
			values[row] = spans[row].In(bytes)
		}
		return 0
	}
	s := spans[rows[0]].In(bytes)
	if filled != len(values) || len(s) != len(values[0]) || unsafe.StringData(s) != unsafe.StringData(values[0]) {
		fill(values, s)
	}
	return len(values)
}

// beforeNull returns the rows before the first null, and that row or -1.
func beforeNull(v *vector.Vector, rows []int32) ([]int32, int32) {
	if nulls := v.Nulls; nulls != nil {
		for i, row := range rows {
			if nulls[row] {
				return rows[:i], row
			}
		}
	}
	return rows, -1
}

func (col *column[T]) open(c *call, v *vector.Vector) []T {
	if col.direct(v) {
		return vector.Values[T](v)
	}
	col.values, col.target = sized(col.values, v.Len()), v
	c.writers = append(c.writers, col)
	return col.values
}

func (col *column[T]) flush(c *call) error {
	var source *vector.Vector
	if len(c.args) > 0 && c.args[0].Layout() == vector.Text && c.args[0] != col.target {
		source = c.args[0]
	}
	return col.write(col.target, col.values, c.rows, source)
}

// write sets rows of v. Strings that are all parts of source, which may be nil, share its text.
func (col *column[T]) write(v *vector.Vector, values []T, rows []int32, source *vector.Vector) error {
	switch {
	case v.Type.Kind == types.KindVoid:
	case col.shape != nil:
		return col.shape.Write(v, values, rows, source)
	case col.direct(v):
		target := vector.Values[T](v)
		for _, row := range rows {
			target[row] = values[row]
		}
	default:
		if strings, ok := any(&values).(*[]string); ok {
			return writeStrings(v, *strings, rows, source)
		}
		if v.Layout() == vector.Boxed && v.Nulls == nil {
			for _, row := range rows {
				if v.Objects[row] = values[row]; v.Objects[row] == nil {
					v.SetNull(row)
				}
			}
			return nil
		}
		for _, row := range rows {
			v.Set(row, values[row])
			if err := CheckSize(v, row); err != nil {
				return err
			}
		}
	}
	return nil
}

func writeStrings(v *vector.Vector, values []string, rows []int32, source *vector.Vector) error {
	if source != nil && v.Type.Kind == types.KindString && shareStrings(v, values, rows, source.Bytes) {
		v.ASCII = source.ASCII && source.Type.Kind == types.KindString
		return nil
	}
	return AppendTexts(v, rows, func(dst []byte, row int32) ([]byte, error) { return append(dst, values[row]...), nil })
}

func shareStrings(v *vector.Vector, values []string, rows []int32, bytes []byte) bool {
	spans, base := v.Spans(), uintptr(unsafe.Pointer(unsafe.SliceData(bytes)))
	for _, row := range rows {
		s := values[row]
		offset := uintptr(unsafe.Pointer(unsafe.StringData(s))) - base
		if s == "" {
			offset = 0
		} else if offset >= uintptr(len(bytes)) || len(s) > len(bytes)-int(offset) {
			return false
		}
		spans[row] = vector.Span{Offset: uint32(offset), Len: uint32(len(s))}
	}
	v.ShareBytes(bytes)
	return true
}

// eachText sets every row's result to the text that f appends to dst, which
// already holds other rows' text. For a null, f calls c.out.SetNull.
func eachText(c *call, f func(dst []byte, row int32) ([]byte, error)) error {
	return AppendTexts(c.out, c.rows, f)
}

// AppendTexts sets rows of a Text vector to what f appends, within the size
// limits, and sets its ASCII flag.
func AppendTexts(v *vector.Vector, rows []int32, f func(dst []byte, row int32) ([]byte, error)) error {
	spans, dst := v.Spans(), v.Bytes
	for _, row := range rows {
		start := len(dst)
		if start > vector.MaxBytes {
			dst = withRoom(dst, start/8, maxBatchText)
		}
		var err error
		if dst, err = f(dst, row); err != nil {
			return fail(row, err)
		}
		if len(dst) > text.MaxBytes {
			if err := CheckText(row, len(dst)-start, len(dst)); err != nil {
				return err
			}
		}
		spans[row] = vector.Span{Offset: uint32(start), Len: uint32(len(dst) - start)}
	}
	v.Bytes, v.ASCII = dst, wtf8.IsASCII(dst)
	return nil
}

func (nullable[T]) Shape() shape[nullable[T]] { return &nullableShape[T]{inner: newColumn[T]()} }

type nullableShape[T any] struct {
	inner   *column[T]
	present []int32
}

func (s *nullableShape[T]) IsList() bool { return s.inner.shape != nil && s.inner.shape.IsList() }

func (s *nullableShape[T]) Read(values []nullable[T], v *vector.Vector, rows []int32) int32 {
	inner, bad := s.inner.read(v, v.NotNull(rows, &s.present))
	for _, row := range rows {
		if v.IsNull(row) {
			values[row] = nullable[T]{Null: true}
		} else {
			values[row] = nullable[T]{Value: inner[row]}
		}
	}
	return bad
}

func (s *nullableShape[T]) Write(v *vector.Vector, values []nullable[T], rows []int32, source *vector.Vector) error {
	s.inner.values, s.present = sized(s.inner.values, len(values)), s.present[:0]
	for _, row := range rows {
		if values[row].Null {
			v.SetNull(row)
		} else {
			s.inner.values[row], s.present = values[row].Value, append(s.present, row)
		}
	}
	return s.inner.write(v, s.inner.values, s.present, source)
}

func (list[E]) Shape() shape[list[E]] { return &listShape[E]{inner: newColumn[E]()} }

type listShape[E any] struct {
	inner    *column[E]
	elements []int32
}

func (*listShape[E]) IsList() bool { return true }

func (s *listShape[E]) Read(values []list[E], v *vector.Vector, rows []int32) int32 {
	rows, bad := beforeNull(v, rows)
	spans := v.Spans()
	s.elements = s.elements[:0]
	for i, row := range rows {
		if i == 0 || spans[row] != spans[rows[i-1]] {
			s.elements = spans[row].AppendRows(s.elements)
		}
	}
	elements, badElement := s.inner.read(v.Children[0], s.elements)
	for _, row := range rows {
		from, to := int32(spans[row].Offset), int32(spans[row].Offset+spans[row].Len)
		if from <= badElement && badElement < to {
			return row
		}
		values[row] = elements[from:to:to]
	}
	return bad
}

func (s *listShape[E]) Write(v *vector.Vector, values []list[E], rows []int32, source *vector.Vector) error {
	if v.Layout() == vector.Boxed {
		for _, row := range rows {
			items := make([]any, len(values[row]))
			for i, item := range values[row] {
				items[i] = item
			}
			v.Objects[row] = &itemList{items: items}
		}
		return nil
	}
	spans, elements := v.Spans(), s.inner.values[:0]
	for _, row := range rows {
		spans[row] = vector.Span{Offset: uint32(len(elements)), Len: uint32(len(values[row]))}
		if err := CheckCount(row, len(elements)+len(values[row])); err != nil {
			return err
		}
		elements = append(elements, values[row]...)
	}
	s.inner.values = elements
	v.Children[0].Reset(len(elements))
	if err := s.inner.write(v.Children[0], elements, vector.All(len(elements)), source); err != nil {
		return fail(rows[0], err)
	}
	return nil
}
