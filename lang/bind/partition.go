package bind

import (
	"bytes"
	"fmt"
	"slices"
	"strings"

	"github.com/usql/usql/lang/catalog"
	"github.com/usql/usql/lang/diag"
	"github.com/usql/usql/lang/plan"
	"github.com/usql/usql/lang/syntax"
	"github.com/usql/usql/lang/types"
	"github.com/usql/usql/lang/value"
)

// partitionValues computes the values that name a partition.
func (b *binder) partitionValues(table *catalog.Object, written []syntax.Expr, at diag.Span) ([]any, error) {
	columns := pick(table.Columns, table.PartitionPositions())
	switch {
	case len(columns) == 0:
		return nil, notPartitioned(table, at)
	case len(written) != len(columns):
		return nil, diag.Errorf(at, "this gives %d values, but a partition of %s has %d", len(written), table.Name, len(columns)).
			WithFix("give one for each of %s", listed(namesOf(columns)))
	}
	values := make([]any, len(columns))
	for i, column := range columns {
		e, err := b.noRows("PARTITION").valueFor(written[i], column)
		if err != nil {
			return nil, err
		}
		if values[i], err = b.evaluate(e); err != nil {
			return nil, err
		}
		if v := values[i]; v != values[i] {
			return nil, diag.Errorf(written[i].Span(), "NaN cannot name a partition, since it equals nothing").WithFix("choose another value")
		}
	}
	return values, nil
}

func notPartitioned(table *catalog.Object, at diag.Span) error {
	return diag.Errorf(at, "the table %s is not partitioned", table.Name).WithFix("create it with PARTITIONED BY (column)")
}

// partitionKey is the same for values that == finds equal.
func partitionKey(values []any) string {
	return fmt.Sprintf("%#v", mapEach(values, func(v any) any {
		switch v := v.(type) {
		case value.DateTime:
			return v.Ticks()
		case value.Decimal:
			return string(v.AppendSortKey(nil))
		case float32:
			return v + 0 // -0 becomes 0
		case float64:
			return v + 0
		}
		return v
	}))
}

// partitionIndex is what statement after statement needs of a table's partitions.
type partitionIndex struct {
	byKey map[string]catalog.Partition
	list  *plan.Rowset  // from listPartitions; nil until it is needed, and after a change
	rows  [][]plan.Expr // of the lists so far, which share them while partitions are only added
}

func (j *job) partitionsOf(table *catalog.Object) *partitionIndex {
	index := j.partitions[table.ID]
	if index == nil {
		index = &partitionIndex{byKey: map[string]catalog.Partition{}}
		for _, partition := range table.Table.Partitions {
			index.byKey[partitionKey(partition.Values)] = partition
		}
		j.partitions[table.ID] = index
	}
	return index
}

// findPartitions finds partitions by their values, leaving out the missing ones if they are optional.
func (b *binder) findPartitions(table *catalog.Object, optional bool, written ...*syntax.Arguments) (found []catalog.Partition, err error) {
	for _, args := range written {
		values, err := b.partitionValues(table, args.Values, args.At)
		if err != nil {
			return nil, err
		}
		partition, exists := b.partitionsOf(table).byKey[partitionKey(values)]
		if exists {
			found = append(found, partition)
		} else if !optional {
			return nil, diag.Errorf(args.At, "the table %s has no partition %s", table.Name, spellPartition(table, values)).
				WithFix("add it first: ALTER TABLE %s ADD IF NOT EXISTS PARTITION %s;", table.Name, args.At.Text())
		}
	}
	return found, nil
}

func spellPartition(table *catalog.Object, values []any) string {
	spelled := make([]string, len(values))
	for i, position := range table.PartitionPositions() {
		spelled[i] = plan.Spell(constant(table.Columns[position].Type, values[i], diag.Span{}))
	}
	return "(" + strings.Join(spelled, ", ") + ")"
}

func (b *binder) partitionExists(call *syntax.Call) (plan.Expr, error) {
	name := &syntax.ObjectName{}
	if len(call.Args) > 0 {
		name.At, name.Parts = call.Args[0].At, syntax.NameParts(call.Args[0].Value)
	}
	if name.Parts == nil {
		return nil, diag.Errorf(call.At, "PARTITION.EXISTS needs a table's name first").WithFix("write PARTITION.EXISTS(table, value, ...), with no quotes around the table")
	}
	table, err := b.read(name, catalog.KindTable)
	if err != nil {
		return nil, err
	}
	args := &syntax.Arguments{Values: mapEach(call.Args[1:], func(arg syntax.Arg) syntax.Expr { return arg.Value })}
	args.At = call.At
	found, err := b.findPartitions(table, true, args)
	return constant(types.Bool, found != nil, call.At), err
}

func (b *binder) addPartitions(table *catalog.Object, s *syntax.AlterTable) error {
	var added []catalog.Partition
	known := b.partitionsOf(table).byKey
	for _, args := range s.Partitions {
		values, err := b.partitionValues(table, args.Values, args.At)
		if err != nil {
			return err
		}
		key := partitionKey(values)
		if _, exists := known[key]; !exists {
			known[key] = catalog.Partition{ID: b.newID(), Values: values}
			added = append(added, known[key])
		} else if !s.Guarded {
			return diag.Errorf(args.At, "the partition %s of %s already exists", spellPartition(table, values), table.Name).
				WithFix("write ADD IF NOT EXISTS PARTITION")
		}
	}
	if added != nil {
		t := b.revise(table).Table
		t.Partitions, b.partitionsOf(table).list = append(t.Partitions, added...), nil
	}
	return nil
}

func (b *binder) dropPartitions(table *catalog.Object, s *syntax.AlterTable) error {
	dropped, err := b.findPartitions(table, s.Guarded, s.Partitions...)
	if dropped == nil {
		return err
	}
	for _, partition := range dropped {
		delete(b.partitionsOf(table).byKey, partitionKey(partition.Values))
	}
	ids := partitionIDs(dropped)
	index := b.partitionsOf(table)
	table, index.list, index.rows = b.revise(table), nil, nil
	table.Table.Partitions = except(table.Table.Partitions, func(partition catalog.Partition) bool { return ids.has(partition.ID) })
	return b.emptyPartitions(table, dropped, s.Table.At)
}

func (b *binder) truncate(s *syntax.Truncate) error {
	table, err := b.find(&s.Table, catalog.KindTable, false)
	if err != nil {
		return err
	}
	if s.Partitions == nil {
		b.emptyTable(table)
		return nil
	}
	emptied, err := b.findPartitions(table, false, s.Partitions...)
	if err != nil {
		return err
	}
	return b.emptyPartitions(b.revise(table), emptied, s.Table.At)
}

func (b *binder) emptyTable(table *catalog.Object) {
	delete(b.pending, table.ID)
	b.revise(table).Table.Files = nil
}

// emptyPartitions removes the rows of some partitions from a table that revise gave.
func (b *binder) emptyPartitions(table *catalog.Object, emptied []catalog.Partition, at diag.Span) error {
	ids := partitionIDs(emptied)
	takeFiles(table, ids)
	return b.revisePending(table, ids, at, func(rows plan.Node) (plan.Node, error) {
		list, _ := b.listPartitions(table, emptied, nil, at)
		return b.joinPartitions(plan.LeftAntiJoin, rows, table, list, at)
	})
}

// partitionSet is the IDs of some of a table's partitions, in order and each once. Nil stands for all its rows.
type partitionSet []value.Guid

func partitionIDs(partitions []catalog.Partition) partitionSet {
	return unite(mapEach(partitions, func(partition catalog.Partition) value.Guid { return partition.ID }))
}

func compareIDs(a, b value.Guid) int { return bytes.Compare(a[:], b[:]) }

func unite(sets ...partitionSet) partitionSet {
	all := partitionSet{}
	for _, set := range sets {
		if set == nil {
			return nil
		}
		all = append(all, set...)
	}
	slices.SortFunc(all, compareIDs)
	return slices.Compact(all)
}

func (s partitionSet) has(id value.Guid) bool {
	if len(s) == 1 { // as for most statements, which ask of every file
		return s[0] == id
	}
	_, found := slices.BinarySearchFunc(s, id, compareIDs)
	return found || s == nil
}

func (s partitionSet) meets(other partitionSet) bool {
	if len(s) > len(other) {
		s, other = other, s
	}
	return s == nil || other == nil || slices.ContainsFunc(s, other.has)
}
