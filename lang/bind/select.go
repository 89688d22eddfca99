package bind

import (
	"slices"

	"github.com/usql/usql/lang/diag"
	"github.com/usql/usql/lang/plan"
	"github.com/usql/usql/lang/syntax"
)

// selection is a SELECT whose expressions are bound, over the columns of its
// source and the results of its aggregates and window functions.
type selection struct {
	scope
	query   *syntax.Select
	columns []*plan.Column
	items   []plan.Expr // one for each column
	groupBy []plan.Expr
	having  []plan.Expr // none or one
	order   []plan.Expr
}

func (b *binder) selectQuery(query *syntax.Select, order *syntax.Order) (plan.Node, error) {
	rows, err := b.source(query.From)
	if err != nil {
		b.seeWithoutSource(query, order)
		return nil, err
	}
	s := b.newSelection(query, rows)
	s.seeClauses(order)
	if err := firstError(checkCallCount(len(query.GroupBy), query.At), s.bindClauses(order)); err != nil {
		return nil, err
	}
	node, err := s.grouped()
	if err != nil {
		return nil, err
	}
	if node, err = s.projected(node); err != nil || order == nil {
		return node, err
	}
	return b.sort(node, s.columns, order, s.order)
}

func (b *binder) newSelection(query *syntax.Select, rows *relation) *selection {
	s := &selection{query: query, scope: scope{
		binder: b, clause: "SELECT", rows: rows, selected: map[string]*plan.Column{},
		calls: b.newCalls(len(query.GroupBy)), windows: true,
	}}
	for _, item := range query.Items {
		if item.Alias != nil {
			s.selected[item.Alias.Name] = nil
		}
	}
	return s
}

// in returns the scope of another clause of the query.
func (s *selection) in(clause string, calls *calls) *scope {
	return &scope{binder: s.binder, clause: clause, rows: s.rows, selected: s.selected, calls: calls}
}

func (s *selection) bindClauses(order *syntax.Order) (err error) {
	for _, item := range s.query.Items {
		if err := s.item(item); err != nil {
			return err
		}
	}
	if s.query.Where != nil {
		condition, err := s.x.bindCondition(s.in("WHERE", nil), s.query.Where)
		if err != nil {
			return err
		}
		s.rows.node = &plan.Filter{Input: s.rows.node, Condition: condition}
	}
	if s.groupBy, err = mapAll(s.query.GroupBy, s.in("GROUP BY", nil).key); err != nil {
		return err
	}
	if s.query.Having != nil {
		condition, err := s.x.bindCondition(s.in("HAVING", s.calls), s.query.Having)
		if err != nil {
			return err
		}
		s.having = []plan.Expr{condition}
	}
	if order != nil {
		ordering := s.in("ORDER BY", s.calls)
		ordering.seesResults = true
		s.order, err = ordering.sortKeys(order.Keys)
	}
	return err
}

func (s *selection) item(item *syntax.SelectItem) error {
	if star, ok := item.X.(*syntax.Star); ok && item.Alias == nil {
		return s.star(star)
	}
	name, named := syntax.ImpliedName(item.X)
	if item.Alias != nil {
		name, named = *item.Alias, true
	}
	if cast, ok := lastOperand(item.X).(*syntax.As); ok && !named {
		return diag.Errorf(item.At, "keywords are upper case in U-SQL: as is C#'s cast, and names no column").
			WithFix("write AS %s", cast.Type.Span().Text())
	}
	e, err := s.bind(item.X)
	switch {
	case err != nil:
		return err
	case !named:
		return diag.Errorf(item.At, "this expression needs a column name").WithFix("write AS and a name after it, as in x + 1 AS total")
	}
	return firstError(checkColumnType(e.Type(), item.X.Span()), s.addColumn(name.Name, e, name.At))
}

func lastOperand(x syntax.Expr) syntax.Expr {
	switch x := x.(type) {
	case *syntax.Binary:
		return lastOperand(x.Y)
	case *syntax.Conditional:
		return lastOperand(x.Else)
	}
	return x
}

func (s *selection) star(star *syntax.Star) error {
	qualifier := s.qualifier(star.Qualifier)
	if qualifier != "" && !s.rows.aliases[qualifier] {
		return s.rows.unknownAlias(qualifier, star.At)
	}
	for _, f := range s.rows.fields {
		if !s.rows.reaches(qualifier, f) {
			continue
		}
		if err := s.addColumn(f.column.Name, f.column.Ref(star.At), star.At); err != nil {
			return err
		}
	}
	return nil
}

func (s *selection) addColumn(name string, e plan.Expr, at diag.Span) error {
	if s.selected[name] != nil {
		return diag.Errorf(at, "two columns are named %s", name).WithFix("list the columns that you want, and rename one with AS")
	}
	var column *plan.Column
	if ref, ok := e.(*plan.ColumnRef); ok && s.isSourceColumn(name, ref.Column) {
		column = ref.Column
	} else {
		column = s.declares(s.plan.NewColumn(name, e.Type()), at)
	}
	s.selected[name] = column
	s.columns, s.items = append(s.columns, column), append(s.items, e)
	return nil
}

func (s *selection) isSourceColumn(name string, column *plan.Column) bool {
	return slices.ContainsFunc(s.rows.byName[name], func(f *field) bool { return f.column == column })
}

// grouped plans the aggregates or the window functions, and restates the
// query's expressions over the result.
func (s *selection) grouped() (plan.Node, error) {
	if len(s.groupBy)+len(s.having)+len(s.calls.aggregates)+len(s.calls.users) == 0 {
		return s.windowed()
	}
	if len(s.calls.windows) > 0 {
		return nil, windowInGrouping(s.calls.windows[0].Calls[0].At)
	} else if len(s.calls.userWindows) > 0 {
		return nil, windowInGrouping(s.calls.userWindows[0].At)
	}
	node := &plan.Aggregate{Calls: s.calls.aggregates}
	keyRefs := make([]plan.Expr, len(s.groupBy))
	for i, key := range s.groupBy {
		column := s.calls.inputs.column(key)
		if keyRefs[i] = column.Ref(key.Span()); !slices.Contains(node.Keys, column) {
			node.Keys = append(node.Keys, column)
		}
	}
	node.Input = s.calls.inputs.over(s.rows.node)
	groups, err := s.withUserAggregates(node, keyRefs)
	if err != nil {
		return nil, err
	}
	source := plan.SetOf(s.rows.columns())
	for _, key := range node.Keys {
		delete(source, key)
	}
	for _, exprs := range [][]plan.Expr{s.items, s.having, s.order} {
		if ref := restate(exprs, s.groupBy, keyRefs, func(column *plan.Column) bool { return source[column] }); ref != nil {
			return nil, diag.Errorf(ref.At, "the column %s is neither in GROUP BY nor inside an aggregate", ref.Column.Name).
				WithFix("add it to GROUP BY, or write an aggregate such as MAX(%s) or ANY_VALUE(%[1]s)", ref.Column.Name)
		}
	}
	if s.having != nil {
		return &plan.Filter{Input: groups, Condition: s.having[0]}, nil
	}
	return groups, nil
}

func windowInGrouping(at diag.Span) error {
	return diag.Errorf(at, "a window function cannot be in a SELECT that groups or aggregates").
		WithFix("group in one statement, and apply the window function to its result in the next")
}

// restate replaces parts within exprs, and returns a column that is still used though it is gone.
func restate(exprs, parts, with []plan.Expr, gone func(*plan.Column) bool) (stray *plan.ColumnRef) {
	next := 0 // long lists mostly repeat the parts in order, which spares a search for each
	for i := range exprs {
		inOrder := next < len(parts) && plan.Same(exprs[i], parts[next])
		switch ref, plain := exprs[i].(*plan.ColumnRef); {
		case plain && !gone(ref.Column):
		case inOrder:
			exprs[i] = with[next]
		default:
			exprs[i] = plan.ReplaceSame(exprs[i], parts, with)
		}
		if inOrder {
			next++
		}
		plan.Walk(exprs[i], func(e plan.Expr) bool {
			if ref, ok := e.(*plan.ColumnRef); ok && stray == nil && gone(ref.Column) {
				stray = ref
			}
			return stray == nil
		})
	}
	return stray
}

// projected computes the query's columns, and passes on the others that ORDER BY needs.
func (s *selection) projected(input plan.Node) (plan.Node, error) {
	project := &plan.Project{Input: input, Columns: slices.Clone(s.columns), Exprs: s.items}
	selected := plan.SetOf(s.columns)
	if s.query.Distinct {
		ref := restate(s.order, s.items, refs(s.columns, s.query.At), func(column *plan.Column) bool { return !selected[column] })
		if ref != nil {
			return nil, diag.Errorf(ref.At, "with DISTINCT, ORDER BY can use only what is selected").WithFix("add %s to the SELECT list", ref.At.Text())
		}
		return distinct(project, s.query.At, "DISTINCT")
	}
	for _, column := range plan.ColumnsOf(s.order...) {
		if !selected[column] {
			selected[column] = true
			project.Columns, project.Exprs = append(project.Columns, column), append(project.Exprs, column.Ref(s.query.At))
		}
	}
	return project, nil
}
