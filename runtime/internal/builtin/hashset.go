package builtin

import (
	"cmp"
	"maps"
	"slices"

	"github.com/usql/usql/lang/types"
	"github.com/usql/usql/runtime/vector"
)

func hashSetEntries() []Entry {
	const sample = "new HashSet<int> { 3, 1, 4 }"
	const local = "var s = " + sample + "; "
	relation := func(name string, holds func(mine, others, both int) bool, other, result string) Entry {
		return partial("bool HashSet<T>."+name+"(IEnumerable<T> other)", withOtherSet(func(e *enumeration, t, other *hashTable, row int32) {
			vector.Values[bool](e.out)[row] = holds(len(t.index), len(other.index), len(t.keysIn(other, true)))
		}), sample+"."+name+"(new[] { "+other+" })", result)
	}
	return append(withComparer("IEqualityComparer<T>",
		impure(total("new HashSet<T>()", eager(linq.newTable), "new HashSet<string>($c).Count", "0")),
		impure(listing("new HashSet<T>(IEnumerable<T> collection)", eager(linq.toTable), `new HashSet<string>("b a b".Split(' ')$c)`, "b,a")),
	),
		changing("bool HashSet<T>.Add(T item)", asking(func(e *enumeration, t *hashTable, row int32) bool {
			return t.include(e, e.args[1], row)
		}), local+"s.Add(1); s.Add(5);", "s", "3,1,4,5"),
		changing("bool HashSet<T>.Remove(T item)", asking(linq.removeKey), local+"s.Remove(1);", "s", "3,4"),
		changing("void HashSet<T>.UnionWith(IEnumerable<T> other)", eager(func(e *enumeration) error { return e.fillTables(e.args[0], 1) }),
			local+"s.UnionWith(new[] { 1, 5 });", "s", "3,1,4,5"),
		changing("void HashSet<T>.ExceptWith(IEnumerable<T> other)", withOtherSet(func(_ *enumeration, t, other *hashTable, _ int32) {
			for _, key := range other.keysIn(t, true) {
				t.remove(key)
			}
		}), local+"s.ExceptWith(new[] { 1, 5 });", "s", "3,4"),
		changing("void HashSet<T>.IntersectWith(IEnumerable<T> other)", withOtherSet(func(_ *enumeration, t, other *hashTable, _ int32) {
			for _, key := range t.keysIn(other, false) {
				t.remove(key)
			}
		}), local+"s.IntersectWith(new[] { 1, 5 });", "s", "1"),
		changing("void HashSet<T>.SymmetricExceptWith(IEnumerable<T> other)", withOtherSet(func(_ *enumeration, t, other *hashTable, _ int32) {
			for _, key := range other.keysIn(&hashTable{}, false) {
				if !t.remove(key) {
					slot := t.claim(key)
					t.slots[slot] = other.slots[other.index[key]]
				}
			}
		}), local+"s.SymmetricExceptWith(new[] { 1, 5 });", "s.OrderBy(n => n)", "3,4,5"),
		changing("int HashSet<T>.RemoveWhere(Predicate<T> match)", eager(linq.removeWhere), local+"s.RemoveWhere(n => n > 2);", "s", "1"),
		changing("void HashSet<T>.CopyTo(T[] array)", copying(copyRoles{target: 1}), local+"var a = new int[4]; s.CopyTo(a);", "a", "3,1,4,0"),
		changing("void HashSet<T>.TrimExcess()", onTables(func(_ *enumeration, t *hashTable, _ int32) error {
			keys, old := t.keysIn(&hashTable{}, false), *t
			*t = hashTable{class: t.class, how: t.how}
			for _, key := range keys {
				slot := t.claim(key)
				t.slots[slot] = old.slots[old.index[key]]
			}
			return nil
		}), local+"s.Remove(3); s.TrimExcess(); s.Add(5);", "s", "1,4,5"),
		total("IEqualityComparer<T> HashSet<T>.Comparer", map1(comparerOf), `new HashSet<string>(StringComparer.OrdinalIgnoreCase).Comparer.Equals("a", "A")`, "true"),
		relation("IsSubsetOf", func(mine, _, both int) bool { return both == mine }, "1, 3, 4", "true"),
		relation("IsProperSubsetOf", func(mine, others, both int) bool { return both == mine && others > mine }, "1, 3, 4", "false"),
		relation("IsSupersetOf", func(_, others, both int) bool { return both == others }, "1, 1", "true"),
		relation("IsProperSupersetOf", func(mine, others, both int) bool { return both == others && mine > others }, "1", "true"),
		relation("Overlaps", func(_, _, both int) bool { return both > 0 }, "5, 4", "true"),
		relation("SetEquals", func(mine, others, both int) bool { return both == mine && both == others }, "1, 3, 4, 4", "true"),
	)
}

// keysIn lists in order the keys of t that another table has, or those that it lacks.
func (t *hashTable) keysIn(other *hashTable, wanted bool) []string {
	keys := slices.SortedFunc(maps.Keys(t.index), func(a, b string) int { return cmp.Compare(t.index[a], t.index[b]) })
	return slices.DeleteFunc(keys, func(key string) bool {
		_, has := other.index[key]
		return has != wanted
	})
}

// withOtherSet makes the kernel of a member that needs its argument as a set like the receiver.
func withOtherSet(f func(e *enumeration, t, other *hashTable, row int32)) Prepare {
	return eager(func(e *enumeration) error {
		others := e.temporary(0, types.Object)
		for _, row := range e.rows {
			t := e.args[0].Objects[row].(*hashTable)
			others.Objects[row] = &hashTable{class: t.class, how: t.how}
		}
		if err := e.fillTables(others, 1); err != nil {
			return err
		}
		for _, row := range e.rows {
			f(e, e.args[0].Objects[row].(*hashTable), others.Objects[row].(*hashTable), row)
		}
		return nil
	})
}

func (e *enumeration) removeWhere() error {
	matches := &e.collectors[0]
	matches.begin(elementOf(e.Args[0]), e.size())
	if err := e.matching(true, matches.add); err != nil {
		return err
	}
	removed := vector.Values[int32](e.out)
	setRows(removed, 0, e.rows)
	for i, row := range matches.owners {
		t := e.args[0].Objects[row].(*hashTable)
		t.find(&e.keys.key, matches.flat, int32(i))
		removed[row] += int32(Bit(t.remove(string(e.keys.key))))
	}
	return nil
}
