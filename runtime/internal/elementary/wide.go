// Package elementary computes exponentials, logarithms and trigonometry to
// just over half a unit in the last place.
//
// .NET calls the C library for these, which nearly always rounds correctly.
// Go's math package can be several units off (its Log10(1000) is under 3),
// and that shows once a double is printed in full.
package elementary

import "math"

// wide is an unevaluated sum of two doubles, good for about 104 bits.
type wide struct{ hi, lo float64 }

// sum returns a + b exactly.
func sum(a, b float64) wide {
	s := a + b
	rounded := s - a
	return wide{s, (a - (s - rounded)) + (b - rounded)}
}

// orderedSum is sum for an a that is 0 or no smaller than b.
func orderedSum(a, b float64) wide {
	s := a + b
	return wide{s, b - (s - a)}
}

// product returns a * b exactly.
func product(a, b float64) wide {
	p := float64(a * b)
	return wide{p, math.FMA(a, b, -p)}
}

// plus adds a term that is smaller than a.
func (a wide) plus(small float64) wide { return orderedSum(a.hi, a.lo+small) }

// plusProduct returns a + b*c + small, for an a that is 0 or no smaller than the product.
// It rounds once, where add and mul would round twice each.
func (a wide) plusProduct(b wide, c, small float64) wide {
	p := product(b.hi, c)
	return orderedSum(a.hi, p.hi).plus(a.lo + p.lo + b.lo*c + small)
}

func (a wide) neg() wide { return wide{-a.hi, -a.lo} }

func (a wide) abs() wide { return wide{math.Abs(a.hi), a.lo * math.Copysign(1, a.hi)} }

func (a wide) add(b wide) wide { return sum(a.hi, b.hi).plus(a.lo + b.lo) }

func (a wide) mul(b wide) wide { return product(a.hi, b.hi).plus(a.hi*b.lo + a.lo*b.hi) }

func (a wide) times(b float64) wide { return product(a.hi, b).plus(a.lo * b) }

func (a wide) div(b wide) wide {
	q := a.hi / b.hi
	return wide{q, 0}.plus((math.FMA(-q, b.hi, a.hi) + a.lo - q*b.lo) / b.hi)
}

func (a wide) sqrt() wide {
	root := math.Sqrt(a.hi)
	return wide{root, 0}.plus((math.FMA(-root, root, a.hi) + a.lo) / (2 * root))
}

// nearest rounds x, which is under 2^51, to a whole number.
func nearest(x float64) float64 { return float64(x+0x1.8p52) - 0x1.8p52 }
