package value

import "strings"

// Parse is .NET's TimeSpan.ParseExact. negative applies to a custom format.
func (f *TimeSpanFormat) Parse(s string, negative bool) (TimeSpan, error) {
	if f.standard != 0 {
		return parseStandardSpan(s, f.standard)
	}
	var p spanParts
	var seen [len(p)]bool
	c := cursor(s)
	for _, field := range f.fields {
		if field.letter == 0 {
			if !c.takeText(field.text) {
				return 0, ErrSyntax
			}
			continue
		}
		part := strings.IndexByte(spanLetters, field.letter|0x20)
		if p[part] = field.readSpanPart(&c); p[part] < 0 || seen[part] {
			return 0, ErrSyntax
		}
		seen[part] = true
	}
	if c != "" {
		return 0, ErrSyntax
	}
	if span, ok := p.span(negative); ok {
		return span, nil
	}
	return 0, ErrRange
}

// readSpanPart returns -1 if digits are missing.
func (f *field) readSpanPart(c *cursor) int {
	limit := f.width
	switch {
	case f.letter == 'd' && f.width == 1:
		limit = 8
	case f.letter|0x20 != 'f':
		return c.fixed(f.width)
	}
	v, count := c.digits(limit)
	switch {
	case count < f.width && f.letter != 'F':
		return -1
	case f.letter == 'd':
		return v
	}
	return v * int(pow10[7-count])
}

// ParseTimeSpan is .NET's TimeSpan.Parse.
func ParseTimeSpan(s string) (TimeSpan, error) { return parseStandardSpan(s, 0) }

// parseStandardSpan is parseSpan with the failure that .NET meets first: a
// number that is too large comes before what is wrong around it.
func parseStandardSpan(s string, format byte) (TimeSpan, error) {
	span, err := parseSpan(s, format)
	if err != nil && (format == 'c' && startsOutOfRange(s) || format != 'c' && hasHugeNumber(s)) {
		return 0, ErrRange
	}
	return span, err
}

func hasHugeNumber(s string) bool {
	for c := cursor(s); c != ""; {
		if n, length := c.digits(len(c)); n >= 1<<28 {
			return true
		} else if length == 0 {
			c = c[1:]
		}
	}
	return false
}

// startsOutOfRange reports whether a part is too large, for as long as s follows the format c.
func startsOutOfRange(s string) bool {
	c := cursor(strings.TrimSpace(s))
	c.take('-')
	most, separators := []int{10675199, 23, 59, 59}, ".::"
	if strings.HasPrefix(strings.TrimLeft(string(c), "0123456789"), ":") {
		most, separators = most[1:], separators[1:]
	}
	for i := 0; ; i++ {
		n, length := c.digits(len(c))
		if n > most[i] || length == 0 || i == len(separators) || !c.take(separators[i]) {
			return n > most[i]
		}
	}
}

// spanLayout is one reading of a span's numbers.
type spanLayout struct {
	separators string
	first      int    // the part that the first number is
	formats    string // the standard formats that take it, when parsing exactly
}

// spanLayouts are tried in order, so 24:00:00, which has too many hours, is 24 days.
var spanLayouts = [...]spanLayout{
	{"::", 1, "cg"}, {"::.", 1, "cg"}, {":", 1, "cg"}, {"", 0, "cg"},
	{".:", 0, "c"}, {".::", 0, "c"}, {".::.", 0, "c"},
	{"::", 0, "g"}, {":::", 0, "g"}, {":::.", 0, "gG"},
}

// parseSpan reads a standard format, or any of them for 0.
func parseSpan(s string, format byte) (TimeSpan, error) {
	c := cursor(strings.TrimSpace(s))
	negative := c.take('-')
	var numbers spanParts
	var separators [len(numbers) - 1]byte
	count, length := 0, 0
	for ; ; count++ {
		if numbers[count], length = c.digits(len(c)); length == 0 {
			return 0, ErrSyntax
		}
		if c == "" {
			break
		}
		if count == len(separators) {
			return 0, ErrSyntax
		}
		separators[count], c = c[0], c[1:]
	}
	failure := ErrSyntax
	for _, layout := range spanLayouts {
		if layout.separators != string(separators[:count]) || format != 0 && strings.IndexByte(layout.formats, format) < 0 {
			continue
		}
		failure = ErrRange
		var p spanParts
		copy(p[layout.first:], numbers[:])
		if p[4] != 0 {
			if length > 7 {
				continue
			}
			p[4] *= int(pow10[7-length])
		}
		if span, ok := p.span(negative); ok {
			return span, nil
		}
	}
	return 0, failure
}
