package bind

import (
	"math"
	"slices"
	"strings"

	"github.com/usql/usql/lang/catalog"
	"github.com/usql/usql/lang/diag"
	"github.com/usql/usql/lang/plan"
	"github.com/usql/usql/lang/syntax"
	"github.com/usql/usql/lang/types"
)

func (b *binder) createTable(s *syntax.CreateTable) error {
	if s.External || s.DataSource != nil {
		return b.createExternalTable(s)
	}
	table, err := b.newObject(&s.Created, catalog.KindTable)
	if table == nil {
		return err
	}
	table.Table = &catalog.Table{}
	rows, err := b.tableColumns(table, s)
	if err != nil {
		return err
	}
	for _, item := range s.Items {
		if index := item.Index; index != nil {
			if err := b.addIndex(table, &index.Name, index.Keys, index.Layout); err != nil {
				return err
			}
		}
	}
	if err := b.addLayout(table, s.Layout); err != nil {
		return err
	}
	b.catalog.Put(table)
	switch {
	case rows == nil:
		return nil
	case table.Table.PartitionBy != nil:
		return partitionsFirst(s.Name.At)
	}
	return b.addRows(table, rows, nil, s.Name.At)
}

func partitionsFirst(at diag.Span) error {
	return diag.Errorf(at, "a partitioned table must start empty, since it has no partitions yet").
		WithFix("create it with a list of columns, use ALTER TABLE ... ADD PARTITION, and then INSERT")
}

// tableColumns gives a new table its columns, and returns its query if it has one.
func (b *binder) tableColumns(table *catalog.Object, s *syntax.CreateTable) (rows plan.Node, err error) {
	var written []*syntax.Column
	for _, item := range s.Items {
		if item.Column != nil {
			written = append(written, item.Column)
		}
	}
	switch {
	case (written == nil) == (s.Query == nil):
		err = diag.Errorf(s.Name.At, "a table needs either a list of columns or a query").
			WithFix("write CREATE TABLE t (name type, ...); or CREATE TABLE t (INDEX ...) AS SELECT ...;")
	case written != nil:
		table.Columns, err = b.statedColumns(written)
	default:
		if rows, err = b.query(s.Query); err == nil {
			table.Columns = columnsOf(rows)
			err = checkStorable(plan.Format{At: s.Query.Span(), Name: "a table"}, rows.Schema())
		}
	}
	table.Table.LastColumn = len(table.Columns)
	return rows, err
}

// statedColumns binds a list of names and types.
func (b *binder) statedColumns(written []*syntax.Column) ([]catalog.Column, error) {
	seen := nameSet{}
	return mapAll(written, func(column *syntax.Column) (catalog.Column, error) {
		t, err := b.columnType(column.Type)
		err = firstError(err, seen.add(column.Name.Name, column.Name.At))
		return catalog.Column{ID: len(seen), Name: column.Name.Name, Type: t}, err
	})
}

func (b *binder) columnType(written syntax.Type) (*types.Type, error) {
	t, err := b.x.resolveType(written)
	if err == nil && (!isColumnType(t) || t.HasUserDefined()) {
		err = diag.Errorf(written.Span(), "a column cannot have the type %s", t).
			WithFix("use a number, string, bool, DateTime, Guid, byte[], SQL.ARRAY or SQL.MAP")
	}
	return t, err
}

func columnsOf(node plan.Node) (columns []catalog.Column) {
	for i, column := range node.Schema() {
		columns = append(columns, catalog.Column{ID: i + 1, Name: column.Name, Type: column.Type})
	}
	return columns
}

func namesOf(columns []catalog.Column) []string {
	return mapEach(columns, func(column catalog.Column) string { return column.Name })
}

// positions finds the named columns of a table, none of which may be named twice.
func positions(table *catalog.Object, written []*syntax.Ident) ([]int, error) {
	names, seen := namesOf(table.Columns), nameSet{}
	return mapAll(written, func(name *syntax.Ident) (int, error) {
		position := slices.Index(names, name.Name)
		switch {
		case position < 0:
			return 0, diag.Errorf(name.At, "the table %s has no column %s", table.Name, name.Name).
				WithFix("its columns are %s", listed(names)).Suggest(name.Name, names)
		case seen.add(name.Name, name.At) != nil:
			return 0, diag.Errorf(name.At, "the column %s is listed twice", name.Name).WithFix("remove one")
		}
		return position, nil
	})
}

// keyColumns gives the IDs of columns whose values use compares.
func keyColumns(table *catalog.Object, written []*syntax.Ident, use string) ([]int, error) {
	ids, err := positions(table, written)
	for i, position := range ids {
		column := table.Columns[position]
		if ids[i] = column.ID; !column.Type.IsScalarColumn() {
			return nil, diag.Errorf(written[i].At, "%s cannot compare values of the type %s", use, column.Type).WithFix("choose another column")
		}
	}
	return ids, err
}

func tableKeys(table *catalog.Object, written []*syntax.SortKey, use string) (keys []catalog.Key, err error) {
	names, err := mapAll(written, func(key *syntax.SortKey) (*syntax.Ident, error) {
		if name, ok := key.X.(*syntax.Name); ok {
			return &syntax.Ident{Extent: name.Extent, Name: name.Name}, nil
		}
		return nil, diag.Errorf(key.X.Span(), "%s takes only the names of columns", use).WithFix("store this value in a column of its own")
	})
	if err != nil {
		return nil, err
	}
	ids, err := keyColumns(table, names, use)
	for i, id := range ids {
		keys = append(keys, catalog.Key{Column: id, Descending: written[i].Descending})
	}
	return keys, err
}

func (b *binder) createIndex(s *syntax.CreateIndex) error {
	before, err := b.find(&s.Table, catalog.KindTable, false)
	if err != nil {
		return err
	}
	table := b.revise(before)
	if err := b.addIndex(table, &s.Name, s.Keys, s.Layout); err != nil {
		return err
	}
	if len(table.Table.PartitionBy) != len(before.Table.PartitionBy) && (len(table.Table.Files) > 0 || b.pending[table.ID] != nil) {
		return partitionsFirst(s.Table.At)
	}
	return b.rebuild(table, s.Table.At)
}

func (b *binder) addIndex(table *catalog.Object, name *syntax.Ident, written []*syntax.SortKey, layout *syntax.Layout) error {
	if index := table.Table.Index; index != nil {
		return diag.Errorf(name.At, "the table %s already has the index %s, and can have only one", table.Name, index.Name).
			WithFix("to order the rows another way, copy them to a new table")
	}
	keys, err := tableKeys(table, written, "an index")
	table.Table.Index = &catalog.Index{Name: name.Name, Keys: keys}
	return firstError(err, b.addLayout(table, layout))
}

func (b *binder) addLayout(table *catalog.Object, layout *syntax.Layout) (err error) {
	switch t := table.Table; {
	case layout == nil:
		return nil
	case layout.Partitions != nil && t.PartitionBy != nil, layout.Scheme != nil && t.Distribution != nil:
		return diag.Errorf(layout.At, "the layout of %s is given twice", table.Name).WithFix("remove one")
	case layout.Partitions == nil && layout.Scheme == nil:
		return diag.Errorf(layout.At, "this names no columns and no scheme").WithFix("write PARTITIONED BY (column) or DISTRIBUTED BY HASH (column)")
	case layout.Partitions != nil:
		err = partitionBy(table, layout.Partitions)
	}
	if err == nil && layout.Scheme != nil {
		table.Table.Distribution, err = b.distribution(table, layout)
	}
	return err
}

func partitionBy(table *catalog.Object, written []*syntax.Ident) (err error) {
	table.Table.PartitionBy, err = keyColumns(table, written, "PARTITIONED BY")
	for i, position := range table.PartitionPositions() {
		if table.Columns[position].Type == types.Bytes {
			return diag.Errorf(written[i].At, "a table cannot be partitioned by a byte[]").WithFix("choose another column")
		}
	}
	return err
}

func (b *binder) distribution(table *catalog.Object, layout *syntax.Layout) (*catalog.Distribution, error) {
	keys, err := tableKeys(table, layout.Keys, "DISTRIBUTED BY")
	d := &catalog.Distribution{Scheme: strings.Join(layout.Scheme, " "), Keys: keys}
	if err == nil && layout.Into != nil {
		var count int64
		count, err = b.count(layout.Into, 1, "the number after INTO")
		d.Count = int(min(count, math.MaxInt32))
	}
	return d, err
}

// revise puts a copy of a table in the catalog, for the caller to change. Its
// lists are shared, so they may be appended to or replaced but not edited.
func (b *binder) revise(table *catalog.Object) *catalog.Object {
	object, t := *table, *table.Table
	object.Table, object.Modified = &t, b.env.Job.Submitted
	if !b.catalog.Changed(table.Name) { // else they are the script's own, and may grow in place
		object.Columns, t.Partitions, t.Statistics = slices.Clip(object.Columns), slices.Clip(t.Partitions), slices.Clip(t.Statistics)
	}
	b.catalog.Put(&object)
	return &object
}
