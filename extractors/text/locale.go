package text

import (
	"strings"
	"unicode/utf8"

	"github.com/usql/usql/lang/diag"
	"github.com/usql/usql/lang/types"
	"github.com/usql/usql/lang/value"
	"github.com/usql/usql/runtime/format"
	"github.com/usql/usql/runtime/vector"
)

// locale is how a file spells numbers and dates.
type locale struct {
	decimalComma bool
	dateFormat   string // "" for what en-US takes
	dates        *value.DateFormat
}

func newLocale(options format.Options) (l locale, err error) {
	separator := format.Arg(options, "decimalSeparator", uint16('.'))
	if l.decimalComma = separator == ','; !l.decimalComma && separator != '.' {
		return l, diag.Errorf(diag.Span{}, "%s is not a decimalSeparator", diag.Quote(string(rune(separator)))).WithFix("use ',' or '.'")
	}
	if l.dateFormat = format.Arg(options, "dateTimeFormat", ""); l.dateFormat == "" {
		return l, nil
	}
	if l.dates, err = value.CompileDateFormat(l.dateFormat, value.EnUS); err != nil {
		return l, diag.Errorf(diag.Span{}, "dateTimeFormat %s: %v", diag.Quote(l.dateFormat), err).WithFix(`give one such as "dd.MM.yyyy HH:mm"`)
	}
	return l, nil
}

func (l locale) parserFor(t *types.Type, charAsText bool) parser {
	plain := parserFor(t.Kind, charAsText)
	switch {
	case l.decimalComma && t.IsNumeric():
		return withDecimalComma(plain)
	case l.dates != nil && t.Kind == types.KindDateTime:
		return parseDates(func(s string, now value.DateTime) (value.DateTime, bool) {
			return l.dates.Parse(strings.TrimSpace(s), value.AdjustToUniversal, now)
		})
	}
	return plain
}

// withDecimalComma gives a parser of numbers the fields as it spells them.
func withDecimalComma(parse parser) parser {
	return func(f *fieldSet, v *vector.Vector) {
		if f.respelled == nil {
			f.respelled = &fieldSet{}
		}
		plain := f.respelled
		// The parsers load whole words on both sides of a field.
		text, spans := append(plain.text[:0], make([]byte, block)...), plain.spans[:0]
		for _, span := range f.spans {
			start := len(text)
			text, _ = AppendPlainNumber(text, span.In(f.text))
			spans = append(spans, spanFrom(start, text))
		}
		*plain = fieldSet{text: append(text, make([]byte, padding)...), spans: spans, unparsed: f.unparsed, numbers: f.numbers}
		parse(plain, v)
		f.unparsed = plain.unparsed
	}
}

// AppendPlainNumber appends a number such as 1.234,5 as 1234.5. It appends
// nothing and is not ok if a point or a space is not between groups of three
// digits, as in 1.5. What else the text holds is left to a parser to judge.
func AppendPlainNumber(dst []byte, number string) (_ []byte, ok bool) {
	start, digits, grouped := len(dst), 0, false
	rest := strings.TrimSpace(number)
	if rest != "" && (rest[0] == '-' || rest[0] == '+') {
		dst, rest = append(dst, rest[0]), rest[1:]
	}
	for rest != "" {
		if c := rest[0]; c-'0' <= 9 {
			dst, rest, digits = append(dst, c), rest[1:], digits+1
			continue
		}
		r, size := utf8.DecodeRuneInString(rest)
		if r == ',' || !strings.ContainsRune(". '\u2019\u00a0\u202f", r) {
			break
		}
		if grouped && digits != 3 || !grouped && (digits == 0 || digits > 3 || dst[len(dst)-digits] == '0') {
			return dst[:start], false
		}
		rest, digits, grouped = rest[size:], 0, true
	}
	if grouped && digits != 3 {
		return dst[:start], false
	}
	if fraction, found := strings.CutPrefix(rest, ","); found {
		dst, rest = append(dst, '.'), fraction
	}
	return append(dst, rest...), true
}
