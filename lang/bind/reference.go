package bind

import (
	"maps"
	"slices"

	"github.com/usql/usql/lang/catalog"
	"github.com/usql/usql/lang/diag"
	"github.com/usql/usql/lang/plan"
	"github.com/usql/usql/lang/syntax"
)

// reference reads a rowset variable, a table, a view or a function's result.
func (b *binder) reference(r *syntax.Reference) (plan.Node, error) {
	if r.Call != nil {
		results, err := b.callFunction(r, 1)
		if err != nil {
			return nil, err
		}
		return b.use(results[0]), nil
	}
	if variable := r.Object.Variable; variable != nil {
		return b.variableRows(variable.Name, r.At)
	}
	name, err := b.objectName(r.Object.Name)
	switch {
	case err != nil:
		return nil, err
	case name.Schema == catalog.SystemSchema:
		return b.systemView(name, r.At)
	}
	object, err := b.need(name, r.At, catalog.KindTable, catalog.KindView, catalog.KindExternalTable)
	switch {
	case err != nil:
		return nil, err
	case object.Kind == catalog.KindExternalTable:
		return b.scanExternalTable(object, r.At)
	case object.Kind == catalog.KindView:
		return b.view(definition{Object: object}, r.At)
	}
	return b.scanTable(object, r.At)
}

// variableRows reads a rowset variable, or a view that DECLARE made.
func (b *binder) variableRows(name string, at diag.Span) (plan.Node, error) {
	b.seeRowset(at)
	switch d, declared := b.declared(name); {
	case b.brokenName(name) != nil:
		return nil, b.brokenName(name)
	case b.rowsets[name] != nil:
		return b.use(b.rowsets[name]), nil
	case b.scalars[name] != nil:
		return nil, diag.Errorf(at, "%s is a single value, not a rowset", name).
			WithFix("make a row of it: (VALUES (%s)) AS t(x)", name)
	case !declared:
		return nil, b.notInBody(diag.Errorf(at, "there is no rowset %s", name).
			WithFix("define it in an earlier statement: %s = SELECT ...;", name)).
			Suggest(name, candidates(b, name, b.rowsets))
	case d.Kind != catalog.KindView:
		return nil, wrongKind(name, at, d.Kind, "rowset")
	default:
		return b.view(d, at)
	}
}

// notInBody changes the advice on an unknown variable if it is in a body.
func (b *binder) notInBody(err *diag.Diagnostic) *diag.Diagnostic {
	switch {
	case b.within.Object == nil:
		return err
	case b.within.Kind == catalog.KindView:
		return err.WithFix("a view sees no variables; make it a function, with parameters")
	}
	return err.WithFix("a body sees none of its caller's variables; pass it as an argument, or define it in the body")
}

func (b *binder) use(rowset *plan.Rowset) plan.Node {
	use := &plan.Use{Rowset: rowset, From: slices.Clone(rowset.Input.Schema())}
	for _, column := range use.From {
		use.Columns = append(use.Columns, b.copies(b.plan.NewColumn(column.Name, column.Type), column))
	}
	return use
}

func (b *binder) systemView(name catalog.Name, at diag.Span) (plan.Node, error) {
	if _, err := b.need(catalog.Name{Database: name.Database}, at, catalog.KindDatabase); err != nil {
		return nil, err
	}
	views := catalog.SystemViews()
	view, ok := views[name.Object]
	if !ok {
		names := slices.Sorted(maps.Keys(views))
		return nil, diag.Errorf(at, "there is no catalog view %s", name.Object).WithFix("the views are %s", listed(names)).Suggest(name.Object, names)
	}
	rows, err := view.Rows(b.catalog, name.Database)
	columns := b.newColumns(view.Columns)
	return &plan.Values{Columns: columns, Rows: mapEach(rows, func(row []any) []plan.Expr { return constants(columns, row, at) })}, err
}
