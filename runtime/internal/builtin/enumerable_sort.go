package builtin

import (
	"cmp"
	"math/bits"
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
	mapper    mapper
	keys      *vector.Vector // lists like those being sorted
}

func sortedBy(how sorting) Prepare {
	return querySite{sorting: how, sorts: true, whole: linq.sortAll, operator: func(e *enumeration) error {
		return e.sortChain(e.rows, []sortKey{{e.querySite, e.args}})
	}}.prepare
}

// sortAll is sortChain for a sequence that can be spread out, and else gives nil.
func (e *enumeration) sortAll() *vector.Vector {
	keys := []sortKey{{e.querySite, e.args}}
	for keys[0].sorting.subordinate {
		source := keys[0].args[0]
		if _, null := beforeNull(source, e.rows); null >= 0 || sameObject(source, e.rows) < len(e.rows) || len(keys) > maxSortKeys {
			return nil
		}
		q := source.Objects[e.rows[0]].(*query)
		keys = slices.Insert(keys, 0, sortKey{q.querySite, q.args})
	}
	for n, key := range keys {
		if !e.level(n).mapper.accepts(key.args[1], e.rows) {
			return nil
		}
	}
	lists := e.packers[0].pack(e.spreaders[0].spread(keys[0].args[0], elementOf(e.Result), e.rows), e.rows)
	for n, key := range keys {
		if e.levels[n].keys = e.levels[n].mapper.apply(key.args[1], lists, e.rows); e.levels[n].keys == nil {
			return nil
		}
	}
	sorted, _ := e.sortByLevels(lists, e.rows, keys)
	return sorted
}

func (e *enumeration) level(n int) *sortLevel {
	if n == len(e.levels) {
		e.levels = append(e.levels, &sortLevel{})
	}
	return e.levels[n]
}

// sortChain follows ThenBy back to OrderBy, and sorts by all their keys at once.
func (e *enumeration) sortChain(rows []int32, keys []sortKey) error {
	source := keys[0].args[0]
	if _, bad := beforeNull(source, rows); bad >= 0 {
		return fail(bad, nullArgument(source.Type.String()))
	}
	if !keys[0].sorting.subordinate {
		return e.sortByKeys(source, rows, keys)
	} else if len(keys) > maxSortKeys {
		return nestedTooDeep(maxSortKeys)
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
	for n, key := range keys {
		if err := e.level(n).compute(e, key, lists, rows); err != nil {
			return err
		}
	}
	sorted, err := e.sortByLevels(lists, rows, keys)
	if err != nil {
		return fail(rows[0], err)
	}
	return e.eachOf(sorted, rows, e.yield)
}

// compute finds every element's key.
func (l *sortLevel) compute(e *enumeration, key sortKey, lists *vector.Vector, rows []int32) error {
	if l.mapper.accepts(key.args[1], rows) {
		if l.keys = l.mapper.apply(key.args[1], e.packers[0].pack(lists, rows), rows); l.keys != nil {
			return nil
		}
	}
	_, t := key.Args[1].Signature()
	if l.collector.flat != nil && l.collector.flat.Type != t {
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
	if err == nil {
		l.keys = l.collector.end(rows)
	}
	return err
}

// sortByLevels sorts lists by the keys that have been computed. It gives nil and an error if they have no order.
func (e *enumeration) sortByLevels(lists *vector.Vector, rows []int32, keys []sortKey) (_ *vector.Vector, err error) {
	compares := make([]func(row, i, j int32) int, len(keys))
	for n, key := range keys {
		if compares[n], err = elementOrder(e.levels[n].keys, comparer(key.Site, key.args)); err != nil {
			return nil, err
		}
	}
	var current int32
	compare := func(i, j int32) int {
		for n, compare := range compares {
			if c := compare(current, i, j); c != 0 {
				return c * (1 - 2*Bit(keys[n].sorting.descending))
			}
		}
		return int(i - j)
	}
	first, ranked := e.levels[0].keys, comparer(keys[0].Site, keys[0].args) == nil
	return e.permute(lists, rows, func(row int32, order []int32) []int32 {
		current = row
		if e.ranks = sized(e.ranks, len(order)); ranked && setRanks(e.ranks, first.Children[0], first.Spans()[row]) {
			sortByRanks(order, e.ranks, keys[0].sorting.descending, len(keys) == 1 && first.Children[0].Type == types.Int, compare)
		} else {
			slices.SortFunc(order, compare)
		}
		return order
	}), nil
}

// setRanks gives each of some keys a number that is less only where the key is, and reports whether it could.
func setRanks(ranks []uint64, keys *vector.Vector, span vector.Span) (ok bool) {
	switch {
	case keys.Nulls != nil:
		return false
	case keys.Type == types.Int:
		for i, x := range within(vector.Values[int32](keys), span) {
			ranks[i] = uint64(x)<<32 ^ 1<<63
		}
		return true
	case keys.Type == types.String:
		for i, key := range within(keys.Spans(), span) {
			if ranks[i], ok = text.CulturalRank(key.In(keys.Bytes)); !ok {
				break
			}
		}
	}
	return ok
}

// sortByRanks sorts plain numbers, with each index in the low bits, and compares only where those tie and are not decisive.
func sortByRanks(order []int32, ranks []uint64, descending, decisive bool, compare func(i, j int32) int) {
	index, flip := uint64(1)<<bits.Len(uint(len(order)))-1, -uint64(Bit(descending))
	for i, rank := range ranks {
		ranks[i] = (rank^flip)&^index | uint64(i)
	}
	sortNumbers(ranks)
	for i, rank := range ranks {
		order[i] = int32(rank & index)
	}
	for from, to := 0, 1; !decisive && to <= len(order); to++ {
		if to == len(order) || ranks[to]^ranks[from] > index {
			if to-from > 1 {
				slices.SortFunc(order[from:to], compare)
			}
			from = to
		}
	}
}

// sortNumbers inserts with no branch on the values, which for a short list beats the few comparisons of a real sort.
func sortNumbers(numbers []uint64) {
	if len(numbers) > 64 {
		slices.Sort(numbers)
		return
	}
	for n, x := range numbers {
		var before uint64
		for i, y := range numbers[:n] {
			numbers[i], before = min(y, max(before, x)), y
		}
		numbers[n] = max(before, x)
	}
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
	out := renewLists(&e.temporaries[1], lists.Children[0].Type, e.size())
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
	out.Children[0].Reset(len(from))
	Share(out.Children[0], vector.All(len(from)), lists.Children[0], from)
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
	return lazy(walking(func(e *enumeration) (*vector.Vector, error) {
		return e.rearranged(func(row int32, order []int32) []int32 {
			cut := len(order) - min(len(order), max(0, int(vector.Values[int32](e.args[1])[row])))
			if take {
				return order[cut:]
			}
			return order[:cut]
		})
	}))
}

// walking makes a lazy operator of one that builds lists.
func walking(build func(e *enumeration) (*vector.Vector, error)) func(e *enumeration) error {
	return func(e *enumeration) error {
		lists, err := build(e)
		if err != nil {
			return err
		}
		return e.eachOf(lists, e.rows, e.yield)
	}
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
