package builtin

import (
	"cmp"
	"math"
	"slices"

	"github.com/usql/usql/lang/value"
	"github.com/usql/usql/runtime/internal/elementary"
)

func mathEntries() []Entry {
	return slices.Concat(
		signedMath(sbytes), signedMath(shorts), signedMath(ints), signedMath(longs), floatMath(floats), floatMath(doubles),
		extremes(sbytes), extremes(octets), extremes(shorts), extremes(ushorts), extremes(ints),
		extremes(uints), extremes(longs), extremes(ulongs), extremes(floats), extremes(doubles),
		divRem(ints), divRem(longs), decimalMath(), decimalRounding("Math"), doubleRounding(),
		[]Entry{
			total("static double Math.PI", constant(float64(math.Pi)), "Math.PI", "3.141592653589793"),
			total("static double Math.E", constant(float64(math.E)), "Math.E", "2.718281828459045"),
			total("static long Math.BigMul(int a, int b)", map2(func(a, b int32) int64 { return int64(a) * int64(b) }), "Math.BigMul(100000, 100000)", "10000000000L"),
			total("static double Math.IEEERemainder(double x, double y)", map2(math.Remainder), "Math.IEEERemainder(11, 4)", "-1.0"),
			total("static double Math.Sqrt(double d)", map1(math.Sqrt), "Math.Sqrt(2.25)", "1.5"),
			total("static double Math.Pow(double x, double y)", map2(elementary.Pow), "Math.Pow(2, 10)", "1024.0"),
			total("static double Math.Exp(double d)", map1(elementary.Exp), "Math.Exp(1)", "2.718281828459045"),
			total("static double Math.Log(double d)", map1(elementary.Log), "Math.Log(Math.E)", "1.0"),
			total("static double Math.Log(double a, double newBase)", map2(logarithm), "Math.Log(16, 2)", "4.0"),
			total("static double Math.Log10(double d)", map1(elementary.Log10), "Math.Log10(1000)", "3.0"),
			total("static double Math.Sin(double a)", map1(elementary.Sin), "Math.Sin(Math.PI / 2)", "1.0"),
			total("static double Math.Cos(double d)", map1(elementary.Cos), "Math.Cos(Math.PI)", "-1.0"),
			total("static double Math.Tan(double a)", map1(elementary.Tan), "Math.Tan(1)", "1.5574077246549023"),
			total("static double Math.Asin(double d)", map1(elementary.Asin), "Math.Asin(1)", "Math.PI / 2"),
			total("static double Math.Acos(double d)", map1(elementary.Acos), "Math.Acos(0)", "Math.PI / 2"),
			total("static double Math.Atan(double d)", map1(elementary.Atan), "Math.Atan(1)", "Math.PI / 4"),
			total("static double Math.Atan2(double y, double x)", map2(elementary.Atan2), "Math.Atan2(0, -1)", "Math.PI"),
			total("static double Math.Sinh(double value)", map1(elementary.Sinh), "Math.Sinh(1)", "1.1752011936438014"),
			total("static double Math.Cosh(double value)", map1(elementary.Cosh), "Math.Cosh(1)", "1.5430806348152437"),
			total("static double Math.Tanh(double value)", map1(elementary.Tanh), "Math.Tanh(1)", "0.7615941559557649"),
		})
}

func signedMath[T anyInteger](n numeric[T]) []Entry {
	abs := func(v T) (T, error) {
		if v = max(v, -v); v < 0 {
			return 0, throw("OverflowException", "convert it to a wider type first", "%d has no absolute value of type %s", v, n.keyword)
		}
		return v, nil
	}
	return n.expand(
		partial("static $t Math.Abs($t value)", try1(abs), "Math.Abs([[-5]])", "[[5]]"),
		total("static int Math.Sign($t value)", map1(func(v T) int32 { return int32(cmp.Compare(v, 0)) }), "Math.Sign([[-5]])", "-1"),
	)
}

func floatMath[T anyFloat](n numeric[T]) []Entry {
	sign := func(v T) (int32, error) {
		if math.IsNaN(float64(v)) {
			return 0, throw("ArithmeticException", "test it with "+n.keyword+".IsNaN first", "NaN has no sign")
		}
		return int32(cmp.Compare(v, 0)), nil
	}
	return n.expand(
		total("static $t Math.Abs($t value)", map1(func(v T) T { return T(math.Abs(float64(v))) }), "Math.Abs([[-1.5]])", "[[1.5]]"),
		partial("static int Math.Sign($t value)", try1(sign), "Math.Sign([[-1.5]])", "-1"),
	)
}

func extremes[T anyInteger | anyFloat](n numeric[T]) []Entry {
	return n.expand(
		total("static $t Math.Min($t val1, $t val2)", map2(func(a, b T) T { return min(a, b) }), "Math.Min([[3]], [[5]])", "[[3]]"),
		total("static $t Math.Max($t val1, $t val2)", map2(func(a, b T) T { return max(a, b) }), "Math.Max([[3]], [[5]])", "[[5]]"),
	)
}

func decimalMath() []Entry {
	// Of equal numbers, Min takes the second and Max the first, which shows in the scale.
	pick := func(less bool) Prepare {
		return map2(func(a, b value.Decimal) value.Decimal {
			if a.Cmp(b) < 0 == less {
				return a
			}
			return b
		})
	}
	return []Entry{
		total("static decimal Math.Abs(decimal value)", map1(value.Decimal.Abs), "Math.Abs(-1.50m)", "1.50m"),
		total("static int Math.Sign(decimal value)", map1(func(d value.Decimal) int32 { return int32(d.Sign()) }), "Math.Sign(-1.5m)", "-1"),
		total("static decimal Math.Min(decimal val1, decimal val2)", pick(true), "Math.Min(1.5m, 2m)", "1.5m"),
		total("static decimal Math.Max(decimal val1, decimal val2)", pick(false), "Math.Max(1.5m, 2m)", "2m"),
	}
}

func divRem[T anyInteger](n numeric[T]) []Entry {
	least, _ := integerRange[T]()
	return n.expand(partial("static $t Math.DivRem($t a, $t b, out $t result)", kernel(func(c *call) error {
		a, b, rest := read[T](c, 0), read[T](c, 1), outputs[T](c, 2)
		return eachResult(c, func(row int32) (T, error) {
			switch {
			case b[row] == 0:
				return 0, dividedByZero(a[row])
			case a[row] == least && b[row] == ^T(0):
				return 0, outOfRange(integerToDecimal(least).Neg(), n.keyword)
			}
			quotient := a[row] / b[row]
			rest[row] = a[row] % b[row]
			return quotient, nil
		})
	}), "new Func<$t>(() => { $t rest; return Math.DivRem([[17]], [[5]], out rest) * 10 + rest; })()", "[[32]]"))
}

func doubleRounding() []Entry {
	return []Entry{
		total("static double Math.Floor(double d)", map1(math.Floor), "Math.Floor(-1.5)", "-2.0"),
		total("static double Math.Ceiling(double a)", map1(math.Ceil), "Math.Ceiling(-1.5)", "-1.0"),
		total("static double Math.Truncate(double d)", map1(math.Trunc), "Math.Truncate(-1.5)", "-1.0"),
		total("static double Math.Round(double a)", map1(math.RoundToEven), "Math.Round(2.5)", "2.0"),
		partial("static double Math.Round(double value, int digits)",
			try2(func(v float64, places int32) (float64, error) { return roundDouble(v, places, value.ToEven) }),
			"Math.Round(3.14159, 2)", "3.14"),
		partial("static double Math.Round(double value, MidpointRounding mode)",
			try2(func(v float64, mode value.MidpointRounding) (float64, error) { return roundDouble(v, 0, mode) }),
			"Math.Round(2.5, MidpointRounding.AwayFromZero)", "3.0"),
		partial("static double Math.Round(double value, int digits, MidpointRounding mode)", try3(roundDouble),
			"Math.Round(0.125, 2, MidpointRounding.AwayFromZero)", "0.13"),
	}
}

// roundDouble scales, rounds and scales back, with the errors that .NET makes in doing so.
func roundDouble(v float64, places int32, mode value.MidpointRounding) (float64, error) {
	const maxPlaces = 15
	if uint32(places) > maxPlaces || uint32(mode) > uint32(value.AwayFromZero) {
		return 0, badRounding(places, maxPlaces, mode)
	}
	switch scale := math.Pow10(int(places)); {
	case math.Abs(v) >= 1e16:
		return v, nil
	case mode == value.AwayFromZero:
		return math.Round(v*scale) / scale, nil
	default:
		return math.RoundToEven(v*scale) / scale, nil
	}
}

func logarithm(x, base float64) float64 {
	if base == 1 || x != 1 && (base == 0 || math.IsInf(base, 1)) {
		return value.NaN()
	}
	return elementary.Log(x) / elementary.Log(base)
}
