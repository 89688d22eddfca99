package builtin

import (
	"encoding/binary"
	"hash/maphash"
	"math/bits"

	"github.com/usql/usql/lang/value/text"
	"github.com/usql/usql/runtime/vector"
)

// numbering numbers the distinct elements of each list in turn.
type numbering struct {
	numbers       []int32       // by element
	firsts, sizes []int32       // by number: the first element that has it, and how many do
	spans         []vector.Span // by row: its numbers

	slots   []int32 // elements; one from an earlier list means that the slot is free
	prints  []fingerprint
	encoded []vector.Span
}

// fingerprint is all of a short key, and the hash and the length of a long one.
type fingerprint struct{ low, high uint64 }

const longestPrinted = 15

func paddedHead(bytes []byte) fingerprint {
	var padded [16]byte
	copy(padded[:], bytes)
	return fingerprint{binary.LittleEndian.Uint64(padded[:]), binary.LittleEndian.Uint64(padded[8:])}
}

const allBits = 1<<64 - 1

var headMasks = [17]fingerprint{
	{}, {1<<8 - 1, 0}, {1<<16 - 1, 0}, {1<<24 - 1, 0}, {1<<32 - 1, 0}, {1<<40 - 1, 0}, {1<<48 - 1, 0}, {1<<56 - 1, 0}, {allBits, 0},
	{allBits, 1<<8 - 1}, {allBits, 1<<16 - 1}, {allBits, 1<<24 - 1}, {allBits, 1<<32 - 1}, {allBits, 1<<40 - 1}, {allBits, 1<<48 - 1}, {allBits, 1<<56 - 1}, {allBits, allBits},
}

// numberElements sets e.numbering from packed lists, under the comparer, if any.
func (e *enumeration) numberElements(lists *vector.Vector) error {
	n, keys, how, spans := &e.numbering, lists.Children[0], comparer(e.Site, e.args), lists.Spans()
	if how == nil && keys.Layout() == vector.Text && keys.Nulls == nil {
		n.number(keys.Spans(), keys.Bytes, spans, e.rows)
		return nil
	}
	bytes := e.keys.key[:0]
	n.encoded = sized(n.encoded, keys.Len())
	for _, row := range e.rows {
		under := comparisonAt(how, row, text.Ordinal)
		for i := int32(spans[row].Offset); i < int32(spans[row].Offset+spans[row].Len); i++ {
			e.refuseBoxedArray(row, keys, i)
			start := len(bytes)
			bytes = appendKeyUnder(under, bytes, keys, i)
			n.encoded[i] = vector.Span{Offset: uint32(start), Len: uint32(len(bytes) - start)}
			if err := CheckText(row, 0, len(bytes)); err != nil {
				return err
			}
		}
	}
	e.keys.key = bytes
	n.number(n.encoded, bytes, spans, e.rows)
	return nil
}

func (n *numbering) number(keys []vector.Span, bytes []byte, lists []vector.Span, rows []int32) {
	longest := 0
	for _, row := range rows {
		longest = max(longest, int(lists[row].Len))
	}
	// Few slots are used, so that a key seldom meets another: that branch could not be foreseen.
	n.slots, n.prints = sized(n.slots, max(4096, 2<<bits.Len(uint(longest)))), sized(n.prints, longest)
	n.numbers, n.firsts, n.sizes, n.spans = sized(n.numbers, len(keys)), sized(n.firsts, len(keys)), sized(n.sizes, len(keys)), sized(n.spans, len(lists))
	fill(n.slots, -1)
	clear(n.sizes)
	count, seed := int32(0), fingerprint{maphash.String(keySeed, "low"), maphash.String(keySeed, "high")}
	for _, row := range rows {
		list := lists[row]
		printAll(n.prints, within(keys, list), bytes)
		next := n.numberList(keys, bytes, list, count, seed)
		n.spans[row], count = vector.Span{Offset: uint32(count), Len: uint32(next - count)}, next
	}
	n.firsts, n.sizes = n.firsts[:count], n.sizes[:count]
}

func printAll(prints []fingerprint, keys []vector.Span, bytes []byte) {
	prints, bytes = prints[:len(keys)], bytes[:cap(bytes)]
	for i, key := range keys {
		switch from := bytes[key.Offset:]; {
		case key.Len <= longestPrinted && len(from) >= 16:
			mask := &headMasks[key.Len]
			prints[i] = fingerprint{binary.LittleEndian.Uint64(from) & mask.low, binary.LittleEndian.Uint64(from[8:])&mask.high | uint64(key.Len)<<56}
		case key.Len <= longestPrinted:
			prints[i] = paddedHead(from[:key.Len])
			prints[i].high |= uint64(key.Len) << 56
		default:
			prints[i] = fingerprint{maphash.Bytes(keySeed, from[:key.Len]), 1<<63 | uint64(key.Len)}
		}
	}
}

// numberList numbers one list from count on, and returns the next number.
func (n *numbering) numberList(keys []vector.Span, bytes []byte, list vector.Span, count int32, seed fingerprint) int32 {
	slots, prints, numbers, start := n.slots, n.prints[:list.Len], within(n.numbers, list), int32(list.Offset)
	for i, key := range prints {
		high, low := bits.Mul64(key.low^seed.low, key.high^seed.high)
		for slot := high ^ low; ; slot++ {
			at := &slots[slot&uint64(len(slots)-1)]
			same := *at - start
			same += (int32(i) - same) & (same >> 31) // itself, if the slot is free
			if prints[same] == key && (key.high < 1<<63 || keys[start+same].In(bytes) == keys[start+int32(i)].In(bytes)) {
				*at, numbers[i] = start+same, same
				break
			}
		}
	}
	firsts, sizes := n.firsts, n.sizes
	for i, same := range numbers {
		numbers[i], firsts[count] = count, start+int32(i)
		number := numbers[same]
		numbers[i] = number
		sizes[number]++
		count += int32(Bit(int(same) == i))
	}
	return count
}
