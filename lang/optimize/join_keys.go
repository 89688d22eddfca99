package optimize

import (
	"github.com/usql/usql/lang/plan"
)

// findJoinKeys turns each == between a join's sides into a pair of keys.
//
// A key is computed for every row of its side. So one that can throw is taken
// only if each earlier term reads a single side, and those of its own side go
// with it as a guard. It then sees what it would have seen, unless the other
// side has no row to offer; the alternative is to compare every pair of rows.
func findJoinKeys(o *optimizer) {
	each(o, func(n *plan.Join) {
		if n.Condition != nil && !n.NaNMatches {
			o.findKeys(n)
		}
	})
}

func (o *optimizer) findKeys(n *plan.Join) {
	sides := sidesOf(n)
	left, right := &keySide{side: sides[0], script: o.script}, &keySide{side: sides[1], script: o.script}
	var rest []plan.Expr
	guardable := true
	for _, term := range plan.Conjuncts(n.Condition) {
		a, b, ok := equated(term, left.columns, right.columns)
		if ok && !hasKnownEffect(term) && (guardable || !plan.CanThrow(term)) {
			n.LeftKeys, n.RightKeys = append(n.LeftKeys, left.key(a)), append(n.RightKeys, right.key(b))
		} else {
			rest = append(rest, term)
		}
		guardable = guardable && !hasKnownEffect(term) && (left.guard(term) || right.guard(term))
	}
	n.Condition = allOf(rest)
}

// hasKnownEffect is plan.Impure, except that it takes a script's own C# to depend
// on its arguments alone, as U-SQL did. A join's condition would otherwise call it for every pair of rows.
func hasKnownEffect(e plan.Expr) bool {
	return plan.Contains(e, func(part plan.Expr) bool {
		call, ok := part.(*plan.Call)
		return ok && call.Member.Impure && call.Member.Unit == ""
	})
}

// keySide computes the keys of one side of a join.
type keySide struct {
	side
	script  *plan.Script
	guards  []plan.Expr
	project *plan.Project
}

// guard takes a term as a guard of later keys, if it reads this side alone.
func (s *keySide) guard(term plan.Expr) bool {
	if !s.columns.covers(term) {
		return false
	}
	s.guards = append(s.guards, term)
	return true
}

func (s *keySide) key(e plan.Expr) *plan.Column {
	if column := columnOf(e); column != nil {
		return column
	}
	if e = unlifted(e); len(s.guards) > 0 && plan.CanThrow(e) {
		e = nullUnless(allOf(s.guards), e)
	}
	if s.project == nil {
		s.project = passing(*s.input, (*s.input).Schema())
		*s.input = s.project
	}
	column := s.script.NewColumn("key", e.Type())
	addColumn(s.project, column, e)
	return column
}

func nullUnless(condition, e plan.Expr) plan.Expr {
	nullable := plan.Typed{Of: e.Type().OrNull(), At: e.Span()}
	if e.Type() != nullable.Of {
		e = &plan.Convert{Typed: nullable, Operand: e}
	}
	return &plan.Case{Typed: nullable, Branches: []plan.Branch{{When: condition, Then: e}}, Else: &plan.Const{Typed: nullable}}
}
