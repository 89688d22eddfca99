package builtin

import (
	"cmp"
	"slices"

	"github.com/usql/usql/lang/types"
	"github.com/usql/usql/lang/value/text"
	"github.com/usql/usql/runtime/vector"
)

// sorting says which of OrderBy, ThenBy and their Descending forms a query is.
type sorting struct{ descending, subordinate bool }

// sortKey is one of those, with its arguments.
type sortKey struct {
	*querySite
	args []*vector.Vector
}

// sortLevel is the memory for computing one key of a sort.
type sortLevel struct {
	caller    Caller
	collector Collector
	keys      *vector.Vector
}

func sortedBy(how sorting) Prepare {
	return querySite{sorting: how, operator: func(e *enumeration) error {
		return e.sortChain(e.rows, []sortKey{{e.querySite, e.args}})
	}}.prepare
}

// sortChain follows ThenBy back to OrderBy, and sorts by all their keys at once.
func (e *enumeration) sortChain(rows []int32, keys []sortKey) error {
	source := keys[0].args[0]
	if _, bad := beforeNull(source, rows); bad >= 0 {
		return fail(bad, nullArgument(source.Type.String()))
	}
	if !keys[0].sorting.subordinate {
		return e.sortByKeys(source, rows, keys)
	}
	for len(rows) > 0 {
		n, q := sameObject(source, rows), source.Objects[rows[0]].(*query)
		if err := e.sortChain(rows[:n], append([]sortKey{{q.querySite, q.args}}, keys...)); err != nil {
			return err
		}
		rows = rows[n:]
	}
	return nil
}

func (e *enumeration) sortByKeys(source *vector.Vector, rows []int32, keys []sortKey) error {
	lists, err := e.collectors[0].Collect(e.Run, source, elementOf(e.Result), rows)
	if err != nil {
		return err
	}
	compares := make([]func(row, i, j int32) int, len(keys))
	for n, key := range keys {
		if n == len(e.levels) {
			e.levels = append(e.levels, &sortLevel{})
		}
		if compares[n], err = e.levels[n].compute(e, key, lists, rows); err != nil {
			return err
		}
	}
	sorted := e.permute(lists, rows, func(row int32, order []int32) []int32 {
		slices.SortFunc(order, func(i, j int32) int {
			for _, compare := range compares {
				if c := compare(row, i, j); c != 0 {
					return c
				}
			}
			return int(i - j)
		})
		return order
	})
	return e.eachOf(sorted, rows, e.yield)
}

// compute finds every element's key, and returns how two elements of a row compare by it.
func (l *sortLevel) compute(e *enumeration, key sortKey, lists *vector.Vector, rows []int32) (func(row, i, j int32) int, error) {
	_, t := key.Args[1].Signature()
	if l.keys != nil && l.keys.Children[0].Type != t {
		*l = sortLevel{}
	}
	l.collector.begin(t, e.size())
	err := e.eachOf(lists, rows, func(rows []int32, item *vector.Vector) error {
		result, err := l.caller.Call(key.args[1], rows, item)
		if err != nil {
			return err
		}
		return l.collector.add(rows, result)
	})
	if err != nil {
		return nil, err
	}
	l.keys = l.collector.end(rows)
	compare, err := elementOrder(l.keys, comparer(key.Site, key.args))
	if err != nil {
		return nil, fail(rows[0], err)
	}
	if key.sorting.descending {
		return func(row, i, j int32) int { return compare(row, j, i) }, nil
	}
	return compare, nil
}

// elementOrder returns how two elements of a row's list compare, under a comparer that may be nil.
func elementOrder(lists, how *vector.Vector) (func(row, i, j int32) int, error) {
	elements, spans, under := lists.Children[0], lists.Spans(), text.CurrentCulture
	compare, err := orderOf(elements.Type, under)
	return func(row, i, j int32) int {
		if wanted := comparisonAt(how, row, text.CurrentCulture); wanted != under {
			under = wanted
			compare, _ = orderOf(elements.Type, under) // it has one, as found above
		}
		first := int32(spans[row].Offset)
		return compare(elements, first+i, elements, first+j)
	}, err
}

// permute returns lists with the elements that arrange picks for each row, given all its indexes.
func (e *enumeration) permute(lists *vector.Vector, rows []int32, arrange func(row int32, order []int32) []int32) *vector.Vector {
	listType := lists.Type
	if e.temporaries[1] == nil {
		listType = types.SqlArray(lists.Children[0].Type)
	}
	out := e.temporary(1, listType)
	source, spans, from := lists.Spans(), out.Spans(), e.from[:0]
	for _, row := range rows {
		start := len(from)
		from = append(from, vector.All(int(source[row].Len))...)
		from = append(from[:start], arrange(row, from[start:])...)
		for i := start; i < len(from); i++ {
			from[i] += int32(source[row].Offset)
		}
		spans[row] = vector.Span{Offset: uint32(start), Len: uint32(len(from) - start)}
	}
	e.from = from
	out.Children[0].Gather(lists.Children[0], from)
	return out
}

// rearranged returns argument 0, permuted.
func (e *enumeration) rearranged(arrange func(row int32, order []int32) []int32) (*vector.Vector, error) {
	lists, err := e.collect(0)
	if err != nil {
		return nil, err
	}
	return e.permute(lists, e.rows, arrange), nil
}

func (e *enumeration) reversed() (*vector.Vector, error) {
	lists, err := e.collect(0)
	if err != nil {
		return nil, err
	}
	return e.rearrangedRange(lists, func(_ int32, order []int32) { slices.Reverse(order) })
}

// tail is TakeLast, or else SkipLast.
func tail(take bool) Prepare {
	return walking(func(e *enumeration) (*vector.Vector, error) {
		return e.rearranged(func(row int32, order []int32) []int32 {
			cut := len(order) - min(len(order), max(0, int(vector.Values[int32](e.args[1])[row])))
			if take {
				return order[cut:]
			}
			return order[:cut]
		})
	})
}

// walking makes a query of an operator that builds lists.
func walking(build func(e *enumeration) (*vector.Vector, error)) Prepare {
	return lazy(func(e *enumeration) error {
		lists, err := build(e)
		if err != nil {
			return err
		}
		return e.eachOf(lists, e.rows, e.yield)
	})
}

// sorted returns argument 0 in its elements' own order, or in that of a comparer or a Comparison.
func (e *enumeration) sorted() (*vector.Vector, error) {
	lists, err := e.collect(0)
	if err != nil {
		return nil, err
	}
	compare, err := elementOrder(lists, comparer(e.Site, e.args))
	if e.isFunc(1) {
		compare, err = e.orderByCalling(lists, &err), nil
	} else if err != nil {
		return nil, fail(e.rows[0], err)
	}
	sorted, outside := e.rearrangedRange(lists, func(row int32, order []int32) {
		slices.SortStableFunc(order, func(i, j int32) int { return compare(row, i, j) })
	})
	return sorted, cmp.Or(outside, err)
}

// orderByCalling compares elements with argument 1, and keeps its first failure in *err.
func (e *enumeration) orderByCalling(lists *vector.Vector, err *error) func(row, i, j int32) int {
	return func(row, i, j int32) int {
		rows, first, elements := vector.All(int(row) + 1)[row:], int32(lists.Spans()[row].Offset), lists.Children[0]
		a, b := e.temporary(0, elements.Type), e.temporary(2, elements.Type)
		Share(a, rows, elements, []int32{first + i})
		Share(b, rows, elements, []int32{first + j})
		var result *vector.Vector
		if *err == nil {
			result, *err = e.call(1, rows, a, b)
		}
		if *err != nil {
			return 0
		}
		return int(vector.Values[int32](result)[row])
	}
}
