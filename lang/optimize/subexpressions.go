package optimize

import (
	"slices"

	"github.com/usql/usql/lang/plan"
	"github.com/usql/usql/lang/types"
)

// shareSubexpressions computes once what a Project, or it and the Filter under
// it, has more than once, such as the Split in s.Split(',')[0] and
// s.Split(',')[1]. That is done for every row, so at least one of the
// occurrences must have no guard.
func shareSubexpressions(o *optimizer) {
	each(o, func(n *plan.Project) {
		if filter, ok := n.Input.(*plan.Filter); ok {
			o.share(&filter.Input, plan.Expressions(filter), plan.Expressions(n))
		}
		o.share(&n.Input, plan.Expressions(n), nil)
	})
}

// share puts Projects over an input for the parts of first, which see all its
// rows, that are repeated there or in later.
func (o *optimizer) share(input *plan.Node, first, later []*plan.Expr) {
	all := where(slices.Concat(first, later), func(e *plan.Expr) bool { return !isFree(*e) })
	if len(all) == 0 || slices.ContainsFunc(all, func(e *plan.Expr) bool { return plan.Impure(*e) }) {
		return
	}
	s := &sharer{script: o.script, numbers: newNumbering(), parts: map[int]*part{}}
	for _, e := range first {
		s.markUnguarded(*e)
	}
	for _, e := range all {
		s.count(*e)
	}
	for _, e := range all {
		*e, _ = s.replace(*e)
	}
	for _, layer := range s.layers {
		below := passing(*input, (*input).Schema())
		for _, shared := range layer {
			addColumn(below, shared.column, shared.expr)
		}
		*input = below
	}
}

type sharer struct {
	script  *plan.Script
	numbers *numbering
	parts   map[int]*part
	// layers are the shared parts, each of which reads only those of earlier layers.
	layers [][]*part
}

// part is the occurrences of one subexpression.
type part struct {
	uses      int
	unguarded bool
	// Once it is shared, column holds it, computed by expr in the layer before depth.
	column *plan.Column
	expr   plan.Expr
	depth  int
}

func (s *sharer) part(e plan.Expr) *part {
	number := s.numbers.of(e)
	if s.parts[number] == nil {
		s.parts[number] = &part{}
	}
	return s.parts[number]
}

// count does not look again within a repeated part, whose operands are computed only with it.
func (s *sharer) count(e plan.Expr) {
	plan.Walk(e, func(e plan.Expr) bool {
		p := s.part(e)
		p.uses++
		return p.uses == 1
	})
}

// markUnguarded marks the parts of e that are evaluated whenever e is.
func (s *sharer) markUnguarded(e plan.Expr) {
	s.part(e).unguarded = true
	operands := plan.Children(e)
	switch e.(type) {
	case *plan.Lambda:
		return
	case *plan.And, *plan.Or, *plan.Case, *plan.Coalesce:
		operands = operands[:1]
	}
	for _, operand := range operands {
		s.markUnguarded(operand)
	}
}

// replace returns e reading its shared parts from columns, and the number of layers that those need.
func (s *sharer) replace(e plan.Expr) (plan.Expr, int) {
	p, depth := s.part(e), 0
	if p.column == nil {
		shared := p.uses > 1 && p.unguarded && !isFree(e) && fitsColumn(e.Type()) && !plan.UsesOuterLocal(e)
		e = plan.MapChildren(e, func(operand plan.Expr) plan.Expr {
			operand, needs := s.replace(operand)
			depth = max(depth, needs)
			return operand
		})
		if !shared {
			return e, depth
		}
		if depth == len(s.layers) {
			s.layers = append(s.layers, nil)
		}
		p.column, p.expr, p.depth = s.script.NewColumn("shared", e.Type()), e, depth+1
		s.layers[depth] = append(s.layers[depth], p)
	}
	return p.column.Ref(e.Span()), p.depth
}

// fitsColumn reports whether a column can hold values of a type.
func fitsColumn(t *types.Type) bool { return t.Kind <= types.KindRecord && every(t.Args, fitsColumn) }
