package builtin

import (
	"github.com/usql/usql/lang/types"
	"github.com/usql/usql/runtime/vector"
)

// direct returns the lists that argument 0 stands for, if it is just lists and there is no lambda.
func (e *enumeration) direct() (*vector.Vector, bool) {
	v := underlying(e.args[0], e.rows)
	return v, v.Layout() == vector.List && !e.isFunc(1) && e.require(0) == nil
}

// countGroups is Count where all rows hold groups, and reports whether they do.
func countGroups(counts []int32, v *vector.Vector, rows []int32) bool {
	objects := v.Objects
	for _, row := range rows {
		g, ok := objects[row].(*grouping)
		if !ok {
			return false
		}
		counts[row] = g.sizes[g.number]
	}
	return true
}

func (e *enumeration) count() error {
	if v := e.args[0]; len(e.args) == 1 && e.Result == types.Int && v.Layout() == vector.Boxed && v.Nulls == nil && countGroups(vector.Values[int32](e.out), v, e.rows) {
		return nil
	}
	counts := e.zeroCounts()
	if !e.countKnown(counts) && !e.countSpread(counts) {
		if err := e.countEach(counts); err != nil {
			return err
		}
	}
	if e.Result.Kind == types.KindLong {
		for _, row := range e.rows {
			vector.Values[int64](e.out)[row] = int64(counts[row])
		}
	} else {
		copy(vector.Values[int32](e.out), counts)
	}
	return nil
}

// countKnown counts the rows that know their count, and reports whether all do.
func (e *enumeration) countKnown(counts []int32) bool {
	v, left := underlying(e.args[0], e.rows), len(e.rows)
	switch {
	case e.isFunc(1) || v.Layout() != vector.Boxed && v.Type != types.Bytes:
		return false
	case v.Type == types.Bytes:
		setLengths(counts, v, e.rows)
		return e.require(0) == nil
	}
	for _, row := range e.rows {
		if known, ok := v.Objects[row].(Collection); ok {
			counts[row], e.done[row], left = int32(len(known.Items())), true, left-1
		}
	}
	return left == 0
}

func setLengths(counts []int32, v *vector.Vector, rows []int32) {
	spans := v.Spans()
	for _, row := range rows {
		counts[row] = int32(spans[row].Len)
	}
}

func (e *enumeration) countSpread(counts []int32) bool {
	lists := e.spreadMapped()
	switch {
	case lists == nil:
		return false
	case !e.isFunc(1):
		setLengths(counts, lists, e.rows)
		return true
	}
	marks, spans := vector.Values[uint8](lists.Children[0]), lists.Spans()
	for _, row := range e.rows {
		count := int32(0)
		for _, mark := range within(marks, spans[row]) {
			count += int32(mark)
		}
		counts[row] = count
	}
	return true
}

func (e *enumeration) countEach(counts []int32) error {
	return e.matching(true, func(rows []int32, _ *vector.Vector) error {
		for _, row := range rows {
			if counts[row]++; counts[row] < 0 {
				return fail(row, throw("OverflowException", "count fewer elements", "the count is past the range of int"))
			}
		}
		return nil
	})
}

// finish is a Yield that ends its rows.
func (e *enumeration) finish(rows []int32, _ *vector.Vector) error {
	setRows(e.done, true, rows)
	return nil
}

// finished sets the result to whether each row's enumeration was ended, or was not.
func (e *enumeration) finished(wanted bool, err error) error {
	out := vector.Values[bool](e.out)
	for _, row := range e.rows {
		out[row] = e.done[row] == wanted
	}
	return err
}

func (e *enumeration) any() error { return e.finished(true, e.matching(true, e.finish)) }

func (e *enumeration) all() error { return e.finished(false, e.matching(false, e.finish)) }

func (e *enumeration) contains() error {
	if e.containsDirectly() {
		return nil
	}
	if v := e.args[0]; len(e.args) == 2 && v.Layout() == vector.Boxed {
		out := vector.Values[bool](e.out)
		e.own = append(e.own[:0], e.those(e.rows, func(row int32) bool {
			set, ok := v.Objects[row].(*hashTable)
			if ok = ok && set.isSet(); ok {
				out[row] = set.find(&e.keys.key, e.args[1], row) >= 0
			}
			return !ok
		})...)
		e.rows = e.own
	}
	equal := e.equality()
	return e.finished(true, e.each(0, func(rows []int32, item *vector.Vector) error {
		for _, row := range rows {
			e.done[row] = equal(row, item, row, e.args[1], row)
		}
		return nil
	}))
}

// positions finds where argument 1, a value or a predicate, first or last matches, or -1.
func (e *enumeration) positions(last bool, found []int32) error {
	return e.positionsWithin(last, found, 1, func(_, _ int32) bool { return true })
}

// positionsWithin is positions for the argument sought, and for the indexes that within allows.
func (e *enumeration) positionsWithin(last bool, found []int32, sought int, within func(row, index int32) bool) error {
	counts, equal := e.zeroCounts(), e.equality()
	setRows(found, -1, e.rows)
	byValue := e.Args[sought] == elementOf(e.Args[0])
	return e.each(0, func(rows []int32, item *vector.Vector) (err error) {
		rows = e.those(rows, func(row int32) bool {
			counts[row]++
			return within(row, counts[row]-1)
		})
		var result *vector.Vector
		if !byValue && len(rows) > 0 {
			if result, err = e.call(sought, rows, item); err != nil {
				return err
			}
		}
		for _, row := range rows {
			if byValue && equal(row, item, row, e.args[sought], row) || !byValue && vector.Values[bool](result)[row] {
				found[row], e.done[row] = counts[row]-1, !last
			}
		}
		return nil
	})
}

func (e *enumeration) indexOf() error { return e.positions(false, vector.Values[int32](e.out)) }

func (e *enumeration) lastIndexOf() error { return e.positions(true, vector.Values[int32](e.out)) }

func (e *enumeration) sequenceEqual() error {
	second, err := e.collect(1)
	if err != nil {
		return err
	}
	spans, counts, equal := second.Spans(), e.zeroCounts(), e.equality()
	err = e.each(0, func(rows []int32, item *vector.Vector) error {
		for _, row := range rows {
			e.done[row] = counts[row] == int32(spans[row].Len) ||
				!equal(row, item, row, second.Children[0], int32(spans[row].Offset)+counts[row])
			counts[row]++
		}
		return nil
	})
	for _, row := range e.rows {
		vector.Values[bool](e.out)[row] = !e.done[row] && counts[row] == int32(spans[row].Len)
	}
	return err
}

// choice is which element an operator picks.
type choice uint8

const (
	pickFirst choice = iota
	pickLast
	pickSingle
	pickAt // the one that argument 1 numbers
)

// picking makes the kernel of First, Last, Single, ElementAt, their OrDefault forms, and indexers.
func picking(which choice, orDefault bool) Prepare {
	return eager(func(e *enumeration) error {
		found := e.clearMask()
		if lists := e.pickable(which); lists != nil {
			if e.pickDirectly(which, lists) {
				return nil
			}
		} else if err := e.pickEach(which); err != nil {
			return err
		}
		missing := e.those(e.rows, func(row int32) bool { return !found[row] })
		if len(missing) > 0 && !orDefault {
			return fail(missing[0], e.noElement(which, missing[0]))
		}
		setDefault(e.out, missing)
		return nil
	})
}

// pickable returns lists to pick from by index, if there are such that cost no more than enumerating.
func (e *enumeration) pickable(which choice) *vector.Vector {
	lists, direct := e.direct()
	switch {
	case which == pickSingle:
		return nil
	case direct:
		return lists
	case !e.isFunc(1) && (which == pickLast || isSorted(e.args[0], e.rows[0])):
		return e.spread(0)
	}
	return nil
}

// pickDirectly sets e.mask where there is an element, and reports whether every row has one.
func (e *enumeration) pickDirectly(which choice, lists *vector.Vector) bool {
	e.passed, e.from = sized(e.passed, len(e.rows)), sized(e.from, len(e.rows))
	spans, found, to, from, n := lists.Spans(), e.mask, e.passed, e.from, 0
	var indexes []uint32
	if which == pickAt {
		indexes = vector.Values[uint32](e.args[1])
	}
	for _, row := range e.rows {
		span, index := spans[row], uint32(0)
		switch which {
		case pickAt:
			index = indexes[row]
		case pickLast:
			index = span.Len - 1
		}
		to[n], from[n], found[row] = row, int32(span.Offset+index), index < span.Len
		n += Bit(index < span.Len)
	}
	Share(e.out, to[:n], lists.Children[0], from[:n])
	return n == len(e.rows)
}

func (e *enumeration) pickEach(which choice) error {
	found, counts := e.mask, e.zeroCounts()
	if v := e.args[0]; which == pickAt && v.Layout() == vector.Boxed {
		for _, row := range e.rows {
			if known, ok := v.Objects[row].(Collection); ok {
				items, index := known.Items(), vector.Values[uint32](e.args[1])[row]
				if e.done[row], found[row], counts[row] = true, int64(index) < int64(len(items)), int32(len(items)); found[row] {
					e.out.Set(row, items[index])
				}
			}
		}
	}
	return e.matching(true, func(rows []int32, item *vector.Vector) error {
		if which == pickAt {
			rows = e.those(rows, func(row int32) bool {
				counts[row]++
				return counts[row]-1 == vector.Values[int32](e.args[1])[row]
			})
		}
		for _, row := range rows {
			if which == pickSingle && found[row] {
				return fail(row, throw("InvalidOperationException", "use First to take the first",
					"the sequence has more than one such element: %s and %s", Show(e.out, row), Show(item, row)))
			}
			found[row], e.done[row] = true, which == pickFirst || which == pickAt
		}
		return StoreRows(e.out, item, rows)
	})
}

func (e *enumeration) noElement(which choice, row int32) error {
	switch lists, direct := e.direct(); {
	case which == pickAt && direct:
		return badIndex(e.Args[0], vector.Values[int32](e.args[1])[row], int(lists.Spans()[row].Len))
	case which == pickAt:
		return badIndex(e.Args[0], vector.Values[int32](e.args[1])[row], int(e.counts[row]))
	case e.isFunc(1):
		return throw("InvalidOperationException", "use the OrDefault form, or test with Any first", "no element of the sequence matches")
	}
	return errEmptySequence()
}

func errEmptySequence() error {
	return throw("InvalidOperationException", "test with Any first, or use DefaultIfEmpty", "the sequence has no elements")
}

func badIndex(of *types.Type, index int32, length int) error {
	kind := "ArgumentOutOfRangeException"
	if of.Kind == types.KindArray || of == types.Bytes {
		kind = "IndexOutOfRangeException"
	}
	return throw(kind, "test the length first, or use ElementAtOrDefault", "there is no index %d in the %s, whose length is %d", index, of, length)
}

func (e *enumeration) forEach() error { return e.mapped(ignore) }

// gathering makes the kernel of a member that returns, as an array or a List, what a lazy operator yields.
func gathering(operator func(e *enumeration) error) Prepare {
	return eager(func(e *enumeration) error {
		c := &e.collectors[1]
		c.begin(elementOf(e.Result), e.size())
		e.yield = c.add
		if err := operator(e); err != nil {
			return err
		}
		return e.give(c.end(e.rows))
	})
}

// convertAll is ToArray, ToList and the constructors that take a sequence.
func (e *enumeration) convertAll() error {
	lists, err := e.collect(0)
	if err != nil {
		return err
	}
	if lists.Type == e.Result && e.Result.Kind == types.KindArray { // either may then be changed
		return StoreRows(e.out, lists, e.rows)
	}
	return e.give(lists)
}

// give makes lists the result, in whichever form that has.
func (e *enumeration) give(lists *vector.Vector) error {
	switch e.out.Layout() {
	case vector.List:
		Share(e.out, e.rows, lists, e.rows)
	case vector.Text:
		e.out.ShareBytes(vector.Values[byte](lists.Children[0]))
		copy(e.out.Spans(), lists.Spans())
	default:
		if err := e.hold(e.out, e.rows, lists); err != nil {
			return err
		}
		for _, row := range e.rows {
			e.out.Objects[row] = &itemList{items: get(lists, row).([]any), class: e.Result}
		}
	}
	return nil
}
