package builtin

import (
	"github.com/usql/usql/lang/types"
	"github.com/usql/usql/runtime/vector"
)

// Func is a row's value of a Func type. Many rows point to the same one, and
// it reads captured variables from the row that it is called on, so a row's
// arguments must be at that row's own index.
type Func interface {
	// Call returns a vector that is valid until the next Call. Its error is
	// already on its row, and is to be returned as it is.
	Call(args []*vector.Vector, rows []int32) (*vector.Vector, error)
	// Shared reports whether something else may call it while a result is in use.
	Shared() bool

	// Apart reports whether it has no effect, so that the two below may be used.
	Apart() bool
	// ReadsRow reports whether CallApart needs owners.
	ReadsRow() bool
	// CallApart is Call for all rows of arguments that are not at their rows'
	// indexes: owners has the row of each. It returns nil if any call fails.
	CallApart(args []*vector.Vector, owners []int32) *vector.Vector
}

// Caller calls the values of a Func argument. The zero Caller is ready to use.
// A kernel that needs several calls for each row makes them in step: the first
// for all rows, the second for those that need it, and so on.
type Caller struct {
	// Prepare, if set, readies a vector for results, in place of Reset.
	Prepare func(v *vector.Vector)

	out  *vector.Vector
	args []*vector.Vector
}

// Call calls each row's function. Arguments have the Len of funcs. The result
// is valid until the next Call, and the error is to be returned as it is.
func (c *Caller) Call(funcs *vector.Vector, rows []int32, args ...*vector.Vector) (*vector.Vector, error) {
	if _, bad := beforeNull(funcs, rows); bad >= 0 {
		return nil, fail(bad, nullArgument(funcs.Type.String()))
	}
	c.args = append(c.args[:0], args...)
	if len(rows) > 0 && (funcs.Constant || sameObject(funcs, rows) == len(rows)) {
		if f := funcs.Objects[rows[0]].(Func); !f.Shared() {
			return f.Call(c.args, rows)
		}
	}
	c.out = renew(c.out, funcs.Type.Args[len(funcs.Type.Args)-1], funcs.Len())
	if c.Prepare != nil {
		c.Prepare(c.out)
	}
	for len(rows) > 0 {
		n := sameObject(funcs, rows)
		result, err := funcs.Objects[rows[0]].(Func).Call(c.args, rows[:n])
		if err != nil {
			return nil, err
		}
		if err := StoreRows(c.out, result, rows[:n]); err != nil {
			return nil, err
		}
		rows = rows[n:]
	}
	return c.out, nil
}

// sameObject returns how many of the first rows hold the same pointer.
func sameObject(v *vector.Vector, rows []int32) int {
	first := v.Objects[rows[0]]
	for i, row := range rows {
		if v.Objects[row] != first {
			return i
		}
	}
	return len(rows)
}

// renew returns v, or a new vector if it is nil, Reset to n rows.
func renew(v *vector.Vector, t *types.Type, n int) *vector.Vector {
	if v == nil {
		v = vector.New(t)
	}
	v.Reset(n)
	return v
}
