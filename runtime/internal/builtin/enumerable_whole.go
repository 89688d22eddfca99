package builtin

import (
	"slices"

	"github.com/usql/usql/lang/types"
	"github.com/usql/usql/runtime/vector"
)

// These are the lazy operators as they make whole lists, or give up: see spreader.

// spreadable is lazy for an operator that has such a form.
func spreadable(operator func(e *enumeration) error, whole func(e *enumeration) *vector.Vector) Prepare {
	return querySite{operator: operator, whole: whole}.prepare
}

func (e *enumeration) whereAll() *vector.Vector {
	m := &e.mappers[0]
	if !m.accepts(e.args[1], e.rows) {
		return nil
	}
	lists := e.packers[0].pack(e.spread(0), e.rows)
	if marks := m.apply(e.args[1], lists, e.rows); marks != nil {
		return e.packers[1].filter(lists, e.rows, vector.Values[bool](marks.Children[0]))
	}
	return nil
}

// takeAll gives up where C# might stop the source early.
func (e *enumeration) takeAll() *vector.Vector {
	limits := vector.Values[int32](e.args[1])
	if underlying(e.args[0], e.rows).Layout() == vector.Boxed &&
		(!isSorted(e.args[0], e.rows[0]) || slices.ContainsFunc(e.rows, func(row int32) bool { return limits[row] <= 0 })) {
		return nil
	}
	return e.narrowed(func(span vector.Span, n uint32) vector.Span { return vector.Span{Offset: span.Offset, Len: n} })
}

// isSorted reports whether a row is an OrderBy, which reads all its source for the first element.
func isSorted(v *vector.Vector, row int32) bool {
	return v.Layout() == vector.Boxed && isQuery(v.Objects[row]) && v.Objects[row].(*query).sorts
}

func (e *enumeration) skipAll() *vector.Vector {
	return e.narrowed(func(span vector.Span, n uint32) vector.Span {
		return vector.Span{Offset: span.Offset + n, Len: span.Len - n}
	})
}

// narrowed returns a part of each list, given as much of argument 1 as fits it.
func (e *enumeration) narrowed(part func(span vector.Span, n uint32) vector.Span) *vector.Vector {
	lists := e.spread(0)
	if lists == nil {
		return nil
	}
	p, spans, counts := &e.packers[0], lists.Spans(), vector.Values[int32](e.args[1])
	parts := p.begin(lists)
	for _, row := range e.rows {
		parts[row] = part(spans[row], min(spans[row].Len, uint32(max(0, counts[row]))))
	}
	p.own.ShareChild(lists.Children[0])
	return p.own
}

func (e *enumeration) reverseAll() *vector.Vector {
	lists := e.packers[0].pack(e.spread(0), e.rows)
	if lists == nil {
		return nil
	}
	return e.permute(lists, e.rows, func(_ int32, order []int32) []int32 {
		slices.Reverse(order)
		return order
	})
}

// castAll is Cast or OfType where that only undoes a conversion to object, as for a MatchCollection.
func (e *enumeration) castAll() *vector.Vector {
	q, ok := e.args[0].Objects[e.rows[0]].(*query)
	if _, null := beforeNull(e.args[0], e.rows); !ok || null >= 0 || !q.converts || sameObject(e.args[0], e.rows) < len(e.rows) ||
		elementOf(q.Args[0]) != elementOf(e.Result) {
		return nil
	}
	if lists := e.spreaders[0].spread(q.args[0], elementOf(e.Result), e.rows); lists != nil && lists.Children[0].Nulls == nil {
		return lists
	}
	return nil
}

func (e *enumeration) distinctAll() *vector.Vector {
	lists := e.packers[0].pack(e.spread(0), e.rows)
	if lists == nil || e.numberElements(lists) != nil {
		return nil
	}
	copy(e.packers[1].begin(lists), e.numbering.spans)
	return e.packers[1].end(lists.Children[0], e.numbering.firsts)
}

func (e *enumeration) unionAll() *vector.Vector { return e.combineAll(0, true, true) }

func (e *enumeration) exceptAll() *vector.Vector { return e.combineAll(1, false, true) }

func (e *enumeration) intersectAll() *vector.Vector { return e.combineAll(1, false, false) }

// combineAll puts each list of argument lead before that of the other. It keeps the distinct elements
// of the first, if asked, and those of the second that the first lacks, or else those that it has.
func (e *enumeration) combineAll(lead int, keepsFirst, lacks bool) *vector.Vector {
	first := e.packers[0].pack(e.spread(lead), e.rows)
	if first == nil {
		return nil
	}
	both := e.joined(first, e.packers[1].pack(e.spread(1-lead), e.rows))
	if both == nil || e.numberElements(both) != nil {
		return nil
	}
	n, spans, firstSpans := &e.numbering, both.Spans(), first.Spans()
	e.mask = sized(e.mask, len(n.numbers))
	for _, row := range e.rows {
		start := int32(spans[row].Offset)
		second := start + int32(firstSpans[row].Len)
		for i := start; i < start+int32(spans[row].Len); i++ {
			number := n.numbers[i]
			if i < second {
				e.mask[i] = keepsFirst && n.firsts[number] == i
			} else if e.mask[i] = n.sizes[number] > 0 && lacks == (n.firsts[number] >= second); e.mask[i] {
				n.sizes[number] = 0 // it is taken
			}
		}
	}
	return e.packers[0].filter(both, e.rows, e.mask)
}

// joined returns packed lists of the elements of two others, of which the second may be nil.
func (e *enumeration) joined(first, second *vector.Vector) *vector.Vector {
	if second == nil || first.Weight(e.rows)+second.Weight(e.rows) > maxSpreadBytes {
		return nil
	}
	element := elementOf(e.Result)
	all, p := renewLists(&e.temporaries[0], element, 0).Children[0], &e.packers[2]
	for _, lists := range []*vector.Vector{first, second} {
		all.Append(lists.Children[0], vector.All(lists.Children[0].Len()))
	}
	spans, elements, shift := renewLists(&p.own, element, e.size()).Spans(), p.elements[:0], uint32(first.Children[0].Len())
	for _, row := range e.rows {
		a, b := first.Spans()[row], second.Spans()[row]
		spans[row], b.Offset = vector.Span{Offset: uint32(len(elements)), Len: a.Len + b.Len}, b.Offset+shift
		elements = b.AppendRows(a.AppendRows(elements))
	}
	p.elements = elements
	return p.end(all, elements)
}

// containsDirectly is Contains for lists of strings or ints with no nulls, and reports whether they are such.
func (e *enumeration) containsDirectly() bool {
	lists, sought := underlying(e.args[0], e.rows), e.args[1]
	if _, null := beforeNull(lists, e.rows); null >= 0 || len(e.args) > 2 || lists.Layout() != vector.List || lists.Children[0].Nulls != nil {
		return false
	}
	out, spans, items := vector.Values[bool](e.out), lists.Spans(), lists.Children[0]
	switch e.Args[1] {
	case types.Int:
		for _, row := range e.rows {
			out[row] = slices.Contains(within(vector.Values[int32](items), spans[row]), vector.Values[int32](sought)[row])
		}
	case types.String:
		texts, starts := items.Spans(), startsOf(lists, e.rows)
		for _, row := range e.rows {
			if out[row] = false; !sought.IsNull(row) {
				s := sought.Str(row)
				out[row] = starts.mayHave(s) && containsText(within(texts, spans[row]), items.Bytes, s)
			}
		}
	default:
		return false
	}
	return true
}

func containsText(texts []vector.Span, bytes []byte, s string) bool {
	first := firstByte(s)
	for _, span := range texts {
		if t := span.In(bytes); (len(t)^len(s))|int(firstByte(t)^first) == 0 && t == s {
			return true
		}
	}
	return false
}

func firstByte(s string) byte {
	if s == "" {
		return 0
	}
	return s[0]
}

// starts has, for each first byte, a bit for each length that a string may have.
type starts [256]uint32

// startsOf rules out most strings that a constant list lacks, and none for other lists.
func startsOf(lists *vector.Vector, rows []int32) (s starts) {
	if !lists.Constant {
		fill(s[:], ^uint32(0))
		return s
	}
	for _, span := range within(lists.Children[0].Spans(), lists.Spans()[rows[0]]) {
		s[firstByte(span.In(lists.Children[0].Bytes))] |= 1 << (span.Len % 32)
	}
	return s
}

func (s *starts) mayHave(text string) bool { return s[firstByte(text)]>>(len(text)%32)&1 != 0 }
