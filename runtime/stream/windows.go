package stream

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/usql/usql/lang/diag"
	"github.com/usql/usql/lang/plan"
	"github.com/usql/usql/lang/types"
	"github.com/usql/usql/lang/value"
	"github.com/usql/usql/runtime/internal/builtin"
	"github.com/usql/usql/runtime/vector"
)

// origin is where a column gets its values.
type origin struct {
	at     *plan.Node // the field that holds node, or a Gate over it
	node   plan.Node
	column *plan.Column
}

// lineage is the columns of which one is a copy, and where their values are made.
type lineage struct {
	columns []*plan.Column
	seen    map[*plan.Column]bool
	origins []origin
}

func trace(at *plan.Node, column *plan.Column) *lineage {
	l := &lineage{seen: map[*plan.Column]bool{}}
	l.follow(at, column)
	return l
}

func (l *lineage) follow(at *plan.Node, column *plan.Column) {
	if l.seen[column] {
		return
	}
	l.seen[column], l.columns = true, append(l.columns, column)
	for !slices.Contains(plan.Made(*at), column) {
		inputs := (*at).Inputs()
		at = inputs[slices.IndexFunc(inputs, func(input *plan.Node) bool { return slices.Contains((*input).Schema(), column) })]
	}
	i := slices.Index((*at).Schema(), column)
	switch n := (*at).(type) {
	case *plan.Use:
		l.follow(&n.Rowset.Input, n.From[i])
		return
	case *plan.Union:
		for b, branch := range n.Branches {
			l.follow(&n.Branches[b], branch.Schema()[i])
		}
		return
	case *plan.Project:
		if ref, ok := bare(n.Exprs[i]).(*plan.ColumnRef); ok {
			l.follow(&n.Input, ref.Column)
			return
		}
	}
	l.origins = append(l.origins, origin{at, *at, column})
}

// bare looks through conversions to and from a nullable type.
func bare(e plan.Expr) plan.Expr {
	if convert, ok := e.(*plan.Convert); ok && convert.Of.Plain() == convert.Operand.Type().Plain() {
		return bare(convert.Operand)
	}
	return e
}

// windowCall is a call of Window.Tumble or Window.Hop on the rows at input.
type windowCall struct {
	*plan.Call
	input *plan.Node
}

// callsOf returns the calls of a member of Window that give all of a column's values, or nil.
func callsOf(member string, at *plan.Node, column *plan.Column) (calls []windowCall) {
	for _, o := range trace(at, column).origins {
		var found []windowCall
		switch n := o.node.(type) {
		case *plan.Project:
			found = asCall(member, &n.Input, n.Exprs[slices.Index(n.Columns, o.column)])
		case *plan.Explode:
			if found = asCall("Hop", &n.Input, n.List); found == nil {
				if list, ok := n.List.(*plan.ColumnRef); ok {
					found = callsOf("Hop", &n.Input, list.Column)
				}
			}
		}
		if found == nil {
			return nil
		}
		calls = append(calls, found...)
	}
	return calls
}

func asCall(member string, input *plan.Node, e plan.Expr) []windowCall {
	if call, ok := bare(e).(*plan.Call); ok && call.Member.Owner.Name == builtin.WindowClass && call.Member.Name == member {
		return []windowCall{{call, input}}
	}
	return nil
}

// carry makes an aggregate hold its groups until their windows close.
func (s *shape) carry(n *plan.Aggregate, at diag.Span) error {
	var c *clock
	for i, key := range n.Keys {
		calls := callsOf("Tumble", &n.Input, key)
		if calls == nil || key.Type.Kind != types.KindDateTime {
			continue
		}
		own, err := s.newClock(calls)
		if err != nil {
			return err
		}
		if c == nil || own.size < c.size { // a group is complete when any of its windows is
			c, n.Carry = own, &plan.Carry{ID: len(s.clocks), Key: i}
		}
	}
	if c == nil {
		return refuse(at, "aggregate or drop repeats without a window", "no group would ever be complete").
			WithFix("GROUP BY Window.Tumble(time, TimeSpan.FromMinutes(10)) itself, or by the starts from EXPLODE(Window.Hop(time, size, step))")
	}
	firstOpen := c.firstOpen(s.committedTime(len(s.clocks)).Watermark)
	c.entrance = s.gate(&n.Input, n.Keys[n.Carry.Key], func(starts *vector.Vector, rows, scratch []int32) []int32 {
		timely := sift(starts, rows, scratch, firstOpen, false)
		c.late.Add(int64(len(rows) - len(timely)))
		return timely
	})
	if s.keeps == allColumns {
		c.keepColumns(false)
	}
	s.clocks, s.numbered = append(s.clocks, c), append(s.numbered, at)
	return nil
}

func (s *shape) newClock(calls []windowCall) (*clock, error) {
	c := &clock{}
	for _, call := range calls {
		size, err := s.sizeOf(call)
		if err != nil {
			return nil, err
		}
		if c.size != 0 && c.size != size {
			return nil, refuse(call.At, "group windows of different sizes together", "one start would have two ends").WithFix("aggregate each size on its own")
		}
		origins, err := s.timesOf(call)
		if err != nil {
			return nil, err
		}
		c.size = size
		s.attach(c, origins)
	}
	return c, nil
}

func (s *shape) sizeOf(call windowCall) (int64, error) {
	size := call.Args[1]
	if !plan.Closed(size) || plan.Impure(size) {
		return 0, refuse(size.Span(), "have windows whose size depends on the row", "it could not tell when one ends").
			WithFix("give a constant, such as TimeSpan.FromMinutes(10)")
	}
	span, err := s.bound.Evaluate(size)
	if ticks, _ := span.(value.TimeSpan); err != nil || ticks > 0 {
		return int64(ticks), err
	}
	return 0, diag.Errorf(size.Span(), "a window's size must be more than zero").WithFix("give a time such as TimeSpan.FromMinutes(10)")
}

// timesOf checks that a window is over the watermark's column, and returns where that is made.
func (s *shape) timesOf(call windowCall) ([]origin, error) {
	const what = "close these windows"
	ref, ok := bare(call.Args[0]).(*plan.ColumnRef)
	if !ok {
		return nil, refuse(call.Args[0].Span(), what, "their time is not a column, so no watermark can follow it").
			WithFix("compute the time in an earlier SELECT, and name that column in --watermark")
	}
	times := trace(call.input, ref.Column)
	fix := fmt.Sprintf("run it with --watermark %s=10m, where 10m is how long to wait for rows that are out of order", ref.Column.Name)
	switch {
	case slices.ContainsFunc(times.origins, func(o origin) bool { return s.flows[o.node] != arriving }):
		return nil, refuse(ref.At, what, "their time does not come from a file set").WithFix("use a time of the arriving rows")
	case s.Watermark.Column == "":
		return nil, refuse(call.At, what, "it has no watermark").WithFix("%s", fix)
	case !slices.ContainsFunc(times.columns, func(column *plan.Column) bool { return column.Name == s.Watermark.Column }):
		return nil, refuse(ref.At, what, fmt.Sprintf("they go by %s, but the watermark by %s", ref.Column.Name, s.Watermark.Column)).WithFix("%s", fix)
	}
	return times.origins, nil
}

// attach meters times where they are made, so that rows which a later filter drops still move the watermark.
func (s *shape) attach(c *clock, origins []origin) {
	limit := value.DateTimeFromTime(time.Now().UTC()).Ticks() + ticksOf(cmp.Or(s.MaxAhead, DefaultMaxAhead))
	for _, o := range origins {
		if s.meters[o.column] == nil {
			s.meters[o.column] = &meter{limit: limit}
			s.gate(o.at, o.column, s.meters[o.column].pass)
		}
		c.meters = append(c.meters, s.meters[o.column])
	}
}

// gate puts a Gate over the node at a place.
func (s *shape) gate(at *plan.Node, column *plan.Column, pass passer) *plan.Gate {
	gate := &plan.Gate{Input: *at, ID: len(s.passers), Time: column}
	*at, s.flows[gate], s.passers = gate, arriving, append(s.passers, pass)
	return gate
}

// noteTimes remembers a column of a node that a watermark with no window could follow.
func (s *shape) noteTimes(at *plan.Node, node plan.Node) {
	for _, column := range plan.Made(node) {
		if column.Name == s.Watermark.Column && column.Type.Kind == types.KindDateTime {
			s.timed = append(s.timed, origin{at, node, column})
		}
	}
}

// checkClocks gives a script with no window a clock all the same, if there is a watermark to report.
func (s *shape) checkClocks() error {
	switch {
	case len(s.clocks) > 0 || s.Watermark.Column == "":
		return nil
	case len(s.timed) == 0:
		return diag.Errorf(s.top(), "the watermark follows %s, but no file set gives a DateTime column of that name", s.Watermark.Column).
			WithFix("name such a column, in its letter case, or leave --watermark out")
	}
	s.clocks = []*clock{{}}
	s.attach(s.clocks[0], s.timed[:1])
	return nil
}
