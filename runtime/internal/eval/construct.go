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
			parts[i] = textPart{v.Spans(), v.Bytes, v.Nulls, stride(v), v.ASCII}
			size, ascii = size+parts[i].size(rows), ascii && v.ASCII
		}
		if err := builtin.CheckText(rows[0], size/len(rows), size); err != nil {
			return nil, blame(e.At, err)
		}
		out.Reset(c.size)
		out.ASCII = ascii
		return out, cmp.Or(blame(e.At, join(out, parts, rows)), result.account(rows[0]))
	}
}

// textPart is a string operand, taken apart for a tight loop.
type textPart struct {
	spans []vector.Span
	text  []byte
	nulls []bool
	mask  int32
	ascii bool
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

// join sets rows of out to their parts, a part at a time. Each row has room after it for the excess of a wide move.
func join(out *vector.Vector, parts []textPart, rows []int32) error {
	spans, size := out.Spans(), 0
	for _, row := range rows {
		length := 0
		for i := range parts {
			length += int(parts[i].at(row).Len)
		}
		if length > vector.MaxBytes {
			if err := builtin.CheckText(row, length, size+length); err != nil {
				return err
			}
		}
		spans[row], size = vector.Span{Offset: uint32(size)}, size+length+vector.ShortText
	}
	out.Bytes = slices.Grow(out.Bytes, size)[:size]
	for i := range parts {
		parts[i].appendTo(out.Bytes, spans, rows, i > 0 && !parts[i].ascii)
	}
	return nil
}

// appendTo adds the part to the text of each row. With halves, it may end a surrogate pair that the text began.
func (p *textPart) appendTo(text []byte, spans []vector.Span, rows []int32, halves bool) {
	from := p.text[:cap(p.text)]
	if len(from) < 2*vector.ShortText { // as a constant's is, which would get no wide moves
		var padded [3 * vector.ShortText]byte
		copy(padded[:], from)
		from = padded[:]
	}
	for _, row := range rows {
		part, to := p.at(row), &spans[row]
		if halves && wtf8.StartsWithLow(part.In(from)) {
			to.Len = uint32(len(wtf8.Append(text[to.Offset:][:to.Len], part.In(from))))
			continue
		}
		part.CopyTo(text, int(to.Offset+to.Len), from)
		to.Len += part.Len
	}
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
