package parquet

import (
	"encoding/binary"
	"slices"

	"github.com/parquet-go/bitpack/unsafecast"

	"github.com/usql/usql/lang/types"
	"github.com/usql/usql/lang/value"
	"github.com/usql/usql/lang/value/wtf8"
	"github.com/usql/usql/runtime/format"
	"github.com/usql/usql/runtime/vector"
)

// block is some rows, with a segment and its needs for each leaf.
type block struct {
	segments []segment
	needs    []needs
}

func (o *outputter) newBlock() *block {
	b, ok := o.blocks.Get().(*block)
	if !ok {
		return &block{make([]segment, len(o.leaves)), make([]needs, len(o.leaves))}
	}
	for i := range b.segments {
		b.segments[i].reset()
	}
	clear(b.needs)
	return b
}

func (b *block) rows() int { return b.segments[0].rows }

func (b *block) Memory() (size int64) {
	const overhead = 128
	for _, s := range b.segments {
		size += int64(overhead + cap(s.repetitions) + cap(s.definitions) + cap(s.values))
	}
	return size
}

func (o *outputter) Prepare(batch *vector.Batch) (format.Block, error) {
	b, e := o.newBlock(), o.newEncoder()
	defer o.encoders.Put(e)
	for i, l := range o.leaves {
		if err := e.prepare(l, &b.segments[i], &b.needs[i], batch.Columns[l.column], batch.Rows); err != nil {
			return nil, err
		}
	}
	return b, nil
}

func (e *encoder) prepare(l *leaf, s *segment, n *needs, v *vector.Vector, rows []int32) error {
	s.rows = len(rows)
	v, rows = e.shred(l, s, v, rows)
	switch kind := l.scalar.Kind; {
	case v.Layout() == vector.Text:
		l.prepareTexts(s, n, v, rows)
	case !l.settled():
		s.values = appendValues(s.values, v, rows)
		return l.measure(n, s.values)
	case kind == types.KindDecimal || kind == types.KindDateTime:
		e.values = appendValues(e.values[:0], v, rows)
		var misfit *value.Decimal
		if s.values, misfit = l.form(needs{}).convert(s.values, e.values); misfit != nil {
			return errOption(l.text, "column %s has %s, which needs more digits", l.name, *misfit).WithFix("raise the precision, or leave it out")
		}
	default:
		s.values = appendValues(s.values, v, rows)
	}
	return nil
}

// measure rounds decimals if the script asks, and finds what the values need.
func (l *leaf) measure(n *needs, values []byte) error {
	if l.scalar.Kind == types.KindDateTime {
		n.addTimes(unsafecast.Slice[value.DateTime](values))
		return l.check(*n)
	}
	decimals := unsafecast.Slice[value.Decimal](values)
	if l.scale >= 0 {
		for i, d := range decimals {
			decimals[i] = rounded(d, l.scale)
		}
	}
	n.addDecimals(decimals)
	return l.check(*n)
}

func (l *leaf) prepareTexts(s *segment, n *needs, v *vector.Vector, rows []int32) {
	s.values = appendValues(s.values, v, rows)
	if l.scalar.Kind == types.KindBytes || v.ASCII || !slices.ContainsFunc(rows, func(row int32) bool { return wtf8.HasHalf(v.Str(row)) }) {
		return
	}
	if n.halves = true; l.settled() {
		s.values, _ = form{kind: types.KindString, hasSide: true}.convert(nil, s.values)
	}
}

// shred sets a segment's levels, and returns the vector and rows of the leaf's values.
func (e *encoder) shred(l *leaf, s *segment, v *vector.Vector, rows []int32) (*vector.Vector, []int32) {
	if len(l.path) > 0 {
		e.rows = e.rows[:0]
		for _, row := range rows {
			e.descend(l, s, v, row, 0, 0)
		}
		for _, arg := range l.path {
			v = partOf(v, arg)
		}
		return v, e.rows
	}
	if !l.optional {
		return v, rows
	}
	s.definitions = slices.Grow(s.definitions, len(rows))[:len(rows)]
	definitions := s.definitions
	if v.Nulls == nil {
		for filled := copy(definitions, "\x01"); filled < len(rows); filled *= 2 {
			copy(definitions[filled:], definitions[:filled])
		}
		return v, rows
	}
	nulls := unsafecast.Slice[byte](v.Nulls)
	for i, row := range rows {
		definitions[i] = 1 - nulls[row]
	}
	return v, v.NotNull(rows, &e.rows)
}

func partOf(v *vector.Vector, arg int) *vector.Vector {
	if v.Type.Kind == types.KindSqlMap {
		return v.Children[0].Children[arg]
	}
	return v.Children[0]
}

// descend adds the entries of one value, which lies within depth arrays or maps.
func (e *encoder) descend(l *leaf, s *segment, v *vector.Vector, row int32, depth, repetition uint8) {
	definition := 2 * depth
	switch {
	case v.IsNull(row):
	case depth == l.maxRepetition():
		definition, e.rows = l.maxDefinition(), append(e.rows, row)
	case v.Spans()[row].Len == 0:
		definition++
	default:
		span := v.Spans()[row]
		for i := range span.Len {
			e.descend(l, s, partOf(v, l.path[depth]), int32(span.Offset+i), depth+1, repetition)
			repetition = depth + 1
		}
		return
	}
	s.repetitions, s.definitions = append(s.repetitions, repetition), append(s.definitions, definition)
}

// appendValues appends some rows of a vector of scalars, widening integers to 32 bits.
func appendValues(dst []byte, v *vector.Vector, rows []int32) []byte {
	switch v.Type.Kind {
	case types.KindString, types.KindBytes:
		return appendTexts(dst, v, rows)
	case types.KindBool:
		return appendSame[uint8](dst, v, rows)
	case types.KindSByte:
		return appendWidened[int8](dst, v, rows)
	case types.KindByte:
		return appendWidened[uint8](dst, v, rows)
	case types.KindShort:
		return appendWidened[int16](dst, v, rows)
	case types.KindUShort, types.KindChar:
		return appendWidened[uint16](dst, v, rows)
	case types.KindInt, types.KindUInt, types.KindFloat:
		return appendSame[uint32](dst, v, rows)
	case types.KindDecimal, types.KindGuid:
		return appendSame[[2]uint64](dst, v, rows)
	default:
		return appendSame[uint64](dst, v, rows)
	}
}

func appendSame[T any](dst []byte, v *vector.Vector, rows []int32) []byte {
	from := vector.Values[T](v)
	if len(rows) == 0 || &rows[0] == &vector.All(1)[0] {
		return append(dst, unsafecast.Slice[byte](from[:len(rows)])...)
	}
	dst, to := extend[T](dst, len(rows))
	for i, row := range rows {
		to[i] = from[row]
	}
	return dst
}

func appendWidened[T int8 | uint8 | int16 | uint16](dst []byte, v *vector.Vector, rows []int32) []byte {
	from := vector.Values[T](v)
	dst, to := extend[int32](dst, len(rows))
	for i, row := range rows {
		to[i] = int32(from[row])
	}
	return dst
}

func appendTexts(dst []byte, v *vector.Vector, rows []int32) []byte {
	const short = 32 // up to which one wide move beats a call of copy
	at, spans, size := len(dst), v.Spans(), short
	for _, row := range rows {
		size += 4 + int(spans[row].Len)
	}
	dst = slices.Grow(dst, size)[:at+size]
	for _, row := range rows {
		span := spans[row]
		binary.LittleEndian.PutUint32(dst[at:], span.Len)
		if from := v.Bytes[span.Offset:]; span.Len <= short && len(from) >= short {
			*(*[short]byte)(dst[at+4:]) = [short]byte(from)
		} else {
			copy(dst[at+4:], from[:span.Len])
		}
		at += 4 + int(span.Len)
	}
	return dst[:at]
}
