package excel

import (
	"bytes"
	"fmt"
	"math"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/usql/usql/lang/types"
	"github.com/usql/usql/lang/value"
	"github.com/usql/usql/lang/value/wtf8"
	"github.com/usql/usql/runtime/format/workbook"
	"github.com/usql/usql/runtime/vector"
)

// shownDigits is the significant digits of a number that Excel shows and keeps.
const shownDigits = 15

func at[T any](v *vector.Vector, row int32) T { return vector.Values[T](v)[row] }

// cell writes a value that is not null, and reports whether a cell has room for it.
func (w *writer) cell(c int, v *vector.Vector, row int32) bool {
	switch v.Type.Kind {
	case types.KindString:
		return w.text(c, v.Str(row), stylePlain)
	case types.KindBytes:
		return w.spelled(c, value.AppendHex(w.scratch[:0], v.Str(row)))
	case types.KindChar:
		w.spelled(c, wtf8.AppendUnit(w.scratch[:0], at[uint16](v, row)))
	case types.KindGuid:
		w.spelled(c, at[value.Guid](v, row).Append(w.scratch[:0]))
	case types.KindBool:
		w.startCell(c, stylePlain)
		w.xml = append(append(append(w.xml, ` t="b"><v>`...), '0'+at[byte](v, row)), "</v></c>"...)
	case types.KindFloat:
		f := at[float32](v, row)
		w.float(c, float64(f), value.AppendFloat32(w.scratch[:0], f))
	case types.KindDouble:
		f := at[float64](v, row)
		w.float(c, f, value.AppendFloat64(w.scratch[:0], f))
	case types.KindDateTime:
		w.date(c, at[value.DateTime](v, row))
	case types.KindDecimal:
		d := at[value.Decimal](v, row)
		w.exact(c, d.Append(w.scratch[:0]), d.Scale())
	case types.KindULong:
		w.exact(c, value.AppendUint(w.scratch[:0], at[uint64](v, row)), 0)
	default:
		w.exact(c, value.AppendInt(w.scratch[:0], v.Integer(row)), 0)
	}
	return true
}

func (w *writer) startCell(c, style int) {
	w.xml = append(append(append(append(w.xml, `<c r="`...), w.letters[c]...), w.number...), '"')
	if style != stylePlain {
		w.xml = append(strconv.AppendInt(append(w.xml, ` s="`...), int64(style), 10), '"')
	}
}

func (w *writer) numeric(c, style int, digits []byte) {
	w.startCell(c, style)
	w.xml, w.scratch = append(append(append(w.xml, "><v>"...), digits...), "</v></c>"...), digits
}

// exact writes an integer or a decimal, as text if Excel would round it.
func (w *writer) exact(c int, digits []byte, scale int) {
	significant := digits
	if scale > 0 {
		significant = bytes.TrimRight(significant, "0")
	}
	significant = bytes.TrimLeft(significant, "-0.")
	if len(significant) > shownDigits && len(significant)-bytes.Count(significant, []byte(".")) > shownDigits {
		w.spelled(c, digits)
	} else {
		w.numeric(c, styleScaled+scale, digits)
	}
}

// float writes as text what Excel has no number for.
func (w *writer) float(c int, f float64, digits []byte) {
	const smallestNormal = 0x1p-1022
	if size := math.Abs(f); size == 0 || size >= smallestNormal && size <= math.MaxFloat64 {
		w.numeric(c, stylePlain, digits)
	} else {
		w.spelled(c, digits)
	}
}

func (w *writer) date(c int, t value.DateTime) {
	days, ok := workbook.DaysOf(t)
	if !ok {
		w.spelled(c, t.AppendRoundTrip(w.scratch[:0]))
		return
	}
	style := styleMilliseconds
	if t.TimeOfDay() == 0 {
		style = styleDate
	} else if t.Fraction() == 0 {
		style = styleSeconds
	}
	w.numeric(c, style, value.AppendFloat64(w.scratch[:0], days))
}

func (w *writer) spelled(c int, text []byte) bool {
	w.scratch = text
	return w.text(c, wtf8.View(text), stylePlain)
}

func (w *writer) text(c int, text string, style int) bool {
	if len(text) > workbook.MaxCellText && wtf8.Len(text) > workbook.MaxCellText {
		return false
	}
	if text != "" && strings.IndexByte("=+-@", text[0]) >= 0 {
		style = styleQuoted
	}
	w.startCell(c, style)
	if w.put(` t="inlineStr"><is><t`); strings.TrimSpace(text) != text {
		w.put(` xml:space="preserve"`)
	}
	w.xml = append(appendEscaped(append(w.xml, '>'), text), "</t></is></c>"...)
	return true
}

// appendEscaped appends text so that XML and Excel both give it back unchanged.
func appendEscaped(dst []byte, text string) []byte {
	for i := 0; i < len(text); {
		r, size := rune(text[i]), 1
		if r >= utf8.RuneSelf {
			r, size = wtf8.Decode(text[i:])
		}
		switch {
		case r == '<' || r == '>' || r == '&' || r == '"' || r == '\r':
			dst = append(strconv.AppendInt(append(dst, "&#"...), int64(r), 10), ';')
		case r < ' ' && r != '\t' && r != '\n', utf16.IsSurrogate(r), r == 0xFFFE, r == 0xFFFF, r == '_' && startsEscape(text[i:]):
			dst = fmt.Appendf(dst, "_x%04X_", r)
		case size == 1:
			dst = append(dst, text[i])
		default:
			dst = append(dst, text[i:i+size]...)
		}
		i += size
	}
	return dst
}

// startsEscape does not ask for the last _, which the escape of the next character could supply.
func startsEscape(text string) bool {
	if len(text) < workbook.EscapeSize || text[1] != 'x' {
		return false
	}
	_, ok := workbook.Escaped(text[:workbook.EscapeSize-1] + "_")
	return ok
}
