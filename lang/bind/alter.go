package bind

import (
	"slices"
	"strings"

	"github.com/usql/usql/lang/catalog"
	"github.com/usql/usql/lang/diag"
	"github.com/usql/usql/lang/plan"
	"github.com/usql/usql/lang/syntax"
)

func (b *binder) alterTable(s *syntax.AlterTable) error {
	table, err := b.find(&s.Table, catalog.KindTable, false)
	switch {
	case err != nil:
		return err
	case s.Action == "REBUILD":
		return b.rebuild(table, s.Table.At)
	case s.Partitions != nil && s.Action == "ADD":
		return b.addPartitions(table, s)
	case s.Partitions != nil:
		return b.dropPartitions(table, s)
	}
	revised, change := b.revise(table), b.addColumn
	if s.Action == "DROP" {
		change = b.dropColumn
	}
	for _, column := range s.Columns {
		exists := slices.Contains(namesOf(revised.Columns), column.Name.Name)
		if s.Guarded && exists == (s.Action == "ADD") {
			continue
		}
		if err := change(revised, column); err != nil {
			return err
		}
	}
	return b.revisePending(table, nil, s.Table.At, func(rows plan.Node) (plan.Node, error) {
		return b.conform(rows, table.Columns, revised.Columns, s.At), nil
	})
}

func (b *binder) addColumn(table *catalog.Object, written *syntax.ColumnDef) error {
	name := written.Name
	switch {
	case slices.Contains(namesOf(table.Columns), name.Name):
		return diag.Errorf(name.At, "the table %s already has a column %s", table.Name, name.Name).WithFix("choose another name")
	case written.Type == nil:
		return diag.Errorf(name.At, "the new column %s has no type", name.Name).WithFix("write it after the name, as in %s string", name.Name)
	}
	t, err := b.columnType(written.Type)
	table.Table.LastColumn++
	table.Columns = append(table.Columns, catalog.Column{ID: table.Table.LastColumn, Name: name.Name, Type: t})
	return err
}

func (b *binder) dropColumn(table *catalog.Object, written *syntax.ColumnDef) error {
	found, err := positions(table, []*syntax.Ident{&written.Name})
	if err != nil {
		return err
	}
	t, column := table.Table, table.Columns[found[0]]
	isKey := func(key catalog.Key) bool { return key.Column == column.ID }
	needed := func(why string) error {
		return diag.Errorf(written.At, "the column %s cannot be dropped, because %s", column.Name, why).WithFix("copy the rows to a new table")
	}
	switch {
	case written.Type != nil:
		return diag.Errorf(written.Type.Span(), "DROP COLUMN takes only names").WithFix("remove the type")
	case t.Index != nil && slices.ContainsFunc(t.Index.Keys, isKey):
		return needed("it is in the index")
	case slices.Contains(t.PartitionBy, column.ID):
		return needed("the table is partitioned by it")
	case t.Distribution != nil && slices.ContainsFunc(t.Distribution.Keys, isKey):
		return needed("the table is distributed by it")
	case len(table.Columns) == 1:
		return needed("it is the only one")
	}
	table.Columns = except(table.Columns, func(other catalog.Column) bool { return other == column })
	t.Statistics = except(t.Statistics, func(s catalog.Statistics) bool { return slices.Contains(s.Columns, column.ID) })
	return nil
}

func (b *binder) renameTable(s *syntax.RenameTable) error {
	table, err := b.find(&s.Table, catalog.KindTable, s.IfExists)
	if table == nil {
		return err
	}
	within := *b
	within.schema = table.Name.Parent()
	name := syntax.Object{Name: &s.NewName}
	name.At = s.NewName.At
	place, err := within.newObject(&syntax.Created{IfNotExists: s.IfNotExists, Name: name}, catalog.KindTable)
	if place == nil {
		return err
	}
	renamed := *table
	renamed.Name = place.Name
	b.catalog.Remove(table.Name)
	b.revise(&renamed)
	if pending := b.pending[table.ID]; pending != nil {
		pending.table = renamed.Name
	}
	return nil
}

// findStatistics gives the index of a table's statistics, or -1 if they are optional and missing.
func findStatistics(table *catalog.Object, name string, at diag.Span, optional bool) (int, error) {
	names := mapEach(table.Table.Statistics, func(s catalog.Statistics) string { return s.Name })
	index := slices.Index(names, name)
	if index < 0 && !optional {
		return index, diag.Errorf(at, "the table %s has no statistics %s", table.Name, name).WithFix("write IF EXISTS").Suggest(name, names)
	}
	return index, nil
}

func (b *binder) statistics(s *syntax.Statistics) error {
	table, err := b.find(&s.Table, catalog.KindTable, false)
	if err != nil {
		return err
	}
	now := b.env.Job.Submitted
	switch index, err := findStatistics(table, s.Name.Name, s.Name.At, s.Guarded || !s.Update); {
	case s.Update && index >= 0:
		t := b.revise(table).Table
		t.Statistics = slices.Clone(t.Statistics)
		t.Statistics[index].Updated = now
		return nil
	case s.Update, index >= 0 && s.Guarded:
		return err
	case index >= 0:
		return diag.Errorf(s.Name.At, "the statistics %s already exist on %s", s.Name.Name, table.Name).WithFix("write IF NOT EXISTS")
	case s.Columns == nil:
		return diag.Errorf(s.Name.At, "these statistics name no column").WithFix("write ON %s (column)", s.Table.At.Text())
	}
	columns, err := keyColumns(table, s.Columns, "CREATE STATISTICS")
	t := b.revise(table).Table
	t.Statistics = append(t.Statistics, catalog.Statistics{ID: b.newID(), Name: s.Name.Name, Columns: columns, Created: now, Updated: now})
	return err
}

func (b *binder) dropStatistics(s *syntax.Drop) error {
	if s.Table == nil {
		return diag.Errorf(s.Name.At, "DROP STATISTICS needs their table").WithFix("add ON and the table's name")
	}
	table, err := b.find(s.Table, catalog.KindTable, s.IfExists)
	if table == nil {
		return err
	}
	index, err := findStatistics(table, strings.Join(s.Name.Parts, "."), s.Name.At, s.IfExists)
	if index >= 0 {
		t := b.revise(table).Table
		t.Statistics = slices.Delete(slices.Clone(t.Statistics), index, index+1)
	}
	return err
}
