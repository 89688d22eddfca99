package aggregate

import (
	"bytes"
	"cmp"
	"slices"

	"github.com/usql/usql/lang/diag"
	"github.com/usql/usql/lang/plan"
	"github.com/usql/usql/lang/types"
	"github.com/usql/usql/runtime/internal/key"
	"github.com/usql/usql/runtime/vector"
)

// collect is ARRAY_AGG and MAP_AGG. It keeps every row as an item, linked to
// the one before it in its group.
type collect struct {
	call   plan.Aggregation
	items  *vector.Batch // the arguments, then the position
	last   []int32       // by group: 1 + its latest item
	before []int32       // by item: 1 + the item before it

	keys    *key.SortKeys // of the first argument, if it must be compared
	encoded vector.Encoded
}

func newCollect(call plan.Aggregation) *collect {
	var columns []*types.Type
	for _, arg := range call.Args {
		columns = append(columns, arg.Type)
	}
	c := &collect{call: call, items: vector.NewBatch(append(columns, types.Long))}
	if call.Distinct || call.Function == plan.MapAgg {
		c.keys = key.NewSortKeys([]key.SortColumn{{Type: columns[0]}})
	}
	return c
}

func (c *collect) Resize(n int) {
	if c.last = resized(c.last, n); n == 0 {
		c.items.Reset(0)
		c.before = c.before[:0]
	}
}

func (c *collect) positions() []int64 { return vector.Values[int64](c.items.Columns[len(c.call.Args)]) }

func (c *collect) link(group int32) {
	c.before = append(c.before, c.last[group])
	c.last[group] = int32(len(c.before))
}

func (c *collect) Update(groups []int32, in Input) error {
	for i, arg := range in.Args {
		c.items.Columns[i].Append(arg, in.Rows)
	}
	first := c.items.Columns[len(in.Args)].Grow(len(in.Rows))
	c.items.SelectAll(first + len(in.Rows))
	positions := c.positions()[first:]
	for i, row := range in.Rows {
		if c.call.Function == plan.MapAgg && in.Args[0].IsNull(row) {
			return diag.Errorf(c.call.At, "MAP_AGG got a null key").WithFix("drop those rows with WHERE, or give them a key with ??")
		}
		positions[i] = in.Positions[row]
		c.link(groups[i])
	}
	return nil
}

// list resets out to a list for each group, and returns the items that the
// lists are to hold, each group's arranged by order.
func (c *collect) list(out *vector.Vector, groups []int32, order func([]int32) []int32) (items []int32) {
	out.Reset(len(groups))
	for i, group := range groups {
		first := len(items)
		for item := c.last[group]; item > 0; item = c.before[item-1] {
			items = append(items, item-1)
		}
		slices.Reverse(items[first:])
		items = items[:first+len(order(items[first:]))]
		out.Spans()[i] = vector.Span{Offset: uint32(first), Len: uint32(len(items) - first)}
	}
	out.Children[0].Grow(len(items))
	return items
}

func (c *collect) fill(fields []*vector.Vector, items []int32) {
	for i, field := range fields {
		field.Copy(vector.All(len(items)), c.items.Columns[i], items)
	}
}

func (c *collect) StateType() *types.Type {
	var fields []*types.Type
	for _, column := range c.items.Columns {
		fields = append(fields, column.Type)
	}
	return types.SqlArray(types.Tuple(fields...))
}

func (c *collect) Export(out *vector.Vector, groups []int32) {
	items := c.list(out, groups, func(items []int32) []int32 { return items })
	c.fill(out.Children[0].Children, items)
}

func (c *collect) Merge(groups []int32, states *vector.Vector, rows []int32) error {
	var items []int32
	for i, row := range rows {
		span := states.Spans()[row]
		items = span.AppendRows(items)
		for range span.Len {
			c.link(groups[i])
		}
	}
	c.items.Append(states.Children[0].Children, items)
	return nil
}

func (c *collect) Finish(out *vector.Vector, groups []int32) error {
	items := c.list(out, groups, c.arrange)
	if c.call.Function == plan.MapAgg {
		c.fill(out.Children[0].Children, items)
	} else {
		c.fill(out.Children, items)
	}
	for i, span := range out.Spans() {
		if span.Len == 0 {
			out.SetNull(int32(i))
		}
	}
	return nil
}

// arrange puts a group's items in the result's order, and drops repeats.
func (c *collect) arrange(items []int32) []int32 {
	positions := c.positions()
	byPosition := func(a, b int32) int { return cmp.Compare(positions[a], positions[b]) }
	for i := 1; i < len(items); i++ {
		if positions[items[i-1]] > positions[items[i]] {
			slices.SortFunc(items, byPosition)
			break
		}
	}
	switch {
	case c.call.Function == plan.MapAgg:
		slices.Reverse(items) // the last value for a key wins
		return c.firstOfEachKey(items)
	case c.call.Distinct:
		items = c.firstOfEachKey(items)
		slices.SortFunc(items, byPosition)
	}
	return items
}

// firstOfEachKey sorts items by their first argument, and keeps the first of equals.
func (c *collect) firstOfEachKey(items []int32) []int32 {
	c.encoded.Reset()
	c.keys.Append(&c.encoded, c.items.Columns[:1], items)
	compare := func(a, b int32) int { return bytes.Compare(c.encoded.Row(int(a)), c.encoded.Row(int(b))) }
	order := slices.Clone(vector.All(len(items)))
	slices.SortStableFunc(order, compare)
	order = slices.CompactFunc(order, func(a, b int32) bool { return compare(a, b) == 0 })
	for i, index := range order {
		order[i] = items[index]
	}
	return items[:copy(items, order)]
}

func (c *collect) Memory() int64 { return c.items.Memory() + 4*int64(cap(c.last)+cap(c.before)) }
