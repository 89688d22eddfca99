package avro

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"

	"github.com/usql/usql/lang/diag"
	"github.com/usql/usql/runtime/format"
	"github.com/usql/usql/runtime/format/packing"
)

// Magic starts every container file.
const Magic = "Obj\x01"

// The limits, in bytes.
const (
	headerLimit = 16 << 20
	blockLimit  = 256 << 20 // packed or not
)

// container reads the framing of a file: its header, and then its blocks.
type container struct {
	in      *format.Input
	source  *bufio.Reader
	offset  int64
	failure error // of the source, as against the file's content
	record  *shape
	codec   packing.Codec
	marker  [16]byte
}

func openContainer(in *format.Input) (*container, error) {
	c := &container{in: in, source: bufio.NewReaderSize(in.Stream, 64<<10)}
	at := diag.Place{File: in.Path}
	var magic [len(Magic)]byte
	if _, err := io.ReadFull(c, magic[:]); c.failure != nil {
		return nil, c.failure
	} else if err != nil || string(magic[:]) != Magic {
		return nil, diag.DataErrorf(at, "this is not an Avro container file").WithFix("usql preview shows what it is, and how to read it")
	}
	metadata, err := c.readMetadata()
	if err == nil {
		_, err = io.ReadFull(c, c.marker[:])
	}
	if err != nil {
		return nil, c.blame("the header", err)
	}
	if c.record, err = parseSchema(metadata["avro.schema"]); err != nil {
		return nil, diag.DataErrorf(at, "the schema in the header cannot be read: %v", err).WithFix("write the file again, with a record for each row")
	}
	switch name := metadata["avro.codec"]; name {
	case "", "null":
	case "deflate":
		c.codec = packing.Deflate
	case "snappy":
		c.codec = packing.Snappy
	case "zstandard":
		c.codec = packing.Zstd
	case "bzip2":
		c.codec = packing.Bzip2
	default:
		return nil, diag.DataErrorf(at, "the Avro codec %s is not supported", diag.Quote(name)).
			WithFix("write the file with deflate, snappy, zstandard or bzip2")
	}
	return c, nil
}

// unpack returns the records of a block. If it is packed, they are in *buffer.
func (c *container) unpack(buffer *[]byte, block []byte) (_ []byte, err error) {
	var checksum []byte
	switch end := len(block) - crc32.Size; {
	case c.codec == packing.None:
		return block, nil
	case c.codec == packing.Snappy && end >= 0:
		block, checksum = block[:end], block[end:]
	}
	*buffer, err = packing.Unpack(c.codec, *buffer, block, blockLimit)
	if err == nil && c.codec == packing.Snappy && !bytes.Equal(checksum, binary.BigEndian.AppendUint32(nil, crc32.ChecksumIEEE(*buffer))) {
		err = errors.New("it fails its checksum")
	}
	return *buffer, err
}

func (c *container) Read(b []byte) (int, error) {
	n, err := c.source.Read(b)
	if c.offset += int64(n); err != nil && err != io.EOF {
		c.failure = err
	}
	return n, err
}

func (c *container) ReadByte() (byte, error) {
	var b [1]byte
	_, err := io.ReadFull(c, b[:])
	return b[0], err
}

// readSized appends bytes that follow their length. Memory grows with what
// arrives, not with what the length claims.
func (c *container) readSized(to *bytes.Buffer, limit int64) error {
	size, err := binary.ReadVarint(c)
	if err != nil {
		return err
	} else if size < 0 || size > limit {
		return fmt.Errorf("it claims %d bytes, and the limit is %d MiB", size, limit>>20)
	}
	_, err = io.CopyN(to, c, size)
	return err
}

func (c *container) readMetadata() (map[string]string, error) {
	metadata := map[string]string{}
	for {
		count, err := binary.ReadVarint(c)
		if count < 0 && err == nil { // the size of the entries follows
			count = -count
			_, err = binary.ReadVarint(c)
		}
		if count == 0 || err != nil {
			return metadata, err
		}
		for range count {
			var key, value bytes.Buffer
			if err := c.readSized(&key, headerLimit); err != nil {
				return nil, err
			} else if err := c.readSized(&value, headerLimit); err != nil {
				return nil, err
			} else if c.offset > headerLimit {
				return nil, fmt.Errorf("it is larger than the limit of %d MiB", headerLimit>>20)
			}
			metadata[key.String()] = value.String()
		}
	}
}

// block is some records, as the file stores them.
type block struct {
	offset, count int64
	from, to      int // in a buffer
}

func (b block) String() string { return fmt.Sprint("the block at byte ", b.offset) }

// readBlock appends the next block to a buffer, or returns io.EOF.
func (c *container) readBlock(to *bytes.Buffer) (b block, err error) {
	b.offset, b.from = c.offset, to.Len()
	if b.count, err = binary.ReadVarint(c); err == io.EOF {
		return b, err
	}
	if err == nil {
		err = c.readSized(to, blockLimit)
	}
	var marker [len(c.marker)]byte
	if b.to = to.Len(); err == nil {
		_, err = io.ReadFull(c, marker[:])
	}
	if err == nil && (marker != c.marker || b.count < 0) {
		err = errors.New("its count or its sync marker is wrong")
	}
	if err != nil {
		return b, c.blame(b.String(), err)
	}
	return b, nil
}

// blame explains a failure to read a piece of the file.
func (c *container) blame(piece string, err error) error {
	if c.failure != nil {
		return c.failure
	} else if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		err = errors.New("the file is cut off there")
	}
	return damaged(c.in.Path, piece, err)
}

func damaged(path, piece string, err error) error {
	return diag.DataErrorf(diag.Place{File: path}, "%s cannot be read: %v", piece, err).
		WithFix("the file is corrupt or truncated; copy or write it again")
}
