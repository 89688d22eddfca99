package builtin

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/usql/usql/lang/diag"
	"github.com/usql/usql/lang/types"
	"github.com/usql/usql/runtime/vector"
)

// enumNameEntries are the members of Enum that go between names and values.
func enumNameEntries() []Entry {
	return expand([]Entry{
		partial("static object Enum.Parse($t, string value)", kernel(parseEnum), `(DayOfWeek)Enum.Parse($d, "Friday")`, "DayOfWeek.Friday"),
		partial("static object Enum.Parse($t, string value, bool ignoreCase)", kernel(parseEnum), `(int)(DayOfWeek)Enum.Parse($d, "friday", true)`, "5"),
		partial("static bool Enum.TryParse<E>(string value, out E result)", kernel(tryParseEnum),
			`((Func<int>)(() => { DayOfWeek d; return Enum.TryParse("friday", out d) ? (int)d : -1; }))()`, "-1"),
		partial("static bool Enum.TryParse<E>(string value, bool ignoreCase, out E result)", kernel(tryParseEnum),
			`((Func<int>)(() => { DayOfWeek d; return Enum.TryParse("friday", true, out d) ? (int)d : -1; }))()`, "5"),
		partial("static string[] Enum.GetNames($t)", try1(func(t *types.Type) (list[string], error) {
			values, err := enumValues(t)
			names := make(list[string], len(values))
			for i, v := range values {
				names[i] = v.Name
			}
			return names, err
		}), "Enum.GetNames($d)[1]", `"Monday"`),
		partial("static string Enum.GetName($t, object value)", try2(enumNameOf), "Enum.GetName($d, 5)", `"Friday"`),
		partial("static bool Enum.IsDefined($t, object value)", try2(isDefinedEnum), `Enum.IsDefined($d, "Funday")`, "false"),
	}, "$t", "Type enumType", "$d", "typeof(DayOfWeek)")
}

func enumValues(t *types.Type) ([]types.EnumValue, error) {
	if !isEnum(t) {
		return nil, throw("ArgumentException", "name an enum, such as DayOfWeek", "%s is not an enum", t)
	}
	return Library().Definition(t.Name).Values, nil
}

// enumValue reads a number, or names with commas between them.
func enumValue(values []types.EnumValue, s string, ignoreCase bool) (v int32, ok bool) {
	if n, err := strconv.ParseInt(strings.TrimSpace(s), 10, 32); err == nil {
		return int32(n), true
	}
	for name := range strings.SplitSeq(s, ",") {
		name = strings.TrimSpace(name)
		i := slices.IndexFunc(values, func(v types.EnumValue) bool { return v.Name == name || ignoreCase && strings.EqualFold(v.Name, name) })
		if i < 0 {
			return 0, false
		}
		v |= values[i].Value
	}
	return v, true
}

func parseEnum(c *call) error {
	enums, s, ignoreCase := read[*types.Type](c, 0), read[string](c, 1), readOptional[bool](c, types.KindBool, 2)
	return eachResult(c, func(row int32) (*Object, error) {
		values, err := enumValues(enums[row])
		v, ok := enumValue(values, s[row], ignoreCase.or(row, false))
		if err != nil || !ok {
			return nil, cmp.Or(err, throw("ArgumentException", "test it with Enum.TryParse", "%s is not a %s", diag.Quote(s[row]), enums[row]))
		}
		return NewObject(enums[row], v), nil
	})
}

func tryParseEnum(c *call) error {
	last := len(c.args) - 1
	values, err := enumValues(c.Args[last])
	if err != nil {
		return fail(c.rows[0], err)
	}
	s, ignoreCase, out := read[nullable[string]](c, 0), readOptional[bool](c, types.KindBool, 1), outputs[int32](c, last)
	return eachResult(c, func(row int32) (ok bool, _ error) {
		out[row], ok = enumValue(values, s[row].Value, ignoreCase.or(row, false))
		return ok, nil
	})
}

// enumNumber unboxes an int, or a value of the enum t.
func enumNumber(t *types.Type, o *Object) (int32, error) {
	if o.Type() != t && o.Type() != types.Int {
		return 0, throw("ArgumentException", "cast it to the enum", "the %s %s is not a %s", o.Type(), Show(o.Vector, o.Row), t)
	}
	return vector.Values[int32](o.Vector)[o.Row], nil
}

func enumNameOf(t *types.Type, o *Object) (nullable[string], error) {
	values, err := enumValues(t)
	if err != nil {
		return nullable[string]{}, err
	}
	n, err := enumNumber(t, o)
	if i := slices.IndexFunc(values, func(v types.EnumValue) bool { return v.Value == n }); i >= 0 {
		return nullable[string]{Value: values[i].Name}, err
	}
	return nullable[string]{Null: true}, err
}

func isDefinedEnum(t *types.Type, o *Object) (bool, error) {
	if o.Type() != types.String {
		name, err := enumNameOf(t, o)
		return !name.Null, err
	}
	values, err := enumValues(t)
	return slices.ContainsFunc(values, func(v types.EnumValue) bool { return v.Name == o.Vector.Str(o.Row) }), err
}
