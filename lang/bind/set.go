package bind

import (
	"slices"

	"github.com/usql/usql/lang/diag"
	"github.com/usql/usql/lang/plan"
	"github.com/usql/usql/lang/syntax"
	"github.com/usql/usql/lang/types"
)

// setOperand is a query, and what it gives for each column of the result.
type setOperand struct {
	node  plan.Node
	at    diag.Span
	exprs []plan.Expr
}

func (b *binder) setOperation(s *syntax.SetOperation) (plan.Node, error) {
	if err := firstError(b.seeOperand(s), checkSetForm(s)); err != nil {
		return nil, err
	}
	operands, err := mapAll(setQueries(s), func(query syntax.Query) (*setOperand, error) {
		node, err := b.query(query)
		return &setOperand{node: node, at: query.Span()}, err
	})
	if err != nil {
		return nil, err
	}
	var names []string
	if s.ByName {
		names, err = b.matchByName(s, operands[0], operands[1])
	} else {
		names, err = matchByPosition(s, operands)
	}
	if err != nil {
		return nil, err
	}
	branches, err := b.widen(operands, names)
	if err != nil {
		return nil, err
	}
	var node plan.Node
	if s.Op == "UNION" {
		node = &plan.Union{Branches: branches, Columns: b.columnsFor(names, operands[0].exprs)}
	} else if node, err = b.compareSets(s, branches[0], branches[1]); err != nil {
		return nil, err
	}
	if keepsRepeats(s) {
		return node, nil
	}
	return distinct(node, s.Right.Span(), s.Op+" without ALL")
}

func keepsRepeats(s *syntax.SetOperation) bool { return s.Quantifier == "ALL" || s.Outer }

func checkSetForm(s *syntax.SetOperation) error {
	if s.Outer && (s.Op != "UNION" || s.On == nil || s.Quantifier == "DISTINCT") {
		return diag.Errorf(s.Right.Span(), "OUTER goes only with a UNION that matches by name and keeps all rows").
			WithFix("write OUTER UNION ALL BY NAME ON (*)")
	}
	if s.On != nil && s.On.Names == nil && !s.On.Star {
		return diag.Errorf(s.On.At, "this list is empty").WithFix("name the shared columns, or write ON (*)")
	}
	return nil
}

// setQueries lists the operands of s, taking a chain of unions as one.
func setQueries(s *syntax.SetOperation) []syntax.Query {
	plainUnion := func(s *syntax.SetOperation) bool { return s.Op == "UNION" && !s.ByName && !s.Outer }
	queries, first := []syntax.Query{s.Right}, s.Left
	for plainUnion(s) {
		inner, ok := first.(*syntax.SetOperation)
		if !ok || !plainUnion(inner) || keepsRepeats(s) && !keepsRepeats(inner) {
			break
		}
		queries, first = append(queries, inner.Right), inner.Left
	}
	queries = append(queries, first)
	slices.Reverse(queries)
	return queries
}

func matchByPosition(s *syntax.SetOperation, operands []*setOperand) ([]string, error) {
	names := columnNames(operands[0].node.Schema())
	for _, operand := range operands {
		if operand.exprs = refs(operand.node.Schema(), operand.at); len(operand.exprs) != len(names) {
			return nil, diag.Errorf(operand.at, "this side of %s has %d columns, but the first has %d", s.Op, len(operand.exprs), len(names)).
				WithFix("select the same columns on each side (%s), or match them with BY NAME ON (*)", listed(names))
		}
	}
	return names, nil
}

func (b *binder) matchByName(s *syntax.SetOperation, left, right *setOperand) (names []string, err error) {
	lefts, rights := newRelation(left.node, "", origin{}).byName, newRelation(right.node, "", origin{}).byName
	var shared, unshared []string
	add := func(column *plan.Column) {
		onLeft, onRight := lefts[column.Name], rights[column.Name]
		if onLeft != nil && onRight != nil {
			shared = append(shared, column.Name)
		} else if unshared = append(unshared, column.Name); !s.Outer {
			return
		}
		names = append(names, column.Name)
		left.take(onLeft, column.Type)
		right.take(onRight, column.Type)
	}
	for _, column := range left.node.Schema() {
		add(column)
	}
	for _, column := range right.node.Schema() {
		if lefts[column.Name] == nil {
			add(column)
		}
	}
	switch {
	case s.On == nil && unshared != nil:
		return nil, diag.Errorf(right.at, "only one side of %s BY NAME has %s", s.Op, listed(unshared)).
			WithFix("select the same names on each side, or write BY NAME ON (*) to keep the shared ones")
	case names == nil:
		return nil, diag.Errorf(right.at, "the sides of %s BY NAME share no column", s.Op).WithFix("rename columns with AS")
	case s.On != nil:
		err = checkShared(s.On, shared)
	}
	return names, err
}

// take adds the operand's column, or if it has none, null or the default of t.
func (o *setOperand) take(own []*field, t *types.Type) {
	switch {
	case own != nil:
		o.exprs = append(o.exprs, own[0].column.Ref(o.at))
	case t.CanBeNull():
		o.exprs = append(o.exprs, constant(t, nil, o.at))
	default:
		o.exprs = append(o.exprs, constant(t, zeroValue(t.Kind), o.at))
	}
}

func checkShared(on *syntax.SharedColumns, shared []string) error {
	unlisted := slices.Clone(shared)
	for _, name := range on.Names {
		if !slices.Contains(shared, name.Name) {
			return diag.Errorf(name.At, "%s is not a column of both sides", name.Name).
				WithFix("the shared columns are %s", listed(shared)).Suggest(name.Name, shared)
		}
		unlisted = slices.DeleteFunc(unlisted, func(other string) bool { return other == name.Name })
	}
	if len(unlisted) > 0 && !on.Star {
		return diag.Errorf(on.At, "both sides also have %s", listed(unlisted)).WithFix("list every shared column, or end the list with *")
	}
	return nil
}

// widen returns each operand with the result's columns, in their common types.
func (b *binder) widen(operands []*setOperand, names []string) ([]plan.Node, error) {
	rows, nodes := make([][]plan.Expr, len(operands)), make([]plan.Node, len(operands))
	for i, operand := range operands {
		rows[i] = operand.exprs
	}
	if err := b.unify(rows); err != nil {
		return nil, err
	}
	for i, operand := range operands {
		nodes[i] = &plan.Project{Input: operand.node, Columns: b.columnsFor(names, operand.exprs), Exprs: operand.exprs}
	}
	return nodes, nil
}

func (b *binder) columnsFor(names []string, exprs []plan.Expr) []*plan.Column {
	columns := make([]*plan.Column, len(names))
	for i, name := range names {
		columns[i] = b.copiesFrom(b.plan.NewColumn(name, exprs[i].Type()), exprs[i])
	}
	return columns
}

// compareSets makes INTERSECT a semijoin, and EXCEPT an antijoin. With ALL,
// the n-th copy of a row matches only the other side's n-th copy.
func (b *binder) compareSets(s *syntax.SetOperation, left, right plan.Node) (plan.Node, error) {
	join := &plan.Join{
		Kind: plan.LeftSemiJoin, Left: left, Right: right, NaNMatches: true,
		LeftKeys: slices.Clone(left.Schema()), RightKeys: slices.Clone(right.Schema()), Columns: slices.Clone(left.Schema()),
	}
	if s.Op == "EXCEPT" {
		join.Kind = plan.LeftAntiJoin
	}
	for _, key := range join.LeftKeys {
		if err := checkComparable(key.Type, s.Right.Span(), s.Op); err != nil {
			return nil, err
		}
	}
	if keepsRepeats(s) {
		var leftNumber, rightNumber *plan.Column
		join.Left, leftNumber = b.numbered(left, join.LeftKeys, s.At)
		join.Right, rightNumber = b.numbered(right, join.RightKeys, s.At)
		join.LeftKeys, join.RightKeys = append(join.LeftKeys, leftNumber), append(join.RightKeys, rightNumber)
	}
	return join, nil
}
