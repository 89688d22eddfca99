package exec

import (
	"context"

	"github.com/usql/usql/runtime/operator"
	"github.com/usql/usql/runtime/vector"
)

// applying is the loop of an applier.
type applying struct {
	*operate
	// rest are the input's rows that may yet get output, of which the first has some if answered.
	rest     []int32
	answered bool
	// parents has the input row of each output row, and places the output row of each that the applier made.
	parents, places []int32
}

func (a *applying) run(ctx context.Context, emit emit) error {
	return a.eachBatch(ctx, func(in, given *vector.Batch) error {
		a.rest, a.answered = in.Rows, false
		err := a.emitting(in, func(made *vector.Batch, parents []int32) error {
			if err := a.checkEmitted(made, parents, a.rest); err != nil || len(parents) == 0 {
				return err
			}
			return emit(a.join(in, made, parents))
		}, func(take operator.Emit) error { return a.user.(operator.Applier).Apply(ctx, given, take) })
		if err != nil {
			return err
		}
		a.parents = a.parents[:0]
		if a.skipTo(int32(in.Size)); len(a.parents) == 0 {
			return nil
		}
		for _, column := range a.withParents(in, a.parents) {
			allNull(column, len(a.parents))
		}
		return emit(a.out)
	})
}

// skipTo passes the input's rows before one, and keeps those with no output if the APPLY is OUTER.
func (a *applying) skipTo(row int32) {
	for ; len(a.rest) > 0 && a.rest[0] < row; a.rest, a.answered = a.rest[1:], false {
		if a.node.Outer && !a.answered {
			a.parents = append(a.parents, a.rest[0])
		}
	}
}

// join puts each row that the applier made beside its parent.
func (a *applying) join(in, made *vector.Batch, parents []int32) *vector.Batch {
	a.parents, a.places = a.parents[:0], a.places[:0]
	for _, parent := range parents {
		a.skipTo(parent)
		a.places, a.parents, a.answered = append(a.places, int32(len(a.parents))), append(a.parents, parent), true
	}
	for i, column := range a.withParents(in, a.parents) {
		slot := a.node.Slots[i]
		from, rows := made.Columns[slot], made.Rows
		if source := a.call.CopiedFrom[slot]; source >= 0 {
			from, rows = a.given.Columns[source], parents
		}
		if len(a.places) == len(a.parents) {
			column.Gather(from, rows)
		} else {
			allNull(column, len(a.parents))
			column.Copy(a.places, from, rows)
		}
	}
	return a.out
}

func allNull(column *vector.Vector, rows int) {
	column.Reset(rows)
	nulls := column.EnsureNulls()
	for i := range nulls {
		nulls[i] = true
	}
}
