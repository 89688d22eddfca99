package text

import (
	"encoding/binary"
	"strings"
	"unsafe"

	"github.com/usql/usql/lang/types"
	"github.com/usql/usql/lang/value"
	"github.com/usql/usql/lang/value/wtf8"
	"github.com/usql/usql/runtime/format"
	"github.com/usql/usql/runtime/vector"
)

type column struct {
	name   string
	end    string    // the delimiter after each cell
	null   string    // the whole cell of a null
	format formatter // nil for a string
}

// formatter appends the cells of some rows of v, and sets ends to the length after each.
type formatter func(cells []byte, c *column, v *vector.Vector, rows []int32, ends []int) []byte

func (e *encoder) formatColumn(c int, v *vector.Vector, rows []int32, ends []int) {
	if column := &e.columns[c]; column.format != nil {
		e.cells = column.format(e.cells, column, v, rows, ends)
	} else {
		e.formatStrings(c, v, rows, ends)
	}
}

func (o *outputter) newColumn(c format.Column, end string) column {
	return column{name: c.Name, end: end, null: o.Null + end, format: o.formatterFor(c.Type.Kind)}
}

func (o *outputter) formatterFor(kind types.Kind) formatter {
	switch kind {
	case types.KindBool:
		return formatPlain(o, appendBool)
	case types.KindSByte:
		return formatIntegers[int8](o)
	case types.KindByte:
		return formatIntegers[uint8](o)
	case types.KindShort:
		return formatIntegers[int16](o)
	case types.KindUShort:
		return formatIntegers[uint16](o)
	case types.KindInt:
		return formatIntegers[int32](o)
	case types.KindUInt:
		return formatIntegers[uint32](o)
	case types.KindLong:
		return formatIntegers[int64](o)
	case types.KindULong:
		return formatPlain(o, value.AppendUint)
	case types.KindFloat:
		return formatPlain(o, value.AppendFloat32)
	case types.KindDouble:
		return formatPlain(o, value.AppendFloat64)
	case types.KindDecimal:
		return formatPlain(o, func(dst []byte, d value.Decimal) []byte { return d.Append(dst) })
	case types.KindGuid:
		return formatPlain(o, func(dst []byte, g value.Guid) []byte { return g.Append(dst) })
	case types.KindChar:
		if o.CharAsText {
			return formatEach(o.appendCharacter)
		}
		return formatIntegers[uint16](o)
	case types.KindDateTime:
		if o.dateFormat != nil {
			return formatEach(protected(o, o.dateFormat.Append))
		}
		return formatPlain(o, func(dst []byte, t value.DateTime) []byte { return t.AppendRoundTrip(dst) })
	case types.KindBytes:
		return o.formatHex()
	}
	return nil
}

// appendBool has no branch on the value, which cannot be predicted.
func appendBool(dst []byte, b bool) []byte {
	word, size := uint64(0x65736c6146), len("False")
	if b {
		word, size = 0x65757254, len("True")
	}
	return binary.LittleEndian.AppendUint64(dst, word)[:len(dst)+size]
}

func (o *outputter) appendCharacter(dst []byte, unit uint16) []byte {
	var character [4]byte
	return o.appendText(dst, wtf8.View(wtf8.AppendUnit(character[:0], unit)), o.Quoting)
}

// clashesWithPlain reports whether the usual text of a number, date or the like may hold a special character.
func (o *outputter) clashesWithPlain() bool {
	return strings.ContainsFunc(o.Delimiter+o.Escape+o.rowEnd[:1], func(r rune) bool {
		return r >= '0' && r <= '9' || r|0x20 >= 'a' && r|0x20 <= 'z' || strings.ContainsRune("+-.:", r)
	})
}

func formatPlain[T comparable](o *outputter, add func([]byte, T) []byte) formatter {
	if o.clashesWithPlain() {
		add = protected(o, add)
	}
	return formatEach(add)
}

// protected quotes or escapes what add appends, where that holds a special character.
func protected[T any](o *outputter, add func([]byte, T) []byte) func([]byte, T) []byte {
	var special [256]bool
	for _, b := range []byte(o.Delimiter + o.Escape + o.rowEnd[:1] + "\"\r\n") {
		special[b] = true
	}
	return func(dst []byte, x T) []byte {
		start := len(dst)
		dst = add(dst, x)
		for _, b := range dst[start:] {
			if special[b] {
				end, text := len(dst), wtf8.View(dst[start:])
				dst = o.appendText(dst, text, o.Quoting && o.needsQuotes(text))
				return append(dst[:start], dst[end:]...)
			}
		}
		return dst
	}
}

func (o *outputter) needsQuotes(text string) bool {
	return strings.Contains(text, o.Delimiter) || strings.Contains(text, o.rowEnd) || strings.ContainsAny(text, "\"\r\n")
}

func formatEach[T comparable](add func([]byte, T) []byte) formatter {
	return func(cells []byte, c *column, v *vector.Vector, rows []int32, ends []int) []byte {
		return formatValues(cells, c, vector.Values[T](v), v.Nulls, rows, ends, add)
	}
}

// formatValues is apart from its caller because the compiler inlines nothing into a copy of a closure.
//
//go:noinline
func formatValues[T comparable](cells []byte, c *column, values []T, nulls []bool, rows []int32, ends []int, add func([]byte, T) []byte) []byte {
	ends = ends[:len(rows)]
	var zero, last T // a zero is never taken for the last value, since that of a float has two signs
	var lastCell []byte
	for i, row := range rows {
		switch x := values[row]; {
		case nulls != nil && nulls[row]:
			cells = appendShort(cells, c.null)
		case unsafe.Sizeof(x) >= 8 && x == last && x != zero: // runs are common after a sort, a window or a join
			cells = append(cells, lastCell...)
		default:
			start := len(cells)
			cells = appendShort(add(cells, x), c.end)
			last, lastCell = x, cells[start:]
		}
		ends[i] = len(cells)
	}
	return cells
}

// appendShort appends a delimiter of one byte without the call that append would make.
func appendShort(dst []byte, s string) []byte {
	if len(s) == 1 {
		return append(dst, s[0])
	}
	return append(dst, s...)
}

func (o *outputter) formatHex() formatter {
	add := value.AppendHex[string]
	if o.clashesWithPlain() {
		add = protected(o, add)
	}
	return func(cells []byte, c *column, v *vector.Vector, rows []int32, ends []int) []byte {
		return formatTexts(cells, c, v, rows, ends, add)
	}
}
