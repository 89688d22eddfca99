package eval

import (
	"cmp"
	"errors"
	"slices"

	"github.com/usql/usql/lang/plan"
	"github.com/usql/usql/lang/types"
	"github.com/usql/usql/runtime/internal/builtin"
	"github.com/usql/usql/runtime/vector"
)

func (c *compiler) raise(s *plan.Throw) step {
	return storing(s.Exception, c.value(s.Exception), func(v *vector.Vector, rows []int32) error {
		if err := requireObject(s.Exception, v, rows[:1], s.At); err != nil {
			return err
		}
		thrown := *v.Objects[rows[0]].(*builtin.Exception)
		thrown.Row, thrown.Fix = rows[0], cmp.Or(s.Fix, thrown.Fix)
		return &failure{s.At, &thrown}
	})
}

// attempt is a try statement. A failure stops all the rows that run with it,
// so the body runs on many rows at once only if it can be started again.
type attempt struct {
	*machine
	frame      *frame
	body       step
	repeatable bool
	handlers   []*handler
	pending    []int32
}

type handler struct {
	catches    *types.Type
	variable   *variable // may be nil
	body       step
	exceptions *vector.Vector
	rows       []int32
}

func (c *compiler) try(s *plan.Try) step {
	run := c.block(s.Body)
	if len(s.Catches) > 0 {
		a := &attempt{machine: c.machine, frame: c.frame, body: run, repeatable: c.repeatable(s.Body)}
		for _, catch := range s.Catches {
			h := &handler{catches: catch.Type, exceptions: vector.New(catch.Type)}
			if catch.Local != nil {
				h.variable = c.declare(catch.Local, true)
			}
			h.body, a.handlers = c.block(catch.Body), append(a.handlers, h)
		}
		run = a.run
	}
	if len(s.Finally) == 0 {
		return run
	}
	return c.finally(run, c.block(s.Finally))
}

// repeatable reports whether running part of a block and then all of it is the same as running it once.
func (c *compiler) repeatable(block []plan.Stmt) bool {
	var reads, writes []*plan.Local
	hidden := plan.Contains(&plan.Lambda{Body: block}, func(e plan.Expr) bool {
		writes = append(writes, assigned(e)...)
		switch e := e.(type) {
		case *plan.LocalRef:
			reads = append(reads, e.Local)
			return holdsCode(e.Type())
		case *plan.Call:
			return e.Member.Impure
		}
		return false
	})
	return !hidden && !slices.ContainsFunc(writes, func(local *plan.Local) bool {
		v := c.variables[local]
		return v != nil && v.changes && slices.Contains(reads, local)
	})
}

func (a *attempt) run(rows []int32) error {
	for _, h := range a.handlers {
		h.rows = h.rows[:0]
		h.exceptions.Reset(a.size)
	}
	a.pending = append(a.pending[:0], rows...)
	for pending, most := a.pending, len(rows); len(pending) > 0; {
		if !a.repeatable {
			most = 1
		}
		some := pending[:min(most, len(pending))]
		err := a.body(some)
		if err == nil {
			pending, most = pending[len(some):], 2*len(some)
			continue
		}
		i, err := a.catch(err, some)
		if err != nil {
			return err
		}
		set(a.frame.jumps, 0, some)
		copy(pending[1:], pending[:i])
		pending, most = pending[1:], max(1, len(some)/2)
	}
	return a.handle()
}

// catch hands a failure to its handler, and returns the index of its row in rows.
func (a *attempt) catch(err error, rows []int32) (int, error) {
	f, ok := errors.AsType[*failure](err)
	if !ok || f.cause.Type == builtin.BatchLimit {
		return 0, err
	}
	i, found := slices.BinarySearch(rows, f.cause.Row)
	for _, h := range a.handlers {
		if found && f.cause.IsA(h.catches) {
			h.rows, h.exceptions.Objects[rows[i]] = append(h.rows, rows[i]), f.cause
			return i, nil
		}
	}
	return 0, err
}

func (a *attempt) handle() error {
	for _, h := range a.handlers {
		if len(h.rows) == 0 {
			continue
		}
		slices.Sort(h.rows)
		if h.variable != nil {
			if err := h.variable.bind(h.exceptions, h.rows); err != nil {
				return err
			}
		}
		if err := h.body(h.rows); err != nil {
			return err
		}
	}
	return nil
}

func (c *compiler) finally(body, cleanup step) step {
	var buffer []jump
	return func(rows []int32) error {
		err := body(rows)
		if err != nil && len(rows) > 1 { // the rows are either abandoned or started again
			return err
		}
		jumps, saved := c.frame.jumps, room(&buffer, len(rows))
		for i, row := range rows {
			saved[i], jumps[row] = jumps[row], 0
		}
		if err := cleanup(rows); err != nil {
			return err
		}
		for i, row := range rows {
			jumps[row] = saved[i]
		}
		return err
	}
}
