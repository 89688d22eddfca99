package exec

import (
	"github.com/usql/usql/lang/diag"
	"github.com/usql/usql/lang/plan"
	"github.com/usql/usql/runtime/internal/stage"
)

// Ledger keeps the Progress and the Result of a graph whose work is done by
// Fragments elsewhere. It serves one thread.
type Ledger struct {
	job           *job
	graph         *stage.Graph
	peak, spilled int64
}

// NewLedger returns the ledger of a run that has yet to start.
func NewLedger(graph *stage.Graph, config Config) *Ledger {
	return &Ledger{job: newJob(graph, config), graph: graph}
}

// Progress returns the figures of the run.
func (l *Ledger) Progress() *Progress { return l.job.Progress }

// Files returns the files that a scan must read.
func (l *Ledger) Files(node *plan.Extract) []plan.File { return l.job.filesOf(node) }

// Warn passes on a warning.
func (l *Ledger) Warn(warning *diag.Diagnostic) { l.job.warn(warning) }

// Charge adds to an operator of a stage, which is named as for Fragment.Work.
func (l *Ledger) Charge(planned *stage.Stage, operator any, work Work) {
	s := l.job.stages[planned]
	switch operator.(type) {
	case *stage.Input:
		s.figures.RowsIn.Add(work.Rows)
	case nil:
		s.figures.RowsOut.Add(work.Rows)
		held := s.account.Reserve()
		held.Resize(work.Memory)
		held.Resize(0)
	}
	if m := s.meter(operator); m != nil {
		m.rows.Add(work.Rows)
		m.time.Add(int64(work.Time))
	}
}

// Used notes the memory and the disk of one fragment.
func (l *Ledger) Used(peak, spilled int64) { l.peak, l.spilled = max(l.peak, peak), l.spilled+spilled }

// Result describes the run. Its PeakMemory is that of the largest fragment.
func (l *Ledger) Result(written []WrittenFile) *Result {
	l.job.written = written
	result := l.job.result(l.graph)
	result.PeakMemory, result.BytesSpilled = l.peak, l.spilled
	return result
}
