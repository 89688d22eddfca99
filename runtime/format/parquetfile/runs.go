package parquetfile

import "github.com/parquet-go/bitpack"

// runs decodes the RLE encoding of levels, dictionary codes and booleans, a
// batch at a time, so that a run costs no memory however long it is.
type runs struct {
	source walker
	width  uint
	left   uint64 // the values left in the current run
	value  int32
	packed []byte // nil in a run of one value
	// spare holds the rest of a group of eight that was unpacked in part.
	spare  [8]int32
	spared int
}

// start takes bytes that slack follows.
func (r *runs) start(bytes []byte, width int) {
	*r = runs{source: walker{rest: bytes}, width: uint(width)}
}

// startBits takes plain booleans as one packed run.
func (r *runs) startBits(bytes []byte) {
	*r = runs{width: 1, packed: bytes, left: 8 * uint64(len(bytes))}
}

func (r *runs) nextRun() bool {
	for r.left == 0 && len(r.source.rest) > 0 {
		header := r.source.varint()
		r.left, r.packed, r.value = min(header>>1, 1<<32), nil, 0
		switch width := uint64(r.width); {
		case header&1 == 0:
			r.value = int32(r.source.little((width + 7) / 8))
		case width == 0:
			r.left *= 8
		default: // the last run may be cut short
			r.packed = r.source.take(min(r.left*width, uint64(len(r.source.rest))))
			r.left = 8 * uint64(len(r.packed)) / width
		}
	}
	return r.left > 0 && r.source.err == nil
}

func (r *runs) read(dst []int32) error {
	for len(dst) > 0 {
		if r.spared > 0 {
			n := copy(dst, r.spare[8-r.spared:])
			dst, r.spared = dst[n:], r.spared-n
			continue
		}
		if !r.nextRun() {
			return errShortPage
		}
		n := int(min(r.left, uint64(len(dst))))
		switch {
		case r.packed == nil:
			fill(dst[:n], r.value)
			dst, r.left = dst[n:], r.left-uint64(n)
		case n >= 8:
			r.unpack(dst[:n&^7])
			dst = dst[n&^7:]
		default:
			r.spared = int(min(r.left, 8))
			r.unpack(r.spare[8-r.spared:])
		}
	}
	return nil
}

func (r *runs) unpack(dst []int32) {
	bitpack.Unpack(dst, r.packed[:cap(r.packed)], r.width)
	r.packed, r.left = r.packed[uint(len(dst))*r.width/8:], r.left-uint64(len(dst))
}

func fill(dst []int32, value int32) {
	for i := range dst {
		dst[i] = value
	}
}

var errShortPage = &Problem{"the Parquet file is corrupt: a page has fewer values than it claims", "copy or make the file again"}
