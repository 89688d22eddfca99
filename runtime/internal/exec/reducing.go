package exec

import (
	"context"
	"io"
	"slices"

	"github.com/usql/usql/lang/plan"
	"github.com/usql/usql/runtime/internal/key"
	"github.com/usql/usql/runtime/operator"
	"github.com/usql/usql/runtime/vector"
)

// groupReader finds where groups start in rows that are sorted by their keys.
type groupReader struct {
	input Operator
	keys  picker
	batch *vector.Batch
	// rest are the batch's unread rows, and continues says which have the keys of the row before.
	rest      []int32
	continues []bool
	last      *vector.Batch // the keys of the last row of the batch before, if any
	ended     bool

	same, first []bool
}

// fill reports whether there are unread rows, fetching a batch if need be.
func (g *groupReader) fill(ctx context.Context) (_ bool, err error) {
	for len(g.rest) == 0 && !g.ended {
		if g.batch, err = g.input.Next(ctx); err != nil {
			if g.ended = ended(err); g.ended {
				return false, nil
			}
			return false, err
		}
		if g.rest = g.batch.Rows; len(g.rest) == 0 {
			continue
		}
		keys, n := g.keys.of(g.batch.Columns), len(g.rest)
		g.same, _ = key.Match(g.same, keys, g.rest[1:], keys, g.rest)
		g.first, _ = key.Match(g.first, g.last.Columns, g.last.Rows, keys, g.rest[:1])
		g.same = slices.Insert(g.same, 0, slices.Contains(g.first, true))
		g.continues = g.same
		g.last.Reset(0)
		g.last.Append(keys, g.rest[n-1:])
	}
	return len(g.rest) > 0, nil
}

// goesOn reports whether the group of the last row that was read has more.
func (g *groupReader) goesOn(ctx context.Context) (bool, error) {
	ok, err := g.fill(ctx)
	return ok && g.continues[0], err
}

// run reads the rows at hand that are of the same group as the next.
func (g *groupReader) run() []int32 {
	n := slices.Index(g.continues[1:], false) + 1
	if n == 0 {
		n = len(g.rest)
	}
	rows := g.rest[:n]
	g.rest, g.continues = g.rest[n:], g.continues[n:]
	return rows
}

// reducing is the loop of a reducer or a combiner. Its input has whole groups,
// in order. It holds about two batches, however many or large they are.
type reducing struct {
	*operate
	groups groupReader
	// chunk has whole groups, or the start of one. ends are theirs, and firsts the
	// first rows of those that the operator gets.
	chunk        *vector.Batch
	ends, firsts []int32
	parents      []int32
	left, right  operator.Groups
	tag          int           // the index in the input of a combiner's first Order
	later        *vector.Batch // the operator's columns of a large group's next rows
}

func newReducing(o *operate) *reducing {
	r := &reducing{operate: o, chunk: newBatch(o.node.Input.Schema()), later: newBatch(o.call.Input)}
	r.groups = groupReader{input: o.input, keys: pick(o.node.Input.Schema(), o.node.Keys), last: newBatch(o.node.Keys)}
	r.left.Batch = &vector.Batch{}
	if o.call.Kind == plan.Combiner {
		r.tag = slices.Index(o.node.Input.Schema(), o.node.Order[0].Column)
		r.left.Batch, r.right.Batch, r.later = newBatch(o.call.Input), newBatch(o.call.Right), newBatch(o.call.Right)
	}
	return r
}

func (r *reducing) run(ctx context.Context, emit emit) error {
	r.groups.ended = false
	r.groups.last.Reset(0)
	for {
		if ok, err := r.groups.fill(ctx); !ok {
			return err
		}
		if err := r.start(ctx); err != nil {
			return err
		}
		large, err := r.gather(ctx)
		if err != nil {
			return err
		}
		if r.call.Kind == plan.Combiner {
			err = r.combine(ctx, large, emit)
		} else {
			err = r.reduce(ctx, large, emit)
		}
		for large && err == nil { // the operator may have stopped early
			if large, err = r.groups.goesOn(ctx); large {
				r.groups.run()
			}
		}
		if err != nil {
			return err
		}
	}
}

// gather fills the chunk with a group and the whole ones at hand after it, or
// with the start of a group that is large.
func (r *reducing) gather(ctx context.Context) (large bool, err error) {
	g := &r.groups
	r.chunk.Reset(0)
	for bytes, more := int64(0), true; more; {
		if large = r.chunk.Len() >= r.stage.job.BatchRows || bytes >= vector.MaxBytes; large {
			break
		}
		rows := g.run()
		r.chunk.Append(g.batch.Columns, rows)
		bytes += vector.Weight(g.batch.Columns, rows)
		if more, err = g.goesOn(ctx); err != nil {
			return false, err
		}
	}
	r.ends = append(r.ends[:0], int32(r.chunk.Len()))
	if large {
		return true, nil
	}
	whole := 0
	for i := 1; i < len(g.rest); i++ {
		if !g.continues[i] {
			whole, r.ends = i, append(r.ends, r.ends[0]+int32(i))
		}
	}
	if whole > 0 {
		r.chunk.Append(g.batch.Columns, g.rest[:whole])
		g.rest, g.continues = g.rest[whole:], g.continues[whole:]
	}
	return false, nil
}

// more gives the last of the operator's columns for the next rows of a large group.
func (r *reducing) more(ctx context.Context) (*vector.Batch, error) {
	if ok, err := r.groups.goesOn(ctx); err != nil {
		return nil, err
	} else if !ok {
		return nil, io.EOF
	}
	rows, read := r.groups.run(), r.reads.of(r.groups.batch.Columns)
	r.later.Reset(0)
	appendRows(r.later, read[len(read)-len(r.later.Columns):], rows)
	return r.later, nil
}

// appendRows is Append for a side of a COMBINE, whose columns are nullable only in the union.
func appendRows(to *vector.Batch, columns []*vector.Vector, rows []int32) {
	to.Append(columns, rows)
	for _, column := range to.Columns {
		if !column.Type.CanBeNull() {
			column.Nulls = nil
		}
	}
}

func (r *reducing) reduce(ctx context.Context, large bool, emit emit) error {
	r.firsts = append(append(r.firsts[:0], 0), r.ends[:len(r.ends)-1]...)
	r.left.Batch.Columns, r.left.Ends, r.left.More = r.reads.of(r.chunk.Columns), r.ends, nil
	r.left.Batch.SelectAll(r.chunk.Size)
	if large {
		r.left.Batch.Columns, r.left.More = slices.Clone(r.left.Batch.Columns), r.more // which picks other columns
	}
	return r.emitting(nil, r.taker(emit), func(take operator.Emit) error {
		return r.user.(operator.Reducer).Reduce(ctx, &r.left, take)
	})
}

// taker returns an Emit that gives each row the keys of its group.
func (r *reducing) taker(emit emit) operator.Emit {
	rest := vector.All(len(r.firsts))
	return func(made *vector.Batch, groups []int32) error {
		if err := r.checkEmitted(made, groups, rest); err != nil || len(groups) == 0 {
			return err
		}
		rest, r.parents = rest[groups[len(groups)-1]-rest[0]:], r.parents[:0]
		for _, group := range groups {
			r.parents = append(r.parents, r.firsts[group])
		}
		for i, column := range r.withParents(r.chunk, r.parents) {
			column.Gather(made.Columns[r.node.Slots[i]], made.Rows)
		}
		return emit(r.out)
	}
}
