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
	"github.com/usql/usql/lang/types"
)

// createRoutine checks a function, procedure or package as far as that needs no call.
func (b *binder) createRoutine(s *syntax.CreateRoutine) error {
	kind := routineKind(s)
	return b.define(&s.Created, s.Declare, kind, s.At, func(d definition) error {
		d.Definition = s.At.Text()
		for _, inner := range everyStatement(s.Body) {
			if err := checkInBody(inner, kind); err != nil {
				return err
			}
		}
		return checkSignature(s, kind)
	})
}

func routineKind(s *syntax.CreateRoutine) catalog.Kind { return catalog.Kind(strings.ToLower(s.Kind)) }

func checkSignature(s *syntax.CreateRoutine, kind catalog.Kind) error {
	switch isFunction := kind == catalog.KindFunction; {
	case isFunction && s.Results == nil:
		return diag.Errorf(s.Name.At, "this function has no result").WithFix("write RETURNS @result after its parameters, and assign @result in the body")
	case !isFunction && s.Results != nil:
		return diag.Errorf(s.Results[0].At, "a %s has no result", kind).WithFix("remove RETURNS, or make it a function")
	}
	seen := nameSet{}
	for i, param := range slices.Concat(s.Params, s.Results) {
		switch name, isResult := param.Name.Name, i >= len(s.Params); {
		case seen.add(name, param.At) != nil:
			return diag.Errorf(param.Name.At, "%s is already the name of a parameter or a result", name).WithFix("choose another name")
		case !isResult && param.Type == nil && param.Columns == nil && param.TableType == nil:
			return diag.Errorf(param.At, "the parameter %s has no type", name).WithFix("write it after the name, as in %s string", name)
		case param.Default != nil && (isResult || param.Type == nil):
			return diag.Errorf(param.Default.Span(), "a rowset cannot have a default").WithFix("remove it")
		}
	}
	return nil
}

// checkInBody refuses a statement that a routine of this kind may not hold.
func checkInBody(statement syntax.Statement, kind catalog.Kind) error {
	allowed := kind == catalog.KindProcedure
	switch s := statement.(type) {
	case *syntax.Use, *syntax.Using, *syntax.If, *syntax.Raise, *syntax.Set, *syntax.Import, *syntax.Deploy:
		allowed = true
	case *syntax.Declare:
		allowed = !s.Export || kind == catalog.KindPackage
	case *syntax.ReferenceAssembly:
		allowed = !s.Export || kind == catalog.KindPackage
	case *syntax.Assignment, *syntax.Return:
		allowed = kind != catalog.KindPackage
	case *syntax.CreateView:
		allowed = allowed || s.Declare
	case *syntax.CreateAssembly:
		allowed = allowed || s.Declare
	case *syntax.CreateType:
		allowed = allowed || s.Declare
	case *syntax.CreateRoutine:
		allowed = s.Declare || allowed && s.Kind == "PACKAGE"
	case *syntax.Drop:
		allowed = allowed && s.Kind != "FUNCTION" && s.Kind != "PROCEDURE"
	}
	if allowed {
		return nil
	}
	return diag.Errorf(statement.Span(), "a %s cannot hold this statement", kind).WithFix("%s", map[catalog.Kind]string{
		catalog.KindFunction:  "a function only computes rowsets; use a procedure to write files or change the catalog",
		catalog.KindProcedure: "create and drop functions and procedures in the script itself, and use EXPORT in a package",
		catalog.KindPackage:   "a package only declares and exports variables and assemblies; use a function or a procedure",
	}[kind])
}

// everyStatement lists statements, and then those in every branch of their IFs.
func everyStatement(statements []syntax.Statement) []syntax.Statement {
	all := slices.Clone(statements)
	for i := 0; i < len(all); i++ {
		if s, ok := all[i].(*syntax.If); ok {
			for _, branch := range s.Branches {
				all = append(all, branch.Body...)
			}
			all = append(all, s.Else...)
		}
	}
	return all
}

// call binds a routine's body with its arguments, and returns the binder that did.
func (b *binder) call(written *syntax.Object, kind catalog.Kind, args []syntax.Expr, at diag.Span) (*binder, error) {
	d, err := b.definition(written, kind)
	if err != nil {
		return nil, err
	}
	body, s, err := expand[*syntax.CreateRoutine](b, d, at)
	if err != nil {
		return nil, err
	}
	if len(args) > len(s.Params) {
		return nil, diag.Errorf(args[len(s.Params)].Span(), "the %s %s takes %d arguments, not %d", kind, d.name(), len(s.Params), len(args)).
			WithFix("remove this one")
	}
	for i, param := range s.Params {
		var arg syntax.Expr
		if i < len(args) && !isDefault(args[i]) {
			arg = args[i]
		}
		if err := b.pass(arg, param, body, at); err != nil {
			return nil, err
		}
	}
	body.results = s.Results
	return body, body.statements(s.Body)
}

func isDefault(arg syntax.Expr) bool {
	d, ok := arg.(*syntax.Default)
	return ok && arg.Span().Text() == "DEFAULT" && d.Type == nil
}

// pass gives a parameter its argument, or its default if arg is nil.
func (b *binder) pass(arg syntax.Expr, param *syntax.Param, body *binder, call diag.Span) error {
	name := param.Name.Name
	t, columns, err := body.paramType(param)
	switch {
	case err != nil:
		return err
	case arg == nil && param.Default == nil:
		return diag.Errorf(call, "the %s %s needs an argument for %s, which has no default", body.within.Kind, body.within.name(), name).
			WithFix("give one for %s", param.At.Text())
	case columns != nil:
		body.rowsets[name], err = b.passRows(cmp.Or(arg, param.Default), name, columns)
		return err
	case arg == nil:
		b, arg = body, param.Default
	}
	e, err := b.x.bindAs(b.noRows("an argument"), arg, t)
	if err == nil {
		body.scalars[name], err = b.settle(e)
	}
	return err
}

func (b *binder) passRows(arg syntax.Expr, param string, columns []catalog.Column) (*plan.Rowset, error) {
	variable, ok := arg.(*syntax.Variable)
	if !ok || variable.Package != "" {
		return nil, diag.Errorf(arg.Span(), "the argument for %s must be a rowset variable", param).WithFix("name the rows first: @rows = SELECT ...;")
	}
	rows, err := b.variableRows(variable.Name, variable.At)
	if err != nil {
		return nil, err
	}
	return b.fit(rows, param, columns, variable.At)
}

// paramType gives the columns of a rowset, or the type of a single value, or neither if none is stated.
func (b *binder) paramType(param *syntax.Param) (t *types.Type, columns []catalog.Column, err error) {
	tableType := syntax.Object{Variable: param.TableType}
	switch named, isNamed := param.Type.(*syntax.NamedType); {
	case param.Columns != nil:
		columns, err = b.statedColumns(param.Columns)
		return nil, columns, err
	case param.TableType != nil:
		tableType.At = param.TableType.At
	case param.Type == nil:
		return nil, nil, nil
	default:
		if t, err = b.x.resolveType(param.Type); !isNamed {
			return t, nil, err
		}
		if tableType.Name = named.ObjectName(); tableType.Name == nil || !b.namesTableType(tableType.Name, t) {
			return t, nil, err
		}
	}
	d, err := b.definition(&tableType, catalog.KindType)
	if err != nil {
		return nil, nil, err
	}
	return nil, d.Columns, nil
}

// namesTableType reports whether a name, which is also the C# type t unless
// that is nil, is a table type's. Only a type that a column can have comes first.
func (b *binder) namesTableType(written *syntax.ObjectName, t *types.Type) bool {
	name, err := b.objectName(written)
	if err != nil || t != nil && isColumnType(t) {
		return false
	}
	object, err := b.catalog.Get(name)
	return err != nil || object != nil && object.Kind == catalog.KindType
}

// fit gives rows the columns that a parameter or result states. They match by
// name if they have the same names, and else by position.
func (b *binder) fit(rows plan.Node, name string, columns []catalog.Column, at diag.Span) (*plan.Rowset, error) {
	given, wanted := rows.Schema(), namesOf(columns)
	places := map[string]int{} // from 1
	for i, column := range given {
		places[column.Name] = i + 1
	}
	byName := mapEach(wanted, func(name string) int { return places[name] - 1 })
	fits := len(given) == len(columns)
	if !slices.Contains(byName, -1) {
		given = pick(given, byName)
	} else {
		for i, position := range byName {
			fits = fits && (position < 0 || position == i)
		}
	}
	if !fits {
		return nil, diag.Errorf(at, "%s must have the columns (%s), but these rows have (%s)", name, listed(wanted), listed(columnNames(rows.Schema()))).
			WithFix("select just those columns")
	}
	exprs, err := b.storableRow(given, columns, at)
	if err != nil {
		return nil, err
	}
	return b.newRowset(name, b.project(rows, columns, exprs), at)
}

// callFunction gives the results of a function, of which the caller takes so many.
func (b *binder) callFunction(r *syntax.Reference, wanted int) ([]*plan.Rowset, error) {
	body, err := b.call(&r.Object, catalog.KindFunction, r.Call.Values, r.At)
	if err != nil {
		return nil, err
	}
	if len(body.results) != wanted {
		names := mapEach(body.results, func(result *syntax.Param) string { return result.Name.Name })
		return nil, diag.Errorf(r.At, "the function %s has %d results, not %d", body.within.name(), len(names), wanted).
			WithFix("assign each to a variable: (%s) = %s(...);", listed(names), r.Object.At.Text())
	}
	return mapAll(body.results, body.result)
}

func (b *binder) result(result *syntax.Param) (*plan.Rowset, error) {
	name := result.Name.Name
	switch t, columns, err := b.paramType(result); {
	case err != nil:
		return nil, err
	case t != nil:
		return nil, diag.Errorf(result.At, "a function gives rowsets, not single values").
			WithFix("write %s TABLE (name %s), or use a Func<> variable", name, t)
	case b.rowsets[name] == nil:
		return nil, diag.Errorf(result.Name.At, "the function ends without assigning its result %s", name).WithFix("add %s = SELECT ...;", name)
	case columns == nil:
		return b.rowsets[name], nil
	default:
		return b.fit(b.use(b.rowsets[name]), name, columns, result.Name.At)
	}
}

func (b *binder) returnFrom(s *syntax.Return) error {
	switch {
	case b.within.Object == nil:
		return diag.Errorf(s.At, "RETURN belongs in a function or a procedure").WithFix("to skip statements, put them in an IF")
	case s.Query != nil && len(b.results) != 1:
		return diag.Errorf(s.At, "only a function with one result can RETURN a query").WithFix("assign each result, and write RETURN; alone")
	}
	b.returned = true
	if s.Query == nil {
		return nil
	}
	return b.assign(&syntax.Assignment{Targets: []*syntax.VariableName{&b.results[0].Name}, Query: s.Query})
}

func (b *binder) importPackage(s *syntax.Import) error {
	var args []syntax.Expr
	if s.Args != nil {
		args = s.Args.Values
	}
	body, err := b.call(&s.Package, catalog.KindPackage, args, s.At)
	switch {
	case err != nil:
		return err
	case s.Alias == nil:
		return nil
	case b.packages[s.Alias.Name] != nil:
		return diag.Errorf(s.Alias.At, "two packages have the alias %s", s.Alias.Name).WithFix("give each its own")
	}
	b.packages[s.Alias.Name] = body.exports
	return nil
}

// imported reads alias.@variable.
func (b *binder) imported(v *syntax.Variable) (plan.Expr, error) {
	exports := b.packages[v.Package]
	switch {
	case exports == nil:
		return nil, diag.Errorf(v.At, "no package has the alias %s", v.Package).
			WithFix("write IMPORT PACKAGE name AS %s; first", v.Package).Suggest(v.Package, slices.Sorted(maps.Keys(b.packages)))
	case exports[v.Name] == nil:
		names := slices.Sorted(maps.Keys(exports))
		return nil, diag.Errorf(v.At, "the package %s does not export %s", v.Package, v.Name).
			WithFix("it exports %s", cmp.Or(listed(names), "no variable")).Suggest(v.Name, names)
	}
	return b.usedAt(exports[v.Name], v.At)
}
