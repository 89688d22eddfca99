package value

import (
	"math/bits"

	"github.com/shopspring/decimal"
)

// Each operation tries 64-bit coefficients, then 128-bit magnitudes, and
// leaves what is wider still to shopspring/decimal. All give the exact result
// if it fits, and otherwise round half to even at the last digit that does.

// mulSigned returns a * b as a coefficient, which may exceed 96 bits but must
// fit 120.
func mulSigned(a, b int64, scale int) Decimal {
	hi, lo := bits.Mul64(uint64(a), uint64(b))
	return Decimal{lo, (int64(hi)-a>>63&b-b>>63&a)<<8 | int64(scale)}
}

// alignSmall brings small decimals of nearby scales to the larger scale.
func alignSmall(d, e Decimal) (_, _ Decimal, ok bool) {
	const maxGap = 9 // 2^63 * 10^9 fits 96 bits
	gap := e.Scale() - d.Scale()
	switch {
	case uint(gap) <= maxGap && d.isSmall():
		return mulSigned(int64(d.lo), int64(pow10[gap]), e.Scale()), e, true
	case uint(-gap) <= maxGap && e.isSmall():
		return d, mulSigned(int64(e.lo), int64(pow10[-gap]), d.Scale()), true
	}
	return d, e, false
}

// fit rounds m / 10^scale, with what is left over below it, into a Decimal.
func fit(negative bool, m uint128, scale int, left leftover) (Decimal, error) {
	drop := max(scale-MaxDecimalScale, (m.bitLen()-97)*77/256, 0) // 77/256 is under log10(2)
	for ; drop <= scale; drop = 1 {
		m, left = m.dropDigits(drop, left)
		scale -= drop
		if rounded := m.roundToEven(left); rounded.fits96() {
			return signed(negative, rounded, scale), nil
		}
	}
	return Decimal{}, ErrDecimalOverflow
}

// Add returns d + e.
func (d Decimal) Add(e Decimal) (Decimal, error) {
	if uint8(d.hi) != uint8(e.hi) {
		var ok bool
		if d, e, ok = alignSmall(d, e); !ok {
			return d.addWide(e)
		}
	}
	lo, carry := bits.Add64(d.lo, e.lo, 0)
	hi := d.hi + e.hi&^0xff + int64(carry)<<8
	if uint64(hi>>8+1<<31) >= 1<<32 { // beyond 95 bits
		return d.addWide(e)
	}
	return Decimal{lo, hi}, nil
}

func (d Decimal) addWide(e Decimal) (Decimal, error) {
	a, aFits := d.magnitude().mulPow10(e.Scale() - d.Scale())
	b, bFits := e.magnitude().mulPow10(d.Scale() - e.Scale())
	if !aFits || !bFits {
		return DecimalFromWide(d.Wide().Add(e.Wide()))
	}
	negative := d.hi < 0
	if a.less(b) {
		a, b, negative = b, a, e.hi < 0
	}
	if d.hi^e.hi < 0 {
		b = b.negate()
	}
	return fit(negative, a.add(b), max(d.Scale(), e.Scale()), nothing)
}

// Sub returns d - e.
func (d Decimal) Sub(e Decimal) (Decimal, error) { return d.Add(e.Neg()) }

// Mul returns d * e.
func (d Decimal) Mul(e Decimal) (Decimal, error) {
	a, b := int64(d.lo), int64(e.lo)
	scale := d.Scale() + e.Scale()
	if d.isSmall() && e.isSmall() && uint64(a+1<<47)|uint64(b+1<<47) < 1<<48 &&
		scale <= MaxDecimalScale && a != 0 && b != 0 {
		return mulSigned(a, b, scale), nil
	}
	return d.mulWide(e)
}

func (d Decimal) mulWide(e Decimal) (Decimal, error) {
	a, b := d.magnitude(), e.magnitude()
	if a.less(b) {
		a, b = b, a
	}
	scale := d.Scale() + e.Scale()
	// .NET drops the scale of these zeros and keeps that of the others.
	if narrow := a.bitLen() <= 32; narrow && scale > MaxDecimalScale+maxPow10 || !narrow && b.isZero() {
		return Decimal{}, nil
	}
	product, ok := a.mul(b.lo)
	if !ok || b.hi != 0 {
		return DecimalFromWide(d.Wide().Mul(e.Wide()))
	}
	return fit(d.hi^e.hi < 0, product, scale, nothing)
}

// Div returns d / e. A quotient that is exact at the difference of the scales
// keeps that scale; any other has no trailing zeros.
func (d Decimal) Div(e Decimal) (Decimal, error) {
	divisor := e.magnitude()
	if divisor.isZero() {
		return Decimal{}, ErrDivideByZero
	}
	if divisor.hi != 0 {
		return d.divWide(e)
	}
	scale := d.Scale() - e.Scale()
	q, rest := d.magnitude().divMod(divisor.lo)
	exact := rest == 0
	for scale < 0 || rest != 0 && scale < MaxDecimalScale && q.fits96() {
		// As many digits at a time as leave q within 127 bits.
		step := min(MaxDecimalScale-scale, (126-q.bitLen())*77/256, maxPow10)
		if rest == 0 {
			step = min(step, -scale)
		}
		if !q.fits96() {
			return Decimal{}, ErrDecimalOverflow
		}
		hi, lo := bits.Mul64(rest, pow10[step])
		var digits uint64
		digits, rest = bits.Div64(hi, lo, divisor.lo)
		q, _ = q.mul(pow10[step])
		q = q.add(uint128{0, digits})
		scale += step
	}
	quotient, err := fit(d.hi^e.hi < 0, q, scale, leftoverOf(rest, divisor.lo, nothing))
	if !exact {
		quotient = quotient.normalizeWide()
	}
	return quotient, err
}

func (d Decimal) divWide(e Decimal) (Decimal, error) {
	const places = MaxDecimalScale + 1
	q, rest := d.Wide().QuoRem(e.Wide(), places)
	if !rest.IsZero() { // a digit beyond the last breaks a false tie
		q = q.Add(decimal.New(int64(d.Sign()*e.Sign()), -places-1))
	}
	natural := int32(max(d.Scale()-e.Scale(), 0))
	if short := q.Truncate(natural); short.Equal(q) {
		return DecimalFromWide(short)
	}
	quotient, err := DecimalFromWide(q)
	return quotient.Normalize(), err
}

// Rem returns what is left of d after taking out whole multiples of e.
func (d Decimal) Rem(e Decimal) (Decimal, error) {
	if e.Sign() == 0 {
		return Decimal{}, ErrDivideByZero
	}
	if d.Abs().Cmp(e.Abs()) < 0 {
		return d, nil
	}
	if a, b, ok := alignSmall(d, e); ok && b.isSmall() {
		_, rest := a.magnitude().divMod(b.magnitude().lo)
		return signed(d.hi < 0, uint128{0, rest}, a.Scale()), nil
	}
	return DecimalFromWide(d.Wide().Mod(e.Wide()))
}
