package builtin

import (
	"cmp"
	"math"
	"slices"
	"unsafe"

	"github.com/usql/usql/lang/value"
)

type (
	anyInteger interface {
		int8 | uint8 | int16 | uint16 | int32 | uint32 | int64 | uint64
	}
	anyFloat interface{ float32 | float64 }
)

// numeric describes a numeric type, whose Go type is T.
type numeric[T any] struct {
	name, keyword string
	before, after string // what goes around digits to make a literal
}

var (
	sbytes   = numeric[int8]{"SByte", "sbyte", "((sbyte)", ")"}
	octets   = numeric[uint8]{"Byte", "byte", "((byte)", ")"}
	shorts   = numeric[int16]{"Int16", "short", "((short)", ")"}
	ushorts  = numeric[uint16]{"UInt16", "ushort", "((ushort)", ")"}
	ints     = numeric[int32]{"Int32", "int", "", ""}
	uints    = numeric[uint32]{"UInt32", "uint", "", "U"}
	longs    = numeric[int64]{"Int64", "long", "", "L"}
	ulongs   = numeric[uint64]{"UInt64", "ulong", "", "UL"}
	floats   = numeric[float32]{"Single", "float", "", "f"}
	doubles  = numeric[float64]{"Double", "double", "", "d"}
	decimals = numeric[value.Decimal]{"Decimal", "decimal", "", "m"}
)

func (n numeric[T]) literal(digits string) string { return n.before + digits + n.after }

// expand fills in $T and $t with the type's names, and makes [[12]] a literal of it.
func (n numeric[T]) expand(entries ...Entry) []Entry {
	return expand(entries, "$T", n.name, "$t", n.keyword, "[[", n.before, "]]", n.after)
}

// entries returns the members that all numeric types have.
func (n numeric[T]) entries(p parser[T], compare func(T, T) int, least, greatest T) []Entry {
	equalsParameter := "obj"
	if n.name == decimals.name {
		equalsParameter = "value"
	}
	return n.expand(slices.Concat([]Entry{
		total("static $t $T.MinValue", constant(least), "$t.MinValue <= 0", "true"),
		total("static $t $T.MaxValue", constant(greatest), "$t.MaxValue >= 127", "true"),
		p.parse("$T", "Parse(string s)", `" 12"`, "[[12]]"),
		p.parse("$T", "Parse(string s, IFormatProvider provider)", `"12", `+invariant, "[[12]]"),
		p.parse("$T", "Parse(string s, NumberStyles style)", `"$12", NumberStyles.Currency`, "[[12]]"),
		p.parse("$T", "Parse(string s, NumberStyles style, IFormatProvider provider)", `"1e2", NumberStyles.Any, `+invariant, "[[100]]"),
		p.tryParse("$T", "TryParse(string s)", `"12"`, "[[12]]"),
		p.tryParse("$T", "TryParse(string s, NumberStyles style, IFormatProvider provider)", `"n/a", NumberStyles.Any, `+invariant, "[[0]]"),
	},
		formatEntries("$T", "[[12]]", `"12"`, `"000.0"`, `"012.0"`),
		ordering("$T", "$t", equalsParameter, compare, "[[1]]", "[[2]]"))...)
}

// numberParser uses the usual styles unless a call gives others.
func numberParser[T any](keyword string, usual value.NumberStyles, with func(value.NumberStyles, value.Culture) func(string) (T, error)) parser[T] {
	return parser[T]{keyword, func(s settings) (func(string) (T, error), error) {
		styles := usual
		if s.hasStyles {
			styles = value.NumberStyles(s.styles)
		}
		return with(styles, s.culture), styles.Check(usual == value.IntegerStyle)
	}}
}

func bitSize[T anyInteger]() int   { return 8 * int(unsafe.Sizeof(T(0))) }
func isSigned[T anyInteger]() bool { return ^T(0) < 0 }

func integerRange[T anyInteger]() (least, greatest T) {
	if isSigned[T]() {
		least = T(1) << (bitSize[T]() - 1)
	}
	return least, ^least
}

func integerParser[T anyInteger](n numeric[T]) parser[T] {
	return numberParser(n.keyword, value.IntegerStyle, func(styles value.NumberStyles, culture value.Culture) func(string) (T, error) {
		return func(s string) (T, error) {
			if !isSigned[T]() {
				v, err := value.ParseUint(s, bitSize[T](), styles, culture)
				return T(v), err
			}
			v, err := value.ParseInt(s, bitSize[T](), styles, culture)
			return T(v), err
		}
	})
}

func integerEntries[T anyInteger](n numeric[T]) func() []Entry {
	return func() []Entry {
		compare := cmp.Compare[T]
		if bitSize[T]() < 32 { // .NET returns the difference
			compare = func(a, b T) int { return int(a) - int(b) }
		}
		least, greatest := integerRange[T]()
		return n.entries(integerParser(n), compare, least, greatest)
	}
}

// stylesParser adapts a parser of package value.
func stylesParser[T any](keyword string, usual value.NumberStyles, parse func(string, value.NumberStyles, value.Culture) (T, error)) parser[T] {
	return numberParser(keyword, usual, func(styles value.NumberStyles, culture value.Culture) func(string) (T, error) {
		return func(s string) (T, error) { return parse(s, styles, culture) }
	})
}

func floatParser() parser[float32] {
	return stylesParser("float", value.FloatStyle|value.AllowThousands, value.ParseFloat32)
}

func doubleParser() parser[float64] {
	return stylesParser("double", value.FloatStyle|value.AllowThousands, value.ParseFloat64)
}

func singleEntries() []Entry {
	return floatEntries(floats, floatParser(), math.SmallestNonzeroFloat32, math.MaxFloat32)
}

func doubleEntries() []Entry {
	return floatEntries(doubles, doubleParser(), math.SmallestNonzeroFloat64, math.MaxFloat64)
}

func floatEntries[T anyFloat](n numeric[T], p parser[T], smallest, greatest T) []Entry {
	return append(n.entries(p, cmp.Compare[T], -greatest, greatest), expand(n.expand(
		total("static $t $T.Epsilon", constant(smallest), "$t.Epsilon > 0", "true"),
		total("static $t $T.NaN", constant(T(value.NaN())), "$t.NaN.ToString()", `"NaN"`),
		total("static $t $T.PositiveInfinity", constant(T(math.Inf(1))), "$t.PositiveInfinity", "[[1]] / 0"),
		total("static $t $T.NegativeInfinity", constant(T(math.Inf(-1))), "$t.NegativeInfinity", "[[-1]] / 0"),
		total("static bool $T.IsNaN($t $p)", map1(func(v T) bool { return math.IsNaN(float64(v)) }), "$t.IsNaN([[0]] / 0)", "true"),
		total("static bool $T.IsInfinity($t $p)", map1(func(v T) bool { return v > greatest || v < -greatest }), "$t.IsInfinity([[-1]] / 0)", "true"),
		total("static bool $T.IsPositiveInfinity($t $p)", map1(func(v T) bool { return v > greatest }), "$t.IsPositiveInfinity([[-1]] / 0)", "false"),
		total("static bool $T.IsNegativeInfinity($t $p)", map1(func(v T) bool { return v < -greatest }), "$t.IsNegativeInfinity([[-1]] / 0)", "true"),
	), "$p", n.after)...)
}

func boolParser() parser[bool] { return plainParser("bool", value.ReadBool) }

func boolNumber(b bool) int {
	if b {
		return 1
	}
	return 0
}

func booleanEntries() []Entry {
	return append(ordering("Boolean", "bool", "obj", func(a, b bool) int { return boolNumber(a) - boolNumber(b) }, "false", "true"),
		total("static string Boolean.TrueString", constant("True"), "bool.TrueString", `"True"`),
		total("static string Boolean.FalseString", constant("False"), "bool.FalseString", `"False"`),
		boolParser().parse("Boolean", "Parse(string value)", `" TRUE "`, "true"),
		boolParser().tryParse("Boolean", "TryParse(string value)", `"true"`, "true"),
		total("string Boolean.ToString()", toString(""), "true.ToString()", `"True"`),
		total("string Boolean.ToString(IFormatProvider provider)", toString(""), "false.ToString("+invariant+")", `"False"`),
	)
}
