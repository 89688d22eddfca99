package eval

import (
	"cmp"

	"github.com/usql/usql/lang/plan"
	"github.com/usql/usql/lang/types"
	"github.com/usql/usql/runtime/internal/builtin"
	"github.com/usql/usql/runtime/vector"
)

// outcome is one of the values that a choice merges.
type outcome struct {
	expr    plan.Expr
	value   node
	literal *vector.Vector // one row, if the value is a plain literal
}

func (c *compiler) outcome(e plan.Expr, merged *result) outcome {
	o := outcome{expr: e, value: c.value(e)}
	layout, _ := vector.LayoutOf(e.Type())
	if x, ok := literal(e); ok && (layout == vector.Fixed || e.Type().Kind == types.KindString) {
		o.literal = single(e.Type(), x)
		merged.literals += o.literal.Contents()
	}
	return o
}

// into sets rows of out.
func (o *outcome) into(out *vector.Vector, rows []int32) error {
	switch {
	case len(rows) == 0:
	case o.literal == nil:
		v, err := o.value(rows)
		if err != nil {
			return err
		}
		return blame(o.expr.Span(), copyRows(out, rows, v, rows))
	case o.literal.IsNull(0):
		set(out.EnsureNulls(), true, rows)
	case out.Layout() == vector.Text:
		out.SetStr(rows[0], o.literal.Str(0))
		set(out.Spans(), out.Spans()[rows[0]], rows)
		out.ASCII = out.ASCII && o.literal.ASCII
	default:
		out.Copy(rows, o.literal, zeros(len(rows)))
	}
	return nil
}

// copyRows is out.Copy within the size limits.
func copyRows(out *vector.Vector, to []int32, v *vector.Vector, rows []int32) error {
	if err := builtin.CheckCopy(out, v, rows); err != nil {
		return err
	}
	out.Copy(to, v, rows)
	return builtin.CheckSize(out, rows[0])
}

var allZero [4 * vector.MaxRows]int32

// zeros returns n zeros, not to be written to.
func zeros(n int) []int32 {
	if n <= len(allZero) {
		return allZero[:n]
	}
	return make([]int32, n)
}

func (c *compiler) choice(e *plan.Case) node {
	conditions, results := make([]filter, len(e.Branches)), make([]outcome, len(e.Branches))
	result := c.result(e)
	for i, branch := range e.Branches {
		conditions[i], results[i] = c.filter(branch.When), c.outcome(branch.Then, result)
	}
	otherwise, out := c.outcome(e.Else, result), result.Vector
	var passedBuffer, restBuffer []int32
	return func(rows []int32) (*vector.Vector, error) {
		c.reset(out)
		rest := rows
		for i := 0; i < len(conditions) && len(rest) > 0; i++ {
			passed, err := conditions[i](rest, room(&passedBuffer, len(rows)))
			switch {
			case err != nil:
				return nil, err
			case len(passed) == len(rows):
				return results[i].value(rows)
			case len(passed) == 0:
				continue
			}
			if err := results[i].into(out, passed); err != nil {
				return nil, err
			}
			rest = without(rest, passed, room(&restBuffer, len(rows)))
		}
		if len(rest) == len(rows) {
			return otherwise.value(rows)
		}
		return out, cmp.Or(otherwise.into(out, rest), result.account(rows[0]))
	}
}

func (c *compiler) coalesce(e *plan.Coalesce) node {
	result := c.result(e)
	left, right, out := c.value(e.Left), c.outcome(e.Right, result), result.Vector
	var presentBuffer, nullBuffer []int32
	return func(rows []int32) (*vector.Vector, error) {
		v, err := left(rows)
		if err != nil || v.Nulls == nil {
			return v, err
		}
		known := present(v, rows, &presentBuffer)
		if len(known) == 0 {
			return right.value(rows)
		}
		c.reset(out)
		if err := copyRows(out, known, v, known); err != nil {
			return nil, blame(e.At, err)
		}
		out.Nulls = nil // those that Copy made room for are all false
		return out, cmp.Or(right.into(out, nullness(v, true, rows, room(&nullBuffer, len(rows)))), result.account(rows[0]))
	}
}
