package parquet

import (
	"bytes"
	"encoding/binary"
	"sort"
)

// segment is some rows of a leaf: a level of each kind for each entry, unless
// all must be 0, and the values that are not null, laid out as PLAIN has them.
type segment struct {
	rows                             int
	repetitions, definitions, values []byte
}

func (s *segment) reset() { *s = segment{0, s.repetitions[:0], s.definitions[:0], s.values[:0]} }

func (s *segment) buffers() []*[]byte { return []*[]byte{&s.repetitions, &s.definitions, &s.values} }

func (s *segment) entries() int { return max(s.rows, len(s.definitions)) }

func (s *segment) size() int64 { return int64(len(s.definitions) + len(s.values)) }

func (s *segment) append(t segment) {
	s.rows += t.rows
	s.repetitions, s.definitions = append(s.repetitions, t.repetitions...), append(s.definitions, t.definitions...)
	s.values = append(s.values, t.values...)
}

// present counts the values among the first entries.
func (l *leaf) present(s *segment, entries int) int {
	if l.maxDefinition() == 0 {
		return entries
	}
	return bytes.Count(s.definitions[:entries], []byte{l.maxDefinition()})
}

// cut returns views of a segment's first rows and of the rest.
func (l *leaf) cut(s segment, rows int) (head, tail segment) {
	if rows == s.rows {
		return s, segment{}
	}
	entries := rows
	if l.maxRepetition() > 0 {
		entries = 0
		for seen := 0; seen < rows || s.repetitions[entries] != 0; entries++ {
			if s.repetitions[entries] == 0 {
				seen++
			}
		}
	}
	n := l.present(&s, entries)
	width := l.width()
	end := n * width
	for ; n > 0 && width == 0; n-- {
		end += 4 + int(binary.LittleEndian.Uint32(s.values[end:]))
	}
	repetitions, definitions := min(entries, len(s.repetitions)), min(entries, len(s.definitions))
	return segment{rows, s.repetitions[:repetitions], s.definitions[:definitions], s.values[:end]},
		segment{s.rows - rows, s.repetitions[repetitions:], s.definitions[definitions:], s.values[end:]}
}

// room returns how many of some rows to add to what is used of a limit, and
// whether it is then reached. The row that passes the bytes is the last.
func (l limit) room(used limit, rows int, sizeOf func(rows int) int64) (n int, full bool) {
	n = int(min(int64(rows), l.rows-used.rows))
	reaches := func(rows int) bool { return sizeOf(rows) >= l.bytes-used.bytes }
	if reaches(n) {
		return sort.Search(n, reaches), true
	}
	return n, used.rows+int64(n) == l.rows
}
