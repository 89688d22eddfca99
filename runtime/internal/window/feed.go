package window

import (
	"github.com/usql/usql/lang/plan"
	"github.com/usql/usql/runtime/internal/aggregate"
	"github.com/usql/usql/runtime/vector"
)

// feed gathers work for an accumulator, to do it a batch at a time: first rows
// to add to states, then states to add to others.
type feed struct {
	states  aggregate.Windowed
	cursor  *cursor
	args    []int
	ordered bool // the aggregate needs each row's position

	pieces   []piece
	to, from []int32

	input  aggregate.Input
	groups []int32
}

// piece is rows to add to one state.
type piece struct {
	span
	group int32
}

func newFeed(call plan.WindowCall, c *chunk, states aggregate.Windowed) *feed {
	f := &feed{states: states, cursor: c.newCursor(), ordered: aggregate.NeedsPositions(call.Aggregation)}
	for _, arg := range call.Args {
		f.args = append(f.args, c.index(arg))
	}
	f.input.Args = make([]*vector.Vector, len(f.args))
	return f
}

// add takes rows that come after those it took before.
func (f *feed) add(group int32, rows span) {
	if rows.len() > 0 {
		f.pieces = append(f.pieces, piece{rows, group})
	}
}

func (f *feed) carry(to, from int32) { f.to, f.from = append(f.to, to), append(f.from, from) }

// flush does the work, and forgets it.
func (f *feed) flush() (err error) {
	pieces, to, from := f.pieces, f.to, f.from
	f.pieces, f.to, f.from = pieces[:0], to[:0], from[:0]
	for len(pieces) > 0 {
		if pieces, err = f.update(pieces); err != nil {
			return err
		}
	}
	return f.states.Carry(to, from)
}

// update adds as many rows as one read gives, and returns the pieces that are left.
func (f *feed) update(pieces []piece) ([]piece, error) {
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
	for i, arg := range f.args {
		in.Args[i] = columns[arg]
	}
	if f.ordered {
		in.Positions = resize(in.Positions, int(rows.to-first))
		for _, row := range in.Rows {
			in.Positions[row] = first + int64(row)
		}
	}
	return pieces, f.states.Update(f.groups, *in)
}
