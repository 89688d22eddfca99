package builtin

import (
	"slices"

	"github.com/usql/usql/runtime/vector"
)

func sqlArrayEntries() []Entry {
	const sample = "new SQL.ARRAY<int> { 3, 1, 4 }"
	return []Entry{
		total("new SqlArray<T>()", gathering(linq.empty), "new SQL.ARRAY<int>().Count", "0"),
		listing("new SqlArray<T>(IEnumerable<T> items)", eager(linq.toSQLArray), `new SQL.ARRAY<string>("a b".Split(' '))`, "a,b"),
		listing("new SqlArray<T>(SqlArray<T> input, IEnumerable<T> append)", eager(linq.toSQLArray), "new SQL.ARRAY<int>("+sample+", new[] { 1, 5 })", "3,1,4,1,5"),
		listing("static SqlArray<E> SqlArray.Create<E>(IEnumerable<E> items)", eager(linq.toSQLArray), "SqlArray.Create(Enumerable.Range(1, 2))", "1,2"),
		listing("static SqlArray<E> SqlArray.Append<E>(SqlArray<E> array, IEnumerable<E> items)", eager(linq.toSQLArray), "SqlArray.Append(new SQL.ARRAY<int>{1}, new[] { 2, 3 })", "1,2,3"),
		total("int SqlArray<T>.Count", eager(linq.count), sample+".Count", "3"),
		partial("T SqlArray<T>.this[int index]", picking(pickAt, false), sample+"[2]", "4"),
		total("bool SqlArray<T>.Contains(T item)", eager(linq.contains), sample+".Contains(1)", "true"),
		total("int SqlArray<T>.IndexOf(T item)", eager(linq.indexOf), sample+".IndexOf(4)", "2"),
	}
}

func sqlMapEntries() []Entry {
	const sample = `new SQL.MAP<string,int?> { { "b", 2 }, { "a", 1 } }`
	const pairs = `new[] { 2, 1 }.Select(n => new KeyValuePair<int,string>(n, "n" + n))`
	return []Entry{
		total("new SqlMap<K,V>()", gathering(linq.empty), "new SQL.MAP<int,string>().Count", "0"),
		listing("new SqlMap<K,V>(IEnumerable<KeyValuePair<K,V>> pairs)", eager(linq.toMap), "new SQL.MAP<int,string>("+pairs+")", "[1, n1],[2, n2]"),
		listing("new SqlMap<K,V>(SqlMap<K,V> input, IEnumerable<KeyValuePair<K,V>> update)", eager(linq.toMap),
			"new SQL.MAP<string,int?>("+sample+`, new SQL.MAP<string,int?> { { "b", 5 } })`, "[a, 1],[b, 5]"),
		listing("static SqlMap<A,B> SqlMap.Create<A,B>(IEnumerable<KeyValuePair<A,B>> pairs)", eager(linq.toMap), "SqlMap.Create("+pairs+")", "[1, n1],[2, n2]"),
		listing("static SqlMap<A,B> SqlMap.Update<A,B>(SqlMap<A,B> map, IEnumerable<KeyValuePair<A,B>> changes)", eager(linq.toMap),
			"SqlMap.Update("+sample+`, new SQL.MAP<string,int?> { { "b", 5 } })`, "[a, 1],[b, 5]"),
		total("int SqlMap<K,V>.Count", eager(linq.count), sample+".Count", "2"),
		total("V SqlMap<K,V>.this[K key]", eager(func(e *enumeration) error { return e.lookUp(e.out, nil) }), sample+`["c"] ?? -1`, "-1"),
		total("bool SqlMap<K,V>.ContainsKey(K key)", eager(func(e *enumeration) error { return e.lookUp(nil, e.out) }), sample+`.ContainsKey("a")`, "true"),
		total("bool SqlMap<K,V>.TryGetValue(K key, out V value)", eager(func(e *enumeration) error { return e.lookUp(e.args[2], e.out) }),
			`((Func<int?>)(() => { int? n; return `+sample+`.TryGetValue("b", out n) ? n : -1; }))()`, "(int?)2"),
		total("SqlArray<K> SqlMap<K,V>.Keys", mapField(0), sample+".Keys[0]", `"a"`),
		total("SqlArray<V> SqlMap<K,V>.Values", mapField(1), sample+".Values[0]", "(int?)1"),
	}
}

// toMap sorts the pairs of one or two arguments, and keeps the last for each key.
func (e *enumeration) toMap() error {
	compare, err := KeyOrder(e.Result.Args[0])
	if err != nil {
		return fail(e.rows[0], err)
	}
	lists, err := e.allElements()
	if err != nil {
		return err
	}
	keys, spans := lists.Children[0].Children[0], lists.Spans()
	for _, row := range e.rows {
		if keys.Nulls != nil && slices.Contains(keys.Nulls[spans[row].Offset:][:spans[row].Len], true) {
			return fail(row, throw("ArgumentNullException", "drop such pairs with Where, or give a default with ??", "a key of a SQL.MAP is null"))
		}
	}
	return e.give(e.permute(lists, e.rows, func(row int32, order []int32) []int32 {
		first := int32(spans[row].Offset)
		slices.SortFunc(order, func(i, j int32) int {
			if c := compare(keys, first+i, keys, first+j); c != 0 {
				return c
			}
			return int(j - i)
		})
		return slices.CompactFunc(order, func(i, j int32) bool { return compare(keys, first+i, keys, first+j) == 0 })
	}))
}

func (e *enumeration) toSQLArray() error {
	lists, err := e.allElements()
	if err != nil {
		return err
	}
	return e.give(lists)
}

// allElements joins one or two arguments. To U-SQL's own collections, a null one is empty.
func (e *enumeration) allElements() (*vector.Vector, error) {
	if _, null := beforeNull(e.args[0], e.rows); null < 0 && len(e.args) == 1 {
		return e.collect(0)
	}
	all := &e.collectors[0]
	all.begin(elementOf(e.Result), e.size())
	for i, arg := range e.args {
		if err := e.walkers[i].Each(e.Run, arg, elementOf(e.Args[i]), arg.NotNull(e.rows, &e.passed), e.done, all.add); err != nil {
			return nil, err
		}
	}
	return all.end(e.rows), nil
}

// lookUp finds argument 1 in each map, and sets the value, or null, and whether there is one. Either may be nil.
func (e *enumeration) lookUp(values, has *vector.Vector) error {
	compare, err := KeyOrder(e.Args[1])
	if err != nil {
		return fail(e.rows[0], err)
	}
	spans, pairs, wanted := e.args[0].Spans(), e.args[0].Children[0], e.args[1]
	found, to, from := e.clearMask(), e.own[:0], e.from[:0]
	for _, row := range wanted.NotNull(e.rows, &e.passed) {
		if index := bisect(0, int32(spans[row].Len)-1, func(i int32) int { return compare(pairs.Children[0], int32(spans[row].Offset)+i, wanted, row) }); index >= 0 {
			found[row], to, from = true, append(to, row), append(from, int32(spans[row].Offset)+index)
		}
	}
	if e.own, e.from = to, from; has != nil {
		copy(vector.Values[bool](has), found)
	}
	if values != nil {
		Share(values, to, pairs.Children[1], from)
		setDefault(values, e.those(e.rows, func(row int32) bool { return !found[row] }))
	}
	return nil
}

func mapField(field int) Prepare {
	return kernel(func(c *call) error {
		c.out.ShareChild(c.args[0].Children[0].Children[field])
		copy(c.out.Spans(), c.args[0].Spans())
		return nil
	})
}
