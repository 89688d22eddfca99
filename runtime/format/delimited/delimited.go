// Package delimited has the parameters that the extractors and outputters of
// delimited text share, so that what one writes the other reads.
package delimited

import (
	"slices"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/usql/usql/lang/diag"
	"github.com/usql/usql/lang/types"
	"github.com/usql/usql/lang/value"
	"github.com/usql/usql/runtime/format"
)

// Dialect says how rows and fields are laid out as text.
type Dialect struct {
	// Delimiter is one character.
	Delimiter string
	// RowDelimiter is empty if the script leaves it to the format.
	RowDelimiter string
	Quoting      bool
	// Escape is one character, or empty.
	Escape string
	// Null is the text of a null, if HasNull is set.
	Null    string
	HasNull bool
	// CharAsText is set if a char is its character and not its number.
	CharAsText bool
	Encoding   *value.Encoding
}

// Factories returns Csv, Tsv and Text of a family such as Extractors. They take
// the parameters of a Dialect and more, and build is given only scalar columns.
func Factories[T any](family string, more []types.Param, build func([]format.Column, Dialect, format.Options) (T, error)) []format.Factory[T] {
	delimiter := []types.Param{{Name: "delimiter", Type: types.Char}}
	params := append([]types.Param{
		{Name: "encoding", Type: types.Encoding},
		{Name: "rowDelimiter", Type: types.String},
		{Name: "quoting", Type: types.Bool},
		{Name: "escapeCharacter", Type: types.Char.OrNull()},
		{Name: "nullEscape", Type: types.String},
		{Name: "charFormat", Type: types.String},
	}, more...)
	factory := func(name string, separator uint16, fixed bool, params []types.Param) format.Factory[T] {
		name = family + "." + name
		return format.Factory[T]{Name: name, Params: params, New: func(columns []format.Column, options format.Options) (none T, _ error) {
			if _, given := options.Args["delimiter"]; given && fixed {
				return none, refuse("%s takes no delimiter", name).WithFix("use %s.Text(delimiter: ...)", family)
			}
			if err := CheckColumns(name, columns); err != nil {
				return none, err
			}
			dialect, err := newDialect(options, separator)
			if err != nil {
				return none, err
			}
			return build(columns, dialect, options)
		}}
	}
	// Csv and Tsv declare a delimiter only to say where it belongs.
	return []format.Factory[T]{
		factory("Csv", ',', true, slices.Concat(params, delimiter)),
		factory("Tsv", '\t', true, slices.Concat(params, delimiter)),
		factory("Text", ',', false, slices.Concat(delimiter, params)),
	}
}

// refuse returns an error in a call, to which the binder adds the place.
func refuse(message string, args ...any) *diag.Diagnostic {
	return diag.Errorf(diag.Span{}, message, args...)
}

// CheckColumns refuses, for the named format, the columns that have no form as one field of text.
func CheckColumns(name string, columns []format.Column) error {
	for _, column := range columns {
		if !column.Type.IsScalarColumn() {
			return refuse("column %s is a %s, which %s does not take", column.Name, column.Type, name).
				WithFix("hold it as a string: String.Join makes one of an array, and Split takes one apart")
		}
	}
	return nil
}

func newDialect(options format.Options, separator uint16) (Dialect, error) {
	separator = format.Arg(options, "delimiter", separator)
	d := Dialect{
		Delimiter: string(rune(separator)),
		Quoting:   format.Arg(options, "quoting", true),
		Encoding:  format.Arg(options, "encoding", value.UTF8).Standard(),
	}
	d.Null, d.HasNull = options.Args["nullEscape"].(string)
	escape, hasEscape := options.Args["escapeCharacter"].(uint16)
	if hasEscape && (escape != '"' || !d.Quoting) { // quoting already lets a quote escape a quote
		d.Escape = string(rune(escape))
	}
	rowDelimiter, hasRowDelimiter := options.Args["rowDelimiter"].(string)
	d.RowDelimiter = rowDelimiter
	charFormat := format.Arg(options, "charFormat", "uint16")
	d.CharAsText = strings.EqualFold(charFormat, "string")

	switch {
	case !d.CharAsText && !strings.EqualFold(charFormat, "uint16"):
		return d, refuse("%s is not a charFormat", diag.Quote(charFormat)).WithFix(`use "uint16" or "string"`)
	case hasRowDelimiter && rowDelimiter == "":
		return d, refuse("rowDelimiter is empty").WithFix(`give one such as "\n", or leave it out`)
	case utf16.IsSurrogate(rune(separator)) || utf16.IsSurrogate(rune(escape)) || !utf8.ValidString(rowDelimiter):
		return d, refuse("half of a surrogate pair cannot delimit or escape").WithFix("use a whole character")
	case d.Quoting && strings.Contains(d.Delimiter+rowDelimiter, `"`):
		return d, refuse("a delimiter cannot hold a quote while quoting is on").WithFix("add quoting: false")
	case d.Escape != "" && strings.Contains(d.Delimiter+rowDelimiter+"\r\n", d.Escape):
		return d, refuse("escapeCharacter %s is also a delimiter or a line end", diag.Quote(d.Escape)).WithFix(`use another, such as '\\'`)
	}
	return d, nil
}
