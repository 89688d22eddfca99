package elementary

import (
	"math"
	"sync"
)

// A slope of up to 1 is reduced to the nearest multiple of 1/slopes.
const slopes = 64

// slopeAngles holds the inverse tangent of each multiple.
var slopeAngles = sync.OnceValue(func() *[slopes + 1]wide {
	var table [slopes + 1]wide
	for i := 1; i <= slopes; i++ {
		u := wide{slopes, 0}.div(wide{float64(slopes*slopes + i*(i-1)), 0}) // the tangent of the step from the last
		table[i] = table[i-1]
		for n, power := 1.0, u; n < 20; n += 2 {
			table[i], power = table[i].add(power.div(wide{n, 0})), power.mul(u).mul(u.neg())
		}
	}
	return &table
})

// angle returns that of the point (x, y).
func angle(y, x wide) float64 {
	rise, run, base, turn := y.abs(), x.abs(), wide{}, 1.0
	if rise.hi > run.hi {
		rise, run, base, turn = run, rise, wide{32 * stepHi, 32 * stepMid}, -1
	}
	if math.Signbit(x.hi) {
		base, turn = wide{64*stepHi - base.hi, 64*stepMid - base.lo}, -turn
	}
	slope := rise.hi / run.hi
	if !(slope >= 0) || run.hi > math.MaxFloat64 {
		return math.Atan2(y.hi, x.hi)
	}
	flat := wide{slope, 0} // which is its own angle if it is tiny
	if slope > 0x1p-60 {
		flat = flatAngle(rise, run, slope)
	}
	return math.Copysign(orderedSum(base.hi, turn*flat.hi).plus(base.lo+turn*flat.lo).hi, y.hi)
}

// flatAngle returns the angle of a slope that is at most 1.
func flatAngle(rise, run wide, slope float64) wide {
	if run.hi < 0x1p-500 || run.hi > 0x1p500 {
		_, exponent := math.Frexp(run.hi)
		run, rise = wide{scale(run.hi, -exponent), 0}, wide{scale(rise.hi, -exponent), 0}
	}
	step := nearest(slope * slopes)
	c := step / slopes
	along := product(-c, run.hi)
	u := sum(rise.hi, along.hi).plus(rise.lo + along.lo - c*run.lo).div(run.plusProduct(rise, c, 0))
	square, first := u.hi*u.hi, slopeAngles()[int(step)]
	return orderedSum(first.hi, u.hi).plus(first.lo + u.lo + u.hi*square*(-1./3+square*(1./5+square*(-1./7+square*(1./9)))))
}

// Atan2 returns the angle of the point (x, y).
func Atan2(y, x float64) float64 { return angle(wide{y, 0}, wide{x, 0}) }

// Atan returns the inverse tangent.
func Atan(x float64) float64 { return Atan2(x, 1) }

// otherSide returns the square root of 1 - x², for x between -1 and 1.
func otherSide(x float64) wide { return wide{1, 0}.plusProduct(wide{-x, 0}, x, 0).sqrt() }

// Asin returns the inverse sine.
func Asin(x float64) float64 {
	if !(math.Abs(x) < 1) {
		return math.Asin(x)
	}
	return angle(wide{x, 0}, otherSide(x))
}

// Acos returns the inverse cosine.
func Acos(x float64) float64 {
	if !(math.Abs(x) < 1) {
		return math.Acos(x)
	}
	return angle(otherSide(x), wide{x, 0})
}
