package builtin

import (
	"cmp"

	"github.com/usql/usql/lang/types"
	"github.com/usql/usql/lang/value/text"
	"github.com/usql/usql/runtime/vector"
)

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
	if lists := e.spreadGroups(groupType, source, key, element); lists != nil {
		return lists, nil
	}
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
	return e.makeGroups(groupType, keys.end(e.rows), items.end(e.rows))
}

// spreadGroups is groups for a sequence that can be spread out, and else gives nil.
func (e *enumeration) spreadGroups(groupType *types.Type, source, key, element int) *vector.Vector {
	if !e.mappers[0].accepts(e.args[key], e.rows) || element > 0 && !e.mappers[1].accepts(e.args[element], e.rows) {
		return nil
	}
	items := e.packers[0].pack(e.spread(source), e.rows)
	keys := e.mappers[0].apply(e.args[key], items, e.rows)
	if keys != nil && element > 0 {
		items = e.mappers[1].apply(e.args[element], items, e.rows)
	}
	if keys == nil || items == nil || items.Weight(e.rows) > maxSpreadBytes {
		return nil
	}
	if lists, err := e.makeGroups(groupType, keys, items); err == nil {
		return lists
	}
	return nil
}

// makeGroups groups packed lists of items by lists of their keys.
func (e *enumeration) makeGroups(groupType *types.Type, keys, items *vector.Vector) (*vector.Vector, error) {
	if err := e.numberElements(keys); err != nil {
		return nil, err
	}
	s, out := &e.groupSet, renewLists(&e.temporaries[2], groupType, e.size())
	if s.objects == nil {
		s.objects = vector.New(groupType)
	}
	s.reset(keys.Children[0], items.Children[0], &e.numbering)
	out.ShareChild(s.objects)
	copy(out.Spans(), e.numbering.spans)
	return out, nil
}

func (e *enumeration) groupAll() *vector.Vector {
	if e.isFunc(max(2, e.elementSelector()+1)) {
		return nil
	}
	return e.spreadGroups(elementOf(e.Result), 0, 1, e.elementSelector())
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
			slot, _ := table.add(&e.keys.key, g.keys, g.firsts[g.number])
			table.slots[slot] = g.Keep()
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
		if err := e.hold(e.out, rows, keys, items); err != nil {
			return err
		}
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
