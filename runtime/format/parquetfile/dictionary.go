package parquetfile

import (
	pq "github.com/parquet-go/parquet-go/format"

	"github.com/usql/usql/runtime/format/packing"
	"github.com/usql/usql/runtime/vector"
)

// dictionary holds the values that a chunk's codes stand for, converted once.
type dictionary struct {
	offset    int64 // of its page if that was passed over, or else -1
	values    Values
	converted *vector.Vector
	// misfits says that some value did not convert. That is an error only in a row that has it.
	misfits bool
	most    int // the values that make a batch, were each the longest
	bytes   []byte
	decoder decoder
}

func (d *dictionary) read(leaf *Field, page []byte, n int, convert Converter) error {
	d.bytes = append(packing.Resize(d.bytes, len(page))[:0], page...)
	values, err := d.decoder.decode(leaf, pq.Plain, d.bytes, n)
	if err != nil {
		return err
	}
	if n < 0 || values.Len() < n {
		return errShortPage
	}
	d.set(values.cut(n), convert)
	return nil
}

func (d *dictionary) set(values Values, convert Converter) {
	longest := max(values.Width, 1)
	for _, span := range values.Spans {
		longest = max(longest, int(span.Len))
	}
	d.converted.Reset(values.Len())
	d.values, d.most = values, max(8*vector.MaxBytes/longest, 1)
	d.misfits = values.Len() > 0 && convert(d.converted, values) != nil
}

// lookUp sets the rows of dst to the values of some codes.
func (d *dictionary) lookUp(dst *vector.Vector, codes []int32, convert Converter) error {
	if d.misfits {
		return d.convertEach(dst, codes, convert)
	}
	var ok bool
	switch _, width := vector.LayoutOf(dst.Type); width {
	case 1:
		ok = gather[uint8](dst, d.converted, codes)
	case 2:
		ok = gather[uint16](dst, d.converted, codes)
	case 4:
		ok = gather[uint32](dst, d.converted, codes)
	case 8:
		ok = gather[uint64](dst, d.converted, codes)
	default:
		ok = gather[[2]uint64](dst, d.converted, codes)
	}
	if !ok {
		return errCode()
	}
	if dst.Layout() == vector.Text {
		dst.ShareBytes(d.converted.Bytes)
		dst.ASCII = d.converted.ASCII
	}
	return nil
}

func errCode() error { return Corrupt("a code is not in the column's dictionary") }

func gather[T any](dst, dictionary *vector.Vector, codes []int32) bool {
	to, from := vector.Values[T](dst)[:len(codes)], vector.Values[T](dictionary)
	for ; len(codes) >= 4 && len(to) >= 4; codes, to = codes[4:], to[4:] {
		a, b, c, d, n := uint(uint32(codes[0])), uint(uint32(codes[1])), uint(uint32(codes[2])), uint(uint32(codes[3])), uint(len(from))
		if a >= n || b >= n || c >= n || d >= n {
			return false
		}
		to[0], to[1], to[2], to[3] = from[a], from[b], from[c], from[d]
	}
	for i, code := range codes {
		if uint(uint32(code)) >= uint(len(from)) {
			return false
		}
		to[i] = from[uint32(code)]
	}
	return true
}

func (d *dictionary) convertEach(dst *vector.Vector, codes []int32, convert Converter) error {
	picked := Values{Width: d.values.Width}
	for _, code := range codes {
		if code < 0 || int(code) >= d.values.Len() {
			return errCode()
		}
		value := d.values.At(int(code))
		picked.Spans = append(picked.Spans, vector.Span{Offset: uint32(len(picked.Bytes)), Len: uint32(len(value))})
		picked.Bytes = append(picked.Bytes, value...)
	}
	return convert(dst, picked)
}
