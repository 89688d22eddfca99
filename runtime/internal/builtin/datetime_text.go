package builtin

import (
	"slices"

	"github.com/usql/usql/lang/value"
	"github.com/usql/usql/lang/value/wtf8"
)

func dateTimeParser() parser[value.DateTime] { return freeParser("DateTime", value.ParseDateTime) }

// freeParser is the Parse of DateTime or DateTimeOffset.
func freeParser[T any](keyword string, parse func(string, value.Culture, value.DateTimeStyles, value.DateTime) (T, bool)) parser[T] {
	return parser[T]{keyword, func(s settings) (func(string) (T, error), error) {
		culture, styles := s.culture, value.DateTimeStyles(s.styles)
		return func(text string) (T, error) { return orSyntaxError(parse(text, culture, styles, s.now)) }, styles.Check()
	}}
}

// exactParser is their ParseExact.
func exactParser[T any](keyword string, parse func(*value.DateFormat, string, value.DateTimeStyles, value.DateTime) (T, bool)) parser[T] {
	return parser[T]{keyword, func(s settings) (func(string) (T, error), error) {
		compile := func(format string) (*value.DateFormat, error) {
			f, err := value.CompileDateFormat(format, s.culture)
			if err != nil && wtf8.Len(format) == 1 { // an unknown standard format fails even TryParseExact
				return nil, badFormat(err)
			}
			return f, err
		}
		styles := value.DateTimeStyles(s.styles)
		return firstMatch(s.formats, compile,
			func(f *value.DateFormat, text string) (T, error) { return orSyntaxError(parse(f, text, styles, s.now)) }), styles.Check()
	}}
}

// dateParsing returns the parsers of DateTime or DateTimeOffset, whose
// examples give x. The two types name their parameters differently: names
// holds those of the text, the culture and the styles of an exact parse.
func dateParsing[T any](free, exact parser[T], x string, names [3]string) []Entry {
	const none, formats = invariant + ", DateTimeStyles.None", `new[] { "yyyyMMdd", "d/M/yyyy" }`
	return expand([]Entry{
		free.parse("$T", "Parse($s)", `"March 4, 2021"`, x),
		free.parse("$T", "Parse($s, $p)", `"3/4/2021", `+invariant, x),
		free.parse("$T", "Parse($s, $p, DateTimeStyles styles)", `" 2021-03-04 ", `+invariant+", DateTimeStyles.AllowWhiteSpaces", x),
		free.tryParse("$T", "TryParse($s)", `"2021-03-04"`, x),
		free.tryParse("$T", "TryParse($s, $p, DateTimeStyles styles)", `"4 Mar 2021", `+none, x),
		exact.parse("$T", "ParseExact($s, string format, $p)", `"20210304", "yyyyMMdd", `+invariant, x),
		exact.parse("$T", "ParseExact($s, string format, $p, DateTimeStyles $y)", `"04.03.21", "dd.MM.yy", `+none, x),
		exact.parse("$T", "ParseExact($s, string[] formats, $p, DateTimeStyles $y)", `"4/3/2021", `+formats+", "+none, x),
		exact.tryParse("$T", "TryParseExact($s, string format, $p, DateTimeStyles $y)", `"20210304", "yyyyMMdd", `+none, x),
		exact.tryParse("$T", "TryParseExact($s, string[] formats, $p, DateTimeStyles $y)", `"4/3/2021", `+formats+", "+none, x),
	}, "$T", free.keyword, "$s", "string "+names[0], "$p", "IFormatProvider "+names[1], "$y", names[2])
}

func dateTimeText() []Entry {
	standard := func(name, format, result string) Entry {
		return total("string DateTime."+name+"()", toString(format), someTime+"."+name+"()", result)
	}
	return slices.Concat(
		formatEntries("DateTime", someTime, `"3/4/2021 5:06:07 PM"`, `"yyyy-MM-dd HH:mm"`, `"2021-03-04 17:06"`),
		dateParsing(dateTimeParser(), exactParser("DateTime", (*value.DateFormat).Parse), someDate, [...]string{"s", "provider", "style"}),
		[]Entry{
			standard("ToShortDateString", "d", `"3/4/2021"`),
			standard("ToLongDateString", "D", `"Thursday, March 4, 2021"`),
			standard("ToShortTimeString", "t", `"5:06 PM"`),
			standard("ToLongTimeString", "T", `"5:06:07 PM"`),
		})
}
