package value

import (
	"encoding/hex"
	"strings"
)

// The Read functions convert a field of a text file, or a parameter. All allow
// white space around the value, and none takes an empty one.

const fieldFloatStyle = FloatStyle | allowExponentD

// ReadBool reads true or false, in any case.
func ReadBool(s string) (bool, bool) {
	const lower, wordTrue, wordFals = 0x20202020, 0x65757274, 0x736c6166
	switch {
	case len(s) == 4 && load32(s)|lower == wordTrue:
		return true, true
	case len(s) == 5 && load32(s)|lower == wordFals && s[4]|0x20 == 'e':
		return false, true
	}
	if trimmed := strings.TrimSpace(s); len(trimmed) < len(s) {
		return ReadBool(trimmed)
	}
	return false, false
}

// ReadInt reads an optional sign and digits.
func ReadInt(s string) (int64, bool) {
	if uint(len(s)-1) < 8 {
		if w := lastDigits(gather([]byte(s)), len(s)); nonDigits(w) == 0 {
			return int64(joinDigits(w)), true
		}
	}
	unsigned, sign := cutMinus(s)
	if digits, fraction, ok := readPlain(unsigned); ok && fraction < 0 && int64(digits) >= 0 {
		return (int64(digits) ^ sign) - sign, true
	}
	if trimmed := trimBlanks(s); len(trimmed) < len(s) {
		return ReadInt(trimmed)
	}
	v, err := ParseInt(s, 64, IntegerStyle, EnUS)
	return v, err == nil
}

// ReadUint reads an optional sign and digits.
func ReadUint(s string) (uint64, bool) {
	if digits, fraction, ok := readPlain(s); ok && fraction < 0 {
		return digits, true
	}
	v, err := ParseUint(s, 64, IntegerStyle, EnUS)
	return v, err == nil
}

// ReadFloat64 reads a number with an optional exponent after e or d, NaN or an
// infinity. Overflow fails; underflow and -0 give 0.
func ReadFloat64(s string) (float64, bool) {
	if f, ok := readPlainFloat(s); ok {
		return f, true
	}
	if trimmed := trimBlanks(s); len(trimmed) < len(s) {
		return ReadFloat64(trimmed)
	} else if f, ok := readScientific(s); ok {
		return f, true
	}
	f, err := parseAnyFloat(s, fieldFloatStyle, EnUS)
	return f, err == nil
}

// ReadFloat32 reads what ReadFloat64 does, within the range of a float.
func ReadFloat32(s string) (float32, bool) {
	f, ok := ReadFloat64(s)
	narrow, fits := narrowFloat(f)
	return narrow, ok && fits
}

// ReadDecimal reads a number with an optional exponent, keeping its scale.
func ReadDecimal(s string) (Decimal, bool) {
	unsigned, sign := cutMinus(s)
	if digits, fraction, ok := readPlain(unsigned); ok && fitsSmall(digits, fraction) {
		return smallDecimal(digits, fraction, sign), true
	}
	if trimmed := trimBlanks(s); len(trimmed) < len(s) {
		return ReadDecimal(trimmed)
	}
	d, err := parseAnyDecimal(s, FloatStyle, EnUS)
	return d, err == nil
}

// ReadGuid reads 8-4-4-4-12 digits, the same in braces, or 32 bare digits.
func ReadGuid(s string) (Guid, bool) {
	s = strings.TrimSpace(s)
	switch len(s) {
	case 32:
		return ParseGuidExact(s, 'N')
	case 38:
		return ParseGuidExact(s, 'B')
	}
	return ParseGuidExact(s, 'D')
}

// ReadHex appends the bytes that pairs of hexadecimal digits spell.
func ReadHex(dst []byte, s string) ([]byte, bool) {
	decoded, err := hex.AppendDecode(dst, []byte(strings.TrimSpace(s)))
	if err != nil {
		return dst, false
	}
	return decoded, true
}

// AppendHex appends a pair of upper-case hexadecimal digits for each byte.
func AppendHex[T string | []byte](dst []byte, bytes T) []byte {
	const digits = "0123456789ABCDEF"
	for i := range len(bytes) {
		dst = append(dst, digits[bytes[i]>>4], digits[bytes[i]&15])
	}
	return dst
}

// AppendBool appends True or False.
func AppendBool(dst []byte, b bool) []byte {
	if b {
		return append(dst, "True"...)
	}
	return append(dst, "False"...)
}
