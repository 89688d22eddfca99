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

// SymbolKind says what a name stands for. For a catalog object it is its catalog.Kind.
type SymbolKind string

// The kinds of symbol, besides those of the catalog.
const (
	SymbolColumn    SymbolKind = "column"
	SymbolAlias     SymbolKind = "alias"
	SymbolVariable  SymbolKind = "variable"
	SymbolRowset    SymbolKind = "rowset"
	SymbolLocal     SymbolKind = "local"
	SymbolAggregate SymbolKind = "aggregate or window function"
	SymbolFormat    SymbolKind = "format"
	SymbolParameter SymbolKind = "parameter"
	SymbolNamespace SymbolKind = "namespace"
	SymbolClass     SymbolKind = "class"
	SymbolMethod    SymbolKind = "method"
	SymbolProperty  SymbolKind = "property"
)

// Symbol is a name and what it means. Of the other fields, it has those that its kind has.
type Symbol struct {
	Kind SymbolKind
	Name string
	// Owner is a column's source, or the full name of an object or a format.
	Owner      string
	Type       *types.Type
	Value      *plan.Const
	Columns    []*plan.Column
	Overloads  []*types.Member
	Params     []types.Param
	Definition string    // the text of a routine or a view
	Defined    diag.Span // nowhere if it is not in a script
}

func (b *binder) variableSymbol(name string) Symbol {
	symbol := Symbol{Name: name, Defined: b.env.inspector.variables[variableKey{b, name}]}
	if e := b.scalars[name]; e != nil {
		symbol.Kind, symbol.Type = SymbolVariable, e.Type()
		symbol.Value, _ = e.(*plan.Const)
	} else if rowset := b.rowsets[name]; rowset != nil {
		symbol.Kind, symbol.Columns = SymbolRowset, rowset.Input.Schema()
	} else if d, ok := b.declared(name); ok {
		symbol = b.objectSymbol(d.Object)
		symbol.Owner, symbol.Defined = name, cmp.Or(b.env.inspector.variables[variableKey{d.owner, name}], d.at)
	}
	return symbol
}

// variableSymbols lists the names with @: the single values, and the others.
func (b *binder) variableSymbols() (scalars, others []Symbol) {
	names := slices.Sorted(maps.Keys(b.rowsets))
	for owner := b; owner != nil; owner = owner.within.owner {
		names = append(names, slices.Sorted(maps.Keys(owner.definitions))...)
	}
	scalars = mapEach(slices.Sorted(maps.Keys(b.scalars)), b.variableSymbol)
	return append(scalars, Symbol{Kind: SymbolVariable, Name: "@@JobInfo", Type: b.jobInfo(diag.Span{}).Type()}), mapEach(names, b.variableSymbol)
}

func (b *binder) objectSymbol(object *catalog.Object) Symbol {
	return Symbol{
		Kind: SymbolKind(object.Kind), Name: object.Name.Last(), Owner: object.Name.String(), Columns: b.newColumns(object.Columns),
		Definition: object.Definition, Defined: b.env.inspector.objects[object.Name],
	}
}

// catalogSymbols lists what can follow the first parts of an object's name.
func (b *binder) catalogSymbols(parts []string) (symbols []Symbol) {
	database := b.schema.Database
	parents := []catalog.Name{b.schema, {Database: database}, {}}
	if n := len(parts); n == 1 {
		parents = []catalog.Name{{Database: database, Schema: parts[0]}, {Database: parts[0]}}
	} else if n > 1 {
		parents = []catalog.Name{{Database: parts[n-2], Schema: cmp.Or(parts[n-1], catalog.DefaultSchema)}}
	}
	for _, parent := range parents {
		if parent.Schema == catalog.SystemSchema {
			views := catalog.SystemViews()
			for _, name := range slices.Sorted(maps.Keys(views)) {
				parent.Object = name
				symbols = append(symbols, b.objectSymbol(&catalog.Object{Kind: catalog.KindView, Name: parent, Columns: views[name].Columns}))
			}
			continue
		}
		// What cannot be read is not offered; the statement's own error tells why.
		names, _ := b.catalog.List(parent)
		for _, name := range names {
			if object, _ := b.catalog.Get(name); object != nil {
				symbols = append(symbols, b.objectSymbol(object))
			}
		}
	}
	return symbols
}

func (in *inspector) columnSymbol(column *plan.Column, source string) Symbol {
	return Symbol{Kind: SymbolColumn, Name: column.Name, Owner: source, Type: column.Type, Defined: in.columns[column]}
}

// columnSymbols lists the columns that a qualifier reaches, which may be empty.
func (in *inspector) columnSymbols(rows *relation, qualifier string) (symbols []Symbol) {
	for _, f := range rows.fields {
		if rows.reaches(qualifier, f) {
			symbols = append(symbols, in.columnSymbol(f.column, f.qualifier()))
		}
	}
	return symbols
}

// symbols lists the names that the statement gives to an expression, besides single values.
func (s *scope) symbols() (symbols []Symbol) {
	in := s.env.inspector
	for _, name := range slices.Sorted(maps.Keys(s.selected)) {
		if column := s.selected[name]; column != nil && s.seesResults {
			symbols = append(symbols, in.columnSymbol(column, ""))
		}
	}
	if s.rows != nil {
		symbols = append(symbols, in.columnSymbols(s.rows, "")...)
		for _, source := range s.rows.sources() {
			alias := Symbol{Kind: SymbolAlias, Name: source, Defined: in.aliases[source]}
			for _, column := range in.columnSymbols(s.rows, source) {
				alias.Columns = append(alias.Columns, &plan.Column{Name: column.Name, Type: column.Type})
			}
			if strings.HasPrefix(source, "@") {
				alias = s.variableSymbol(source)
			}
			symbols = append(symbols, alias)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(s.packages)) {
		symbols = append(symbols, Symbol{Kind: SymbolKind(catalog.KindPackage), Name: name, Owner: name})
	}
	for name := range strings.FieldsSeq(aggregateNames) {
		if s.calls != nil && (s.windows || isAggregate(plan.Function(name))) {
			symbols = append(symbols, Symbol{Kind: SymbolAggregate, Name: name})
		}
	}
	return symbols
}

func (in *inspector) localSymbols(locals *localScope) (symbols []Symbol) {
	for ; locals != nil; locals = locals.parent {
		for _, name := range slices.Sorted(maps.Keys(locals.names)) {
			symbols = append(symbols, Symbol{Kind: SymbolLocal, Name: name, Type: locals.names[name].Type(), Defined: in.locals[localKey{locals, name}]})
		}
	}
	return symbols
}

// typeSymbols lists the types and namespaces in a namespace, or with "", those that need no qualifier.
func (x *exprBinder) typeSymbols(namespace string) (symbols []Symbol) {
	prefixes, names := []string{namespace + "."}, []string(nil)
	switch namespace {
	case "":
		prefixes = append(mapEach(x.namespaces, func(name string) string { return name + "." }), "")
		names = slices.Concat(strings.Fields(typeKeywords+" Func SQL"), slices.Sorted(maps.Keys(x.aliases)))
	case "SQL":
		names = []string{"ARRAY", "MAP"}
	}
	for _, full := range x.env.Library.TypeNames() {
		for _, prefix := range prefixes {
			rest, inside := strings.CutPrefix(full, prefix)
			// USING brings in a namespace's types, but not the namespaces in it.
			if name, _, deeper := strings.Cut(rest, "."); inside && (!deeper || prefix == "" || namespace != "") && !slices.Contains(names, name) {
				names = append(names, name)
			}
		}
	}
	return mapEach(names, func(name string) Symbol {
		full := strings.TrimPrefix(namespace+"."+name, ".")
		if t := x.findType(full, nil, false); t != nil || name == "Func" {
			return Symbol{Kind: SymbolClass, Name: name, Type: t}
		}
		return Symbol{Kind: SymbolNamespace, Name: name, Owner: full}
	})
}

func (x *exprBinder) memberSymbols(owner exprEntity) []Symbol {
	if owner.namespace != "" {
		return x.typeSymbols(owner.namespace)
	}
	names := x.memberNames(owner)
	slices.Sort(names)
	return mapEach(slices.Compact(names), func(name string) Symbol {
		symbol := Symbol{Kind: SymbolProperty, Name: name}
		_ = x.attempt(x.exprContext, func() { // one that fails has no type
			if o, ok := x.languageProperty(owner, name, diag.Span{}); ok {
				symbol.Type = o.Type()
			}
		})
		if levels := x.memberLevels(owner, name, types.Property); levels != nil {
			symbol.Type = levels[0][0].Result
		}
		if symbol.Type == nil {
			symbol.Kind = SymbolMethod
			symbol.Overloads = append(slices.Concat(x.memberLevels(owner, name, types.Method)...), x.extensionMethods(owner, name)...)
		}
		return symbol
	})
}

// formatSymbols lists what can follow the first parts of a factory's name.
func formatSymbols(factories map[string][]types.Param, parts []string) (symbols []Symbol) {
	prefix := strings.TrimPrefix(strings.Join(append(parts, ""), "."), defaultFormats+".")
	for _, full := range slices.Sorted(maps.Keys(factories)) {
		if rest, ok := strings.CutPrefix(full, prefix); ok {
			symbols = append(symbols, Symbol{Kind: SymbolFormat, Name: rest, Owner: full, Params: factories[full]})
		}
	}
	return symbols
}

// partsBefore gives the parts of a dotted name that come before the one at an offset.
func partsBefore(name diag.Span, offset int) (parts []string) {
	part := ""
	for _, word := range wordsOf(name) {
		switch {
		case word.End > offset-name.Start:
			return parts
		case word.Text() == ".":
			parts, part = append(parts, part), ""
		case word.Kind == syntax.NameToken:
			part = word.Name()
		}
	}
	return parts
}
