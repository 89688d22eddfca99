package avro

import (
	"math"
	"slices"
	"unicode/utf8"

	"github.com/usql/usql/lang/types"
	"github.com/usql/usql/lang/value/text"
	"github.com/usql/usql/lang/value/wtf8"
	"github.com/usql/usql/runtime/vector"
)

// reader sets a row of v to the next value.
type reader func(c *cursor, v *vector.Vector, row int32)

func fixedReader[T any](read func(*cursor) T) reader {
	return func(c *cursor, v *vector.Vector, row int32) { vector.Values[T](v)[row] = read(c) }
}

// readerFor returns nil if no value of s fits t.
func readerFor(s *shape, t *types.Type) reader {
	switch {
	case s.kind == kindUnion:
		return unionReader(s, t)
	case s.kind == kindNull && t.CanBeNull():
		return func(_ *cursor, v *vector.Vector, row int32) { v.SetNull(row) }
	case s.kind == kindNull:
		return nil
	case t.Kind == types.KindString && s.kind == kindString:
		return readString
	case t.Kind == types.KindString:
		return textReader(spellerFor(s))
	case s.kind == kindBoolean && t.Kind == types.KindBool:
		return fixedReader((*cursor).boolean)
	case s.timeUnit() != 0 && t.Kind == types.KindDateTime:
		return fixedReader(s.dateTimeReader())
	case s.kind == kindInteger:
		return integerReader(t)
	case s.kind == kindFloat || s.kind == kindDouble:
		return floatReader(s, t)
	case s.logical == "decimal" && t.Kind != types.KindBytes:
		return decimalReader(s, t)
	case s.kind == kindArray && t.Kind == types.KindSqlArray:
		return arrayReader(readerFor(s.element, t.Args[0]))
	case s.kind == kindMap && t.Kind == types.KindSqlMap && t.Args[0] == types.String:
		return mapReader(s.element, readerFor(s.element, t.Args[1]))
	case s.kind == kindBytes || s.kind == kindFixed || s.kind == kindString:
		return bytesReader(s, t)
	}
	return nil
}

// unionReader fails only for the values whose branch does not fit.
func unionReader(s *shape, t *types.Type) reader {
	readers, fits := make([]reader, len(s.branches)), false
	for i, branch := range s.branches {
		readers[i] = readerFor(branch, t)
		fits = fits || readers[i] != nil && (branch.kind != kindNull || len(readers) == 1)
	}
	if !fits {
		return nil
	}
	return func(c *cursor, v *vector.Vector, row int32) {
		switch i, ok := c.index(len(readers)); {
		case !ok:
		case readers[i] != nil:
			readers[i](c, v, row)
		case s.branches[i].kind == kindNull:
			c.refuse("declare it as "+t.OrNull().String(), "the value is null, which %s cannot be", t)
		default:
			c.refuse(useString, "the value is an Avro %s, which %s cannot hold", s.branches[i], t)
		}
	}
}

const (
	useString = "declare it as string"
	useWider  = "declare a wider type, or string"
)

type integer interface {
	int8 | uint8 | int16 | uint16 | int32 | uint32 | int64 | uint64
}

func narrowReader[T integer](t *types.Type, read func(*cursor) int64) reader {
	return func(c *cursor, v *vector.Vector, row int32) {
		n := read(c)
		if vector.Values[T](v)[row] = T(n); int64(T(n)) != n || T(n) < 0 != (n < 0) {
			c.refuse(useWider, "%d is outside the range of %s", n, t.Plain())
		}
	}
}

// wholeReader returns nil unless t is an integer type or char.
func wholeReader(t *types.Type, read func(*cursor) int64) reader {
	switch t.Kind {
	case types.KindSByte:
		return narrowReader[int8](t, read)
	case types.KindByte:
		return narrowReader[uint8](t, read)
	case types.KindShort:
		return narrowReader[int16](t, read)
	case types.KindUShort, types.KindChar:
		return narrowReader[uint16](t, read)
	case types.KindInt:
		return narrowReader[int32](t, read)
	case types.KindUInt:
		return narrowReader[uint32](t, read)
	case types.KindLong:
		return narrowReader[int64](t, read)
	case types.KindULong:
		return narrowReader[uint64](t, read)
	}
	return nil
}

func integerReader(t *types.Type) reader {
	switch t.Kind {
	case types.KindDecimal:
		return fixedReader(wholeDecimal)
	case types.KindFloat:
		return fixedReader(exactFloat[float32])
	case types.KindDouble:
		return fixedReader(exactFloat[float64])
	}
	return wholeReader(t, (*cursor).long)
}

func exactFloat[T float32 | float64](c *cursor) T {
	n := c.long()
	if T(n) >= math.MaxInt64 || int64(T(n)) != n {
		c.refuse("declare it as long", "%d would be rounded", n)
	}
	return T(n)
}

func floatReader(s *shape, t *types.Type) reader {
	switch {
	case s.kind == kindFloat && t.Kind == types.KindFloat:
		return fixedReader((*cursor).float)
	case s.kind == kindFloat && t.Kind == types.KindDouble:
		return fixedReader(func(c *cursor) float64 { return float64(c.float()) })
	case t.Kind == types.KindDouble:
		return fixedReader((*cursor).double)
	}
	return nil
}

func readString(c *cursor, v *vector.Vector, row int32) {
	v.SetStr(row, wtf8.View(c.validText(c.take(c.long()))))
}

func textReader(spell speller) reader {
	return func(c *cursor, v *vector.Vector, row int32) {
		start := len(v.Bytes)
		if v.Bytes = spell(c, v.Bytes); len(v.Bytes) > 2*blockLimit {
			c.refuse("write the file with smaller blocks", "a few records make more than %d MiB of text", 2*blockLimit>>20)
		}
		v.Spans()[row] = vector.Span{Offset: uint32(start), Len: uint32(len(v.Bytes) - start)}
	}
}

// validText fails unless b is UTF-8.
func (c *cursor) validText(b []byte) []byte {
	if !wtf8.IsASCII(b) && !utf8.Valid(b) {
		c.refuse("declare it as byte[]", "the value is not valid UTF-8")
	}
	return b
}

func arrayReader(element reader) reader {
	if element == nil {
		return nil
	}
	return func(c *cursor, v *vector.Vector, row int32) {
		child := v.Children[0]
		first := child.Len()
		c.items(func() { element(c, child, int32(child.Grow(1))) })
		v.Spans()[row] = vector.Span{Offset: uint32(first), Len: uint32(child.Len() - first)}
	}
}

// mapEntry is a key, and where its value starts.
type mapEntry struct {
	key string
	at  int
}

// mapReader puts the keys in order. Of two that are equal, the later counts.
func mapReader(s *shape, element reader) reader {
	if element == nil {
		return nil
	}
	return func(c *cursor, v *vector.Vector, row int32) {
		entries := make([]mapEntry, 0, 16)
		c.items(func() {
			key := c.validText(c.take(c.long()))
			entries = append(entries, mapEntry{wtf8.View(key), c.at})
			c.skip(s, 0)
		})
		slices.Reverse(entries)
		slices.SortStableFunc(entries, func(a, b mapEntry) int { return text.Ordinal.Compare(a.key, b.key) })
		entries = slices.CompactFunc(entries, func(a, b mapEntry) bool { return a.key == b.key })
		end, pairs := c.at, v.Children[0]
		first := pairs.Grow(len(entries))
		for i := 0; i < len(entries) && c.err == nil; i++ {
			pairs.Children[0].SetStr(int32(first+i), entries[i].key)
			c.at = entries[i].at
			element(c, pairs.Children[1], int32(first+i))
		}
		c.at, v.Spans()[row] = end, vector.Span{Offset: uint32(first), Len: uint32(len(entries))}
	}
}
