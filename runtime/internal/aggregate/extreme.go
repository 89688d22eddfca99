package aggregate

import (
	"cmp"
	"math/bits"

	"github.com/usql/usql/lang/plan"
	"github.com/usql/usql/lang/types"
	"github.com/usql/usql/runtime/vector"
)

func newExtreme(call plan.Aggregation) Accumulator {
	greatest := call.Function == plan.Max
	switch call.Args[0].Type.Kind {
	case types.KindBool, types.KindByte:
		return extremeOf[uint8](greatest)
	case types.KindSByte:
		return extremeOf[int8](greatest)
	case types.KindShort:
		return extremeOf[int16](greatest)
	case types.KindUShort, types.KindChar:
		return extremeOf[uint16](greatest)
	case types.KindInt:
		return extremeOf[int32](greatest)
	case types.KindUInt:
		return extremeOf[uint32](greatest)
	case types.KindLong:
		return extremeOf[int64](greatest)
	case types.KindULong:
		return extremeOf[uint64](greatest)
	case types.KindFloat:
		return extremeOf[float32](greatest)
	case types.KindDouble:
		return extremeOf[float64](greatest)
	case types.KindDateTime:
		return extremeDate(greatest)
	default:
		return newPick(call)
	}
}

type extreme[T cmp.Ordered] struct {
	value T
	set   bool
}

// offer relies on cmp.Less putting NaN lowest, as .NET does.
func (e *extreme[T]) offer(x T, greatest bool) {
	if !e.set || greatest && cmp.Less(e.value, x) || !greatest && cmp.Less(x, e.value) {
		e.value, e.set = x, true
	}
}

// with returns the extreme of e and x. With many groups a new one is common, so it leaves the choice to conditional moves.
func (e *extreme[T]) with(x T, greatest bool) T {
	best := e.value
	if !e.set {
		best = x
	}
	if greatest {
		return max(best, x)
	}
	return min(best, x)
}

func offerAll[T cmp.Ordered](states []extreme[T], groups []int32, in Input, greatest bool) {
	values, nulls := vector.Values[T](in.Args[0]), in.Args[0].Nulls
	for i, row := range in.Rows {
		if nulls != nil && nulls[row] {
			continue
		}
		state, x := &states[groups[i]], values[row]
		if best := state.with(x, greatest); best == best {
			state.value, state.set = best, true
		} else { // Go's min and max keep a NaN, but .NET puts it lowest
			state.offer(x, greatest)
		}
	}
}

func mergeExtremes[T cmp.Ordered](states []extreme[T], to []int32, others []extreme[T], from []int32, greatest bool) {
	for i, index := range from {
		state, other := &states[to[i]], others[index]
		if best := state.with(other.value, greatest); other.set && best == best {
			state.value, state.set = best, true
		} else if other.set {
			state.offer(other.value, greatest)
		}
	}
}

func extremeOf[T cmp.Ordered](greatest bool) *flat[extreme[T], T] {
	return &flat[extreme[T], T]{
		update: func(states []extreme[T], groups []int32, in Input) error {
			offerAll(states, groups, in, greatest)
			return nil
		},
		merge: func(states []extreme[T], to []int32, others []extreme[T], from []int32) error {
			mergeExtremes(states, to, others, from, greatest)
			return nil
		},
		finish: func(e *extreme[T]) (T, bool, error) { return e.value, e.set, nil },
	}
}

// extremeDate rotates a DateTime's kind below its ticks, where it only breaks ties.
func extremeDate(greatest bool) Accumulator {
	const kindBits = 2
	dates := extremeOf[uint64](greatest)
	dates.update = func(states []extreme[uint64], groups []int32, in Input) error {
		values, nulls := vector.Values[uint64](in.Args[0]), in.Args[0].Nulls
		for i, row := range in.Rows {
			if nulls == nil || !nulls[row] {
				state, x := &states[groups[i]], bits.RotateLeft64(values[row], kindBits)
				state.value, state.set = state.with(x, greatest), true
			}
		}
		return nil
	}
	dates.finish = func(e *extreme[uint64]) (uint64, bool, error) {
		return bits.RotateLeft64(e.value, -kindBits), e.set, nil
	}
	return dates
}
