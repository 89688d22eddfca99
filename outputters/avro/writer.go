package avro

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/binary"
	"encoding/json"
	"hash/crc32"
	"io"
	"runtime"
	"slices"
	"sync"

	"github.com/usql/usql/lang/diag"
	"github.com/usql/usql/lang/types"
	"github.com/usql/usql/runtime/format/packing"
	"github.com/usql/usql/runtime/vector"
)

// blockSize is about the bytes of a block before it is packed. The row that reaches it
// is the last, so blocks do not depend on batches.
const blockSize = 512 << 10

type writer struct {
	*outputter
	path   string
	to     io.Writer
	fields []*field
	waits  bool // for the last row, to know the schema

	pending *vector.Encoded // rows that are in no block yet
	spool   spool
	marker  []byte      // nil until the header is written
	making  []chan made // the blocks that are being made, in order
	failure error

	spareRows, spareWorkspaces sync.Pool
}

type made struct {
	block []byte
	err   error
}

// Write gathers rows until they fill a block.
func (w *writer) Write(_ context.Context, batch *vector.Batch) error {
	if w.failure == nil {
		w.failure = w.write(batch)
	}
	return w.failure
}

func (w *writer) observe(batch *vector.Batch) error {
	for c, f := range w.fields {
		if err := f.observe(batch.Columns[c], batch.Rows); err != nil {
			return w.blame(c, err)
		}
	}
	return nil
}

func (w *writer) blame(column int, err error) error {
	return diag.DataErrorf(diag.Place{File: w.path}, "column %s: %v", w.columns[column].Name, err).
		WithFix("drop the last digit with t.AddTicks(-(t.Ticks %% 10)), or write the column as a string")
}

func (w *writer) write(batch *vector.Batch) error {
	err := w.observe(batch)
	if w.pending == nil {
		w.pending = w.emptyRows()
	}
	for w.pending.Encode(batch.Columns, batch.Rows); err == nil && len(w.pending.Bytes) >= blockSize; {
		if full := w.cutBlock(); w.waits {
			err = w.spool.add(full)
			w.spareRows.Put(full)
		} else {
			err = w.start(full)
		}
	}
	return err
}

// cutBlock takes the rows of one block from those that are pending.
func (w *writer) cutBlock() (full *vector.Encoded) {
	full, w.pending = w.pending, w.emptyRows()
	last, _ := slices.BinarySearch(full.Ends, blockSize)
	w.pending.Bytes = slices.Grow(w.pending.Bytes, len(full.Bytes)-int(full.Ends[last])+vector.Slack)
	for row := last + 1; row < full.Len(); row++ {
		w.pending.Add(full.Row(row))
	}
	full.Bytes, full.Ends = full.Bytes[:full.Ends[last]], full.Ends[:last+1]
	return full
}

func (w *writer) emptyRows() *vector.Encoded {
	if rows, ok := w.spareRows.Get().(*vector.Encoded); ok {
		rows.Reset()
		return rows
	}
	return &vector.Encoded{}
}

// Close writes the rows that have waited.
func (w *writer) Close() error {
	defer w.spool.close()
	err := w.failure
	for err == nil && w.spool.left() {
		rows := w.emptyRows()
		if err = w.spool.next(rows); err == nil {
			err = w.start(rows)
		}
	}
	if err == nil && w.pending != nil && w.pending.Len() > 0 {
		err = w.start(w.pending)
	}
	if err == nil {
		err = w.writeHeader()
	}
	return cmp.Or(err, w.finish(0))
}

// start begins to make a block, after writing any that it must wait for.
func (w *writer) start(rows *vector.Encoded) error {
	if err := w.writeHeader(); err != nil {
		return err
	}
	done := make(chan made, 1)
	w.making = append(w.making, done)
	go func() {
		var m made
		m.err = diag.Recover(func() (err error) {
			m.block, err = w.makeBlock(rows)
			return err
		})
		done <- m
	}()
	return w.finish(runtime.GOMAXPROCS(0) + 1)
}

// finish writes the earliest blocks, until only some are being made.
func (w *writer) finish(some int) (err error) {
	for ; len(w.making) > some; w.making = w.making[1:] {
		m := <-w.making[0]
		if err = cmp.Or(err, m.err); err == nil {
			_, err = w.to.Write(m.block)
		}
	}
	return err
}

type workspace struct {
	batch   *vector.Batch
	records []byte
	packer  packing.Packer
}

func (w *writer) makeBlock(rows *vector.Encoded) (_ []byte, err error) {
	space, ok := w.spareWorkspaces.Get().(*workspace)
	if !ok {
		var columns []*types.Type
		for _, f := range w.fields {
			columns = append(columns, f.Type)
		}
		space = &workspace{batch: vector.NewBatch(columns)}
	}
	defer w.spareWorkspaces.Put(space)
	defer w.spareRows.Put(rows)
	rows.Decode(space.batch)
	records := space.records[:0]
	for _, row := range space.batch.Rows {
		for c, f := range w.fields {
			records = f.append(records, space.batch.Columns[c], row)
		}
	}
	space.records = records
	if records, err = space.packer.Pack(w.codec, records); w.codec == packing.Snappy {
		records = binary.BigEndian.AppendUint32(records, crc32.ChecksumIEEE(space.records))
	}
	block := make([]byte, 0, 2*binary.MaxVarintLen64+len(records)+len(w.marker))
	block = append(appendSized(binary.AppendVarint(block, int64(rows.Len())), records), w.marker...)
	if bytes.Contains(block[:len(block)-1], w.marker) {
		// The marker is no secret, and Spark and Hadoop search for it to split a file.
		return nil, diag.DataErrorf(diag.Place{File: w.path}, "a value holds this file's sync marker, which other readers would take for the end of a block").
			WithFix("choose another compression or rename a column, which gives the file another marker")
	}
	return block, err
}

// writeHeader derives the sync marker from the header, so that runs repeat.
func (w *writer) writeHeader() error {
	if w.marker != nil {
		return nil
	}
	fields := make([]object, len(w.fields))
	for c, f := range w.fields {
		if fields[c] = (object{"name": w.columns[c].Name, "type": f.schema()}); f.CanBeNull() {
			fields[c]["default"] = nil
		}
	}
	schema, err := json.Marshal(object{"type": "record", "name": "Row", "fields": fields})
	if err != nil {
		return err
	}
	header := binary.AppendVarint([]byte("Obj\x01"), 2)
	for _, text := range []string{"avro.schema", string(schema), "avro.codec", codecNames[w.codec]} {
		header = appendSized(header, text)
	}
	digest := sha256.Sum256(header)
	w.marker = digest[:16]
	_, err = w.to.Write(append(append(header, 0), w.marker...))
	return err
}
