package plan

import (
	"slices"

	"github.com/usql/usql/lang/types"
)

// Band is what a join's condition demands, among all else: that a value of the
// left row lie between two of the right row. The three have one Plain type, a
// number or DateTime, and can be evaluated on any rows.
type Band struct {
	Point     Expr
	Low, High Bound
}

// Bound is an end of a Band.
type Bound struct {
	Expr
	Inclusive bool
}

// Band finds a band in the condition of a join that has no keys, or returns nil.
func (n *Join) Band() *Band {
	if len(n.LeftKeys) > 0 {
		return nil
	}
	left, right := n.Left.Schema(), n.Right.Schema()
	var bands []*Band
	for _, term := range demanded(n.Condition) {
		comparison, ok := term.(*Binary)
		if !ok {
			continue
		}
		point, op, bound := stillNullable(comparison.Left), comparison.Op, stillNullable(comparison.Right)
		if isOrdinate(point, right) {
			point, op, bound = bound, op.Mirrored(), point
		}
		if !isOrdinate(point, left) || !isOrdinate(bound, right) || point.Type().Plain() != bound.Type().Plain() {
			continue
		}
		i := slices.IndexFunc(bands, func(b *Band) bool { return Same(b.Point, point) })
		if i < 0 {
			i, bands = len(bands), append(bands, &Band{Point: point})
		}
		switch op {
		case Greater, GreaterEqual:
			bands[i].Low = Bound{bound, op == GreaterEqual}
		case Less, LessEqual:
			bands[i].High = Bound{bound, op == LessEqual}
		}
		if bands[i].Low.Expr != nil && bands[i].High.Expr != nil {
			return bands[i]
		}
	}
	return nil
}

// demanded is Conjuncts, but also looks into a BETWEEN that names its subject.
func demanded(condition Expr) (terms []Expr) {
	for _, term := range Conjuncts(condition) {
		let, ok := term.(*Let)
		if !ok {
			terms = append(terms, term)
			continue
		}
		if Contains(let, func(e Expr) bool { _, assigns := e.(*Assign); return assigns }) || Impure(let) {
			continue
		}
		terms = append(terms, Conjuncts(Rewrite(let.Body, func(e Expr) Expr {
			if ref, ok := e.(*LocalRef); ok && ref.Local == let.Local {
				return let.Value
			}
			return e
		}))...)
	}
	return terms
}

// stillNullable drops the conversion that an outer join has put on a column. A script's own cast stays, since it fails on a null.
func stillNullable(e Expr) Expr {
	if convert, ok := e.(*Convert); ok && convert.Present {
		return convert.Operand
	}
	return e
}

// isOrdinate reports whether e is a number or a time that comes safely from the columns of one side.
func isOrdinate(e Expr, side []*Column) bool {
	if t := e.Type().Plain(); !t.IsNumeric() && t != types.DateTime || CanThrow(e) || Impure(e) || UsesOuterLocal(e) {
		return false
	}
	columns := ColumnsOf(e)
	return len(columns) > 0 && !slices.ContainsFunc(columns, func(c *Column) bool { return !slices.Contains(side, c) })
}
