package bind

import (
	"github.com/usql/usql/lang/diag"
	"github.com/usql/usql/lang/plan"
	"github.com/usql/usql/lang/syntax"
)

// hostedOperator binds a USING that names none of the engine's factories as the
// user's C#. Kind is "extractor", "outputter", "processor", "applier", "reducer"
// or "combiner". Found is false if the script's C# has nothing of that name.
func (b *binder) hostedOperator(using syntax.Expr, kind string) (call plan.Format, found bool, err error) {
	written, _, _ := factoryCall(using)
	if _, isNew := using.(*syntax.New); isNew {
		return call, true, needsUserCode(using.Span(), "the "+kind+" "+written)
	}
	return call, false, nil
}

// permit refuses what is user code, if the engine runs none.
func (env *Environment) permit(at diag.Span, what string) error {
	if !env.RefuseUserCode {
		return nil
	}
	return diag.Errorf(at, "%s is user code, which is turned off here", what).
		WithFix("use the built-in formats and C# expressions, or ask whoever runs this engine to allow user code")
}
