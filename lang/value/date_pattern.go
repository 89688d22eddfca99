package value

import (
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"
)

// field is a run of one letter in a custom date or time span format, or
// literal text if letter is 0.
type field struct {
	letter byte
	width  int
	text   string
	quoted bool // the text was in quotes or after a backslash
}

// splitPattern cuts a custom format into runs of the given letters and text.
func splitPattern(pattern, letters string) ([]field, error) {
	var fields []field
	for rest := pattern; rest != ""; {
		f, n, err := nextField(rest, letters)
		if err != nil {
			return nil, err
		}
		if f.width > 7 && f.letter|0x20 == 'f' {
			return nil, errors.New("a second has at most 7 fraction digits")
		}
		fields, rest = append(fields, f), rest[n:]
	}
	return fields, nil
}

func nextField(s, letters string) (f field, length int, err error) {
	c := s[0]
	_, size := utf8.DecodeRuneInString(s[1:])
	switch {
	case strings.IndexByte(letters, c) >= 0:
		width := 1
		for c != 'K' && width < len(s) && s[width] == c { // each K is a zone of its own
			width++
		}
		return field{letter: c, width: width}, width, nil
	case c == '\'' || c == '"':
		return quotedField(s)
	case c != '\\' && c != '%':
		_, size = utf8.DecodeRuneInString(s)
		return field{text: s[:size]}, size, nil
	case size == 0:
		return f, 0, fmt.Errorf("%c needs a character after it", c)
	case c == '\\':
		return field{text: s[1 : 1+size], quoted: true}, 1 + size, nil
	}
	f, _, err = nextField(s[1:1+size], letters)
	return f, 1 + size, err
}

func quotedField(s string) (f field, length int, err error) {
	var text []byte
	for i := 1; i < len(s); i++ {
		if s[i] == s[0] {
			return field{text: string(text), quoted: true}, i + 1, nil
		}
		if s[i] == '\\' && i+1 < len(s) {
			i++
		}
		text = append(text, s[i])
	}
	return f, 0, fmt.Errorf("a %c is not closed", s[0])
}

// DatePattern returns the custom format that a standard one stands for, or ""
// if the letter is not one.
func (c Culture) DatePattern(standard byte) string {
	switch standard {
	case 'd':
		return c.pick("M/d/yyyy", "MM/dd/yyyy")
	case 'D':
		return c.pick("dddd, MMMM d, yyyy", "dddd, dd MMMM yyyy")
	case 't':
		return c.pick("h:mm tt", "HH:mm")
	case 'T':
		return c.pick("h:mm:ss tt", "HH:mm:ss")
	case 'f':
		return c.DatePattern('D') + " " + c.DatePattern('t')
	case 'F', 'U':
		return c.DatePattern('D') + " " + c.DatePattern('T')
	case 'g':
		return c.DatePattern('d') + " " + c.DatePattern('t')
	case 'G':
		return c.DatePattern('d') + " " + c.DatePattern('T')
	case 'm', 'M':
		return c.pick("MMMM d", "MMMM dd")
	case 'y', 'Y':
		return c.pick("MMMM yyyy", "yyyy MMMM")
	case 'o', 'O':
		return "yyyy'-'MM'-'dd'T'HH':'mm':'ss'.'fffffffK"
	case 'r', 'R':
		return "ddd, dd MMM yyyy HH':'mm':'ss 'GMT'"
	case 's':
		return "yyyy'-'MM'-'dd'T'HH':'mm':'ss"
	case 'u':
		return "yyyy'-'MM'-'dd HH':'mm':'ss'Z'"
	}
	return ""
}

var (
	monthNames = [...]string{
		"January", "February", "March", "April", "May", "June",
		"July", "August", "September", "October", "November", "December",
	}
	dayNames = [...]string{"Sunday", "Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday"}
)

// MonthName takes a month from 1 to 12. Its abbreviation is the first three letters.
func MonthName(month int) string { return monthNames[month-1] }

// DayName takes a day from 0, Sunday, to 6. Its abbreviation is the first three letters.
func DayName(day int) string { return dayNames[day] }

// nameOfWidth abbreviates a name for a field of three letters.
func nameOfWidth(name string, width int) string {
	if width == 3 {
		return name[:3]
	}
	return name
}
