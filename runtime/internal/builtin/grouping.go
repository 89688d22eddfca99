package builtin

import (
	"slices"

	"github.com/usql/usql/runtime/vector"
)

// grouping is an IGrouping. It is Transient.
type grouping struct {
	*groupSet
	number int32
}

// groupSet is the groups that one operator made for all rows.
type groupSet struct {
	keys, source *vector.Vector // by element
	numbers      []int32        // by element: its group
	firsts       []int32        // by group: a row of keys
	sizes        []int32

	// The elements are put in the order of their groups only if they are wanted.
	arranged bool
	items    *vector.Vector
	starts   []int32
	order    []int32

	groups  []grouping
	objects *vector.Vector // points to groups, and only grows
	kept    *groupSet
}

// reset makes s the groups of some elements, whose keys have been numbered.
func (s *groupSet) reset(keys, source *vector.Vector, n *numbering) {
	s.keys, s.source, s.numbers, s.firsts, s.sizes, s.arranged, s.kept = keys, source, n.numbers, n.firsts, n.sizes, false, nil
	if count := len(s.sizes); count > len(s.groups) {
		s.makeGroups(count + count/4)
		s.objects.Reset(len(s.groups))
		for i := range s.groups {
			s.objects.Objects[i] = &s.groups[i]
		}
	}
}

func (s *groupSet) makeGroups(count int) {
	s.groups = make([]grouping, count)
	for i := range s.groups {
		s.groups[i] = grouping{s, int32(i)}
	}
}

func (s *groupSet) arrange() {
	if s.arranged {
		return
	}
	s.starts, s.order = sized(s.starts, len(s.sizes)), sized(s.order, len(s.numbers))
	end := int32(0)
	for group, size := range s.sizes {
		end += size
		s.starts[group] = end
	}
	for element, group := range slices.Backward(s.numbers) {
		s.starts[group]--
		s.order[s.starts[group]] = int32(element)
	}
	s.items, s.arranged = renew(s.items, s.source.Type, len(s.order)), true
	Share(s.items, vector.All(len(s.order)), s.source, s.order)
}

// lists sets *lists to the elements of rows of groups, which are all from s.
func (s *groupSet) lists(lists **vector.Vector, groups *vector.Vector, rows []int32) *vector.Vector {
	s.arrange()
	spans := renewLists(lists, s.items.Type, groups.Len()).Spans()
	(*lists).ShareChild(s.items)
	for _, row := range rows {
		spans[row] = groups.Objects[row].(*grouping).span()
	}
	return *lists
}

// span needs the set to be arranged.
func (g *grouping) span() vector.Span {
	return vector.Span{Offset: uint32(g.starts[g.number]), Len: uint32(g.sizes[g.number])}
}

// Keep implements Transient. It copies the whole set, once.
func (g *grouping) Keep() any {
	if s := g.groupSet; s.kept == nil {
		s.arrange()
		count, all := len(s.sizes), vector.All(s.items.Len())
		s.kept = &groupSet{keys: renew(nil, s.keys.Type, count), firsts: vector.All(count), sizes: slices.Clone(s.sizes),
			arranged: true, items: Snapshot(s.items, all), starts: slices.Clone(s.starts)}
		Store(s.kept.keys, s.kept.firsts, s.keys, s.firsts)
		s.kept.makeGroups(count)
		s.kept.kept = s.kept
	}
	return &g.kept.groups[g.number]
}

// values returns the items and then the key, in the form of Vector.Get.
func (g *grouping) values() (values []any) {
	g.arrange()
	for _, row := range g.span().AppendRows(nil) {
		values = append(values, g.items.Get(row))
	}
	return append(values, g.keys.Get(g.firsts[g.number]))
}

// Clone implements Mutable.
func (g *grouping) Clone() any {
	values, n := Clone(g.values()).([]any), g.sizes[g.number]
	s := &groupSet{keys: renew(nil, g.keys.Type, 1), firsts: []int32{0}, sizes: []int32{n}, arranged: true, items: renew(nil, g.items.Type, int(n)), starts: []int32{0}}
	s.keys.Set(0, values[n])
	for i, item := range values[:n] {
		s.items.Set(int32(i), item)
	}
	s.makeGroups(1)
	s.kept = s
	return &s.groups[0]
}

// sameGrouping returns how many of the first rows hold groups from the set of g.
func sameGrouping(g *grouping, v *vector.Vector, rows []int32) int {
	for i, row := range rows {
		if other, ok := v.Objects[row].(*grouping); !ok || other.groupSet != g.groupSet {
			return i
		}
	}
	return len(rows)
}

// groupKeys sets rows of out, which has been Reset, to the keys of groups.
func (e *enumeration) groupKeys(out, groups *vector.Vector, rows []int32) error {
	for all := len(rows); len(rows) > 0; {
		first := groups.Objects[rows[0]].(*grouping)
		n := sameGrouping(first, groups, rows)
		e.from = sized(e.from, n)
		for i, row := range rows[:n] {
			e.from[i] = first.firsts[groups.Objects[row].(*grouping).number]
		}
		if n == all {
			Share(out, rows, first.keys, e.from)
			return nil
		}
		out.Copy(rows[:n], first.keys, e.from)
		if err := CheckSize(out, rows[0]); err != nil {
			return err
		}
		rows = rows[n:]
	}
	return nil
}
