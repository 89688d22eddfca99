package builtin

import (
	"unsafe"

	"github.com/usql/usql/lang/types"
	"github.com/usql/usql/runtime/vector"
)

// An operator that needs all of a sequence first tries to have it spread out:
// as a List vector, made with a few passes over the elements of all rows. That
// calls only lambdas that have no effect, so it can be given up at any point,
// even after a failure. The operator then enumerates in step, which always
// works, and meets failures as C# does. Every function here gives up with nil.

const (
	maxSpread        = 1 << 22  // elements
	maxSpreadBytes   = 64 << 20 // of one lambda's results
	maxSpreadNesting = 16       // each step of a longer chain would try again
)

// spreader is the memory for spreading out one sequence. The zero spreader is ready to use.
type spreader struct {
	source *enumeration
	own    *vector.Vector
	groups []group
}

// spread returns rows of what Walker.Each takes as lists, valid until the next use of s or v.
func (s *spreader) spread(v *vector.Vector, element *types.Type, rows []int32) *vector.Vector {
	if _, null := beforeNull(v, rows); null >= 0 || len(rows) == 0 {
		return nil
	}
	switch v.Layout() {
	case vector.List:
		return v
	case vector.Text:
		if v.Weight(rows) > maxSpread || splitText(s.reset(element, v.Len()), v, rows) != nil {
			return nil
		}
		return s.own
	}
	switch first := v.Objects[rows[0]].(type) {
	case *query:
		if sameObject(v, rows) == len(rows) {
			return s.spreadQuery(first, v.Len(), rows)
		}
	case *grouping:
		if sameGrouping(first, v, rows) == len(rows) {
			return first.lists(&s.own, v, rows)
		}
	case *matchCollection:
		return spreadMatches(s.reset(element, v.Len()), &s.groups, v, rows)
	}
	return nil
}

func (s *spreader) reset(element *types.Type, n int) *vector.Vector {
	return renewLists(&s.own, element, n)
}

// renewLists is renew for lists of a type.
func renewLists(v **vector.Vector, element *types.Type, n int) *vector.Vector {
	if *v == nil || (*v).Type.Element() != element {
		*v = vector.New(types.SqlArray(element))
	}
	(*v).Reset(n)
	return *v
}

func (s *spreader) spreadQuery(q *query, size int, rows []int32) *vector.Vector {
	q.nesting++
	defer func() { q.nesting-- }()
	switch {
	case q.nesting > maxSpreadNesting:
		return nil
	case q.operator == nil:
		return s.spread(q.args[0], elementOf(q.Args[0]), rows)
	case q.whole == nil || q.ChangesArrays:
		return nil
	case s.source == nil || s.source.querySite != q.querySite:
		s.source = &enumeration{querySite: q.querySite}
	}
	e := s.source
	e.args, e.rows, e.done, e.refusal = q.args, rows, sized(e.done, size), nil
	if lists := q.whole(e); e.refusal == nil {
		return lists
	}
	return nil
}

// spread returns argument i, which is 0 or 1, as lists.
func (e *enumeration) spread(i int) *vector.Vector {
	return e.spreaders[i].spread(e.args[i], elementOf(e.Args[i]), e.rows)
}

// spreadMapped returns lists of what argument 1, if it is a Func, makes of the elements of argument 0.
func (e *enumeration) spreadMapped() *vector.Vector {
	switch {
	case !e.isFunc(1):
		return e.spread(0)
	case !e.mappers[0].accepts(e.args[1], e.rows):
		return nil
	}
	return e.mappers[0].apply(e.args[1], e.packers[0].pack(e.spread(0), e.rows), e.rows)
}

// packer makes lists packed: their child is just the elements of the rows, in order.
type packer struct {
	own      *vector.Vector
	elements []int32
}

// pack takes nil too.
func (p *packer) pack(lists *vector.Vector, rows []int32) *vector.Vector {
	if lists == nil {
		return nil
	}
	spans, total, packed := lists.Spans(), 0, true
	for _, row := range rows {
		packed = packed && int(spans[row].Offset) == total
		total += int(spans[row].Len)
	}
	switch {
	case total > maxSpread:
		return nil
	case packed && total == lists.Children[0].Len():
		return lists
	case packed:
		copy(p.begin(lists), spans)
		appendShared(p.own.Children[0], lists.Children[0], 0, total)
		return p.own
	}
	p.elements = p.elements[:0]
	own := p.begin(lists)
	for _, row := range rows {
		own[row] = vector.Span{Offset: uint32(len(p.elements)), Len: spans[row].Len}
		p.elements = spans[row].AppendRows(p.elements)
	}
	return p.end(lists.Children[0], p.elements)
}

// begin returns the spans, to be set, of new lists like some others.
func (p *packer) begin(like *vector.Vector) []vector.Span {
	return renewLists(&p.own, like.Children[0].Type, like.Len()).Spans()
}

// end returns those lists, with some rows of source as their elements.
func (p *packer) end(source *vector.Vector, elements []int32) *vector.Vector {
	child := p.own.Children[0]
	child.Reset(len(elements))
	Share(child, vector.All(len(elements)), source, elements)
	return p.own
}

// filter returns the elements of packed lists that are marked.
func (p *packer) filter(lists *vector.Vector, rows []int32, marks []bool) *vector.Vector {
	p.elements = sized(p.elements, len(marks))
	spans, own, kept, n := lists.Spans(), p.begin(lists), p.elements, 0
	for _, row := range rows {
		first, from := n, int32(spans[row].Offset)
		for i, marked := range within(marks, spans[row]) {
			kept[n] = from + int32(i)
			n += Bit(marked)
		}
		own[row] = vector.Span{Offset: uint32(first), Len: uint32(n - first)}
	}
	return p.end(lists.Children[0], kept[:n])
}

// within returns the elements that a list's span covers.
func within[T any](elements []T, span vector.Span) []T { return elements[span.Offset:][:span.Len] }

// mapper calls a lambda on every element of packed lists, a batch's worth at a time.
type mapper struct {
	out             *vector.Vector
	args            []*vector.Vector
	owners, indexes []int32
	tooLarge        bool
}

// accepts reports whether rows all have one Func, and apply may call it.
func (m *mapper) accepts(funcs *vector.Vector, rows []int32) bool {
	_, null := beforeNull(funcs, rows)
	return !m.tooLarge && null < 0 && (funcs.Constant || sameObject(funcs, rows) == len(rows)) && funcs.Objects[rows[0]].(Func).Apart()
}

// apply returns packed lists of the results. It takes nil for lists too.
func (m *mapper) apply(funcs, lists *vector.Vector, rows []int32) *vector.Vector {
	if lists == nil {
		return nil
	}
	f, items := funcs.Objects[rows[0]].(Func), lists.Children[0]
	params, resultType := funcs.Type.Signature()
	if len(m.args) != len(params) || m.args[0].Type != items.Type {
		m.args = []*vector.Vector{vector.New(items.Type), vector.New(types.Int)}[:len(params)]
	}
	copy(renewLists(&m.out, resultType, lists.Len()).Spans(), lists.Spans())
	if f.ReadsRow() || len(params) > 1 {
		m.number(lists, rows)
	}
	out, shares, size := m.out.Children[0], items.Layout() == vector.Text, int64(0)
	for from := 0; from < items.Len(); from += vector.MaxRows {
		n := min(vector.MaxRows, items.Len()-from)
		result := f.CallApart(m.arguments(items, from, n), m.owners[min(from, len(m.owners)):])
		if result == nil {
			return nil
		}
		if shares = shares && result.Layout() == vector.Text && sameBytes(result, items); shares {
			appendShared(out, result, 0, n)
			continue
		}
		if size += result.Weight(vector.All(n)); size > maxSpreadBytes {
			m.tooLarge = true
			return nil
		}
		out.Append(result, vector.All(n))
	}
	return m.out
}

// sameBytes reports whether two Text vectors share their buffer.
func sameBytes(a, b *vector.Vector) bool {
	return unsafe.SliceData(a.Bytes) == unsafe.SliceData(b.Bytes) && len(a.Bytes) == len(b.Bytes)
}

// number finds the row of each element, and its index there.
func (m *mapper) number(lists *vector.Vector, rows []int32) {
	total, spans := lists.Children[0].Len(), lists.Spans()
	m.owners, m.indexes = sized(m.owners, total), sized(m.indexes, total)
	for _, row := range rows {
		fill(within(m.owners, spans[row]), row)
		if len(m.args) > 1 {
			copy(within(m.indexes, spans[row]), vector.All(int(spans[row].Len)))
		}
	}
}

func (m *mapper) arguments(items *vector.Vector, from, n int) []*vector.Vector {
	m.args[0].Reset(0)
	appendShared(m.args[0], items, from, n)
	if len(m.args) > 1 {
		m.args[1].Reset(n)
		copy(vector.Values[int32](m.args[1]), m.indexes[from:])
	}
	return m.args
}

// appendShared is Share for adding n rows of src in a run.
func appendShared(dst, src *vector.Vector, from, n int) {
	switch dst.Layout() {
	case vector.Text:
		first := dst.Grow(n)
		dst.ShareBytes(src.Bytes)
		dst.ASCII = src.ASCII && (dst.ASCII || first == 0)
		copy(dst.Spans()[first:], src.Spans()[from:])
		if src.Nulls != nil {
			copy(dst.EnsureNulls()[first:], src.Nulls[from:])
		}
		return
	case vector.List:
		dst.ShareChild(src.Children[0])
	case vector.Boxed:
		if src.Nulls == nil {
			first := dst.Grow(n)
			copy(dst.Objects[first:], src.Objects[from:])
			return
		}
	}
	dst.Append(src, vector.All(from + n)[from:])
}
