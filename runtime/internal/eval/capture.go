package eval

import (
	"slices"

	"github.com/usql/usql/lang/diag"
	"github.com/usql/usql/lang/plan"
	"github.com/usql/usql/lang/types"
)

// C# makes a local anew for each call and each turn of a loop, where we have
// one variable. Only a lambda that outlives them could tell, and only if it
// uses a local that changes. This file refuses such a lambda.

// written returns the expression that a constant Func or sequence stands for, or else e.
func written(e plan.Expr) plan.Expr {
	if constant, ok := e.(*plan.Const); ok {
		if d, ok := constant.Value.(*deferred); ok {
			return written(d.Expr)
		}
	}
	return e
}

// isLazy reports whether a type's values may be queries that have yet to run.
func isLazy(t *types.Type) bool {
	name := types.SimpleName(t.Name)
	return name == "IEnumerable" || name == "IOrderedEnumerable"
}

func mayHoldLambda(t *types.Type) bool {
	return t.Kind == types.KindFunc || isLazy(t) || slices.ContainsFunc(t.Args, mayHoldLambda)
}

// storesLambda reports whether a block may put a lambda in a collection or an outer local.
func storesLambda(block []plan.Stmt, isOuter func(*plan.Local) bool) bool {
	return plan.Contains(&plan.Lambda{Body: block}, func(e plan.Expr) bool {
		switch e := e.(type) {
		case *plan.Assign:
			return mayHoldLambda(e.Local.Type) && isOuter(e.Local)
		case *plan.Call:
			return e.Member.Impure && hasReceiver(e) && mayHoldLambda(e.Args[0].Type())
		}
		return false
	})
}

// markOutlived marks the locals that a loop's body declares, if a lambda may get out of it.
func (c *compiler) markOutlived(body []plan.Stmt) {
	if !storesLambda(body, func(local *plan.Local) bool { return c.variables[local] != nil && c.variables[local].started }) {
		return
	}
	plan.Walk(&plan.Lambda{Body: body}, func(e plan.Expr) bool {
		for _, local := range assigned(e) {
			if v := c.variables[local]; v != nil && !v.started {
				v.outlived = true
			}
		}
		return true
	})
}

func (c *compiler) requireLasting(e *plan.Lambda, local *plan.Local) {
	if c.variables[local].outlived {
		c.refuse(diag.Errorf(e.At, "this lambda may outlive %s, which is assigned more than once", local.Name).
			WithFix("use a copy of %s that is never changed, or end the query with ToList()", local.Name))
	}
}
