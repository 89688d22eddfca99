package aggregate

import (
	"bytes"
	"encoding/binary"
	"strings"

	"github.com/usql/usql/lang/plan"
	"github.com/usql/usql/lang/types"
	"github.com/usql/usql/lang/value"
	"github.com/usql/usql/runtime/internal/pages"
	"github.com/usql/usql/runtime/vector"
)

// pick keeps one row's value for each group: the best, and of equals the
// first. It is ANY_VALUE, and MIN and MAX of what is not a machine number.
//
// Offered values compete by reference, and only a batch's winners are copied.
type pick struct {
	values *vector.Vector // null in an empty group
	picks  []picked
	// compare is negative if a's value is better. It is nil for ANY_VALUE.
	compare func(a *vector.Vector, aRow int32, b *vector.Vector, bRow int32) int
	worse   int // what Cmp gives for a value that loses
	// For MIN and MAX of strings, merits has the merit of each group's value, or 0.
	ranksText bool
	merits    []uint64

	// The groups before filled all have a value, and none is from a position after latest.
	filled int
	latest int64

	changed, winners []int32
	groups, rows     []int32 // the contenders
	compacted        int64   // the memory of values when it last held no replaced text
}

type picked struct {
	position int64
	set      bool
	rival    int32 // during offer, 1 + the offered row that leads so far
}

func newPick(call plan.Aggregation) *pick {
	p := &pick{values: vector.New(call.Args[0].Type.OrNull())}
	if call.Function == plan.AnyValue {
		return p
	}
	least := comparison(call.Args[0].Type)
	p.ranksText = call.Args[0].Type.Kind == types.KindString
	if p.compare, p.worse = least, 1; call.Function == plan.Max {
		p.worse = -1
		p.compare = func(a *vector.Vector, aRow int32, b *vector.Vector, bRow int32) int { return least(b, bRow, a, aRow) }
	}
	return p
}

func comparison(t *types.Type) func(a *vector.Vector, aRow int32, b *vector.Vector, bRow int32) int {
	switch t.Kind {
	case types.KindDecimal:
		return func(a *vector.Vector, aRow int32, b *vector.Vector, bRow int32) int {
			return vector.Values[value.Decimal](a)[aRow].Cmp(vector.Values[value.Decimal](b)[bRow])
		}
	case types.KindGuid:
		return func(a *vector.Vector, aRow int32, b *vector.Vector, bRow int32) int {
			return bytes.Compare(vector.Values[value.Guid](a)[aRow][:], vector.Values[value.Guid](b)[bRow][:])
		}
	default:
		return func(a *vector.Vector, aRow int32, b *vector.Vector, bRow int32) int {
			return strings.Compare(a.Str(aRow), b.Str(bRow))
		}
	}
}

func (p *pick) Resize(n int) {
	if n < len(p.picks) {
		p.keep(n)
		p.filled = min(p.filled, n)
	}
	first := p.values.Grow(n - p.values.Len())
	for nulls := p.values.EnsureNulls(); first < n; first++ {
		nulls[first] = true
	}
	if p.picks = resized(p.picks, n); p.ranksText {
		p.merits = resized(p.merits, n)
	}
}

// keep copies the first n values, which leaves replaced text behind.
func (p *pick) keep(n int) {
	if n == 0 {
		p.values.Reset(0)
		p.latest = 0
		return
	}
	values := vector.New(p.values.Type)
	values.Append(p.values, vector.All(n))
	p.values, p.compacted = values, values.Memory()
}

func (p *pick) Update(groups []int32, in Input) error {
	rows := in.Rows
	if p.ranksText {
		groups, rows = p.textContenders(groups, in.Args[0], rows)
	}
	if p.compare == nil {
		groups, rows = p.firstContenders(groups, rows, in.Positions)
	} else if p.values.Touch(groups); in.Args[0].Type.Kind == types.KindDecimal {
		groups, rows = p.contenders(groups, in.Args[0], rows)
	}
	pages.Touch(p.picks, groups)
	p.offer(groups, in.Args[0], rows, in.Positions, nil)
	return nil
}

// firstContenders drops the rows whose groups surely have an earlier one, with no look at those groups.
func (p *pick) firstContenders(groups, rows []int32, positions []int64) (_, _ []int32) {
	for p.filled < len(p.picks) && p.picks[p.filled].set {
		p.filled++
	}
	p.groups, p.rows = resized(p.groups, len(rows)), resized(p.rows, len(rows))
	n := 0
	for i, row := range rows {
		if positions != nil && positions[row] < p.latest {
			return groups, rows
		}
		if p.groups[n], p.rows[n] = groups[i], row; int(groups[i]) >= p.filled {
			n++
		}
	}
	return p.groups[:n], p.rows[:n]
}

// contenders drops the decimals that are worse than their group's, which most are.
func (p *pick) contenders(groups []int32, v *vector.Vector, rows []int32) (_, _ []int32) {
	p.groups, p.rows = resized(p.groups, len(rows)), resized(p.rows, len(rows))
	offered, held, empty, n := vector.Values[value.Decimal](v), vector.Values[value.Decimal](p.values), p.values.Nulls, 0
	for i, row := range rows {
		group := groups[i]
		if p.groups[n], p.rows[n] = group, row; empty[group] || !v.IsNull(row) && offered[row].Cmp(held[group]) != p.worse {
			n++
		}
	}
	return p.groups[:n], p.rows[:n]
}

// textContenders drops the strings that start worse than their group's.
func (p *pick) textContenders(groups []int32, v *vector.Vector, rows []int32) (_, _ []int32) {
	p.groups, p.rows = resized(p.groups, len(rows)), resized(p.rows, len(rows))
	pages.Touch(p.merits, groups)
	spans, n := v.Spans(), 0
	for i, row := range rows {
		group := groups[i]
		if p.groups[n], p.rows[n] = group, row; !v.IsNull(row) && p.merit(v.Bytes, spans[row]) >= p.merits[group] {
			n++
		}
	}
	return p.groups[:n], p.rows[:n]
}

// merit makes a number of a string's first eight bytes, which is no less than that of any worse string.
func (p *pick) merit(text []byte, span vector.Span) uint64 {
	from := text[span.Offset:cap(text)]
	if len(from) < 8 {
		var padded [8]byte
		copy(padded[:], from)
		from = padded[:]
	}
	return binary.BigEndian.Uint64(from)&^(^uint64(0)>>(8*uint64(span.Len))) ^ uint64(-max(p.worse, 0))
}

// offer lets rows of v compete, but for those marked empty.
func (p *pick) offer(groups []int32, v *vector.Vector, rows []int32, positions []int64, empty []bool) {
	for i, row := range rows {
		if empty != nil && empty[row] || p.compare != nil && v.IsNull(row) {
			continue
		}
		var position int64
		if positions != nil {
			position = positions[row]
		}
		if best := &p.picks[groups[i]]; p.compare != nil || !best.set || position < best.position {
			p.challenge(groups[i], v, row, position)
		}
	}
	p.settle(v)
}

func (p *pick) challenge(group int32, v *vector.Vector, row int32, position int64) {
	best := &p.picks[group]
	if best.set {
		order := 0
		if p.compare != nil && best.rival > 0 {
			order = p.compare(v, row, v, best.rival-1)
		} else if p.compare != nil {
			order = p.compare(v, row, p.values, group)
		}
		if order > 0 || order == 0 && position >= best.position {
			return
		}
	}
	if best.rival == 0 {
		p.changed = append(p.changed, group)
	}
	*best, p.latest = picked{position, true, row + 1}, max(p.latest, position)
}

// settle copies the rows of v that won.
func (p *pick) settle(v *vector.Vector) {
	if len(p.changed) == 0 {
		return
	}
	p.winners = p.winners[:0]
	for _, group := range p.changed {
		p.winners = append(p.winners, p.picks[group].rival-1)
		p.picks[group].rival = 0
	}
	p.values.Copy(p.changed, v, p.winners)
	for i := 0; p.ranksText && i < len(p.changed); i++ {
		p.merits[p.changed[i]] = p.merit(v.Bytes, v.Spans()[p.winners[i]])
	}
	p.changed = p.changed[:0]
	const slack = 1 << 16
	if p.values.Layout() != vector.Fixed && p.values.Memory() > 4*p.compacted+slack {
		p.keep(len(p.picks))
	}
}

func (p *pick) Carry(to, from []int32) error {
	before := vector.New(p.values.Type)
	before.Append(p.values, from)
	for i, group := range from {
		if source := p.picks[group]; source.rival > 0 {
			p.challenge(to[i], before, source.rival-1, source.position)
		} else if source.set {
			p.challenge(to[i], before, int32(i), source.position)
		}
	}
	p.settle(before)
	return nil
}

// StateType is the value and its position, or null for an empty group.
func (p *pick) StateType() *types.Type { return types.Tuple(p.values.Type, types.Long) }

func (p *pick) Export(out *vector.Vector, groups []int32) {
	out.Reset(len(groups))
	out.Children[0].Copy(vector.All(len(groups)), p.values, groups)
	positions := vector.Values[int64](out.Children[1])
	for i, group := range groups {
		if positions[i] = p.picks[group].position; !p.picks[group].set {
			out.SetNull(int32(i))
		}
	}
}

func (p *pick) Merge(groups []int32, states *vector.Vector, rows []int32) error {
	p.offer(groups, states.Children[0], rows, vector.Values[int64](states.Children[1]), states.Nulls)
	return nil
}

func (p *pick) Finish(out *vector.Vector, groups []int32) error {
	out.Reset(0)
	out.Append(p.values, groups)
	return nil
}

func (p *pick) Memory() int64 {
	return p.values.Memory() + 16*int64(cap(p.picks)) + 8*int64(cap(p.merits))
}
