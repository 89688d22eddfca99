package database

import (
	"strings"

	"github.com/usql/usql/lang/types"
	"github.com/usql/usql/lang/value"
	"github.com/usql/usql/lang/value/wtf8"
)

// accepts reports whether some values of a kind can go into a class of column.
func accepts(to class, from types.Kind) bool {
	switch from {
	case types.KindBool:
		return to == classBool || to == classInteger || to == classNumber || to == classText
	case types.KindString, types.KindChar:
		return to == classText || to == classOther
	case types.KindDateTime:
		return to == classTime || to == classText
	case types.KindGuid:
		return to == classGuid || to == classText
	case types.KindBytes:
		return to == classBytes
	}
	return to == classInteger || to == classFloat || to == classDecimal || to == classNumber || to == classText
}

// misfit is why a column cannot hold a value, as what to do about it. "" is no misfit.
type misfit string

const (
	fits        misfit = ""
	isNull      misfit = "leave out such rows, or give them a value with ??"
	outOfRange  misfit = "it is out of range: leave out such rows, or give the column a wider type"
	tooPrecise  misfit = "it would be rounded: round it in a SELECT, with Math.Round or a cast, or give the column a more exact type"
	notFinite   misfit = "write null in its place, as in double.IsNaN(x) || double.IsInfinity(x) ? (double?) null : x"
	tooLong     misfit = "it is too long: shorten it with Substring, or widen the column"
	tooShort    misfit = "it would be padded with zeros: give the column a type of varying length"
	hasSpaces   misfit = "its last spaces would be lost: use TrimEnd(), or make the column a VARCHAR"
	hasNUL      misfit = `the database holds no NUL in text: use Replace("\0", ""), or write a byte[]`
	hasHalf     misfit = "it has half of a surrogate pair, which is not Unicode: cut the string between characters"
	notASCII    misfit = "only ASCII is safe in a column with a code page: make it an NVARCHAR"
	hasTime     misfit = "its time of day would be lost: use its Date"
	inexactTime misfit = "it is out of range, or would be rounded: give the column a more exact type"
	tooFine     misfit = "it would be rounded: cut it first, as d.AddTicks(-(d.Ticks % 10)) does to microseconds, or write it as a string"
)

func (f *form) lengthOf(s string) (length int) {
	for _, r := range s {
		if length++; f.utf16 && r > 0xFFFF {
			length++
		}
	}
	return length
}

func (f *form) fitBytes(length int) misfit {
	switch {
	case f.length > 0 && length > f.length:
		return tooLong
	case f.padded && length < f.length:
		return tooShort
	}
	return fits
}

func (f *form) fitDigits(d value.Decimal) misfit {
	if f.digits == 0 {
		return fits
	}
	var buffer [32]byte
	whole, fraction, _ := strings.Cut(wtf8.View(d.Abs().Append(buffer[:0])), ".")
	switch {
	case len(strings.TrimLeft(whole, "0")) > f.digits-f.scale:
		return outOfRange
	case len(strings.TrimRight(fraction, "0")) > f.scale:
		return tooPrecise
	}
	return fits
}

func (f *form) fitTime(t value.DateTime) misfit {
	switch rounded := t.Ticks()%f.unit != 0; {
	case rounded && f.unit == value.TicksPerDay:
		return hasTime
	case rounded:
		return tooFine
	case f.holds != nil && !f.holds(t):
		return inexactTime
	}
	return fits
}
