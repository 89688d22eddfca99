package builtin

import (
	"slices"

	"github.com/usql/usql/lang/diag"
	"github.com/usql/usql/lang/value"
	"github.com/usql/usql/runtime/vector"
)

// A CultureInfo, and each object that it leads to, is kept as a value.Culture.

func cultureEntries() []Entry {
	byName, same := try1(cultureNamed), identity[value.Culture]()
	englishName := byCulture("English (United States)", "Invariant Language (Invariant Country)")
	return expand([]Entry{
		partial("new CultureInfo(string name)", byName, `new CultureInfo("en-us").Name`, `"en-US"`),
		partial("new CultureInfo(string name, bool useUserOverride)", byName, `new CultureInfo("en-US", false).Name`, `"en-US"`),
		partial("new CultureInfo(int culture)", try1(cultureNumbered), "new CultureInfo(1033).Name", `"en-US"`),
		partial("static CultureInfo CultureInfo.GetCultureInfo(string name)", byName, `CultureInfo.GetCultureInfo("en-US").Name`, `"en-US"`),
		partial("static CultureInfo CultureInfo.GetCultureInfo(int culture)", try1(cultureNumbered), "CultureInfo.GetCultureInfo(127).Name", `""`),
		partial("static CultureInfo CultureInfo.CreateSpecificCulture(string name)", byName, `CultureInfo.CreateSpecificCulture("en").Name`, `"en-US"`),
		total("static CultureInfo CultureInfo.InvariantCulture", constant(value.Invariant), invariant+".Name", `""`),
		total("static CultureInfo CultureInfo.CurrentCulture", constant(value.EnUS), "$x.Name", `"en-US"`),
		total("static CultureInfo CultureInfo.CurrentUICulture", constant(value.EnUS), "CultureInfo.CurrentUICulture.Name", `"en-US"`),
		total("string CultureInfo.Name", map1(value.Culture.Name), "$x.Name", `"en-US"`),
		total("string CultureInfo.ToString()", map1(value.Culture.Name), "$x.ToString()", `"en-US"`),
		total("string CultureInfo.EnglishName", englishName, "$x.EnglishName", `"English (United States)"`),
		total("string CultureInfo.DisplayName", englishName, "$x.DisplayName", `"English (United States)"`),
		total("string CultureInfo.NativeName", englishName, "$x.NativeName", `"English (United States)"`),
		total("string CultureInfo.IetfLanguageTag", map1(value.Culture.Name), "$x.IetfLanguageTag", `"en-US"`),
		total("string CultureInfo.ThreeLetterISOLanguageName", byCulture("eng", "ivl"), "$x.ThreeLetterISOLanguageName", `"eng"`),
		total("string CultureInfo.ThreeLetterWindowsLanguageName", byCulture("ENU", "IVL"), "$x.ThreeLetterWindowsLanguageName", `"ENU"`),
		total("bool CultureInfo.IsNeutralCulture", constant(false), "$x.IsNeutralCulture", "false"),
		partial("static CultureInfo CultureInfo.ReadOnly(CultureInfo ci)", same, "CultureInfo.ReadOnly($x).Name", `"en-US"`),
		partial("new CultureInfo(int culture, bool useUserOverride)", try1(cultureNumbered), "new CultureInfo(1033, false).Name", `"en-US"`),
		total("string CultureInfo.TwoLetterISOLanguageName", byCulture("en", "iv"), "$x.TwoLetterISOLanguageName", `"en"`),
		total("int CultureInfo.LCID", byCulture[int32](enUSNumber, invariantNumber), "$x.LCID", "1033"),
		total("Calendar CultureInfo.Calendar", same, "$x.Calendar.GetDaysInYear(2020)", "366"),
		total("DateTimeFormatInfo CultureInfo.DateTimeFormat", same, "$x.DateTimeFormat.GetMonthName(3)", `"March"`),
		total("TextInfo CultureInfo.TextInfo", same, `$x.TextInfo.ToTitleCase("war and peace")`, `"War And Peace"`),
		total("NumberFormatInfo CultureInfo.NumberFormat", same, "$x.NumberFormat.CurrencySymbol", `"$"`),
	}, "$x", "CultureInfo.CurrentCulture")
}

// Windows' numbers for the cultures.
const (
	enUSNumber      = 1033
	invariantNumber = 127
)

func unsupportedCulture(format string, args ...any) error {
	return throw("CultureNotFoundException", `use "en-US" or CultureInfo.InvariantCulture, with an explicit format or after Replace`, format, args...)
}

func cultureNamed(name string) (value.Culture, error) {
	culture, ok := value.LookupCulture(name)
	if !ok {
		return 0, unsupportedCulture("the culture %s is not supported", diag.Quote(name))
	}
	return culture, nil
}

func cultureNumbered(number int32) (value.Culture, error) {
	switch number {
	case enUSNumber:
		return value.EnUS, nil
	case invariantNumber:
		return value.Invariant, nil
	}
	return 0, unsupportedCulture("the culture %d is not supported", number)
}

func byCulture[T any](enUS, invariant T) Prepare {
	return map1(func(c value.Culture) T {
		if c == value.Invariant {
			return invariant
		}
		return enUS
	})
}

// formatInfo returns the ways to get a NumberFormatInfo or a DateTimeFormatInfo,
// whose property differs between the cultures.
func formatInfo(owner, property, enUS, invariant string) []Entry {
	return expand([]Entry{
		total("new $T()", constant(value.Invariant), "new $T()."+property, invariant),
		total("static $T $T.InvariantInfo", constant(value.Invariant), "$T.InvariantInfo."+property, invariant),
		total("static $T $T.GetInstance(IFormatProvider provider)", map1(func(c nullable[value.Culture]) value.Culture {
			if c.Null {
				return value.EnUS
			}
			return c.Value
		}), "$T.GetInstance(CultureInfo.InvariantCulture)."+property, invariant),
		total("static $T $T.CurrentInfo", constant(value.EnUS), "$T.CurrentInfo."+property, enUS),
	}, "$T", owner)
}

// sameText returns a property whose text both cultures share.
func sameText(owner, property, text string) Entry {
	return total("string "+owner+"."+property, constant(text), owner+".CurrentInfo."+property, `"`+text+`"`)
}

func numberFormatInfoEntries() []Entry {
	const owner = "NumberFormatInfo"
	digits := func(kind string) Entry {
		return total("int "+owner+"."+kind+"DecimalDigits", constant(int32(2)), owner+".InvariantInfo."+kind+"DecimalDigits", "2")
	}
	return append(formatInfo(owner, "CurrencySymbol", `"$"`, `"¤"`),
		total("string NumberFormatInfo.CurrencySymbol", map1(value.Culture.CurrencySymbol), "NumberFormatInfo.CurrentInfo.CurrencySymbol", `"$"`),
		sameText(owner, "NumberDecimalSeparator", "."), sameText(owner, "NumberGroupSeparator", ","),
		sameText(owner, "CurrencyDecimalSeparator", "."), sameText(owner, "CurrencyGroupSeparator", ","),
		sameText(owner, "NegativeSign", "-"), sameText(owner, "PositiveSign", "+"),
		sameText(owner, "PercentDecimalSeparator", "."), sameText(owner, "PercentGroupSeparator", ","), sameText(owner, "PerMilleSymbol", "‰"),
		sameText(owner, "PositiveInfinitySymbol", "Infinity"), sameText(owner, "NegativeInfinitySymbol", "-Infinity"),
		digits("Number"), digits("Currency"), digits("Percent"),
		sameText(owner, "PercentSymbol", "%"), sameText(owner, "NaNSymbol", "NaN"),
	)
}

func dateTimeFormatInfoEntries() []Entry {
	const owner = "DateTimeFormatInfo"
	pattern := func(name string, standard byte) Entry {
		return total("string $T."+name+"Pattern", map1(func(c value.Culture) string { return c.DatePattern(standard) }),
			"$x."+name+"Pattern", `"`+value.EnUS.DatePattern(standard)+`"`)
	}
	return expand(slices.Concat(
		formatInfo(owner, "ShortDatePattern", `"M/d/yyyy"`, `"MM/dd/yyyy"`),
		dateNames("", len("September"), `"March"`, `"Thursday"`), dateNames("Abbreviated", 3, `"Mar"`, `"Thu"`),
		[]Entry{
			sameText(owner, "AMDesignator", "AM"), sameText(owner, "PMDesignator", "PM"),
			sameText(owner, "DateSeparator", "/"), sameText(owner, "TimeSeparator", ":"),
			pattern("ShortDate", 'd'), pattern("LongDate", 'D'), pattern("ShortTime", 't'), pattern("LongTime", 'T'),
			pattern("FullDateTime", 'F'), pattern("MonthDay", 'M'), pattern("YearMonth", 'Y'),
			pattern("RFC1123", 'R'), pattern("SortableDateTime", 's'), pattern("UniversalSortableDateTime", 'u'),
			total("DayOfWeek $T.FirstDayOfWeek", constant(int32(0)), "$x.FirstDayOfWeek", "DayOfWeek.Sunday"),
			total("CalendarWeekRule $T.CalendarWeekRule", constant(value.FirstDay), "$x.CalendarWeekRule", "CalendarWeekRule.FirstDay"),
			total("Calendar $T.Calendar", identity[value.Culture](), "$x.Calendar.GetDaysInYear(2021)", "365"),
		}), "$x", owner+".CurrentInfo", "$T", owner)
}

// dateNames returns the members that name months and days, cut to a length.
func dateNames(prefix string, length int, march, thursday string) []Entry {
	months, days := make(list[string], 13), make(list[string], 7) // .NET has an empty 13th month
	for i := range 12 {
		name := value.MonthName(i + 1)
		months[i] = name[:min(length, len(name))]
	}
	for i := range days {
		name := value.DayName(i)
		days[i] = name[:min(length, len(name))]
	}
	named := func(names []string, first int32, what string) Prepare {
		return try2(func(_ value.Culture, n int32) (string, error) {
			if uint32(n-first) >= uint32(len(names)) {
				return "", argumentOutOfRange("%d is not a %s", n, what)
			}
			return names[n-first], nil
		})
	}
	return expand([]Entry{
		partial("string $T.Get$PMonthName(int month)", named(months, 1, "month"), "$x.Get$PMonthName(3)", march),
		partial("string $T.Get$PDayName(DayOfWeek dayofweek)", named(days, 0, "day of the week"), "$x.Get$PDayName(DayOfWeek.Thursday)", thursday),
		total("string[] $T.$PMonthNames", constant(months), "$x.$PMonthNames[2]", march),
		total("string[] $T.$PMonthGenitiveNames", constant(months), "$x.$PMonthGenitiveNames[2]", march),
		total("string[] $T.$PDayNames", constant(days), "$x.$PDayNames[4]", thursday),
	}, "$P", prefix)
}

func gregorianCalendarEntries() []Entry {
	return []Entry{total("new GregorianCalendar()", constant(value.Invariant), "new GregorianCalendar().IsLeapYear(2020)", "true")}
}

// ignoringReceiver runs a kernel on the arguments alone.
func ignoringReceiver(prepare Prepare) Prepare {
	return func(site *Site) Kernel {
		k := prepare(&Site{Run: site.Run, Args: site.Args[1:], Result: site.Result})
		return func(out *vector.Vector, args []*vector.Vector, rows []int32) error { return k(out, args[1:], rows) }
	}
}

func calendarEntries() []Entry {
	daysInYear := func(year int32) (int32, error) {
		february, err := daysInMonth(year, 2)
		return 365 - 28 + february, err
	}
	days := func(length int64, unit string) Prepare {
		return try2(func(t value.DateTime, count int32) (value.DateTime, error) {
			sum, err := t.WithKind(value.Unspecified).AddUnits(float64(count), length)
			if err != nil {
				return 0, cannotAdd(t, count, unit)
			}
			return sum, nil
		})
	}
	entries := expand([]Entry{
		partial("int Calendar.GetWeekOfYear($d, CalendarWeekRule rule, DayOfWeek firstDayOfWeek)", try3(weekOfYear),
			"$c.GetWeekOfYear($x, CalendarWeekRule.FirstFourDayWeek, DayOfWeek.Monday)", "9"),
		total("int Calendar.GetYear($d)", map1(yearOf), "$c.GetYear($x)", "2021"),
		total("int Calendar.GetMonth($d)", map1(monthOf), "$c.GetMonth($x)", "3"),
		total("int Calendar.GetDayOfMonth($d)", map1(dayOf), "$c.GetDayOfMonth($x)", "4"),
		total("int Calendar.GetDayOfYear($d)", map1(dayOfYear), "$c.GetDayOfYear($x)", "63"),
		total("DayOfWeek Calendar.GetDayOfWeek($d)", map1(dayOfWeek), "$c.GetDayOfWeek($x)", "DayOfWeek.Thursday"),
		total("int Calendar.GetHour($d)", map1(hourOf), "$c.GetHour($x)", "17"),
		total("int Calendar.GetMinute($d)", map1(minuteOf), "$c.GetMinute($x)", "6"),
		total("int Calendar.GetSecond($d)", map1(secondOf), "$c.GetSecond($x)", "7"),
		partial("int Calendar.GetDaysInMonth(int year, int month)", try2(daysInMonth), "$c.GetDaysInMonth(2021, 2)", "28"),
		partial("int Calendar.GetDaysInYear(int year)", try1(daysInYear), "$c.GetDaysInYear(2020)", "366"),
		partial("bool Calendar.IsLeapYear(int year)", try1(isLeapYear), "$c.IsLeapYear(2000)", "true"),
		partial("int Calendar.GetMonthsInYear(int year)", try1(func(year int32) (int32, error) {
			_, err := isLeapYear(year)
			return 12, err
		}), "$c.GetMonthsInYear(2021)", "12"),
		partial("DateTime Calendar.AddSeconds($d, int seconds)", days(value.TicksPerSecond, "seconds"), "$c.AddSeconds($x, 1).Second", "8"),
		partial("DateTime Calendar.AddMinutes($d, int minutes)", days(value.TicksPerMinute, "minutes"), "$c.AddMinutes($x, 1).Minute", "7"),
		partial("DateTime Calendar.AddHours($d, int hours)", days(value.TicksPerHour, "hours"), "$c.AddHours($x, 1).Hour", "18"),
		partial("DateTime Calendar.AddDays($d, int days)", days(value.TicksPerDay, "days"), "$c.AddDays($x, 1).Day", "5"),
		partial("DateTime Calendar.AddWeeks($d, int weeks)", days(7*value.TicksPerDay, "weeks"), "$c.AddWeeks($x, 1).Day", "11"),
		partial("DateTime Calendar.AddMonths($d, int months)", try2(unspecified(addMonths)), "$c.AddMonths($x, 1).Month", "4"),
		partial("DateTime Calendar.AddYears($d, int years)", try2(unspecified(addYears)), "$c.AddYears($x, 1).Year", "2022"),
	}, "$d", "DateTime time", "$c", invariant+".Calendar", "$x", someTime)
	for i := range entries {
		entries[i].Kernel = ignoringReceiver(entries[i].Kernel)
	}
	return entries
}

// unspecified drops the kind, as a calendar's arithmetic does.
func unspecified(add func(value.DateTime, int32) (value.DateTime, error)) func(value.DateTime, int32) (value.DateTime, error) {
	return func(t value.DateTime, n int32) (value.DateTime, error) { return add(t.WithKind(value.Unspecified), n) }
}

func weekOfYear(t value.DateTime, rule value.CalendarWeekRule, firstDay int32) (int32, error) {
	if uint32(rule) > uint32(value.FirstFourDayWeek) || uint32(firstDay) > 6 {
		return 0, argumentOutOfRange("%d and %d are not a CalendarWeekRule and a DayOfWeek", rule, firstDay)
	}
	return int32(t.WeekOfYear(rule, int(firstDay))), nil
}
