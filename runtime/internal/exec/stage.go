package exec

import (
	"context"
	"errors"
	"fmt"
	"io"
	"sync"

	"github.com/usql/usql/lang/plan"
	"github.com/usql/usql/runtime/internal/eval"
	"github.com/usql/usql/runtime/internal/memory"
	"github.com/usql/usql/runtime/internal/stage"
	"github.com/usql/usql/runtime/vector"
)

// source hands out the splits of some rows, in order.
type source interface {
	// next returns an operator for the next split, or io.EOF. Threads call it
	// one at a time, so it leaves the work to the operator.
	next(ctx context.Context, t *thread) (Operator, error)
	close() error
}

// sink takes a stage's rows from many threads.
type sink interface {
	take(ctx context.Context, t *thread, b *vector.Batch) error
	// endSplit follows the last batch of each split, even of one that had none.
	endSplit(ctx context.Context, t *thread) error
	finish(ctx context.Context) error
	// release frees its memory and files, at any point.
	release()
}

// exchange is a finished sink that later stages read.
type exchange interface {
	// rows returns nil if there are none.
	rows(ctx context.Context) (source, error)
}

// errEnough is how a sink that needs no more rows stops its stage.
var errEnough = errors.New("no more rows are needed")

// running is a stage of a job.
type running struct {
	*stage.Stage
	job     *job
	account *memory.Account
	sink    sink
	readers int   // the stages that have yet to read it
	splits  int64 // so far, over all inputs
	earlier int64 // those of the inputs before the current one
	tabled  int64 // those of them that were tables
	serial  bool  // whether one thread must take the splits
	meters  sync.Map
	figures *StageProgress
	// kept are its operators that keep state, each of which serves all its inputs.
	kept map[*plan.Operate]any
}

func (s *running) run(ctx context.Context) error {
	if err := s.open(ctx); err != nil {
		return err
	}
	return s.complete(ctx, s.Inputs)
}

func (s *running) open(ctx context.Context) (err error) {
	s.figures.Start()
	switch s.Sink.Kind {
	case stage.Group:
		s.sink = newGrouping(s, s.Sink.Node.(*plan.Aggregate))
	case stage.Order:
		s.sink = newOrdering(s, s.Sink.Node.(*plan.Sort))
	case stage.Window:
		s.sink = newWindowing(s, s.Sink.Node.(*plan.Window))
	case stage.Build:
		s.sink = newJoining(s, s.Sink.Node.(*plan.Join))
	case stage.Share:
		share := newSharing(s)
		s.sink, err = share, share.open(ctx)
	case stage.Write:
		s.sink, err = newWriting(ctx, s)
		s.watch()
	}
	return err
}

// complete sends the remaining inputs into the sink, and finishes it.
func (s *running) complete(ctx context.Context, inputs []stage.Input) error {
	defer s.closeKept()
	for i := range inputs {
		if err := s.drive(ctx, &inputs[i]); errors.Is(err, errEnough) {
			break
		} else if err != nil {
			return err
		}
	}
	err := s.sink.finish(ctx)
	if err == nil {
		s.figures.End()
	}
	return err
}

func (s *running) keep(node *plan.Operate, user any) {
	if s.kept == nil {
		s.kept = map[*plan.Operate]any{}
	}
	s.kept[node] = user
}

func (s *running) closeKept() {
	for _, user := range s.kept {
		if closer, ok := user.(io.Closer); ok {
			_ = closer.Close() // they are C#, and only give their hosts back
		}
	}
	s.kept = nil
}

func (s *running) release() {
	s.closeKept()
	if s.sink != nil {
		s.sink.release()
		s.sink = nil
	}
}

func (s *running) drive(ctx context.Context, input *stage.Input) error {
	from, err := s.source(ctx, input)
	if from == nil {
		return err
	}
	c := &crew{splits: s.splits, deal: func(ctx context.Context, t *thread) (task, error) {
		split, err := from.next(ctx, t)
		return func(ctx context.Context) error {
			defer func() { _ = split.Close() }() // it was only read
			if err := s.pump(ctx, t, input, split); err != nil {
				return err
			}
			return s.sink.endSplit(ctx, t)
		}, err
	}}
	threads := s.job.Threads
	if s.serial || input.Stateful() {
		threads = 1
	}
	err = c.run(ctx, threads)
	if input.Table != nil {
		s.tabled += c.splits - s.splits
	}
	s.splits, s.earlier = c.splits, s.earlier+c.splits-s.splits
	if closeErr := from.close(); err == nil {
		err = closeErr
	}
	return err
}

// splitsOutside counts the splits before the current input that its rows' positions leave out.
func (s *running) splitsOutside(input *stage.Input) int64 {
	if input.Table != nil {
		return s.earlier - s.tabled
	}
	return s.earlier
}

// source returns nil for an input that has no rows.
func (s *running) source(ctx context.Context, input *stage.Input) (source, error) {
	switch table := input.Table.(type) {
	case *plan.Extract:
		return newScan(s.job, table, s.figures)
	case *plan.Values:
		return values(s.job, table), nil
	default:
		return s.job.stages[input.From].sink.(exchange).rows(ctx)
	}
}

// pipeline is one thread's operators for one input.
type pipeline struct {
	first *socket
	last  Operator
}

// pump pulls the rows of an operator through an input's steps into the sink.
func (s *running) pump(ctx context.Context, t *thread, input *stage.Input, rows Operator) error {
	p := t.pipelines[s]
	if p == nil {
		var err error
		if p, err = s.newPipeline(ctx, t, input); err != nil {
			return err
		}
		t.pipelines[s] = p
	}
	p.first.Operator = rows
	meter := s.meter(nil)
	for {
		batch, err := p.last.Next(ctx)
		if ended(err) {
			return nil
		} else if err != nil {
			return err
		}
		outer := t.clock.switchTo(meter)
		meter.count(batch)
		s.figures.RowsOut.Add(int64(batch.Len()))
		err = s.sink.take(ctx, t, batch)
		if t.clock.switchTo(outer); err != nil {
			return err
		}
	}
}

func (s *running) newPipeline(ctx context.Context, t *thread, input *stage.Input) (*pipeline, error) {
	p := &pipeline{first: &socket{}}
	latest := s.sliced(ctx, counted{p.first, &s.figures.RowsIn})
	p.last = s.metered(t, input, latest)
	for _, step := range input.Steps {
		operator, err := s.newOperator(t, input, step, p.last, latest.after)
		if err != nil {
			return nil, err
		}
		if enlarges(step.Node) {
			latest = s.sliced(ctx, operator)
			operator = latest
		}
		p.last = s.metered(t, step.Node, operator)
	}
	return p, nil
}

func (s *running) newOperator(t *thread, of *stage.Input, step stage.Step, input Operator, evaluator *eval.Evaluator) (Operator, error) {
	switch node := step.Node.(type) {
	case *plan.Filter:
		return newFilter(input, node, evaluator)
	case *plan.Project:
		return newProject(input, node, evaluator)
	case *plan.Gate:
		return newGate(input, node, s.job.Stream), nil
	case *plan.Draw:
		return newDraw(input, node, t, s.splitsOutside(of)), nil
	case *plan.Explode:
		return newExplode(input, node, evaluator, s.job.vectorRows)
	case *plan.Operate:
		return s.newOperate(input, node, t), nil
	case *plan.Join:
		return s.job.stages[step.Build].sink.(*joining).probe(input, t, evaluator)
	default:
		return nil, fmt.Errorf("a %T cannot be a step of a stage", node)
	}
}
