package text

import (
	"math"

	"github.com/usql/usql/lang/value"
	"github.com/usql/usql/runtime/vector"
)

// shortNumber is a field of an optional minus and up to 16 digits, one of which
// but the last may be a point. It holds the digits above a byte with their scale.
// Most numbers in files are short. The others go to the parsers of package value.
type shortNumber int64

const notShort shortNumber = -1

func (n shortNumber) digits() int64 { return int64(n) >> 8 }
func (n shortNumber) scale() uint8  { return uint8(n) }

// skipNumbers stands in for scanNumbers where no kernel fits.
func skipNumbers(numbers []shortNumber) {
	for i := range numbers {
		numbers[i] = notShort
	}
}

func (f *fieldSet) shortNumbers() []shortNumber {
	numbers := f.numbers[:len(f.spans)]
	scanNumbers(numbers, f.text, f.spans)
	return numbers
}

func parseIntegers[T int8 | uint8 | int16 | uint16 | int32 | uint32 | int64](f *fieldSet, v *vector.Vector) {
	numbers := f.shortNumbers()
	values := vector.Values[T](v)[:len(numbers)]
	read := func(s string) (T, bool) {
		n, ok := value.ReadInt(s)
		return T(n), ok && int64(T(n)) == n
	}
	for i, n := range numbers {
		if values[i] = T(n.digits()); shortNumber(values[i])<<8 != n {
			values[i] = parseOne(f, i, read)
		}
	}
}

func parseDecimals(f *fieldSet, v *vector.Vector) {
	numbers := f.shortNumbers()
	values := vector.Values[value.Decimal](v)[:len(numbers)]
	for i, n := range numbers {
		if values[i] = value.NewDecimal(n.digits(), int(n.scale())); n == notShort {
			values[i] = parseOne(f, i, value.ReadDecimal)
		}
	}
}

// parseFloats rounds once to a double: with a point there are at most 15 digits, so both sides
// of the division are exact. A float is rounded from that double, as in .NET.
func parseFloats[T float32 | float64](read func(string) (T, bool)) parser {
	var powers [16]float64
	for i := range powers {
		powers[i] = math.Pow10(i)
	}
	return func(f *fieldSet, v *vector.Vector) {
		numbers := f.shortNumbers()
		values := vector.Values[T](v)[:len(numbers)]
		for i, n := range numbers {
			if values[i] = T(float64(n.digits()) / powers[n.scale()%16]); n == notShort {
				values[i] = parseOne(f, i, read)
			}
		}
	}
}
