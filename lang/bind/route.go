package bind

import (
	"fmt"
	"slices"

	"github.com/usql/usql/lang/catalog"
	"github.com/usql/usql/lang/diag"
	"github.com/usql/usql/lang/plan"
	"github.com/usql/usql/lang/types"
)

// listPartitions makes a row for each partition: its index, and then its values.
// It takes the first rows from known, and returns them all.
func (b *binder) listPartitions(table *catalog.Object, partitions []catalog.Partition, known [][]plan.Expr, at diag.Span) (*plan.Rowset, [][]plan.Expr) {
	columns := b.newColumns(slices.Insert(pick(table.Columns, table.PartitionPositions()), 0, catalog.Column{Name: "partition", Type: types.Int}))
	for i := len(known); i < len(partitions); i++ {
		known = append(known, constants(columns, append([]any{int32(i)}, partitions[i].Values...), at))
	}
	return &plan.Rowset{Name: "partitions of " + table.Name.String(), Input: &plan.Values{Columns: columns, Rows: slices.Clip(known)}}, known
}

func (b *binder) allPartitions(table *catalog.Object, at diag.Span) *plan.Rowset {
	index := b.partitionsOf(table)
	if index.list == nil {
		index.list, index.rows = b.listPartitions(table, table.Table.Partitions, index.rows, at)
	}
	return index.list
}

// joinPartitions matches rows that have a table's columns with a list of its partitions.
func (b *binder) joinPartitions(kind plan.JoinKind, rows plan.Node, table *catalog.Object, list *plan.Rowset, at diag.Span) (*plan.Join, error) {
	right := b.use(list)
	if kind == plan.LeftJoin {
		right = b.optionalSide(newRelation(right, "", origin{}), map[*field]*plan.Column{})
	}
	condition := &plan.And{Typed: boolAt(at)}
	for i, key := range pick(rows.Schema(), table.PartitionPositions()) {
		equal, err := b.x.compare(plan.Equal, key.Ref(at), right.Schema()[i+1].Ref(at), at)
		if err != nil {
			return nil, err
		}
		condition.Terms = append(condition.Terms, equal)
	}
	join := &plan.Join{Kind: kind, Left: rows, Right: right, Condition: condition, Columns: slices.Clone(rows.Schema())}
	if kind != plan.LeftAntiJoin {
		join.Columns = append(join.Columns, right.Schema()...)
	}
	return join, nil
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
	join, err := b.joinPartitions(plan.LeftJoin, rows, table, b.allPartitions(table, at), at)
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
		shown := b.x.text(operand{Expr: values[i]}).Expr
		if values[i].Type().CanBeNull() {
			shown = choose(&plan.IsNull{Typed: boolAt(at), Operand: values[i]}, text("null"), shown)
		}
		message.Parts, before = append(message.Parts, text(before+table.Columns[position].Name+" = "), shown), ", "
	}
	return b.refusal(types.Bool, message, "add it with ALTER TABLE ... ADD PARTITION; an INSERT can also say ON INTEGRITY VIOLATION IGNORE")
}

// judgePartitions tries a condition on each partition's values alone. It gives
// the partitions in which some row may pass, and those in which every row does.
// Columns are the table's, as the condition names them.
func (b *binder) judgePartitions(table *catalog.Object, columns []*plan.Column, condition plan.Expr) (some partitionSet, all []catalog.Partition) {
	keys, terms := pick(columns, table.PartitionPositions()), []plan.Expr{condition}
	if and, ok := condition.(*plan.And); ok {
		terms = and.Terms
	}
	decidable := except(terms, func(term plan.Expr) bool {
		return len(without(plan.ColumnsOf(term), keys)) > 0 || plan.Impure(term) || plan.Contains(term, isUnknownValue)
	})
	partitions := table.Table.Partitions
	if len(decidable) == 0 || len(partitions) == 0 {
		return nil, nil
	}
	sifted := b.env.Sift(&plan.And{Typed: boolAt(condition.Span()), Terms: decidable}, keys, partitions)
	if len(decidable) == len(terms) {
		all = pick(partitions, sifted.Passed)
	}
	// Where it throws, only the rows can tell whether the failure is reached.
	return partitionIDs(pick(partitions, slices.Concat(sifted.Passed, sifted.Threw))), all
}
