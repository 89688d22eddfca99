package bind

import (
	"slices"

	"github.com/usql/usql/lang/diag"
	"github.com/usql/usql/lang/plan"
	"github.com/usql/usql/lang/syntax"
	"github.com/usql/usql/lang/types"
)

func (b *binder) sampled(s *syntax.Sampled) (plan.Node, error) {
	node, err := b.query(s.Query)
	if err != nil {
		return nil, err
	}
	if s.Any {
		rows, err := b.count(s.Size, 0, "the size of the sample")
		return &plan.Sort{Input: node, Fetch: rows}, err
	}
	p, err := b.fraction(s.Size, "the probability")
	draw, drawn := b.draw(node, nil, p, s.At)
	return keep(&plan.Filter{Input: draw, Condition: drawn}, node.Schema()), err
}

// draw returns input with a draw, and a condition on it that holds with probability p.
func (b *binder) draw(input plan.Node, keys []*plan.Column, p float64, at diag.Span) (plan.Node, plan.Expr) {
	draw := &plan.Draw{Input: input, Keys: keys, Column: b.plan.NewColumn("draw", types.Double)}
	return draw, &plan.Binary{Typed: boolAt(at), Op: plan.Less, Left: draw.Column.Ref(at), Right: constant(types.Double, p, at)}
}

func (b *binder) sample(s *syntax.Sample) (plan.Node, error) {
	args := s.Args.Values
	if (s.On == nil) != (s.Method == "UNIFORM") || len(args) == 0 || len(args) > 2 || (len(args) == 2) != (s.Method == "DISTINCT") {
		return nil, diag.Errorf(s.Args.At, "this is not how %s samples", s.Method).
			WithFix("write UNIFORM (p), ON columns UNIVERSE (p), or ON columns DISTINCT (p, n)")
	}
	rows, err := b.source(s.From)
	if err != nil {
		return nil, err
	}
	computed := &extension{script: b.plan}
	keys, err := mapAll(s.On, func(x syntax.Expr) (*plan.Column, error) {
		key, err := b.over(rows, "SAMPLE").key(x)
		if err != nil {
			return nil, err
		}
		return computed.column(key), nil
	})
	if err != nil {
		return nil, err
	}
	p, err := b.fraction(args[0], "the probability")
	if err != nil {
		return nil, err
	}
	filter, weight, err := b.sampler(s, computed.over(rows.node), keys, p)
	if err != nil {
		return nil, err
	}
	result := keep(filter, rows.columns())
	if s.Weight != nil {
		result.Columns, result.Exprs = append(result.Columns, b.plan.NewColumn(s.Weight.Name, types.Double)), append(result.Exprs, weight)
	}
	return result, checkNames(result.Columns, s.At)
}

// sampler returns the rows that are picked, and how many rows each stands for.
func (b *binder) sampler(s *syntax.Sample, input plan.Node, keys []*plan.Column, p float64) (plan.Node, plan.Expr, error) {
	weight := constant(types.Double, 1/p, s.At)
	if s.Method != "DISTINCT" {
		draw, drawn := b.draw(input, keys, p, s.At)
		return &plan.Filter{Input: draw, Condition: drawn}, weight, nil
	}
	least, err := b.count(s.Args.Values[1], 0, "the number of rows for each group")
	draw, drawn := b.draw(input, nil, p, s.At)
	window, number := b.numbered(draw, keys, s.At)
	early := &plan.Binary{Typed: boolAt(s.At), Op: plan.LessEqual, Left: number.Ref(s.At), Right: constant(types.Long, least, s.At)}
	return &plan.Filter{Input: window, Condition: &plan.Or{Typed: boolAt(s.At), Terms: []plan.Expr{early, drawn}}},
		&plan.Case{Typed: weight.Typed, Branches: []plan.Branch{{When: early, Then: constant(types.Double, 1.0, s.At)}}, Else: weight}, err
}

// numbered numbers the rows that have equal keys, from 1.
func (b *binder) numbered(input plan.Node, keys []*plan.Column, at diag.Span) (plan.Node, *plan.Column) {
	call := plan.Aggregation{At: at, Function: plan.RowNumber, Column: b.plan.NewColumn("number", types.Long.OrNull())}
	return &plan.Window{
		Input: input, Partition: slices.Clone(keys), Calls: []plan.WindowCall{{Aggregation: call, Frame: plan.WholePartition}},
	}, call.Column
}
