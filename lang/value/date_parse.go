package value

import (
	"errors"
	"time"
)

// DateTimeStyles says how to read white space and zones in a parsed date.
type DateTimeStyles int32

// The values of .NET's DateTimeStyles.
const (
	DateLeadingWhite DateTimeStyles = 1 << iota
	DateTrailingWhite
	DateInnerWhite
	NoCurrentDateDefault
	AdjustToUniversal
	AssumeLocal
	AssumeUniversal
	RoundtripKind
	thisCentury // a year of two digits is 20yy, rather than 1930 to 2029
)

// Check returns an error if s is undefined or contradicts itself. The parsers
// take its validity for granted.
func (s DateTimeStyles) Check() error {
	switch {
	case uint32(s) >= uint32(thisCentury):
		return errors.New("the DateTimeStyles value is not defined")
	case s&AssumeLocal != 0 && s&AssumeUniversal != 0:
		return errors.New("DateTimeStyles.AssumeLocal cannot be combined with AssumeUniversal")
	case s&RoundtripKind != 0 && s&(AssumeLocal|AssumeUniversal|AdjustToUniversal) != 0:
		return errors.New("DateTimeStyles.RoundtripKind cannot be combined with AssumeLocal, AssumeUniversal or AdjustToUniversal")
	}
	return nil
}

func (s DateTimeStyles) fullYear(year int) int {
	switch {
	case year < 30 || year < 100 && s&thisCentury != 0:
		return 2000 + year
	case year < 100:
		return 1900 + year
	}
	return year
}

// moment is a parsed time as it was written. Its zone is UTC for Z or GMT, and
// Local for an offset.
type moment struct {
	ticks   int64
	minutes int32
	zone    DateTimeKind
}

func (m moment) dateTime(styles DateTimeStyles) (DateTime, bool) {
	ticks := m.ticks - int64(m.minutes)*TicksPerMinute
	if ticks < 0 { // only a bare time can be this early, so it wraps
		ticks += TicksPerDay
	}
	kind := Local
	switch {
	case m.zone == Unspecified && styles&(AssumeLocal|AssumeUniversal) == 0:
		kind = Unspecified
	case styles&AdjustToUniversal != 0 || styles&RoundtripKind != 0 && m.zone == UTC:
		kind = UTC
	}
	return DateTime(ticks).WithKind(kind), ticks <= MaxTicks && m.ticks <= MaxTicks
}

func (m moment) offset(styles DateTimeStyles) (DateTimeOffset, bool) {
	o := DateTimeOffset{m.ticks - int64(m.minutes)*TicksPerMinute, int64(m.minutes)}
	if styles&AdjustToUniversal != 0 {
		o.Minutes = 0
	}
	return o, uint64(o.UTC) <= MaxTicks && m.ticks <= MaxTicks
}

// ReadDateTime reads what en-US's DateTime.Parse does, but a year of two digits
// is 20yy, and a time with a zone is converted to UTC.
func ReadDateTime(s string, now DateTime) (DateTime, bool) {
	if len(s) == 10 {
		if ticks, ok := isoDate(s); ok {
			return DateTime(ticks), true
		}
	}
	if s = trimBlanks(s); len(s) < 19 || s[4] != '-' {
		if t, ok := readNumericDate(s); ok {
			return t, true
		}
	}
	return ParseDateTime(s, EnUS, AdjustToUniversal|thisCentury, now)
}

// ParseDateTime is .NET's DateTime.Parse. A missing year or date is that
// of now, or of the clock if now is 0.
func ParseDateTime(s string, culture Culture, styles DateTimeStyles, now DateTime) (DateTime, bool) {
	m, ok := parseISO(s)
	if ok && m.zone == Unspecified && styles&(AssumeLocal|AssumeUniversal) == 0 {
		return DateTime(m.ticks), m.ticks <= MaxTicks
	}
	if !ok {
		if m, ok = parseFreeForm(s, culture, styles, now); !ok {
			return 0, false
		}
	}
	return m.dateTime(styles)
}

// ParseDateTimeOffset is .NET's DateTimeOffset.Parse.
func ParseDateTimeOffset(s string, culture Culture, styles DateTimeStyles, now DateTime) (DateTimeOffset, bool) {
	m, ok := parseISO(s)
	if !ok {
		m, ok = parseFreeForm(s, culture, styles, now)
	}
	o, inRange := m.offset(styles)
	return o, ok && inRange
}

// isoDate reads the first 10 bytes as 2021-03-04.
func isoDate(s string) (ticks int64, ok bool) {
	w, last := load64(s)^isoDateWord, uint64(s[9]^'0')<<8|uint64(s[8]^'0')
	wrong := nonDigits(w) | w&0xff0000ff00000000 | nonDigits(last)
	w = w*10 + w>>8
	year, month, day := int(byte(w))*100+int(byte(w>>16)), int(byte(w>>40)), int(byte(last*10+last>>8))
	return dateTicks(year, month, day), wrong == 0 && isDate(year, month, day)
}

// parseISO reads 2021-03-04, with an optional 05:06:07, fraction and zone.
func parseISO(s string) (m moment, ok bool) {
	if len(s) != 10 && len(s) < 19 {
		return m, false
	}
	if m.ticks, ok = isoDate(s); !ok || len(s) < 19 {
		return m, ok
	}
	w := load64(s[11:]) ^ isoTimeWord
	if nonDigits(w)|w&0x0000ff0000ff0000 != 0 || s[10] != 'T' && s[10] != ' ' {
		return m, false
	}
	w = w*10 + w>>8
	hour, minute, second := int(byte(w)), int(byte(w>>24)), int(byte(w>>48))
	m.ticks += timeTicks(hour, minute, second)
	if len(s) == 19 {
		return m, isTime(hour, minute, second)
	}
	c := cursor(s[19:])
	m.ticks += c.fraction()
	if c.take('Z') {
		m.zone = UTC
	} else if c != "" && !c.takeOffset(&m) {
		return m, false
	}
	return m, c == "" && isTime(hour, minute, second)
}

// takeOffset reads +5, -05:30 or +0530.
func (c *cursor) takeOffset(m *moment) bool {
	sign, ok := c.sign()
	hours, count := c.digits(5)
	minutes := 0
	if count > 2 {
		hours, minutes = hours/100, hours%100
	} else if c.take(':') {
		var length int
		minutes, length = c.digits(3)
		ok = ok && length >= 1 && length <= 2
	}
	return ok && count >= 1 && count <= 4 && m.setOffset(sign, hours, minutes)
}

func (m *moment) setOffset(sign, hours, minutes int) bool {
	m.zone, m.minutes = Local, int32(sign*(hours*60+minutes))
	return minutes < 60 && hours*60+minutes <= maxOffsetMinutes
}

// absent marks a part that the text does not give.
const absent = -1

// dateParts collects what a parser has read.
type dateParts struct {
	moment   // ticks holds only the fraction of a second until finish
	parts    [len(partLetters)]int
	weekday  int
	meridiem int // 0 for AM, 1 for PM
}

func newDateParts() dateParts {
	return dateParts{parts: [...]int{absent, absent, absent, absent, absent, absent}, weekday: absent, meridiem: absent}
}

// finish fills in what is absent and checks the rest.
func (p *dateParts) finish(styles DateTimeStyles, now DateTime) (moment, bool) {
	year, month, day := p.parts[yearPart], p.parts[monthPart], p.parts[dayPart]
	if year == absent && now == 0 {
		now = DateTimeFromTime(time.Now())
	}
	switch bareTime := month == absent && day == absent; {
	case year != absent:
	case bareTime && styles&NoCurrentDateDefault != 0:
		year = 1
	case bareTime:
		year, month, day = now.YearMonthDay()
	default:
		year = now.Year()
	}
	month, day = orFirst(month), orFirst(day)
	hour, minute, second := max(p.parts[hourPart], 0), max(p.parts[minutePart], 0), max(p.parts[secondPart], 0)
	if !isDate(year, month, day) || !isTime(hour, minute, second) {
		return moment{}, false
	}
	midnight := dateTicks(year, month, day)
	m := p.moment
	m.ticks += midnight + timeTicks(hour, minute, second)
	return m, p.weekday == absent || p.weekday == DateTime(midnight).DayOfWeek()
}

func orFirst(part int) int {
	if part == absent {
		return 1
	}
	return part
}
