package spread

import (
	"context"
	"errors"
	"strings"

	"github.com/usql/usql/lang/diag"
	"github.com/usql/usql/runtime/format"
	"github.com/usql/usql/runtime/internal/exec"
)

// The rows of a remote format travel in parcels. Tasks fetch and deliver
// them if they can reach its system, and otherwise the driver does.

// unreached is why a task cannot do the driver's work in a remote system.
type unreached string

func (u unreached) Error() string { return string(u) }

// unreachedBy keeps only the cause, without its place and its fix.
func unreachedBy(err error) unreached {
	if failure, ok := errors.AsType[*diag.Diagnostic](err); ok {
		return unreached(failure.Message)
	}
	cause, _, _ := strings.Cut(err.Error(), "\n  fix: ")
	return unreached(cause)
}

// addresses returns what a task needs to use a remote format, or nil if none can.
func (d *driver) addresses(remote any) map[string]string {
	if delegator, ok := remote.(format.Delegator); ok && d.Connections > 0 {
		if name, address := delegator.Access(!d.Local); address != "" {
			return map[string]string{name: address}
		}
	}
	return nil
}

// reach tells a system that a task cannot connect to from one that fails later, which is worth another attempt.
func reach(ctx context.Context, remote any) error {
	err := remote.(format.Delegator).Reach(ctx)
	if err != nil && ctx.Err() == nil {
		return unreachedBy(err)
	}
	return err
}

// warnOfDetour says why the driver takes on the work of tasks.
func (d *driver) warnOfDetour(at diag.Span, cause unreached) {
	d.ledger.Warn(diag.Errorf(at, "these rows pass through the driver, since the executors cannot move them: %s", cause).AsWarning().
		WithFix("let the executors connect, and the user create tables where it writes; or set spark.usql.connections=0"))
}

// newFragment returns one in which the driver does a task's work.
func (d *driver) newFragment() *exec.Fragment {
	config := d.config
	config.MemoryLimit = d.TaskMemory
	return exec.NewFragment(config)
}
