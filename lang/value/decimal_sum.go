package value

import "math/bits"

// DecimalSum adds decimals exactly, so that the total does not depend on their
// order. It holds no pointers, and its zero value is an empty sum.
type DecimalSum struct {
	// A 248-bit two's-complement coefficient, with the scale in the low byte
	// of top. A term at the finest scale needs 190 bits.
	low, middle, high uint64
	top               int64
}

// AddSmall adds d if that changes only the sum's lowest word, as is usual. Unlike Add, it is inlined.
func (s *DecimalSum) AddSmall(d Decimal) (added bool) {
	sign := int64(d.lo) >> 63
	low, carry := bits.Add64(s.low, d.lo, 0)
	if added = d.hi == sign<<8|s.top&0xff && int64(carry) == -sign; added {
		s.low = low
	}
	return added
}

// Add adds d. It fails only if the sum has outgrown 248 bits.
func (s *DecimalSum) Add(d Decimal) error {
	if uint8(s.top) != uint8(d.hi) {
		gap := int(uint8(s.top)) - d.Scale()
		if uint(gap) > 16 || !d.isSmall() { // 2^63 * 10^16 fits 120 bits
			return s.Merge(sumOf(d))
		}
		d = mulSigned(int64(d.lo), int64(pow10[gap]), 0)
	}
	return s.add(sumOf(d))
}

func sumOf(d Decimal) DecimalSum {
	sign := d.hi >> 63
	return DecimalSum{d.lo, uint64(d.hi >> 8), uint64(sign), sign<<8 | d.hi&0xff}
}

// add ignores the scale of t.
func (s *DecimalSum) add(t DecimalSum) error {
	low, carry := bits.Add64(s.low, t.low, 0)
	middle, carry := bits.Add64(s.middle, t.middle, carry)
	high, carry := bits.Add64(s.high, t.high, carry)
	top := s.top + t.top&^0xff + int64(carry)<<8
	s.low, s.middle, s.high, s.top = low, middle, high, top
	if top^top<<1 < 0 {
		return ErrDecimalOverflow
	}
	return nil
}

// Merge adds another sum, failing as Add does.
func (s *DecimalSum) Merge(other DecimalSum) error {
	s.raiseScale(int(uint8(other.top)))
	other.raiseScale(int(uint8(s.top)))
	return s.add(other)
}

func (s *DecimalSum) raiseScale(scale int) {
	for gap := scale - int(uint8(s.top)); gap > 0; gap -= maxPow10 {
		factor := pow10[min(gap, maxPow10)]
		var carry uint64
		for _, word := range [...]*uint64{&s.low, &s.middle, &s.high} {
			hi, lo := bits.Mul64(*word, factor)
			*word, carry = bits.Add64(lo, carry, 0)
			carry += hi
		}
		s.top = int64(uint64(s.top>>8)*factor+carry)<<8 | int64(scale)
	}
}

// Total returns the sum, rounded to the digits that a Decimal holds.
func (s *DecimalSum) Total() (Decimal, error) {
	m, negative, scale := *s, s.top < 0, int(uint8(s.top))
	if negative {
		m = DecimalSum{^s.low, ^s.middle, ^s.high, ^s.top}
		if err := m.add(DecimalSum{low: 1}); err != nil {
			return Decimal{}, err
		}
	}
	if m.top>>8 == 0 && m.high == 0 {
		return fit(negative, uint128{m.middle, m.low}, scale, nothing)
	}
	return DecimalFromWide(wideOf(negative, scale, uint64(m.top>>8), m.high, m.middle, m.low))
}
