package types

// IsIntegral reports whether t is one of the eight integer types or its nullable form.
func (t *Type) IsIntegral() bool { return KindSByte <= t.Kind && t.Kind <= KindULong }

// IsNumeric reports whether t is an integer type, float, double or decimal, or its nullable form.
func (t *Type) IsNumeric() bool { return KindSByte <= t.Kind && t.Kind <= KindDecimal }

// IsUnsigned reports whether t is an integer type with no negative values, or char.
func (t *Type) IsUnsigned() bool {
	switch t.Kind {
	case KindByte, KindUShort, KindUInt, KindULong, KindChar:
		return true
	}
	return false
}

// Bits returns the width of an integer type, char or enum, and 0 for any other.
func (t *Type) Bits() int {
	switch {
	case t.IsIntegral():
		return 8 << ((t.Kind - KindSByte) / 2)
	case t.Kind == KindChar:
		return 16
	case t.Kind == KindEnum:
		return 32
	}
	return 0
}

// Widens reports whether C# converts one numeric type or char to another
// implicitly. It ignores whether they are nullable.
func Widens(from, to *Type) bool {
	whole := from.IsIntegral() || from.Kind == KindChar
	switch {
	case !to.IsNumeric() || from.Kind == to.Kind:
		return false
	case !whole:
		return from.Kind == KindFloat && to.Kind == KindDouble
	case !to.IsIntegral():
		return true
	case to.IsUnsigned():
		return from.IsUnsigned() && from.Bits() <= to.Bits()
	}
	return from.Bits() < to.Bits()
}
