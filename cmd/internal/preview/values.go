package preview

import (
	"slices"
	"strings"

	"github.com/usql/usql/extractors/text"
	"github.com/usql/usql/lang/diag"
	"github.com/usql/usql/lang/types"
	"github.com/usql/usql/lang/value"
	"github.com/usql/usql/runtime/format"
)

// spelling is how a text file writes its values.
type spelling struct {
	comma bool   // for the decimal point
	dates string // a dateTimeFormat, or "" for dates that start with the year
	null  string
}

func (s spelling) isNull(field string) bool { return blank(field) || field == s.null }

func every[T any](items []T, test func(T) bool) bool {
	return !slices.ContainsFunc(items, func(item T) bool { return !test(item) })
}

func present(fields []string, s spelling) []string {
	return slices.DeleteFunc(slices.Clone(fields), s.isNull)
}

// typeOf returns the narrowest type that keeps all that the fields say.
func typeOf(fields []string, s spelling) *types.Type {
	if fields = present(fields, s); len(fields) > 0 {
		for _, t := range []*types.Type{types.Bool, types.Int, types.Long, types.Decimal, types.Double, types.Guid, types.DateTime} {
			if every(fields, func(field string) bool { return s.reads(t, strings.TrimSpace(field)) }) {
				return t
			}
		}
	}
	return types.String
}

func (s spelling) reads(t *types.Type, field string) bool {
	switch {
	case t == types.DateTime && s.dates != "":
		return readsDates(s.dates, []string{field})
	case t == types.DateTime && !startsWithYear(field), t == types.Guid && !strings.Contains(field, "-"):
		return false
	case t.IsNumeric():
		if s.comma {
			plain, _ := text.AppendPlainNumber(nil, field)
			field = string(plain)
		}
		if !isQuantity(field, t) {
			return false
		}
	}
	_, ok := value.ReadAs(t.Kind, field, 0)
	return ok
}

// isQuantity is false for what would lose something as a t: a code such as 007 or
// 12D4, a telephone number, or more digits than the type holds.
func isQuantity(field string, t *types.Type) bool {
	const decimalDigits = 29
	unsigned := strings.TrimPrefix(field, "-")
	if len(unsigned) > 1 && (unsigned[0] == '+' || unsigned[0] == '0' && unsigned[1]-'0' <= 9) || strings.ContainsAny(field, "dD") {
		return false
	} else if t == types.Double {
		return strings.Trim(unsigned, "0123456789") != ""
	}
	return !strings.ContainsAny(field, "eE") && len(unsigned) <= decimalDigits
}

func startsWithYear(field string) bool {
	return len(field) >= len("2021-3-4") && strings.Trim(field[:4], "0123456789") == "" &&
		strings.Contains("-/.", field[4:5]) && strings.Count(field, field[4:5]) >= 2
}

func readsDates(pattern string, fields []string) bool {
	dates, err := value.CompileDateFormat(pattern, value.EnUS)
	return err == nil && every(fields, func(field string) bool {
		_, ok := dates.Parse(strings.TrimSpace(field), value.AdjustToUniversal, 0)
		return ok
	})
}

// dateFormatsOf returns the formats with the year last that read all the fields, day first before month first.
func dateFormatsOf(fields []string) (patterns []string) {
	if len(fields) == 0 || !strings.ContainsAny(fields[0], "0123456789") {
		return nil
	}
	dates := []string{
		"d.M.yyyy", "d/M/yyyy", "d-M-yyyy", "d.M.yy", "d/M/yy", "M/d/yyyy", "M-d-yyyy", "M.d.yyyy", "M/d/yy",
		"d-MMM-yyyy", "d-MMM-yy", "d MMM yyyy", "d MMMM yyyy", "MMM d, yyyy", "MMMM d, yyyy",
	}
	for _, date := range dates {
		if !strings.Contains(fields[0], strings.TrimLeft(date, "dM")[:1]) {
			continue
		}
		for _, time := range []string{"", " H:mm", " H:mm:ss", " H:mm:ss.FFFFFFF", " h:mm tt", " h:mm:ss tt"} {
			if readsDates(date+time, fields) {
				patterns = append(patterns, date+time)
				break
			}
		}
	}
	return patterns
}

// noteOutlier names the value that keeps a column of numbers a string.
func (p *Preview) noteOutlier(column format.Column, fields []string, s spelling) {
	if column.Type != types.String {
		return
	}
	others := slices.DeleteFunc(slices.Clone(fields), func(field string) bool { return typeOf([]string{field}, s).IsNumeric() })
	if len(others) > 0 && 2*len(others) <= len(fields) {
		p.note("%s is a string because of %s. If that is a mistake in the file, declare a number and add rejects.", column.Name, diag.Quote(others[0]))
	}
}

// typed counts the columns that a spelling makes more than text.
func typed(columns [][]string, s spelling) (n int) {
	for _, fields := range columns {
		if typeOf(fields, s) != types.String {
			n++
		}
	}
	return n
}

// guessNull returns the word for null that lets the most columns have a type, or "".
func guessNull(columns [][]string) (best string) {
	most := 0
	for _, word := range []string{"", "NULL", "null", `\N`, "NA", "N/A", "n/a", "#N/A", "None", "-"} {
		if word != "" && !slices.ContainsFunc(columns, func(fields []string) bool { return slices.Contains(fields, word) }) {
			continue
		}
		if n := max(typed(columns, spelling{null: word}), typed(columns, spelling{null: word, comma: true})); n > most {
			best, most = word, n
		}
	}
	return best
}

// guessComma reports whether numbers have a decimal comma. One such as 1,234 or 1.234 proves nothing.
func (p *Preview) guessComma(columns [][]string, s spelling, european bool) bool {
	commas, points, doubt := 0, 0, ""
	for _, fields := range columns {
		withPoint, withComma := typeOf(fields, s).IsNumeric(), typeOf(fields, spelling{comma: true, null: s.null}).IsNumeric()
		marked := slices.DeleteFunc(present(fields, s), func(field string) bool { return !strings.ContainsAny(field, ".,") })
		switch {
		case len(marked) == 0 || !withPoint && !withComma:
		case !withComma:
			points++
		case !every(marked, mayBeThousands):
			commas++
		case european || !withPoint:
			doubt = strings.TrimSpace(marked[0])
		}
	}
	comma := commas > points || commas+points == 0 && doubt != "" && european
	switch {
	case doubt == "" || commas+points > 0:
	case comma:
		p.note("%s is ambiguous. As usual beside a semicolon, a comma is taken as the decimal separator, and a point as that of thousands.", doubt)
	default:
		p.note("%s is ambiguous, so it stays a string. If its comma is a decimal comma, add decimalSeparator: ','.", doubt)
	}
	return comma
}

// mayBeThousands is true of a number with one mark, before its last three digits.
func mayBeThousands(number string) bool {
	number = strings.TrimPrefix(strings.TrimSpace(number), "-")
	at := strings.IndexAny(number, ".,")
	return at > 0 && at <= 3 && number[0] != '0' && len(number)-at == len(",000")
}

// guessDates returns the one dateTimeFormat that serves the most columns, or "".
func (p *Preview) guessDates(columns [][]string, s spelling, european bool) string {
	var patterns []string
	served, yearFirst, yearLast := map[string]int{}, 0, 0
	for _, fields := range columns {
		if typeOf(fields, s) == types.DateTime {
			yearFirst++
		} else if found := dateFormatsOf(present(fields, s)); found != nil {
			yearLast, patterns = yearLast+1, append(patterns, found...)
		}
	}
	most := 0
	for _, pattern := range patterns {
		served[pattern]++
		most = max(most, served[pattern])
	}
	if most < yearFirst+yearLast && yearLast > 0 {
		p.note("Dates are spelled in several ways. Those that stay strings need DateTime.ParseExact.")
	}
	if most <= yearFirst {
		return ""
	}
	patterns = slices.DeleteFunc(patterns, func(pattern string) bool { return served[pattern] < most })
	best := patterns[0]
	if i := slices.IndexFunc(patterns, func(other string) bool { return other[0] != best[0] && other[len("d.M"):] == best[len("d.M"):] }); i >= 0 {
		other := patterns[i]
		if !european && !strings.HasPrefix(best, "d.") {
			best, other = other, best
		}
		p.note("The dates are ambiguous: no day is above 12. If day and month are the other way round, use dateTimeFormat: %s.", literal(other))
	}
	return best
}
