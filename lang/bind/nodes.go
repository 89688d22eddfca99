package bind

import (
	"slices"

	"github.com/usql/usql/lang/diag"
	"github.com/usql/usql/lang/plan"
	"github.com/usql/usql/lang/types"
)

// These build the nodes and expressions of a plan that a script does not spell out.

// extension collects computed columns, for the nodes that read only columns.
type extension struct {
	script  *plan.Script
	columns []*plan.Column
	exprs   []plan.Expr
}

// column returns a column that holds e.
func (x *extension) column(e plan.Expr) *plan.Column {
	if ref, ok := e.(*plan.ColumnRef); ok {
		return ref.Column
	}
	// Looking only so far back keeps the time linear; a repeat just costs work.
	const window = 100
	for i := len(x.exprs) - 1; i >= max(0, len(x.exprs)-window); i-- {
		if plan.Same(x.exprs[i], e) {
			return x.columns[i]
		}
	}
	column := x.script.NewColumn("expr", e.Type())
	x.columns, x.exprs = append(x.columns, column), append(x.exprs, e)
	return column
}

// over returns input with the computed columns added.
func (x *extension) over(input plan.Node) plan.Node {
	if len(x.columns) == 0 {
		return input
	}
	project := keep(input, input.Schema())
	project.Columns, project.Exprs = append(project.Columns, x.columns...), append(project.Exprs, x.exprs...)
	return project
}

// keep passes on some of input's columns.
func keep(input plan.Node, columns []*plan.Column) *plan.Project {
	return &plan.Project{Input: input, Columns: slices.Clone(columns), Exprs: refs(columns, diag.Span{})}
}

// distinct removes the repeated rows of input.
func distinct(input plan.Node, at diag.Span, use string) (plan.Node, error) {
	keys, err := mapAll(input.Schema(), func(column *plan.Column) (*plan.Column, error) {
		return column, checkComparable(column.Type, at, use)
	})
	return &plan.Aggregate{Input: input, Keys: keys}, err
}

// insist passes on all rows, but evaluates a refusal on one that fails a condition.
func insist(rows plan.Node, condition, refusal plan.Expr) plan.Node {
	return &plan.Filter{Input: rows, Condition: &plan.Or{Typed: boolAt(refusal.Span()), Terms: []plan.Expr{condition, refusal}}}
}

func refs(columns []*plan.Column, at diag.Span) []plan.Expr {
	return mapEach(columns, func(column *plan.Column) plan.Expr { return column.Ref(at) })
}

func constant(t *types.Type, v any, at diag.Span) *plan.Const {
	return &plan.Const{Typed: plan.Typed{Of: t, At: at}, Value: v}
}

func constants(columns []*plan.Column, values []any, at diag.Span) []plan.Expr {
	exprs := make([]plan.Expr, len(columns))
	for i, column := range columns {
		exprs[i] = constant(column.Type, values[i], at)
	}
	return exprs
}

func notNull(column *plan.Column, at diag.Span) plan.Expr {
	return negation(&plan.IsNull{Typed: boolAt(at), Operand: column.Ref(at)})
}

func negation(condition plan.Expr) plan.Expr {
	return &plan.Unary{Typed: boolAt(condition.Span()), Op: plan.Not, Operand: condition}
}

func choose(condition, then, otherwise plan.Expr) plan.Expr {
	return &plan.Case{Typed: typedAt(then.Type(), then.Span()), Branches: []plan.Branch{{When: condition, Then: then}}, Else: otherwise}
}

// unwrap reads a column that an outer join may have made nullable, as the type t that it had.
func unwrap(column *plan.Column, t *types.Type, at diag.Span) plan.Expr {
	if column.Type == t {
		return column.Ref(at)
	}
	return &plan.Convert{Typed: typedAt(t, at), Operand: column.Ref(at)}
}

func typedAt(t *types.Type, at diag.Span) plan.Typed { return plan.Typed{Of: t, At: at} }

func boolAt(at diag.Span) plan.Typed { return plan.Typed{Of: types.Bool, At: at} }
