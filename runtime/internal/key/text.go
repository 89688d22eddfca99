package key

import (
	"encoding/binary"
	"unsafe"

	"github.com/usql/usql/runtime/vector"
)

// Text is read in chunks, past its end too, and masked, so that nothing branches
// on a short length. The loops here call nothing, which keeps their values in
// registers. They stop at a row whose last chunk would leave the buffer.
const chunk = 16

// chunkMasks[n] keeps the first n bytes of a chunk.
var chunkMasks = func() (masks [chunk + 1][2]uint64) {
	for n := range masks {
		masks[n] = [2]uint64{1<<(8*min(n, 8)) - 1, 1<<(8*max(n-8, 0)) - 1}
	}
	return masks
}()

// buffer is a vector's bytes, to the end of their capacity.
type buffer struct {
	start unsafe.Pointer
	size  uint64
}

func bufferOf(bytes []byte) buffer {
	return buffer{unsafe.Pointer(unsafe.SliceData(bytes)), uint64(cap(bytes))}
}

// room is for a copy of a small buffer, such as a constant's or a dictionary's, many of whose rows lie near its end.
type room [512 + chunk]byte

func (r *room) pad(bytes []byte) buffer {
	if len(bytes) > len(r)-chunk || cap(bytes) >= len(bytes)+chunk {
		return bufferOf(bytes)
	}
	copy(r[:], bytes)
	return bufferOf(r[:])
}

func (b buffer) holds(s vector.Span) bool { return uint64(s.Offset)+uint64(s.Len)+chunk <= b.size }

// words reads a chunk that starts within a span that the buffer holds.
func (b buffer) words(at uint32) (low, high uint64) {
	text := (*[chunk]byte)(unsafe.Add(b.start, at))
	return binary.LittleEndian.Uint64(text[:]), binary.LittleEndian.Uint64(text[8:])
}

func (text) hash(hashes []uint64, v *vector.Vector, rows []int32) {
	for spans, bytes := v.Spans(), new(room).pad(v.Bytes); ; {
		done := hashText(hashes, spans, bytes, v.Nulls, rows)
		if done == len(rows) {
			return
		}
		var short [4 * chunk]byte
		span := spans[rows[done]]
		padded := append(append(short[:0], span.In(v.Bytes)...), make([]byte, chunk)...)
		hashText(hashes[done:], []vector.Span{{Len: span.Len}}, bufferOf(padded), nil, []int32{0})
		hashes, rows = hashes[done+1:], rows[done+1:]
	}
}

func hashText(hashes []uint64, spans []vector.Span, bytes buffer, nulls []bool, rows []int32) (done int) {
	hashes = hashes[:len(rows)]
	for i, row := range rows {
		if nulls != nil && nulls[row] {
			hashes[i] = Mix(hashes[i], nullWord)
			continue
		}
		span := spans[row]
		if !bytes.holds(span) {
			return i
		}
		hash, at, n := hashes[i]+uint64(span.Len)*golden, span.Offset, span.Len
		for ; n > chunk; at, n = at+chunk, n-chunk {
			low, high := bytes.words(at)
			hash = Mix(Mix(hash, low), high)
		}
		low, high := bytes.words(at)
		hashes[i] = Mix(Mix(hash, low&chunkMasks[n][0]), high&chunkMasks[n][1])
	}
	return len(rows)
}

func (text) match(same []bool, a *vector.Vector, aRows []int32, b *vector.Vector, bRows []int32) bool {
	all, nullable := true, a.Nulls != nil || b.Nulls != nil
	as, aBytes, bs, bBytes := a.Spans(), new(room).pad(a.Bytes), b.Spans(), new(room).pad(b.Bytes)
	for i, end := 0, 0; i < len(aRows); i++ {
		// The rows from i to end have no null.
		if end = max(end, i); !nullable {
			end = len(aRows)
		}
		for end < len(aRows) && !a.IsNull(aRows[end]) && !b.IsNull(bRows[end]) {
			end++
		}
		if i += equalTexts(as, aBytes, aRows[i:end], bs, bBytes, bRows[i:end]); i == len(aRows) {
			break
		}
		aNull, bNull := a.IsNull(aRows[i]), b.IsNull(bRows[i])
		if aNull != bNull || !aNull && a.Str(aRows[i]) != b.Str(bRows[i]) {
			same[i], all = false, false
		}
	}
	return all
}

// equalTexts counts the pairs of rows, none of them null, up to the first that it cannot show to be equal.
func equalTexts(as []vector.Span, aBytes buffer, aRows []int32, bs []vector.Span, bBytes buffer, bRows []int32) int {
	bRows = bRows[:len(aRows)]
	for i, aRow := range aRows {
		x, y := as[aRow], bs[bRows[i]]
		if x.Len != y.Len || !aBytes.holds(x) || !bBytes.holds(y) {
			return i
		}
		for ; x.Len > chunk; x.Offset, y.Offset, x.Len = x.Offset+chunk, y.Offset+chunk, x.Len-chunk {
			if low, high := differences(aBytes, x.Offset, bBytes, y.Offset); low|high != 0 {
				return i
			}
		}
		low, high := differences(aBytes, x.Offset, bBytes, y.Offset)
		if low&chunkMasks[x.Len][0]|high&chunkMasks[x.Len][1] != 0 {
			return i
		}
	}
	return len(aRows)
}

func differences(a buffer, aAt uint32, b buffer, bAt uint32) (low, high uint64) {
	aLow, aHigh := a.words(aAt)
	bLow, bHigh := b.words(bAt)
	return aLow ^ bLow, aHigh ^ bHigh
}
