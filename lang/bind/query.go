package bind

import (
	"slices"

	"github.com/usql/usql/lang/diag"
	"github.com/usql/usql/lang/plan"
	"github.com/usql/usql/lang/syntax"
)

// query binds a query. The names of its result's columns differ from each other.
func (b *binder) query(query syntax.Query) (plan.Node, error) {
	node, err := b.queryByKind(query)
	if err != nil {
		return nil, err
	}
	return node, b.grow(len(node.Schema()), query.Span())
}

func (b *binder) queryByKind(query syntax.Query) (plan.Node, error) {
	switch q := query.(type) {
	case *syntax.Reference:
		return b.reference(q)
	case *syntax.Extract:
		return b.extract(q)
	case *syntax.Select:
		return b.selectQuery(q, nil)
	case *syntax.Ordered:
		return b.ordered(q)
	case *syntax.SetOperation:
		return b.setOperation(q)
	case *syntax.Sampled:
		return b.sampled(q)
	case *syntax.Sample:
		return b.sample(q)
	case *syntax.Process:
		return b.process(q)
	case *syntax.Reduce:
		return b.reduce(q)
	case *syntax.Combine:
		return b.combine(q)
	}
	return nil, diag.Errorf(query.Span(), "these VALUES have no column names").
		WithFix("write SELECT * FROM (VALUES ...) AS t(a, b)")
}

// source binds what FROM names.
func (b *binder) source(source syntax.Source) (*relation, error) {
	if s, ok := source.(*syntax.Aliased); ok {
		return b.aliased(s) // its query counts the columns
	}
	rows, err := b.combinedSource(source)
	if err != nil {
		return nil, err
	}
	return rows, b.grow(len(rows.fields), source.Span())
}

func (b *binder) combinedSource(source syntax.Source) (*relation, error) {
	switch s := source.(type) {
	case *syntax.Join:
		return b.join(s)
	case *syntax.Apply:
		return b.apply(s)
	case *syntax.Pivot:
		return b.pivot(s)
	case *syntax.Unpivot:
		return b.unpivot(s)
	}
	return b.externalRows(source.(*syntax.External))
}

// originOf gives the names of a query that is only a variable, an object or a call.
func (b *binder) originOf(query syntax.Query) origin {
	reference, ok := query.(*syntax.Reference)
	switch {
	case !ok:
		return origin{}
	case reference.Object.Variable != nil:
		return origin{rowset: reference.Object.Variable.Name}
	}
	name, _ := b.objectName(reference.Object.Name) // binding the query has checked it
	return origin{name.Object, name.String()}
}

func (b *binder) aliased(s *syntax.Aliased) (*relation, error) {
	defer b.declaresAlias(s.Alias)
	if values, ok := s.Query.(*syntax.Values); ok && s.Alias != nil {
		return b.values(values, s.Alias)
	}
	node, err := b.query(s.Query)
	switch {
	case err != nil:
		return nil, err
	case s.Alias == nil && b.originOf(s.Query) == origin{}:
		return nil, diag.Errorf(s.At, "this subquery has no alias").WithFix("write AS name after its closing parenthesis")
	case s.Alias == nil:
		return newRelation(node, "", b.originOf(s.Query)), nil
	}
	return b.withAlias(node, s.Alias, b.originOf(s.Query))
}

func (b *binder) withAlias(node plan.Node, alias *syntax.Alias, from origin) (*relation, error) {
	if alias.Columns != nil {
		exprs := refs(node.Schema(), alias.At)
		columns, err := b.aliasColumns(alias, typesOfAll(exprs), false)
		if err != nil {
			return nil, err
		}
		node = &plan.Project{Input: node, Columns: columns, Exprs: exprs}
	}
	return newRelation(node, alias.Name.Name, from), nil
}

func (b *binder) values(values *syntax.Values, alias *syntax.Alias) (*relation, error) {
	rows, err := b.noRows("VALUES").table(values)
	if err != nil {
		return nil, err
	}
	columns, err := b.aliasColumns(alias, typesOfAll(rows[0]), false)
	if err != nil {
		return nil, err
	}
	return newRelation(&plan.Values{Columns: columns, Rows: rows}, alias.Name.Name, origin{}), nil
}

// table binds the rows of VALUES, giving each column one type.
func (s *scope) table(values *syntax.Values) ([][]plan.Expr, error) {
	width := len(values.Rows[0].Cells)
	rows, err := mapAll(values.Rows, func(row syntax.Row) ([]plan.Expr, error) {
		if len(row.Cells) != width {
			return nil, diag.Errorf(row.At, "this row has %d values, but the first has %d", len(row.Cells), width).
				WithFix("give every row the same number of values; write null for a missing one")
		}
		return mapAll(row.Cells, s.bind)
	})
	if err != nil {
		return nil, err
	}
	return rows, s.unify(rows)
}

// unify converts the expressions at each index of rows to their common type.
func (b *binder) unify(rows [][]plan.Expr) error {
	column := make([]plan.Expr, len(rows))
	for i := range rows[0] {
		for r, row := range rows {
			column[r] = row[i]
		}
		common, err := b.x.commonType(column)
		if err != nil {
			return err
		}
		if err := checkColumnType(common, column[0].Span()); err != nil {
			return err
		}
		for _, row := range rows {
			if row[i], err = b.x.convert(row[i], common); err != nil {
				return err
			}
		}
	}
	return nil
}

func (b *binder) ordered(q *syntax.Ordered) (plan.Node, error) {
	if selected, ok := q.Query.(*syntax.Select); ok {
		return b.selectQuery(selected, q.Order)
	}
	return b.queryInOrder(q.Query, q.Order)
}

// queryInOrder sorts a query by expressions over its own columns.
func (b *binder) queryInOrder(query syntax.Query, order *syntax.Order) (plan.Node, error) {
	node, err := b.query(query)
	if err != nil || order == nil {
		return node, err
	}
	keys, err := b.over(newRelation(node, "", b.originOf(query)), "ORDER BY").sortKeys(order.Keys)
	if err != nil {
		return nil, err
	}
	return b.sort(node, node.Schema(), order, keys)
}

func (s *scope) sortKeys(keys []*syntax.SortKey) ([]plan.Expr, error) {
	return mapAll(keys, func(key *syntax.SortKey) (plan.Expr, error) {
		if _, ok := key.X.(*syntax.Integer); ok && s.clause == "ORDER BY" {
			return nil, diag.Errorf(key.At, "ORDER BY does not take a column's position").WithFix("write the column's name")
		}
		return s.key(key.X)
	})
}

// sortColumns turns bound keys into columns.
func (x *extension) sortColumns(written []*syntax.SortKey, keys []plan.Expr) (columns []plan.SortKey) {
	for i, key := range keys {
		columns = append(columns, plan.SortKey{Column: x.column(key), Descending: written[i].Descending})
	}
	return columns
}

// sort orders input by the bound keys of order, and keeps the columns of result.
func (b *binder) sort(input plan.Node, result []*plan.Column, order *syntax.Order, keys []plan.Expr) (_ plan.Node, err error) {
	computed := &extension{script: b.plan}
	sort := &plan.Sort{Keys: computed.sortColumns(order.Keys, keys), Fetch: plan.NoLimit}
	sort.Input = computed.over(input)
	if order.Offset != nil {
		sort.Offset, err = b.count(order.Offset, 0, "OFFSET")
	}
	if order.Fetch != nil && err == nil {
		sort.Fetch, err = b.count(order.Fetch, 0, "FETCH")
	}
	if slices.Equal(sort.Schema(), result) {
		return sort, err
	}
	return keep(sort, result), err
}
