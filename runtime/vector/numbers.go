package vector

import (
	"github.com/usql/usql/lang/types"
	"github.com/usql/usql/lang/value"
)

// Float64s sets dst to some rows of a vector of numbers, one after the other.
// A bool is 0 or 1, and a TimeSpan its ticks. What a null gives is undefined.
func (v *Vector) Float64s(dst []float64, rows []int32) {
	if v.Type.Kind != types.KindDecimal {
		widenings[v.Type.Kind](dst, v, rows)
		return
	}
	decimals := Values[value.Decimal](v)
	for i, row := range rows {
		if !v.IsNull(row) {
			dst[i] = decimals[row].Float64()
		}
	}
}

var widenings = [...]func([]float64, *Vector, []int32){
	types.KindBool: widen[uint8], types.KindSByte: widen[int8], types.KindByte: widen[uint8],
	types.KindShort: widen[int16], types.KindUShort: widen[uint16], types.KindInt: widen[int32], types.KindUInt: widen[uint32],
	types.KindLong: widen[int64], types.KindULong: widen[uint64], types.KindFloat: widen[float32], types.KindDouble: widen[float64],
	types.KindTimeSpan: widen[int64],
}

func widen[T int8 | uint8 | int16 | uint16 | int32 | uint32 | int64 | uint64 | float32 | float64](dst []float64, v *Vector, rows []int32) {
	values := Values[T](v)
	for i, row := range rows {
		dst[i] = float64(values[row])
	}
}
