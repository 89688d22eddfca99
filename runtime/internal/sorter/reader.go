package sorter

import (
	"bytes"
	"encoding/binary"
	"math"
	"math/bits"

	"github.com/usql/usql/runtime/internal/pages"
	"github.com/usql/usql/runtime/vector"
)

// Reader gives one thread the records of a range, in order.
type Reader struct {
	sorter  *Sorter
	runs    []*run
	cursors []cursor
	// losers is a tournament over the cursors: each node has the one that lost
	// there, so replacing the winner takes one comparison a level.
	losers   []int32
	winner   *cursor
	leader   int32
	to       []byte
	buffered int64
	err      error
}

// cursor is a place in a run.
type cursor struct {
	// prefix is the key's first bytes, which decide most comparisons. It is
	// the greatest possible when the cursor has no record.
	prefix       [3]uint64
	key, payload []byte

	run    *run
	unread []byte // the bytes at hand after the record
	buffer []byte // for a run on disk
	// The offsets of unread, of the range's last block, and of that block's end.
	offset, last, end int64
}

// NewReader returns a reader that has yet to Seek.
func (s *Sorter) NewReader() *Reader { return s.newReader(s.runs()) }

func (s *Sorter) newReader(runs []*run) *Reader {
	n := max(len(runs), 1)
	return &Reader{sorter: s, runs: runs, cursors: make([]cursor, n), losers: make([]int32, n)}
}

// Seek moves to the first record of a range.
func (r *Reader) Seek(keys Range) {
	r.to = keys.To
	for i, run := range r.runs {
		first, end := max(run.blocksBefore(keys.From)-1, 0), len(run.index)
		if keys.To != nil {
			end = run.blocksBefore(keys.To)
		}
		c := &r.cursors[i]
		*c = cursor{run: run, buffer: c.buffer, offset: run.blockStart(first), last: run.size, end: run.blockStart(end)}
		if keys.To != nil {
			c.last = run.blockStart(max(end-1, 0))
		}
		if run.file == nil {
			c.unread = run.bytes[c.offset:]
		}
		for r.step(c); c.key != nil && bytes.Compare(c.key, keys.From) < 0; {
			r.step(c)
		}
	}
	r.leader = r.play(1)
	r.winner = &r.cursors[r.leader]
}

// play fills the tournament under a node, and returns its winner.
func (r *Reader) play(node int) int32 {
	if node >= len(r.cursors) {
		return int32(node - len(r.cursors))
	}
	winner, loser := r.play(2*node), r.play(2*node+1)
	if r.cursors[loser].before(&r.cursors[winner]) {
		winner, loser = loser, winner
	}
	r.losers[node] = loser
	return winner
}

func (c *cursor) before(other *cursor) bool {
	return c.key != nil && (other.key == nil || bytes.Compare(c.key, other.key) < 0)
}

// Valid reports whether the reader is at a record. If not, see Err.
func (r *Reader) Valid() bool { return r.winner.key != nil && r.err == nil }

// Key returns the record's key, which is valid until Advance.
func (r *Reader) Key() []byte { return r.winner.key }

// Payload returns the record's payload, which is valid until Advance.
func (r *Reader) Payload() []byte { return r.winner.payload }

// Err returns why the reader ended early, or nil.
func (r *Reader) Err() error { return r.err }

// Advance moves to the next record. No processor could predict who wins at a
// node, so prefixes are compared by subtraction and swapped by masks.
func (r *Reader) Advance() {
	r.step(r.winner)
	leader, cursors, losers := r.leader, r.cursors, r.losers
	high, middle, low := r.winner.prefix[0], r.winner.prefix[1], r.winner.prefix[2]
	for node := (uint(leader) + uint(len(cursors))) / 2; node > 0; node /= 2 {
		rival := losers[node]
		prefix := &cursors[rival].prefix
		_, wins := bits.Sub64(prefix[2], low, 0)
		_, wins = bits.Sub64(prefix[1], middle, wins)
		_, wins = bits.Sub64(prefix[0], high, wins)
		h, m, l := high^prefix[0], middle^prefix[1], low^prefix[2]
		if h|m|l == 0 && cursors[rival].before(&cursors[leader]) {
			wins = 1
		}
		swap := (leader ^ rival) & -int32(wins)
		leader, losers[node] = leader^swap, rival^swap
		high, middle, low = high^h&-wins, middle^m&-wins, low^l&-wins
	}
	r.leader, r.winner = leader, &cursors[leader]
}

// Fill replaces dst by the next payloads: up to `rows` of them, and about a batch's bytes.
func (r *Reader) Fill(dst *vector.Encoded, rows int) {
	for dst.Reset(); r.Valid() && dst.Len() < rows && len(dst.Bytes) < vector.MaxBytes; r.Advance() {
		dst.Add(r.Payload())
	}
}

// step moves a cursor to its next record in the range.
func (r *Reader) step(c *cursor) {
	if c.offset >= c.end || len(c.unread) < headerSize && !r.load(c, headerSize) {
		c.finish()
		return
	}
	lengths := binary.LittleEndian.Uint64(c.unread)
	keyEnd := headerSize + int(uint32(lengths))
	size := keyEnd + int(lengths>>32)
	if len(c.unread) < size && !r.load(c, size) {
		c.finish()
		return
	}
	record := c.unread
	pages.Prefetch(&record[size-1])
	c.key, c.payload, c.unread = record[headerSize:keyEnd], record[keyEnd:size], record[size:]
	if c.offset += int64(size); c.offset > c.last && bytes.Compare(c.key, r.to) >= 0 {
		c.finish()
		return
	}
	prefix := record[headerSize : headerSize+24] // a key has 8 bytes or more, and a run has slack
	c.prefix = [3]uint64{binary.BigEndian.Uint64(prefix), binary.BigEndian.Uint64(prefix[8:]), binary.BigEndian.Uint64(prefix[16:])}
}

func (c *cursor) finish() {
	c.key, c.offset, c.prefix = nil, c.end, [3]uint64{math.MaxUint64, math.MaxUint64, math.MaxUint64}
}

// load reads on from a run's file until at least `size` bytes are at hand.
func (r *Reader) load(c *cursor, size int) bool {
	want := int(min(max(int64(size), diskBlock), c.end-c.offset))
	if len(c.buffer) < want+vector.Slack {
		r.buffered += int64(max(want-max(len(c.buffer), diskBlock), 0))
		if err := r.sorter.account.CheckUnspillable(r.buffered, "merging rows this large"); err != nil {
			r.err = err
			return false
		}
		c.buffer = make([]byte, want+vector.Slack)
	}
	kept := copy(c.buffer, c.unread)
	c.unread = c.buffer[:want]
	if err := c.run.file.Read(c.unread[kept:], c.offset+int64(kept)); err != nil {
		r.err = err
		return false
	}
	return true
}
