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

// perFileColumns finds the columns that may depend on a row's file alone. It
// leaves out those that take too much to spell in terms of virtual columns:
// x + x would double a hint at each statement.
func perFileColumns(o *optimizer) columnSet {
	const largest = 256
	perFile, sizes := columnSet{}, map[*plan.Column]int{}
	define := func(column *plan.Column, e plan.Expr) {
		size := 0
		plan.Walk(e, func(part plan.Expr) bool {
			if ref, ok := part.(*plan.ColumnRef); ok {
				size += sizes[ref.Column] - 1
			}
			size++
			return true
		})
		if size <= largest && perFile.covers(e) && !plan.Impure(e) {
			perFile[column], sizes[column] = true, max(sizes[column], size)
		}
	}
	defineAll := func(columns []*plan.Column, exprs []plan.Expr) {
		for i, column := range columns {
			define(column, exprs[i])
		}
	}
	each(o, func(n plan.Node) {
		switch n := n.(type) {
		case *plan.Extract:
			for _, column := range virtualColumns(n) {
				perFile[column], sizes[column] = true, 1
			}
		case *plan.Use:
			defineAll(n.Columns, mapped(n.From, refer))
		case *plan.Union:
			for _, branch := range n.Branches {
				defineAll(n.Columns, mapped(branch.Schema(), refer))
			}
		case *plan.Project:
			defineAll(n.Columns, n.Exprs)
		}
	})
	return perFile
}

func virtualColumns(n *plan.Extract) []*plan.Column {
	return mapped(n.Virtuals, func(virtual plan.Virtual) *plan.Column { return virtual.Column })
}

type hinter struct {
	allowance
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
		hints = hints[len(hints)-h.carry(hints):]
		h.descend(&n.Input, append(impliedByAll(plan.Conjuncts(n.Condition), h.perFile), hints...))
		*at = withoutFileFilters(n)
	case *plan.Project:
		h.descend(&n.Input, substituteAll(hints, computed(n)))
	case *plan.Union:
		for i, branch := range n.Branches {
			h.descend(&n.Branches[i], impliedByAll(substituteAll(hints, renaming(n.Columns, branch.Schema())), h.perFile))
		}
	case *plan.Join:
		h.join(n, hints)
	case *plan.Gate:
		h.descend(&n.Input, hints) // a stream's time goes by the files that it reads
	case *plan.Draw:
		h.descend(&n.Input, hints) // a sample of the files that are left is as good
	default:
		for _, input := range n.Inputs() {
			h.through(passageOf(n), input, hints)
		}
	}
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
	on := impliedByAll(plan.Conjuncts(n.Condition), h.perFile)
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
	return filtered(extract, where(plan.Conjuncts(n.Condition), func(term plan.Expr) bool {
		return !virtual.covers(term) || !isSafe(term)
	}))
}
