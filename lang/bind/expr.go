package bind

import (
	"cmp"
	"slices"
	"strings"

	"github.com/usql/usql/lang/diag"
	"github.com/usql/usql/lang/plan"
	"github.com/usql/usql/lang/syntax"
	"github.com/usql/usql/lang/types"
)

// exprBinder binds a script's C# expressions.
//
// It keeps the first error and goes on with a harmless operand, so the rules of
// C# read without a check after each step. Only the methods in this file, which
// statements call, return errors.
type exprBinder struct {
	env        *Environment
	namespaces []string
	aliases    map[string]exprEntity
	supertypes map[*types.Type][]*types.Type
	rebindings int // how often a lambda was bound again, for other parameter types

	// These say the same to .NET: USING statements, variables, and what it has answered.
	imports      []string
	aliasTargets map[string]syntax.Type
	declarations map[string]*syntax.Declare
	hosted       map[hostedKey]hostedResult

	err error
	exprContext
}

// exprContext is what surrounds an expression.
type exprContext struct {
	scope    exprScope
	locals   *localScope
	body     *lambdaBody
	overflow overflowMode
	receiver operand // of the nearest ?.

	whole        syntax.Expr // a statement's expression, or a lambda's
	inlined      syntax.Expr // an operand whose text its parent takes to .NET
	inBlock      bool        // within a lambda's statements, which go to .NET together or not at all
	sawUserValue bool        // an operand of the current node has a user-defined type
}

// operand is a bound expression, with what C# knows of it beyond its type.
type operand struct {
	plan.Expr
	// constant marks a C# constant, which is a *plan.Const and may narrow implicitly.
	constant bool
	// function and thrown are set on what has no type until it is converted: a
	// lambda or method group, and a throw expression.
	function *lambdaSource
	thrown   plan.Expr
}

func newExprBinder(env *Environment) *exprBinder {
	return &exprBinder{
		env:        env,
		namespaces: defaultNamespaces(),
		aliases:    map[string]exprEntity{},
		supertypes: map[*types.Type][]*types.Type{},

		aliasTargets: map[string]syntax.Type{},
		declarations: map[string]*syntax.Declare{},
		hosted:       map[hostedKey]hostedResult{},
	}
}

// bind binds an expression that has a type of its own, or is the literal null.
func (x *exprBinder) bind(scope exprScope, e syntax.Expr) (plan.Expr, error) {
	return x.root(scope, func() operand { return x.value(x.asWhole(e)) })
}

// bindAs binds an expression and converts it implicitly.
func (x *exprBinder) bindAs(scope exprScope, e syntax.Expr, target *types.Type) (plan.Expr, error) {
	return x.root(scope, func() operand { return x.valueAs(x.asWhole(e), target) })
}

// bindCondition binds a WHERE, HAVING or ON, in which a null bool? is false.
func (x *exprBinder) bindCondition(scope exprScope, e syntax.Expr) (plan.Expr, error) {
	return x.root(scope, func() operand { return x.requireBool(x.nativeOrHosted(x.asWhole(e), x.filter)) })
}

// asWhole notes that e is all of a statement's or a lambda's expression.
func (x *exprBinder) asWhole(e syntax.Expr) syntax.Expr {
	x.whole = e
	return e
}

// convert converts implicitly.
func (x *exprBinder) convert(e plan.Expr, to *types.Type) (plan.Expr, error) {
	return x.root(nil, func() operand { return x.implicit(boundOperand(e), to) })
}

// cast converts explicitly.
func (x *exprBinder) cast(e plan.Expr, to *types.Type) (plan.Expr, error) {
	return x.root(nil, func() operand { return x.explicit(operand{Expr: e}, to, e.Span()) })
}

// compare applies a comparison operator.
func (x *exprBinder) compare(op plan.Op, left, right plan.Expr, at diag.Span) (plan.Expr, error) {
	return x.root(nil, func() operand { return x.binary(op, boundOperand(left), boundOperand(right), at) })
}

// commonType finds the type that all the expressions convert to.
func (x *exprBinder) commonType(exprs []plan.Expr) (t *types.Type, err error) {
	err = x.attempt(exprContext{}, func() { t = x.unify(mapEach(exprs, boundOperand)) })
	return t, err
}

// resolveType finds the type that a script names.
func (x *exprBinder) resolveType(name syntax.Type) (t *types.Type, err error) {
	if err = x.attempt(exprContext{}, func() { t = x.typeOf(name) }); err != nil {
		return x.hostedType(name, err)
	}
	return t, nil
}

// bindArguments matches a call's arguments with parameters that are all
// optional, and converts each to its parameter's type.
func (x *exprBinder) bindArguments(scope exprScope, callee string, args []syntax.Arg, params []types.Param) (map[string]plan.Expr, error) {
	names := mapEach(params, func(param types.Param) string { return param.Name })
	bound := map[string]plan.Expr{}
	for i, arg := range args {
		index := i
		if arg.Name != nil {
			index = slices.Index(names, arg.Name.Name)
		}
		var err error
		switch {
		case index < 0:
			err = diag.Errorf(arg.Name.At, "%s has no parameter %s", callee, arg.Name.Name).
				WithFix("its parameters are: %s", cmp.Or(strings.Join(names, ", "), "none")).Suggest(arg.Name.Name, names)
		case index >= len(params):
			err = diag.Errorf(arg.At, "%s takes at most %d arguments", callee, len(params)).WithFix("remove this one")
		case bound[names[index]] != nil:
			err = diag.Errorf(arg.At, "the parameter %s is given twice", names[index]).WithFix("remove one of them")
		default:
			bound[names[index]], err = x.bindAs(scope, arg.Value, params[index].Type)
		}
		if err != nil {
			return nil, err
		}
	}
	return bound, nil
}

// root binds a whole expression, within which the variables of its out arguments live.
func (x *exprBinder) root(scope exprScope, bind func() operand) (plan.Expr, error) {
	var result plan.Expr
	body := &lambdaBody{}
	err := x.attempt(exprContext{scope: scope, locals: &localScope{}, body: body}, func() { result = bind().Expr })
	if err != nil {
		return nil, err
	}
	for _, local := range body.locals {
		at := result.Span()
		result = &plan.Let{Typed: typedAt(result.Type(), at), Local: local, Value: defaultOf(local.Type, at).Expr, Body: result}
	}
	return result, nil
}

// attempt runs bind in a context, and returns its error instead of keeping it.
func (x *exprBinder) attempt(context exprContext, bind func()) error {
	outer, outerErr := x.exprContext, x.err
	x.exprContext, x.err = context, nil
	bind()
	err := x.err
	x.exprContext, x.err = outer, outerErr
	return err
}

// fail keeps an error, unless there is one already, and gives an operand to go on with.
func (x *exprBinder) fail(err error) operand {
	if x.err == nil {
		x.err = err
	}
	return operand{Expr: &plan.Const{Typed: plan.Typed{Of: types.Null}}}
}

// boundOperand takes back an expression that a statement holds.
func boundOperand(e plan.Expr) operand {
	_, constant := e.(*plan.Const)
	return operand{Expr: e, constant: constant && !e.Type().IsNullable()}
}

// value binds an expression that must have a value and a type of its own.
func (x *exprBinder) value(e syntax.Expr) operand { return x.requireValue(x.expr(e)) }

func (x *exprBinder) requireValue(o operand) operand {
	switch {
	case o.function != nil:
		return x.fail(o.function.untyped())
	case o.Type().Kind == types.KindVoid:
		return x.fail(diag.Errorf(o.Span(), "this gives no value").WithFix("use it as a statement, in a lambda with { }"))
	}
	return o
}

// valueAs binds an expression whose type is given.
func (x *exprBinder) valueAs(e syntax.Expr, t *types.Type) operand {
	if list, ok := e.(*syntax.Initializer); ok && isArrayType(t) {
		return x.newList(t, list.Elements, list.At)
	}
	return x.implicit(x.exprFor(e, t), t)
}

func (x *exprBinder) expr(e syntax.Expr) operand {
	o := x.nativeOrHosted(e, x.native)
	if err := checkTypeSize(o.Type(), e.Span()); err != nil {
		return x.fail(err)
	}
	return o
}

func (x *exprBinder) native(e syntax.Expr) operand {
	x.seeExpr(e)
	switch e := e.(type) {
	case *syntax.Null, *syntax.Bool, *syntax.Integer, *syntax.Real, *syntax.Char, *syntax.String:
		return x.literal(e)
	case *syntax.Interpolated:
		return x.interpolated(e)
	case *syntax.Paren:
		return x.expr(e.X)
	case *syntax.Name, *syntax.Member:
		return x.valueOfEntity(x.entity(e), e)
	case *syntax.Variable, *syntax.Star:
		if o, ok := x.fromScope(e); ok {
			return o
		}
	case *syntax.Index:
		return x.index(x.value(e.X), x.arguments(e.Args), e.At)
	case *syntax.Call:
		return x.call(e)
	case *syntax.NullConditional:
		return x.nullConditional(e)
	case *syntax.Receiver:
		return x.receiver
	case *syntax.Checked:
		defer x.checking(e.On)()
		return x.expr(e.X)
	case *syntax.Unary:
		return x.unaryExpr(e)
	case *syntax.Binary:
		return x.binaryExpr(e)
	case *syntax.Assign:
		return x.assign(e)
	case *syntax.Increment:
		return x.increment(e, e.Postfix)
	case *syntax.Conditional:
		return x.conditional(e, nil)
	case *syntax.Case:
		return x.caseExpr(e)
	case *syntax.Cast:
		to := x.typeOf(e.Type)
		return x.explicit(x.exprFor(e.X, to), to, e.At)
	case *syntax.Is:
		return x.isExpr(e)
	case *syntax.As:
		return x.asExpr(e)
	case *syntax.IsNull:
		return negatedIf(e.Not, nullTest(x.value(e.X), e.At))
	case *syntax.In:
		return negatedIf(e.Not, x.in(x.value(e.X), e.List, e.At))
	case *syntax.Like:
		return negatedIf(e.Not, x.like(e))
	case *syntax.Between:
		return negatedIf(e.Not, x.between(e))
	case *syntax.Default:
		if e.Type != nil {
			return defaultOf(x.typeOf(e.Type), e.At)
		}
	case *syntax.SizeOf:
		return x.sizeOf(e)
	case *syntax.TypeOf:
		return constantOperand(types.Class("System.Type"), x.typeOf(e.Type), e.At)
	case *syntax.New:
		return x.newObject(e)
	case *syntax.NewArray:
		return x.newArray(e)
	case *syntax.NewAnonymous:
		return x.newAnonymous(e)
	case *syntax.Lambda:
		return x.lambda(e)
	case *syntax.Throw:
		return operand{Expr: untypedExpr("throw", e.At), thrown: x.exception(e.X)}
	case *syntax.Linq:
		return x.linq(e)
	}
	return x.fail(diag.Errorf(e.Span(), "%s is not a value here", diag.Quote(e.Span().Text())).
		WithFix("write a column, a variable or an expression"))
}

// untypedExpr stands in for an operand that has no type, and names it in messages.
func untypedExpr(what string, at diag.Span) plan.Expr {
	return &plan.Const{Typed: typedAt(types.ReferenceType(types.KindVoid, what, what), at)}
}

// fromScope asks the statement about a node.
func (x *exprBinder) fromScope(node syntax.Expr) (o operand, found bool) {
	if x.err != nil {
		return x.fail(x.err), true
	}
	e, err := x.scope.resolve(node)
	if err != nil {
		return x.fail(err), true
	}
	return operand{Expr: e}, e != nil
}

// once evaluates o one time, however often use reads it.
func (x *exprBinder) once(o operand, use func(operand) operand) operand {
	switch o.Expr.(type) {
	case *plan.Const, *plan.ColumnRef:
		return use(o)
	}
	local := &plan.Local{Type: o.Type()}
	body := use(localOperand(local, o.Span()))
	return operand{Expr: &plan.Let{Typed: typedAt(body.Type(), body.Span()), Local: local, Value: o.Expr, Body: body.Expr}}
}

// onceEach is once for each of the operands, in order.
func (x *exprBinder) onceEach(operands []operand, use func([]operand) operand) operand {
	saved := make([]operand, len(operands))
	var from func(i int) operand
	from = func(i int) operand {
		if i == len(operands) {
			return use(saved)
		}
		return x.once(operands[i], func(o operand) operand {
			saved[i] = o
			return from(i + 1)
		})
	}
	return from(0)
}

// inSequence evaluates the operands in order, and gives the last.
func inSequence(at diag.Span, steps ...operand) operand {
	return operand{Expr: &plan.Sequence{Typed: typedAt(steps[len(steps)-1].Type(), at), Steps: exprsOf(steps)}}
}

func exprsOf(operands []operand) []plan.Expr {
	return mapEach(operands, func(o operand) plan.Expr { return o.Expr })
}

func withoutParens(e syntax.Expr) syntax.Expr {
	for {
		paren, ok := e.(*syntax.Paren)
		if !ok {
			return e
		}
		e = paren.X
	}
}
