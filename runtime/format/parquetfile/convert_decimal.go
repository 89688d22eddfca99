package parquetfile

import (
	"encoding/binary"
	"math/big"

	"github.com/parquet-go/bitpack/unsafecast"
	pq "github.com/parquet-go/parquet-go/format"
	"github.com/shopspring/decimal"

	"github.com/usql/usql/lang/types"
	"github.com/usql/usql/lang/value"
	"github.com/usql/usql/runtime/vector"
)

// MaxPrecision is the most digits that other tools accept in a DECIMAL.
const MaxPrecision = 38

func wholeDecimals[S integer](dst *vector.Vector, src Values) error {
	to := vector.Values[value.Decimal](dst)
	for i, n := range numbers[S](src) {
		if to[i] = value.DecimalFromUint64(uint64(n)); n < 0 {
			to[i] = value.NewDecimal(int64(n), 0)
		}
	}
	return nil
}

func decimalConverter(leaf *Field, scale int, t *types.Type) Converter {
	const highestScale = 300
	physical := leaf.Type.V
	if scale < 0 || scale > highestScale || physical != pq.Int32 && physical != pq.Int64 && physical < pq.ByteArray {
		return nil
	}
	switch d := (decimals{physical, scale}); t.Kind {
	case types.KindDecimal:
		return d.toDecimals
	case types.KindDouble:
		return d.toDoubles
	case types.KindString:
		return d.toTexts
	}
	if next := fromInteger[int64](t, types.KindLong); scale == 0 && next != nil {
		return decimals{physical, scale}.asLongs(next)
	}
	return nil
}

// decimals converts a DECIMAL column, whose values are coefficients.
type decimals struct {
	physical pq.Type
	scale    int
}

// small returns a coefficient if it fits a machine word.
func (d decimals) small(bytes []byte) (n int64, ok bool) {
	switch {
	case d.physical == pq.Int32:
		return int64(int32(binary.LittleEndian.Uint32(bytes))), true
	case d.physical == pq.Int64:
		return int64(binary.LittleEndian.Uint64(bytes)), true
	case len(bytes) < 8:
		for _, b := range bytes {
			n = n<<8 | int64(b)
		}
		return n << (64 - 8*len(bytes)) >> (64 - 8*len(bytes)), true
	}
	n = int64(binary.BigEndian.Uint64(bytes[len(bytes)-8:]))
	if len(bytes) == 16 {
		return n, int64(binary.BigEndian.Uint64(bytes)) == n>>63
	}
	for _, b := range bytes[:len(bytes)-8] {
		if b != byte(n>>63) {
			return 0, false
		}
	}
	return n, true
}

func (d decimals) wide(bytes []byte) *big.Int {
	if n, ok := d.small(bytes); ok {
		return big.NewInt(n)
	}
	n := new(big.Int).SetBytes(bytes)
	if bytes[0] >= 0x80 {
		n.Sub(n, new(big.Int).Lsh(big.NewInt(1), uint(8*len(bytes))))
	}
	return n
}

const longestCoefficient = 128 // bytes

func (d decimals) toDecimals(dst *vector.Vector, src Values) error {
	to := vector.Values[value.Decimal](dst)
	switch fits := d.scale <= value.MaxDecimalScale; {
	case fits && d.physical == pq.Int32:
		return scaled(to, numbers[int32](src), d.scale)
	case fits && d.physical == pq.Int64:
		return scaled(to, numbers[int64](src), d.scale)
	}
	for i := range to {
		bytes := src.At(i)
		n, ok := d.small(bytes)
		if ok && d.scale <= value.MaxDecimalScale {
			to[i] = value.NewDecimal(n, d.scale)
			continue
		}
		if to[i], ok = d.medium(bytes); ok {
			continue
		}
		if len(bytes) > longestCoefficient {
			return errLongCoefficient(i)
		}
		if to[i], ok = narrow(d.wide(bytes), d.scale); !ok {
			return misfit(i, "declare the column double or string", "%s has more digits than a decimal holds", decimal.NewFromBigInt(d.wide(bytes), int32(-d.scale)))
		}
	}
	return nil
}

func scaled[S int32 | int64](to []value.Decimal, coefficients []S, scale int) error {
	for i, n := range coefficients[:len(to)] {
		to[i] = value.NewDecimal(int64(n), scale)
	}
	return nil
}

// medium converts a coefficient of 9 to 16 bytes that a decimal holds as it is, as do those of Spark's DECIMAL(38, 18).
func (d decimals) medium(bytes []byte) (_ value.Decimal, ok bool) {
	if len(bytes) <= 8 || len(bytes) > 16 || d.scale > value.MaxDecimalScale {
		return value.Decimal{}, false
	}
	high, low := int64(binary.BigEndian.Uint64(bytes))>>(128-8*len(bytes)), binary.BigEndian.Uint64(bytes[len(bytes)-8:])
	negative := high < 0
	if negative {
		if high, low = ^high, -low; low == 0 {
			high++
		}
	}
	return value.DecimalFromBits(uint32(low), uint32(low>>32), uint32(high), negative, d.scale), uint64(high)>>32 == 0
}

func errLongCoefficient(i int) error {
	return misfit(i, "make the file again", "a decimal has more than %d bytes", longestCoefficient)
}

// narrow drops as few trailing zeros as make a number fit a decimal.
func narrow(n *big.Int, scale int) (value.Decimal, bool) {
	for rest, ten := new(big.Int), big.NewInt(10); n.BitLen() > 96 || scale > value.MaxDecimalScale; scale-- {
		if n.QuoRem(n, ten, rest); scale == 0 || rest.Sign() != 0 {
			return value.Decimal{}, false
		}
	}
	var magnitude [12]byte
	n.FillBytes(magnitude[:])
	return fromMagnitude(magnitude[:], n.Sign() < 0, scale), true
}

func fromMagnitude(m []byte, negative bool, scale int) value.Decimal {
	return value.DecimalFromBits(binary.BigEndian.Uint32(m[8:]), binary.BigEndian.Uint32(m[4:]), binary.BigEndian.Uint32(m), negative, scale)
}

func (d decimals) toDoubles(dst *vector.Vector, src Values) error {
	const exactDigits, exactPower = 1 << 53, 22 // so that one division rounds correctly
	to, power := vector.Values[float64](dst), decimal.New(1, int32(d.scale)).InexactFloat64()
	for i := range to {
		switch n, ok := d.small(src.At(i)); {
		case ok && d.scale <= exactPower && -exactDigits < n && n < exactDigits:
			to[i] = float64(n) / power
		case len(src.At(i)) > longestCoefficient:
			return errLongCoefficient(i)
		default:
			to[i] = decimal.NewFromBigInt(d.wide(src.At(i)), int32(-d.scale)).InexactFloat64()
		}
	}
	return nil
}

func (d decimals) toTexts(dst *vector.Vector, src Values) error {
	for i := range dst.Spans() {
		if len(src.At(i)) > longestCoefficient {
			return errLongCoefficient(i)
		}
		dst.SetStr(int32(i), decimal.NewFromBigInt(d.wide(src.At(i)), int32(-d.scale)).StringFixed(int32(d.scale)))
	}
	return nil
}

// asLongs gives whole numbers to a converter of INT64. Many databases export every integer as DECIMAL(38, 0).
func (d decimals) asLongs(next Converter) Converter {
	return func(dst *vector.Vector, src Values) error {
		longs := make([]int64, dst.Len())
		for i := range longs {
			var ok bool
			if longs[i], ok = d.small(src.At(i)); !ok {
				return misfit(i, "declare the column decimal or string", "a DECIMAL is outside the range of long")
			}
		}
		return next(dst, Values{Bytes: unsafecast.Slice[byte](longs), Width: 8})
	}
}
