package builtin

import (
	"slices"
	"strings"

	"github.com/usql/usql/lang/types"
	"github.com/usql/usql/runtime/vector"
)

// A System.Type is kept as a *types.Type.

func typeEntries() []Entry {
	same := func(a, b nullable[*types.Type]) bool { return a.Value == b.Value }
	return []Entry{
		total("string Type.Name", map1(simpleName), "1.5.GetType().Name", `"Double"`),
		total("string Type.FullName", map1(runtimeName), "1.5.GetType().FullName", `"System.Double"`),
		total("string Type.Namespace", map1(func(t *types.Type) string {
			name, _, _ := strings.Cut(runtimeName(t), "[")
			return name[:max(0, strings.LastIndexByte(name, '.'))]
		}), "typeof(Regex).Namespace", `"System.Text.RegularExpressions"`),
		total("bool Type.IsArray", map1(isArray), "typeof(byte[]).IsArray", "true"),
		total("bool Type.IsEnum", map1(isEnum), "typeof(DayOfWeek).IsEnum", "true"),
		total("bool Type.IsValueType", map1(func(t *types.Type) bool { return !t.CanBeNull() || t.IsNullable() }), "typeof(string).IsValueType", "false"),
		total("static TypeCode Type.GetTypeCode(Type type)", map1(func(t nullable[*types.Type]) int32 { return typeCode(t.Value) }),
			"Type.GetTypeCode(typeof(long))", "TypeCode.Int64"),
		total("static bool Type.operator ==(Type left, Type right)", map2(same), "1.GetType() == typeof(int)", "true"),
		total("static bool Type.operator !=(Type left, Type right)", map2(func(a, b nullable[*types.Type]) bool { return !same(a, b) }), "typeof(int?) != typeof(int)", "true"),
	}
}

func isArray(t *types.Type) bool { return t.Kind == types.KindArray || t.Kind == types.KindBytes }

func isEnum(t *types.Type) bool { return t.Kind == types.KindEnum && !t.IsNullable() }

func simpleName(t *types.Type) string {
	if isArray(t) {
		return simpleName(t.Args[0]) + "[]"
	}
	name, _, _ := strings.Cut(runtimeName(t), "[")
	return types.SimpleName(name)
}

// codedTypes lists the types by their TypeCode.
func codedTypes() [19]*types.Type {
	return [...]*types.Type{nil, types.Object, nil, types.Bool, types.Char, types.SByte, types.Byte, types.Short, types.UShort, types.Int,
		types.UInt, types.Long, types.ULong, types.Float, types.Double, types.Decimal, types.DateTime, nil, types.String}
}

func typeCode(t *types.Type) int32 {
	if t != nil && isEnum(t) {
		t = types.Int
	}
	coded := codedTypes()
	if code := slices.Index(coded[:], t); code >= 0 {
		return int32(code)
	}
	return typeCode(types.Object)
}

func changeTypeEntries() []Entry {
	change := kernel(changeType)
	return []Entry{
		partial("static object Convert.ChangeType(object value, Type conversionType)", change, `(int)Convert.ChangeType("12", typeof(int))`, "12"),
		partial("static object Convert.ChangeType(object value, Type conversionType, IFormatProvider provider)", change,
			`(string)Convert.ChangeType(new DateTime(2021, 3, 4), typeof(string), `+invariant+`)`, `"03/04/2021 00:00:00"`),
		partial("static object Convert.ChangeType(object value, TypeCode typeCode)", change, "(long)Convert.ChangeType(2.5, TypeCode.Int64)", "2L"),
		partial("static object Convert.ChangeType(object value, TypeCode typeCode, IFormatProvider provider)", change,
			`(double)Convert.ChangeType("1.5", TypeCode.Double, `+invariant+`)`, "1.5"),
		total("static TypeCode Convert.GetTypeCode(object value)", map1(func(o nullable[*Object]) int32 {
			if o.Null {
				return typeCode(nil)
			}
			return typeCode(o.Value.Type())
		}), "Convert.GetTypeCode(1m)", "TypeCode.Decimal"),
	}
}

// typeChange is the method of Convert that gives one type, and its results.
type typeChange struct {
	kernel Kernel
	out    *vector.Vector
}

// changeType converts a row at a time, since each may ask for another type.
func changeType(c *call) error {
	c.require(1)
	values, boxes, changes := read[nullable[*Object]](c, 0), slab[Object](c), state[map[*types.Type]*typeChange](c)
	if *changes == nil {
		*changes = map[*types.Type]*typeChange{}
	}
	for _, change := range *changes {
		change.out.Reset(c.out.Len())
	}
	args := slices.Delete(slices.Clone(c.args), 1, 2)
	return eachResult(c, func(row int32) (result nullable[*Object], err error) {
		to, o := targetType(c.args[1], row), values[row]
		if to == types.Object || o.Null && (to == nil || to.CanBeNull() && !to.IsNullable()) || !o.Null && o.Value.Type() == to {
			return o, nil
		}
		if coded := codedTypes(); o.Null || to == nil || !slices.Contains(coded[:], to) {
			return result, throw("InvalidCastException", "convert a value that is not null to a number, bool, char, string or DateTime",
				"%s cannot be converted to %s", Show(c.args[0], row), Show(c.args[1], row))
		}
		if (*changes)[to] == nil {
			(*changes)[to] = &typeChange{convertKernel(c.Run, simpleName(to), slices.Delete(slices.Clone(c.Args), 1, 2), to), renew(nil, to, c.out.Len())}
		}
		change := (*changes)[to]
		boxes[row] = Object{Vector: change.out, Row: row}
		return nullable[*Object]{Value: &boxes[row]}, change.kernel(change.out, args, vector.All(int(row) + 1)[row:])
	})
}

// targetType reads a Type or a TypeCode. It is nil for a code that names no type.
func targetType(v *vector.Vector, row int32) *types.Type {
	if v.Layout() == vector.Boxed {
		return v.Objects[row].(*types.Type)
	}
	if coded, code := codedTypes(), vector.Values[uint32](v)[row]; code < uint32(len(coded)) {
		return coded[code]
	}
	return nil
}
