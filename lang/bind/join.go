package bind

import (
	"github.com/usql/usql/lang/diag"
	"github.com/usql/usql/lang/plan"
	"github.com/usql/usql/lang/syntax"
)

func (b *binder) join(j *syntax.Join) (*relation, error) {
	kind, err := joinKind(j)
	if err != nil {
		return nil, err
	}
	left, err := b.source(j.Left)
	if err != nil {
		return nil, err
	}
	right, err := b.source(j.Right)
	if err != nil {
		return nil, err
	}
	widened := map[*field]*plan.Column{}
	node := &plan.Join{Kind: kind, Left: left.node, Right: right.node}
	if kind == plan.RightJoin || kind == plan.FullJoin {
		node.Left = b.optionalSide(left, widened)
	}
	if kind == plan.LeftJoin || kind == plan.FullJoin {
		node.Right = b.optionalSide(right, widened)
	}
	result := left
	switch kind {
	case plan.LeftSemiJoin, plan.LeftAntiJoin:
		result = left.clone()
	case plan.RightSemiJoin, plan.RightAntiJoin:
		result = right
	}
	if err := left.merge(right.fields, j.Right.Span()); err != nil {
		return nil, err
	}
	if j.On != nil {
		if node.Condition, err = b.joinCondition(j.On, left, widened); err != nil {
			return nil, err
		}
	}
	result.node, node.Columns = node, result.columns()
	return result, nil
}

func joinKind(j *syntax.Join) (plan.JoinKind, error) {
	at := j.Right.Span()
	switch semi := j.Op != "JOIN"; {
	case semi && (j.Outer || j.Side != "" && j.Side != "LEFT" && j.Side != "RIGHT"),
		j.Outer && (j.Side == "INNER" || j.Side == "CROSS"):
		return 0, diag.Errorf(at, "there is no such kind of join").
			WithFix("write INNER JOIN, CROSS JOIN, LEFT, RIGHT or FULL OUTER JOIN, or LEFT or RIGHT SEMIJOIN or ANTISEMIJOIN")
	case j.Side == "CROSS" && j.On != nil:
		return 0, diag.Errorf(j.On.Span(), "CROSS JOIN takes no ON").WithFix("write INNER JOIN")
	case j.Side != "CROSS" && j.On == nil:
		return 0, diag.Errorf(at, "this join has no ON").WithFix("add ON a.key == b.key, or write CROSS JOIN for every pair of rows")
	case j.Op == "SEMIJOIN" && j.Side == "RIGHT":
		return plan.RightSemiJoin, nil
	case j.Op == "SEMIJOIN":
		return plan.LeftSemiJoin, nil
	case semi && j.Side == "RIGHT":
		return plan.RightAntiJoin, nil
	case semi:
		return plan.LeftAntiJoin, nil
	case j.Side == "RIGHT":
		return plan.RightJoin, nil
	case j.Side == "FULL":
		return plan.FullJoin, nil
	case j.Side == "LEFT" || j.Outer:
		return plan.LeftJoin, nil
	}
	return plan.InnerJoin, nil
}

// optionalSide makes the fields of a side that can be missing nullable, and
// gives widened the column that each had before.
func (b *binder) optionalSide(side *relation, widened map[*field]*plan.Column) *plan.Project {
	project := keep(side.node, side.columns())
	for i, f := range side.fields {
		if before := f.column; !before.Type.CanBeNull() {
			f.column, widened[f] = b.copies(b.plan.NewColumn(before.Name, before.Type.OrNull()), before), before
			project.Columns[i] = f.column
			project.Exprs[i] = &plan.Convert{Typed: plan.Typed{Of: f.column.Type}, Operand: project.Exprs[i]}
		}
	}
	return project
}

// joinCondition binds ON over the nullable columns, which makes the best keys.
// But ON sees only rows that exist, so b.Day.Year is right there too: such a
// condition is bound with the earlier types, and unwraps each column.
func (b *binder) joinCondition(on syntax.Expr, both *relation, widened map[*field]*plan.Column) (plan.Expr, error) {
	condition, err := b.x.bindCondition(b.over(both, "ON"), on)
	if err == nil || len(widened) == 0 {
		return condition, err
	}
	unwrapped := map[*plan.Column]plan.Expr{}
	for f, before := range widened {
		unwrapped[before] = unwrap(f.column, before.Type, on.Span())
		if convert, ok := unwrapped[before].(*plan.Convert); ok {
			convert.Present = true
		}
		f.column, widened[f] = before, f.column
	}
	condition, err = b.x.bindCondition(b.over(both, "ON"), on)
	for f, nullable := range widened {
		f.column = nullable
	}
	if err != nil {
		return nil, err
	}
	return plan.Substitute(condition, unwrapped), nil
}
