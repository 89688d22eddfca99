package exec

import (
	"bytes"
	"slices"

	"github.com/usql/usql/lang/types"
	"github.com/usql/usql/runtime/internal/key"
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
	blocks []vector.Encoded
	firsts []int32 // the first row of each block, and then the number of rows
	near   []int32 // the block of every nearStep'th row
	pads   bool
}

const nearStep = 256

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
		block := r.near[id/nearStep]
		for r.firsts[block+1] <= id {
			block++
		}
		f.places = append(f.places, place{block: uint32(block), end: uint32(id - r.firsts[block])})
	}
	for i, p := range f.places { // a loop of its own, so that the cache misses overlap
		rows := &r.blocks[p.block]
		f.places[i].start, f.places[i].end = rows.Start(int(p.end)), rows.Ends[p.end]
	}
	r.touch(f.places)
	f.encoded.Reset()
	for _, p := range f.places {
		f.encoded.Add(r.blocks[p.block].Bytes[p.start:p.end])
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
		sum += r.blocks[p.block].Bytes[p.start] + r.blocks[p.block].Bytes[p.end-1]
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
	// tags are the low bits of the rows' hashes, or else of their integer keys, which lie in keys.
	tags   []uint32
	hashed bool
	keys   key.Range
}

// copyRows encodes a batch into memory of its own, of just the size needed.
func copyRows(b *vector.Batch, scratch *vector.Encoded) vector.Encoded {
	scratch.Reset()
	scratch.Encode(b.Columns, b.Rows)
	return vector.Encoded{Bytes: bytes.Clone(scratch.Bytes), Ends: slices.Clone(scratch.Ends)}
}

// pack keeps blocks as they are, or returns nil if a row is so wide that a batch of its copies would be huge.
func pack(blocks []block, pads bool) *packedRows {
	const wideRow = 4 << 10
	packed, count := &packedRows{firsts: []int32{0}, pads: pads}, 0
	for i := range blocks {
		rows := &blocks[i].rows
		for row, end := range rows.Ends {
			if end-rows.Start(row) > wideRow {
				return nil
			}
		}
		for count += rows.Len(); len(packed.near)*nearStep < count; {
			packed.near = append(packed.near, int32(i))
		}
		packed.blocks, packed.firsts = append(packed.blocks, *rows), append(packed.firsts, int32(count))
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

// storeRepeatsOnce makes equal strings share their bytes, if a column has few, as a country or a category does. Those then stay in the cache.
func storeRepeatsOnce(column *vector.Vector) {
	const fewBytes, fewValues = 64 << 10, vector.MaxRows / 2
	if column.Layout() != vector.Text || len(column.Bytes) <= fewBytes {
		return
	}
	var scratch key.Scratch
	distinct, ids := key.NewTable([]*types.Type{column.Type}), []int32(nil)
	for rows := range slices.Chunk(vector.All(column.Len()), vector.MaxRows) {
		if ids = append(ids, distinct.Insert([]*vector.Vector{column}, rows, &scratch)...); distinct.Len() > fewValues {
			return
		}
	}
	values := distinct.Keys.Columns[0]
	values.Bytes = append(values.Bytes, make([]byte, vector.Slack)...) // loops that read past a string's end need no slow path
	*column = *vector.New(column.Type)
	column.Gather(values, ids)
}
