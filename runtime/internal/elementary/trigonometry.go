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
	middle := product(-k, stepMid)
	rest = sum(math.FMA(-k, stepHi, x), middle.hi)
	return int(k), wide{rest.hi, rest.lo + (middle.lo - k*stepLo)}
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
	return sin.plusProduct(cos, r.hi, sin.hi*cosRest+cos.hi*(r.lo+sinRest))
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
	step, rest := reduce(x)
	return sine(step, rest).div(sine(step+steps/4, rest)).hi
}
