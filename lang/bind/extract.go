package bind

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/usql/usql/lang/catalog"
	"github.com/usql/usql/lang/diag"
	"github.com/usql/usql/lang/plan"
	"github.com/usql/usql/lang/syntax"
)

func (b *binder) extract(e *syntax.Extract) (plan.Node, error) {
	if err := b.seeFormat(e.Using, b.env.Formats.Extractors); err != nil {
		return nil, err
	}
	node, err := b.scan(e)
	if err == nil && !b.checking {
		err = b.cells.noteReads(node.Paths)
	}
	if err != nil || node.Extractor.Remote {
		return node, err
	}
	for _, path := range node.Paths {
		if err := b.env.inspector.input(located(b.checkInput(path), path.At)); err != nil {
			return nil, err
		}
	}
	return node, b.outputRejects(e, node.Extractor)
}

func (b *binder) scan(e *syntax.Extract) (_ *plan.Extract, err error) {
	node, seen := &plan.Extract{}, nameSet{}
	for _, item := range e.Items {
		first := len(node.Columns)
		err := b.extractItem(node, item)
		for _, column := range node.Columns[first:] {
			err = firstError(err, seen.add(column.Name, cmp.Or(item.Name.At, item.At)))
		}
		if err != nil {
			return nil, err
		}
	}
	path := b.path
	if b.isRemote(e.Using, b.env.Formats.Extractors()) {
		if path = b.remoteName; node.Virtuals != nil {
			return nil, diag.Errorf(e.At, "this extractor reads no files, so FILE has nothing to tell").WithFix("remove the column")
		}
	}
	if node.Paths, err = mapAll(e.Paths, func(x syntax.Expr) (plan.Path, error) { return path(x, node.Fields) }); err != nil {
		return nil, err
	}
	if err := takeVirtuals(node, e.At); err != nil {
		return nil, err
	}
	if node.SortedBy, err = b.sortedBy(node, e.SortedBy); err != nil {
		return nil, err
	}
	if node.Extractor, err = b.format(e.Using, "extractor", b.env.Formats.Extractors()); err != nil {
		return nil, err
	}
	if err := firstError(checkStorable(node.Extractor, node.Fields), b.env.Formats.CheckExtractor(node.Extractor, node.Fields)); err != nil {
		return nil, located(err, node.Extractor.At)
	}
	return node, nil
}

func (b *binder) extractItem(node *plan.Extract, item *syntax.ExtractItem) error {
	switch {
	case item.TableType != nil:
		d, err := b.definition(item.TableType, catalog.KindType)
		if err == nil {
			columns := b.newColumns(d.Columns)
			node.Columns, node.Fields = append(node.Columns, columns...), append(node.Fields, columns...)
		}
		return err
	case item.Property != nil:
		name, args, called := factoryCall(item.Property)
		property, t := fileProperty(name)
		if t == nil || !called || args != nil {
			return diag.Errorf(item.Property.Span(), "EXTRACT can compute only a property of the file").
				WithFix("write FILE.URI(), FILE.LENGTH(), FILE.CREATED() or FILE.MODIFIED(); compute anything else in a SELECT")
		}
		column := b.declares(b.plan.NewColumn(item.Name.Name, t), item.Name.At)
		node.Columns, node.Virtuals = append(node.Columns, column), append(node.Virtuals, plan.Virtual{Column: column, From: property})
		return nil
	}
	t, err := b.x.resolveType(item.Type)
	if err != nil {
		return err
	}
	column := b.declares(b.plan.NewColumn(item.Name.Name, t), item.Name.At)
	node.Columns, node.Fields = append(node.Columns, column), append(node.Fields, column)
	if !isColumnType(t) {
		return diag.Errorf(item.Type.Span(), "a column cannot have the type %s", t).WithFix("extract it as a string, and convert it in a SELECT")
	}
	return nil
}

// sortedBy leaves out virtual columns, which are the same throughout a file.
func (b *binder) sortedBy(node *plan.Extract, written []*syntax.SortKey) (keys []plan.SortKey, err error) {
	bound, err := b.over(newRelation(node, "", origin{}), "SORTED BY").sortKeys(written)
	if err != nil {
		return nil, err
	}
	for i, e := range bound {
		ref, ok := e.(*plan.ColumnRef)
		if !ok {
			return nil, diag.Errorf(written[i].At, "SORTED BY takes only columns").WithFix("name a column of this EXTRACT")
		}
		if slices.Contains(node.Fields, ref.Column) {
			keys = append(keys, plan.SortKey{Column: ref.Column, Descending: written[i].Descending})
		}
	}
	return keys, nil
}

// takeVirtuals moves the columns that the paths name out of the fields.
func takeVirtuals(node *plan.Extract, at diag.Span) error {
	virtual := plan.SetOf(node.Paths[0].Columns())
	for _, path := range node.Paths {
		if !maps.Equal(virtual, plan.SetOf(path.Columns())) {
			return diag.Errorf(path.At, "this path does not name the same {columns} as the first").
				WithFix("read it with an EXTRACT of its own, and join the two with UNION ALL")
		}
	}
	for _, column := range node.Fields {
		if virtual[column] {
			node.Virtuals = append(node.Virtuals, plan.Virtual{Column: column, From: plan.FromPath})
		}
	}
	if node.Fields = slices.DeleteFunc(node.Fields, func(column *plan.Column) bool { return virtual[column] }); len(node.Fields) == 0 {
		return diag.Errorf(at, "this EXTRACT reads no column from the files themselves").WithFix("list the files' own columns too")
	}
	return nil
}

// checkInput checks that a path with no pattern names a file.
func (b *binder) checkInput(path plan.Path) error {
	file, shown := plainPath(path), diag.Quote(path.Text)
	if file == "" || b.checking {
		return nil
	}
	info, err := b.env.Files.Stat(file)
	_, written := b.written[file]
	const useRowset = "to use the new rows, select from the rowset that the OUTPUT writes"
	switch missing := diag.Errorf(path.At, "the input file %s does not exist", shown); {
	case err != nil:
		return err
	case info == nil && written:
		return diag.Errorf(path.At, "%s does not exist until the script has ended, so the script cannot read it", shown).WithFix(useRowset)
	case info == nil && strings.Contains(file, "*"):
		return missing.WithFix("write {*} to match many files")
	case info == nil:
		return b.lacksFile(file, missing.WithFix("paths start at the data root and are case-sensitive; check the name, and --data-root"))
	case info.Folder:
		return diag.Errorf(path.At, "%s is a folder, not a file", shown).WithFix("to read the files in it, write %s", diag.Quote(path.Text+"/{*}"))
	case written:
		b.env.Warn(diag.Errorf(path.At, "this reads %s as it was before the script, not what the script writes to it", shown).
			WithFix(useRowset).AsWarning())
	}
	return nil
}
