package builtin

import (
	"github.com/usql/usql/lang/types"
	"github.com/usql/usql/lang/value/text"
	"github.com/usql/usql/runtime/vector"
)

// Every comparer is kept as the text.Comparison that it applies to strings.

func comparerEntries() []Entry {
	return []Entry{total("static Comparer<T> Comparer<T>.Default", constant(text.CurrentCulture), `Comparer<string>.Default.Compare("a", "B")`, "-1")}
}

func equalityComparerEntries() []Entry {
	return []Entry{total("static EqualityComparer<T> EqualityComparer<T>.Default", constant(text.Ordinal),
		"new[] { 1, 1 }.Distinct(EqualityComparer<int>.Default).Count()", "1")}
}

func comparerInterfaceEntries() []Entry {
	return []Entry{partial("int IComparer<T>.Compare(T x, T y)", kernel(func(c *call) error {
		how := read[text.Comparison](c, 0)
		return eachResult(c, func(row int32) (int32, error) { return compareTo(how[row], c.args[1], row, c.args[2], row) })
	}), "Comparer<int?>.Default.Compare(null, 1)", "-1")}
}

func equalityComparerInterfaceEntries() []Entry {
	return []Entry{
		total("bool IEqualityComparer<T>.Equals(T x, T y)", kernel(func(c *call) error {
			how, keys := read[text.Comparison](c, 0), state[[2][]byte](c)
			return eachResult(c, func(row int32) (bool, error) {
				if boxesArray(c.args[1], row) && boxesArray(c.args[2], row) {
					return false, referenceComparison()
				}
				for i := range keys {
					keys[i] = appendKeyUnder(how[row], keys[i][:0], c.args[1+i], row)
				}
				return string(keys[0]) == string(keys[1]), nil
			})
		}), "EqualityComparer<double>.Default.Equals(double.NaN, double.NaN)", "true"),
		total("int IEqualityComparer<T>.GetHashCode(T obj)", kernel(func(c *call) error {
			how, v := read[text.Comparison](c, 0), c.args[1]
			return eachResult(c, func(row int32) (int32, error) {
				switch {
				case v.IsNull(row):
					return 0, nil
				case v.Type.Kind == types.KindString:
					return hashUnderComparison(how[row], v.Str(row)), nil
				}
				return hashObject(&Object{Vector: v, Row: row}), nil
			})
		}), "EqualityComparer<int>.Default.GetHashCode(7)", "7"),
	}
}

// compareToObject returns the entry of a type's CompareTo(object). x is a value of the type.
func compareToObject(owner, x string) Entry {
	return partial("int "+owner+".CompareTo(object value)", kernel(func(c *call) error {
		return eachResult(c, func(row int32) (int32, error) { return compareTo(text.CurrentCulture, c.args[0], row, c.args[1], row) })
	}), x+".CompareTo((object)null)", "1")
}

// compareTo is IComparable.CompareTo for rows of any type, boxed or not. Null is first.
func compareTo(how text.Comparison, a *vector.Vector, i int32, b *vector.Vector, j int32) (int32, error) {
	if x, y := a.IsNull(i), b.IsNull(j); x || y {
		return int32(Bit(y) - Bit(x)), nil
	}
	a, i = unwrap(a, i)
	b, j = unwrap(b, j)
	t := a.Type.Plain()
	if other := b.Type.Plain(); other != t {
		return 0, throw("ArgumentException", "cast one of them to the other's type", "the %s %s cannot be compared with the %s %s", t, Show(a, i), other, Show(b, j))
	}
	switch t.Kind { // the narrow types give their difference
	case types.KindSByte:
		return difference[int8](a, i, b, j), nil
	case types.KindByte:
		return difference[uint8](a, i, b, j), nil
	case types.KindShort:
		return difference[int16](a, i, b, j), nil
	case types.KindUShort, types.KindChar:
		return difference[uint16](a, i, b, j), nil
	}
	compare, err := orderOfPresent(t, how)
	if err != nil {
		return 0, err
	}
	return int32(compare(a, i, b, j)), nil
}

func difference[T int8 | uint8 | int16 | uint16](a *vector.Vector, i int32, b *vector.Vector, j int32) int32 {
	return int32(vector.Values[T](a)[i]) - int32(vector.Values[T](b)[j])
}

// unwrap returns where the value of a row that is not null is.
func unwrap(v *vector.Vector, row int32) (*vector.Vector, int32) {
	if v.Type == types.Object {
		o := v.Objects[row].(*Object)
		return o.Vector, o.Row
	}
	return v, row
}
