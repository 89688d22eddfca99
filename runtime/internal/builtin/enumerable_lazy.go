package builtin

import (
	"encoding/binary"
	"math"

	"github.com/usql/usql/lang/types"
	"github.com/usql/usql/lang/value/text"
	"github.com/usql/usql/runtime/vector"
)

func (e *enumeration) where() error { return e.matching(true, e.yield) }

func (e *enumeration) project() error { return e.mapped(e.yield) }

func (e *enumeration) selectMany() error {
	apply := e.apply()
	return e.each(0, func(rows []int32, outer *vector.Vector) error {
		inner, err := apply(rows, outer)
		if err != nil {
			return err
		}
		_, sequence := e.Args[1].Signature()
		return e.walkers[1].Each(e.Run, inner, elementOf(sequence), rows, e.done, func(rows []int32, item *vector.Vector) error {
			if !e.isFunc(2) {
				return e.yield(rows, item)
			}
			return e.yieldCall(2, rows, outer, item)
		})
	})
}

// yieldCall yields what argument i makes of args.
func (e *enumeration) yieldCall(i int, rows []int32, args ...*vector.Vector) error {
	if len(rows) == 0 {
		return nil
	}
	result, err := e.call(i, rows, args...)
	if err != nil {
		return err
	}
	return e.yield(rows, result)
}

func (e *enumeration) take() error {
	limits, counts, stop := vector.Values[int32](e.args[1]), e.zeroCounts(), e.clearMask()
	for _, row := range e.rows {
		stop[row] = limits[row] <= 0
	}
	return e.eachUntil(0, stop, func(rows []int32, item *vector.Vector) error {
		err := e.yield(rows, item)
		for _, row := range rows {
			counts[row]++
			stop[row] = e.done[row] || counts[row] == limits[row]
		}
		return err
	})
}

func (e *enumeration) skip() error {
	limits, counts := vector.Values[int32](e.args[1]), e.zeroCounts()
	return e.each(0, func(rows []int32, item *vector.Vector) error {
		return yieldAny(e.yield, e.those(rows, func(row int32) bool {
			counts[row]++
			return counts[row] > limits[row]
		}), item)
	})
}

func (e *enumeration) takeWhile() error {
	apply, stop := e.apply(), e.clearMask()
	return e.eachUntil(0, stop, func(rows []int32, item *vector.Vector) error {
		result, err := apply(rows, item)
		if err != nil {
			return err
		}
		holds := vector.Values[bool](result)
		err = yieldAny(e.yield, e.those(rows, func(row int32) bool { return holds[row] }), item)
		for _, row := range rows {
			stop[row] = e.done[row] || !holds[row]
		}
		return err
	})
}

func (e *enumeration) skipWhile() error {
	apply, started := e.apply(), e.clearMask()
	return e.each(0, func(rows []int32, item *vector.Vector) error {
		if waiting := e.those(rows, func(row int32) bool { return !started[row] }); len(waiting) > 0 {
			result, err := apply(waiting, item)
			if err != nil {
				return err
			}
			for _, row := range waiting {
				started[row] = !vector.Values[bool](result)[row]
			}
		}
		return yieldAny(e.yield, e.those(rows, func(row int32) bool { return started[row] }), item)
	})
}

func (e *enumeration) concat() error {
	if err := e.each(0, e.yield); err != nil {
		return err
	}
	return e.each(1, e.yield)
}

func (e *enumeration) append() error {
	if err := e.each(0, e.yield); err != nil {
		return err
	}
	return yieldAny(e.yield, e.those(e.rows, func(row int32) bool { return !e.done[row] }), e.args[1])
}

func (e *enumeration) prepend() error {
	if err := e.yield(e.rows, e.args[1]); err != nil {
		return err
	}
	return e.each(0, e.yield)
}

func (e *enumeration) defaultIfEmpty() error {
	seen := e.clearMask()
	err := e.each(0, func(rows []int32, item *vector.Vector) error {
		setRows(seen, true, rows)
		return e.yield(rows, item)
	})
	if err != nil {
		return err
	}
	empty := e.those(e.rows, func(row int32) bool { return !seen[row] })
	if len(e.args) > 1 {
		return yieldAny(e.yield, empty, e.args[1])
	}
	item := e.temporary(0, elementOf(e.Result))
	setDefault(item, empty)
	return yieldAny(e.yield, empty, item)
}

func (e *enumeration) empty() error { return nil }

func (e *enumeration) repeat() error { return e.generate(e.args[0], func([]int32) {}) }

func (e *enumeration) rangeOf() error {
	item := e.temporary(0, types.Int)
	values, starts, counts := vector.Values[int32](item), vector.Values[int32](e.args[0]), vector.Values[int32](e.args[1])
	for _, row := range e.rows {
		if values[row] = starts[row] - 1; int64(starts[row])+int64(counts[row])-1 > math.MaxInt32 {
			return fail(row, argumentOutOfRange("%d numbers from %d go past the range of int", counts[row], starts[row]))
		}
	}
	return e.generate(item, func(rows []int32) {
		for _, row := range rows {
			values[row]++
		}
	})
}

// generate yields item, after each call of next, as often as argument 1 says.
func (e *enumeration) generate(item *vector.Vector, next func(rows []int32)) error {
	counts, rows := vector.Values[int32](e.args[1]), e.rows
	for _, row := range rows {
		if counts[row] < 0 {
			return fail(row, argumentOutOfRange("the count %d is negative", counts[row]))
		}
	}
	for step := 0; ; step++ {
		if rows = e.those(rows, func(row int32) bool { return step < int(counts[row]) && !e.done[row] }); len(rows) == 0 {
			return nil
		}
		next(rows)
		if err := e.yield(rows, item); err != nil {
			return err
		}
		if err := e.Run.Interrupted(step); err != nil {
			return err
		}
	}
}

func (e *enumeration) ofType() error {
	wanted := elementOf(e.Result)
	if e.convert == nil {
		e.convert = ReferenceConversion(e.Run, elementOf(e.Args[0]), wanted)
	}
	return e.each(0, func(rows []int32, item *vector.Vector) (err error) {
		rows = e.those(rows, func(row int32) bool { return IsInstance(item, row, wanted) })
		if item, err = e.convert(item, rows); err != nil {
			return err
		}
		return yieldAny(e.yield, rows, item)
	})
}

// zip collects one side and enumerates the other, which may be endless.
func (e *enumeration) zip() error {
	held := Bit(underlying(e.args[1], e.rows).Layout() != vector.Boxed || isEndless(e.args[0], e.rows[0]))
	lists, err := e.collect(held)
	if err != nil {
		return err
	}
	spans, counts, stop := lists.Spans(), e.zeroCounts(), e.clearMask()
	for _, row := range e.rows {
		stop[row] = spans[row].Len == 0
	}
	return e.eachUntil(1-held, stop, func(rows []int32, item *vector.Vector) error {
		var pair [2]*vector.Vector
		pair[held], pair[1-held] = e.next(lists, counts, rows), item
		err := e.yieldCall(2, rows, pair[0], pair[1])
		for _, row := range rows {
			stop[row] = e.done[row] || counts[row] == int32(spans[row].Len)
		}
		return err
	})
}

// isEndless reports whether a row's sequence comes from Range or Repeat with a count too large to collect.
func isEndless(v *vector.Vector, row int32) bool {
	for v.Layout() == vector.Boxed && isQuery(v.Objects[row]) {
		q := v.Objects[row].(*query)
		if len(q.args) == 0 {
			return false
		}
		if q.generates {
			return vector.Values[int32](q.args[1])[row] > maxElements
		}
		v = q.args[0]
	}
	return false
}

// next returns each row's element at its count, and advances the count.
func (e *enumeration) next(lists *vector.Vector, counts, rows []int32) *vector.Vector {
	spans, item := lists.Spans(), e.temporary(0, lists.Children[0].Type)
	e.from = sized(e.from, len(rows))
	for i, row := range rows {
		e.from[i] = int32(spans[row].Offset) + counts[row]
		counts[row]++
	}
	Share(item, rows, lists.Children[0], e.from)
	return item
}

// number returns the number of an element among the distinct ones of all rows, and whether it is new.
func (e *enumeration) number(how, item *vector.Vector, row int32) (int32, bool) {
	e.refuseBoxedArray(row, item, row)
	key := binary.LittleEndian.AppendUint32(e.keys.key[:0], uint32(row))
	e.keys.key = appendKeyUnder(comparisonAt(how, row, text.Ordinal), key, item, row)
	return e.keys.add()
}

// unseen returns a Yield that passes on only the first of equal elements.
func (e *enumeration) unseen(yield Yield) Yield {
	how := comparer(e.Site, e.args)
	return func(rows []int32, item *vector.Vector) error {
		if err := e.keys.check(rows[0]); err != nil {
			return err
		}
		return yieldAny(yield, e.those(rows, func(row int32) bool {
			_, added := e.number(how, item, row)
			return added
		}), item)
	}
}

func ignore([]int32, *vector.Vector) error { return nil }

func (e *enumeration) distinct() error {
	e.keys.reset()
	return e.each(0, e.unseen(e.yield))
}

func (e *enumeration) union() error {
	if err := e.distinct(); err != nil {
		return err
	}
	return e.each(1, e.unseen(e.yield))
}

func (e *enumeration) except() error {
	e.keys.reset()
	if err := e.each(1, e.unseen(ignore)); err != nil {
		return err
	}
	return e.each(0, e.unseen(e.yield))
}

func (e *enumeration) intersect() error {
	e.keys.reset()
	if err := e.each(1, e.unseen(ignore)); err != nil {
		return err
	}
	how, taken := comparer(e.Site, e.args), make([]bool, e.keys.len())
	return e.each(0, func(rows []int32, item *vector.Vector) error {
		if err := e.keys.check(rows[0]); err != nil {
			return err
		}
		return yieldAny(e.yield, e.those(rows, func(row int32) bool {
			n, _ := e.number(how, item, row)
			wanted := int(n) < len(taken) && !taken[n]
			if wanted {
				taken[n] = true
			}
			return wanted
		}), item)
	})
}
