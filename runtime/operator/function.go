package operator

import (
	"context"

	"github.com/usql/usql/lang/types"
	"github.com/usql/usql/runtime/vector"
)

// Function is a static method that any expression can call. Several may share
// a name, as overloads.
type Function struct {
	// Name is a class and a method, after any namespace, such as Geo.Distance.
	Name   string
	Params []types.Param
	Result *types.Type
	// Impure says that equal arguments may give different results. Such a call is
	// never computed ahead, moved or repeated.
	Impure bool
	// Call sets the given rows of out from the same rows of args. Many threads
	// call it at once. Any error blames the script, and a *RowError also the row.
	Call func(ctx context.Context, out *vector.Vector, args []*vector.Vector, rows []int32) error
}

// RowError is the failure of a function, a processor or an applier on one row of its batch.
type RowError struct {
	Row int32
	Err error
}

func (e *RowError) Error() string { return e.Err.Error() }

// Unwrap returns Err.
func (e *RowError) Unwrap() error { return e.Err }
