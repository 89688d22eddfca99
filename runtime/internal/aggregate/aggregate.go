// Package aggregate computes U-SQL's aggregates for many groups at once.
//
// A state can be exported as a column and merged into another, in any order:
// where order matters, each row brings its position in the input. So threads,
// spill files and machines can each aggregate a part.
package aggregate

import (
	"github.com/usql/usql/lang/diag"
	"github.com/usql/usql/lang/plan"
	"github.com/usql/usql/lang/types"
	"github.com/usql/usql/runtime/vector"
)

// Accumulator holds one aggregate's state for groups numbered from 0.
type Accumulator interface {
	// Resize makes the number of groups n. New groups are empty, and 0 drops all.
	Resize(n int)
	// Update adds row in.Rows[i] to group groups[i], for each i.
	Update(groups []int32, in Input) error
	// StateType is the type of the column that Export fills.
	StateType() *types.Type
	// Export resets out to the states of some groups.
	Export(out *vector.Vector, groups []int32)
	// Merge adds the exported state at rows[i] to group groups[i], for each i.
	Merge(groups []int32, states *vector.Vector, rows []int32) error
	// Finish resets out to the results of some groups, which keep their states.
	Finish(out *vector.Vector, groups []int32) error
	// Memory returns the bytes that the states keep allocated.
	Memory() int64
}

// Windowed is an Accumulator that can have OVER: all but those of ARRAY_AGG and MAP_AGG.
type Windowed interface {
	Accumulator
	// Carry adds the state of group from[i] to group to[i], for each i in
	// turn, so one call can make running totals in either direction.
	Carry(to, from []int32) error
}

// Input is rows to aggregate.
type Input struct {
	Args []*vector.Vector
	Rows []int32
	// Positions has each row's place in the whole input, at the row's index,
	// if the call NeedsPositions.
	Positions []int64
}

// New returns an accumulator with no groups. It ignores call.Where, and
// call.Distinct where that NeedsDistinctInput.
func New(call plan.Aggregation) Accumulator {
	switch call.Function {
	case plan.Count:
		return newCount(call)
	case plan.Sum, plan.Avg:
		return newSum(call)
	case plan.Min, plan.Max:
		return newExtreme(call)
	case plan.AnyValue:
		return newPick(call)
	case plan.ArrayAgg, plan.MapAgg:
		return newCollect(call)
	default:
		return newVariance(call)
	}
}

// NeedsPositions reports whether a call's result can depend on the order of rows.
func NeedsPositions(call plan.Aggregation) bool {
	switch call.Function {
	case plan.AnyValue, plan.ArrayAgg, plan.MapAgg:
		return true
	case plan.Min, plan.Max:
		return call.Args[0].Type.Kind == types.KindDecimal // the first of 1.0 and 1.00 wins
	}
	return false
}

// Collects reports whether a call's state has all its values, and so grows with its rows.
func Collects(call plan.Aggregation) bool {
	return call.Function == plan.ArrayAgg || call.Function == plan.MapAgg
}

// NeedsDistinctInput reports whether a call is right only if repeated arguments are dropped before it.
func NeedsDistinctInput(call plan.Aggregation) bool {
	switch call.Function {
	case plan.Min, plan.Max, plan.AnyValue, plan.ArrayAgg, plan.MapAgg:
		return false
	}
	return call.Distinct
}

func overflow(call plan.Aggregation) error {
	return diag.Errorf(call.At, "%s overflows: the sum is too large for a %s", call.Function, call.Args[0].Type.Plain()).
		WithFix("cast the argument to double, which is approximate but has a wider range")
}
