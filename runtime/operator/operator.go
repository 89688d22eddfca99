// Package operator has the interfaces through which the engine runs code that
// is not its own: the operators of PROCESS, APPLY, REDUCE and COMBINE, and
// scalar functions. C#, Python and R use nothing that a Go program cannot.
//
// Operators work a batch at a time. The engine groups, sorts and spills their
// input, and fills in their READONLY columns. Each thread has an operator of its
// own, and the engine closes one that is an io.Closer, after a failure too.
//
// An error that is a *diag.Diagnostic blames the script or its data, and the
// engine adds the place of the USING; any other blames the environment.
package operator

import (
	"context"

	"github.com/usql/usql/runtime/vector"
)

// Processor is the operator of PROCESS.
type Processor interface {
	// Process returns a batch of the same Size as in, in which each row is made
	// from the row of in at its index. Its Rows are those of in that it keeps.
	Process(ctx context.Context, in *vector.Batch) (*vector.Batch, error)
}

// Applier is the operator of CROSS APPLY and OUTER APPLY.
type Applier interface {
	// Apply emits any number of rows for each of the Rows of in. A row's parent
	// is the index in the columns of in of the row that it was made from.
	Apply(ctx context.Context, in *vector.Batch, emit Emit) error
}

// Reducer is the operator of REDUCE.
type Reducer interface {
	// Reduce emits any number of rows for each group. A row's parent is its group, from 0.
	Reduce(ctx context.Context, in *Groups, emit Emit) error
}

// Combiner is the operator of COMBINE.
type Combiner interface {
	// Combine is Reduce for pairs of groups. Group i of left and of right have
	// the same key, and one of the two may be empty.
	Combine(ctx context.Context, left, right *Groups, emit Emit) error
	// Mode says which keys it wants.
	Mode() Mode
}

// Mode says on which sides a combiner needs rows.
type Mode uint8

// The modes. Left skips the keys that have no rows on the left, and Inner is Left and Right.
const (
	Full Mode = iota
	Left
	Right
	Inner
)

// Restarter is an operator that keeps something from row to row, such as a
// counter. Which thread gets which part of the input depends on timing, so the
// engine calls Restart between parts. Those of a processor or an applier depend
// on the input alone, so its results repeat. Groups should not depend on each other.
type Restarter interface {
	Restart(ctx context.Context) error
}

// Emit takes the Rows of a batch, with a vector for each of Call.Output, and
// returns once the batch can be used again. Those of READONLY columns are
// ignored, and may be nil. Parents has an entry for each of the Rows, and never
// goes down during one call of the operator. After an error, the operator must
// return, and is not called again.
type Emit func(out *vector.Batch, parents []int32) error

// Groups is either many whole groups in one batch, or one group of any size.
// The rows of each are in the order of PRESORT, and then of the input.
type Groups struct {
	// Batch has the rows, all of which count. Group i has those before Ends[i],
	// from the end of the group before it.
	Batch *vector.Batch
	Ends  []int32
	// More is nil if Batch has all the rows. Otherwise there is one group, and More
	// gives its next batch in place of the last, or io.EOF. The operator may stop early.
	More func(ctx context.Context) (*vector.Batch, error)
}

// Rows returns the indexes in Batch of a group's rows.
func (g *Groups) Rows(group int) []int32 {
	from := int32(0)
	if group > 0 {
		from = g.Ends[group-1]
	}
	return g.Batch.Rows[from:g.Ends[group]]
}
