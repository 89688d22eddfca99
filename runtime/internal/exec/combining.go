package exec

import (
	"context"
	"io"

	"github.com/usql/usql/runtime/operator"
	"github.com/usql/usql/runtime/vector"
)

// combine parts the chunk's groups into their sides, and calls the combiner on those that it wants.
func (r *reducing) combine(ctx context.Context, large bool, emit emit) error {
	combiner := r.user.(operator.Combiner)
	for _, side := range []*operator.Groups{&r.left, &r.right} {
		side.Batch.Reset(0)
		side.Ends, side.More = side.Ends[:0], nil
	}
	r.firsts = r.firsts[:0]
	if !large {
		r.partSmall(combiner.Mode())
	} else {
		leftRows := shelf{budget: r.stage.account.Budget}
		defer leftRows.clear()
		if err := r.partLarge(ctx, combiner.Mode(), &leftRows); err != nil {
			return err
		}
	}
	if len(r.firsts) == 0 {
		return nil
	}
	return r.emitting(nil, r.taker(emit), func(take operator.Emit) error { return combiner.Combine(ctx, &r.left, &r.right, take) })
}

func wants(mode operator.Mode, left, right int) bool {
	return (left > 0 || mode&operator.Left == 0) && (right > 0 || mode&operator.Right == 0)
}

// sides parts rows of one group, which has its left side first.
func (r *reducing) sides(batch *vector.Batch, rows []int32) (left, right []int32) {
	isRight := vector.Values[bool](batch.Columns[r.tag])
	cut := 0
	for cut < len(rows) && !isRight[rows[cut]] {
		cut++
	}
	return rows[:cut], rows[cut:]
}

func (r *reducing) addSides(batch *vector.Batch, left, right []int32) {
	read, width := r.reads.of(batch.Columns), len(r.call.Input)
	appendRows(r.left.Batch, read[:width], left)
	appendRows(r.right.Batch, read[width:], right)
}

func (r *reducing) partSmall(mode operator.Mode) {
	lefts, rights, first := make([]int32, 0, r.chunk.Len()), make([]int32, 0, r.chunk.Len()), int32(0)
	for _, end := range r.ends {
		if left, right := r.sides(r.chunk, r.chunk.Rows[first:end]); wants(mode, len(left), len(right)) {
			lefts, rights, r.firsts = append(lefts, left...), append(rights, right...), append(r.firsts, first)
			r.left.Ends, r.right.Ends = append(r.left.Ends, int32(len(lefts))), append(r.right.Ends, int32(len(rights)))
		}
		first = end
	}
	r.addSides(r.chunk, lefts, rights)
}

// partLarge shelves the rest of a large group's left side, so that the combiner
// can read the two sides in any order.
func (r *reducing) partLarge(ctx context.Context, mode operator.Mode, leftRows *shelf) error {
	left, right := r.sides(r.chunk, r.chunk.Rows)
	r.addSides(r.chunk, left, right)
	var encoded vector.Encoded
	var blocks []shelved
	for r.right.Batch.Len() == 0 {
		if ok, err := r.groups.goesOn(ctx); err != nil {
			return err
		} else if !ok {
			break
		}
		batch := r.groups.batch
		left, right = r.sides(batch, r.groups.run())
		if r.addSides(batch, nil, right); len(left) == 0 {
			continue
		}
		encoded.Reset()
		encoded.Encode(batch.Columns, left)
		block, err := leftRows.put(&encoded)
		if err != nil {
			return err
		}
		blocks = append(blocks, block)
	}
	if wants(mode, r.left.Batch.Len(), r.right.Batch.Len()) {
		r.firsts = append(r.firsts, 0)
	}
	r.left.Ends, r.left.More = append(r.left.Ends, int32(r.left.Batch.Len())), r.unshelve(blocks)
	r.right.Ends, r.right.More = append(r.right.Ends, int32(r.right.Batch.Len())), r.more
	return nil
}

// unshelve returns the More of a left side.
func (r *reducing) unshelve(blocks []shelved) func(context.Context) (*vector.Batch, error) {
	var encoded vector.Encoded
	whole, side := newBatch(r.node.Input.Schema()), newBatch(r.call.Input)
	return func(context.Context) (*vector.Batch, error) {
		if len(blocks) == 0 {
			return nil, io.EOF
		}
		if err := blocks[0].load(&encoded, whole); err != nil {
			return nil, err
		}
		blocks = blocks[1:]
		side.Reset(0)
		appendRows(side, r.reads.of(whole.Columns), whole.Rows)
		return side, nil
	}
}
