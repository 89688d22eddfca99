package value

import (
	"fmt"
	"math"
	"math/bits"
	"strings"
)

// NumberKind is a family of numeric types that take the same formats.
type NumberKind uint8

// The families of numeric types.
const (
	Integers NumberKind = iota
	Floats
	Decimals
)

// NumberFormat is a compiled numeric format string. Use only the methods for
// the kind that it was compiled for. It is safe for concurrent use.
type NumberFormat struct {
	letter    byte // of a standard format, in upper case; 0 for no format or a custom one
	lower     byte // 0x20 if it was written in lower case
	precision int  // -1 if not given
	culture   Culture
	custom    *customFormat
	places    int  // the fraction digits that it always rounds to, or -1
	plain     bool // it shows just those and the whole part, as F2 and 0.00 do
}

// CompileNumberFormat compiles a standard or custom format; an empty one gives
// the default text.
func CompileNumberFormat(format string, culture Culture, kind NumberKind) (*NumberFormat, error) {
	f := &NumberFormat{precision: -1, places: -1, culture: culture}
	if format == "" {
		return f, nil
	}
	rest, precision, count := cursor(format[1:]), 0, 0
	for ; rest.atDigit() && precision < 10; count++ {
		digit, _ := rest.digits(1)
		precision = precision*10 + digit
	}
	if !isLetter(format[0]) || rest != "" {
		f.custom = compileCustom(format)
		if s := f.custom.positive; f.custom.negative == s && !s.exponent {
			f.places = s.fraction + s.shift
			f.plain = format == strings.TrimSuffix("0."+strings.Repeat("0", s.fraction), ".")
		}
		return f, nil
	}
	if f.letter, f.lower = format[0]&^0x20, format[0]&0x20; count > 0 {
		f.precision = precision
	}
	if f.letter == 'F' || f.letter == 'N' || f.letter == 'C' {
		f.places, f.plain = f.precisionOr(2), f.letter == 'F'
	}
	letters := [...]string{Integers: "CDEFGNPX", Floats: "CEFGNPR", Decimals: "CEFGNP"}[kind]
	if strings.IndexByte(letters, f.letter) < 0 {
		return nil, fmt.Errorf("%q is not a format for %s; use one of the letters %s, or a pattern such as \"0.00\"",
			format, [...]string{"an integer", "a float or double", "a decimal"}[kind], letters)
	}
	return f, nil
}

// AppendInt appends a signed integer of the given number of bits, which the X
// format shows in two's complement.
func (f *NumberFormat) AppendInt(dst []byte, v int64, size int) []byte {
	if f.isDefault() {
		return AppendInt(dst, v)
	} else if f.letter == 'X' {
		return f.appendHex(dst, uint64(v)<<(64-size)>>(64-size))
	}
	return f.appendInteger(dst, v < 0, magnitude(v))
}

// AppendUint appends an unsigned integer.
func (f *NumberFormat) AppendUint(dst []byte, v uint64) []byte {
	if f.letter == 'X' {
		return f.appendHex(dst, v)
	}
	return f.appendInteger(dst, false, v)
}

func (f *NumberFormat) appendHex(dst []byte, v uint64) []byte {
	count := (bits.Len64(v|1) + 3) / 4
	dst = appendZeros(dst, f.precision-count)
	for count--; count >= 0; count-- {
		dst = append(dst, "0123456789ABCDEF"[v>>(4*count)&15]|f.lower)
	}
	return dst
}

func (f *NumberFormat) isDefault() bool { return f.letter == 0 && f.custom == nil }

func (f *NumberFormat) appendInteger(dst []byte, negative bool, m uint64) []byte {
	if f.letter == 'D' || f.letter == 'G' && f.precision < 1 || f.isDefault() {
		return appendPadded(appendMinus(dst, negative), m, f.precision)
	}
	var n number
	n.set(negative, uint128{0, m}, 0)
	return f.appendNumber(dst, &n, 0)
}

// AppendDecimal appends d.
func (f *NumberFormat) AppendDecimal(dst []byte, d Decimal) []byte {
	if f.letter == 'G' && f.precision < 0 || f.isDefault() {
		return d.Append(dst)
	}
	if f.plain && d.Scale() >= f.places {
		return d.Round(f.places, AwayFromZero).Append(dst)
	}
	var n number
	n.set(d.hi < 0, d.magnitude(), d.Scale())
	return f.appendNumber(dst, &n, MaxDecimalScale+1)
}

// AppendFloat64 appends v. As in the .NET Framework, a format first rounds to
// 15 digits, or to 17 if it asks for more.
func (f *NumberFormat) AppendFloat64(dst []byte, v float64) []byte {
	if f.isDefault() {
		return AppendFloat64(dst, v)
	}
	return f.appendFloat(dst, v, 64, 15)
}

// AppendFloat32 is AppendFloat64 with 7 and 9 digits.
func (f *NumberFormat) AppendFloat32(dst []byte, v float32) []byte {
	return f.appendFloat(dst, float64(v), 32, 7)
}

func (f *NumberFormat) appendFloat(dst []byte, v float64, size, digits int) []byte {
	if v-v != 0 || f.isDefault() {
		return appendFloat(dst, v, size)
	}
	if size == 64 && uint(f.places) < 15 {
		// Away from a tie, rounding to 15 digits first changes nothing.
		scaled := v * floatPow10[f.places]
		if whole := math.RoundToEven(scaled); math.Abs(scaled-whole) < 0.5-math.Abs(scaled)*2e-14 {
			return f.AppendDecimal(dst, NewDecimal(int64(whole), f.places))
		}
	}
	if f.letter == 'E' && f.precision >= digits || f.letter == 'G' && f.precision > digits {
		digits += 2
	}
	var n number
	n.setFloat(v, digits)
	if f.letter != 'R' {
		return f.appendNumber(dst, &n, digits)
	}
	if back, _ := n.float(); back != v && (size == 64 || float32(back) != float32(v)) {
		digits += 2
		n.setFloat(v, digits)
	}
	return n.appendGeneral(dst, digits, 'E')
}

func (f *NumberFormat) precisionOr(usual int) int {
	if f.precision < 0 {
		return usual
	}
	return f.precision
}

// appendNumber takes the number of digits that G shows by default.
func (f *NumberFormat) appendNumber(dst []byte, n *number, digits int) []byte {
	switch f.letter {
	case 0:
		return f.custom.append(dst, n)
	case 'G':
		if f.precision > 0 {
			digits = f.precision
		}
		return n.appendGeneral(dst, digits, 'E'|f.lower)
	case 'E':
		places := f.precisionOr(6)
		n.round(places + 1)
		exponent := n.rescale(1)
		return appendExponent(n.appendFixed(appendMinus(dst, n.negative), places, false), 'E'|f.lower, exponent, 3, true)
	case 'P':
		n.point += 2
	}
	places := f.precisionOr(2)
	n.round(n.point + places)
	switch {
	case f.letter == 'P':
		return append(n.appendFixed(appendMinus(dst, n.negative), places, true), " %"...)
	case f.letter != 'C':
		return n.appendFixed(appendMinus(dst, n.negative), places, f.letter == 'N')
	case n.negative:
		return append(n.appendFixed(append(append(dst, '('), f.culture.CurrencySymbol()...), places, true), ')')
	}
	return n.appendFixed(append(dst, f.culture.CurrencySymbol()...), places, true)
}

// rescale leaves the given number of digits before the point, and returns the
// exponent that makes up for it.
func (n *number) rescale(whole int) (exponent int) {
	if n.count > 0 {
		exponent = n.point - whole
	}
	n.point = whole
	return exponent
}

func (n *number) appendGeneral(dst []byte, digits int, exponentLetter byte) []byte {
	if n.round(digits); n.count == 0 {
		return append(dst, '0')
	}
	dst = appendMinus(dst, n.negative)
	if n.point > digits || n.point < -3 {
		return appendExponent(appendWithPoint(dst, n.digits(), 1), exponentLetter, n.point-1, 2, true)
	}
	return appendWithPoint(dst, n.digits(), n.point)
}

// appendFixed appends the magnitude.
func (n *number) appendFixed(dst []byte, places int, grouped bool) []byte {
	for place := max(n.point, 1); place > 0; place-- {
		dst = n.appendPlace(dst, place, grouped)
	}
	if places > 0 {
		dst = append(dst, '.')
	}
	for i := range places {
		dst = append(dst, n.digit(n.point+i))
	}
	return dst
}

// appendPlace appends one digit: place 1 is the units, and 0 the tenths.
func (n *number) appendPlace(dst []byte, place int, grouped bool) []byte {
	dst = append(dst, n.digit(n.point-place))
	if grouped && place > 1 && place%3 == 1 {
		return append(dst, ',')
	}
	return dst
}
