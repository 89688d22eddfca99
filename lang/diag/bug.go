package diag

import (
	"fmt"
	"path"
	"runtime"
	"strings"
)

// Bug is a panic, turned into a report that a user can pass on.
type Bug struct {
	Value any
	// Where names the innermost few functions, each with its file and line.
	Where []string
}

func (b *Bug) Error() string {
	return fmt.Sprintf("internal error: %v\n  in: %s\n"+
		"  This is a bug in usql. Please report it with this message, the script, and the output of `usql version`.",
		b.Value, strings.Join(b.Where, ", "))
}

// Recover calls work, and returns a panic in it as a *Bug. It belongs where a goroutine starts.
func Recover(work func() error) (err error) {
	defer func() {
		if value := recover(); value != nil {
			err = &Bug{Value: value, Where: panicSite()}
		}
	}()
	return work()
}

func panicSite() (where []string) {
	const ownFrames, most = 3, 4
	callers := make([]uintptr, 32)
	frames := runtime.CallersFrames(callers[:runtime.Callers(ownFrames, callers)])
	for more := true; more && len(where) < most; {
		var frame runtime.Frame
		if frame, more = frames.Next(); !strings.HasPrefix(frame.Function, "runtime.") {
			where = append(where, fmt.Sprintf("%s (%s:%d)", path.Base(frame.Function), path.Base(frame.File), frame.Line))
		}
	}
	return where
}
