package value

import (
	"math"
	"strings"
	"unicode"
)

// cursor is the text that is still to be read.
type cursor string

func (c cursor) atDigit() bool { return c != "" && isDigit(c[0]) }

func (c *cursor) take(b byte) bool {
	ok := *c != "" && (*c)[0] == b
	if ok {
		*c = (*c)[1:]
	}
	return ok
}

func (c *cursor) takeText(text string) bool {
	rest, ok := strings.CutPrefix(string(*c), text)
	*c = cursor(rest)
	return ok
}

// takeWord ignores case.
func (c *cursor) takeWord(word string) bool {
	ok := len(*c) >= len(word) && (*c)[0]|0x20 == word[0]|0x20 && strings.EqualFold(string(*c)[:len(word)], word)
	if ok {
		*c = (*c)[len(word):]
	}
	return ok
}

// takeName returns the index of the name that comes next, or -1.
func (c *cursor) takeName(names []string, width int) int {
	for i, name := range names {
		if c.takeWord(nameOfWidth(name, width)) {
			return i
		}
	}
	return -1
}

func (c *cursor) skipSpace() {
	for c.take(' ') {
	}
	if *c != "" && (*c)[0]-'!' > '~'-'!' {
		*c = cursor(strings.TrimLeftFunc(string(*c), unicode.IsSpace))
	}
}

// digits reads at most limit digits. A value too large for any use saturates.
func (c *cursor) digits(limit int) (v, count int) {
	s := *c
	for ; count < min(limit, len(s)) && isDigit(s[count]); count++ {
		v = min(v*10+int(s[count]-'0'), math.MaxInt32)
	}
	*c = s[count:]
	return v, count
}

// fraction reads a point and digits, if they come next, rounded to ticks.
func (c *cursor) fraction() int64 {
	s := *c
	if len(s) < 2 || s[0] != '.' || !isDigit(s[1]) {
		return 0
	}
	*c = s[1:]
	v, count := c.digits(7)
	if !c.atDigit() {
		return int64(v) * int64(pow10[7-count])
	}
	// .NET sums the digits in floating point, which decides the ties.
	sum, unit := 0.0, 0.1
	for *c = s[1:]; c.atDigit(); *c = (*c)[1:] {
		sum += float64(float64((*c)[0]-'0') * unit)
		unit *= 0.1
	}
	return int64(math.RoundToEven(sum * TicksPerSecond))
}

func (c *cursor) sign() (sign int, ok bool) {
	if c.take('-') {
		return -1, true
	}
	return 1, c.take('+')
}
