package builtin

import (
	"maps"
	"slices"

	"github.com/usql/usql/lang/types"
	"github.com/usql/usql/lang/value/text"
	"github.com/usql/usql/runtime/vector"
)

// hashTable is a Dictionary, a HashSet or an ILookup. As in .NET, it enumerates
// in the order of its slots, and reuses the slot that was freed last.
type hashTable struct {
	class  *types.Type
	how    text.Comparison
	index  map[string]int
	slots  []any // pairs, items or groupings
	free   []int
	items  []any    // the slots in use, if some are free and this is not nil
	fields [2][]any // the keys and the values, if not nil
}

// freeSlot marks a slot that is not in use.
type freeSlot struct{}

func (t *hashTable) classType() *types.Type { return t.class }

func (t *hashTable) isSet() bool { return t.class != nil && len(t.class.Args) == 1 }

// Items implements Collection.
func (t *hashTable) Items() []any {
	if len(t.free) == 0 {
		return t.slots
	}
	if t.items == nil {
		t.items = slices.DeleteFunc(slices.Clone(t.slots), func(x any) bool { _, free := x.(freeSlot); return free })
	}
	return t.items
}

// Clone implements Mutable.
func (t *hashTable) Clone() any {
	return &hashTable{class: t.class, how: t.how, index: maps.Clone(t.index), slots: Clone(t.slots).([]any), free: slices.Clone(t.free)}
}

// find returns the slot of a row of keys, or -1. It leaves the key in *buffer.
func (t *hashTable) find(buffer *[]byte, keys *vector.Vector, row int32) int {
	*buffer = appendKeyUnder(t.how, (*buffer)[:0], keys, row)
	if slot, ok := t.index[string(*buffer)]; ok {
		return slot
	}
	return -1
}

// add is find, but takes a slot for a new key.
func (t *hashTable) add(buffer *[]byte, keys *vector.Vector, row int32) (slot int, added bool) {
	t.items, t.fields = nil, [2][]any{}
	if slot = t.find(buffer, keys, row); slot >= 0 {
		return slot, false
	}
	return t.claim(string(*buffer)), true
}

// claim takes a slot for a key that t lacks.
func (t *hashTable) claim(key string) (slot int) {
	if last := len(t.free) - 1; last >= 0 {
		slot, t.free = t.free[last], t.free[:last]
	} else {
		slot, t.slots = len(t.slots), append(t.slots, nil)
	}
	if t.index == nil {
		t.index = map[string]int{}
	}
	t.index[key], t.items = slot, nil
	return slot
}

func comparerOf(t *hashTable) text.Comparison { return t.how }

func (t *hashTable) remove(key string) bool {
	slot, ok := t.index[key]
	if ok {
		delete(t.index, key)
		t.slots[slot], t.free, t.items, t.fields = freeSlot{}, append(t.free, slot), nil, [2][]any{}
	}
	return ok
}

// put adds a pair to a dictionary, or replaces a value.
func (t *hashTable) put(buffer *[]byte, keys, values *vector.Vector, row int32, replace bool) error {
	if keys.IsNull(row) {
		return fail(row, nullArgument("key"))
	}
	if boxesArray(keys, row) {
		return fail(row, referenceComparison())
	}
	switch slot, added := t.add(buffer, keys, row); {
	case added:
		t.slots[slot] = []any{get(keys, row), get(values, row)}
	case replace:
		t.slots[slot] = []any{t.slots[slot].([]any)[0], get(values, row)}
	default:
		return fail(row, throw("ArgumentException", "drop repeated keys with Distinct or GroupBy, or set the value with [key] =",
			"the dictionary already has the key %s", Show(keys, row)))
	}
	return nil
}

// include adds an item to a set, and reports whether it is new.
func (t *hashTable) include(e *enumeration, items *vector.Vector, row int32) bool {
	e.refuseBoxedArray(row, items, row)
	slot, added := t.add(&e.keys.key, items, row)
	if added {
		t.slots[slot] = get(items, row)
	}
	return added
}

func onTables(f func(*enumeration, *hashTable, int32) error) Prepare { return onEither(nil, f) }

// asking is onTables for a member that gives a bool.
func asking(f func(e *enumeration, t *hashTable, row int32) bool) Prepare {
	return onTables(func(e *enumeration, t *hashTable, row int32) error {
		if len(e.Args[0].Args) == 2 && e.args[1].IsNull(row) {
			return nullArgument("key")
		}
		vector.Values[bool](e.out)[row] = f(e, t, row)
		return nil
	})
}

func (e *enumeration) newTable() error {
	e.newTables(e.out, e.Result)
	return nil
}

func (e *enumeration) hasKey() error {
	for _, row := range e.rows {
		vector.Values[bool](e.out)[row] = e.args[0].Objects[row].(*hashTable).find(&e.keys.key, e.args[1], row) >= 0
	}
	return nil
}

func (e *enumeration) holds(t *hashTable, row int32) bool {
	return t.find(&e.keys.key, e.args[1], row) >= 0
}

func (e *enumeration) removeKey(t *hashTable, row int32) bool {
	return e.holds(t, row) && t.remove(string(e.keys.key))
}

// fillTables adds the items or pairs of argument i to the tables in v.
func (e *enumeration) fillTables(v *vector.Vector, i int) error {
	count := 0
	return e.each(i, func(rows []int32, item *vector.Vector) error {
		if err := e.hold(v, rows, item); err != nil {
			return err
		}
		for _, row := range rows {
			if t := v.Objects[row].(*hashTable); t.isSet() {
				t.include(e, item, row)
			} else if err := t.put(&e.keys.key, item.Children[0], item.Children[1], row, false); err != nil {
				return err
			}
		}
		count += len(rows)
		return checkBoxed(rows[0], count)
	})
}

func (e *enumeration) toTable() error {
	e.newTables(e.out, e.Result)
	return e.fillTables(e.out, 0)
}

func dictionaryEntries() []Entry {
	return append(withComparer("IEqualityComparer<K>",
		impure(total("new Dictionary<K,V>()", eager(linq.newTable), "new Dictionary<string,int>($c).Count", "0")),
		impure(partial("new Dictionary<K,V>(int capacity)", withCapacity(eager(linq.newTable)), "new Dictionary<string,int>(8$c).Count", "0")),
		impure(partial("new Dictionary<K,V>(IDictionary<K,V> dictionary)", eager(linq.toTable),
			`new Dictionary<string,int>(new Dictionary<string,int> { { "a", 1 } }$c)["a"]`, "1")),
	), total("IEqualityComparer<K> Dictionary<K,V>.Comparer", map1(comparerOf), `new Dictionary<string,int>().Comparer.Equals("a", "A")`, "false"))
}

func dictionaryInterfaceEntries() []Entry {
	const sample = `new Dictionary<string,int> { { "b", 2 }, { "a", 1 } }`
	const local = "var d = " + sample + "; "
	putting := func(replace bool) Prepare {
		return onTables(func(e *enumeration, t *hashTable, row int32) error {
			return t.put(&e.keys.key, e.args[1], e.args[2], row, replace)
		})
	}
	return []Entry{
		partial("V IDictionary<K,V>.this[K key]", onTables(linq.valueOfKey), sample+`["a"]`, "1"),
		changing("void IDictionary<K,V>.this[K key] set", putting(true), local+`d["b"] = 5;`, "d", "[b, 5],[a, 1]"),
		changing("void IDictionary<K,V>.Add(K key, V value)", putting(false), local+`d.Add("c", 3);`, "d.Keys", "b,a,c"),
		changing("bool IDictionary<K,V>.Remove(K key)", asking(linq.removeKey), local+`d.Remove("b");`, "d", "[a, 1]"),
		partial("bool IDictionary<K,V>.ContainsKey(K key)", asking(linq.holds), sample+`.ContainsKey("c")`, "false"),
		partial("bool IDictionary<K,V>.ContainsValue(V value)", eager(linq.containsValue), sample+".ContainsValue(2)", "true"),
		partial("bool IDictionary<K,V>.TryGetValue(K key, out V value)", asking(linq.tryGetValue),
			`((Func<int>)(() => { int n; return `+sample+`.TryGetValue("b", out n) ? n : -1; }))()`, "2"),
		listing("ICollection<K> IDictionary<K,V>.Keys", pairField(0), sample+".Keys", "b,a"),
		listing("ICollection<V> IDictionary<K,V>.Values", pairField(1), sample+".Values", "2,1"),
	}
}

func (e *enumeration) valueOfKey(t *hashTable, row int32) error {
	slot := t.find(&e.keys.key, e.args[1], row)
	switch {
	case e.args[1].IsNull(row):
		return nullArgument("key")
	case slot < 0:
		return throw("KeyNotFoundException", "test with ContainsKey first, or use a SQL.MAP, which gives null",
			"the dictionary has no key %s", Show(e.args[1], row))
	}
	e.out.Set(row, t.slots[slot].([]any)[1])
	return CheckSize(e.out, row)
}

func (e *enumeration) tryGetValue(t *hashTable, row int32) bool {
	slot := t.find(&e.keys.key, e.args[1], row)
	if slot < 0 {
		setDefault(e.args[2], []int32{row})
	} else {
		e.args[2].Set(row, t.slots[slot].([]any)[1])
	}
	return slot >= 0
}

func (e *enumeration) containsValue() error {
	equal := e.equality()
	return e.finished(true, e.each(0, func(rows []int32, pair *vector.Vector) error {
		for _, row := range rows {
			e.done[row] = equal(row, pair.Children[1], row, e.args[1], row)
		}
		return nil
	}))
}

// tableView is a dictionary's Keys or Values, which follow its changes.
type tableView struct {
	table *hashTable
	field int
}

func pairField(field int) Prepare {
	return map1(func(t *hashTable) *tableView { return &tableView{t, field} })
}

// Items implements Collection.
func (v *tableView) Items() []any {
	fields := &v.table.fields[v.field]
	if *fields == nil {
		for _, pair := range v.table.Items() {
			*fields = append(*fields, pair.([]any)[v.field])
		}
	}
	return *fields
}

// Clone implements Mutable.
func (v *tableView) Clone() any { return &tableView{v.table.Clone().(*hashTable), v.field} }

// withCapacity makes a constructor refuse a negative first argument.
func withCapacity(construct Prepare) Prepare {
	return func(site *Site) Kernel {
		next := construct(site)
		return func(out *vector.Vector, args []*vector.Vector, rows []int32) error {
			for _, row := range rows {
				if capacity := vector.Values[int32](args[0])[row]; capacity < 0 {
					return fail(row, negativeCount("capacity", capacity))
				}
			}
			return next(out, args, rows)
		}
	}
}
