package parquetfile

import (
	"encoding/binary"
	"fmt"
	"math"
	"unicode/utf8"

	"github.com/parquet-go/bitpack/unsafecast"
	pq "github.com/parquet-go/parquet-go/format"

	"github.com/usql/usql/lang/diag"
	"github.com/usql/usql/lang/types"
	"github.com/usql/usql/lang/value"
	"github.com/usql/usql/lang/value/wtf8"
	"github.com/usql/usql/runtime/vector"
)

// Converter sets the rows of dst, one for each value. Text stays a view of the values. Its error is a *Misfit.
type Converter func(dst *vector.Vector, src Values) error

// Misfit is a value that the wanted type cannot hold.
type Misfit struct {
	Problem
	// Index counts the values before it.
	Index int
}

func misfit(index int, fix, format string, args ...any) error {
	return &Misfit{Problem{fmt.Sprintf(format, args...), fix}, index}
}

// NewConverter returns the way to read a leaf as a type, or nil if there is
// none. The converter calls truncated when it drops the end of a timestamp.
func NewConverter(leaf *Field, t *types.Type, truncated func()) Converter {
	physical, logical := leaf.Type.V, leaf.Logical()
	_, null := logical.(*pq.NullType)
	_, half := logical.(*pq.Float16Type)
	decimal, _ := logical.(*pq.DecimalType)
	switch {
	case physical == pq.FixedLenByteArray && leaf.Width() == 0:
		return nil
	case null:
		return func(*vector.Vector, Values) error {
			return misfit(0, "make the file again", "a column of nulls has a value")
		}
	case leaf.Exact:
		return exactConverter(leaf, t)
	case t.Kind == types.KindDateTime:
		return timeConverter(leaf, truncated)
	case physical >= pq.ByteArray && t.Kind == types.KindBytes:
		return byteArrays
	case decimal != nil && (decimal.Scale != 0 || physical >= pq.ByteArray || t.Kind == types.KindString):
		return decimalConverter(leaf, int(decimal.Scale), t)
	case physical >= pq.ByteArray && !half && (t.Kind == types.KindString || t.Kind == types.KindGuid):
		return bytesConverter(leaf, t)
	case physical == pq.Int32 || physical == pq.Int64:
		return integerConverter(leaf, t)
	case physical == pq.Boolean && t.Kind == types.KindBool:
		return same[bool]
	}
	return floatConverter(leaf, t)
}

// same is for values that already have the vector's layout.
func same[T any](dst *vector.Vector, src Values) error {
	copy(unsafecast.Slice[byte](vector.Values[T](dst)), src.Bytes)
	return nil
}

// numbers views fixed values as numbers, which Parquet stores little-endian, as Go's main platforms do.
func numbers[T any](src Values) []T { return unsafecast.Slice[T](src.Bytes) }

type integer interface {
	int8 | uint8 | int16 | uint16 | int32 | uint32 | int64 | uint64
}

func integerConverter(leaf *Field, t *types.Type) Converter {
	annotation, _ := leaf.Logical().(*pq.IntType)
	switch unsigned := annotation != nil && !annotation.IsSigned; {
	case leaf.Type.V == pq.Int32 && unsigned:
		return fromInteger[uint32](t, types.KindUInt)
	case leaf.Type.V == pq.Int32:
		return fromInteger[int32](t, types.KindInt)
	case unsigned:
		return fromInteger[uint64](t, types.KindULong)
	}
	return fromInteger[int64](t, types.KindLong)
}

func fromInteger[S integer](t *types.Type, own types.Kind) Converter {
	switch t.Kind {
	case own:
		return same[S]
	case types.KindSByte:
		return exactly[S, int8]
	case types.KindByte:
		return exactly[S, uint8]
	case types.KindShort:
		return exactly[S, int16]
	case types.KindUShort, types.KindChar:
		return exactly[S, uint16]
	case types.KindInt:
		return exactly[S, int32]
	case types.KindUInt:
		return exactly[S, uint32]
	case types.KindLong:
		return exactly[S, int64]
	case types.KindULong:
		return exactly[S, uint64]
	case types.KindFloat:
		return exactly[S, float32]
	case types.KindDouble:
		return exactly[S, float64]
	case types.KindDecimal:
		return wholeDecimals[S]
	}
	return nil
}

// exactly converts numbers, and refuses one that would change.
func exactly[S, T integer | float32 | float64](dst *vector.Vector, src Values) error {
	to := vector.Values[T](dst)
	for i, n := range numbers[S](src) {
		if to[i] = T(n); (S(to[i]) != n || (to[i] < 0) != (n < 0)) && !math.IsNaN(float64(n)) {
			return misfit(i, "declare the column with a wider type", "%v does not fit %s", n, dst.Type.Plain())
		}
	}
	return nil
}

func floatConverter(leaf *Field, t *types.Type) Converter {
	_, half := leaf.Logical().(*pq.Float16Type)
	half = half && leaf.Width() == 2
	switch single, double := t.Kind == types.KindFloat, t.Kind == types.KindDouble; {
	case single && leaf.Type.V == pq.Float:
		return same[float32]
	case single && leaf.Type.V == pq.Double:
		return exactly[float64, float32]
	case single && half:
		return halves[float32]
	case double && leaf.Type.V == pq.Float:
		return exactly[float32, float64]
	case double && leaf.Type.V == pq.Double:
		return same[float64]
	case double && half:
		return halves[float64]
	}
	return nil
}

func halves[T float32 | float64](dst *vector.Vector, src Values) error {
	to := vector.Values[T](dst)
	for i := range to {
		bits := binary.LittleEndian.Uint16(src.At(i))
		exponent, fraction := int(bits>>10&31), float64(bits&1023)
		switch {
		case exponent == 0:
			to[i] = T(math.Ldexp(fraction, -24))
		case exponent < 31:
			to[i] = T(math.Ldexp(1024+fraction, exponent-25))
		case fraction == 0:
			to[i] = T(math.Inf(1))
		default:
			to[i] = T(math.NaN())
		}
		if bits>>15 == 1 {
			to[i] = -to[i]
		}
	}
	return nil
}

func bytesConverter(leaf *Field, t *types.Type) Converter {
	_, uuid := leaf.Logical().(*pq.UUIDType)
	switch sixteen := leaf.Width() == 16; {
	case t.Kind == types.KindString && uuid && sixteen:
		return guidTexts
	case t.Kind == types.KindString:
		return texts
	case sixteen:
		return same[value.Guid]
	}
	return parsedGuids
}

func byteArrays(dst *vector.Vector, src Values) error {
	dst.ShareBytes(src.Bytes)
	spans := dst.Spans()
	if src.Width == 0 {
		copy(spans, src.Spans)
		return nil
	}
	for i := range spans {
		spans[i] = vector.Span{Offset: uint32(i * src.Width), Len: uint32(src.Width)}
	}
	return nil
}

func texts(dst *vector.Vector, src Values) error {
	_ = byteArrays(dst, src) // it cannot fail
	spans := dst.Spans()
	// The lengths that lie between short values look like ASCII too.
	first, last := spans[0], spans[len(spans)-1]
	all := src.Bytes[first.Offset : last.Offset+last.Len]
	if dst.ASCII = wtf8.IsASCII(all); dst.ASCII || keptApart(spans) && utf8.Valid(all) {
		return nil
	}
	dst.ASCII = true
	for i, span := range spans {
		if text := span.In(src.Bytes); !wtf8.IsASCII(text) {
			if dst.ASCII = false; !utf8.ValidString(text) {
				return misfit(i, "declare the column byte[]", "%s is not UTF-8", diag.Quote(text))
			}
		}
	}
	return nil
}

// keptApart reports whether ASCII lies between all values, so that no character can span two.
func keptApart(spans []vector.Span) bool {
	var lengths uint32
	for _, span := range spans {
		lengths |= span.Len
	}
	return lengths < utf8.RuneSelf && len(spans) > 1 && spans[1].Offset > spans[0].Offset+spans[0].Len
}

func guidTexts(dst *vector.Vector, src Values) error {
	for i, guid := range numbers[value.Guid](src) {
		start := len(dst.Bytes)
		dst.Bytes = guid.Append(dst.Bytes)
		dst.Spans()[i] = vector.Span{Offset: uint32(start), Len: uint32(len(dst.Bytes) - start)}
	}
	return nil
}

func parsedGuids(dst *vector.Vector, src Values) error {
	to := vector.Values[value.Guid](dst)
	for i := range to {
		var ok bool
		if to[i], ok = value.ParseGuid(wtf8.View(src.At(i))); !ok {
			return misfit(i, "declare the column string or byte[]", "%s is not a Guid", diag.Quote(string(src.At(i))))
		}
	}
	return nil
}
