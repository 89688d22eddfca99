package stage

import (
	"slices"

	"github.com/usql/usql/lang/diag"
	"github.com/usql/usql/lang/plan"
	"github.com/usql/usql/lang/types"
)

// Where rows have no positions that a Draw can go by, it is given a key: a lot that
// each row has drawn where it had one, and has carried from there.

// settleDraws rewrites those below a node, once the uses of rowsets are counted.
func (c *cutter) settleDraws(node *plan.Node, seen map[*plan.Rowset]bool) {
	for _, input := range (*node).Inputs() {
		c.settleDraws(input, seen)
	}
	switch n := (*node).(type) {
	case *plan.Use:
		if !seen[n.Rowset] {
			seen[n.Rowset] = true
			c.settleDraws(&n.Rowset.Input, seen)
		}
	case *plan.Draw:
		if len(n.Keys) == 0 && !c.positioned(n.Input) {
			schema := n.Schema()
			n.Keys = []*plan.Column{c.lot(&n.Input)}
			*node = relabel(n, schema, schema)
		}
	}
}

// lot adds a column to a node, in which each row has a random number of its own.
func (c *cutter) lot(node *plan.Node) *plan.Column {
	if c.positioned(*node) {
		return c.draw(node)
	}
	switch n := (*node).(type) {
	case *plan.Filter, *plan.Sort, *plan.Window, *plan.Draw:
		return c.lot(n.Inputs()[0])
	case *plan.Project:
		lot := c.lot(&n.Input)
		n.Columns, n.Exprs = with(n.Columns, lot), with(n.Exprs, plan.Expr(lot.Ref(diag.Span{})))
		return lot
	case *plan.Use:
		// A rowset has one lot, or a chain of rowsets that are each read twice would double them at every link.
		if c.lots[n.Rowset] == nil {
			c.lots[n.Rowset] = c.lot(&n.Rowset.Input)
		}
		lot := c.newLot()
		n.From, n.Columns = with(n.From, c.lots[n.Rowset]), with(n.Columns, lot)
		return c.draw(node, lot, c.salt(node))
	case *plan.Union:
		for i, branch := range n.Branches {
			schema := slices.Clone(branch.Schema())
			schema = append(schema, c.lot(&branch))
			n.Branches[i] = relabel(branch, schema, schema)
		}
		n.Columns = with(n.Columns, c.newLot())
		return n.Columns[len(n.Columns)-1]
	case *plan.Explode:
		draw := &plan.Draw{Input: n, Keys: []*plan.Column{c.lot(&n.Input)}, Column: c.newLot(), Counts: true}
		*node = draw
		return draw.Column
	case *plan.Join:
		return c.draw(node, c.sideLots(n)...)
	case *plan.Aggregate:
		return c.draw(node, with(n.Keys, c.salt(node))...)
	default: // its rows have nothing to tell them apart but their order
		number := plan.Aggregation{Function: plan.RowNumber, Column: c.script.NewColumn("number", types.Long.OrNull())}
		*node = &plan.Window{Input: n, Calls: []plan.WindowCall{{Aggregation: number, Frame: plan.WholePartition}}}
		return c.draw(node, number.Column, c.salt(node))
	}
}

// sideLots has a join give the lot of each side that its rows are made of.
func (c *cutter) sideLots(n *plan.Join) (lots []*plan.Column) {
	if n.Kind != plan.RightSemiJoin && n.Kind != plan.RightAntiJoin {
		lots = append(lots, c.lot(&n.Left))
	}
	if n.Kind != plan.LeftSemiJoin && n.Kind != plan.LeftAntiJoin {
		lots = append(lots, c.lot(&n.Right))
	}
	n.Columns = slices.Concat(n.Columns, lots)
	return lots
}

// newLot returns a column that an outer join can leave null.
func (c *cutter) newLot() *plan.Column { return c.script.NewColumn("lot", types.Double.OrNull()) }

func (c *cutter) draw(node *plan.Node, keys ...*plan.Column) *plan.Column {
	draw := &plan.Draw{Input: *node, Keys: keys, Column: c.newLot()}
	*node = draw
	return draw.Column
}

// salt adds a constant column, with which two samples of the same keys are independent.
func (c *cutter) salt(node *plan.Node) *plan.Column {
	salt, schema := c.script.NewColumn("salt", types.Long), (*node).Schema()
	salted := relabel(*node, schema, with(schema, salt))
	salted.Exprs = append(salted.Exprs, &plan.Const{Typed: plan.Typed{Of: types.Long}, Value: int64(salt.ID)})
	*node = salted
	return salt
}

// with appends to a list that other nodes may share.
func with[T any](list []T, more T) []T { return append(slices.Clip(list), more) }
