// Package need skips a test that lacks another program.
//
// With USQL_CI=1 the test fails instead, so that a full run cannot pass by skipping.
package need

import (
	"fmt"
	"os"
	"os/exec"
	"testing"
)

// Programs ends the test unless they are all on PATH.
func Programs(t testing.TB, names ...string) {
	t.Helper()
	for _, name := range names {
		if _, err := exec.LookPath(name); err != nil {
			Missing(t, err)
		}
	}
}

// Command ends the test unless a command succeeds, such as one that imports a library.
func Command(t testing.TB, program string, args ...string) {
	t.Helper()
	command := exec.CommandContext(t.Context(), program, args...)
	if err := command.Run(); err != nil {
		Missing(t, fmt.Sprintf("%q fails: %v", command.Args, err))
	}
}

// Missing ends the test, and says what it lacks.
func Missing(t testing.TB, reason any) {
	t.Helper()
	if os.Getenv("USQL_CI") == "1" {
		t.Fatal(reason)
	}
	t.Skip(reason)
}
