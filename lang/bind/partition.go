package bind

import (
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

// partitionsOf indexes a table's partitions by partitionKey. The index lasts from statement to statement.
func (j *job) partitionsOf(table *catalog.Object) map[string]catalog.Partition {
	if j.partitions[table.ID] == nil {
		j.partitions[table.ID] = map[string]catalog.Partition{}
		for _, partition := range table.Table.Partitions {
			j.partitions[table.ID][partitionKey(partition.Values)] = partition
		}
	}
	return j.partitions[table.ID]
}

// findPartitions finds partitions by their values, leaving out the missing ones if they are optional.
func (b *binder) findPartitions(table *catalog.Object, optional bool, written ...*syntax.Arguments) (found []catalog.Partition, err error) {
	for _, args := range written {
		values, err := b.partitionValues(table, args.Values, args.At)
		if err != nil {
			return nil, err
		}
		partition, exists := b.partitionsOf(table)[partitionKey(values)]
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
		name.At, name.Parts = call.Args[0].At, nameParts(call.Args[0].Value)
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
	known := b.partitionsOf(table)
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
		t.Partitions = append(t.Partitions, added...)
	}
	return nil
}

func (b *binder) dropPartitions(table *catalog.Object, s *syntax.AlterTable) error {
	dropped, err := b.findPartitions(table, s.Guarded, s.Partitions...)
	if dropped == nil {
		return err
	}
	for _, partition := range dropped {
		delete(b.partitionsOf(table), partitionKey(partition.Values))
	}
	ids := partitionIDs(dropped)
	table = b.revise(table)
	table.Table.Partitions = except(table.Table.Partitions, func(partition catalog.Partition) bool { return ids[partition.ID] })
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
	table.Table.Files = except(table.Table.Files, func(file catalog.File) bool { return ids[file.Partition] })
	return b.revisePending(table, at, func(rows plan.Node) (plan.Node, error) {
		return b.joinPartitions(plan.LeftAntiJoin, rows, table, emptied, at)
	})
}

func partitionIDs(partitions []catalog.Partition) map[value.Guid]bool {
	ids := map[value.Guid]bool{}
	for _, partition := range partitions {
		ids[partition.ID] = true
	}
	return ids
}

// joinPartitions matches rows that have a table's columns with some of its
// partitions. The right side has each partition's index, and then its values.
func (b *binder) joinPartitions(kind plan.JoinKind, rows plan.Node, table *catalog.Object, partitions []catalog.Partition, at diag.Span) (*plan.Join, error) {
	keys := pick(rows.Schema(), table.PartitionPositions())
	list, condition := &plan.Values{}, &plan.And{Typed: boolAt(at)}
	addColumn := func(name string, t *types.Type) *plan.Column {
		if kind == plan.LeftJoin {
			t = t.OrNull()
		}
		list.Columns = append(list.Columns, b.plan.NewColumn(name, t))
		return list.Columns[len(list.Columns)-1]
	}
	addColumn("partition", types.Int)
	for _, key := range keys {
		equal, err := b.x.compare(plan.Equal, key.Ref(at), addColumn(key.Name, key.Type).Ref(at), at)
		if err != nil {
			return nil, err
		}
		condition.Terms = append(condition.Terms, equal)
	}
	for i, partition := range partitions {
		list.Rows = append(list.Rows, constants(list.Columns, append([]any{int32(i)}, partition.Values...), at))
	}
	join := &plan.Join{Kind: kind, Left: rows, Right: list, Condition: condition, Columns: slices.Clone(rows.Schema())}
	if kind != plan.LeftAntiJoin {
		join.Columns = append(join.Columns, list.Columns...)
	}
	return join, nil
}

func constants(columns []*plan.Column, values []any, at diag.Span) []plan.Expr {
	exprs := make([]plan.Expr, len(columns))
	for i, column := range columns {
		exprs[i] = constant(column.Type, values[i], at)
	}
	return exprs
}

// misfits says what becomes of a row that fits no partition. By default it is an error.
type misfits struct {
	ignore bool
	moveTo []any
}

// route gives each row the very values of its partition, as a later scan will.
func (b *binder) route(table *catalog.Object, rows plan.Node, policy misfits, at diag.Span) (plan.Node, error) {
	positions := table.PartitionPositions()
	if len(positions) == 0 {
		return rows, nil
	}
	join, err := b.joinPartitions(plan.LeftJoin, rows, table, table.Table.Partitions, at)
	if err != nil {
		return nil, err
	}
	partition, exprs := join.Right.Schema(), refs(rows.Schema(), at)
	fits := notNull(partition[0], at)
	var input plan.Node = join
	switch {
	case policy.ignore:
		input = &plan.Filter{Input: join, Condition: fits}
	case policy.moveTo == nil:
		input = insist(join, fits, b.noPartition(table, pick(exprs, positions), at))
	}
	for i, position := range positions {
		t := table.Columns[position].Type
		if exprs[position] = unwrap(partition[i+1], t, at); policy.moveTo != nil {
			exprs[position] = choose(fits, exprs[position], constant(t, policy.moveTo[i], at))
		}
	}
	return b.project(input, table.Columns, exprs), nil
}

func (b *binder) noPartition(table *catalog.Object, values []plan.Expr, at diag.Span) plan.Expr {
	text := func(s string) plan.Expr { return constant(types.String, s, at) }
	message := &plan.Concat{Typed: typedAt(types.String, at)}
	before := fmt.Sprintf("the table %s has no partition for the row with ", table.Name)
	for i, position := range table.PartitionPositions() {
		var shown plan.Expr = b.x.text(operand{Expr: values[i]}).Expr
		if values[i].Type().CanBeNull() {
			shown = choose(&plan.IsNull{Typed: boolAt(at), Operand: values[i]}, text("null"), shown)
		}
		message.Parts, before = append(message.Parts, text(before+table.Columns[position].Name+" = "), shown), ", "
	}
	return b.refusal(types.Bool, message, "add it with ALTER TABLE ... ADD PARTITION; an INSERT can also say ON INTEGRITY VIOLATION IGNORE")
}

// judgePartitions tries a condition on each partition's values alone. It gives
// the partitions in which no row can pass, and those in which every row does.
// Columns are the table's, as the condition names them.
func (b *binder) judgePartitions(table *catalog.Object, columns []*plan.Column, condition plan.Expr) (none, all []catalog.Partition) {
	keys, terms := pick(columns, table.PartitionPositions()), []plan.Expr{condition}
	if and, ok := condition.(*plan.And); ok {
		terms = and.Terms
	}
	decidable := except(terms, func(term plan.Expr) bool { return len(without(plan.ColumnsOf(term), keys)) > 0 || plan.Impure(term) })
	if len(decidable) == 0 {
		return nil, nil
	}
	test, known := &plan.And{Typed: boolAt(condition.Span()), Terms: decidable}, map[*plan.Column]plan.Expr{}
	for _, partition := range table.Table.Partitions {
		for i, v := range constants(keys, partition.Values, test.At) {
			known[keys[i]] = v
		}
		switch passes, err := b.env.Evaluate(plan.Substitute(test, known)); {
		case err != nil: // only the rows can tell whether the failure is reached
		case passes == false:
			none = append(none, partition)
		case len(decidable) == len(terms):
			all = append(all, partition)
		}
	}
	return none, all
}
