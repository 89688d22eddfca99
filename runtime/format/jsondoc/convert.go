package jsondoc

import (
	"bytes"
	"encoding/base64"
	"fmt"
	"slices"

	"github.com/usql/usql/lang/types"
	"github.com/usql/usql/lang/value/text"
	"github.com/usql/usql/lang/value/wtf8"
	"github.com/usql/usql/runtime/internal/key"
	"github.com/usql/usql/runtime/vector"
)

// Mismatch is a value that does not fit its column.
type Mismatch struct {
	Problem
	// Index is that of the value given to Append, and Node is the value or the
	// part of it at fault, or None.
	Index int
	Node  ID
}

// Converter puts values into vectors of one type. It serves one thread.
//
// In a JsonNet document it converts as the sample library does: null is the
// type's default, numbers are rounded and text is reprinted. In any other,
// what would be rounded or made up is a mismatch.
type Converter struct {
	fill filler

	elements, keys *Converter
	children       []ID
	names          Document // the names of members as values, to convert as keys
	unsorted       *vector.Vector
	sortKeys       *key.SortKeys
	encoded        vector.Encoded
	order          []int32
}

// NewConverter returns a converter for a column type, or nil for any other.
func NewConverter(t *types.Type) *Converter {
	c := &Converter{}
	switch t.Kind {
	case types.KindString:
		c.fill = fillStrings
	case types.KindBytes:
		c.fill = fillBytes
	case types.KindSqlArray:
		if c.fill, c.elements = c.fillArrays, NewConverter(t.Args[0]); c.elements == nil {
			return nil
		}
	case types.KindSqlMap:
		if c.fill, c.keys, c.elements = c.fillMaps, NewConverter(t.Args[0].Plain()), NewConverter(t.Args[1]); c.keys == nil || c.elements == nil {
			return nil
		}
		c.unsorted, c.sortKeys = vector.New(t.Args[0].Plain()), key.NewSortKeys([]key.SortColumn{{Type: t.Args[0].Plain()}})
	default:
		if c.fill = scalarFiller(t.Kind); c.fill == nil {
			return nil
		}
	}
	return c
}

// Append adds a row to v for each value, which may be None.
func (c *Converter) Append(v *vector.Vector, d *Document, ids []ID) *Mismatch {
	return c.fill(d, v, v.Grow(len(ids)), ids)
}

// Fill makes v a row for each value. Its strings may be views of the document's text.
func (c *Converter) Fill(v *vector.Vector, d *Document, ids []ID) *Mismatch {
	isString := v.Type.Kind == types.KindString
	if v.Reset(len(ids)); isString && len(d.Text) <= vector.MaxBytes && d.viewStrings(v, ids) {
		return nil
	}
	v.Reset(0)
	m := c.Append(v, d, ids)
	v.ASCII = isString && wtf8.IsASCII(v.Bytes)
	return m
}

// viewStrings gives up at a value that is neither null nor a string as it is written.
func (d *Document) viewStrings(v *vector.Vector, ids []ID) bool {
	spans, widest := v.Spans()[:len(ids)], verbatim
	for i, id := range ids {
		if d.isNull(id) {
			v.SetNull(int32(i))
			continue
		}
		n := &d.Nodes[id]
		if n.Kind != String || n.spelling > wide {
			return false
		}
		spans[i], widest = vector.Span{Offset: n.Start + 1, Len: n.End - n.Start - 2}, widest|n.spelling
		if d.JsonNet {
			if head, _ := reprintDate(spans[i].In(d.Text)); len(head) < int(spans[i].Len) {
				return false
			}
		}
	}
	v.ShareBytes(d.Text)
	v.ASCII = widest == verbatim
	return true
}

func (d *Document) isNull(id ID) bool { return id == None || d.Nodes[id].Kind == Null }

func (d *Document) mismatch(index int, id ID, t *types.Type) *Mismatch {
	m := &Mismatch{Index: index, Node: id}
	switch {
	case id == None:
		m.Problem = *problem(fmt.Sprintf("declare it as %s?", t), "the key is missing, and %s cannot be null", t)
	case d.isNull(id):
		m.Problem = *problem(fmt.Sprintf("declare it as %s?", t), "the value is null, and %s cannot be null", t)
	default:
		kind := [...]string{Bool: "value", Number: "number", String: "string", Array: "array", Object: "object"}[d.Nodes[id].Kind]
		m.Problem = *problem(advice(d.Nodes[id].Kind, t), "the %s %s does not fit the type %s", kind, excerpt([]byte(d.Str(id))), t.Plain())
	}
	return m
}

func advice(found Kind, t *types.Type) string {
	switch {
	case found == Array && t.Kind != types.KindSqlArray:
		return "read it as a SQL.ARRAY, or as a string to get its JSON text"
	case found == Object && t.Kind != types.KindSqlMap:
		return "read it as a SQL.MAP, or as a string to get its JSON text"
	case found == Number && t.IsNumeric():
		return "use a type that holds it, such as long, decimal or double"
	case found == String && t.Kind == types.KindDateTime:
		return "dates are read as ISO 8601 or month first; read others as a string, and use DateTime.ParseExact"
	case found == String && t.Kind == types.KindBytes:
		return "byte[] is read from base64; read other text as a string"
	}
	return "read it as a string, and convert it in a SELECT"
}

// maxText bounds the text of a vector, whose spans have 32 bits.
const maxText = 1 << 30

func fillStrings(d *Document, v *vector.Vector, first int, ids []ID) *Mismatch {
	spans := v.Spans()[first:]
	for i, id := range ids {
		start := len(v.Bytes)
		switch {
		case d.isNull(id):
			v.SetNull(int32(first + i))
		case d.JsonNet:
			v.Bytes = d.appendReprinted(v.Bytes, id, start+text.MaxBytes)
		case d.Nodes[id].Kind >= Array:
			v.Bytes = appendCompact(v.Bytes, d.Raw(id))
		default:
			v.Bytes = append(v.Bytes, d.Str(id)...)
		}
		if len(v.Bytes)-start > text.MaxBytes || len(v.Bytes) > maxText {
			return &Mismatch{*problem("select smaller values", "the text is longer than the limit of %d MiB", text.MaxBytes>>20), i, id}
		}
		spans[i] = vector.Span{Offset: uint32(start), Len: uint32(len(v.Bytes) - start)}
	}
	return nil
}

func fillBytes(d *Document, v *vector.Vector, first int, ids []ID) *Mismatch {
	spans := v.Spans()[first:]
	for i, id := range ids {
		var ok bool
		start := len(v.Bytes)
		if d.isNull(id) {
			v.SetNull(int32(first + i))
		} else if v.Bytes, ok = d.appendBytes(v.Bytes, id); !ok {
			return d.mismatch(i, id, v.Type)
		}
		spans[i] = vector.Span{Offset: uint32(start), Len: uint32(len(v.Bytes) - start)}
	}
	return nil
}

// appendBytes reads base64 or, as Json.NET does, an array of numbers.
func (d *Document) appendBytes(dst []byte, id ID) (_ []byte, ok bool) {
	if kind := d.Nodes[id].Kind; kind == String {
		dst, err := base64.StdEncoding.AppendDecode(dst, []byte(d.Str(id)))
		return dst, err == nil
	} else if kind != Array || !d.JsonNet {
		return dst, false
	}
	for child := range d.Children(id) {
		b, ok := toInteger[uint8](d, child)
		if dst = append(dst, b); !ok {
			return dst, false
		}
	}
	return dst, true
}

// fillLists sets the spans of arrays or maps, after add has appended each one's children to v's.
func (c *Converter) fillLists(d *Document, v *vector.Vector, first int, ids []ID, want Kind, add func() *Mismatch) *Mismatch {
	spans := v.Spans()[first:]
	for i, id := range ids {
		if d.isNull(id) {
			v.SetNull(int32(first + i))
			continue
		} else if d.Nodes[id].Kind != want {
			return d.mismatch(i, id, v.Type)
		}
		start := v.Children[0].Len()
		c.children = slices.AppendSeq(c.children[:0], d.Children(id))
		if m := add(); m != nil {
			m.Index = i
			return m
		}
		spans[i] = vector.Span{Offset: uint32(start), Len: uint32(v.Children[0].Len() - start)}
	}
	return nil
}

func (c *Converter) fillArrays(d *Document, v *vector.Vector, first int, ids []ID) *Mismatch {
	return c.fillLists(d, v, first, ids, Array, func() *Mismatch { return c.elements.Append(v.Children[0], d, c.children) })
}

func (c *Converter) fillMaps(d *Document, v *vector.Vector, first int, ids []ID) *Mismatch {
	return c.fillLists(d, v, first, ids, Object, func() *Mismatch {
		if m := c.convertKeys(d); m != nil {
			return m
		}
		c.encoded.Reset()
		c.sortKeys.Append(&c.encoded, []*vector.Vector{c.unsorted}, vector.All(len(c.children)))
		c.order = keyOrder(c.order, len(c.children), c.encoded.Row)
		pairs := v.Children[0]
		at := pairs.Grow(len(c.order))
		pairs.Children[0].Copy(vector.All(pairs.Len())[at:], c.unsorted, c.order)
		for i, index := range c.order {
			c.order[i] = c.children[index]
		}
		return c.elements.fill(d, pairs.Children[1], at, c.order)
	})
}

// convertKeys sets unsorted to the names of the children.
func (c *Converter) convertKeys(d *Document) *Mismatch {
	c.names.Reset(c.names.Text[:0])
	for _, child := range c.children {
		start := len(c.names.Text)
		c.names.Text = append(append(append(c.names.Text, '"'), d.Name(child)...), '"')
		c.names.Nodes = append(c.names.Nodes, Node{Kind: String, Start: uint32(start), End: uint32(len(c.names.Text))})
	}
	c.unsorted.Reset(0)
	m := c.keys.Append(c.unsorted, &c.names, vector.All(len(c.children)))
	if m != nil {
		m.Node, m.Fix = c.children[m.Index], "declare the map's keys as string"
	}
	return m
}

// keyOrder lists n keys in the order of a map, with only the last of equal ones.
func keyOrder(order []int32, n int, key func(int) []byte) []int32 {
	order = append(order[:0], vector.All(n)...)
	slices.SortFunc(order, func(i, j int32) int {
		if c := bytes.Compare(key(int(i)), key(int(j))); c != 0 {
			return c
		}
		return int(j - i)
	})
	return slices.CompactFunc(order, func(i, j int32) bool { return bytes.Equal(key(int(i)), key(int(j))) })
}
