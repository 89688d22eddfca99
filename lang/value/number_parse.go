package value

import (
	"errors"
	"math"
	"strconv"
	"strings"
)

// NumberStyles says what a parsed number may contain.
type NumberStyles int32

// The values of .NET's NumberStyles.
const (
	AllowLeadingWhite NumberStyles = 1 << iota
	AllowTrailingWhite
	AllowLeadingSign
	AllowTrailingSign
	AllowParentheses
	AllowDecimalPoint
	AllowThousands
	AllowExponent
	AllowCurrencySymbol
	AllowHexSpecifier
	allowExponentD // 1d5, which only a field may hold

	IntegerStyle  = AllowLeadingWhite | AllowTrailingWhite | AllowLeadingSign
	HexStyle      = AllowLeadingWhite | AllowTrailingWhite | AllowHexSpecifier
	NumberStyle   = IntegerStyle | AllowTrailingSign | AllowDecimalPoint | AllowThousands
	FloatStyle    = IntegerStyle | AllowDecimalPoint | AllowExponent
	CurrencyStyle = NumberStyle | AllowParentheses | AllowCurrencySymbol
	AnyStyle      = CurrencyStyle | AllowExponent
)

// The ways in which parsing fails. They name no value, so that a TryParse
// allocates nothing.
var (
	ErrSyntax = errors.New("not in a correct format")
	ErrRange  = errors.New("out of range")
)

// Check returns an error if s cannot be used to parse an integer, or else a
// number with a fraction. The parsers take its validity for granted.
func (s NumberStyles) Check(integer bool) error {
	switch {
	case s&^(AnyStyle|HexStyle) != 0:
		return errors.New("the NumberStyles value is not defined")
	case s&AllowHexSpecifier != 0 && !integer:
		return errors.New("NumberStyles.AllowHexSpecifier is only for integers")
	case s&AllowHexSpecifier != 0 && s&^HexStyle != 0:
		return errors.New("NumberStyles.AllowHexSpecifier combines only with white space")
	}
	return nil
}

func isDigit(c byte) bool { return c-'0' <= 9 }
func isWhite(c byte) bool { return c == ' ' || c-'\t' <= '\r'-'\t' }

// cutMinus returns s without a leading minus, and all ones if it had one.
func cutMinus(s string) (string, int64) {
	if len(s) > 1 && s[0] == '-' {
		return s[1:], -1
	}
	return s, 0
}

// numberScanner reads the text around and in a number.
type numberScanner struct {
	number
	rest                             string
	styles                           NumberStyles
	currency                         string
	signed, parenthesis, hasCurrency bool
}

func scanNumber(s string, styles NumberStyles, culture Culture) (number, bool) {
	sc := numberScanner{rest: s, styles: styles, currency: culture.CurrencySymbol()}
	for sc.sign(AllowLeadingSign) || sc.symbol() || sc.open() || (!sc.signed || sc.hasCurrency) && sc.white(AllowLeadingWhite) {
	}
	if !sc.mantissa() {
		return sc.number, false
	}
	sc.exponent()
	for sc.white(AllowTrailingWhite) || sc.sign(AllowTrailingSign) || sc.symbol() || sc.close() {
	}
	return sc.number, !sc.parenthesis && strings.TrimRight(sc.rest, "\x00") == ""
}

func (sc *numberScanner) take(style NumberStyles, c byte) bool {
	ok := sc.styles&style != 0 && sc.rest != "" && sc.rest[0] == c
	if ok {
		sc.rest = sc.rest[1:]
	}
	return ok
}

func (sc *numberScanner) white(style NumberStyles) bool {
	return sc.rest != "" && isWhite(sc.rest[0]) && sc.take(style, sc.rest[0])
}

func (sc *numberScanner) sign(style NumberStyles) bool {
	if sc.signed {
		return false
	}
	sc.negative = sc.take(style, '-')
	sc.signed = sc.negative || sc.take(style, '+')
	return sc.signed
}

func (sc *numberScanner) open() bool {
	if sc.signed || !sc.take(AllowParentheses, '(') {
		return false
	}
	sc.signed, sc.negative, sc.parenthesis = true, true, true
	return true
}

func (sc *numberScanner) close() bool {
	if !sc.parenthesis || !sc.take(AllowParentheses, ')') {
		return false
	}
	sc.parenthesis = false
	return true
}

func (sc *numberScanner) symbol() bool {
	if sc.styles&AllowCurrencySymbol == 0 || sc.hasCurrency {
		return false
	}
	sc.rest, sc.hasCurrency = strings.CutPrefix(sc.rest, sc.currency)
	return sc.hasCurrency
}

func (sc *numberScanner) mantissa() (found bool) {
	for fraction := false; ; {
		switch {
		case sc.rest != "" && isDigit(sc.rest[0]):
			digit := sc.rest[0]
			sc.rest, found = sc.rest[1:], true
			if digit != '0' || sc.count > 0 {
				sc.push(digit)
				sc.point++
			}
			if fraction {
				sc.point--
			}
		case fraction:
			return found
		case sc.take(AllowDecimalPoint, '.'):
			fraction = true
		case !found || !sc.take(AllowThousands, ','):
			return found
		}
	}
}

func (sc *numberScanner) exponent() {
	start := sc.rest
	if !sc.take(AllowExponent, 'e') && !sc.take(AllowExponent, 'E') && !sc.take(allowExponentD, 'd') && !sc.take(allowExponentD, 'D') {
		return
	}
	sign := 1
	if !sc.take(AllowExponent, '+') && sc.take(AllowExponent, '-') {
		sign = -1
	}
	if sc.rest == "" || !isDigit(sc.rest[0]) {
		sc.rest = start
		return
	}
	exponent := 0
	for ; sc.rest != "" && isDigit(sc.rest[0]); sc.rest = sc.rest[1:] {
		exponent = min(exponent*10+int(sc.rest[0]-'0'), 1e8)
	}
	sc.point += sign * exponent
}

// ParseInt parses a signed integer of the given number of bits.
func ParseInt(s string, size int, styles NumberStyles, culture Culture) (int64, error) {
	m, negative, err := parseInteger(s, size, styles, culture)
	switch limit := uint64(1) << (size - 1); {
	case err != nil:
		return 0, err
	case styles&AllowHexSpecifier != 0:
		return int64(m) << (64 - size) >> (64 - size), nil
	case negative && m <= limit:
		return -int64(m), nil
	case m < limit:
		return int64(m), nil
	}
	return 0, ErrRange
}

// ParseUint parses an unsigned integer of the given number of bits.
func ParseUint(s string, size int, styles NumberStyles, culture Culture) (uint64, error) {
	m, negative, err := parseInteger(s, size, styles, culture)
	if err == nil && negative && m != 0 {
		return 0, ErrRange
	}
	return m, err
}

func parseInteger(s string, size int, styles NumberStyles, culture Culture) (m uint64, negative bool, err error) {
	if styles&AllowHexSpecifier != 0 {
		m, err = parseHexInteger(s, size, styles)
		return m, false, err
	}
	m, fraction, ok := readPlain(s)
	if !ok || fraction >= 0 {
		n, valid := scanNumber(s, styles, culture)
		if !valid {
			return 0, false, ErrSyntax
		}
		m, ok = n.whole()
		negative = n.negative
	}
	if !ok || m>>size != 0 {
		return 0, false, ErrRange
	}
	return m, negative, nil
}

const whiteSpace = " \t\n\v\f\r"

func parseHexInteger(s string, size int, styles NumberStyles) (uint64, error) {
	if styles&AllowLeadingWhite != 0 {
		s = strings.TrimLeft(s, whiteSpace)
	}
	if styles&AllowTrailingWhite != 0 {
		s = strings.TrimRight(s, whiteSpace)
	}
	m, err := strconv.ParseUint(s, 16, size)
	switch {
	case err == nil:
		return m, nil
	case errors.Is(err, strconv.ErrRange) && strings.Trim(s, "0123456789ABCDEFabcdef") == "":
		return 0, ErrRange
	}
	return 0, ErrSyntax
}

// ParseFloat64 parses a double. Overflow is an error, and -0 gives 0.
func ParseFloat64(s string, styles NumberStyles, culture Culture) (float64, error) {
	if f, ok := readPlainFloat(s); ok && styles&FloatStyle == FloatStyle {
		return f, nil
	}
	return parseAnyFloat(s, styles, culture)
}

func readPlainFloat(s string) (float64, bool) {
	s, sign := cutMinus(s)
	digits, fraction, ok := readPlain(s)
	if !ok || digits == 0 {
		return 0, ok
	}
	f, ok := scaleFloat(digits, -max(fraction, 0))
	return math.Float64frombits(math.Float64bits(f) | uint64(sign)<<63), ok
}

func parseAnyFloat(s string, styles NumberStyles, culture Culture) (float64, error) {
	if n, ok := scanNumber(s, styles, culture); ok {
		if f, ok := n.float(); ok {
			return f, nil
		}
		return 0, ErrRange
	}
	switch strings.TrimSpace(s) {
	case "NaN":
		return NaN(), nil
	case "Infinity":
		return math.Inf(1), nil
	case "-Infinity":
		return math.Inf(-1), nil
	}
	return 0, ErrSyntax
}

// ParseFloat32 parses a float, by way of a double as .NET does.
func ParseFloat32(s string, styles NumberStyles, culture Culture) (float32, error) {
	f, err := ParseFloat64(s, styles, culture)
	if narrow, ok := narrowFloat(f); ok {
		return narrow, err
	}
	return 0, ErrRange
}

func narrowFloat(f float64) (float32, bool) {
	narrow := float32(f) + 0 // an underflow loses its sign
	return narrow, narrow-narrow == 0 || f-f != 0
}

// ParseDecimal parses a decimal, keeping its scale.
func ParseDecimal(s string, styles NumberStyles, culture Culture) (Decimal, error) {
	const plain = AllowLeadingSign | AllowDecimalPoint
	unsigned, sign := cutMinus(s)
	if digits, fraction, ok := readPlain(unsigned); ok && fitsSmall(digits, fraction) && styles&plain == plain {
		return smallDecimal(digits, fraction, sign), nil
	}
	return parseAnyDecimal(s, styles, culture)
}

func fitsSmall(digits uint64, fraction int) bool {
	return int64(digits) >= 0 && fraction <= MaxDecimalScale
}

// smallDecimal takes the results of readPlain and cutMinus.
func smallDecimal(digits uint64, fraction int, sign int64) Decimal {
	return NewDecimal((int64(digits)^sign)-sign, max(fraction, 0))
}

func parseAnyDecimal(s string, styles NumberStyles, culture Culture) (Decimal, error) {
	n, ok := scanNumber(s, styles, culture)
	if !ok {
		return Decimal{}, ErrSyntax
	}
	if d, ok := n.decimal(); ok {
		return d, nil
	}
	return Decimal{}, ErrRange
}
