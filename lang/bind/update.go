package bind

import (
	"slices"

	"github.com/usql/usql/lang/catalog"
	"github.com/usql/usql/lang/diag"
	"github.com/usql/usql/lang/plan"
	"github.com/usql/usql/lang/syntax"
	"github.com/usql/usql/lang/types"
)

// target is the table of a DELETE, UPDATE or MERGE.
type target struct {
	table *catalog.Object
	at    diag.Span
	// relation names its columns. Which rows are read depends on the statement's
	// condition, so its node is a Project whose input is set once that is bound.
	relation *relation
	rows     *plan.Project
}

func (b *binder) target(written *syntax.Target) (*target, error) {
	table, err := b.find(&written.Table, catalog.KindTable, false)
	if err != nil {
		return nil, err
	}
	alias, rows := "", b.project(nil, table.Columns, nil)
	if written.Alias != nil {
		alias = written.Alias.Name
	}
	return &target{table, written.Table.At, newRelation(rows, alias, origin{table.Name.Object, table.Name.String()}), rows}, nil
}

// from sets the target's rows.
func (t *target) from(rows plan.Node) { t.rows.Input, t.rows.Exprs = rows, refs(rows.Schema(), t.at) }

// moves reports whether a row's new values may put it in another partition.
func (t *target) moves(row []plan.Expr) bool {
	return slices.ContainsFunc(t.table.PartitionPositions(), func(i int) bool { return !plan.Same(row[i], t.rows.Columns[i].Ref(t.at)) })
}

// where binds the condition of a DELETE or UPDATE.
func (b *binder) where(t *target, written syntax.Expr) (plan.Expr, error) {
	if written == nil {
		return constant(types.Bool, true, t.at), nil
	}
	return b.x.bindCondition(b.over(t.relation, "WHERE"), written)
}

func (b *binder) deleteRows(s *syntax.Delete) error {
	t, err := b.target(&s.Target)
	if err != nil {
		return err
	}
	if s.Where == nil {
		b.emptyTable(t.table)
		return nil
	}
	condition, err := b.where(t, s.Where)
	if err != nil {
		return err
	}
	reached, emptied := b.judgePartitions(t.table, t.rows.Columns, condition)
	if len(emptied) > 0 {
		t.table = b.revise(t.table)
		if err := b.emptyPartitions(t.table, emptied, t.at); err != nil {
			return err
		}
	}
	rows, in := b.takeRows(t.table, reached, t.at)
	t.from(rows)
	return b.addRows(t.table, &plan.Filter{Input: t.rows, Condition: negation(condition)}, in, t.at)
}

func (b *binder) update(s *syntax.Update) error {
	if s.From != nil {
		return b.updateFrom(s)
	}
	t, err := b.target(&s.Target)
	if err != nil {
		return err
	}
	row, err := b.over(t.relation, "SET").updatedRow(t, s.Set)
	if err != nil {
		return err
	}
	condition, err := b.where(t, s.Where)
	if err != nil {
		return err
	}
	reached, _ := b.judgePartitions(t.table, t.rows.Columns, condition)
	rows, in := b.takeRows(t.table, reached, t.at)
	t.from(rows)
	computed := &extension{script: b.plan}
	chosen := computed.column(condition).Ref(t.at)
	for i, old := range refs(t.rows.Columns, t.at) {
		if !plan.Same(row[i], old) {
			row[i] = choose(chosen, row[i], old)
		}
	}
	rows = b.project(computed.over(t.rows), t.table.Columns, row)
	if t.moves(row) {
		return b.addRouted(t, rows)
	}
	return b.addRows(t.table, rows, in, t.at)
}

// updateFrom is a MERGE on the WHERE. Where FROM has the table too, T-SQL takes
// that for the target and other dialects for a copy, so the script must say which.
func (b *binder) updateFrom(s *syntax.Update) error {
	m, err := b.newMerger(&s.Target, s.From)
	if err != nil {
		return err
	}
	if s.Target.Alias == nil && m.source.aliases[m.table.Name.String()] {
		return diag.Errorf(s.From.Span(), "FROM names %s again, which would be a second copy of it and not the rows to change", m.table.Name).
			WithFix("leave it out of FROM and join in WHERE; to use a copy, give the target an alias: UPDATE %s AS target", m.at.Text())
	}
	return m.bind(s.Where, []*syntax.MergeWhen{{Clause: s.Clause, Set: s.Set}})
}

// addRouted adds rows whose partition columns may have any values.
func (b *binder) addRouted(t *target, rows plan.Node) error {
	rows, err := b.route(t.table, rows, misfits{}, t.at)
	if err != nil {
		return err
	}
	return b.addRows(t.table, rows, nil, t.at)
}

// updatedRow gives the new value of each of the target's columns, in terms of the old row.
func (s *scope) updatedRow(t *target, set []*syntax.SetColumn) ([]plan.Expr, error) {
	names, err := mapAll(set, func(item *syntax.SetColumn) (*syntax.Ident, error) {
		column, err := s.named(t.relation, &item.Column)
		if err != nil {
			return nil, err
		}
		return &syntax.Ident{Extent: item.Column.Extent, Name: column.Name}, nil
	})
	if err != nil {
		return nil, err
	}
	changed, err := positions(t.table, names)
	row := refs(t.rows.Columns, t.at)
	for i, position := range changed {
		if row[position], err = s.valueFor(set[i].Value, t.table.Columns[position]); err != nil {
			break
		}
	}
	return row, err
}
