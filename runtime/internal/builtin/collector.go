package builtin

import (
	"slices"

	"github.com/usql/usql/lang/types"
	"github.com/usql/usql/lang/value/text"
	"github.com/usql/usql/runtime/vector"
)

// list returns argument i, an array, map or IEnumerable, as a List vector that
// is valid for this batch. Null stays null. A failure shortens c.rows.
func (c *call) list(i int) *vector.Vector {
	v, err := c.collector(i).Collect(c.Run, c.args[i], elementOf(c.Args[i]), c.rows)
	if err != nil {
		c.rows, c.err = nil, err
	}
	return v
}

func (c *call) collector(i int) *Collector {
	collectors := state[map[int]*Collector](c)
	if *collectors == nil {
		*collectors = map[int]*Collector{}
	}
	if (*collectors)[i] == nil {
		(*collectors)[i] = &Collector{}
	}
	return (*collectors)[i]
}

// Collector gathers elements that arrive in step into one list for each row.
// The zero Collector is ready to use.
type Collector struct {
	captured unmeasured

	walker        Walker
	spreader      spreader
	lists, flat   *vector.Vector
	owners, order []int32
	present       []int32
	done          []bool

	joins bool  // a row's strings will make one, so its limit is theirs
	sizes []int // their bytes so far, by row
	total int   // the bytes of all rows' strings, boxed or not
}

// Collect returns rows of v, which is what Walker.Each takes, as a List vector
// that is valid until the next use of c or v. Null stays null.
func (c *Collector) Collect(run *Run, v *vector.Vector, element *types.Type, rows []int32) (*vector.Vector, error) {
	if v = underlying(v, rows); v.Layout() == vector.List {
		return v, nil
	}
	if lists := c.spreader.spread(v, element, rows); lists != nil {
		return lists, nil
	}
	c.begin(element, v.Len())
	present := v.NotNull(rows, &c.present)
	if v.Nulls != nil {
		copy(c.lists.EnsureNulls(), v.Nulls)
	}
	if v.Layout() == vector.Text {
		return c.lists, splitText(c.lists, v, present)
	}
	for _, row := range present {
		if q, ok := v.Objects[row].(*query); ok && q.generates {
			if err := CheckCount(row, int(vector.Values[int32](q.args[1])[row])); err != nil {
				return c.lists, err
			}
		}
	}
	c.done = sized(c.done, v.Len()) // never set
	if err := c.walker.Each(run, v, element, present, c.done, c.add); err != nil {
		return c.lists, err
	}
	return c.end(rows), nil
}

// underlying returns the array, map or string that all rows of an IEnumerable stand for, or else v.
func underlying(v *vector.Vector, rows []int32) *vector.Vector {
	if v.Layout() != vector.Boxed || len(rows) == 0 {
		return v
	}
	q, ok := v.Objects[rows[0]].(*query)
	if _, null := beforeNull(v, rows); ok && null < 0 && q.operator == nil && sameObject(v, rows) == len(rows) {
		return underlying(q.args[0], rows)
	}
	return v
}

func (c *Collector) begin(element *types.Type, n int) {
	if c.lists == nil {
		c.lists, c.flat = vector.New(types.SqlArray(element)), vector.New(element)
	}
	c.lists.Reset(n)
	c.flat.Reset(0)
	c.owners, c.total = c.owners[:0], 0
	if c.joins {
		c.sizes = sized(c.sizes, n)
		clear(c.sizes)
	}
}

// add is a Yield.
func (c *Collector) add(rows []int32, item *vector.Vector) error {
	if item.Type == types.String || item.Type == types.Object {
		if err := c.reserveText(rows, item); err != nil {
			return err
		}
	} else if err := CheckCopy(c.flat, item, rows); err != nil {
		return err
	}
	if err := c.captured.reserve(rows[0], c.flat, item, rows); err != nil {
		return err
	}
	c.flat.Append(item, rows)
	if HoldsTransient(item.Type) {
		for i := len(c.owners); i < c.flat.Len(); i++ {
			keepRow(c.flat, int32(i))
		}
	}
	c.owners = append(withRoom(c.owners, len(rows), maxElements), rows...)
	return CheckSize(c.flat, rows[0])
}

// reserveText makes room for some rows' next strings, unless they would pass a limit.
func (c *Collector) reserveText(rows []int32, item *vector.Vector) error {
	more := 0
	for _, row := range rows {
		size := leastSize(item, row, 1)
		if more += size; c.joins {
			if c.sizes[row] += size; c.sizes[row] > text.MaxBytes {
				return CheckText(row, c.sizes[row], 0)
			}
		}
	}
	c.total += more
	err := CheckText(rows[0], 0, c.total)
	if err == nil && item.Type == types.String {
		c.flat.Bytes = withRoom(c.flat.Bytes, more, maxBatchText)
	}
	return err
}

// end sorts the elements by row.
func (c *Collector) end(rows []int32) *vector.Vector {
	spans, total := c.lists.Spans(), uint32(0)
	for _, row := range rows {
		spans[row] = vector.Span{}
	}
	for _, row := range c.owners {
		spans[row].Len++
	}
	for _, row := range rows {
		spans[row], total = vector.Span{Offset: total}, total+spans[row].Len
	}
	c.order = slices.Grow(c.order[:0], len(c.owners))[:len(c.owners)]
	for i, row := range c.owners {
		c.order[spans[row].Offset+spans[row].Len] = int32(i)
		spans[row].Len++
	}
	c.lists.Children[0].Gather(c.flat, c.order)
	return c.lists
}
