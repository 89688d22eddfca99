package eval

import (
	"cmp"
	"slices"

	"github.com/usql/usql/lang/plan"
	"github.com/usql/usql/lang/types"
	"github.com/usql/usql/lang/value/wtf8"
	"github.com/usql/usql/runtime/internal/builtin"
	"github.com/usql/usql/runtime/vector"
)

func (c *compiler) concat(e *plan.Concat) node {
	nodes, result := make([]node, len(e.Parts)), c.result(e)
	out := result.Vector
	for i, part := range e.Parts {
		nodes[i] = c.comparand(part)
	}
	values, parts := make([]*vector.Vector, len(nodes)), make([]textPart, len(nodes))
	return func(rows []int32) (*vector.Vector, error) {
		if err := evalAll(nodes, rows, values); err != nil {
			return nil, err
		}
		size, ascii := 0, true
		for i, v := range values {
			parts[i] = textPart{v.Spans(), v.Bytes, v.Nulls, stride(v)}
			size, ascii = size+parts[i].size(rows), ascii && v.ASCII
		}
		if err := builtin.CheckText(rows[0], size/len(rows), size); err != nil {
			return nil, blame(e.At, err)
		}
		out.Reset(c.size)
		out.ASCII = ascii
		return out, cmp.Or(blame(e.At, join(out, parts, size, rows)), result.account(rows[0]))
	}
}

// textPart is a string operand, taken apart for a tight loop.
type textPart struct {
	spans []vector.Span
	text  []byte
	nulls []bool
	mask  int32
}

func (p *textPart) at(row int32) vector.Span {
	if row &= p.mask; p.nulls == nil || !p.nulls[row] {
		return p.spans[row]
	}
	return vector.Span{}
}

func (p *textPart) size(rows []int32) (size int) {
	if p.mask == 0 {
		return len(rows) * int(p.at(0).Len)
	}
	for _, row := range rows {
		size += int(p.at(row).Len)
	}
	return size
}

// join sets rows of out to their parts, which have at most size bytes in all.
func join(out *vector.Vector, parts []textPart, size int, rows []int32) error {
	const wide = 16 // one move of this many bytes beats a call of copy
	text, spans, end := slices.Grow(out.Bytes, size+wide)[:size+wide], out.Spans(), 0
	for _, row := range rows {
		start := end
		for i := range parts {
			span := parts[i].at(row)
			from := parts[i].text[span.Offset:cap(parts[i].text)]
			switch {
			case !out.ASCII && wtf8.StartsWithLow(span.In(parts[i].text)):
				end = start + len(wtf8.Append(text[start:end], span.In(parts[i].text)))
				continue
			case span.Len <= wide && len(from) >= wide:
				*(*[wide]byte)(text[end:]) = [wide]byte(from)
			default:
				copy(text[end:], from[:span.Len])
			}
			end += int(span.Len)
		}
		if end-start > wide<<20 {
			if err := builtin.CheckText(row, end-start, end); err != nil {
				return err
			}
		}
		spans[row] = vector.Span{Offset: uint32(start), Len: uint32(end - start)}
	}
	out.Bytes = text[:end]
	return nil
}

func (c *compiler) newList(e *plan.NewList) node {
	if x, ok := literalList(e); ok {
		return c.constant(&plan.Const{Typed: e.Typed, Value: x})
	}
	items, result, count := c.values(e.Items), c.result(e), len(e.Items)
	out, bytes := result.Vector, vector.New(types.Byte)
	var buffer []int32
	return func(rows []int32) (*vector.Vector, error) {
		if err := builtin.CheckCount(rows[0], len(rows)*count); err != nil {
			return nil, blame(e.At, err)
		}
		out.Reset(c.size)
		elements := bytes
		if out.Layout() == vector.List {
			elements = out.Children[0]
		}
		elements.Reset(len(rows) * count)
		c.shareHeaps(elements)
		elements.ASCII = elements.Type.Kind == types.KindString
		spans, to := out.Spans(), room(&buffer, len(rows))
		for i, row := range rows {
			spans[row], to[i] = vector.Span{Offset: uint32(i * count), Len: uint32(count)}, int32(i*count)
		}
		for _, item := range items {
			v, err := item(rows)
			if err != nil {
				return nil, err
			}
			if err := copyRows(elements, to, v, rows); err != nil {
				return nil, blame(e.At, err)
			}
			for i := range to {
				to[i]++
			}
		}
		if out.Layout() == vector.Text {
			out.ShareBytes(vector.Values[byte](elements))
		}
		return out, result.account(rows[0])
	}
}

// literalList returns the value of a list of literals, which kernels can then prepare once.
func literalList(e *plan.NewList) (any, bool) {
	items, bytes := make([]any, len(e.Items)), []byte{}
	for i, item := range e.Items {
		x, ok := literal(item)
		if !ok {
			return nil, false
		}
		if items[i] = x; e.Type() == types.Bytes {
			bytes = append(bytes, x.(byte))
		}
	}
	if e.Type() == types.Bytes {
		return bytes, true
	}
	return items, true
}

func (c *compiler) newRecord(e *plan.NewRecord) node {
	fields, out := c.values(e.Fields), vector.New(e.Type())
	return func(rows []int32) (*vector.Vector, error) {
		out.Reset(c.size)
		for i, field := range fields {
			v, err := field(rows)
			if err != nil {
				return nil, err
			}
			builtin.Share(out.Children[i], rows, v, rows)
		}
		return out, nil
	}
}

func (c *compiler) field(e *plan.Field) node {
	record := c.value(e.Record)
	return func(rows []int32) (*vector.Vector, error) {
		v, err := record(rows)
		if err != nil {
			return nil, err
		}
		return v.Children[e.Index], requireObject(e.Record, v, rows, e.At)
	}
}
