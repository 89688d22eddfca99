package value

import (
	"strings"
	"unicode"
)

// Parse is .NET's DateTime.ParseExact.
func (f *DateFormat) Parse(s string, styles DateTimeStyles, now DateTime) (DateTime, bool) {
	if l := f.layout; l != nil && styles == 0 && l.zone == Unspecified && f.standard != 'U' {
		if ticks, ok := l.parse(s); ok {
			return DateTime(ticks), true
		}
	}
	m, ok := f.parse(s, styles, now)
	t, inRange := m.dateTime(styles)
	return t, ok && inRange
}

// ParseOffset is .NET's DateTimeOffset.ParseExact.
func (f *DateFormat) ParseOffset(s string, styles DateTimeStyles, now DateTime) (DateTimeOffset, bool) {
	m, ok := f.parse(s, styles, now)
	o, inRange := m.offset(styles)
	return o, ok && inRange
}

func (f *DateFormat) parse(s string, styles DateTimeStyles, now DateTime) (moment, bool) {
	if f.layout != nil && f.standard != 'U' {
		if ticks, ok := f.layout.parse(s); ok {
			return moment{ticks: ticks, zone: f.layout.zone}, true
		}
	}
	p := exactForm{dateParts: newDateParts(), cursor: cursor(s), styles: styles}
	if s == "" || !p.match(p.trim(f.fields)) || !p.settleHour() {
		return moment{}, false
	}
	if f.standard == 'U' {
		p.zone = UTC
	}
	if p.shortYear && p.parts[yearPart] != absent {
		if p.parts[yearPart] >= 100 {
			return moment{}, false
		}
		p.parts[yearPart] = styles.fullYear(p.parts[yearPart])
	}
	return p.finish(styles, now)
}

// parse reads a text that fills the template and has a whole date.
func (l *fixedLayout) parse(s string) (ticks int64, ok bool) {
	if len(s) != len(l.template) || l.at[yearPart]|l.at[monthPart]|l.at[dayPart] < 0 {
		return 0, false
	}
	var wrong uint64
	for i := 0; i < len(s); i += 8 {
		at := min(i, len(s)-8)
		w := load64(s[at:]) ^ load64(l.template[at:])
		wrong |= nonDigits(w) | w&load64(l.literals[at:])
	}
	year := pairAt(s, l.at[yearPart]-2)*100 + pairAt(s, l.at[yearPart])
	month, day := pairAt(s, l.at[monthPart]), pairAt(s, l.at[dayPart])
	hour, minute, second := pairAt(s, l.at[hourPart]), pairAt(s, l.at[minutePart]), pairAt(s, l.at[secondPart])
	if l.fractionWidth > 0 {
		digits := lastDigits(gather([]byte(s[l.fraction:][:l.fractionWidth])), l.fractionWidth)
		ticks = int64(joinDigits(digits) * pow10[7-l.fractionWidth])
	}
	return ticks + dateTicks(year, month, day) + timeTicks(hour, minute, second), wrong == 0 && isDate(year, month, day) && isTime(hour, minute, second)
}

// pairAt returns the two digits at a place, or 0 for no place.
func pairAt(s string, at int) int {
	if at < 0 {
		return 0
	}
	return int(s[at]&15)*10 + int(s[at+1]&15)
}

// exactForm parses a date by the fields of a format.
type exactForm struct {
	dateParts
	cursor
	styles                 DateTimeStyles
	shortYear, twelveHours bool
}

func (f *field) isBlank() bool { return f.letter == 0 && strings.TrimSpace(f.text) == "" }

// trim drops the white space that the styles allow from both text and format.
func (p *exactForm) trim(fields []field) []field {
	if p.styles&DateLeadingWhite != 0 {
		for p.skipSpace(); len(fields) > 0 && fields[0].isBlank(); {
			fields = fields[1:]
		}
	}
	if p.styles&DateTrailingWhite != 0 {
		p.cursor = cursor(strings.TrimRightFunc(string(p.cursor), unicode.IsSpace))
		for len(fields) > 0 && fields[len(fields)-1].isBlank() {
			fields = fields[:len(fields)-1]
		}
	}
	return fields
}

func (p *exactForm) match(fields []field) bool {
	for i := 0; i < len(fields); i++ {
		if p.styles&DateInnerWhite != 0 {
			p.skipSpace()
		}
		f, ok := &fields[i], true
		switch zoneLength := zoneWord(fields[i:]); {
		case f.letter != 0:
			ok = p.part(f)
		case zoneLength > 0:
			ok = p.minutes == 0 && (p.takeWord("GMT") || zoneLength == 1 && p.takeWord("Z"))
			p.zone = UTC
			i += zoneLength - 1
		case p.literal(f.text):
		default: // a point goes with a fraction that is left out
			ok = f.text == "." && !f.quoted && i+1 < len(fields) && fields[i+1].letter == 'F'
			i++
		}
		if !ok {
			return false
		}
	}
	return p.cursor == ""
}

// zoneWord returns how many fields spell an unquoted Z or GMT, which stand for
// UTC when parsing.
func zoneWord(fields []field) int {
	switch {
	case fields[0].quoted:
	case fields[0].text == "Z":
		return 1
	case fields[0].text == "G" && len(fields) > 2 && fields[1] == field{letter: 'M', width: 1} && fields[2] == field{text: "T"}:
		return 3
	}
	return 0
}

func (p *exactForm) literal(text string) bool {
	if p.styles&DateInnerWhite == 0 {
		return p.takeText(text)
	}
	for i := range len(text) {
		if text[i] == ' ' {
			p.skipSpace()
		} else if !p.take(text[i]) {
			return false
		}
	}
	return true
}

// agree sets a part, which a format may give twice if both say the same.
func agree(part *int, v int) bool {
	ok := v >= 0 && (*part == absent || *part == v)
	*part = v
	return ok
}

// fixed reads as many digits as a field is wide, or one or two for a single
// letter. It returns -1 if they are not there.
func (c *cursor) fixed(width int) int {
	v, count := c.digits(max(width, 2))
	if count < width {
		return -1
	}
	return v
}

func (p *exactForm) part(f *field) bool {
	switch f.letter {
	case 'y':
		p.shortYear = p.shortYear || f.width <= 2
		return agree(&p.parts[yearPart], p.fixed(f.width))
	case 'M':
		if f.width > 2 {
			month := p.takeName(monthNames[:], f.width)
			return month >= 0 && agree(&p.parts[monthPart], month+1)
		}
	case 'd':
		if f.width > 2 {
			return agree(&p.weekday, p.takeName(dayNames[:], f.width))
		}
	case 'h':
		p.twelveHours = true
		return agree(&p.parts[hourPart], p.fixed(min(f.width, 2)))
	case 'f', 'F':
		v, count := p.digits(f.width)
		earlier := p.ticks
		p.ticks = int64(v) * int64(pow10[7-count])
		return (count == f.width || f.letter == 'F') && (earlier == 0 || earlier == p.ticks)
	case 't':
		if f.width > 1 {
			return agree(&p.meridiem, p.takeName([]string{"AM", "PM"}, 0))
		}
		return p.take('A') && agree(&p.meridiem, 0) || p.take('P') && agree(&p.meridiem, 1)
	case 'g':
		return p.takeWord("A.D.") || p.takeWord("AD")
	case 'z':
		return p.zoneOffset(f.width)
	case 'K':
		if p.take('Z') {
			p.zone = UTC
			return p.minutes == 0
		}
		return p.cursor == "" || p.cursor[0] != '+' && p.cursor[0] != '-' || p.zoneOffset(3)
	}
	return agree(&p.parts[strings.IndexByte(partLetters, f.letter)], p.fixed(min(f.width, 2)))
}

func (p *exactForm) zoneOffset(width int) bool {
	earlier := p.moment
	sign, ok := p.sign()
	hours, minutes := 0, 0
	if width <= 2 {
		hours = p.fixed(width)
	} else {
		hours = p.fixed(1)
		p.take(':')
		minutes = p.fixed(2)
	}
	ok = ok && hours >= 0 && minutes >= 0 && p.setOffset(sign, hours, minutes)
	if earlier.zone == Unspecified {
		return ok
	}
	p.zone = earlier.zone
	return ok && earlier.minutes == p.minutes
}

// settleHour applies AM or PM to a 12-hour clock, and checks it on a 24-hour one.
func (p *exactForm) settleHour() bool {
	hour := max(p.parts[hourPart], 0)
	if !p.twelveHours {
		return p.meridiem == absent || p.meridiem == hour/12
	}
	p.parts[hourPart] = hour%12 + 12*max(p.meridiem, 0)
	return hour <= 12
}
