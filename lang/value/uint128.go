package value

import "math/bits"

// pow10 holds the powers of ten that fit 64 bits.
var pow10 = [...]uint64{
	1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9,
	1e10, 1e11, 1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18, 1e19,
}

const maxPow10 = len(pow10) - 1

// countDigits returns the number of decimal digits in v, none for 0.
func countDigits(v uint64) int {
	n := bits.Len64(v) * 1233 >> 12 // 1233/4096 is just under log10(2)
	if v >= pow10[n] {
		n++
	}
	return n
}

// magnitude returns the absolute value of v.
func magnitude(v int64) uint64 { return uint64((v ^ v>>63) - v>>63) }

// uint128 is the magnitude of a decimal, with room to work in.
type uint128 struct{ hi, lo uint64 }

func (u uint128) isZero() bool { return u.hi|u.lo == 0 }
func (u uint128) fits96() bool { return u.hi>>32 == 0 }

func (u uint128) bitLen() int {
	if u.hi != 0 {
		return 64 + bits.Len64(u.hi)
	}
	return bits.Len64(u.lo)
}

func (u uint128) less(v uint128) bool { return u.hi < v.hi || u.hi == v.hi && u.lo < v.lo }

func (u uint128) add(v uint128) uint128 {
	lo, carry := bits.Add64(u.lo, v.lo, 0)
	return uint128{u.hi + v.hi + carry, lo}
}

func (u uint128) negate() uint128 {
	lo, borrow := bits.Sub64(0, u.lo, 0)
	return uint128{-u.hi - borrow, lo}
}

// mul reports false if the product needs more than 127 bits, so that two
// products can always be added.
func (u uint128) mul(m uint64) (uint128, bool) {
	carry, lo := bits.Mul64(u.lo, m)
	over, hi := bits.Mul64(u.hi, m)
	hi, carry = bits.Add64(hi, carry, 0)
	return uint128{hi, lo}, over|carry|hi>>63 == 0
}

// mulPow10 multiplies by 10^n, failing as mul does.
func (u uint128) mulPow10(n int) (uint128, bool) {
	ok := true
	for ; n > 0 && ok; n -= maxPow10 {
		u, ok = u.mul(pow10[min(n, maxPow10)])
	}
	return u, ok
}

func (u uint128) divMod(d uint64) (uint128, uint64) {
	if u.hi == 0 {
		return uint128{0, u.lo / d}, u.lo % d
	}
	lo, rest := bits.Div64(u.hi%d, u.lo, d)
	return uint128{u.hi / d, lo}, rest
}

// leftover says how what a division drops compares with one half.
type leftover uint8

const (
	nothing leftover = iota
	belowHalf
	half
	aboveHalf
)

// leftoverOf classifies rest/divisor, below which lies an earlier leftover.
// The divisor must be even unless that is nothing.
func leftoverOf(rest, divisor uint64, lower leftover) leftover {
	switch {
	case rest == 0 && lower == nothing:
		return nothing
	case rest < divisor-rest:
		return belowHalf
	case rest == divisor-rest && lower == nothing:
		return half
	}
	return aboveHalf
}

// dropDigits divides by 10^n, given what was dropped before.
func (u uint128) dropDigits(n int, left leftover) (uint128, leftover) {
	for n = min(n, 40); n > 0; n -= maxPow10 { // 40 digits leave nothing of any u
		divisor := pow10[min(n, maxPow10)]
		var rest uint64
		u, rest = u.divMod(divisor)
		left = leftoverOf(rest, divisor, left)
	}
	return u, left
}

func (u uint128) roundToEven(left leftover) uint128 {
	if left == aboveHalf || left == half && u.lo&1 != 0 {
		return u.add(uint128{0, 1})
	}
	return u
}
