package stream

import (
	"cmp"
	"context"
	"hash/crc32"
	"io"
	"sync"
	"time"

	"github.com/usql/usql/runtime/storage"
)

const (
	// sampleBytes at each end of what was read tell an appended file from a replaced one.
	sampleBytes = 16 << 10
	// longHead is checked of a file that could be edited in place as it grows. Each batch that it grows in reads that again.
	longHead = 16 << 20
)

// pieces reads a file a little at a time. It keeps the two latest pieces,
// since a look at a file asks for each of its ends more than once.
type pieces struct {
	storage.File
	kept    [2]piece
	replace int
}

type piece struct {
	from, to int64
	bytes    [sampleBytes]byte
}

var idlePieces = sync.Pool{New: func() any { return new(pieces) }}

func openPieces(ctx context.Context, root *storage.Root, path string) (*pieces, error) {
	file, err := root.Open(ctx, path)
	if err != nil {
		return nil, err
	}
	return piecesOf(file), nil
}

func piecesOf(file storage.File) *pieces {
	p := idlePieces.Get().(*pieces)
	p.File, p.kept[0].to, p.kept[1].to = file, 0, 0
	return p
}

func (p *pieces) close() {
	_ = p.Close() // it was only read
	p.release()
}

// release leaves the file open.
func (p *pieces) release() {
	p.File = nil
	idlePieces.Put(p)
}

// read returns at most sampleBytes, which are valid until the next call.
func (p *pieces) read(from, to int64) ([]byte, error) {
	for i := range p.kept {
		if kept := &p.kept[i]; kept.from <= from && to <= kept.to {
			return kept.bytes[from-kept.from : to-kept.from], nil
		}
	}
	next := &p.kept[p.replace]
	next.from, next.to, p.replace = from, 0, 1-p.replace
	if n, err := p.ReadAt(next.bytes[:to-from], from); int64(n) < to-from {
		return nil, cmp.Or(err, io.EOF)
	}
	next.to = to
	return next.bytes[:to-from], nil
}

// each hands over the bytes between two offsets.
func (p *pieces) each(from, to int64, use func([]byte)) error {
	for ; from < to; from += sampleBytes {
		bytes, err := p.read(from, min(from+sampleBytes, to))
		if err != nil {
			return err
		}
		use(bytes)
	}
	return nil
}

// sample returns the checksum of the first and the last bytes before an entry's Offset.
func (p *pieces) sample(seen seenFile) (sum uint32, err error) {
	head, end := seen.head(), seen.Offset
	add := func(bytes []byte) { sum = crc32.Update(sum, crc32.IEEETable, bytes) }
	err = cmp.Or(p.each(0, min(end, head), add), p.each(max(head, end-sampleBytes), end, add))
	return sum, err
}

// sumRest brings an entry's Rest up to its Offset.
func (p *pieces) sumRest(seen *seenFile) error {
	if seen.Summed == 0 {
		seen.Summed, seen.Checked = seen.Head, time.Now().UnixNano()
	}
	from := seen.Summed
	seen.Summed = seen.Offset
	return p.each(from, seen.Offset, func(bytes []byte) { seen.Rest = crc32.Update(seen.Rest, crc32.IEEETable, bytes) })
}

// holds reports whether the file starts with what an entry says was read.
func (p *pieces) holds(seen seenFile) (bool, error) {
	if p.Info().Size < seen.Offset {
		return false, nil
	}
	sum, err := p.sample(seen)
	return sum == seen.Sample, err
}

// stillHolds is holds for the file at a path.
func (s *stream) stillHolds(ctx context.Context, path string, seen seenFile) bool {
	file, err := openPieces(ctx, s.root, path)
	if err != nil {
		return false
	}
	defer file.close()
	same, err := file.holds(seen)
	return same && err == nil
}
