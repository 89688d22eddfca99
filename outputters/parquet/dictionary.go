package parquet

import (
	"bytes"
	"encoding/binary"
	"hash/maphash"
	"slices"

	"github.com/parquet-go/bitpack/unsafecast"
)

// dictionary numbers the distinct values of a chunk, in the order in which they come.
type dictionary struct {
	slots  [1 << 16]uint16 // a code plus 1, or 0 where empty
	keys   []key
	values []byte // as PLAIN has them
	ends   []int  // 0, and then that of each value
	seed   maphash.Seed
}

// key has a value's bytes and length if they fit, and otherwise its hash.
type key struct{ a, b, c uint64 }

const (
	keyBytes            = 23
	mostDictionaryKeys  = 1 << 15
	mostDictionaryBytes = 1 << 20
	scatter             = 0x9e3779b97f4a7c15
)

func (d *dictionary) reset() {
	if len(d.keys) > 0 {
		clear(d.slots[:])
	}
	d.keys, d.values, d.ends, d.seed = d.keys[:0], d.values[:0], append(d.ends[:0], 0), maphash.MakeSeed()
}

// encode sets the codes of a page's values.
// If more than mostNew are new, a dictionary does not pay: it adds none and is of no further use.
func (d *dictionary) encode(codes []int32, values []byte, width, mostNew int) (ok bool) {
	known, size := len(d.keys), len(d.values)
	most := min(known+mostNew, mostDictionaryKeys)
	switch width {
	case 4:
		ok = encodeNumbers(d, codes, unsafecast.Slice[uint32](values), most)
	case 8:
		ok = encodeNumbers(d, codes, unsafecast.Slice[uint64](values), most)
	default:
		ok = d.encodeBytes(codes, slices.Grow(values, keyBytes+1), width, most)
	}
	if !ok {
		d.keys, d.values = d.keys[:known], d.values[:size]
		clear(d.slots[:])
	}
	return ok
}

func encodeNumbers[T uint32 | uint64](d *dictionary, codes []int32, numbers []T, most int) bool {
	for i, number := range numbers {
		slot := uint16(uint64(number) * scatter >> 48)
		for d.slots[slot] != 0 && d.keys[d.slots[slot]-1].a != uint64(number) {
			slot++
		}
		if d.slots[slot] == 0 && !d.add(slot, key{a: uint64(number)}, unsafecast.Slice[byte](numbers[i:i+1]), most) {
			return false
		}
		codes[i] = int32(d.slots[slot]) - 1
	}
	return true
}

func (d *dictionary) encodeBytes(codes []int32, values []byte, width, most int) bool {
	values = values[:cap(values)]
	at := 0
	for i := range codes {
		start, length := at, width
		if width == 0 {
			length = int(binary.LittleEndian.Uint32(values[at:]))
			at += 4
		}
		var k key
		if length <= keyBytes {
			words, mask := (*[keyBytes + 1]byte)(values[at:]), (*[keyBytes + 1]byte)(masks[keyBytes-length:])
			k.a = binary.LittleEndian.Uint64(words[:]) & binary.LittleEndian.Uint64(mask[:])
			k.b = binary.LittleEndian.Uint64(words[8:]) & binary.LittleEndian.Uint64(mask[8:])
			k.c = binary.LittleEndian.Uint64(words[16:])&binary.LittleEndian.Uint64(mask[16:]) | uint64(length)<<56
		} else {
			k = key{a: maphash.Bytes(d.seed, values[at:at+length]), c: 0xff << 56}
		}
		at += length
		hash := (k.a ^ k.b*scatter>>7 ^ k.c*scatter>>13) * scatter
		slot := uint16((hash ^ hash>>32) * scatter >> 48)
		for ; d.slots[slot] != 0; slot++ {
			code := int(d.slots[slot]) - 1
			if known := &d.keys[code]; known.a == k.a && known.b == k.b && known.c == k.c &&
				(length <= keyBytes || bytes.Equal(d.values[d.ends[code]:d.ends[code+1]], values[start:at])) {
				break
			}
		}
		if d.slots[slot] == 0 && !d.add(slot, k, values[start:at], most) {
			return false
		}
		codes[i] = int32(d.slots[slot]) - 1
	}
	return true
}

// masks, from index keyBytes-n on, keeps n bytes.
var masks = [2*keyBytes + 1]byte{
	255, 255, 255, 255, 255, 255, 255, 255, 255, 255, 255, 255, 255, 255, 255, 255, 255, 255, 255, 255, 255, 255, 255,
}

func (d *dictionary) add(slot uint16, k key, plain []byte, most int) bool {
	if len(d.keys) == most || len(d.values)+len(plain) > mostDictionaryBytes {
		return false
	}
	d.keys, d.values = append(d.keys, k), append(d.values, plain...)
	d.slots[slot], d.ends = uint16(len(d.keys)), append(d.ends, len(d.values))
	return true
}
