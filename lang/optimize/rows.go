package optimize

import (
	"math"
	"slices"

	"github.com/usql/usql/lang/plan"
	"github.com/usql/usql/lang/types"
)

// filterRows copies the simple terms of a Filter to the Extract under it, whose
// extractor may use them to skip rows. The Filter stays. Terms after one that
// can throw are left out, so that skipping hides none of its errors.
func filterRows(o *optimizer) {
	each(o, func(n *plan.Filter) {
		extract, ok := n.Input.(*plan.Extract)
		if !ok || extract.RejectsOf != nil {
			return
		}
		for _, term := range plan.Conjuncts(n.Condition) {
			if !isSafe(term) {
				return
			}
			if filter, ok := o.rowFilter(term); ok && slices.Contains(extract.Fields, filter.Column) {
				extract.RowFilters = append(extract.RowFilters, filter)
			}
		}
	})
}

// rowFilter restates a term that compares a column with constants, and is false of null.
func (o *optimizer) rowFilter(term plan.Expr) (filter plan.RowFilter, ok bool) {
	switch term := term.(type) {
	case *plan.Unary:
		if test, ok := term.Operand.(*plan.IsNull); ok && term.Op == plan.Not {
			return o.compared(test.Operand, plan.NotEqual, nil)
		}
	case *plan.In:
		return o.compared(term.Operand, plan.Equal, term.Values)
	case *plan.Binary:
		mirrored := term.Op.Mirrored()
		comparison := mirrored != "" && mirrored != plan.NotEqual
		if constant, ok := term.Right.(*plan.Const); ok && comparison {
			return o.compared(term.Left, term.Op, []any{constant.Value})
		}
		if constant, ok := term.Left.(*plan.Const); ok && comparison {
			return o.compared(term.Right, mirrored, []any{constant.Value})
		}
	}
	return filter, false
}

func (o *optimizer) compared(operand plan.Expr, op plan.Op, values []any) (filter plan.RowFilter, ok bool) {
	wide := operand.Type().Plain()
	for {
		convert, ok := operand.(*plan.Convert)
		if !ok || !keepsValues(convert.Operand.Type().Plain(), convert.Type().Plain()) {
			break
		}
		operand = convert.Operand
	}
	ref, ok := operand.(*plan.ColumnRef)
	if !ok || wide.Kind > types.KindString {
		return filter, false
	}
	filter = plan.RowFilter{Column: ref.Column, Op: op}
	for _, x := range values {
		if x = o.narrowed(x, wide, ref.Column.Type.Plain()); x == nil {
			return filter, false
		}
		filter.Values = append(filter.Values, x)
	}
	return filter, true
}

// keepsValues reports whether a conversion changes no value, and so no order.
func keepsValues(from, to *types.Type) bool {
	small := from.Kind >= types.KindSByte && from.Kind <= types.KindUShort || from == types.Char
	word := small || from == types.Int || from == types.UInt
	switch to {
	case from:
		return true
	case types.Int:
		return small
	case types.Long:
		return word
	case types.Double:
		return word || from == types.Float
	case types.Decimal:
		return word || from == types.Long || from == types.ULong
	}
	return false
}

// narrowed returns the value of the narrow type that equals a constant, or nil if there is none.
func (o *optimizer) narrowed(x any, wide, narrow *types.Type) any {
	single, _ := x.(float32)
	double, _ := x.(float64)
	if x == nil || math.IsNaN(float64(single)+double) {
		return nil
	}
	if wide == narrow {
		return x
	}
	constant := &plan.Const{Typed: plan.Typed{Of: wide}, Value: x}
	down := &plan.Convert{Typed: plan.Typed{Of: narrow}, Operand: constant, Checked: true}
	back := &plan.Convert{Typed: constant.Typed, Operand: down}
	if same, _ := o.env.Evaluate(&plan.Binary{Typed: plan.Typed{Of: types.Bool}, Op: plan.Equal, Left: back, Right: constant}); same != true {
		return nil // an error says that it is out of range
	}
	x, _ = o.env.Evaluate(down)
	return x
}
