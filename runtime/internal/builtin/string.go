package builtin

import (
	"cmp"
	"encoding/binary"
	"errors"
	"slices"
	"strings"
	"unicode/utf8"
	"unsafe"

	"github.com/usql/usql/lang/diag"
	"github.com/usql/usql/lang/types"
	"github.com/usql/usql/lang/value/text"
	"github.com/usql/usql/lang/value/wtf8"
	"github.com/usql/usql/runtime/vector"
)

func stringEntries() []Entry {
	return slices.Concat(stringUnitEntries(), stringEditEntries(), stringSearchEntries(),
		stringCompareEntries(), stringSplitEntries(), stringJoinEntries())
}

// stringUnitEntries are the members that make a string of chars or take it apart.
func stringUnitEntries() []Entry {
	return []Entry{
		{Signature: "new String(char c, int count)", Throws: true, Kernel: text2(appendRepeated),
			Example: Example{`new string('*', 3)`, `"***"`}},
		{Signature: "new String(char[] value)", Throws: true, Kernel: kernel(stringOfChars),
			Example: Example{`new string(new[] { 'o', 'k' })`, `"ok"`}},
		{Signature: "new String(char[] value, int startIndex, int length)", Throws: true, Kernel: kernel(stringOfChars),
			Example: Example{`new string(new[] { 'a', 'b', 'c' }, 1, 2)`, `"bc"`}},
		{Signature: "static string String.Empty", Kernel: constant(""),
			Example: Example{`String.Empty`, `""`}},
		{Signature: "int String.Length", Kernel: kernel(stringLength),
			Example: Example{`"a😀".Length`, `3`}},
		{Signature: "char String.this[int index]", Throws: true, Kernel: kernel(stringChar),
			Example: Example{`"naïve"[2]`, `'ï'`}},
		{Signature: "string String.Substring(int startIndex)", Throws: true, Kernel: kernel(substring),
			Example: Example{`"Seattle".Substring(3)`, `"ttle"`}},
		{Signature: "string String.Substring(int startIndex, int length)", Throws: true, Kernel: kernel(substring),
			Example: Example{`"Zürich".Substring(1, 3)`, `"üri"`}},
		changing("void String.CopyTo(int sourceIndex, char[] destination, int destinationIndex, int count)", kernel(func(c *call) error {
			s, start, count := read[string](c, 0), read[int32](c, 1), read[int32](c, 4)
			return fillArray(c, 2, 3, func(row int32) ([]uint16, error) {
				part, err := cutString(s[row], c.args[0].ASCII, start, count, row)
				return wtf8.AppendUnits[uint16](nil, part), err
			})
		}), `var a = "xyz".ToCharArray(); "abc".CopyTo(1, a, 0, 2);`, "a", "b,c,z"),
		total("object String.Clone()", kernel(func(c *call) error {
			boxes := slab[Object](c)
			return eachResult(c, func(row int32) (*Object, error) {
				boxes[row] = Object{Vector: c.args[0], Row: row}
				return &boxes[row], nil
			})
		}), `(string)"abc".Clone()`, `"abc"`),
		{Signature: "char[] String.ToCharArray()", Kernel: kernel(toCharArray),
			Example: Example{`"abc".ToCharArray()[1]`, `'b'`}},
		{Signature: "char[] String.ToCharArray(int startIndex, int length)", Throws: true, Kernel: kernel(toCharArray),
			Example: Example{`"abc".ToCharArray(1, 2)[1]`, `'c'`}},
		{Signature: "static bool String.IsNullOrEmpty(string value)", Kernel: kernel(isNullOrEmpty),
			Example: Example{`String.IsNullOrEmpty("")`, `true`}},
		{Signature: "static bool String.IsNullOrWhiteSpace(string value)", Kernel: map1(isNullOrWhiteSpace),
			Example: Example{`String.IsNullOrWhiteSpace(" \t")`, `true`}},
		{Signature: "string String.ToString()", Kernel: map1(sameString),
			Example: Example{`"a".ToString()`, `"a"`}},
		{Signature: "string String.ToString(IFormatProvider provider)", Kernel: map1(sameString),
			Example: Example{`"a".ToString(CultureInfo.InvariantCulture)`, `"a"`}},
		{Signature: "static string String.Copy(string str)", Throws: true, Kernel: map1(sameString),
			Example: Example{`String.Copy("a")`, `"a"`}},
		{Signature: "static string String.Intern(string str)", Throws: true, Kernel: map1(sameString),
			Example: Example{`String.Intern("a")`, `"a"`}},
		{Signature: "int String.GetHashCode()", Kernel: map1(hashString),
			Example: Example{`"a".GetHashCode()`, `372029373`}},
	}
}

// eachString is eachText for a function whose dst holds only its own row's
// text, as wtf8's joining of halves and the limit on a string's size need.
func eachString(c *call, f rowText) error {
	return eachText(c, func(dst []byte, row int32) ([]byte, error) {
		own, err := f(dst[len(dst):], row)
		if err != nil && errors.Is(err, text.ErrTooLong) {
			return nil, CheckText(row, text.MaxBytes+1, 0)
		}
		if len(dst) == 0 && len(own) > cap(dst) { // it has moved already, so it needs no second copy
			return own, err
		}
		if n := len(dst); len(own) > 0 && n < cap(dst) && &own[0] == &dst[:n+1][n] { // it is in place
			return dst[:n+len(own)], err
		}
		return append(dst, own...), err
	})
}

// argumentOfKind returns the position of the first argument of a kind, from a position on, or -1.
func argumentOfKind(c *call, kind types.Kind, from int) int {
	for i := from; i < len(c.Args); i++ {
		if c.Args[i].Kind == kind {
			return i
		}
	}
	return -1
}

// optional is an argument that only some overloads have.
type optional[T any] []T

// readOptional reads the first argument of a kind from a position on, if there is one.
func readOptional[T any](c *call, kind types.Kind, from int) optional[T] {
	if i := argumentOfKind(c, kind, from); i >= 0 {
		return read[T](c, i)
	}
	return nil
}

func (o optional[T]) or(row int32, otherwise T) T {
	if o == nil {
		return otherwise
	}
	return o[row]
}

// readRange reads the start and the count that may follow a position.
func readRange(c *call, from int) (start, count optional[int32]) {
	if i := argumentOfKind(c, types.KindInt, from); i >= 0 {
		return read[int32](c, i), readOptional[int32](c, types.KindInt, i+1)
	}
	return nil, nil
}

// bounds returns the range that a start and a count select of so many elements.
func bounds(length int, start, count optional[int32], row int32) (from, to int, err error) {
	from = int(start.or(row, 0))
	n := int(count.or(row, int32(length-from)))
	if from < 0 || n < 0 || from+n > length {
		return 0, 0, throw("ArgumentOutOfRangeException", "check Length first",
			"%d elements from index %d do not fit in a length of %d", n, from, length)
	}
	return from, from + n, nil
}

// subrange returns the part of an array that a start and a count select.
func subrange[S ~[]E, E any](items S, start, count optional[int32], row int32) (S, error) {
	from, to, err := bounds(len(items), start, count, row)
	return items[from:to], err
}

// cutString returns the part of s that a start and a count select.
func cutString(s string, ascii bool, start, count optional[int32], row int32) (part string, err error) {
	from, ok := int(start.or(row, 0)), false
	if count == nil {
		if ascii && uint(from) <= uint(len(s)) {
			return s[from:], nil
		}
		if part, ok = wtf8.SliceFrom(s, from); !ok {
			err = indexOutside("ArgumentOutOfRangeException", s, from)
		}
		return part, err
	}
	return sliceString(s, ascii, from, int(count[row]))
}

func sliceString(s string, ascii bool, from, count int) (string, error) {
	if ascii && from >= 0 && count >= 0 && from+count <= len(s) {
		return s[from : from+count], nil
	}
	if part, ok := wtf8.Slice(s, from, from+count); ok {
		return part, nil
	}
	return "", throw("ArgumentOutOfRangeException", "check Length first, or limit the count with Math.Min",
		"%d characters from index %d do not fit in %s, whose length is %d", count, from, diag.Quote(s), wtf8.Len(s))
}

func indexOutside(exception, s string, index int) error {
	fix := "check Length first"
	if index == -1 {
		fix = "IndexOf gives -1 when it finds nothing; test for that first"
	}
	return throw(exception, fix, "index %d is outside %s, whose length is %d", index, diag.Quote(s), wtf8.Len(s))
}

func negativeCount(name string, n int32) error {
	return throw("ArgumentOutOfRangeException", "limit it with Math.Max(0, ...)", "%s is %d, but cannot be negative", name, n)
}

func stringLength(c *call) error {
	s, out := c.args[0], results[int32](c)
	spans := s.Spans()
	if s.ASCII {
		for _, row := range c.rows {
			out[row] = int32(spans[row].Len)
		}
		return nil
	}
	for rows := c.rows; len(rows) > 0; {
		if rows = shortLengths(out, spans, s.Bytes, rows); len(rows) > 0 {
			out[rows[0]], rows = int32(wtf8.Len(spans[rows[0]].In(s.Bytes))), rows[1:]
		}
	}
	return nil
}

// shortLengths sets lengths up to the first row that must be counted, and returns the rest. With no call, its loop stays in registers.
func shortLengths(out []int32, spans []vector.Span, bytes []byte, rows []int32) []int32 {
	for i, row := range rows {
		span := spans[row]
		if !nearASCII(bytes, span) {
			return rows[i:]
		}
		out[row] = int32(span.Len)
	}
	return nil
}

// nearASCII is a quick test that a span is short, and that it and the bytes after it are ASCII.
func nearASCII(bytes []byte, span vector.Span) bool {
	if span.Len > 16 || int(span.Offset)+16 > len(bytes) {
		return false
	}
	near := (*[16]byte)(unsafe.Pointer(&bytes[span.Offset]))
	return (binary.LittleEndian.Uint64(near[:])|binary.LittleEndian.Uint64(near[8:]))&0x8080808080808080 == 0
}

func stringChar(c *call) error {
	s, index, out := c.args[0], read[int32](c, 1), results[uint16](c)
	spans := s.Spans()
	for _, row := range c.rows {
		if span := spans[row]; s.ASCII && uint32(index[row]) < span.Len {
			out[row] = uint16(s.Bytes[span.Offset+uint32(index[row])])
			continue
		}
		var ok bool
		if out[row], ok = wtf8.At(s.Str(row), int(index[row])); !ok {
			return fail(row, indexOutside("IndexOutOfRangeException", s.Str(row), int(index[row])))
		}
	}
	return nil
}

func substring(c *call) error {
	start, count := readRange(c, 1)
	if substringSpans(c, start, count) {
		return nil
	}
	s := read[string](c, 0)
	return eachResult(c, func(row int32) (string, error) { return cutString(s[row], false, start, count, row) })
}

// substringSpans narrows the spans, and reports whether every row was in range and cut no pair.
func substringSpans(c *call, start, count optional[int32]) bool {
	s, out := c.args[0], c.out.Spans()
	spans := s.Spans()
	for _, row := range c.rows {
		span, from := spans[row], uint32(start[row])
		n := uint32(count.or(row, int32(span.Len-from)))
		if from > span.Len || n > span.Len-from {
			return false
		}
		if !s.ASCII && !nearASCII(s.Bytes, vector.Span{Offset: span.Offset, Len: from + n}) {
			whole := span.In(s.Bytes)
			first, cutsFirst := wtf8.Offset(whole, int(from))
			if first < 0 || cutsFirst {
				return false
			}
			size, cutsLast := len(whole)-first, false
			if count != nil {
				size, cutsLast = wtf8.Offset(whole[first:], int(n))
			}
			if from, n = uint32(first), uint32(size); size < 0 || cutsLast {
				return false
			}
		}
		out[row] = vector.Span{Offset: span.Offset + from, Len: n}
	}
	c.out.ShareBytes(s.Bytes)
	c.out.ASCII = s.ASCII
	return true
}

func toCharArray(c *call) error {
	s, units := read[string](c, 0), state[[]uint16](c)
	start, count := readRange(c, 1)
	*units = (*units)[:0]
	return eachResult(c, func(row int32) (list[uint16], error) {
		part, err := cutString(s[row], c.args[0].ASCII, start, count, row)
		first := len(*units)
		*units = wtf8.AppendUnits(*units, part)
		return (*units)[first:], cmp.Or(err, CheckCount(row, len(*units)))
	})
}

func stringOfChars(c *call) error { return eachString(c, readCharsText(c, 0)) }

// appendRepeated appends a char count times. It joins no halves.
func appendRepeated(dst []byte, unit uint16, count int32) ([]byte, error) {
	var buffer [utf8.UTFMax]byte
	char := wtf8.AppendUnit(buffer[:0], unit)
	switch {
	case count < 0:
		return nil, negativeCount("count", count)
	case int(count)*len(char) > text.MaxBytes:
		return nil, CheckText(0, int(count)*len(char), 0)
	}
	start, size := len(dst), int(count)*len(char)
	dst = slices.Grow(dst, size)[:start+size]
	for done := copy(dst[start:], char); done < size; {
		done += copy(dst[start+done:], dst[start:start+done])
	}
	return dst, nil
}

func isNullOrEmpty(c *call) error {
	s, out := c.args[0], results[bool](c)
	spans := s.Spans()
	for _, row := range c.rows {
		out[row] = s.IsNull(row) || spans[row].Len == 0
	}
	return nil
}

func isNullOrWhiteSpace(s nullable[string]) bool { return strings.TrimSpace(s.Value) == "" }

func sameString(s string) string { return s }

// hashString gives the 64-bit Framework's hash code, which scripts bucket rows
// by: two running hashes of alternate units, up to the first NUL.
func hashString(s string) int32 {
	var buffer [64]uint16
	hashes := [2]int32{5381, 5381}
	for i, unit := range wtf8.AppendUnits(buffer[:0], s) {
		if unit == 0 {
			break
		}
		hashes[i&1] = hashes[i&1]*33 ^ int32(unit)
	}
	return hashes[0] + hashes[1]*1566083941
}
