package optimize

import (
	"slices"

	"github.com/usql/usql/lang/plan"
)

// pushFilters moves each term of a condition as near to its data as it can go.
// A term that can throw moves only where it sees the same values, and never
// ahead of an earlier term. An impure one stays.
func pushFilters(o *optimizer) {
	p := &pusher{waiting: map[*plan.Rowset][]waitingUse{}}
	o.readersFirst(
		func(output *plan.Output) { output.Input = p.push(output.Input, nil) },
		func(rowset *plan.Rowset) { rowset.Input = p.push(rowset.Input, p.shared(rowset)) },
	)
}

type pusher struct {
	allowance
	waiting map[*plan.Rowset][]waitingUse
}

// waitingUse is a Use and its terms, whose Filter is filled in once the
// rowset's other uses are known.
type waitingUse struct {
	use    *plan.Use
	terms  []plan.Expr
	filter *plan.Filter
}

// push returns a node with the rows of n that pass the terms, in their order.
func (p *pusher) push(n plan.Node, terms []plan.Expr) plan.Node {
	switch n := n.(type) {
	case *plan.Filter:
		return p.filter(n, terms)
	case *plan.Project:
		return p.project(n, terms)
	case *plan.Union:
		return p.union(n, terms)
	case *plan.Join:
		return p.join(n, terms)
	case *plan.Use:
		filter := &plan.Filter{Input: n}
		p.waiting[n.Rowset] = append(p.waiting[n.Rowset], waitingUse{n, terms, filter})
		return filter
	}
	var below []plan.Expr
	if len(terms) > 0 {
		passage := passageOf(n)
		below, terms = split(terms, passage.admits, !passage.lossy)
	}
	for _, input := range n.Inputs() {
		*input = p.push(*input, below)
	}
	return filtered(n, terms)
}

// split parts the terms that can move below a node from those that stay above.
// sameValues says that below the node a term would see no other values.
func split(terms []plan.Expr, admits func(plan.Expr) bool, sameValues bool) (below, above []plan.Expr) {
	for _, term := range terms {
		if admits(term) && !plan.Impure(term) && (sameValues && len(above) == 0 || !plan.CanThrow(term)) {
			below = append(below, term)
		} else {
			above = append(above, term)
		}
	}
	return below, above
}

func (p *pusher) filter(n *plan.Filter, terms []plan.Expr) plan.Node {
	if p.carry(terms) < len(terms) {
		return filtered(p.push(n.Input, plan.Conjuncts(n.Condition)), terms)
	}
	return p.push(n.Input, append(plan.Conjuncts(n.Condition), terms...))
}

func (p *pusher) project(n *plan.Project, terms []plan.Expr) plan.Node {
	exprs := computed(n)
	costly := func(part plan.Expr) bool {
		ref, ok := part.(*plan.ColumnRef)
		return ok && exprs[ref.Column] != nil && !isFree(exprs[ref.Column])
	}
	below, above := split(terms, func(term plan.Expr) bool { return !plan.Contains(term, costly) }, true)
	n.Input = p.push(n.Input, substituteAll(below, exprs))
	return filterEarly(n, above)
}

// filterEarly filters a Project's rows, computing the columns that the terms
// do not read only for the rows that pass.
func filterEarly(n *plan.Project, terms []plan.Expr) plan.Node {
	read := setOf(plan.ColumnsOf(terms...))
	if len(terms) == 0 || slices.ContainsFunc(n.Exprs, plan.Impure) || read.hasAll(plan.Made(n)) {
		return filtered(n, terms)
	}
	early := passing(n.Input, n.Input.Schema())
	for i, column := range n.Columns {
		if read[column] && !n.Passes(i) {
			addColumn(early, column, n.Exprs[i])
			n.Exprs[i] = refer(column)
		}
	}
	n.Input = filtered(early, terms)
	return n
}

func (p *pusher) union(n *plan.Union, terms []plan.Expr) plan.Node {
	below, above := split(terms, func(plan.Expr) bool { return true }, true)
	for i, branch := range n.Branches {
		n.Branches[i] = p.push(branch, substituteAll(below, renaming(n.Columns, branch.Schema())))
	}
	return filtered(n, above)
}

// shared fills in the Filters of a rowset's uses, and returns the terms that
// drop the rows which none of them wants.
func (p *pusher) shared(rowset *plan.Rowset) []plan.Expr {
	uses := p.waiting[rowset]
	common, others := commonGround(mapped(uses, func(w waitingUse) []plan.Expr {
		return substituteAll(where(w.terms, isSafe), renaming(w.use.Columns, w.use.From))
	}))
	for i, w := range uses {
		terms := substituteAll(others[i], renaming(w.use.From, w.use.Columns))
		terms = append(terms, where(w.terms, func(term plan.Expr) bool { return !isSafe(term) })...)
		if w.filter.Condition = allOf(terms); len(terms) == 0 {
			w.filter.Condition = alwaysTrue()
		}
	}
	return append(common, wantedByAny(others)...)
}
