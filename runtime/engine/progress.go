package engine

import (
	"slices"
	"sync"
	"time"

	"github.com/usql/usql/lang/plan"
	"github.com/usql/usql/runtime/internal/exec"
)

// Progress is a run's work so far. Written.Files stays 0.
type Progress struct {
	Read, Written Amount
	InputBytes    int64 // what Read.Bytes will reach, unless a FETCH ends a scan early
	Stage, Stages int64 // the stage that is running, from 1, and their number
	Graph         []Stage
}

// Stage is a node of a job's graph, and its work so far.
type Stage struct {
	ID        int   // from 1, in running order
	Needs     []int // the stages whose rows it reads
	Operators []string
	Exchange  string // how its rows reach their readers
	// Inputs and Output are the paths, patterns or tables that it reads and writes.
	Inputs []string
	Output string

	Started, Ended          bool
	RowsIn, RowsOut         int64 // from its sources, and into its sink
	BytesRead, BytesWritten int64
	Time                    time.Duration // from its start until its end, or until now
}

// Stages describes the job's graph, each stage after those that it needs.
func (j *Job) Stages() []Stage {
	var stages []Stage
	for _, planned := range j.graph().Stages {
		s := Stage{ID: planned.ID, Needs: []int{}, Operators: planned.Operators(), Exchange: planned.Exchange()}
		for _, need := range planned.Needs {
			s.Needs = append(s.Needs, need.ID)
		}
		for _, input := range planned.Inputs {
			if extract, ok := input.Table.(*plan.Extract); ok {
				for _, path := range extract.Paths {
					s.Inputs = append(s.Inputs, path.Text)
				}
			}
		}
		if output := planned.Sink.Output; output != nil {
			s.Output = output.Path.Text
		}
		stages = append(stages, s)
	}
	return stages
}

// stagesByOutput gives the id of the stage that writes each output.
func (j *Job) stagesByOutput() map[*plan.Output]int {
	ids := map[*plan.Output]int{}
	for _, planned := range j.graph().Stages {
		ids[planned.Sink.Output] = planned.ID
	}
	return ids
}

// watch reports progress at once, then regularly, and last when the function that it returns is called.
func (j *Job) watch(p *exec.Progress) (stop func()) {
	if j.options.Progress == nil {
		return func() {}
	}
	var watching sync.WaitGroup
	stopped, stages := make(chan struct{}), j.Stages()
	report := func() { j.options.Progress(snapshot(p, stages)) }
	watching.Go(func() {
		defer report()
		for ticks := time.Tick(100 * time.Millisecond); ; {
			report()
			select {
			case <-stopped:
				return
			case <-ticks:
			}
		}
	})
	return func() {
		close(stopped)
		watching.Wait()
	}
}

func snapshot(p *exec.Progress, stages []Stage) Progress {
	stages = slices.Clone(stages)
	for i := range stages {
		s, figures := &stages[i], p.Of(stages[i].ID)
		s.Started, s.Ended, s.Time = figures.Clock()
		s.RowsIn, s.RowsOut = figures.RowsIn.Load(), figures.RowsOut.Load()
		s.BytesRead, s.BytesWritten = figures.BytesRead.Load(), figures.BytesWritten.Load()
	}
	return Progress{
		Read:       Amount{p.RowsRead.Load(), p.BytesRead.Load(), p.FilesRead.Load()},
		Written:    Amount{Rows: p.RowsWritten.Load(), Bytes: p.BytesWritten.Load()},
		InputBytes: p.BytesToRead.Load(), Stage: p.Stage.Load(), Stages: int64(len(stages)), Graph: stages,
	}
}
