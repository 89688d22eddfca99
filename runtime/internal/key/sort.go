package key

import (
	"encoding/binary"
	"unsafe"

	"github.com/usql/usql/lang/types"
	"github.com/usql/usql/lang/value"
	"github.com/usql/usql/runtime/vector"
)

// SortColumn is one part of a sort key.
type SortColumn struct {
	Type       *types.Type
	Descending bool
}

// SortKeys turns rows into byte strings that sort as the rows do, nulls last.
// No key is a prefix of another. It serves one thread.
type SortKeys struct {
	columns  []SortColumn
	decimals []vector.Encoded // a decimal's key is made early, to know its size
}

// NewSortKeys returns an encoder for keys of these parts.
func NewSortKeys(columns []SortColumn) *SortKeys {
	return &SortKeys{columns, make([]vector.Encoded, len(columns))}
}

// Marks for null, for the end of text and for a value that follows. Inverting
// them for DESC leaves null the greatest.
const (
	markEnd   = 0x01
	markValue = 0x02
	markNull  = 0xFF
)

// Append adds a key to dst for each of rows.
func (k *SortKeys) Append(dst *vector.Encoded, columns []*vector.Vector, rows []int32) {
	at := dst.Sizes(len(rows))
	for i, column := range columns {
		k.addSizes(i, column, rows, at)
	}
	dst.Extend(at)
	for i, column := range columns {
		w := keyWriter{dst: dst.Bytes, v: column, rows: rows, at: at, marked: k.columns[i].Type.CanBeNull()}
		if k.columns[i].Descending {
			w.invert = ^uint64(0)
		}
		w.write(&k.decimals[i])
	}
}

func (k *SortKeys) addSizes(index int, v *vector.Vector, rows []int32, sizes []uint32) {
	t, decimals := k.columns[index].Type, &k.decimals[index]
	_, width := vector.LayoutOf(t)
	size := uint32(0)
	if t.CanBeNull() {
		size = 1
	}
	switch t.Kind {
	case types.KindString, types.KindBytes:
		spans, perByte := v.Spans(), uint32(1)
		if t.Kind == types.KindBytes {
			perByte = 2
		}
		for i, row := range rows {
			if sizes[i]++; !v.IsNull(row) {
				sizes[i] += perByte * spans[row].Len
			}
		}
		return
	case types.KindDecimal:
		decimals.Reset()
		values := vector.Values[value.Decimal](v)
		for i, row := range rows {
			start := len(decimals.Bytes)
			if !v.IsNull(row) {
				decimals.Bytes = values[row].AppendSortKey(decimals.Bytes)
			}
			decimals.Ends = append(decimals.Ends, uint32(len(decimals.Bytes)))
			sizes[i] += size + uint32(len(decimals.Bytes)-start)
		}
		return
	case types.KindFloat:
		width = 8
	}
	for i := range sizes {
		sizes[i] += size + uint32(width)
	}
	if nulls := v.Nulls; nulls != nil {
		for i, row := range rows {
			if nulls[row] {
				sizes[i] -= uint32(width)
			}
		}
	}
}

// keyWriter writes one column's part of the keys, each at its cursor.
type keyWriter struct {
	dst    []byte
	v      *vector.Vector
	rows   []int32
	at     []uint32
	marked bool   // whether a mark tells a value from null
	invert uint64 // all ones for DESC
}

func (w *keyWriter) write(decimals *vector.Encoded) {
	switch w.v.Type.Kind {
	case types.KindString:
		w.strings()
	case types.KindBytes:
		w.byteArrays()
	case types.KindDecimal:
		w.raw(func(i int, _ int32) []byte { return decimals.Row(i) })
	case types.KindGuid:
		w.raw(func(_ int, row int32) []byte { return vector.Values[value.Guid](w.v)[row][:] })
	case types.KindFloat:
		writeFloats[float32](w)
	case types.KindDouble:
		writeFloats[float64](w)
	case types.KindDateTime:
		writeIntegers[uint64](w, uint64(value.DateTime(1<<64-1).Ticks()), 0)
	case types.KindSByte:
		writeIntegers[uint8](w, 1<<8-1, 1<<7)
	case types.KindShort:
		writeIntegers[uint16](w, 1<<16-1, 1<<15)
	case types.KindInt:
		writeIntegers[uint32](w, 1<<32-1, 1<<31)
	case types.KindLong:
		writeIntegers[uint64](w, 1<<64-1, 1<<63)
	case types.KindBool, types.KindByte:
		writeIntegers[uint8](w, 1<<8-1, 0)
	case types.KindUShort, types.KindChar:
		writeIntegers[uint16](w, 1<<16-1, 0)
	case types.KindUInt:
		writeIntegers[uint32](w, 1<<32-1, 0)
	default:
		writeIntegers[uint64](w, 1<<64-1, 0)
	}
}

// mark starts each row's part, and returns the rows that are null, for which nothing follows.
func (w *keyWriter) mark() (nulls []bool) {
	if !w.marked {
		return nil
	}
	dst, at, nulls := w.dst, w.at[:len(w.rows)], w.v.Nulls
	for i, row := range w.rows {
		mark := byte(markValue)
		if nulls != nil && nulls[row] {
			mark = markNull
		}
		dst[at[i]] = mark
		at[i]++
	}
	return nulls
}

// writeIntegers keeps the bits of mask, and flips the sign bit if there is one.
func writeIntegers[T uint8 | uint16 | uint32 | uint64](w *keyWriter, mask, sign uint64) {
	nulls, width := w.mark(), uint32(unsafe.Sizeof(T(0)))
	values, flip, keys, at := vector.Values[T](w.v), sign^w.invert, w.dst, w.at[:len(w.rows)]
	for i, row := range w.rows {
		if nulls != nil && nulls[row] {
			continue
		}
		start := at[i]
		word, dst := uint64(values[row])&mask^flip, keys[start:start+width:start+width]
		switch at[i] += width; width {
		case 1:
			dst[0] = byte(word)
		case 2:
			binary.BigEndian.PutUint16(dst, uint16(word))
		case 4:
			binary.BigEndian.PutUint32(dst, uint32(word))
		default:
			binary.BigEndian.PutUint64(dst, word)
		}
	}
}

func writeFloats[T float32 | float64](w *keyWriter) {
	nulls := w.mark()
	values, invert, keys, at := vector.Values[T](w.v), w.invert, w.dst, w.at[:len(w.rows)]
	for i, row := range w.rows {
		if start := at[i]; nulls == nil || !nulls[row] {
			at[i] += 8
			binary.BigEndian.PutUint64(keys[start:start+8:start+8], floatWord(float64(values[row]))^invert)
		}
	}
}

// raw writes values that already sort by their bytes.
func (w *keyWriter) raw(bytesOf func(i int, row int32) []byte) {
	nulls := w.mark()
	for i, row := range w.rows {
		if nulls == nil || !nulls[row] {
			bytes := bytesOf(i, row)
			dst := w.dst[w.at[i]:][:len(bytes)]
			for j, b := range bytes {
				dst[j] = b ^ byte(w.invert)
			}
			w.at[i] += uint32(len(bytes))
		}
	}
}

// strings lifts each byte above the end mark. UTF-8 has no byte so high that it would reach markNull.
func (w *keyWriter) strings() {
	const lift = 0x0101010101010101 * markValue
	spans := w.v.Spans()
	for i, row := range w.rows {
		dst := w.dst[w.at[i]:]
		if w.at[i]++; w.v.IsNull(row) {
			dst[0] = markNull
			continue
		}
		text := w.v.Bytes[spans[row].Offset:][:spans[row].Len]
		if n := len(text); n < 8 {
			for j, b := range text {
				dst[j] = (b + markValue) ^ byte(w.invert)
			}
		} else {
			for j := 0; j < n; j += 8 {
				j = min(j, n-8) // the last word overlaps the one before
				binary.LittleEndian.PutUint64(dst[j:], (binary.LittleEndian.Uint64(text[j:])+lift)^w.invert)
			}
		}
		dst[len(text)] = markEnd ^ byte(w.invert)
		w.at[i] += uint32(len(text))
	}
}

// byteArrays marks every byte, since any value can occur.
func (w *keyWriter) byteArrays() {
	for i, row := range w.rows {
		dst := w.dst[w.at[i]:w.at[i]]
		if w.v.IsNull(row) {
			dst = append(dst, markNull)
		} else {
			for _, b := range []byte(w.v.Str(row)) {
				dst = append(dst, markValue^byte(w.invert), b^byte(w.invert))
			}
			dst = append(dst, markEnd^byte(w.invert))
		}
		w.at[i] += uint32(len(dst))
	}
}
