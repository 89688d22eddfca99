package builtin

import (
	"cmp"
	"slices"

	"github.com/usql/usql/lang/value"
)

// The instants of the examples.
const (
	someOffset     = "new DateTimeOffset(2021, 3, 4, 17, 6, 7, 890, TimeSpan.FromHours(-8))"
	someDateOffset = "new DateTimeOffset(" + someDate + ")"
	nextDateOffset = "new DateTimeOffset(" + nextDate + ")"
)

func compareOffsets(a, b value.DateTimeOffset) int { return cmp.Compare(a.UTC, b.UTC) }

func dateTimeOffsetEntries() []Entry {
	return slices.Concat(
		offsetConstructors(), offsetConversions(), offsetArithmetic(),
		dateParts("DateTimeOffset", someOffset, ofClock[int32]),
		dateAdditions("DateTimeOffset", "", someDateOffset, func(a dateAddition) Prepare { return a.onOffset }),
		expand(ordering("DateTimeOffset", "DateTimeOffset", "other", compareOffsets, someDateOffset, nextDateOffset)[1:], " value)", " other)"),
		staticOrdering("DateTimeOffset", "DateTimeOffset", "first", "second", compareOffsets, someDateOffset, nextDateOffset),
		expand(formatEntries("DateTimeOffset", someOffset, `"3/4/2021 5:06:07 PM -08:00"`, `"HH:mm zzz"`, `"17:06 -08:00"`), " provider)", " formatProvider)"),
		dateParsing(withYear(freeParser("DateTimeOffset", value.ParseDateTimeOffset)), withYear(exactParser("DateTimeOffset", (*value.DateFormat).ParseOffset)),
			someDateOffset, [...]string{"input", "formatProvider", "styles"}),
	)
}

// ofClock is the kernel of a property of the time that a DateTimeOffset shows.
func ofClock[R any](f func(value.DateTime) R) Prepare {
	return map1(func(o value.DateTimeOffset) R { return f(o.Clock()) })
}

// onClock changes the time that a DateTimeOffset shows, and keeps its offset.
func onClock[A any](f func(value.DateTime, A) (value.DateTime, error)) func(value.DateTimeOffset, A) (value.DateTimeOffset, error) {
	return func(o value.DateTimeOffset, a A) (value.DateTimeOffset, error) {
		clock, err := f(o.Clock(), a)
		if err != nil {
			return o, err
		}
		return newOffset(clock, o.Offset())
	}
}

func inUTC(t value.DateTime) value.DateTimeOffset     { return value.DateTimeOffset{UTC: t.Ticks()} }
func instantOf(o value.DateTimeOffset) value.DateTime { return value.DateTime(o.UTC) }

func newOffset(clock value.DateTime, offset value.TimeSpan) (value.DateTimeOffset, error) {
	if clock.Kind() != value.Unspecified && offset != 0 {
		return value.DateTimeOffset{}, throw("ArgumentException", "use new DateTimeOffset(dateTime).ToOffset(offset)",
			"%v is in UTC, so its offset cannot be %v", clock, offset)
	}
	o, err := value.NewDateTimeOffset(clock, offset)
	if err != nil {
		return o, cmp.Or(checkOffset(offset), argumentOutOfRange("%v at offset %v: %v", clock, offset, err))
	}
	return o, nil
}

func checkOffset(offset value.TimeSpan) error {
	if offset%value.TicksPerMinute == 0 {
		return nil
	}
	return throw("ArgumentException", "round it, as in TimeSpan.FromMinutes(Math.Round(span.TotalMinutes))", "the offset %v is not whole minutes", offset)
}

func toOffset(o value.DateTimeOffset, offset value.TimeSpan) (value.DateTimeOffset, error) {
	clock, err := addSpan(instantOf(o), offset)
	if err != nil {
		return o, err
	}
	return newOffset(clock, offset)
}

func offsetConstructors() []Entry {
	fromTicks := func(ticks int64, offset value.TimeSpan) (value.DateTimeOffset, error) {
		clock, err := dateFromTicks(ticks)
		if err != nil {
			return value.DateTimeOffset{}, cmp.Or(checkOffset(offset), err)
		}
		return newOffset(clock, offset)
	}
	fileTime := func(ticks value.TimeSpan) (value.DateTimeOffset, error) {
		t, err := fromFileTime(ticks, value.UTC)
		return inUTC(t), err
	}
	return expand([]Entry{
		total("new $T(DateTime dateTime)", map1(inUTC), someDateOffset+".Offset", "TimeSpan.Zero"),
		total("static $T $T.operator implicit(DateTime dateTime)", map1(inUTC), "($T)"+someDate, someDateOffset),
		partial("new $T(DateTime dateTime, TimeSpan offset)", try2(newOffset), "new $T("+someTime+", TimeSpan.FromHours(-8))", someOffset),
		partial("new $T(long ticks, TimeSpan offset)", try2(fromTicks), "new $T(637504128000000000L, TimeSpan.Zero)", someDateOffset),
		partial("new $T($p, TimeSpan offset)", offsetFromParts(6), "new $T(2021, 3, 4, 0, 0, 0, TimeSpan.Zero)", someDateOffset),
		partial("new $T($p, int millisecond, TimeSpan offset)", offsetFromParts(7), someOffset+".Millisecond", "890"),
		total("static $T $T.MinValue", constant(inUTC(0)), "$T.MinValue.Year", "1"),
		total("static $T $T.MaxValue", constant(inUTC(value.MaxTicks)), "$T.MaxValue.Year", "9999"),
		total("static $T $T.Now", now(inUTC), "$T.Now.Offset", "TimeSpan.Zero"),
		total("static $T $T.UtcNow", now(inUTC), "$T.UtcNow.Offset", "TimeSpan.Zero"),
		partial("static $T $T.FromFileTime(long fileTime)", try1(fileTime), "$T.FromFileTime(132592896000000000L)", someDateOffset),
		partial("static $T $T.FromUnixTimeSeconds(long seconds)", fromUnixTime(value.TicksPerSecond, "seconds"), "$T.FromUnixTimeSeconds(1614816000)", someDateOffset),
		partial("static $T $T.FromUnixTimeMilliseconds(long milliseconds)", fromUnixTime(value.TicksPerMillisecond, "milliseconds"),
			"$T.FromUnixTimeMilliseconds(1614816000000)", someDateOffset),
	}, "$T", "DateTimeOffset", "$p", "int year, int month, int day, int hour, int minute, int second")
}

// offsetFromParts checks the offset before the date, as .NET does.
func offsetFromParts(count int) Prepare {
	return kernel(func(c *call) error {
		offsets := read[value.TimeSpan](c, count)
		for _, row := range c.rows {
			if err := checkOffset(offsets[row]); err != nil {
				c.stop(row, err)
				break
			}
		}
		return eachFromParts(c, count, newOffset)
	})
}

func fromUnixTime(unit int64, name string) Prepare {
	least, greatest := -value.UnixEpochTicks/unit, (value.MaxTicks-value.UnixEpochTicks)/unit
	return try1(func(count int64) (value.DateTimeOffset, error) {
		if count < least || count > greatest {
			return value.DateTimeOffset{}, cannotAdd(value.UnixEpochTicks, count, name)
		}
		return value.DateTimeOffset{UTC: value.UnixEpochTicks + count*unit}, nil
	})
}

func offsetConversions() []Entry {
	type offset = value.DateTimeOffset
	universal := map1(func(o offset) offset { return inUTC(instantOf(o)) })
	return expand([]Entry{
		total("DateTime $T.DateTime", map1(offset.Clock), "$x.DateTime", someTime),
		total("DateTime $T.UtcDateTime", map1(func(o offset) value.DateTime { return asUTC(instantOf(o)) }), "$x.UtcDateTime.Hour", "1"),
		total("DateTime $T.LocalDateTime", map1(func(o offset) value.DateTime { return asLocal(instantOf(o)) }), "$x.LocalDateTime.Hour", "1"),
		total("DateTime $T.Date", ofClock(value.DateTime.Date), "$x.Date", someDate),
		total("TimeSpan $T.TimeOfDay", ofClock(value.DateTime.TimeOfDay), "$x.TimeOfDay.Hours", "17"),
		total("TimeSpan $T.Offset", map1(offset.Offset), "$x.Offset.Hours", "-8"),
		total("long $T.Ticks", ofClock(value.DateTime.Ticks), "$x.Ticks", "637504743678900000L"),
		total("long $T.UtcTicks", map1(instantOf), "$x.UtcTicks", "637505031678900000L"),
		partial("$T $T.ToOffset(TimeSpan offset)", try2(toOffset), "$x.ToOffset(TimeSpan.FromHours(1)).Hour", "2"),
		total("$T $T.ToUniversalTime()", universal, "$x.ToUniversalTime().Hour", "1"),
		total("$T $T.ToLocalTime()", universal, "$x.ToLocalTime().Hour", "1"),
		partial("long $T.ToFileTime()", try1(func(o offset) (int64, error) { return toFileTime(instantOf(o)) }), someDateOffset+".ToFileTime()", "132592896000000000L"),
		total("long $T.ToUnixTimeSeconds()", map1(func(o offset) int64 { return o.UTC/value.TicksPerSecond - value.UnixEpochTicks/value.TicksPerSecond }),
			"$x.ToUnixTimeSeconds()", "1614906367L"),
		total("long $T.ToUnixTimeMilliseconds()", map1(func(o offset) int64 {
			return o.UTC/value.TicksPerMillisecond - value.UnixEpochTicks/value.TicksPerMillisecond
		}),
			"$x.ToUnixTimeMilliseconds()", "1614906367890L"),
		total("bool $T.EqualsExact($T other)", map2(func(a, b offset) bool { return a == b }), "$x.EqualsExact($x.ToUniversalTime())", "false"),
	}, "$T", "DateTimeOffset", "$x", someOffset)
}

func offsetArithmetic() []Entry {
	add, subtract := try2(onClock(addSpan)), try2(onClock(subtractSpan))
	between := map2(func(a, b value.DateTimeOffset) value.TimeSpan { return value.TimeSpan(a.UTC - b.UTC) })
	return expand([]Entry{
		partial("$T $T.Add(TimeSpan timeSpan)", add, "$a.Add($d)", "$b"),
		partial("$T $T.Subtract(TimeSpan value)", subtract, "$b.Subtract($d)", "$a"),
		total("TimeSpan $T.Subtract($T value)", between, "$b.Subtract($a)", "$d"),
		partial("static $T $T.operator +($T dateTimeOffset, TimeSpan timeSpan)", add, "$a + $d", "$b"),
		partial("static $T $T.operator -($T dateTimeOffset, TimeSpan timeSpan)", subtract, "$b - $d", "$a"),
		total("static TimeSpan $T.operator -($T left, $T right)", between, "$b - $a", "$d"),
	}, "$T", "DateTimeOffset", "$a", someDateOffset, "$b", nextDateOffset, "$d", "TimeSpan.FromDays(1)")
}

// withYear refuses NoCurrentDateDefault, which DateTimeOffset does not take.
func withYear(p parser[value.DateTimeOffset]) parser[value.DateTimeOffset] {
	return parser[value.DateTimeOffset]{p.keyword, func(s settings) (func(string) (value.DateTimeOffset, error), error) {
		if value.DateTimeStyles(s.styles)&value.NoCurrentDateDefault != 0 {
			return nil, throw("ArgumentException", "leave it out", "DateTimeOffset does not take DateTimeStyles.NoCurrentDateDefault")
		}
		return p.compile(s)
	}}
}
