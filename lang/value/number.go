package value

import (
	"math"
	"strconv"
)

// maxDigits is more than any type needs, and fits 127 bits.
const maxDigits = 38

// number is 0.digits * 10^point: what the general parser yields and format
// strings lay out.
type number struct {
	buffer   [maxDigits + 8]byte
	count    int
	point    int
	negative bool
}

func (n *number) digits() []byte { return n.buffer[:n.count] }

// push adds a digit. Once there is no room, the last digit only records
// whether anything followed, which is enough to round by.
func (n *number) push(digit byte) {
	if n.count < maxDigits {
		n.buffer[n.count] = digit
		n.count++
	} else if digit != '0' {
		n.buffer[maxDigits-1] = '1'
	}
}

// coefficient returns the digits as an integer, and its scale.
func (n *number) coefficient() (m uint128, scale int) {
	for _, digit := range n.digits() {
		m, _ = m.mul(10)
		m = m.add(uint128{0, uint64(digit - '0')})
	}
	return m, n.count - n.point
}

// whole returns the magnitude, if it is an integer of at most 64 bits.
func (n *number) whole() (uint64, bool) {
	m, scale := n.coefficient()
	if m.isZero() {
		return 0, true
	}
	m, left := m.dropDigits(scale, nothing)
	m, ok := m.mulPow10(-scale)
	return m.lo, ok && left == nothing && m.hi == 0
}

func (n *number) decimal() (Decimal, bool) {
	m, scale := n.coefficient()
	d, err := fitAnyScale(n.negative, m, scale, nothing)
	return d, err == nil
}

// float reports false on overflow. It never returns negative zero.
func (n *number) float() (float64, bool) {
	m, scale := n.coefficient()
	f, ok := scaleFloat(m.lo, -scale)
	if !ok || m.hi != 0 {
		var buffer [maxDigits + 32]byte
		text := appendExponent(append(buffer[:0], n.digits()...), 'e', -scale, 1, false)
		f, _ = strconv.ParseFloat(string(text), 64)
	}
	if n.negative {
		f = 0 - f
	}
	return f, !math.IsInf(f, 0)
}

func (n *number) set(negative bool, m uint128, scale int) {
	n.negative, n.count, n.point = negative, 0, 0
	if !m.isZero() {
		n.count = len(appendUint128(n.buffer[:0], m))
		n.point = n.count - scale
	}
}

// setFloat keeps count significant digits of f, which is finite.
func (n *number) setFloat(f float64, count int) {
	var digits uint64
	var exponent int
	if f != 0 {
		digits, exponent = significant(math.Abs(f), count)
	}
	n.set(f < 0, uint128{0, digits}, -exponent)
}

// significant rounds f, which is positive and finite, half up to count digits.
func significant(f float64, count int) (digits uint64, exponent int) {
	if count > 15 || f < 0x1p-1022 {
		digits, exponent = roundedDigits(f, 18, 64)
	} else {
		digits, exponent = shortest(f, 64)
	}
	// Those digits round as f does, unless they end in a tie.
	extra := max(countDigits(digits)-count, 0)
	m, left := uint128{0, digits}.dropDigits(extra, nothing)
	if left == half {
		var buffer [64]byte
		if exact := strconv.AppendFloat(buffer[:0], f, 'e', 50, 64); exact[count+1] >= '5' {
			left = aboveHalf
		}
	}
	if left == aboveHalf {
		m.lo++
	}
	return m.lo, exponent + extra
}

// round keeps count digits, rounding half away from zero, and drops trailing
// zeros. Zero has no sign.
func (n *number) round(count int) {
	i := min(max(count, 0), n.count)
	if i == count && i < n.count && n.buffer[i] >= '5' {
		for i > 0 && n.buffer[i-1] == '9' {
			i--
		}
		if i == 0 {
			n.buffer[0], i = '0', 1
			n.point++
		}
		n.buffer[i-1]++
	}
	for i > 0 && n.buffer[i-1] == '0' {
		i--
	}
	if n.count = i; i == 0 {
		n.point, n.negative = 0, false
	}
}

// digit returns the digit at an index, which is 0 beyond either end.
func (n *number) digit(i int) byte {
	if uint(i) < uint(n.count) {
		return n.buffer[i]
	}
	return '0'
}
