package text

import (
	"bytes"
	"fmt"
	"math/big"
	"slices"
	"strconv"
	"strings"

	"github.com/usql/usql/lang/diag"
	"github.com/usql/usql/lang/types"
	"github.com/usql/usql/lang/value"
	"github.com/usql/usql/runtime/format"
)

// The functions here guess at the likely fix, for messages only.

const (
	commonDelimiters = ",;\t|"
	utf16Advice      = "the file may be UTF-16; try encoding: Encoding.Unicode"
	useRejects       = `set them aside with rejects: "/rejects.csv"`
)

func headerArguments(line int64) string {
	if line == 1 {
		return "header: true to match the columns by name"
	}
	return fmt.Sprintf("skipFirstNRows: %d and header: true to match the columns by name", line-1)
}

// headerAdvice is for a header that lacks a column. It is "" if the file seems to be read rightly.
func (e *extractor) headerAdvice(names []string) string {
	if strings.Contains(names[0], "\x00") {
		return utf16Advice
	}
	for _, other := range strings.Split(commonDelimiters, "") {
		if other != e.Delimiter && strings.Count(strings.Join(names, ""), other) >= max(len(names), len(e.columns)-1) {
			return delimiterAdvice(other)
		}
	}
	return ""
}

func delimiterAdvice(delimiter string) string {
	return fmt.Sprintf("the delimiter seems to be %s; use Extractors.Text(delimiter: %[1]s)", strconv.QuoteRune(rune(delimiter[0])))
}

// shapeAdvice is for a row with the wrong number of fields.
func (e *file) shapeAdvice(text []byte, fields int, line int64, first bool) string {
	columns := e.width
	for _, other := range strings.Split(commonDelimiters, "") {
		n := bytes.Count(text, []byte(other))
		if other != e.Delimiter && n > 0 && (n+1 == columns || first && fields == 1 && n > 1) {
			return delimiterAdvice(other)
		}
	}
	switch {
	case bytes.IndexByte(text, 0) >= 0:
		return utf16Advice
	case e.RowDelimiter != "" && fields > columns && bytes.ContainsAny(text, "\r\n"):
		return "the row holds line ends; check rowDelimiter, or leave it out"
	case !e.Quoting && bytes.IndexByte(text, '"') >= 0:
		return "the row holds quotes; try quoting: true"
	case fields == columns+1 && bytes.HasSuffix(text, []byte(e.Delimiter)):
		return "the row ends with a delimiter, which starts one more field; if all rows do, declare a string column for it"
	case first:
		return fmt.Sprintf("declare a column for each field and check the delimiter, or if this is a title, use skipFirstNRows: %d; header: true picks columns by name", line)
	case fields > columns:
		return "put quotes around a value that holds the delimiter, or drop such rows with silent: true, or " + useRejects
	}
	return "complete the row, put quotes around a value that holds a line end, or drop such rows with silent: true, or " + useRejects
}

func isNullWord(text string) bool {
	return slices.Contains([]string{"null", "na", "n/a", "#n/a", "nan", "none", "nil", `\n`, "-"}, strings.ToLower(text))
}

// explainValue says why a column cannot take a text, and what to do.
func (l locale) explainValue(column format.Column, text string) (problem, fix string) {
	plain, quoted := column.Type.Plain(), diag.Quote(text)
	nullable := fmt.Sprintf("declare it as %s %s", column.Name, plain.OrNull())
	trimmed := strings.TrimSpace(text)
	if trimmed == "" {
		return fmt.Sprintf("the field is empty or null, which %s cannot be", plain), nullable
	}
	problem = fmt.Sprintf("%s is not a valid %s", quoted, plain)
	const longestValue = 100
	switch {
	case strings.ContainsRune(text, 0):
		return problem, utf16Advice
	case len(trimmed) > longestValue:
	case isNullWord(trimmed) && column.Type.CanBeNull():
		return problem, "if it stands for null, use nullEscape: " + quoted
	case isNullWord(trimmed):
		return problem, fmt.Sprintf("if it stands for null, use nullEscape: %s and %s", quoted, nullable)
	case plain == types.Char:
		return problem, `a char is read as its number, or as one character with charFormat: "string"`
	case plain == types.Bool:
		return problem, "a bool is true or false; read other spellings as a string, and compare that"
	case plain == types.DateTime && l.dates != nil:
		return fmt.Sprintf("%s is not a date in the dateTimeFormat %s", quoted, diag.Quote(l.dateFormat)),
			"correct the value or the format, in which d and M take one or two digits, or read the column as a string"
	case plain.IsNumeric() && l.decimalComma && strings.Contains(trimmed, "."):
		return problem, "with decimalSeparator: ',' a point may only separate thousands; if the file has decimal points, leave that argument out"
	case plain == types.DateTime:
		if succeeds(value.ReadFloat64(trimmed)) {
			return problem, "read it as a string for DateTime.ParseExact, or if it is a spreadsheet's day number, as a double for DateTime.FromOADate"
		} else if succeeds(value.ReadDateTime(swapDayAndMonth(trimmed), 0)) {
			return problem, fmt.Sprintf(`dates are read month first; for day-first ones, give their spelling, as in dateTimeFormat: "d%[1]cM%[1]cyyyy"`, trimmed[strings.IndexAny(trimmed, "/.-")])
		}
		return problem, `give the spelling of the dates, as in dateTimeFormat: "yyyyMMdd", or read it as a string for DateTime.ParseExact`
	case plain.Kind >= types.KindSByte && plain.Kind <= types.KindDecimal:
		if l.decimalComma {
			trimmed = strings.Replace(trimmed, ",", ".", 1)
		}
		if _, whole := new(big.Int).SetString(trimmed, 10); whole {
			return fmt.Sprintf("%s is outside the range of %s", quoted, plain), "declare a wider type, such as " + widerType(trimmed)
		} else if fix = numberAdvice(column.Name, plain, trimmed); fix != "" {
			return problem, fix
		}
	}
	if column.Type.CanBeNull() {
		return problem, "correct the value, read the column as a string, make such values null with silent: true, or " + useRejects
	}
	return problem, fmt.Sprintf("correct the value, read the column as a string, or %s and use silent: true; to go on without such rows, %s", nullable, useRejects)
}

func widerType(number string) string {
	switch {
	case succeeds(value.ReadInt(number)):
		return "long"
	case succeeds(value.ReadDecimal(number)):
		return "decimal"
	}
	return "double or string"
}

func numberAdvice(name string, t *types.Type, text string) string {
	isNumber := succeeds(value.ReadFloat64(text))
	comma := strings.LastIndexByte(text, ',')
	switch {
	case isNumber && t.Kind < types.KindFloat:
		return "an integer has only digits; declare the column as decimal or double"
	case isNumber:
		return "it is too large; declare the column as double"
	case comma < 0 || !succeeds(value.ReadFloat64(strings.NewReplacer(",", "", ".", "").Replace(text))):
		return ""
	case strings.Contains(text[comma:], ".") || len(text)-comma == len(",000") && !strings.Contains(text, "."):
		return fmt.Sprintf(`if the comma separates thousands, read the column as a string, and convert it with %s.Parse(%s.Replace(",", "")); if it is a decimal comma, use decimalSeparator: ','`, t, name)
	}
	return "this looks like a decimal comma; use decimalSeparator: ','"
}

func swapDayAndMonth(date string) string {
	at := strings.IndexAny(date, "/.-")
	if at < 0 {
		return date
	}
	separator := date[at : at+1]
	month, rest, _ := strings.Cut(date[at+1:], separator)
	return month + separator + date[:at] + separator + rest
}

func succeeds[T any](_ T, ok bool) bool { return ok }
