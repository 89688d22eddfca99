package parquetfile

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"slices"
	"sync"

	"github.com/andybalholm/brotli"
	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/s2"
	"github.com/klauspost/compress/zstd"
	pq "github.com/parquet-go/parquet-go/format"
	"github.com/pierrec/lz4/v4"
)

// Packer compresses pages for one thread.
type Packer struct {
	gzip   *gzip.Writer
	brotli *brotli.Writer
	zstd   *zstd.Encoder
	buffer bytes.Buffer
	bytes  []byte
}

// Pack returns a page compressed, in bytes that are valid until the next call.
func (p *Packer) Pack(codec pq.CompressionCodec, page []byte) (_ []byte, err error) {
	switch codec {
	case pq.Snappy:
		p.bytes = s2.EncodeSnappy(p.bytes[:cap(p.bytes)], page)
		return p.bytes, nil
	case pq.Zstd:
		if p.zstd == nil {
			if p.zstd, err = zstd.NewWriter(nil, zstd.WithEncoderConcurrency(1), zstd.WithEncoderCRC(false), zstd.WithZeroFrames(true)); err != nil {
				return nil, err
			}
		}
		p.bytes = p.zstd.EncodeAll(page, p.bytes[:0])
		return p.bytes, nil
	case pq.Gzip:
		if p.gzip == nil {
			p.gzip = gzip.NewWriter(nil)
		}
		return p.stream(p.gzip, page)
	case pq.Brotli:
		if p.brotli == nil {
			p.brotli = brotli.NewWriter(nil)
		}
		return p.stream(p.brotli, page)
	}
	return page, nil
}

type streamPacker interface {
	io.WriteCloser
	Reset(io.Writer)
}

func (p *Packer) stream(packer streamPacker, page []byte) ([]byte, error) {
	p.buffer.Reset()
	packer.Reset(&p.buffer)
	_, err := packer.Write(page)
	err = errors.Join(err, packer.Close())
	return p.buffer.Bytes(), err
}

// padding follows every buffer of encoded numbers, since bitpack reads ahead.
const padding = 64

// resize returns size undefined bytes, in buffer if they fit.
func resize(buffer []byte, size int) []byte { return slices.Grow(buffer[:0], size+padding)[:size] }

// unpack returns the size bytes that src holds, using buffer.
func unpack(codec pq.CompressionCodec, buffer, src []byte, size int) ([]byte, error) {
	var into func(dst, src []byte) (int, error)
	ratio := MaxPageBytes // the best that the codec can do
	switch codec {
	case pq.Snappy:
		into, ratio = unpackSnappy, 32
	case pq.Gzip:
		into, ratio = unpackGzip, 1040
	case pq.Lz4Raw:
		into, ratio = unpackLZ4, 256
	case pq.Lz4:
		into, ratio = unpackHadoopLZ4, 256
	case pq.Zstd:
		into = unpackZstd
	case pq.Brotli:
		into = func(dst, src []byte) (int, error) { return io.ReadFull(brotli.NewReader(bytes.NewReader(src)), dst) }
	default:
		return nil, &Problem{fmt.Sprintf("the codec %v cannot be read", codec), "write the file with Snappy, Zstandard, gzip, Brotli or LZ4"}
	}
	if size/ratio > len(src) {
		return nil, Corrupt("a page of %d bytes claims to hold %d", len(src), size)
	}
	if buffer = resize(buffer, size); size == 0 {
		return buffer, nil
	}
	n, err := into(buffer, src)
	if err == nil && n != size {
		err = fmt.Errorf("it has %d bytes, not %d", n, size)
	}
	if err != nil {
		return nil, Corrupt("a page cannot be unpacked (%v)", err)
	}
	return buffer, nil
}

func unpackSnappy(dst, src []byte) (int, error) {
	n, err := s2.DecodedLen(src)
	if err == nil && n == len(dst) {
		_, err = s2.Decode(dst, src)
	}
	return n, err
}

var (
	gzipReaders = sync.Pool{New: func() any { return new(gzip.Reader) }}
	zstdReader  = sync.OnceValues(func() (*zstd.Decoder, error) {
		return zstd.NewReader(nil, zstd.WithDecoderConcurrency(0), zstd.WithDecodeAllCapLimit(true), zstd.WithDecoderMaxMemory(2*MaxPageBytes))
	})
)

func unpackGzip(dst, src []byte) (int, error) {
	reader := gzipReaders.Get().(*gzip.Reader)
	defer gzipReaders.Put(reader)
	if err := reader.Reset(bytes.NewReader(src)); err != nil {
		return 0, err
	}
	n, err := io.ReadFull(reader, dst[:len(dst)+1]) // to the end, where the checksum is
	if errors.Is(err, io.ErrUnexpectedEOF) {
		err = nil
	}
	return n, err
}

func unpackZstd(dst, src []byte) (int, error) {
	reader, err := zstdReader()
	if err != nil {
		return 0, err
	}
	unpacked, err := reader.DecodeAll(src, dst[:0])
	return copy(dst, unpacked) + max(len(unpacked)-len(dst), 0), err
}

func unpackLZ4(dst, src []byte) (int, error) { return lz4.UncompressBlock(src, dst) }

// unpackHadoopLZ4 reads blocks that each follow their two sizes. Early C++ writers gave a bare block this codec's name.
func unpackHadoopLZ4(dst, src []byte) (int, error) {
	done, rest := 0, src
	for len(rest) >= 8 {
		size, packed := int(binary.BigEndian.Uint32(rest)), int(binary.BigEndian.Uint32(rest[4:]))
		if packed > len(rest)-8 {
			break
		}
		if n, err := unpackLZ4(dst[done:], rest[8:8+packed]); err != nil || n != size {
			break
		}
		done, rest = done+size, rest[8+packed:]
	}
	if len(rest) > 0 {
		return unpackLZ4(dst, src)
	}
	return done, nil
}
