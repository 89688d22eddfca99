package exec

import (
	"cmp"
	"slices"
	"unsafe"

	"github.com/usql/usql/runtime/internal/memory"
	"github.com/usql/usql/runtime/vector"
)

// shelf is one thread's spill file for batches that need no sorting.
type shelf struct {
	budget *memory.Budget
	file   *memory.File // nil until it is needed
}

// shelved is encoded rows on a shelf: their ends, then their bytes.
type shelved struct {
	file        *memory.File
	at          int64
	rows, bytes int
}

func (s *shelf) put(rows *vector.Encoded) (_ shelved, err error) {
	if s.file == nil {
		if s.file, err = s.budget.NewFile(); err != nil {
			return shelved{}, err
		}
	}
	put := shelved{s.file, s.file.Size(), rows.Len(), len(rows.Bytes)}
	return put, cmp.Or(s.file.Append(bytesOf(rows.Ends)), s.file.Append(rows.Bytes))
}

func (s *shelf) clear() {
	if s.file != nil {
		s.file.Close()
		s.file = nil
	}
}

// load reads the rows into e, and makes b a view of them.
func (s shelved) load(e *vector.Encoded, b *vector.Batch) error {
	e.Ends, e.Bytes = slices.Grow(e.Ends[:0], s.rows)[:s.rows], slices.Grow(e.Bytes[:0], s.bytes+vector.Slack)[:s.bytes]
	ends := bytesOf(e.Ends)
	if err := cmp.Or(s.file.Read(ends, s.at), s.file.Read(e.Bytes, s.at+int64(len(ends)))); err != nil {
		return err
	}
	e.Decode(b)
	return nil
}

func bytesOf(ends []uint32) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(ends))), 4*len(ends))
}
