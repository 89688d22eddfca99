package exec

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	"github.com/usql/usql/runtime/vector"
)

// Progress counts a run's work so far. Any thread may read it.
type Progress struct {
	Stage                     atomic.Int64
	BytesRead, BytesToRead    atomic.Int64 // as stored, so before unpacking
	FilesRead, RowsRead       atomic.Int64
	RowsWritten, BytesWritten atomic.Int64

	stages sync.Map // of *StageProgress, by id
}

// Of returns the figures of a stage.
func (p *Progress) Of(id int) *StageProgress {
	figures, _ := p.stages.LoadOrStore(id, &StageProgress{})
	return figures.(*StageProgress)
}

// StageProgress counts a stage's work so far.
type StageProgress struct {
	RowsIn, RowsOut         atomic.Int64 // from its sources, and into its sink
	BytesRead, BytesWritten atomic.Int64

	started, ended atomic.Pointer[time.Time]
}

// Start notes that the stage has begun. Only the first call counts.
func (s *StageProgress) Start() { s.started.CompareAndSwap(nil, new(time.Now())) }

// End notes that the stage has done all its work.
func (s *StageProgress) End() { s.ended.Store(new(time.Now())) }

// Clock says how far the stage is, and for how long it has run.
func (s *StageProgress) Clock() (started, ended bool, elapsed time.Duration) {
	switch end, start := s.ended.Load(), s.started.Load(); {
	case start == nil:
		return false, false, 0
	case end == nil:
		return true, false, time.Since(*start)
	default:
		return true, true, end.Sub(*start)
	}
}

// counted adds up the rows that an operator gives.
type counted struct {
	Operator
	rows *atomic.Int64
}

func (c counted) Next(ctx context.Context) (*vector.Batch, error) {
	batch, err := c.Operator.Next(ctx)
	if err == nil {
		c.rows.Add(int64(batch.Len()))
	}
	return batch, err
}
