package builtin

import (
	"slices"
	"sync"

	"github.com/usql/usql/lang/types"
	"github.com/usql/usql/lang/value/text"
	"github.com/usql/usql/lang/value/wtf8"
	"github.com/usql/usql/runtime/vector"
)

// Collection is a library object that is an IEnumerable, such as a List or a
// MatchCollection. Its items are in the form of Vector.Get.
type Collection interface{ Items() []any }

// Yield receives the next element of some rows' sequences, at those rows of a
// vector that is valid until it returns. There is at least one row.
type Yield func(rows []int32, item *vector.Vector) error

// Walker enumerates the sequences of many rows in step: every row's first
// element, then every row's second, and so on. Elements stay at their row's
// index, so a lambda reads captured columns as they are, and each row sees
// the calls and failures that C#'s lazy enumeration would cause. The zero
// Walker is ready to use.
type Walker struct {
	active, from  []int32
	item          *vector.Vector
	units, groups *vector.Vector
}

// Each yields the elements of rows of v: an IEnumerable, array, map, string or
// collection. Whoever sets done[row] ends that row's enumeration.
func (w *Walker) Each(run *Run, v *vector.Vector, element *types.Type, rows []int32, done []bool, yield Yield) error {
	if _, bad := beforeNull(v, rows); bad >= 0 {
		return fail(bad, nullArgument(v.Type.String()))
	}
	switch v.Layout() {
	case vector.List:
		return w.eachElement(run, v, rows, done, yield)
	case vector.Text:
		w.units = renew(w.units, types.SqlArray(element), v.Len())
		if err := splitText(w.units, v, rows); err != nil {
			return err
		}
		return w.eachElement(run, w.units, rows, done, yield)
	}
	for len(rows) > 0 {
		var err error
		n := sameObject(v, rows)
		if q, ok := v.Objects[rows[0]].(*query); ok {
			err = q.each(rows[:n], done, yield)
		} else if g, ok := v.Objects[rows[0]].(*grouping); ok {
			n = sameGrouping(g, v, rows)
			err = w.eachElement(run, w.groupItems(v, rows[:n]), rows[:n], done, yield)
		} else {
			for n < len(rows) && isCollection(v.Objects[rows[n]]) {
				n++
			}
			err = w.eachItem(run, v, element, rows[:n], done, yield)
		}
		if err != nil {
			return err
		}
		rows = rows[n:]
	}
	return nil
}

func isQuery(x any) bool {
	_, ok := x.(*query)
	return ok
}

func isCollection(x any) bool {
	_, ok := x.(Collection)
	return ok
}

// groupItems returns groups that share their vectors as lists.
func (w *Walker) groupItems(groups *vector.Vector, rows []int32) *vector.Vector {
	items := groups.Objects[rows[0]].(*grouping).items
	if w.groups == nil {
		w.groups = vector.New(types.SqlArray(items.Type))
	}
	w.groups.Reset(groups.Len())
	w.groups.ShareChild(items)
	spans := w.groups.Spans()
	for _, row := range rows {
		spans[row] = groups.Objects[row].(*grouping).span
	}
	return w.groups
}

// Interrupted returns the run's error if it was cancelled, looking only every few steps.
func (r *Run) Interrupted(step int) error {
	if step%64 != 63 || r.Context == nil {
		return nil
	}
	return r.Context.Err()
}

func (w *Walker) eachElement(run *Run, v *vector.Vector, rows []int32, done []bool, yield Yield) error {
	spans := v.Spans()
	w.active, w.from = sized(w.active, len(rows)), sized(w.from, len(rows))
	active, from := w.active, w.from
	for step := uint32(0); ; step++ {
		n := 0
		for _, row := range rows {
			span := spans[row]
			active[n], from[n] = row, int32(span.Offset+step)
			n += Bit(step < span.Len) & Bit(!done[row])
		}
		if rows = active[:n]; n == 0 {
			return nil
		}
		w.item = renew(w.item, v.Children[0].Type, v.Len())
		Share(w.item, rows, v.Children[0], from[:n])
		if err := yield(rows, w.item); err != nil {
			return err
		}
		if err := run.Interrupted(int(step)); err != nil {
			return err
		}
	}
}

// Bit is 1 for true and 0 for false. It compiles to no branch.
func Bit(b bool) int {
	if b {
		return 1
	}
	return 0
}

func (w *Walker) eachItem(run *Run, v *vector.Vector, element *types.Type, rows []int32, done []bool, yield Yield) error {
	w.active, w.from = sized(w.active, len(rows)), sized(w.from, v.Len())
	counts := w.from
	for step := 0; ; step++ {
		w.item = renew(w.item, element, v.Len())
		active := w.active[:0]
		for _, row := range rows {
			if done[row] {
				continue
			}
			items := v.Objects[row].(Collection).Items()
			if step > 0 && len(items) != int(counts[row]) {
				return fail(row, throw("InvalidOperationException", "enumerate a copy, made with ToList()",
					"the collection was changed while it was enumerated"))
			}
			if counts[row] = int32(len(items)); step < len(items) {
				w.item.Set(row, items[step])
				active = append(active, row)
			}
		}
		if rows = active; len(rows) == 0 {
			return nil
		}
		if err := yield(rows, w.item); err != nil {
			return err
		}
		if err := run.Interrupted(step); err != nil {
			return err
		}
	}
}

// splitText sets rows of a List vector to the chars of strings, or the bytes of byte[]s.
func splitText(out, v *vector.Vector, rows []int32) error {
	child, spans := out.Children[0], out.Spans()
	for _, row := range rows {
		s := v.Str(row)
		n := len(s)
		if v.Type.Kind == types.KindString && !v.ASCII {
			n = wtf8.Len(s)
		}
		if err := CheckCount(row, child.Len()+n); err != nil {
			return err
		}
		first := child.Grow(n)
		spans[row] = vector.Span{Offset: uint32(first), Len: uint32(n)}
		if v.Type.Kind == types.KindBytes {
			copy(vector.Values[byte](child)[first:], s)
		} else {
			wtf8.AppendUnits(vector.Values[uint16](child)[first:first], s)
		}
	}
	return nil
}

// query is a lazy sequence for every row of a batch: a LINQ operator, and the
// arguments that it was given.
type query struct {
	*querySite
	args []*vector.Vector
	rows []int32
	kept *query
}

// querySite is what the queries made by one call in a script share.
type querySite struct {
	*Site
	operator  func(e *enumeration) error // nil if the elements are just those of args[0]
	generates bool                       // it is Range or Repeat
	sorting   sorting
	idle      []*enumeration
}

// lazy makes the kernel of a member that returns a query.
func lazy(operator func(e *enumeration) error) Prepare { return querySite{operator: operator}.prepare }

func (s querySite) prepare(site *Site) Kernel {
	s.Site = site
	q := &query{querySite: &s}
	return func(out *vector.Vector, args []*vector.Vector, rows []int32) error {
		q.args, q.rows, q.kept = args, rows, nil
		for _, row := range rows {
			out.Objects[row] = q
		}
		return nil
	}
}

// Keep implements Transient.
func (q *query) Keep() any {
	if q.kept == nil {
		q.kept = &query{querySite: q.querySite, args: make([]*vector.Vector, len(q.args))}
		q.kept.kept = q.kept
		for i, arg := range q.args {
			q.kept.args[i] = Snapshot(arg, q.rows)
		}
	}
	return q.kept
}

func (q *query) each(rows []int32, done []bool, yield Yield) error {
	e := &enumeration{querySite: q.querySite}
	if n := len(q.idle) - 1; n >= 0 {
		e, q.idle = q.idle[n], q.idle[:n]
	}
	defer func() { q.idle = append(q.idle, e) }()
	e.args, e.done, e.yield = q.args, done, yield
	e.rows = e.own[:0]
	for _, row := range rows {
		if !done[row] {
			e.rows = append(e.rows, row)
		}
	}
	if e.own = e.rows; len(e.rows) == 0 {
		return nil
	}
	if q.operator == nil {
		return e.each(0, yield)
	}
	return e.perform(q.operator)
}

// elementOf returns the type of the elements of anything that has them.
func elementOf(t *types.Type) *types.Type {
	if t.Kind == types.KindArray || t.Name == "System.Collections.Generic.IEnumerable" {
		return t.Args[0]
	}
	if known, ok := elementTypes.Load(t); ok {
		return known.(*types.Type)
	}
	element := types.ElementOf(Library(), t)
	elementTypes.Store(t, element)
	return element
}

var elementTypes sync.Map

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
	walker        Walker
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
	c.begin(element, v.Len())
	present := v.NotNull(rows, &c.present)
	if v.Nulls != nil {
		copy(c.lists.EnsureNulls(), v.Nulls)
	}
	if v.Layout() == vector.Text {
		return c.lists, splitText(c.lists, v, present)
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
	}
	c.flat.Append(item, rows)
	if HoldsTransient(item.Type) {
		for i := len(c.owners); i < c.flat.Len(); i++ {
			keepRow(c.flat, int32(i))
		}
	}
	c.owners = append(c.owners, rows...)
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

// Clone returns a value in the form of Vector.Get that shares no Mutable with x.
func Clone(x any) any {
	switch x := x.(type) {
	case Mutable:
		return x.Clone()
	case []any:
		items := make([]any, len(x))
		for i, item := range x {
			items[i] = Clone(item)
		}
		return items
	}
	return x
}
