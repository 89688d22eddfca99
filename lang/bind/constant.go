package bind

import (
	"errors"

	"github.com/usql/usql/lang/diag"
	"github.com/usql/usql/lang/plan"
	"github.com/usql/usql/lang/syntax"
	"github.com/usql/usql/lang/types"
)

func (b *binder) evaluate(e plan.Expr) (any, error) {
	if known, ok := e.(*plan.Const); ok {
		return known.Value, nil
	}
	v, err := b.env.Evaluate(e)
	return v, located(err, e.Span())
}

// located gives a span to a diagnostic that has none.
func located(err error, at diag.Span) error {
	if d, ok := errors.AsType[*diag.Diagnostic](err); ok && d.Span.Source == nil {
		d.Span = at
	}
	return err
}

// constantOf computes an expression that may use no column and may not be null.
func constantOf[T any](b *binder, x syntax.Expr, t *types.Type, what string) (result T, err error) {
	e, err := b.x.bindAs(b.noRows(what), x, t.OrNull())
	if err != nil {
		return result, err
	}
	v, err := b.evaluate(e)
	if result, ok := v.(T); ok || err != nil {
		return result, err
	}
	return result, diag.Errorf(x.Span(), "%s is null", what).WithFix("give it a value")
}

// count computes a constant number of rows, or of anything else, that is at least least.
func (b *binder) count(x syntax.Expr, least int64, what string) (int64, error) {
	n, err := constantOf[int64](b, x, types.Long, what)
	if err == nil && n < least {
		return 0, diag.Errorf(x.Span(), "%s is %d", what, n).WithFix("make it %d or more", least)
	}
	return min(n, plan.Unbounded), err
}

// fraction computes a constant from 0 to 1, of any numeric type.
func (b *binder) fraction(x syntax.Expr, what string) (float64, error) {
	e, err := b.x.bind(b.noRows(what), x)
	if err != nil {
		return 0, err
	}
	var v any
	if e.Type().IsNumeric() {
		if e, err = b.x.cast(e, types.Double.OrNull()); err == nil {
			v, err = b.evaluate(e)
		}
	}
	if p, ok := v.(float64); err != nil || ok && 0 <= p && p <= 1 {
		return p, err
	}
	return 0, diag.Errorf(x.Span(), "%s must be a number from 0 to 1", what).WithFix("write 25%% as 0.25")
}
