package optimize

import (
	"slices"

	"github.com/usql/usql/lang/plan"
)

// filterFiles tells each Extract what later conditions demand of its virtual
// columns. It moves no condition: it carries hints, which say that the rows
// that fail them are dropped further on. A hint that throws on a file says
// nothing of it, so unlike a filter it may go ahead of its guard.
func filterFiles(o *optimizer) {
	h := &hinter{perFile: perFileColumns(o), atUse: o.fileHints, uses: o.uses()}
	o.readersFirst(
		func(output *plan.Output) { h.descend(&output.Input, nil) },
		func(rowset *plan.Rowset) { h.descend(&rowset.Input, h.shared(rowset)) },
	)
}

// listFiles fixes the files that each Extract reads.
func listFiles(o *optimizer) {
	each(o, func(n *plan.Extract) {
		if o.err == nil {
			n.Files, o.err = o.env.List(n)
		}
	})
}

// perFileColumns finds the columns that may depend on a row's file alone.
func perFileColumns(o *optimizer) columnSet {
	perFile := columnSet{}
	inherit := func(columns, from []*plan.Column) {
		for i, column := range columns {
			perFile[column] = perFile[column] || perFile[from[i]]
		}
	}
	each(o, func(n plan.Node) {
		switch n := n.(type) {
		case *plan.Extract:
			perFile.add(virtualColumns(n)...)
		case *plan.Use:
			inherit(n.Columns, n.From)
		case *plan.Union:
			for _, branch := range n.Branches {
				inherit(n.Columns, branch.Schema())
			}
		case *plan.Project:
			for i, e := range n.Exprs {
				perFile[n.Columns[i]] = perFile.covers(e) && !plan.Impure(e)
			}
		}
	})
	return perFile
}

func virtualColumns(n *plan.Extract) []*plan.Column {
	return mapped(n.Virtuals, func(virtual plan.Virtual) *plan.Column { return virtual.Column })
}

type hinter struct {
	perFile columnSet
	atUse   map[*plan.Use][]plan.Expr
	uses    map[*plan.Rowset][]*plan.Use
}

func (h *hinter) descend(at *plan.Node, hints []plan.Expr) {
	switch n := (*at).(type) {
	case *plan.Extract:
		n.FileFilters = distinct(slices.Concat(n.FileFilters, impliedByAll(hints, setOf(virtualColumns(n)))))
	case *plan.Use:
		h.atUse[n] = hints
	case *plan.Filter:
		h.descend(&n.Input, append(impliedByAll(conjuncts(n.Condition), h.perFile), hints...))
		*at = withoutFileFilters(n)
	case *plan.Project:
		h.descend(&n.Input, expanded(hints, computed(n)))
	case *plan.Union:
		for i, branch := range n.Branches {
			h.descend(&n.Branches[i], impliedByAll(expanded(hints, renaming(n.Columns, branch.Schema())), h.perFile))
		}
	case *plan.Join:
		h.join(n, hints)
	case *plan.Draw:
		h.descend(&n.Input, hints) // a sample of the files that are left is as good
	default:
		for _, input := range n.Inputs() {
			h.through(passageOf(n), input, hints)
		}
	}
}

// expanded restates hints over an input, giving up those that grow too large to
// restate again: x + x doubles one at each statement.
func expanded(hints []plan.Expr, columns map[*plan.Column]plan.Expr) []plan.Expr {
	const largest = 100_000
	return where(substituteAll(hints, columns), func(hint plan.Expr) bool { return !largerThan(hint, largest) })
}

func (h *hinter) through(passage passage, input *plan.Node, hints []plan.Expr) {
	hints = where(impliedByAll(hints, passage.columns), passage.admits)
	if passage.grouped {
		// Skipping files may leave part of an unwanted group, whose wrong totals nothing must see.
		*input, hints = filtered(*input, where(hints, isSafe)), nil
	}
	h.descend(input, hints)
}

func (h *hinter) join(n *plan.Join, hints []plan.Expr) {
	narrowJoin(n, hints)
	on := impliedByAll(conjuncts(n.Condition), h.perFile)
	for _, side := range sidesOf(n) {
		var own []plan.Expr
		if side.whole {
			own = hints
		}
		if !side.kept {
			own = slices.Concat(on, own)
		}
		h.descend(side.input, impliedByAll(own, side.columns))
	}
}

func (h *hinter) shared(rowset *plan.Rowset) []plan.Expr {
	common, others := commonGround(mapped(h.uses[rowset], func(use *plan.Use) []plan.Expr {
		return substituteAll(h.atUse[use], renaming(use.Columns, use.From))
	}))
	return append(common, wantedByAny(others)...)
}

// withoutFileFilters drops the terms of a Filter over an Extract that every
// file which is read has passed.
func withoutFileFilters(n *plan.Filter) plan.Node {
	extract, ok := n.Input.(*plan.Extract)
	if !ok {
		return n
	}
	virtual := setOf(virtualColumns(extract))
	return filtered(extract, where(conjuncts(n.Condition), func(term plan.Expr) bool {
		return !virtual.covers(term) || !isSafe(term)
	}))
}
