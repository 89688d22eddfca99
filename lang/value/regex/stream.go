package regex

import "math/bits"

// Position p of a stream is in word p/64, counting from the top bit. A
// match is worked out from its end, and so that is the way that carries go.

// block is the number of positions that streams are a multiple of.
const block = 256

// alphabet says which classes each byte code is in.
type alphabet struct {
	// nibbles is classes for vector lookups: by class, top bit and low nibble, a bit for each value of the rest.
	nibbles [maxClasses][2][16]byte
	classes [256]uint64
}

func (a *alphabet) add(code byte, classes uint64) {
	for a.classes[code] |= classes; classes != 0; classes &= classes - 1 {
		a.nibbles[bits.TrailingZeros64(classes)][code>>7][code&15] |= 1 << (code >> 4 & 7)
	}
}

// classifyPortably sets the streams of the first classes, which lie one after another in dst.
func (a *alphabet) classifyPortably(dst []uint64, classes int, codes []byte) {
	const lowBits, reverse = 0x0101010101010101, 0x8040201008040201
	words := len(codes) / 64
	for first := 0; first < classes; first += 8 {
		for w := range words {
			var eights [8]uint64 // a byte of class bits for each code
			for i, code := range codes[64*w:][:64] {
				eights[i/8] |= (a.classes[code] >> (first & 63) & 0xFF) << (8 * (i % 8))
			}
			for class := range min(8, classes-first) {
				var word uint64
				for _, eight := range eights {
					word = word<<8 | (eight>>(class&7)&lowBits)*reverse>>56
				}
				dst[(first+class)*words+w] = word
			}
		}
	}
}

func (op operationKind) apply(dst, a, b, c []uint64) {
	a, b, c = a[:len(dst)], b[:len(dst)], c[:len(dst)]
	switch op {
	case oneBefore:
		markOneBefore(dst, a, b, c)
	case runsBefore:
		markRunsBefore(dst, a, b, c)
	case justAfter:
		var before uint64
		for i, word := range a {
			dst[i], before = word>>1|before<<63, word
		}
	case both:
		for i := range dst {
			dst[i] = a[i] & b[i]
		}
	case either:
		for i := range dst {
			dst[i] = a[i] | b[i]
		}
	case onlyOne:
		for i := range dst {
			dst[i] = a[i] ^ b[i]
		}
	case onlyFirst:
		for i := range dst {
			dst[i] = a[i] &^ b[i]
		}
	}
}

func markOneBeforePortably(dst, next, members, others []uint64) {
	var later uint64
	for i := len(dst) - 1; i >= 0; i-- {
		dst[i], later = (next[i]<<1|later>>63)&members[i]|others[i], next[i]
	}
}

// markRunsBefore adds the last members to their runs, so that the carry clears the rest of each.
// The others are none, or next itself.
func markRunsBefore(dst, next, members, others []uint64) {
	markOneBefore(dst, next, members, others)
	members = members[:len(dst)]
	var carry, sum uint64
	for i := len(dst) - 1; i >= 0; i-- {
		run := members[i]
		sum, carry = bits.Add64(dst[i]&run, run, carry)
		dst[i] |= run &^ sum
	}
}

func isSet(stream []uint64, at int) bool { return int64(stream[at>>6]<<(at&63)) < 0 }

// firstOf returns the first position from at on whose bit, after flipping, is set, or else limit.
func firstOf(stream []uint64, flip uint64, at, limit int) int {
	word := (stream[at>>6] ^ flip) << (at & 63)
	for word == 0 {
		if at = (at | 63) + 1; at >= limit {
			return limit
		}
		word = stream[at>>6] ^ flip
	}
	return min(at+bits.LeadingZeros64(word), limit)
}

// lastSet returns the last position up to at whose bit is set. There must be one.
func lastSet(stream []uint64, at int) int {
	word := stream[at>>6] >> (^at & 63)
	for word == 0 {
		at = at&^63 - 1
		word = stream[at>>6]
	}
	return at - bits.TrailingZeros64(word)
}
