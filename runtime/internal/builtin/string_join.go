package builtin

import (
	"github.com/usql/usql/lang/diag"
	"github.com/usql/usql/lang/types"
	"github.com/usql/usql/lang/value"
	"github.com/usql/usql/lang/value/text"
	"github.com/usql/usql/lang/value/wtf8"
	"github.com/usql/usql/runtime/vector"
)

// stringJoinEntries are the members that make one string of several values.
func stringJoinEntries() []Entry {
	return []Entry{
		{Signature: "static string String.Concat(string str0, string str1)", Kernel: kernel(concatArguments),
			Example: Example{`String.Concat("a", "b")`, `"ab"`}},
		{Signature: "static string String.Concat(string str0, string str1, string str2)", Kernel: kernel(concatArguments),
			Example: Example{`String.Concat("a", null, "c")`, `"ac"`}},
		{Signature: "static string String.Concat(string str0, string str1, string str2, string str3)", Kernel: kernel(concatArguments),
			Example: Example{`String.Concat("a", "b", "c", "d")`, `"abcd"`}},
		{Signature: "static string String.Concat(params string[] values)", Throws: true, Kernel: kernel(joinElements),
			Example: Example{`String.Concat("a b".Split(' '))`, `"ab"`}},
		{Signature: "static string String.Concat(params object[] args)", Throws: true, Kernel: kernel(joinElements),
			Example: Example{`String.Concat("a", 1, true)`, `"a1True"`}},
		{Signature: "static string String.Concat(IEnumerable<string> values)", Throws: true, Kernel: kernel(joinElements),
			Example: Example{`String.Concat("a b".Split(' ').Reverse())`, `"ba"`}},
		{Signature: "static string String.Concat<T>(IEnumerable<T> values)", Throws: true, Kernel: kernel(joinElements),
			Example: Example{`String.Concat(new[] { 1, 2 })`, `"12"`}},
		{Signature: "static string String.Join(string separator, params string[] value)", Throws: true, Kernel: kernel(joinElements),
			Example: Example{`String.Join("-", "a", null, "c")`, `"a--c"`}},
		{Signature: "static string String.Join(string separator, params object[] values)", Throws: true, Kernel: kernel(joinElements),
			Example: Example{`String.Join(";", "a", 1, 2.50m)`, `"a;1;2.50"`}},
		{Signature: "static string String.Join(string separator, string[] value, int startIndex, int count)", Throws: true, Kernel: kernel(joinElements),
			Example: Example{`String.Join("-", "a b c".Split(' '), 1, 2)`, `"b-c"`}},
		{Signature: "static string String.Join(string separator, IEnumerable<string> values)", Throws: true, Kernel: kernel(joinElements),
			Example: Example{`String.Join("-", "a b c".Split(' ').Skip(1))`, `"b-c"`}},
		{Signature: "static string String.Join<T>(string separator, IEnumerable<T> values)", Throws: true, Kernel: kernel(joinElements),
			Example: Example{`String.Join(", ", new[] { 1, 2 })`, `"1, 2"`}},
		{Signature: "static string String.Format(string format, params object[] args)", Throws: true, Kernel: kernel(formatString),
			Example: Example{`String.Format("{1,-4}|{0:F2}", 2.5, "é")`, `"é   |2.50"`}},
		{Signature: "static string String.Format(IFormatProvider provider, string format, params object[] args)", Throws: true, Kernel: kernel(formatString),
			Example: Example{`String.Format(CultureInfo.InvariantCulture, "{0:d}", new DateTime(2021, 3, 4))`, `"03/04/2021"`}},
	}
}

// rowText appends some text for a row to dst, which holds only that row's.
type rowText func(dst []byte, row int32) ([]byte, error)

// appendJoined is appendValue that joins a pair that meets at the seam.
func appendJoined(dst []byte, v *vector.Vector, row int32) []byte {
	if v.Type.Kind == types.KindString && !v.IsNull(row) {
		return wtf8.Append(dst, v.Str(row))
	}
	seam := len(dst)
	return mendSeam(appendValue(dst, v, row), seam)
}

func mendSeam(s []byte, seam int) []byte {
	if wtf8.StartsWithLow(wtf8.View(s[seam:])) {
		return wtf8.Append(s[:seam], string(s[seam:]))
	}
	return s
}

func concatArguments(c *call) error {
	return eachString(c, func(dst []byte, row int32) ([]byte, error) {
		size := 0
		for _, arg := range c.args {
			size += leastSize(arg, row, 1)
		}
		if size > text.MaxBytes {
			return nil, text.ErrTooLong
		}
		for _, arg := range c.args {
			dst = appendJoined(dst, arg, row)
		}
		return dst, nil
	})
}

// joinElements is Join, and with one argument Concat.
func joinElements(c *call) error {
	var separators optional[nullable[string]]
	position := min(1, len(c.args)-1)
	if position == 1 {
		separators = read[nullable[string]](c, 0)
	}
	c.require(position)
	refuseLongRepeats(c, position, separators)
	c.collector(position).joins = true
	lists := c.list(position)
	starts, counts := readRange(c, 2)
	return eachString(c, func(dst []byte, row int32) ([]byte, error) {
		span, separator := lists.Spans()[row], separators.or(row, nullable[string]{}).Value
		if items := lists.Children[0]; starts == nil && items.Type == types.String && items.Nulls == nil {
			if joined, ok := joinPlainly(dst, items, within(items.Spans(), span), separator); ok {
				return joined, nil
			}
		}
		from, to, err := bounds(int(span.Len), starts, counts, row)
		size := leastSize(lists.Children[0], int32(span.Offset)+int32(from), to-from) + max(0, to-from-1)*len(separator)
		if size > text.MaxBytes {
			return nil, text.ErrTooLong
		}
		dst = withRoom(dst, size, text.MaxBytes)
		for i := from; i < to; i++ {
			if i > from {
				dst = wtf8.Append(dst, separator)
			}
			if dst = appendJoined(dst, lists.Children[0], int32(span.Offset)+int32(i)); len(dst) > text.MaxBytes {
				return nil, text.ErrTooLong
			}
		}
		return dst, err
	})
}

// joinPlainly sets dst to strings with a short separator, unless they are too long or halves of a pair might meet.
func joinPlainly(dst []byte, items *vector.Vector, spans []vector.Span, separator string) ([]byte, bool) {
	size := len(spans) * len(separator)
	for _, span := range spans {
		size += int(span.Len)
	}
	if len(spans) == 0 || size > vector.MaxBytes || len(separator) > vector.ShortText {
		return nil, false
	}
	var between [vector.ShortText]byte
	copy(between[:], separator)
	dst, end := sized(dst, size+vector.ShortText), 0
	for _, span := range spans {
		end = span.CopyTo(dst, end, items.Bytes)
		*(*[vector.ShortText]byte)(dst[end:]) = between
		end += len(separator)
	}
	dst = dst[:end-len(separator)]
	return dst, items.ASCII && wtf8.IsASCII(separator) || !wtf8.HasHalf(wtf8.View(dst))
}

// refuseLongRepeats stops at a row that joins an Enumerable.Repeat of too much text, before any is built.
func refuseLongRepeats(c *call, position int, separators optional[nullable[string]]) {
	v := c.args[position]
	if v.Layout() != vector.Boxed {
		return
	}
	for _, row := range c.rows {
		if q, ok := v.Objects[row].(*query); ok && q.generates {
			count, separator := int(vector.Values[int32](q.args[1])[row]), separators.or(row, nullable[string]{}).Value
			if err := CheckText(row, count*leastSize(q.args[0], row, 1)+(count-1)*len(separator), 0); err != nil {
				c.stop(row, err)
				return
			}
		}
	}
}

// leastSize returns the bytes of the strings, boxed or not, among n rows from first.
func leastSize(v *vector.Vector, first int32, n int) (size int) {
	if v.Type.Kind != types.KindString && v.Type != types.Object {
		return 0
	}
	for row := first; row < first+int32(n); row++ {
		if v.IsNull(row) {
			continue
		}
		if v.Type.Kind == types.KindString {
			size += len(v.Str(row))
		} else if o, ok := v.Objects[row].(*Object); ok {
			size += leastSize(o.Vector, o.Row, 1)
		}
	}
	return size
}

// compositeFormat is a parsed format, and how each item last wrote its argument.
type compositeFormat struct {
	source string
	items  []value.CompositeItem
	last   []itemFormat
}

type itemFormat struct {
	of      *types.Type
	culture value.Culture
	write   formatter
}

func compileComposite(args []any) (*compositeFormat, error) {
	source, ok := args[0].(string)
	if !ok {
		return nil, nullArgument("format")
	}
	items, err := value.ParseComposite(source)
	if err != nil {
		return nil, throw("FormatException", "", "%s is not a valid format: %v", diag.Quote(source), err)
	}
	return &compositeFormat{source, items, make([]itemFormat, len(items))}, nil
}

func formatString(c *call) error { return eachString(c, readComposite(c, 0)) }

// readComposite reads "[provider,] format, args" from a position on.
func readComposite(c *call, from int) rowText {
	last := len(c.args) - 1
	var cultures optional[nullable[value.Culture]]
	if last-from == 2 {
		cultures = read[nullable[value.Culture]](c, from)
	}
	formats, args := prepared(c, compileComposite, last-1), read[list[nullable[*Object]]](c, last)
	return func(dst []byte, row int32) (_ []byte, err error) {
		format, culture := formats[row], cultures.or(row, nullable[value.Culture]{}).Value
		for i := 0; i < len(format.items) && err == nil; i++ {
			dst, err = format.appendItem(dst, i, args[row], culture)
		}
		return dst, err
	}
}

func (f *compositeFormat) appendItem(dst []byte, i int, args []nullable[*Object], culture value.Culture) (_ []byte, err error) {
	item := &f.items[i]
	dst = wtf8.Append(dst, item.Literal)
	start := len(dst)
	switch {
	case item.Argument < 0:
		return dst, nil
	case start > text.MaxBytes:
		return nil, text.ErrTooLong
	case item.Argument >= len(args):
		return nil, throw("FormatException", "arguments are numbered from 0",
			"the format %s uses {%d}, but is given %d to format", diag.Quote(f.source), item.Argument, len(args))
	case !args[item.Argument].Null:
		arg, last := args[item.Argument].Value, &f.last[i]
		size := leastSize(arg.Vector, arg.Row, 1)
		if start+size > text.MaxBytes {
			return nil, text.ErrTooLong
		}
		dst = withRoom(dst, size, text.MaxBytes)
		if last.of != arg.Vector.Type || last.culture != culture {
			if last.write, err = compileFormat(arg.Type(), item.Format, culture); err != nil {
				if last.of = nil; isNonFinite(arg.Vector, arg.Row) {
					return align(appendValue(dst, arg.Vector, arg.Row), start, item.Width), nil
				}
				return nil, throw("FormatException", "", "%s is not a valid format: %v", diag.Quote(f.source), err)
			}
			last.of, last.culture = arg.Vector.Type, culture
		}
		dst = last.write(dst, arg.Vector, arg.Row)
	}
	return mendSeam(align(dst, start, item.Width), start), nil
}

// align pads s[start:] with spaces: on the left, or if width is negative on the right.
func align(s []byte, start, width int) []byte {
	if width == 0 {
		return s
	}
	end, missing := len(s), max(width, -width)-wtf8.Len(wtf8.View(s[start:]))
	for range missing {
		s = append(s, ' ')
	}
	if width > 0 && missing > 0 {
		copy(s[start+missing:], s[start:end])
		fill(s[start:start+missing], ' ')
	}
	return s
}
