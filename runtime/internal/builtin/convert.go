package builtin

import (
	"encoding/base64"
	"errors"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/usql/usql/lang/diag"
	"github.com/usql/usql/lang/types"
	"github.com/usql/usql/lang/value"
	"github.com/usql/usql/lang/value/wtf8"
)

// convertEntries leaves out most overloads that always throw, such as
// ToDateTime(int), since the one for object then does.
func convertEntries() []Entry {
	return slices.Concat(
		convertsInteger(sbytes), convertsInteger(octets), convertsInteger(shorts), convertsInteger(ushorts),
		convertsInteger(ints), convertsInteger(uints), convertsInteger(longs), convertsInteger(ulongs),
		convertsFloat(floats, floatParser(), value.DecimalFromFloat32),
		convertsFloat(doubles, doubleParser(), value.DecimalFromFloat64),
		convertsDecimal(), convertsOthers(), base64Entries(), changeTypeEntries(),
		toBase(octets), toBase(shorts), toBase(ints), toBase(longs),
	)
}

// conversion returns Convert.ToT(F), whose example converts from to result.
func conversion[F, T any](from numeric[F], to numeric[T], k Prepare, x, result string) Entry {
	return total("static "+to.keyword+" Convert.To"+to.name+"("+from.keyword+" value)", k,
		"Convert.To"+to.name+"("+from.literal(x)+")", to.literal(result))
}

func throwing(e Entry) Entry {
	e.Throws = true
	return e
}

// convertsText returns a type's conversions with string and object, for an
// example x that is written as text.
func convertsText[T any](name string, p parser[T], x, text string) []Entry {
	parse := p.kernel(throwUnlessNull)
	withProvider := parse
	switch name { // these do not take null for zero
	case "Char":
		parse = p.kernel(throwAlways)
		fallthrough
	case "SByte":
		withProvider = p.kernel(throwAlways)
	}
	return expand([]Entry{
		partial("static $t Convert.To$T(object value)", convertObject[T](name), "Convert.To$T((object)"+text+")", x),
		partial("static $t Convert.To$T(object value, IFormatProvider provider)", convertObject[T](name), "Convert.To$T((object)"+x+", "+invariant+")", x),
		partial("static $t Convert.To$T(string value)", parse, "Convert.To$T("+text+")", x),
		partial("static $t Convert.To$T(string value, IFormatProvider provider)", withProvider, "Convert.To$T("+text+", "+invariant+")", x),
		total("static string Convert.ToString($t value)", toString(""), "Convert.ToString("+x+")", text),
		total("static string Convert.ToString($t value, IFormatProvider provider)", toString(""), "Convert.ToString("+x+", CultureInfo.CurrentCulture)", text),
	}, "$T", name, "$t", p.keyword)
}

// convertsPrimitive returns what integers and floats both have.
func convertsPrimitive[T anyInteger | anyFloat](n numeric[T], p parser[T]) []Entry {
	return append(convertsText(n.name, p, n.literal("12"), `"12"`), n.expand(
		conversion(n, floats, map1(func(v T) float32 { return float32(v) }), "7", "7"),
		conversion(n, doubles, map1(func(v T) float64 { return float64(v) }), "7", "7"),
		total("static bool Convert.ToBoolean($t value)", map1(func(v T) bool { return v != 0 }), "Convert.ToBoolean([[7]])", "true"),
		total("static $t Convert.To$T(bool value)", map1(func(b bool) T { return T(boolNumber(b)) }), "Convert.To$T(true)", "[[1]]"),
	)...)
}

func convertsInteger[T anyInteger](n numeric[T]) []Entry {
	return append(convertsPrimitive(n, integerParser(n)), n.expand(
		betweenIntegers(sbytes, n), betweenIntegers(octets, n), betweenIntegers(shorts, n), betweenIntegers(ushorts, n),
		betweenIntegers(ints, n), betweenIntegers(uints, n), betweenIntegers(longs, n), betweenIntegers(ulongs, n),
		roundFloat(floats, n), roundFloat(doubles, n),
		throwing(conversion(decimals, n, try1(func(d value.Decimal) (T, error) { return decimalToInteger(n, d, roundToWhole(d)) }), "2.5", "2")),
		conversion(n, decimals, map1(integerToDecimal[T]), "7", "7"),
		partial("static $t Convert.To$T(char value)", narrowInteger[uint16, T](n.keyword), "Convert.To$T('A')", "[[65]]"),
		partial("static char Convert.ToChar($t value)", narrowInteger[T, uint16]("char"), "Convert.ToChar([[65]])", "'A'"),
		partial("static $t Convert.To$T(string value, int fromBase)",
			try2(func(s nullable[string], base int32) (T, error) { return fromBase(n, s, base) }), `Convert.To$T("7f", 16)`, "[[127]]"),
	)...)
}

func betweenIntegers[F, T anyInteger](from numeric[F], to numeric[T]) Entry {
	e := conversion(from, to, narrowInteger[F, T](to.keyword), "7", "7")
	least, greatest := integerRange[F]()
	e.Throws = !fitsInteger[T](least) || !fitsInteger[T](greatest)
	return e
}

func fitsInteger[T, F anyInteger](v F) bool { return F(T(v)) == v && T(v) < 0 == (v < 0) }

func narrowInteger[F, T anyInteger](keyword string) Prepare {
	return try1(func(v F) (T, error) {
		if !fitsInteger[T](v) {
			return 0, outOfRange(v, keyword)
		}
		return T(v), nil
	})
}

func roundFloat[F anyFloat, T anyInteger](from numeric[F], to numeric[T]) Entry {
	least, greatest := integerRange[T]()
	return throwing(conversion(from, to, try1(func(v F) (T, error) {
		whole := math.RoundToEven(float64(v))
		if !(whole >= float64(least) && whole < float64(greatest)+1) {
			return 0, outOfRange(v, to.keyword)
		}
		return T(whole), nil
	}), "2.5", "2"))
}

func convertsFloat[T anyFloat](n numeric[T], p parser[T], toDecimal func(T) (value.Decimal, error)) []Entry {
	return append(convertsPrimitive(n, p),
		conversion(decimals, n, map1(decimalToFloat[T]), "1.5", "1.5"),
		throwing(conversion(n, decimals, floatToDecimal(toDecimal), "0.1", "0.1")))
}

func convertsDecimal() []Entry {
	return append(convertsText("Decimal", decimalParser(), "1.50m", `"1.50"`),
		conversion(decimals, decimals, identity[value.Decimal](), "1.50", "1.50"),
		total("static bool Convert.ToBoolean(decimal value)", map1(func(d value.Decimal) bool { return d.Sign() != 0 }), "Convert.ToBoolean(0.0m)", "false"),
		total("static decimal Convert.ToDecimal(bool value)", map1(func(b bool) value.Decimal { return value.NewDecimal(int64(boolNumber(b)), 0) }), "Convert.ToDecimal(true)", "1m"),
	)
}

func convertsOthers() []Entry {
	char := plainParser("char", func(s string) (uint16, bool) {
		unit, _ := wtf8.At(s, 0)
		return unit, wtf8.Len(s) == 1
	})
	return slices.Concat(
		convertsText("Boolean", boolParser(), "true", `"True"`),
		convertsText("Char", char, "'A'", `"A"`),
		convertsText("DateTime", dateTimeParser(), "new DateTime(2021, 3, 4)", `"3/4/2021 12:00:00 AM"`),
		[]Entry{
			refusesChar("Boolean", "bool", "true"), refusesChar("Single", "float", "7f"),
			refusesChar("Double", "double", "7.0"), refusesChar("Decimal", "decimal", "7m"),
			total("static bool Convert.ToBoolean(bool value)", identity[bool](), "Convert.ToBoolean(true)", "true"),
			total("static char Convert.ToChar(char value)", identity[uint16](), "Convert.ToChar('A')", "'A'"),
			total("static DateTime Convert.ToDateTime(DateTime value)", identity[value.DateTime](), "Convert.ToDateTime("+someDate+")", someDate),
			total("static string Convert.ToString(object value)", toString(""), "Convert.ToString((int?)null)", `""`),
			total("static string Convert.ToString(object value, IFormatProvider provider)", kernel(objectToString), "Convert.ToString((object)"+someDate+", "+invariant+")", `"03/04/2021 00:00:00"`),
			total("static string Convert.ToString(string value)", identity[nullable[string]](), `Convert.ToString("a")`, `"a"`),
			total("static string Convert.ToString(string value, IFormatProvider provider)", identity[nullable[string]](), `Convert.ToString("a", `+invariant+")", `"a"`),
		})
}

// refusesChar returns an overload that always throws. Without it, a call would
// convert the character's code.
func refusesChar(name, keyword, result string) Entry {
	refuse := kernel(func(c *call) error {
		return fail(c.rows[0], throw("InvalidCastException", "use char.GetNumericValue for a digit's value, or a cast for the code",
			"the char %s cannot be converted to %s", Show(c.args[0], c.rows[0]), keyword))
	})
	return partial("static "+keyword+" Convert.To"+name+"(char value)", refuse,
		"Convert.To"+name+"(char.GetNumericValue('7')) /* a char itself is refused */", result)
}

func checkBase(base int32) error {
	if base != 2 && base != 8 && base != 10 && base != 16 {
		return throw("ArgumentException", "use 2, 8, 10 or 16", "%d is not a supported base", base)
	}
	return nil
}

// fromBase reads two's complement, except in base 10.
func fromBase[T anyInteger](n numeric[T], s nullable[string], base int32) (T, error) {
	if err := checkBase(base); err != nil || s.Null {
		return 0, err
	}
	digits, negative := strings.CutPrefix(s.Value, "-")
	switch {
	case s.Value == "":
		return 0, argumentOutOfRange("the empty string is not a %s in base %d", n.keyword, base)
	case negative && base != 10:
		return 0, throw("ArgumentException", "write it in two's complement", "%s has a minus, which base %d does not take", diag.Quote(s.Value), base)
	case !negative:
		digits = strings.TrimPrefix(digits, "+")
	}
	if base == 16 && len(digits) > 2 && strings.EqualFold(digits[:2], "0x") {
		digits = digits[2:]
	}
	greatest := ^uint64(0) >> (64 - bitSize[T]())
	if base == 10 && isSigned[T]() {
		greatest = greatest/2 + uint64(Bit(negative))
	}
	v, err := strconv.ParseUint(digits, int(base), max(32, bitSize[T]())) // the width decides which failure comes first
	switch {
	case negative && !isSigned[T](), v > greatest, errors.Is(err, strconv.ErrRange):
		return 0, outOfRange(diag.Quote(s.Value), n.keyword)
	case err != nil:
		return 0, throw("FormatException", "filter such rows out first", "%s is not a valid %s in base %d", diag.Quote(s.Value), n.keyword, base)
	case negative:
		return -T(v), nil
	}
	return T(v), nil
}

func toBase[T anyInteger](n numeric[T]) []Entry {
	return n.expand(partial("static string Convert.ToString($t value, int toBase)", text2(func(dst []byte, v T, base int32) ([]byte, error) {
		if err := checkBase(base); err != nil || base == 10 {
			return value.AppendInt(dst, int64(v)), err
		}
		unused := 64 - bitSize[T]()
		return strconv.AppendUint(dst, uint64(v)<<unused>>unused, int(base)), nil
	}), "Convert.ToString([[10]], 2)", `"1010"`))
}

func base64Entries() []Entry {
	const bytes, encoded = "new byte[] { 72, 105, 33 }", `"SGkh"`
	return []Entry{
		partial("static string Convert.ToBase64String(byte[] inArray)",
			text1(func(dst, data []byte) ([]byte, error) { return base64.StdEncoding.AppendEncode(dst, data), nil }),
			"Convert.ToBase64String("+bytes+")", encoded),
		partial("static string Convert.ToBase64String(byte[] inArray, Base64FormattingOptions options)", text2(appendBase64Lines),
			"Convert.ToBase64String(new byte[58], Base64FormattingOptions.InsertLineBreaks).Substring(74)", `"AA\r\nAA=="`),
		partial("static string Convert.ToBase64String(byte[] inArray, int offset, int length)", kernel(base64OfPart),
			"Convert.ToBase64String("+bytes+", 0, 2)", `"SGk="`),
		partial("static string Convert.ToBase64String(byte[] inArray, int offset, int length, Base64FormattingOptions options)", kernel(base64OfPart),
			"Convert.ToBase64String("+bytes+", 0, 2, Base64FormattingOptions.None)", `"SGk="`),
		changing("static int Convert.ToBase64CharArray(byte[] inArray, int offsetIn, int length, char[] outArray, int offsetOut)", kernel(base64IntoChars),
			"var a = new char[4]; Convert.ToBase64CharArray("+bytes+", 0, 3, a, 0);", "a", "S,G,k,h"),
		changing("static int Convert.ToBase64CharArray(byte[] inArray, int offsetIn, int length, char[] outArray, int offsetOut, Base64FormattingOptions options)",
			kernel(base64IntoChars), "var a = new char[82];", "Convert.ToBase64CharArray(new byte[58], 0, 58, a, 0, Base64FormattingOptions.InsertLineBreaks)", "82"),
		partial("static byte[] Convert.FromBase64CharArray(char[] inArray, int offset, int length)", kernel(func(c *call) error {
			c.require(0)
			appendChars := readCharsText(c, 0)
			return eachText(c, func(dst []byte, row int32) ([]byte, error) {
				encoded, err := appendChars(nil, row)
				if err != nil {
					return nil, err
				}
				return appendFromBase64(dst, encoded)
			})
		}), "Convert.FromBase64CharArray("+encoded+".ToCharArray(), 0, 4)", bytes),
		partial("static byte[] Convert.FromBase64String(string s)", text1(appendFromBase64), "Convert.FromBase64String("+encoded+")", bytes),
	}
}

func base64OfPart(c *call) error { return eachText(c, readBase64(c)) }

func readBase64(c *call) rowText {
	part, options := readBytes(c, 0), readOptional[int32](c, types.KindEnum, 3)
	return func(dst []byte, row int32) ([]byte, error) {
		data, err := part(row)
		if err != nil {
			return nil, err
		}
		return appendBase64Lines(dst, data, options.or(row, 0))
	}
}

func base64IntoChars(c *call) error {
	appendEncoded, offsets, written := readBase64(c), read[int32](c, 4), results[int32](c)
	c.require(3)
	// Of an empty array, .NET returns 0 before it looks for room.
	c.rows = slices.DeleteFunc(slices.Clone(c.rows), func(row int32) bool {
		if written[row] = 0; c.args[0].Str(row) != "" || offsets[row] < 0 {
			return false
		}
		_, err := appendEncoded(nil, row)
		return err == nil
	})
	return fillArray(c, 3, 4, func(row int32) ([]uint16, error) {
		encoded, err := appendEncoded(nil, row)
		written[row] = int32(len(encoded))
		at := offsets[row]
		if err == nil && len(encoded) == 0 && uint32(at) == c.args[3].Spans()[row].Len {
			return nil, badIndex(c.Args[3], at, int(at)) // .NET takes that element's address, though it writes nothing
		}
		return wtf8.AppendUnits[uint16](nil, wtf8.View(encoded)), err
	})
}

func appendBase64Lines(dst, data []byte, options int32) ([]byte, error) {
	const bytesPerLine = 76 / 4 * 3
	for ; options != 0 && len(data) > bytesPerLine; data = data[bytesPerLine:] {
		dst = append(base64.StdEncoding.AppendEncode(dst, data[:bytesPerLine]), "\r\n"...)
	}
	return base64.StdEncoding.AppendEncode(dst, data), nil
}

func appendFromBase64(dst, encoded []byte) ([]byte, error) {
	decoded, err := base64.StdEncoding.AppendDecode(dst, encoded)
	if err != nil { // Go skips line ends, and .NET blanks too
		packed := slices.DeleteFunc(slices.Clone(encoded), func(c byte) bool { return c == ' ' || c == '\t' })
		decoded, err = base64.StdEncoding.AppendDecode(dst, packed)
	}
	if err != nil {
		return nil, throw("FormatException", "Base64 has letters, digits, + and /, and is padded with = to a multiple of 4",
			"%s is not valid Base64", diag.Quote(string(encoded)))
	}
	return decoded, nil
}
