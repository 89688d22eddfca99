package stream

import (
	"bufio"
	"cmp"
	"context"
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"io"
	"slices"
	"sync"

	"github.com/usql/usql/lang/diag"
	"github.com/usql/usql/lang/plan"
	"github.com/usql/usql/lang/types"
	"github.com/usql/usql/lang/value"
	"github.com/usql/usql/runtime/vector"
)

// stateFile describes the open groups of one grouping.
type stateFile struct {
	Aggregate int      `json:"aggregate"`
	Part      int      `json:"part"`
	Types     []string `json:"types"`
	Groups    int64    `json:"groups"`
}

func (f stateFile) suffix() string { return fmt.Sprintf("%d.%d.state", f.Aggregate, f.Part) }

// blockHeader is a block's rows, their bytes, and the CRC-32 of its body: each row's end, then the rows.
const blockHeader = 12

// carrier implements exec.Carrier for one grouping in one batch.
type carrier struct {
	stateFile
	batch     *batch
	columns   []*types.Type
	key       int
	firstOpen int64
	create    func(path string) (io.WriteCloser, error)

	mutex   sync.Mutex
	to      io.WriteCloser // nil until a group is kept
	encoded vector.Encoded
	block   []byte
	starts  map[int64]bool // of the open windows
}

func newCarrier(b *batch, carry plan.Carry, columns []*types.Type) *carrier {
	clock := b.shape.clocks[carry.ID]
	c := &carrier{
		stateFile: stateFile{Aggregate: carry.ID, Part: carry.Part}, batch: b, columns: columns, key: carry.Key,
		firstOpen: clock.firstOpen(b.timeOf(carry.ID).Watermark), create: b.createState, starts: map[int64]bool{},
	}
	for _, t := range columns {
		c.Types = append(c.Types, t.String())
	}
	return c
}

// FirstOpen implements exec.Carrier.
func (c *carrier) FirstOpen() int64 { return c.firstOpen }

// Keep implements exec.Carrier.
func (c *carrier) Keep(states *vector.Batch) (err error) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if c.to == nil {
		if c.to, err = c.create(c.batch.store.path(c.batch.number(), c.suffix())); err != nil {
			return err
		}
	}
	starts := vector.Values[value.DateTime](states.Columns[c.key])
	for _, row := range states.Rows {
		c.starts[starts[row].Ticks()] = true
	}
	c.Groups += int64(states.Len())
	c.encoded.Reset()
	c.encoded.Encode(states.Columns, states.Rows)
	c.block = append(c.block[:0], make([]byte, blockHeader)...)
	for _, end := range c.encoded.Ends {
		c.block = binary.LittleEndian.AppendUint32(c.block, end)
	}
	c.block = append(c.block, c.encoded.Bytes...)
	binary.LittleEndian.PutUint32(c.block, uint32(states.Len()))
	binary.LittleEndian.PutUint32(c.block[4:], uint32(len(c.encoded.Bytes)))
	binary.LittleEndian.PutUint32(c.block[8:], crc32.ChecksumIEEE(c.block[blockHeader:]))
	_, err = c.to.Write(c.block)
	return err
}

func (c *carrier) close() error {
	if c.to == nil {
		return nil
	}
	return c.to.Close()
}

// Load implements exec.Carrier.
func (c *carrier) Load(ctx context.Context, merge func(*vector.Batch) error) error {
	last := c.batch.last
	i := slices.IndexFunc(last.States, func(f stateFile) bool { return f.suffix() == c.suffix() })
	if i < 0 {
		return nil
	}
	if !slices.Equal(last.States[i].Types, c.Types) {
		return diag.Errorf(diag.Span{}, "the checkpoint %s holds the state of other aggregates than the script's", c.batch.Checkpoint).WithFix(startOver)
	}
	path := c.batch.store.path(last.Batch.Number, c.suffix())
	file, err := c.batch.store.open(ctx, path)
	if err != nil {
		return err
	}
	defer file.Close()
	size := file.Info().Size
	blocks := blockReader{path: path, from: bufio.NewReaderSize(io.NewSectionReader(file, 0, size), 1<<20), left: size}
	states := vector.NewBatch(c.columns)
	for groups := last.States[i].Groups; groups > 0; groups -= int64(states.Len()) {
		if err := blocks.read(states); err != nil {
			return err
		}
		if err := cmp.Or(merge(states), ctx.Err()); err != nil {
			return err
		}
	}
	return nil
}

// blockReader reads what Keep has written.
type blockReader struct {
	path    string
	from    io.Reader
	left    int64
	body    []byte
	encoded vector.Encoded
}

func (r *blockReader) take(n int64) error {
	if r.left -= n; r.left < 0 {
		return damaged(r.path, "is cut short")
	}
	r.body = slices.Grow(r.body[:0], int(n)+vector.Slack)[:n]
	_, err := io.ReadFull(r.from, r.body)
	return err
}

func (r *blockReader) read(into *vector.Batch) error {
	if err := r.take(blockHeader); err != nil {
		return err
	}
	word := func(i int64) uint32 { return binary.LittleEndian.Uint32(r.body[4*i:]) }
	rows, bytes, sum := int64(word(0)), int64(word(1)), word(2)
	if err := r.take(4*rows + bytes); err != nil {
		return err
	}
	if rows == 0 || crc32.ChecksumIEEE(r.body) != sum {
		return damaged(r.path, "does not match its checksum")
	}
	r.encoded.Ends, r.encoded.Bytes = r.encoded.Ends[:0], r.body[4*rows:]
	for row := range rows {
		r.encoded.Ends = append(r.encoded.Ends, word(row))
	}
	if !r.encoded.Fits(into) {
		return damaged(r.path, "does not hold groups of its types")
	}
	r.encoded.Decode(into)
	return nil
}
