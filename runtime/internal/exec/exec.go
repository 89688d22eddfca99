// Package exec runs a stage graph on the threads of one machine.
//
// Each thread pulls batches through its own copy of a stage's operators, one
// split of the source at a time. Splits are numbered in the order of their
// rows, and a row's position is its split and its place there. Whatever keeps
// or promises an order goes by positions, so results do not depend on timing.
package exec

import (
	"cmp"
	"context"
	"io"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"

	"github.com/usql/usql/lang/diag"
	"github.com/usql/usql/lang/plan"
	"github.com/usql/usql/lang/types"
	"github.com/usql/usql/lang/value"
	"github.com/usql/usql/runtime/format"
	"github.com/usql/usql/runtime/internal/builtin"
	"github.com/usql/usql/runtime/internal/catalog"
	"github.com/usql/usql/runtime/internal/eval"
	"github.com/usql/usql/runtime/internal/memory"
	"github.com/usql/usql/runtime/internal/stage"
	"github.com/usql/usql/runtime/storage"
	"github.com/usql/usql/runtime/vector"
)

// Config is what a run needs besides its graph.
type Config struct {
	// Catalog tells which outputs go to tables.
	Catalog *catalog.Update
	Root    *storage.Root
	// Transaction takes the output files. The caller commits or aborts it.
	Transaction *storage.Transaction
	Extractor   func(*plan.Extract, format.Memory) (format.Extractor, error)
	Outputter   func(*plan.Output, format.Memory) (format.Outputter, error)
	// Operator makes a user's operator for one thread, of the interface that its kind has.
	Operator func(context.Context, *plan.Operator, format.Memory) (any, error)
	// Target says what a remote output writes, in place of a file.
	Target    func(*plan.Output) format.Target
	Functions func(*types.Member) *builtin.Entry // as in builtin.Run
	// Warn is called by one thread at a time.
	Warn func(*diag.Diagnostic)
	Now  value.DateTime

	Threads int
	// MemoryLimit is in bytes. A limit of 1 spills all that can be spilled.
	MemoryLimit int64
	SpillFolder string // "" is the system's temporary folder
	BatchRows   int    // 0 is vector.MaxRows
	Profile     bool
	// Create, if not nil, starts the output files in place of Transaction.
	Create func(ctx context.Context, output *plan.Output, path string) (io.WriteCloser, error)
	// Unpacked leaves it to the caller to compress a file whose name asks for that.
	Unpacked bool
	// Random, if not nil, makes Guid.NewGuid() and new Random() repeat. It serves one thread.
	Random *rand.ChaCha8
	// Progress, if not nil, is kept current during the run.
	Progress *Progress
	// Stream is set if the run is one batch of a stream.
	Stream Stream
}

// Result describes a finished run.
type Result struct {
	FilesRead, RowsRead, BytesRead int64
	Files                          []WrittenFile // by path
	PeakMemory, BytesSpilled       int64
	Profile                        []OperatorProfile // if Config.Profile
}

// WrittenFile is one file of an OUTPUT.
type WrittenFile struct {
	Path        string
	Rows, Bytes int64
	Output      *plan.Output
	Report      string // from a format.Reporter
}

// job is one run of a graph.
type job struct {
	Config
	budget *memory.Budget
	stages map[*stage.Stage]*running
	// vectorRows is the most rows that an operator should make at once.
	vectorRows int

	mutex   sync.Mutex
	written []WrittenFile
}

// Run runs a graph's stages in order.
func Run(ctx context.Context, graph *stage.Graph, config Config) (*Result, error) {
	j := newJob(graph, config)
	defer func() {
		for _, s := range j.stages {
			s.release()
		}
	}()
	for _, planned := range graph.Stages {
		j.Progress.Stage.Store(int64(planned.ID))
		if !planned.Fed {
			if err := diag.Recover(func() error { return j.stages[planned].run(ctx) }); err != nil {
				return nil, err
			}
		}
		for _, need := range planned.Needs {
			if j.stages[need].readers--; j.stages[need].readers == 0 {
				j.stages[need].release()
			}
		}
	}
	return j.result(graph), nil
}

func newJob(graph *stage.Graph, config Config) *job {
	j := &job{Config: config, stages: map[*stage.Stage]*running{}, vectorRows: vectorRows(graph)}
	j.BatchRows = cmp.Or(j.BatchRows, vector.MaxRows)
	j.Progress = cmp.Or(j.Progress, &Progress{})
	j.budget = &memory.Budget{Limit: j.MemoryLimit, Threads: j.Threads, SpillFolder: j.SpillFolder}
	for _, planned := range graph.Stages {
		j.stages[planned] = &running{Stage: planned, job: j, account: &memory.Account{Budget: j.budget}, figures: j.Progress.Of(planned.ID)}
		for _, need := range planned.Needs {
			j.stages[need].readers++
		}
		for _, input := range planned.Inputs {
			if extract, ok := input.Table.(*plan.Extract); ok {
				for _, file := range j.filesOf(extract) {
					j.Progress.BytesToRead.Add(file.Size)
				}
			}
		}
	}
	return j
}

func (j *job) result(graph *stage.Graph) *Result {
	slices.SortFunc(j.written, func(a, b WrittenFile) int { return strings.Compare(a.Path, b.Path) })
	result := &Result{
		FilesRead: j.Progress.FilesRead.Load(), RowsRead: j.Progress.RowsRead.Load(), BytesRead: j.Progress.BytesRead.Load(),
		Files: j.written, PeakMemory: j.budget.Peak(), BytesSpilled: j.budget.Spilled(),
	}
	if j.Profile {
		for _, planned := range graph.Stages {
			result.Profile = append(result.Profile, j.stages[planned].profile()...)
		}
	}
	return result
}

func (j *job) warn(warning *diag.Diagnostic) {
	j.mutex.Lock()
	defer j.mutex.Unlock()
	if j.Warn != nil {
		j.Warn(warning)
	}
}

func (j *job) expressions(ctx context.Context) *builtin.Run {
	return &builtin.Run{Context: ctx, Now: j.Now, Functions: j.Functions, Random: j.Random}
}

func (j *job) evaluator(ctx context.Context) *eval.Evaluator { return eval.New(j.expressions(ctx)) }
