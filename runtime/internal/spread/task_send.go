package spread

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/usql/usql/lang/plan"
	"github.com/usql/usql/lang/types"
	"github.com/usql/usql/runtime/internal/exec"
	"github.com/usql/usql/runtime/internal/stage"
	"github.com/usql/usql/runtime/vector"
)

// ordinalShift leaves room in a position for 2^40 rows of a task.
const ordinalShift = 40

// send takes the task's rows to where they go, and returns the piece that ran its steps.
func (t *task) send(ctx context.Context, inputs []stage.Input) (*stage.Stage, error) {
	to := t.stage(t.Sink.Stage)
	switch t.Sink.Route {
	case toFiles:
		return t.write(ctx, to, inputs)
	case toParcel:
		return t.sendParcel(ctx, to, inputs, nil)
	case toStaging:
		return t.fillArea(ctx, to, inputs)
	case toPlace:
		return t.findPlace(ctx, inputs)
	case toStash:
		return t.stash(ctx, to, inputs)
	case byGroup:
		return t.sendGroups(ctx, to, inputs)
	case topRows:
		top := *to.Sink.Node.(*plan.Sort)
		top.Offset, top.Fetch = 0, wantedRows(&top)
		piece, err := t.fragment.Fill(ctx, stage.Sink{Kind: stage.Order, Node: &top, Columns: to.Sink.Columns}, inputs...)
		if err == nil {
			_, err = t.sendRows(ctx, to, []stage.Input{{From: piece}})
		}
		return piece, err
	default:
		return t.sendRows(ctx, to, inputs)
	}
}

// wantedRows returns how many of its first rows a Sort with a FETCH needs.
func wantedRows(node *plan.Sort) int64 {
	return node.Offset + min(node.Fetch, math.MaxInt64-node.Offset)
}

func (t *task) newSender(r role, columns []*types.Type) *sender {
	const least, most = 64 << 10, 64 << 20
	return newSender(&t.outbox, r.of(t.Sink.Stage), columns, t.Sink.Partitions, min(max(least, t.Memory/16), most))
}

// sentColumns returns the columns of the rows that the sink is given.
func (t *task) sentColumns(to *stage.Stage) []*plan.Column {
	switch t.Sink.Role {
	case leftRows:
		return to.Sink.Node.(*plan.Join).Left.Schema()
	case joinedRows:
		return withPositions(to.Sink.Node.(*plan.Join), true).Columns
	default:
		return to.Sink.Columns
	}
}

func (t *task) sendRows(ctx context.Context, to *stage.Stage, inputs []stage.Input) (*stage.Stage, error) {
	const trialRows = 32 << 10
	columns := t.sentColumns(to)
	sent, first := plan.TypesOf(columns), int64(t.Ordinal)<<ordinalShift
	if t.Sink.Positions {
		sent = append(sent, types.Long.OrNull())
	}
	out, r := t.newSender(t.Sink.Role, sent), &router{sink: &t.Sink, ordinal: t.Ordinal, position: first, report: &t.report}
	divide := r.divider(to, columns)
	piece, err := t.fragment.Drain(ctx, func(b *vector.Batch) error {
		r.start(b)
		if err := divide(b); err != nil {
			return err
		}
		switch {
		case !t.Sink.Trial:
			return out.add(r.columns[:len(sent)], b.Rows, r.partitions)
		case r.position-first >= trialRows:
			return exec.ErrEnough
		}
		return nil
	}, inputs...)
	if err != nil {
		return nil, err
	}
	return piece, out.close()
}

func (t *task) sendGroups(ctx context.Context, to *stage.Stage, inputs []stage.Input) (*stage.Stage, error) {
	node := to.Sink.Node.(*plan.Aggregate)
	columns, r := exec.PartialTypes(node), &router{sink: &t.Sink}
	states, rows := t.newSender(groupStates, columns.States), t.newSender(ownRows, columns.Rows)
	through := func(out *sender) exec.Take {
		return func(b *vector.Batch) error {
			r.partitions = slices.Grow(r.partitions[:0], b.Len())[:b.Len()]
			r.byHash(b.Columns[:len(node.Keys)], b.Rows)
			return out.add(b.Columns, b.Rows, r.partitions)
		}
	}
	piece, err := t.fragment.Reduce(ctx, to.Sink, int64(t.Ordinal)<<ordinalShift, exec.Partials[exec.Take]{States: through(states), Rows: through(rows)}, inputs...)
	if err != nil {
		return nil, err
	}
	return piece, cmp.Or(states.close(), rows.close())
}
