package eval

import (
	"github.com/usql/usql/lang/plan"
	"github.com/usql/usql/runtime/internal/builtin"
	"github.com/usql/usql/runtime/vector"
)

// filter puts the rows that pass a condition at the start of into, which has
// room for all rows, and may be rows itself. There is at least one row.
type filter func(rows, into []int32) ([]int32, error)

func (c *compiler) filter(e plan.Expr) filter {
	switch e := e.(type) {
	case *plan.And:
		return c.and(e.Terms)
	case *plan.Or:
		return c.or(e.Terms)
	case *plan.IsNull:
		return c.testing(e.Operand, func(v *vector.Vector, rows, into []int32) []int32 { return nullness(v, true, rows, into) })
	case *plan.In:
		return c.in(e)
	case *plan.IsType:
		return c.testing(e.Operand, func(v *vector.Vector, rows, into []int32) []int32 {
			return keepIf(rows, into, func(row int32) bool { return builtin.IsInstance(v, row, e.Test) })
		})
	case *plan.Binary:
		if isComparison(e.Op) {
			return c.compare(e)
		}
	case *plan.Unary:
		if test, ok := e.Operand.(*plan.IsNull); ok {
			return c.testing(test.Operand, func(v *vector.Vector, rows, into []int32) []int32 { return nullness(v, false, rows, into) })
		}
		if !e.Type().IsNullable() {
			return not(c.filter(e.Operand))
		}
	}
	return c.testing(e, func(v *vector.Vector, rows, into []int32) []int32 {
		if v.Nulls != nil {
			rows = nullness(v, false, rows, into)
		}
		return where(vector.Values[bool](v), true, rows, into)
	})
}

// testing makes a filter of a test on an expression's value.
func (c *compiler) testing(e plan.Expr, test func(v *vector.Vector, rows, into []int32) []int32) filter {
	operand := c.value(e)
	return func(rows, into []int32) ([]int32, error) {
		v, err := operand(rows)
		if err != nil {
			return nil, err
		}
		return test(v, rows, into), nil
	}
}

// nullness keeps the rows that are null, or those that are not.
func nullness(v *vector.Vector, null bool, rows, into []int32) []int32 {
	switch {
	case v.Nulls != nil:
		return where(v.Nulls, null, rows, into)
	case null:
		return into[:0]
	}
	return into[:copy(into, rows)]
}

func keepIf(rows, into []int32, test func(row int32) bool) []int32 {
	n := 0
	for _, row := range rows {
		into[n] = row
		n += builtin.Bit(test(row))
	}
	return into[:n]
}

func (c *compiler) filters(exprs []plan.Expr) []filter {
	filters := make([]filter, len(exprs))
	for i, e := range exprs {
		filters[i] = c.filter(e)
	}
	return filters
}

func (c *compiler) and(exprs []plan.Expr) filter {
	terms := c.filters(exprs)
	return func(rows, into []int32) (_ []int32, err error) {
		for _, term := range terms {
			if rows, err = term(rows, into); err != nil || len(rows) == 0 {
				break
			}
		}
		return rows, err
	}
}

func (c *compiler) or(exprs []plan.Expr) filter {
	terms := c.filters(exprs)
	var failedBuffer, passedBuffer []int32
	return func(rows, into []int32) ([]int32, error) {
		failed := rows
		for i := 0; i < len(terms) && len(failed) > 0; i++ {
			passed, err := terms[i](failed, room(&passedBuffer, len(rows)))
			if err != nil {
				return nil, err
			}
			if len(passed) > 0 {
				failed = without(failed, passed, room(&failedBuffer, len(rows)))
			}
		}
		return without(rows, failed, into), nil
	}
}

func not(inner filter) filter {
	var buffer []int32
	return func(rows, into []int32) ([]int32, error) {
		passed, err := inner(rows, room(&buffer, len(rows)))
		return without(rows, passed, into), err
	}
}

// truth gives a condition's outcome as a value.
func (c *compiler) truth(e plan.Expr) node {
	condition, out := c.filter(e), vector.New(e.Type())
	var buffer []int32
	return func(rows []int32) (*vector.Vector, error) {
		passed, err := condition(rows, room(&buffer, len(rows)))
		if err != nil {
			return nil, err
		}
		out.Reset(c.size)
		values := vector.Values[bool](out)
		clear(values[rows[0] : rows[len(rows)-1]+1])
		set(values, true, passed)
		return out, nil
	}
}
