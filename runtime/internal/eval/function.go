package eval

import (
	"cmp"
	"maps"
	"slices"

	"github.com/usql/usql/lang/diag"
	"github.com/usql/usql/lang/plan"
	"github.com/usql/usql/runtime/internal/builtin"
	"github.com/usql/usql/runtime/vector"
)

// maxDepth is how deep a lambda may call itself.
const maxDepth = 1000

// function is a lambda in a script.
type function struct {
	*plan.Lambda
	outer *compiler
	once  bool // each row calls it just once
	// A closure copies the outer variables that never change, and shares the others.
	copied []*plan.Local
	shared map[*plan.Local]*variable

	frames []*frame // one for each depth of recursion, most compiled when first reached
	depth  int

	judged bool // whether it can run apart
	apart  *apart
}

// frame is a compiled lambda, with variables of its own.
type frame struct {
	captured, params []*variable
	body             step
	only             node // the value, if the body is just one return
	result           *vector.Vector
	jumps            []jump // by row: where it is going, or 0 while it runs on
	labels           map[*plan.Label]jump
}

// closure is a function with the values that it captured.
type closure struct {
	*function
	captured []*vector.Vector
	rows     []int32
	kept     *closure
	size     int64 // once it is kept
}

func (c *compiler) lambda(e *plan.Lambda) node {
	f := &function{Lambda: e, outer: c, once: c.once == e, shared: map[*plan.Local]*variable{}}
	var sources []*variable
	for _, local := range c.freeLocals(e) {
		if v := c.variables[local]; v.changes {
			f.shared[local] = v
			c.requireLasting(e, local)
		} else {
			f.copied, sources = append(f.copied, local), append(sources, v)
		}
	}
	if !c.checked[e] { // so that its refusals come before the run
		c.checked[e] = true
		if fr, err := f.compile(); err != nil {
			c.err = cmp.Or(c.err, err)
		} else {
			f.frames = append(f.frames, fr)
		}
	}
	value, out := &closure{function: f, captured: make([]*vector.Vector, len(sources))}, vector.New(e.Type())
	return func(rows []int32) (*vector.Vector, error) {
		if out.Len() != c.size {
			out.SetConstant(c.size, value)
		}
		for i, source := range sources {
			value.captured[i] = source.value
		}
		value.rows, value.kept = rows, nil
		return out, nil
	}
}

// freeLocals lists the variables around a lambda that it uses.
func (c *compiler) freeLocals(e *plan.Lambda) (free []*plan.Local) {
	seen := map[*plan.Local]bool{}
	plan.Walk(e, func(e plan.Expr) bool {
		var local *plan.Local
		switch e := e.(type) {
		case *plan.Let: // an expression that occurs twice declares its local twice
			seen[e.Local] = true
		case *plan.LocalRef:
			local = e.Local
		case *plan.Assign:
			local = e.Local
		}
		if c.variables[local] != nil && !seen[local] {
			seen[local], free = true, append(free, local)
		}
		return true
	})
	return free
}

func (f *function) compile() (*frame, error) {
	_, result := f.Of.Signature()
	fr := &frame{result: vector.New(result), labels: map[*plan.Label]jump{}}
	c := &compiler{machine: f.outer.machine, input: f.outer.input, assignments: f.outer.assignments, variables: maps.Clone(f.shared), frame: fr}
	for _, local := range f.copied {
		v := &variable{started: true}
		c.variables[local], fr.captured = v, append(fr.captured, v)
	}
	for _, local := range f.Params {
		fr.params = append(fr.params, c.declare(local, true))
	}
	for _, local := range f.Locals {
		c.declare(local, false)
	}
	if !f.once && (mayHoldLambda(result) || storesLambda(f.Body, func(local *plan.Local) bool { return f.shared[local] != nil })) {
		for _, local := range slices.Concat(f.Params, f.Locals) {
			c.variables[local].outlived = true
		}
	}
	if len(f.Body) == 1 {
		if only, ok := f.Body[0].(*plan.Return); ok && only.Value != nil {
			fr.only = c.value(only.Value)
			return fr, c.err
		}
	}
	fr.body = c.block(f.Body)
	return fr, c.err
}

// Shared implements builtin.Func.
func (cl *closure) Shared() bool { return cl.kept == cl }

// Captured implements builtin.Capturer.
func (cl *closure) Captured() int64 {
	if cl.kept != nil {
		return cl.kept.size
	}
	return builtin.WeighCaptured(cl.Captures())
}

// Captures implements builtin.Capturer.
func (cl *closure) Captures() ([]*vector.Vector, []int32) {
	if cl.kept != nil {
		return cl.kept.captured, nil
	}
	copied := cl.captured
	if heaps := cl.outer.heaps; len(heaps) > 0 { // an array that changes is kept by reference
		copied = slices.DeleteFunc(slices.Clone(copied), func(v *vector.Vector) bool { return heaps[v.Type] != nil })
	}
	return copied, cl.rows
}

// Keep implements builtin.Transient.
func (cl *closure) Keep() any {
	if cl.kept == nil {
		cl.kept = &closure{function: cl.function, captured: make([]*vector.Vector, len(cl.captured)), size: cl.Captured()}
		cl.kept.kept = cl.kept
		for i, v := range cl.captured {
			cl.kept.captured[i] = cl.outer.snapshot(v, cl.rows)
		}
	}
	return cl.kept
}

// Call implements builtin.Func.
func (cl *closure) Call(args []*vector.Vector, rows []int32) (*vector.Vector, error) {
	fr, err := cl.enter()
	if err != nil {
		return nil, err
	}
	defer func() { cl.depth-- }()
	for i, v := range fr.captured {
		v.value = cl.captured[i]
	}
	for i, v := range fr.params {
		if err := v.bind(args[i], rows); err != nil {
			return nil, blame(cl.At, err)
		}
	}
	if fr.only != nil {
		return fr.only(rows)
	}
	cl.outer.reset(fr.result)
	fr.jumps = room(&fr.jumps, cl.outer.size)
	set(fr.jumps, 0, rows)
	return fr.result, fr.body(rows)
}

// enter returns the frame for one more call.
func (f *function) enter() (*frame, error) {
	if f.depth == maxDepth {
		return nil, diag.Errorf(f.At, "the lambda calls itself more than %d deep", maxDepth).
			WithFix("make sure that the recursion ends, or use a loop")
	}
	if err := f.outer.interrupted(); err != nil {
		return nil, err
	}
	if f.depth == len(f.frames) {
		fr, err := f.compile()
		if err != nil {
			return nil, err
		}
		f.frames = append(f.frames, fr)
	}
	f.depth++
	return f.frames[f.depth-1], nil
}

// interrupted counts a step of work that could go on for long, and ends it if the run was cancelled.
func (m *machine) interrupted() error {
	m.steps++
	return m.run.Interrupted(m.steps)
}

func (c *compiler) invoke(e *plan.Invoke) node {
	if c.frame == nil {
		c.once, _ = written(e.Func).(*plan.Lambda)
	}
	nodes := c.values(append([]plan.Expr{e.Func}, e.Args...))
	values, caller := make([]*vector.Vector, len(nodes)), builtin.Caller{Prepare: c.reset}
	return func(rows []int32) (*vector.Vector, error) {
		if err := evalAll(nodes, rows, values); err != nil {
			return nil, err
		}
		if err := requireObject(e.Func, values[0], rows, e.At); err != nil {
			return nil, err
		}
		v, err := caller.Call(values[0], rows, values[1:]...)
		return v, blame(e.At, err)
	}
}
