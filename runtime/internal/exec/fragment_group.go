package exec

import (
	"context"
	"slices"

	"github.com/usql/usql/lang/plan"
	"github.com/usql/usql/lang/types"
	"github.com/usql/usql/runtime/internal/stage"
	"github.com/usql/usql/runtime/vector"
)

// Partials is what the first half of an Aggregate gives to the second: states
// of groups, and rows that were not worth grouping. Both start with the keys.
type Partials[T any] struct{ States, Rows T }

// PartialTypes returns the columns of an Aggregate's Partials.
func PartialTypes(node *plan.Aggregate) Partials[[]*types.Type] {
	layout := newGroupLayout(node)
	return Partials[[]*types.Type]{plan.TypesOf(layout.states), layout.inputTypes()}
}

// NeedsOrder reports whether an Aggregate's result can depend on the order of its rows.
func NeedsOrder(node *plan.Aggregate) bool { return newGroupLayout(node).positions }

// Reduce does the first half of a Group sink. Its rows have the positions from first on.
func (f *Fragment) Reduce(ctx context.Context, group stage.Sink, first int64, to Partials[Take], inputs ...stage.Input) (*stage.Stage, error) {
	s, layout := f.add(group, inputs), newGroupLayout(group.Node.(*plan.Aggregate))
	s.sink = &partialGrouping{
		grouper: newGrouper(layout), stage: s, to: to, input: pick(group.Columns, layout.input),
		own: layout.newGroups(), position: first,
	}
	return s.Stage, s.complete(ctx, inputs)
}

// partialGrouping groups rows while that makes them fewer, and hands on its groups when they outgrow its memory.
type partialGrouping struct {
	idle
	grouper
	stage     *running
	to        Partials[Take]
	input     picker
	numbering numbering
	position  int64
	own       *groups
	passing   int // the rows to hand on before it tries to group again
	batch     vector.Batch
}

func (r *partialGrouping) take(_ context.Context, _ *thread, b *vector.Batch) error {
	const manyGroups, largestOwn, pause = 1 << 16, 64 << 20, 4 << 20
	columns := append(r.batch.Columns[:0], r.input.of(b.Columns)...)
	if r.positions {
		columns = append(columns, r.numbering.from(r.position, b))
	}
	r.position += int64(b.Len())
	if r.batch = (vector.Batch{Columns: columns, Size: b.Size, Rows: b.Rows}); r.passing > 0 {
		r.passing -= b.Len()
		return r.to.Rows(&r.batch)
	}
	before := r.own.table.Len()
	if err := r.update(r.own, columns, b.Rows); err != nil {
		return err
	}
	if before > manyGroups && 5*(r.own.table.Len()-before) > 4*b.Len() {
		r.passing = pause
	} else if r.own.memory() <= 2*r.stage.account.Working(largestOwn/2) {
		return nil
	}
	return r.handOn()
}

func (r *partialGrouping) handOn() error {
	if err := r.blame(r.stage.account.CheckUnspillable(r.own.memory()/int64(max(1, r.own.table.Len())), oneGroup)); err != nil {
		return err
	}
	for ids := range slices.Chunk(r.own.table.Keys.Rows, r.own.batchRows()) {
		if err := r.to.States(r.export(r.own, ids)); err != nil {
			return err
		}
	}
	r.own = r.newGroups()
	return nil
}

func (r *partialGrouping) finish(context.Context) error { return r.handOn() }

// Merge does the second half of a Group sink, for keys whose hashes share their top bits.
func (f *Fragment) Merge(ctx context.Context, group stage.Sink, sharedBits int, from Partials[Batches]) (*stage.Stage, error) {
	s := f.add(group, nil)
	g := newGrouping(s, group.Node.(*plan.Aggregate)).(*grouping)
	g.layout.shared = sharedBits
	s.sink = merging{g, g.addStates}
	if err := s.drive(ctx, &stage.Input{From: f.Feed(from.States)}); err != nil {
		return nil, err
	}
	s.sink = merging{g, func(t *thread, b *vector.Batch) error {
		w := g.threads.of(t)
		w.columns = append(w.columns[:0], b.Columns...)
		return g.add(t, b)
	}}
	return s.Stage, s.complete(ctx, []stage.Input{{From: f.Feed(from.Rows)}})
}

// merging is a grouping that takes one kind of Partials.
type merging struct {
	*grouping
	add func(*thread, *vector.Batch) error
}

func (m merging) take(_ context.Context, t *thread, b *vector.Batch) error { return m.add(t, b) }

func (g *grouping) addStates(t *thread, states *vector.Batch) error {
	const largestOwn = 8 << 20
	w := g.threads.of(t)
	if w.own == nil {
		w.own = g.layout.newGroups()
	}
	if err := w.merge(w.own, states); err != nil {
		return err
	}
	if w.memory.Resize(w.own.memory()); w.memory.Size() > g.stage.account.Working(largestOwn) {
		return g.handOver(t, w)
	}
	return nil
}
