package bind

import (
	"slices"

	"github.com/usql/usql/lang/diag"
	"github.com/usql/usql/lang/plan"
	"github.com/usql/usql/lang/syntax"
)

// userWindow is AGG<Class>(arguments) OVER whole partitions. It runs as a
// reducer, and its results are joined to the rows.
type userWindow struct {
	*userAggregation
	keys *plan.Window // with no calls
}

// userWindow adds an aggregation with an OVER to the query, and returns its result.
func (s *scope) userWindow(a *userAggregation, call *syntax.Call) (plan.Expr, error) {
	frame, err := s.frame("AGG", call.Over)
	if err != nil {
		return nil, err
	}
	if frame != plan.WholePartition {
		return nil, diag.Errorf(call.Over.At, "AGG can only be computed over whole partitions").
			WithFix("add ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING, or compute a running value with REDUCE and PRESORT")
	}
	keys, err := s.windowKeys(call.Over)
	if err != nil {
		return nil, err
	}
	for _, earlier := range s.calls.userWindows {
		if earlier.At == call.At {
			return earlier.Column.Ref(call.At), nil
		}
	}
	a.Column, s.calls.userWindows = s.plan.NewColumn("AGG", a.result), append(s.calls.userWindows, userWindow{a, keys})
	return a.Column.Ref(call.At), nil
}

// windowed plans the query's window functions. Those of users read the same
// rows as the rest, so the query's expressions are restated over new columns.
func (s *selection) windowed() (plan.Node, error) {
	input, stacked := s.calls.inputs.over(s.rows.node), len(s.calls.windows)+len(s.calls.userWindows)
	if err := s.grow(stacked*(len(s.rows.fields)+s.calls.count), s.query.At); err != nil {
		return nil, err
	}
	if s.calls.userWindows == nil {
		return s.calls.windowsOver(input), nil
	}
	rowset, err := s.newRowset("@windowed", input, s.query.At)
	given := input.Schema()
	s.renewColumns(given)
	rows, copyOf := s.useAnew(rowset)
	for _, exprs := range [][]plan.Expr{s.items, s.order} {
		restate(exprs, refs(given, s.query.At), refs(mapEach(given, copyOf), s.query.At), func(*plan.Column) bool { return true })
	}
	for _, window := range s.calls.windows {
		window.Partition, window.Order = mapEach(window.Partition, copyOf), copiedKeys(window.Order, copyOf)
		for i := range window.Calls {
			window.Calls[i].Args = mapEach(window.Calls[i].Args, copyOf)
		}
	}
	node := s.calls.windowsOver(rows)
	for _, w := range s.calls.userWindows {
		keys := plan.ColumnsOf(refs(w.keys.Partition, w.At)...)
		results := s.reduceWith(w.userAggregation, rowset, keys, w.keys.Order, w.Column)
		node = joinResults(node, mapEach(keys, copyOf), results, results.Keys, w.Column)
	}
	return node, err
}

func copiedKeys(keys []plan.SortKey, copyOf func(*plan.Column) *plan.Column) []plan.SortKey {
	return mapEach(keys, func(key plan.SortKey) plan.SortKey {
		key.Column = copyOf(key.Column)
		return key
	})
}

// joinResults adds to each row the result of the group that has its keys.
func joinResults(rows plan.Node, keys []*plan.Column, results plan.Node, resultKeys []*plan.Column, result *plan.Column) plan.Node {
	return &plan.Join{
		Kind: plan.InnerJoin, Left: rows, Right: results, LeftKeys: slices.Clone(keys), RightKeys: slices.Clone(resultKeys), NaNMatches: true,
		Columns: append(slices.Clone(rows.Schema()), result),
	}
}
