package text

import (
	"encoding/binary"
	"math/bits"
	"sync"

	"github.com/usql/usql/lang/value"
	"github.com/usql/usql/runtime/vector"
)

type integer interface {
	int8 | uint8 | int16 | uint16 | int32 | uint32 | int64
}

func formatIntegers[T integer](o *outputter) formatter {
	general := formatPlain(o, func(dst []byte, n T) []byte { return value.AppendInt(dst, int64(n)) })
	if o.clashesWithPlain() {
		return general
	}
	return func(cells []byte, c *column, v *vector.Vector, rows []int32, ends []int) []byte {
		if len(c.end) > 2 {
			return general(cells, c, v, rows, ends)
		}
		return appendIntegers(cells, c, vector.Values[T](v), v.Nulls, rows, ends)
	}
}

// fourDigits has those of each number, from 0 to 9 in a byte, with the first lowest.
var fourDigits = sync.OnceValue(func() *[10000]uint32 {
	var table [10000]uint32
	for n := range uint32(len(table)) {
		table[n] = n/1000 | n/100%10<<8 | n/10%10<<16 | n%10<<24
	}
	return &table
})

// appendIntegers is formatValues for a delimiter of up to two bytes. A number
// of up to eight digits, as most are, takes two lookups and no call.
//
//go:noinline
func appendIntegers[T integer](cells []byte, c *column, values []T, nulls []bool, rows []int32, ends []int) []byte {
	const longest = len("-9223372036854775808\r\n")
	table, at, gap := fourDigits(), len(cells), len(c.end)
	end := uint16(c.end[0]) | uint16(c.end[gap-1])<<8
	cells = reserve(cells, len(rows)*max(longest, len(c.null)))
	cells, ends = cells[:cap(cells)], ends[:len(rows)]
	for i, row := range rows {
		switch n := uint64(values[row]); {
		case nulls != nil && nulls[row]:
			at = len(appendShort(cells[:at], c.null))
		case n < 1e8:
			upper := uint32(n) / 1e4
			digits := uint64(table[upper]) | uint64(table[uint32(n)-upper*1e4])<<32
			zeros := bits.TrailingZeros64(digits|1<<56) &^ 7
			out := (*[10]byte)(cells[at:])
			binary.LittleEndian.PutUint64(out[:], digits>>(zeros&63)|0x3030303030303030)
			size := 8 - zeros>>3&7
			binary.LittleEndian.PutUint16(out[size:], end)
			at += size + gap
		default:
			at = len(appendShort(value.AppendInt(cells[:at], int64(n)), c.end))
		}
		ends[i] = at
	}
	return cells[:at]
}
