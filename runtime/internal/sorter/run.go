package sorter

import (
	"bytes"
	"context"
	"encoding/binary"
	"sort"

	"github.com/usql/usql/runtime/internal/memory"
	"github.com/usql/usql/runtime/vector"
)

// run is sorted records, in memory or in a file. Each is the lengths of its
// key and payload in 4 bytes each, and then both.
type run struct {
	bytes []byte // has vector.Slack to spare
	file  *memory.File
	size  int64
	index []mark
}

// mark is the first record of a block. A reader starts at one.
type mark struct {
	offset int64
	key    []byte // at most MaxPrefix bytes of it
}

const (
	headerSize  = 8
	memoryBlock = 4 << 10
	diskBlock   = 32 << 10

	// MaxPrefix is the longest bound of a Range.
	MaxPrefix = 128
)

func (r *run) block() int64 {
	if r.file != nil {
		return diskBlock
	}
	return memoryBlock
}

func (r *run) blockStart(block int) int64 {
	if block == len(r.index) {
		return r.size
	}
	return r.index[block].offset
}

// blocksBefore returns how many blocks start with a key below bound.
func (r *run) blocksBefore(bound []byte) int {
	return sort.Search(len(r.index), func(i int) bool { return bytes.Compare(r.index[i].key, bound) >= 0 })
}

// add appends a record to bytes, which in a run on disk is only the unwritten end.
func (r *run) add(key, payload []byte) {
	r.bytes = binary.LittleEndian.AppendUint64(r.bytes, uint64(len(key))|uint64(len(payload))<<32)
	r.bytes = append(r.bytes, key...)
	if len(r.index) == 0 || r.size-r.index[len(r.index)-1].offset >= r.block() {
		prefix := r.bytes[len(r.bytes)-len(key):][:min(len(key), MaxPrefix)]
		if r.file != nil {
			prefix = bytes.Clone(prefix)
		}
		r.index = append(r.index, mark{r.size, prefix})
	}
	r.bytes = append(r.bytes, payload...)
	r.size += int64(headerSize + len(key) + len(payload))
}

func (s *Sorter) mergeToDisk(ctx context.Context, runs []*run) (_ *run, err error) {
	const writeSize = 256 << 10
	merged := &run{bytes: make([]byte, 0, min(writeSize, s.account.Limit)+vector.Slack)}
	if merged.file, err = s.account.NewFile(); err != nil {
		return nil, err
	}
	reader := s.newReader(runs)
	reader.Seek(Range{})
	for count := int64(0); reader.Valid() && count < s.keep && err == nil; count++ {
		merged.add(reader.Key(), reader.Payload())
		if reader.Advance(); len(merged.bytes) >= writeSize {
			if err = ctx.Err(); err == nil {
				err = merged.file.Append(merged.bytes)
			}
			merged.bytes = merged.bytes[:0]
		}
	}
	if err == nil {
		err = reader.Err()
	}
	if err == nil {
		err = merged.file.Append(merged.bytes)
	}
	if merged.bytes = nil; err != nil {
		merged.file.Close()
		return nil, err
	}
	return merged, nil
}

func closeRuns(runs []*run) {
	for _, r := range runs {
		if r.file != nil {
			r.file.Close()
		}
	}
}
