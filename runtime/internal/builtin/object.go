package builtin

import (
	"hash/crc32"

	"github.com/usql/usql/lang/types"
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
		first := AppendEquality((*key)[:0], c.args[0], row)
		*key = AppendEquality(first, c.args[1], row)
		return string((*key)[:len(first)]) == string((*key)[len(first):]), nil
	})
}

// hashObject gives equal values equal codes. Those of int and string are .NET's.
func hashObject(o *Object) int32 {
	switch o.Type().Kind {
	case types.KindInt, types.KindEnum:
		return vector.Values[int32](o.Vector)[o.Row]
	case types.KindString:
		return hashString(o.Vector.Str(o.Row))
	}
	return int32(crc32.ChecksumIEEE(AppendEquality(nil, o.Vector, o.Row)))
}
