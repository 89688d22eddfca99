package eval

import (
	"slices"

	"github.com/usql/usql/lang/plan"
	"github.com/usql/usql/runtime/internal/builtin"
	"github.com/usql/usql/runtime/vector"
)

// step runs a statement on some rows, of which there is at least one. It
// marks in its frame's jumps those that leave by break, continue or return.
type step func(rows []int32) error

// jump is where a row is going: returned, or a label's number to break, or one more to continue.
type jump int32

const returned jump = 1

func (f *frame) label(l *plan.Label) jump {
	if f.labels[l] == 0 {
		f.labels[l] = jump(2 * (len(f.labels) + 1))
	}
	return f.labels[l]
}

// land lets the rows that made a jump run on.
func (f *frame) land(j jump, rows []int32) {
	for _, row := range rows {
		if f.jumps[row] == j {
			f.jumps[row] = 0
		}
	}
}

func (c *compiler) block(statements []plan.Stmt) step {
	steps, f := make([]step, len(statements)), c.frame
	for i, s := range statements {
		steps[i] = c.statement(s)
	}
	if len(steps) == 1 {
		return steps[0]
	}
	var buffer []int32
	return func(rows []int32) error {
		for i, run := range steps {
			if err := run(rows); err != nil {
				return err
			}
			if _, plain := statements[i].(*plan.Do); !plain && i < len(steps)-1 {
				if rows = where(f.jumps, 0, rows, room(&buffer, len(rows))); len(rows) == 0 {
					break
				}
			}
		}
		return nil
	}
}

func (c *compiler) statement(s plan.Stmt) step {
	switch s := s.(type) {
	case *plan.Do:
		return c.effect(s.Expr)
	case *plan.If:
		return c.branch(s)
	case *plan.Loop:
		return c.loop(s)
	case *plan.ForEach:
		return c.forEach(s)
	case *plan.Break:
		return c.jump(c.frame.label(s.Label))
	case *plan.Continue:
		return c.jump(c.frame.label(s.Label) + 1)
	case *plan.Return:
		return c.leave(s)
	case *plan.Throw:
		return c.raise(s)
	default:
		return c.try(s.(*plan.Try))
	}
}

func (c *compiler) jump(j jump) step {
	return func(rows []int32) error {
		set(c.frame.jumps, j, rows)
		return nil
	}
}

func (c *compiler) leave(s *plan.Return) step {
	if s.Value == nil {
		return c.jump(returned)
	}
	f := c.frame
	return storing(s.Value, c.value(s.Value), func(v *vector.Vector, rows []int32) error {
		set(f.jumps, returned, rows)
		return builtin.StoreRows(f.result, v, rows)
	})
}

func (c *compiler) branch(s *plan.If) step {
	condition, yes, no := c.filter(s.Condition), c.block(s.Then), c.block(s.Else)
	var passedBuffer, failedBuffer []int32
	return func(rows []int32) error {
		passed, err := condition(rows, room(&passedBuffer, len(rows)))
		if err == nil && len(passed) > 0 {
			err = yes(passed)
		}
		if err != nil || len(s.Else) == 0 || len(passed) == len(rows) {
			return err
		}
		return no(without(rows, passed, room(&failedBuffer, len(rows))))
	}
}

func (c *compiler) loop(s *plan.Loop) step {
	f, label := c.frame, c.frame.label(s.Label)
	c.markOutlived(s.Body)
	parts := []step{c.block(s.Body), c.block(s.Step)}
	var buffer []int32
	return func(rows []int32) error {
		for active, i := rows, 0; len(active) > 0; i ^= 1 {
			if err := c.interrupted(); err != nil {
				return err
			}
			if err := parts[i](active); err != nil {
				return err
			}
			if i == 0 {
				f.land(label+1, active)
			}
			active = where(f.jumps, 0, active, room(&buffer, len(rows)))
		}
		f.land(label, rows)
		return nil
	}
}

func (c *compiler) forEach(s *plan.ForEach) step {
	f, label := c.frame, c.frame.label(s.Label)
	over, item := c.value(s.Over), c.declare(s.Item, true)
	c.markOutlived(s.Body)
	body := c.block(s.Body)
	var walker builtin.Walker
	var done []bool
	visit := func(rows []int32, element *vector.Vector) error {
		if err := item.bind(element, rows); err != nil {
			return err
		}
		err := body(rows)
		f.land(label+1, rows)
		for _, row := range rows {
			done[row] = f.jumps[row] != 0
		}
		return err
	}
	return func(rows []int32) error {
		v, err := over(rows)
		if err != nil {
			return err
		}
		if err := requireObject(s.Over, v, rows, s.Over.Span()); err != nil {
			return err
		}
		done = slices.Grow(done[:0], c.size)[:c.size]
		set(done, false, rows)
		err = walker.Each(c.run, v, s.Item.Type, rows, done, visit)
		f.land(label, rows)
		return blame(s.Over.Span(), err)
	}
}
