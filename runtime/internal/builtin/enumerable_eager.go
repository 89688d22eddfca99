package builtin

import (
	"math"
	"slices"

	"github.com/usql/usql/lang/types"
	"github.com/usql/usql/lang/value"
	"github.com/usql/usql/lang/value/text"
	"github.com/usql/usql/runtime/vector"
)

// direct returns the lists that argument 0 stands for, if it is just lists and there is no lambda.
func (e *enumeration) direct() (*vector.Vector, bool) {
	v := underlying(e.args[0], e.rows)
	return v, v.Layout() == vector.List && !e.isFunc(1) && e.require(0) == nil
}

func (e *enumeration) count() error {
	counts := e.zeroCounts()
	v := underlying(e.args[0], e.rows)
	if _, direct := e.direct(); direct || v.Type == types.Bytes && !e.isFunc(1) {
		spans := v.Spans()
		for _, row := range e.rows {
			counts[row] = int32(spans[row].Len)
		}
	} else if err := e.countEach(counts); err != nil {
		return err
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

func (e *enumeration) countEach(counts []int32) error {
	if v := e.args[0]; !e.isFunc(1) && v.Layout() == vector.Boxed {
		for _, row := range e.rows {
			switch known := v.Objects[row].(type) {
			case *grouping:
				counts[row], e.done[row] = int32(known.span.Len), true
			case Collection:
				counts[row], e.done[row] = int32(len(known.Items())), true
			}
		}
		if !slices.ContainsFunc(e.rows, func(row int32) bool { return !e.done[row] }) {
			return nil
		}
	}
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
		if lists, ok := e.direct(); ok && which != pickSingle {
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
		return store(e.out, item, rows)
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

// nullIfEmpty deals with the rows that had no value.
func (e *enumeration) nullIfEmpty(counts []int32) error {
	for _, row := range e.rows {
		if counts[row] == 0 {
			if !e.Result.CanBeNull() {
				return fail(row, errEmptySequence())
			}
			e.out.SetNull(row)
		}
	}
	return nil
}

// extreme makes Min, for a sign of -1, or Max.
func extreme(sign int) Prepare {
	return eager(func(e *enumeration) error {
		compare, err := orderOfPresent(e.Result.Plain(), text.CurrentCulture)
		if err != nil {
			return fail(e.rows[0], err)
		}
		counts := e.zeroCounts()
		err = e.mapped(func(rows []int32, item *vector.Vector) error {
			switch item.Type {
			case types.Int:
				return keepExtreme[int32](sign, e.out, item, rows, counts)
			case types.Long:
				return keepExtreme[int64](sign, e.out, item, rows, counts)
			}
			better := e.those(rows, func(row int32) bool {
				return !item.IsNull(row) && (counts[row] == 0 || sign*compare(item, row, e.out, row) > 0)
			})
			setRows(counts, 1, better)
			return store(e.out, item, better)
		})
		if err != nil {
			return err
		}
		return e.nullIfEmpty(counts)
	})
}

// keepExtreme is a step of extreme for integers, with no call or unpredictable branch for each.
func keepExtreme[T int32 | int64](sign int, out, item *vector.Vector, rows, counts []int32) error {
	best, values := vector.Values[T](out), vector.Values[T](item)
	flip := T(sign >> 1) // complementing reverses the order
	for _, row := range rows {
		if counts[row] == 0 {
			best[row], counts[row] = values[row], 1
		}
		best[row] = max(best[row]^flip, values[row]^flip) ^ flip
	}
	return nil
}

// summing makes Sum or Average. It adds values of type T in an S, and finish makes the result of that.
func summing[T, S, R any](average bool, add func(S, T) (S, bool), finish func(sum S, count int32) R) Prepare {
	return func(site *Site) Kernel {
		var sums []S
		return eager(func(e *enumeration) error {
			var zero S
			sums = sized(sums, e.size())
			setRows(sums, zero, e.rows)
			counts := e.zeroCounts()
			err := e.mapped(func(rows []int32, item *vector.Vector) error {
				values, ok := vector.Values[T](item), false
				for _, row := range item.NotNull(rows, &e.passed) {
					if sums[row], ok = add(sums[row], values[row]); !ok {
						return fail(row, throw("OverflowException", "cast the elements to a wider type",
							"adding %s takes the sum outside the range of its type", Show(item, row)))
					}
					counts[row]++
				}
				return nil
			})
			out := vector.Values[R](e.out)
			for _, row := range e.rows {
				out[row] = finish(sums[row], max(counts[row]*int32(Bit(average)), 1))
			}
			if err != nil || !average {
				return err
			}
			return e.nullIfEmpty(counts)
		})(site)
	}
}

func addInts(sum int64, x int32) (int64, bool) {
	sum += int64(x)
	return sum, sum >= math.MinInt32 && sum <= math.MaxInt32
}

func addLongs[T int32 | int64](sum int64, x T) (int64, bool) {
	return sum + int64(x), sum+int64(x) < sum == (x < 0)
}

func addFloats[T float32 | float64](sum float64, x T) (float64, bool) { return sum + float64(x), true }

func addDecimals(sum, x value.Decimal) (value.Decimal, bool) {
	sum, err := sum.Add(x)
	return sum, err == nil
}

func wholeSum[R int32 | int64](sum int64, _ int32) R { return R(sum) }

func floatMean[S int64 | float64, R float32 | float64](sum S, count int32) R {
	return R(float64(sum) / float64(count))
}

func decimalMean(sum value.Decimal, count int32) value.Decimal {
	if count > 1 {
		sum, _ = sum.Div(value.NewDecimal(int64(count), 0)) // cannot overflow
	}
	return sum
}

func (e *enumeration) aggregate() error {
	fold, started := min(len(e.args)-1, 2), e.clearMask()
	so := e.temporary(0, e.Args[fold].Args[0])
	if fold == 2 {
		Store(so, e.rows, e.args[1], e.rows)
		setRows(started, true, e.rows)
	}
	tidyAt := int64(4 * vector.MaxBytes)
	err := e.each(0, func(rows []int32, item *vector.Vector) error {
		if going := e.those(rows, func(row int32) bool { return started[row] }); len(going) > 0 {
			result, err := e.call(fold, going, so, item)
			if err == nil {
				err = store(so, result, going)
			}
			if err != nil {
				return err
			}
		}
		fresh := e.those(rows, func(row int32) bool { return !started[row] })
		setRows(started, true, fresh)
		if err := store(so, item, fresh); err != nil || so.Memory() <= tidyAt {
			return err
		}
		so = Snapshot(so, e.those(e.rows, func(row int32) bool { return started[row] })) // drops the earlier values
		tidyAt = max(tidyAt, 4*so.Memory())
		return nil
	})
	if empty := e.those(e.rows, func(row int32) bool { return !started[row] }); err == nil && len(empty) > 0 {
		return fail(empty[0], errEmptySequence())
	}
	if err == nil && e.isFunc(3) {
		so, err = e.call(3, e.rows, so)
	}
	if err != nil {
		return err
	}
	return store(e.out, so, e.rows)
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
		return store(e.out, lists, e.rows)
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
		for _, row := range e.rows {
			e.out.Objects[row] = &itemList{items: get(lists, row).([]any), class: e.Result}
		}
	}
	return nil
}
