package eval

import (
	"encoding/binary"
	"slices"

	"github.com/usql/usql/lang/plan"
	"github.com/usql/usql/lang/types"
	"github.com/usql/usql/runtime/internal/builtin"
	"github.com/usql/usql/runtime/vector"
)

// membership keeps the rows, none null, whose values are in a set.
type membership func(v *vector.Vector, rows, into []int32) []int32

// fewValues is the size up to which trying each value beats hashing.
const fewValues = 8

func (c *compiler) in(e *plan.In) filter {
	values := vector.New(e.Operand.Type())
	for _, x := range e.Values {
		if x != nil {
			values.Set(int32(values.Grow(1)), x)
		}
	}
	test, takesNull := membershipOf(values), values.Len() < len(e.Values)
	var buffer []int32
	return c.testing(e.Operand, func(v *vector.Vector, rows, into []int32) []int32 {
		if v.Nulls == nil {
			return test(v, rows, into)
		}
		var nulls []int32
		if takesNull {
			nulls = nullness(v, true, rows, room(&buffer, len(rows)))
		}
		return union(test(v, nullness(v, false, rows, into), into), nulls)
	})
}

func membershipOf(values *vector.Vector) membership {
	if n := numbersOf(values.Type); n != nil {
		return n.membership(values)
	}
	if values.Type.Kind == types.KindString {
		return textMembership(values)
	}
	keys, key := map[string]bool{}, []byte(nil)
	for _, row := range vector.All(values.Len()) {
		keys[string(builtin.AppendEquality(nil, values, row))] = true
	}
	return func(v *vector.Vector, rows, into []int32) []int32 {
		return keepIf(rows, into, func(row int32) bool {
			key = builtin.AppendEquality(key[:0], v, row)
			return keys[string(key)]
		})
	}
}

func (numbers[T]) membership(values *vector.Vector) membership {
	list := vector.Values[T](values)
	if len(list) > fewValues {
		known := make(map[T]bool, len(list))
		for _, x := range list {
			known[x] = true
		}
		return func(v *vector.Vector, rows, into []int32) []int32 {
			a := vector.Values[T](v)
			return keepIf(rows, into, func(row int32) bool { return known[a[row]] })
		}
	}
	return func(v *vector.Vector, rows, into []int32) []int32 {
		a, n := vector.Values[T](v), 0
		for _, row := range rows {
			found := 0
			for _, x := range list {
				found |= builtin.Bit(a[row] == x)
			}
			into[n] = row
			n += found
		}
		return into[:n]
	}
}

func textMembership(values *vector.Vector) membership {
	known, probes := map[string]bool{}, []probe(nil)
	for _, row := range vector.All(values.Len()) {
		known[values.Str(row)], probes = true, append(probes, newProbe(values.Str(row)))
	}
	few := len(probes) <= fewValues
	short := !slices.ContainsFunc(probes, func(p probe) bool { return len(p.text) > 8 })
	return func(v *vector.Vector, rows, into []int32) []int32 {
		spans, text, n := v.Spans(), v.Bytes, 0
		for _, row := range rows {
			span, found := spans[row], 0
			if few {
				head := headOf(span, text)
				for i := range probes {
					p := &probes[i]
					found |= builtin.Bit(head&p.mask == p.head) & builtin.Bit(int(span.Len) == len(p.text))
				}
			}
			if !few || !short && found != 0 {
				found = builtin.Bit(known[span.In(text)])
			}
			into[n] = row
			n += found
		}
		return into[:n]
	}
}

// probe tells a string from most others by its length and first 8 bytes, with no branch.
type probe struct {
	text       string
	head, mask uint64
}

func newProbe(s string) probe {
	var head [8]byte
	n := copy(head[:], s)
	return probe{s, binary.LittleEndian.Uint64(head[:]), 1<<(8*n) - 1}
}

// headOf returns a string's first 8 bytes, where those past its end are anything.
func headOf(span vector.Span, text []byte) uint64 {
	if from := text[span.Offset:]; len(from) >= 8 {
		return binary.LittleEndian.Uint64(from)
	}
	var head [8]byte
	copy(head[:], text[span.Offset:])
	return binary.LittleEndian.Uint64(head[:])
}

// keep keeps the rows that are the probe's string or, if flip is 1, those that are not.
func (p probe) keep(v *vector.Vector, flip int, rows, into []int32) []int32 {
	spans, text, n := v.Spans(), v.Bytes, 0
	for _, row := range rows {
		span := spans[row]
		same := builtin.Bit(headOf(span, text)&p.mask == p.head) & builtin.Bit(int(span.Len) == len(p.text))
		if len(p.text) > 8 && same != 0 {
			same = builtin.Bit(span.In(text) == p.text)
		}
		into[n] = row
		n += same ^ flip
	}
	return into[:n]
}
