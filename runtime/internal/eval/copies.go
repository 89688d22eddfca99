package eval

import (
	"maps"
	"slices"

	"github.com/usql/usql/lang/diag"
	"github.com/usql/usql/lang/plan"
	"github.com/usql/usql/lang/types"
	"github.com/usql/usql/runtime/internal/builtin"
)

// An array in a collection, an object or a stored query is a copy, and so is a
// byte[] in a second variable, where C# would hold a reference. Only a later
// change to either could tell. This file refuses such a change.

// array stands for the arrays that one expression makes.
type array struct {
	of     *types.Type
	depth  int       // of the lambda that makes it
	copied bool      // there are two of it
	later  plan.Expr // a change by an inner lambda, which may come at any time
}

// tracer follows arrays through an expression, in the order that it runs.
type tracer struct {
	*compiler
	held     map[*plan.Local][]*array
	params   map[*types.Type]*array // whatever is passed to a Func
	passed   []*array
	results  []*array // of the lambda being traced
	declared map[*deferred][]*array
	depth    int
	repeats  bool // this is a loop's second turn
}

func (c *compiler) checkCopies(e plan.Expr) {
	t := &tracer{compiler: c, held: map[*plan.Local][]*array{}, params: map[*types.Type]*array{}, declared: map[*deferred][]*array{}}
	t.trace(e)
	for _, a := range t.passed {
		if param := t.params[a.of]; param != nil && param.later != nil && (a.copied || a.of == types.Bytes) {
			t.refuseChange(param.later)
		}
	}
}

func (t *tracer) refuseChange(target plan.Expr) {
	t.refuse(diag.Errorf(target.Span(), "%s cannot be changed in place, as a collection, a query or another variable also holds it", name(target)).
		WithFix("finish changing it before it is stored, or store a copy from ToArray()"))
}

// made returns new arrays for those in a type that the expression changes.
func (t *tracer) made(of *types.Type, copied bool) (arrays []*array) {
	if t.heaps[of] != nil || of == types.Bytes && t.changesBytes {
		arrays = append(arrays, &array{of: of, depth: t.depth, copied: copied})
	}
	for _, arg := range of.Args {
		arrays = append(arrays, t.made(arg, copied)...)
	}
	return arrays
}

func (t *tracer) markCopied(arrays []*array) {
	for _, a := range arrays {
		if a.copied = true; a.later != nil {
			t.refuseChange(a.later)
		}
	}
}

// within keeps the arrays that a value of a type may be or hold.
func within(of *types.Type, arrays []*array) (kept []*array) {
	for _, a := range arrays {
		if holds(of, a.of) && !slices.Contains(kept, a) {
			kept = append(kept, a)
		}
	}
	return kept
}

func holds(outer, inner *types.Type) bool {
	return outer == inner || outer == types.Object || isLazy(outer) || slices.Contains(types.Supertypes(builtin.Library(), inner), outer) ||
		slices.ContainsFunc(outer.Args, func(arg *types.Type) bool { return holds(arg, inner) })
}

// trace returns the arrays that an expression's value may be or hold.
func (t *tracer) trace(e plan.Expr) (arrays []*array) {
	switch e := e.(type) {
	case *plan.LocalRef:
		return t.held[e.Local]
	case *plan.Let:
		t.held[e.Local] = t.trace(e.Value)
		return t.trace(e.Body)
	case *plan.Assign:
		return t.store(e)
	case *plan.Call:
		return t.call(e)
	case *plan.Lambda:
		return t.lambda(e, false)
	case *plan.Const:
		if d, ok := e.Value.(*deferred); ok {
			if _, seen := t.declared[d]; !seen {
				t.declared[d] = t.trace(d.Expr)
			}
			return t.declared[d]
		}
	}
	_, invokes := e.(*plan.Invoke)
	for i, child := range plan.Children(e) {
		found := t.trace(child)
		if arrays = append(arrays, found...); invokes && i > 0 {
			t.passed = append(t.passed, t.named(found)...)
		}
	}
	for i, a := range arrays {
		if invokes && a.depth > t.depth { // each call makes its own
			arrays[i] = &array{of: a.of, depth: t.depth, copied: a.copied, later: a.later}
		}
	}
	if _, lists := e.(*plan.NewList); lists || arrays == nil {
		arrays = append(arrays, t.made(e.Type(), false)...)
	}
	return within(e.Type(), arrays)
}

// named keeps the arrays that some local holds.
func (t *tracer) named(arrays []*array) []*array {
	return slices.DeleteFunc(slices.Clone(arrays), func(a *array) bool {
		for _, held := range t.held {
			if slices.Contains(held, a) {
				return false
			}
		}
		return true
	})
}

func (t *tracer) store(e *plan.Assign) []*array {
	arrays := t.trace(e.Value)
	delete(t.held, e.Local)
	for _, a := range t.named(arrays) {
		if a.of == types.Bytes || builtin.HoldsTransient(e.Local.Type) {
			t.markCopied([]*array{a})
		}
	}
	t.held[e.Local] = arrays
	return arrays
}

func (t *tracer) call(e *plan.Call) []*array {
	var given []*array
	targets, fromInside := changedArrays(e), false
	for i, arg := range e.Args {
		var arrays []*array
		if lambda, ok := arg.(*plan.Lambda); ok {
			arrays = t.lambda(lambda, true)
		} else {
			arrays = t.trace(arg)
		}
		switch {
		case isOut(e, i):
			t.held[arg.(*plan.LocalRef).Local] = t.made(arg.Type(), hasReceiver(e)) // TryGetValue gives a copy
		case slices.Contains(targets, arg):
			t.change(arg, arrays)
		case i > 0 && e.Member.Impure && hasReceiver(e):
			t.storeIn(e.Args[0].Type(), arrays)
		}
		given = append(given, arrays...)
		fromInside = fromInside || arg.Type() != e.Type() && slices.ContainsFunc(arg.Type().Args, func(item *types.Type) bool { return mentions(item, e.Type()) })
	}
	switch {
	case e.Member.Kind == types.Indexer && e.Args[0].Type().Kind == types.KindArray, isLazy(e.Type()):
		return within(e.Type(), given)
	case fromInside:
		return t.made(e.Type(), true)
	}
	return append(t.made(e.Type(), false), slices.DeleteFunc(given, func(a *array) bool { return a.of == e.Type() || !mentions(e.Type(), a.of) })...)
}

func mentions(outer, inner *types.Type) bool {
	return outer == inner || slices.ContainsFunc(outer.Args, func(arg *types.Type) bool { return mentions(arg, inner) })
}

// storeIn marks the arrays that become items of a collection. An array of arrays holds references.
func (t *tracer) storeIn(collection *types.Type, arrays []*array) {
	for _, item := range collection.Args {
		for _, a := range within(item, arrays) {
			if collection.Kind != types.KindArray || a.of == types.Bytes || item != a.of {
				t.markCopied([]*array{a})
			}
		}
	}
}

func (t *tracer) change(target plan.Expr, arrays []*array) {
	for _, a := range arrays {
		switch {
		case a.of != target.Type():
		case a.copied:
			t.refuseChange(target)
		case a.depth < t.depth:
			a.later = target
		}
	}
}

// lambda returns what a lambda returns. The library passes it copies.
func (t *tracer) lambda(e *plan.Lambda, byLibrary bool) []*array {
	outer := t.results
	t.results = nil
	for _, param := range e.Params {
		arrays := t.made(param.Type, byLibrary)
		for i := 0; i < len(arrays) && !byLibrary; i++ {
			if t.params[arrays[i].of] == nil {
				t.params[arrays[i].of] = &array{of: arrays[i].of}
			}
			arrays[i] = t.params[arrays[i].of]
		}
		t.held[param] = arrays
	}
	t.depth++
	t.block(e.Body)
	t.depth--
	for _, local := range slices.Concat(e.Params, e.Locals) {
		delete(t.held, local)
	}
	results := t.results
	t.results = outer
	return results
}

func (t *tracer) block(block []plan.Stmt) {
	for _, s := range block {
		switch s := s.(type) {
		case *plan.Do:
			t.trace(s.Expr)
		case *plan.Return:
			if s.Value != nil {
				t.results = append(t.results, t.trace(s.Value)...)
			}
		case *plan.If:
			t.trace(s.Condition)
			t.perhaps(s.Then)
			t.perhaps(s.Else)
		case *plan.Loop:
			t.loop(slices.Concat(s.Body, s.Step))
		case *plan.ForEach:
			t.forEach(s)
		case *plan.Try:
			t.perhaps(s.Body)
			for _, catch := range s.Catches {
				t.perhaps(catch.Body)
			}
			t.block(s.Finally)
		}
	}
}

func (t *tracer) forEach(s *plan.ForEach) {
	over := t.trace(s.Over)
	t.held[s.Item] = t.made(s.Item.Type, true)
	if source, ok := s.Over.(*plan.Convert); ok && source.Operand.Type().Kind == types.KindArray && s.Item.Type.Kind == types.KindArray {
		t.held[s.Item] = within(s.Item.Type, over)
	}
	for _, a := range over {
		if a.of == types.Bytes && !a.copied { // the loop reads a copy
			a.copied = true
			defer func() { a.copied = false }()
		}
	}
	t.loop(s.Body)
}

// perhaps traces a block that may not run.
func (t *tracer) perhaps(block []plan.Stmt) {
	before := maps.Clone(t.held)
	t.block(block)
	for local, arrays := range before {
		t.held[local] = within(local.Type, slices.Concat(arrays, t.held[local]))
	}
}

// loop traces two turns. The loops within a second turn get one, or the time would be exponential.
func (t *tracer) loop(body []plan.Stmt) {
	t.perhaps(body)
	if !t.repeats {
		t.repeats = true
		t.perhaps(body)
		t.repeats = false
	}
}
