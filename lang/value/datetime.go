package value

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"time"
)

// The lengths of the units of time, in ticks.
const (
	TicksPerMillisecond = 10_000
	TicksPerSecond      = 1000 * TicksPerMillisecond
	TicksPerMinute      = 60 * TicksPerSecond
	TicksPerHour        = 60 * TicksPerMinute
	TicksPerDay         = 24 * TicksPerHour
)

// Landmarks on the scale of ticks.
const (
	UnixEpochTicks = 719_162 * TicksPerDay
	MaxTicks       = 3_652_059*TicksPerDay - 1 // the end of year 9999
)

// DateTimeKind says which zone a DateTime is in. The local zone is UTC.
type DateTimeKind int32

// The values of .NET's DateTimeKind.
const (
	Unspecified DateTimeKind = iota
	UTC
	Local
)

// ErrDateRange reports a date that DateTime cannot hold.
var ErrDateRange = errors.New("the date is outside the years 1 to 9999")

// IsLeapYear reports whether February has 29 days.
func IsLeapYear(year int) bool { return year&3 == 0 && (year%25 != 0 || year&15 == 0) }

// monthLengths is for a leap year.
var monthLengths = [...]uint8{31, 29, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31}

// DaysInMonth takes a month from 1 to 12.
func DaysInMonth(year, month int) int {
	if month == 2 && !IsLeapYear(year) {
		return 28
	}
	return int(monthLengths[month-1])
}

func isDate(year, month, day int) bool {
	return uint(year-1) < 9999 && uint(month-1) < 12 && uint(day-1) < uint(monthLengths[month-1]) &&
		(month<<5|day != 2<<5|29 || IsLeapYear(year))
}

func isTime(hour, minute, second int) bool {
	return uint(hour) < 24 && uint(minute) < 60 && uint(second) < 60
}

// The conversions between days and dates count years from March, so that the
// leap day comes last, as in the algorithms of Neri and Schneider.
const daysFromMarch = 306

func dateTicks(year, month, day int) int64 {
	early := uint32(month-3) >> 31
	y, m := uint32(year)-early, uint32(month)+12*early
	century := y / 100
	return int64(1461*y/4-century+century/4+(979*m-2919)/32+uint32(day-1)-daysFromMarch) * TicksPerDay
}

func timeTicks(hour, minute, second int) int64 {
	return int64((hour*60+minute)*60+second) * TicksPerSecond
}

// NewDateTime returns the given moment, of unspecified kind.
func NewDateTime(year, month, day, hour, minute, second int) (DateTime, error) {
	if !isDate(year, month, day) {
		return 0, fmt.Errorf("year %d, month %d, day %d is not a date", year, month, day)
	}
	if !isTime(hour, minute, second) {
		return 0, fmt.Errorf("hour %d, minute %d, second %d is not a time of day", hour, minute, second)
	}
	return DateTime(dateTicks(year, month, day) + timeTicks(hour, minute, second)), nil
}

// DateTimeFromTime returns the instant t, which must lie in the years 1 to
// 9999, with kind UTC.
func DateTimeFromTime(t time.Time) DateTime {
	return DateTime(UnixEpochTicks + t.Unix()*TicksPerSecond + int64(t.Nanosecond()/100)).WithKind(UTC)
}

// Time returns t as a time in UTC.
func (t DateTime) Time() time.Time {
	return time.Unix(t.Ticks()/TicksPerSecond-UnixEpochTicks/TicksPerSecond, int64(t.Fraction())*100).UTC()
}

// Kind returns t's kind.
func (t DateTime) Kind() DateTimeKind { return DateTimeKind(t >> 62) }

// WithKind returns the same ticks with another kind.
func (t DateTime) WithKind(kind DateTimeKind) DateTime {
	return DateTime(t.Ticks()) | DateTime(kind)<<62
}

func (t DateTime) days() uint32 { return uint32(uint64(t.Ticks()) / TicksPerDay) }

func (t DateTime) marchYear() (year, day uint32) {
	n := 4*(t.days()+daysFromMarch) + 3
	inCentury := n%146097 | 3
	return n/146097*100 + inCentury/1461, inCentury % 1461 / 4
}

// YearMonthDay returns t's date.
func (t DateTime) YearMonthDay() (year, month, day int) {
	y, d := t.marchYear()
	early := (daysFromMarch - 1 - d) >> 31
	n := 2141*d + 197913
	return int(y + early), int(n>>16 - 12*early), int(n&0xffff*31345>>26 + 1) // dividing by 2141
}

// Year returns 1 to 9999.
func (t DateTime) Year() int {
	y, d := t.marchYear()
	return int(y + (daysFromMarch-1-d)>>31)
}

// Month returns 1 to 12.
func (t DateTime) Month() int {
	_, month, _ := t.YearMonthDay()
	return month
}

// Day returns 1 to 31.
func (t DateTime) Day() int {
	_, _, day := t.YearMonthDay()
	return day
}

// DayOfYear returns 1 to 366.
func (t DateTime) DayOfYear() int { return int((t.Ticks()-dateTicks(t.Year(), 1, 1))/TicksPerDay) + 1 }

// DayOfWeek returns 0 for Sunday to 6 for Saturday.
func (t DateTime) DayOfWeek() int { return int((t.days() + 1) % 7) }

// Hour returns 0 to 23.
func (t DateTime) Hour() int { return int(uint32(uint64(t.Ticks())/TicksPerHour) % 24) }

// Minute returns 0 to 59.
func (t DateTime) Minute() int { return int(uint64(t.Ticks()) / TicksPerMinute % 60) }

// Second returns 0 to 59.
func (t DateTime) Second() int { return int(uint64(t.Ticks()) / TicksPerSecond % 60) }

// Millisecond returns 0 to 999.
func (t DateTime) Millisecond() int { return t.Fraction() / TicksPerMillisecond }

// Fraction returns the ticks since the last whole second.
func (t DateTime) Fraction() int { return int(uint64(t.Ticks()) % TicksPerSecond) }

// TimeOfDay returns the time since midnight.
func (t DateTime) TimeOfDay() TimeSpan { return TimeSpan(uint64(t.Ticks()) % TicksPerDay) }

// Date returns the midnight at which t's day began.
func (t DateTime) Date() DateTime { return t - DateTime(t.TimeOfDay()) }

func (t DateTime) clock() (hour, minute, second int) {
	s := uint32(uint64(t.TimeOfDay()) / TicksPerSecond)
	return int(s / 3600), int(s / 60 % 60), int(s % 60)
}

// AddTicks keeps t's kind.
func (t DateTime) AddTicks(ticks int64) (DateTime, error) {
	if uint64(t.Ticks()+ticks) > MaxTicks {
		return 0, ErrDateRange
	}
	return t + DateTime(ticks), nil
}

// AddUnits adds a count of a unit given in ticks, rounded to milliseconds as
// in the .NET Framework.
func (t DateTime) AddUnits(count float64, unit int64) (DateTime, error) {
	span, err := TimeSpanOf(count, unit)
	if err != nil {
		return 0, ErrDateRange
	}
	return t.AddTicks(int64(span))
}

// AddMonths moves to the last day of a month that is too short.
func (t DateTime) AddMonths(months int) (DateTime, error) {
	year, month, day := t.YearMonthDay()
	index := uint(year*12 + month - 13 + months)
	if index >= 9999*12 {
		return 0, ErrDateRange
	}
	year, month = int(index/12)+1, int(index%12)+1
	return DateTime(dateTicks(year, month, min(day, DaysInMonth(year, month))) + int64(t.TimeOfDay())).WithKind(t.Kind()), nil
}

// CalendarWeekRule says which week of a year is the first.
type CalendarWeekRule int32

// The values of .NET's CalendarWeekRule.
const (
	FirstDay CalendarWeekRule = iota
	FirstFullWeek
	FirstFourDayWeek
)

// WeekOfYear numbers weeks that start on the given day of the week. Days
// before the first week belong to the last of the year before; unlike in ISO
// 8601, none belong to the year after.
func (t DateTime) WeekOfYear(rule CalendarWeekRule, firstDay int) int {
	needed := [...]int{FirstDay: 1, FirstFullWeek: 7, FirstFourDayWeek: 4}[rule]
	// The day of the year on which t's week ends.
	end := t.DayOfYear() + 6 - (t.DayOfWeek()-firstDay+7)%7
	if end < needed {
		end += 365 + DaysInMonth(t.Year()-1, 2) - 28
	}
	return (end-needed)/7 + 1
}

const (
	oleEpochTicks      = 693_593 * TicksPerDay // 30 December 1899
	millisecondsPerDay = TicksPerDay / TicksPerMillisecond
)

// DateTimeFromOADate reads the days of a spreadsheet. The fraction is the time
// of day even when the days are negative.
func DateTimeFromOADate(days float64) (DateTime, error) {
	if !(days > -657_435 && days < 2_958_466) {
		return 0, errors.New("the OLE date is outside the years 100 to 9999")
	}
	ms := int64(float64(days*millisecondsPerDay) + math.Copysign(0.5, days))
	if ms < 0 {
		ms -= ms % millisecondsPerDay * 2
	}
	return DateTime(oleEpochTicks).AddTicks(ms * TicksPerMillisecond)
}

// OADate is the inverse of DateTimeFromOADate. The first day of year 1 counts
// as a bare time.
func (t DateTime) OADate() (float64, error) {
	ticks := t.Ticks()
	if ticks >= TicksPerDay {
		if t.Year() < 100 {
			return 0, errors.New("an OLE date cannot be before the year 100")
		}
		ticks -= oleEpochTicks
	}
	ms := ticks / TicksPerMillisecond
	if part := ms % millisecondsPerDay; part < 0 {
		ms -= (millisecondsPerDay + part) * 2
	}
	return float64(ms) / millisecondsPerDay, nil
}

// splitPairs turns each byte of w that is under 100, and has two spare bytes
// or a 16-bit lane to itself, into two digits. lanes marks those bytes.
func splitPairs(w, lanes uint64) uint64 {
	tens := w * 103 >> 10 & (lanes * 15)
	return tens | (w-tens*10)<<8
}

// The fixed parts of 0000-00-00T00:00:00, as words.
const (
	isoDateWord = 0x2d30302d30303030 // 0000-00-
	isoTimeWord = 0x30303a30303a3030 // 00:00:00
)

// AppendRoundTrip appends t in the O format: 2021-03-04T05:06:07.0000000, and
// the zone if t's kind has one.
func (t DateTime) AppendRoundTrip(dst []byte) []byte {
	year, month, day := t.YearMonthDay()
	start := len(dst)
	dst = append(dst, "0000-00-00T00:00:00.0000000"...)
	out := (*[27]byte)(dst[start:])
	century := uint(year) / 100
	binary.LittleEndian.PutUint64(out[:], isoDateWord|splitPairs(uint64(century|(uint(year)-100*century)<<16|uint(month)<<40), 1|1<<16|1<<40))
	binary.LittleEndian.PutUint16(out[8:], uint16(splitPairs(uint64(day), 1))|0x3030)
	if t.TimeOfDay() != 0 {
		hour, minute, second := t.clock()
		binary.LittleEndian.PutUint64(out[11:], isoTimeWord|splitPairs(uint64(hour|minute<<24|second<<48), 1|1<<24|1<<48))
		appendPointAndDigits(out[:19], splitDigits(uint64(t.Fraction()))>>8, 7)
	}
	if t.Kind() == Unspecified {
		return dst
	}
	return append(dst, kindSuffixes[t.Kind()]...)
}

var kindSuffixes = [4]string{UTC: "Z", Local: "+00:00"}

func appendPair(dst []byte, v int) []byte {
	tens := v * 103 >> 10
	return append(dst, '0'+byte(tens), '0'+byte(v-10*tens))
}

// String returns t in the O format.
func (t DateTime) String() string { return string(t.AppendRoundTrip(nil)) }
