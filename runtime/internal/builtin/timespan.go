package builtin

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/usql/usql/lang/value"
)

// someSpan is the duration of the examples.
const someSpan = "new TimeSpan(1, 12, 4, 5, 6)"

func timeSpanEntries() []Entry {
	const one, two = "TimeSpan.FromHours(1)", "TimeSpan.FromHours(2)"
	compare := cmp.Compare[value.TimeSpan]
	add, subtract := spanOperation("+", value.TimeSpan.Add), spanOperation("-", value.TimeSpan.Sub)
	negate := func(s value.TimeSpan) (value.TimeSpan, error) {
		if s == math.MinInt64 {
			return 0, outOfRange("-("+s.String()+")", "TimeSpan")
		}
		return -s, nil
	}
	duration := func(s value.TimeSpan) (value.TimeSpan, error) { return negate(min(s, -s)) }
	return slices.Concat(
		spanUnit("Day", value.TicksPerDay, math.MaxInt32, "1", "1.5", "36, 0, 0"),
		spanUnit("Hour", value.TicksPerHour, 24, "12", "1.5", "1, 30, 0"),
		spanUnit("Minute", value.TicksPerMinute, 60, "4", "1.5", "0, 1, 30"),
		spanUnit("Second", value.TicksPerSecond, 60, "5", "1.5", "0, 0, 0, 1, 500"),
		spanUnit("Millisecond", value.TicksPerMillisecond, 1000, "6", "2000.0", "0, 0, 2"),
		ordering("TimeSpan", "TimeSpan", "obj", compare, one, two),
		staticOrdering("TimeSpan", "TimeSpan", "t1", "t2", compare, one, two),
		spanText(),
		expand([]Entry{
			total("new $T(long ticks)", identity[int64](), "new $T(10000L).Milliseconds", "1"),
			partial("new $T(int hours, int minutes, int seconds)", spanFromParts(1), "new $T(0, 120, 0)", two),
			partial("new $T(int days, int hours, int minutes, int seconds)", spanFromParts(0), "new $T(1, -22, 0, 0)", two),
			partial("new $T(int days, int hours, int minutes, int seconds, int milliseconds)", spanFromParts(0), someSpan+".Milliseconds", "6"),
			total("static $T $T.Zero", constant(int64(0)), "$T.Zero.Ticks", "0L"),
			total("static $T $T.MinValue", constant(int64(math.MinInt64)), "$T.MinValue.Ticks", "long.MinValue"),
			total("static $T $T.MaxValue", constant(int64(math.MaxInt64)), "$T.MaxValue.Ticks", "long.MaxValue"),
			total("static $T $T.FromTicks(long value)", identity[int64](), "$T.FromTicks(36000000000)", one),
			total("long $T.Ticks", identity[int64](), one+".Ticks", "36000000000L"),
			partial("$T $T.Add($T ts)", add, one+".Add("+one+")", two),
			partial("$T $T.Subtract($T ts)", subtract, two+".Subtract("+one+")", one),
			partial("$T $T.Negate()", try1(negate), one+".Negate().Hours", "-1"),
			partial("$T $T.Duration()", try1(duration), "$T.FromHours(-1).Duration()", one),
			partial("static $T $T.operator +($T t1, $T t2)", add, one+" + "+one, two),
			partial("static $T $T.operator -($T t1, $T t2)", subtract, two+" - "+one, one),
			partial("static $T $T.operator -($T t)", try1(negate), "-$T.FromHours(-1)", one),
			total("static $T $T.operator +($T t)", identity[int64](), "+"+one, one),
		}, "$T", "TimeSpan"))
}

// spanUnit returns the members for one unit, of which limit make the next. In
// the examples, someSpan has part of it, and count of it are the given parts.
func spanUnit(name string, unit, limit int64, part, count, parts string) []Entry {
	from := func(count float64) (value.TimeSpan, error) {
		if math.IsNaN(count) {
			return 0, throw("ArgumentException", "test it with double.IsNaN first", "NaN is not a number of %ss", strings.ToLower(name))
		}
		s, err := value.TimeSpanOf(count, unit)
		if err != nil {
			return 0, outOfRange(fmt.Sprint(shown(count), " ", strings.ToLower(name), "s"), "TimeSpan")
		}
		return s, nil
	}
	// The .NET Framework multiplies by the inverse, which rounds differently from dividing.
	inverse, bound := 1/float64(unit), float64(math.MaxInt64/value.TicksPerMillisecond)
	return expand([]Entry{
		total("static long TimeSpan.TicksPer$U", constant(unit), "TimeSpan.TicksPer$U", "TimeSpan.From$Us(1).Ticks"),
		total("int TimeSpan.$Us", map1(func(ticks int64) int32 { return int32(ticks / unit % limit) }), someSpan+".$Us", part),
		total("double TimeSpan.Total$Us", map1(func(ticks int64) float64 { return max(-bound, min(float64(ticks)*inverse, bound)) }),
			"new TimeSpan("+parts+").Total$Us", count),
		partial("static TimeSpan TimeSpan.From$Us(double value)", try1(from), "TimeSpan.From$Us("+count+")", "new TimeSpan("+parts+")"),
	}, "$U", name)
}

func spanOperation(symbol string, operation func(a, b value.TimeSpan) (value.TimeSpan, error)) Prepare {
	return try2(func(a, b value.TimeSpan) (value.TimeSpan, error) {
		s, err := operation(a, b)
		if err != nil {
			return 0, outOfRange(a.String()+" "+symbol+" "+b.String(), "TimeSpan")
		}
		return s, nil
	})
}

// spanFromParts takes arguments that start at the days, 0, or the hours, 1.
func spanFromParts(first int) Prepare {
	return kernel(func(c *call) error {
		var columns [5][]int32
		for i := range c.args {
			columns[i] = read[int32](c, i)
		}
		return eachResult(c, func(row int32) (value.TimeSpan, error) {
			var p [5]int64
			for i, column := range columns[:len(c.args)] {
				p[first+i] = int64(column[row])
			}
			s, err := value.NewTimeSpan(p[0], p[1], p[2], p[3], p[4])
			if err != nil {
				return 0, argumentOutOfRange("%d days and %d hours: %v", p[0], p[1], err)
			}
			return s, nil
		})
	})
}

func spanText() []Entry {
	free := parser[value.TimeSpan]{"TimeSpan", func(settings) (func(string) (value.TimeSpan, error), error) { return value.ParseTimeSpan, nil }}
	exact := parser[value.TimeSpan]{"TimeSpan", func(s settings) (func(string) (value.TimeSpan, error), error) {
		return firstMatch(s.formats, value.CompileTimeSpanFormat,
			func(f *value.TimeSpanFormat, text string) (value.TimeSpan, error) {
				return f.Parse(text, s.styles != 0)
			}), nil
	}}
	const x, provider = "new TimeSpan(1, 30, 0)", "IFormatProvider formatProvider"
	entries := slices.DeleteFunc(formatEntries("TimeSpan", someSpan, `"1.12:04:05.0060000"`, `@"hh\:mm"`, `"12:04"`),
		func(e Entry) bool { return e.Signature == "string TimeSpan.ToString(IFormatProvider provider)" })
	entries = append(expand(entries, "IFormatProvider provider", provider),
		free.parse("TimeSpan", "Parse(string s)", `"1:30"`, x),
		free.parse("TimeSpan", "Parse(string input, "+provider+")", `"0.01:30:00", `+invariant, x),
		free.tryParse("TimeSpan", "TryParse(string s)", `"01:30:00"`, x),
		free.tryParse("TimeSpan", "TryParse(string input, "+provider+")", `"01:30:00", `+invariant, x))
	for _, formats := range [][2]string{{"string format", `"0130", "hhmm"`}, {"string[] formats", `"01h30", new[] { "c", @"hh\hmm" }`}} {
		method, args := "ParseExact(string input, "+formats[0]+", "+provider, formats[1]+", "+invariant
		entries = append(entries,
			exact.parse("TimeSpan", method+")", args, x),
			exact.tryParse("TimeSpan", "Try"+method+")", args, x),
			exact.parse("TimeSpan", method+", TimeSpanStyles styles)", args+", TimeSpanStyles.AssumeNegative", "-"+x),
			exact.tryParse("TimeSpan", "Try"+method+", TimeSpanStyles styles)", args+", TimeSpanStyles.AssumeNegative", "-"+x))
	}
	return entries
}
