package exec

import (
	"cmp"
	"context"
	"slices"
	"sort"

	"github.com/usql/usql/runtime/internal/memory"
	"github.com/usql/usql/runtime/internal/sorter"
	"github.com/usql/usql/runtime/internal/window"
	"github.com/usql/usql/runtime/vector"
)

// tape is rows that cursors can read from any place. What memory does not hold is in a file.
type tape struct {
	stage  *running
	blocks []tapeBlock
	rows   int64
	memory memory.Reservation
	shelf  shelf

	fresh *page // the rows that are being recorded

	// The batches and cursors are kept from one recording to the next; some are in use.
	batches                  []*vector.Batch
	cursors                  []*tapeCursor
	usedBatches, usedCursors int
}

// page is encoded rows and their batch, which is a view of them.
type page struct {
	encoded vector.Encoded
	batch   *vector.Batch
}

// tapeBlock is one batch, in memory or else on a shelf.
type tapeBlock struct {
	first, rows int64 // until it is on a tape, first is only a position
	bytes       int64
	batch       *vector.Batch
	shelved     shelved
}

func newTape(s *running) *tape {
	return &tape{stage: s, memory: s.account.Reserve(), shelf: shelf{budget: s.account.Budget}}
}

func (t *tape) newPage() *page { return &page{batch: newBatch(t.stage.Sink.Columns)} }

func (t *tape) erase() {
	t.shelf.clear()
	t.blocks, t.rows, t.usedBatches, t.usedCursors = t.blocks[:0], 0, 0, 0
	t.memory.Resize(0)
}

// record adds the rest of a reader's rows.
func (t *tape) record(ctx context.Context, r *sorter.Reader) (err error) {
	const alwaysHeld = 16 << 20
	if t.fresh == nil {
		t.fresh = t.newPage()
	}
	for p := t.fresh; r.Valid() && err == nil; err = cmp.Or(err, ctx.Err()) {
		r.Fill(&p.encoded, t.stage.job.BatchRows)
		block := tapeBlock{first: t.rows, rows: int64(p.encoded.Len()), bytes: int64(len(p.encoded.Bytes))}
		if t.memory.Size()+p.encoded.Memory() <= t.stage.account.Working(alwaysHeld) || !t.stage.account.Crowded() {
			p.encoded.Decode(p.batch)
			block.batch = t.hold(p.batch)
		} else {
			block.shelved, err = t.shelf.put(&p.encoded)
		}
		t.blocks, t.rows = append(t.blocks, block), t.rows+block.rows
	}
	return cmp.Or(err, r.Err())
}

func (t *tape) hold(rows *vector.Batch) *vector.Batch {
	if t.usedBatches == len(t.batches) {
		t.batches = append(t.batches, newBatch(t.stage.Sink.Columns))
	}
	held := t.batches[t.usedBatches]
	t.usedBatches++
	held.Reset(0)
	held.Append(rows.Columns, rows.Rows)
	t.memory.Resize(t.memory.Size() + held.Memory())
	return held
}

// rowBytes returns the average size of a row.
func (t *tape) rowBytes() int64 {
	var bytes int64
	for i := range t.blocks {
		bytes += t.blocks[i].bytes
	}
	return bytes / max(t.rows, 1)
}

// splice joins parts of spools or other tapes, which keep their memory and files.
func splice(s *running, parts ...[]tapeBlock) *tape {
	t := &tape{stage: s, blocks: slices.Concat(parts...)}
	for i := range t.blocks {
		t.blocks[i].first, t.rows = t.rows, t.rows+t.blocks[i].rows
	}
	return t
}

// tapeCursor reads a tape.
type tapeCursor struct {
	tape   *tape
	loaded *tapeBlock // the one in page
	page   *page
	out    *vector.Batch
}

func (t *tape) cursor() window.Rows {
	if t.usedCursors == len(t.cursors) {
		t.cursors = append(t.cursors, &tapeCursor{tape: t, page: t.newPage(), out: newBatch(t.stage.Sink.Columns)})
	}
	c := t.cursors[t.usedCursors]
	t.usedCursors++
	c.loaded = nil
	return c
}

func (c *tapeCursor) Len() int64 { return c.tape.rows }

func (c *tapeCursor) Read(from, to int64) (*vector.Batch, error) {
	blocks := c.tape.blocks
	c.out.Reset(0)
	for i := sort.Search(len(blocks), func(i int) bool { return blocks[i].first > from }) - 1; from < to; i++ {
		batch, err := c.load(&blocks[i])
		if err != nil {
			return nil, err
		}
		rows := batch.Rows[from-blocks[i].first : min(to-blocks[i].first, int64(batch.Len()))]
		if from += int64(len(rows)); c.out.Len() == 0 && from == to && len(rows) == batch.Len() {
			return batch, nil
		}
		c.out.Append(batch.Columns, rows)
	}
	return c.out, nil
}

func (c *tapeCursor) load(block *tapeBlock) (*vector.Batch, error) {
	if block.batch != nil {
		return block.batch, nil
	}
	if c.loaded != block {
		if err := block.shelved.load(&c.page.encoded, c.page.batch); err != nil {
			return nil, err
		}
		c.loaded = block
	}
	return c.page.batch, nil
}
