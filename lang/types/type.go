// Package types describes U-SQL's types, the members of the C# library, and
// C#'s rules of conversion and promotion.
//
// Types are interned: two *Type are the same type exactly when they are ==.
package types

import (
	"encoding/binary"
	"math"
	"strings"
	"sync"
	"sync/atomic"
)

// Kind is a family of types.
type Kind uint8

// The kinds, each with the Go type that holds one of its values.
const (
	KindBool           Kind = iota // bool
	KindSByte                      // int8
	KindByte                       // uint8
	KindShort                      // int16
	KindUShort                     // uint16
	KindInt                        // int32
	KindUInt                       // uint32
	KindLong                       // int64
	KindULong                      // uint64
	KindFloat                      // float32
	KindDouble                     // float64
	KindDecimal                    // value.Decimal
	KindChar                       // uint16
	KindDateTime                   // value.DateTime
	KindGuid                       // value.Guid
	KindTimeSpan                   // value.TimeSpan
	KindDateTimeOffset             // value.DateTimeOffset
	KindEnum                       // int32
	KindString                     // string
	KindBytes                      // []byte; this is byte[]
	KindSqlArray                   // []any
	KindSqlMap                     // []any of KeyValuePair records, in key order
	KindArray                      // []any; T[] other than byte[]
	KindRecord                     // []any of fields; KeyValuePair, Tuple, anonymous types
	KindClass                      // whatever the library keeps for it; also interfaces and object
	KindFunc                       // whatever the evaluator keeps for it
	KindNull                       // the literal null
	KindVoid                       // no value
	KindParameter                  // a generic member's T
)

// Type is a C# type. It is immutable.
type Type struct {
	Kind Kind
	// Name is the full .NET name without type arguments, such as System.Int32.
	Name string
	// Args are the type arguments: an array's element, a map's key and value,
	// a record's fields, or a Func's parameters and then its result.
	Args []*Type
	// Fields names the Args of an anonymous type.
	Fields []string

	id       uint64 // identifies it in the key of a type that it is an argument of
	open     bool   // it is or has a type parameter
	user     bool   // one of its arguments is or has a user-defined type
	parts    int    // see Parts
	short    string // how a script spells it
	nullable *Type  // T?, when this is a value type T
	plain    *Type  // T, when this is T?
}

// The built-in types.
var (
	Bool           = ValueType(KindBool, "System.Boolean", "bool")
	SByte          = ValueType(KindSByte, "System.SByte", "sbyte")
	Byte           = ValueType(KindByte, "System.Byte", "byte")
	Short          = ValueType(KindShort, "System.Int16", "short")
	UShort         = ValueType(KindUShort, "System.UInt16", "ushort")
	Int            = ValueType(KindInt, "System.Int32", "int")
	UInt           = ValueType(KindUInt, "System.UInt32", "uint")
	Long           = ValueType(KindLong, "System.Int64", "long")
	ULong          = ValueType(KindULong, "System.UInt64", "ulong")
	Float          = ValueType(KindFloat, "System.Single", "float")
	Double         = ValueType(KindDouble, "System.Double", "double")
	Decimal        = ValueType(KindDecimal, "System.Decimal", "decimal")
	Char           = ValueType(KindChar, "System.Char", "char")
	DateTime       = ValueType(KindDateTime, "System.DateTime", "DateTime")
	Guid           = ValueType(KindGuid, "System.Guid", "Guid")
	TimeSpan       = ValueType(KindTimeSpan, "System.TimeSpan", "TimeSpan")
	DateTimeOffset = ValueType(KindDateTimeOffset, "System.DateTimeOffset", "DateTimeOffset")
	String         = ReferenceType(KindString, "System.String", "string")
	Bytes          = ReferenceType(KindBytes, "System.Array", "byte[]", Byte)
	Object         = ReferenceType(KindClass, "System.Object", "object")
	Encoding       = Class("System.Text.Encoding")
	Null           = ReferenceType(KindNull, "null", "null")
	Void           = ReferenceType(KindVoid, "System.Void", "void")
)

var (
	interned sync.Map // from a type's name and arguments to the type
	lastID   atomic.Uint64
)

func intern(t *Type) *Type {
	key := append([]byte(t.Name), 0)
	t.open = t.Kind == KindParameter
	for _, arg := range t.Args {
		t.open, t.user = t.open || arg.IsOpen(), t.user || arg.HasUserDefined()
		t.parts = min(t.parts+arg.Parts(), math.MaxInt32/2)
		key = binary.AppendUvarint(key, arg.id)
	}
	t.id = lastID.Add(2)
	if t.nullable != nil {
		t.nullable.id = t.id + 1
	}
	known, _ := interned.LoadOrStore(string(key), t)
	return known.(*Type)
}

// ValueType returns a type that cannot be null, but has a nullable form.
func ValueType(kind Kind, name, short string, args ...*Type) *Type {
	t := &Type{Kind: kind, Name: name, Args: args, short: short}
	t.nullable = &Type{Kind: kind, Name: name, Args: args, short: short + "?", plain: t}
	return intern(t)
}

// ReferenceType returns a type that can be null.
func ReferenceType(kind Kind, name, short string, args ...*Type) *Type {
	return intern(&Type{Kind: kind, Name: name, Args: args, short: short})
}

// Class returns the library class or interface with this full name.
func Class(name string, args ...*Type) *Type {
	return ReferenceType(KindClass, name, spell(name[strings.LastIndexByte(name, '.')+1:], args), args...)
}

// Enum returns the enum with this full name.
func Enum(name string) *Type {
	return ValueType(KindEnum, name, name[strings.LastIndexByte(name, '.')+1:])
}

// Array returns element[].
func Array(element *Type) *Type {
	if element == Byte {
		return Bytes
	}
	return ReferenceType(KindArray, "System.Array", element.short+"[]", element)
}

// SqlArray returns SQL.ARRAY<element>.
func SqlArray(element *Type) *Type {
	args := []*Type{element}
	return ReferenceType(KindSqlArray, "Microsoft.Analytics.Types.Sql.SqlArray", spell("SQL.ARRAY", args), args...)
}

// SqlMap returns SQL.MAP<key, value>.
func SqlMap(key, value *Type) *Type {
	args := []*Type{key, value}
	return ReferenceType(KindSqlMap, "Microsoft.Analytics.Types.Sql.SqlMap", spell("SQL.MAP", args), args...)
}

// KeyValuePair returns KeyValuePair<key, value>.
func KeyValuePair(key, value *Type) *Type {
	args := []*Type{key, value}
	return ValueType(KindRecord, "System.Collections.Generic.KeyValuePair", spell("KeyValuePair", args), args...)
}

// Tuple returns Tuple<items...>, with any number of items.
func Tuple(items ...*Type) *Type {
	return ReferenceType(KindRecord, "System.Tuple", spell("Tuple", items), items...)
}

func spell(name string, args []*Type) string {
	if len(args) == 0 {
		return name
	}
	names := make([]string, len(args))
	for i, arg := range args {
		names[i] = arg.short
	}
	return name + "<" + abridge(strings.Join(names, ",")) + ">"
}

// abridge bounds a spelling, which can double in length with each level of nesting.
func abridge(spelling string) string {
	const longest = 200
	if len(spelling) > longest {
		return strings.ToValidUTF8(spelling[:longest], "") + "..."
	}
	return spelling
}

// String returns the type as a script spells it.
func (t *Type) String() string { return t.short }

// Parts counts t and the types within it, each as often as it occurs. The count can
// double with each level of nesting, and so can the size of a value.
func (t *Type) Parts() int { return 1 + t.Plain().parts }

// CanBeNull reports whether t is T? or a reference type.
func (t *Type) CanBeNull() bool { return t.nullable == nil }

// IsNullable reports whether t is T? for a value type T.
func (t *Type) IsNullable() bool { return t.plain != nil }

// IsScalarColumn reports whether a column can have the type t, and t is no array, map or user-defined type.
func (t *Type) IsScalarColumn() bool { return t.Kind <= KindGuid || t == String || t == Bytes }

// OrNull returns T? for a value type T, and any other type itself.
func (t *Type) OrNull() *Type {
	if t.nullable != nil {
		return t.nullable
	}
	return t
}

// Plain returns T for T?, and any other type itself.
func (t *Type) Plain() *Type {
	if t.plain != nil {
		return t.plain
	}
	return t
}

// Element returns the type of an array's elements or a map's entries.
func (t *Type) Element() *Type {
	if t.Kind == KindSqlMap {
		return KeyValuePair(t.Args[0], t.Args[1])
	}
	return t.Args[0]
}
