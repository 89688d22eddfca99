package bind

import (
	"errors"
	"reflect"
	"slices"
	"strings"

	"github.com/usql/usql/lang/diag"
	"github.com/usql/usql/lang/syntax"
)

// renderer turns a node into a fragment. It copies the script's text, but for
// U-SQL's own syntax and for the operands that become parameters.
type renderer struct {
	*fragment
	x    *exprBinder
	rest diag.Span // starts where the copying has got to
	// verbatim is set within what is evaluated only sometimes, or many times. There
	// only columns and variables become parameters, so that guards still guard.
	verbatim bool
	declared []string // the locals that the fragment has of its own here
	err      error
}

func (x *exprBinder) newRenderer(node syntax.Node) *renderer {
	return &renderer{fragment: &fragment{}, x: x, rest: node.Span()}
}

func (r *renderer) copyTo(end int) {
	if end > r.rest.Start {
		at := diag.Span{Source: r.rest.Source, Start: r.rest.Start, End: end}
		r.write(at, at.Text())
		r.rest.Start = end
	}
}

// replace writes pieces in place of a node.
func (r *renderer) replace(node syntax.Node, pieces ...piece) {
	r.copyTo(node.Span().Start)
	r.pieces, r.rest.Start = append(r.pieces, pieces...), node.Span().End
}

// compose writes strings and nodes in place of a node, in parentheses.
func (r *renderer) compose(node syntax.Node, parts ...any) {
	r.replace(node)
	after := r.rest
	for _, part := range slices.Concat([]any{"("}, parts, []any{")"}) {
		if inner, ok := part.(syntax.Node); ok {
			r.rest = inner.Span()
			r.operand(inner)
		} else {
			r.write(node.Span(), part.(string))
		}
	}
	r.rest = after
}

// operand renders a part of a node, as a parameter if it can.
func (r *renderer) operand(node syntax.Node) {
	e, isExpr := node.(syntax.Expr)
	switch {
	case r.err != nil:
	case len(r.pieces) > maxPieces:
		r.err = diag.Errorf(node.Span(), "with its variables spelt out, this expression is too large for .NET").WithFix("move it into the code-behind")
	case !isExpr || isPart(e):
		r.node(node)
	case !r.fromStatement(e) && (r.verbatim && !isOursAlone(e) || !r.computed(e)):
		r.node(node)
	}
}

// isOursAlone reports whether C# has no way to say a node: LIKE, or a member of a system variable.
func isOursAlone(e syntax.Expr) bool {
	if member, ok := e.(*syntax.Member); ok {
		variable, ok := member.X.(*syntax.Variable)
		return ok && strings.HasPrefix(variable.Name, "@@")
	}
	_, ok := e.(*syntax.Like)
	return ok
}

// isPart reports whether a node has a meaning only within its parent.
func isPart(e syntax.Expr) bool {
	for {
		switch node := e.(type) {
		case *syntax.Initializer, *syntax.MemberInit, *syntax.IndexInit, *syntax.Declaration, *syntax.Receiver, *syntax.Throw:
			return true
		case *syntax.Member:
			e = node.X
		case *syntax.Index:
			e = node.X
		case *syntax.Call:
			e = node.Fun
		case *syntax.NullConditional:
			e = node.X
		default:
			return false
		}
	}
}

// try binds something, and returns its error instead of keeping it.
func (r *renderer) try(bind func() operand) (o operand, err error) {
	err = r.x.attempt(r.x.exprContext, func() { o = bind() })
	return o, err
}

// fromStatement renders a column, a variable, an aggregate or the like, and is false for anything else.
func (r *renderer) fromStatement(e syntax.Expr) bool {
	x, first := r.x, e
	if call, ok := e.(*syntax.Call); ok && !isVariableNode(call.Fun) {
		first = call.Fun
	}
	if name := syntax.NameParts(first); len(name) > 0 && slices.Contains(r.declared, name[0]) {
		return false
	}
	found := false
	o, err := r.try(func() (o operand) {
		switch node := e.(type) {
		case *syntax.Name:
			if local, ok := x.locals.find(node.Name); ok {
				found = true
				return local.operand
			}
			o, found = x.fromScope(e)
		case *syntax.Member:
			o, found = x.memberFromScope(node)
		case *syntax.Variable:
			o, found = x.fromScope(e)
		case *syntax.Call:
			if x.isStatementCall(node) {
				o, found = x.fromScope(e)
			}
		}
		return o
	})
	switch {
	case err != nil:
		r.err = err
	case found:
		r.parameter(e, o)
	}
	return found
}

// parameter passes a value, or else spells out the variable that has it.
func (r *renderer) parameter(e syntax.Expr, o operand) {
	if travels(o.Type()) {
		r.replace(e, piece{at: e.Span(), arg: o.Expr})
		return
	}
	if variable, ok := e.(*syntax.Variable); ok && variable.Package == "" && r.x.declarations[variable.Name] != nil {
		outer := r.declared
		r.declared = nil
		r.declaration(e, r.x.declarations[variable.Name])
		r.declared = outer
		return
	}
	// A lambda that has such a parameter may yet go to .NET whole.
	r.err = &foreign{cause: diag.Errorf(e.Span(), "a value of the type %s cannot be passed to .NET", o.Type()).
		WithFix("pass what it is made from, or one of its members")}
}

// declaration writes a variable's value in place of a node.
func (r *renderer) declaration(node syntax.Node, s *syntax.Declare) {
	if s.Type == nil {
		r.compose(node, s.Value)
	} else {
		r.compose(node, "(", s.Type, ")(", s.Value, ")")
	}
}

// computed passes the value of an operand that we can compute, and is false for any other.
func (r *renderer) computed(e syntax.Expr) bool {
	if name, ok := e.(*syntax.Name); ok && r.x.findType(name.Name, nil, false) != nil {
		return false
	}
	o, err := r.try(func() operand {
		if !r.verbatim {
			r.x.inlined = e
		}
		return r.x.expr(e)
	})
	known := r.x.hosted[hostedKey{e, r.x.locals}]
	if lack, ok := errors.AsType[*foreign](err); ok {
		known.code = lack.code
	} else if err != nil {
		r.err = err
		return true
	}
	switch {
	case known.code != nil && !r.verbatim: // one exchange with .NET does for both
		r.replace(e, known.code.pieces...)
	case err != nil || o.constant || !travels(o.Type()):
		return false
	default:
		r.replace(e, piece{at: e.Span(), arg: o.Expr})
	}
	return true
}

// owner renders what is before a dot, which may be a type or a namespace.
func (r *renderer) owner(e syntax.Expr) {
	member, isMember := e.(*syntax.Member)
	switch {
	case syntax.NameParts(e) == nil || isOursAlone(e):
		r.operand(e)
	case r.fromStatement(e):
	case isMember:
		r.member(member)
	default:
		r.node(e)
	}
}

func (r *renderer) member(e *syntax.Member) {
	r.owner(e.X)
	r.operands(e, mapEach(e.TypeArgs, func(t syntax.Type) syntax.Node { return t }))
}

func (r *renderer) operands(parent syntax.Node, nodes []syntax.Node) {
	for _, node := range nodes {
		r.operand(node)
	}
	r.copyTo(parent.Span().End)
}

// sometimes renders what may not be evaluated, with some more locals.
func (r *renderer) sometimes(declared []string, render func()) {
	verbatim, outer := r.verbatim, r.declared
	r.verbatim, r.declared = true, slices.Concat(outer, declared)
	render()
	r.verbatim, r.declared = verbatim, outer
}

// node renders a node itself.
func (r *renderer) node(node syntax.Node) {
	plain := func() { r.operands(node, syntax.Children(node)) }
	switch e := node.(type) {
	case *syntax.Receiver:
	case *syntax.Variable:
		r.fromStatement(e)
	case *syntax.Member:
		r.member(e)
	case *syntax.Call:
		if member, ok := e.Fun.(*syntax.Member); ok {
			r.member(member)
		} else if name, ok := e.Fun.(*syntax.Name); ok && name.Name == "nameof" {
			r.copyTo(e.At.End)
			return
		} else {
			r.owner(e.Fun)
		}
		r.operands(e, syntax.Children(e)[1:])
	case *syntax.NamedType:
		r.typeName(e)
	case *syntax.MemberInit:
		if r.copyTo(e.At.Start); e.Name.At.Start >= e.Value.Span().Start { // new { column }
			r.write(e.At, e.Name.Name+" = ")
		}
		plain()
	case *syntax.Lambda, *syntax.Linq, *syntax.Checked:
		r.sometimes(declaredIn(node), plain)
	case *syntax.NullConditional:
		r.operand(e.X)
		r.sometimes(nil, func() { r.operand(e.Access) })
	case *syntax.Conditional:
		r.operand(e.Cond)
		r.sometimes(nil, func() { r.operands(e, []syntax.Node{e.Then, e.Else}) })
	default:
		if parts := inCSharp(node); parts != nil {
			r.sometimes(nil, func() { r.compose(node, parts...) })
		} else {
			plain()
		}
	}
}

func (r *renderer) typeName(e *syntax.NamedType) {
	if name := map[string]string{"SQL.ARRAY": "SqlArray", "SQL.MAP": "SqlMap"}[e.Name]; name != "" && len(e.Args) > 0 {
		r.copyTo(e.At.Start)
		r.write(e.At, name+"<")
		r.rest.Start = e.Args[0].Span().Start
	}
	r.operands(e, syntax.Children(e))
}

// inCSharp gives the strings and operands that say in C# what U-SQL may say in words, or nil.
func inCSharp(node syntax.Node) (parts []any) {
	negated := func(not bool, parts ...any) []any {
		if not {
			return slices.Concat([]any{"!("}, parts, []any{")"})
		}
		return parts
	}
	switch e := node.(type) {
	case *syntax.Unary:
		if e.Op == "!" {
			return negated(true, e.X)
		}
	case *syntax.Binary:
		if e.Op == "&&" || e.Op == "||" || e.Op == "??" {
			return []any{e.X, " " + e.Op + " ", e.Y}
		}
	case *syntax.IsNull:
		return negated(e.Not, "(object)(", e.X, ") == null")
	case *syntax.Between:
		return negated(e.Not, "(", e.X, ") >= (", e.Low, ") && (", e.X, ") <= (", e.High, ")")
	case *syntax.In:
		for _, item := range e.List {
			parts = append(parts, "(", e.X, ") == (", item, ") || ")
		}
		return negated(e.Not, append(parts, "false")...)
	case *syntax.Case:
		for _, when := range e.Whens {
			if e.Subject != nil {
				parts = append(parts, "(", e.Subject, ") == ")
			}
			parts = append(parts, "(", when.Test, ") ? ", when.Result, " : ")
		}
		if e.Else == nil {
			return append(parts, "null")
		}
		return append(parts, e.Else)
	}
	return parts
}

// declaredInline lists the locals that an expression declares outside its lambdas, as out var x does.
func declaredInline(node syntax.Node) (names []string) {
	syntax.Inspect(node, func(part any) bool {
		switch part := part.(type) {
		case *syntax.Lambda:
			return false
		case *syntax.Arg:
			if part.Modifier != "" { // it may discard its value, or set a local
				names = append(names, "_")
			}
		case *syntax.Declaration:
			names = append(names, part.Name.Name)
		case *syntax.Is:
			if part.Name != nil {
				names = append(names, part.Name.Name)
			}
		}
		return true
	})
	return names
}

// declaredIn lists the locals that are declared anywhere within a node.
func declaredIn(node syntax.Node) (names []string) {
	syntax.Inspect(node, func(part any) bool {
		switch part := part.(type) {
		case *syntax.LambdaParam, *syntax.Local, *syntax.ForeachStmt, *syntax.Catch, *syntax.Declaration, *syntax.Is,
			*syntax.LinqFrom, *syntax.LinqLet, *syntax.LinqJoin, *syntax.LinqInto:
			for _, field := range reflect.ValueOf(part).Elem().Fields() {
				if field = reflect.Indirect(field); field.IsValid() && field.Type() == reflect.TypeFor[syntax.Ident]() {
					names = append(names, field.Interface().(syntax.Ident).Name)
				}
			}
		}
		return true
	})
	return names
}
