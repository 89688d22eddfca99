package parquet

import (
	"io"
	"slices"
	"sort"
	"sync"

	"github.com/usql/usql/runtime/format"
)

// spool holds bytes in memory while the run can spare it, and then on disk. It is safe for many threads.
type spool struct {
	memory format.Memory
	most   int64 // in memory, however much could be spared

	mutex sync.Mutex
	held  format.Reservation
	file  *format.SpillFile
}

// blob is bytes in a spool.
type blob struct {
	bytes  []byte // nil if they are on disk
	offset int64
	size   int
}

func newSpool(memory format.Memory, most int64) *spool {
	return &spool{memory: memory, most: most, held: memory.Reserve()}
}

// admit reports whether so many more bytes may stay in memory.
func (s *spool) admit(size int64) bool {
	const alwaysAdmitted = 256 << 10
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if size += s.held.Size(); size <= alwaysAdmitted {
		s.held.Resize(size)
		return true
	}
	return size <= s.most && s.held.TryResize(size)
}

// keep takes over bytes.
func (s *spool) keep(bytes []byte) (blob, error) {
	if s.admit(int64(cap(bytes))) {
		return blob{bytes: bytes, size: len(bytes)}, nil
	}
	return s.spill(bytes)
}

// spill copies bytes to disk.
func (s *spool) spill(bytes []byte) (_ blob, err error) {
	if len(bytes) == 0 {
		return blob{}, nil
	}
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if s.file == nil {
		if s.file, err = s.memory.NewSpillFile(); err != nil {
			return blob{}, err
		}
	}
	b := blob{offset: s.file.Size(), size: len(bytes)}
	return b, s.file.Append(bytes)
}

// load returns a blob's bytes, in *buffer if they were on disk.
func (s *spool) load(b blob, buffer *[]byte) ([]byte, error) {
	if b.bytes != nil || b.size == 0 {
		return b.bytes, nil
	}
	*buffer = slices.Grow((*buffer)[:0], b.size)[:b.size]
	return *buffer, s.file.Read(*buffer, b.offset)
}

func (s *spool) release() {
	if s.held.Resize(0); s.file != nil {
		s.file.Close()
		s.file = nil
	}
}

// joined reads some blobs as one file, for one thread.
type joined struct {
	spool  *spool
	blobs  []blob
	ends   []int64
	buffer []byte
}

func (s *spool) join(blobs []blob) *joined {
	j, end := &joined{spool: s, blobs: blobs}, int64(0)
	for _, b := range blobs {
		end += int64(b.size)
		j.ends = append(j.ends, end)
	}
	return j
}

func (j *joined) ReadAt(p []byte, offset int64) (n int, _ error) {
	for i := sort.Search(len(j.ends), func(i int) bool { return j.ends[i] > offset }); n < len(p); i++ {
		if i == len(j.blobs) {
			return n, io.EOF
		}
		bytes, err := j.spool.load(j.blobs[i], &j.buffer)
		if err != nil {
			return n, err
		}
		n += copy(p[n:], bytes[len(bytes)-int(j.ends[i]-offset)+n:])
	}
	return n, nil
}
