package bind

import (
	"cmp"
	"slices"

	"github.com/usql/usql/lang/diag"
	"github.com/usql/usql/lang/plan"
	"github.com/usql/usql/lang/types"
)

func isArrayType(t *types.Type) bool { return t.Kind == types.KindArray || t.Kind == types.KindBytes }

// isKeywordType reports whether the language itself defines t's operators and conversions.
func isKeywordType(t *types.Type) bool {
	return t.Kind <= types.KindChar || t == types.String || t == types.Object || t == types.Null
}

func (x *exprBinder) supertypesOf(t *types.Type) []*types.Type {
	if x.supertypes[t] == nil {
		x.supertypes[t] = types.Supertypes(x.env.Library, t)
	}
	return x.supertypes[t]
}

// isA reports whether every from is a to, as it is or boxed.
func (x *exprBinder) isA(from, to *types.Type) bool {
	switch {
	case from.Kind == types.KindVoid:
		return false
	case from == to || to == types.Object:
		return true
	case to.Kind == types.KindArray:
		return from.Kind == types.KindArray && x.isReferenceTo(from.Element(), to.Element())
	case to.Kind != types.KindClass:
		return false
	}
	return slices.ContainsFunc(x.supertypesOf(from.Plain()), func(super *types.Type) bool {
		covariant := len(to.Args) == 1 && super.Name == to.Name && to == types.Enumerable(to.Args[0])
		return super == to || covariant && x.isReferenceTo(super.Args[0], to.Args[0])
	})
}

func (x *exprBinder) isReferenceTo(from, to *types.Type) bool {
	return from.CanBeNull() && !from.IsNullable() && x.isA(from, to)
}

// hasStandardConversion reports whether the language converts one type to the other implicitly.
func (x *exprBinder) hasStandardConversion(from, to *types.Type) bool {
	switch {
	case from == types.Null:
		return to.CanBeNull() && to.Kind != types.KindVoid
	case from.Plain() == to.Plain() || types.Widens(from, to):
		return to.CanBeNull() || !from.CanBeNull()
	}
	return x.isA(from, to)
}

// conversionOperator finds a library's operator of this name between two types or their plain forms.
func (x *exprBinder) conversionOperator(name string, from, to *types.Type) *types.Member {
	if isKeywordType(from) || isKeywordType(to) {
		return nil
	}
	for _, owner := range []*types.Type{from, to} {
		for _, m := range x.declaredMembers(owner.Plain(), name) {
			if m.Params[0].Type == from.Plain() && m.Result == to.Plain() {
				return m
			}
		}
	}
	return nil
}

// typeConverts reports whether every value of one type converts to the other implicitly.
func (x *exprBinder) typeConverts(from, to *types.Type) bool {
	return x.hasStandardConversion(from, to) ||
		(to.CanBeNull() || !from.IsNullable()) && x.conversionOperator("implicit", from, to) != nil
}

// converts reports whether an operand converts to a type implicitly.
func (x *exprBinder) converts(o operand, to *types.Type) bool {
	if o.function != nil {
		return x.lambdaConverts(o.function, to)
	}
	return o.thrown != nil || constantFits(o, to) || x.typeConverts(o.Type(), to)
}

// implicit converts an operand, or says why C# does not.
func (x *exprBinder) implicit(o operand, to *types.Type) operand {
	switch {
	case o.function != nil:
		return x.lambdaAs(o.function, to)
	case o.thrown != nil:
		return throwAs(o, to)
	case !x.converts(o, to):
		return x.fail(x.noConversion(x.requireValue(o), to, o.Span()))
	}
	return x.converted(o, to, o.Span())
}

// explicit is a cast.
func (x *exprBinder) explicit(o operand, to *types.Type, at diag.Span) operand {
	switch {
	case o.function != nil || o.thrown != nil:
		return x.implicit(o, to)
	case !x.converts(o, to) && !x.casts(o.Type(), to):
		return x.fail(x.noConversion(x.requireValue(o), to, at))
	}
	return x.converted(o, to, at)
}

// casts reports whether a cast converts between two types.
func (x *exprBinder) casts(from, to *types.Type) bool {
	from, to = from.Plain(), to.Plain()
	isNumber := func(t *types.Type) bool { return t.IsNumeric() || t.Bits() > 0 }
	return isNumber(from) && isNumber(to) || x.isA(to, from) || x.typeConverts(from, to) ||
		x.conversionOperator("explicit", from, to) != nil
}

// converted makes a conversion that is known to exist.
func (x *exprBinder) converted(o operand, to *types.Type, at diag.Span) operand {
	from := o.Type()
	if from == to {
		return o
	}
	if known, ok := retyped(o, to); ok {
		return known
	}
	if o.constant && to.IsNullable() && from != types.Null {
		return x.converted(x.converted(o, to.Plain(), at).asVariable(), to, at)
	}
	if m := cmp.Or(x.conversionOperator("implicit", from, to), x.conversionOperator("explicit", from, to)); m != nil {
		if from.IsNullable() && to.CanBeNull() {
			return operand{Expr: &plan.Call{Typed: typedAt(to, at), Member: m, Args: []plan.Expr{o.Expr}, Lifted: true}}
		}
		return x.converted(callOf(m, at, x.converted(o, from.Plain(), at)), to, at)
	}
	checked := x.checks(to, o.constant) && from.Plain() != to.Plain() && !types.Widens(from, to)
	return x.folded(&plan.Convert{Typed: typedAt(to, at), Operand: o.Expr, Checked: checked}, o.constant)
}

// asVariable forgets that o is a constant.
func (o operand) asVariable() operand { return operand{Expr: o.Expr} }

// keepingNull returns t, or t? if like is a nullable value or the literal null.
func keepingNull(t, like *types.Type) *types.Type {
	if like.IsNullable() || like == types.Null {
		return t.OrNull()
	}
	return t
}

// unify finds the type that all the operands convert to, or says which two differ.
func (x *exprBinder) unify(operands []operand) *types.Type {
	if t := x.bestType(operands); t != nil {
		return t
	}
	first := operands[max(0, slices.IndexFunc(operands, func(o operand) bool { return o.Type() != types.Null }))]
	other := operands[len(operands)-1]
	if i := slices.IndexFunc(operands, func(o operand) bool { return x.bestType([]operand{first, o}) == nil }); i >= 0 {
		other = operands[i]
	}
	x.fail(diag.Errorf(other.Span(), "%s and %s have no common type", first.Type(), other.Type()).
		WithFix("%s", mismatchFix(first, other)))
	return types.Null
}

// bestType is the operands' best common type, or nil. Beyond C#, it is nullable
// where one of them is, and may be a wider number than any has.
func (x *exprBinder) bestType(operands []operand) *types.Type {
	var candidates []*types.Type
	nullable := false
	for _, o := range operands {
		t := o.Type()
		nullable = nullable || t.IsNullable() || t == types.Null
		if t != types.Null && t.Kind != types.KindVoid && !slices.Contains(candidates, t) {
			candidates = append(candidates, t)
		}
	}
	if candidates == nil {
		candidates = []*types.Type{types.Null}
	}
	if best := x.widest(candidates, operands); best != nil {
		return best
	}
	for i, t := range candidates {
		candidates[i] = t.OrNull()
	}
	best := cmp.Or(x.widest(candidates, operands), x.promotedType(operands...))
	if best != nil && nullable {
		return best.OrNull()
	}
	return best
}

// widest is the widest of the candidates that all the operands convert to, or nil.
func (x *exprBinder) widest(candidates []*types.Type, operands []operand) (best *types.Type) {
	for _, t := range candidates {
		if (best == nil || x.typeConverts(best, t)) && x.allConvert(operands, t) {
			best = t
		}
	}
	return best
}

func (x *exprBinder) allConvert(operands []operand, to *types.Type) bool {
	return !slices.ContainsFunc(operands, func(o operand) bool { return !x.converts(o, to) })
}

// promotedType is the plain type in which C# does arithmetic on the operands, or nil.
func (x *exprBinder) promotedType(operands ...operand) *types.Type {
	for _, t := range []*types.Type{types.Int, types.UInt, types.Long, types.ULong} {
		if x.allConvert(operands, t.OrNull()) {
			return t
		}
	}
	// A ulong and a signed integer would fit each of these, and so have none.
	for _, t := range []*types.Type{types.Float, types.Double, types.Decimal} {
		hasIt := slices.ContainsFunc(operands, func(o operand) bool { return o.Type().Plain() == t })
		if hasIt && x.allConvert(operands, t.OrNull()) {
			return t
		}
	}
	return nil
}
