package builtin

import (
	"math/bits"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"github.com/usql/usql/lang/types"
	"github.com/usql/usql/lang/value"
	"github.com/usql/usql/lang/value/text"
	"github.com/usql/usql/lang/value/wtf8"
	"github.com/usql/usql/runtime/vector"
)

// stringEditEntries are the members that return a changed string.
func stringEditEntries() []Entry {
	return []Entry{
		{Signature: "string String.ToLower()", Kernel: changeCase(text.Lower),
			Example: Example{`"ÉCLAIR".ToLower()`, `"éclair"`}},
		{Signature: "string String.ToUpper()", Kernel: changeCase(text.Upper),
			Example: Example{`"Straße".ToUpper()`, `"STRAßE"`}},
		{Signature: "string String.ToLowerInvariant()", Kernel: changeCase(text.LowerInvariant),
			Example: Example{`"Seattle".ToLowerInvariant()`, `"seattle"`}},
		{Signature: "string String.ToUpperInvariant()", Kernel: changeCase(text.UpperInvariant),
			Example: Example{`"Seattle".ToUpperInvariant()`, `"SEATTLE"`}},
		{Signature: "string String.ToLower(CultureInfo culture)", Throws: true, Kernel: text2(appendInCulture(text.Lower)),
			Example: Example{`"Ab".ToLower(CultureInfo.InvariantCulture)`, `"ab"`}},
		{Signature: "string String.ToUpper(CultureInfo culture)", Throws: true, Kernel: text2(appendInCulture(text.Upper)),
			Example: Example{`"Ab".ToUpper(CultureInfo.InvariantCulture)`, `"AB"`}},
		{Signature: "string String.Trim()", Kernel: map1(strings.TrimSpace),
			Example: Example{`" a b\t".Trim()`, `"a b"`}},
		{Signature: "string String.Trim(params char[] trimChars)", Kernel: trim((*text.CharSet).Trim),
			Example: Example{`"[a]".Trim('[', ']')`, `"a"`}},
		{Signature: "string String.TrimStart(params char[] trimChars)", Kernel: trim((*text.CharSet).TrimStart),
			Example: Example{`"0070".TrimStart('0')`, `"70"`}},
		{Signature: "string String.TrimEnd(params char[] trimChars)", Kernel: trim((*text.CharSet).TrimEnd),
			Example: Example{`" a ".TrimEnd()`, `" a"`}},
		{Signature: "string String.PadLeft(int totalWidth)", Throws: true, Kernel: pad(true),
			Example: Example{`"7".PadLeft(3)`, `"  7"`}},
		{Signature: "string String.PadLeft(int totalWidth, char paddingChar)", Throws: true, Kernel: pad(true),
			Example: Example{`"7".PadLeft(3, '0')`, `"007"`}},
		{Signature: "string String.PadRight(int totalWidth)", Throws: true, Kernel: pad(false),
			Example: Example{`"é".PadRight(3)`, `"é  "`}},
		{Signature: "string String.PadRight(int totalWidth, char paddingChar)", Throws: true, Kernel: pad(false),
			Example: Example{`"a".PadRight(3, '.')`, `"a.."`}},
		{Signature: "string String.Insert(int startIndex, string value)", Throws: true, Kernel: kernel(insertString),
			Example: Example{`"2021".Insert(2, "-")`, `"20-21"`}},
		{Signature: "string String.Remove(int startIndex)", Throws: true, Kernel: try2(removeEnd),
			Example: Example{`"Seattle".Remove(4)`, `"Seat"`}},
		{Signature: "string String.Remove(int startIndex, int count)", Throws: true, Kernel: kernel(removeRange),
			Example: Example{`"Seattle".Remove(1, 3)`, `"Stle"`}},
		{Signature: "string String.Replace(char oldChar, char newChar)", Kernel: kernel(replaceChar),
			Example: Example{`"a,b,c".Replace(',', ';')`, `"a;b;c"`}},
		{Signature: "string String.Replace(string oldValue, string newValue)", Throws: true, Kernel: kernel(replaceText),
			Example: Example{`"banana".Replace("an", "")`, `"ba"`}},
		{Signature: "string String.Normalize()", Kernel: kernel(normalize),
			Example: Example{`"e\u0301".Normalize()`, `"é"`}},
		{Signature: "string String.Normalize(NormalizationForm normalizationForm)", Throws: true, Kernel: kernel(normalize),
			Example: Example{`"é".Normalize(NormalizationForm.FormD)`, `"e\u0301"`}},
		{Signature: "bool String.IsNormalized()", Kernel: kernel(isNormalized),
			Example: Example{`"e\u0301".IsNormalized()`, `false`}},
		{Signature: "bool String.IsNormalized(NormalizationForm normalizationForm)", Throws: true, Kernel: kernel(isNormalized),
			Example: Example{`"²".IsNormalized(NormalizationForm.FormKC)`, `false`}},
	}
}

func changeCase(casing text.Casing) Prepare {
	return kernel(func(c *call) error {
		s := c.args[0]
		spans := s.Spans()
		if !s.ASCII {
			return eachText(c, func(dst []byte, row int32) ([]byte, error) {
				return casing.Append(dst, spans[row].In(s.Bytes)), nil
			})
		}
		err := StoreRows(c.out, s, c.rows)
		casing.MapASCII(c.out.Bytes)
		c.out.ASCII = true
		return err
	})
}

// inCulture returns text.Lower or text.Upper as a culture has it.
func inCulture(casing text.Casing, culture value.Culture) text.Casing {
	if culture == value.Invariant {
		return casing + text.LowerInvariant
	}
	return casing
}

func appendInCulture(casing text.Casing) func([]byte, string, value.Culture) ([]byte, error) {
	return func(dst []byte, s string, culture value.Culture) ([]byte, error) {
		return inCulture(casing, culture).Append(dst, s), nil
	}
}

// changes reports whether a row may have other values than the row before it
// in any argument from a position on. Kernels prepare those arguments only then.
func changes(c *call, from int) func(row int32) bool {
	constant := constantFrom(c, from)
	return func(row int32) bool { return !constant || row == c.rows[0] }
}

func constantFrom(c *call, from int) bool {
	return !slices.ContainsFunc(c.args[from:], func(v *vector.Vector) bool { return !v.Constant })
}

func trim(cut func(*text.CharSet, string) string) Prepare {
	return kernel(func(c *call) error {
		s, chars, out := read[string](c, 0), readOnce[nullable[list[uint16]]](c, 1, 1), results[string](c)
		set, changed := state[text.CharSet](c), changes(c, 1)
		for _, row := range c.rows {
			if changed(row) {
				set.ResetOrSpaces(chars[row].Value)
			}
			out[row] = cut(set, s[row])
		}
		return nil
	})
}

func pad(left bool) Prepare {
	return kernel(func(c *call) error {
		s, width, char := read[string](c, 0), read[int32](c, 1), readOptional[uint16](c, types.KindChar, 2)
		if len(c.rows) > 0 && constantFrom(c, 1) && c.args[0].ASCII && uint32(width[c.rows[0]]) <= widestPadding && char.or(c.rows[0], ' ') < utf8.RuneSelf {
			return padASCII(c, s, left, strings.Repeat(string(rune(char.or(c.rows[0], ' '))), int(width[c.rows[0]])))
		}
		return eachString(c, func(dst []byte, row int32) (_ []byte, err error) {
			if width[row] < 0 {
				return nil, negativeCount("totalWidth", width[row])
			}
			unit, missing := char.or(row, ' '), max(0, width[row]-int32(wtf8.Len(s[row])))
			size := len(s[row]) + int(missing)
			if size > text.MaxBytes {
				return nil, text.ErrTooLong
			}
			if dst = slices.Grow(dst, size); left {
				dst, err = appendRepeated(dst, unit, missing)
				return wtf8.Append(dst, s[row]), err
			}
			if dst = append(dst, s[row]...); missing == 0 {
				return dst, nil
			}
			return appendRepeated(wtf8.AppendUnit(dst, unit), unit, missing-1)
		})
	})
}

const widestPadding = 256

// padASCII fills strings out to the length of padding.
func padASCII(c *call, s []string, left bool, padding string) error {
	return eachText(c, func(dst []byte, row int32) ([]byte, error) {
		missing := padding[min(len(padding), len(s[row])):]
		if left {
			return append(append(dst, missing...), s[row]...), nil
		}
		return append(append(dst, s[row]...), missing...), nil
	})
}

// appendSpliced appends s with count units from an index on replaced.
func appendSpliced(dst []byte, s string, index, count int, replacement string) ([]byte, error) {
	head, ok := wtf8.Slice(s, 0, index)
	if !ok {
		return nil, indexOutside("ArgumentOutOfRangeException", s, index)
	}
	if _, err := sliceString(s, false, index, count); err != nil {
		return nil, err
	}
	tail, _ := wtf8.SliceFrom(s, index+count)
	return wtf8.Append(wtf8.Append(append(dst, head...), replacement), tail), nil
}

func insertString(c *call) error {
	s, index, inserted := read[string](c, 0), read[int32](c, 1), read[string](c, 2)
	return eachString(c, func(dst []byte, row int32) ([]byte, error) {
		return appendSpliced(dst, s[row], int(index[row]), 0, inserted[row])
	})
}

func removeRange(c *call) error {
	s, index, count := read[string](c, 0), read[int32](c, 1), read[int32](c, 2)
	return eachString(c, func(dst []byte, row int32) ([]byte, error) {
		return appendSpliced(dst, s[row], int(index[row]), int(count[row]), "")
	})
}

// removeEnd must have something to remove, as in the Framework.
func removeEnd(s string, index int32) (string, error) {
	head, ok := wtf8.Slice(s, 0, int(index))
	if !ok || head == s {
		return "", indexOutside("ArgumentOutOfRangeException", s, int(index))
	}
	return head, nil
}

func replaceChar(c *call) error {
	s, old, replacement := c.args[0], read[uint16](c, 1), read[uint16](c, 2)
	if first := c.rows[0]; c.args[1].Constant && c.args[2].Constant && old[first]|replacement[first] < utf8.RuneSelf {
		err := StoreRows(c.out, s, c.rows)
		replaceByte(c.out.Bytes, byte(old[first]), byte(replacement[first]))
		c.out.ASCII = s.ASCII
		return err
	}
	chars := state[[2][utf8.UTFMax]byte](c)
	return eachString(c, func(dst []byte, row int32) ([]byte, error) {
		from, to := wtf8.AppendUnit(chars[0][:0], old[row]), wtf8.AppendUnit(chars[1][:0], replacement[row])
		return text.AppendReplaced(dst, s.Str(row), wtf8.View(from), wtf8.View(to))
	})
}

func replaceByte(bytes []byte, old, replacement byte) {
	var set text.ByteSet
	for set.Add(old); len(bytes) > 0; bytes = bytes[min(64, len(bytes)):] {
		for found := set.Mask(wtf8.View(bytes)); found != 0; found &= found - 1 {
			bytes[bits.TrailingZeros64(found)] = replacement
		}
	}
}

func replaceText(c *call) error {
	s, old, replacement := read[string](c, 0), read[string](c, 1), read[nullable[string]](c, 2)
	if len(c.rows) > 0 && constantFrom(c, 1) && replaceShort(c, old[c.rows[0]], replacement[c.rows[0]].Value) {
		return nil
	}
	return eachString(c, func(dst []byte, row int32) ([]byte, error) {
		if old[row] == "" {
			return nil, emptyOldValue()
		}
		if size := len(s[row]); size > vector.MaxBytes { // measuring it first saves the garbage of growing
			if size += strings.Count(s[row], old[row]) * (len(replacement[row].Value) - len(old[row])); size > text.MaxBytes {
				return nil, text.ErrTooLong
			}
			dst = slices.Grow(dst, size)
		}
		return text.AppendReplaced(dst, s[row], old[row], replacement[row].Value)
	})
}

// replaceShort is Replace of one byte with a few, where pieces are too short to
// repay a search and a call of copy each. It reports whether that is the case.
func replaceShort(c *call, old, replacement string) bool {
	s := c.args[0]
	most := s.Weight(c.rows) * int64(max(1, len(replacement)))
	if len(old) != 1 || len(replacement) > vector.ShortText || !wtf8.IsASCII(replacement) || most > 8*vector.MaxBytes ||
		replacement == "" && !s.ASCII && slices.ContainsFunc(c.rows, func(row int32) bool { return wtf8.HasHalf(s.Str(row)) }) {
		return false
	}
	var set text.ByteSet
	var with [vector.ShortText]byte
	set.Add(old[0])
	copy(with[:], replacement)
	spans, out, dst, end := s.Spans(), c.out.Spans(), sized(c.out.Bytes, int(most)+vector.ShortText), 0
	for _, row := range c.rows {
		start, span, from := end, spans[row], spans[row].Offset
		for block := uint32(0); block < span.Len; block += 64 {
			for found := set.Mask(span.In(s.Bytes)[block:]); found != 0; found &= found - 1 {
				at := span.Offset + block + uint32(bits.TrailingZeros64(found))
				end = vector.Span{Offset: from, Len: at - from}.CopyTo(dst, end, s.Bytes)
				*(*[vector.ShortText]byte)(dst[end:]) = with
				from, end = at+1, end+len(replacement)
			}
		}
		end = vector.Span{Offset: from, Len: span.Offset + span.Len - from}.CopyTo(dst, end, s.Bytes)
		out[row] = vector.Span{Offset: uint32(start), Len: uint32(end - start)}
	}
	c.out.Bytes, c.out.ASCII = dst[:end], s.ASCII
	return true
}

func emptyOldValue() error {
	return throw("ArgumentException", "test for an empty string first", `Replace cannot replace ""`)
}

func undefinedEnum(name string, n int32) error {
	return throw("ArgumentException", "use one of its named values", "%d is not a %s", n, name)
}

func normalForm(forms optional[int32], row int32) (norm.Form, error) {
	switch forms.or(row, 1) {
	case 1:
		return norm.NFC, nil
	case 2:
		return norm.NFD, nil
	case 5:
		return norm.NFKC, nil
	case 6:
		return norm.NFKD, nil
	}
	return 0, undefinedEnum("NormalizationForm", forms[row])
}

func normalize(c *call) error {
	s, forms := read[string](c, 0), readOptional[int32](c, types.KindEnum, 1)
	return eachString(c, func(dst []byte, row int32) ([]byte, error) {
		form, err := normalForm(forms, row)
		return append(dst, text.Normalize(form, s[row])...), err
	})
}

func isNormalized(c *call) error {
	s, forms := read[string](c, 0), readOptional[int32](c, types.KindEnum, 1)
	return eachResult(c, func(row int32) (bool, error) {
		form, err := normalForm(forms, row)
		return text.Normalize(form, s[row]) == s[row], err
	})
}
