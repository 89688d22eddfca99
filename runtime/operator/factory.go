package operator

import (
	"context"
	"io"
	"sync"

	"github.com/usql/usql/lang/types"
	"github.com/usql/usql/runtime/format"
)

// Factory is what a script calls after USING. T is Processor, Applier, Reducer or Combiner.
type Factory[T any] struct {
	// Name is the full name, such as Text.Splitter. A script may put new before it.
	Name string
	// Params are all optional. Unnamed arguments take them in order.
	Params []types.Param
	// UserCode says that it runs code that the script brings, so an engine may refuse it.
	UserCode bool
	// Check, if not nil, says what is wrong with a call while the script is
	// compiled. It may clear entries of call.Used, and set call.Prepared.
	Check func(ctx context.Context, call *Call) error
	// New returns an operator for one thread, when that thread first has rows for
	// it. Many threads call it at once, with the same Call.
	New func(ctx context.Context, call *Call) (T, error)
}

// Call is one use of an operator in a script.
type Call struct {
	// Options has the arguments, which format.Arg reads.
	format.Options
	// Input are the columns of the rows that the operator takes, and Right those
	// of a combiner's right side.
	Input, Right []format.Column
	// Used says, for each of Input, whether the operator looks at it. If a
	// processor's or an applier's Check clears one, batches have nil for it.
	Used []bool
	// Output are the columns of PRODUCE, or of an APPLY's alias. The engine sets
	// those for which ReadOnly is true.
	Output   []format.Column
	ReadOnly []bool
	// CopiedFrom has, for each ReadOnly column, the index of its source in Input.
	CopiedFrom []int
	Files      Files
	// UserOutput takes what users' code prints, from many threads.
	UserOutput io.Writer
	// Prepared is what Check leaves for New, such as a file's contents as they were
	// checked. Many threads and runs share it, and nothing closes it.
	Prepared any

	sharing sync.Once
	shared  any
	failure error
}

// Shared gives all the threads of a call one value, such as a table to look
// things up in. The first to ask makes it, and the others wait.
func Shared[T any](call *Call, build func() (T, error)) (T, error) {
	call.sharing.Do(func() { call.shared, call.failure = build() })
	shared, _ := call.shared.(T)
	return shared, call.failure
}

// Files are what an operator can read, while the script is compiled and while it runs.
type Files interface {
	// Open reads a file of the data root, by a path as a script would write it.
	// In Check, it refuses a file that an earlier statement of the script writes.
	Open(ctx context.Context, path string) (io.ReadCloser, error)
	// Folder returns a private local folder that has the script's deployed
	// resources and its assemblies' additional files, by their bare names. It is
	// removed when the compilation or the run ends.
	Folder(ctx context.Context) (string, error)
}
