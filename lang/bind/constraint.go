package bind

import (
	"fmt"
	"slices"

	"github.com/usql/usql/lang/catalog"
	"github.com/usql/usql/lang/diag"
	"github.com/usql/usql/lang/plan"
	"github.com/usql/usql/lang/syntax"
	"github.com/usql/usql/lang/types"
)

// valueFor binds an expression whose value goes into a column.
func (s *scope) valueFor(x syntax.Expr, column catalog.Column) (plan.Expr, error) {
	e, err := s.x.bindAs(s, x, column.Type)
	if err == nil || column.Type.CanBeNull() {
		return e, err
	}
	if e, _ = s.x.bindAs(s, x, column.Type.OrNull()); e == nil {
		return nil, err
	}
	return s.storable(e, column, x.Span())
}

// storable converts a value implicitly for a column. T? goes into T unless it is null.
func (b *binder) storable(e plan.Expr, column catalog.Column, at diag.Span) (plan.Expr, error) {
	t := column.Type
	if e.Type().CanBeNull() {
		t = t.OrNull()
	}
	converted, err := b.x.convert(e, t)
	if err != nil {
		return nil, diag.Errorf(at, "the column %s is %s, and cannot take a value of the type %s", column.Name, column.Type, e.Type()).
			WithFix("convert the value, and check the order of the columns")
	}
	if t == column.Type {
		return converted, nil
	}
	message := fmt.Sprintf("the column %s is %s, and cannot hold null", column.Name, column.Type)
	fix := fmt.Sprintf("give a default with ??, or declare the column as %s", t)
	if known, ok := converted.(*plan.Const); ok && known.Value == nil {
		return nil, diag.Errorf(at, "%s", message).WithFix("%s", fix)
	}
	refusal := b.refusal(column.Type, constant(types.String, message, at), fix)
	return &plan.Coalesce{Typed: typedAt(column.Type, at), Left: converted, Right: refusal}, nil
}

// storableRow converts each column of a query for the column at its position.
func (b *binder) storableRow(row []*plan.Column, columns []catalog.Column, at diag.Span) (exprs []plan.Expr, err error) {
	exprs = refs(row, at)
	for i, column := range columns {
		if exprs[i], err = b.storable(exprs[i], column, at); err != nil {
			return nil, err
		}
	}
	return exprs, nil
}

// refusal is an expression of the type t that fails the script on any row that reaches it.
func (b *binder) refusal(t *types.Type, message plan.Expr, fix string) plan.Expr {
	at, constructors := message.Span(), b.x.declaredMembers(types.Class("System.InvalidOperationException"), "new")
	constructor := constructors[slices.IndexFunc(constructors, func(m *types.Member) bool { return len(m.Params) == 1 })]
	return throwing(t, &plan.Throw{At: at, Exception: callOf(constructor, at, operand{Expr: message}).Expr, Fix: fix})
}
