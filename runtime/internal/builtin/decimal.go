package builtin

import (
	"errors"
	"slices"

	"github.com/usql/usql/lang/value"
)

func decimalParser() parser[value.Decimal] {
	return stylesParser("decimal", value.NumberStyle, value.ParseDecimal)
}

func decimalEntries() []Entry {
	return slices.Concat(
		decimals.entries(decimalParser(), value.Decimal.Cmp, value.MaxDecimal().Neg(), value.MaxDecimal()),
		staticOrdering("Decimal", "decimal", "d1", "d2", value.Decimal.Cmp, "1.5m", "2m"),
		decimalRounding("Decimal"),
		truncateDecimal(sbytes, "value"), truncateDecimal(octets, "value"), truncateDecimal(shorts, "value"), truncateDecimal(ushorts, "value"),
		truncateDecimal(ints, "d"), truncateDecimal(uints, "d"), truncateDecimal(longs, "d"), truncateDecimal(ulongs, "d"),
		[]Entry{
			total("static decimal Decimal.Zero", constant(value.Decimal{}), "decimal.Zero", "0m"),
			total("static decimal Decimal.One", constant(value.NewDecimal(1, 0)), "decimal.One", "1m"),
			total("static decimal Decimal.MinusOne", constant(value.NewDecimal(-1, 0)), "decimal.MinusOne", "-1m"),
			total("new Decimal(int value)", map1(integerToDecimal[int32]), "new decimal(7)", "7m"),
			total("new Decimal(uint value)", map1(integerToDecimal[uint32]), "new decimal(7U)", "7m"),
			total("new Decimal(long value)", map1(integerToDecimal[int64]), "new decimal(7L)", "7m"),
			total("new Decimal(ulong value)", map1(integerToDecimal[uint64]), "new decimal(7UL)", "7m"),
			partial("new Decimal(float value)", floatToDecimal(value.DecimalFromFloat32), "new decimal(0.1f)", "0.1m"),
			partial("new Decimal(double value)", floatToDecimal(value.DecimalFromFloat64), "new decimal(0.1 + 0.2)", "0.3m"),
			partial("new Decimal(int[] bits)", try1(decimalFromWords), "new decimal(new[] { 150, 0, 0, 2 << 16 })", "1.50m"),
			partial("new Decimal(int lo, int mid, int hi, bool isNegative, byte scale)", kernel(decimalFromParts), "new decimal(150, 0, 0, true, 2)", "-1.50m"),
			total("static int[] Decimal.GetBits(decimal d)", map1(decimalWords), "decimal.GetBits(1.50m)[0]", "150"),
			partial("static decimal Decimal.Add(decimal d1, decimal d2)", decimalOperation("+", value.Decimal.Add), "decimal.Add(1.5m, 1.25m)", "2.75m"),
			partial("static decimal Decimal.Subtract(decimal d1, decimal d2)", decimalOperation("-", value.Decimal.Sub), "decimal.Subtract(1.5m, 1.25m)", "0.25m"),
			partial("static decimal Decimal.Multiply(decimal d1, decimal d2)", decimalOperation("*", value.Decimal.Mul), "decimal.Multiply(1.5m, 2.0m)", "3.00m"),
			partial("static decimal Decimal.Divide(decimal d1, decimal d2)", decimalOperation("/", value.Decimal.Div), "decimal.Divide(1m, 8m)", "0.125m"),
			partial("static decimal Decimal.Remainder(decimal d1, decimal d2)", decimalOperation("%", value.Decimal.Rem), "decimal.Remainder(7.5m, 2m)", "1.5m"),
			total("static decimal Decimal.Negate(decimal d)", map1(value.Decimal.Neg), "decimal.Negate(1.5m)", "-1.5m"),
			total("static double Decimal.ToDouble(decimal d)", map1(value.Decimal.Float64), "decimal.ToDouble(1.5m)", "1.5"),
			total("static float Decimal.ToSingle(decimal d)", map1(decimalToFloat[float32]), "decimal.ToSingle(1.5m)", "1.5f"),
		})
}

// decimalRounding returns the members that Decimal and Math both have.
func decimalRounding(owner string) []Entry {
	return expand([]Entry{
		total("static decimal $T.Floor(decimal d)", map1(value.Decimal.Floor), "$T.Floor(-1.5m)", "-2m"),
		total("static decimal $T.Ceiling(decimal d)", map1(value.Decimal.Ceiling), "$T.Ceiling(-1.5m)", "-1m"),
		total("static decimal $T.Truncate(decimal d)", map1(value.Decimal.Truncate), "$T.Truncate(-1.5m)", "-1m"),
		total("static decimal $T.Round(decimal d)", map1(roundToWhole), "$T.Round(2.5m)", "2m"),
		partial("static decimal $T.Round(decimal d, int decimals)",
			try2(func(d value.Decimal, places int32) (value.Decimal, error) {
				return roundDecimal(d, places, value.ToEven)
			}),
			"$T.Round(2.345m, 2)", "2.34m"),
		partial("static decimal $T.Round(decimal d, MidpointRounding mode)",
			try2(func(d value.Decimal, mode value.MidpointRounding) (value.Decimal, error) {
				return roundDecimal(d, 0, mode)
			}),
			"$T.Round(2.5m, MidpointRounding.AwayFromZero)", "3m"),
		partial("static decimal $T.Round(decimal d, int decimals, MidpointRounding mode)", try3(roundDecimal),
			"$T.Round(2.345m, 2, MidpointRounding.AwayFromZero)", "2.35m"),
	}, "$T", owner)
}

func roundToWhole(d value.Decimal) value.Decimal { return d.Round(0, value.ToEven) }

func roundDecimal(d value.Decimal, places int32, mode value.MidpointRounding) (value.Decimal, error) {
	if uint32(places) > value.MaxDecimalScale || uint32(mode) > uint32(value.AwayFromZero) {
		return d, badRounding(places, value.MaxDecimalScale, mode)
	}
	return d.Round(int(places), mode), nil
}

func badRounding(places, limit int32, mode value.MidpointRounding) error {
	if mode != value.ToEven && mode != value.AwayFromZero {
		return throw("ArgumentException", "use MidpointRounding.ToEven or AwayFromZero", "%d is not a MidpointRounding", mode)
	}
	return throw("ArgumentOutOfRangeException", "to round to tens or hundreds, divide first and multiply afterwards",
		"cannot round to %d places: the range is 0 to %d", places, limit)
}

func decimalOperation(symbol string, operation func(a, b value.Decimal) (value.Decimal, error)) Prepare {
	return try2(func(a, b value.Decimal) (value.Decimal, error) {
		d, err := operation(a, b)
		switch {
		case err == nil:
			return d, nil
		case errors.Is(err, value.ErrDivideByZero):
			return d, dividedByZero(a)
		}
		return d, outOfRange(a.String()+" "+symbol+" "+b.String(), "decimal")
	})
}

func dividedByZero(dividend any) error {
	return throw("DivideByZeroException", "guard the call, as in b == 0 ? 0 : …", "cannot divide %v by zero", dividend)
}

func truncateDecimal[T anyInteger](n numeric[T], parameter string) []Entry {
	return n.expand(partial("static $t Decimal.To$T(decimal "+parameter+")",
		try1(func(d value.Decimal) (T, error) { return decimalToInteger(n, d, d.Truncate()) }), "decimal.To$T(7.9m)", "[[7]]"))
}

// decimalToInteger converts whole, which d was rounded to.
func decimalToInteger[T anyInteger](n numeric[T], d, whole value.Decimal) (T, error) {
	v, _, _ := whole.Small()
	if integerToDecimal(T(v)) != whole {
		return 0, outOfRange(d, n.keyword)
	}
	return T(v), nil
}

func integerToDecimal[T anyInteger](v T) value.Decimal {
	if isSigned[T]() {
		return value.NewDecimal(int64(v), 0)
	}
	return value.DecimalFromUint64(uint64(v))
}

func decimalToFloat[T anyFloat](d value.Decimal) T { return T(d.Float64()) }

func floatToDecimal[T anyFloat](convert func(T) (value.Decimal, error)) Prepare {
	return try1(func(f T) (value.Decimal, error) {
		d, err := convert(f)
		if err != nil {
			return d, outOfRange(f, "decimal")
		}
		return d, nil
	})
}

func decimalWords(d value.Decimal) list[uint32] {
	low, middle, high := d.Bits()
	return list[uint32]{low, middle, high, uint32(d.Scale()<<16 | boolNumber(d.Sign() < 0)<<31)}
}

func decimalFromWords(words list[uint32]) (value.Decimal, error) {
	if len(words) != 4 || words[3]&0x7f00ffff != 0 || uint8(words[3]>>16) > value.MaxDecimalScale {
		return value.Decimal{}, errors.New("the bits of a decimal are four ints, as decimal.GetBits returns them")
	}
	return value.DecimalFromBits(words[0], words[1], words[2], words[3]>>31 != 0, int(uint8(words[3]>>16))), nil
}

func decimalFromParts(c *call) error {
	low, middle, high := read[uint32](c, 0), read[uint32](c, 1), read[uint32](c, 2)
	negative, scale := read[bool](c, 3), read[uint8](c, 4)
	return eachResult(c, func(row int32) (value.Decimal, error) {
		if scale[row] > value.MaxDecimalScale {
			return value.Decimal{}, argumentOutOfRange("the scale %d is over %d", scale[row], value.MaxDecimalScale)
		}
		return value.DecimalFromBits(low[row], middle[row], high[row], negative[row], int(scale[row])), nil
	})
}
