package bind

import (
	"slices"

	"github.com/usql/usql/lang/diag"
	"github.com/usql/usql/lang/plan"
	"github.com/usql/usql/lang/syntax"
	"github.com/usql/usql/lang/types"
)

// jumpTargets are where break and continue go.
type jumpTargets struct{ breaks, continues *jumpLabel }

// jumpLabel is a loop or a switch, and how its body leaves it.
type jumpLabel struct {
	plan.Label
	broken, continued bool
}

// block binds statements in a scope of their own, and reports whether control can reach their end.
func (x *exprBinder) block(written []syntax.Stmt) (stmts []plan.Stmt, completes bool) {
	defer x.nested()()
	return x.statements(written)
}

func (x *exprBinder) statements(written []syntax.Stmt) (stmts []plan.Stmt, completes bool) {
	completes = true
	for _, s := range written {
		bound, goesOn := x.statement(s)
		stmts, completes = append(stmts, bound...), completes && goesOn
	}
	return stmts, completes
}

// embedded binds the body of an if or a loop, which may be missing.
func (x *exprBinder) embedded(s syntax.Stmt) ([]plan.Stmt, bool) {
	if s == nil {
		return nil, true
	}
	return x.block([]syntax.Stmt{s})
}

func (x *exprBinder) statement(s syntax.Stmt) (stmts []plan.Stmt, completes bool) {
	switch s := s.(type) {
	case *syntax.Block:
		return x.block(s.Stmts)
	case *syntax.LocalStmt:
		return x.localStmt(s), true
	case *syntax.ExprStmt:
		return []plan.Stmt{x.exprStmt(s.X)}, true
	case *syntax.IfStmt:
		return x.ifStmt(s)
	case *syntax.SwitchStmt:
		return x.switchStmt(s)
	case *syntax.ForStmt:
		return x.forStmt(s)
	case *syntax.WhileStmt:
		return x.whileStmt(s)
	case *syntax.ForeachStmt:
		return []plan.Stmt{x.foreachStmt(s)}, true
	case *syntax.TryStmt:
		return x.tryStmt(s)
	case *syntax.CheckedStmt:
		defer x.checking(s.On)()
		return x.block(s.Body.Stmts)
	case *syntax.UsingStmt: // nothing in the library needs disposing
		return x.block([]syntax.Stmt{s.Resource, s.Body})
	}
	return []plan.Stmt{x.jump(s)}, false
}

func (x *exprBinder) jump(s syntax.Stmt) plan.Stmt {
	switch s := s.(type) {
	case *syntax.ReturnStmt:
		if s.X != nil {
			return x.body.returning(x.expr(s.X))
		}
		x.body.endsEmpty = true
		return &plan.Return{}
	case *syntax.ThrowStmt:
		if s.X != nil {
			return &plan.Throw{At: s.At, Exception: x.exception(s.X)}
		}
		if x.body.caught != nil {
			return &plan.Throw{At: s.At, Exception: localOperand(x.body.caught, s.At).Expr}
		}
	case *syntax.BreakStmt:
		if label := x.body.jumps.breaks; label != nil {
			label.broken = true
			return &plan.Break{Label: &label.Label}
		}
	case *syntax.ContinueStmt:
		if label := x.body.jumps.continues; label != nil {
			label.continued = true
			return &plan.Continue{Label: &label.Label}
		}
	}
	x.fail(diag.Errorf(s.Span(), "%s has nothing around it to apply to", s.Span().Text()).
		WithFix("break and continue belong in a loop, and throw; in a catch"))
	return &plan.Return{}
}

func (x *exprBinder) exprStmt(e syntax.Expr) plan.Stmt {
	if increment, ok := e.(*syntax.Increment); ok {
		return x.effect(x.increment(increment, false)) // the old value is not needed
	}
	return x.effect(x.expr(e))
}

// effect evaluates an operand, which need have no value.
func (x *exprBinder) effect(o operand) plan.Stmt {
	if o.Type() != types.Void {
		o = x.requireValue(o)
	}
	return &plan.Do{Expr: o.Expr}
}

func (x *exprBinder) localStmt(s *syntax.LocalStmt) (stmts []plan.Stmt) {
	for _, local := range s.Locals {
		initial := x.initialValue(s.Type, local)
		if s.Const && initial.constant {
			x.declareName(local.Name, localName{operand: initial})
			continue
		}
		stmts = append(stmts, x.effect(assignmentOf(x.declareVariable(local.Name, initial.Type()), initial, local.Name.At)))
	}
	return stmts
}

func (x *exprBinder) initialValue(written syntax.Type, local syntax.Local) operand {
	switch {
	case written != nil && local.Value != nil:
		return x.valueAs(local.Value, x.typeOf(written))
	case written != nil:
		return defaultOf(x.typeOf(written), local.Name.At)
	case local.Value == nil:
		return x.fail(diag.Errorf(local.Name.At, "var needs a value to take its type from").WithFix("give it one, or write the type"))
	}
	o := x.value(local.Value)
	return x.implicit(o, x.ownType(o))
}

func isConstantBool(o operand, v bool) bool { return o.constant && o.Expr.(*plan.Const).Value == v }

func (x *exprBinder) ifStmt(s *syntax.IfStmt) ([]plan.Stmt, bool) {
	condition := x.condition(s.Cond)
	then, thenCompletes := x.embedded(s.Then)
	otherwise, otherwiseCompletes := x.embedded(s.Else)
	completes := thenCompletes && !isConstantBool(condition, false) || otherwiseCompletes && !isConstantBool(condition, true)
	return []plan.Stmt{&plan.If{Condition: condition.Expr, Then: then, Else: otherwise}}, completes
}

// loopBody binds statements in which break and continue go to a label.
func (x *exprBinder) loopBody(label *jumpLabel, body syntax.Stmt) ([]plan.Stmt, bool) {
	outer := x.body.jumps
	x.body.jumps = jumpTargets{label, label}
	defer func() { x.body.jumps = outer }()
	return x.embedded(body)
}

// loopTest leaves a loop when its condition fails. It is empty if that never happens.
func (x *exprBinder) loopTest(label *jumpLabel, e syntax.Expr) []plan.Stmt {
	if e == nil {
		return nil
	}
	condition := x.condition(e)
	if isConstantBool(condition, true) {
		return nil
	}
	return []plan.Stmt{&plan.If{Condition: negatedIf(true, condition).Expr, Then: []plan.Stmt{&plan.Break{Label: &label.Label}}}}
}

func (x *exprBinder) forStmt(s *syntax.ForStmt) ([]plan.Stmt, bool) {
	defer x.nested()()
	label := &jumpLabel{Label: plan.Label{At: s.At}}
	start, _ := x.statements(s.Init)
	test := x.loopTest(label, s.Cond)
	body, _ := x.loopBody(label, s.Body)
	loop := &plan.Loop{At: s.At, Label: &label.Label, Body: slices.Concat(test, body)}
	for _, step := range s.Steps {
		loop.Step = append(loop.Step, x.exprStmt(step))
	}
	return append(start, loop), test != nil || label.broken
}

func (x *exprBinder) whileStmt(s *syntax.WhileStmt) ([]plan.Stmt, bool) {
	if !s.Do {
		return x.forStmt(&syntax.ForStmt{Extent: s.Extent, Cond: s.Cond, Body: s.Body})
	}
	label := &jumpLabel{Label: plan.Label{At: s.At}}
	body, completes := x.loopBody(label, s.Body)
	test := x.loopTest(label, s.Cond)
	loop := &plan.Loop{At: s.At, Label: &label.Label, Body: body, Step: test}
	return []plan.Stmt{loop}, label.broken || test != nil && (completes || label.continued)
}

func (x *exprBinder) foreachStmt(s *syntax.ForeachStmt) plan.Stmt {
	defer x.nested()()
	source := x.value(s.Source)
	item := &plan.Local{Name: s.Name.Name, Type: x.elementOf(source)}
	element := localOperand(item, s.Name.At)
	var start []plan.Stmt
	if s.Type == nil || x.typeOf(s.Type) == item.Type {
		x.declareName(s.Name, localName{operand: element})
	} else {
		t := x.typeOf(s.Type)
		start = []plan.Stmt{x.effect(assignmentOf(x.declareVariable(s.Name, t), x.explicit(element, t, s.Name.At), s.Name.At))}
	}
	label := &jumpLabel{Label: plan.Label{At: s.At}}
	body, _ := x.loopBody(label, s.Body)
	return &plan.ForEach{Label: &label.Label, Item: item, Over: x.implicit(source, types.Enumerable(item.Type)).Expr, Body: append(start, body...)}
}

// elementOf is the type of a sequence's elements.
func (x *exprBinder) elementOf(source operand) *types.Type {
	if t := types.ElementOf(x.env.Library, source.Type()); t != nil {
		return t
	}
	x.fail(diag.Errorf(source.Span(), "%s is not a sequence", source.Type()).WithFix("use an array, a list, a string or Enumerable.Range(start, count)"))
	return types.Object
}

// switchStmt is a loop that runs once, with an if for each section.
func (x *exprBinder) switchStmt(s *syntax.SwitchStmt) ([]plan.Stmt, bool) {
	defer x.nested()()
	subject := x.value(s.Subject)
	saved := x.declareVariable(identAt("", s.At), x.ownType(subject))
	label, outer := &jumpLabel{Label: plan.Label{At: s.At}}, x.body.jumps
	x.body.jumps.breaks = label
	defer func() { x.body.jumps = outer }()

	body := []plan.Stmt{x.effect(assignmentOf(saved, subject, s.At))}
	last, hasDefault := []plan.Stmt{&plan.Break{Label: &label.Label}}, false
	for _, section := range s.Sections {
		stmts, completes := x.statements(section.Stmts)
		if completes {
			x.fail(diag.Errorf(section.At, "this case runs on into the next").WithFix("end it with break or return"))
		}
		if section.Default {
			last, hasDefault = stmts, true
			continue
		}
		matches := x.in(localOperand(saved, s.At), section.Cases, section.At)
		body = append(body, &plan.If{Condition: matches.Expr, Then: stmts})
	}
	return []plan.Stmt{&plan.Loop{At: s.At, Label: &label.Label, Body: append(body, last...)}}, label.broken || !hasDefault
}

func (x *exprBinder) tryStmt(s *syntax.TryStmt) ([]plan.Stmt, bool) {
	body, completes := x.block(s.Body.Stmts)
	try := &plan.Try{Body: body}
	for i, written := range s.Catches {
		if written.When != nil && i < len(s.Catches)-1 {
			x.fail(diag.Errorf(written.When.Span(), "only the last catch can have a when").WithFix("test the condition with an if, inside the catch"))
		}
		catch, goesOn := x.catchClause(written)
		try.Catches, completes = append(try.Catches, catch), completes || goesOn
	}
	if s.Finally != nil {
		finally, goesOn := x.block(s.Finally.Stmts)
		try.Finally, completes = finally, completes && goesOn
	}
	return []plan.Stmt{try}, completes
}

func (x *exprBinder) catchClause(c *syntax.Catch) (plan.Catch, bool) {
	defer x.nested()()
	local, outer := &plan.Local{Type: exceptionType()}, x.body.caught
	x.body.caught = local
	defer func() { x.body.caught = outer }()
	if c.Type != nil {
		local.Type = x.typeOf(c.Type)
		x.requireException(local.Type, c.Type.Span())
	}
	if c.Name != nil {
		local.Name = c.Name.Name
		x.declareName(*c.Name, localName{operand: localOperand(local, c.Name.At)})
	}
	var filter []plan.Stmt
	if c.When != nil {
		rethrow := x.jump(&syntax.ThrowStmt{Extent: c.Extent})
		filter = []plan.Stmt{&plan.If{Condition: negatedIf(true, x.condition(c.When)).Expr, Then: []plan.Stmt{rethrow}}}
	}
	body, completes := x.block(c.Body.Stmts)
	return plan.Catch{Type: local.Type, Local: local, Body: append(filter, body...)}, completes
}
