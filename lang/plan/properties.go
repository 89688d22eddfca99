package plan

import "slices"

// ColumnsOf lists the columns that the expressions read, once each, in order of first use.
func ColumnsOf(exprs ...Expr) []*Column {
	var columns []*Column
	seen := map[*Column]bool{}
	for _, e := range exprs {
		Walk(e, func(part Expr) bool {
			if ref, ok := part.(*ColumnRef); ok && !seen[ref.Column] {
				seen[ref.Column] = true
				columns = append(columns, ref.Column)
			}
			return true
		})
	}
	return columns
}

// Impure reports whether e calls an impure member, so that it must be
// evaluated just where and as often as the script says.
func Impure(e Expr) bool {
	return Contains(e, func(part Expr) bool {
		call, ok := part.(*Call)
		return ok && call.Member.Impure
	})
}

// Closed reports whether e uses no column, and no local that is declared
// outside it, so that it can be evaluated on its own.
func Closed(e Expr) bool { return !usesOuter(e, true) }

// UsesOuterLocal reports whether e uses a local that is declared outside it.
func UsesOuterLocal(e Expr) bool { return usesOuter(e, false) }

func usesOuter(e Expr, columnsCount bool) bool {
	declared := map[*Local]bool{}
	return Contains(e, func(part Expr) bool {
		switch part := part.(type) {
		case *ColumnRef:
			return columnsCount
		case *LocalRef:
			return !declared[part.Local]
		case *Assign:
			return !declared[part.Local]
		case *Let:
			declared[part.Local] = true
		case *Lambda:
			for _, local := range part.declared() {
				declared[local] = true
			}
		}
		return false
	})
}

// declared lists all locals that belong to the lambda.
func (l *Lambda) declared() []*Local {
	locals := slices.Concat(l.Params, l.Locals)
	eachStmt(l.Body, func(s Stmt) {
		switch s := s.(type) {
		case *ForEach:
			locals = append(locals, s.Item)
		case *Try:
			for _, catch := range s.Catches {
				locals = append(locals, catch.Local)
			}
		}
	})
	return locals
}

// Conjuncts splits a condition at its ANDs. Nil has none.
func Conjuncts(condition Expr) []Expr {
	switch condition := condition.(type) {
	case nil:
		return nil
	case *And:
		var terms []Expr
		for _, term := range condition.Terms {
			terms = append(terms, Conjuncts(term)...)
		}
		return terms
	default:
		return []Expr{condition}
	}
}
