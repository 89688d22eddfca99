package exec

import (
	"github.com/usql/usql/lang/plan"
	"github.com/usql/usql/runtime/vector"
)

// joiner makes batches of some columns of a join's two sides.
type joiner struct {
	left, right []int // each column's index in that side, or -1
	own         *vector.Batch
	out         vector.Batch
}

func newJoiner(node *plan.Join, columns []*plan.Column) joiner {
	return joiner{
		left: pick(node.Left.Schema(), columns).indexes, right: pick(node.Right.Schema(), columns).indexes,
		own: newBatch(columns), out: vector.Batch{Columns: make([]*vector.Vector, len(columns))},
	}
}

// gather pairs rows. With no left batch, its columns are null.
func (j *joiner) gather(left *vector.Batch, lefts []int32, right *vector.Batch, rights []int32) *vector.Batch {
	for i, column := range j.own.Columns {
		switch {
		case j.right[i] >= 0:
			column.Gather(right.Columns[j.right[i]], rights)
		case left != nil:
			column.Gather(left.Columns[j.left[i]], lefts)
		default:
			column.SetConstant(len(rights), nil)
		}
	}
	j.own.SelectAll(len(rights))
	j.own.Origin = nil
	return j.own
}

// beside leaves the left columns as they are, which serves when no left row repeats.
func (j *joiner) beside(left *vector.Batch, rows []int32, right *vector.Batch, rights []int32) *vector.Batch {
	for i, column := range j.own.Columns {
		if j.right[i] >= 0 {
			column.Gather(right.Columns[j.right[i]], rights)
		} else {
			column = left.Columns[j.left[i]]
		}
		j.out.Columns[i] = column
	}
	j.out.Size, j.out.Rows, j.out.Origin = left.Size, rows, left.Origin
	return &j.out
}
