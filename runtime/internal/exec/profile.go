package exec

import (
	"context"
	"slices"
	"sync/atomic"
	"time"

	"github.com/usql/usql/lang/plan"
	"github.com/usql/usql/runtime/vector"
)

// OperatorProfile is the work of one source, step or sink.
type OperatorProfile struct {
	Stage    int
	Operator string
	// Rows are those that it gave, or for a sink those that it took.
	Rows int64
	// Time is summed over threads, and leaves out the operators before it.
	Time       time.Duration
	PeakMemory int64 // only a sink holds any
}

// meter is nil unless the run is profiled.
type meter struct{ rows, time atomic.Int64 }

// meter returns the meter of a step's node, of a *stage.Input's source, or for nil of the sink.
func (s *running) meter(operator any) *meter {
	if !s.job.Profile {
		return nil
	}
	m, _ := s.meters.LoadOrStore(operator, &meter{})
	return m.(*meter)
}

func (m *meter) count(batch *vector.Batch) {
	if m != nil {
		m.rows.Add(int64(batch.Len()))
	}
}

// clock charges a thread's time to one meter at a time.
type clock struct {
	meter *meter
	since time.Time
}

func (c *clock) switchTo(next *meter) (previous *meter) {
	if previous = c.meter; previous != next {
		now := time.Now()
		if previous != nil {
			previous.time.Add(int64(now.Sub(c.since)))
		}
		c.meter, c.since = next, now
	}
	return previous
}

type metered struct {
	Operator
	meter *meter
	clock *clock
}

func (s *running) metered(t *thread, name any, operator Operator) Operator {
	if !s.job.Profile {
		return operator
	}
	return &metered{operator, s.meter(name), &t.clock}
}

func (m *metered) Next(ctx context.Context) (*vector.Batch, error) {
	defer m.clock.switchTo(m.clock.switchTo(m.meter))
	batch, err := m.Operator.Next(ctx)
	if err == nil {
		m.meter.count(batch)
	}
	return batch, err
}

// profile lists the operators that ran, each after those that feed it.
func (s *running) profile() (operators []OperatorProfile) {
	add := func(name any, description string) {
		if found, ok := s.meters.LoadAndDelete(name); ok {
			m := found.(*meter)
			operators = append(operators, OperatorProfile{Stage: s.ID, Operator: description, Rows: m.rows.Load(), Time: time.Duration(m.time.Load())})
		}
	}
	s.meter(nil)
	add(nil, s.Sink.Describe())
	operators[0].PeakMemory = s.account.Own.Peak()
	for i := len(s.Inputs) - 1; i >= 0; i-- {
		input := &s.Inputs[i]
		for _, step := range slices.Backward(input.Steps) {
			add(step.Node, plan.Describe(step.Node))
		}
		add(input, input.Describe())
	}
	slices.Reverse(operators)
	return operators
}
