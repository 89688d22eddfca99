package eval

import (
	"github.com/usql/usql/lang/plan"
	"github.com/usql/usql/lang/types"
	"github.com/usql/usql/runtime/internal/builtin"
	"github.com/usql/usql/runtime/vector"
)

// variable holds a local's value for every row.
type variable struct {
	*machine
	// changes is set if it may get another value while the first is in use.
	changes bool
	// copies is set if it cannot simply stand for the vector that it is bound to.
	copies bool
	// started is set once the code that gives it its first value is compiled.
	started bool
	// outlived is set if a lambda may last until its declaration runs again.
	outlived bool
	// temporaryFor is the expression that it stands for, if a Let declares it.
	temporaryFor plan.Expr

	value   *vector.Vector
	own     *vector.Vector
	ownPass int   // the pass that own was reset for
	tidyAt  int64 // the size at which own drops the values that it no longer holds
}

// declare makes a local's variable. bound says that it gets its first value by bind, not by an Assign.
func (c *compiler) declare(local *plan.Local, bound bool) *variable {
	v := &variable{machine: c.machine, started: bound, own: vector.New(local.Type)}
	v.changes = c.assignments[local]+builtin.Bit(bound) > 1 || local.Type == types.Bytes && c.changesBytes
	v.copies = v.changes || c.changesInPlace(local.Type) || holdsCode(local.Type)
	c.variables[local] = v
	return v
}

// holdsCode reports whether a type's values may run a lambda. Those in a
// variable can be used twice at once, which only kept ones allow.
func holdsCode(t *types.Type) bool { return t != types.Object && isTied(t) }

func (c *compiler) variable(local *plan.Local) *variable {
	if v := c.variables[local]; v != nil {
		return v
	}
	return c.declare(local, false)
}

// bind gives a variable its first value, from a vector that lasts as long as its scope.
func (v *variable) bind(value *vector.Vector, rows []int32) error {
	if v.copies {
		return v.store(value, rows)
	}
	v.value = value
	return nil
}

func (v *variable) store(value *vector.Vector, rows []int32) error {
	if v.ownPass != v.pass {
		v.ownPass, v.tidyAt = v.pass, 4*vector.MaxBytes
		v.reset(v.own)
		empty(v.own)
	}
	if layout := v.own.Layout(); layout != vector.Fixed && v.own.Memory() > v.tidyAt {
		if (layout == vector.Text || layout == vector.List) && value != v.own {
			set(v.own.Spans(), vector.Span{}, rows) // they are about to be replaced
		}
		v.own = v.snapshot(v.own, vector.All(v.size))
		v.tidyAt = max(v.tidyAt, 3*(v.own.Memory()+value.Weight(rows))/2)
	}
	if err := builtin.StoreRows(v.own, value, rows); err != nil {
		return err
	}
	v.value = v.own
	return nil
}

// snapshot is builtin.Snapshot, but keeps references to arrays that change.
func (m *machine) snapshot(v *vector.Vector, rows []int32) *vector.Vector {
	kept := vector.New(v.Type)
	m.reset(kept)
	builtin.Store(kept, rows, v, rows)
	return kept
}

// empty makes every row safe to copy.
func empty(v *vector.Vector) {
	switch v.Layout() {
	case vector.Text, vector.List:
		clear(v.Spans())
	case vector.Record:
		for _, field := range v.Children {
			empty(field)
		}
	}
}

func (c *compiler) read(local *plan.Local) node {
	v := c.variable(local)
	if !v.changes {
		return func([]int32) (*vector.Vector, error) { return v.value, nil }
	}
	out := vector.New(local.Type) // x + x++ must not see the new value
	return func(rows []int32) (*vector.Vector, error) {
		c.reset(out)
		builtin.Share(out, rows, v.value, rows)
		return out, nil
	}
}

func (c *compiler) let(e *plan.Let) node {
	value, v := c.value(e.Value), c.declare(e.Local, true)
	if v.temporaryFor = e.Value; e.Local.Type == types.Bytes && c.assignments[e.Local] == 0 {
		v.copies = false // b[i] = x must reach b
	}
	return then(storing(e, value, v.bind), c.value(e.Body))
}

func (c *compiler) assign(e *plan.Assign) step {
	value, v := c.value(e.Value), c.variable(e.Local)
	v.started = true
	if _, constant := literal(e.Value); constant { // a lookup table would be copied for each row
		return storing(e, value, v.bind)
	}
	return storing(e, value, v.store)
}

func storing(e plan.Expr, value node, store func(*vector.Vector, []int32) error) step {
	return func(rows []int32) error {
		v, err := value(rows)
		if err != nil {
			return err
		}
		return blame(e.Span(), store(v, rows))
	}
}

func then(first step, second node) node {
	return func(rows []int32) (*vector.Vector, error) {
		if err := first(rows); err != nil {
			return nil, err
		}
		return second(rows)
	}
}

// effect evaluates an expression whose value is not wanted.
func (c *compiler) effect(e plan.Expr) step {
	if assign, ok := e.(*plan.Assign); ok {
		return c.assign(assign)
	}
	value := c.value(e)
	return func(rows []int32) error {
		_, err := value(rows)
		return err
	}
}

func (c *compiler) effects(exprs []plan.Expr) step {
	block := make([]plan.Stmt, len(exprs))
	for i, e := range exprs {
		block[i] = &plan.Do{Expr: e}
	}
	return c.block(block)
}
