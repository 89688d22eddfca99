package jsondoc

import (
	"encoding/binary"
	"slices"

	"github.com/usql/usql/lang/types"
	"github.com/usql/usql/lang/value"
	"github.com/usql/usql/runtime/vector"
)

// Tuples makes the maps of JsonFunctions.JsonTuple. It serves one thread.
type Tuples struct {
	document Document
	values   *Converter
	ids      []ID
	sorted   []ID

	keys    vector.Encoded
	shapes  map[string]shape // of the rows in the current vector, by their keys
	scratch shape
}

// shape is what the maps with the same keys share: their order and their text.
type shape struct {
	order []int32
	spans []vector.Span
}

// NewTuples returns nil if JSON does not convert to the type.
func NewTuples(values *types.Type, now value.DateTime) *Tuples {
	if converter := NewConverter(values); converter != nil {
		return &Tuples{document: Document{JsonNet: true, Now: now}, values: converter, shapes: map[string]shape{}}
	}
	return nil
}

// Append adds to a vector of pairs what the paths select in a text, by where it is.
func (t *Tuples) Append(pairs *vector.Vector, text []byte, paths []*Path) *Problem {
	d := &t.document
	if err := t.selectValues(text, paths); err != nil {
		return err
	}
	t.keys.Reset()
	for _, id := range t.ids {
		if t.keys.Bytes = d.AppendPath(t.keys.Bytes, id); len(t.keys.Bytes) > maxText {
			return problem("select fewer values", "the keys take more than %d MiB", maxText>>20)
		}
		t.keys.Ends = append(t.keys.Ends, uint32(len(t.keys.Bytes)))
	}
	shape := t.shapeIn(pairs.Children[0])
	first := pairs.Grow(len(shape.order))
	copy(pairs.Children[0].Spans()[first:], shape.spans)
	t.sorted = t.sorted[:0]
	for _, i := range shape.order {
		t.sorted = append(t.sorted, t.ids[i])
	}
	if m := t.values.fill(d, pairs.Children[1], first, t.sorted); m != nil {
		return problem(m.Fix, "at %s: %s", excerpt(d.AppendPath(nil, m.Node)), m.Message)
	}
	return nil
}

// shapeIn sorts the row's keys and adds their text to a vector, unless an earlier row had the same.
func (t *Tuples) shapeIn(keys *vector.Vector) shape {
	const remembered = 256
	if keys.Len() == 0 {
		clear(t.shapes)
	}
	size := len(t.keys.Bytes)
	for _, end := range t.keys.Ends {
		t.keys.Bytes = binary.LittleEndian.AppendUint32(t.keys.Bytes, end)
	}
	if known, ok := t.shapes[string(t.keys.Bytes)]; ok {
		return known
	}
	s := &t.scratch
	s.order, s.spans = keyOrder(s.order, t.keys.Len(), t.keys.Row), s.spans[:0]
	for _, i := range s.order {
		s.spans = append(s.spans, vector.Span{Offset: uint32(len(keys.Bytes)) + t.keys.Start(int(i)), Len: uint32(len(t.keys.Row(int(i))))})
	}
	if keys.Bytes = append(keys.Bytes, t.keys.Bytes[:size]...); len(t.shapes) < remembered {
		t.shapes[string(t.keys.Bytes)] = shape{slices.Clone(s.order), slices.Clone(s.spans)}
	}
	return *s
}

func (t *Tuples) selectValues(text []byte, paths []*Path) (err *Problem) {
	d := &t.document
	if err := d.ParseAll(text); err != nil {
		return err
	}
	if t.ids = t.ids[:0]; len(paths) == 0 {
		t.ids = slices.AppendSeq(t.ids, d.Children(0))
	}
	for _, path := range paths {
		if path == nil {
			t.ids = slices.AppendSeq(t.ids, d.Children(0))
		} else if t.ids, err = path.Select(t.ids, d, 0); err != nil {
			return err
		}
	}
	return nil
}
