package builtin

import (
	"slices"

	"github.com/usql/usql/lang/types"
	"github.com/usql/usql/runtime/vector"
)

// Transient is an object, Func or IEnumerable value that points into the
// vectors of the node that made it, so that it costs no allocation per row. It
// is valid until that node runs again.
type Transient interface {
	// Keep returns the same value in a form that lasts, and still belongs to its row.
	Keep() any
}

// Mutable is a library object that its members change, such as a
// StringBuilder. Each thread works on its own clone of a constant one.
type Mutable interface{ Clone() any }

// Store is dst.Copy for values that must outlast the node that made them.
func Store(dst *vector.Vector, to []int32, src *vector.Vector, from []int32) {
	dst.Copy(to, src, from)
	if HoldsTransient(dst.Type) {
		for _, row := range to {
			keepRow(dst, row)
		}
	}
}

// StoreRows is Store for rows that keep their indexes, within the size limits.
func StoreRows(dst, src *vector.Vector, rows []int32) error {
	if len(rows) == 0 {
		return nil
	}
	if err := CheckCopy(dst, src, rows); err != nil {
		return err
	}
	Store(dst, rows, src, rows)
	return CheckSize(dst, rows[0])
}

// HoldsTransient reports whether values of a type may be or contain a Transient.
func HoldsTransient(t *types.Type) bool {
	layout, _ := vector.LayoutOf(t)
	return layout == vector.Boxed || slices.ContainsFunc(t.Args, HoldsTransient)
}

func keepRow(v *vector.Vector, row int32) {
	if v.IsNull(row) {
		return
	}
	switch v.Layout() {
	case vector.Boxed:
		v.Objects[row] = keep(v.Objects[row])
	case vector.Record:
		for _, field := range v.Children {
			keepRow(field, row)
		}
	case vector.List:
		span := v.Spans()[row]
		for i := range span.Len {
			keepRow(v.Children[0], int32(span.Offset+i))
		}
	}
}

func keep(x any) any {
	switch x := x.(type) {
	case Transient:
		return x.Keep()
	case []any:
		for i := range x {
			x[i] = keep(x[i])
		}
	}
	return x
}

// get is v.Get for a value that must outlast the node that made it.
func get(v *vector.Vector, row int32) any { return keep(v.Get(row)) }

// Snapshot returns a new vector with lasting copies of some rows of v.
func Snapshot(v *vector.Vector, rows []int32) *vector.Vector {
	kept := vector.New(v.Type)
	kept.Reset(v.Len())
	Store(kept, rows, v, rows)
	kept.ASCII = v.ASCII
	return kept
}

// Share sets row to[i] of dst, which has been Reset, to row from[i] of src
// without copying text or elements. All that dst holds must come from src.
func Share(dst *vector.Vector, to []int32, src *vector.Vector, from []int32) {
	switch dst.Layout() {
	case vector.Text:
		dst.ShareBytes(src.Bytes)
		spans, source := dst.Spans(), src.Spans()
		for i, row := range from {
			spans[to[i]] = source[row]
		}
		if src.Nulls != nil {
			nulls := dst.EnsureNulls()
			for i, row := range from {
				nulls[to[i]] = src.Nulls[row]
			}
		}
	case vector.List:
		dst.ShareChild(src.Children[0])
		fallthrough
	default:
		dst.Copy(to, src, from)
	}
	dst.ASCII = src.ASCII
}

// Clone returns a value in the form of Vector.Get that shares no Mutable with x.
func Clone(x any) any {
	switch x := x.(type) {
	case Mutable:
		return x.Clone()
	case []any:
		items := make([]any, len(x))
		for i, item := range x {
			items[i] = Clone(item)
		}
		return items
	}
	return x
}
