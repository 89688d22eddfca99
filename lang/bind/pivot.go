package bind

import (
	"slices"

	"github.com/usql/usql/lang/diag"
	"github.com/usql/usql/lang/plan"
	"github.com/usql/usql/lang/syntax"
	"github.com/usql/usql/lang/types"
)

func (b *binder) pivot(p *syntax.Pivot) (*relation, error) {
	rows, err := b.source(p.Input)
	if err := firstError(err, checkCallCount(len(p.Values), p.At)); err != nil {
		return nil, err
	}
	s := b.over(rows, "PIVOT")
	s.calls = b.newCalls(0)
	aggregation, err := s.pivotAggregate(p.Aggregate)
	if err != nil {
		return nil, err
	}
	by, err := b.named(rows, &p.For)
	if err != nil {
		return nil, err
	}
	used := slices.Concat(plan.ColumnsOf(s.calls.inputs.exprs...), aggregation.Args, []*plan.Column{by})
	node := &plan.Aggregate{Keys: without(rows.columns(), used)}
	for _, key := range node.Keys {
		if err := checkComparable(key.Type, p.At, "PIVOT, which groups by "+key.Name+","); err != nil {
			return nil, err
		}
	}
	for _, item := range p.Values {
		matches, err := b.pivotValue(item, by)
		if err != nil {
			return nil, err
		}
		cell := aggregation
		cell.Args, cell.Where = slices.Clone(cell.Args), s.calls.inputs.column(matches)
		cell.Column = b.declares(b.plan.NewColumn(item.Alias.Name, aggregation.Column.Type), item.Alias.At)
		node.Calls = append(node.Calls, cell)
	}
	node.Input = s.calls.inputs.over(rows.node)
	return reshaped(node, p.Alias)
}

func (s *scope) pivotAggregate(x syntax.Expr) (plan.Aggregation, error) {
	e, err := s.bind(x)
	if err != nil {
		return plan.Aggregation{}, err
	}
	if _, alone := e.(*plan.ColumnRef); !alone || len(s.calls.aggregates) != 1 || s.calls.users != nil || s.calls.aggregates[0].Distinct {
		return plan.Aggregation{}, diag.Errorf(x.Span(), "PIVOT takes one aggregate, without DISTINCT").
			WithFix(`write it as PIVOT (SUM(amount) FOR column IN ("a" AS A, "b" AS B)) AS p`)
	}
	return s.calls.aggregates[0], nil
}

// pivotValue returns the condition that picks the rows of one new column.
func (b *binder) pivotValue(item *syntax.SelectItem, by *plan.Column) (plan.Expr, error) {
	if item.Alias == nil {
		return nil, diag.Errorf(item.At, "this value needs a name for its column").WithFix("write AS and a name after it")
	}
	e, err := b.noRows("a value of PIVOT").bind(item.X)
	if err != nil {
		return nil, err
	}
	return b.x.compare(plan.Equal, by.Ref(item.At), e, item.X.Span())
}

// reshaped names the result of a PIVOT or UNPIVOT.
func reshaped(node plan.Node, alias syntax.Ident) (*relation, error) {
	return newRelation(node, alias.Name, origin{}), checkNames(node.Schema(), alias.At)
}

func (b *binder) unpivot(u *syntax.Unpivot) (*relation, error) {
	rows, err := b.source(u.Input)
	if err != nil {
		return nil, err
	}
	listed, err := mapAll(u.Columns, func(name *syntax.ObjectName) (*plan.Column, error) { return b.named(rows, name) })
	if err != nil {
		return nil, err
	}
	var records [][]plan.Expr
	for i, column := range listed {
		at := u.Columns[i].At
		records = append(records, []plan.Expr{column.Ref(at), constant(types.String, column.Name, at)})
	}
	if u.IncludeNulls {
		records = append(records, []plan.Expr{constant(types.Null, nil, u.At), constant(types.String, nil, u.At)})
	}
	if err := firstError(checkNames(listed, u.Columns[0].At), b.unify(records)); err != nil {
		return nil, err
	}
	value, name := b.plan.NewColumn(u.Value.Name, records[0][0].Type()), b.plan.NewColumn(u.Name.Name, types.String)
	var node plan.Node = &plan.Explode{Input: rows.node, List: recordList(records, u.At), Columns: []*plan.Column{value, name}}
	if value.Type.CanBeNull() {
		node = &plan.Filter{Input: node, Condition: unpivotKeeps(u, value, append(listed, name))}
	}
	return reshaped(keep(node, append(without(rows.columns(), listed), value, name)), u.Alias)
}

// unpivotKeeps is true of a value that is not null. With INCLUDE NULLS it is
// also true if all of the others are null: the listed columns, and the name.
func unpivotKeeps(u *syntax.Unpivot, value *plan.Column, others []*plan.Column) plan.Expr {
	isNull := func(column *plan.Column) plan.Expr {
		return &plan.IsNull{Typed: boolAt(u.At), Operand: column.Ref(u.At)}
	}
	present := &plan.Unary{Typed: boolAt(u.At), Op: plan.Not, Operand: isNull(value)}
	if !u.IncludeNulls {
		return present
	}
	empty := &plan.And{Typed: boolAt(u.At)}
	for _, column := range others {
		empty.Terms = append(empty.Terms, isNull(column))
	}
	return &plan.Or{Typed: boolAt(u.At), Terms: []plan.Expr{present, empty}}
}
