package eval

import (
	"slices"
	"strings"

	"github.com/usql/usql/lang/diag"
	"github.com/usql/usql/lang/plan"
	"github.com/usql/usql/lang/types"
	"github.com/usql/usql/runtime/internal/builtin"
	"github.com/usql/usql/runtime/vector"
)

func hasReceiver(e *plan.Call) bool { return len(e.Args) > len(e.Member.Params) }

// isOut reports whether argument i is an out argument.
func isOut(e *plan.Call, i int) bool {
	i -= len(e.Args) - len(e.Member.Params)
	return i >= 0 && e.Member.Params[i].Out
}

// changedArrays lists the arrays whose elements a call may set.
func changedArrays(e *plan.Call) (arrays []plan.Expr) {
	if !e.Member.Impure || e.Member.Name == "ForEach" {
		return nil
	}
	for i, arg := range e.Args {
		if kind := arg.Type().Kind; kind != types.KindArray && kind != types.KindBytes {
			continue
		}
		if i -= builtin.Bit(hasReceiver(e)); i < 0 && e.Member.Setter || i >= 0 && isTarget(e.Member.Params[i].Name) {
			arrays = append(arrays, arg)
		}
	}
	return arrays
}

// isTarget reports whether .NET gives this name to the arrays that members fill.
func isTarget(parameter string) bool {
	return slices.Contains([]string{"array", "buffer", "keys", "items", "outArray"}, parameter) || strings.HasPrefix(parameter, "destination")
}

// libraryCall is a use of a library member.
type libraryCall struct {
	*machine
	e       *plan.Call
	kernel  builtin.Kernel
	nodes   []node
	outs    []*variable // by argument; nil unless it is an out argument
	args    []*vector.Vector
	out     *result
	present []int32
}

func (c *compiler) call(e *plan.Call) node {
	entry := builtin.Library().Entry(e.Member)
	if entry == nil && c.run.Functions != nil {
		entry = c.run.Functions(e.Member)
	}
	if entry == nil {
		c.unexpected(e)
		return nil
	}
	n := len(e.Args)
	site := &builtin.Site{Run: c.run, Args: make([]*types.Type, n), Result: e.Type(), ChangesArrays: c.changesArrays(), Boxed: &c.boxed}
	l := &libraryCall{machine: c.machine, e: e, out: c.result(e),
		nodes: make([]node, n), outs: make([]*variable, n), args: make([]*vector.Vector, n)}
	for i, arg := range e.Args {
		if site.Args[i] = arg.Type(); isOut(e, i) {
			l.outs[i], l.nodes[i] = c.variable(arg.(*plan.LocalRef).Local), c.blank(arg.Type())
			l.outs[i].started = true
			if e.Member.Params[i-builtin.Bit(hasReceiver(e))].Ref {
				l.nodes[i] = copied(c.value(arg))
			}
		} else {
			l.nodes[i] = c.value(withoutList(arg, e))
		}
	}
	for _, array := range changedArrays(e) {
		c.requireShared(array)
	}
	l.kernel = entry.Kernel(site)
	return l.eval
}

// withoutList turns an argument that ends with ToList() into one with ToArray(),
// which boxes nothing, if the library only enumerates it before it returns.
func withoutList(arg plan.Expr, of *plan.Call) plan.Expr {
	convert, ok := arg.(*plan.Convert)
	if !ok || !isLazy(convert.Type()) || of.Member.Impure || slices.ContainsFunc(of.Args, isFunc) || builtin.HoldsTransient(of.Type()) {
		return arg
	}
	list, ok := convert.Operand.(*plan.Call)
	if !ok || list.Member.Name != "ToList" || list.Member.Unit != "" || list.Lifted {
		return arg
	}
	array, sequence := *list, *convert
	array.Of, sequence.Operand = types.Array(list.Type().Args[0]), &array
	return &sequence
}

func isFunc(e plan.Expr) bool { return e.Type().Kind == types.KindFunc }

// requireShared refuses to change an array that is a copy, or that other rows read.
func (c *compiler) requireShared(array plan.Expr) {
	switch e := array.(type) {
	case *plan.ColumnRef:
	case *plan.Const:
		if e.Value == nil {
			return
		}
	case *plan.LocalRef:
		c.requireShared(c.variable(e.Local).temporaryFor)
		return
	case *plan.Call:
		if e.Member.Kind != types.Indexer || e.Args[0].Type().Kind == types.KindArray {
			return
		}
	default:
		return
	}
	c.refuse(diag.Errorf(array.Span(), "the elements of %s cannot be changed in place", name(array)).
		WithFix("copy it to a local variable, and change that"))
}

// blank gives the vector for an out argument to fill.
func (c *compiler) blank(t *types.Type) node {
	v := vector.New(t)
	return func([]int32) (*vector.Vector, error) {
		v.Reset(c.size)
		return v, nil
	}
}

// copied gives the vector for a ref argument, which the kernel reads and then fills.
func copied(value node) node {
	return func(rows []int32) (*vector.Vector, error) {
		v, err := value(rows)
		if err != nil {
			return nil, err
		}
		return builtin.Snapshot(v, rows), nil
	}
}

func (l *libraryCall) eval(rows []int32) (*vector.Vector, error) {
	if err := evalAll(l.nodes, rows, l.args); err != nil {
		return nil, err
	}
	out := l.out.Vector
	if out.Type != types.Void || out.Len() != l.size {
		out.Reset(l.size)
	}
	if l.e.Lifted {
		for _, arg := range l.args {
			addNulls(out, arg, rows)
		}
		if rows = present(out, rows, &l.present); len(rows) == 0 {
			return out, nil
		}
	} else if hasReceiver(l.e) {
		if err := requireObject(l.e.Args[0], l.args[0], rows, l.e.At); err != nil {
			return nil, err
		}
	}
	if err := l.kernel(out, l.args, rows); err != nil {
		return nil, blame(l.e.At, err)
	}
	for i, v := range l.outs {
		if v != nil {
			if err := v.store(l.args[i], rows); err != nil {
				return nil, blame(l.e.At, err)
			}
		}
	}
	return out, l.out.account(rows[0])
}
