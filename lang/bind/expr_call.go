package bind

import (
	"slices"

	"github.com/usql/usql/lang/diag"
	"github.com/usql/usql/lang/plan"
	"github.com/usql/usql/lang/syntax"
	"github.com/usql/usql/lang/types"
)

// argument is one of a call's arguments.
type argument struct {
	operand
	name *syntax.Ident
	out  bool
	// declares is the variable of `out var x`, whose type the overload decides.
	declares *syntax.Ident
}

// callSite is a use of a method, a constructor or an indexer.
type callSite struct {
	owner    exprEntity
	name     syntax.Ident
	typeArgs []*types.Type
	args     []argument
	at       diag.Span
}

func (x *exprBinder) call(e *syntax.Call) operand {
	member, isMember := e.Fun.(*syntax.Member)
	if x.isStatementCall(e) {
		if o, ok := x.fromScope(e); ok {
			return o
		}
	}
	if name, ok := e.Fun.(*syntax.Name); ok && x.isStatementName(name) {
		return x.callByName(name, e)
	}
	if isSQLCall(e) {
		return x.fail(diag.Errorf(e.At, "only aggregates and window functions take DISTINCT, WITHIN GROUP or OVER").WithFix("remove it"))
	}
	if !isMember {
		return x.invoke(x.value(e.Fun), e)
	}
	if o, ok := x.memberFromScope(member); ok {
		return x.invoke(o, e)
	}
	owner := x.memberOwner(member)
	if owner.namespace != "" {
		return x.valueOfEntity(x.entity(member), member)
	}
	if field, ok := x.languageProperty(owner, member.Name.Name, member.At); ok {
		return x.invoke(field, e)
	}
	return x.callMethod(callSite{owner, member.Name, x.typesOf(member.TypeArgs), x.arguments(e.Args), e.At})
}

func isSQLCall(e *syntax.Call) bool { return e.Distinct || e.Over != nil || e.Within != nil }

// isStatementCall reports whether a call may be one that the statement defines, as an aggregate is.
func (x *exprBinder) isStatementCall(e *syntax.Call) bool {
	member, isMember := e.Fun.(*syntax.Member)
	return isSQLCall(e) || x.isStatementName(e.Fun) && !isVariableNode(e.Fun) || isMember && x.isStatementName(member.X)
}

func isVariableNode(e syntax.Expr) bool {
	_, ok := e.(*syntax.Variable)
	return ok
}

// callByName binds nameof, the only function of C# that has no owner.
func (x *exprBinder) callByName(name *syntax.Name, e *syntax.Call) operand {
	if name.Name == "nameof" && len(e.Args) == 1 {
		switch arg := e.Args[0].Value.(type) {
		case *syntax.Name:
			return constantOperand(types.String, arg.Name, e.At)
		case *syntax.Member:
			return constantOperand(types.String, arg.Name.Name, e.At)
		}
	}
	return x.fail(x.unknownFunction(name))
}

// invoke calls a value of a Func type.
func (x *exprBinder) invoke(f operand, e *syntax.Call) operand {
	if f.Type().Kind != types.KindFunc {
		return x.fail(diag.Errorf(e.At, "%s is a value of type %s, not a method", e.Fun.Span().Text(), f.Type()).
			WithFix("remove the ( )"))
	}
	return x.invokeWith(f, x.arguments(e.Args), e.At)
}

func (x *exprBinder) invokeWith(f operand, args []argument, at diag.Span) operand {
	params, result := f.Type().Signature()
	return operand{Expr: &plan.Invoke{Typed: typedAt(result, at), Func: f.Expr, Args: exprsOf(x.byPosition(f.Type(), params, args, at))}}
}

// byPosition converts the arguments of something that has one list of plain parameters.
func (x *exprBinder) byPosition(callee *types.Type, params []*types.Type, args []argument, at diag.Span) []operand {
	if len(args) != len(params) || slices.ContainsFunc(args, func(a argument) bool { return a.out }) {
		x.fail(diag.Errorf(at, "%s does not take (%s)", callee, describeArguments(args)).
			WithFix("give it %d, one for each parameter", len(params)))
		return nil
	}
	converted := make([]operand, len(args))
	for i, arg := range args {
		converted[i] = x.implicit(arg.operand, params[i])
	}
	return converted
}

func (x *exprBinder) arguments(written []syntax.Arg) []argument {
	args := make([]argument, len(written))
	for i, arg := range written {
		if arg.Modifier == "" {
			args[i].operand = x.expr(arg.Value)
		} else {
			args[i] = x.outArgument(arg.Value)
		}
		args[i].name = arg.Name
	}
	return args
}

func (x *exprBinder) outArgument(e syntax.Expr) argument {
	switch e := e.(type) {
	case *syntax.Declaration:
		if e.Type == nil {
			return argument{operand: operand{Expr: untypedExpr("var", e.At)}, out: true, declares: &e.Name}
		}
		return argument{operand: localOperand(x.declareInline(e.Name, x.typeOf(e.Type)), e.At), out: true}
	case *syntax.Name:
		if local, ok := x.locals.find(e.Name); ok && local.writable && e.Name != "_" {
			return argument{operand: x.value(e), out: true}
		}
		if e.Name == "_" {
			return x.outArgument(&syntax.Declaration{Extent: e.Extent, Name: syntax.Ident{Extent: e.Extent, Name: e.Name}})
		}
	}
	return argument{operand: x.fail(diag.Errorf(e.Span(), "an out argument is a local variable").
		WithFix("declare it in place, as in int.TryParse(s, out var n) ? n : 0"))}
}

func plainArguments(operands []operand) []argument {
	return mapEach(operands, func(o operand) argument { return argument{operand: o} })
}

func identAt(name string, at diag.Span) syntax.Ident {
	return syntax.Ident{Extent: syntax.Extent{At: at}, Name: name}
}

// callOn calls a value's method, for a construct that is defined by one.
func (x *exprBinder) callOn(receiver operand, name string, at diag.Span, args ...operand) operand {
	return x.callMethod(callSite{owner: exprEntity{operand: receiver}, name: identAt(name, at), args: plainArguments(args), at: at})
}

// callStatic calls a static method of the library, for a construct that is defined by one.
func (x *exprBinder) callStatic(class, name string, at diag.Span, args ...operand) operand {
	site := callSite{exprEntity{class: x.env.Library.Definition(class).Type}, identAt(name, at), nil, plainArguments(args), at}
	return x.callBest(site, x.memberLevels(site.owner, name, types.Method))
}

func (x *exprBinder) callMethod(site callSite) operand {
	if x.err != nil {
		return x.fail(x.err)
	}
	if o, ok := x.languageMethod(site); ok {
		return o
	}
	if f := site.owner; f.class == nil && f.Type().Kind == types.KindFunc && site.name.Name == "Invoke" {
		return x.invokeWith(f.operand, site.args, site.at)
	}
	return x.callBest(site, x.memberLevels(site.owner, site.name.Name, types.Method))
}

// callBest calls the best overload of the nearest level that has an applicable
// one, and failing that the best extension method.
func (x *exprBinder) callBest(site callSite, levels [][]*types.Member) operand {
	for _, level := range levels {
		if candidates := x.applicable(level, site.typeArgs, site.args); candidates != nil {
			return x.callOverload(site, candidates, site.args)
		}
	}
	extensions := x.extensionMethods(site.owner, site.name.Name)
	if len(extensions) > 0 {
		args := slices.Insert(slices.Clone(site.args), 0, argument{operand: site.owner.operand})
		if candidates := x.applicable(extensions, site.typeArgs, args); candidates != nil {
			return x.callOverload(site, candidates, args)
		}
	}
	return x.fail(x.noOverload(site, append(slices.Concat(levels...), extensions...)))
}

func (x *exprBinder) callOverload(site callSite, candidates []*overload, args []argument) operand {
	best, tied := x.bestOverload(candidates, args)
	if best == nil {
		return x.fail(ambiguousCall(site, tied))
	}
	m := best.member
	x.seeOverload(site, m)
	operands := make([]operand, len(m.Params))
	var rest *plan.NewList
	if best.expanded {
		last := len(m.Params) - 1
		rest = &plan.NewList{Typed: typedAt(m.Params[last].Type, site.at)}
		operands[last].Expr = rest
	}
	for i, arg := range args {
		switch param := best.params[i]; {
		case arg.declares != nil:
			operands[param] = localOperand(x.declareInline(*arg.declares, best.targets[i]), arg.Span())
		case best.expanded && param == len(m.Params)-1:
			rest.Items = append(rest.Items, x.implicit(arg.operand, best.targets[i]).Expr)
		default:
			operands[param] = x.implicit(arg.operand, best.targets[i])
		}
	}
	if m.HasReceiver() {
		operands = slices.Insert(operands, 0, x.receiverOf(m, site.owner.operand))
	}
	if t := comparedArray(m, operands); t != nil {
		return x.fail(identityComparison(site.name.Name, t, site.at))
	}
	return callOf(m, site.at, operands...)
}
