package parquetfile

import (
	"errors"
	"fmt"
	"io"
	"slices"

	pq "github.com/parquet-go/parquet-go/format"

	"github.com/usql/usql/lang/types"
	"github.com/usql/usql/runtime/vector"
)

// ChunkReader reads one leaf of a row group, a page at a time. Its buffers serve one chunk after another.
//
// A chunk is a sequence of entries. Each has a definition level, which says
// how much of its path is there, and a repetition level, which is 0 where a
// row starts. Only an entry with the leaf's own definition level has a value.
type ChunkReader struct {
	// Definitions and Repetitions are the levels that Read found. For a leaf that
	// is not repeated, Repetitions is empty, and so is Definitions if no row is null.
	Definitions, Repetitions []uint8

	leaf    *Field
	convert Converter
	pages   pages
	unread  int64 // entries in later pages
	left    int   // entries in this page
	skipped int64 // rows that are yet to be passed over
	most    int   // the values of this page that make a batch

	definitions, repetitions levels
	codes                    runs
	coded                    bool // the page has codes, not plain
	plain                    Values
	decoder                  decoder
	dictionary               dictionary

	ahead     []uint8 // the repetition levels of the page's next entries
	lookahead []uint8
	scratch   []int32
	part      *vector.Vector
}

// Start begins a chunk of a file of so many bytes. Its values are to be read as t.
func (c *ChunkReader) Start(file io.ReaderAt, size int64, chunk *Chunk, leaf *Field, t *types.Type, convert Converter) error {
	if c.part == nil || c.part.Type != t {
		c.part, c.dictionary.converted = vector.New(t), vector.New(t)
	}
	c.leaf, c.convert, c.unread, c.left, c.skipped, c.ahead = leaf, convert, chunk.MetaData.NumValues, 0, 0, nil
	c.dictionary.offset = -1
	c.dictionary.set(Values{}, convert)
	if leaf.Type.V == pq.Boolean { // booleans are packed as codes are
		c.dictionary.set(Values{Bytes: []byte{0, 1}, Width: 1}, convert)
	}
	return c.pages.start(file, size, chunk)
}

// Memory returns the bytes that the reader keeps allocated.
func (c *ChunkReader) Memory() int64 {
	if c.part == nil {
		return 0
	}
	pages := cap(c.pages.buffer) + cap(c.pages.unpacked) + cap(c.decoder.bytes) + 8*cap(c.decoder.spans) + 8*cap(c.decoder.longs) + 4*cap(c.decoder.lengths)
	levels := cap(c.Definitions) + cap(c.Repetitions)
	return int64(pages+levels+cap(c.dictionary.bytes)) + c.dictionary.converted.Memory()
}

// Rows returns how many rows, from 1 to most, the next Read may take. It spoils the values last read.
func (c *ChunkReader) Rows(most int) (rows int, err error) {
	defer Contain(&err)
	if err := c.advance(); err != nil {
		return 0, err
	}
	if c.leaf.Repetition == 0 {
		return min(most, c.left, c.most), nil
	}
	if c.ahead[0] != 0 {
		return 0, Corrupt("a column starts in the middle of a row")
	}
	for _, level := range c.ahead[:min(len(c.ahead), c.most)] {
		if level == 0 {
			rows++
		}
	}
	return min(most, rows), nil
}

// Read makes dst the values of the next rows, without the nulls, and sets the levels.
func (c *ChunkReader) Read(dst *vector.Vector, rows int) (err error) {
	defer Contain(&err)
	c.Definitions, c.Repetitions = c.Definitions[:0], c.Repetitions[:0]
	if c.leaf.Repetition == 0 {
		return c.entries(dst, rows)
	}
	for dst.Reset(0); c.left > 0 || c.unread > 0; {
		if err := c.advance(); err != nil {
			return err
		}
		n := 0
		for ; n < len(c.ahead) && (c.ahead[n] != 0 || rows > 0); n++ {
			if c.ahead[n] == 0 {
				rows--
			}
		}
		if err := c.appendEntries(dst, n); err != nil || len(c.ahead) > 0 {
			return err
		}
	}
	return nil
}

func (c *ChunkReader) appendEntries(dst *vector.Vector, n int) error {
	c.Repetitions, c.ahead = append(c.Repetitions, c.ahead[:n]...), c.ahead[n:]
	if err := c.entries(c.part, n); err != nil {
		if misfit, ok := errors.AsType[*Misfit](err); ok {
			misfit.Index += dst.Len()
		}
		return err
	}
	all := vector.All(c.part.Len())
	if len(c.Repetitions) > MaxRowValues+lookahead || int64(len(dst.Bytes))+c.part.Weight(all) > MaxPageBytes {
		return &Problem{fmt.Sprintf("a row has more than %d elements or %d MiB", MaxRowValues, MaxPageBytes>>20), "write the elements as rows"}
	}
	dst.Append(c.part, all)
	return nil
}

// countValues takes n entries of the page, adds to Definitions, and returns how many have a value.
func (c *ChunkReader) countValues(n int) (int, error) {
	if c.left -= n; c.leaf.Definition == 0 || c.leaf.Repetition == 0 && c.definitions.skipHighest(n) {
		return n, nil
	}
	first := len(c.Definitions)
	c.Definitions = slices.Grow(c.Definitions, n)[:first+n]
	err := c.definitions.read(c.Definitions[first:])
	return c.definitions.countHighest(c.Definitions[first:]), err
}

// entries reads n entries of the page: it adds to Definitions, and makes dst their values.
func (c *ChunkReader) entries(dst *vector.Vector, n int) error {
	n, err := c.countValues(n)
	if err != nil {
		return err
	}
	dst.Reset(n)
	switch {
	case n == 0:
		return nil
	case c.coded:
		c.scratch = slices.Grow(c.scratch[:0], n)[:n]
		if err := c.codes.read(c.scratch); err != nil {
			return err
		}
		return c.dictionary.lookUp(dst, c.scratch, c.convert)
	case c.plain.Len() < n:
		return errShortPage
	}
	return c.convert(dst, c.plain.cut(n))
}

const lookahead = 8 * vector.MaxRows

// advance makes sure that the page has an entry left, and that its repetition level is known.
func (c *ChunkReader) advance() error {
	err := c.skipInPage()
	for err == nil && c.left == 0 {
		if err = c.nextPage(); err == nil {
			err = c.skipInPage()
		}
	}
	if err != nil || c.leaf.Repetition == 0 || len(c.ahead) > 0 {
		return err
	}
	n := min(c.left, lookahead)
	c.lookahead = slices.Grow(c.lookahead[:0], n)[:n]
	c.ahead = c.lookahead
	return c.repetitions.read(c.ahead)
}
