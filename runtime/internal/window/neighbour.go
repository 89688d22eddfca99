package window

import (
	"github.com/usql/usql/lang/plan"
	"github.com/usql/usql/runtime/vector"
)

// picker copies, for rows of a chunk, the value of one column in another row.
// The rows that it picks for one chunk ascend, and span no more than a chunk.
type picker struct {
	chunk  *chunk
	cursor *cursor
	column int

	to      []int32
	sources []int64
	from    []int32
}

func newPicker(c *chunk, column *plan.Column) picker {
	return picker{chunk: c, cursor: c.newCursor(), column: c.index(column)}
}

// pick gives the chunk's row i the value of the input's row source.
func (p *picker) pick(i int, source int64) {
	p.to, p.sources = append(p.to, int32(i)), append(p.sources, source)
}

// copyTo sets the rows that have been picked for, and forgets them.
func (p *picker) copyTo(out *vector.Vector) error {
	to, sources := p.to, p.sources
	if p.to, p.sources = to[:0], sources[:0]; len(to) == 0 {
		return nil
	}
	columns, first, err := p.cursor.read(span{sources[0], sources[len(sources)-1] + 1})
	if err != nil {
		return err
	}
	p.from = resize(p.from, len(sources))
	for i, source := range sources {
		p.from[i] = int32(source - first)
	}
	out.Copy(to, columns[p.column], p.from)
	return nil
}

// neighbour is the first or last value of a frame. For LAG and LEAD the frame is one row.
type neighbour struct {
	picker
	frame    plan.Frame
	last     bool
	fallback *vector.Vector // the result for an empty frame
	empty    []int32
	zeros    []int32
}

func newNeighbour(call plan.WindowCall, c *chunk) *neighbour {
	n := &neighbour{
		picker: newPicker(c, call.Args[0]), frame: call.Frame, last: call.Function == plan.LastValue,
		fallback: vector.New(call.Column.Type), zeros: make([]int32, vector.MaxRows),
	}
	switch distance := min(call.N, plan.Unbounded); call.Function {
	case plan.Lag:
		n.frame = plan.Frame{Start: -distance, End: -distance}
	case plan.Lead:
		n.frame = plan.Frame{Start: distance, End: distance}
	}
	n.fallback.SetConstant(1, call.Default)
	return n
}

func (n *neighbour) compute(out *vector.Vector) error {
	n.empty = n.empty[:0]
	for i := range n.chunk.len() {
		switch rows := n.chunk.frame(i, n.frame); {
		case rows.len() == 0:
			n.empty = append(n.empty, int32(i))
		case n.last:
			n.pick(i, rows.to-1)
		default:
			n.pick(i, rows.from)
		}
	}
	out.Reset(n.chunk.size)
	if len(n.empty) > 0 {
		out.Copy(n.empty, n.fallback, n.zeros[:len(n.empty)])
	}
	return n.copyTo(out)
}
