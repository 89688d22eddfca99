package text

import (
	"cmp"

	"github.com/usql/usql/lang/value/wtf8"
)

// Comparison is .NET's StringComparison.
type Comparison int32

// The comparisons, numbered as in .NET. The two cultures sort alike.
const (
	CurrentCulture Comparison = iota
	CurrentCultureIgnoreCase
	InvariantCulture
	InvariantCultureIgnoreCase
	Ordinal
	OrdinalIgnoreCase
)

func (c Comparison) ignoresCase() bool { return c&1 != 0 }
func (c Comparison) cultural() bool    { return c < Ordinal }

// Compare returns a number below, at or above zero as a sorts before, with or
// after b. An ordinal result is the difference of the first units that differ.
func (c Comparison) Compare(a, b string) int {
	switch c {
	case Ordinal:
		return compareOrdinal(a, b)
	case OrdinalIgnoreCase:
		return compareOrdinalIgnoreCase(a, b)
	}
	return compareCultural(a, b, c.ignoresCase())
}

// Equal reports whether a and b compare as equal.
func (c Comparison) Equal(a, b string) bool {
	return a == b || c != Ordinal && c.Compare(a, b) == 0
}

// AppendKey appends bytes that are equal for two strings exactly when Equal
// holds for them. Their order means nothing.
func (c Comparison) AppendKey(dst []byte, s string) []byte {
	switch c {
	case Ordinal:
		return append(dst, s...)
	case OrdinalIgnoreCase:
		return UpperInvariant.Append(dst, s)
	}
	return appendCulturalKey(dst, s, c.ignoresCase())
}

func compareOrdinal(a, b string) int {
	i, n := 0, min(len(a), len(b))
	if n == 0 { // .NET compares the first units before the lengths, and 0 ends a string
		x, _ := wtf8.At(a, 0)
		y, _ := wtf8.At(b, 0)
		return cmp.Or(int(x)-int(y), wtf8.Len(a)-wtf8.Len(b))
	}
	for i < n && a[i] == b[i] {
		i++
	}
	if i < n && a[i]|b[i] < 0x80 {
		return int(a[i]) - int(b[i])
	}
	for 0 < i && i < n && a[i]&0xC0 == 0x80 {
		i--
	}
	return compareUnits(a[i:], b[i:], func(r rune) rune { return r })
}

func compareOrdinalIgnoreCase(a, b string) int {
	i, n := 0, min(len(a), len(b))
	for ; i < n && a[i]|b[i] < 0x80; i++ {
		if x, y := upperASCII(a[i]), upperASCII(b[i]); x != y {
			return int(x) - int(y)
		}
	}
	return compareUnits(a[i:], b[i:], UpperInvariant.Rune)
}

func upperASCII(b byte) byte {
	if b-'a' < 26 {
		return b - 0x20
	}
	return b
}

func compareUnits(a, b string, mapping func(rune) rune) int {
	for a != "" && b != "" {
		x, xSize := wtf8.Decode(a)
		y, ySize := wtf8.Decode(b)
		if x != y && max(x, y) > 0xFFFF { // the units differ from the code points
			xHigh, _ := wtf8.At(a, 0)
			yHigh, _ := wtf8.At(b, 0)
			xLow, xMore := wtf8.At(a, 1)
			yLow, yMore := wtf8.At(b, 1)
			if xHigh == yHigh && (!xMore || !yMore) {
				break
			}
			return int(cmp.Or(mapping(rune(xHigh))-mapping(rune(yHigh)), mapping(rune(xLow))-mapping(rune(yLow))))
		}
		if x != y && mapping(x) != mapping(y) {
			return int(mapping(x) - mapping(y))
		}
		a, b = a[xSize:], b[ySize:]
	}
	return wtf8.Len(a) - wtf8.Len(b)
}
