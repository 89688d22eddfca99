package parquet

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"hash/crc32"
	"math/bits"
	"slices"

	"github.com/parquet-go/parquet-go/encoding/rle"
	"github.com/parquet-go/parquet-go/encoding/thrift"
	pq "github.com/parquet-go/parquet-go/format"

	"github.com/usql/usql/lang/types"
	"github.com/usql/usql/runtime/format/packing"
	"github.com/usql/usql/runtime/format/parquetfile"
	"github.com/usql/usql/runtime/vector"
)

// chunk is an encoded leaf of a row group.
type chunk struct {
	form  form
	pages []blob
	// meta has offsets that count from the first page.
	meta pq.ColumnMetaData
}

// encoder has the buffers with which one thread prepares a block or encodes a chunk.
type encoder struct {
	leaf  *leaf
	chunk *chunk
	spool *spool

	page       segment // the rows of the next page
	dictionary *dictionary
	coding     bool // pages still have codes
	coded      bool // some page has
	bounds     bounds
	nulls      int64

	packer              packing.Packer
	rows, codes         []int32
	values, body, bytes []byte
	loaded              segment
}

func (o *outputter) newEncoder() *encoder {
	if e, ok := o.encoders.Get().(*encoder); ok {
		return e
	}
	return &encoder{}
}

// source passes a chunk's segments to add, in order.
type source func(add func(segment) error) error

// encode makes a chunk, whose pages it puts in a spool.
func (e *encoder) encode(ctx context.Context, l *leaf, f form, segments source, to *spool) (*chunk, error) {
	if e.dictionary == nil {
		e.dictionary = new(dictionary)
	}
	e.dictionary.reset()
	e.page.reset()
	e.leaf, e.spool, e.coding, e.coded, e.bounds, e.nulls = l, to, f.kind != types.KindBool, false, bounds{}, 0
	e.chunk = &chunk{form: f, meta: pq.ColumnMetaData{Type: f.element().Type.V, Codec: l.codec, Encoding: []pq.Encoding{pq.Plain, pq.RLE}}}
	err := segments(func(s segment) error { return e.add(ctx, s) })
	if err == nil && e.page.rows > 0 {
		err = e.endPage()
	}
	if err == nil && e.coded {
		err = e.addDictionaryPage()
	}
	e.chunk.meta.Statistics = e.bounds.statistics(e.nulls)
	return e.chunk, err
}

func (e *encoder) add(ctx context.Context, s segment) error {
	page := limit{rows: 16 << 10, bytes: 1 << 20}
	for s.rows > 0 {
		rows, full := page.room(limit{int64(e.page.rows), e.page.size()}, s.rows, func(rows int) int64 {
			head, _ := e.leaf.cut(s, rows)
			return head.size()
		})
		head, tail := e.leaf.cut(s, rows)
		if e.page.append(head); full {
			if err := e.endPage(); err != nil {
				return err
			}
		}
		s = tail
	}
	return ctx.Err()
}

func (e *encoder) endPage() (err error) {
	l, values, entries := e.leaf, e.page.values, e.page.entries()
	if entries > parquetfile.MaxRowValues {
		return errLargeRow(l)
	}
	if !l.settled() {
		e.values, _ = e.chunk.form.convert(e.values[:0], values) // the form was chosen to fit
		values = e.values
	}
	present := l.present(&e.page, entries)
	header := pq.DataPageHeader{
		NumValues: int32(entries), DefinitionLevelEncoding: pq.RLE, RepetitionLevelEncoding: pq.RLE,
		Statistics: pq.Statistics{NullCount: int64(entries - present)},
	}
	e.body = e.body[:0]
	if err := errors.Join(e.addLevels(e.page.repetitions, l.maxRepetition()), e.addLevels(e.page.definitions, l.maxDefinition())); err != nil {
		return err
	}
	if header.Encoding, err = e.addValues(values, present); err != nil {
		return err
	}
	e.chunk.meta.NumValues += int64(entries)
	e.nulls += int64(entries - present)
	e.page.reset()
	return e.addPage(&pq.PageHeader{Type: pq.DataPage, DataPageHeader: thrift.New(header)}, e.body)
}

func (e *encoder) addLevels(levels []byte, highest uint8) (err error) {
	if highest > 0 {
		e.bytes, err = (&rle.Encoding{BitWidth: bits.Len8(highest)}).EncodeLevels(e.bytes, levels)
		e.body = append(binary.LittleEndian.AppendUint32(e.body, uint32(len(e.bytes))), e.bytes...)
	}
	return err
}

func (e *encoder) addValues(values []byte, n int) (_ pq.Encoding, err error) {
	f := e.chunk.form
	e.codes = slices.Grow(e.codes[:0], n)[:n]
	mostNew := n/4 + 1
	if e.leaf.exact && n >= vector.MaxRows {
		mostNew = n*2/3 + 1 // a table is read more often than it is written
	}
	if e.coding = e.coding && e.dictionary.encode(e.codes, values, f.width(), mostNew); e.coding {
		width := max(bits.Len(uint(max(len(e.dictionary.keys), 1)-1)), 1)
		e.bytes, err = (&rle.Encoding{BitWidth: width}).EncodeInt32(e.bytes, e.codes)
		e.body, e.coded = append(append(e.body, byte(width)), e.bytes...), true
		return pq.RLEDictionary, err
	}
	if e.bounds.add(f, values); f.kind != types.KindBool {
		e.body = append(e.body, values...)
		return pq.Plain, nil
	}
	for eight := range slices.Chunk(values, 8) {
		var packed byte
		for i, bit := range eight {
			packed |= bit << i
		}
		e.body = append(e.body, packed)
	}
	return pq.Plain, nil
}

// addDictionaryPage puts the dictionary before the pages that use it.
func (e *encoder) addDictionaryPage() error {
	c, d := e.chunk, e.dictionary
	e.bounds.add(c.form, d.values)
	header := pq.DictionaryPageHeader{NumValues: int32(len(d.keys)), Encoding: pq.Plain}
	if err := e.addPage(&pq.PageHeader{Type: pq.DictionaryPage, DictionaryPageHeader: thrift.New(header)}, d.values); err != nil {
		return err
	}
	last := len(c.pages) - 1
	c.pages = append([]blob{c.pages[last]}, c.pages[:last]...)
	c.meta.DataPageOffset, c.meta.Encoding = int64(c.pages[0].size), append(c.meta.Encoding, pq.RLEDictionary)
	return nil
}

func (e *encoder) addPage(header *pq.PageHeader, body []byte) error {
	if len(body) > parquetfile.MaxPageBytes {
		return errLargeRow(e.leaf)
	}
	packed, err := e.packer.Pack(parquetfile.Codec(e.leaf.codec), body)
	if err != nil {
		return err
	}
	header.UncompressedPageSize, header.CompressedPageSize, header.CRC = int32(len(body)), int32(len(packed)), int32(crc32.ChecksumIEEE(packed))
	head, err := parquetfile.Marshal(header)
	if err != nil {
		return err
	}
	page, err := e.spool.keep(bytes.Join([][]byte{head, packed}, nil))
	e.chunk.pages = append(e.chunk.pages, page)
	e.chunk.meta.TotalUncompressedSize += int64(len(head) + len(body))
	e.chunk.meta.TotalCompressedSize += int64(page.size)
	return err
}

// errLargeRow refuses to write what could not be read.
func errLargeRow(l *leaf) error {
	return errorf("column %s has a row with more than %d elements or %d MiB", l.name, parquetfile.MaxRowValues, parquetfile.MaxPageBytes>>20).
		WithFix("split it over several rows")
}
