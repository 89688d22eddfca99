package spread

import (
	"encoding/binary"
	"math"
	"math/bits"
	"slices"

	"github.com/usql/usql/runtime/vector"
)

// packer puts rows into the form in which they cross the network, and takes
// them out again. That form is a column at a time, and every number takes only
// the bytes by which it exceeds the least in its batch. Nothing undefined gets
// in, so equal rows give equal bytes.
//
// Only the same binary reads it, so it has no version, and only its block's checksum guards it.
type packer struct {
	words []uint64
	rest  []byte // of the block that is being unpacked
}

// wordSlack follows a block, so that its last number can be loaded as a whole word.
const wordSlack = 8

// pack appends some rows of columns.
func (p *packer) pack(dst []byte, columns []*vector.Vector, rows []int32) []byte {
	dst = binary.AppendUvarint(dst, uint64(len(rows)))
	for _, column := range columns {
		dst = p.packColumn(dst, column, rows)
	}
	return dst
}

// unpack makes b the rows at the start of src, and returns what follows. Its text is a view of src.
func (p *packer) unpack(b *vector.Batch, src []byte) []byte {
	p.rest = src
	b.Reset(int(p.uvarint()))
	for _, column := range b.Columns {
		p.unpackColumn(column, b.Rows)
	}
	return p.rest
}

const (
	hasNulls = 1 << iota
	isASCII
)

func (p *packer) packColumn(dst []byte, v *vector.Vector, rows []int32) []byte {
	flags := len(dst)
	if dst = append(dst, 0); v.ASCII {
		dst[flags] |= isASCII
	}
	if present := v.NotNull(rows, new([]int32)); len(present) < len(rows) {
		dst[flags] |= hasNulls
		dst, rows = packNulls(dst, v, rows), present
	}
	switch _, width := vector.LayoutOf(v.Type); v.Layout() {
	case vector.Fixed:
		for lane := 0; lane*8 < width; lane++ {
			dst = packWords(dst, p.load(v, width, lane, rows))
		}
	case vector.Record:
		for _, field := range v.Children {
			dst = p.packColumn(dst, field, rows)
		}
	default:
		dst = p.packSpans(dst, v, rows)
	}
	return dst
}

func (p *packer) unpackColumn(v *vector.Vector, rows []int32) {
	flags := p.take(1)[0]
	if v.ASCII = flags&isASCII != 0; flags&hasNulls != 0 {
		rows = p.unpackNulls(v, rows)
	}
	switch _, width := vector.LayoutOf(v.Type); v.Layout() {
	case vector.Fixed:
		for lane := 0; lane*8 < width; lane++ {
			store(v, width, lane, rows, p.unpackWords(len(rows)))
		}
	case vector.Record:
		for _, field := range v.Children {
			p.unpackColumn(field, rows)
		}
	default:
		p.unpackSpans(v, rows)
	}
}

func packNulls(dst []byte, v *vector.Vector, rows []int32) []byte {
	start := len(dst)
	dst = append(dst, make([]byte, (len(rows)+7)/8)...)
	for i, row := range rows {
		if v.Nulls[row] {
			dst[start+i/8] |= 1 << (i % 8)
		}
	}
	return dst
}

func (p *packer) unpackNulls(v *vector.Vector, rows []int32) (present []int32) {
	marks, nulls := p.take((len(rows)+7)/8), v.EnsureNulls()
	for i, row := range rows {
		nulls[row] = marks[i/8]>>(i%8)&1 != 0
	}
	return v.NotNull(rows, new([]int32))
}

func (p *packer) packSpans(dst []byte, v *vector.Vector, rows []int32) []byte {
	spans, lengths, total := v.Spans(), p.room(len(rows)), 0
	for i, row := range rows {
		lengths[i], total = uint64(spans[row].Len), total+int(spans[row].Len)
	}
	if dst = packWords(dst, lengths); v.Layout() == vector.List {
		elements := make([]int32, 0, total)
		for _, row := range rows {
			elements = spans[row].AppendRows(elements)
		}
		return p.packColumn(dst, v.Children[0], elements)
	}
	const short = 16 // up to which one wide move beats a call of copy
	at := len(dst)
	dst = slices.Grow(dst, total+short)[:at+total+short]
	for _, row := range rows {
		span := spans[row]
		if text := v.Bytes[span.Offset:]; span.Len <= short && len(text) >= short {
			*(*[short]byte)(dst[at:]) = [short]byte(text)
		} else {
			copy(dst[at:], text[:span.Len])
		}
		at += int(span.Len)
	}
	return dst[:at]
}

func (p *packer) unpackSpans(v *vector.Vector, rows []int32) {
	spans, total := v.Spans(), uint32(0)
	for i, length := range p.unpackWords(len(rows)) {
		spans[rows[i]] = vector.Span{Offset: total, Len: uint32(length)}
		total += uint32(length)
	}
	if v.Layout() == vector.Text {
		v.ShareBytes(p.take(int(total)))
		return
	}
	v.Children[0].Grow(int(total))
	p.unpackColumn(v.Children[0], vector.All(int(total)))
}

// packWords writes the least word, and each one's excess without the low and high bits that all lack.
func packWords(dst []byte, words []uint64) []byte {
	least, used := int64(math.MaxInt64), uint64(0)
	for _, word := range words {
		least = min(least, int64(word))
	}
	for _, word := range words {
		used |= word - uint64(least)
	}
	shift := bits.TrailingZeros64(used) % 64
	size := (bits.Len64(used>>shift) + 7) / 8
	dst = append(binary.AppendUvarint(dst, uint64(least)), byte(shift), byte(size))
	if size == 0 {
		return dst
	}
	at := len(dst)
	dst = slices.Grow(dst, size*len(words)+wordSlack)[:at+size*len(words)+wordSlack]
	for _, word := range words {
		binary.LittleEndian.PutUint64(dst[at:], (word-uint64(least))>>(shift&63))
		at += size
	}
	return dst[:at]
}

func (p *packer) unpackWords(n int) []uint64 {
	least, form := p.uvarint(), p.take(2)
	shift, size, words, src := form[0]&63, int(form[1]), p.room(n), p.rest
	mask := uint64(1)<<(8*size) - 1
	for i := range words {
		words[i] = binary.LittleEndian.Uint64(src[i*size:])&mask<<shift + least
	}
	p.take(n * size)
	return words
}

// load returns eight bytes of each value as a word. Signs are extended, so that small negative numbers stay close.
func (p *packer) load(v *vector.Vector, width, lane int, rows []int32) []uint64 {
	words := p.room(len(rows))
	switch width {
	case 1:
		widen(words, vector.Values[int8](v), rows)
	case 2:
		widen(words, vector.Values[int16](v), rows)
	case 4:
		widen(words, vector.Values[int32](v), rows)
	case 8:
		widen(words, vector.Values[int64](v), rows)
	default:
		values := vector.Values[[2]uint64](v)
		for i, row := range rows {
			words[i] = values[row][lane&1]
		}
	}
	return words
}

func store(v *vector.Vector, width, lane int, rows []int32, words []uint64) {
	switch width {
	case 1:
		narrow(vector.Values[int8](v), rows, words)
	case 2:
		narrow(vector.Values[int16](v), rows, words)
	case 4:
		narrow(vector.Values[int32](v), rows, words)
	case 8:
		narrow(vector.Values[int64](v), rows, words)
	default:
		values := vector.Values[[2]uint64](v)
		for i, row := range rows {
			values[row][lane&1] = words[i]
		}
	}
}

type signed interface{ int8 | int16 | int32 | int64 }

func widen[T signed](words []uint64, values []T, rows []int32) {
	for i, row := range rows {
		words[i] = uint64(values[row])
	}
}

func narrow[T signed](values []T, rows []int32, words []uint64) {
	for i, row := range rows {
		values[row] = T(words[i])
	}
}

func (p *packer) room(n int) []uint64 {
	p.words = slices.Grow(p.words[:0], n)[:n]
	return p.words
}

func (p *packer) take(n int) (taken []byte) {
	taken, p.rest = p.rest[:n], p.rest[n:]
	return taken
}

func (p *packer) uvarint() uint64 {
	number, size := binary.Uvarint(p.rest)
	p.take(size)
	return number
}
