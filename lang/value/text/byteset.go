package text

import (
	"encoding/binary"
	"unsafe"
)

// ByteSet is a set of bytes that is found 64 at a time. The zero ByteSet is empty.
type ByteSet struct {
	// nibbles has, by top bit and low nibble, a bit for each value of the rest.
	nibbles [2][16]byte
	few     [4]byte // the members, if they fit
	count   int
}

// Add makes b a member.
func (s *ByteSet) Add(b byte) {
	s.nibbles[b>>7][b&15] |= 1 << (b >> 4 & 7)
	s.few[s.count%len(s.few)] = b
	s.count++
}

// maskPortably is Mask with no vectors: it tests a word at a time for each of a few members.
func (s *ByteSet) maskPortably(text string) (found uint64) {
	const ones, low7, gather = 0x0101010101010101, 0x7F7F7F7F7F7F7F7F, 0x0102040810204080
	bytes, i := unsafe.Slice(unsafe.StringData(text), min(len(text), 64)), 0
	for ; i+8 <= len(bytes) && s.count <= len(s.few); i += 8 {
		for _, member := range s.few[:s.count] {
			w := binary.LittleEndian.Uint64(bytes[i:]) ^ ones*uint64(member)
			zeros := ^((w&low7 + low7) | w | low7) // the top bit of each zero byte
			found |= ((zeros >> 7) * gather >> 56) << (i & 63)
		}
	}
	for ; i < len(bytes); i++ {
		b := bytes[i]
		found |= uint64(s.nibbles[b>>7][b&15]>>(b>>4&7)&1) << (i & 63)
	}
	return found
}
