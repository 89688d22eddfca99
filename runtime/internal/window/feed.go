package window

import (
	"github.com/usql/usql/lang/plan"
	"github.com/usql/usql/runtime/internal/aggregate"
	"github.com/usql/usql/runtime/vector"
)

// feed gathers work for accumulators, to do it a batch at a time: first rows
// to add to states, then states to add to others.
type feed struct {
	cursor   *cursor
	pieces   []piece
	to, from []int32

	input     aggregate.Input
	groups    []int32
	positions []int64
}

// piece is rows to add to one state.
type piece struct {
	span
	group int32
}

// aggregated is one call over a frame.
type aggregated struct {
	states  aggregate.Windowed
	args    []int
	ordered bool // it needs each row's position
	tail    *vector.Vector
	results *vector.Vector
	out     *vector.Vector
}

func newAggregated(call plan.WindowCall, c *chunk, out *vector.Vector) *aggregated {
	states := aggregate.New(call.Aggregation).(aggregate.Windowed)
	a := &aggregated{
		states: states, ordered: aggregate.NeedsPositions(call.Aggregation),
		tail: vector.New(states.StateType()), results: vector.New(call.Column.Type), out: out,
	}
	for _, arg := range call.Args {
		a.args = append(a.args, c.index(arg))
	}
	return a
}

// add takes rows that come after those it took before.
func (f *feed) add(group int32, rows span) {
	if rows.len() > 0 {
		f.pieces = append(f.pieces, piece{rows, group})
	}
}

func (f *feed) carry(to, from int32) { f.to, f.from = append(f.to, to), append(f.from, from) }

// flush does the work for each call, and forgets it.
func (f *feed) flush(calls []*aggregated) (err error) {
	pieces, to, from := f.pieces, f.to, f.from
	f.pieces, f.to, f.from = pieces[:0], to[:0], from[:0]
	for len(pieces) > 0 && err == nil {
		pieces, err = f.update(calls, pieces)
	}
	for i := 0; i < len(calls) && err == nil; i++ {
		err = calls[i].states.Carry(to, from)
	}
	return err
}

// update adds as many rows as one read gives, and returns the pieces that are left.
func (f *feed) update(calls []*aggregated, pieces []piece) ([]piece, error) {
	rows := span{pieces[0].from, min(pieces[0].from+f.cursor.chunk.most, pieces[len(pieces)-1].to)}
	columns, first, err := f.cursor.read(rows)
	if err != nil {
		return nil, err
	}
	in := &f.input
	selected, groups, n := resize(in.Rows, rows.len()), resize(f.groups, rows.len()), 0
	for len(pieces) > 0 && pieces[0].from < rows.to {
		p := &pieces[0]
		end, group := min(p.to, rows.to), p.group
		for row := int32(p.from - first); row < int32(end-first); row++ {
			selected[n], groups[n] = row, group
			n++
		}
		if p.from = end; p.len() == 0 {
			pieces = pieces[1:]
		}
	}
	in.Rows, f.groups = selected[:n], groups[:n]
	for _, call := range calls {
		in.Args = in.Args[:0]
		for _, arg := range call.args {
			in.Args = append(in.Args, columns[arg])
		}
		if in.Positions = nil; call.ordered {
			f.positions = resize(f.positions, int(rows.to-first))
			in.Positions = f.positions
			for _, row := range in.Rows {
				in.Positions[row] = first + int64(row)
			}
		}
		if err := call.states.Update(f.groups, *in); err != nil {
			return nil, err
		}
	}
	return pieces, nil
}
