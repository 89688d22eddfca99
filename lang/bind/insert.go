package bind

import (
	"cmp"
	"slices"

	"github.com/usql/usql/lang/catalog"
	"github.com/usql/usql/lang/diag"
	"github.com/usql/usql/lang/plan"
	"github.com/usql/usql/lang/syntax"
)

func (b *binder) insert(s *syntax.Insert) error {
	table, err := b.find(&s.Table, catalog.KindTable, false)
	if err != nil {
		return err
	}
	partition, err := b.namedPartition(table, s)
	if err != nil {
		return err
	}
	row := make([]plan.Expr, len(table.Columns))
	if s.Partition != nil {
		for i, position := range table.PartitionPositions() {
			row[position] = constant(table.Columns[position].Type, partition[i], s.Partition.At)
		}
	}
	given, err := insertedColumns(table, s.Columns, row, s.Table.At)
	if err != nil {
		return err
	}
	source, err := b.insertedRows(s.Query, pick(table.Columns, given))
	if err != nil {
		return err
	}
	for i, column := range source.Schema() {
		row[given[i]] = column.Ref(s.Table.At)
	}
	var rows plan.Node = b.project(source, table.Columns, row)
	if s.Partition == nil {
		if rows, err = b.route(table, rows, misfits{ignore: s.Ignore, moveTo: partition}, s.Table.At); err != nil {
			return err
		}
	}
	return b.addRows(table, rows, nil, s.Table.At)
}

// namedPartition gives the values of the partition after PARTITION or MOVE TO, or nil.
func (b *binder) namedPartition(table *catalog.Object, s *syntax.Insert) ([]any, error) {
	written := cmp.Or(s.Partition, s.MoveTo)
	switch {
	case s.Ignore && table.Table.PartitionBy == nil:
		return nil, notPartitioned(table, s.Table.At)
	case written == nil:
		return nil, nil
	}
	found, err := b.findPartitions(table, false, written)
	if err != nil {
		return nil, err
	}
	return found[0].Values, nil
}

// insertedColumns gives the positions of the columns that an insert lists, or
// else of all that row lacks. In row, it sets the others that are lacking to null.
func insertedColumns(table *catalog.Object, written []*syntax.Ident, row []plan.Expr, at diag.Span) ([]int, error) {
	given, err := positions(table, written)
	if err != nil {
		return nil, err
	}
	for position, column := range table.Columns {
		switch listed := slices.Index(given, position); {
		case listed >= 0 && row[position] != nil:
			return nil, diag.Errorf(written[listed].At, "PARTITION already gives the column %s its value", column.Name).WithFix("leave it out of the list")
		case listed >= 0, row[position] != nil:
		case written == nil:
			given = append(given, position)
		case column.Type.CanBeNull():
			row[position] = constant(column.Type, nil, at)
		default:
			return nil, diag.Errorf(at, "the column %s gets no value, but is %s and cannot hold null", column.Name, column.Type).
				WithFix("add it to the list, or declare it as %s", column.Type.OrNull())
		}
	}
	return given, nil
}

// insertedRows binds the source of an INSERT, giving it these columns.
func (b *binder) insertedRows(query syntax.Query, columns []catalog.Column) (plan.Node, error) {
	if values, ok := query.(*syntax.Values); ok {
		rows, err := mapAll(values.Rows, func(row syntax.Row) ([]plan.Expr, error) {
			return b.noRows("VALUES").valuesFor(row.Cells, columns, row.At)
		})
		return &plan.Values{Columns: b.newColumns(columns), Rows: rows}, err
	}
	source, err := b.query(query)
	if err != nil {
		return nil, err
	}
	if err := checkWidth(len(source.Schema()), columns, query.Span()); err != nil {
		return nil, err
	}
	exprs, err := b.storableRow(source.Schema(), columns, query.Span())
	return b.project(source, columns, exprs), err
}

func (s *scope) valuesFor(cells []syntax.Expr, columns []catalog.Column, at diag.Span) (exprs []plan.Expr, err error) {
	if err := checkWidth(len(cells), columns, at); err != nil {
		return nil, err
	}
	exprs = make([]plan.Expr, len(cells))
	for i, cell := range cells {
		if exprs[i], err = s.valueFor(cell, columns[i]); err != nil {
			return nil, err
		}
	}
	return exprs, nil
}

func checkWidth(width int, columns []catalog.Column, at diag.Span) error {
	if width == len(columns) {
		return nil
	}
	return diag.Errorf(at, "this has %d columns, but %d are needed", width, len(columns)).WithFix("give %s, in that order", listed(namesOf(columns)))
}
