// Package eval evaluates C# expressions on batches, and folds constants.
//
// An expression compiles to a tree of closures, each of which works on a
// selection of the batch's rows. Everything stays at its row's index: a
// variable is a vector, a branch splits the selection, and a loop runs until
// its selection is empty. So each row meets exactly the calls and failures
// that it would meet alone, and lambdas need no second evaluator.
package eval

import (
	"errors"
	"runtime"
	"slices"

	"github.com/usql/usql/lang/diag"
	"github.com/usql/usql/lang/plan"
	"github.com/usql/usql/lang/types"
	"github.com/usql/usql/runtime/internal/builtin"
	"github.com/usql/usql/runtime/vector"
)

// Expr is an expression compiled for one thread.
type Expr struct {
	machine *machine
	root    node
	out     *result // for a batch that root does not take whole
}

// Compile prepares an expression for batches that have the input's columns.
func (ev *Evaluator) Compile(e plan.Expr, input *plan.Places) (*Expr, error) {
	c := ev.newCompiler(e, input)
	root := c.value(e)
	return &Expr{machine: c.machine, root: root, out: c.result(e)}, c.err
}

// Eval returns a vector of b.Size rows that is set at b.Rows. It is valid until
// the next Eval or Load, and may be one of b's columns.
func (e *Expr) Eval(b *vector.Batch) (*vector.Vector, error) {
	var whole *vector.Vector
	out := e.out.Vector
	err := e.machine.runOn(b, func() { out.Reset(0) }, func(rows []int32) error {
		v, err := e.root(rows)
		if err != nil || len(rows) == len(b.Rows) {
			whole = v
			return err
		}
		out.Grow(b.Size - out.Len())
		if err := builtin.StoreRows(out, v, rows); err != nil || rows[len(rows)-1] != b.Rows[b.Len()-1] {
			return blame(e.out.at, err)
		}
		return e.out.account(rows[0])
	})
	if whole == nil || err != nil {
		out.Grow(b.Size - out.Len())
		return out, err
	}
	return whole, nil
}

// Predicate is a condition compiled for one thread.
type Predicate struct {
	machine *machine
	root    filter
	passed  []int32
}

// CompilePredicate is Compile for a bool, or a bool? whose null counts as false.
func (ev *Evaluator) CompilePredicate(e plan.Expr, input *plan.Places) (*Predicate, error) {
	c := ev.newCompiler(e, input)
	root := c.filter(e)
	return &Predicate{machine: c.machine, root: root}, c.err
}

// Select returns those of b.Rows that pass, valid until the next Select. It changes nothing in b.
func (p *Predicate) Select(b *vector.Batch) ([]int32, error) {
	all, n := room(&p.passed, len(b.Rows)), 0
	err := p.machine.runOn(b, func() { n = 0 }, func(rows []int32) error {
		passed, err := p.root(rows, all[n:])
		n += len(passed)
		return err
	})
	return all[:n], err
}

// Sift is Select for a condition that may throw, in which case it halves the batch.
// In order, it gives take the rows that pass, and each that throws.
func (p *Predicate) Sift(b vector.Batch, take func(rows []int32, threw bool)) {
	switch passed, err := p.Select(&b); {
	case err == nil:
		take(passed, false)
	case len(b.Rows) <= 1:
		take(b.Rows, true)
	default:
		for half := range slices.Chunk(b.Rows, (len(b.Rows)+1)/2) {
			b.Rows = half
			p.Sift(b, take)
		}
	}
}

// Constant computes an expression that uses no column, as a plan.Const holds it.
func Constant(e plan.Expr, run *builtin.Run) (any, error) {
	compiled, err := New(run).Compile(e, plan.PlacesIn(nil))
	if err != nil {
		return nil, err
	}
	v, err := compiled.Eval(&vector.Batch{Size: 1, Rows: vector.All(1)})
	if err != nil {
		return nil, err
	}
	if x, ok := builtin.Portable(v, 0); ok {
		return x, nil
	}
	return &deferred{e}, nil
}

// deferred is the constant value of a Func or a lazy sequence. Those belong to
// one thread, so each use compiles the expression that made it.
type deferred struct{ plan.Expr }

func (d *deferred) String() string { return plan.Spell(d.Expr) }

// machine is what the nodes of one compiled expression share.
type machine struct {
	evaluator *Evaluator
	run       *builtin.Run
	columns   []*vector.Vector
	size      int
	pass      int // counts the evaluations of the root; variables last for one
	most      int // the rows to take at a time, if a whole batch proved too many
	steps     int
	built     int64            // by its results in this pass
	literals  int64            // the part of built that all rows share
	large     []*vector.Vector // those that newPass frees
	boxed     int64            // builtin.Site.Boxed
	loaded    int64            // boxed at the last Load

	// heaps holds the elements of all arrays of each type that the expression
	// changes in place, so that copying such an array copies only a reference.
	heaps        map[*types.Type]*vector.Vector
	changesBytes bool

	checked     map[*plan.Lambda]bool // those whose body has been compiled
	failedApart map[*plan.Lambda]bool
}

// runOn calls part on a batch's rows: all at once, unless they then need too
// much memory, in which case it starts again with fewer at a time.
func (m *machine) runOn(b *vector.Batch, start func(), part func(rows []int32) error) error {
	m.columns, m.size = b.Columns, b.Size
	for {
		start()
		most := len(b.Rows)
		if m.most > 0 {
			most = min(most, m.most)
		}
		err := m.runParts(b.Rows, most, part)
		if err == nil {
			return nil
		}
		f, ok := errors.AsType[*failure](err)
		if !ok {
			return err
		}
		if f.cause.Type != builtin.BatchLimit || most == 1 {
			return f.diagnostic(b.Origin)
		}
		m.most = max(1, most/64)
		m.newPass()
		runtime.GC() // or the next attempt would need as much again
	}
}

func (m *machine) runParts(rows []int32, most int, part func(rows []int32) error) error {
	for len(rows) > 0 {
		m.newPass()
		for _, heap := range m.heaps {
			heap.Reset(0)
		}
		for _, heap := range m.heaps {
			m.shareHeaps(heap)
		}
		n := min(most, len(rows))
		if err := part(rows[:n]); err != nil {
			return err
		}
		rows = rows[n:]
	}
	return nil
}

// reset readies a vector that values will be copied into.
func (m *machine) reset(v *vector.Vector) {
	v.Reset(m.size)
	m.shareHeaps(v)
	v.ASCII = v.Type.Kind == types.KindString // until something else is copied in
}

func (m *machine) shareHeaps(v *vector.Vector) {
	if heap := m.heaps[v.Type]; heap != nil {
		v.ShareChild(heap)
		return
	}
	for _, child := range v.Children {
		m.shareHeaps(child)
	}
}

func (m *machine) changesArrays() bool { return len(m.heaps) > 0 || m.changesBytes }

// changesInPlace reports whether values of a type hold an array that the expression changes.
func (m *machine) changesInPlace(t *types.Type) bool {
	return m.heaps[t] != nil || t == types.Bytes && m.changesBytes || slices.ContainsFunc(t.Args, m.changesInPlace)
}

// failure is an exception at its place in the script.
type failure struct {
	at    diag.Span
	cause *builtin.Exception
}

func (f *failure) Error() string { return f.cause.Message }

func (f *failure) diagnostic(origin vector.Origin) *diag.Diagnostic {
	d := diag.Errorf(f.at, "%s: %s", f.cause.Type, f.cause.Message)
	if d.Fix = f.cause.Fix; origin != nil {
		d.Place = origin.Locate(f.cause.Row)
	}
	return d
}

// blame puts an exception, or a diagnostic that has no place, at a place in the script.
func blame(at diag.Span, err error) error {
	if err == nil {
		return nil
	}
	if e, ok := errors.AsType[*builtin.Exception](err); ok {
		return &failure{at, e}
	}
	if d, ok := errors.AsType[*diag.Diagnostic](err); ok && d.Span.Source == nil && d.Place.File == "" {
		return diag.Errorf(at, "%s", d.Message).WithFix("%s", d.Fix) // as when .NET has crashed
	}
	return err
}
