package spread

import (
	"context"
	"slices"

	"github.com/usql/usql/lang/diag"
	"github.com/usql/usql/lang/plan"
	"github.com/usql/usql/lang/types"
	"github.com/usql/usql/runtime/internal/exec"
	"github.com/usql/usql/runtime/internal/stage"
)

// positioned is a join whose rows carry their positions, so that their order can be restored.
type positioned struct {
	plan.Join
	// order has the columns that were added to the join's own. Rows that come
	// only after all probing have no left position, and nulls come last.
	order []plan.SortKey
}

// withPositions adds a position to a join's right rows if it can give them
// alone, and if wanted to its left rows and to what it gives.
func withPositions(node *plan.Join, wanted bool) *positioned {
	p := &positioned{Join: *node}
	add := func(side *plan.Node) {
		position := &plan.Column{Type: types.Long.OrNull()}
		*side = &plan.Values{Columns: append(slices.Clip((*side).Schema()), position)}
		if wanted {
			p.Columns, p.order = append(slices.Clip(p.Columns), position), append(p.order, plan.SortKey{Column: position})
		}
	}
	if wanted {
		add(&p.Left)
	}
	if exec.MarksRight(node.Kind) {
		add(&p.Right)
	}
	return p
}

// join joins the task's partitions of two sides.
func (t *task) join(ctx context.Context, s *stage.Stage) ([]stage.Input, error) {
	node := &withPositions(s.Sink.Node.(*plan.Join), t.Source.Positions).Join
	right := node.Right.Schema()
	table, err := t.filled(t.fragment.Fill(ctx, stage.Sink{Kind: stage.Build, Node: node, Columns: right}, t.received(s, ownRows, right)))
	left := t.received(s, leftRows, node.Left.Schema())
	if t.Source.Positions {
		left.From = t.traced(left.From, s, len(node.Left.Schema())-1)
	}
	left.Steps = []stage.Step{{Node: node, Build: table}}
	return []stage.Input{left, {From: table}}, err
}

func (t *task) restoreOrder(ctx context.Context, s *stage.Stage) (stage.Input, error) {
	node := s.Sink.Node.(*plan.Join)
	joined := withPositions(node, true)
	sorted, err := t.sort(ctx, joined.Columns, joined.order, node.Columns, t.received(s, joinedRows, joined.Columns))
	_, err = t.filled(sorted.From, err)
	sorted.From = t.traced(sorted.From, s, len(node.Columns))
	return sorted, err
}

// sort orders rows, and then leaves only some of their columns.
func (t *task) sort(ctx context.Context, columns []*plan.Column, keys []plan.SortKey, kept []*plan.Column, rows ...stage.Input) (stage.Input, error) {
	node := &plan.Sort{Input: &plan.Values{Columns: columns}, Keys: keys, Fetch: plan.NoLimit}
	sorted, err := t.fragment.Fill(ctx, stage.Sink{Kind: stage.Order, Node: node, Columns: columns}, rows...)
	narrow := &plan.Project{Input: node, Columns: kept}
	for _, column := range kept {
		narrow.Exprs = append(narrow.Exprs, column.Ref(diag.Span{}))
	}
	return stage.Input{From: sorted, Steps: []stage.Step{{Node: narrow}}}, err
}

// hold builds the table of a broadcast join. The rows of one key come in their
// order. Those of different keys need theirs only if the join can give them alone.
func (t *task) hold(ctx context.Context, s *stage.Stage) (_ *stage.Stage, err error) {
	node := s.Sink.Node.(*plan.Join)
	columns := withPositions(node, false).Right.Schema()
	rows := t.received(s, ownRows, columns)
	if exec.MarksRight(node.Kind) {
		if rows, err = t.sort(ctx, columns, []plan.SortKey{{Column: columns[len(columns)-1]}}, s.Sink.Columns, rows); err != nil {
			return nil, err
		}
	}
	t.held[s], err = t.fragment.Hold(ctx, s.Sink, rows)
	return t.held[s], err
}

func (t *task) noteMatches() {
	t.report.Matches = map[int][]byte{}
	for s, table := range t.held {
		t.report.Matches[s.ID] = t.fragment.Matches(table)
	}
}
