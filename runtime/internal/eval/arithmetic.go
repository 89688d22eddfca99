package eval

import (
	"strings"

	"github.com/usql/usql/lang/plan"
	"github.com/usql/usql/lang/types"
	"github.com/usql/usql/lang/value"
	"github.com/usql/usql/runtime/internal/builtin"
	"github.com/usql/usql/runtime/vector"
)

func (c *compiler) binary(e *plan.Binary) node {
	loop := decimalBinary
	switch n := numbersOf(e.Left.Type()); {
	case n != nil:
		loop = n.binary
	case e.Type().Kind == types.KindBool:
		loop = integers[uint8]{}.binary
	case e.Type().Kind != types.KindDecimal:
		c.unexpected(e)
	}
	left, right, out := c.value(e.Left), c.value(e.Right), vector.New(e.Type())
	var buffer []int32
	return func(rows []int32) (*vector.Vector, error) {
		a, b, err := evalBoth(left, right, rows)
		if err != nil {
			return nil, err
		}
		out.Reset(c.size)
		addNulls(out, a, rows)
		addNulls(out, b, rows)
		if known := present(out, rows, &buffer); len(known) > 0 {
			if row := loop(e.Op, e.Checked, out, a, b, known); row >= 0 {
				return nil, arithmeticFailure(e, a, b, row)
			}
		}
		if out.Nulls != nil && e.Type().Kind == types.KindBool && e.Op != plan.BitXor {
			decide(out, a, e.Op == plan.BitOr, rows)
			decide(out, b, e.Op == plan.BitOr, rows)
		}
		return out, nil
	}
}

// decide gives & or | on bool? its value where one operand settles it, though the other is null.
func decide(out, operand *vector.Vector, decisive bool, rows []int32) {
	results, values := vector.Values[bool](out), vector.Values[bool](operand)
	for _, row := range rows {
		if !operand.IsNull(row) && values[row] == decisive {
			results[row], out.Nulls[row] = decisive, false
		}
	}
}

const widerType = "cast to a wider type, such as long, decimal or double"

func arithmeticFailure(e *plan.Binary, a, b *vector.Vector, row int32) error {
	x, y := builtin.Show(a, row), builtin.Show(b, row)
	if (e.Op == plan.Divide || e.Op == plan.Remainder) && strings.Trim(y, "0.") == "" {
		return throw(e.At, row, "DivideByZeroException", "test the divisor first, as in b == 0 ? 0 : a / b",
			"division by zero in %s %s %s", x, e.Op, y)
	}
	return throw(e.At, row, "OverflowException", widerType, "%s %s %s overflows %s", x, e.Op, y, e.Type().Plain())
}

func (c *compiler) unary(e *plan.Unary) node {
	loop := otherUnary
	if n := numbersOf(e.Type()); n != nil {
		loop = n.unary
	}
	operand, out := c.value(e.Operand), vector.New(e.Type())
	var buffer []int32
	return func(rows []int32) (*vector.Vector, error) {
		a, err := operand(rows)
		if err != nil {
			return nil, err
		}
		out.Reset(c.size)
		addNulls(out, a, rows)
		if row := loop(e.Op, e.Checked, out, a, present(a, rows, &buffer)); row >= 0 {
			return nil, throw(e.At, row, "OverflowException", widerType, "-(%s) overflows %s", builtin.Show(a, row), e.Type().Plain())
		}
		return out, nil
	}
}

// otherUnary is ! on a bool, and - on a decimal.
func otherUnary(op plan.Op, _ bool, out, a *vector.Vector, rows []int32) int32 {
	if op == plan.Not {
		z, x, _ := operands[bool](out, a, a)
		for _, row := range rows {
			z[row] = !x[row]
		}
		return -1
	}
	z, x, _ := operands[value.Decimal](out, a, a)
	for _, row := range rows {
		z[row] = x[row].Neg()
	}
	return -1
}
