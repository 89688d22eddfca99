package syntax

import (
	"cmp"
	"reflect"
	"slices"
)

// Inspect calls visit with a pointer to a node, and then to each struct within it, unless visit returns false.
func Inspect(node Node, visit func(part any) bool) { inspect(reflect.ValueOf(node), visit) }

func inspect(v reflect.Value, visit func(any) bool) {
	switch v.Kind() {
	case reflect.Interface, reflect.Pointer:
		inspect(v.Elem(), visit)
	case reflect.Slice:
		for i := range v.Len() {
			inspect(v.Index(i), visit)
		}
	case reflect.Struct:
		if v.Type() == reflect.TypeFor[Extent]() || !v.CanInterface() || !visit(v.Addr().Interface()) {
			return
		}
		for i := range v.NumField() {
			inspect(v.Field(i), visit)
		}
	}
}

// Children lists the outermost expressions and types within a node, as the script orders them.
func Children(node Node) (children []Node) {
	Inspect(node, func(part any) bool {
		switch part.(type) {
		case Expr, Type:
			if part != any(node) {
				children = append(children, part.(Node))
				return false
			}
		}
		return true
	})
	slices.SortStableFunc(children, func(a, b Node) int { return cmp.Compare(a.Span().Start, b.Span().Start) })
	return children
}
