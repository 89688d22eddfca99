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

// spellSmall sets the text and the length of each number of up to eight digits, as most are. It
// is a pass of its own, since a processor may hold back each load until it knows where earlier stores go.
//
//go:noinline
func spellSmall[T integer](words []uint64, lengths []int, values []T, rows []int32) {
	table := fourDigits()
	words, lengths = words[:len(rows)], lengths[:len(rows)]
	for i, row := range rows {
		if n := uint64(values[row]); n < 1e8 {
			upper := uint32(n) / 1e4
			digits := uint64(table[upper]) | uint64(table[uint32(n)-upper*1e4])<<32
			zeros := bits.TrailingZeros64(digits|1<<56) &^ 7
			words[i], lengths[i] = digits>>(zeros&63)|0x3030303030303030, 8-zeros>>3
		} else {
			lengths[i] = 0
		}
	}
}

// appendIntegers is formatValues for a delimiter of up to two bytes, with no call for a small number.
//
//go:noinline
func appendIntegers[T integer](cells []byte, c *column, values []T, nulls []bool, rows []int32, ends []int) []byte {
	const longest = len("-9223372036854775808\r\n")
	var words [strip]uint64
	spellSmall(words[:], ends, values, rows)
	at, gap := len(cells), len(c.end)
	end := uint16(c.end[0]) | uint16(c.end[gap-1])<<8
	cells = reserve(cells, len(rows)*max(longest, len(c.null)))
	cells, ends = cells[:cap(cells)], ends[:len(rows)]
	for i, row := range rows {
		switch length := ends[i]; {
		case nulls != nil && nulls[row]:
			at = len(appendShort(cells[:at], c.null))
		case length > 0:
			out := (*[wide]byte)(cells[at : at+wide])
			binary.LittleEndian.PutUint64(out[:], words[i])
			binary.LittleEndian.PutUint16(out[length&15:], end)
			at += length + gap
		default:
			at = len(appendShort(value.AppendInt(cells[:at], int64(values[row])), c.end))
		}
		ends[i] = at
	}
	return cells[:at]
}
