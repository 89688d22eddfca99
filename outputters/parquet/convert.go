package parquet

import (
	"encoding/binary"
	"iter"
	"math/bits"
	"slices"

	"github.com/parquet-go/bitpack/unsafecast"

	"github.com/usql/usql/lang/types"
	"github.com/usql/usql/lang/value"
	"github.com/usql/usql/lang/value/wtf8"
	"github.com/usql/usql/runtime/format/parquetfile"
)

// convert appends U-SQL's decimals, times or strings as the form stores them.
// If a decimal has too many digits, it stops and returns that one too.
func (f form) convert(dst, values []byte) (_ []byte, misfit *value.Decimal) {
	switch {
	case f.kind == types.KindDecimal:
		return f.appendDecimals(dst, unsafecast.Slice[value.Decimal](values))
	case f.side, f.kind == types.KindString && !f.hasSide:
		return append(dst, values...), nil
	case f.kind == types.KindDateTime:
		return f.appendTimes(dst, unsafecast.Slice[value.DateTime](values)), nil
	}
	for text := range each(values, 0) {
		dst = appendText(dst, wtf8.ToValid(wtf8.View(text)))
	}
	return dst, nil
}

func appendText(dst []byte, text string) []byte {
	return append(binary.LittleEndian.AppendUint32(dst, uint32(len(text))), text...)
}

// each visits values of a width or, if that is 0, values that follow their lengths.
func each(values []byte, width int) iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		for rest := values; len(rest) > 0; {
			length := width
			if width == 0 {
				length, rest = int(binary.LittleEndian.Uint32(rest)), rest[4:]
			}
			if !yield(rest[:length]) {
				return
			}
			rest = rest[length:]
		}
	}
}

// extend adds n undefined values to dst, and returns them too.
func extend[T any](dst []byte, n int) ([]byte, []T) {
	size := n * len(unsafecast.Slice[byte](make([]T, 1)))
	dst = slices.Grow(dst, size)[:len(dst)+size]
	return dst, unsafecast.Slice[T](dst[len(dst)-size:])
}

func (f form) appendTimes(dst []byte, times []value.DateTime) []byte {
	if f.unit == days {
		dst, to := extend[int32](dst, len(times))
		for i, t := range times {
			to[i] = int32(uint64(t.Ticks())/uint64(days)) - int32(value.UnixEpochTicks/days)
		}
		return dst
	}
	dst, to := extend[int64](dst, len(times))
	for i, t := range times {
		switch ticks := t.Ticks(); f.unit { // division by a constant is several times as fast
		case micros:
			to[i] = ticks/int64(micros) - int64(value.UnixEpochTicks/micros)
		case millis:
			to[i] = ticks/int64(millis) - int64(value.UnixEpochTicks/millis)
		default:
			to[i] = (ticks - value.UnixEpochTicks) * parquetfile.NanosPerTick
		}
	}
	return dst
}

func (f form) appendDecimals(dst []byte, decimals []value.Decimal) ([]byte, *value.Decimal) {
	if f.side {
		for _, d := range decimals {
			dst = parquetfile.AppendExactDecimal(dst, d)
		}
		return dst, nil
	}
	width, bound := f.width(), wide{low: 1}.times10(f.precision)
	at := len(dst)
	dst = slices.Grow(dst, width*len(decimals)+16)
	dst = dst[:cap(dst)]
	for i, d := range decimals {
		coefficient, scale, small := d.Small()
		n := wide{uint64(coefficient >> 63), uint64(coefficient)}
		if !small || scale != f.scale || bound.high == 0 && uint64(max(coefficient, -coefficient)) >= bound.low {
			var fits bool
			if n, fits = f.rescale(d); !fits {
				return dst[:at], &decimals[i]
			}
		}
		if width <= 8 {
			binary.LittleEndian.PutUint64(dst[at:], n.low)
		} else {
			unused := uint(128 - 8*width)
			binary.BigEndian.PutUint64(dst[at:], n.high<<unused|n.low>>(64-unused))
			binary.BigEndian.PutUint64(dst[at+8:], n.low<<unused)
		}
		at += width
	}
	return dst[:at], nil
}

// rescale returns a decimal's coefficient at the form's scale, if it has few enough digits.
func (f form) rescale(d value.Decimal) (n wide, fits bool) {
	d = rounded(d, f.scale)
	low, middle, high := d.Bits()
	n, zeros := wide{uint64(high), uint64(middle)<<32 | uint64(low)}, f.scale-d.Scale()
	if bound := (wide{low: 1}).times10(f.precision - zeros); n.high > bound.high || n.high == bound.high && n.low >= bound.low {
		return n, false
	}
	if n = n.times10(zeros); d.Sign() < 0 {
		low, borrow := bits.Sub64(0, n.low, 0)
		n = wide{-n.high - borrow, low}
	}
	return n, true
}

// rounded rounds halves away from zero, as a cast does in SQL.
func rounded(d value.Decimal, scale int) value.Decimal {
	if d.Scale() > scale {
		return d.Round(scale, value.AwayFromZero)
	}
	return d
}

// wide is a 128-bit integer.
type wide struct{ high, low uint64 }

func (w wide) times10(power int) wide {
	const step = 19
	for ; power > 0; power -= step {
		factor := powersOf10[min(power, step)]
		carry, low := bits.Mul64(w.low, factor)
		w = wide{w.high*factor + carry, low}
	}
	return w
}

var powersOf10 = [...]uint64{1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18, 1e19}
