package avro

import (
	"encoding/binary"
	"errors"
	"math"
	"math/big"
	"math/bits"

	"github.com/usql/usql/lang/types"
	"github.com/usql/usql/lang/value"
	"github.com/usql/usql/lang/value/wtf8"
	"github.com/usql/usql/runtime/vector"
)

// field is how a column, or the elements of one, are written.
type field struct {
	*types.Type
	element *field // of an array, or the values of a map
	put     putter
	union   bool

	// What the values have needed so far.
	scale   int
	largest value.Decimal // in magnitude
	whole   int           // digits before the point, of values that it has only been told of
	nanos   bool          // a DateTime is finer than a microsecond
	beyond  bool          // one is outside the years that nanoseconds reach
	unzoned bool          // one is not UTC
}

// putter appends a row that is not null.
type putter func(dst []byte, v *vector.Vector, row int32) []byte

func newField(t *types.Type) *field {
	f := &field{Type: t, union: t.CanBeNull()}
	if t.Kind == types.KindSqlArray || t.Kind == types.KindSqlMap {
		f.element = newField(t.Args[len(t.Args)-1])
	}
	f.put = f.putter()
	return f
}

func (f *field) dependsOnValues() bool {
	return f.Kind == types.KindDecimal || f.Kind == types.KindDateTime || f.element != nil && f.element.dependsOnValues()
}

// elements returns the vector of an array's elements or a map's values.
func (f *field) elements(v *vector.Vector) *vector.Vector {
	if f.Kind == types.KindSqlMap {
		return v.Children[0].Children[1]
	}
	return v.Children[0]
}

const (
	nanosPerTick   = 100
	ticksPerMicro  = 10
	farthestInNano = math.MaxInt64 / nanosPerTick // ticks from 1970
)

var errNoTimestamp = errors.New("no Avro timestamp holds both a time finer than a microsecond and one outside the years 1677 to 2262")

func (f *field) wholeDigits() int { return max(f.whole, len(f.largest.Truncate().String())) }

// observe notes what some rows need of the schema.
func (f *field) observe(v *vector.Vector, rows []int32) error {
	var scratch []int32
	switch rows = v.NotNull(rows, &scratch); {
	case f.Kind == types.KindDecimal:
		for values := vector.Values[value.Decimal](v); len(rows) > 0; rows = rows[1:] {
			d := values[rows[0]].Abs()
			if f.scale = max(f.scale, d.Scale()); d.Cmp(f.largest) > 0 {
				f.largest = d
			}
		}
	case f.Kind == types.KindDateTime:
		for values := vector.Values[value.DateTime](v); len(rows) > 0; rows = rows[1:] {
			t := values[rows[0]]
			ticks := t.Ticks() - value.UnixEpochTicks
			f.nanos, f.beyond = f.nanos || ticks%ticksPerMicro != 0, f.beyond || max(ticks, -ticks) > farthestInNano
			f.unzoned = f.unzoned || t.Kind() == value.Unspecified
		}
		if f.nanos && f.beyond {
			return errNoTimestamp
		}
	case f.dependsOnValues():
		var elements []int32
		for _, row := range rows {
			elements = v.Spans()[row].AppendRows(elements)
		}
		return f.element.observe(f.elements(v), elements)
	}
	return nil
}

type object = map[string]any

// schema returns the field's type, as JSON marshals it.
func (f *field) schema() any {
	if f.CanBeNull() {
		return []any{"null", f.plainSchema()}
	}
	return f.plainSchema()
}

func (f *field) plainSchema() any {
	const usualDigits, ulongDigits = 38, 20
	switch f.Kind {
	case types.KindBool:
		return "boolean"
	case types.KindUInt, types.KindLong:
		return "long"
	case types.KindULong:
		return object{"type": "bytes", "logicalType": "decimal", "precision": ulongDigits, "scale": 0}
	case types.KindFloat:
		return "float"
	case types.KindDouble:
		return "double"
	case types.KindDecimal:
		digits := max(usualDigits, f.wholeDigits()+f.scale)
		return object{"type": "bytes", "logicalType": "decimal", "precision": digits, "scale": f.scale}
	case types.KindDateTime:
		return object{"type": "long", "logicalType": f.timestamp()}
	case types.KindGuid:
		return object{"type": "string", "logicalType": "uuid"}
	case types.KindString, types.KindChar:
		return "string"
	case types.KindBytes:
		return "bytes"
	case types.KindSqlArray:
		return object{"type": "array", "items": f.element.schema()}
	case types.KindSqlMap:
		return object{"type": "map", "values": f.element.schema()}
	}
	return "int"
}

func (f *field) timestamp() string {
	name := "timestamp-micros"
	if f.nanos {
		name = "timestamp-nanos"
	}
	if f.unzoned {
		return "local-" + name
	}
	return name
}

// append appends a row, after the branch of its union if it has one.
func (f *field) append(dst []byte, v *vector.Vector, row int32) []byte {
	const first, second = 0, 2
	if !f.union {
		return f.put(dst, v, row)
	} else if v.IsNull(row) {
		return append(dst, first)
	}
	return f.put(append(dst, second), v, row)
}

func putEach[T any](put func([]byte, T) []byte) putter {
	return func(dst []byte, v *vector.Vector, row int32) []byte { return put(dst, vector.Values[T](v)[row]) }
}

func putInteger[T int8 | uint8 | int16 | uint16 | int32 | uint32 | int64](dst []byte, v *vector.Vector, row int32) []byte {
	return binary.AppendVarint(dst, int64(vector.Values[T](v)[row]))
}

func (f *field) putter() putter {
	switch f.Kind {
	case types.KindBool:
		return putEach(func(dst []byte, b byte) []byte { return append(dst, b) })
	case types.KindSByte:
		return putInteger[int8]
	case types.KindByte:
		return putInteger[uint8]
	case types.KindShort:
		return putInteger[int16]
	case types.KindUShort:
		return putInteger[uint16]
	case types.KindInt:
		return putInteger[int32]
	case types.KindUInt:
		return putInteger[uint32]
	case types.KindLong:
		return putInteger[int64]
	case types.KindULong:
		return putEach(func(dst []byte, n uint64) []byte { return f.appendDecimal(dst, value.DecimalFromUint64(n)) })
	case types.KindFloat:
		return putEach(binary.LittleEndian.AppendUint32)
	case types.KindDouble:
		return putEach(binary.LittleEndian.AppendUint64)
	case types.KindDecimal:
		return putEach(f.appendDecimal)
	case types.KindDateTime:
		return putEach(f.appendDateTime)
	case types.KindGuid:
		return putEach(func(dst []byte, g value.Guid) []byte { return g.Append(binary.AppendVarint(dst, 36)) })
	case types.KindChar:
		return putEach(func(dst []byte, unit uint16) []byte { return appendSized(dst, string(rune(unit))) })
	case types.KindString:
		return putString
	case types.KindBytes:
		return func(dst []byte, v *vector.Vector, row int32) []byte { return appendSized(dst, v.Str(row)) }
	}
	return f.putItems
}

func appendSized[T string | []byte](dst []byte, b T) []byte {
	return append(binary.AppendVarint(dst, int64(len(b))), b...)
}

func putString(dst []byte, v *vector.Vector, row int32) []byte {
	return appendSized(dst, wtf8.ToValid(v.Str(row)))
}

func (f *field) putItems(dst []byte, v *vector.Vector, row int32) []byte {
	span, elements := v.Spans()[row], f.elements(v)
	if span.Len > 0 {
		dst = binary.AppendVarint(dst, int64(span.Len))
	}
	for i := int32(span.Offset); i < int32(span.Offset+span.Len); i++ {
		if f.Kind == types.KindSqlMap {
			dst = putString(dst, v.Children[0].Children[0], i)
		}
		dst = f.element.append(dst, elements, i)
	}
	return append(dst, 0)
}

func (f *field) appendDateTime(dst []byte, t value.DateTime) []byte {
	ticks := t.Ticks() - value.UnixEpochTicks
	if f.nanos {
		return binary.AppendVarint(dst, ticks*nanosPerTick)
	}
	return binary.AppendVarint(dst, ticks/ticksPerMicro)
}

// appendDecimal appends d's digits at the field's scale, in big-endian two's complement.
func (f *field) appendDecimal(dst []byte, d value.Decimal) []byte {
	n, scale, small := d.Small()
	for ; small && scale < f.scale; scale++ {
		n, small = n*10, n > math.MinInt64/10 && n < math.MaxInt64/10
	}
	if small {
		var word [8]byte
		binary.BigEndian.PutUint64(word[:], uint64(n))
		return appendSized(dst, word[(bits.LeadingZeros64(uint64(n^n>>63))-1)/8:])
	}
	wide := d.Wide().Shift(int32(f.scale)).BigInt()
	size := wide.BitLen()/8 + 1
	if wide.Sign() < 0 {
		wide.Add(wide, new(big.Int).Lsh(big.NewInt(1), uint(8*size)))
	}
	return appendSized(dst, wide.FillBytes(make([]byte, size)))
}
