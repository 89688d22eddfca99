package bind

import (
	"slices"

	"github.com/usql/usql/lang/diag"
	"github.com/usql/usql/lang/plan"
	"github.com/usql/usql/lang/syntax"
	"github.com/usql/usql/lang/types"
)

// relation is a FROM clause: rows, and the names that reach their columns.
// A bound query is just a plan.Node, since its columns carry its names.
type relation struct {
	node    plan.Node
	fields  []*field
	byName  map[string][]*field
	aliases map[string]bool // every qualifier of a field
	bare    map[string]bool // the rowsets that are here with no alias
}

// field is a column as FROM names it. Any qualifier may be empty.
type field struct {
	alias string
	origin
	column *plan.Column
}

// origin is the variable or the object that rows are of.
type origin struct {
	rowset string // without any schema
	object string // in full
}

// reaches reports whether a qualifier names f's source. In @t JOIN @t AS u, @t is only the first.
func (r *relation) reaches(qualifier string, f *field) bool {
	return qualifier == "" || qualifier == f.qualifier() ||
		(qualifier == f.rowset || qualifier == f.object) && (f.alias == "" || !r.bare[qualifier])
}

// qualifier returns the best way to write which source f is of.
func (f *field) qualifier() string {
	if f.alias != "" {
		return f.alias
	}
	return f.rowset
}

func newRelation(node plan.Node, alias string, from origin) *relation {
	r := &relation{node: node, byName: map[string][]*field{}, aliases: map[string]bool{}, bare: map[string]bool{}}
	for _, column := range node.Schema() {
		r.add(&field{alias, from, column})
	}
	return r
}

func (r *relation) add(f *field) {
	r.fields = append(r.fields, f)
	r.byName[f.column.Name] = append(r.byName[f.column.Name], f)
	r.aliases[f.alias], r.aliases[f.rowset], r.aliases[f.object] = true, true, true
	if f.alias == "" {
		r.bare[f.rowset], r.bare[f.object] = true, true
	}
}

func (r *relation) columns() []*plan.Column {
	columns := make([]*plan.Column, len(r.fields))
	for i, f := range r.fields {
		columns[i] = f.column
	}
	return columns
}

// find returns the column of this name, or nil if there is none.
func (r *relation) find(qualifier, name string, at diag.Span) (*plan.Column, error) {
	var found *field
	for _, f := range r.byName[name] {
		switch {
		case !r.reaches(qualifier, f):
		case found == nil:
			found = f
		case found.qualifier() == f.qualifier():
			return nil, diag.Errorf(at, "%s is ambiguous: %s is in FROM twice", at.Text(), f.qualifier()).
				WithFix("give each an alias with AS, and use that")
		default:
			return nil, diag.Errorf(at, "%s is ambiguous: both %s and %s have such a column", at.Text(), found.qualifier(), f.qualifier()).
				WithFix("write %s.%s or %s.%[2]s", found.qualifier(), name, f.qualifier())
		}
	}
	if found == nil {
		return nil, nil
	}
	return found.column, nil
}

// need is find for a column that must be there.
func (r *relation) need(qualifier, name string, at diag.Span) (*plan.Column, error) {
	column, err := r.find(qualifier, name, at)
	if column == nil && err == nil {
		return nil, r.missing(qualifier, name, at)
	}
	return column, err
}

// named finds a column that a clause, and not an expression, names.
func (b *binder) named(r *relation, name *syntax.ObjectName) (*plan.Column, error) {
	b.seeColumnName(r, name)
	last := len(name.Parts) - 1
	return r.need(b.qualifier(name.Parts[:last]), name.Parts[last], name.At)
}

func (r *relation) missing(qualifier, name string, at diag.Span) *diag.Diagnostic {
	var names, sources []string
	for _, f := range r.fields {
		if r.reaches(qualifier, f) {
			names, sources = append(names, f.column.Name), append(sources, f.qualifier())
		}
	}
	err := diag.Errorf(at, "there is no column %s here", name)
	switch sources = slices.Compact(sources); {
	case len(sources) == 0:
		return r.unknownAlias(qualifier, at)
	case len(sources) == 1 && sources[0] != "":
		err = diag.Errorf(at, "%s has no column %s", sources[0], name)
	}
	return err.WithFix("the columns are %s", listed(names)).Suggest(name, names)
}

func (r *relation) unknownAlias(alias string, at diag.Span) *diag.Diagnostic {
	return diag.Errorf(at, "%s is not a source of this query", alias).WithFix("its sources are %s", listed(r.sources()))
}

func (r *relation) sources() (names []string) {
	for _, f := range r.fields {
		names = append(names, f.qualifier())
	}
	return slices.Compact(names)
}

// listed joins names for a message, leaving out the end of a long list.
func listed(names []string) (text string) {
	const most = 20
	for i, name := range names[:min(len(names), most)] {
		if i > 0 {
			text += ", "
		}
		text += name
	}
	if len(names) > most {
		text += ", ..."
	}
	return text
}

// extension collects computed columns, for the nodes that read only columns.
type extension struct {
	script  *plan.Script
	columns []*plan.Column
	exprs   []plan.Expr
}

// column returns a column that holds e.
func (x *extension) column(e plan.Expr) *plan.Column {
	if ref, ok := e.(*plan.ColumnRef); ok {
		return ref.Column
	}
	// Looking only so far back keeps the time linear; a repeat just costs work.
	const window = 100
	for i := len(x.exprs) - 1; i >= max(0, len(x.exprs)-window); i-- {
		if plan.Same(x.exprs[i], e) {
			return x.columns[i]
		}
	}
	column := x.script.NewColumn("expr", e.Type())
	x.columns, x.exprs = append(x.columns, column), append(x.exprs, e)
	return column
}

// over returns input with the computed columns added.
func (x *extension) over(input plan.Node) plan.Node {
	if len(x.columns) == 0 {
		return input
	}
	project := keep(input, input.Schema())
	project.Columns, project.Exprs = append(project.Columns, x.columns...), append(project.Exprs, x.exprs...)
	return project
}

// keep passes on some of input's columns.
func keep(input plan.Node, columns []*plan.Column) *plan.Project {
	return &plan.Project{Input: input, Columns: slices.Clone(columns), Exprs: refs(columns, diag.Span{})}
}

func refs(columns []*plan.Column, at diag.Span) []plan.Expr {
	exprs := make([]plan.Expr, len(columns))
	for i, column := range columns {
		exprs[i] = column.Ref(at)
	}
	return exprs
}

func typesOfAll(exprs []plan.Expr) []*types.Type {
	all := make([]*types.Type, len(exprs))
	for i, e := range exprs {
		all[i] = e.Type()
	}
	return all
}
