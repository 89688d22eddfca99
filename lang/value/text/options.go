package text

import (
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
	"golang.org/x/text/width"
)

// CompareOptions is .NET's enum of that name.
type CompareOptions int32

const (
	optionIgnoreCase        CompareOptions = 1
	optionIgnoreNonSpace    CompareOptions = 2
	optionIgnoreSymbols     CompareOptions = 4
	optionIgnoreWidth       CompareOptions = 16
	optionOrdinalIgnoreCase CompareOptions = 1 << 28
	optionOrdinal           CompareOptions = 1 << 30
)

// Comparison returns how to compare strings after Strip, and whether the
// options are supported.
func (o CompareOptions) Comparison() (Comparison, bool) {
	switch o {
	case optionOrdinal:
		return Ordinal, true
	case optionOrdinalIgnoreCase:
		return OrdinalIgnoreCase, true
	}
	return Comparison(o & optionIgnoreCase), o&^(optionIgnoreCase|optionIgnoreNonSpace|optionIgnoreSymbols|optionIgnoreWidth) == 0
}

// Strip returns s without what the options ignore, other than case.
func (o CompareOptions) Strip(s string) string {
	if o&optionIgnoreWidth != 0 {
		s = width.Fold.String(s)
	}
	if o&optionIgnoreNonSpace != 0 {
		s = without(norm.NFD.String(s), unicode.Mn)
	}
	if o&optionIgnoreSymbols != 0 {
		s = without(s, unicode.P, unicode.S, unicode.White_Space)
	}
	return s
}

func without(s string, tables ...*unicode.RangeTable) string {
	return strings.Map(func(r rune) rune {
		if r <= 0xFFFF && unicode.In(r, tables...) { // .NET judges each half of a pair alone
			return -1
		}
		return r
	}, s)
}
