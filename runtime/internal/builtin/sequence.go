package builtin

import (
	"sync"

	"github.com/usql/usql/lang/types"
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
			err = w.eachElement(run, g.lists(&w.groups, v, rows[:n]), rows[:n], done, yield)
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
		} else if units := vector.Values[uint16](child)[first:]; n == len(s) {
			for i := range units[:n] {
				units[i] = uint16(s[i])
			}
		} else {
			wtf8.AppendUnits(units[:0], s)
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
	size int64 // once it is kept
}

// querySite is what the queries made by one call in a script share.
type querySite struct {
	*Site
	operator  func(e *enumeration) error          // nil if the elements are just those of args[0]
	whole     func(e *enumeration) *vector.Vector // nil if it cannot be spread out
	sorts     bool                                // it is OrderBy or its kin
	converts  bool                                // it is a conversion to IEnumerable
	generates bool                                // it is Range or Repeat
	sorting   sorting
	idle      []*enumeration
	nesting   int // the enumerations that are under way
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

// Captured implements Capturer.
func (q *query) Captured() int64 {
	if q.kept != nil {
		return q.kept.size
	}
	return WeighCaptured(q.args, q.rows)
}

// Captures implements Capturer.
func (q *query) Captures() ([]*vector.Vector, []int32) {
	if q.kept != nil {
		return q.kept.args, nil
	}
	return q.args, q.rows
}

// Keep implements Transient.
func (q *query) Keep() any {
	if q.kept == nil {
		q.kept = &query{querySite: q.querySite, args: make([]*vector.Vector, len(q.args)), size: q.Captured()}
		q.kept.kept = q.kept
		for i, arg := range q.args {
			q.kept.args[i] = Snapshot(arg, q.rows)
		}
	}
	return q.kept
}

func (q *query) each(rows []int32, done []bool, yield Yield) error {
	if q.nesting == maxNesting {
		return nestedTooDeep(maxNesting)
	}
	q.nesting++
	e := &enumeration{querySite: q.querySite}
	if n := len(q.idle) - 1; n >= 0 {
		e, q.idle = q.idle[n], q.idle[:n]
	}
	defer func() { q.idle, q.nesting = append(q.idle, e), q.nesting-1 }()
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
