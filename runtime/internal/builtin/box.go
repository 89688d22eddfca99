package builtin

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/usql/usql/lang/diag"
	"github.com/usql/usql/lang/types"
	"github.com/usql/usql/lang/value"
	"github.com/usql/usql/lang/value/wtf8"
	"github.com/usql/usql/runtime/vector"
)

// Object is a value of type object: a row, never null, of a vector whose Type
// is the value's own. It is Transient.
type Object struct {
	Vector *vector.Vector
	Row    int32
	kept   bool
}

// NewObject boxes a value in the form of Vector.Get.
func NewObject(t *types.Type, x any) *Object {
	v := renew(nil, t, 1)
	v.Set(0, x)
	return &Object{Vector: v, kept: true}
}

// Type returns the type of the boxed value.
func (o *Object) Type() *types.Type { return o.Vector.Type.Plain() }

// Keep implements Transient.
func (o *Object) Keep() any {
	if o.kept {
		return o
	}
	return NewObject(o.Type(), get(o.Vector, o.Row))
}

// Clone implements Mutable.
func (o *Object) Clone() any { return NewObject(o.Type(), Clone(o.Vector.Get(o.Row))) }

// formatter appends the text of a row that is not null.
type formatter func(dst []byte, v *vector.Vector, row int32) []byte

// compileFormat returns ToString(format, culture) for values of a type other
// than object. As in String.Format, a type that has no formats ignores them.
func compileFormat(t *types.Type, format string, culture value.Culture) (formatter, error) {
	switch t.Kind {
	case types.KindSByte:
		return signedFormat[int8](format, culture, 8)
	case types.KindShort:
		return signedFormat[int16](format, culture, 16)
	case types.KindInt:
		return signedFormat[int32](format, culture, 32)
	case types.KindLong:
		return signedFormat[int64](format, culture, 64)
	case types.KindByte:
		return unsignedFormat[uint8](format, culture)
	case types.KindUShort:
		return unsignedFormat[uint16](format, culture)
	case types.KindUInt:
		return unsignedFormat[uint32](format, culture)
	case types.KindULong:
		return unsignedFormat[uint64](format, culture)
	case types.KindFloat:
		f, err := value.CompileNumberFormat(format, culture, value.Floats)
		return formatWith(f.AppendFloat32), err
	case types.KindDouble:
		f, err := value.CompileNumberFormat(format, culture, value.Floats)
		return formatWith(f.AppendFloat64), err
	case types.KindDecimal:
		f, err := value.CompileNumberFormat(format, culture, value.Decimals)
		return formatWith(f.AppendDecimal), err
	case types.KindDateTime:
		f, err := value.CompileDateFormat(format, culture)
		return formatWith(f.Append), err
	case types.KindDateTimeOffset:
		f, err := value.CompileOffsetFormat(format, culture)
		return formatWith(f.AppendOffset), err
	case types.KindTimeSpan:
		f, err := value.CompileTimeSpanFormat(format)
		return formatWith(f.Append), err
	case types.KindGuid:
		f, err := value.CompileGuidFormat(format)
		return formatWith(f.Append), err
	case types.KindEnum:
		return enumFormat(t.Plain(), format)
	}
	return appendValue, nil
}

func formatWith[T any](f func([]byte, T) []byte) formatter {
	return func(dst []byte, v *vector.Vector, row int32) []byte { return f(dst, vector.Values[T](v)[row]) }
}

func signedFormat[T int8 | int16 | int32 | int64](format string, culture value.Culture, size int) (formatter, error) {
	f, err := value.CompileNumberFormat(format, culture, value.Integers)
	return func(dst []byte, v *vector.Vector, row int32) []byte {
		return f.AppendInt(dst, int64(vector.Values[T](v)[row]), size)
	}, err
}

func unsignedFormat[T uint8 | uint16 | uint32 | uint64](format string, culture value.Culture) (formatter, error) {
	f, err := value.CompileNumberFormat(format, culture, value.Integers)
	return func(dst []byte, v *vector.Vector, row int32) []byte {
		return f.AppendUint(dst, uint64(vector.Values[T](v)[row]))
	}, err
}

func enumFormat(t *types.Type, format string) (formatter, error) {
	switch strings.ToUpper(format) {
	case "", "G", "F":
		return formatWith(func(dst []byte, v int32) []byte { return append(dst, EnumName(t, v)...) }), nil
	case "D":
		return signedFormat[int32]("", 0, 32)
	case "X":
		return signedFormat[int32]("X8", 0, 32)
	}
	return nil, throw("FormatException", "use G, D, X or F", "%q is not a format for an enum", format)
}

// plain holds ToString() for each kind that has formats.
var plain struct {
	once    sync.Once
	formats [types.KindEnum]formatter
}

func plainFormat(kind types.Kind) formatter {
	plain.once.Do(func() {
		for kind := range types.KindEnum {
			plain.formats[kind], _ = compileFormat(&types.Type{Kind: kind}, "", 0) // no format is never wrong
		}
	})
	return plain.formats[kind]
}

// appendValue appends ToString() of a row of any type, and nothing for null.
// It does not join halves of a surrogate pair with what dst holds.
func appendValue(dst []byte, v *vector.Vector, row int32) []byte {
	if v.IsNull(row) {
		return dst
	}
	switch t := v.Type.Plain(); t.Kind {
	case types.KindString:
		return append(dst, v.Str(row)...)
	case types.KindBool:
		return value.AppendBool(dst, vector.Values[bool](v)[row])
	case types.KindChar:
		return wtf8.AppendRune(dst, rune(vector.Values[uint16](v)[row]))
	case types.KindEnum:
		return append(dst, EnumName(t, vector.Values[int32](v)[row])...)
	case types.KindRecord:
		return appendRecord(dst, v, row)
	case types.KindClass:
		switch x := v.Objects[row].(type) {
		case *Object:
			return appendValue(dst, x.Vector, x.Row)
		case *types.Type:
			return append(dst, runtimeName(x)...)
		case fmt.Stringer:
			return append(dst, x.String()...)
		}
	default:
		if v.Layout() == vector.Fixed {
			return plainFormat(t.Kind)(dst, v, row)
		}
	}
	return append(dst, runtimeName(v.Type.Plain())...)
}

func appendRecord(dst []byte, v *vector.Vector, row int32) []byte {
	open, end, names := "(", ")", v.Type.Plain().Fields
	switch {
	case v.Type.Name == "System.Collections.Generic.KeyValuePair":
		open, end, names = "[", "]", nil
	case v.Type.Name == "System.Tuple":
		names = nil
	case len(names) == 0:
		return append(dst, "{ }"...)
	default:
		open, end = "{ ", " }"
	}
	dst = append(dst, open...)
	for i, field := range v.Children {
		if i > 0 {
			dst = append(dst, ", "...)
		}
		if names != nil {
			dst = append(append(dst, names[i]...), " = "...)
		}
		dst = appendValue(dst, field, row)
	}
	return append(dst, end...)
}

// runtimeName spells a type as Type.ToString does.
func runtimeName(t *types.Type) string {
	switch {
	case t.IsNullable():
		return "System.Nullable`1[" + runtimeName(t.Plain()) + "]"
	case t.Kind == types.KindArray || t.Kind == types.KindBytes:
		return runtimeName(t.Args[0]) + "[]"
	case len(t.Args) == 0:
		return t.Name
	}
	args := make([]string, len(t.Args))
	for i, arg := range t.Args {
		args[i] = runtimeName(arg)
	}
	return fmt.Sprintf("%s`%d[%s]", t.Name, len(args), strings.Join(args, ","))
}

// Show returns a row's value for a message.
func Show(v *vector.Vector, row int32) string {
	switch {
	case v.IsNull(row):
		return "null"
	case v.Type.Kind == types.KindString:
		return diag.Quote(v.Str(row))
	}
	return strings.Trim(diag.Quote(string(appendValue(nil, v, row))), `"`)
}

// EnumName returns an enum value's name, the names of its flags, or else its number.
func EnumName(t *types.Type, v int32) string {
	definition := Library().Definition(t.Name)
	for _, named := range definition.Values {
		if named.Value == v {
			return named.Name
		}
	}
	var names []string
	rest := v
	descending := func(a, b types.EnumValue) int { return cmp.Compare(uint32(b.Value), uint32(a.Value)) }
	for _, flag := range slices.SortedStableFunc(slices.Values(definition.Values), descending) {
		if definition.Flags && flag.Value != 0 && rest&flag.Value == flag.Value {
			names, rest = append(names, flag.Name), rest&^flag.Value
		}
	}
	if rest != 0 || names == nil {
		return strconv.Itoa(int(v))
	}
	slices.Reverse(names)
	return strings.Join(names, ", ")
}
