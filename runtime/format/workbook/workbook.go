// Package workbook has the rules of Excel's workbooks that their extractor and
// outputter share, so that what one writes the other reads.
package workbook

import (
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/usql/usql/lang/diag"
	"github.com/usql/usql/lang/value"
	"github.com/usql/usql/lang/value/wtf8"
	"github.com/usql/usql/runtime/format"
	"github.com/usql/usql/runtime/format/delimited"
)

// Excel's limits.
const (
	MaxRows     = 1 << 20
	MaxColumns  = 1 << 14
	MaxCellText = 32767 // UTF-16 units
)

// CheckColumns refuses columns that a sheet cannot hold.
func CheckColumns(columns []format.Column) error {
	if len(columns) > MaxColumns {
		return diag.Errorf(diag.Span{}, "there are %d columns, and an Excel sheet holds %d", len(columns), MaxColumns).WithFix("select fewer")
	}
	return delimited.CheckColumns("Excel", columns)
}

// ColumnName returns the letters of a column, counted from 0.
func ColumnName(column int) string {
	letter := string(rune('A' + column%26))
	if column < 26 {
		return letter
	}
	return ColumnName(column/26-1) + letter
}

// A date is a number of days. Excel takes 1900 for a leap year, so only from
// 1 March do they count from the epoch of DateTime.FromOADate.
const (
	leapDay1900 = 60
	daysTo1904  = 1462
)

// DateOf returns the moment that a number stands for, to the millisecond.
func DateOf(days float64, from1904 bool) (value.DateTime, bool) {
	switch {
	case from1904:
		days += daysTo1904
	case math.Floor(days) == leapDay1900:
		return 0, false
	case days >= 1 && days < leapDay1900:
		days++
	}
	t, err := value.DateTimeFromOADate(days)
	return t, err == nil && days >= 0
}

// DaysOf returns the number of a moment, if every spreadsheet reads that as the same moment.
func DaysOf(t value.DateTime) (float64, bool) {
	days, err := t.OADate()
	return days, err == nil && days >= leapDay1900+1 && t.Ticks()%value.TicksPerMillisecond == 0
}

const millisecondsPerDay = value.TicksPerDay / value.TicksPerMillisecond

// DaysOfDate returns the number of a date such as 2021-03-04 or 2021-03-04T05:06:07.25, if DateOf gives that back.
func DaysOfDate(text string, from1904 bool) (float64, bool) {
	const daysTo1970 = 25569
	if !strings.Contains(text, "T") {
		text += "T00:00:00"
	}
	t, err := time.Parse("2006-01-02T15:04:05", text)
	first, epoch := float64(leapDay1900+1), int64(daysTo1970)
	if from1904 {
		first, epoch = 0, epoch-daysTo1904
	}
	days := float64(t.Round(time.Millisecond).UnixMilli()+epoch*millisecondsPerDay) / millisecondsPerDay
	_, ok := DateOf(days, from1904)
	return days, err == nil && ok && days >= first
}

// DaysOfTime returns the number of a time such as 13:30:00, or of a duration such as PT36H.
func DaysOfTime(text string) (float64, bool) {
	var span time.Duration
	var err error
	if units, ok := strings.CutPrefix(text, "PT"); ok {
		span, err = time.ParseDuration(strings.ToLower(units))
	} else {
		var t time.Time
		t, err = time.Parse(time.TimeOnly, text)
		span = t.Sub(t.Truncate(24 * time.Hour))
	}
	return float64(span.Round(time.Millisecond).Milliseconds()) / millisecondsPerDay, err == nil
}

// EscapeSize is the length of an escape such as _x000A_, which spells a UTF-16 unit that XML cannot.
const EscapeSize = len("_x000A_")

// Escaped returns the unit of the escape with which text starts.
func Escaped(text string) (unit uint16, ok bool) {
	if len(text) < EscapeSize || text[:2] != "_x" || text[EscapeSize-1] != '_' {
		return 0, false
	}
	n, err := strconv.ParseUint(text[2:EscapeSize-1], 16, 16)
	return uint16(n), err == nil
}

// AppendUnescaped appends a cell's text with its escapes resolved.
func AppendUnescaped(dst []byte, text string) []byte {
	for i := 0; i < len(text); i++ {
		if text[i] != '_' {
			continue
		}
		if unit, ok := Escaped(text[i:]); ok {
			dst, text, i = wtf8.AppendUnit(append(dst, text[:i]...), unit), text[i+EscapeSize:], -1
		}
	}
	return append(dst, text...)
}
