package builtin

import (
	"github.com/usql/usql/lang/types"
	"github.com/usql/usql/lang/value/text"
	"github.com/usql/usql/runtime/vector"
)

// grouping is an IGrouping.
type grouping struct {
	key any
	itemList
}

// Clone implements Mutable.
func (g *grouping) Clone() any { return &grouping{Clone(g.key), *g.itemList.Clone().(*itemList)} }

// eachKeyed visits the elements of one argument with their keys, from the Func
// that is argument key. If element is not 0, that Func maps them.
func (e *enumeration) eachKeyed(source, key, element int, visit func(row int32, keys, items *vector.Vector) error) error {
	count := 0
	return e.each(source, func(rows []int32, items *vector.Vector) error {
		keys, err := e.call(key, rows, items)
		if err == nil && element > 0 {
			items, err = e.call(element, rows, items)
		}
		for i := 0; err == nil && i < len(rows); i++ {
			count++
			if err = checkBoxed(rows[i], count); err == nil {
				err = visit(rows[i], keys, items)
			}
		}
		return err
	})
}

// newTables gives each row of a Boxed vector an empty table, under the comparer, if any.
func (e *enumeration) newTables(v *vector.Vector, class *types.Type) {
	how := comparer(e.Site, e.args)
	for _, row := range e.rows {
		v.Objects[row] = &hashTable{class: class, how: comparisonAt(how, row, text.Ordinal)}
	}
}

// fillLookups sets each row of a Boxed vector to a table of groupings.
func (e *enumeration) fillLookups(v *vector.Vector, source, key, element int) error {
	e.newTables(v, nil)
	return e.eachKeyed(source, key, element, func(row int32, keys, items *vector.Vector) error {
		table := v.Objects[row].(*hashTable)
		slot, added := table.add(&e.keys.key, keys, row)
		if added {
			table.slots[slot] = &grouping{key: get(keys, row)}
		}
		g := table.slots[slot].(*grouping)
		g.items = append(g.items, get(items, row))
		return nil
	})
}

// elementSelector returns 2 if that argument maps an element, and else 0.
func (e *enumeration) elementSelector() int { return 2 * Bit(e.isFunc(2) && len(e.Args[2].Args) == 2) }

func (e *enumeration) toLookup() error { return e.fillLookups(e.out, 0, 1, e.elementSelector()) }

func (e *enumeration) groupBy() error {
	tables := e.temporary(0, types.Object)
	if err := e.fillLookups(tables, 0, 1, e.elementSelector()); err != nil {
		return err
	}
	result := max(2, e.elementSelector()+1)
	if !e.isFunc(result) {
		return e.walkers[1].Each(e.Run, tables, elementOf(e.Result), e.rows, e.done, e.yield)
	}
	params, _ := e.Args[result].Signature()
	return e.walkers[1].Each(e.Run, tables, params[1], e.rows, e.done, func(rows []int32, groups *vector.Vector) error {
		keys := e.temporary(1, params[0])
		for _, row := range rows {
			keys.Set(row, groups.Objects[row].(*grouping).key)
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
	return e.eachKeyed(0, 1, e.elementSelector(), func(row int32, keys, items *vector.Vector) error {
		return e.out.Objects[row].(*hashTable).put(&e.keys.key, keys, items, row, false)
	})
}

func groupingEntries() []Entry {
	return []Entry{total("K IGrouping<K,T>.Key", map1(func(g *grouping) any { return g.key }),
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
