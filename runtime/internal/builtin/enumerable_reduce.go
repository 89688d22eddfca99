package builtin

import (
	"math"

	"github.com/usql/usql/lang/types"
	"github.com/usql/usql/lang/value"
	"github.com/usql/usql/lang/value/text"
	"github.com/usql/usql/runtime/vector"
)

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
		if lists := e.spreadMapped(); lists != nil {
			e.extremeOfLists(lists, sign, compare)
			return e.nullIfEmpty(counts)
		}
		err = e.mapped(func(rows []int32, item *vector.Vector) error {
			better := e.those(rows, func(row int32) bool {
				return !item.IsNull(row) && (counts[row] == 0 || sign*compare(item, row, e.out, row) > 0)
			})
			setRows(counts, 1, better)
			return StoreRows(e.out, item, better)
		})
		if err != nil {
			return err
		}
		return e.nullIfEmpty(counts)
	})
}

// extremeOfLists sets the result and e.counts where a list has a value.
func (e *enumeration) extremeOfLists(lists *vector.Vector, sign int, compare Order) {
	items, spans := lists.Children[0], lists.Spans()
	if items.Type == types.Int && items.Nulls == nil {
		out, values, flip := vector.Values[int32](e.out), vector.Values[int32](items), int32(sign>>1) // complementing reverses the order
		for _, row := range e.rows {
			best := int32(math.MinInt32)
			for _, x := range within(values, spans[row]) {
				best = max(best, x^flip)
			}
			out[row], e.counts[row] = best^flip, int32(spans[row].Len)
		}
		return
	}
	e.from = e.from[:0]
	found := e.those(e.rows, func(row int32) bool {
		best := int32(-1)
		for i := int32(spans[row].Offset); i < int32(spans[row].Offset+spans[row].Len); i++ {
			if !items.IsNull(i) && (best < 0 || sign*compare(items, i, items, best) > 0) {
				best = i
			}
		}
		if best >= 0 {
			e.from, e.counts[row] = append(e.from, best), 1
		}
		return best >= 0
	})
	Share(e.out, found, items, e.from)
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
			err := addAll(e, add, sums, counts)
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

func addAll[T, S any](e *enumeration, add func(S, T) (S, bool), sums []S, counts []int32) error {
	overflow := func(row int32, item *vector.Vector, i int32) error {
		return fail(row, throw("OverflowException", "cast the elements to a wider type", "adding %s takes the sum outside the range of its type", Show(item, i)))
	}
	lists := e.spreadMapped()
	if lists == nil || lists.Children[0].Nulls != nil {
		return e.mapped(func(rows []int32, item *vector.Vector) error {
			values, ok := vector.Values[T](item), false
			for _, row := range item.NotNull(rows, &e.passed) {
				if sums[row], ok = add(sums[row], values[row]); !ok {
					return overflow(row, item, row)
				}
				counts[row]++
			}
			return nil
		})
	}
	values, spans := vector.Values[T](lists.Children[0]), lists.Spans()
	for _, row := range e.rows {
		sum, ok := sums[row], false
		for i, x := range within(values, spans[row]) {
			if sum, ok = add(sum, x); !ok {
				return overflow(row, lists.Children[0], int32(spans[row].Offset)+int32(i))
			}
		}
		sums[row], counts[row] = sum, int32(spans[row].Len)
	}
	return nil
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
				err = StoreRows(so, result, going)
			}
			if err != nil {
				return err
			}
		}
		fresh := e.those(rows, func(row int32) bool { return !started[row] })
		setRows(started, true, fresh)
		if err := StoreRows(so, item, fresh); err != nil || so.Memory() <= tidyAt {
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
	return StoreRows(e.out, so, e.rows)
}
