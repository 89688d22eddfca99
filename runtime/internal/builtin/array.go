package builtin

import (
	"cmp"

	"github.com/usql/usql/lang/types"
	"github.com/usql/usql/lang/value/text"
	"github.com/usql/usql/runtime/vector"
)

func arrayEntries() []Entry {
	const local = "var a = $n; "
	return samples(append(append(arrayRangeEntries(), expand(searchEntries(), "$i)", "startIndex)", "$i,", "startIndex,", "$owner.", "Array.", "$static ", "static ", "$of(", "<E>(E[] array, ", "$T", "E", "$many", "E[]", "$in.", "Array.", "$(", "($n, ")...),
		partial("new Array<T>(int length)", kernel(func(c *call) error { return blankArrays(c.out, read[int32](c, 0), c.rows) }), "new int[2][1]", "0"),
		total("int Array<T>.Length", eager(linq.count), "$n.Length", "4"),
		total("long Array<T>.LongLength", eager(linq.count), "$n.LongLength", "4L"),
		total("int Array<T>.Rank", constant(int32(1)), "$n.Rank", "1"),
		partial("int Array<T>.GetLength(int dimension)", bound(1, 0), "$n.GetLength(0)", "4"),
		partial("int Array<T>.GetLowerBound(int dimension)", bound(0, 0), "$n.GetLowerBound(0)", "0"),
		partial("int Array<T>.GetUpperBound(int dimension)", bound(1, -1), "$n.GetUpperBound(0)", "3"),
		partial("T Array<T>.this[int index]", arrayElement, "$n[2]", "4"),
		changing("void Array<T>.this[int index] set", eager(linq.setElement), local+"a[0] = 9;", "a", "9,1,4,1"),
		listing("T[] Array<T>.Clone()", eager(linq.convertAll), "(int[])$n.Clone()", "3,1,4,1"),
		changing("void Array<T>.CopyTo(T[] array, int index)", copying(copyRoles{target: 1, at: 2}), local+"new[] { 7, 8 }.CopyTo(a, 1);", "a", "3,7,8,1"),
		changing("static void Array.Copy<E>(E[] sourceArray, E[] destinationArray, int length)", copying(copyRoles{target: 1, length: 2}),
			local+"Array.Copy(new[] { 7, 8 }, a, 1);", "a", "7,1,4,1"),
		changing("static void Array.Copy<E>(E[] sourceArray, int sourceIndex, E[] destinationArray, int destinationIndex, int length)",
			copying(copyRoles{from: 1, target: 2, at: 3, length: 4}), local+"Array.Copy(a, 0, a, 1, 3);", "a", "3,3,1,4"),
		changing("static void Array.Clear<E>(E[] array, int index, int length)", eager(linq.clearElements), local+"Array.Clear(a, 1, 2);", "a", "3,0,0,1"),
		changing("static void Array.Reverse<E>(E[] array)", inPlace(linq.reversed), local+"Array.Reverse(a);", "a", "1,4,1,3"),
		changing("static void Array.Sort<E>(E[] array)", inPlace(linq.sorted), local+"Array.Sort(a);", "a", "1,1,3,4"),
		changing("static void Array.Sort<E>(E[] array, IComparer<E> comparer)", inPlace(linq.sorted),
			`var a = new[] { "a", "B" }; Array.Sort(a, StringComparer.Ordinal);`, "a", "B,a"),
		changing("static void Array.Sort<E>(E[] array, Comparison<E> comparison)", inPlace(linq.sorted), local+"Array.Sort(a, (x, y) => y - x);", "a", "4,3,1,1"),
		changing("static void Array.ForEach<E>(E[] array, Action<E> action)", eager(linq.forEach), "var sum = 0; Array.ForEach($n, n => { sum += n; });", "sum", "9"),
		partial("static int Array.BinarySearch<E>(E[] array, E value)", eager(linq.binarySearch), "Array.BinarySearch(new[] { 1, 3, 5 }, 4)", "-3"),
		listing("static R[] Array.ConvertAll<E,R>(E[] array, Func<E,R> converter)", gathering(linq.project), `Array.ConvertAll("1 2".Split(' '), s => int.Parse(s) * 2)`, "2,4"),
		listing("static E[] Array.Empty<E>()", gathering(linq.empty), "Array.Empty<int>()", ""),
	))
}

// searchEntries are the searches that Array has as static methods and List as its own.
func searchEntries() []Entry {
	return append(rangeSearchEntries(),
		partial("$static int $owner.IndexOf$of($T value)", eager(linq.indexOf), "$in.IndexOf$(1)", "1"),
		partial("$static int $owner.LastIndexOf$of($T value)", eager(linq.lastIndexOf), "$in.LastIndexOf$(1)", "3"),
		partial("$static int $owner.FindIndex$of(Predicate<$T> match)", eager(linq.indexOf), "$in.FindIndex$(n => n > 1)", "0"),
		partial("$static int $owner.FindLastIndex$of(Predicate<$T> match)", eager(linq.lastIndexOf), "$in.FindLastIndex$(n => n > 1)", "2"),
		partial("$static $T $owner.Find$of(Predicate<$T> match)", picking(pickFirst, true), "$in.Find$(n => n > 1)", "3"),
		partial("$static $T $owner.FindLast$of(Predicate<$T> match)", picking(pickLast, true), "$in.FindLast$(n => n > 1)", "4"),
		impure(listing("$static $many $owner.FindAll$of(Predicate<$T> match)", gathering(linq.where), "$in.FindAll$(n => n > 1)", "3,4")),
		partial("$static bool $owner.Exists$of(Predicate<$T> match)", eager(linq.any), "$in.Exists$(n => n > 3)", "true"),
		partial("$static bool $owner.TrueForAll$of(Predicate<$T> match)", eager(linq.all), "$in.TrueForAll$(n => n > 3)", "false"),
	)
}

// blankArrays sets rows of out to arrays of default values.
func blankArrays(out *vector.Vector, lengths, rows []int32) error {
	spans, size := out.Spans(), 0
	for _, row := range rows {
		if lengths[row] < 0 {
			return fail(row, throw("OverflowException", "test the length first", "an array cannot have the length %d", lengths[row]))
		}
		spans[row] = vector.Span{Offset: uint32(size), Len: uint32(lengths[row])}
		size += int(lengths[row])
		if err := CheckCount(row, size); err != nil {
			return err
		}
	}
	if out.Layout() == vector.Text {
		out.Bytes = append(out.Bytes, make([]byte, size)...)
	} else if elements := out.Children[0]; size > 0 {
		elements.SetConstant(size, defaultOf(elements.Type))
		elements.Constant = false
	}
	return nil
}

// bound gives scale times an array's length, plus offset.
func bound(scale, offset int32) Prepare {
	return kernel(func(c *call) error {
		spans, dimensions := c.args[0].Spans(), read[int32](c, 1)
		return eachResult(c, func(row int32) (int32, error) {
			if dimensions[row] != 0 {
				return 0, throw("IndexOutOfRangeException", "use 0", "the array has no dimension %d", dimensions[row])
			}
			return scale*int32(spans[row].Len) + offset, nil
		})
	})
}

func arrayElement(site *Site) Kernel {
	if site.Args[0] != types.Bytes {
		return picking(pickAt, false)(site)
	}
	return try2(func(bytes []byte, index int32) (byte, error) {
		if index < 0 || int(index) >= len(bytes) {
			return 0, badIndex(types.Bytes, index, len(bytes))
		}
		return bytes[index], nil
	})(site)
}

// setElements sets elements of arrays, by their place in the vector's child or bytes.
func (e *enumeration) setElements(arrays *vector.Vector, to []int32, values *vector.Vector, from []int32) error {
	if row := e.rows[0]; arrays.Layout() == vector.List {
		if err := e.captured.reserve(row, arrays.Children[0], values, from); err != nil {
			return err
		}
		Store(arrays.Children[0], to, values, from)
		return CheckSize(arrays.Children[0], row)
	}
	for i, place := range to {
		arrays.Bytes[place] = vector.Values[byte](values)[from[i]]
	}
	return nil
}

func (e *enumeration) setElement() error {
	spans, indexes := e.args[0].Spans(), vector.Values[int32](e.args[1])
	e.passed = sized(e.passed, len(e.rows))
	for i, row := range e.rows {
		if uint32(indexes[row]) >= spans[row].Len {
			return fail(row, badIndex(e.Args[0], indexes[row], int(spans[row].Len)))
		}
		e.passed[i] = int32(spans[row].Offset) + indexes[row]
	}
	return e.setElements(e.args[0], e.passed, e.args[2], e.rows)
}

// overwrite copies each row of lists into argument i, from the index that at gives.
func (e *enumeration) overwrite(i int, lists *vector.Vector, at func(row int32) int32) error {
	if err := e.require(i); err != nil {
		return err
	}
	targets, sources, to, from := e.args[i].Spans(), lists.Spans(), e.passed[:0], e.from[:0]
	for _, row := range e.rows {
		if err := checkPart(at(row), int32(sources[row].Len), int(targets[row].Len)); err != nil {
			return fail(row, err)
		}
		to = vector.Span{Offset: targets[row].Offset + uint32(at(row)), Len: sources[row].Len}.AppendRows(to)
		from = sources[row].AppendRows(from)
	}
	e.passed, e.from = to, from
	return e.setElements(e.args[i], to, lists.Children[0], from)
}

func checkPart(index, count int32, length int) error {
	switch {
	case index < 0 || count < 0:
		return argumentOutOfRange("the index %d or the count %d is negative", index, count)
	case int(index)+int(count) > length:
		return throw("ArgumentException", "test the length first", "%d elements from index %d do not fit in a length of %d", count, index, length)
	}
	return nil
}

// inPlace makes the kernel of a member that rearranges an array or a List.
func inPlace(rearrange func(e *enumeration) (*vector.Vector, error)) Prepare {
	return eager(func(e *enumeration) error {
		lists, err := rearrange(e)
		if err != nil {
			return err
		}
		if e.args[0].Layout() != vector.Boxed {
			return e.overwrite(0, lists, func(int32) int32 { return 0 })
		}
		for _, row := range e.rows {
			e.args[0].Objects[row].(*itemList).items = get(lists, row).([]any)
		}
		return nil
	})
}

// copyRoles are the positions of a copy's arguments, or 0 for those that it lacks. The source is first.
type copyRoles struct{ from, target, at, length int }

// intArgument returns a row of argument i, or otherwise if i is 0.
func (e *enumeration) intArgument(i int, row, otherwise int32) int32 {
	if i == 0 {
		return otherwise
	}
	return vector.Values[int32](e.args[i])[row]
}

// part returns the elements of argument 0 that the arguments at two positions delimit.
func (e *enumeration) part(index, count int) (*vector.Vector, error) {
	var outside error
	lists, err := e.rearranged(func(row int32, order []int32) []int32 {
		from, length := e.intArgument(index, row, 0), e.intArgument(count, row, int32(len(order)))
		if err := checkPart(from, length, len(order)); err == nil {
			return order[from:][:length]
		} else if outside == nil {
			outside = fail(row, err)
		}
		return nil
	})
	return lists, cmp.Or(err, outside)
}

func copying(roles copyRoles) Prepare {
	return eager(func(e *enumeration) error {
		lists, err := e.part(roles.from, roles.length)
		if err != nil {
			return err
		}
		return e.overwrite(roles.target, lists, func(row int32) int32 { return e.intArgument(roles.at, row, 0) })
	})
}

func (e *enumeration) clearElements() error {
	lists, err := e.part(1, 2)
	if err != nil {
		return err
	}
	elements := lists.Children[0]
	elements.SetConstant(elements.Len(), defaultOf(elementOf(e.Args[0])))
	return e.overwrite(0, lists, func(row int32) int32 { return e.intArgument(1, row, 0) })
}

// binarySearch probes as .NET does, which decides which of several equal elements it finds.
func (e *enumeration) binarySearch() error {
	lists, err := e.collect(0)
	if err != nil {
		return err
	}
	sought, index, length, how := 1, 0, 0, comparer(e.Site, e.args)
	if len(e.args) > 3 {
		sought, index, length = 3, 1, 2
	}
	for _, row := range e.rows {
		span := lists.Spans()[row]
		from, n := e.intArgument(index, row, 0), e.intArgument(length, row, int32(span.Len))
		compare, err := orderOf(e.Args[sought], comparisonAt(how, row, text.CurrentCulture))
		if err = cmp.Or(err, checkPart(from, n, int(span.Len))); err != nil {
			return fail(row, err)
		}
		vector.Values[int32](e.out)[row] = bisect(from, from+n-1, func(i int32) int {
			return compare(lists.Children[0], int32(span.Offset)+i, e.args[sought], row)
		})
	}
	return nil
}

// bisect returns an index from low to high at which compare is 0, or the complement of where that would be.
func bisect(low, high int32, compare func(i int32) int) int32 {
	for low <= high {
		middle := low + (high-low)/2
		switch c := compare(middle); {
		case c == 0:
			return middle
		case c < 0:
			low = middle + 1
		default:
			high = middle - 1
		}
	}
	return ^low
}
