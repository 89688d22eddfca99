package elementary

import (
	"math"
	"sync"
)

const (
	ln2Hi    = 0x1.62e42fefa39efp-1
	log10EHi = 0x1.bcb7b1526e50ep-2
)

var (
	ln2    = wide{ln2Hi, math.Ln2 - ln2Hi}
	log10E = wide{log10EHi, math.Log10E - log10EHi}
)

// rootsOfTwo holds 2^(i/64).
var rootsOfTwo = sync.OnceValue(func() *[64]wide {
	var table [64]wide
	for i := range table {
		x, term := ln2.times(float64(i)/64), wide{1, 0}
		for n := 1.0; n < 28; n++ {
			table[i], term = table[i].add(term), term.mul(x).div(wide{n, 0})
		}
	}
	return &table
})

// exp returns e^x as m * 2^exponent, for x within 1000 of 0.
func exp(x wide) (m wide, exponent int) {
	k := nearest(x.hi * (64 / math.Ln2))
	r := sum(math.FMA(-k, ln2.hi/64, x.hi), x.lo-k*(ln2.lo/64))
	t := r.hi
	rest := r.lo + t*(r.lo+t*(1./2+t*(1./6+t*(1./24+t*(1./120+t*(1./720+t*(1./5040)))))))
	root := rootsOfTwo()[int(k)&63]
	return root.plusProduct(root, t, root.hi*rest), int(k) >> 6
}

// scale returns m * 2^exponent.
func scale(m float64, exponent int) float64 {
	if uint(exponent+1022) > 2045 {
		return math.Ldexp(m, exponent)
	}
	return m * math.Float64frombits(uint64(exponent+1023)<<52)
}

// Exp returns e^x.
func Exp(x float64) float64 { return roundedExp(wide{x, 0}) }

func roundedExp(x wide) float64 {
	if !(math.Abs(x.hi) < 1000) {
		return math.Exp(x.hi)
	}
	m, exponent := exp(x)
	return scale(m.hi, exponent)
}

// A logarithm is reduced to that of a number near 1 by an inverse of its
// leading bits, which run from firstStep/128 to twice that.
const firstStep = 96

type logStep struct {
	inverse float64
	log     wide // of 1/inverse
}

var logSteps = sync.OnceValue(func() *[firstStep + 1]logStep {
	var table [firstStep + 1]logStep
	for i := range table {
		step := &table[i]
		step.inverse = 128 / float64(firstStep+i)
		z := sum(1, -step.inverse).div(sum(1, step.inverse))
		for n, power := 1.0, z.times(2); n < 48; n += 2 { // the series of 2 atanh(z)
			step.log, power = step.log.add(power.div(wide{n, 0})), power.mul(z).mul(z)
		}
	}
	return &table
})

func isPositiveAndFinite(x float64) bool { return x > 0 && x <= math.MaxFloat64 }

// log takes a positive, finite x.
func log(x float64) wide {
	exponent := int64(0)
	if x < 0x1p-1022 {
		x, exponent = x*0x1p64, -64
	}
	shift := int64(math.Float64bits(x)-math.Float64bits(firstStep/128.)) >> 52
	m := math.Float64frombits(math.Float64bits(x) - uint64(shift)<<52)
	step := &logSteps()[int(m*128+0.5)-firstStep]
	p := product(m, step.inverse)
	r := orderedSum(p.hi-1, p.lo)
	t := r.hi
	square := product(t, -t/2)
	rest := r.lo - t*r.lo + square.lo +
		t*t*t*(1./3-t*(1./4-t*(1./5-t*(1./6-t*(1./7-t*(1./8-t*(1./9-t*(1./10))))))))
	twos := float64(exponent + shift)
	whole, near := product(twos, ln2.hi), orderedSum(t, square.hi)
	far := orderedSum(whole.hi, step.log.hi)
	return sum(far.hi, near.hi).plus(whole.lo + twos*ln2.lo + step.log.lo + far.lo + near.lo + rest)
}

// Log returns the natural logarithm.
func Log(x float64) float64 {
	if !isPositiveAndFinite(x) {
		return math.Log(x)
	}
	return log(x).hi
}

// Log10 returns the decimal logarithm.
func Log10(x float64) float64 {
	if !isPositiveAndFinite(x) {
		return math.Log(x)
	}
	return log(x).mul(log10E).hi
}

// Pow returns x^y, with the special cases of math.Pow.
func Pow(x, y float64) float64 {
	switch {
	case y == 2:
		return x * x
	case !isPositiveAndFinite(math.Abs(x)) || !(math.Abs(y) < 0x1p900):
		return math.Pow(x, y)
	case x > 0:
		return roundedExp(log(x).times(y))
	case y != math.Trunc(y):
		return math.NaN()
	case y/2 != math.Trunc(y/2):
		return -Pow(-x, y)
	}
	return Pow(-x, y)
}

// tiny is where an odd function of slope 1 rounds to its argument.
const tiny = 0x1p-27

// hyperbolic returns sinh|x| and cosh x, both over 2^exponent.
func hyperbolic(x float64) (sinh, cosh wide, exponent int) {
	up, exponent := exp(wide{min(math.Abs(x), 999), 0})
	down := wide{scale(1, -2*exponent), 0}.div(up)
	return up.add(down.neg()), up.add(down), exponent - 1
}

// Sinh returns the hyperbolic sine.
func Sinh(x float64) float64 {
	if !(math.Abs(x) > tiny) {
		return x
	}
	sinh, _, exponent := hyperbolic(x)
	return math.Copysign(scale(sinh.hi, exponent), x)
}

// Cosh returns the hyperbolic cosine.
func Cosh(x float64) float64 {
	if math.IsNaN(x) {
		return x
	}
	_, cosh, exponent := hyperbolic(x)
	return scale(cosh.hi, exponent)
}

// Tanh returns the hyperbolic tangent.
func Tanh(x float64) float64 {
	if !(math.Abs(x) > tiny) {
		return x
	}
	sinh, cosh, _ := hyperbolic(x)
	return math.Copysign(sinh.div(cosh).hi, x)
}
