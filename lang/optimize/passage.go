package optimize

import (
	"slices"

	"github.com/usql/usql/lang/plan"
	"github.com/usql/usql/lang/types"
)

// passage says which conditions on a node's rows can be tested on its input instead.
type passage struct {
	// columns are those that such a condition may read. It is nil if none can pass.
	columns columnSet
	// grouped is set if the node treats rows with equal values of them as a whole.
	grouped bool
	// lossy is set if the input has values that never reach the node's rows.
	lossy bool
}

// passageOf describes a node with one input, other than a Filter or a Project.
func passageOf(n plan.Node) passage {
	switch n := n.(type) {
	case *plan.Aggregate:
		if len(n.Keys) > 0 && n.Carry == nil { // without keys, even no rows make a row
			return passage{columns: setOf(n.Keys), grouped: true}
		}
	case *plan.Window:
		return passage{columns: setOf(n.Partition), grouped: true}
	case *plan.Explode:
		return passage{columns: setOf(n.Input.Schema()), lossy: !n.Outer}
	case *plan.Operate:
		if len(n.ReadOnly) > 0 && !plan.Stateful(n) { // a row that is dropped later may still leave its mark
			return passage{columns: setOf(n.ReadOnly), grouped: n.Grouped(), lossy: !n.Outer}
		}
	case *plan.Draw:
		if len(n.Keys) > 0 { // without keys, dropping a row changes the draws of those after it
			return passage{columns: setOf(n.Input.Schema())}
		}
	case *plan.Sort:
		if !isLimited(n) {
			return passage{columns: setOf(n.Schema())}
		}
	}
	return passage{}
}

func (p passage) admits(term plan.Expr) bool {
	return p.columns != nil && p.columns.covers(term) && (!p.grouped || !tellsEqualsApart(term))
}

func isLimited(n *plan.Sort) bool { return n.Offset > 0 || n.Fetch != plan.NoLimit }

// tellsEqualsApart reports whether e might differ on values that group
// together: 0.0 and -0.0, 1.0m and 1.00m, or one time in two kinds or offsets.
func tellsEqualsApart(e plan.Expr) bool {
	return plan.Contains(e, func(part plan.Expr) bool {
		return !respectsEquality(part) && slices.ContainsFunc(plan.Children(part), func(operand plan.Expr) bool {
			switch operand.Type().Kind {
			case types.KindFloat, types.KindDouble, types.KindDecimal, types.KindDateTime, types.KindDateTimeOffset:
				return !isConst(operand)
			default:
				return false
			}
		})
	})
}

// respectsEquality reports whether a node gives equal results for equal operands.
func respectsEquality(e plan.Expr) bool {
	switch e := e.(type) {
	case *plan.IsNull, *plan.In:
		return true
	case *plan.Convert:
		return e.Of.Plain() == e.Operand.Type().Plain()
	case *plan.Call:
		return e.Member.Owner == types.DateTime && e.Member.Kind == types.Property && e.Member.Name != "Kind"
	default:
		_, compares := comparison(e)
		return compares
	}
}

// side is one input of a join.
type side struct {
	input   *plan.Node
	columns columnSet
	// kept is set if its rows that match nothing reach the result.
	kept bool
	// whole is set if every row of the result holds one of its rows.
	whole bool
}

func sidesOf(n *plan.Join) [2]side {
	kind := func(kinds ...plan.JoinKind) bool { return slices.Contains(kinds, n.Kind) }
	return [2]side{{
		input: &n.Left, columns: setOf(n.Left.Schema()),
		kept:  kind(plan.LeftJoin, plan.FullJoin, plan.LeftAntiJoin),
		whole: kind(plan.InnerJoin, plan.LeftJoin, plan.LeftSemiJoin, plan.LeftAntiJoin),
	}, {
		input: &n.Right, columns: setOf(n.Right.Schema()),
		kept:  kind(plan.RightJoin, plan.FullJoin, plan.RightAntiJoin),
		whole: kind(plan.InnerJoin, plan.RightJoin, plan.RightSemiJoin, plan.RightAntiJoin),
	}}
}

// implied returns a condition that reads only the given columns, and holds
// wherever e does, or nil if it knows of none.
func implied(e plan.Expr, columns columnSet) plan.Expr {
	if columns.covers(e) && !plan.Impure(e) {
		return e
	}
	switch e := e.(type) {
	case *plan.And:
		return allOf(impliedByAll(e.Terms, columns))
	case *plan.Or:
		if terms := impliedByAll(e.Terms, columns); len(terms) == len(e.Terms) {
			return anyOf(terms)
		}
	}
	return nil
}

func impliedByAll(terms []plan.Expr, columns columnSet) []plan.Expr {
	var weaker []plan.Expr
	for _, term := range terms {
		if term = implied(term, columns); term != nil {
			weaker = append(weaker, term)
		}
	}
	return weaker
}

// commonGround takes the pure conditions that each use of a rowset puts on its
// rows. It returns those that all uses have, and the others of each.
func commonGround(demands [][]plan.Expr) (common []plan.Expr, others [][]plan.Expr) {
	numbers, votes := newNumbering(), map[int]int{}
	demands = mapped(demands, distinct)
	for _, term := range slices.Concat(demands...) {
		votes[numbers.of(term)]++
	}
	isCommon := func(term plan.Expr) bool { return votes[numbers.of(term)] == len(demands) }
	return where(demands[0], isCommon), mapped(demands, func(terms []plan.Expr) []plan.Expr {
		return where(terms, func(term plan.Expr) bool { return !isCommon(term) })
	})
}

// wantedByAny returns a condition that holds where all of any one list does, if
// it knows of one. It leaves out large terms, such as its own earlier results,
// which would else double at each level of shared rowsets.
func wantedByAny(demands [][]plan.Expr) []plan.Expr {
	const largest = 128
	var choices []plan.Expr
	for _, terms := range demands {
		small := where(terms, func(term plan.Expr) bool { return !largerThan(term, largest) })
		if len(small) == 0 {
			return nil
		}
		choices = append(choices, allOf(small))
	}
	return []plan.Expr{anyOf(distinct(choices))}
}

// allowance keeps a rule linear. Carrying every term of a script of thousands of
// filters past all the others would take quadratic time, so once a rule has
// carried more than any ordinary script needs, it takes only a few at a time.
type allowance struct{ spent int }

// carry returns how many of the terms may go past a Filter.
func (a *allowance) carry(terms []plan.Expr) int {
	const total, few = 20_000, 8
	if a.spent += len(terms); a.spent > total {
		return min(len(terms), few)
	}
	return len(terms)
}
