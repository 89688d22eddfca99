package builtin

import (
	"math"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/usql/usql/lang/diag"
	"github.com/usql/usql/lang/value"
	"github.com/usql/usql/lang/value/text"
	"github.com/usql/usql/lang/value/wtf8"
)

func charEntries() []Entry {
	return append(charClassEntries(), []Entry{
		{Signature: "static char Char.MinValue", Kernel: constant(uint16(0)),
			Example: Example{`(int)char.MinValue`, `0`}},
		{Signature: "static char Char.MaxValue", Kernel: constant(uint16(math.MaxUint16)),
			Example: Example{`(int)char.MaxValue`, `65535`}},
		{Signature: "static char Char.ToLower(char c)", Kernel: charCase(text.Lower),
			Example: Example{`char.ToLower('É')`, `'é'`}},
		{Signature: "static char Char.ToUpper(char c)", Kernel: charCase(text.Upper),
			Example: Example{`char.ToUpper('é')`, `'É'`}},
		{Signature: "static char Char.ToLowerInvariant(char c)", Kernel: charCase(text.LowerInvariant),
			Example: Example{`char.ToLowerInvariant('A')`, `'a'`}},
		{Signature: "static char Char.ToUpperInvariant(char c)", Kernel: charCase(text.UpperInvariant),
			Example: Example{`char.ToUpperInvariant('ı')`, `'ı'`}},
		{Signature: "static char Char.ToLower(char c, CultureInfo culture)", Throws: true, Kernel: charCaseInCulture(text.Lower),
			Example: Example{`char.ToLower('A', CultureInfo.InvariantCulture)`, `'a'`}},
		{Signature: "static char Char.ToUpper(char c, CultureInfo culture)", Throws: true, Kernel: charCaseInCulture(text.Upper),
			Example: Example{`char.ToUpper('a', CultureInfo.InvariantCulture)`, `'A'`}},
		{Signature: "static double Char.GetNumericValue(char c)", Kernel: ofChar(text.NumericValue),
			Example: Example{`char.GetNumericValue('½')`, `0.5`}},
		{Signature: "static double Char.GetNumericValue(string s, int index)", Throws: true, Kernel: ofChar(text.NumericValue),
			Example: Example{`char.GetNumericValue("a7", 1)`, `7.0`}},
		{Signature: "static UnicodeCategory Char.GetUnicodeCategory(char c)", Kernel: ofChar(text.CategoryOf),
			Example: Example{`char.GetUnicodeCategory('€').ToString()`, `"CurrencySymbol"`}},
		{Signature: "static UnicodeCategory Char.GetUnicodeCategory(string s, int index)", Throws: true, Kernel: ofCategory(text.CategoryOf),
			Example: Example{`char.GetUnicodeCategory("a-", 1).ToString()`, `"DashPunctuation"`}},
		{Signature: "static bool Char.IsSurrogatePair(char highSurrogate, char lowSurrogate)", Kernel: map2(isSurrogatePair),
			Example: Example{`char.IsSurrogatePair('\uD83D', '\uDE00')`, `true`}},
		{Signature: "static bool Char.IsSurrogatePair(string s, int index)", Throws: true, Kernel: try2(hasPairAt),
			Example: Example{`char.IsSurrogatePair("a😀", 1)`, `true`}},
		{Signature: "static int Char.ConvertToUtf32(char highSurrogate, char lowSurrogate)", Throws: true, Kernel: try2(codePointOfPair),
			Example: Example{`char.ConvertToUtf32('\uD83D', '\uDE00')`, `128512`}},
		{Signature: "static int Char.ConvertToUtf32(string s, int index)", Throws: true, Kernel: try2(codePointAt),
			Example: Example{`char.ConvertToUtf32("a😀", 1)`, `128512`}},
		{Signature: "static string Char.ConvertFromUtf32(int utf32)", Throws: true, Kernel: text1(appendCodePoint),
			Example: Example{`char.ConvertFromUtf32(0x1F600)`, `"😀"`}},
		{Signature: "static char Char.Parse(string s)", Throws: true, Kernel: try1(parseChar),
			Example: Example{`char.Parse("é")`, `'é'`}},
		{Signature: "static bool Char.TryParse(string s, out char result)", Kernel: kernel(tryParseChar),
			Example: Example{`((Func<string, bool>)(s => { char c; return char.TryParse(s, out c); }))("ab")`, `false`}},
		{Signature: "static string Char.ToString(char c)", Kernel: text1(appendChar),
			Example: Example{`char.ToString('a')`, `"a"`}},
		{Signature: "string Char.ToString()", Kernel: text1(appendChar),
			Example: Example{`'a'.ToString()`, `"a"`}},
		{Signature: "string Char.ToString(IFormatProvider provider)", Kernel: text1(appendChar),
			Example: Example{`'a'.ToString(CultureInfo.InvariantCulture)`, `"a"`}},
		compareToObject("Char", "'a'"),
		{Signature: "int Char.CompareTo(char value)", Kernel: map2(func(a, b uint16) int32 { return int32(a) - int32(b) }),
			Example: Example{`'a'.CompareTo('d')`, `-3`}},
		{Signature: "bool Char.Equals(char obj)", Kernel: map2(func(a, b uint16) bool { return a == b }),
			Example: Example{`'a'.Equals('A')`, `false`}},
		{Signature: "int Char.GetHashCode()", Kernel: map1(func(c uint16) int32 { return int32(c) | int32(c)<<16 }),
			Example: Example{`'a'.GetHashCode()`, `6357089`}},
	}...)
}

func charClassEntries() []Entry {
	in := func(categories ...string) Prepare { return ofCategory(text.InCategories(categories...)) }
	letter, digit, letterOrDigit, number := in("L"), in("Nd"), in("L", "Nd"), in("N")
	upper, lower, punctuation, symbol := in("Lu"), in("Ll"), in("P"), in("S")
	separator, control, surrogate := in("Z"), in("Cc"), ofChar(text.InCategories("Cs"))
	space := ofChar(func(c uint16) bool { return unicode.IsSpace(rune(c)) })
	high, low := ofChar(isHighSurrogate), ofChar(isLowSurrogate)
	return []Entry{
		{Signature: "static bool Char.IsLetter(char c)", Kernel: letter,
			Example: Example{`char.IsLetter('é')`, `true`}},
		{Signature: "static bool Char.IsLetter(string s, int index)", Throws: true, Kernel: letter,
			Example: Example{`char.IsLetter("aé", 1)`, `true`}},
		{Signature: "static bool Char.IsDigit(char c)", Kernel: digit,
			Example: Example{`char.IsDigit('7')`, `true`}},
		{Signature: "static bool Char.IsDigit(string s, int index)", Throws: true, Kernel: digit,
			Example: Example{`char.IsDigit("a7", 1)`, `true`}},
		{Signature: "static bool Char.IsLetterOrDigit(char c)", Kernel: letterOrDigit,
			Example: Example{`char.IsLetterOrDigit('_')`, `false`}},
		{Signature: "static bool Char.IsLetterOrDigit(string s, int index)", Throws: true, Kernel: letterOrDigit,
			Example: Example{`char.IsLetterOrDigit("a_", 1)`, `false`}},
		{Signature: "static bool Char.IsNumber(char c)", Kernel: number,
			Example: Example{`char.IsNumber('½')`, `true`}},
		{Signature: "static bool Char.IsNumber(string s, int index)", Throws: true, Kernel: number,
			Example: Example{`char.IsNumber("a½", 1)`, `true`}},
		{Signature: "static bool Char.IsUpper(char c)", Kernel: upper,
			Example: Example{`char.IsUpper('É')`, `true`}},
		{Signature: "static bool Char.IsUpper(string s, int index)", Throws: true, Kernel: upper,
			Example: Example{`char.IsUpper("aÉ", 1)`, `true`}},
		{Signature: "static bool Char.IsLower(char c)", Kernel: lower,
			Example: Example{`char.IsLower('É')`, `false`}},
		{Signature: "static bool Char.IsLower(string s, int index)", Throws: true, Kernel: lower,
			Example: Example{`char.IsLower("aÉ", 1)`, `false`}},
		{Signature: "static bool Char.IsWhiteSpace(char c)", Kernel: space,
			Example: Example{`char.IsWhiteSpace('\t')`, `true`}},
		{Signature: "static bool Char.IsWhiteSpace(string s, int index)", Throws: true, Kernel: space,
			Example: Example{`char.IsWhiteSpace("a\t", 1)`, `true`}},
		{Signature: "static bool Char.IsSeparator(char c)", Kernel: separator,
			Example: Example{`char.IsSeparator(' ')`, `true`}},
		{Signature: "static bool Char.IsSeparator(string s, int index)", Throws: true, Kernel: separator,
			Example: Example{`char.IsSeparator("a ", 1)`, `true`}},
		{Signature: "static bool Char.IsPunctuation(char c)", Kernel: punctuation,
			Example: Example{`char.IsPunctuation('-')`, `true`}},
		{Signature: "static bool Char.IsPunctuation(string s, int index)", Throws: true, Kernel: punctuation,
			Example: Example{`char.IsPunctuation("a-", 1)`, `true`}},
		{Signature: "static bool Char.IsSymbol(char c)", Kernel: symbol,
			Example: Example{`char.IsSymbol('$')`, `true`}},
		{Signature: "static bool Char.IsSymbol(string s, int index)", Throws: true, Kernel: symbol,
			Example: Example{`char.IsSymbol("a$", 1)`, `true`}},
		{Signature: "static bool Char.IsControl(char c)", Kernel: control,
			Example: Example{`char.IsControl('\n')`, `true`}},
		{Signature: "static bool Char.IsControl(string s, int index)", Throws: true, Kernel: control,
			Example: Example{`char.IsControl("a\n", 1)`, `true`}},
		{Signature: "static bool Char.IsSurrogate(char c)", Kernel: surrogate,
			Example: Example{`char.IsSurrogate('\uD83D')`, `true`}},
		{Signature: "static bool Char.IsSurrogate(string s, int index)", Throws: true, Kernel: surrogate,
			Example: Example{`char.IsSurrogate("a\uD83D", 1)`, `true`}},
		{Signature: "static bool Char.IsHighSurrogate(char c)", Kernel: high,
			Example: Example{`char.IsHighSurrogate('\uD83D')`, `true`}},
		{Signature: "static bool Char.IsHighSurrogate(string s, int index)", Throws: true, Kernel: high,
			Example: Example{`char.IsHighSurrogate("a\uD83D", 1)`, `true`}},
		{Signature: "static bool Char.IsLowSurrogate(char c)", Kernel: low,
			Example: Example{`char.IsLowSurrogate('\uD83D')`, `false`}},
		{Signature: "static bool Char.IsLowSurrogate(string s, int index)", Throws: true, Kernel: low,
			Example: Example{`char.IsLowSurrogate("a\uD83D", 1)`, `false`}},
	}
}

// A TextInfo is its value.Culture.
func textInfoEntries() []Entry {
	return []Entry{
		{Signature: "string TextInfo.ToTitleCase(string str)", Throws: true, Kernel: text2(appendTitleCase),
			Example: Example{`CultureInfo.InvariantCulture.TextInfo.ToTitleCase("war and peace in the USA")`, `"War And Peace In The USA"`}},
		{Signature: "string TextInfo.ToLower(string str)", Throws: true, Kernel: textInfoCase(text.Lower),
			Example: Example{`CultureInfo.InvariantCulture.TextInfo.ToLower("Ab")`, `"ab"`}},
		{Signature: "string TextInfo.ToUpper(string str)", Throws: true, Kernel: textInfoCase(text.Upper),
			Example: Example{`CultureInfo.InvariantCulture.TextInfo.ToUpper("Ab")`, `"AB"`}},
		{Signature: "char TextInfo.ToLower(char c)", Kernel: textInfoCharCase(text.Lower),
			Example: Example{`CultureInfo.InvariantCulture.TextInfo.ToLower('A')`, `'a'`}},
		{Signature: "char TextInfo.ToUpper(char c)", Kernel: textInfoCharCase(text.Upper),
			Example: Example{`CultureInfo.InvariantCulture.TextInfo.ToUpper('a')`, `'A'`}},
		{Signature: "string TextInfo.ListSeparator", Kernel: constant(","),
			Example: Example{`CultureInfo.InvariantCulture.TextInfo.ListSeparator`, `","`}},
		{Signature: "string TextInfo.CultureName", Kernel: map1(value.Culture.Name),
			Example: Example{`new CultureInfo("en-US").TextInfo.CultureName`, `"en-US"`}},
	}
}

func charUnicodeInfoEntries() []Entry {
	return []Entry{
		{Signature: "static UnicodeCategory CharUnicodeInfo.GetUnicodeCategory(char ch)", Kernel: ofChar(text.CategoryOf),
			Example: Example{`CharUnicodeInfo.GetUnicodeCategory('\u0301').ToString()`, `"NonSpacingMark"`}},
		{Signature: "static double CharUnicodeInfo.GetNumericValue(char ch)", Kernel: ofChar(text.NumericValue),
			Example: Example{`CharUnicodeInfo.GetNumericValue('Ⅻ')`, `12.0`}},
	}
}

// ofChar makes the kernel of a member that takes a char, or a string and an index.
func ofChar[R any](f func(uint16) R) Prepare {
	return func(site *Site) Kernel {
		if len(site.Args) == 1 {
			return map1(f)(site)
		}
		return try2(func(s string, index int32) (R, error) {
			unit, err := charAt(s, index)
			return f(unit), err
		})(site)
	}
}

func charAt(s string, index int32) (uint16, error) {
	unit, ok := wtf8.At(s, int(index))
	if !ok {
		return 0, indexOutside("ArgumentOutOfRangeException", s, int(index))
	}
	return unit, nil
}

func charCase(casing text.Casing) Prepare {
	return map1(func(c uint16) uint16 { return uint16(casing.Rune(rune(c))) })
}

func charCaseInCulture(casing text.Casing) Prepare {
	return map2(func(c uint16, culture value.Culture) uint16 { return uint16(inCulture(casing, culture).Rune(rune(c))) })
}

func textInfoCharCase(casing text.Casing) Prepare {
	return map2(func(culture value.Culture, c uint16) uint16 { return uint16(inCulture(casing, culture).Rune(rune(c))) })
}

func textInfoCase(casing text.Casing) Prepare {
	return text2(func(dst []byte, culture value.Culture, s string) ([]byte, error) {
		return inCulture(casing, culture).Append(dst, s), nil
	})
}

func appendTitleCase(dst []byte, culture value.Culture, s string) ([]byte, error) {
	return append(dst, text.AppendTitle(dst[len(dst):], s, culture == value.Invariant)...), nil
}

func isHighSurrogate(c uint16) bool         { return c&0xFC00 == 0xD800 }
func isLowSurrogate(c uint16) bool          { return c&0xFC00 == 0xDC00 }
func isSurrogatePair(high, low uint16) bool { return isHighSurrogate(high) && isLowSurrogate(low) }

// ofCategory is ofChar for a question about a category, for which a pair in a string is one character.
func ofCategory[R any](f func(uint16) R) Prepare {
	return func(site *Site) Kernel {
		if len(site.Args) == 1 {
			return map1(f)(site)
		}
		return try2(func(s string, index int32) (R, error) {
			unit, err := charAt(s, index)
			if isHighSurrogate(unit) {
				if r, err := codePointAt(s, index); err == nil {
					unit = text.OfSameCategory(r)
				}
			}
			return f(unit), err
		})(site)
	}
}

func hasPairAt(s string, index int32) (bool, error) {
	high, err := charAt(s, index)
	low, _ := wtf8.At(s, int(index)+1)
	return isSurrogatePair(high, low), err
}

func codePointOfPair(high, low uint16) (int32, error) {
	return decodePair("ArgumentOutOfRangeException", high, low)
}

func decodePair(class string, high, low uint16) (int32, error) {
	if !isSurrogatePair(high, low) {
		return 0, throw(class, "test with char.IsSurrogatePair first", "U+%04X and U+%04X are not a surrogate pair", high, low)
	}
	return utf16.DecodeRune(rune(high), rune(low)), nil
}

func codePointAt(s string, index int32) (int32, error) {
	first, err := charAt(s, index)
	if !utf16.IsSurrogate(rune(first)) {
		return int32(first), err
	}
	second, _ := wtf8.At(s, int(index)+1)
	return decodePair("ArgumentException", first, second)
}

func appendCodePoint(dst []byte, code int32) ([]byte, error) {
	if !utf8.ValidRune(code) {
		return nil, throw("ArgumentOutOfRangeException", "use 0 to 0x10FFFF, but not 0xD800 to 0xDFFF", "%d is not a code point", code)
	}
	return utf8.AppendRune(dst, code), nil
}

func appendChar(dst []byte, c uint16) ([]byte, error) { return appendRepeated(dst, c, 1) }

func onlyChar(s string) (c uint16, ok bool) {
	if wtf8.Len(s) != 1 {
		return 0, false
	}
	return wtf8.At(s, 0)
}

func parseChar(s string) (uint16, error) {
	c, ok := onlyChar(s)
	if !ok {
		return 0, throw("FormatException", "take its first character with [0]", "%s is not one character long", diag.Quote(s))
	}
	return c, nil
}

func tryParseChar(c *call) error {
	s, ok, chars := read[nullable[string]](c, 0), results[bool](c), outputs[uint16](c, 1)
	for _, row := range c.rows {
		chars[row], ok[row] = onlyChar(s[row].Value)
	}
	return nil
}
