package plan

import (
	"reflect"
	"slices"

	"github.com/usql/usql/lang/types"
)

// CanThrow reports whether e fails, or never ends, on some row. It knows e's
// own null guards: s != null && s.Length > 0 cannot throw.
func CanThrow(e Expr) bool { return guards(nil).canThrow(e) }

// guards are the columns and temporaries that are known not to be null.
type guards []any

func (g guards) canThrow(e Expr) bool {
	switch e := e.(type) {
	case *And:
		return g.chainCanThrow(e.Terms, true)
	case *Or:
		return g.chainCanThrow(e.Terms, false)
	case *Case:
		for _, branch := range e.Branches {
			if g.canThrow(branch.When) || g.given(branch.When, true).canThrow(branch.Then) {
				return true
			}
			g = g.given(branch.When, false)
		}
		return g.canThrow(e.Else)
	}
	return g.nodeCanThrow(e) || slices.ContainsFunc(Children(e), g.canThrow)
}

// chainCanThrow checks terms that are each reached if those before had this outcome.
func (g guards) chainCanThrow(terms []Expr, outcome bool) bool {
	for _, term := range terms {
		if g.canThrow(term) {
			return true
		}
		g = g.given(term, outcome)
	}
	return false
}

// given adds what follows from a condition's outcome.
func (g guards) given(condition Expr, outcome bool) guards {
	const most = 64 // keeps a long chain of tests linear
	switch e := condition.(type) {
	case *Unary:
		return g.given(e.Operand, !outcome)
	case *IsNull:
		if source := sourceOf(e.Operand); source != nil && !outcome && len(g) < most {
			return append(slices.Clip(g), source)
		}
	case *And, *Or:
		if _, isAnd := e.(*And); isAnd == outcome {
			for _, term := range *operandList(e) {
				g = g.given(term, outcome)
			}
		}
	}
	return g
}

func sourceOf(e Expr) any {
	switch e := e.(type) {
	case *ColumnRef:
		return e.Column
	case *LocalRef:
		return e.Local
	}
	return nil
}

func (g guards) canBeNull(e Expr) bool {
	if !e.Type().CanBeNull() {
		return false
	}
	switch e := e.(type) {
	case *Const:
		return e.Value == nil
	case *Concat, *NewList, *NewRecord, *Lambda:
		return false
	case *Coalesce:
		return g.canBeNull(e.Right)
	case *Convert:
		return g.canBeNull(e.Operand)
	case *Call:
		// A string's own methods never give a null string.
		ofString := e.Member.Owner == types.String && e.Member.HasReceiver() && e.Of == types.String
		return e.Lifted || !ofString && e.Member.Kind != types.Constructor && e.Member.Name != "ToString"
	}
	return !slices.Contains(g, sourceOf(e))
}

// nodeCanThrow looks at e apart from its operands.
func (g guards) nodeCanThrow(e Expr) bool {
	switch e := e.(type) {
	case *Unary:
		return e.Checked && e.Op == Subtract && e.Of.IsIntegral()
	case *Binary:
		return arithmeticCanThrow(e)
	case *Convert:
		return !e.Of.CanBeNull() && g.canBeNull(e.Operand) || conversionCanThrow(e.Operand.Type(), e.Of, e.Checked)
	case *Call:
		return e.Member.Throws || e.Member.HasReceiver() && !e.Lifted && g.canBeNull(e.Args[0])
	case *Field:
		return g.canBeNull(e.Record)
	case *Invoke:
		return true
	case *Assign:
		return slices.Contains(g, any(e.Local)) // it undoes a guard
	case *Lambda:
		return e.loopsOrThrows()
	}
	return false
}

func (l *Lambda) loopsOrThrows() (found bool) {
	eachStmt(l.Body, func(s Stmt) {
		switch s.(type) {
		case *Loop, *ForEach, *Throw:
			found = true
		}
	})
	return found
}

func arithmeticCanThrow(e *Binary) bool {
	switch e.Op {
	case Add, Subtract, Multiply:
		return e.Of.Kind == types.KindDecimal || e.Checked && e.Of.IsIntegral()
	case Divide, Remainder:
		return e.Of.Kind == types.KindDecimal || e.Of.IsIntegral() && !isSafeDivisor(e.Right)
	}
	return false
}

// isSafeDivisor reports whether e is a constant but 0 and -1, by which the least integer overflows.
func isSafeDivisor(e Expr) bool {
	constant, ok := e.(*Const)
	if !ok {
		return false
	}
	v := reflect.ValueOf(constant.Value)
	return !v.IsValid() || !v.IsZero() && (!v.CanInt() || v.Int() != -1)
}

// conversionCanThrow looks at values other than null.
func conversionCanThrow(from, to *types.Type, checked bool) bool {
	from, to = from.Plain(), to.Plain()
	switch {
	case from == to || from == types.Null || to == types.Object || types.Widens(from, to):
		return false
	case from == types.Decimal:
		return to.Bits() > 0
	case to == types.Decimal:
		return true
	case from.IsNumeric() || from.Bits() > 0:
		return checked && to.Bits() > 0
	}
	// Only an array or a built-in type is sure to be going to one of its supertypes.
	return from.Kind == types.KindClass && (len(to.Args) != 1 || to != types.Enumerable(to.Args[0]) || from == types.Object)
}
