package value

import (
	"math"
	"strings"
)

// These read the spellings that are common in files, though not the plainest.
// Each gives what the full parser would, or leaves the text to it.

// trimBlanks takes off the padding of a file that has a space after each delimiter, or columns of one width.
func trimBlanks(s string) string {
	for s != "" && s[0] == ' ' {
		s = s[1:]
	}
	for s != "" && s[len(s)-1] == ' ' {
		s = s[:len(s)-1]
	}
	return s
}

// readScientific reads a plain number with an exponent of one or two digits.
func readScientific(s string) (float64, bool) {
	at := len(s) - len("e+00")
	for at > 0 && at < len(s) && s[at]|0x20 != 'e' {
		at++
	}
	if at <= 0 || at == len(s) {
		return 0, false
	}
	mantissa, sign := cutMinus(s[:at])
	digits, fraction, ok := readPlain(mantissa)
	power, powerSign := cutMinus(s[at+1:])
	if powerSign == 0 {
		power = strings.TrimPrefix(power, "+")
	}
	exponent, power, isShort := cutPair(power)
	if !ok || !isShort || power != "" || digits == 0 {
		return 0, false
	}
	f, ok := scaleFloat(digits, (exponent^int(powerSign))-int(powerSign)-max(fraction, 0))
	return math.Float64frombits(math.Float64bits(f) | uint64(sign)<<63), ok
}

// cutPair takes one or two digits. Which it is cannot be predicted, so there is no branch on it.
func cutPair(s string) (v int, rest string, ok bool) {
	if len(s) < 2 {
		return int(firstOf(s) - '0'), "", isDigit(firstOf(s))
	}
	first, second := int(s[0]-'0'), int(s[1]-'0')
	both := (second - 10) >> 8 // all ones, or 0
	return first + (9*first+second)&both, s[1-both:], first < 10
}

func firstOf(s string) byte {
	if s == "" {
		return 0
	}
	return s[0]
}

// cutPairAfter takes a separator and then one or two digits, or gives -1.
func cutPairAfter(separator byte, s string) (v int, rest string) {
	if firstOf(s) == separator {
		if v, rest, ok := cutPair(s[1:]); ok {
			return v, rest
		}
	}
	return -1, s
}

// cutYear takes four digits.
func cutYear(s string) (year int, rest string) {
	if len(s) >= 4 {
		if w := lastDigits(load32(s), 4); nonDigits(w) == 0 {
			return int(joinDigits(w)), s[4:]
		}
	}
	return -1, s
}

// readNumericDate reads 3/4/2021, 2021/3/4 or 2021-3-4, with an optional 5:06, seconds, a fraction, and AM or PM.
func readNumericDate(s string) (DateTime, bool) {
	year, rest := cutYear(s)
	var month, day int
	if separator := firstOf(rest); year >= 0 && (separator == '/' || separator == '-') {
		month, rest = cutPairAfter(separator, rest)
		day, rest = cutPairAfter(separator, rest)
	} else if first, after, ok := cutPair(s); ok {
		if day, rest = cutPairAfter('/', after); firstOf(rest) != '/' {
			return 0, false
		}
		month = first
		year, rest = cutYear(rest[1:])
	}
	if year < 100 || !isDate(year, month, day) {
		return 0, false
	} else if rest == "" {
		return DateTime(dateTicks(year, month, day)), true
	}
	clock, ok := readClock(rest)
	ticks := dateTicks(year, month, day) + clock
	return DateTime(ticks), ok && ticks <= MaxTicks
}

func readClock(s string) (ticks int64, ok bool) {
	hour, s := cutPairAfter(' ', s)
	minute, s := cutPairAfter(':', s)
	second, c := 0, cursor(s)
	if firstOf(s) == ':' {
		second, s = cutPairAfter(':', s)
		c = cursor(s)
		ticks = c.fraction()
	}
	if len(c) == len(" AM") && c[0] == ' ' && c[2] == 'M' && uint(hour-1) < 12 {
		const a, p = 'A', 'P'
		if letter := int(c[1]); (letter-a)*(letter-p) == 0 {
			hour, c = hour%12+12*((letter-a)/(p-a)), ""
		}
	}
	return ticks + timeTicks(hour, minute, second), c == "" && isTime(hour, minute, second)
}
