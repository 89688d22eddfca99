package catalog

import (
	"context"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"io/fs"
	"strings"

	"github.com/usql/usql/runtime/storage"
)

// tailBytes at the end of a data file have a checksum in the catalog. Parquet
// has one for each page but none for its footer, which tells what pages mean.
const tailBytes = 256 << 10

// OpenFile opens a file that Files has given. Many threads can call it at once.
func (s *Snapshot) OpenFile(ctx context.Context, path string) (storage.File, error) {
	file, err := s.state.Open(ctx, path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, damaged(path, "is missing")
	}
	if err != nil {
		return nil, err
	}
	if err := s.listed[path].verify(file); err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return file, nil
}

func (f dataFile) verify(file storage.File) error {
	if size := file.Info().Size; size != f.Bytes {
		return damaged(folder+f.Path, fmt.Sprintf("has %d bytes in place of %d", size, f.Bytes))
	}
	tail, err := readTail(file, folder+f.Path, tailBytes)
	if err == nil && crc32.ChecksumIEEE(tail) != f.TailCRC32 {
		return damaged(folder+f.Path, "does not match its checksum")
	}
	return err
}

// readTail reads the last bytes of a file, or all if it has no more.
func readTail(file storage.File, path string, most int64) ([]byte, error) {
	size := file.Info().Size
	tail := make([]byte, min(size, most))
	if n, err := file.ReadAt(tail, size-int64(len(tail))); n < len(tail) {
		return nil, fmt.Errorf("cannot read %s: %w", path, err)
	}
	return tail, nil
}

// Create starts one of the files of the table's output. Many threads can call it at once.
func (w *Write) Create(ctx context.Context, transaction *storage.Transaction, path string) (io.WriteCloser, error) {
	to, err := transaction.CreateState(ctx, path)
	if err != nil {
		return nil, err
	}
	return w.Track(path, to), nil
}

// Track is Create for a file that the caller has started.
func (w *Write) Track(path string, to io.WriteCloser) io.WriteCloser {
	file := &newFile{dataFile: dataFile{Path: strings.TrimPrefix(path, folder)}, to: to}
	w.mutex.Lock()
	defer w.mutex.Unlock()
	w.files[path] = file
	return file
}

// newFile is a data file that a run writes.
type newFile struct {
	dataFile
	partition id
	to        io.WriteCloser
	tail      []byte
}

func lastBytes(p []byte) []byte { return p[max(0, len(p)-tailBytes):] }

func (f *newFile) Write(p []byte) (int, error) {
	if len(f.tail) > 2*tailBytes {
		f.tail = append(f.tail[:0], lastBytes(f.tail)...)
	}
	f.tail, f.Bytes = append(f.tail, lastBytes(p)...), f.Bytes+int64(len(p))
	return f.to.Write(p)
}

func (f *newFile) Close() error {
	f.TailCRC32, f.tail = crc32.ChecksumIEEE(lastBytes(f.tail)), nil
	return f.to.Close()
}
