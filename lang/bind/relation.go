package bind

import (
	"slices"

	"github.com/usql/usql/lang/diag"
	"github.com/usql/usql/lang/plan"
	"github.com/usql/usql/lang/syntax"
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
	return mapEach(r.fields, func(f *field) *plan.Column { return f.column })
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

func (r *relation) clone() *relation {
	clone := newRelation(&plan.Values{}, "", origin{})
	for _, f := range r.fields {
		clone.add(f)
	}
	return clone
}

// merge adds the fields of another source.
func (r *relation) merge(fields []*field, at diag.Span) error {
	for _, f := range fields {
		if f.alias != "" && r.aliases[f.alias] {
			return diag.Errorf(at, "two sources have the alias %s", f.alias).WithFix("give each its own")
		}
	}
	for _, f := range fields {
		r.add(f)
	}
	return nil
}
