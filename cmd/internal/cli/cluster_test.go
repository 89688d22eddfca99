package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/usql/usql/cmd/internal/golden"
	"github.com/usql/usql/lang/diag"
	"github.com/usql/usql/runtime/cluster"
	"github.com/usql/usql/runtime/cluster/clustertest"
	"github.com/usql/usql/runtime/engine"
)

// clusters are the ways in which every case is cut into tasks.
var clusters = map[string]cluster.Capacity{
	"whole":       {},
	"broadcast":   {Slots: 1, TaskBytes: 48},
	"partitioned": {Slots: 1, TaskBytes: 100, BroadcastBytes: 1, TaskMemory: 1},
}

func TestCasesOnACluster(t *testing.T) {
	cases := must(golden.Find(repository + "/testdata/cases"))
	for name, capacity := range clusters {
		t.Run(name, func(t *testing.T) {
			for _, c := range cases {
				if testing.Short() && !strings.HasPrefix(c.Name, "relational/") {
					continue
				}
				t.Run(c.Name, func(t *testing.T) {
					t.Parallel()
					needDotNet(t, c)
					for _, problem := range (golden.Runner{Run: likeLocal(t, capacity)}).Test(t.Context(), c).Problems {
						t.Error(problem)
					}
				})
			}
		})
	}
}

// likeLocal runs a script on a cluster, and checks that it does just what it does on one machine.
func likeLocal(t *testing.T, capacity cluster.Capacity) func(context.Context, string, string, []string, func(*diag.Diagnostic)) (*engine.Result, error) {
	spread := newJob()
	spread.options.Cluster = &clustertest.Cluster{Capacity: capacity, Task: func(ctx context.Context, in io.Reader, out io.Writer) error {
		return engine.RunTask(ctx, engine.TaskHost{Options: taskOptions}, in, out)
	}}
	spread.options.TaskSettings = []byte("{}")
	return func(ctx context.Context, script, root string, args []string, warn func(*diag.Diagnostic)) (*engine.Result, error) {
		before := t.TempDir()
		check(os.CopyFS(before, os.DirFS(root)))
		locally := func() string {
			copied := t.TempDir()
			check(os.CopyFS(copied, os.DirFS(before)))
			result, err := newJob().runner(false).Run(ctx, script, copied, args, func(*diag.Diagnostic) {})
			return account(copied, result, err, capacity)
		}
		result, err := spread.runner(false).Run(ctx, script, root, args, warn)
		// A script that differs from itself depends on the time, on chance or on its root.
		if got, want := account(root, result, err, capacity), locally(); got != want && want == locally() {
			t.Errorf("%s on the cluster:\n%.2000s\non one machine:\n%.2000s", filepath.Base(script), got, want)
		}
		return result, err
	}
}

// account spells out what a run has done.
func account(root string, result *engine.Result, err error, capacity cluster.Capacity) string {
	if failure, ok := errors.AsType[*diag.Diagnostic](err); ok && failure.Span.Source != nil && capacity.TaskMemory == 1 {
		unplaced := *failure // rows forget their lines in a join that spills
		unplaced.Place, err = diag.Place{}, &unplaced
	}
	if err != nil {
		return strings.ReplaceAll(err.Error(), root, "")
	}
	text := fmt.Sprintf("read %d rows, wrote %d\n", result.Read.Rows, result.Written.Rows)
	for _, output := range result.Outputs {
		data := must(os.ReadFile(filepath.Join(root, output.Path)))
		text += fmt.Sprintf("%s, %d rows\n%s\n%s\n", output.Path, output.Rows, output.Report, data)
	}
	return text
}

func TestModelsOnACluster(t *testing.T) {
	if testing.Short() {
		t.Skip("training is slow")
	}
	root, run := t.TempDir(), likeLocal(t, cluster.Capacity{Slots: 2, TaskBytes: 256 << 10})
	for _, script := range must(filepath.Glob(repository + "/scripts/crime/*.usql")) {
		if _, err := run(t.Context(), script, root, nil, func(*diag.Diagnostic) {}); err != nil {
			t.Fatal(err)
		}
	}
}
