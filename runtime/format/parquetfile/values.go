package parquetfile

import (
	"encoding/binary"
	"fmt"
	"slices"

	"github.com/parquet-go/bitpack/unsafecast"
	"github.com/parquet-go/parquet-go/encoding/bytestreamsplit"
	"github.com/parquet-go/parquet-go/encoding/delta"
	pq "github.com/parquet-go/parquet-go/format"

	"github.com/usql/usql/runtime/vector"
)

// Values are values of a physical type, none of them null.
type Values struct {
	// Bytes has the values end to end if Width is not 0. Otherwise Spans finds them.
	Bytes []byte
	Width int
	Spans []vector.Span
}

// Len returns the number of values.
func (v Values) Len() int {
	if v.Width == 0 {
		return len(v.Spans)
	}
	return len(v.Bytes) / v.Width
}

// At returns one value's bytes.
func (v Values) At(i int) []byte {
	if v.Width == 0 {
		return v.Bytes[v.Spans[i].Offset:][:v.Spans[i].Len]
	}
	return v.Bytes[i*v.Width:][:v.Width]
}

// cut removes the first n values and returns them.
func (v *Values) cut(n int) Values {
	first := *v
	if v.Width == 0 {
		first.Spans, v.Spans = v.Spans[:n], v.Spans[n:]
	} else {
		first.Bytes, v.Bytes = v.Bytes[:n*v.Width], v.Bytes[n*v.Width:]
	}
	return first
}

// decoder undoes the encodings that need no dictionary. Its results are valid until its next call.
type decoder struct {
	bytes             []byte
	spans             []vector.Span
	lengths, prefixes []int32
	longs             []int64
}

// decode returns the values in a page, which are at most so many.
func (d *decoder) decode(leaf *Field, encoding pq.Encoding, page []byte, most int) (_ Values, err error) {
	physical, width := leaf.Type.V, leaf.Width()
	if encoding != pq.Plain && most > MaxPageBytes/8 {
		return Values{}, errLargePage()
	}
	switch source := (walker{rest: page}); {
	case len(page) == 0:
		return Values{Width: width}, nil
	case encoding == pq.Plain && width == 0:
		return d.plainArrays(page, most), nil
	case encoding == pq.Plain:
		return Values{Bytes: page, Width: width}, nil
	case encoding == pq.ByteStreamSplit && width > 0:
		d.bytes, err = new(bytestreamsplit.Encoding).DecodeFixedLenByteArray(d.bytes, page, width)
		return Values{Bytes: d.bytes, Width: width}, undecodable(err)
	case encoding == pq.DeltaBinaryPacked && physical == pq.Int32:
		d.lengths, err = d.deltaInts(d.lengths, &source, most)
		return Values{Bytes: unsafecast.Slice[byte](d.lengths), Width: width}, err
	case encoding == pq.DeltaBinaryPacked && physical == pq.Int64:
		err = d.deltaLongs(&source, most)
		return Values{Bytes: unsafecast.Slice[byte](d.longs), Width: width}, err
	case encoding == pq.DeltaLengthByteArray && physical == pq.ByteArray:
		return d.lengthArrays(&source, most)
	case encoding == pq.DeltaByteArray && physical >= pq.ByteArray:
		return d.prefixedArrays(&source, most, width)
	}
	return Values{}, errEncoding(encoding)
}

func errEncoding(encoding pq.Encoding) error {
	return &Problem{fmt.Sprintf("a page has the encoding %v, which cannot be read there", encoding), "write the file again with a recent tool"}
}

func undecodable(err error) error {
	if err == nil {
		return nil
	}
	return Corrupt("a page's values cannot be decoded (%v)", err)
}

func (d *decoder) plainArrays(page []byte, most int) Values {
	spans := slices.Grow(d.spans[:0], min(most, len(page)/4))
	for at := 0; at+4 <= len(page) && len(spans) < most; {
		length := binary.LittleEndian.Uint32(page[at:])
		if at += 4; int(length) > len(page)-at {
			break
		}
		spans = append(spans, vector.Span{Offset: uint32(at), Len: length})
		at += int(length)
	}
	d.spans = spans
	return Values{Bytes: page, Spans: spans}
}

func (d *decoder) deltaLongs(source *walker, most int) (err error) {
	encoded := source.deltas(most)
	if source.err != nil {
		return undecodable(source.err)
	}
	d.longs, err = new(delta.BinaryPackedEncoding).DecodeInt64(d.longs, encoded)
	return undecodable(err)
}

// deltaInts goes by way of longs, since DuckDB writes differences of 33 bits.
func (d *decoder) deltaInts(dst []int32, source *walker, most int) ([]int32, error) {
	if err := d.deltaLongs(source, most); err != nil {
		return nil, err
	}
	dst = slices.Grow(dst[:0], len(d.longs))[:len(d.longs)]
	for i, n := range d.longs {
		dst[i] = int32(n)
	}
	return dst, nil
}

func (d *decoder) lengthArrays(source *walker, most int) (_ Values, err error) {
	if d.lengths, err = d.deltaInts(d.lengths, source, most); err != nil {
		return Values{}, err
	}
	at := 0
	d.spans = d.spans[:0]
	for _, length := range d.lengths {
		d.spans = append(d.spans, vector.Span{Offset: uint32(at), Len: uint32(length)})
		if at += int(length); length < 0 || at > len(source.rest) {
			return Values{}, errShortPage
		}
	}
	return Values{Bytes: source.rest, Spans: d.spans}, nil
}

// prefixedArrays reads values that each start with a part of the one before.
func (d *decoder) prefixedArrays(source *walker, most, width int) (_ Values, err error) {
	if d.prefixes, err = d.deltaInts(d.prefixes, source, most); err != nil {
		return Values{}, err
	}
	suffixes, err := d.lengthArrays(source, len(d.prefixes))
	if err != nil {
		return Values{}, err
	}
	var last vector.Span
	d.bytes = d.bytes[:0]
	for i, suffix := range suffixes.Spans {
		shared, start := uint32(d.prefixes[i]), uint32(len(d.bytes))
		if shared > last.Len || width > 0 && int(shared+suffix.Len) != width {
			return Values{}, Corrupt("a value shares more bytes than the one before it has")
		}
		if start > MaxPageBytes {
			return Values{}, errLargePage()
		}
		d.bytes = append(append(d.bytes, d.bytes[last.Offset:][:shared]...), suffixes.At(i)...)
		last = vector.Span{Offset: start, Len: shared + suffix.Len}
		d.spans[i] = last
	}
	return Values{Bytes: d.bytes, Width: width, Spans: d.spans}, nil
}
