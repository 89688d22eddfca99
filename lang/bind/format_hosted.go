package bind

import (
	"errors"
	"strings"

	"github.com/usql/usql/lang/diag"
	"github.com/usql/usql/lang/plan"
	"github.com/usql/usql/lang/syntax"
	"github.com/usql/usql/lang/types"
)

// hostedOperator binds a USING that names none of the engine's factories as the
// user's C#. Kind is "extractor", "outputter", "processor", "applier", "reducer"
// or "combiner". Found is false if the script has no C# that it could mean.
func (b *binder) hostedOperator(using syntax.Expr, kind string) (format plan.Format, found bool, err error) {
	written, _, _ := factoryCall(using)
	class, method, _ := strings.Cut(written, ".")
	_, isNew := using.(*syntax.New)
	misspelt := (class == "Extractors" || class == "Outputters") && !isNew && !strings.Contains(method, ".") // else it is the user's namespace
	if !b.x.hasUserCode() || misspelt {
		return format, false, nil
	}
	call, compiled, err := b.x.bindHosted(b.noRows("USING"), using, func(r *renderer) { r.node(using) })
	if err != nil {
		return format, true, err
	}
	if base := "I" + strings.ToUpper(kind[:1]) + kind[1:]; compiled.Base != base {
		return format, true, diag.Errorf(using.Span(), "%s is no %s", compiled.Spelling, kind).WithFix("use a class that derives from %s", base)
	}
	if kind == "extractor" || kind == "outputter" { // each file has an instance, on any thread
		call.Member.Stateful = false
	}
	call.Args, err = mapAll(call.Args, b.settle)
	return hostedFormat(call), true, err
}

// hostedFormat is the operator that a call with constant arguments makes.
func hostedFormat(call *plan.Call) plan.Format {
	return plan.Format{At: call.At, Name: plan.Hosted, Args: map[string]any{plan.Hosted: plan.HostedOperator{Call: call}}}
}

// bindHosted compiles a whole expression that render writes.
func (x *exprBinder) bindHosted(scope exprScope, node syntax.Node, render func(*renderer)) (call *plan.Call, compiled *Compiled, err error) {
	r := x.newRenderer(node)
	r.declared = declaredInline(node)
	r.verbatim = r.declared != nil
	if _, err := x.root(scope, func() operand { render(r); return operand{} }); err != nil || r.err != nil {
		return nil, nil, firstError(err, r.err)
	}
	return x.compile(r.fragment, node.Span())
}

// hostedType asks .NET for a type that the library lacks, if lack says so.
func (x *exprBinder) hostedType(written syntax.Type, failure error) (*types.Type, error) {
	lack, ok := errors.AsType[*foreign](failure)
	if !ok {
		return nil, failure
	}
	r := x.newRenderer(written)
	r.compose(written, "default(", written, ")")
	result := x.compileFor(lack, r, written.Span())
	if result.err != nil {
		return nil, result.err
	}
	return result.Type(), nil
}

// hostedVariable binds a DECLARE that has failed for the lack of .NET. A value that
// cannot leave .NET is not computed here: each use of the variable spells it out.
func (b *binder) hostedVariable(s *syntax.Declare, failure error) (plan.Expr, error) {
	lack, ok := errors.AsType[*foreign](failure)
	if !ok || s.Type == nil && lack.code == nil {
		return nil, failure
	}
	call, compiled, err := b.x.bindHosted(b.noRows("DECLARE"), s.Value, func(r *renderer) { r.declaration(s.Value, s) })
	switch {
	case err != nil:
		return nil, err
	case compiled.Type == nil:
		return constant(call.Of, nil, call.At), nil
	}
	return call, nil
}

// bindSequence binds what EXPLODE takes, which may be any sequence of .NET's.
func (s *scope) bindSequence(e syntax.Expr) (plan.Expr, error) {
	list, failure := s.bind(e)
	if lack, ok := errors.AsType[*foreign](failure); !ok || lack.code == nil {
		return list, failure
	}
	call, compiled, err := s.x.bindHosted(s, e, func(r *renderer) { r.compose(e, "(", e, ")?.ToArray()") })
	if err != nil || compiled.Type == nil {
		return nil, failure
	}
	return call, nil
}

// bringCode is the advice for a class that a script with no code of its own names.
const bringCode = "put its C# beside the script, in a file named as the script with .cs added, or REFERENCE its assembly"

// checkStorable refuses a user-defined type in a built-in format, which could only write its formatter's bytes.
func checkStorable(format plan.Format, columns []*plan.Column) error {
	for _, column := range columns {
		if column.Type.HasUserDefined() && format.Name != plan.Hosted {
			return diag.Errorf(format.At, "%s does not take the column %s, of the user-defined type %s", format.Name, column.Name, column.Type).
				WithFix("store a string or its members, and convert them in a SELECT")
		}
	}
	return nil
}

// permit refuses what is user code, if the engine runs none.
func (env *Environment) permit(at diag.Span, what string) error {
	if !env.RefuseUserCode {
		return nil
	}
	return diag.Errorf(at, "%s is user code, which is turned off here", what).
		WithFix("use the built-in formats and C# expressions, or ask whoever runs this engine to allow user code")
}
