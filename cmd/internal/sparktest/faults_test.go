//go:build linux

package sparktest

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"

	extractors "github.com/usql/usql/extractors/text"
	outputters "github.com/usql/usql/outputters/text"
	"github.com/usql/usql/runtime/cluster"
	"github.com/usql/usql/runtime/engine"
	"github.com/usql/usql/runtime/storage"
)

// script shuffles twice. Its first exchange goes by random values, so rows are lost or doubled unless those repeat.
const script = `
@r = EXTRACT id int, k int FROM "/in/{*}.csv" USING Extractors.Csv();
@g = SELECT id, k, Guid.NewGuid() AS g FROM @r;
@o = SELECT MAX(id) AS id, SUM(k) AS k FROM @g GROUP BY g;
OUTPUT @o TO "/out.csv" ORDER BY k, id USING Outputters.Csv();`

// jobSecret is made at run time, since Spark has copies of this program.
var jobSecret = strings.Repeat("j0b-s3cret", 2)

// meddler is the shared application, with a hand in each wave.
type meddler struct {
	cluster.Session
	before func(cluster.Wave)
	see    func(running cluster.Wave, report cluster.Report)
}

func (m meddler) Open(ctx context.Context, ticket []byte) (_ cluster.Session, err error) {
	m.Session, err = shared.application.Open(ctx, ticket)
	return m, err
}

func (m meddler) Run(ctx context.Context, wave cluster.Wave, report func(cluster.Report)) error {
	if m.before != nil {
		m.before(wave)
	}
	return m.Session.Run(ctx, wave, func(r cluster.Report) {
		if report(r); m.see != nil {
			m.see(wave, r)
		}
	})
}

// run runs the script in a new root, and returns its files.
func run(ctx context.Context, t *testing.T, on cluster.Cluster) (map[string]string, error) {
	folder, files, random := t.TempDir(), map[string]string{}, rand.New(rand.NewPCG(5, 6))
	for id := range 2400 {
		files[fmt.Sprintf("in/%d.csv", id/300)] += fmt.Sprintf("%d,%d\n", id, random.IntN(500))
	}
	fill(t, folder, files)
	root := must(storage.Open(ctx, folder))
	defer root.Close()
	options := engine.Options{Extractors: extractors.Factories(), Outputters: outputters.Factories(), Cluster: on}
	options.TaskSettings = []byte(`{"USQL_TEST_KEY": "` + jobSecret + `"}`)
	_, err := must(engine.Compile(ctx, root, engine.Script{Name: "a.usql", Text: []byte(script)}, options)).Run(ctx)
	return contents(t, folder), err
}

func survives(t *testing.T, m meddler) {
	got, err := run(t.Context(), t, m)
	if err != nil {
		t.Fatal(err)
	}
	sameFiles(t, got, must(run(t.Context(), t, nil)))
}

// killExecutors kills those that this test's application has started. Spark then starts others.
func killExecutors() {
	for _, file := range must(filepath.Glob(filepath.Join(shared.folder, "executor-*"))) {
		check(syscall.Kill(must(strconv.Atoi(strings.TrimSpace(string(must(os.ReadFile(file)))))), syscall.SIGKILL))
		check(os.Remove(file))
	}
}

func TestKillingExecutorsInMidShuffle(t *testing.T) {
	useSpark(t)
	killed, redone := false, 0
	survives(t, meddler{see: func(running cluster.Wave, report cluster.Report) {
		if report.Wave != running.ID {
			redone++
		} else if !killed && len(running.Reads) > 0 && running.Partitions > 0 {
			killed = true
			killExecutors()
		}
	}})
	if redone == 0 {
		t.Error("no task had to make its blocks again")
	}
}

// In each wave one attempt does all its work, files included, and then hangs. Only a duplicate can end the wave.
func TestSpeculation(t *testing.T) {
	useSpark(t)
	stall, before := filepath.Join(shared.folder, "stall"), strings.Count(sparkLog(), "as speculatable")
	defer os.Remove(stall)
	survives(t, meddler{before: func(wave cluster.Wave) {
		if len(wave.Tasks) >= 4 {
			check(os.WriteFile(stall, nil, 0o666))
		}
	}})
	if strings.Count(sparkLog(), "as speculatable") == before { // a late duplicate of one wave may take the stall of the next
		t.Error("Spark did not speculate")
	}
}

// A process that is killed leaves its files, so none may have a key even while the job runs.
func TestKeysReachNoFile(t *testing.T) {
	useSpark(t)
	broadcasts := 0
	survives(t, meddler{before: func(wave cluster.Wave) {
		if wave.ID != 1 {
			return
		}
		_ = filepath.WalkDir(filepath.Join(shared.folder, "local"), func(name string, _ fs.DirEntry, _ error) error {
			if strings.HasPrefix(filepath.Base(name), "broadcast") {
				broadcasts++
			}
			if data, _ := os.ReadFile(name); bytes.Contains(data, []byte(jobSecret)) { // Spark may just have removed it
				t.Errorf("%s has the job's key", name)
			}
			return nil
		})
	}})
	if broadcasts == 0 {
		t.Error("the executors keep their broadcasts elsewhere")
	}
}

func TestCancelling(t *testing.T) {
	useSpark(t)
	ctx, cancel := context.WithCancel(t.Context())
	files, err := run(ctx, t, meddler{see: func(running cluster.Wave, _ cluster.Report) {
		if len(running.Reads) > 0 {
			cancel()
		}
	}})
	if _, written := files["out.csv"]; written || !errors.Is(err, context.Canceled) {
		t.Errorf("the job ended with %v", err)
	}
}
