package vector

import (
	"slices"
	"sync/atomic"

	"github.com/usql/usql/lang/diag"
	"github.com/usql/usql/lang/types"
)

// The size of a batch. It has more bytes than MaxBytes only to finish a row.
const (
	MaxRows  = 2048
	MaxBytes = 1 << 20
)

// Batch is some rows of a rowset. It belongs to whoever returned it, is valid
// until their next batch, and is not to be changed: copy what you keep.
type Batch struct {
	Columns []*Vector
	// Size is the Len of every column, and Rows the ascending indexes of the
	// rows that count.
	Size int
	Rows []int32
	// Origin is nil once the rows no longer know where they were read.
	Origin Origin

	cursors []uint32 // Decode's working memory
}

// Origin finds a row of a batch in its file. It is asked only for an error
// message, so it may be slow.
type Origin interface {
	Locate(row int32) diag.Place
}

// NewBatch returns a batch with no rows.
func NewBatch(columns []*types.Type) *Batch {
	b := &Batch{Columns: make([]*Vector, len(columns))}
	for i, t := range columns {
		b.Columns[i] = New(t)
	}
	return b
}

// Len returns the number of rows that count.
func (b *Batch) Len() int { return len(b.Rows) }

// Reset gives every column n undefined rows, and selects them all.
func (b *Batch) Reset(n int) {
	for _, column := range b.Columns {
		column.Reset(n)
	}
	b.SelectAll(n)
	b.Origin = nil
}

// SelectAll says that the columns have n rows, and that all count.
func (b *Batch) SelectAll(n int) { b.Size, b.Rows = n, All(n) }

// Append adds copies of some rows of columns to a batch in which all rows count.
func (b *Batch) Append(columns []*Vector, rows []int32) {
	for i, column := range b.Columns {
		column.Append(columns[i], rows)
	}
	b.SelectAll(b.Size + len(rows))
}

// Clone returns a copy of the rows that count, which shares nothing with b.
func (b *Batch) Clone() *Batch {
	clone := &Batch{Columns: make([]*Vector, len(b.Columns))}
	for i, column := range b.Columns {
		clone.Columns[i] = New(column.Type)
	}
	clone.Append(b.Columns, b.Rows)
	return clone
}

// Memory returns the bytes that b keeps allocated.
func (b *Batch) Memory() (size int64) {
	for _, column := range b.Columns {
		size += column.Memory()
	}
	return size
}

var identity atomic.Pointer[[]int32]

// All returns the selection 0, 1, ... n-1. It is shared, so never write to it.
func All(n int) []int32 {
	if known := identity.Load(); known != nil && n <= len(*known) {
		return (*known)[:n:n]
	}
	rows := make([]int32, max(n+n/4, 4*MaxRows))
	for i := range rows {
		rows[i] = int32(i)
	}
	identity.Store(&rows)
	return rows[:n:n]
}

// NotNull returns those of rows where v is not null: rows itself if v has no
// nulls, else a selection that it builds in *scratch.
func (v *Vector) NotNull(rows []int32, scratch *[]int32) []int32 {
	if v.Nulls == nil {
		return rows
	}
	*scratch = slices.Grow((*scratch)[:0], len(rows))
	kept, nulls, n := (*scratch)[:len(rows)], v.Nulls, 0
	for _, row := range rows {
		kept[n] = row
		if !nulls[row] {
			n++
		}
	}
	return kept[:n]
}

// Weight returns the bytes that a copy of some rows would take. It counts each
// element of a list as the average one, so its time does not depend on their number.
func (v *Vector) Weight(rows []int32) int64 {
	if v.layout != Text && v.layout != List {
		return int64(len(rows)) * v.averageWeight()
	}
	length, spans := int64(0), v.Spans()
	if v.Nulls == nil {
		for _, row := range rows {
			length += int64(spans[row].Len)
		}
	} else {
		for _, row := range rows {
			if !v.Nulls[row] {
				length += int64(spans[row].Len)
			}
		}
	}
	if v.layout == List {
		length *= v.Children[0].averageWeight()
	}
	return int64(len(rows)*v.width) + length
}

// Weight returns the bytes that a copy of some rows of columns would take.
func Weight(columns []*Vector, rows []int32) (bytes int64) {
	for _, column := range columns {
		bytes += column.Weight(rows)
	}
	return bytes
}

func (v *Vector) averageWeight() int64 {
	rows := int64(max(v.n, 1))
	weight := int64(v.width) + int64(len(v.Bytes))/rows
	for _, child := range v.Children {
		weight += child.averageWeight() * int64(child.n) / rows
	}
	return weight
}
