package value

import (
	"encoding/binary"
	"math"
	"math/big"

	"github.com/shopspring/decimal"
)

// Wide returns d as a shopspring decimal of the same scale.
func (d Decimal) Wide() decimal.Decimal {
	if c, scale, ok := d.Small(); ok {
		return decimal.New(c, int32(-scale))
	}
	m := d.magnitude()
	return wideOf(d.hi < 0, d.Scale(), m.hi, m.lo)
}

// wideOf takes a magnitude's words, the most significant first.
func wideOf(negative bool, scale int, words ...uint64) decimal.Decimal {
	bytes := make([]byte, 0, 32)
	for _, word := range words {
		bytes = binary.BigEndian.AppendUint64(bytes, word)
	}
	coefficient := new(big.Int).SetBytes(bytes)
	if negative {
		coefficient.Neg(coefficient)
	}
	return decimal.NewFromBigInt(coefficient, int32(-scale))
}

// DecimalFromWide rounds w, half to even, to as many digits as a Decimal holds.
func DecimalFromWide(w decimal.Decimal) (Decimal, error) {
	m, scale, left := w.Coefficient(), -int(w.Exponent()), nothing
	m.Abs(m)
	for m.BitLen() > 127 {
		drop := min((m.BitLen()-100)*77/256, maxPow10)
		var divisor, rest big.Int
		m.QuoRem(m, divisor.SetUint64(pow10[drop]), &rest)
		left = leftoverOf(rest.Uint64(), pow10[drop], left)
		scale -= drop
	}
	var bytes [16]byte
	m.FillBytes(bytes[:])
	narrow := uint128{binary.BigEndian.Uint64(bytes[:]), binary.BigEndian.Uint64(bytes[8:])}
	return fitAnyScale(w.Sign() < 0, narrow, scale, left)
}

// fitAnyScale is fit for a scale that may be negative.
func fitAnyScale(negative bool, m uint128, scale int, left leftover) (Decimal, error) {
	if scale < 0 && !m.isZero() {
		var ok bool
		if m, ok = m.mulPow10(-scale); !ok {
			return Decimal{}, ErrDecimalOverflow
		}
	}
	return fit(negative, m, max(scale, 0), left)
}

// Float64 converts as .NET does, which rounds a long coefficient twice.
func (d Decimal) Float64() float64 {
	if c, scale, ok := d.Small(); ok {
		return float64(c) / floatPow10[scale]
	}
	m := d.magnitude()
	f := (float64(m.lo) + float64(m.hi)*(1<<64)) / floatPow10[d.Scale()]
	return f * float64(d.Sign())
}

// Int64 truncates d, and reports whether the result is in range.
func (d Decimal) Int64() (int64, bool) {
	c, _, ok := d.Truncate().Small()
	return c, ok
}

// Uint64 truncates d, and reports whether the result is in range.
func (d Decimal) Uint64() (uint64, bool) {
	whole := d.Truncate()
	return whole.lo, whole.hi == 0
}

// DecimalFromFloat64 keeps 15 significant digits of f, as C#'s cast does.
func DecimalFromFloat64(f float64) (Decimal, error) { return decimalFromFloat(f, 15) }

// DecimalFromFloat32 keeps 7 significant digits of f, as C#'s cast does.
func DecimalFromFloat32(f float32) (Decimal, error) { return decimalFromFloat(float64(f), 7) }

// decimalFromFloat scales in floating point, as .NET does: exact rounding
// would sometimes give another last digit.
func decimalFromFloat(f float64, digits int) (Decimal, error) {
	m := math.Abs(f)
	if !(m < 1<<96) {
		return Decimal{}, ErrDecimalOverflow
	}
	exponent := int(math.Float64bits(m)>>52) - 1022
	if exponent < -94 {
		return Decimal{}, nil
	}
	scale := min(digits-1-exponent*19728>>16, MaxDecimalScale) // 19728/65536 is log10(2)
	switch {
	case scale >= 0:
		m *= floatPow10[scale]
	case scale == -1 && m < floatPow10[digits]:
		scale = 0
	default:
		m /= floatPow10[-scale]
	}
	if m < floatPow10[digits-1] && scale < MaxDecimalScale {
		m *= 10
		scale++
	}
	c := uint64(math.RoundToEven(m))
	if c == 0 {
		return Decimal{}, nil
	}
	for least := max(scale-digits+1, 0); scale > least && c%10 == 0; scale-- {
		c /= 10
	}
	return fitAnyScale(f < 0, uint128{0, c}, scale, nothing)
}
