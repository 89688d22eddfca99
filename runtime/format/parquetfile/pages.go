package parquetfile

import (
	"cmp"
	"errors"
	"fmt"
	"hash/crc32"
	"io"

	pq "github.com/parquet-go/parquet-go/format"
)

// pages reads the pages of a column chunk, holding one at a time.
type pages struct {
	file     io.ReaderAt
	next     int64 // the offset of the byte after window
	end      int64 // of the chunk
	size     int64 // of the file
	codec    pq.CompressionCodec
	window   []byte // read, and not yet used
	buffer   []byte
	unpacked []byte
	header   pq.PageHeader
}

func (p *pages) start(file io.ReaderAt, size int64, chunk *Chunk) error {
	meta := &chunk.MetaData
	switch {
	case chunk.CryptoMetadata.Value != nil:
		return errEncrypted
	case chunk.FilePath != "":
		return &Problem{"the file only describes rows that are in other files", "read those files instead"}
	}
	p.file, p.size, p.codec, p.window, p.next = file, size, meta.Codec, nil, ChunkStart(chunk, size)
	if p.next < 0 || p.next > size || meta.TotalCompressedSize < 0 || meta.TotalCompressedSize > size-p.next {
		return Corrupt("a column claims %d bytes at byte %d", meta.TotalCompressedSize, p.next)
	}
	p.end = p.next + meta.TotalCompressedSize
	return nil
}

// ChunkStart returns the offset of a chunk's first page, in a file of some size.
func ChunkStart(chunk *Chunk, size int64) int64 {
	meta := &chunk.MetaData
	if offset := meta.DictionaryPageOffset; offset > 0 && offset < cmp.Or(meta.DataPageOffset, size) {
		return offset
	}
	return meta.DataPageOffset
}

// need makes the window n bytes long, or as long as the file allows. It may
// pass the chunk's end, which old writers put a page header too early.
func (p *pages) need(n int) error {
	const readAhead = 16 << 10
	have := len(p.window)
	if have >= n {
		return nil
	}
	missing := int64(n - have)
	more := int(min(max(missing, min(missing+readAhead, p.end-p.next)), p.size-p.next))
	p.buffer = resize(p.buffer, have+more)
	copy(p.buffer, p.window)
	p.window, p.next = p.buffer, p.next+int64(more)
	return readAt(p.file, p.window[have:], p.next-int64(more))
}

// read sets header, and returns the next page as it is stored.
func (p *pages) read() ([]byte, error) {
	offset := p.next - int64(len(p.window))
	if offset >= p.end {
		return nil, Corrupt("a column has fewer values than its row group has rows")
	}
	if err := p.readHeader(offset); err != nil {
		return nil, err
	}
	stored, size := int(p.header.CompressedPageSize), int(p.header.UncompressedPageSize)
	if stored < 0 || size < 0 || int64(stored) > p.size-offset {
		return nil, Corrupt("the page at byte %d has impossible sizes", offset)
	}
	if max(stored, size) > MaxPageBytes {
		return nil, errLargePage()
	}
	if err := p.need(stored); err != nil {
		return nil, err
	}
	if len(p.window) < stored {
		return nil, Corrupt("the page at byte %d passes the end of the file", offset)
	}
	page := p.window[:stored]
	if p.window = p.window[stored:]; p.header.CRC != 0 && uint32(p.header.CRC) != crc32.ChecksumIEEE(page) {
		return nil, Corrupt("the page at byte %d fails its checksum", offset)
	}
	return page, nil
}

func errLargePage() error {
	return &Problem{fmt.Sprintf("a page needs more than %d MiB", MaxPageBytes>>20), "write the file again with smaller pages"}
}

func (p *pages) readHeader(offset int64) error {
	const longest = 16 << 20 // statistics can make a header long
	for want := 128; ; want *= 8 {
		if err := p.need(want); err != nil {
			return err
		}
		p.header = pq.PageHeader{}
		n, err := unmarshal(p.window, &p.header)
		if err == nil {
			p.window = p.window[n:]
			return nil
		}
		if !errors.Is(err, io.ErrUnexpectedEOF) || len(p.window) < want || want > longest {
			return Corrupt("the page header at byte %d cannot be read (%v)", offset, err)
		}
	}
}

// unpack returns the size bytes in a part of a page.
func (p *pages) unpack(stored []byte, size int) (_ []byte, err error) {
	if p.codec == pq.Uncompressed {
		return stored, nil
	}
	if size < 0 {
		return nil, errShortPage
	}
	p.unpacked, err = unpack(p.codec, p.unpacked, stored, size)
	return p.unpacked, err
}
