package bind

import (
	"slices"

	"github.com/usql/usql/lang/diag"
	"github.com/usql/usql/lang/plan"
	"github.com/usql/usql/lang/syntax"
	"github.com/usql/usql/lang/types"
)

// lambdaSource is a lambda or a method group that waits for its parameters' types.
//
// Its body is bound once for each list of types that is tried, however many
// overloads try it, and its results are converted afterwards. That keeps the
// time for nested lambdas linear.
type lambdaSource struct {
	at       diag.Span
	arity    int           // anyArity for a method group
	declared []*types.Type // the parameters' types, if they are written
	context  exprContext
	bind     func(params []*plan.Local) // fills in the binder's body
	receiver *plan.Let                  // holds a method group's receiver; its Body is not set
	bodies   []*lambdaBody
}

const anyArity = -1

// lambdaBody is a lambda, bound for one list of parameter types.
type lambdaBody struct {
	paramTypes      []*types.Type
	params, locals  []*plan.Local
	prologue, stmts []plan.Stmt
	results         []lambdaResult
	isExpression    bool
	endsEmpty       bool // some path returns no value
	err             error

	jumps  jumpTargets
	caught *plan.Local // the exception of the nearest catch
}

// lambdaResult is a return whose value is not converted yet.
type lambdaResult struct {
	operand
	stmt *plan.Return
}

func (b *lambdaBody) returning(o operand) plan.Stmt {
	result := lambdaResult{o, &plan.Return{}}
	b.results = append(b.results, result)
	return result.stmt
}

func (b *lambdaBody) setExpression(o operand) {
	b.stmts, b.isExpression = []plan.Stmt{b.returning(o)}, true
}

func (x *exprBinder) functionOperand(f *lambdaSource) operand {
	f.context = x.exprContext
	return operand{Expr: untypedExpr("lambda", f.at), function: f}
}

// function makes a lambda for a construct that is defined by one.
func (x *exprBinder) function(at diag.Span, arity int, body func(params []operand) operand) operand {
	return x.functionOperand(&lambdaSource{at: at, arity: arity, bind: func(params []*plan.Local) {
		x.body.setExpression(body(mapEach(params, func(param *plan.Local) operand { return localOperand(param, at) })))
	}})
}

func (x *exprBinder) lambda(e *syntax.Lambda) operand {
	f := &lambdaSource{at: e.At, arity: len(e.Params)}
	for _, param := range e.Params {
		if param.Modifier != "" || (param.Type == nil) != (e.Params[0].Type == nil) {
			return x.fail(diag.Errorf(param.Name.At, "a lambda's parameters are all names, or all types with names").
				WithFix("write (a, b) => ... or (int a, int b) => ..."))
		}
		if param.Type != nil {
			f.declared = append(f.declared, x.typeOf(param.Type))
		}
	}
	f.bind = func(params []*plan.Local) {
		for i, param := range e.Params {
			params[i].Name = param.Name.Name
			x.declareName(param.Name, localName{localOperand(params[i], param.Name.At), true})
		}
		if e.Block == nil {
			x.body.setExpression(x.expr(x.asWhole(e.Body)))
			return
		}
		outer := x.inBlock
		x.inBlock = true
		stmts, completes := x.block(e.Block.Stmts)
		x.body.stmts, x.body.endsEmpty, x.inBlock = stmts, x.body.endsEmpty || completes, outer
		x.hostBlock(e)
	}
	return x.functionOperand(f)
}

// methodGroup is a method that is passed as a function, as in Select(int.Parse).
func (x *exprBinder) methodGroup(owner exprEntity, e *syntax.Member) operand {
	var receiver *plan.Let
	if owner.class == nil {
		receiver = &plan.Let{Local: &plan.Local{Type: owner.Type()}, Value: owner.Expr}
		owner.operand = localOperand(receiver.Local, owner.Span())
	}
	typeArgs := x.typesOf(e.TypeArgs)
	group := x.function(e.At, anyArity, func(params []operand) operand {
		return x.callMethod(callSite{owner, e.Name, typeArgs, plainArguments(params), e.At})
	})
	group.function.receiver = receiver
	return group
}

// untyped is the error for a function where a value is needed.
func (f *lambdaSource) untyped() error {
	if f.arity == anyArity {
		return diag.Errorf(f.at, "%s is a method, which is not called here", f.at.Text()).WithFix("add ( ), with any arguments")
	}
	return diag.Errorf(f.at, "a lambda has no type of its own").WithFix("cast it to one, as in (Func<int, int>)(n => n + 1)")
}

// suits reports whether t is a Func with the right number of parameters.
func (f *lambdaSource) suits(t *types.Type) bool {
	return t.Kind == types.KindFunc && (f.arity == anyArity || f.arity == len(t.Args)-1)
}

func (x *exprBinder) bodyFor(f *lambdaSource, params []*types.Type) *lambdaBody {
	if f.declared != nil {
		params = f.declared
	}
	for _, body := range f.bodies {
		if slices.Equal(body.paramTypes, params) {
			return body
		}
	}
	body := &lambdaBody{paramTypes: params}
	if f.bodies != nil && f.arity != anyArity {
		if x.rebindings++; x.rebindings > maxRebindings {
			body.err = diag.Errorf(f.at, "these lambdas are nested too deeply to work out their types").WithFix("write their parameters' types")
			return body
		}
	}
	for _, t := range params {
		body.params = append(body.params, &plan.Local{Type: t})
	}
	context := f.context
	context.locals, context.body = &localScope{parent: context.locals}, body
	body.err = x.attempt(context, func() { f.bind(body.params) })
	f.bodies = append(f.bodies, body)
	return body
}

// resultType is the type that a body returns, or nil.
func (x *exprBinder) resultType(body *lambdaBody) *types.Type {
	if body.err != nil || body.results == nil {
		return nil
	}
	return x.bestType(mapEach(body.results, func(result lambdaResult) operand { return result.operand }))
}

func (x *exprBinder) lambdaConverts(f *lambdaSource, to *types.Type) bool {
	if !f.suits(to) {
		return false
	}
	params, result := to.Signature()
	body := x.bodyFor(f, params)
	switch {
	case body.err != nil || !slices.Equal(body.paramTypes, params):
		return false
	case result == types.Void:
		return body.isExpression || body.results == nil
	}
	return !body.endsEmpty && !slices.ContainsFunc(body.results, func(r lambdaResult) bool { return !x.converts(r.operand, result) })
}

// lambdaAs converts a function to a Func type.
func (x *exprBinder) lambdaAs(f *lambdaSource, to *types.Type) operand {
	if to.Kind != types.KindFunc {
		return x.fail(f.untyped())
	}
	params, result := to.Signature()
	if !f.suits(to) || f.declared != nil && !slices.Equal(f.declared, params) {
		return x.fail(diag.Errorf(f.at, "this lambda's parameters are not those of %s", to).
			WithFix("write %d, without types; a Func's last type is its result", len(params)))
	}
	body := x.bodyFor(f, params)
	if body.err != nil {
		return x.fail(body.err)
	}
	stmts := slices.Concat(body.prologue, x.finishBody(body, result, f.at))
	lambda := &plan.Lambda{Typed: typedAt(to, f.at), Params: body.params, Locals: body.locals, Body: stmts}
	if f.receiver != nil {
		return operand{Expr: &plan.Let{Typed: lambda.Typed, Local: f.receiver.Local, Value: f.receiver.Value, Body: lambda}}
	}
	return operand{Expr: lambda}
}

// finishBody converts what a body returns, and gives its statements.
func (x *exprBinder) finishBody(body *lambdaBody, result *types.Type, at diag.Span) []plan.Stmt {
	switch {
	case body.isExpression && body.results[0].thrown != nil:
		return []plan.Stmt{&plan.Throw{At: at, Exception: body.results[0].thrown}}
	case result == types.Void && body.isExpression:
		return []plan.Stmt{x.effect(body.results[0].operand)}
	case result == types.Void && body.results != nil:
		x.fail(diag.Errorf(body.results[0].Span(), "an Action returns no value").WithFix("write return; or make it a Func"))
	case result != types.Void && body.endsEmpty:
		x.fail(diag.Errorf(at, "not every path through this lambda returns a value").WithFix("end each with a return of type %s", result))
	}
	for _, r := range body.results {
		r.stmt.Value = x.implicit(r.operand, result).Expr
	}
	return body.stmts
}
