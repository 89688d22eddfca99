package parquetfile

import (
	"encoding/binary"

	pq "github.com/parquet-go/parquet-go/format"

	"github.com/usql/usql/lang/types"
	"github.com/usql/usql/lang/value"
	"github.com/usql/usql/runtime/vector"
)

// ExactDecimalSize is the width of a decimal in a side column.
const ExactDecimalSize = 13

// AppendExactDecimal appends a decimal as a side column holds it: its scale,
// plus 128 if it is negative, and then its magnitude, big-endian.
func AppendExactDecimal(dst []byte, d value.Decimal) []byte {
	head := byte(d.Scale())
	if d.Sign() < 0 {
		head |= 0x80
	}
	low, middle, high := d.Bits()
	return binary.BigEndian.AppendUint64(binary.BigEndian.AppendUint32(append(dst, head), high), uint64(middle)<<32|uint64(low))
}

// exactConverter reads a side column: WTF-8, a DateTime's ticks and kind, or decimals.
func exactConverter(leaf *Field, t *types.Type) Converter {
	switch {
	case t.Kind == types.KindString && leaf.Type.V == pq.ByteArray:
		return byteArrays
	case t.Kind == types.KindDateTime && leaf.Type.V == pq.Int64:
		return exactTimes
	case t.Kind == types.KindDecimal && leaf.Width() == ExactDecimalSize:
		return exactDecimals
	}
	return nil
}

func exactTimes(dst *vector.Vector, src Values) error {
	for i, t := range numbers[value.DateTime](src) {
		if t.Ticks() > value.MaxTicks || t.Kind() > value.Local {
			return errSideColumn(i)
		}
	}
	return same[value.DateTime](dst, src)
}

func exactDecimals(dst *vector.Vector, src Values) error {
	to := vector.Values[value.Decimal](dst)
	for i := range to {
		bytes := src.At(i)
		scale := int(bytes[0] & 0x7f)
		if scale > value.MaxDecimalScale {
			return errSideColumn(i)
		}
		to[i] = fromMagnitude(bytes[1:], bytes[0] >= 0x80, scale)
	}
	return nil
}

func errSideColumn(i int) error {
	return misfit(i, "copy or make the file again", "the column's exact value is corrupt")
}
