package avro

import (
	"cmp"
	"encoding/binary"
	"slices"

	"github.com/usql/usql/runtime/format"
	"github.com/usql/usql/runtime/vector"
)

// spool keeps runs of rows on disk, and then gives them back in order.
type spool struct {
	memory format.Memory
	file   *format.SpillFile
	runs   []run
	offset int64 // of the first of them
	ends   []byte
}

type run struct{ rows, bytes int }

func (s *spool) add(rows *vector.Encoded) (err error) {
	if s.file == nil {
		if s.file, err = s.memory.NewSpillFile(); err != nil {
			return err
		}
	}
	s.runs, s.ends = append(s.runs, run{rows.Len(), len(rows.Bytes)}), s.ends[:0]
	for _, end := range rows.Ends {
		s.ends = binary.LittleEndian.AppendUint32(s.ends, end)
	}
	return cmp.Or(s.file.Append(rows.Bytes), s.file.Append(s.ends))
}

func (s *spool) left() bool { return len(s.runs) > 0 }

// next reads a run into rows, which is empty.
func (s *spool) next(rows *vector.Encoded) error {
	r := s.runs[0]
	size := r.bytes + 4*r.rows
	stored := slices.Grow(rows.Bytes, size+vector.Slack)[:size]
	if err := s.file.Read(stored, s.offset); err != nil {
		return err
	}
	for end := range slices.Chunk(stored[r.bytes:], 4) {
		rows.Ends = append(rows.Ends, binary.LittleEndian.Uint32(end))
	}
	rows.Bytes, s.runs, s.offset = stored[:r.bytes], s.runs[1:], s.offset+int64(size)
	return nil
}

func (s *spool) close() {
	if s.file != nil {
		s.file.Close()
	}
}
