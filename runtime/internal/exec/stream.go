package exec

import (
	"context"

	"github.com/usql/usql/lang/plan"
	"github.com/usql/usql/lang/types"
	"github.com/usql/usql/lang/value"
	"github.com/usql/usql/runtime/internal/aggregate"
	"github.com/usql/usql/runtime/storage"
	"github.com/usql/usql/runtime/vector"
)

// Stream is what a run needs if it is one batch of a stream. Many threads use it at once.
type Stream interface {
	// Opened is told of a file that is read as a slice, before any of it is.
	Opened(path string, file storage.File)
	// CountRows is told of the rows that are read from slices of files.
	CountRows(rows int)
	// Pass returns those of rows that a Gate lets through: rows itself, or some of them appended to scratch.
	Pass(gate int, times *vector.Vector, rows, scratch []int32) []int32
	// Carrier is called for a grouping whose states have these types, once all its rows have come.
	Carrier(carry plan.Carry, states []*types.Type) Carrier
}

// Carrier holds a grouping's open groups from one batch to the next.
type Carrier interface {
	// Load hands over the states that the batch before has kept.
	Load(ctx context.Context, merge func(states *vector.Batch) error) error
	// FirstOpen returns the ticks from which on a window's start leaves it open.
	FirstOpen() int64
	// Keep stores the states of open groups. Many threads call it at once.
	Keep(states *vector.Batch) error
}

// gate narrows each batch's selection as the stream says.
type gate struct {
	Operator
	stream  Stream
	id      int
	time    picker
	scratch []int32
	out     vector.Batch
}

func newGate(input Operator, node *plan.Gate, stream Stream) Operator {
	return &gate{
		Operator: input, stream: stream, id: node.ID,
		time: pick(node.Input.Schema(), []*plan.Column{node.Time}), scratch: make([]int32, 0, vector.MaxRows),
	}
}

func (g *gate) Next(ctx context.Context) (*vector.Batch, error) {
	for {
		batch, err := g.Operator.Next(ctx)
		if err != nil {
			return nil, err
		}
		g.out = *batch
		if g.out.Rows = g.stream.Pass(g.id, g.time.of(batch.Columns)[0], batch.Rows, g.scratch); g.out.Len() > 0 {
			return &g.out, nil
		}
	}
}

// takeOver merges the groups that the stream's last batch has left open.
func (g *grouping) takeOver(ctx context.Context) error {
	carry := g.stage.Sink.Node.(*plan.Aggregate).Carry
	if carry == nil {
		return nil
	}
	g.layout.carrier, g.layout.window = g.stage.job.Stream.Carrier(*carry, plan.TypesOf(g.layout.states)), carry.Key
	t := &thread{}
	w := g.threads.of(t)
	if w.own != nil {
		if err := g.handOver(t, w); err != nil {
			return err
		}
	}
	return g.layout.carrier.Load(ctx, func(states *vector.Batch) error {
		w.own = w.emptyGroups()
		if err := w.merge(w.own, states); err != nil {
			return err
		}
		return g.handOver(t, w)
	})
}

// keepOpen gives the carrier those of some groups whose windows are open, and returns the others.
func (g *grouper) keepOpen(from *groups, ids []int32) (closed []int32, err error) {
	starts, firstOpen := vector.Values[value.DateTime](from.table.Keys.Columns[g.window]), g.carrier.FirstOpen()
	open, closed := g.rows[:0], g.ids[:0]
	for _, id := range ids {
		if starts[id].Ticks() >= firstOpen {
			open = append(open, id)
		} else {
			closed = append(closed, id)
		}
	}
	if g.rows, g.ids = open, closed; len(open) == 0 {
		return closed, nil
	}
	states := g.export(from, open)
	for _, column := range states.Columns[g.keys:] {
		aggregate.Age(column)
	}
	return closed, g.carrier.Keep(states)
}
