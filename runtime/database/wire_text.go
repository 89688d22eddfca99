package database

import (
	"bytes"
	"strconv"

	"github.com/usql/usql/lang/value"
)

// textWire is lines of fields with tabs between them and backslash escapes,
// which PostgreSQL's COPY and MySQL's LOAD DATA both read.
type textWire struct {
	hexPrefix string // before the digits of a byte[]
}

func (textWire) startRow(dst []byte, _ int) []byte { return dst }

// endRow replaces the tab that follows every field.
func (textWire) endRow(dst []byte) []byte { return append(dst[:len(dst)-1], '\n') }

func (textWire) null(dst []byte) []byte { return append(dst, "\\N\t"...) }

func (textWire) boolean(dst []byte, b bool) []byte { return append(dst, digitOf(b), '\t') }

func (textWire) integer(dst []byte, n int64, _ int) []byte {
	return append(strconv.AppendInt(dst, n, 10), '\t')
}

// float spells a float as the double that equals it, since MySQL reads it as one first.
func (textWire) float(dst []byte, f float64, _ int) []byte {
	return append(strconv.AppendFloat(dst, f, 'g', -1, 64), '\t')
}

func (textWire) decimal(dst []byte, d value.Decimal) []byte { return append(d.Append(dst), '\t') }

func (textWire) text(dst []byte, s string) []byte {
	start := 0
	for i := range len(s) {
		var escape byte
		switch s[i] {
		case '\\':
			escape = '\\'
		case '\t':
			escape = 't'
		case '\n':
			escape = 'n'
		case '\r':
			escape = 'r'
		default:
			continue
		}
		dst, start = append(append(dst, s[start:i]...), '\\', escape), i+1
	}
	return append(append(dst, s[start:]...), '\t')
}

func (w textWire) bytes(dst []byte, s string) []byte {
	return append(value.AppendHex(append(dst, w.hexPrefix...), s), '\t')
}

func (textWire) time(dst []byte, t value.DateTime, dateOnly bool) []byte {
	return append(appendTime(dst, t, dateOnly), '\t')
}

func (textWire) guid(dst []byte, g value.Guid) []byte { return append(g.Append(dst), '\t') }

func digitOf(b bool) byte {
	if b {
		return '1'
	}
	return '0'
}

// appendTime spells a time as SQL does, with no zone and no needless zeros.
func appendTime(dst []byte, t value.DateTime, dateOnly bool) []byte {
	dateEnd := len(dst) + len("2006-01-02")
	if dst = t.WithKind(value.Unspecified).AppendRoundTrip(dst); dateOnly {
		return dst[:dateEnd]
	}
	dst[dateEnd] = ' '
	return bytes.TrimSuffix(bytes.TrimRight(dst, "0"), []byte("."))
}
