package bind

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/usql/usql/lang/diag"
	"github.com/usql/usql/lang/plan"
	"github.com/usql/usql/lang/syntax"
	"github.com/usql/usql/lang/types"
)

// What the library lacks is left to the real C# compiler, so this package knows
// nothing of .NET's types. A node that fails for such a lack goes to the Host as
// text, with those of its operands that we can compute as parameters. If its
// values cannot leave .NET, as a JObject's cannot, its parent goes instead.

// Host compiles C# with a script's code-behind and assemblies.
type Host interface {
	// HasCode reports whether the script has any of its own so far. It needs no .NET.
	HasCode() bool
	// Declares reports whether that code has a public type of a full name. It needs no .NET.
	Declares(name string) bool
	// Compile fails only if no expression could be compiled. A diagnostic may lack a span.
	Compile(Code) (*Compiled, error)
}

// Code is a C# expression, whose parameters are named by plan.HostedParam.
type Code struct {
	Usings []string // namespaces, and aliases as A = B
	Params []*types.Type
	Text   string
}

// Compiled is what the compiler made of Code: a Problem, or the rest.
type Compiled struct {
	Problem *CodeProblem
	// Unit is that of types.Member, and Text the expression with regular spacing.
	Unit, Text string
	// Type is nil if the values cannot leave .NET. Spelling names it even so,
	// and Base is its base class if it is an operator, such as IReducer.
	Type           *types.Type
	Spelling, Base string
	Stateful       bool // as in types.Member
}

// CodeProblem is the compiler's first error. Its offsets are in the text, or beyond it if that has no type.
type CodeProblem struct {
	Code, Message string
	Start, End    int
}

// At returns the problem as an error at a place.
func (p *CodeProblem) At(at diag.Span) *diag.Diagnostic {
	if p.Code == "" {
		return diag.Errorf(at, "%s", p.Message)
	}
	return diag.Errorf(at, "%s (%s)", p.Message, p.Code)
}

// foreign is a failure that .NET may not have. It is reported as its cause if nothing comes of that.
type foreign struct {
	cause error
	// unknown is the name that we lack, if that is the cause.
	unknown diag.Span
	// misspelt marks a member of one of our own types, which is most likely just that.
	misspelt bool
	// slip marks a name that is like a column's, and is taken for that where no compiler can tell.
	slip bool
	// code is set on an expression that is ready to be a part of its parent's.
	code *fragment
}

func (f *foreign) Error() string { return f.cause.Error() }
func (f *foreign) Unwrap() error { return f.cause }

// hostedResult is what came of giving a node to the Host.
type hostedResult struct {
	operand
	code *fragment
	err  error
}

// hostedKey identifies one binding of a node; a lambda's may be several.
type hostedKey struct {
	node   syntax.Expr
	locals *localScope
}

// opaqueType stands for a type of variable whose values cannot leave .NET.
func opaqueType(spelling string) *types.Type {
	return types.ReferenceType(types.KindClass, plan.Hosted+" "+spelling, spelling)
}

func isOpaque(t *types.Type) bool { return strings.HasPrefix(t.Name, plan.Hosted) }

func opaqueValue(spelling string, at diag.Span) error {
	return diag.Errorf(at, "a value of the type %s cannot leave .NET", spelling).
		WithFix("convert it to a column's type, as with a cast or .ToString(), or mark its class with [SqlUserDefinedType]")
}

// requireNative fails on a value whose members and operators only .NET knows.
func (x *exprBinder) requireNative(t *types.Type, at diag.Span) {
	if isOpaque(t) || t.HasUserDefined() {
		x.fail(&foreign{cause: opaqueValue(t.String(), at)})
	}
}

// travels reports whether values of a type can be sent to .NET.
func travels(t *types.Type) bool {
	switch t.Kind {
	case types.KindSqlArray, types.KindSqlMap, types.KindArray:
	case types.KindRecord:
		if len(t.Args) != 2 || t.Plain() != types.KeyValuePair(t.Args[0], t.Args[1]) {
			return false
		}
	default:
		return t.Kind <= types.KindBytes && t.Kind != types.KindEnum
	}
	return !slices.ContainsFunc(t.Args, func(arg *types.Type) bool { return !travels(arg) })
}

// passesOn reports whether a node does nothing to a value but test it for null or choose it.
func passesOn(e syntax.Expr) bool {
	switch e := e.(type) {
	case *syntax.Paren, *syntax.Conditional, *syntax.IsNull:
		return true
	case *syntax.Case:
		return e.Subject == nil
	case *syntax.Binary:
		return e.Op == "??"
	}
	return false
}

// nativeOrHosted binds a node with bind, or failing that in .NET.
func (x *exprBinder) nativeOrHosted(e syntax.Expr, bind func(syntax.Expr) operand) operand {
	if x.err != nil {
		return x.fail(x.err)
	}
	outer, key := x.sawUserValue, hostedKey{e, x.locals}
	result, known := x.hosted[key]
	if !known {
		x.sawUserValue = false
		result.operand = bind(e)
		if lack := x.lack(e, result.operand); lack != nil {
			x.err = nil
			result = x.host(e, lack)
			x.hosted[key] = result
		}
	}
	if x.sawUserValue = outer || result.err == nil && result.Type().HasUserDefined(); result.err != nil {
		return x.fail(result.err)
	}
	return result.operand
}

// lack says why a node that has just been bound must go to .NET, or gives nil.
func (x *exprBinder) lack(e syntax.Expr, o operand) *foreign {
	if lack, ok := x.err.(*foreign); ok { //nolint:errorlint // a statement that wraps one has given up on it
		return lack
	}
	call, isCall := o.Expr.(*plan.Call)
	switch {
	case x.sawUserValue && x.err != nil:
		return &foreign{cause: x.err}
	case x.err != nil:
		return nil
	case x.sawUserValue && !passesOn(e), isOpaque(o.Type()), isCall && call.Member.Unit == "" && call.Of.HasUserDefined():
		return &foreign{cause: opaqueValue(o.Type().String(), e.Span())}
	}
	return nil
}

// host gives a node to .NET, unless it shares variables with the code around it.
func (x *exprBinder) host(e syntax.Expr, lack *foreign) hostedResult {
	declares := declaredInline(e) != nil
	if x.inBlock || declares && e != x.whole || isPart(e) {
		passed := *lack
		passed.code = nil
		return hostedResult{err: &passed}
	}
	r := x.newRenderer(e)
	r.verbatim, r.declared = declares, declaredInline(e)
	if r.node(e); e == x.inlined && r.err == nil {
		return hostedResult{err: &foreign{cause: lack.cause, code: r.fragment}}
	}
	return x.compileFor(lack, r, e.Span())
}

// hostBlock binds a lambda's statements as one expression in .NET, if they have failed for the lack of it.
func (x *exprBinder) hostBlock(e *syntax.Lambda) {
	lack, ok := errors.AsType[*foreign](x.err)
	if !ok || x.inBlock {
		return
	}
	x.err, *x.body = nil, lambdaBody{paramTypes: x.body.paramTypes, params: x.body.params}
	r := x.newRenderer(e.Block)
	r.verbatim, r.declared = true, declaredIn(e.Block)
	r.write(e.At, "global::Usql.Call.Block(() => ")
	r.node(e.Block)
	r.write(e.At, ")")
	result := x.compileFor(lack, r, e.At)
	if result.err != nil {
		x.fail(result.err)
		return
	}
	x.body.setExpression(result.operand)
}

// compileFor compiles what was rendered for a lack, which is reported instead if .NET has the same.
func (x *exprBinder) compileFor(lack *foreign, r *renderer, at diag.Span) hostedResult {
	if r.err != nil {
		return hostedResult{err: r.err}
	}
	call, compiled, err := x.compile(r.fragment, at)
	switch {
	case compiled == nil && err != nil && lack.misspelt && x.lacksDotNet(err):
		return hostedResult{err: lack.cause}
	case compiled == nil && err != nil && lack.slip && x.lacksDotNet(err) && !errors.Is(err, ErrUnknown):
		d, _ := errors.AsType[*diag.Diagnostic](lack.cause)
		return hostedResult{err: diag.Errorf(d.Span, "%s", d.Message).WithFix("%s A type of a namespace in USING would need .NET, which this job cannot use", d.Fix)}
	case compiled != nil && compiled.Problem != nil && r.lacks(compiled.Problem, lack.unknown):
		return hostedResult{err: lack.cause}
	case err != nil:
		return hostedResult{err: err}
	case compiled.Type == nil:
		return hostedResult{err: &foreign{cause: opaqueValue(compiled.Spelling, at), code: r.fragment}}
	}
	return hostedResult{operand: operand{Expr: call}, code: r.fragment}
}

// lacksDotNet reports whether a failure to compile is no mistake in the user's C#.
func (x *exprBinder) lacksDotNet(err error) bool {
	_, lacking := errors.AsType[*diag.Lack](err)
	return lacking || x.env.RefuseUserCode
}

// compile makes a call of a fragment. Compiled is nil if the compiler was not reached.
func (x *exprBinder) compile(code *fragment, at diag.Span) (*plan.Call, *Compiled, error) {
	if err := x.env.permit(at, "C# that needs .NET, such as "+diag.Quote(at.Text())+","); err != nil {
		return nil, nil, err
	}
	text, args := code.assemble()
	compiled, err := x.env.Host.Compile(Code{Usings: x.usings(), Params: typesOfAll(args), Text: text})
	switch lack, lacking := errors.AsType[*diag.Lack](err); {
	case lacking: // the machine is at fault, not the script
		return nil, nil, fmt.Errorf("%s in %s runs in .NET, and %w", diag.Quote(at.Text()), at.Source.Name, lack)
	case err != nil:
		return nil, nil, located(err, at)
	case compiled.Problem != nil:
		return nil, compiled, code.explain(compiled.Problem, at)
	}
	result := compiled.Type
	if result == nil {
		result = opaqueType(compiled.Spelling)
	}
	member := &types.Member{
		Signature: compiled.Text, Unit: compiled.Unit, Owner: types.Object, Static: true, Result: result, Throws: true, Impure: true,
		Stateful: compiled.Stateful,
	}
	for i, arg := range args {
		member.Params = append(member.Params, types.Param{Name: plan.HostedParam(i), Type: arg.Type()})
	}
	return &plan.Call{Typed: typedAt(result, at), Member: member, Args: args}, compiled, nil
}

// usings restates the script's USING statements, and the implied ones.
func (x *exprBinder) usings() []string {
	usings := slices.Concat(defaultNamespaces(), x.imports)
	for _, name := range slices.Sorted(maps.Keys(x.aliasTargets)) {
		r := x.newRenderer(x.aliasTargets[name])
		r.node(x.aliasTargets[name])
		target, _ := r.assemble()
		usings = append(usings, name+" = "+target)
	}
	return usings
}
