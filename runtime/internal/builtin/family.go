package builtin

import "strings"

// total returns the entry of a member that cannot fail.
func total(signature string, kernel Prepare, code, result string) Entry {
	return Entry{Signature: signature, Kernel: kernel, Example: Example{code, result}}
}

// partial returns the entry of a member that fails for some arguments.
func partial(signature string, kernel Prepare, code, result string) Entry {
	return Entry{Signature: signature, Throws: true, Kernel: kernel, Example: Example{code, result}}
}

// expand makes entries that are written once for a family of types those of
// one type, by replacing each old text with the new one that follows it.
func expand(entries []Entry, oldNew ...string) []Entry {
	for i := range entries {
		e := &entries[i]
		for n := 0; n < len(oldNew); n += 2 {
			for _, s := range [...]*string{&e.Signature, &e.Example.Code, &e.Example.Result} {
				*s = strings.ReplaceAll(*s, oldNew[n], oldNew[n+1])
			}
		}
	}
	return entries
}

// ordering returns CompareTo and Equals, with examples in which a is less than b by one.
// The first entry is CompareTo(object).
func ordering[T any](owner, keyword, equalsParameter string, compare func(T, T) int, a, b string) []Entry {
	return expand([]Entry{
		compareToObject("$T", "$a"),
		total("int $T.CompareTo($t value)", map2(func(a, b T) int32 { return int32(compare(a, b)) }), "$a.CompareTo($b)", "-1"),
		total("bool $T.Equals($t "+equalsParameter+")", map2(func(a, b T) bool { return compare(a, b) == 0 }), "$a.Equals($b)", "false"),
	}, "$T", owner, "$t", keyword, "$a", a, "$b", b)
}

// staticOrdering returns the static Compare and Equals, whose parameters have the given names.
func staticOrdering[T any](owner, keyword, first, second string, compare func(T, T) int, a, b string) []Entry {
	return expand([]Entry{
		total("static int $T.Compare($p)", map2(func(a, b T) int32 { return int32(compare(a, b)) }), "$t.Compare($a, $b)", "-1"),
		total("static bool $T.Equals($p)", map2(func(a, b T) bool { return compare(a, b) == 0 }), "$t.Equals($a, $b)", "false"),
	}, "$p", "$t "+first+", $t "+second, "$T", owner, "$t", keyword, "$a", a, "$b", b)
}

// identity is the kernel of a member that returns its first argument.
func identity[T any]() Prepare { return map1(func(v T) T { return v }) }

func argumentOutOfRange(format string, args ...any) error {
	return throw("ArgumentOutOfRangeException", "filter such rows out first, or guard the call with ?:", format, args...)
}
