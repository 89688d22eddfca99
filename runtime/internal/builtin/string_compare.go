package builtin

import (
	"cmp"
	"hash/crc32"
	"strings"

	"github.com/usql/usql/lang/types"
	"github.com/usql/usql/lang/value"
	"github.com/usql/usql/lang/value/text"
	"github.com/usql/usql/lang/value/wtf8"
)

// stringCompareEntries are the members that compare strings. Equals is
// ordinal, but Compare and CompareTo go by the culture.
func stringCompareEntries() []Entry {
	compare := compareStrings(text.CurrentCulture)
	return []Entry{
		{Signature: "bool String.Equals(string value)", Kernel: kernel(equalStrings),
			Example: Example{`"a".Equals("A")`, `false`}},
		{Signature: "bool String.Equals(string value, StringComparison comparisonType)", Throws: true, Kernel: kernel(equalStrings),
			Example: Example{`"a".Equals("A", StringComparison.OrdinalIgnoreCase)`, `true`}},
		{Signature: "static bool String.Equals(string a, string b)", Kernel: kernel(equalStrings),
			Example: Example{`String.Equals("", (string)null)`, `false`}},
		{Signature: "static bool String.Equals(string a, string b, StringComparison comparisonType)", Throws: true, Kernel: kernel(equalStrings),
			Example: Example{`String.Equals("ß", "ss", StringComparison.InvariantCulture)`, `true`}},
		compareToObject("String", `"a"`),
		{Signature: "int String.CompareTo(string strB)", Kernel: compare,
			Example: Example{`"apple".CompareTo("Banana")`, `-1`}},
		{Signature: "static int String.Compare(string strA, string strB)", Kernel: compare,
			Example: Example{`String.Compare("a", "A")`, `-1`}},
		{Signature: "static int String.Compare(string strA, string strB, bool ignoreCase)", Kernel: compare,
			Example: Example{`String.Compare("a", "A", true)`, `0`}},
		{Signature: "static int String.Compare(string strA, string strB, bool ignoreCase, CultureInfo culture)", Kernel: compare,
			Example: Example{`String.Compare("é", "f", false, CultureInfo.InvariantCulture)`, `-1`}},
		{Signature: "static int String.Compare(string strA, string strB, StringComparison comparisonType)", Throws: true, Kernel: compare,
			Example: Example{`String.Compare("a", "C", StringComparison.OrdinalIgnoreCase)`, `-2`}},
		{Signature: "static int String.Compare(string strA, string strB, CultureInfo culture, CompareOptions options)", Throws: true, Kernel: kernel(compareWithOptions),
			Example: Example{`String.Compare("é", "E", CultureInfo.InvariantCulture, CompareOptions.IgnoreCase | CompareOptions.IgnoreNonSpace)`, `0`}},
		{Signature: "static int String.Compare(string strA, int indexA, string strB, int indexB, int length)", Throws: true, Kernel: compare,
			Example: Example{`String.Compare("xab", 1, "abc", 0, 2)`, `0`}},
		{Signature: "static int String.Compare(string strA, int indexA, string strB, int indexB, int length, bool ignoreCase)", Throws: true, Kernel: compare,
			Example: Example{`String.Compare("xAB", 1, "abc", 0, 2, true)`, `0`}},
		{Signature: "static int String.Compare(string strA, int indexA, string strB, int indexB, int length, bool ignoreCase, CultureInfo culture)", Throws: true, Kernel: compare,
			Example: Example{`String.Compare("xAB", 1, "abc", 0, 9, true, CultureInfo.InvariantCulture)`, `-1`}},
		{Signature: "static int String.Compare(string strA, int indexA, string strB, int indexB, int length, StringComparison comparisonType)", Throws: true, Kernel: compare,
			Example: Example{`String.Compare("xab", 1, "abc", 0, 2, StringComparison.Ordinal)`, `0`}},
		{Signature: "static int String.CompareOrdinal(string strA, string strB)", Kernel: compareStrings(text.Ordinal),
			Example: Example{`String.CompareOrdinal("a", "B")`, `31`}},
		{Signature: "static int String.CompareOrdinal(string strA, int indexA, string strB, int indexB, int length)", Throws: true, Kernel: compareStrings(text.Ordinal),
			Example: Example{`String.CompareOrdinal("xab", 1, "ad", 0, 2)`, `-2`}},
	}
}

// A StringComparer is a text.Comparison.
func stringComparerEntries() []Entry {
	return []Entry{
		{Signature: "static StringComparer StringComparer.Ordinal", Kernel: constant(text.Ordinal),
			Example: Example{`StringComparer.Ordinal.Equals("a", "A")`, `false`}},
		{Signature: "static StringComparer StringComparer.OrdinalIgnoreCase", Kernel: constant(text.OrdinalIgnoreCase),
			Example: Example{`StringComparer.OrdinalIgnoreCase.Equals("a", "A")`, `true`}},
		{Signature: "static StringComparer StringComparer.CurrentCulture", Kernel: constant(text.CurrentCulture),
			Example: Example{`StringComparer.CurrentCulture.Compare("a", "B")`, `-1`}},
		{Signature: "static StringComparer StringComparer.CurrentCultureIgnoreCase", Kernel: constant(text.CurrentCultureIgnoreCase),
			Example: Example{`StringComparer.CurrentCultureIgnoreCase.Compare("a", "A")`, `0`}},
		{Signature: "static StringComparer StringComparer.InvariantCulture", Kernel: constant(text.InvariantCulture),
			Example: Example{`StringComparer.InvariantCulture.Compare("a", "A")`, `-1`}},
		{Signature: "static StringComparer StringComparer.InvariantCultureIgnoreCase", Kernel: constant(text.InvariantCultureIgnoreCase),
			Example: Example{`StringComparer.InvariantCultureIgnoreCase.Equals("é", "É")`, `true`}},
		{Signature: "static StringComparer StringComparer.Create(CultureInfo culture, bool ignoreCase)", Throws: true, Kernel: map2(cultureComparer),
			Example: Example{`StringComparer.Create(CultureInfo.InvariantCulture, true).Equals("a", "A")`, `true`}},
		{Signature: "int StringComparer.Compare(string x, string y)", Kernel: map3(compareNullableStrings),
			Example: Example{`StringComparer.Ordinal.Compare("a", "c")`, `-2`}},
		{Signature: "bool StringComparer.Equals(string x, string y)", Kernel: map3(equalNullableStrings),
			Example: Example{`StringComparer.Ordinal.Equals("a", "a")`, `true`}},
		{Signature: "int StringComparer.GetHashCode(string obj)", Throws: true, Kernel: map2(hashUnderComparison),
			Example: Example{`StringComparer.OrdinalIgnoreCase.GetHashCode("a") == StringComparer.OrdinalIgnoreCase.GetHashCode("A")`, `true`}},
	}
}

// comparisons is a call's StringComparison or ignoreCase argument, if it has one.
type comparisons struct {
	usual      text.Comparison
	named      optional[text.Comparison]
	ignoreCase optional[bool]
}

func readComparison(c *call, usual text.Comparison) comparisons {
	how := comparisons{usual, readOptional[text.Comparison](c, types.KindEnum, 0), readOptional[bool](c, types.KindBool, 0)}
	if how.named != nil {
		for _, row := range c.rows {
			if named := how.named[row]; named < 0 || named > text.OrdinalIgnoreCase {
				c.stop(row, undefinedEnum("StringComparison", int32(named)))
				break
			}
		}
	}
	return how
}

func (how *comparisons) at(row int32) text.Comparison {
	if how.ignoreCase.or(row, false) {
		return text.CurrentCultureIgnoreCase
	}
	return how.named.or(row, how.usual)
}

func cultureComparer(_ value.Culture, ignoreCase bool) text.Comparison {
	return text.CurrentCulture + text.Comparison(Bit(ignoreCase))
}

func hashUnderComparison(how text.Comparison, s string) int32 {
	return int32(crc32.ChecksumIEEE(how.AppendKey(nil, s)))
}

func equalNullableStrings(how text.Comparison, a, b nullable[string]) bool {
	return a.Null == b.Null && how.Equal(a.Value, b.Value)
}

// compareNullableStrings puts null before every string.
func compareNullableStrings(how text.Comparison, a, b nullable[string]) int32 {
	if a.Null || b.Null {
		return int32(Bit(b.Null) - Bit(a.Null))
	}
	return int32(how.Compare(a.Value, b.Value))
}

func equalStrings(c *call) error {
	a, b, out := read[nullable[string]](c, 0), read[nullable[string]](c, 1), results[bool](c)
	how := readComparison(c, text.Ordinal)
	for _, row := range c.rows {
		out[row] = equalNullableStrings(how.at(row), a[row], b[row])
	}
	return nil
}

// compareStrings compares whole strings, or parts if each is followed by an index.
func compareStrings(usual text.Comparison) Prepare {
	return kernel(func(c *call) error {
		a, how := read[nullable[string]](c, 0), readComparison(c, usual)
		if c.Args[1].Kind != types.KindInt {
			b := read[nullable[string]](c, 1)
			return eachResult(c, func(row int32) (int32, error) { return compareNullableStrings(how.at(row), a[row], b[row]), nil })
		}
		indexA, b, indexB, length := read[int32](c, 1), read[nullable[string]](c, 2), read[int32](c, 3), read[int32](c, 4)
		checksNulls := usual != text.Ordinal && how.named == nil // the others look at a null before its range
		return eachResult(c, func(row int32) (int32, error) {
			x, y := a[row], b[row]
			var errX, errY error
			if checksNulls || !x.Null && !y.Null {
				x.Value, errX = comparedPart(x, indexA[row], length[row])
				y.Value, errY = comparedPart(y, indexB[row], length[row])
			}
			order := compareNullableStrings(how.at(row), x, y)
			if how.at(row) == text.Ordinal && !x.Null && !y.Null && (strings.HasPrefix(x.Value, y.Value) || strings.HasPrefix(y.Value, x.Value)) {
				order = int32(wtf8.Len(x.Value) - wtf8.Len(y.Value)) // unlike whole strings, parts have no final zero to compare
			}
			return order, cmp.Or(errX, errY)
		})
	})
}

// comparedPart returns up to length units of s from an index on.
func comparedPart(s nullable[string], index, length int32) (string, error) {
	if s.Null && index|length != 0 {
		return "", argumentOutOfRange("a null string has no %d characters from index %d", length, index)
	}
	return sliceString(s.Value, false, int(index), min(int(length), wtf8.Len(s.Value)-int(index)))
}

func compareWithOptions(c *call) error {
	a, b, options := read[nullable[string]](c, 0), read[nullable[string]](c, 1), read[text.CompareOptions](c, 3)
	return eachResult(c, func(row int32) (int32, error) {
		how, ok := options[row].Comparison()
		if !ok {
			return 0, throw("ArgumentException", "combine only IgnoreCase, IgnoreNonSpace, IgnoreSymbols and IgnoreWidth, or use Ordinal or OrdinalIgnoreCase alone",
				"CompareOptions %d are not supported", options[row])
		}
		x, y := a[row], b[row]
		x.Value, y.Value = options[row].Strip(x.Value), options[row].Strip(y.Value)
		return compareNullableStrings(how, x, y), nil
	})
}
