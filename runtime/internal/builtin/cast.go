package builtin

import (
	"slices"

	"github.com/usql/usql/lang/types"
	"github.com/usql/usql/runtime/vector"
)

// Conversion converts rows of a vector. Its result is valid until it runs again.
type Conversion func(v *vector.Vector, rows []int32) (*vector.Vector, error)

// ReferenceConversion returns, for one thread, the conversion to or from
// object, or between a type and its base class or interface. Null stays null.
func ReferenceConversion(run *Run, from, to *types.Type) Conversion {
	fromLayout, _ := vector.LayoutOf(from)
	toLayout, _ := vector.LayoutOf(to)
	source, target := types.ElementOf(Library(), from), types.ElementOf(Library(), to)
	switch {
	case from == to:
		return checkedCast(nil)
	case to == types.Object:
		return converting(to, box())
	case from == types.Object:
		return converting(to, unbox(run))
	case fromLayout == vector.List && toLayout == vector.List:
		return converting(to, convertElements(ReferenceConversion(run, source, target)))
	case toLayout != vector.Boxed:
		return converting(to, downcast)
	case target != nil && source != nil && (fromLayout != vector.Boxed || source != target):
		return converting(to, asSequence(&Site{Run: run, Args: []*types.Type{from}, Result: to}, source, target))
	case fromLayout != vector.Boxed:
		return converting(to, box())
	case slices.Contains(types.Supertypes(Library(), from), to):
		return checkedCast(nil)
	}
	return checkedCast(to)
}

// converter sets rows of out from those of v, none of which is null.
type converter func(out, v *vector.Vector, rows []int32) error

func converting(to *types.Type, convert converter) Conversion {
	out := vector.New(to)
	var present []int32
	return func(v *vector.Vector, rows []int32) (*vector.Vector, error) {
		if out.Reset(v.Len()); v.Nulls != nil {
			copy(out.EnsureNulls(), v.Nulls)
		}
		if rows = v.NotNull(rows, &present); len(rows) == 0 {
			return out, nil
		}
		return out, convert(out, v, rows)
	}
}

// checkedCast leaves objects as they are, but fails on one that is not of the type, if there is one.
func checkedCast(to *types.Type) Conversion {
	return func(v *vector.Vector, rows []int32) (*vector.Vector, error) {
		for i := 0; to != nil && i < len(rows); i++ {
			if !v.IsNull(rows[i]) && !IsInstance(v, rows[i], to) {
				return nil, invalidCast(v, rows[i], to)
			}
		}
		return v, nil
	}
}

func invalidCast(v *vector.Vector, row int32, to *types.Type) error {
	return fail(row, throw("InvalidCastException", "cast to its own type first, or use Convert or ToList",
		"%s has the type %s, and cannot be cast to %s", Show(v, row), typeOf(v, row), to))
}

func box() converter {
	var boxes []Object
	return func(out, v *vector.Vector, rows []int32) error {
		boxes = sized(boxes, len(rows))
		for i, row := range rows {
			boxes[i] = Object{Vector: v, Row: row}
			out.Objects[row] = &boxes[i]
		}
		return nil
	}
}

func unbox(run *Run) converter {
	return func(out, v *vector.Vector, rows []int32) error {
		to := out.Type.Plain()
		for i, row := range rows {
			o := v.Objects[row].(*Object)
			source, from := o.Vector, []int32{o.Row}
			switch {
			case o.Type() == to || o.Type().Bits() == 32 && to.Bits() == 32 && isEnumPair(o.Type(), to):
			case !IsInstance(v, row, to):
				return invalidCast(v, row, out.Type)
			case source.Layout() != vector.Boxed || out.Layout() != vector.Boxed:
				source, from = renew(nil, o.Type(), v.Len()), rows[i:i+1]
				Store(source, from, o.Vector, []int32{o.Row})
				var err error
				if source, err = ReferenceConversion(run, o.Type(), to)(source, from); err != nil {
					return err
				}
			}
			Store(out, rows[i:i+1], source, from)
		}
		return nil
	}
}

// isEnumPair reports whether two types are an enum and int, which unbox as each other.
func isEnumPair(a, b *types.Type) bool {
	return a.Kind == types.KindEnum && b == types.Int || a == types.Int && b.Kind == types.KindEnum
}

// downcast gives the array or string that an interface stands for.
func downcast(out, v *vector.Vector, rows []int32) error {
	for i, row := range rows {
		source := underlying(v, rows[i:i+1])
		if source.Type.Plain() != out.Type.Plain() {
			return invalidCast(v, row, out.Type)
		}
		out.Copy(rows[i:i+1], source, rows[i:i+1])
	}
	return nil
}

func convertElements(convert Conversion) converter {
	var elements []int32
	return func(out, v *vector.Vector, rows []int32) error {
		spans, used := v.Spans(), make([]bool, v.Children[0].Len())
		for _, row := range rows {
			out.Spans()[row] = spans[row]
			fill(used[spans[row].Offset:][:spans[row].Len], true)
		}
		elements = elements[:0]
		for element := range used {
			if used[element] {
				elements = append(elements, int32(element))
			}
		}
		child, err := convert(v.Children[0], elements)
		if err != nil {
			return fail(rows[0], err)
		}
		out.ShareChild(child)
		return nil
	}
}

// asSequence makes an IEnumerable of anything that has elements, converting them if need be.
func asSequence(site *Site, source, target *types.Type) converter {
	var operator func(e *enumeration) error
	if source != target {
		operator = castElements
	}
	kernel, args := querySite{operator: operator, converts: true}.prepare(site), make([]*vector.Vector, 1)
	return func(out, v *vector.Vector, rows []int32) error {
		args[0] = v
		return kernel(out, args, rows)
	}
}

func castElements(e *enumeration) error {
	if e.convert == nil {
		e.convert = ReferenceConversion(e.Run, elementOf(e.Args[0]), elementOf(e.Result))
	}
	return e.each(0, func(rows []int32, item *vector.Vector) error {
		if _, null := beforeNull(item, rows); null >= 0 && !elementOf(e.Result).CanBeNull() {
			return fail(null, throw("NullReferenceException", "use OfType, which skips nulls", "an element is null"))
		}
		item, err := e.convert(item, rows)
		if err != nil {
			return err
		}
		return e.yield(rows, item)
	})
}

// typeOf returns the type that a row, not null, turns out to have.
func typeOf(v *vector.Vector, row int32) *types.Type {
	if v.Layout() != vector.Boxed {
		return v.Type.Plain()
	}
	switch x := v.Objects[row].(type) {
	case *Object:
		return typeOf(x.Vector, x.Row)
	case *query:
		if x.operator == nil {
			return x.Args[0]
		}
		return x.Result
	case interface{ classType() *types.Type }:
		if t := x.classType(); t != nil {
			return t
		}
	}
	return v.Type
}

// IsInstance is C#'s is.
func IsInstance(v *vector.Vector, row int32, t *types.Type) bool {
	return !v.IsNull(row) && (typeOf(v, row) == t.Plain() || slices.Contains(types.Supertypes(Library(), typeOf(v, row)), t))
}

// Portable returns a row as Vector.Get does, unless it holds something that only its own thread can use.
func Portable(v *vector.Vector, row int32) (any, bool) {
	x := get(v, row)
	return x, isPortable(x, 0)
}

func isPortable(x any, depth int) bool {
	const deepest = 100 // a List<object> can hold itself
	switch x := x.(type) {
	case *query, Func:
		return false
	case *Object:
		return isPortable(x.Vector.Get(x.Row), depth)
	case *grouping:
		return depth < deepest && isPortable(x.values(), depth+1)
	case Collection:
		return depth < deepest && isPortable(x.Items(), depth+1)
	case []any:
		return !slices.ContainsFunc(x, func(item any) bool { return !isPortable(item, depth) })
	}
	return true
}
