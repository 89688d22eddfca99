package spread

import (
	"bytes"
	"encoding/binary"
	"hash/crc32"
	"math/bits"
	"slices"

	"github.com/usql/usql/lang/plan"
	"github.com/usql/usql/lang/types"
	"github.com/usql/usql/runtime/internal/fileset"
	"github.com/usql/usql/runtime/internal/key"
	"github.com/usql/usql/runtime/internal/stage"
	"github.com/usql/usql/runtime/vector"
)

// router finds the partition of each row that a task sends.
type router struct {
	sink     *sink
	ordinal  int
	position int64 // of the next row
	report   *report

	// For the batch at hand: its columns and then its positions, and a partition for each of its Rows.
	columns    []*vector.Vector
	positions  *vector.Vector
	partitions []int32
	hashes     []uint64
	lots       []uint64 // one for each of the report's samples
}

// start takes a batch, and puts all its rows in partition 0.
func (r *router) start(b *vector.Batch) {
	if r.positions == nil {
		r.positions = vector.New(types.Long)
	}
	r.positions.Reset(b.Size)
	positions := vector.Values[int64](r.positions)
	for i, row := range b.Rows {
		positions[row] = r.position + int64(i)
	}
	r.position += int64(b.Len())
	r.columns = append(append(r.columns[:0], b.Columns...), r.positions)
	r.partitions = slices.Grow(r.partitions[:0], b.Len())[:b.Len()]
	clear(r.partitions)
}

// divider returns what sets the partitions of a batch, whose columns are given, after start.
func (r *router) divider(to *stage.Stage, columns []*plan.Column) func(*vector.Batch) error {
	divide := func(*vector.Batch) {}
	switch r.sink.Route {
	case byTask:
		divide = func(*vector.Batch) {
			for i := range r.partitions {
				r.partitions[i] = int32(r.ordinal)
			}
		}
	case byHash:
		keys := picker(columns, hashedColumns(to, r.sink.Role))
		divide = func(b *vector.Batch) { r.byKeys(keys(b.Columns), b.Rows) }
	case byRange:
		divide = r.byRange(sortKeys(to), columns)
	case byPosition:
		own := len(to.Sink.Node.Schema())
		divide = func(b *vector.Batch) { r.byPosition(b.Columns[own:], b.Rows) }
	case byPath:
		return r.byPath(to.Sink.Output, columns)
	}
	return func(b *vector.Batch) error {
		divide(b)
		return nil
	}
}

// picker returns what takes some columns out of batches of a schema. Its result is valid until its next call.
func picker(schema, columns []*plan.Column) func([]*vector.Vector) []*vector.Vector {
	indexes, picked := make([]int, len(columns)), make([]*vector.Vector, len(columns), len(columns)+1)
	for i, column := range columns {
		indexes[i] = slices.Index(schema, column)
	}
	return func(all []*vector.Vector) []*vector.Vector {
		for i, index := range indexes {
			picked[i] = all[index]
		}
		return picked
	}
}

func hashedColumns(to *stage.Stage, r role) []*plan.Column {
	join, ok := to.Sink.Node.(*plan.Join)
	switch {
	case !ok:
		return to.Sink.Node.(*plan.Window).Partition
	case r == leftRows:
		return join.LeftKeys
	default:
		return join.RightKeys
	}
}

func sortKeys(to *stage.Stage) []plan.SortKey {
	if sort, ok := to.Sink.Node.(*plan.Sort); ok {
		return sort.Keys
	}
	return to.Sink.OrderBy
}

// byHash goes by the top bits, as the order of groups and of windows' partitions does.
func (r *router) byHash(keys []*vector.Vector, rows []int32) {
	r.hashes = key.Hash(r.hashes, keys, rows)
	shift := 64 - bits.Len(uint(r.sink.Partitions-1))
	for i, hash := range r.hashes {
		r.partitions[i] = int32(hash >> shift)
	}
}

// byKeys is byHash, but for the hot keys of a join.
func (r *router) byKeys(keys []*vector.Vector, rows []int32) {
	r.byHash(keys, rows)
	r.sample(len(rows), func(i int) []byte { return binary.BigEndian.AppendUint64(nil, r.hashes[i]) })
	if len(r.sink.Hot) == 0 {
		return
	}
	for i, hash := range r.hashes {
		switch _, hot := slices.BinarySearch(r.sink.Hot, hash); {
		case hot && r.sink.Role == leftRows:
			r.partitions[i] = int32((r.position + int64(r.ordinal+i)) % int64(r.sink.Partitions))
		case hot:
			r.partitions[i] = everywhere
		}
	}
}

// byRange ends each key with the row's position, so that even equal keys are divided.
func (r *router) byRange(order []plan.SortKey, schema []*plan.Column) func(*vector.Batch) {
	const longestBound = 1 << 10
	var columns []*plan.Column
	var parts []key.SortColumn
	for _, k := range order {
		columns, parts = append(columns, k.Column), append(parts, key.SortColumn{Type: k.Column.Type, Descending: k.Descending})
	}
	pick, encoder := picker(schema, columns), key.NewSortKeys(append(parts, key.SortColumn{Type: types.Long}))
	var keys vector.Encoded
	return func(b *vector.Batch) {
		keys.Reset()
		encoder.Append(&keys, append(pick(b.Columns), r.positions), b.Rows)
		for i := range r.partitions {
			r.partitions[i] = int32(rangeOf(r.sink.Bounds, keys.Row(i)))
		}
		r.sample(b.Len(), func(i int) []byte { return bytes.Clone(keys.Row(i)[:min(len(keys.Row(i)), longestBound)]) })
	}
}

// rangeOf counts the bounds that are not above a key.
func rangeOf(bounds [][]byte, key []byte) int {
	low, high := 0, len(bounds)
	for low < high {
		if middle := (low + high) / 2; bytes.Compare(bounds[middle], key) <= 0 {
			low = middle + 1
		} else {
			high = middle
		}
	}
	return low
}

// byPosition sends a joined row back to the ordinal of its left row or, if it has none, of its right.
func (r *router) byPosition(positions []*vector.Vector, rows []int32) {
	lefts, rights := positions[0], vector.Values[int64](positions[len(positions)-1])
	for i, row := range rows {
		if lefts.IsNull(row) {
			r.partitions[i] = int32(r.sink.Lefts) + int32(rights[row]>>ordinalShift)
		} else {
			r.partitions[i] = int32(vector.Values[int64](lefts)[row] >> ordinalShift)
		}
	}
}

// byPath names the file of each distinct value, since several values can have one name.
func (r *router) byPath(output *plan.Output, schema []*plan.Column) func(*vector.Batch) error {
	const remembered = 1 << 16
	columns := output.Path.Columns()
	pick, values := picker(schema, columns), key.NewTable(plan.TypesOf(columns))
	var known []int32
	var scratch key.Scratch
	return func(b *vector.Batch) error {
		if values.Len() > remembered {
			values.Reset()
			known = known[:0]
		}
		seen := values.Insert(pick(b.Columns), b.Rows, &scratch)
		for len(known) < values.Len() {
			path, err := fileset.Name(output.Path, func(column *plan.Column) any {
				return values.Keys.Columns[slices.Index(columns, column)].Get(int32(len(known)))
			})
			if err != nil {
				return err
			}
			known = append(known, int32(crc32.ChecksumIEEE([]byte(path))%uint32(r.sink.Partitions)))
		}
		for i, value := range seen {
			r.partitions[i] = known[value]
		}
		return nil
	}
}

// sample reports the keys of some of a batch's rows. Each draws a lot by its
// position, and the share of lots that win is halved whenever there are too many.
func (r *router) sample(rows int, keyOf func(i int) []byte) {
	if r.sink.Samples == 0 {
		return
	}
	report := r.report
	report.Stride = max(1, report.Stride)
	for i := range rows {
		lot := key.Mix(key.Mix(0, uint64(r.position)-uint64(rows-i)), 0)
		if lot&uint64(report.Stride-1) != 0 {
			continue
		}
		r.lots, report.Samples = append(r.lots, lot), append(report.Samples, keyOf(i))
		if len(r.lots) > 2*r.sink.Samples {
			r.thin()
		}
	}
}

func (r *router) thin() {
	report, kept := r.report, 0
	report.Stride *= 2
	for i, lot := range r.lots {
		if lot&uint64(report.Stride-1) == 0 {
			r.lots[kept], report.Samples[kept] = lot, report.Samples[i]
			kept++
		}
	}
	r.lots, report.Samples = r.lots[:kept], report.Samples[:kept]
}
