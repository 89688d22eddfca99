package builtin

import (
	"cmp"
	"slices"

	"github.com/usql/usql/lang/types"
	"github.com/usql/usql/runtime/vector"
)

// rangeSearchEntries are searchEntries for a part of an array or a List. $i names the index after a value.
func rangeSearchEntries() []Entry {
	return []Entry{
		partial("$static int $owner.IndexOf$of($T value, int $i)", searching(false, 1, 2, 0), "$in.IndexOf$(1, 2)", "3"),
		partial("$static int $owner.IndexOf$of($T value, int $i, int count)", searching(false, 1, 2, 3), "$in.IndexOf$(1, 2, 1)", "-1"),
		partial("$static int $owner.LastIndexOf$of($T value, int $i)", searching(true, 1, 2, 0), "$in.LastIndexOf$(1, 2)", "1"),
		partial("$static int $owner.LastIndexOf$of($T value, int $i, int count)", searching(true, 1, 2, 3), "$in.LastIndexOf$(3, 2, 2)", "-1"),
		partial("$static int $owner.FindIndex$of(int startIndex, Predicate<$T> match)", searching(false, 2, 1, 0), "$in.FindIndex$(1, n => n > 1)", "2"),
		partial("$static int $owner.FindIndex$of(int startIndex, int count, Predicate<$T> match)", searching(false, 3, 1, 2), "$in.FindIndex$(1, 1, n => n > 1)", "-1"),
		partial("$static int $owner.FindLastIndex$of(int startIndex, Predicate<$T> match)", searching(true, 2, 1, 0), "$in.FindLastIndex$(1, n => n > 1)", "0"),
		partial("$static int $owner.FindLastIndex$of(int startIndex, int count, Predicate<$T> match)", searching(true, 3, 1, 2), "$in.FindLastIndex$(3, 2, n => n > 1)", "2"),
	}
}

// arrayRangeEntries are the members of Array that take a range, a second array or a new size.
func arrayRangeEntries() []Entry {
	const (
		local  = "var a = $n; "
		paired = `var keys = new[] { "c", "a", "B" }; var a = new[] { 1, 2, 3 }; `
	)
	return slices.Concat(withComparer("IComparer<E>",
		changing("static void Array.Sort<E>(E[] array, int index, int length)", inPlace(linq.sorted),
			`var a = $w; Array.Sort(a, 2, 2$c);`, "a", "bee,ant,ant,wasp"),
		changing("static void Array.Sort<E,V>(E[] keys, V[] items)", eager(linq.sortPairs),
			`var keys = new[] { "c", "a", "b" }; var a = new[] { 1, 2, 3 }; Array.Sort(keys, a$c);`, "a", "2,3,1"),
		changing("static void Array.Sort<E,V>(E[] keys, V[] items, int index, int length)", eager(linq.sortPairs), paired+"Array.Sort(keys, a, 0, 2$c);", "a", "2,1,3"),
		partial("static int Array.BinarySearch<E>(E[] array, int index, int length, E value)", eager(linq.binarySearch),
			`Array.BinarySearch(new[] { "a", "c", "e" }, 1, 2, "a"$c)`, "-2"),
	), []Entry{
		partial("static int Array.BinarySearch<E>(E[] array, E value, IComparer<E> comparer)", eager(linq.binarySearch),
			`Array.BinarySearch(new[] { "a", "c" }, "C", StringComparer.OrdinalIgnoreCase)`, "1"),
		changing("static void Array.Reverse<E>(E[] array, int index, int length)", inPlace(linq.reversed), local+"Array.Reverse(a, 0, 3);", "a", "4,1,3,1"),
		changing("static void Array.Resize<E>(ref E[] array, int newSize)", eager(linq.resize), local+"Array.Resize(ref a, 5);", "a", "3,1,4,1,0"),
		changing("static void Array.ConstrainedCopy<E>(E[] sourceArray, int sourceIndex, E[] destinationArray, int destinationIndex, int length)",
			copying(copyRoles{from: 1, target: 2, at: 3, length: 4}), local+"Array.ConstrainedCopy(new[] { 7, 8 }, 1, a, 2, 1);", "a", "3,1,8,1"),
		listing("static ReadOnlyCollection<E> Array.AsReadOnly<E>(E[] array)", eager(linq.asReadOnly), "Array.AsReadOnly($n)", "3,1,4,1"),
	})
}

// searching makes the kernel of a search in a range, from the positions of its arguments.
// A search for the last match counts back from its start.
func searching(last bool, sought, start, count int) Prepare {
	return eager(func(e *enumeration) error {
		lists, err := e.collect(0)
		if err != nil {
			return err
		}
		window := func(row int32) (from, n int32) {
			from = e.intArgument(start, row, 0)
			if !last {
				return from, e.intArgument(count, row, int32(lists.Spans()[row].Len)-from)
			}
			n = e.intArgument(count, row, from+1)
			return from - n + 1, n
		}
		for _, row := range e.rows {
			from, n := window(row)
			length := int64(lists.Spans()[row].Len)
			fits := from >= 0 && n >= 0 && int64(from)+int64(n) <= length
			if index := e.intArgument(start, row, 0); last && length == 0 {
				fits = e.searchesEmpty(sought, count != 0, index, n)
			} else if last && index < 0 {
				fits = false
			}
			if !fits {
				return fail(row, argumentOutOfRange("%d elements from index %d do not fit in a length of %d", n, e.intArgument(start, row, 0), length))
			}
		}
		return e.positionsWithin(last, vector.Values[int32](e.out), sought, func(row, index int32) bool {
			from, n := window(row)
			return uint32(index-from) < uint32(n)
		})
	})
}

// searchesEmpty reports whether a backward search of no elements takes its arguments. Each of .NET's has its own rule.
func (e *enumeration) searchesEmpty(sought int, counted bool, index, count int32) bool {
	switch {
	case e.Args[sought].Kind == types.KindFunc:
		return index == -1 && count == 0
	case isArray(e.Args[0]):
		return (index == -1 || index == 0) && (!counted || count == 0)
	}
	return counted || index < 0
}

// rangeArguments returns the positions of the index and the length that a sort or a reversal takes, or zeros.
func (e *enumeration) rangeArguments() (index, length int) {
	if i := slices.Index(e.Args, types.Int); i > 0 {
		return i, i + 1
	}
	return 0, 0
}

// rearrangedRange is permute for a member that leaves the elements outside its range where they are.
func (e *enumeration) rearrangedRange(lists *vector.Vector, arrange func(row int32, order []int32)) (_ *vector.Vector, outside error) {
	index, length := e.rangeArguments()
	arranged := e.permute(lists, e.rows, func(row int32, order []int32) []int32 {
		from, n := e.intArgument(index, row, 0), e.intArgument(length, row, int32(len(order)))
		if err := checkPart(from, n, len(order)); err != nil {
			outside = cmp.Or(outside, fail(row, err))
		} else {
			arrange(row, order[from:][:n])
		}
		return order
	})
	return arranged, outside
}

// sortPairs sorts argument 0, and moves the elements of argument 1, which may be null, with them.
func (e *enumeration) sortPairs() error {
	keys, err := e.collect(0)
	if err != nil {
		return err
	}
	sorted, err := e.sorted()
	if err != nil {
		return err
	}
	items, err := e.collectors[1].Collect(e.Run, Snapshot(e.args[1], e.rows), elementOf(e.Args[1]), e.rows)
	if err != nil {
		return err
	}
	var to, from []int32
	index, length := e.rangeArguments()
	for _, row := range items.NotNull(e.rows, &e.own) {
		first, n := e.intArgument(index, row, 0), e.intArgument(length, row, int32(keys.Spans()[row].Len))
		if err := checkPart(first, n, int(items.Spans()[row].Len)); err != nil {
			return fail(row, err)
		}
		to = vector.Span{Offset: e.args[1].Spans()[row].Offset + uint32(first), Len: uint32(n)}.AppendRows(to)
		for _, key := range e.from[sorted.Spans()[row].Offset:][first:][:n] {
			from = append(from, key-int32(keys.Spans()[row].Offset)+int32(items.Spans()[row].Offset))
		}
	}
	if err := e.setElements(e.args[1], to, items.Children[0], from); err != nil {
		return err
	}
	return e.overwrite(0, sorted, func(int32) int32 { return 0 })
}

// resize replaces argument 0, which may be null, by a new array that starts with its elements.
func (e *enumeration) resize() error {
	array, sizes := e.args[0], vector.Values[int32](e.args[1])
	old, err := e.collectors[0].Collect(e.Run, Snapshot(array, e.rows), elementOf(e.Args[0]), e.rows)
	if err != nil {
		return err
	}
	for _, row := range e.rows {
		if sizes[row] < 0 {
			return fail(row, negativeCount("newSize", sizes[row]))
		}
	}
	array.Reset(e.size())
	if err := blankArrays(array, sizes, e.rows); err != nil {
		return err
	}
	to, from := e.passed[:0], e.from[:0]
	for _, row := range old.NotNull(e.rows, &e.own) {
		kept := old.Spans()[row]
		kept.Len = min(kept.Len, uint32(sizes[row]))
		to, from = vector.Span{Offset: array.Spans()[row].Offset, Len: kept.Len}.AppendRows(to), kept.AppendRows(from)
	}
	e.passed, e.from = to, from
	return e.setElements(array, to, old.Children[0], from)
}

// fillArray copies the chars that text gives for each row into an array argument, from an index.
func fillArray(c *call, array, index int, text func(row int32) ([]uint16, error)) error {
	c.require(array)
	target, at := c.args[array], read[int32](c, index)
	for _, row := range c.rows {
		elements, err := text(row)
		span := target.Spans()[row]
		if err == nil && (at[row] < 0 || int(at[row])+len(elements) > int(span.Len)) {
			err = argumentOutOfRange("%d elements from index %d do not fit in a length of %d", len(elements), at[row], span.Len)
		}
		if err != nil {
			return fail(row, err)
		}
		copy(vector.Values[uint16](target.Children[0])[span.Offset+uint32(at[row]):], elements)
	}
	return nil
}
