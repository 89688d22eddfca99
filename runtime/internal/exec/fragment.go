package exec

import (
	"context"
	"io"
	"math"
	"time"

	"github.com/usql/usql/runtime/internal/memory"
	"github.com/usql/usql/runtime/internal/stage"
	"github.com/usql/usql/runtime/vector"
)

// Fragment runs the pieces of stages that make one task of a cluster, with the
// operators of a local run. It has one thread, so rows pass in their order.
// Its caller puts the pieces together: what one returns is the From or the Build of another.
type Fragment struct {
	job *job
	// FirstSplit numbers the first split of the next Fill, Drain or Reduce.
	FirstSplit int64
}

// NewFragment returns a fragment that the caller must Release.
func NewFragment(config Config) *Fragment {
	config.Threads, config.Profile, config.Progress = 1, true, nil
	return &Fragment{job: newJob(&stage.Graph{}, config)}
}

// Release frees all memory and files.
func (f *Fragment) Release() {
	for _, s := range f.job.stages {
		s.release()
	}
}

// Budget returns the memory that the fragment's operators share.
func (f *Fragment) Budget() *memory.Budget { return f.job.budget }

// Result describes the work so far, but for its Profile.
func (f *Fragment) Result() *Result { return f.job.result(&stage.Graph{}) }

func (f *Fragment) add(to stage.Sink, inputs []stage.Input) *running {
	s := &running{
		Stage: &stage.Stage{Sink: to, Inputs: inputs}, job: f.job, splits: f.FirstSplit,
		account: &memory.Account{Budget: f.job.budget}, figures: &StageProgress{},
	}
	f.job.stages[s.Stage], f.FirstSplit = s, 0
	return s
}

// Fill sends inputs into a sink, and finishes it.
func (f *Fragment) Fill(ctx context.Context, to stage.Sink, inputs ...stage.Input) (*stage.Stage, error) {
	s := f.add(to, inputs)
	return s.Stage, s.run(ctx)
}

// Hold is Fill for a sink that is known to be small, and must not spill.
func (f *Fragment) Hold(ctx context.Context, to stage.Sink, inputs ...stage.Input) (*stage.Stage, error) {
	s := f.add(to, inputs)
	s.account.Budget = &memory.Budget{Limit: math.MaxInt64 / 2, Threads: 1}
	return s.Stage, s.run(ctx)
}

// Take is given batches. It returns ErrEnough if it wants no more.
type Take func(*vector.Batch) error

// ErrEnough ends a Drain or a Reduce early, and well.
var ErrEnough = errEnough

// Drain hands the rows of inputs to take.
func (f *Fragment) Drain(ctx context.Context, take Take, inputs ...stage.Input) (*stage.Stage, error) {
	return f.DrainSplits(ctx, take, func() error { return nil }, inputs...)
}

// DrainSplits is Drain, and calls end after the rows of each split.
func (f *Fragment) DrainSplits(ctx context.Context, take Take, end func() error, inputs ...stage.Input) (*stage.Stage, error) {
	s := f.add(stage.Sink{}, inputs)
	s.sink = outlet{to: take, end: end}
	return s.Stage, s.complete(ctx, inputs)
}

// idle is what a sink that holds nothing does.
type idle struct{}

func (idle) take(context.Context, *thread, *vector.Batch) error { return nil }
func (idle) endSplit(context.Context, *thread) error            { return nil }
func (idle) finish(context.Context) error                       { return nil }
func (idle) release()                                           {}

type outlet struct {
	idle
	to  Take
	end func() error
}

func (o outlet) endSplit(context.Context, *thread) error                  { return o.end() }
func (o outlet) take(_ context.Context, _ *thread, b *vector.Batch) error { return o.to(b) }

// inlet is an exchange whose rows come from outside the fragment.
type inlet struct {
	idle
	open func(context.Context) (source, error)
}

func (i inlet) rows(ctx context.Context) (source, error) { return i.open(ctx) }

func (f *Fragment) inlet(open func(context.Context) (source, error)) *stage.Stage {
	s := &running{Stage: &stage.Stage{}, sink: inlet{open: open}}
	f.job.stages[s.Stage] = s
	return s.Stage
}

// Batches gives a batch that is valid until the next call, or io.EOF.
type Batches func() (*vector.Batch, error)

// Next implements Operator.
func (b Batches) Next(context.Context) (*vector.Batch, error) { return b() }

// Close implements Operator.
func (Batches) Close() error { return nil }

// Feed returns a source with a split for each of some streams.
func (f *Fragment) Feed(splits ...Batches) *stage.Stage {
	return f.inlet(func(context.Context) (source, error) { return &fedSplits{splits}, nil })
}

// Amend returns a source with the rows of another. It hands amend each batch, whose fields that may replace.
func (f *Fragment) Amend(from *stage.Stage, amend func(*vector.Batch)) *stage.Stage {
	return f.inlet(func(ctx context.Context) (source, error) {
		rows, err := f.job.stages[from].sink.(exchange).rows(ctx)
		return amending{rows, amend}, err
	})
}

type amending struct {
	source
	amend func(*vector.Batch)
}

func (a amending) next(ctx context.Context, t *thread) (Operator, error) {
	split, err := a.source.next(ctx, t)
	return &amended{Operator: split, amend: a.amend}, err
}

type amended struct {
	Operator
	amend func(*vector.Batch)
	out   vector.Batch
}

func (a *amended) Next(ctx context.Context) (*vector.Batch, error) {
	b, err := a.Operator.Next(ctx)
	if err != nil {
		return nil, err
	}
	a.out = *b
	a.amend(&a.out)
	return &a.out, nil
}

type fedSplits struct{ rest []Batches }

func (f *fedSplits) next(context.Context, *thread) (Operator, error) {
	if len(f.rest) == 0 {
		return nil, io.EOF
	}
	rows := f.rest[0]
	f.rest = f.rest[1:]
	return rows, nil
}

func (*fedSplits) close() error { return nil }

// Matches returns a bit for each row of a join's held table, set if a probe has matched it.
func (f *Fragment) Matches(build *stage.Stage) []byte {
	matched := f.job.stages[build].sink.(*joining).table.matched
	bits := make([]byte, (len(matched)+7)/8)
	for row := range matched {
		if matched[row].Load() {
			bits[row/8] |= 1 << (row % 8)
		}
	}
	return bits
}

// SetMatches gives a join's held table what Matches has found in other tasks.
func (f *Fragment) SetMatches(build *stage.Stage, bits []byte) {
	matched := f.job.stages[build].sink.(*joining).table.matched
	for row := range min(len(matched), 8*len(bits)) {
		matched[row].Store(bits[row/8]>>(row%8)&1 != 0)
	}
}

// Work is what an operator has done. Only a sink has Memory.
type Work struct {
	Rows, Memory int64
	Time         time.Duration
}

// Add sums work that was done apart.
func (w *Work) Add(more Work) {
	*w = Work{w.Rows + more.Rows, max(w.Memory, more.Memory), w.Time + more.Time}
}

// Work describes one operator of a piece: the node of a step, the *stage.Input of a source, or nil for its sink.
func (f *Fragment) Work(piece *stage.Stage, operator any) Work {
	s := f.job.stages[piece]
	m := s.meter(operator)
	work := Work{Rows: m.rows.Load(), Time: time.Duration(m.time.Load())}
	if operator == nil {
		work.Memory = s.account.Own.Peak()
	}
	return work
}
