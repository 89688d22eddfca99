package builtin

import (
	"cmp"

	"github.com/usql/usql/lang/types"
)

func listCapacityEntries() []Entry {
	const local = "var l = new List<int> { 3, 1, 4, 1, 5 }; "
	return []Entry{
		impure(total("int List<T>.Capacity", map1(func(l *itemList) int32 { return int32(l.room()) }), "new List<int> { 3, 1, 4, 1, 5 }.Capacity", "8")),
		changing("int List<T>.Capacity set", onLists(linq.setCapacity), local+"l.Capacity = 6;", "l.Capacity", "6"),
		changing("void List<T>.TrimExcess()", onLists(func(_ *enumeration, l *itemList, _ int32) error {
			if len(l.items) < l.room()*9/10 {
				l.capacity = 0
			}
			return nil
		}), local+"l.TrimExcess();", "l.Capacity", "5"),
		changing("ReadOnlyCollection<T> List<T>.AsReadOnly()", eager(linq.asReadOnly), local+"var view = l.AsReadOnly(); l.RemoveAt(0);", "view", "1,4,1,5"),
	}
}

// room is the list's Capacity, which is only counted.
func (l *itemList) room() int { return max(l.capacity, len(l.items)) }

// replace changes the list's items, and its capacity as .NET would.
func (l *itemList) replace(items []any) {
	if l.capacity = l.room(); len(items) > l.capacity {
		l.capacity = cmp.Or(2*l.capacity, 4)
	}
	l.items = items
}

func (e *enumeration) setCapacity(l *itemList, row int32) error {
	capacity := int(e.intArgument(len(e.args)-1, row, 0))
	if capacity < len(l.items) {
		return argumentOutOfRange("the capacity %d is less than the count %d", capacity, len(l.items))
	}
	l.capacity = capacity
	return nil
}

func newList(c *call) error {
	capacity := readOptional[int32](c, types.KindInt, 0)
	return eachResult(c, func(row int32) (*itemList, error) {
		if capacity.or(row, 0) < 0 {
			return nil, negativeCount("capacity", capacity[row])
		}
		return &itemList{class: c.Result, capacity: int(capacity.or(row, 0))}, nil
	})
}

// readOnlyList is a ReadOnlyCollection, which shows later changes to its list.
type readOnlyList struct {
	list  *itemList
	class *types.Type
}

func (r *readOnlyList) classType() *types.Type { return r.class }

// Items implements Collection.
func (r *readOnlyList) Items() []any { return r.list.items }

// Clone implements Mutable.
func (r *readOnlyList) Clone() any { return &readOnlyList{r.list.Clone().(*itemList), r.class} }

func (e *enumeration) asReadOnly() error {
	if e.Args[0].Kind == types.KindClass {
		for _, row := range e.rows {
			e.out.Objects[row] = e.listAt(row)
		}
	} else if err := e.convertAll(); err != nil {
		return err
	}
	for _, row := range e.rows {
		e.out.Objects[row] = &readOnlyList{e.out.Objects[row].(*itemList), e.Result}
	}
	return nil
}
