package builtin

import (
	"bytes"
	"cmp"
	"errors"
	"math"
	"slices"

	"github.com/usql/usql/lang/types"
	"github.com/usql/usql/lang/value/text"
	"github.com/usql/usql/lang/value/wtf8"
)

func stringBuilderEntries() []Entry {
	entries := []Entry{
		{Signature: "new StringBuilder()", Kernel: kernel(newBuilder),
			Example: Example{`new StringBuilder().Length`, `0`}},
		{Signature: "new StringBuilder(int capacity)", Throws: true, Kernel: kernel(newBuilder),
			Example: Example{`new StringBuilder(10).Length`, `0`}},
		{Signature: "new StringBuilder(string value)", Kernel: kernel(newBuilder),
			Example: Example{`new StringBuilder("a").ToString()`, `"a"`}},
		{Signature: "new StringBuilder(string value, int capacity)", Throws: true, Kernel: kernel(newBuilder),
			Example: Example{`new StringBuilder("a", 10).ToString()`, `"a"`}},
		partial("new StringBuilder(string value, int startIndex, int length, int capacity)", kernel(newBuilderOfPart), `new StringBuilder("abc", 1, 2, 8).ToString()`, `"bc"`),
		total("int StringBuilder.Capacity", map1(func(b *builder) int32 { return int32(b.capacity) }), `new StringBuilder().Append('a', 17).Capacity`, "32"),
		changing("int StringBuilder.Capacity set", try2((*builder).setCapacity), "var b = new StringBuilder(); b.Capacity = 5;", "b.Capacity", "5"),
		partial("int StringBuilder.EnsureCapacity(int capacity)", try2((*builder).ensureCapacity), "new StringBuilder().EnsureCapacity(40)", "40"),
		total("int StringBuilder.MaxCapacity", constant(int32(math.MaxInt32)), "new StringBuilder().MaxCapacity", "int.MaxValue"),
		changing("void StringBuilder.CopyTo(int sourceIndex, char[] destination, int destinationIndex, int count)", kernel(func(c *call) error {
			builders, start, count := read[*builder](c, 0), read[int32](c, 1), read[int32](c, 4)
			return fillArray(c, 2, 3, func(row int32) ([]uint16, error) { return subrange(builders[row].units, start, count, row) })
		}), `var a = "xyz".ToCharArray(); new StringBuilder("abc").CopyTo(1, a, 0, 2);`, "a", "b,c,z"),
		{Signature: "int StringBuilder.Length", Kernel: map1(func(b *builder) int32 { return int32(len(b.units)) }),
			Example: Example{`new StringBuilder("a😀").Length`, `3`}},
		{Signature: "int StringBuilder.Length set", Throws: true, Kernel: editBuilder(resizeBuilder),
			Example: Example{`new StringBuilder("abc") { Length = 2 }.ToString()`, `"ab"`}},
		{Signature: "char StringBuilder.this[int index]", Throws: true, Kernel: try2((*builder).at),
			Example: Example{`new StringBuilder("abc")[1]`, `'b'`}},
		{Signature: "char StringBuilder.this[int index] set", Throws: true, Kernel: try3((*builder).set),
			Example: Example{`((Func<StringBuilder, string>)(b => { b[0] = 'x'; return b.ToString(); }))(new StringBuilder("ab"))`, `"xb"`}},
		{Signature: "StringBuilder StringBuilder.Append(string value)", Throws: true, Kernel: appendToBuilder(readValueText),
			Example: Example{`new StringBuilder("a").Append("b").ToString()`, `"ab"`}},
		{Signature: "StringBuilder StringBuilder.Append(char value)", Throws: true, Kernel: appendToBuilder(readValueText),
			Example: Example{`new StringBuilder("a").Append('b').ToString()`, `"ab"`}},
		{Signature: "StringBuilder StringBuilder.Append(object value)", Throws: true, Kernel: appendToBuilder(readValueText),
			Example: Example{`new StringBuilder().Append(1).Append(true).ToString()`, `"1True"`}},
		{Signature: "StringBuilder StringBuilder.Append(char[] value)", Throws: true, Kernel: appendToBuilder(readCharsText),
			Example: Example{`new StringBuilder().Append(new[] { 'a', 'b' }).ToString()`, `"ab"`}},
		{Signature: "StringBuilder StringBuilder.Append(char[] value, int startIndex, int charCount)", Throws: true, Kernel: appendToBuilder(readCharsText),
			Example: Example{`new StringBuilder().Append(new[] { 'a', 'b' }, 1, 1).ToString()`, `"b"`}},
		{Signature: "StringBuilder StringBuilder.Append(char value, int repeatCount)", Throws: true, Kernel: appendToBuilder(readRepeatedText),
			Example: Example{`new StringBuilder().Append('-', 3).ToString()`, `"---"`}},
		{Signature: "StringBuilder StringBuilder.Append(string value, int startIndex, int count)", Throws: true, Kernel: appendToBuilder(readSubstringText),
			Example: Example{`new StringBuilder().Append("abc", 1, 2).ToString()`, `"bc"`}},
		{Signature: "StringBuilder StringBuilder.AppendLine()", Throws: true, Kernel: appendToBuilder(readLineText),
			Example: Example{`new StringBuilder("a").AppendLine().ToString()`, `"a\r\n"`}},
		{Signature: "StringBuilder StringBuilder.AppendLine(string value)", Throws: true, Kernel: appendToBuilder(readLineText),
			Example: Example{`new StringBuilder().AppendLine("a").ToString()`, `"a\r\n"`}},
		{Signature: "StringBuilder StringBuilder.AppendFormat(string format, params object[] args)", Throws: true, Kernel: appendToBuilder(readComposite),
			Example: Example{`new StringBuilder("#").AppendFormat("{0:D3}", 7).ToString()`, `"#007"`}},
		{Signature: "StringBuilder StringBuilder.AppendFormat(IFormatProvider provider, string format, params object[] args)", Throws: true, Kernel: appendToBuilder(readComposite),
			Example: Example{`new StringBuilder().AppendFormat(CultureInfo.InvariantCulture, "{0:N1}", 1234.5).ToString()`, `"1,234.5"`}},
		{Signature: "StringBuilder StringBuilder.Insert(int index, string value)", Throws: true, Kernel: insertInBuilder(readValueText),
			Example: Example{`new StringBuilder("ac").Insert(1, "b").ToString()`, `"abc"`}},
		{Signature: "StringBuilder StringBuilder.Insert(int index, object value)", Throws: true, Kernel: insertInBuilder(readValueText),
			Example: Example{`new StringBuilder("ac").Insert(1, 2).ToString()`, `"a2c"`}},
		{Signature: "StringBuilder StringBuilder.Insert(int index, char[] value)", Throws: true, Kernel: insertInBuilder(readCharsText),
			Example: Example{`new StringBuilder("c").Insert(0, new[] { 'a', 'b' }).ToString()`, `"abc"`}},
		{Signature: "StringBuilder StringBuilder.Insert(int index, char[] value, int startIndex, int charCount)", Throws: true, Kernel: insertInBuilder(readCharsText),
			Example: Example{`new StringBuilder("c").Insert(0, new[] { 'a', 'b' }, 1, 1).ToString()`, `"bc"`}},
		{Signature: "StringBuilder StringBuilder.Insert(int index, string value, int count)", Throws: true, Kernel: insertInBuilder(readRepeatedText),
			Example: Example{`new StringBuilder("c").Insert(0, "ab", 2).ToString()`, `"ababc"`}},
		{Signature: "StringBuilder StringBuilder.Remove(int startIndex, int length)", Throws: true, Kernel: editBuilder(removeFromBuilder),
			Example: Example{`new StringBuilder("abc").Remove(0, 2).ToString()`, `"c"`}},
		{Signature: "StringBuilder StringBuilder.Clear()", Kernel: editBuilder(removeFromBuilder),
			Example: Example{`new StringBuilder("abc").Clear().Length`, `0`}},
		{Signature: "StringBuilder StringBuilder.Replace(string oldValue, string newValue)", Throws: true, Kernel: editBuilder(replaceInBuilder),
			Example: Example{`new StringBuilder("banana").Replace("an", "o").ToString()`, `"booa"`}},
		{Signature: "StringBuilder StringBuilder.Replace(string oldValue, string newValue, int startIndex, int count)", Throws: true, Kernel: editBuilder(replaceInBuilder),
			Example: Example{`new StringBuilder("banana").Replace("an", "o", 2, 4).ToString()`, `"banoa"`}},
		{Signature: "StringBuilder StringBuilder.Replace(char oldChar, char newChar)", Kernel: editBuilder(replaceInBuilder),
			Example: Example{`new StringBuilder("banana").Replace('a', 'o').ToString()`, `"bonono"`}},
		{Signature: "StringBuilder StringBuilder.Replace(char oldChar, char newChar, int startIndex, int count)", Throws: true, Kernel: editBuilder(replaceInBuilder),
			Example: Example{`new StringBuilder("banana").Replace('a', 'o', 0, 2).ToString()`, `"bonana"`}},
		{Signature: "bool StringBuilder.Equals(StringBuilder sb)", Kernel: map2((*builder).equals),
			Example: Example{`new StringBuilder("a").Equals(new StringBuilder("a"))`, `true`}},
		{Signature: "string StringBuilder.ToString()", Kernel: kernel(builderText),
			Example: Example{`new StringBuilder("abc").ToString()`, `"abc"`}},
		{Signature: "string StringBuilder.ToString(int startIndex, int length)", Throws: true, Kernel: kernel(builderText),
			Example: Example{`new StringBuilder("abc").ToString(1, 1)`, `"b"`}},
	}
	return allImpure(entries)
}

// builder is a StringBuilder. It holds units, so that indexing is quick.
type builder struct {
	units    []uint16
	capacity int // only counted
}

const usualCapacity = 16

// Clone implements Mutable.
func (b *builder) Clone() any { return &builder{slices.Clone(b.units), b.capacity} }

func (b *builder) String() string { return wtf8.FromUnits(b.units) }

func (b *builder) equals(other nullable[*builder]) bool {
	return !other.Null && slices.Equal(b.units, other.Value.units)
}

func (b *builder) at(index int32) (uint16, error) {
	if uint(index) >= uint(len(b.units)) {
		return 0, indexOutside("IndexOutOfRangeException", b.String(), int(index))
	}
	return b.units[index], nil
}

func (b *builder) set(index int32, c uint16) (struct{}, error) {
	_, err := b.at(index)
	if err == nil {
		b.units[index] = c
	}
	return struct{}{}, err
}

// reserve makes room for n units in all, if the limits allow so many.
func (b *builder) reserve(row int32, n int) error {
	err := CheckText(row, n, 2*n)
	if err == nil {
		b.units = withRoom(b.units, n-len(b.units), maxBatchText/2)
	}
	return err
}

// splice replaces a range of units by the text s.
func (b *builder) splice(row int32, from, to int, s []byte) error {
	if len(b.units)+len(s) > cap(b.units) { // no text has more units than bytes
		if err := b.reserve(row, len(b.units)-(to-from)+wtf8.Len(wtf8.View(s))); err != nil {
			return err
		}
	}
	tail := slices.Clone(b.units[to:])
	b.units = append(wtf8.AppendUnits(b.units[:from], wtf8.View(s)), tail...)
	return nil
}

// newBuilder cuts a batch's builders, with room for a short text each, from two allocations.
func newBuilder(c *call) error {
	const room = 32
	texts, capacity := readOptional[nullable[string]](c, types.KindString, 0), readOptional[int32](c, types.KindInt, 0)
	builders, units := make([]builder, len(c.rows)), make([]uint16, room*len(c.rows))
	total := 0
	return eachResult(c, func(row int32) (*builder, error) {
		if capacity.or(row, 0) < 0 {
			return nil, negativeCount("capacity", capacity[row])
		}
		b := &builders[0]
		s := texts.or(row, nullable[string]{}).Value
		if b.units = units[:0:room]; len(s) > room {
			b.units = make([]uint16, 0, wtf8.Len(s))
		}
		b.units = wtf8.AppendUnits(b.units, s)
		total += 2 * len(b.units)
		b.capacity = max(len(b.units), cmp.Or(int(capacity.or(row, 0)), usualCapacity))
		builders, units = builders[1:], units[room:]
		return b, CheckText(row, 0, total)
	})
}

func newBuilderOfPart(c *call) error {
	texts, start, count, capacity := read[nullable[string]](c, 0), read[int32](c, 1), read[int32](c, 2), read[int32](c, 3)
	total := 0
	return eachResult(c, func(row int32) (*builder, error) {
		part, err := cutString(texts[row].Value, false, start, count, row)
		b := &builder{units: wtf8.AppendUnits[uint16](nil, part)}
		b.capacity = len(b.units)
		_, negative := b.ensureCapacity(cmp.Or(capacity[row], usualCapacity))
		total += 2 * len(b.units)
		return b, cmp.Or(err, negative, CheckText(row, 0, total))
	})
}

func (b *builder) setCapacity(capacity int32) (struct{}, error) {
	if int(capacity) < len(b.units) {
		return struct{}{}, argumentOutOfRange("the capacity %d is less than the length %d", capacity, len(b.units))
	}
	b.capacity = int(capacity)
	return struct{}{}, nil
}

func (b *builder) ensureCapacity(capacity int32) (int32, error) {
	if capacity < 0 {
		return 0, negativeCount("capacity", capacity)
	}
	b.capacity = max(b.capacity, int(capacity))
	return int32(b.capacity), nil
}

func builderText(c *call) error {
	builders := read[*builder](c, 0)
	start, count := readRange(c, 1)
	return eachString(c, func(dst []byte, row int32) ([]byte, error) {
		units, err := subrange(builders[row].units, start, count, row)
		return wtf8.AppendFromUnits(dst, units), err
	})
}

// builderEdit changes a row's builder.
type builderEdit func(b *builder, row int32) error

// editBuilder makes the kernel of a member that changes a builder and returns
// it, from a function that reads the other arguments.
func editBuilder(readEdit func(c *call) builderEdit) Prepare {
	return kernel(func(c *call) error {
		builders, edit, total := read[*builder](c, 0), readEdit(c), 0
		return eachResult(c, func(row int32) (*builder, error) {
			b := builders[row]
			err := edit(b, row)
			if len(b.units) > b.capacity { // .NET adds a block, of up to 8,000 chars unless more are needed
				b.capacity = max(len(b.units), b.capacity+min(b.capacity, 8000))
			}
			if total += 2 * len(b.units); errors.Is(err, text.ErrTooLong) {
				return nil, CheckText(row, text.MaxBytes+1, 0)
			}
			return b, cmp.Or(err, CheckText(row, len(b.units), total))
		})
	})
}

func appendToBuilder(readText func(c *call, from int) rowText) Prepare {
	return editBuilder(func(c *call) builderEdit {
		appendText, scratch := readText(c, 1), state[[]byte](c)
		return func(b *builder, row int32) (err error) {
			*scratch, err = appendText((*scratch)[:0], row)
			return cmp.Or(err, b.splice(row, len(b.units), len(b.units), *scratch))
		}
	})
}

func insertInBuilder(readText func(c *call, from int) rowText) Prepare {
	return editBuilder(func(c *call) builderEdit {
		index, appendText, scratch := read[int32](c, 1), readText(c, 2), state[[]byte](c)
		return func(b *builder, row int32) (err error) {
			at := int(index[row])
			if at < 0 || at > len(b.units) {
				return indexOutside("ArgumentOutOfRangeException", b.String(), at)
			}
			*scratch, err = appendText((*scratch)[:0], row)
			return cmp.Or(err, b.splice(row, at, at, *scratch))
		}
	})
}

func resizeBuilder(c *call) builderEdit {
	lengths := read[int32](c, 1)
	return func(b *builder, row int32) error {
		n := int(lengths[row])
		if n < 0 {
			return negativeCount("Length", lengths[row])
		} else if err := b.reserve(row, n); err != nil {
			return err
		}
		b.units = append(b.units, make([]uint16, max(0, n-len(b.units)))...)[:n]
		return nil
	}
}

func removeFromBuilder(c *call) builderEdit {
	start, count := readRange(c, 1)
	return func(b *builder, row int32) error {
		from, to, err := bounds(len(b.units), start, count, row)
		b.units = slices.Delete(b.units, from, to)
		return err
	}
}

func replaceInBuilder(c *call) builderEdit {
	start, count := readRange(c, 3)
	buffers := state[[4][]byte](c)
	return func(b *builder, row int32) error {
		from, to, err := bounds(len(b.units), start, count, row)
		if err == nil && c.args[1].IsNull(row) {
			return nullArgument("oldValue")
		}
		s := wtf8.AppendFromUnits(buffers[0][:0], b.units[from:to])
		old, replacement := appendValue(buffers[1][:0], c.args[1], row), appendValue(buffers[2][:0], c.args[2], row)
		if err != nil || len(old) == 0 {
			return cmp.Or(err, emptyOldValue())
		}
		replaced, err := text.AppendReplaced(buffers[3][:0], wtf8.View(s), wtf8.View(old), wtf8.View(replacement))
		*buffers = [4][]byte{s, old, replacement, replaced}
		return cmp.Or(err, b.splice(row, from, to, replaced))
	}
}

func readValueText(c *call, from int) rowText {
	return func(dst []byte, row int32) ([]byte, error) { return appendValue(dst, c.args[from], row), nil }
}

// readLineText ends a line as Windows does, where the scripts ran.
func readLineText(c *call, from int) rowText {
	return func(dst []byte, row int32) ([]byte, error) {
		if from < len(c.args) {
			dst = appendValue(dst, c.args[from], row)
		}
		return append(dst, "\r\n"...), nil
	}
}

func readCharsText(c *call, from int) rowText {
	chars := read[nullable[list[uint16]]](c, from)
	start, count := readRange(c, from+1)
	return func(dst []byte, row int32) ([]byte, error) {
		if c.args[from].IsNull(row) && start != nil && asksForText(start[row], count[row]) {
			return nil, nullArgument("value")
		}
		units, err := subrange(chars[row].Value, start, count, row)
		return wtf8.AppendFromUnits(dst, units), err
	}
}

// asksForText reports whether a range is well formed, and is not the one that even null has.
func asksForText(start, count int32) bool { return start >= 0 && count >= 0 && start|count != 0 }

func readSubstringText(c *call, from int) rowText {
	s := read[nullable[string]](c, from)
	start, count := readRange(c, from+1)
	return func(dst []byte, row int32) ([]byte, error) {
		if c.args[from].IsNull(row) && asksForText(start[row], count[row]) {
			return nil, nullArgument("value")
		}
		if count[row] == 0 && start[row] >= 0 {
			return dst, nil
		}
		part, err := cutString(s[row].Value, false, start, count, row)
		return append(dst, part...), err
	}
}

func readRepeatedText(c *call, from int) rowText {
	counts := read[int32](c, from+1)
	return func(dst []byte, row int32) ([]byte, error) {
		once := appendValue(dst, c.args[from], row)
		switch {
		case counts[row] < 0:
			return nil, negativeCount("count", counts[row])
		case int(counts[row])*len(once) > text.MaxBytes:
			return nil, text.ErrTooLong
		}
		return bytes.Repeat(once, int(counts[row])), nil
	}
}
