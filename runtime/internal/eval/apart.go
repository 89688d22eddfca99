package eval

import (
	"slices"

	"github.com/usql/usql/lang/plan"
	"github.com/usql/usql/lang/types"
	"github.com/usql/usql/runtime/internal/builtin"
	"github.com/usql/usql/runtime/vector"
)

// A lambda that has no effect can be called apart from the batch, on the
// elements of many rows' lists at once. It is then compiled a second time, for
// a machine whose rows are those elements.

// apart is that second form of a function.
type apart struct {
	*closure
	used []int // the columns that it reads
}

// canRunApart reports whether a function has no effect, and takes and gives nothing that belongs to a row.
func (f *function) canRunApart() bool {
	params, result := f.Of.Signature()
	for _, local := range f.copied {
		params = append(slices.Clip(params), local.Type)
	}
	if len(f.shared) > 0 || f.outer.changesArrays() || result == types.Void || builtin.HoldsTransient(result) || slices.ContainsFunc(params, isTied) {
		return false
	}
	return !plan.Contains(f.Lambda, func(e plan.Expr) bool {
		call, ok := e.(*plan.Call)
		return ok && call.Member.Impure || written(e) != e
	})
}

// isTied reports whether values of a type may run a lambda, which would read the row that they were made on.
func isTied(t *types.Type) bool {
	layout, _ := vector.LayoutOf(t)
	return layout == vector.Boxed && !slices.Contains([]string{"IGrouping", "Match", "Group", "Capture"}, types.SimpleName(t.Name)) ||
		slices.ContainsFunc(t.Args, isTied)
}

// Apart implements builtin.Func.
func (f *function) Apart() bool {
	if !f.judged {
		if f.judged = true; f.canRunApart() {
			f.apart = f.newApart()
		}
	}
	return f.apart != nil && !f.outer.failedApart[f.Lambda]
}

func (f *function) newApart() *apart {
	outer := *f.outer
	outer.machine = outer.evaluator.adopt(&machine{checked: outer.checked, failedApart: outer.failedApart, columns: make([]*vector.Vector, outer.input.Len())})
	a := &apart{closure: &closure{function: &function{Lambda: f.Lambda, outer: &outer, copied: f.copied, shared: f.shared}}}
	for _, local := range f.copied {
		a.captured = append(a.captured, vector.New(local.Type))
	}
	for _, column := range plan.ColumnsOf(f.Lambda) {
		i := outer.input.Of(column)
		a.used, outer.columns[i] = append(a.used, i), vector.New(column.Type)
	}
	return a
}

// ReadsRow implements builtin.Func.
func (f *function) ReadsRow() bool { return len(f.copied)+len(f.apart.used) > 0 }

// CallApart implements builtin.Func.
func (cl *closure) CallApart(args []*vector.Vector, owners []int32) *vector.Vector {
	a, m, rows := cl.apart, cl.apart.outer.machine, vector.All(args[0].Len())
	m.size = len(rows)
	m.newPass()
	gather := func(dst, src *vector.Vector) {
		dst.Reset(len(rows))
		builtin.Share(dst, rows, src, owners[:len(rows)])
	}
	for i, v := range cl.captured {
		gather(a.captured[i], v)
	}
	for _, i := range a.used {
		gather(m.columns[i], cl.outer.columns[i])
	}
	result, err := a.Call(args, rows)
	if err != nil {
		m.failedApart[cl.Lambda] = true // so that nested lambdas fail twice, not twice at each depth
		return nil
	}
	return result
}
