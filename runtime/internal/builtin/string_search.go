package builtin

import (
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/usql/usql/lang/types"
	"github.com/usql/usql/lang/value/text"
	"github.com/usql/usql/lang/value/wtf8"
	"github.com/usql/usql/runtime/vector"
)

// stringSearchEntries are the members that look for something in a string.
// Contains and the searches for chars are ordinal; the others go by the culture.
func stringSearchEntries() []Entry {
	startsWith := testString(strings.HasPrefix, (*text.Searcher).HasPrefix, text.CurrentCulture)
	endsWith := testString(strings.HasSuffix, (*text.Searcher).HasSuffix, text.CurrentCulture)
	contains := testString(func(s, needle string) bool { return text.Find(s, needle) >= 0 },
		func(s *text.Searcher, in string) bool { return s.Index(in) >= 0 }, text.Ordinal)
	return []Entry{
		{Signature: "bool String.Contains(string value)", Throws: true, Kernel: contains,
			Example: Example{`"banana".Contains("nan")`, `true`}},
		{Signature: "bool String.Contains(string value, StringComparison comparisonType)", Throws: true, Kernel: contains,
			Example: Example{`"Banana".Contains("BAN", StringComparison.OrdinalIgnoreCase)`, `true`}},
		{Signature: "bool String.Contains(char value)", Kernel: map2(containsChar),
			Example: Example{`"a,b".Contains(',')`, `true`}},
		{Signature: "bool String.StartsWith(string value)", Throws: true, Kernel: startsWith,
			Example: Example{`"/api/v2".StartsWith("/api/")`, `true`}},
		{Signature: "bool String.StartsWith(string value, StringComparison comparisonType)", Throws: true, Kernel: startsWith,
			Example: Example{`"Éclair".StartsWith("é", StringComparison.OrdinalIgnoreCase)`, `true`}},
		{Signature: "bool String.StartsWith(string value, bool ignoreCase, CultureInfo culture)", Throws: true, Kernel: startsWith,
			Example: Example{`"Error".StartsWith("err", true, null)`, `true`}},
		{Signature: "bool String.EndsWith(string value)", Throws: true, Kernel: endsWith,
			Example: Example{`"log.csv".EndsWith(".csv")`, `true`}},
		{Signature: "bool String.EndsWith(string value, StringComparison comparisonType)", Throws: true, Kernel: endsWith,
			Example: Example{`"log.CSV".EndsWith(".csv", StringComparison.Ordinal)`, `false`}},
		{Signature: "bool String.EndsWith(string value, bool ignoreCase, CultureInfo culture)", Throws: true, Kernel: endsWith,
			Example: Example{`"log.CSV".EndsWith(".csv", true, null)`, `true`}},
		{Signature: "int String.IndexOf(char value)", Kernel: kernel(indexOf),
			Example: Example{`"😀a".IndexOf('a')`, `2`}},
		{Signature: "int String.IndexOf(char value, int startIndex)", Throws: true, Kernel: kernel(indexOf),
			Example: Example{`"banana".IndexOf('a', 2)`, `3`}},
		{Signature: "int String.IndexOf(char value, int startIndex, int count)", Throws: true, Kernel: kernel(indexOf),
			Example: Example{`"banana".IndexOf('a', 2, 1)`, `-1`}},
		{Signature: "int String.IndexOf(string value)", Throws: true, Kernel: kernel(indexOf),
			Example: Example{`"Straße".IndexOf("ss")`, `4`}},
		{Signature: "int String.IndexOf(string value, int startIndex)", Throws: true, Kernel: kernel(indexOf),
			Example: Example{`"banana".IndexOf("an", 2)`, `3`}},
		{Signature: "int String.IndexOf(string value, int startIndex, int count)", Throws: true, Kernel: kernel(indexOf),
			Example: Example{`"banana".IndexOf("an", 2, 2)`, `-1`}},
		{Signature: "int String.IndexOf(string value, StringComparison comparisonType)", Throws: true, Kernel: kernel(indexOf),
			Example: Example{`"Straße".IndexOf("ss", StringComparison.Ordinal)`, `-1`}},
		{Signature: "int String.IndexOf(string value, int startIndex, StringComparison comparisonType)", Throws: true, Kernel: kernel(indexOf),
			Example: Example{`"banana".IndexOf("AN", 2, StringComparison.OrdinalIgnoreCase)`, `3`}},
		{Signature: "int String.IndexOf(string value, int startIndex, int count, StringComparison comparisonType)", Throws: true, Kernel: kernel(indexOf),
			Example: Example{`"banana".IndexOf("an", 2, 3, StringComparison.Ordinal)`, `3`}},
		{Signature: "int String.IndexOfAny(char[] anyOf)", Throws: true, Kernel: kernel(indexOf),
			Example: Example{`"a=1;b".IndexOfAny(new[] { ';', '=' })`, `1`}},
		{Signature: "int String.IndexOfAny(char[] anyOf, int startIndex)", Throws: true, Kernel: kernel(indexOf),
			Example: Example{`"a=1;b".IndexOfAny(new[] { ';', '=' }, 2)`, `3`}},
		{Signature: "int String.IndexOfAny(char[] anyOf, int startIndex, int count)", Throws: true, Kernel: kernel(indexOf),
			Example: Example{`"a=1;b".IndexOfAny(new[] { ';', '=' }, 2, 1)`, `-1`}},
		{Signature: "int String.LastIndexOf(char value)", Kernel: kernel(lastIndexOf),
			Example: Example{`"a/b/c".LastIndexOf('/')`, `3`}},
		{Signature: "int String.LastIndexOf(char value, int startIndex)", Throws: true, Kernel: kernel(lastIndexOf),
			Example: Example{`"a/b/c".LastIndexOf('/', 2)`, `1`}},
		{Signature: "int String.LastIndexOf(char value, int startIndex, int count)", Throws: true, Kernel: kernel(lastIndexOf),
			Example: Example{`"a/b/c".LastIndexOf('/', 2, 1)`, `-1`}},
		{Signature: "int String.LastIndexOf(string value)", Throws: true, Kernel: kernel(lastIndexOf),
			Example: Example{`"banana".LastIndexOf("an")`, `3`}},
		{Signature: "int String.LastIndexOf(string value, int startIndex)", Throws: true, Kernel: kernel(lastIndexOf),
			Example: Example{`"banana".LastIndexOf("an", 3)`, `1`}},
		{Signature: "int String.LastIndexOf(string value, int startIndex, int count)", Throws: true, Kernel: kernel(lastIndexOf),
			Example: Example{`"banana".LastIndexOf("an", 3, 2)`, `-1`}},
		{Signature: "int String.LastIndexOf(string value, StringComparison comparisonType)", Throws: true, Kernel: kernel(lastIndexOf),
			Example: Example{`"banana".LastIndexOf("AN", StringComparison.OrdinalIgnoreCase)`, `3`}},
		{Signature: "int String.LastIndexOf(string value, int startIndex, StringComparison comparisonType)", Throws: true, Kernel: kernel(lastIndexOf),
			Example: Example{`"banana".LastIndexOf("an", 3, StringComparison.Ordinal)`, `1`}},
		{Signature: "int String.LastIndexOf(string value, int startIndex, int count, StringComparison comparisonType)", Throws: true, Kernel: kernel(lastIndexOf),
			Example: Example{`"banana".LastIndexOf("an", 3, 3, StringComparison.Ordinal)`, `1`}},
		{Signature: "int String.LastIndexOfAny(char[] anyOf)", Throws: true, Kernel: kernel(lastIndexOf),
			Example: Example{`"a=1;b".LastIndexOfAny(new[] { ';', '=' })`, `3`}},
		{Signature: "int String.LastIndexOfAny(char[] anyOf, int startIndex)", Throws: true, Kernel: kernel(lastIndexOf),
			Example: Example{`"a=1;b".LastIndexOfAny(new[] { ';', '=' }, 2)`, `1`}},
		{Signature: "int String.LastIndexOfAny(char[] anyOf, int startIndex, int count)", Throws: true, Kernel: kernel(lastIndexOf),
			Example: Example{`"a=1;b".LastIndexOfAny(new[] { ';', '=' }, 2, 1)`, `-1`}},
	}
}

func containsChar(s string, unit uint16) bool {
	if unit < utf8.RuneSelf {
		return strings.IndexByte(s, byte(unit)) >= 0
	}
	var buffer [64]uint16
	return slices.Contains(wtf8.AppendUnits(buffer[:0], s), unit)
}

// testString makes the kernel of a search that says yes or no. It runs
// bytewise, which is quicker, wherever that means the same.
func testString(bytewise func(s, needle string) bool, test func(*text.Searcher, string) bool, usual text.Comparison) Prepare {
	return kernel(func(c *call) error {
		needle, how, out := read[string](c, 1), readComparison(c, usual), results[bool](c)
		searcher, changed := state[text.Searcher](c), changes(c, 1)
		spans, bytes, quick := c.args[0].Spans(), c.args[0].Bytes, false
		for _, row := range c.rows {
			if changed(row) {
				searcher.Reset(needle[row], how.at(row))
				quick = searcher.Bytewise(c.args[0].ASCII)
			}
			if quick {
				out[row] = bytewise(spans[row].In(bytes), needle[row])
			} else {
				out[row] = test(searcher, spans[row].In(bytes))
			}
		}
		return nil
	})
}

// finder finds a char, one of several or a string.
type finder interface {
	Index(s string) int
	LastIndex(s string) int
}

// readFinder returns a finder for argument 1, and the function that readies it for a row.
func readFinder(c *call) (finder, func(row int32)) {
	if c.Args[1].Kind == types.KindString {
		searcher, needle, how := state[text.Searcher](c), read[string](c, 1), readComparison(c, text.CurrentCulture)
		return searcher, func(row int32) { searcher.Reset(needle[row], how.at(row)) }
	}
	set := state[text.CharSet](c)
	if c.Args[1].Kind == types.KindChar {
		char := read[uint16](c, 1)
		return set, func(row int32) { set.Reset(char[row : row+1]) }
	}
	chars := readOnce[list[uint16]](c, 1, 1)
	return set, func(row int32) { set.Reset(chars[row]) }
}

// findBytewise is IndexOf or LastIndexOf of a constant in whole strings, and reports whether bytes could decide it.
func findBytewise(c *call, find func(s, needle string) int) bool {
	s, sought, first := c.args[0], c.args[1], c.rows[0]
	if !constantFrom(c, 1) || sought.IsNull(first) || argumentOfKind(c, types.KindInt, 2) >= 0 {
		return false
	}
	var needle string
	switch sought.Type.Kind {
	case types.KindChar:
		if unit := vector.Values[uint16](sought)[first]; unit < utf8.RuneSelf {
			needle = string(rune(unit))
		}
	case types.KindString:
		searcher, how := state[text.Searcher](c), readComparison(c, text.CurrentCulture)
		if searcher.Reset(sought.Str(first), how.at(first)); searcher.Bytewise(s.ASCII) {
			needle = sought.Str(first)
		}
	}
	if needle == "" {
		return false
	}
	out, spans := results[int32](c), s.Spans()
	for _, row := range c.rows {
		whole := spans[row].In(s.Bytes)
		at := find(whole, needle)
		if !s.ASCII {
			at = text.UnitIndex(whole, at)
		}
		out[row] = int32(at)
	}
	return true
}

func indexOf(c *call) error {
	if findBytewise(c, text.Find) {
		return nil
	}
	s, changed := read[string](c, 0), changes(c, 1)
	start, count := readRange(c, 2)
	checkRangeBeforeNull(c, func(row int32) error {
		_, err := cutString(s[row], false, start, count, row)
		return err
	})
	find, ready := readFinder(c)
	return eachResult(c, func(row int32) (int32, error) {
		if changed(row) {
			ready(row)
		}
		if start == nil {
			return int32(find.Index(s[row])), nil
		}
		part, err := cutString(s[row], c.args[0].ASCII, start, count, row)
		return indexInWhole(find.Index(part), start[row]), err
	})
}

// checkRangeBeforeNull is for the overloads (string, int, int), which alone
// complain of a bad range sooner than of a null.
func checkRangeBeforeNull(c *call, check func(row int32) error) {
	if len(c.Args) != 4 || c.Args[1].Kind != types.KindString || c.Args[3].Kind != types.KindInt {
		return
	}
	if _, row := beforeNull(c.args[1], c.rows); row >= 0 {
		if err := check(row); err != nil {
			c.stop(row, err)
		}
	}
}

func indexInWhole(index int, partStart int32) int32 {
	if index < 0 {
		return -1
	}
	return int32(index) + partStart
}

// lastIndexOf searches backward from startIndex, through count units. As in
// the Framework, "" is found at startIndex, and a search for a string may start
// at Length.
func lastIndexOf(c *call) error {
	if findBytewise(c, strings.LastIndex) {
		return nil
	}
	s, changed, forText := read[string](c, 0), changes(c, 1), c.Args[1].Kind == types.KindString
	starts, counts := readRange(c, 2)
	checkRangeBeforeNull(c, func(row int32) error {
		if counts[row] < 0 {
			return negativeCount("count", counts[row])
		}
		return nil
	})
	find, ready := readFinder(c)
	return eachResult(c, func(row int32) (int32, error) {
		if changed(row) {
			ready(row)
		}
		length := int32(wtf8.Len(s[row]))
		start := starts.or(row, length-1)
		count := counts.or(row, start+1)
		switch {
		case forText && counts != nil && len(c.args) == 4 && count < 0:
			return 0, negativeCount("count", count)
		case length == 0 && (!forText || start == 0 || start == -1):
			return int32(find.LastIndex("")), nil
		case forText && start == length:
			start, count = start-1, count-int32(Bit(count > 0))
		case start < 0 || start >= length:
			return 0, indexOutside("ArgumentOutOfRangeException", s[row], int(start))
		}
		part, err := sliceString(s[row], c.args[0].ASCII, int(start-count+1), int(count))
		return min(start, indexInWhole(find.LastIndex(part), start-count+1)), err
	})
}
