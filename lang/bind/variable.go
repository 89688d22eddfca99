package bind

import (
	"strings"

	"github.com/usql/usql/lang/diag"
	"github.com/usql/usql/lang/plan"
	"github.com/usql/usql/lang/syntax"
	"github.com/usql/usql/lang/types"
)

func (b *binder) declare(s *syntax.Declare) error {
	name := s.Name.Name
	text, given := b.env.Parameters[name[1:]]
	given = given && b.depth == 0
	switch {
	case b.scalars[name] != nil && s.External && given && !b.external[name]:
		return diag.Errorf(s.Name.At, "the parameter %s has no effect, because an earlier DECLARE sets %s", name[1:], name).
			WithFix("remove that DECLARE, or leave the parameter out")
	case b.scalars[name] != nil && s.External:
		return nil
	}
	if err := firstError(b.checkExport(s.Export, s.At), b.checkNewName(&s.Name)); err != nil {
		return err
	}
	e, err := b.initializer(s)
	if err != nil {
		if e, err = b.hostedVariable(s, err); err != nil {
			return err
		}
	}
	if s.External && given {
		e, err = b.parameter(&s.Name, e.Type(), text)
	} else {
		e, err = b.settle(e)
	}
	b.scalars[name], b.external[name], b.x.declarations[name] = e, s.External, s
	if s.Export {
		b.exports[name] = e
	}
	return err
}

func (b *binder) checkExport(export bool, at diag.Span) error {
	if export && b.depth == 0 {
		return diag.Errorf(at, "EXPORT belongs in a package").WithFix("write DECLARE for a variable, and REFERENCE for an assembly")
	}
	return nil
}

// defines reports whether a name with @ is a rowset, or an object that DECLARE made.
func (b *binder) defines(name string) bool {
	_, declared := b.declared(name)
	return declared || b.rowsets[name] != nil
}

func (b *binder) checkNewName(name *syntax.VariableName) error {
	switch {
	case strings.HasPrefix(name.Name, "@@"):
		return diag.Errorf(name.At, "names that start with @@ belong to the system").WithFix("write %s", name.Name[1:])
	case b.redefinable(name.Name):
	case b.scalars[name.Name] != nil:
		return diag.Errorf(name.At, "%s is already declared, and a variable cannot change", name.Name).WithFix("choose another name")
	case b.rowsets[name.Name] != nil:
		return diag.Errorf(name.At, "%s is already a rowset", name.Name).WithFix("choose another name")
	case b.definitions[name.Name].Object != nil:
		return diag.Errorf(name.At, "%s is already a %s", name.Name, b.definitions[name.Name].Kind).WithFix("choose another name")
	}
	return nil
}

func (b *binder) initializer(s *syntax.Declare) (plan.Expr, error) {
	if s.Type != nil {
		declared, err := b.x.resolveType(s.Type)
		if err != nil {
			return nil, err
		}
		return b.x.bindAs(b.noRows("DECLARE"), s.Value, declared)
	}
	e, err := b.x.bind(b.noRows("DECLARE"), s.Value)
	if err == nil && (e.Type() == types.Null || e.Type() == types.Void) {
		return nil, diag.Errorf(s.Value.Span(), "the type of %s cannot be told from this value", s.Name.Name).
			WithFix("state it, as in DECLARE %s string = null;", s.Name.Name)
	}
	return e, err
}

// settle computes a variable's value once. A function stays an expression,
// which each use copies, so functions built from each other must stay small.
func (b *binder) settle(e plan.Expr) (plan.Expr, error) {
	if _, known := e.(*plan.Const); known {
		return e, nil
	}
	if e.Type().Kind == types.KindFunc {
		return e, checkFunctionSize(e)
	}
	v, err := b.evaluate(e)
	return constant(e.Type(), v, e.Span()), firstError(err, b.hold(v, e.Span()))
}

func (b *binder) assign(s *syntax.Assignment) error {
	seen := nameSet{}
	for _, target := range s.Targets {
		if err := b.checkNewName(target); err != nil && b.rowsets[target.Name] == nil {
			return err
		}
		if seen.add(target.Name, target.At) != nil {
			return diag.Errorf(target.At, "%s is assigned twice", target.Name).WithFix("give each result a name of its own")
		}
	}
	nodes, err := b.assigned(s)
	for i, node := range nodes {
		if target := s.Targets[i]; err == nil {
			b.rowsets[target.Name], err = b.newRowset(target.Name, node, target.At)
		}
	}
	return err
}

// assigned binds the rows for each target of an assignment.
func (b *binder) assigned(s *syntax.Assignment) ([]plan.Node, error) {
	if len(s.Targets) == 1 {
		node, err := b.query(s.Query)
		return []plan.Node{node}, err
	}
	call, ok := s.Query.(*syntax.Reference)
	if !ok || call.Call == nil {
		return nil, diag.Errorf(s.Query.Span(), "only a function has several results").WithFix("assign each query in a statement of its own")
	}
	results, err := b.callFunction(call, len(s.Targets))
	return mapEach(results, b.use), err
}

// usedAt gives a variable's value the place where it is read.
func (b *binder) usedAt(e plan.Expr, at diag.Span) (plan.Expr, error) {
	if known, ok := e.(*plan.Const); ok {
		return constant(known.Of, known.Value, at), nil
	}
	return e, b.grow(sizeOfFunction(e), at)
}

// scalar reads a variable in an expression.
func (b *binder) scalar(v *syntax.Variable) (plan.Expr, error) {
	switch e := b.scalars[v.Name]; {
	case v.Package != "":
		return b.imported(v)
	case b.brokenName(v.Name) != nil:
		return nil, b.brokenName(v.Name)
	case e != nil:
		return b.usedAt(e, v.At)
	case v.Name == "@@JobInfo":
		return b.jobInfo(v.At), nil
	case b.rowsets[v.Name] != nil:
		return nil, diag.Errorf(v.At, "%s is a rowset, not a single value", v.Name).
			WithFix("put it in FROM, with CROSS JOIN if it has one row, and name one of its columns")
	}
	if d, ok := b.declared(v.Name); ok {
		return nil, wrongKind(v.Name, v.At, d.Kind, "single value")
	}
	return nil, b.notInBody(diag.Errorf(v.At, "there is no variable %s", v.Name).
		WithFix("declare it in an earlier statement: DECLARE %s = ...;", v.Name)).
		Suggest(v.Name, append(candidates(b, v.Name, b.scalars), "@@JobInfo"))
}
