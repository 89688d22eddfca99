package bind

import (
	"cmp"
	"maps"
	"slices"

	"github.com/usql/usql/lang/catalog"
	"github.com/usql/usql/lang/diag"
	"github.com/usql/usql/lang/plan"
	"github.com/usql/usql/lang/value"
)

// pendingRows are the rows that the script has put in a table so far. With the
// stored files that remain, they are what a query sees, and at the end they are written.
type pendingRows struct {
	table catalog.Name
	at    diag.Span // of the last statement that added some
	parts []pendingPart
}

// pendingPart has the table's columns, and only rows that fit a partition.
type pendingPart struct {
	rows *plan.Rowset
	in   partitionSet // all that they can be in, so that a statement about others leaves them alone
}

// scanTable reads all of a table's rows.
func (b *binder) scanTable(table *catalog.Object, at diag.Span) (plan.Node, error) {
	branches := b.storedRows(table, table.Table.Files, at)
	if pending := b.pending[table.ID]; pending != nil {
		// As one part, they keep a script that inserts and reads in turn linear in size.
		if len(pending.parts) > 1 {
			if err := b.revisePending(table, nil, at, func(rows plan.Node) (plan.Node, error) { return rows, nil }); err != nil {
				return nil, err
			}
		}
		branches = append(branches, b.use(b.pending[table.ID].parts[0].rows))
	}
	return b.unionAll(branches, table.Columns), nil
}

// storedRows reads some of a table's files. It gives a node for each run of those that have the same columns.
func (b *binder) storedRows(table *catalog.Object, files []catalog.File, at diag.Span) (nodes []plan.Node) {
	if !b.checking {
		b.catalog.Scan(table.Name)
	}
	if len(files) == 0 {
		return nil
	}
	values := map[value.Guid][]any{}
	for _, file := range files {
		values[file.Partition] = nil
	}
	for _, partition := range table.Table.Partitions {
		if _, wanted := values[partition.ID]; wanted {
			values[partition.ID] = partition.Values
		}
	}
	var extract *plan.Extract
	for i, file := range files {
		if i == 0 || file.LastColumn != files[i-1].LastColumn {
			held := except(table.Columns, func(column catalog.Column) bool { return column.ID > file.LastColumn })
			extract = b.tableExtract(table, held, at)
			nodes = append(nodes, b.conform(extract, held, table.Columns, at))
		}
		extract.Stored = append(extract.Stored, plan.File{Path: file.Path, Size: file.Size, Virtuals: values[file.Partition]})
	}
	return nodes
}

// tableExtract reads the first columns of a table, among which are those of its partitions.
func (b *binder) tableExtract(table *catalog.Object, held []catalog.Column, at diag.Span) *plan.Extract {
	extract := &plan.Extract{
		Paths:     []plan.Path{{At: at, Text: table.Name.String()}},
		Extractor: plan.Format{At: at, Name: catalog.Format},
		Columns:   b.newColumns(held),
	}
	virtual := pick(extract.Columns, table.PartitionPositions())
	for _, column := range virtual {
		extract.Virtuals = append(extract.Virtuals, plan.Virtual{Column: column, From: plan.FromPartition})
	}
	extract.Fields = without(slices.Clone(extract.Columns), virtual)
	return extract
}

// conform gives rows that have the columns from those of to, with defaults for the new ones.
func (b *binder) conform(rows plan.Node, from, to []catalog.Column, at diag.Span) plan.Node {
	held := map[int]plan.Expr{}
	for i, column := range rows.Schema() {
		held[from[i].ID] = column.Ref(at)
	}
	return b.project(rows, to, mapEach(to, func(column catalog.Column) plan.Expr {
		return cmp.Or(held[column.ID], defaultOf(column.Type, at).Expr)
	}))
}

func (b *binder) project(input plan.Node, columns []catalog.Column, exprs []plan.Expr) *plan.Project {
	return &plan.Project{Input: input, Columns: b.newColumns(columns), Exprs: exprs}
}

func (b *binder) newColumns(columns []catalog.Column) []*plan.Column {
	return mapEach(columns, func(column catalog.Column) *plan.Column { return b.plan.NewColumn(column.Name, column.Type) })
}

func (b *binder) unionAll(branches []plan.Node, columns []catalog.Column) plan.Node {
	switch len(branches) {
	case 0:
		return &plan.Values{Columns: b.newColumns(columns)}
	case 1:
		return branches[0]
	}
	return &plan.Union{Branches: branches, Columns: b.newColumns(columns)}
}

// addRows appends rows that have a table's columns, and fit some of its partitions.
func (b *binder) addRows(table *catalog.Object, rows plan.Node, in partitionSet, at diag.Span) error {
	pending := cmp.Or(b.pending[table.ID], &pendingRows{table: table.Name})
	part, err := b.newRowset(table.Name.String(), rows, at)
	err = firstError(err, b.grow(len(table.Columns), at))
	pending.at, pending.parts = at, append(pending.parts, pendingPart{part, in})
	b.pending[table.ID] = pending
	return err
}

// takePending removes the parts of a table's pending rows that may have some in these partitions.
// It returns their rows, or nil if there are none, and all the partitions that those can be in.
func (b *binder) takePending(table *catalog.Object, from partitionSet) (plan.Node, partitionSet) {
	var branches []plan.Node
	var sets []partitionSet
	if pending := b.pending[table.ID]; pending != nil {
		pending.parts = slices.DeleteFunc(pending.parts, func(part pendingPart) bool {
			taken := part.in.meets(from)
			if taken {
				branches, sets = append(branches, b.use(part.rows)), append(sets, part.in)
			}
			return taken
		})
		if len(pending.parts) == 0 {
			delete(b.pending, table.ID)
		}
	}
	if branches == nil {
		return nil, partitionSet{}
	}
	return b.unionAll(branches, table.Columns), unite(sets...)
}

// revisePending replaces what takePending gives, if anything, by a query over it that moves no row to another partition.
func (b *binder) revisePending(table *catalog.Object, from partitionSet, at diag.Span, change func(plan.Node) (plan.Node, error)) error {
	rows, in := b.takePending(table, from)
	if rows == nil {
		return nil
	}
	rows, err := change(rows)
	if err != nil {
		return err
	}
	return b.addRows(table, rows, in, at)
}

// takeFiles removes the files of some partitions from a table that revise gave, and returns them.
func takeFiles(table *catalog.Object, from partitionSet) (taken []catalog.File) {
	wanted := func(file catalog.File) bool { return from.has(file.Partition) }
	for _, file := range table.Table.Files {
		if wanted(file) {
			taken = append(taken, file)
		}
	}
	if taken != nil {
		table.Table.Files = except(table.Table.Files, wanted)
	}
	return taken
}

// takeRows removes the rows of some partitions from a table, and maybe more of its pending rows.
// It returns them, for the caller to add what is to stay, and the partitions that they can be in.
func (b *binder) takeRows(table *catalog.Object, from partitionSet, at diag.Span) (plan.Node, partitionSet) {
	branches := b.storedRows(table, takeFiles(b.revise(table), from), at)
	pending, in := b.takePending(table, from)
	if pending != nil {
		branches = append(branches, pending)
	}
	return b.unionAll(branches, table.Columns), unite(from, in)
}

// rebuild writes a table's rows again, as one file for each partition.
func (b *binder) rebuild(table *catalog.Object, at diag.Span) error {
	if len(table.Table.Files) == 0 {
		return nil
	}
	rows, in := b.takeRows(table, nil, at)
	return b.addRows(table, rows, in, at)
}

// writeTables adds an output for each table that has pending rows.
func (b *binder) writeTables() error {
	for _, pending := range slices.SortedFunc(maps.Values(b.pending), func(p, q *pendingRows) int { return p.table.Compare(q.table) }) {
		table, err := b.catalog.Get(pending.table)
		if err != nil {
			return err
		}
		rows, _ := b.takePending(table, nil)
		write, err := b.tableWrite(table, rows, pending.at)
		if err != nil {
			return err
		}
		b.plan.Outputs = append(b.plan.Outputs, write.Output)
		b.catalog.Write(table, write)
	}
	return nil
}

func (b *binder) tableWrite(table *catalog.Object, rows plan.Node, at diag.Span) (*catalog.Write, error) {
	output := &plan.Output{
		Input: rows, Columns: slices.Clone(rows.Schema()), Names: namesOf(table.Columns),
		Path: plan.Path{At: at, Text: table.Name.String()}, Outputter: plan.Format{At: at, Name: catalog.Format},
	}
	write, sort := &catalog.Write{Output: output}, &plan.Sort{Fetch: plan.NoLimit}
	if table.Table.PartitionBy != nil {
		join, err := b.joinPartitions(plan.InnerJoin, rows, table, b.allPartitions(table, at), at)
		if err != nil {
			return nil, err
		}
		output.Input, write.Partition = join, join.Right.Schema()[0]
		sort.Keys = []plan.SortKey{{Column: write.Partition}} // so that one file is written at a time
	}
	if index := table.Table.Index; index != nil {
		for _, key := range index.Keys {
			sort.Keys = append(sort.Keys, plan.SortKey{Column: output.Columns[table.Position(key.Column)], Descending: key.Descending})
		}
	}
	if sort.Keys != nil {
		sort.Input, output.Input = output.Input, sort
	}
	return write, nil
}
