package database

import (
	"encoding/binary"
	"math"
	"strings"

	"github.com/usql/usql/lang/value"
	"github.com/usql/usql/lang/value/wtf8"
)

// copyWire is the rows of PostgreSQL's binary COPY: each field is a length and the type's own bytes.
type copyWire struct{}

const (
	copyHeader  = "PGCOPY\n\xff\r\n\x00" + "\x00\x00\x00\x00" + "\x00\x00\x00\x00"
	copyTrailer = "\xff\xff"
)

func sized(dst []byte, size int) []byte { return binary.BigEndian.AppendUint32(dst, uint32(size)) }

func (copyWire) startRow(dst []byte, columns int) []byte {
	return binary.BigEndian.AppendUint16(dst, uint16(columns))
}

func (copyWire) endRow(dst []byte) []byte             { return dst }
func (copyWire) null(dst []byte) []byte               { return sized(dst, -1) }
func (copyWire) boolean(dst []byte, b bool) []byte    { return append(sized(dst, 1), digitOf(b)-'0') }
func (copyWire) text(dst []byte, s string) []byte     { return append(sized(dst, len(s)), s...) }
func (w copyWire) bytes(dst []byte, s string) []byte  { return w.text(dst, s) }
func (copyWire) guid(dst []byte, g value.Guid) []byte { return append(sized(dst, len(g)), g[:]...) }

func (copyWire) integer(dst []byte, n int64, bits int) []byte {
	switch dst = sized(dst, bits/8); bits {
	case 16:
		return binary.BigEndian.AppendUint16(dst, uint16(n))
	case 32:
		return binary.BigEndian.AppendUint32(dst, uint32(n))
	}
	return binary.BigEndian.AppendUint64(dst, uint64(n))
}

func (w copyWire) float(dst []byte, f float64, bits int) []byte {
	if bits == 32 {
		return w.integer(dst, int64(math.Float32bits(float32(f))), bits)
	}
	return w.integer(dst, int64(math.Float64bits(f)), bits)
}

// time counts days or microseconds from the start of 2000.
func (w copyWire) time(dst []byte, t value.DateTime, dateOnly bool) []byte {
	const epoch = value.UnixEpochTicks + 10_957*value.TicksPerDay
	if dateOnly {
		return w.integer(dst, (t.Ticks()-epoch)/value.TicksPerDay, 32)
	}
	return w.integer(dst, (t.Ticks()-epoch)/10, 64)
}

// decimal gives the count of digits in base 10,000, the power of the first, the sign, the scale, and the digits.
func (copyWire) decimal(dst []byte, d value.Decimal) []byte {
	const negative = 0x4000
	var buffer [32]byte
	whole, fraction, _ := strings.Cut(wtf8.View(d.Abs().Append(buffer[:0])), ".")
	before, after, sign := (len(whole)+3)/4, (len(fraction)+3)/4, 0
	if d.Sign() < 0 {
		sign = negative
	}
	dst = sized(dst, 2*(4+before+after))
	for _, word := range [...]int{before + after, before - 1, sign, len(fraction)} {
		dst = binary.BigEndian.AppendUint16(dst, uint16(word))
	}
	for at := len(whole) - 4*before; at < len(whole); at += 4 {
		dst = binary.BigEndian.AppendUint16(dst, fourDigits(whole, at))
	}
	for at := 0; at < len(fraction); at += 4 {
		dst = binary.BigEndian.AppendUint16(dst, fourDigits(fraction, at))
	}
	return dst
}

// fourDigits reads from a place in some digits, with zeros on both sides of them.
func fourDigits(digits string, at int) (n uint16) {
	for i := at; i < at+4; i++ {
		if n *= 10; uint(i) < uint(len(digits)) {
			n += uint16(digits[i] - '0')
		}
	}
	return n
}
