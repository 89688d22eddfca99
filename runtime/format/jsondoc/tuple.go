package jsondoc

import (
	"bytes"
	"slices"

	"github.com/usql/usql/lang/types"
	"github.com/usql/usql/runtime/vector"
)

// Tuples makes the maps of JsonFunctions.JsonTuple. It serves one thread.
type Tuples struct {
	document Document
	values   *Converter
	ids      []ID
	sorted   []ID

	// Most rows have the keys of the row before, so they share its order and their text.
	keys, lastKeys vector.Encoded
	order          []int32
	spans          []vector.Span
}

// NewTuples returns nil if JSON does not convert to the type.
func NewTuples(values *types.Type) *Tuples {
	if converter := NewConverter(values); converter != nil {
		return &Tuples{document: Document{JsonNet: true}, values: converter}
	}
	return nil
}

// Append adds to a vector of pairs what the paths select in a text, by where it is.
func (t *Tuples) Append(pairs *vector.Vector, text []byte, paths []*Path) *Problem {
	d := &t.document
	if err := t.selectValues(text, paths); err != nil {
		return err
	}
	t.keys, t.lastKeys = t.lastKeys, t.keys
	t.keys.Reset()
	for _, id := range t.ids {
		if t.keys.Bytes = d.AppendPath(t.keys.Bytes, id); len(t.keys.Bytes) > maxText {
			return problem("select fewer values", "the keys take more than %d MiB", maxText>>20)
		}
		t.keys.Ends = append(t.keys.Ends, uint32(len(t.keys.Bytes)))
	}
	keys := pairs.Children[0]
	if pairs.Len() == 0 || !bytes.Equal(t.keys.Bytes, t.lastKeys.Bytes) || !slices.Equal(t.keys.Ends, t.lastKeys.Ends) {
		t.order, t.spans = keyOrder(t.order, len(t.ids), t.keys.Row), t.spans[:0]
		for _, i := range t.order {
			t.spans = append(t.spans, vector.Span{Offset: uint32(len(keys.Bytes)) + t.keys.Start(int(i)), Len: uint32(len(t.keys.Row(int(i))))})
		}
		keys.Bytes = append(keys.Bytes, t.keys.Bytes...)
	}
	first := pairs.Grow(len(t.order))
	copy(keys.Spans()[first:], t.spans)
	t.sorted = t.sorted[:0]
	for _, i := range t.order {
		t.sorted = append(t.sorted, t.ids[i])
	}
	if m := t.values.fill(d, pairs.Children[1], first, t.sorted); m != nil {
		return problem(m.Fix, "at %s: %s", excerpt(d.AppendPath(nil, m.Node)), m.Message)
	}
	return nil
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
