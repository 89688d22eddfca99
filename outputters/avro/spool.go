package avro

import (
	"encoding/binary"
	"fmt"
	"os"
	"slices"

	"github.com/usql/usql/runtime/vector"
)

// spool keeps runs of rows in a temporary file, and then gives them back in order.
type spool struct {
	file   *os.File
	named  bool
	runs   []run
	offset int64 // of the first of them
	ends   []byte
}

type run struct{ rows, bytes int }

func (s *spool) add(rows *vector.Encoded) (err error) {
	if s.file == nil {
		if s.file, err = os.CreateTemp("", "usql-avro-"); err != nil {
			return spoolError(err)
		}
		s.named = os.Remove(s.file.Name()) != nil // without a name, not even a killed run leaves it behind
	}
	s.runs, s.ends = append(s.runs, run{rows.Len(), len(rows.Bytes)}), s.ends[:0]
	for _, end := range rows.Ends {
		s.ends = binary.LittleEndian.AppendUint32(s.ends, end)
	}
	if _, err = s.file.Write(rows.Bytes); err == nil {
		_, err = s.file.Write(s.ends)
	}
	return spoolError(err)
}

func (s *spool) left() bool { return len(s.runs) > 0 }

// next reads a run into rows, which is empty.
func (s *spool) next(rows *vector.Encoded) error {
	r := s.runs[0]
	size := r.bytes + 4*r.rows
	stored := slices.Grow(rows.Bytes, size+vector.Slack)[:size]
	if _, err := s.file.ReadAt(stored, s.offset); err != nil {
		return spoolError(err)
	}
	for end := range slices.Chunk(stored[r.bytes:], 4) {
		rows.Ends = append(rows.Ends, binary.LittleEndian.Uint32(end))
	}
	rows.Bytes, s.runs, s.offset = stored[:r.bytes], s.runs[1:], s.offset+int64(size)
	return nil
}

func (s *spool) close() {
	if s.file != nil {
		_ = s.file.Close() // its content is no longer wanted
	}
	if s.named {
		_ = os.Remove(s.file.Name())
	}
}

func spoolError(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("cannot keep the rows of an Avro file in %s: %w\n  fix: free space there, or point TMPDIR at a larger disk", os.TempDir(), err)
}
