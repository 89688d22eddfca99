package database

import (
	"math"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/usql/usql/lang/diag"
	"github.com/usql/usql/lang/types"
	"github.com/usql/usql/lang/value"
	"github.com/usql/usql/lang/value/wtf8"
	"github.com/usql/usql/runtime/vector"
)

// wire is the bytes that a bulk path takes. Each method appends to dst a value that fits its column.
type wire interface {
	startRow(dst []byte, columns int) []byte
	endRow(dst []byte) []byte
	null(dst []byte) []byte
	boolean(dst []byte, b bool) []byte
	integer(dst []byte, n int64, bits int) []byte
	float(dst []byte, f float64, bits int) []byte
	decimal(dst []byte, d value.Decimal) []byte
	text(dst []byte, s string) []byte
	bytes(dst []byte, s string) []byte
	time(dst []byte, t value.DateTime, dateOnly bool) []byte
	guid(dst []byte, g value.Guid) []byte
}

// encoder checks that values fit their columns, and puts them on a wire.
type encoder struct {
	output  *Output
	wire    wire
	scratch []byte
}

// Encode implements format.Encoder.
func (e *encoder) Encode(dst []byte, batch *vector.Batch, ends []uint32) ([]byte, error) {
	columns := e.output.columns
	for i, row := range batch.Rows {
		dst = e.wire.startRow(dst, len(columns))
		for c, v := range batch.Columns {
			var why misfit
			if dst, why = e.value(dst, &columns[c], v, row); why != fits {
				return dst, e.refuse(&columns[c], v, batch, row, why)
			}
		}
		if dst = e.wire.endRow(dst); ends != nil {
			ends[i] = uint32(len(dst))
		}
	}
	return dst, nil
}

func (e *encoder) refuse(c *column, v *vector.Vector, batch *vector.Batch, row int32, why misfit) error {
	shown := "null"
	if !v.IsNull(row) {
		shown = diag.Quote(string(spell(nil, v, row)))
	}
	err := blame("%s does not fit the %s column %s of %s", shown, strings.ToLower(c.declared), diag.Quote(c.name), e.output.table.shown).WithFix("%s", why)
	if err.Span = e.output.target.At; batch.Origin != nil {
		err.Place = batch.Origin.Locate(row)
	}
	return err
}

func (e *encoder) value(dst []byte, c *column, v *vector.Vector, row int32) ([]byte, misfit) {
	switch kind := v.Type.Kind; {
	case v.IsNull(row) && c.notNull:
		return dst, isNull
	case v.IsNull(row):
		return e.wire.null(dst), fits
	case kind == types.KindString:
		return e.text(dst, c, v.Str(row), v.ASCII)
	case c.class == classText || c.class == classOther:
		e.scratch = spell(e.scratch[:0], v, row)
		return e.text(dst, c, wtf8.View(e.scratch), false)
	}
	switch v.Type.Kind {
	case types.KindBool:
		if c.class == classBool {
			return e.wire.boolean(dst, vector.Values[bool](v)[row]), fits
		}
	case types.KindULong:
		return e.decimal(dst, c, value.DecimalFromUint64(vector.Values[uint64](v)[row]))
	case types.KindDecimal:
		return e.decimal(dst, c, vector.Values[value.Decimal](v)[row])
	case types.KindFloat:
		return e.float(dst, c, float64(vector.Values[float32](v)[row]), 32)
	case types.KindDouble:
		return e.float(dst, c, vector.Values[float64](v)[row], 64)
	case types.KindDateTime:
		t := vector.Values[value.DateTime](v)[row]
		return e.wire.time(dst, t, c.unit == value.TicksPerDay), c.fitTime(t)
	case types.KindGuid:
		return e.wire.guid(dst, vector.Values[value.Guid](v)[row]), fits
	case types.KindBytes:
		return e.wire.bytes(dst, v.Str(row)), c.fitBytes(len(v.Str(row)))
	}
	return e.integer(dst, c, v.Integer(row))
}

// spell appends a value as text that reads back as the same value.
func spell(dst []byte, v *vector.Vector, row int32) []byte {
	switch v.Type.Kind {
	case types.KindBool:
		return value.AppendBool(dst, vector.Values[bool](v)[row])
	case types.KindULong:
		return strconv.AppendUint(dst, vector.Values[uint64](v)[row], 10)
	case types.KindFloat:
		return value.AppendFloat32(dst, vector.Values[float32](v)[row])
	case types.KindDouble:
		return value.AppendFloat64(dst, vector.Values[float64](v)[row])
	case types.KindDecimal:
		return vector.Values[value.Decimal](v)[row].Append(dst)
	case types.KindChar:
		return wtf8.AppendUnit(dst, vector.Values[uint16](v)[row])
	case types.KindDateTime:
		return vector.Values[value.DateTime](v)[row].AppendRoundTrip(dst)
	case types.KindGuid:
		return vector.Values[value.Guid](v)[row].Append(dst)
	case types.KindString:
		return append(dst, v.Str(row)...)
	case types.KindBytes:
		return value.AppendHex(dst, v.Str(row))
	}
	return strconv.AppendInt(dst, v.Integer(row), 10)
}

func (e *encoder) integer(dst []byte, c *column, n int64) ([]byte, misfit) {
	switch {
	case c.class != classInteger && c.class != classNumber:
		return e.decimal(dst, c, value.NewDecimal(n, 0))
	case n < c.least || n > c.greatest:
		return dst, outOfRange
	}
	return e.wire.integer(dst, n, c.bits), fits
}

func (e *encoder) decimal(dst []byte, c *column, d value.Decimal) ([]byte, misfit) {
	if c.class == classDecimal {
		return e.wire.decimal(dst, d), c.fitDigits(d)
	}
	n, inRange := d.Int64()
	switch whole := d.Scale() == 0 || d.Normalize().Scale() == 0; {
	case whole && inRange && c.class != classFloat:
		return e.integer(dst, c, n)
	case c.class == classInteger && whole:
		return dst, outOfRange
	case c.class == classInteger:
		return dst, tooPrecise
	}
	e.scratch = d.Append(e.scratch[:0])
	f, exact := parseFloat(wtf8.View(e.scratch), c.bits)
	switch {
	case exact:
		return e.wire.float(dst, f, c.bits), c.fitDigits(d)
	case c.keepsText:
		return e.wire.decimal(dst, d), fits
	}
	return dst, tooPrecise
}

// float takes a number to be its shortest digits, so 0.1f is 0.1 in a column of any type.
func (e *encoder) float(dst []byte, c *column, f float64, bits int) ([]byte, misfit) {
	floating := c.class == classFloat || c.class == classNumber
	switch {
	case math.IsNaN(f) && (c.noNaN || !floating), math.IsInf(f, 0) && (c.noInfinity || !floating):
		return dst, notFinite
	case floating && c.digits == 0 && bits == c.bits, math.IsNaN(f), math.IsInf(f, 0):
		return e.wire.float(dst, f, c.bits), fits
	}
	e.scratch = strconv.AppendFloat(e.scratch[:0], f, 'f', -1, bits)
	if floating && c.digits == 0 {
		converted, exact := parseFloat(wtf8.View(e.scratch), c.bits)
		if !exact {
			return dst, tooPrecise
		}
		return e.wire.float(dst, converted, c.bits), fits
	}
	d, exact := parseDecimal(wtf8.View(e.scratch))
	switch {
	case exact:
		return e.decimal(dst, c, d)
	case math.Abs(f) > 1:
		return dst, outOfRange
	}
	return dst, tooPrecise
}

func (e *encoder) text(dst []byte, c *column, s string, ascii bool) ([]byte, misfit) {
	switch {
	case !ascii && !utf8.ValidString(s):
		return dst, hasHalf
	case c.noNUL && strings.IndexByte(s, 0) >= 0:
		return dst, hasNUL
	case c.ascii && utf8.RuneCountInString(s) != len(s):
		return dst, notASCII
	case c.length > 0 && len(s) > c.length && c.lengthOf(s) > c.length:
		return dst, tooLong
	case c.trims && strings.HasSuffix(s, " "):
		return dst, hasSpaces
	}
	return e.wire.text(dst, s), fits
}
