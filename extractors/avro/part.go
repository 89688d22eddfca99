package avro

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"sync"

	"github.com/usql/usql/lang/diag"
	"github.com/usql/usql/runtime/format"
	"github.com/usql/usql/runtime/vector"
)

// file deals out the blocks of a container.
type file struct {
	*container
	columns    []format.Column
	steps      []step // for each field of the file
	defaults   []defaulted
	records    int64 // in the parts so far
	afterwards error // follows them
	workspaces sync.Pool
}

// step is a field, and the columns that take it. With none, it is skipped.
type step struct {
	field
	targets []target
}

type target struct {
	column int
	read   reader
}

// defaulted is a field that the file lacks, and its value in every record.
type defaulted struct {
	step
	value []byte
}

type workspace struct {
	stored   bytes.Buffer
	unpacked []byte
	batch    vector.Batch
}

func (f *file) takeWorkspace() *workspace {
	if w, ok := f.workspaces.Get().(*workspace); ok {
		w.stored.Reset()
		return w
	}
	w := &workspace{batch: vector.Batch{Columns: make([]*vector.Vector, len(f.columns))}}
	for c, column := range f.columns {
		if f.in.Used == nil || f.in.Used[c] {
			w.batch.Columns[c] = vector.New(column.Type)
		}
	}
	return w
}

// Next reads some blocks, and leaves it to the part to unpack and decode them.
func (f *file) Next(ctx context.Context) (format.Reader, error) {
	const partSize = 256 << 10
	if f.afterwards != nil {
		return nil, f.afterwards
	}
	p := &part{file: f, workspace: f.takeWorkspace(), done: f.records}
	for end := f.offset + partSize; f.offset < end && f.afterwards == nil; {
		var b block
		if b, f.afterwards = f.readBlock(&p.stored); f.afterwards == nil {
			p.blocks, f.records = append(p.blocks, b), f.records+b.count
		}
	}
	return p, ctx.Err()
}

func (f *file) Close() error { return nil }

// part reads the records of some blocks.
type part struct {
	*file
	*workspace
	blocks  []block // those to come
	current block
	cursor  cursor
	left    int64 // records in the current block
	done    int64 // records of the file before the batch
}

// Next fills a batch from as many blocks as it takes.
func (p *part) Next(ctx context.Context) (*vector.Batch, error) {
	p.done += int64(p.batch.Size)
	p.batch.SelectAll(0)
	p.eachVector(func(v *vector.Vector) { v.Reset(0) })
	for weight := 0; p.batch.Size < vector.MaxRows && weight < vector.MaxBytes; {
		if p.left > 0 {
			read, err := p.readRecords()
			if err != nil {
				return nil, err
			}
			weight += read
		} else if err := p.nextBlock(ctx); err == io.EOF && p.batch.Size > 0 {
			break
		} else if err != nil {
			return nil, err
		}
	}
	p.batch.Origin = p
	return &p.batch, nil
}

func (p *part) eachVector(do func(*vector.Vector)) {
	for _, v := range p.batch.Columns {
		if v != nil {
			do(v)
		}
	}
}

func (p *part) nextBlock(ctx context.Context) error {
	if p.cursor.left() > 0 {
		return damaged(p.in.Path, p.current.String(), errors.New("bytes follow its last record"))
	} else if len(p.blocks) == 0 {
		return io.EOF
	}
	p.current, p.blocks = p.blocks[0], p.blocks[1:]
	data, err := p.unpack(&p.unpacked, p.stored.Bytes()[p.current.from:p.current.to])
	if err != nil {
		return damaged(p.in.Path, p.current.String(), err)
	}
	p.cursor, p.left = newCursor(data), p.current.count
	if p.cursor.spend(p.left); p.cursor.err != nil {
		return damaged(p.in.Path, p.current.String(), p.cursor.err)
	}
	return ctx.Err()
}

// readRecords adds a few records to the batch, and returns their bytes. It
// takes as many as are likely to fill a small share of a batch.
func (p *part) readRecords() (int, error) {
	c, first := &p.cursor, p.batch.Size
	start, likely := c.at, 1+vector.MaxBytes/8/(1+int64(c.left())/p.left)
	n := int(min(p.left, likely, int64(vector.MaxRows-first)))
	p.eachVector(func(v *vector.Vector) { v.Grow(n) })
	for row := int32(first); row < int32(first+n); row++ {
		for i := range p.steps {
			if err := p.take(c, &p.steps[i], row); err != nil {
				return 0, err
			}
		}
		for i := range p.defaults {
			constant := newCursor(p.defaults[i].value)
			if err := p.take(&constant, &p.defaults[i].step, row); err != nil {
				return 0, err
			}
		}
	}
	p.left -= int64(n)
	p.batch.SelectAll(first + n)
	return c.at - start, nil
}

// take reads a field into its columns.
func (p *part) take(c *cursor, s *step, row int32) error {
	if len(s.targets) == 0 {
		c.skip(s.shape, 0)
	}
	start := c.at
	for _, t := range s.targets {
		c.at = start
		if t.read(c, p.batch.Columns[t.column], row); c.err != nil {
			return p.explain(c.err, "column "+p.columns[t.column].Name, row)
		}
	}
	if c.err != nil {
		return p.explain(c.err, "field "+s.Name, row)
	}
	return nil
}

func (p *part) explain(err error, what string, row int32) error {
	place := p.Locate(row)
	if unfit, ok := errors.AsType[*diag.Diagnostic](err); ok {
		return diag.DataErrorf(place, "record %d, %s: %s", place.Line, what, unfit.Message).WithFix("%s", unfit.Fix)
	}
	return damaged(p.in.Path, fmt.Sprintf("%s of record %d, in %s,", what, place.Line, p.current), err)
}

// Locate gives the number of a row's record as its line.
func (p *part) Locate(row int32) diag.Place {
	return diag.Place{File: p.in.Path, Line: p.done + int64(row) + 1}
}

func (p *part) Close() error {
	if p.workspace != nil {
		p.batch.SelectAll(0)
		p.workspaces.Put(p.workspace)
		p.workspace = nil
	}
	return nil
}
