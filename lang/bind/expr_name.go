package bind

import (
	"strings"

	"github.com/usql/usql/lang/diag"
	"github.com/usql/usql/lang/plan"
	"github.com/usql/usql/lang/syntax"
	"github.com/usql/usql/lang/types"
)

// exprEntity is what a dotted name stands for: one of a value, a type or a namespace.
type exprEntity struct {
	operand
	class     *types.Type
	namespace string
}

// localScope holds the names that a lambda, a block or a query clause declares.
type localScope struct {
	parent *localScope
	names  map[string]localName
}

type localName struct {
	operand
	writable bool
}

func (s *localScope) find(name string) (localName, bool) {
	for ; s != nil; s = s.parent {
		if local, ok := s.names[name]; ok {
			return local, true
		}
	}
	return localName{}, false
}

func localOperand(local *plan.Local, at diag.Span) operand {
	return operand{Expr: &plan.LocalRef{Typed: typedAt(local.Type, at), Local: local}}
}

// nested enters a scope, and returns the function that leaves it.
func (x *exprBinder) nested() (leave func()) {
	outer := x.locals
	x.locals = &localScope{parent: outer}
	return func() { x.locals = outer }
}

func (x *exprBinder) declareName(name syntax.Ident, local localName) {
	if _, taken := x.locals.names[name.Name]; taken && name.Name != "_" {
		x.fail(diag.Errorf(name.At, "%s is declared twice", name.Name).WithFix("give one of them another name"))
	}
	if x.locals.names == nil {
		x.locals.names = map[string]localName{}
	}
	x.locals.names[name.Name] = local
	x.declaresLocal(name, local.Type())
}

// declareVariable adds a variable to the enclosing lambda.
func (x *exprBinder) declareVariable(name syntax.Ident, t *types.Type) *plan.Local {
	local := &plan.Local{Name: name.Name, Type: t}
	x.body.locals = append(x.body.locals, local)
	x.declareName(name, localName{localOperand(local, name.At), true})
	return local
}

// declareInline adds a variable that an expression declares, and might not set.
func (x *exprBinder) declareInline(name syntax.Ident, t *types.Type) *plan.Local {
	local := x.declareVariable(name, t)
	x.body.prologue = append(x.body.prologue, &plan.Do{Expr: assignmentOf(local, defaultOf(t, name.At), name.At).Expr})
	return local
}

// isStatementName reports whether e is a name that the statement, and no lambda, may define.
func (x *exprBinder) isStatementName(e syntax.Expr) bool {
	switch e := e.(type) {
	case *syntax.Variable:
		return true
	case *syntax.Name:
		_, isLocal := x.locals.find(e.Name)
		return !isLocal && !e.Global
	}
	return false
}

func (x *exprBinder) entity(e syntax.Expr) exprEntity {
	switch e := e.(type) {
	case *syntax.Name:
		return x.simpleName(e)
	case *syntax.Member:
		if o, ok := x.memberFromScope(e); ok {
			return exprEntity{operand: o}
		}
		owner := x.memberOwner(e)
		if owner.namespace != "" {
			return x.qualifiedName(owner.namespace+"."+e.Name.Name, e)
		}
		return exprEntity{operand: x.member(owner, e)}
	}
	return exprEntity{operand: x.value(e)}
}

func (x *exprBinder) memberFromScope(e *syntax.Member) (operand, bool) {
	x.seeMember(e)
	first := e.X
	for range len(syntax.NameParts(e.X)) - 1 {
		first = first.(*syntax.Member).X
	}
	if !x.isStatementName(first) {
		return operand{}, false
	}
	return x.fromScope(e)
}

// simpleName looks for a local, then a column, then a type, then a namespace.
func (x *exprBinder) simpleName(e *syntax.Name) exprEntity {
	if local, ok := x.locals.find(e.Name); ok && !e.Global {
		if ref, isVariable := local.Expr.(*plan.LocalRef); isVariable {
			return exprEntity{operand: localOperand(ref.Local, e.At)}
		}
		return exprEntity{operand: local.operand}
	}
	if !e.Global && e.TypeArgs == nil {
		if o, ok := x.fromScope(e); ok {
			return exprEntity{operand: o}
		}
	}
	if t := x.findType(e.Name, x.typesOf(e.TypeArgs), e.Global); t != nil {
		return exprEntity{class: t}
	}
	if alias, ok := x.aliases[e.Name]; ok && alias.class == nil {
		return alias
	}
	if x.isNamespace(e.Name) {
		return exprEntity{namespace: e.Name}
	}
	if after := strings.TrimLeft(e.At.Source.Text[e.At.End:], " \t\r\n"); strings.HasPrefix(after, ".") {
		return exprEntity{operand: x.fail(x.lackingOwner(e))}
	}
	return exprEntity{operand: x.fail(x.unknownName(e))}
}

func (x *exprBinder) qualifiedName(name string, e *syntax.Member) exprEntity {
	if t := x.findType(name, x.typesOf(e.TypeArgs), true); t != nil {
		return exprEntity{class: t}
	}
	if x.isNamespace(name) {
		return exprEntity{namespace: name}
	}
	return exprEntity{operand: x.fail(x.lacking(name, e.At, x.unknownType(name, len(e.TypeArgs), e.At)))}
}

// memberOwner binds what is before a dot. A column that is named like a type
// gives way to it where only the type has the member, as in DateTime.Now.
func (x *exprBinder) memberOwner(e *syntax.Member) exprEntity {
	owner := x.entity(e.X)
	if owner.Expr != nil {
		owner.operand = x.requireValue(owner.operand)
		x.requireNative(owner.Type(), e.At)
	}
	name, isName := e.X.(*syntax.Name)
	if !isName || name.Quoted || owner.Expr == nil {
		return owner
	}
	t := x.findType(name.Name, nil, false)
	if t != nil && x.hasMember(exprEntity{class: t}, e.Name.Name) && !x.hasMember(owner, e.Name.Name) {
		return exprEntity{class: t}
	}
	return owner
}

func (x *exprBinder) valueOfEntity(entity exprEntity, e syntax.Expr) operand {
	if entity.Expr != nil {
		return entity.operand
	}
	if name, ok := e.(*syntax.Name); ok { // most likely a column that is not there
		return x.fail(x.scope.unknown(name))
	}
	return x.fail(diag.Errorf(e.Span(), "%s is a type or a namespace, not a value", e.Span().Text()).
		WithFix("add a dot and the name of one of its members"))
}
