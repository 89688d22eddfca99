package optimize

import (
	"slices"

	"github.com/usql/usql/lang/diag"
	"github.com/usql/usql/lang/plan"
)

// rewriteUp replaces each node by what change gives for it: inputs before their
// readers, and a rowset before its uses.
func (o *optimizer) rewriteUp(change func(plan.Node) plan.Node) {
	var rewrite func(*plan.Node)
	rewrite = func(n *plan.Node) {
		for _, input := range (*n).Inputs() {
			rewrite(input)
		}
		*n = change(*n)
	}
	for _, rowset := range o.script.Rowsets() {
		rewrite(&rowset.Input)
	}
	for _, output := range o.script.Outputs {
		rewrite(&output.Input)
	}
}

// each visits the nodes of one kind, in the order of rewriteUp.
func each[N plan.Node](o *optimizer, visit func(N)) {
	replaceEach(o, func(n N) plan.Node {
		visit(n)
		return n
	})
}

// replaceEach is rewriteUp for the nodes of one kind.
func replaceEach[N plan.Node](o *optimizer, change func(N) plan.Node) {
	o.rewriteUp(func(n plan.Node) plan.Node {
		if n, ok := n.(N); ok {
			return change(n)
		}
		return n
	})
}

// readersFirst visits the outputs, then each rowset after all that read it.
func (o *optimizer) readersFirst(output func(*plan.Output), rowset func(*plan.Rowset)) {
	rowsets := o.script.Rowsets()
	for _, each := range o.script.Outputs {
		output(each)
	}
	for _, each := range slices.Backward(rowsets) {
		rowset(each)
	}
}

func (o *optimizer) uses() map[*plan.Rowset][]*plan.Use {
	uses := map[*plan.Rowset][]*plan.Use{}
	each(o, func(use *plan.Use) { uses[use.Rowset] = append(uses[use.Rowset], use) })
	return uses
}

type columnSet map[*plan.Column]bool

func setOf(columns []*plan.Column) columnSet {
	set := make(columnSet, len(columns))
	set.add(columns...)
	return set
}

func (s columnSet) add(columns ...*plan.Column) {
	for _, column := range columns {
		s[column] = true
	}
}

func (s columnSet) has(column *plan.Column) bool { return s[column] }

func (s columnSet) hasAll(columns []*plan.Column) bool { return every(columns, s.has) }

// covers reports whether e reads no other columns.
func (s columnSet) covers(e plan.Expr) bool {
	return !plan.Contains(e, func(part plan.Expr) bool {
		ref, ok := part.(*plan.ColumnRef)
		return ok && !s[ref.Column]
	})
}

// passing returns a Project that passes on some of its input's columns.
func passing(input plan.Node, columns []*plan.Column) *plan.Project {
	return &plan.Project{Input: input, Columns: slices.Clone(columns), Exprs: mapped(columns, refer)}
}

// addColumn makes a Project compute one more column.
func addColumn(n *plan.Project, column *plan.Column, e plan.Expr) {
	n.Columns, n.Exprs = append(n.Columns, column), append(n.Exprs, e)
}

func refer(column *plan.Column) plan.Expr { return column.Ref(diag.Span{}) }

// computed gives the expression of each column that a Project makes.
func computed(n *plan.Project) map[*plan.Column]plan.Expr {
	exprs := map[*plan.Column]plan.Expr{}
	for i, column := range n.Columns {
		if !n.Passes(i) {
			exprs[column] = n.Exprs[i]
		}
	}
	return exprs
}

// renaming gives, for each column of from, the one at its index in to.
func renaming(from, to []*plan.Column) map[*plan.Column]plan.Expr {
	exprs := make(map[*plan.Column]plan.Expr, len(from))
	for i, column := range from {
		exprs[column] = refer(to[i])
		if to[i].Type != column.Type {
			exprs[column] = &plan.Convert{Typed: plan.Typed{Of: column.Type}, Operand: exprs[column]}
		}
	}
	return exprs
}

// throughPassing returns the first node, from n down, that is not a Project
// which only passes columns on.
func throughPassing(n plan.Node) plan.Node {
	for {
		project, ok := n.(*plan.Project)
		if !ok || len(plan.Made(project)) > 0 {
			return n
		}
		n = project.Input
	}
}

// The binder may give one slice to several nodes, so these helpers never change theirs.

func mapped[T, R any](items []T, change func(T) R) []R {
	results := make([]R, len(items))
	for i, item := range items {
		results[i] = change(item)
	}
	return results
}

func where[T any](items []T, keep func(T) bool) []T {
	var kept []T
	for _, item := range items {
		if keep(item) {
			kept = append(kept, item)
		}
	}
	return kept
}

func every[T any](items []T, test func(T) bool) bool {
	return !slices.ContainsFunc(items, func(item T) bool { return !test(item) })
}
