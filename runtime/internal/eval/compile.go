package eval

import (
	"fmt"
	"strings"

	"github.com/usql/usql/lang/diag"
	"github.com/usql/usql/lang/plan"
	"github.com/usql/usql/lang/types"
	"github.com/usql/usql/lang/value/wtf8"
	"github.com/usql/usql/runtime/internal/builtin"
	"github.com/usql/usql/runtime/vector"
)

// node computes an expression at some rows, of which there is at least one.
// Its result has the batch's size, and is valid until it runs again.
type node func(rows []int32) (*vector.Vector, error)

// compiler turns expressions into nodes. After an error, its nodes must not run.
type compiler struct {
	*machine
	input       *plan.Places
	assignments map[*plan.Local]int // Assigns and uses as an out argument
	variables   map[*plan.Local]*variable
	frame       *frame       // of the lambda being compiled
	once        *plan.Lambda // a lambda that each row calls just once
	err         error
}

func (ev *Evaluator) newCompiler(e plan.Expr, input *plan.Places) *compiler {
	c := &compiler{
		machine:     ev.adopt(&machine{heaps: map[*types.Type]*vector.Vector{}, checked: map[*plan.Lambda]bool{}, failedApart: map[*plan.Lambda]bool{}}),
		input:       input,
		assignments: map[*plan.Local]int{},
		variables:   map[*plan.Local]*variable{},
	}
	c.survey(e, map[*deferred]bool{})
	if c.changesArrays() {
		c.checkCopies(e)
	}
	return c
}

// survey finds the variables and the arrays that an expression changes.
func (c *compiler) survey(e plan.Expr, seen map[*deferred]bool) {
	plan.Walk(e, func(e plan.Expr) bool {
		for _, local := range assigned(e) {
			c.assignments[local]++
		}
		switch e := e.(type) {
		case *plan.Const:
			if d, ok := e.Value.(*deferred); ok && !seen[d] {
				seen[d] = true
				c.survey(d.Expr, seen)
			}
		case *plan.Call:
			for _, array := range changedArrays(e) {
				if t := array.Type(); t.Kind == types.KindBytes {
					c.changesBytes = true
				} else {
					c.heaps[t] = vector.New(t.Element())
				}
			}
		}
		return true
	})
}

// assigned lists the variables that one expression, apart from its operands, sets.
func assigned(e plan.Expr) (locals []*plan.Local) {
	switch e := e.(type) {
	case *plan.Assign:
		return []*plan.Local{e.Local}
	case *plan.Call:
		for i, arg := range e.Args {
			if isOut(e, i) {
				locals = append(locals, arg.(*plan.LocalRef).Local)
			}
		}
	}
	return locals
}

func (c *compiler) refuse(d *diag.Diagnostic) {
	if c.err == nil {
		c.err = d
	}
}

// unexpected reports a plan that the binder should not have made.
func (c *compiler) unexpected(e plan.Expr) {
	if c.err == nil {
		c.err = fmt.Errorf("internal error: cannot evaluate %s, of type %s", plan.Spell(e), e.Type())
	}
}

func (c *compiler) values(exprs []plan.Expr) []node {
	nodes := make([]node, len(exprs))
	for i, e := range exprs {
		nodes[i] = c.value(e)
	}
	return nodes
}

func (c *compiler) value(e plan.Expr) node {
	switch e := e.(type) {
	case *plan.Const:
		return c.constant(e)
	case *plan.ColumnRef:
		return c.column(e)
	case *plan.Unary:
		return c.unary(e)
	case *plan.Binary:
		if isComparison(e.Op) {
			return c.truth(e)
		}
		return c.binary(e)
	case *plan.And, *plan.Or, *plan.IsNull, *plan.In, *plan.IsType:
		return c.truth(e)
	case *plan.Case:
		return c.choice(e)
	case *plan.Coalesce:
		return c.coalesce(e)
	case *plan.Convert:
		return c.convert(e)
	case *plan.Concat:
		return c.concat(e)
	case *plan.Call:
		return c.call(e)
	case *plan.NewList:
		return c.newList(e)
	case *plan.NewRecord:
		return c.newRecord(e)
	case *plan.Field:
		return c.field(e)
	case *plan.LocalRef:
		return c.read(e.Local)
	case *plan.Let:
		return c.let(e)
	case *plan.Assign:
		return then(c.assign(e), c.read(e.Local))
	case *plan.Sequence:
		last := len(e.Steps) - 1
		return then(c.effects(e.Steps[:last]), c.value(e.Steps[last]))
	case *plan.Lambda:
		return c.lambda(e)
	case *plan.Invoke:
		return c.invoke(e)
	}
	c.unexpected(e)
	return nil
}

// evalAll runs nodes in order, into results.
func evalAll(nodes []node, rows []int32, results []*vector.Vector) (err error) {
	for i, n := range nodes {
		if results[i], err = n(rows); err != nil {
			return err
		}
	}
	return nil
}

// evalBoth is evalAll for two.
func evalBoth(left, right node, rows []int32) (a, b *vector.Vector, err error) {
	if a, err = left(rows); err == nil {
		b, err = right(rows)
	}
	return a, b, err
}

func (c *compiler) constant(e *plan.Const) node {
	if d, ok := e.Value.(*deferred); ok {
		return c.value(d.Expr)
	}
	one, out := single(e.Type(), e.Value), vector.New(e.Type())
	return func([]int32) (*vector.Vector, error) {
		if out.Len() != c.size {
			out.Fill(c.size, one, 0)
		}
		return out, nil
	}
}

// single returns a vector with one row.
func single(t *types.Type, x any) *vector.Vector {
	v := vector.New(t)
	v.SetConstant(1, builtin.Clone(x))
	if v.Layout() == vector.List && v.Children[0].Type.Kind == types.KindString {
		v.Children[0].ASCII = wtf8.IsASCII(v.Children[0].Bytes)
	}
	return v
}

// literal returns the value of a constant that is an ordinary value.
func literal(e plan.Expr) (x any, ok bool) {
	constant, ok := e.(*plan.Const)
	if !ok {
		return nil, false
	}
	_, lazy := constant.Value.(*deferred)
	return constant.Value, !lazy
}

func (c *compiler) column(e *plan.ColumnRef) node {
	if i := c.input.Of(e.Column); i >= 0 {
		return func([]int32) (*vector.Vector, error) { return c.columns[i], nil }
	}
	c.unexpected(e)
	return nil
}

// throw returns the failure of a row.
func throw(at diag.Span, row int32, kind, fix, format string, args ...any) error {
	return &failure{at, &builtin.Exception{Row: row, Type: kind, Message: fmt.Sprintf(format, args...), Fix: fix}}
}

// requireObject fails on the first row where v, the value of e, is null.
func requireObject(e plan.Expr, v *vector.Vector, rows []int32, at diag.Span) error {
	if row := firstNull(v, rows); row >= 0 {
		return throw(at, row, "NullReferenceException", "test it with != null first, or use ?. or ??", "%s is null", name(e))
	}
	return nil
}

// name returns an expression as the script has it, if that is short.
func name(e plan.Expr) string {
	const longest = 60
	if text := e.Span().Text(); text != "" && len(text) <= longest && !strings.Contains(text, "\n") {
		return text
	}
	return "the " + e.Type().String()
}
