package parquet

import (
	"math"
	"sync/atomic"
)

// group is a row group: first its blocks, and then its chunks.
type group struct {
	used   limit
	parts  []part
	open   *block // the last block, which small ones are added to
	blocks *spool

	chunks, sides []*chunk // for each leaf
	pages         *spool
	pending       atomic.Int32 // its tasks that have not ended
}

// part is a block in memory, or the place of each of its segments on disk.
type part struct {
	block   *block
	rows    int
	spilled [][3]blob
}

func (o *outputter) newGroup() *group {
	return &group{blocks: newSpool(o.memory, math.MaxInt64), chunks: make([]*chunk, len(o.leaves)), sides: make([]*chunk, len(o.leaves))}
}

// add takes over a block.
func (g *group) add(o *outputter, b *block) error {
	const small = 64 << 10
	size := o.sizeOf(b, b.rows())
	g.used = limit{g.used.rows + int64(b.rows()), g.used.bytes + size}
	if g.open != nil && size < small && o.sizeOf(g.open, g.open.rows()) < small {
		for i, s := range b.segments {
			g.open.segments[i].append(s)
		}
		o.blocks.Put(b)
		return nil
	}
	err := g.store(o)
	g.open = b
	return err
}

// store makes the open block a part.
func (g *group) store(o *outputter) (err error) {
	b := g.open
	if g.open = nil; b == nil {
		return nil
	}
	if g.blocks.admit(b.Memory()) {
		g.parts = append(g.parts, part{block: b})
		return nil
	}
	p := part{rows: b.rows(), spilled: make([][3]blob, len(b.segments))}
	for i := range b.segments {
		for j, buffer := range b.segments[i].buffers() {
			if p.spilled[i][j], err = g.blocks.spill(*buffer); err != nil {
				return err
			}
		}
	}
	g.parts = append(g.parts, p)
	o.blocks.Put(b)
	return nil
}

// segments returns a leaf's segments, loading those on disk into buffer.
func (g *group) segments(leaf int, buffer *segment) source {
	return func(add func(segment) error) (err error) {
		for _, p := range g.parts {
			s := segment{rows: p.rows}
			if p.block != nil {
				s = p.block.segments[leaf]
			} else {
				for j, field := range s.buffers() {
					if *field, err = g.blocks.load(p.spilled[leaf][j], buffer.buffers()[j]); err != nil {
						return err
					}
				}
			}
			if err := add(s); err != nil {
				return err
			}
		}
		return nil
	}
}

func (g *group) dropBlocks(o *outputter) {
	for _, p := range g.parts {
		if p.block != nil {
			o.blocks.Put(p.block)
		}
	}
	g.parts = nil
	g.blocks.release()
}

// sizeOf returns the bytes of a block's first rows.
func (o *outputter) sizeOf(b *block, rows int) (size int64) {
	for i, l := range o.leaves {
		head, _ := l.cut(b.segments[i], rows)
		size += head.size()
	}
	return size
}

// split leaves a block its first rows, and returns the others, or nil if there are none.
func (o *outputter) split(b *block, rows int) *block {
	if rows == b.rows() {
		return nil
	}
	rest := o.newBlock()
	for i, l := range o.leaves {
		head, tail := l.cut(b.segments[i], rows)
		b.segments[i] = head
		rest.segments[i].append(tail)
	}
	return rest
}
