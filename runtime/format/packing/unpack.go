package packing

import (
	"bytes"
	"compress/bzip2"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"slices"
	"sync"

	"github.com/andybalholm/brotli"
	"github.com/klauspost/compress/flate"
	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/s2"
	"github.com/klauspost/compress/zstd"
	"github.com/pierrec/lz4/v4"
)

// Slack is the room that Unpack leaves after a block, for code that reads ahead.
const Slack = 64

// Resize returns size undefined bytes, in buffer if they fit, with Slack after them.
func Resize(buffer []byte, size int) []byte { return slices.Grow(buffer[:0], size+Slack)[:size] }

// The most bytes that each packed one can stand for.
const (
	snappyRatio = 32
	lz4Ratio    = 256
	zstdRatio   = 32 << 10
)

// Unpack returns what a block holds, in buffer if it fits, unless that is more
// than most bytes. It never allocates more than the block could really fill.
// The codec is not None.
func Unpack(codec Codec, buffer, block []byte, most int) (unpacked []byte, err error) {
	switch codec {
	case Snappy:
		unpacked, err = unpackSnappy(buffer, block, most)
	case Zstd:
		unpacked, err = unpackZstd(buffer, block, most)
	case LZ4, HadoopLZ4:
		unpacked, err = unpackLZ4(codec, Resize(buffer, min(most, lz4Ratio*len(block))), block)
	default:
		unpacked, err = unpackStream(codec, buffer, block, most)
	}
	if err == nil && len(unpacked) > most {
		err = errLarge(most)
	}
	return slices.Grow(unpacked, Slack), err
}

func errLarge(most int) error { return fmt.Errorf("it unpacks to more than %d bytes", most) }

func unpackSnappy(buffer, block []byte, most int) ([]byte, error) {
	switch size, err := s2.DecodedLen(block); {
	case err != nil || size > snappyRatio*len(block):
		return nil, s2.ErrCorrupt
	case size > most:
		return nil, errLarge(most)
	default:
		return s2.Decode(Resize(buffer, size), block)
	}
}

var zstdReader = sync.OnceValues(func() (*zstd.Decoder, error) {
	return zstd.NewReader(nil, zstd.WithDecoderConcurrency(0), zstd.WithDecodeAllCapLimit(true))
})

// unpackZstd starts again with more room if a block that states no size outgrows the buffer.
func unpackZstd(buffer, block []byte, most int) ([]byte, error) {
	reader, err := zstdReader()
	if err != nil {
		return nil, err
	}
	room := max(cap(buffer)-Slack, 8*len(block), 64<<10)
	if header := new(zstd.Header); header.Decode(block) == nil && header.HasFCS {
		room = int(min(header.FrameContentSize, uint64(most)))
	}
	most = min(most, zstdRatio*len(block))
	for ; ; room = 4*room + 1 {
		buffer = Resize(buffer, min(room, most))
		unpacked, err := reader.DecodeAll(block, buffer[:0])
		const step = 128 << 10 // within which of the buffer's end, the library may call a lack of room corruption
		cramped := errors.Is(err, zstd.ErrDecoderSizeExceeded) || err != nil && len(unpacked)+step > room
		if !cramped || room >= most {
			return unpacked, err
		}
	}
}

// unpackLZ4 reads Hadoop's framing, or a bare block, to which early C++ writers of Parquet gave that codec's name too.
func unpackLZ4(codec Codec, dst, src []byte) ([]byte, error) {
	if codec == HadoopLZ4 {
		if n, ok := unframeLZ4(dst, src); ok {
			return dst[:n], nil
		}
	}
	n, err := lz4.UncompressBlock(src, dst)
	return dst[:max(n, 0)], err
}

// unframeLZ4 reads frames, each of which is its unpacked size, and then as many
// blocks as make that up, each after its packed size. Hadoop cuts a long write into several.
func unframeLZ4(dst, src []byte) (done int, ok bool) {
	for end := 0; len(src) > 0 || done < end; {
		if len(src) < 4 {
			return 0, false
		}
		size := int(binary.BigEndian.Uint32(src))
		if src = src[4:]; done == end && size <= len(dst)-done {
			end += size
			continue
		}
		if done == end || size > len(src) {
			return 0, false
		}
		n, err := lz4.UncompressBlock(src[:size], dst[done:end])
		if err != nil {
			return 0, false
		}
		done, src = done+n, src[size:]
	}
	return done, true
}

var (
	gzipReaders  = sync.Pool{New: func() any { return new(gzip.Reader) }}
	flateReaders = sync.Pool{New: func() any { return flate.NewReader(nil) }}
)

func unpackStream(codec Codec, buffer, block []byte, most int) (_ []byte, err error) {
	var stream io.Reader
	switch source := bytes.NewReader(block); codec {
	case Gzip:
		reader := gzipReaders.Get().(*gzip.Reader)
		defer gzipReaders.Put(reader)
		stream, err = reader, reader.Reset(source)
	case Deflate:
		reader := flateReaders.Get().(io.Reader)
		defer flateReaders.Put(reader)
		stream, err = reader, reader.(flate.Resetter).Reset(source, nil)
	case Brotli:
		stream = brotli.NewReader(source)
	default:
		stream = bzip2.NewReader(source)
	}
	if err != nil {
		return nil, err
	}
	to := bytes.NewBuffer(buffer[:0])
	to.Grow(min(most, 4*len(block)) + bytes.MinRead)
	_, err = to.ReadFrom(io.LimitReader(stream, int64(most)+1))
	return to.Bytes(), err
}
