package exec

import (
	"github.com/usql/usql/runtime/internal/pages"
	"github.com/usql/usql/runtime/vector"
)

// joinRows are the right rows of a join, numbered from 0.
type joinRows interface {
	// fetch returns a batch that has some rows, and their indexes in it, which
	// may be ids itself. The batch's last row is null if the join pads with nulls.
	fetch(ids []int32, f *fetcher) (*vector.Batch, []int32)
}

// columnRows are one large batch. Nothing is copied to fetch from it, but
// each column of a row is a cache miss of its own.
type columnRows struct{ *vector.Batch }

func (r columnRows) fetch(ids []int32, _ *fetcher) (*vector.Batch, []int32) { return r.Batch, ids }

// packedRows are encoded rows, left in the blocks in which they came. Fetching
// decodes them, which pays once there are too many for the cache.
type packedRows struct {
	blocks [][]byte
	places []place
	pads   bool
}

type place struct{ block, start, end uint32 }

// fetcher is one thread's memory for packedRows.
type fetcher struct {
	places  []place
	encoded vector.Encoded
	batch   *vector.Batch
}

func (r *packedRows) fetch(ids []int32, f *fetcher) (*vector.Batch, []int32) {
	f.places = f.places[:0]
	for _, id := range ids {
		f.places = append(f.places, r.places[id])
	}
	r.touch(f.places)
	f.encoded.Reset()
	for _, p := range f.places {
		f.encoded.Add(r.blocks[p.block][p.start:p.end])
	}
	if f.encoded.Decode(f.batch); r.pads {
		addNullRow(f.batch)
	}
	return f.batch, vector.All(len(ids))
}

// touch is pages.Touch for rows.
//
//go:noinline
func (r *packedRows) touch(places []place) (sum byte) {
	for _, p := range places {
		sum += r.blocks[p.block][p.start] + r.blocks[p.block][p.end-1]
	}
	return sum
}

// addNullRow adds a row that is not among the batch's Rows.
func addNullRow(b *vector.Batch) {
	for _, column := range b.Columns {
		column.SetNull(int32(column.Grow(1)))
	}
}

// block is a batch of right rows as it is held until all have come.
type block struct {
	position int64 // of its first row
	rows     vector.Encoded
	tags     []uint32
}

// pack keeps blocks as they are, or returns nil if a row is so wide that a batch of its copies would be huge.
func pack(blocks []block, count int, pads bool) *packedRows {
	const wideRow = 4 << 10
	packed := &packedRows{places: pages.Make[place](0, count), pads: pads}
	for i, b := range blocks {
		start := uint32(0)
		for _, end := range b.rows.Ends {
			if end-start > wideRow {
				return nil
			}
			packed.places, start = append(packed.places, place{uint32(i), start, end}), end
		}
		packed.blocks = append(packed.blocks, b.rows.Bytes)
	}
	return packed
}

// unpack decodes blocks into one batch, freeing each as it goes.
func unpack(blocks []block, count int, rows *vector.Batch) {
	decoded := rows.Clone()
	for _, column := range rows.Columns {
		column.Reserve(count+1, 0)
	}
	for i := range blocks {
		blocks[i].rows.Decode(decoded)
		rows.Append(decoded.Columns, decoded.Rows)
		blocks[i].rows = vector.Encoded{}
	}
}
