package bind

import (
	"maps"
	"slices"
	"strings"

	"github.com/usql/usql/lang/catalog"
	"github.com/usql/usql/lang/diag"
	"github.com/usql/usql/lang/plan"
	"github.com/usql/usql/lang/syntax"
	"github.com/usql/usql/lang/types"
)

// The binder calls these hooks where it looks a name up or declares one. They
// do nothing unless Inspect has a cursor. It binds from the outside in, so the
// last hook whose place holds the cursor knows best.

// sights is what the hooks have seen.
type sights struct {
	scalars, rowsets []Symbol // before the statement with the cursor
	visible          func() []Symbol
	parameters       []Symbol // of the format whose call has the cursor
	exact            *Symbol

	// Where each name was declared.
	variables map[variableKey]diag.Span
	locals    map[localKey]diag.Span
	columns   map[*plan.Column]diag.Span
	objects   map[catalog.Name]diag.Span
	aliases   map[string]diag.Span // the latest
	known     map[string]bool      // the variables that the latest statement to set them has defined
}

type variableKey struct {
	*binder
	name string
}

type localKey struct {
	*localScope
	name string
}

func newSights() sights {
	return sights{
		variables: map[variableKey]diag.Span{}, locals: map[localKey]diag.Span{}, columns: map[*plan.Column]diag.Span{},
		objects: map[catalog.Name]diag.Span{}, aliases: map[string]diag.Span{}, known: map[string]bool{},
	}
}

func (in *inspector) watches() bool { return in != nil && in.Cursor > 0 }

func (in *inspector) at(span diag.Span) bool {
	return in.watches() && span.Source == in.source && span.Start <= in.Cursor && in.Cursor <= span.End
}

func (in *inspector) visibleSymbols() []Symbol {
	if in.visible == nil {
		return slices.Concat(in.rowsets, in.scalars)
	}
	return slices.Concat(in.parameters, in.visible())
}

func (in *inspector) see(symbols []Symbol) {
	in.visible = func() []Symbol { return symbols }
}

func (b *binder) seeStatement(statement syntax.Statement) {
	if in := b.env.inspector; in.at(statement.Span()) {
		in.scalars, in.rowsets = b.variableSymbols()
	}
}

// noteDefinitions follows each statement.
func (b *binder) noteDefinitions(statement syntax.Statement) {
	switch s := statement.(type) {
	case *syntax.Declare:
		b.noteVariable(&s.Name)
	case *syntax.Assignment:
		for _, target := range s.Targets {
			b.noteVariable(target)
		}
	case *syntax.CreateView:
		b.noteObject(s.Name)
	case *syntax.CreateType:
		b.noteObject(s.Name)
	case *syntax.CreateRoutine:
		b.noteObject(s.Name)
	case *syntax.CreateTable:
		b.noteObject(s.Name)
	case *syntax.ReferenceAssembly:
		if in := b.env.inspector; in.Draft && !s.System && !isBuiltInAssembly(s.Name.Name) {
			in.code = true
		}
	}
}

func (b *binder) noteVariable(name *syntax.VariableName) {
	in := b.env.inspector
	if in.known[name.Name] = b.scalars[name.Name] != nil || b.defines(name.Name); !in.known[name.Name] || !in.watches() {
		return
	}
	if in.variables[variableKey{b, name.Name}] = name.At; in.at(name.At) {
		in.exact = new(b.variableSymbol(name.Name))
	}
}

func (b *binder) noteObject(written syntax.Object) {
	if written.Variable != nil {
		b.noteVariable(written.Variable)
	} else if name, err := b.objectName(written.Name); err == nil {
		b.env.inspector.objects[name] = written.At
	}
}

// declares notes where a column got its name, unless it had that before, and returns it.
func (b *binder) declares(column *plan.Column, at diag.Span) *plan.Column {
	if in := b.env.inspector; in.watches() && in.columns[column].Source == nil {
		if in.columns[column] = at; in.at(at) && in.visible == nil { // else it is a name that is used, too
			in.exact = new(in.columnSymbol(column, ""))
		}
	}
	return column
}

// copies notes that a column goes by the name of another, and returns it.
func (b *binder) copies(column, original *plan.Column) *plan.Column {
	if in := b.env.inspector; in.watches() {
		in.columns[column] = in.columns[original]
	}
	return column
}

// copiesFrom is copies for a value that may have been converted.
func (b *binder) copiesFrom(column *plan.Column, value plan.Expr) *plan.Column {
	if b.env.inspector.watches() {
		for _, original := range plan.ColumnsOf(value) {
			b.copies(column, original)
		}
	}
	return column
}

func (b *binder) seeRowset(at diag.Span) {
	if in := b.env.inspector; in.at(at) {
		in.see(in.rowsets)
	}
}

func (b *binder) declaresAlias(alias *syntax.Alias) {
	if in := b.env.inspector; in.watches() && alias != nil {
		in.aliases[alias.Name.Name] = alias.Name.At
	}
}

func (x *exprBinder) declaresLocal(name syntax.Ident, t *types.Type) {
	if in := x.env.inspector; in.watches() {
		if in.locals[localKey{x.locals, name.Name}] = name.At; in.at(name.At) {
			in.exact = &Symbol{Kind: SymbolLocal, Name: name.Name, Type: t, Defined: name.At}
		}
	}
}

// seeClauses binds the expression with the cursor before the others, whose mistakes would hide it.
func (s *selection) seeClauses(order *syntax.Order) {
	in := s.env.inspector
	if !in.watches() {
		return
	}
	calls := s.newCalls(0)
	see := func(scope *scope, exprs ...syntax.Expr) {
		for _, x := range exprs {
			if x != nil && in.at(x.Span()) {
				_, _ = scope.bind(x) // its error comes again
			}
		}
	}
	items := s.in("SELECT", calls)
	items.windows = true
	see(items, mapEach(s.query.Items, func(item *syntax.SelectItem) syntax.Expr { return item.X })...)
	see(s.in("WHERE", nil), append([]syntax.Expr{s.query.Where}, s.query.GroupBy...)...)
	see(s.in("HAVING", calls), s.query.Having)
	if order != nil {
		see(s.in("ORDER BY", calls), mapEach(order.Keys, func(key *syntax.SortKey) syntax.Expr { return key.X })...)
	}
}

// seeWithoutSource is seeClauses for a SELECT whose FROM is wrong or not written yet.
func (b *binder) seeWithoutSource(query *syntax.Select, order *syntax.Order) {
	in := b.env.inspector
	if (in.at(query.Span()) || order != nil && in.at(order.Span())) && !in.at(query.From.Span()) {
		b.newSelection(query, b.soundPart(query.From)).seeClauses(order)
	}
}

// soundPart binds as much of the start of a FROM as it can.
func (b *binder) soundPart(source syntax.Source) *relation {
	for source != nil {
		var left syntax.Source
		switch s := source.(type) {
		case *syntax.Join:
			source, left = crossJoin(s.Clause, s.Left, s.Right), s.Left
		case *syntax.Apply:
			left = s.Left
		}
		if rows, err := b.source(source); err == nil {
			return rows
		}
		source = left
	}
	return newRelation(&plan.Values{}, "", origin{})
}

// seeOperand binds only the query with the cursor, which the others' mistakes would hide.
func (b *binder) seeOperand(s *syntax.SetOperation) error {
	for _, query := range []syntax.Query{s.Left, s.Right} {
		if b.env.inspector.at(query.Span()) {
			_, _ = b.query(query) // only to see its names
			return errPastCursor
		}
	}
	return nil
}

// seeProduced offers the input's columns for a name that has no type.
func (o *operation) seeProduced(defs []*syntax.ColumnDef) {
	for _, def := range defs {
		if in := o.env.inspector; def.Type == nil && in.at(def.Name.At) {
			in.see(in.columnSymbols(o.rows, ""))
		}
	}
}

func (x *exprBinder) seeExpr(e syntax.Expr) {
	in := x.env.inspector
	if !in.watches() || !in.at(e.Span()) {
		return
	}
	s, _ := x.scope.(*scope)
	if v, ok := e.(*syntax.Variable); ok && s != nil && v.Package != "" && in.Cursor >= v.At.End-len(v.Name) {
		exports := s.packages[v.Package]
		in.see(mapEach(slices.Sorted(maps.Keys(exports)), func(name string) Symbol {
			value, _ := exports[name].(*plan.Const)
			return Symbol{Kind: SymbolVariable, Name: name, Type: exports[name].Type(), Value: value}
		}))
		return
	}
	var names []Symbol // not lazily, since the statement may replace a rowset that it reads
	if s != nil {
		names = s.symbols()
	}
	names = append(in.localSymbols(x.locals), names...)
	in.visible = func() []Symbol { return slices.Concat(names, in.scalars, x.typeSymbols("")) }
}

func (x *exprBinder) seeMember(e *syntax.Member) {
	in := x.env.inspector
	if !in.at(e.Name.At) {
		return
	}
	var symbols []Symbol
	if s, ok := x.scope.(*scope); ok && s.rows != nil {
		if qualifier := s.qualifier(syntax.Qualifier(e.X)); qualifier != "" && (x.isStatementName(e.X) || len(syntax.NameParts(e.X)) > 1) {
			symbols = in.columnSymbols(s.rows, qualifier)
		}
	}
	var owner exprEntity
	if in.parameters = nil; symbols == nil && x.attempt(x.exprContext, func() { owner = x.memberOwner(e) }) == nil {
		symbols = x.memberSymbols(owner)
	}
	in.see(symbols)
}

func (x *exprBinder) seeOverload(site callSite, m *types.Member) {
	if in := x.env.inspector; in.at(site.name.At) && site.name.At.Text() == m.Name {
		in.exact = &Symbol{Kind: SymbolMethod, Name: m.Name, Overloads: []*types.Member{m}}
	}
}

func (x *exprBinder) seeType(named *syntax.NamedType) {
	if in := x.env.inspector; in.at(named.At) {
		namespace := strings.Join(partsBefore(named.At, in.Cursor), ".")
		in.visible = func() []Symbol { return x.typeSymbols(namespace) }
	}
}

func (b *binder) seeObjectName(written *syntax.ObjectName) {
	in := b.env.inspector
	if !in.at(written.At) {
		return
	}
	parts := partsBefore(written.At, in.Cursor)
	symbols := b.catalogSymbols(parts)
	if parts == nil {
		symbols = append(slices.Clone(in.rowsets), symbols...)
	}
	in.see(symbols)
}

func (b *binder) seeColumnName(rows *relation, written *syntax.ObjectName) {
	if in := b.env.inspector; in.at(written.At) {
		in.see(in.columnSymbols(rows, b.qualifier(partsBefore(written.At, in.Cursor))))
	}
}

// seeFormat comes before the rest of its statement, whose mistakes would hide it.
func (b *binder) seeFormat(using syntax.Expr, factories func() map[string][]types.Param) error {
	in := b.env.inspector
	if !in.watches() || !in.at(using.Span()) {
		return nil
	}
	written, args, _ := factoryCall(using)
	i := slices.IndexFunc(args, func(arg syntax.Arg) bool { return in.at(arg.At) })
	if i < 0 {
		in.see(formatSymbols(factories(), partsBefore(using.Span(), in.Cursor)))
		return errPastCursor
	}
	_, bare := args[i].Value.(*syntax.Name)
	if name := args[i].Name; name == nil && bare || name != nil && in.at(name.At) {
		for _, param := range factories()[b.factoryName(written, factories())] {
			given := func(arg syntax.Arg) bool { return arg.Name != nil && arg.Name.Name == param.Name && !in.at(arg.At) }
			if !slices.ContainsFunc(args, given) {
				in.parameters = append(in.parameters, Symbol{Kind: SymbolParameter, Name: param.Name, Owner: written, Type: param.Type})
			}
		}
	}
	in.see(in.scalars)
	if in.parameters == nil {
		_, _ = b.noRows("USING").bind(args[i].Value) // only to see its names
	}
	return errPastCursor
}
