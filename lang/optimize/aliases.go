package optimize

import (
	"cmp"

	"github.com/usql/usql/lang/plan"
)

// removeAliases replaces each column that only renames another by that other,
// so that the later rules can follow a value through many statements.
func removeAliases(o *optimizer) {
	sources := map[*plan.Column]*plan.Column{}
	named := columnSet{} // messages about a path quote its columns' names
	for _, output := range o.script.Outputs {
		named.add(pathColumns(output.Path)...)
	}
	source := func(column *plan.Column) *plan.Column { return cmp.Or(sources[column], column) }
	o.rewriteUp(func(n plan.Node) plan.Node {
		for _, operand := range plan.Operands(n) {
			*operand = source(*operand)
		}
		for _, e := range plan.Expressions(n) {
			*e = renameIn(*e, source)
		}
		switch n := n.(type) {
		case *plan.Use:
			n.From = mapped(n.From, source)
		case *plan.Project:
			n.Columns = mapped(n.Columns, source)
			findAliases(n, named, sources)
		}
		return n
	})
	for _, output := range o.script.Outputs {
		output.Columns = mapped(output.Columns, source)
	}
}

// findAliases leaves a second name for one column alone, so that no schema has a column twice.
func findAliases(n *plan.Project, named columnSet, sources map[*plan.Column]*plan.Column) {
	given := setOf(n.Columns)
	for i, column := range n.Columns {
		if ref, ok := n.Exprs[i].(*plan.ColumnRef); ok && !named[column] && !given[ref.Column] && ref.Column.Type == column.Type {
			sources[column], n.Columns[i], given[ref.Column] = ref.Column, ref.Column, true
		}
	}
}

func renameIn(e plan.Expr, rename func(*plan.Column) *plan.Column) plan.Expr {
	return plan.Rewrite(e, func(part plan.Expr) plan.Expr {
		if ref, ok := part.(*plan.ColumnRef); ok && rename(ref.Column) != ref.Column {
			return rename(ref.Column).Ref(ref.At)
		}
		return part
	})
}

func pathColumns(path plan.Path) []*plan.Column {
	named := where(path.Parts, func(part plan.PathPart) bool { return part.Column != nil })
	return mapped(named, func(part plan.PathPart) *plan.Column { return part.Column })
}
