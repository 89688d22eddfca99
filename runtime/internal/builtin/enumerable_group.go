package builtin

import (
	"cmp"

	"github.com/usql/usql/lang/types"
	"github.com/usql/usql/lang/value/text"
	"github.com/usql/usql/runtime/vector"
)

// grouping is an IGrouping: a row of keys and a span of items. The groups of
// a batch share those vectors, which never change.
type grouping struct {
	keys, items *vector.Vector
	key         int32
	span        vector.Span
}

// values returns the items and then the key, in the form of Vector.Get.
func (g *grouping) values() (values []any) {
	for _, row := range g.span.AppendRows(nil) {
		values = append(values, g.items.Get(row))
	}
	return append(values, g.keys.Get(g.key))
}

// Clone implements Mutable.
func (g *grouping) Clone() any {
	values, n := Clone(g.values()).([]any), int(g.span.Len)
	clone := &grouping{keys: renew(nil, g.keys.Type, 1), items: renew(nil, g.items.Type, n), span: vector.Span{Len: g.span.Len}}
	clone.keys.Set(0, values[n])
	for i, item := range values[:n] {
		clone.items.Set(int32(i), item)
	}
	return clone
}

// sameGrouping returns how many of the first rows hold groups that share their vectors with g.
func sameGrouping(g *grouping, v *vector.Vector, rows []int32) int {
	for i, row := range rows {
		if other, ok := v.Objects[row].(*grouping); !ok || other.items != g.items {
			return i
		}
	}
	return len(rows)
}

// groupKeys sets rows of out, which has been Reset, to the keys of groups.
func (e *enumeration) groupKeys(out, groups *vector.Vector, rows []int32) error {
	for len(rows) > 0 {
		first := groups.Objects[rows[0]].(*grouping)
		n := sameGrouping(first, groups, rows)
		e.from = sized(e.from, n)
		for i, row := range rows[:n] {
			e.from[i] = groups.Objects[row].(*grouping).key
		}
		out.Copy(rows[:n], first.keys, e.from)
		if err := CheckSize(out, rows[0]); err != nil {
			return err
		}
		rows = rows[n:]
	}
	return nil
}

// eachKeyed visits the elements of one argument with their keys, from the Func
// that is argument key. If element is not 0, that Func maps them.
func (e *enumeration) eachKeyed(source, key, element int, visit func(rows []int32, keys, items *vector.Vector) error) error {
	count := 0
	return e.each(source, func(rows []int32, items *vector.Vector) error {
		keys, err := e.call(key, rows, items)
		if err == nil && element > 0 {
			items, err = e.call(element, rows, items)
		}
		if count += len(rows); err != nil || count > maxItems {
			return cmp.Or(err, checkBoxed(rows[0], count))
		}
		return visit(rows, keys, items)
	})
}

// newTables gives each row of a Boxed vector an empty table, under the comparer, if any.
func (e *enumeration) newTables(v *vector.Vector, class *types.Type) {
	how := comparer(e.Site, e.args)
	for _, row := range e.rows {
		v.Objects[row] = &hashTable{class: class, how: comparisonAt(how, row, text.Ordinal)}
	}
}

// groups returns, for each row, a list of the groups of what eachKeyed visits.
func (e *enumeration) groups(groupType *types.Type, source, key, element int) (*vector.Vector, error) {
	items, keys := &e.collectors[0], &e.collectors[1]
	itemType := elementOf(e.Args[source])
	if element > 0 {
		_, itemType = e.Args[element].Signature()
	}
	_, keyType := e.Args[key].Signature()
	items.begin(itemType, e.size())
	keys.begin(keyType, e.size())
	err := e.eachKeyed(source, key, element, func(rows []int32, key, item *vector.Vector) error {
		return cmp.Or(items.add(rows, item), keys.add(rows, key))
	})
	if err != nil {
		return nil, err
	}
	out := e.temporary(2, types.SqlArray(groupType))
	keyLists := keys.end(e.rows)
	ends, firsts := e.numberKeys(keyLists, keys.order, out.Spans())
	shared := grouping{keys: vector.New(keyType), items: vector.New(itemType)}
	groups, start := make([]grouping, len(ends)), int32(0)
	out.Children[0].Reset(len(groups))
	for i, size := range ends {
		groups[i] = grouping{shared.keys, shared.items, int32(i), vector.Span{Offset: uint32(start), Len: uint32(size)}}
		out.Children[0].Objects[i], ends[i], start = &groups[i], start, start+size
	}
	items.order = sized(items.order, len(e.from))
	for i, group := range e.from {
		items.order[ends[group]] = keys.order[i]
		ends[group]++
	}
	shared.keys.Append(keys.flat, firsts)
	shared.items.Append(items.flat, items.order)
	return out, nil
}

// numberKeys numbers each row's distinct keys in turn, and sets e.from to the group of each key and
// spans to the groups of each row. It returns each group's size, and what order has for its first key.
func (e *enumeration) numberKeys(lists *vector.Vector, order []int32, spans []vector.Span) (sizes, firsts []int32) {
	keys, how := lists.Children[0], comparer(e.Site, e.args)
	e.from, sizes, firsts = sized(e.from, keys.Len()), e.counts[:0], e.passed[:0]
	for _, row := range e.rows {
		span, before, under := lists.Spans()[row], int32(len(sizes)), comparisonAt(how, row, text.Ordinal)
		e.keys.resetFor(min(int(span.Len), 1024))
		for i := int32(span.Offset); i < int32(span.Offset+span.Len); i++ {
			e.refuseBoxedArray(row, keys, i)
			e.keys.key = appendKeyUnder(under, e.keys.key[:0], keys, i)
			number, added := e.keys.add()
			if added {
				sizes, firsts = append(sizes, 0), append(firsts, order[i])
			}
			e.from[i] = before + number
			sizes[before+number]++
		}
		spans[row] = vector.Span{Offset: uint32(before), Len: uint32(e.keys.len())}
	}
	e.counts, e.passed = sizes, firsts
	return sizes, firsts
}

// fillLookups sets each row of a Boxed vector to a table of groupings.
func (e *enumeration) fillLookups(v *vector.Vector, source, key, element int) error {
	lists, err := e.groups(types.Object, source, key, element)
	if err != nil {
		return err
	}
	e.newTables(v, nil)
	for _, row := range e.rows {
		table, span := v.Objects[row].(*hashTable), lists.Spans()[row]
		for _, group := range lists.Children[0].Objects[span.Offset:][:span.Len] {
			g := group.(*grouping)
			slot, _ := table.add(&e.keys.key, g.keys, g.key)
			table.slots[slot] = g
		}
	}
	return nil
}

// elementSelector returns 2 if that argument maps an element, and else 0.
func (e *enumeration) elementSelector() int { return 2 * Bit(e.isFunc(2) && len(e.Args[2].Args) == 2) }

func (e *enumeration) toLookup() error { return e.fillLookups(e.out, 0, 1, e.elementSelector()) }

func (e *enumeration) groupBy() error {
	result, groupType := max(2, e.elementSelector()+1), elementOf(e.Result)
	if e.isFunc(result) {
		groupType = e.Args[result].Args[1]
	}
	lists, err := e.groups(groupType, 0, 1, e.elementSelector())
	if err != nil {
		return err
	}
	if !e.isFunc(result) {
		return e.eachOf(lists, e.rows, e.yield)
	}
	return e.eachOf(lists, e.rows, func(rows []int32, groups *vector.Vector) error {
		keys := e.temporary(1, e.Args[result].Args[0])
		if err := e.groupKeys(keys, groups, rows); err != nil {
			return err
		}
		return e.yieldCall(result, rows, keys, groups)
	})
}

// group returns the elements that a lookup has for a key.
func (t *hashTable) group(buffer *[]byte, keys *vector.Vector, row int32) any {
	if slot := t.find(buffer, keys, row); slot >= 0 {
		return t.slots[slot]
	}
	return &itemList{}
}

// joining is GroupJoin, or else Join.
func joining(grouped bool) Prepare {
	return lazy(func(e *enumeration) error {
		tables := e.temporary(0, types.Object)
		if err := e.fillLookups(tables, 1, 3, 0); err != nil {
			return err
		}
		return e.each(0, func(rows []int32, outer *vector.Vector) error {
			keys, err := e.call(2, rows, outer)
			if err != nil {
				return err
			}
			matches := e.temporary(1, e.Args[1])
			for _, row := range rows {
				if matches.Objects[row] = tables.Objects[row].(*hashTable).group(&e.keys.key, keys, row); keys.IsNull(row) {
					matches.Objects[row] = &itemList{} // in LINQ, null keys never match
				}
			}
			if grouped {
				return e.yieldCall(4, rows, outer, matches)
			}
			return e.walkers[1].Each(e.Run, matches, elementOf(e.Args[1]), rows, e.done, func(rows []int32, inner *vector.Vector) error {
				return e.yieldCall(4, rows, outer, inner)
			})
		})
	})
}

func (e *enumeration) toDictionary() error {
	e.newTables(e.out, e.Result)
	return e.eachKeyed(0, 1, e.elementSelector(), func(rows []int32, keys, items *vector.Vector) error {
		for _, row := range rows {
			if err := e.out.Objects[row].(*hashTable).put(&e.keys.key, keys, items, row, false); err != nil {
				return err
			}
		}
		return nil
	})
}

func groupingEntries() []Entry {
	return []Entry{total("K IGrouping<K,T>.Key", eager(func(e *enumeration) error { return e.groupKeys(e.out, e.args[0], e.rows) }),
		`new[] { "ant", "bee" }.GroupBy(w => w.Length).First().Key`, "3")}
}

func lookupEntries() []Entry {
	const sample = `new[] { "ant", "bee", "wasp" }.ToLookup(w => w.Length)`
	return []Entry{
		total("int ILookup<K,T>.Count", eager(linq.count), sample+".Count", "2"),
		total("bool ILookup<K,T>.Contains(K key)", eager(linq.hasKey), sample+".Contains(4)", "true"),
		listing("IEnumerable<T> ILookup<K,T>.this[K key]", onTables(func(e *enumeration, t *hashTable, row int32) error {
			e.out.Objects[row] = t.group(&e.keys.key, e.args[1], row)
			return nil
		}), sample+"[3]", "ant,bee"),
	}
}
