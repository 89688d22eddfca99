package catalog

import (
	"slices"
	"time"

	"github.com/usql/usql/lang/value"
)

// Format is the plan.Format name of the extractor and the outputter of table
// files. They hold every value exactly, and match columns by name.
const Format = "Table"

// Table is a table's layout and its rows. It refers to columns by their IDs.
type Table struct {
	// LastColumn is the highest ID that a column of the table has ever had.
	LastColumn   int
	Index        *Index
	Distribution *Distribution
	PartitionBy  []int
	Partitions   []Partition
	Statistics   []Statistics
	// Files hold the rows, oldest first.
	Files []File
}

// Key is a column of an index or a distribution.
type Key struct {
	Column     int
	Descending bool
}

// Index is the clustered index, by which each file is sorted.
type Index struct {
	Name string
	Keys []Key
}

// Distribution is what DISTRIBUTED BY said. It is only recorded.
type Distribution struct {
	Scheme string // HASH, RANGE, DIRECT HASH or ROUND ROBIN
	Keys   []Key
	Count  int // INTO, or 0
}

// Partition is a part of a table, which ADD PARTITION made.
type Partition struct {
	ID value.Guid
	// Values has a value for each of PartitionBy, as in plan.Const. Each is nil or a scalar, but no byte[].
	Values []any
}

// Statistics is what CREATE STATISTICS said. It is only recorded.
type Statistics struct {
	ID               value.Guid
	Name             string
	Columns          []int
	Created, Updated time.Time
}

// File is an immutable file of rows. So that a long list need not be read, a
// Reader may give one File, with their totals, for all those that have the same
// Partition and LastColumn. Its Path then means something only to that Reader.
type File struct {
	Path      string     // as in plan.File
	Partition value.Guid // zero if the table is not partitioned
	// LastColumn is the table's when the file was written. The file has each of
	// the table's columns up to that ID, and perhaps some that were dropped since.
	LastColumn int
	Rows, Size int64
}

// Position returns the index in Columns of the column with this ID.
func (o *Object) Position(id int) int {
	return slices.IndexFunc(o.Columns, func(column Column) bool { return column.ID == id })
}

// PartitionPositions returns the Position of each column that a table is partitioned by.
func (o *Object) PartitionPositions() (positions []int) {
	for _, id := range o.Table.PartitionBy {
		positions = append(positions, o.Position(id))
	}
	return positions
}
