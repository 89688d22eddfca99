// Package packing compresses and unpacks the blocks within a file, such as
// Parquet's pages. It reuses the libraries' state, and distrusts stated sizes.
package packing

import (
	"bytes"
	"errors"
	"io"

	"github.com/andybalholm/brotli"
	"github.com/klauspost/compress/flate"
	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/s2"
	"github.com/klauspost/compress/zstd"
)

// Codec is a compressed format.
type Codec uint8

// The codecs. Those from LZ4 on can only be unpacked.
const (
	None Codec = iota
	Snappy
	Deflate
	Gzip
	Zstd
	Brotli
	LZ4
	HadoopLZ4
	Bzip2
)

// Packer compresses blocks for one thread.
type Packer struct {
	zstd    *zstd.Encoder
	streams [Brotli + 1]streamPacker
	buffer  bytes.Buffer
	bytes   []byte
}

type streamPacker interface {
	io.WriteCloser
	Reset(io.Writer)
}

// Pack returns a block compressed, in bytes that are valid until the next call.
func (p *Packer) Pack(codec Codec, block []byte) (_ []byte, err error) {
	switch codec {
	case None:
		return block, nil
	case Snappy:
		p.bytes = s2.EncodeSnappy(p.bytes[:cap(p.bytes)], block)
		return p.bytes, nil
	case Zstd:
		if p.zstd == nil {
			p.zstd, err = zstd.NewWriter(nil, zstd.WithEncoderConcurrency(1), zstd.WithEncoderLevel(zstd.SpeedFastest), zstd.WithZeroFrames(true))
		}
		if err == nil {
			p.bytes = p.zstd.EncodeAll(block, p.bytes[:0])
		}
		return p.bytes, err
	}
	if p.streams[codec] == nil {
		if p.streams[codec], err = newStreamPacker(codec); err != nil {
			return nil, err
		}
	}
	packer := p.streams[codec]
	p.buffer.Reset()
	packer.Reset(&p.buffer)
	_, err = packer.Write(block)
	err = errors.Join(err, packer.Close())
	return p.buffer.Bytes(), err
}

func newStreamPacker(codec Codec) (streamPacker, error) {
	switch codec {
	case Deflate:
		return flate.NewWriter(nil, flate.BestSpeed)
	case Gzip:
		return gzip.NewWriter(nil), nil
	}
	return brotli.NewWriter(nil), nil
}
