package parquetfile

import (
	"cmp"
	"errors"
	"fmt"
	"hash/crc32"
	"io"

	pq "github.com/parquet-go/parquet-go/format"

	"github.com/usql/usql/runtime/format/packing"
)

// pages reads the pages of a column chunk, holding one at a time.
type pages struct {
	file     io.ReaderAt
	offset   int64 // of the current page
	read     int64 // the offset of the byte after window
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
	p.file, p.size, p.codec, p.window, p.read = file, size, meta.Codec, nil, ChunkStart(chunk, size)
	if p.read < 0 || p.read > size || meta.TotalCompressedSize < 0 || meta.TotalCompressedSize > size-p.read {
		return Corrupt("a column claims %d bytes at byte %d", meta.TotalCompressedSize, p.read)
	}
	p.end = p.read + meta.TotalCompressedSize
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
func (p *pages) need(n, readAhead int) error {
	have := len(p.window)
	if have >= n {
		return nil
	}
	missing := int64(n - have)
	more := int(min(max(missing, min(missing+int64(readAhead), p.end-p.read)), p.size-p.read))
	p.buffer = packing.Resize(p.buffer, have+more)
	copy(p.buffer, p.window)
	p.window, p.read = p.buffer, p.read+int64(more)
	return readAt(p.file, p.window[have:], p.read-int64(more))
}

// next sets header to that of the next page, which body or pass must then take.
func (p *pages) next() error {
	if p.offset = p.read - int64(len(p.window)); p.offset >= p.end {
		return Corrupt("a column has fewer values than its row group has rows")
	}
	if err := p.readHeader(); err != nil {
		return err
	}
	stored, size := int64(p.header.CompressedPageSize), int64(p.header.UncompressedPageSize)
	if stored < 0 || size < 0 || stored > p.size-p.read+int64(len(p.window)) {
		return Corrupt("the page at byte %d has impossible sizes", p.offset)
	}
	if max(stored, size) > MaxPageBytes {
		return errLargePage()
	}
	return nil
}

// body returns the current page as it is stored.
func (p *pages) body() ([]byte, error) {
	const readAhead = 16 << 10
	stored := int(p.header.CompressedPageSize)
	if err := p.need(stored, readAhead); err != nil {
		return nil, err
	}
	page := p.window[:stored]
	if p.window = p.window[stored:]; p.header.CRC != 0 && uint32(p.header.CRC) != crc32.ChecksumIEEE(page) {
		return nil, Corrupt("the page at byte %d fails its checksum", p.offset)
	}
	return page, nil
}

// pass leaves the current page unread.
func (p *pages) pass() {
	p.seek(p.read - int64(len(p.window)) + int64(p.header.CompressedPageSize))
}

func (p *pages) seek(offset int64) {
	if ahead := p.read - offset; ahead >= 0 && ahead <= int64(len(p.window)) {
		p.window = p.window[int64(len(p.window))-ahead:]
	} else {
		p.window, p.read = nil, offset
	}
}

func errLargePage() error {
	return &Problem{fmt.Sprintf("a page needs more than %d MiB", MaxPageBytes>>20), "write the file again with smaller pages"}
}

func (p *pages) readHeader() error {
	const readAhead = 4 << 10
	const longest = 16 << 20 // statistics can make a header long
	for want := 128; ; want *= 8 {
		if err := p.need(want, readAhead); err != nil {
			return err
		}
		p.header = pq.PageHeader{}
		n, err := unmarshal(p.window, &p.header)
		if err == nil {
			p.window = p.window[n:]
			return nil
		}
		if !errors.Is(err, io.ErrUnexpectedEOF) || len(p.window) < want || want > longest {
			return Corrupt("the page header at byte %d cannot be read (%v)", p.offset, err)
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
