package builtin

import (
	"encoding/binary"
	"hash/crc32"
	"math"
	"slices"

	"github.com/usql/usql/lang/types"
	"github.com/usql/usql/lang/value"
	"github.com/usql/usql/runtime/vector"
)

func objectEntries() []Entry {
	return []Entry{
		total("string Object.ToString()", text1(func(dst []byte, o *Object) ([]byte, error) { return appendValue(dst, o.Vector, o.Row), nil }),
			`Tuple.Create(1, "a").ToString()`, `"(1, a)"`),
		total("bool Object.Equals(object obj)", kernel(equalObjects), `Tuple.Create(1, "a").Equals(Tuple.Create(1, "a"))`, "true"),
		total("static bool Object.Equals(object objA, object objB)", kernel(equalObjects), "Object.Equals(1, 1L)", "false"),
		total("int Object.GetHashCode()", map1(hashObject), "((object)7).GetHashCode()", "7"),
		total("Type Object.GetType()", map1(func(o *Object) *types.Type { return typeOf(o.Vector, o.Row) }),
			"(1 + 1L).GetType().ToString()", `"System.Int64"`),
	}
}

func equalObjects(c *call) error {
	key := state[[]byte](c)
	return eachResult(c, func(row int32) (bool, error) {
		if boxesArray(c.args[0], row) && boxesArray(c.args[1], row) {
			return false, referenceComparison()
		}
		first := AppendEquality((*key)[:0], c.args[0], row)
		*key = AppendEquality(first, c.args[1], row)
		return string((*key)[:len(first)]) == string((*key)[len(first):]), nil
	})
}

// referenceComparison refuses what the binder would have, had object not hidden the arrays from it.
func referenceComparison() error {
	return throw("NotSupportedException", `cast them to their own type, and use SequenceEqual or a text such as string.Join(",", items)`,
		"this would compare references to arrays, not contents")
}

// boxesArray reports whether a row, or a field of it, is an object with an array in it.
func boxesArray(v *vector.Vector, row int32) bool {
	switch v.Layout() {
	case vector.Boxed:
		o, ok := v.Objects[row].(*Object)
		return ok && !v.IsNull(row) && holdsArray(o.Vector, o.Row)
	case vector.Record:
		return anyField(v, row, boxesArray)
	}
	return false
}

func holdsArray(v *vector.Vector, row int32) bool {
	if v.Layout() == vector.Record {
		return anyField(v, row, holdsArray)
	}
	return isArray(v.Type) && !v.IsNull(row) || boxesArray(v, row)
}

func anyField(v *vector.Vector, row int32, test func(*vector.Vector, int32) bool) bool {
	return !v.IsNull(row) && slices.ContainsFunc(v.Children, func(field *vector.Vector) bool { return test(field, row) })
}

// hashObject gives equal values equal codes. Those of numbers, dates, Guids and strings are the .NET Framework's.
func hashObject(o *Object) int32 {
	fold := func(word uint64) int32 { return int32(word) ^ int32(word>>32) }
	switch x := o.Vector.Get(o.Row).(type) {
	case bool:
		return int32(Bit(x))
	case int8:
		return int32(x) ^ int32(x)<<8
	case int16:
		return int32(uint16(x)) | int32(x)<<16
	case uint8:
		return int32(x)
	case uint16:
		return int32(x) | int32(x)<<16*int32(Bit(o.Type() == types.Char))
	case int32:
		return x
	case uint32:
		return int32(x)
	case int64:
		return fold(uint64(x))
	case uint64:
		return fold(x)
	case float32:
		return int32(math.Float32bits(x + 0)) // the zeros are equal
	case float64:
		return fold(math.Float64bits(x + 0))
	case value.Decimal:
		return fold(math.Float64bits(x.Float64()) &^ 15)
	case value.DateTime:
		return fold(uint64(x.Ticks()))
	case value.DateTimeOffset:
		return fold(uint64(x.UTC))
	case value.TimeSpan:
		return fold(uint64(x))
	case value.Guid:
		return fold(binary.BigEndian.Uint64(x[:])) ^ int32(x[10])<<24 ^ int32(x[15])
	case string:
		return hashString(x)
	}
	return int32(crc32.ChecksumIEEE(AppendEquality(nil, o.Vector, o.Row)))
}
