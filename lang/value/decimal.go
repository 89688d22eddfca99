package value

import (
	"cmp"
	"encoding/binary"
	"errors"
	"math/bits"
)

// MaxDecimalScale is the most fraction digits that a Decimal holds.
const MaxDecimalScale = 28

// The ways in which decimal arithmetic fails.
var (
	ErrDecimalOverflow = errors.New("the result is outside the range of decimal")
	ErrDivideByZero    = errors.New("division by zero")
)

// MaxDecimal returns the largest Decimal, 2^96-1.
func MaxDecimal() Decimal { return Decimal{1<<64 - 1, (1<<32 - 1) << 8} }

// NewDecimal returns coefficient / 10^scale, for a scale from 0 to 28.
func NewDecimal(coefficient int64, scale int) Decimal {
	return Decimal{uint64(coefficient), coefficient>>63<<8 | int64(scale)}
}

// DecimalFromUint64 returns v with scale 0.
func DecimalFromUint64(v uint64) Decimal { return Decimal{lo: v} }

// DecimalFromBits builds a Decimal from the three words of its magnitude,
// for a scale from 0 to 28.
func DecimalFromBits(low, middle, high uint32, negative bool, scale int) Decimal {
	return signed(negative, uint128{uint64(high), uint64(middle)<<32 | uint64(low)}, scale)
}

// Bits returns the three words of d's magnitude.
func (d Decimal) Bits() (low, middle, high uint32) {
	m := d.magnitude()
	return uint32(m.lo), uint32(m.lo >> 32), uint32(m.hi)
}

func signed(negative bool, m uint128, scale int) Decimal {
	if negative {
		m = m.negate()
	}
	return Decimal{m.lo, int64(m.hi)<<8 | int64(scale)}
}

func (d Decimal) magnitude() uint128 {
	m := uint128{uint64(d.hi >> 8), d.lo}
	if d.hi < 0 {
		return m.negate()
	}
	return m
}

// Small returns d as coefficient / 10^scale, if the coefficient fits an int64.
func (d Decimal) Small() (coefficient int64, scale int, ok bool) {
	return int64(d.lo), d.Scale(), d.isSmall()
}

func (d Decimal) isSmall() bool { return d.hi>>8 == int64(d.lo)>>63 }

// Scale returns the number of fraction digits.
func (d Decimal) Scale() int { return int(uint8(d.hi)) }

// Sign returns -1, 0 or 1.
func (d Decimal) Sign() int {
	switch {
	case d.hi < 0:
		return -1
	case d.lo == 0 && d.hi>>8 == 0:
		return 0
	}
	return 1
}

// Neg returns -d.
func (d Decimal) Neg() Decimal {
	lo, borrow := bits.Sub64(0, d.lo, 0)
	return Decimal{lo, (-(d.hi>>8)-int64(borrow))<<8 | d.hi&0xff}
}

// Abs returns d without its sign.
func (d Decimal) Abs() Decimal {
	if d.hi < 0 {
		return d.Neg()
	}
	return d
}

// Cmp returns -1, 0 or 1 as d is less than, equal to or greater than e.
func (d Decimal) Cmp(e Decimal) int {
	if uint8(d.hi) != uint8(e.hi) {
		var ok bool
		if d, e, ok = alignSmall(d, e); !ok {
			return compareWide(d, e)
		}
	}
	lo, borrow := bits.Sub64(d.lo, e.lo, 0)
	hi := d.hi - e.hi - int64(borrow)
	return int(hi>>63) | int(min(lo|uint64(hi), 1))
}

func compareWide(d, e Decimal) int {
	sign := d.Sign()
	if sign != e.Sign() {
		return cmp.Compare(sign, e.Sign())
	}
	a, aFits := d.magnitude().mulPow10(e.Scale() - d.Scale())
	b, bFits := e.magnitude().mulPow10(d.Scale() - e.Scale())
	switch {
	case !bFits || aFits && a.less(b):
		return -sign
	case !aFits || b.less(a):
		return sign
	}
	return 0
}

// Normalize drops trailing zeros, so that equal numbers are ==.
func (d Decimal) Normalize() Decimal {
	c, scale, ok := d.Small()
	if !ok {
		return d.normalizeWide()
	}
	if tenth := c / 10; endsInZero(c, scale) { // a conditional move, since one zero is common and cannot be predicted
		c, scale = tenth, scale-1
	}
	for endsInZero(c, scale) {
		c, scale = c/10, scale-1
	}
	return NewDecimal(c, scale)
}

// endsInZero reports whether there is a last fraction digit, and it is 0.
func endsInZero(coefficient int64, scale int) bool { return coefficient%10|int64(scale-1)>>63 == 0 }

func (d Decimal) normalizeWide() Decimal {
	m, scale := d.magnitude(), d.Scale()
	for step := 16; step > 0; step /= 2 {
		// A multiple of 10^step is one of 2^step too, which is cheaper to see.
		if scale >= step && bits.TrailingZeros64(m.lo) >= step {
			if shorter, rest := m.divMod(pow10[step]); rest == 0 {
				m, scale = shorter, scale-step
			}
		}
	}
	return signed(d.hi < 0, m, scale)
}

// Round rounds to at most the given number of fraction digits.
func (d Decimal) Round(places int, mode MidpointRounding) Decimal {
	if d.Scale() <= places {
		return d
	}
	if c, scale, ok := d.Small(); ok && scale-places < maxPow10 {
		unit, sign := pow10[scale-places], c>>63
		raised := magnitude(c) + unit/2
		rounded := raised / unit
		if mode == ToEven && raised%unit == 0 {
			rounded &^= 1
		}
		return NewDecimal((int64(rounded)^sign)-sign, places)
	}
	m, left := d.magnitude().dropDigits(d.Scale()-places, nothing)
	if left == half && mode == AwayFromZero {
		left = aboveHalf
	}
	return signed(d.hi < 0, m.roundToEven(left), places)
}

// MidpointRounding says where a value halfway between two others goes.
type MidpointRounding int32

// The values of .NET's MidpointRounding.
const (
	ToEven MidpointRounding = iota
	AwayFromZero
)

// Truncate rounds toward zero.
func (d Decimal) Truncate() Decimal { return d.toWhole(false) }

// Floor rounds toward negative infinity.
func (d Decimal) Floor() Decimal { return d.toWhole(d.hi < 0) }

// Ceiling rounds toward positive infinity.
func (d Decimal) Ceiling() Decimal { return d.toWhole(d.hi >= 0) }

func (d Decimal) toWhole(awayFromZero bool) Decimal {
	m, left := d.magnitude().dropDigits(d.Scale(), nothing)
	if awayFromZero && left != nothing {
		m = m.add(uint128{0, 1})
	}
	return signed(d.hi < 0, m, 0)
}

// Append appends d's digits, with all of its scale and no exponent.
func (d Decimal) Append(dst []byte) []byte {
	c, scale, small := d.Small()
	m := magnitude(c)
	if !small || scale >= 8 || m >= 1e16 {
		return d.appendLong(dst)
	}
	dst, out := withRoom(dst)
	out[0] = '-'
	at := uint(uint64(d.hi) >> 63)
	// The last eight digits hold the point.
	point, keep := uint(8-scale)*8, uint64(1)<<((7-scale)*8&63)
	if m >= 1e8 {
		upper := m / 1e8
		w, n := trimZeros(splitDigits(upper))
		binary.LittleEndian.PutUint64(out[at:], w|asciiZeros)
		m, at, keep = m-upper*1e8, at+uint(n), 1
	}
	w := splitDigits(m)
	zeros := uint(bits.TrailingZeros64(w|keep)) &^ 7
	binary.LittleEndian.PutUint64(out[at&15:], w>>(zeros&63)|asciiZeros)
	at += (point - zeros) >> 3
	binary.LittleEndian.PutUint64(out[at:], (w>>(point&63)|asciiZeros)<<8|'.')
	return dst[:len(dst)+int(at)+scale+(scale+7)>>3]
}

func (d Decimal) appendLong(dst []byte) []byte {
	dst, scale := appendMinus(dst, d.hi < 0), d.Scale()
	var buffer [40]byte
	digits := appendUint128(buffer[:0], d.magnitude())
	return appendWithPoint(dst, digits, len(digits)-scale)
}

func (d Decimal) String() string { return string(d.Append(nil)) }

// AppendSortKey appends bytes that sort as the numbers do, whatever their
// scales. No key is a prefix of another. Up to 16 significant digits take 8
// bytes, and more take 14.
func (d Decimal) AppendSortKey(dst []byte) []byte {
	const headDigits, tailDigits = 16, 13
	m := d.magnitude()
	if m.isZero() {
		return binary.BigEndian.AppendUint64(dst, 1<<63)
	}
	var digits int
	var head, tail uint64
	if m.hi == 0 && m.lo < 1e16 {
		digits = countDigits(m.lo)
		head = m.lo * pow10[headDigits-digits]
	} else {
		upper, _ := m.divMod(1e16)
		digits = countDigits(upper.lo) + 16
		m, _ = m.mulPow10(headDigits + tailDigits - digits)
		m, tail = m.divMod(pow10[tailDigits])
		head = m.lo
	}
	// The decade, then the leading digits, then whether more follow.
	key := uint64(0x80+MaxDecimalScale+digits-d.Scale())<<56 | head<<1
	invert := uint64(d.hi >> 63)
	if tail == 0 {
		return binary.BigEndian.AppendUint64(dst, key^invert)
	}
	dst = binary.BigEndian.AppendUint64(dst, (key|1)^invert)
	dst = binary.BigEndian.AppendUint16(dst, uint16((tail^invert)>>32))
	return binary.BigEndian.AppendUint32(dst, uint32(tail^invert))
}
