package optimize

import (
	"slices"

	"github.com/usql/usql/lang/plan"
)

// join pushes the terms, and those of the join's own condition, to its sides.
func (p *pusher) join(n *plan.Join, terms []plan.Expr) plan.Node {
	narrowJoin(n, terms)
	on := plan.Conjuncts(n.Condition)
	if n.Kind == plan.InnerJoin {
		var pure []plan.Expr
		pure, terms = split(terms, func(plan.Expr) bool { return true }, true)
		on = append(on, pure...)
		for len(terms) > 0 && !hasKnownEffect(terms[0]) { // a call of the user's C# may be a key
			on, terms = append(on, terms[0]), terms[1:]
		}
	}
	sides := sidesOf(n)
	var pushed [2][]plan.Expr
	for i, side := range sides {
		if side.whole {
			outer := n.Kind == plan.LeftJoin || n.Kind == plan.RightJoin
			pushed[i], terms = split(terms, side.columns.covers, outer)
			pushed[i] = append(pushed[i], previews(terms, side.columns)...)
		}
		if !side.kept {
			var own []plan.Expr
			own, on = split(on, side.columns.covers, false)
			pushed[i] = slices.Concat(pushed[i], own, previews(on, side.columns))
		}
	}
	n.Condition = allOf(on)
	partners := partnersOf(n, sides)
	for i, side := range sides {
		own := pushed[i]
		if !side.kept {
			own = slices.Concat(acrossKeys(pushed[1-i], partners), own)
		}
		*side.input = p.push(*side.input, distinct(own))
	}
	return filtered(n, terms)
}

// previews returns safe conditions on one side's columns that drop some of the
// rows which terms that cannot move there would. Most calls on a string can
// throw only if it is null, so the preview lets those rows through.
func previews(terms []plan.Expr, columns columnSet) []plan.Expr {
	return where(mapped(impliedByAll(terms, columns), func(term plan.Expr) plan.Expr {
		if isSafe(term) {
			return term
		}
		nullable := where(plan.ColumnsOf(term), func(column *plan.Column) bool { return column.Type.CanBeNull() })
		return anyOf(append(mapped(nullable, func(column *plan.Column) plan.Expr {
			return &plan.IsNull{Typed: boolAt(term), Operand: refer(column)}
		}), term))
	}), isSafe)
}

// partnersOf gives, for a column of either side, one of the other that equals it in every match.
func partnersOf(n *plan.Join, sides [2]side) map[*plan.Column]*plan.Column {
	partners := map[*plan.Column]*plan.Column{}
	for i, left := range n.LeftKeys {
		partners[left], partners[n.RightKeys[i]] = n.RightKeys[i], left
	}
	for _, term := range plan.Conjuncts(n.Condition) {
		if a, b, ok := equated(term, sides[0].columns, sides[1].columns); ok && isFree(a) && isFree(b) {
			partners[columnOf(a)], partners[columnOf(b)] = columnOf(b), columnOf(a)
		}
	}
	return partners
}

// acrossKeys restates, for the other side of a join, the terms that compare a key with constants.
func acrossKeys(terms []plan.Expr, partners map[*plan.Column]*plan.Column) []plan.Expr {
	var restated []plan.Expr
	for _, term := range terms {
		columns := plan.ColumnsOf(term)
		_, compares := comparison(term)
		_, lists := term.(*plan.In)
		if (compares || lists) && len(columns) == 1 && partners[columns[0]] != nil && every(plan.Children(term), isFree) {
			restated = append(restated, plan.MapChildren(term, func(operand plan.Expr) plan.Expr {
				if isConst(operand) {
					return operand
				}
				return partners[columns[0]].Ref(operand.Span())
			}))
		}
	}
	return restated
}
