package parquetfile

import (
	"fmt"

	pq "github.com/parquet-go/parquet-go/format"

	"github.com/usql/usql/runtime/format/packing"
)

var codecs = [...]packing.Codec{
	pq.Snappy: packing.Snappy, pq.Gzip: packing.Gzip, pq.Brotli: packing.Brotli, pq.Lz4: packing.HadoopLZ4, pq.Zstd: packing.Zstd, pq.Lz4Raw: packing.LZ4,
}

// Codec returns the way that pages are packed, which is None if they are not, or if it is unknown.
func Codec(codec pq.CompressionCodec) packing.Codec {
	if codec < 0 || int(codec) >= len(codecs) {
		return packing.None
	}
	return codecs[codec]
}

// unpack returns the size bytes that src holds, using buffer.
func unpack(codec pq.CompressionCodec, buffer, src []byte, size int) ([]byte, error) {
	if Codec(codec) == packing.None {
		return nil, &Problem{fmt.Sprintf("the codec %v cannot be read", codec), "write the file with Snappy, Zstandard, gzip, Brotli or LZ4"}
	}
	if size == 0 {
		return packing.Resize(buffer, 0), nil
	}
	page, err := packing.Unpack(Codec(codec), buffer, src, size)
	if err == nil && len(page) != size {
		err = fmt.Errorf("it has %d bytes, not %d", len(page), size)
	}
	if err != nil {
		return nil, Corrupt("a page cannot be unpacked (%v)", err)
	}
	return page, nil
}
