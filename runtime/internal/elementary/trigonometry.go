package elementary

import (
	"math"
	"math/big"
	"sync"
)

// An angle is reduced by steps of π/64, given here in three parts.
const (
	steps   = 128 // in a turn
	stepHi  = 0x1.921fb54442d18p-5
	stepMid = 0x1.1a62633145c07p-59
	stepLo  = math.Pi/64 - stepHi - stepMid
)

// sines holds the sine of each step.
var sines = sync.OnceValue(func() *[steps]wide {
	var table [steps]wide
	for i := 1; i <= steps/4; i++ {
		x, sine := wide{stepHi, stepMid}.times(float64(i)), wide{}
		for n, term := 2.0, x; n < 38; n += 2 {
			sine, term = sine.add(term), term.mul(x).mul(x).div(wide{-n * (n + 1), 0})
		}
		table[i], table[steps/2-i], table[steps/2+i], table[steps-i] = sine, sine, sine.neg(), sine.neg()
	}
	return &table
})

// reduce returns x, which is finite, as a number of steps and a rest.
func reduce(x float64) (step int, rest wide) {
	if math.Abs(x) > 0x1p40 {
		return reduceHuge(x)
	}
	k := nearest(x * (64 / math.Pi))
	return int(k), wide{math.FMA(-k, stepHi, x), 0}.add(product(-k, stepMid)).plus(-k * stepLo)
}

// hugeBits is enough of π to reduce the largest double.
const hugeBits = 1280

// exactStep is π/64 by Machin's formula, times 2^hugeBits.
var exactStep = sync.OnceValue(func() *big.Int {
	var total, term big.Int
	for _, arctan := range [...]struct{ times, inverse int64 }{{16, 5}, {-4, 239}} {
		power := new(big.Int).Lsh(big.NewInt(arctan.times), hugeBits-6)
		power.Quo(power, big.NewInt(arctan.inverse))
		for n := int64(1); power.Sign() != 0; n += 2 {
			total.Add(&total, term.Quo(power, big.NewInt(n)))
			power.Quo(power, big.NewInt(-arctan.inverse*arctan.inverse))
		}
	}
	return &total
})

func reduceHuge(x float64) (step int, rest wide) {
	var f big.Float
	scaled, _ := f.SetMantExp(big.NewFloat(x), hugeBits).Int(nil)
	half := new(big.Int).Rsh(exactStep(), 1)
	k, r := new(big.Int).DivMod(scaled.Add(scaled, half), exactStep(), new(big.Int))
	f.SetMantExp(f.SetPrec(128).SetInt(r.Sub(r, half)), -hugeBits)
	rest.hi, _ = f.Float64()
	rest.lo, _ = f.Sub(&f, big.NewFloat(rest.hi)).Float64()
	return int(k.Mod(k, big.NewInt(steps)).Int64()), rest
}

// sine returns the sine of a reduced angle.
func sine(step int, r wide) wide {
	table := sines()
	sin, cos := table[step&(steps-1)], table[(step+steps/4)&(steps-1)]
	square := r.hi * r.hi
	cosRest := square * (-1./2 + square*(1./24+square*(-1./720+square*(1./40320))))
	sinRest := r.hi * square * (-1./6 + square*(1./120+square*(-1./5040+square*(1./362880))))
	return sin.add(cos.mul(r)).plus(sin.hi*cosRest + cos.hi*sinRest)
}

func sineAndCosine(x float64) (sin, cos wide) {
	step, rest := reduce(x)
	return sine(step, rest), sine(step+steps/4, rest)
}

// Sin returns the sine.
func Sin(x float64) float64 {
	if !isPositiveAndFinite(math.Abs(x)) {
		return math.Sin(x)
	}
	return sine(reduce(x)).hi
}

// Cos returns the cosine.
func Cos(x float64) float64 {
	if !isPositiveAndFinite(math.Abs(x)) {
		return math.Cos(x)
	}
	step, rest := reduce(x)
	return sine(step+steps/4, rest).hi
}

// Tan returns the tangent.
func Tan(x float64) float64 {
	if !isPositiveAndFinite(math.Abs(x)) {
		return math.Tan(x)
	}
	sin, cos := sineAndCosine(x)
	return sin.div(cos).hi
}

// angle improves math.Atan2 by one step of Newton's method.
func angle(y, x wide) float64 {
	guess := math.Atan2(y.hi, x.hi)
	size := max(math.Abs(x.hi), math.Abs(y.hi))
	if !(math.Abs(guess) > 0x1p-60) || !isPositiveAndFinite(size) {
		return guess
	}
	if size < 0x1p-500 || size > 0x1p500 {
		_, exponent := math.Frexp(size)
		x, y = wide{scale(x.hi, -exponent), 0}, wide{scale(y.hi, -exponent), 0}
	}
	guess = math.Copysign(guess, y.hi) // math.Atan2 loses the sign if y/x underflows
	sin, cos := sineAndCosine(guess)
	return guess + y.mul(cos).add(x.mul(sin).neg()).hi/(x.hi*cos.hi+y.hi*sin.hi)
}

// Atan2 returns the angle of the point (x, y).
func Atan2(y, x float64) float64 { return angle(wide{y, 0}, wide{x, 0}) }

// Atan returns the inverse tangent.
func Atan(x float64) float64 { return Atan2(x, 1) }

// otherSide returns the square root of 1 - x², for x between -1 and 1.
func otherSide(x float64) wide { return sum(1, -x).mul(sum(1, x)).sqrt() }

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
