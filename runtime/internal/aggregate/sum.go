package aggregate

import (
	"math"
	"math/bits"

	"github.com/usql/usql/lang/plan"
	"github.com/usql/usql/lang/types"
	"github.com/usql/usql/lang/value"
	"github.com/usql/usql/runtime/vector"
)

func newCount(call plan.Aggregation) Accumulator {
	return &flat[int64, int64]{
		update: func(counts []int64, groups []int32, in Input) error {
			if len(call.Args) == 0 || in.Args[0].Nulls == nil {
				for _, group := range groups {
					counts[group]++
				}
				return nil
			}
			for i, row := range in.Rows {
				if !in.Args[0].Nulls[row] {
					counts[groups[i]]++
				}
			}
			return nil
		},
		merge:  mergeCounts,
		finish: func(count *int64) (int64, bool, error) { return *count, true, nil },
	}
}

func mergeCounts(counts []int64, to []int32, others []int64, from []int32) error {
	for i, other := range from {
		counts[to[i]] += others[other]
	}
	return nil
}

func newSum(call plan.Aggregation) Accumulator {
	switch call.Args[0].Type.Kind {
	case types.KindLong:
		return newLongSum(call)
	case types.KindDecimal:
		return newDecimalSum(call)
	default:
		return newDoubleSum(call)
	}
}

// longSum has 128 bits, so whether it overflows does not depend on the order of rows.
type longSum struct {
	low, high uint64
	count     int64
}

func (s *longSum) add(low, high uint64, count int64) {
	var carry uint64
	s.low, carry = bits.Add64(s.low, low, 0)
	s.high += high + carry
	s.count += count
}

func addLongs(sums []longSum, groups []int32, in Input) error {
	values, nulls := vector.Values[int64](in.Args[0]), in.Args[0].Nulls
	for i, row := range in.Rows {
		if nulls == nil || !nulls[row] {
			sums[groups[i]].add(uint64(values[row]), uint64(values[row]>>63), 1)
		}
	}
	return nil
}

func mergeLongs(sums []longSum, to []int32, others []longSum, from []int32) error {
	for i, index := range from {
		other := &others[index]
		sums[to[i]].add(other.low, other.high, other.count)
	}
	return nil
}

func newLongSum(call plan.Aggregation) Accumulator {
	return &flat[longSum, int64]{
		update: addLongs,
		merge:  mergeLongs,
		finish: func(s *longSum) (int64, bool, error) {
			total := int64(s.low)
			if int64(s.high) != total>>63 {
				return 0, false, overflow(call)
			}
			if call.Function == plan.Avg && s.count > 0 {
				total /= s.count
			}
			return total, s.count > 0, nil
		},
	}
}

type doubleSum struct {
	total float64
	count int64
}

func addDoubles(sums []doubleSum, groups []int32, in Input) error {
	values, nulls := vector.Values[float64](in.Args[0]), in.Args[0].Nulls
	for i, row := range in.Rows {
		if nulls == nil || !nulls[row] {
			sum := &sums[groups[i]]
			sum.total += values[row]
			sum.count++
		}
	}
	return nil
}

func mergeDoubles(sums []doubleSum, to []int32, others []doubleSum, from []int32) error {
	for i, index := range from {
		sum, other := &sums[to[i]], &others[index]
		sum.total += other.total
		sum.count += other.count
	}
	return nil
}

func newDoubleSum(call plan.Aggregation) Accumulator {
	return &flat[doubleSum, float64]{
		update: addDoubles,
		merge:  mergeDoubles,
		finish: func(s *doubleSum) (float64, bool, error) {
			if call.Function == plan.Avg {
				return s.total / float64(s.count), s.count > 0, nil
			}
			return s.total, s.count > 0, nil
		},
	}
}

type decimalSum struct {
	total value.DecimalSum
	count int64
}

func addDecimals(sums []decimalSum, groups []int32, in Input) (fits bool) {
	values, nulls := vector.Values[value.Decimal](in.Args[0]), in.Args[0].Nulls
	for i, row := range in.Rows {
		if nulls == nil || !nulls[row] {
			sum := &sums[groups[i]]
			if !sum.total.AddSmall(values[row]) && sum.total.Add(values[row]) != nil {
				return false
			}
			sum.count++
		}
	}
	return true
}

func mergeDecimals(sums []decimalSum, to []int32, others []decimalSum, from []int32) (fits bool) {
	for i, index := range from {
		sum, other := &sums[to[i]], &others[index]
		if sum.count == 0 {
			*sum = *other
		} else if sum.count += other.count; sum.total.Merge(other.total) != nil {
			return false
		}
	}
	return true
}

func newDecimalSum(call plan.Aggregation) Accumulator {
	return &flat[decimalSum, value.Decimal]{
		update: func(sums []decimalSum, groups []int32, in Input) error {
			if !addDecimals(sums, groups, in) {
				return overflow(call)
			}
			return nil
		},
		merge: func(sums []decimalSum, to []int32, others []decimalSum, from []int32) error {
			if !mergeDecimals(sums, to, others, from) {
				return overflow(call)
			}
			return nil
		},
		finish: func(s *decimalSum) (value.Decimal, bool, error) {
			total, err := s.total.Total()
			if err == nil && call.Function == plan.Avg && s.count > 0 {
				total, err = total.Div(value.NewDecimal(s.count, 0))
			}
			if err != nil {
				return total, false, overflow(call)
			}
			return total, s.count > 0, nil
		},
	}
}

// moments follows Welford, and merges as Chan does: a sum of squares would
// lose the variance of large, close values.
type moments struct{ count, mean, squares float64 }

func addMoments(states []moments, groups []int32, in Input) error {
	values, nulls := vector.Values[float64](in.Args[0]), in.Args[0].Nulls
	for i, row := range in.Rows {
		if nulls == nil || !nulls[row] {
			m, x := &states[groups[i]], values[row]
			delta := x - m.mean
			m.count++
			m.mean += delta / m.count
			m.squares += delta * (x - m.mean)
		}
	}
	return nil
}

func mergeMoments(states []moments, to []int32, others []moments, from []int32) error {
	for i, index := range from {
		if m, other := &states[to[i]], others[index]; m.count == 0 {
			*m = other
		} else if other.count > 0 {
			count, delta := m.count+other.count, other.mean-m.mean
			m.squares += other.squares + delta*delta*m.count*other.count/count
			m.count, m.mean = count, m.mean+delta*other.count/count
		}
	}
	return nil
}

func newVariance(call plan.Aggregation) Accumulator {
	return &flat[moments, float64]{
		update: addMoments,
		merge:  mergeMoments,
		finish: func(m *moments) (float64, bool, error) {
			divisor := m.count
			if call.Function == plan.Var || call.Function == plan.Stdev {
				divisor--
			}
			result := m.squares / divisor
			if call.Function == plan.Stdev || call.Function == plan.StdevP {
				result = math.Sqrt(result)
			}
			return result, divisor > 0, nil
		},
	}
}
