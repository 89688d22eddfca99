package builtin

import (
	"cmp"
	"slices"

	"github.com/usql/usql/lang/value"
)

// The dates of the examples.
const (
	someDate = "new DateTime(2021, 3, 4)"
	nextDate = "new DateTime(2021, 3, 5)"
	someTime = "new DateTime(2021, 3, 4, 17, 6, 7, 890)"
)

func compareDateTimes(a, b value.DateTime) int { return cmp.Compare(a.Ticks(), b.Ticks()) }

func dateTimeEntries() []Entry {
	return slices.Concat(
		dateTimeConstructors(), dateTimeText(), dateTimeConversions(),
		dateParts("DateTime", someTime, func(part func(value.DateTime) int32) Prepare { return map1(part) }),
		dateAdditions("DateTime", "value", someDate, func(a dateAddition) Prepare { return a.onDateTime }),
		ordering("DateTime", "DateTime", "value", compareDateTimes, someDate, nextDate),
		staticOrdering("DateTime", "DateTime", "t1", "t2", compareDateTimes, someDate, nextDate),
		[]Entry{
			total("static DateTime DateTime.MinValue", constant(value.DateTime(0)), "DateTime.MinValue", "new DateTime(1, 1, 1)"),
			total("static DateTime DateTime.MaxValue", constant(value.DateTime(value.MaxTicks)), "DateTime.MaxValue.Year", "9999"),
			total("static DateTime DateTime.UtcNow", now(func(t value.DateTime) value.DateTime { return t }), "DateTime.UtcNow.Kind", "DateTimeKind.Utc"),
			total("static DateTime DateTime.Now", now(asLocal), "DateTime.Now.Kind", "DateTimeKind.Local"),
			total("static DateTime DateTime.Today", now(func(t value.DateTime) value.DateTime { return asLocal(t).Date() }), "DateTime.Today.Hour", "0"),
			total("DateTime DateTime.Date", map1(value.DateTime.Date), someTime+".Date", someDate),
			total("TimeSpan DateTime.TimeOfDay", map1(value.DateTime.TimeOfDay), someTime+".TimeOfDay", "new TimeSpan(0, 17, 6, 7, 890)"),
			total("long DateTime.Ticks", map1(value.DateTime.Ticks), someDate+".Ticks", "637504128000000000L"),
			total("DateTimeKind DateTime.Kind", map1(value.DateTime.Kind), someDate+".Kind", "DateTimeKind.Unspecified"),
			total("bool DateTime.IsDaylightSavingTime()", constant(false), someDate+".IsDaylightSavingTime()", "false"),
			partial("static int DateTime.DaysInMonth(int year, int month)", try2(daysInMonth), "DateTime.DaysInMonth(2020, 2)", "29"),
			partial("static bool DateTime.IsLeapYear(int year)", try1(isLeapYear), "DateTime.IsLeapYear(1900)", "false"),
			partial("DateTime DateTime.Add(TimeSpan value)", try2(addSpan), someDate+".Add(TimeSpan.FromDays(1))", nextDate),
			partial("DateTime DateTime.Subtract(TimeSpan value)", try2(subtractSpan), nextDate+".Subtract(TimeSpan.FromDays(1))", someDate),
			total("TimeSpan DateTime.Subtract(DateTime value)", map2(timeBetween), nextDate+".Subtract("+someDate+")", "TimeSpan.FromDays(1)"),
			partial("static DateTime DateTime.operator +(DateTime d, TimeSpan t)", try2(addSpan), someDate+" + TimeSpan.FromDays(1)", nextDate),
			partial("static DateTime DateTime.operator -(DateTime d, TimeSpan t)", try2(subtractSpan), nextDate+" - TimeSpan.FromDays(1)", someDate),
			total("static TimeSpan DateTime.operator -(DateTime d1, DateTime d2)", map2(timeBetween), nextDate+" - "+someDate, "TimeSpan.FromDays(1)"),
		})
}

// now is the kernel of a member that depends only on when the run began.
func now[R any](f func(utc value.DateTime) R) Prepare {
	return func(site *Site) Kernel { return constant(f(site.Run.Now.WithKind(value.UTC)))(site) }
}

// The local zone is UTC, so these change only the kind.
func asLocal(t value.DateTime) value.DateTime { return t.WithKind(value.Local) }
func asUTC(t value.DateTime) value.DateTime   { return t.WithKind(value.UTC) }

func dateTimeConstructors() []Entry {
	return expand([]Entry{
		partial("new DateTime(long ticks)", try1(dateFromTicks), "new DateTime(637504128000000000L)", someDate),
		partial("new DateTime(long ticks, DateTimeKind kind)", try2(func(ticks int64, kind value.DateTimeKind) (value.DateTime, error) {
			t, err := dateFromTicks(ticks)
			if err != nil {
				return 0, err
			}
			return withKind(t, kind)
		}), "new DateTime(0L, DateTimeKind.Utc).Kind", "DateTimeKind.Utc"),
		partial("new DateTime($d)", try3(newDate), someDate+".Day", "4"),
		partial("new DateTime($d, Calendar calendar)", try3(newDate), "new DateTime(2021, 3, 4, $g)", someDate),
		partial("new DateTime($d, $c)", fromParts(6, timeOnly[int32]), "new DateTime(2021, 3, 4, 17, 6, 7).Second", "7"),
		partial("new DateTime($d, $c, int millisecond)", fromParts(7, timeOnly[int32]), someTime+".Millisecond", "890"),
		partial("new DateTime($d, $c, DateTimeKind kind)", fromParts(6, withKind),
			`new DateTime(2021, 3, 4, 17, 6, 7, DateTimeKind.Utc).ToString("O")`, `"2021-03-04T17:06:07.0000000Z"`),
		partial("new DateTime($d, $c, int millisecond, DateTimeKind kind)", fromParts(7, withKind),
			`new DateTime(2021, 3, 4, 17, 6, 7, 890, DateTimeKind.Utc).ToString("O")`, `"2021-03-04T17:06:07.8900000Z"`),
		partial("new DateTime($d, $c, Calendar calendar)", fromParts(6, timeOnly[value.Culture]), "new DateTime(2021, 3, 4, 0, 0, 0, $g)", someDate),
		partial("new DateTime($d, $c, int millisecond, Calendar calendar)", fromParts(7, timeOnly[value.Culture]), "new DateTime(2021, 3, 4, 0, 0, 0, 0, $g)", someDate),
		partial("new DateTime($d, $c, int millisecond, Calendar calendar, DateTimeKind kind)", fromParts(7, withKind),
			"new DateTime(2021, 3, 4, 0, 0, 0, 0, $g, DateTimeKind.Utc).Kind", "DateTimeKind.Utc"),
	}, "$g", "new GregorianCalendar()", "$d", "int year, int month, int day", "$c", "int hour, int minute, int second")
}

func dateFromTicks(ticks int64) (value.DateTime, error) {
	if uint64(ticks) > value.MaxTicks {
		return 0, argumentOutOfRange("%d ticks: %v", ticks, value.ErrDateRange)
	}
	return value.DateTime(ticks), nil
}

func newDate(year, month, day int32) (value.DateTime, error) {
	return orOutOfRange(value.NewDateTime(int(year), int(month), int(day), 0, 0, 0))
}

// orOutOfRange makes an exception of an error that names its values.
func orOutOfRange[T any](v T, err error) (T, error) {
	if err != nil {
		return v, argumentOutOfRange("%v", err)
	}
	return v, nil
}

func timeOnly[L any](t value.DateTime, _ L) (value.DateTime, error) { return t, nil }

func withKind(t value.DateTime, kind value.DateTimeKind) (value.DateTime, error) {
	if uint32(kind) > uint32(value.Local) {
		return 0, throw("ArgumentException", "use DateTimeKind.Unspecified, Utc or Local", "%d is not a DateTimeKind", kind)
	}
	return t.WithKind(kind), nil
}

// fromParts builds a time from count arguments, 7 if they include the
// millisecond, and passes it to finish with the last argument.
func fromParts[L, R any](count int, finish func(value.DateTime, L) (R, error)) Prepare {
	return kernel(func(c *call) error { return eachFromParts(c, count, finish) })
}

func eachFromParts[L, R any](c *call, count int, finish func(value.DateTime, L) (R, error)) error {
	var p [7][]int32
	for i := range count {
		p[i] = read[int32](c, i)
	}
	last := read[L](c, len(c.args)-1)
	return eachResult(c, func(row int32) (none R, _ error) {
		t, err := orOutOfRange(value.NewDateTime(int(p[0][row]), int(p[1][row]), int(p[2][row]), int(p[3][row]), int(p[4][row]), int(p[5][row])))
		if err != nil {
			return none, err
		}
		if p[6] != nil {
			if uint32(p[6][row]) > 999 {
				return none, argumentOutOfRange("the millisecond %d is not from 0 to 999", p[6][row])
			}
			t += value.DateTime(p[6][row]) * value.TicksPerMillisecond
		}
		return finish(t, last[row])
	})
}

// dateParts returns the properties that DateTime and DateTimeOffset both have.
// The example x shows the time of someTime.
func dateParts(owner, x string, of func(func(value.DateTime) int32) Prepare) []Entry {
	return expand([]Entry{
		total("int $T.Year", of(yearOf), "$x.Year", "2021"),
		total("int $T.Month", of(monthOf), "$x.Month", "3"),
		total("int $T.Day", of(dayOf), "$x.Day", "4"),
		total("int $T.Hour", of(hourOf), "$x.Hour", "17"),
		total("int $T.Minute", of(minuteOf), "$x.Minute", "6"),
		total("int $T.Second", of(secondOf), "$x.Second", "7"),
		total("int $T.Millisecond", of(func(t value.DateTime) int32 { return int32(t.Millisecond()) }), "$x.Millisecond", "890"),
		total("int $T.DayOfYear", of(dayOfYear), "$x.DayOfYear", "63"),
		total("DayOfWeek $T.DayOfWeek", of(dayOfWeek), "$x.DayOfWeek", "DayOfWeek.Thursday"),
	}, "$T", owner, "$x", x)
}

func yearOf(t value.DateTime) int32    { return int32(t.Year()) }
func monthOf(t value.DateTime) int32   { return int32(t.Month()) }
func dayOf(t value.DateTime) int32     { return int32(t.Day()) }
func hourOf(t value.DateTime) int32    { return int32(t.Hour()) }
func minuteOf(t value.DateTime) int32  { return int32(t.Minute()) }
func secondOf(t value.DateTime) int32  { return int32(t.Second()) }
func dayOfYear(t value.DateTime) int32 { return int32(t.DayOfYear()) }
func dayOfWeek(t value.DateTime) int32 { return int32(t.DayOfWeek()) }

func daysInMonth(year, month int32) (int32, error) {
	if _, err := newDate(year, month, 1); err != nil {
		return 0, argumentOutOfRange("year %d, month %d is not a month of the years 1 to 9999", year, month)
	}
	return int32(value.DaysInMonth(int(year), int(month))), nil
}

func isLeapYear(year int32) (bool, error) {
	days, err := daysInMonth(year, 2)
	return days == 29, err
}

// dateAddition is the kernels of one AddDays or the like.
type dateAddition struct{ onDateTime, onOffset Prepare }

func addition[A any](add func(value.DateTime, A) (value.DateTime, error)) dateAddition {
	return dateAddition{try2(add), try2(onClock(add))}
}

// dateAdditions returns the Add members of DateTime or DateTimeOffset. Without
// a countName, a parameter is named for its unit.
func dateAdditions(owner, countName, x string, pick func(dateAddition) Prepare) []Entry {
	units := func(name, parameter string, unit int64, count, check, result string) Entry {
		add := addition(func(t value.DateTime, count float64) (value.DateTime, error) {
			sum, err := t.AddUnits(count, unit)
			if err != nil {
				return 0, cannotAdd(t, count, parameter)
			}
			return sum, nil
		})
		return partial("$T $T.Add"+name+"(double "+cmp.Or(countName, parameter)+")", pick(add), "$x.Add"+name+"("+count+")."+check, result)
	}
	return expand([]Entry{
		units("Days", "days", value.TicksPerDay, "1.5", "Hour", "12"),
		units("Hours", "hours", value.TicksPerHour, "-1", "Day", "3"),
		units("Minutes", "minutes", value.TicksPerMinute, "90", "Minute", "30"),
		units("Seconds", "seconds", value.TicksPerSecond, "0.0126", "Millisecond", "13"),
		units("Milliseconds", "milliseconds", value.TicksPerMillisecond, "1500", "Second", "1"),
		partial("$T $T.AddTicks(long "+cmp.Or(countName, "ticks")+")", pick(addition(addSpan)), "$x.AddTicks(10000).Millisecond", "1"),
		partial("$T $T.AddMonths(int months)", pick(addition(addMonths)), "$x.AddMonths(11).Month", "2"),
		partial("$T $T.AddYears(int "+cmp.Or(countName, "years")+")", pick(addition(addYears)), "$x.AddYears(-1).Year", "2020"),
	}, "$T", owner, "$x", x)
}

func cannotAdd(t value.DateTime, count any, unit string) error {
	return argumentOutOfRange("%v plus %v %s: %v", t, shown(count), unit, value.ErrDateRange)
}

func addSpan(t value.DateTime, span value.TimeSpan) (value.DateTime, error) {
	sum, err := t.AddTicks(int64(span))
	if err != nil {
		return 0, cannotAdd(t, int64(span), "ticks")
	}
	return sum, nil
}

func subtractSpan(t value.DateTime, span value.TimeSpan) (value.DateTime, error) {
	return addSpan(t, -span)
}

func addMonths(t value.DateTime, months int32) (value.DateTime, error) {
	sum, err := t.AddMonths(int(months))
	if err != nil {
		return 0, cannotAdd(t, months, "months")
	}
	return sum, nil
}

func addYears(t value.DateTime, years int32) (value.DateTime, error) {
	sum, err := t.AddMonths(12 * int(years))
	if err != nil {
		return 0, cannotAdd(t, years, "years")
	}
	return sum, nil
}

func timeBetween(later, earlier value.DateTime) value.TimeSpan {
	return value.TimeSpan(later.Ticks() - earlier.Ticks())
}

// fileTimeEpoch is the start of 1601, from which Windows counts ticks.
const fileTimeEpoch = value.DateTime(584_388 * value.TicksPerDay)

func toFileTime(t value.DateTime) (int64, error) {
	if t.Ticks() < fileTimeEpoch.Ticks() {
		return 0, argumentOutOfRange("%v is before 1601, where file times start", t)
	}
	return int64(timeBetween(t, fileTimeEpoch)), nil
}

func fromFileTime(ticks value.TimeSpan, kind value.DateTimeKind) (value.DateTime, error) {
	if ticks < 0 {
		return 0, argumentOutOfRange("the file time %d is negative", int64(ticks))
	}
	return addSpan(fileTimeEpoch.WithKind(kind), ticks)
}

func dateTimeConversions() []Entry {
	fileTime := func(kind value.DateTimeKind) Prepare {
		return try1(func(ticks value.TimeSpan) (value.DateTime, error) { return fromFileTime(ticks, kind) })
	}
	return expand([]Entry{
		partial("static DateTime DateTime.SpecifyKind(DateTime value, DateTimeKind kind)", try2(withKind), "DateTime.SpecifyKind($x, DateTimeKind.Utc).Kind", "DateTimeKind.Utc"),
		total("DateTime DateTime.ToUniversalTime()", map1(asUTC), `$x.ToUniversalTime().ToString("O")`, `"2021-03-04T00:00:00.0000000Z"`),
		total("DateTime DateTime.ToLocalTime()", map1(asLocal), `$x.ToLocalTime().ToString("O")`, `"2021-03-04T00:00:00.0000000+00:00"`),
		total("long DateTime.ToBinary()", identity[int64](), "$x.ToBinary()", "637504128000000000L"),
		partial("static DateTime DateTime.FromBinary(long dateData)", try1(fromBinary), "DateTime.FromBinary(637504128000000000L)", "$x"),
		partial("long DateTime.ToFileTime()", try1(toFileTime), "$x.ToFileTime()", "132592896000000000L"),
		partial("long DateTime.ToFileTimeUtc()", try1(toFileTime), "$x.ToFileTimeUtc()", "132592896000000000L"),
		partial("static DateTime DateTime.FromFileTime(long fileTime)", fileTime(value.Local), "DateTime.FromFileTime(0).Year", "1601"),
		partial("static DateTime DateTime.FromFileTimeUtc(long fileTime)", fileTime(value.UTC), "DateTime.FromFileTimeUtc(0).Year", "1601"),
		partial("double DateTime.ToOADate()", try1(naming("OverflowException", value.DateTime.OADate)), "$x.ToOADate()", "44259.0"),
		partial("static DateTime DateTime.FromOADate(double d)", try1(naming("ArgumentException", value.DateTimeFromOADate)), "DateTime.FromOADate(44259)", "$x"),
	}, "$x", someDate)
}

func fromBinary(t value.DateTime) (value.DateTime, error) {
	const wrapsAt = 1 << 62
	ticks, kind := t.Ticks(), min(t.Kind(), value.Local)
	if kind == value.Local && ticks > wrapsAt-value.TicksPerDay { // a local time just before the year 1
		ticks += value.TicksPerDay - wrapsAt
	}
	if ticks > value.MaxTicks {
		return 0, throw("ArgumentException", "pass what ToBinary gives", "%d is not a date in binary form", int64(t))
	}
	return value.DateTime(ticks).WithKind(kind), nil
}

// naming turns f's error into an exception of a class, which names the argument.
func naming[A, R any](class string, f func(A) (R, error)) func(A) (R, error) {
	return func(a A) (R, error) {
		r, err := f(a)
		if err != nil {
			return r, throw(class, "filter such rows out first", "%v: %v", shown(a), err)
		}
		return r, nil
	}
}
