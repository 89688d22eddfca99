package value

import (
	"bytes"
	"fmt"
	"strings"
	"unicode/utf8"
)

// DateFormat is a compiled format for DateTime and DateTimeOffset, both to
// write and to parse. It is safe for concurrent use.
type DateFormat struct {
	standard byte // the letter of a standard format, else 0
	fields   []field
	layout   *fixedLayout // nil if a field varies in width
}

// CompileDateFormat compiles a standard or custom format; an empty one means G.
func CompileDateFormat(format string, culture Culture) (*DateFormat, error) {
	f, pattern := &DateFormat{}, format
	if utf8.RuneCountInString(format) <= 1 {
		f.standard = (format + "G")[0]
		if pattern = culture.DatePattern(f.standard); pattern == "" {
			return nil, fmt.Errorf("%q is not a standard date format; write %q for a custom format of one character", format, "%"+format)
		}
	}
	var err error
	if f.fields, err = splitPattern(pattern, "yMdhHmsfFtgzK"); err != nil {
		return nil, fmt.Errorf("%q is not a date format: %w", format, err)
	}
	f.layout = layoutOf(f.fields)
	return f, nil
}

// CompileOffsetFormat is CompileDateFormat for a DateTimeOffset, whose default
// format shows the offset.
func CompileOffsetFormat(format string, culture Culture) (*DateFormat, error) {
	switch format {
	case "":
		format = culture.DatePattern('G') + " zzz"
	case "U":
		return nil, fmt.Errorf("%q is not a format for DateTimeOffset; use UtcDateTime", format)
	}
	return CompileDateFormat(format, culture)
}

// Append appends t in this format.
func (f *DateFormat) Append(dst []byte, t DateTime) []byte {
	if f.standard|0x20 == 'o' {
		return t.AppendRoundTrip(dst)
	}
	return f.appendClock(dst, t, 0)
}

// AppendOffset appends o in this format.
func (f *DateFormat) AppendOffset(dst []byte, o DateTimeOffset) []byte {
	if f.standard == 'u' || f.standard|0x20 == 'r' {
		o.Minutes = 0
	}
	return f.appendClock(dst, o.Clock().WithKind(Local), int(o.Minutes))
}

// The parts of a date, as indexes.
const (
	yearPart = iota
	monthPart
	dayPart
	hourPart
	minutePart
	secondPart
	partLetters = "yMdHms"
)

func (f *DateFormat) appendClock(dst []byte, t DateTime, offset int) []byte {
	var parts [len(partLetters)]int
	parts[yearPart], parts[monthPart], parts[dayPart] = t.YearMonthDay()
	parts[hourPart], parts[minutePart], parts[secondPart] = t.clock()
	if f.layout != nil {
		return f.layout.append(dst, &parts, t)
	}
	start := len(dst)
	for i := range f.fields {
		switch field := &f.fields[i]; field.letter {
		case 0:
			dst = append(dst, field.text...)
		case 'f':
			dst = appendFraction(dst, t.Fraction(), field.width)
		case 'F':
			before := len(dst)
			dst = appendTrimmedFraction(dst, t.Fraction(), field.width)
			if len(dst) == before && before > start && dst[before-1] == '.' {
				dst = dst[:before-1]
			}
		case 'z':
			dst = appendOffset(dst, offset, field.width)
		case 'K':
			if t.Kind() == Local {
				dst = appendOffset(dst, offset, 3)
			} else {
				dst = append(dst, kindSuffixes[t.Kind()]...)
			}
		default:
			dst = field.appendPart(dst, t, &parts)
		}
	}
	return dst
}

func (f *field) appendPart(dst []byte, t DateTime, parts *[len(partLetters)]int) []byte {
	var v int
	switch f.letter {
	case 'y':
		if f.width > 2 {
			return appendPadded(dst, uint64(parts[yearPart]), f.width)
		}
		v = parts[yearPart] % 100
	case 'M':
		if v = parts[monthPart]; f.width > 2 {
			return append(dst, nameOfWidth(MonthName(v), f.width)...)
		}
	case 'd':
		if v = parts[dayPart]; f.width > 2 {
			return append(dst, nameOfWidth(DayName(t.DayOfWeek()), f.width)...)
		}
	case 'h':
		v = (parts[hourPart]+11)%12 + 1
	case 'H':
		v = parts[hourPart]
	case 'm':
		v = parts[minutePart]
	case 's':
		v = parts[secondPart]
	case 't':
		return append(dst, "AMPM"[parts[hourPart]/12*2:][:min(f.width, 2)]...)
	case 'g':
		return append(dst, "A.D."...)
	}
	return appendSmall(dst, v, f.width)
}

// appendSmall appends v, which is under 100, padded if width is over 1.
func appendSmall(dst []byte, v, width int) []byte {
	if width == 1 && v < 10 {
		return append(dst, '0'+byte(v))
	}
	return appendPair(dst, v)
}

// appendFraction appends the leading digits of a second's ticks.
func appendFraction(dst []byte, ticks, width int) []byte {
	return appendDigits(dst, splitDigits(uint64(ticks))>>8, width)
}

func appendTrimmedFraction(dst []byte, ticks, width int) []byte {
	start := len(dst)
	dst = appendFraction(dst, ticks, width)
	return dst[:start+len(bytes.TrimRight(dst[start:], "0"))]
}

func appendOffset(dst []byte, minutes, width int) []byte {
	sign := byte('+')
	if minutes < 0 {
		sign, minutes = '-', -minutes
	}
	dst = appendSmall(append(dst, sign), minutes/60, width)
	if width > 2 {
		dst = appendPair(append(dst, ':'), minutes%60)
	}
	return dst
}

// fixedLayout is the fast form of a format such as yyyy-MM-dd HH:mm, where
// each part has one place in a template.
type fixedLayout struct {
	template                string
	at                      [len(partLetters)]int // -1 for a part that is absent
	literals                string                // the template with 0xff for text and 0 for digits
	fraction, fractionWidth int                   // where the digits of f start, and how many there are
	zone                    DateTimeKind          // UTC if parsing takes a literal Z for a zone
}

func layoutOf(fields []field) *fixedLayout {
	l := &fixedLayout{at: [...]int{-1, -1, -1, -1, -1, -1}}
	var template, literals []byte
	for _, f := range fields {
		part := strings.IndexByte(partLetters, f.letter)
		switch {
		case f.letter == 0:
			template, literals = append(template, f.text...), append(literals, strings.Repeat("\xff", len(f.text))...)
			if f == (field{text: "Z"}) {
				l.zone = UTC
			}
		case part >= 0 && l.at[part] < 0 && f.width == int("422222"[part]-'0'):
			template, literals = appendZeros(template, f.width), append(literals, make([]byte, f.width)...)
			l.at[part] = len(template) - 2
		case f.letter == 'f' && l.fractionWidth == 0:
			l.fraction, l.fractionWidth = len(template), f.width
			template, literals = appendZeros(template, f.width), append(literals, make([]byte, f.width)...)
		default:
			return nil
		}
	}
	l.template, l.literals = string(template), string(literals)
	return l
}

func (l *fixedLayout) append(dst []byte, parts *[len(partLetters)]int, t DateTime) []byte {
	start := len(dst)
	dst = append(dst, l.template...)
	if l.fractionWidth > 0 {
		var digits [8]byte
		copy(dst[start+l.fraction:], appendFraction(digits[:0], t.Fraction(), l.fractionWidth))
	}
	if at := l.at[yearPart]; at >= 0 {
		appendPair(dst[:start+at-2], parts[yearPart]/100)
		parts[yearPart] %= 100
	}
	for part, at := range &l.at {
		if at >= 0 {
			appendPair(dst[:start+at], parts[part])
		}
	}
	return dst
}
