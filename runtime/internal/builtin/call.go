package builtin

import (
	"context"
	"errors"
	"fmt"

	"github.com/usql/usql/runtime/vector"
)

// call is one call in a script, with the batch that it is working on. Every
// adapter is a few lines over it, and so is a kernel that fits no adapter:
//
//	kernel(func(c *call) error {
//		s := read[string](c, 0)      // arguments, indexed by row
//		ok := results[bool](c)       // the result
//		n := outputs[int32](c, 1)    // an out argument
//		for _, row := range c.rows { // only now: a null argument shortens c.rows
//			if ... {
//				return fail(row, throw("FormatException", "the fix", "%s is bad", diag.Quote(s[row])))
//			}
//			n[row], ok[row] = ...
//		}
//		return nil
//	})
//
// See read for the Go types. The fastest kernels use c.args and c.out directly.
// The evaluator deals with lifted calls and null receivers.
type call struct {
	*Site
	out  *vector.Vector
	args []*vector.Vector
	rows []int32

	err     error    // the failure of the row that follows rows
	writers []writer // what results and outputs have yet to store
	columns []any    // a *column[T] for each argument, then for the result
	states  []any
}

type writer interface{ flush(c *call) error }

// kernel makes a Prepare from a function that does one batch.
func kernel(batch func(c *call) error) Prepare {
	return func(site *Site) Kernel {
		c := &call{Site: site}
		return func(out *vector.Vector, args []*vector.Vector, rows []int32) error {
			c.out, c.args, c.rows, c.err, c.writers = out, args, rows, nil, c.writers[:0]
			if err := batch(c); err != nil {
				return err
			}
			for _, w := range c.writers {
				if c.err == nil {
					c.err = w.flush(c)
				}
			}
			return c.err
		}
	}
}

// state returns the call's one T, which starts as zero and lasts between batches.
func state[T any](c *call) *T {
	for _, known := range c.states {
		if s, ok := known.(*T); ok {
			return s
		}
	}
	s := new(T)
	c.states = append(c.states, s)
	return s
}

// readOnce is read for an argument that is wanted only where changes(c, from) says.
func readOnce[T any](c *call, i, from int) []T {
	rows := c.rows
	if len(rows) == 0 || !constantFrom(c, from) {
		return read[T](c, i)
	}
	c.rows = rows[:1]
	values := read[T](c, i)
	if len(c.rows) > 0 {
		c.rows = rows
	}
	return values
}

// stop fails the batch at a row, but leaves the rows before it to run, since
// one of them may fail first.
func (c *call) stop(row int32, err error) {
	for i, kept := range c.rows {
		if kept == row {
			c.rows, c.err = c.rows[:i], fail(row, err)
			return
		}
	}
}

// require stops at the first row where argument i is null.
func (c *call) require(i int) {
	if nulls := c.args[i].Nulls; nulls != nil {
		for _, row := range c.rows {
			if nulls[row] {
				c.stop(row, nullArgument(c.Args[i].String()))
				return
			}
		}
	}
}

// throw returns an exception of a .NET type. Its message should name the offending value.
func throw(kind, fix, format string, args ...any) error {
	return &Exception{Type: kind, Message: fmt.Sprintf(format, args...), Fix: fix}
}

func nullArgument(what string) error {
	return throw("ArgumentNullException", "test for null first, or give a default with ??",
		"the %s argument is null", what)
}

// fail puts an error on a row. One that is not from throw becomes an
// ArgumentException, unless the run has ended: no script may catch that.
func fail(row int32, err error) error {
	if errors.Is(err, context.Canceled) || errors.Is(err, context.DeadlineExceeded) {
		return err
	}
	e := Exception{Type: "ArgumentException", Message: err.Error()}
	if thrown, ok := err.(*Exception); ok {
		e = *thrown
	}
	e.Row = row
	return &e
}

// prepared returns, for each row, what compile makes of the arguments at the
// given positions, such as a pattern and its options. Constant arguments are
// compiled once, and others once for each of the recent distinct values.
// compile gets copies, as from Vector.Get, with nil for null. A call can
// prepare one thing of each type P.
func prepared[P any](c *call, compile func(args []any) (P, error), positions ...int) []P {
	p := state[preparation[P]](c)
	p.rows = sized(p.rows, c.out.Len())
	constant := true
	for _, i := range positions {
		constant = constant && c.args[i].Constant
	}
	for _, row := range c.rows {
		changed, err := p.find(c, row, compile, positions)
		if err != nil {
			c.stop(row, err)
			break
		}
		if !constant {
			p.rows[row], p.filled = p.last, 0
			continue
		}
		if changed || p.filled != len(p.rows) {
			p.filled = len(p.rows)
			fill(p.rows, p.last)
		}
		break
	}
	return p.rows
}

type preparation[P any] struct {
	rows         []P
	filled       int // how many rows are known to hold last
	key, lastKey []byte
	last         P
	known        map[string]P
}

// find sets p.last to what a row's arguments compile to.
func (p *preparation[P]) find(c *call, row int32, compile func([]any) (P, error), positions []int) (changed bool, err error) {
	const remembered = 256
	p.key = p.key[:0]
	for _, i := range positions {
		p.key = appendIdentity(p.key, c.args[i], row)
	}
	if p.known != nil && string(p.key) == string(p.lastKey) {
		return false, nil
	}
	made, ok := p.known[string(p.key)]
	if !ok {
		args := make([]any, len(positions))
		for n, i := range positions {
			args[n] = c.args[i].Get(row)
		}
		if made, err = compile(args); err != nil {
			return false, err
		}
		if p.known == nil || len(p.known) == remembered {
			p.known = map[string]P{}
		}
		p.known[string(p.key)] = made
	}
	p.last, p.key, p.lastKey = made, p.lastKey, p.key
	return true, nil
}

// sized returns a slice of n items with undefined values, reusing s if it can.
func sized[T any](s []T, n int) []T {
	if cap(s) < n {
		return make([]T, n, max(n, 2*cap(s)))
	}
	return s[:n]
}

func fill[T any](s []T, x T) {
	for i := range s {
		s[i] = x
	}
}
