// Package parquetfile has what the Parquet extractor and outputter share: the
// footer and its schema, the codecs, and the reading of one column chunk.
//
// It uses parquet-go's metadata structures and encodings, but walks the pages
// itself: the library allocates whatever a file claims, so each size is checked first.
package parquetfile

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"

	"github.com/parquet-go/parquet-go/encoding/thrift"
)

// Magic starts and ends a file.
const Magic = "PAR1"

// The limits on what a file may claim.
const (
	maxFooterBytes = 256 << 20
	maxListLength  = 1 << 20
	maxDepth       = 64
	// MaxPageBytes bounds a page once it is unpacked, and so a value.
	MaxPageBytes = 512 << 20
	// MaxRowValues bounds the elements of one row's array or map.
	MaxRowValues = 16 << 20
)

// Problem is a fault in a file, where any other error is a failure to read it.
type Problem struct {
	Message, Fix string
}

func (p *Problem) Error() string { return p.Message }

// Corrupt returns the Problem of a damaged file.
func Corrupt(format string, args ...any) error {
	return &Problem{"the Parquet file is corrupt: " + fmt.Sprintf(format, args...), "copy or make the file again"}
}

// Contain turns a panic of the library on bad bytes into a Problem. Defer it.
func Contain(err *error) {
	if value := recover(); value != nil {
		*err = Corrupt("%v", value)
	}
}

// ReadFooter returns the metadata of a file.
func ReadFooter(file io.ReaderAt, size int64) (_ *Footer, err error) {
	defer Contain(&err)
	length, err := footerLength(file, size)
	if err != nil {
		return nil, err
	}
	bytes, footer := make([]byte, length), new(Footer)
	if err := readAt(file, bytes, size-8-length); err != nil {
		return nil, err
	}
	if _, err := unmarshal(bytes, footer); err != nil {
		return nil, Corrupt("its footer cannot be read (%v)", err)
	}
	return footer, nil
}

func footerLength(file io.ReaderAt, size int64) (int64, error) {
	var head, tail [8]byte
	if err := readAt(file, head[:min(size, 4)], 0); err != nil {
		return 0, err
	}
	if size >= 12 {
		if err := readAt(file, tail[:], size-8); err != nil {
			return 0, err
		}
	}
	length := int64(binary.LittleEndian.Uint32(tail[:]))
	switch {
	case string(tail[4:]) == "PARE":
		return 0, errEncrypted
	case size == 0:
		return 0, &Problem{"the file is empty, and even a Parquet file with no rows has a footer", "copy or make the file again"}
	case string(head[:4]) != Magic:
		return 0, &Problem{"the file is not Parquet: it does not start with " + Magic, "use the extractor for its format"}
	case string(tail[4:]) != Magic:
		return 0, &Problem{"the Parquet file is truncated: it has no footer", "copy or make the file again"}
	case length > min(size-12, maxFooterBytes):
		return 0, Corrupt("its footer claims %d bytes", length)
	}
	return length, nil
}

var errEncrypted = &Problem{"the Parquet file is encrypted", "write it again without encryption"}

func readAt(file io.ReaderAt, dst []byte, offset int64) error {
	n, err := file.ReadAt(dst, offset)
	switch {
	case n == len(dst):
		return nil
	case errors.Is(err, io.EOF):
		return Corrupt("it ends at byte %d", offset+int64(n))
	}
	return err
}

// Marshal returns the bytes of a footer or a page header.
func Marshal(structure any) ([]byte, error) {
	return thrift.Marshal(new(thrift.CompactProtocol), structure)
}

// unmarshal decodes the structure at the start of bytes, and returns its length.
// The error is io.ErrUnexpectedEOF if more bytes might complete it.
func unmarshal(bytes []byte, structure any) (int, error) {
	w := walker{rest: bytes}
	if w.value(thriftStruct, 0); w.err != nil {
		return 0, w.err
	}
	length := len(bytes) - len(w.rest)
	return length, thrift.NewDecoder(new(thrift.CompactProtocol).NewReaderFromBytes(bytes[:length])).Decode(structure)
}
