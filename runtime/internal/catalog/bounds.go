package catalog

import (
	"cmp"
	"errors"
	"slices"
	"strings"
	"sync"

	model "github.com/usql/usql/lang/catalog"
	"github.com/usql/usql/lang/plan"
	"github.com/usql/usql/lang/types"
	"github.com/usql/usql/lang/value"
	"github.com/usql/usql/runtime/format"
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
	order           order
	least, greatest any
}

func (b *bounds) span(columns []model.Column) (span, error) {
	if b == nil || columnAt(columns, b.Column) < 0 || b.Least == nil || b.Greatest == nil {
		return span{}, nil
	}
	column := columns[columnAt(columns, b.Column)]
	least, leastErr := parseValue(column.Type, b.Least)
	greatest, greatestErr := parseValue(column.Type, b.Greatest)
	return span{column.Name, orderOf(column.Type), least, greatest}, errors.Join(leastErr, greatestErr)
}

// excludes reports whether a predicate on the span's column is false of all its values.
func (s span) excludes(p format.Predicate) bool {
	switch compare := s.order.compareBoxed; p.Op {
	case format.Equal:
		return !slices.ContainsFunc(p.Values, func(v any) bool { return compare(s.least, v) <= 0 && compare(v, s.greatest) <= 0 })
	case format.Less:
		return compare(s.least, p.Values[0]) >= 0
	case format.LessEqual:
		return compare(s.least, p.Values[0]) > 0
	case format.Greater:
		return compare(s.greatest, p.Values[0]) <= 0
	case format.GreaterEqual:
		return compare(s.greatest, p.Values[0]) < 0
	}
	return false
}

// Excludes reports whether a file that Files has given has no row that passes predicates on some fields.
func (s *Snapshot) Excludes(path string, fields []*plan.Column, predicates []format.Predicate) bool {
	span := s.listed[path].span
	return span.order != nil && slices.ContainsFunc(predicates, func(p format.Predicate) bool {
		return fields[p.Column].Name == span.column && span.excludes(p)
	})
}

// order compares the values of one type.
type order interface {
	compareBoxed(a, b any) int
	newExtremes(partitions int) extremes
}

// orderOf returns nil for a type that has no bounds.
func orderOf(t *types.Type) order {
	switch t.Kind {
	case types.KindSByte:
		return fixed(cmp.Compare[int8])
	case types.KindByte:
		return fixed(cmp.Compare[uint8])
	case types.KindShort:
		return fixed(cmp.Compare[int16])
	case types.KindUShort, types.KindChar:
		return fixed(cmp.Compare[uint16])
	case types.KindInt:
		return fixed(cmp.Compare[int32])
	case types.KindUInt:
		return fixed(cmp.Compare[uint32])
	case types.KindLong:
		return fixed(cmp.Compare[int64])
	case types.KindULong:
		return fixed(cmp.Compare[uint64])
	case types.KindFloat:
		return fixed(cmp.Compare[float32])
	case types.KindDouble:
		return fixed(cmp.Compare[float64])
	case types.KindDecimal:
		return fixed(value.Decimal.Cmp)
	case types.KindGuid:
		return fixed(value.Guid.Cmp)
	case types.KindDateTime:
		return fixed(func(a, b value.DateTime) int { return cmp.Compare(a.Ticks(), b.Ticks()) })
	case types.KindString:
		return ordering[string]{strings.Compare, func(v *vector.Vector, row int32) string { return v.Spans()[row].In(v.Bytes) }, strings.Clone}
	}
	return nil
}

type ordering[T comparable] struct {
	compare func(a, b T) int
	at      func(v *vector.Vector, row int32) T
	own     func(T) T // copies what is only a view of a vector
}

func fixed[T comparable](compare func(a, b T) int) order {
	return ordering[T]{compare, func(v *vector.Vector, row int32) T { return vector.Values[T](v)[row] }, func(v T) T { return v }}
}

func (o ordering[T]) compareBoxed(a, b any) int { return o.compare(a.(T), b.(T)) }

func (o ordering[T]) newExtremes(partitions int) extremes {
	return &extremesOf[T]{ordering: o, found: make([]extreme[T], partitions)}
}

// extremes finds the least and the greatest value in each partition.
type extremes interface {
	// add takes some rows, and the partition of each row if there are several.
	add(v *vector.Vector, rows, partitions []int32)
	of(partition int) (least, greatest any)
}

type extremesOf[T comparable] struct {
	ordering[T]
	found    []extreme[T]
	borrowed []*extreme[T]
}

type extreme[T any] struct {
	least, greatest T
	set, borrowed   bool
}

func (x *extremesOf[T]) add(v *vector.Vector, rows, partitions []int32) {
	for _, row := range rows {
		if v.IsNull(row) {
			continue
		}
		e, item := &x.found[0], x.at(v, row)
		if partitions != nil {
			e = &x.found[partitions[row]]
		}
		switch {
		case isNaN(item):
			continue
		case !e.set:
			e.least, e.greatest, e.set = item, item, true
		case x.compare(item, e.least) < 0:
			e.least = item
		case x.compare(item, e.greatest) > 0:
			e.greatest = item
		default:
			continue
		}
		if !e.borrowed {
			e.borrowed, x.borrowed = true, append(x.borrowed, e)
		}
	}
	for _, e := range x.borrowed {
		e.least, e.greatest, e.borrowed = x.own(e.least), x.own(e.greatest), false
	}
	x.borrowed = x.borrowed[:0]
}

func isNaN[T comparable](v T) bool { return v != v }

func (x *extremesOf[T]) of(partition int) (least, greatest any) {
	if e := x.found[partition]; e.set {
		return e.least, e.greatest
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
		extremes: order.newExtremes(max(1, len(t.Partitions))),
	}
}

// Columns returns the key and then any partition, as the optimized output calls them.
func (w *Watcher) Columns() []*plan.Column {
	columns := []*plan.Column{w.output.Columns[w.position]}
	for _, part := range w.output.Path.Parts {
		if part.Column != nil {
			columns = append(columns, part.Column)
		}
	}
	return columns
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
