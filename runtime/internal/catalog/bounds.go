package catalog

import (
	"errors"
	"math"
	"slices"
	"sync"

	model "github.com/usql/usql/lang/catalog"
	"github.com/usql/usql/lang/plan"
	"github.com/usql/usql/lang/types"
	"github.com/usql/usql/runtime/format"
	"github.com/usql/usql/runtime/internal/builtin"
	"github.com/usql/usql/runtime/vector"
)

// bounds are the least and the greatest value that a file has in a column, but for null and NaN.
type bounds struct {
	Column   int     `json:"column"`
	Least    *string `json:"least"`
	Greatest *string `json:"greatest"`
}

// span is bounds, parsed. The zero span says nothing.
type span struct {
	column          string
	of              *types.Type
	order           builtin.Order
	least, greatest any
}

func (b *bounds) span(columns []model.Column) (span, error) {
	if b == nil || columnAt(columns, b.Column) < 0 || b.Least == nil || b.Greatest == nil {
		return span{}, nil
	}
	column := columns[columnAt(columns, b.Column)]
	least, leastErr := parseValue(column.Type, b.Least)
	greatest, greatestErr := parseValue(column.Type, b.Greatest)
	return span{column.Name, column.Type, orderOf(column.Type), least, greatest}, errors.Join(leastErr, greatestErr)
}

// excludes reports whether a predicate on the span's column is false of all its values.
func (s span) excludes(p format.Predicate) bool {
	const least, greatest, first = 0, 1, 2
	v := vectorOf(s.of, append([]any{s.least, s.greatest}, p.Values...)...)
	switch p.Op {
	case format.Equal:
		return !slices.ContainsFunc(vector.All(v.Len())[first:], func(i int32) bool { return s.order(v, least, v, i) <= 0 && s.order(v, i, v, greatest) <= 0 })
	case format.Less:
		return s.order(v, least, v, first) >= 0
	case format.LessEqual:
		return s.order(v, least, v, first) > 0
	case format.Greater:
		return s.order(v, greatest, v, first) <= 0
	case format.GreaterEqual:
		return s.order(v, greatest, v, first) < 0
	}
	return false
}

func vectorOf(t *types.Type, values ...any) *vector.Vector {
	v := vector.New(t)
	v.Reset(len(values))
	for i, x := range values {
		v.Set(int32(i), x)
	}
	return v
}

// Excludes reports whether a file that Files has given has no row that passes predicates on some fields.
func (s *Snapshot) Excludes(path string, fields []*plan.Column, predicates []format.Predicate) bool {
	span := s.listed[path].span
	return span.order != nil && slices.ContainsFunc(predicates, func(p format.Predicate) bool {
		return fields[p.Column].Name == span.column && span.excludes(p)
	})
}

// orderOf returns nil for a type that has no bounds.
func orderOf(t *types.Type) builtin.Order {
	if slices.Contains([]types.Kind{types.KindBool, types.KindBytes, types.KindEnum, types.KindTimeSpan, types.KindDateTimeOffset, types.KindRecord}, t.Kind) {
		return nil
	}
	order, _ := builtin.KeyOrder(t)
	return order
}

// extremes finds the least and the greatest value in each partition.
type extremes struct {
	order   builtin.Order
	found   []extreme
	touched []*extreme
}

type extreme struct {
	values          *vector.Vector // the least and the greatest of earlier batches, or nil
	least, greatest int32          // rows of this batch, if it is touched
	touched         bool
}

// add takes some rows, and the partition of each row if there are several.
func (x *extremes) add(v *vector.Vector, rows, partitions []int32) {
	for _, row := range rows {
		e := &x.found[0]
		if partitions != nil {
			e = &x.found[partitions[row]]
		}
		switch {
		case v.IsNull(row) || isNaN(v, row):
		case !e.touched:
			e.least, e.greatest, e.touched, x.touched = row, row, true, append(x.touched, e)
		case x.order(v, row, v, e.greatest) > 0:
			e.greatest = row
		case x.order(v, row, v, e.least) < 0:
			e.least = row
		}
	}
	for _, e := range x.touched {
		x.merge(e, v)
	}
	x.touched = x.touched[:0]
}

func (x *extremes) merge(e *extreme, v *vector.Vector) {
	switch e.touched = false; {
	case e.values == nil:
		e.values = vectorOf(v.Type, v.Get(e.least), v.Get(e.greatest))
		return
	case x.order(v, e.least, e.values, 0) < 0:
		e.values = vectorOf(v.Type, v.Get(e.least), e.values.Get(1))
	}
	if x.order(v, e.greatest, e.values, 1) > 0 {
		e.values = vectorOf(v.Type, e.values.Get(0), v.Get(e.greatest))
	}
}

func isNaN(v *vector.Vector, row int32) bool {
	return v.Type.Kind == types.KindDouble && math.IsNaN(vector.Values[float64](v)[row]) ||
		v.Type.Kind == types.KindFloat && math.IsNaN(float64(vector.Values[float32](v)[row]))
}

func (x *extremes) of(partition int) (least, greatest any) {
	if v := x.found[partition].values; v != nil {
		return v.Get(0), v.Get(1)
	}
	return nil, nil
}

// Watcher finds the bounds of a table's new files, in the first column of its
// index that is not the same throughout a file.
type Watcher struct {
	output   *plan.Output
	column   int // the key's ID
	position int // and its place among the output's columns
	mutex    sync.Mutex
	extremes extremes
}

func newWatcher(change model.Change) *Watcher {
	t, columns := change.After.Table, change.After.Columns
	if t.Index == nil {
		return nil
	}
	first := slices.IndexFunc(t.Index.Keys, func(k model.Key) bool { return !slices.Contains(t.PartitionBy, k.Column) })
	if first < 0 {
		return nil
	}
	position := columnAt(columns, t.Index.Keys[first].Column)
	order := orderOf(columns[position].Type)
	if order == nil {
		return nil
	}
	return &Watcher{
		output: change.Write.Output, column: columns[position].ID, position: position,
		extremes: extremes{order: order, found: make([]extreme, max(1, len(t.Partitions)))},
	}
}

// Columns returns the key and then any partition, as the optimized output calls them.
func (w *Watcher) Columns() []*plan.Column {
	return append([]*plan.Column{w.output.Columns[w.position]}, w.output.Path.Columns()...)
}

// See takes some rows of the Columns. Many threads can call it at once.
func (w *Watcher) See(columns []*vector.Vector, rows []int32) {
	var partitions []int32
	if len(columns) > 1 {
		partitions = vector.Values[int32](columns[1])
	}
	w.mutex.Lock()
	defer w.mutex.Unlock()
	w.extremes.add(columns[0], rows, partitions)
}

// bounds returns those of a partition's new file, unless they are too long to be worth keeping.
func (w *Watcher) bounds(partition int) *bounds {
	const longest = 256
	if w == nil {
		return nil
	}
	least, greatest := w.extremes.of(partition)
	b := &bounds{w.column, spellValue(least), spellValue(greatest)}
	if least == nil || max(len(*b.Least), len(*b.Greatest)) > longest {
		return nil
	}
	return b
}
