package value

import (
	"errors"
	"fmt"
	"math"
	"strings"
)

// ErrTimeSpanRange reports a duration that TimeSpan cannot hold.
var ErrTimeSpanRange = errors.New("the duration is too long for a TimeSpan")

const maxSpanMilliseconds = math.MaxInt64 / TicksPerMillisecond

// NewTimeSpan adds up parts, each of which fits 32 bits and may have any sign.
func NewTimeSpan(days, hours, minutes, seconds, milliseconds int64) (TimeSpan, error) {
	total := (((days*24+hours)*60+minutes)*60+seconds)*1000 + milliseconds
	if magnitude(total) > maxSpanMilliseconds {
		return 0, ErrTimeSpanRange
	}
	return TimeSpan(total * TicksPerMillisecond), nil
}

// TimeSpanOf returns a count of a unit given in ticks, rounded to milliseconds
// as in the .NET Framework.
func TimeSpanOf(count float64, unit int64) (TimeSpan, error) {
	milliseconds := float64(count*float64(unit/TicksPerMillisecond)) + math.Copysign(0.5, count)
	if !(math.Abs(milliseconds) <= maxSpanMilliseconds) {
		return 0, ErrTimeSpanRange
	}
	return TimeSpan(int64(milliseconds) * TicksPerMillisecond), nil
}

// Add returns s + t.
func (s TimeSpan) Add(t TimeSpan) (TimeSpan, error) {
	if sum := s + t; (s^sum)&(t^sum) >= 0 {
		return sum, nil
	}
	return 0, ErrTimeSpanRange
}

// Sub returns s - t.
func (s TimeSpan) Sub(t TimeSpan) (TimeSpan, error) {
	if difference := s - t; (s^t)&(s^difference) >= 0 {
		return difference, nil
	}
	return 0, ErrTimeSpanRange
}

// spanParts is a span's magnitude, indexed as spanLetters.
type spanParts [len(spanLetters)]int

const spanLetters = "dhmsf"

func (s TimeSpan) parts() spanParts {
	ticks := magnitude(int64(s))
	inDay := DateTime(ticks % TicksPerDay)
	hours, minutes, seconds := inDay.clock()
	return spanParts{int(ticks / TicksPerDay), hours, minutes, seconds, inDay.Fraction()}
}

func (p spanParts) span(negative bool) (TimeSpan, bool) {
	if p[0] > math.MaxInt64/TicksPerDay || !isTime(p[1], p[2], p[3]) {
		return 0, false
	}
	ticks := uint64(p[0])*TicksPerDay + uint64(timeTicks(p[1], p[2], p[3])) + uint64(p[4])
	if negative {
		return TimeSpan(-ticks), ticks <= 1<<63
	}
	return TimeSpan(ticks), ticks < 1<<63
}

// Append appends s in the c format: [-][d.]hh:mm:ss[.fffffff].
func (s TimeSpan) Append(dst []byte) []byte { return s.appendStandard(dst, 'c') }

func (s TimeSpan) String() string { return string(s.Append(nil)) }

func (s TimeSpan) appendStandard(dst []byte, format byte) []byte {
	p := s.parts()
	if s < 0 {
		dst = append(dst, '-')
	}
	afterDays, hourWidth := byte(':'), 2
	switch format {
	case 'c':
		afterDays = '.'
	case 'g':
		hourWidth = 1
	}
	if p[0] != 0 || format == 'G' {
		dst = append(AppendUint(dst, uint64(p[0])), afterDays)
	}
	dst = append(appendSmall(dst, p[1], hourWidth), ':')
	dst = appendPair(append(appendPair(dst, p[2]), ':'), p[3])
	switch {
	case p[4] == 0 && format != 'G':
		return dst
	case format == 'g':
		return appendTrimmedFraction(append(dst, '.'), p[4], 7)
	}
	return appendFraction(append(dst, '.'), p[4], 7)
}

// TimeSpanFormat is a compiled format for TimeSpan, both to write and to parse.
type TimeSpanFormat struct {
	standard byte // c, g or G, else 0
	fields   []field
}

// CompileTimeSpanFormat compiles a standard or custom format; an empty one means c.
func CompileTimeSpanFormat(format string) (*TimeSpanFormat, error) {
	switch format {
	case "", "c", "t", "T":
		return &TimeSpanFormat{standard: 'c'}, nil
	case "g", "G":
		return &TimeSpanFormat{standard: format[0]}, nil
	}
	fields, err := splitPattern(format, spanLetters+"F")
	for _, f := range fields {
		switch {
		case f.letter == 0 && !f.quoted:
			err = fmt.Errorf(`%q must be quoted or follow a backslash, as in @"hh\:mm"`, f.text)
		case len(format) == 1:
			err = fmt.Errorf("write %q for a custom format of one character", "%"+format)
		case f.width > 8 || f.width > 2 && strings.IndexByte("hms", f.letter) >= 0:
			err = fmt.Errorf("%c is repeated too often", f.letter)
		}
	}
	if err != nil {
		return nil, fmt.Errorf("%q is not a TimeSpan format: %w", format, err)
	}
	return &TimeSpanFormat{fields: fields}, nil
}

// Append appends s in this format. A custom format shows no sign.
func (f *TimeSpanFormat) Append(dst []byte, s TimeSpan) []byte {
	if f.standard != 0 {
		return s.appendStandard(dst, f.standard)
	}
	p := s.parts()
	for _, field := range f.fields {
		switch field.letter {
		case 0:
			dst = append(dst, field.text...)
		case 'f':
			dst = appendFraction(dst, p[4], field.width)
		case 'F':
			dst = appendTrimmedFraction(dst, p[4], field.width)
		default:
			dst = appendPadded(dst, uint64(p[strings.IndexByte(spanLetters, field.letter)]), field.width)
		}
	}
	return dst
}
