package parquet

import (
	"errors"
	"fmt"
	"slices"

	"github.com/usql/usql/lang/types"
	"github.com/usql/usql/runtime/format/parquetfile"
	"github.com/usql/usql/runtime/vector"
)

// column reads the values of a shape. A *parquetfile.Misfit that it returns counts rows of the batch.
type column struct {
	*shape
	parts []*column
	chunk parquetfile.ChunkReader // of a leaf
	keys  keySorter               // of a map

	// These are for a whole column, and not its parts.
	values, piece *vector.Vector
	held          int64 // the bytes that it was last found to hold
}

func newColumn(s *shape) *column {
	c := &column{}
	for _, part := range s.parts {
		c.parts = append(c.parts, newColumn(part))
	}
	return c
}

func (c *column) start(f *file, s *shape, group rowGroup) error {
	if c.shape = s; s.leaf != nil {
		err := c.chunk.Start(f.at, f.size, &group.Columns[s.leaf.Leaf], s.leaf, s.declared, s.convert)
		c.chunk.Skip(group.skipped)
		return err
	}
	for i, part := range c.parts {
		if err := part.start(f, s.parts[i], group); err != nil {
			return err
		}
	}
	return nil
}

// rows lowers a number of rows to what every leaf can give at once.
func (c *column) rows(most int) (_ int, err error) {
	if c.leaf != nil {
		return c.chunk.Rows(most)
	}
	for i := 0; i < len(c.parts) && err == nil; i++ {
		most, err = c.parts[i].rows(most)
	}
	return most, err
}

func (c *column) memory() int64 {
	size := c.chunk.Memory()
	for _, part := range c.parts {
		size += part.memory()
	}
	return size
}

// levels returns the chunk of the first leaf, whose levels also describe what is above it.
func (c *column) levels() *parquetfile.ChunkReader {
	if c.leaf != nil {
		return &c.chunk
	}
	return c.parts[0].levels()
}

func (c *column) read(rows int) error {
	if err := c.fill(c.values, rows, 0); err != nil {
		return err
	}
	if c.values.Len() != rows {
		return errLevels()
	}
	return nil
}

// some returns a run of the values that were read.
func (c *column) some(first, rows int) *vector.Vector {
	if rows == c.values.Len() {
		return c.values
	}
	if c.piece == nil {
		c.piece = vector.New(c.declared)
	}
	c.piece.Reset(0)
	c.piece.Append(c.values, vector.All(first + rows)[first:])
	return c.piece
}

func errLevels() error { return parquetfile.Corrupt("the column's levels do not agree with its rows") }

// fill reads into dst a value for each entry whose definition level is at least floor.
func (c *column) fill(dst *vector.Vector, rows int, floor int32) error {
	if c.leaf != nil {
		return c.fillLeaf(dst, rows, floor)
	}
	dst.Reset(0)
	elements := dst.Children
	if c.declared.Kind == types.KindSqlMap {
		elements = dst.Children[0].Children
	}
	for i, part := range c.parts {
		if err := part.fill(elements[i], rows, c.repeated.Definition); err != nil {
			return err
		}
	}
	n := c.findSpans(dst, floor)
	if slices.ContainsFunc(elements, func(v *vector.Vector) bool { return v.Len() != n }) {
		return errLevels()
	}
	if c.declared.Kind == types.KindSqlMap {
		return c.finishMaps(dst)
	}
	return nil
}

// findSpans gives dst its arrays or maps, and returns the number of their elements.
func (c *column) findSpans(dst *vector.Vector, floor int32) (elements int) {
	chunk := c.levels()
	for i, level := range chunk.Repetitions {
		repetition, definition := int32(level), int32(chunk.Definitions[i])
		if repetition < c.repeated.Repetition && definition >= floor {
			row := dst.Grow(1)
			if dst.Spans()[row] = (vector.Span{Offset: uint32(elements)}); definition < c.present {
				dst.SetNull(int32(row))
			}
		}
		if repetition <= c.repeated.Repetition && definition >= c.repeated.Definition && dst.Len() > 0 {
			dst.Spans()[dst.Len()-1].Len++
			elements++
		}
	}
	return elements
}

func (c *column) finishMaps(dst *vector.Vector) error {
	keys := dst.Children[0].Children[0]
	if i := slices.Index(keys.Nulls, true); i >= 0 {
		problem := parquetfile.Problem{Message: "a map has a null key", Fix: "correct the file"}
		return &parquetfile.Misfit{Problem: problem, Index: c.parts[0].rowOf(i, c.repeated.Definition)}
	}
	c.keys.sort(dst)
	return nil
}

func (c *column) fillLeaf(dst *vector.Vector, rows int, floor int32) error {
	if err := c.chunk.Read(dst, rows); err != nil {
		if misfit, ok := errors.AsType[*parquetfile.Misfit](err); ok {
			misfit.Index = c.rowOf(misfit.Index, c.present)
		}
		return err
	}
	if len(c.chunk.Definitions) <= dst.Len() {
		return nil
	}
	if spread(dst, c.chunk.Definitions, uint8(floor), uint8(c.present)); dst.Nulls != nil && !c.declared.CanBeNull() {
		problem := parquetfile.Problem{
			Message: fmt.Sprintf("the value is null, which %s cannot hold", c.declared),
			Fix:     fmt.Sprintf("declare it %s", c.declared.OrNull()),
		}
		return &parquetfile.Misfit{Problem: problem, Index: c.rowOf(slices.Index(dst.Nulls, true), floor)}
	}
	return nil
}

// rowOf returns the row of a leaf's nth entry among those with a definition level of at least floor.
func (c *column) rowOf(n int, floor int32) int {
	if len(c.chunk.Definitions) == 0 {
		return n
	}
	row := -1
	for i, definition := range c.chunk.Definitions {
		if len(c.chunk.Repetitions) == 0 || c.chunk.Repetitions[i] == 0 {
			row++
		}
		if int32(definition) >= floor {
			if n--; n < 0 {
				break
			}
		}
	}
	return row
}
