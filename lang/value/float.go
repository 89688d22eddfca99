package value

import (
	"encoding/binary"
	"math"
	"math/big"
	"math/bits"
	"strconv"
	"sync"
)

// floatPow10 is exact up to 10^22.
var floatPow10 = [...]float64{
	1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14,
	1e15, 1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22, 1e23, 1e24, 1e25, 1e26, 1e27, 1e28,
}

// maxPower bounds the powers of ten that we convert with; strconv does the
// rare rest, which keeps the table small and quick to build.
const maxPower = 55

var (
	powersOnce sync.Once
	powers     [2*maxPower + 1]uint128
)

// leadingBits returns the first 128 bits of 10^n, which are all of it when n
// is not negative.
func leadingBits(n int) uint128 {
	powersOnce.Do(fillPowers)
	return powers[n+maxPower]
}

func fillPowers() {
	ten := big.NewInt(10)
	power := new(big.Int).Lsh(big.NewInt(1), 512)
	power.Mul(power, new(big.Int).Exp(ten, big.NewInt(maxPower), nil))
	var leading big.Int
	var bytes [16]byte
	for i := len(powers) - 1; i >= 0; i-- {
		leading.Rsh(power, uint(power.BitLen()-128)).FillBytes(bytes[:])
		powers[i] = uint128{binary.BigEndian.Uint64(bytes[:]), binary.BigEndian.Uint64(bytes[8:])}
		power.Quo(power, ten)
	}
}

// log2Pow10 returns floor(log2(10^n)).
func log2Pow10(n int) int { return n * 1741647 >> 19 }

// mulHigh returns the upper 128 bits of the 192-bit product.
func (u uint128) mulHigh(m uint64) (hi, middle uint64) {
	hi, middle = bits.Mul64(u.hi, m)
	carry, _ := bits.Mul64(u.lo, m)
	middle, carry = bits.Add64(middle, carry, 0)
	return hi + carry, middle
}

// scaleFloat returns the double nearest to digits * 10^exponent, by the method
// of Eisel and Lemire. It gives up on what is too close to a tie to call.
func scaleFloat(digits uint64, exponent int) (float64, bool) {
	switch {
	case digits < 1<<53 && uint(-exponent) <= 22:
		return float64(int64(digits)) / floatPow10[-exponent], true
	case digits == 0:
		return 0, true
	case uint(exponent+maxPower) > 2*maxPower:
		return 0, false
	}
	shift := bits.LeadingZeros64(digits)
	hi, middle := leadingBits(exponent).mulHigh(digits << (shift & 63))
	top := int(hi >> 63)
	if middle+1 <= 1 && (hi+middle&1)<<((54-top)&63) == 1<<63 {
		return 0, false
	}
	mantissa := (hi>>((9+top)&63) + 1) >> 1
	// The mantissa's leading bit adds one to the exponent, or two if it rounded up to 2^53.
	return math.Float64frombits(uint64(log2Pow10(exponent)+63+top-shift+1022)<<52 + mantissa), true
}

// shortest returns digits * 10^exponent, the shortest decimal that reads back
// as f, which is positive and finite. The digits may end in zeros. The method
// is Giulietti's Schubfach.
func shortest(f float64, size int) (digits uint64, exponent int) {
	raw, fractionBits := math.Float64bits(f), 52
	if size == 32 {
		fractionBits = 23
	}
	c := (raw&(1<<52-1) | 1<<52) >> ((52 - fractionBits) & 63)
	q := int(raw>>52) - 1023 - fractionBits // f is c * 2^q
	k, below := q*1262611>>22, 4*c-2
	if c&(c-1) == 0 { // the float below a power of two is nearer
		k, below = (q*1262611-524031)>>22, 4*c-1
	}
	if uint(k+maxPower) > 2*maxPower || size == 32 && f < 0x1p-125 {
		return roundedDigits(f, -1, size)
	}
	g := leadingBits(-k)
	if k > 0 {
		g.lo++
	}
	shift := (q + log2Pow10(-k) + 1) & 63
	// Four times f and its interval in units of 10^k; odd means inexact.
	lower, v, upper := g.mulToOdd(below<<shift)+c&1, g.mulToOdd(4*c<<shift), g.mulToOdd((4*c+2)<<shift)-c&1
	nearest, lowest := (v+1+v>>2&1)>>2, (lower+3)>>2 // ties to even
	digits = nearest + (lowest-nearest)&less(nearest, lowest)
	tens := upper / 40 * 10 // there is at most one with a digit less
	return tens + (digits-tens)&less(4*tens, lower), k
}

// less is all ones if a < b, which are under 2^63, and else 0. The compiler
// would branch on an if, and these comparisons cannot be predicted.
func less(a, b uint64) uint64 { return uint64(int64(a-b) >> 63) }

func (u uint128) mulToOdd(m uint64) uint64 {
	hi, middle := u.mulHigh(m)
	return hi | -(middle>>1)>>63
}

// roundedDigits returns f, which is positive and finite, as digits *
// 10^exponent with count digits, at most 19, or the shortest for -1.
func roundedDigits(f float64, count, size int) (digits uint64, exponent int) {
	var buffer [32]byte
	text := strconv.AppendFloat(buffer[:0], f, 'e', max(count-1, -1), size)
	for ; text[0] != 'e'; text = text[1:] {
		if text[0] != '.' {
			digits = digits*10 + uint64(text[0]-'0')
		}
	}
	exponent, _ = strconv.Atoi(string(text[1:]))
	return digits, exponent - countDigits(digits) + 1
}

// NaN returns .NET's double.NaN, whose bits differ from those of Go's.
func NaN() float64 { return math.Float64frombits(0xFFF8 << 48) }

// AppendFloat64 appends the shortest digits that read back as f.
func AppendFloat64(dst []byte, f float64) []byte {
	// Most data has few places, and no two numbers of 15 digits share a double.
	m := math.Abs(f)
	millionths := int64(m*1e6 + 0.5)
	if float64(millionths)/1e6 != m || m >= 1e9 || m < 1e-4 {
		return appendFloat(dst, f, 64)
	}
	whole := uint64(millionths) / 1e6
	fraction := splitDigits(uint64(millionths)-whole*1e6) >> 16
	return appendPointAndDigits(AppendUint(appendMinus(dst, f < 0), whole), fraction, (bits.Len64(fraction)+7)>>3)
}

// AppendFloat32 appends the shortest digits that read back as f.
func AppendFloat32(dst []byte, f float32) []byte { return appendFloat(dst, float64(f), 32) }

// nonFinite returns the name of NaN or an infinity.
func nonFinite(f float64) string {
	switch {
	case f > 0:
		return "Infinity"
	case f < 0:
		return "-Infinity"
	}
	return "NaN"
}

// appendFloat uses an exponent under 0.0001, and where the whole part would be
// longer than the digits that any value of the size needs: 17, or 9 for a float.
func appendFloat(dst []byte, f float64, size int) []byte {
	switch {
	case f-f != 0:
		return append(dst, nonFinite(f)...)
	case f == 0:
		return append(dst, '0')
	}
	dst, f = appendMinus(dst, f < 0), math.Abs(f)
	digits, exponent := shortest(f, size)
	// Pad to 17 digits: one, then two words. Nearly every double has 16 or 17.
	if digits < 1e15 {
		missing := 17 - countDigits(digits)
		digits, exponent = digits*pow10[missing], exponent-missing
	}
	short := less(digits, 1e16)
	digits += 9 * digits & short
	whole := 17 + exponent + int(short)
	upper := digits / 1e8
	first := upper / 1e8
	middle, last := splitDigits(upper-first*1e8), splitDigits(digits-upper*1e8)
	n := 17 - bits.LeadingZeros64(last)>>3
	if last == 0 {
		n = 9 - bits.LeadingZeros64(middle)>>3
	}
	if whole > -4 && whole < 8 {
		return appendSmallFloat(dst, first|middle<<8, middle, last, n, whole)
	}
	var buffer [17]byte
	text := appendDigits(appendDigits(append(buffer[:0], '0'+byte(first)), middle, 8), last, 8)[:n]
	if whole > 0 && whole <= size/4+1 {
		return appendWithPoint(dst, text, whole)
	}
	return appendExponent(appendWithPoint(dst, text, 1), 'E', whole-1, 2, true)
}

// appendSmallFloat lays out n of 17 digits with whole-word stores. front holds
// the first eight; middle and last hold all but the first.
func appendSmallFloat(dst []byte, front, middle, last uint64, n, whole int) []byte {
	start := len(dst)
	dst, out := withRoom(dst)
	if whole <= 0 {
		at := (2 - whole) & 7
		binary.LittleEndian.PutUint64(out[:], asciiZeros)
		out[1], out[at] = '.', '0'|byte(front)
		binary.LittleEndian.PutUint64(out[at+1:], middle|asciiZeros)
		binary.LittleEndian.PutUint64(out[at+9:], last|asciiZeros)
		return dst[:start+at+n]
	}
	binary.LittleEndian.PutUint64(out[2:], middle|asciiZeros)
	binary.LittleEndian.PutUint64(out[10:], last|asciiZeros)
	before := uint64(1)<<(8*whole&63) - 1
	binary.LittleEndian.PutUint64(out[:], front&before|front&^before<<8|asciiZeros)
	out[whole&7] = '.'
	if n <= whole {
		return dst[:start+whole]
	}
	return dst[:start+n+1]
}

func appendExponent(dst []byte, letter byte, exponent, width int, plus bool) []byte {
	dst = append(dst, letter)
	if exponent < 0 {
		dst = append(dst, '-')
	} else if plus {
		dst = append(dst, '+')
	}
	return appendPadded(dst, magnitude(int64(exponent)), width)
}
