package bind

import (
	"github.com/usql/usql/lang/diag"
	"github.com/usql/usql/lang/plan"
	"github.com/usql/usql/lang/syntax"
	"github.com/usql/usql/lang/types"
)

func (b *binder) apply(a *syntax.Apply) (*relation, error) {
	b.declaresAlias(&a.Alias)
	rows, err := b.source(a.Left)
	if err != nil {
		return nil, err
	}
	add := b.explode
	if a.Applier != nil && !b.isXMLApplier(a) {
		add = b.applier
	}
	columns, err := add(a, rows)
	if err != nil {
		return nil, err
	}
	return rows, rows.merge(newRelation(&plan.Values{Columns: columns}, a.Alias.Name.Name, origin{}).fields, a.Alias.At)
}

// explode binds an APPLY of a list's elements to rows, and returns the columns that it adds.
func (b *binder) explode(a *syntax.Apply, rows *relation) ([]*plan.Column, error) {
	list, err := b.over(rows, "APPLY").appliedList(a)
	if err != nil {
		return nil, err
	}
	element := list.Type().Element()
	given := []*types.Type{element}
	if element.Kind == types.KindRecord {
		given = element.Args
	}
	columns, err := b.aliasColumns(&a.Alias, given, a.Outer)
	rows.node = &plan.Explode{Input: rows.node, List: list, Columns: columns, Outer: a.Outer}
	return columns, err
}

// appliedList returns the array or map whose elements an APPLY adds to each row.
func (s *scope) appliedList(a *syntax.Apply) (plan.Expr, error) {
	if values, ok := a.Values.(*syntax.Values); ok {
		rows, err := s.table(values)
		if err != nil {
			return nil, err
		}
		return recordList(rows, values.At), nil
	}
	if a.Applier != nil {
		return s.xmlRows(a)
	}
	if a.Explode == nil {
		return nil, diag.Errorf(a.Values.Span(), "APPLY takes only a plain list of VALUES").WithFix("to combine rowsets, use a JOIN")
	}
	list, err := s.bindSequence(a.Explode)
	if err != nil || list.Type().Kind == types.KindSqlArray || list.Type().Kind == types.KindSqlMap {
		return list, err
	}
	return s.asArray(list)
}

// asArray copies a sequence into a SQL.ARRAY. Null stays null.
func (b *binder) asArray(sequence plan.Expr) (plan.Expr, error) {
	if element := types.ElementOf(b.env.Library, sequence.Type()); element != nil {
		array := types.SqlArray(element)
		for _, constructor := range b.env.Library.Members(array.Name, "new") {
			constructor = constructor.Instantiate(constructor.Owner.Args, array.Args)
			if len(constructor.Params) == 1 && constructor.Params[0].Type == types.Enumerable(element) {
				arg, err := b.x.convert(sequence, constructor.Params[0].Type)
				return &plan.Call{Typed: plan.Typed{Of: array, At: sequence.Span()}, Member: constructor, Args: []plan.Expr{arg}, Lifted: true}, err
			}
		}
	}
	return nil, diag.Errorf(sequence.Span(), "EXPLODE needs an array, a map or a sequence, not a %s", sequence.Type()).
		WithFix("make one, as with text.Split(',') or new SQL.ARRAY<int>{a, b}")
}

// recordList makes an array with a record for each row.
func recordList(rows [][]plan.Expr, at diag.Span) plan.Expr {
	record := types.Tuple(typesOfAll(rows[0])...)
	list := &plan.NewList{Typed: plan.Typed{Of: types.SqlArray(record), At: at}}
	for _, row := range rows {
		list.Items = append(list.Items, &plan.NewRecord{Typed: plan.Typed{Of: record, At: at}, Fields: row})
	}
	return list
}
