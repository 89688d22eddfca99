package builtin

import (
	"slices"

	"github.com/usql/usql/lang/types"
	"github.com/usql/usql/runtime/vector"
)

// itemList is a List<T>, and any other collection of boxed items in order.
type itemList struct {
	items    []any
	class    *types.Type // nil if it is known only as an interface
	capacity int         // see room
}

func (l *itemList) classType() *types.Type { return l.class }

// Items implements Collection.
func (l *itemList) Items() []any { return l.items }

// Clone implements Mutable.
func (l *itemList) Clone() any {
	return &itemList{items: Clone(l.items).([]any), class: l.class, capacity: l.capacity}
}

func listEntries() []Entry {
	const sample, local = "new List<int> { 3, 1, 4, 1 }", "var l = new List<int> { 3, 1, 4, 1 }; "
	return append(append(listCapacityEntries(), expand(searchEntries(), "$i)", "index)", "$i,", "index,", "$T value", "T item", "$owner.", "List<T>.", "$static ", "", "$of(", "(", "$T", "T", "$many", "List<T>", "$in", sample, "$(", "(")...),
		impure(total("new List<T>()", kernel(newList), "new List<int>().Count", "0")),
		impure(partial("new List<T>(int capacity)", kernel(newList), "new List<int>(8).Count", "0")),
		impure(listing("new List<T>(IEnumerable<T> collection)", eager(linq.convertAll), `new List<char>("ab")`, "a,b")),
		changing("void List<T>.Add(T item)", onLists(linq.addItem), local+"l.Add(5);", "l", "3,1,4,1,5"),
		changing("void List<T>.AddRange(IEnumerable<T> collection)", eager(linq.insertItems), local+"l.AddRange(l.Take(2).ToArray());", "l", "3,1,4,1,3,1"),
		changing("void List<T>.InsertRange(int index, IEnumerable<T> collection)", eager(linq.insertItems), local+"l.InsertRange(1, new[] { 7, 8 });", "l", "3,7,8,1,4,1"),
		changing("bool List<T>.Remove(T item)", eager(linq.removeItem), local+"l.Remove(1);", "l", "3,4,1"),
		changing("void List<T>.RemoveRange(int index, int count)", onLists(linq.removeRange), local+"l.RemoveRange(1, 2);", "l", "3,1"),
		changing("int List<T>.RemoveAll(Predicate<T> match)", eager(linq.removeAll), local+"l.Add(l.RemoveAll(n => n == 1));", "l", "3,4,2"),
		changing("void List<T>.Reverse()", inPlace(linq.reversed), local+"l.Reverse();", "l", "1,4,1,3"),
		changing("void List<T>.Reverse(int index, int count)", inPlace(linq.reversed), local+"l.Reverse(1, 2);", "l", "3,4,1,1"),
		changing("void List<T>.Sort(int index, int count, IComparer<T> comparer)", inPlace(linq.sorted), local+"l.Sort(1, 3, null);", "l", "3,1,1,4"),
		changing("void List<T>.Sort()", inPlace(linq.sorted), local+"l.Sort();", "l", "1,1,3,4"),
		changing("void List<T>.Sort(IComparer<T> comparer)", inPlace(linq.sorted), `var l = new List<string> { "a", "B" }; l.Sort(StringComparer.Ordinal);`, "l", "B,a"),
		changing("void List<T>.Sort(Comparison<T> comparison)", inPlace(linq.sorted), local+"l.Sort((x, y) => y - x);", "l", "4,3,1,1"),
		changing("void List<T>.ForEach(Action<T> action)", eager(linq.forEach), local+"var sum = 0; l.ForEach(n => { sum += n; });", "sum", "9"),
		changing("void List<T>.CopyTo(T[] array)", copying(copyRoles{target: 1}), local+"var a = new int[5]; l.CopyTo(a);", "a", "3,1,4,1,0"),
		partial("int List<T>.BinarySearch(T item)", eager(linq.binarySearch), "new List<int> { 1, 3, 5 }.BinarySearch(5)", "2"),
		partial("int List<T>.BinarySearch(T item, IComparer<T> comparer)", eager(linq.binarySearch), `new List<string> { "B", "a" }.BinarySearch("a", StringComparer.Ordinal)`, "1"),
		partial("int List<T>.BinarySearch(int index, int count, T item, IComparer<T> comparer)", eager(linq.binarySearch), "new List<int> { 1, 3, 5 }.BinarySearch(0, 2, 5, null)", "-3"),
		changing("void List<T>.CopyTo(int index, T[] array, int arrayIndex, int count)", copying(copyRoles{from: 1, target: 2, at: 3, length: 4}),
			local+"var a = new int[3]; l.CopyTo(2, a, 1, 2);", "a", "0,4,1"),
		impure(listing("List<T> List<T>.GetRange(int index, int count)", eager(linq.getRange), sample+".GetRange(1, 2)", "1,4")),
		impure(listing("List<R> List<T>.ConvertAll<R>(Func<T,R> converter)", gathering(linq.project), sample+".ConvertAll(n => n * 2)", "6,2,8,2")),
		listing("T[] List<T>.ToArray()", eager(linq.convertAll), sample+".ToArray()", "3,1,4,1"),
	)
}

func collectionEntries() []Entry {
	const local = "ICollection<int> c = new List<int> { 3, 1 }; "
	return []Entry{
		total("int ICollection<T>.Count", eager(linq.count), "new List<int> { 3, 1 }.Count", "2"),
		partial("bool ICollection<T>.Contains(T item)", eager(linq.contains), "new List<int> { 3, 1 }.Contains(1)", "true"),
		changing("void ICollection<T>.CopyTo(T[] array, int arrayIndex)", copying(copyRoles{target: 1, at: 2}), local+"var a = new int[3]; c.CopyTo(a, 1);", "a", "0,3,1"),
		changing("void ICollection<T>.Add(T item)", onEither(linq.addItem, func(e *enumeration, t *hashTable, row int32) error {
			if !t.isSet() {
				return t.put(&e.keys.key, e.args[1].Children[0], e.args[1].Children[1], row, false)
			}
			t.include(e, e.args[1], row)
			return nil
		}), local+"c.Add(4);", "c", "3,1,4"),
		changing("void ICollection<T>.Clear()", onEither(func(_ *enumeration, l *itemList, _ int32) error {
			l.replace(nil)
			return nil
		}, func(_ *enumeration, t *hashTable, _ int32) error {
			*t = hashTable{class: t.class, how: t.how}
			return nil
		}), local+"c.Clear();", "c", ""),
	}
}

func listInterfaceEntries() []Entry {
	const local = "var l = new List<int> { 3, 1, 4 }; "
	return []Entry{
		partial("T IList<T>.this[int index]", picking(pickAt, false), "new List<int> { 3, 1 }[1]", "1"),
		partial("int IList<T>.IndexOf(T item)", eager(linq.indexOf), "((IList<int>)new[] { 3, 1 }).IndexOf(1)", "1"),
		changing("void IList<T>.this[int index] set", atIndex(0, func(e *enumeration, l *itemList, row, index int32) {
			l.items[index] = get(e.args[2], row)
		}), local+"l[1] = 9;", "l", "3,9,4"),
		changing("void IList<T>.Insert(int index, T item)", atIndex(1, func(e *enumeration, l *itemList, row, index int32) {
			l.replace(slices.Insert(l.items, int(index), get(e.args[2], row)))
		}), local+"l.Insert(1, 9);", "l", "3,9,1,4"),
		changing("void IList<T>.RemoveAt(int index)", atIndex(0, func(_ *enumeration, l *itemList, _, index int32) {
			l.replace(slices.Delete(l.items, int(index), int(index)+1))
		}), local+"l.RemoveAt(1);", "l", "3,4"),
	}
}

func readOnlyListEntries() []Entry {
	return []Entry{
		total("int IReadOnlyList<T>.Count", eager(linq.count), "((IReadOnlyList<int>)new[] { 3, 1 }).Count", "2"),
		partial("T IReadOnlyList<T>.this[int index]", picking(pickAt, false), "((IReadOnlyList<int>)new[] { 3, 1 })[1]", "1"),
	}
}

// onEither makes the kernel of a member that works on each row's receiver, a list or a table.
func onEither(onList func(*enumeration, *itemList, int32) error, onTable func(*enumeration, *hashTable, int32) error) Prepare {
	return eager(func(e *enumeration) (err error) {
		if err := e.hold(e.args[0], e.rows, e.args[1:]...); err != nil {
			return err
		}
		count := 0
		for _, row := range e.rows {
			l, isList := e.args[0].Objects[row].(*itemList)
			switch t, isTable := e.args[0].Objects[row].(*hashTable); {
			case isList && onList != nil:
				count, err = count+len(l.items), onList(e, l, row)
			case isTable && onTable != nil:
				count, err = count+len(t.slots), onTable(e, t, row)
			default:
				err = throw("NotSupportedException", "copy it with ToList first", "the %s cannot be changed through %s", typeOf(e.args[0], row), e.Args[0])
			}
			if err != nil {
				return fail(row, err)
			}
		}
		return checkBoxed(e.rows[0], count)
	})
}

func onLists(f func(*enumeration, *itemList, int32) error) Prepare { return onEither(f, nil) }

// atIndex is onLists for a member whose argument 1 is less than the length plus spare.
func atIndex(spare int, f func(e *enumeration, l *itemList, row, index int32)) Prepare {
	return onLists(func(e *enumeration, l *itemList, row int32) error {
		index := e.intArgument(1, row, 0)
		if index < 0 || int(index) >= len(l.items)+spare {
			return badIndex(e.Args[0], index, len(l.items))
		}
		f(e, l, row, index)
		return nil
	})
}

func (e *enumeration) listAt(row int32) *itemList { return e.args[0].Objects[row].(*itemList) }

func (e *enumeration) addItem(l *itemList, row int32) error {
	l.replace(append(l.items, get(e.args[1], row)))
	return nil
}

func (e *enumeration) insertItems() error {
	last, count := len(e.args)-1, 0
	if err := e.require(last); err != nil {
		return err
	}
	lists, err := e.collectors[1].Collect(e.Run, e.args[last], elementOf(e.Args[0]), e.rows)
	if err != nil {
		return err
	}
	if err := e.hold(e.args[0], e.rows, lists); err != nil {
		return err
	}
	for _, row := range e.rows {
		l := e.listAt(row)
		index := e.intArgument(last-1, row, int32(len(l.items)))
		if index < 0 || int(index) > len(l.items) {
			return fail(row, badIndex(e.Args[0], index, len(l.items)))
		}
		l.replace(slices.Insert(l.items, int(index), get(lists, row).([]any)...))
		count += len(l.items)
	}
	return checkBoxed(e.rows[0], count)
}

func (e *enumeration) removeItem() error {
	found := vector.Values[int32](e.temporary(0, types.Int))
	if err := e.positions(false, found); err != nil {
		return err
	}
	for _, row := range e.rows {
		l, index := e.listAt(row), int(found[row])
		if vector.Values[bool](e.out)[row] = index >= 0; index >= 0 {
			l.replace(slices.Delete(l.items, index, index+1))
		}
	}
	return nil
}

func (e *enumeration) removeRange(l *itemList, row int32) error {
	index, count := e.intArgument(1, row, 0), e.intArgument(2, row, 0)
	err := checkPart(index, count, len(l.items))
	if err == nil {
		l.replace(slices.Delete(l.items, int(index), int(index+count)))
	}
	return err
}

func (e *enumeration) removeAll() error {
	kept := &e.collectors[0]
	kept.begin(elementOf(e.Args[0]), e.size())
	if err := e.matching(false, kept.add); err != nil {
		return err
	}
	lists := kept.end(e.rows)
	for _, row := range e.rows {
		l := e.listAt(row)
		vector.Values[int32](e.out)[row] = int32(len(l.items)) - int32(lists.Spans()[row].Len)
		l.replace(get(lists, row).([]any))
	}
	return nil
}

func (e *enumeration) getRange() error {
	lists, err := e.part(1, 2)
	if err != nil {
		return err
	}
	return e.give(lists)
}
