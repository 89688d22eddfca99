package text

import (
	"errors"
	"math"
	"slices"
	"unsafe"

	"github.com/usql/usql/lang/value"
	"github.com/usql/usql/lang/value/wtf8"
	"github.com/usql/usql/runtime/format"
	"github.com/usql/usql/runtime/vector"
)

const (
	// strip is the number of rows whose cells are held at once, so that they stay in the nearest cache.
	strip = 128
	// wide is the length up to which a text is copied in one move, with whatever follows it.
	wide = 32
)

type encoder struct {
	*outputter
	// cells holds each column's text in turn, every cell with the delimiter
	// that follows it. bounds has, for each column, its start and the end of each cell.
	cells  []byte
	bounds [][strip + 1]int
	// careful marks the string columns whose last strip needed more than copying.
	careful []bool
	rowEnds [strip]int
	scratch []byte
}

// Encode appends the rows of a batch.
func (e *encoder) Encode(dst []byte, batch *vector.Batch, ends []uint32) ([]byte, error) {
	if e.bounds == nil {
		e.bounds = make([][strip + 1]int, len(e.columns))
	}
	start, done := len(dst), 0
	for rows := range slices.Chunk(batch.Rows, strip) {
		if done == strip {
			dst = format.RoomForRows(dst, start, done, batch.Len()-done)
		}
		done += len(rows)
		e.cells = e.cells[:0]
		for c := range e.columns {
			e.bounds[c][0] = len(e.cells)
			e.formatColumn(c, batch.Columns[c], rows, e.bounds[c][1:][:len(rows)])
		}
		rowEnds := e.rowEnds[:len(rows)]
		if e.Encoding == value.UTF8 {
			dst = e.stitch(dst, rowEnds)
		} else if dst = e.transcode(dst, rowEnds); dst == nil {
			return nil, e.encodingError(batch, rows)
		}
		if ends == nil {
			continue
		} else if uint64(len(dst)) > math.MaxUint32 {
			return nil, errors.New("a batch of rows takes more than 4 GiB as text")
		}
		for i, end := range rowEnds {
			ends[i] = uint32(end)
		}
		ends = ends[len(rows):]
	}
	return dst, nil
}

// stitch appends the cells row by row, and notes where each row ends.
func (e *encoder) stitch(dst []byte, rowEnds []int) []byte {
	at := len(dst)
	dst, e.cells = reserve(dst, len(e.cells)), reserve(e.cells, 0)
	out, cells, bounds := dst[:cap(dst)], e.cells[:cap(e.cells)], e.bounds
	for row := range min(len(rowEnds), strip) {
		for c := range bounds {
			from, to := bounds[c][row], bounds[c][row+1]
			if to-from <= wide {
				moveWide(out, at, cells, from)
			} else {
				copy(out[at:], cells[from:to])
			}
			at += to - from
		}
		rowEnds[row] = at
	}
	return dst[:at]
}

// reserve makes room after b for n bytes and a wide move.
func reserve(b []byte, n int) []byte {
	if n += wide; cap(b)-len(b) < n {
		return slices.Grow(b, n+len(b)/4)
	}
	return b
}

// moveWide copies wide bytes, which the caller knows that both have.
func moveWide(dst []byte, to int, src []byte, from int) {
	type halves struct{ a, b [wide / 2]byte }
	source := (*halves)(unsafe.Add(unsafe.Pointer(unsafe.SliceData(src)), from))
	target := (*halves)(unsafe.Add(unsafe.Pointer(unsafe.SliceData(dst)), to))
	target.a, target.b = source.a, source.b
}

// transcode is stitch for another encoding than UTF-8. It returns nil if that lacks a character.
func (e *encoder) transcode(dst []byte, rowEnds []int) []byte {
	e.scratch = e.stitch(e.scratch[:0], rowEnds)
	start := 0
	for row, end := range rowEnds {
		var n int
		if dst, n = e.Encoding.EncodeStrict(dst, wtf8.View(e.scratch[start:end])); start+n < end {
			return nil
		}
		start, rowEnds[row] = end, len(dst)
	}
	return dst
}

// encodingError blames the first cell that the encoding cannot hold.
func (e *encoder) encodingError(batch *vector.Batch, rows []int32) error {
	for i, row := range rows {
		for c, column := range e.columns {
			if err := e.checkEncodes(wtf8.View(e.cells[e.bounds[c][i]:e.bounds[c][i+1]])); err != nil {
				err.Message = "output column " + column.name + ": " + err.Message
				if batch.Origin != nil {
					err.Place = batch.Origin.Locate(row)
				}
				return err
			}
		}
	}
	return errors.New("a row cannot be encoded, though each of its cells can")
}
