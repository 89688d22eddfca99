package value

// freeForm parses a date whose format is not known: a run of two or three date
// items and a time, in either order, with the names of days, AM or PM and a
// zone around them.
type freeForm struct {
	dateParts
	cursor
	culture Culture
	styles  DateTimeStyles

	// The run of date items so far: a letter each in shape, N for a number, Y
	// for one of three digits or more and M for the name of a month.
	shape  [3]byte
	items  [3]int
	count  int
	joined bool // a slash or hyphen came last, so another item must follow

	hasDate, hasTime bool
}

func parseFreeForm(s string, culture Culture, styles DateTimeStyles, now DateTime) (moment, bool) {
	p := freeForm{dateParts: newDateParts(), cursor: cursor(s), culture: culture, styles: styles}
	for p.skipSpace(); p.cursor != ""; p.skipSpace() {
		if !p.token() {
			return moment{}, false
		}
	}
	if !p.endDate() || !p.hasDate && !p.hasTime {
		return moment{}, false
	}
	switch hour := &p.parts[hourPart]; {
	case p.meridiem == absent:
	case *hour == absent || p.meridiem == 0 && *hour > 12:
		return moment{}, false
	case *hour <= 12:
		*hour = *hour%12 + 12*p.meridiem
	}
	return p.finish(styles, now)
}

func isLetter(c byte) bool { return c|0x20-'a' < 26 }

func (p *freeForm) token() bool {
	switch c := p.cursor[0]; {
	case isDigit(c):
		return p.number()
	case isLetter(c):
		return p.word()
	case c == '+' || c == '-':
		return p.zone == Unspecified && p.takeOffset(&p.moment)
	}
	return p.take(',') || p.take('.') || p.take(0)
}

func (p *freeForm) number() bool {
	v, length := p.digits(9)
	p.skipSpace()
	switch {
	case length > 8:
		return false
	case length > 2:
		return p.item('Y', v)
	case p.take(':'):
		return p.count == 0 && p.time(v)
	case p.takeMeridiem():
		p.parts[hourPart] = v
		first := !p.hasTime
		p.hasTime = true
		return first && p.count == 0
	}
	return p.item('N', v)
}

// wholeWord takes a word that no letter follows.
func (p *freeForm) wholeWord(word string) bool {
	return (len(p.cursor) <= len(word) || !isLetter(p.cursor[len(word)])) && p.takeWord(word)
}

func (p *freeForm) takeMeridiem() bool {
	if p.meridiem != absent || len(p.cursor) < 2 || p.cursor[1]|0x20 != 'm' {
		return false
	}
	if p.wholeWord("AM") {
		p.meridiem = 0
	} else if p.wholeWord("PM") {
		p.meridiem = 1
	}
	return p.meridiem != absent
}

// name returns the index of the full or abbreviated name that comes next, or -1.
func (p *freeForm) name(names []string) int {
	for i, name := range names {
		if p.cursor[0]&^0x20 == name[0] && (p.wholeWord(name[:3]) || p.wholeWord(name)) {
			return i
		}
	}
	return -1
}

func (p *freeForm) word() bool {
	if p.takeMeridiem() {
		return true
	}
	if p.wholeWord("Z") || p.wholeWord("GMT") {
		first := p.zone == Unspecified
		p.zone = UTC
		return first && p.count == 0
	}
	if month := p.name(monthNames[:]); month >= 0 {
		p.skipSpace()
		return p.item('M', month+1)
	}
	if day := p.name(dayNames[:]); day >= 0 {
		first := p.weekday == absent
		p.weekday = day
		return first
	}
	return p.wholeWord("AD") || p.wholeWord("A.D.")
}

// item adds to the date, and reads the separator after it.
func (p *freeForm) item(kind byte, v int) bool {
	if p.hasDate {
		return false
	}
	p.shape[p.count], p.items[p.count] = kind, v
	if p.count++; p.count < len(p.items) {
		p.joined = p.take('/') || p.take('-')
		return true
	}
	p.joined = false
	if string(p.shape[:]) == "YNN" && p.wholeWord("T") {
		return p.endDate() && p.isoTime()
	}
	return p.endDate()
}

// time reads what follows an hour and its colon.
func (p *freeForm) time(hour int) bool {
	if p.hasTime {
		return false
	}
	p.hasTime, p.parts[hourPart] = true, hour
	for part := minutePart; ; part++ {
		p.skipSpace()
		var length int
		if p.parts[part], length = p.digits(3); length < 1 || length > 2 {
			return false
		}
		if part == secondPart {
			p.ticks = p.fraction()
			return true
		}
		if p.skipSpace(); !p.take(':') {
			return true
		}
	}
}

// isoTime reads all that follows the T of ISO 8601, where parts have two digits.
func (p *freeForm) isoTime() bool {
	for part := hourPart; part <= secondPart; part++ {
		if p.skipSpace(); part > hourPart && !p.take(':') {
			break
		}
		p.skipSpace()
		var length int
		if p.parts[part], length = p.digits(2); length != 2 {
			return false
		}
	}
	if p.parts[secondPart] != absent {
		p.ticks = p.fraction()
	}
	if p.skipSpace(); p.takeWord("Z") {
		p.zone = UTC
	} else if p.cursor != "" && !p.takeOffset(&p.moment) {
		return false
	}
	p.skipSpace()
	return p.cursor == "" && !p.hasTime && p.parts[minutePart] != absent
}

// endDate decides what the run of date items means, if there is one.
func (p *freeForm) endDate() bool {
	if p.count == 0 {
		return true
	}
	var month int
	year, day := absent, absent
	a, b, c := p.items[0], p.items[1], p.items[2]
	switch string(p.shape[:p.count]) {
	case "NN", "MN":
		month, day = a, b
	case "NM":
		if month, day = b, a; p.culture == Invariant { // whose Y format starts with the year
			year, day = p.styles.fullYear(a), absent
		}
	case "YN", "YM":
		year, month = a, b
	case "NY", "MY":
		month, year = a, b
	case "YNN", "YMN":
		year, month, day = a, b, c
	case "NNY", "MNY":
		month, day, year = a, b, c
	case "NYN", "MYN":
		month, year, day = a, b, c
	case "NMY":
		day, month, year = a, b, c
	case "YNM":
		year, day, month = a, b, c
	case "NNN":
		month, day, year = a, b, p.styles.fullYear(c)
	case "MNN":
		year, month, day = p.dayAndYear(a, b, c)
	case "NMN":
		year, month, day = p.dayAndYear(b, a, c)
	case "NNM":
		year, month, day = p.dayAndYear(c, a, b)
	default:
		return false
	}
	p.parts[yearPart], p.parts[monthPart], p.parts[dayPart] = year, month, day
	p.count, p.hasDate = 0, true
	return !p.joined
}

// dayAndYear takes the first number as the day, if the month has it.
func (p *freeForm) dayAndYear(month, first, second int) (_, _, _ int) {
	if year := p.styles.fullYear(second); isDate(year, month, first) {
		return year, month, first
	}
	return p.styles.fullYear(first), month, second
}
