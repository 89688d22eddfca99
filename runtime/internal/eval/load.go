package eval

import (
	"slices"

	"github.com/usql/usql/lang/diag"
	"github.com/usql/usql/lang/plan"
	"github.com/usql/usql/runtime/internal/builtin"
	"github.com/usql/usql/runtime/vector"
)

// Each step of an expression has its own limits. These bound them all together.
const (
	largeResult   = 16 << 20
	maxExpression = 1 << 30
	maxEvaluator  = 2 << 30
)

// Evaluator compiles expressions that one thread runs on the same batches, and measures what they build.
type Evaluator struct {
	run      *builtin.Run
	machines []*machine
	built    int64 // by the latest pass of each
	builds   bool
}

// New returns an Evaluator with no expressions yet.
func New(run *builtin.Run) *Evaluator { return &Evaluator{run: run} }

func (ev *Evaluator) adopt(m *machine) *machine {
	m.evaluator, m.run, ev.machines = ev, ev.run, append(ev.machines, m)
	return m
}

// Builds reports whether any of its expressions makes values whose size depends on the data.
func (ev *Evaluator) Builds() bool { return ev.builds }

// Load returns the bytes of the text, arrays and collections that its expressions built
// for the last batch, but for those that fewer rows would not save. It ends the life of their values.
func (ev *Evaluator) Load() int64 {
	load := ev.built
	for _, m := range ev.machines {
		for _, heap := range m.heaps {
			load += heap.Weight(vector.All(heap.Len()))
		}
		load, m.loaded = load-m.literals+m.boxed-m.loaded, m.boxed
		m.newPass()
	}
	return load
}

// Steps returns about the number of vectors that an expression needs.
func Steps(e plan.Expr) (steps int) {
	plan.Walk(e, func(e plan.Expr) bool {
		if constant, ok := e.(*plan.Const); ok {
			if d, ok := constant.Value.(*deferred); ok {
				steps += Steps(d.Expr)
			}
		}
		steps++
		return true
	})
	return steps
}

// result is the vector that one step fills.
type result struct {
	*vector.Vector
	machine  *machine
	at       diag.Span
	size     int64 // the most that it held in pass
	pass     int
	literals int64 // the text that it may hold once for all rows
}

func (c *compiler) result(e plan.Expr) *result {
	r := &result{Vector: vector.New(e.Type()), machine: c.machine, at: e.Span()}
	c.evaluator.builds = c.evaluator.builds || r.Layout() != vector.Fixed
	return r
}

// account notes the size of a result that was just filled, and fails a row if all results are too much together.
func (r *result) account(row int32) error {
	if r.Layout() == vector.Fixed {
		return nil
	}
	m, size := r.machine, r.Contents()
	if r.pass != m.pass {
		r.pass, r.size = m.pass, 0
	}
	if size <= r.size {
		return nil
	}
	m.literals += min(size, r.literals) - min(r.size, r.literals)
	m.built, m.evaluator.built, r.size = m.built+size-r.size, m.evaluator.built+size-r.size, size
	if size >= largeResult && !slices.Contains(m.large, r.Vector) {
		m.large = append(m.large, r.Vector)
	}
	const fix = "build shorter strings and arrays, or fewer of them"
	switch {
	case m.built > maxExpression:
		return throw(r.at, row, builtin.BatchLimit, fix, "the steps of the expression hold more than 1 GiB at once")
	case m.evaluator.built > maxEvaluator:
		return throw(r.at, row, builtin.BatchLimit, fix, "this expression and those before it hold more than 2 GiB at once")
	}
	return nil
}

// newPass ends the life of variables and results, and frees the large ones.
func (m *machine) newPass() {
	for _, v := range m.large {
		*v = *vector.New(v.Type)
	}
	m.evaluator.built -= m.built
	m.pass, m.built, m.literals, m.large = m.pass+1, 0, 0, m.large[:0]
}
