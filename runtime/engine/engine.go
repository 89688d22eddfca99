// Package engine compiles and runs U-SQL scripts. Every front end goes through it.
//
// An error that is, or wraps, a *diag.Diagnostic blames the script or its data,
// and a *diag.Bug is a panic; any other blames the environment. Each call
// returns within a second of the end of its context. Nothing here changes a
// setting of the process, so many jobs can run at once.
package engine

import (
	"context"
	"errors"
	"io"
	"time"

	"github.com/usql/usql/lang/diag"
	"github.com/usql/usql/runtime/cluster"
	"github.com/usql/usql/runtime/format"
	"github.com/usql/usql/runtime/operator"
	"github.com/usql/usql/runtime/storage"
)

// Options say how to compile and run a script. Only the formats have no default.
type Options struct {
	// Extractors and Outputters are the formats that a script can name after USING.
	// Tables need Extractors.Parquet and Outputters.Parquet among them.
	Extractors []format.Factory[format.Extractor]
	Outputters []format.Factory[format.Outputter]
	// Processors, Appliers, Reducers and Combiners are the operators in Go that a
	// script can name after USING, and Functions those that it can call.
	Processors []operator.Factory[operator.Processor]
	Appliers   []operator.Factory[operator.Applier]
	Reducers   []operator.Factory[operator.Reducer]
	Combiners  []operator.Factory[operator.Combiner]
	Functions  []operator.Function
	// RefuseUserCode makes it an error for a script to run C# in .NET, Python or R.
	// Those are not sandboxed: they can do all that this process can.
	RefuseUserCode bool
	// CheckOnly keeps Compile from running the script's own C#, as it otherwise
	// does for a DECLARE that calls it. It then ends with ErrNeedsUserCode.
	// It also warns of a mistake in a code-behind that the script does not use.
	CheckOnly bool
	// UserOutput gets what user code prints, from many threads. It defaults to standard error.
	UserOutput io.Writer
	// Connections, if not nil, has the addresses that remote formats may reach.
	Connections format.Connections
	// AppendAgain runs a script although its last run may have appended its rows to a database, and then did not succeed.
	AppendAgain bool
	// Parameters has the text for DECLARE EXTERNAL variables, by name without @.
	Parameters map[string]string
	Identity   Identity

	// Threads defaults to GOMAXPROCS. Beyond two, each needs 16 MiB of MemoryLimit, or fewer are used.
	Threads int
	// MemoryLimit is the bytes that operators may hold before they spill to the
	// system's temporary folder. It defaults to as much of DefaultMemoryLimit as
	// Go's collector leaves room for. Jobs that run at once should divide that.
	MemoryLimit int64
	// Cluster, if not nil, does the work, in tasks that call RunTask. Each has one thread
	// and the whole MemoryLimit, and gets TaskSettings, which may hold credentials.
	Cluster      cluster.Cluster
	TaskSettings []byte

	// Warn gets each warning, one at a time.
	Warn func(*diag.Diagnostic)
	// Progress is called at the start of a run, several times a second, and at its end, one call at a time.
	Progress func(Progress)
	// Profile asks for Result.Profile, at a small cost in time.
	Profile bool
	// BeforeCommit may add files to the commit of a run that has done its work.
	// If it fails, nothing is committed.
	BeforeCommit func(context.Context, *storage.Transaction, *Result) error

	Stress Stress
}

// ErrNeedsUserCode says that a script is right as far as can be told without running its code.
var ErrNeedsUserCode = errors.New("the rest of the script cannot be checked without running its code")

// Stress has settings that make a run slower and must not change its result.
// Tests use them to reach, with little data, what large jobs reach.
type Stress struct {
	BatchRows   int // the most rows that a source hands to the operators at once
	NoOptimizer bool
	ForceSpill  bool
	CheckPlans  bool // validates the plan after each of the optimizer's rules
}

// supervise does work on a goroutine, so that it can report a panic, and can
// give up on work that does not heed the end of ctx.
func supervise[T any](ctx context.Context, work func() (T, error)) (T, error) {
	const grace = 500 * time.Millisecond
	var result, none T
	done := make(chan error, 1)
	go func() {
		done <- diag.Recover(func() (err error) {
			result, err = work()
			return err
		})
	}()
	var err error
	select {
	case err = <-done:
	case <-ctx.Done():
		select {
		case err = <-done:
		case <-time.After(grace):
			return none, ctx.Err()
		}
	}
	if err == nil {
		return result, nil
	}
	if _, bug := errors.AsType[*diag.Bug](err); !bug && ctx.Err() != nil {
		err = ctx.Err() // the failure is only a consequence
	}
	return none, err
}
