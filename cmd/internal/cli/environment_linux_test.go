package cli

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
)

const twoOutputs = `@rows = EXTRACT n int FROM "/in/{*}.csv" USING Extractors.Csv();
OUTPUT (SELECT COUNT(*) AS count FROM @rows) TO "/count.csv" USING Outputters.Csv();
OUTPUT @rows TO "/new/rows.csv" ORDER BY n USING Outputters.Csv();`

// enterOldRun sets up twoOutputs, and checks after the test that its runs changed nothing.
func enterOldRun(t *testing.T) {
	enter(t, map[string]string{"a.usql": twoOutputs, "in/a.csv": strings.Repeat("1\n", 1<<20), "count.csv": "old"})
	check(os.Mkdir("spill", 0o777))
	t.Setenv("TMPDIR", "spill")
	t.Cleanup(func() {
		wantFile(t, "count.csv", "old")
		top, _ := filepath.Glob("*")
		spilled, _ := filepath.Glob("spill/*")
		if left := append(top, spilled...); !slices.Equal(left, []string{"a.usql", "count.csv", "in", "spill"}) {
			t.Errorf("the failed run left %v", left)
		}
	})
}

// inOwnProcess is true in a process that runs only this test, and may so change
// its own limits. Elsewhere it runs such a process.
func inOwnProcess(t *testing.T) bool {
	const marker = "USQL_TEST_PROCESS"
	if os.Getenv(marker) != "" {
		return true
	}
	program, err := os.Executable()
	check(err)
	child := exec.CommandContext(t.Context(), program, "-test.v", "-test.run=^"+t.Name()+"$")
	child.Env = append(os.Environ(), marker+"=1")
	if out, err := child.CombinedOutput(); err != nil || !strings.Contains(string(out), "--- PASS: "+t.Name()) {
		t.Errorf("%v\n%s", err, out)
	}
	return false
}

// A limit on the size of files fails a write as a full disk does, and needs no privilege.
func TestFullDisk(t *testing.T) {
	if !inOwnProcess(t) {
		return
	}
	enterOldRun(t)
	var before syscall.Rlimit
	check(syscall.Getrlimit(syscall.RLIMIT_FSIZE, &before))
	check(syscall.Setrlimit(syscall.RLIMIT_FSIZE, &syscall.Rlimit{Cur: 1 << 20, Max: before.Max}))
	defer func() { check(syscall.Setrlimit(syscall.RLIMIT_FSIZE, &before)) }()
	usql(t, "run a.usql", exitEnvironment, "new/rows.csv", "file too large")
	usql(t, "run a.usql --memory-limit 32MiB --threads 1", exitEnvironment, "cannot spill", "TMPDIR")
}

func TestUnreadableInput(t *testing.T) {
	if !inOwnProcess(t) {
		return
	}
	enterOldRun(t)
	check(os.Chmod("in/a.csv", 0))
	if os.Geteuid() == 0 { // who may read anything
		const nobody = 65534
		check(os.Chmod("..", 0o777))
		check(os.Chmod(".", 0o777))
		check(syscall.Seteuid(nobody))
		defer func() { check(syscall.Seteuid(0)) }()
	}
	usql(t, "run a.usql", exitEnvironment, "in/a.csv", "permission denied")
}
