package optimize

import (
	"slices"

	"github.com/usql/usql/lang/plan"
)

// pruneColumns keeps each column only as far as something reads it. A shared
// rowset keeps the columns that any of its uses needs.
func pruneColumns(o *optimizer) { pruner{needed: columnSet{}}.script(o) }

// pruneForGood also drops what an Explode alone reads, which would be in the way of other rules.
func pruneForGood(o *optimizer) { pruner{needed: columnSet{}, forGood: true}.script(o) }

func (p pruner) script(o *optimizer) {
	o.readersFirst(func(output *plan.Output) {
		p.needed.add(output.Columns...)
		p.needed.add(pathColumns(output.Path)...)
		output.Input = p.prune(output.Input)
	}, func(rowset *plan.Rowset) { rowset.Input = p.narrow(rowset.Input) })
}

// pruner goes down the trees. No two nodes make one column, so one set serves
// them all: on reaching a node, it has those of its columns that its readers need.
type pruner struct {
	needed  columnSet
	forGood bool
}

func (p pruner) prune(n plan.Node) plan.Node {
	if !p.dropUnneeded(n) {
		return p.prune(*n.Inputs()[0])
	}
	for _, operand := range plan.Operands(n) {
		p.needed.add(*operand)
	}
	for _, e := range plan.Expressions(n) {
		p.needed.add(plan.ColumnsOf(*e)...)
	}
	switch n := n.(type) {
	case *plan.Join:
		n.Left, n.Right = p.prune(n.Left), p.narrow(n.Right)
	case *plan.Sort, *plan.Window, *plan.Explode, *plan.Operate: // these hold or repeat their input's rows
		*n.Inputs()[0] = p.narrow(*n.Inputs()[0])
	case *plan.Union:
		p.union(n)
	default:
		for _, input := range n.Inputs() {
			*input = p.prune(*input)
		}
	}
	return n
}

// narrow is prune, and leaves out also the columns that only n itself reads.
func (p pruner) narrow(n plan.Node) plan.Node {
	return p.exactly(n, where(n.Schema(), p.needed.has))
}

// exactly is prune for a node whose schema must become the given columns.
func (p pruner) exactly(n plan.Node, columns []*plan.Column) plan.Node {
	p.needed.add(columns...)
	if n = p.prune(n); slices.Equal(n.Schema(), columns) {
		return n
	}
	return passing(n, columns)
}

func (p pruner) union(n *plan.Union) {
	all := n.Columns
	n.Columns = where(all, p.needed.has)
	for i, branch := range n.Branches {
		n.Branches[i] = p.exactly(branch, beside(branch.Schema(), all, p.needed))
	}
}

// beside keeps the items whose index is that of a needed column.
func beside[T any](items []T, columns []*plan.Column, needed columnSet) []T {
	var kept []T
	for i, column := range columns {
		if needed[column] {
			kept = append(kept, items[i])
		}
	}
	return kept
}

// dropUnneeded stops a node from giving columns that are not needed, and
// reports whether it still does anything.
func (p pruner) dropUnneeded(n plan.Node) bool {
	switch n := n.(type) {
	case *plan.Extract:
		n.Columns = where(n.Columns, p.needed.has)
	case *plan.Join:
		n.Columns = where(n.Columns, p.needed.has)
	case *plan.Project:
		n.Exprs, n.Columns = beside(n.Exprs, n.Columns, p.needed), where(n.Columns, p.needed.has)
	case *plan.Use:
		n.From, n.Columns = beside(n.From, n.Columns, p.needed), where(n.Columns, p.needed.has)
		p.needed.add(n.From...)
	case *plan.Values:
		if !p.needed.hasAll(n.Columns) {
			n.Rows = mapped(n.Rows, func(row []plan.Expr) []plan.Expr { return beside(row, n.Columns, p.needed) })
			n.Columns = where(n.Columns, p.needed.has)
		}
	case *plan.Aggregate:
		n.Calls = where(n.Calls, func(call plan.Aggregation) bool { return p.needed[call.Column] || n.Carry != nil })
	case *plan.Explode:
		if p.forGood {
			n.Dropped = where(plan.ColumnsOf(n.List), func(column *plan.Column) bool { return !p.needed[column] })
		}
	case *plan.Operate:
		n.Slots, n.Columns = beside(n.Slots, n.Columns, p.needed), where(n.Columns, p.needed.has)
		n.Passed, n.ReadOnly = where(n.Passed, p.needed.has), where(n.ReadOnly, p.needed.has)
	case *plan.Window:
		return p.dropWindowCalls(n)
	case *plan.Draw:
		return p.needed[n.Column]
	}
	return true
}

func (p pruner) dropWindowCalls(n *plan.Window) bool {
	isNeeded := func(call plan.WindowCall) bool { return p.needed[call.Column] }
	if n.Top != 0 {
		p.needed.add(n.Calls[n.TopCall].Column)
		n.TopCall = len(where(n.Calls[:n.TopCall], isNeeded))
	}
	n.Calls = where(n.Calls, isNeeded)
	return len(n.Calls) > 0
}
