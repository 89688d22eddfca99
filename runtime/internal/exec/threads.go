package exec

import (
	"context"
	"errors"
	"io"
	"math"
	"sync"

	"github.com/usql/usql/lang/diag"
	"github.com/usql/usql/runtime/vector"
)

// thread is one worker of a stage.
type thread struct {
	id    int // below Config.Threads, so it indexes per-thread state
	split int64
	clock clock
	// pipelines are its operators for each stage that it serves: one, and those that it feeds.
	pipelines map[*running]*pipeline
}

// task is the work on one split.
type task func(ctx context.Context) error

// crew runs numbered tasks on several threads. If some fail, it reports the
// earliest, as one thread would: earlier tasks finish, later ones are cancelled.
type crew struct {
	// deal returns the next task for a thread, or io.EOF. Calls come one at a time.
	deal    func(ctx context.Context, t *thread) (task, error)
	dealing sync.Mutex
	splits  int64 // the number of the next task

	mutex    sync.Mutex
	members  []member
	failedAt int64
	failure  error
}

type member struct {
	thread
	cancel context.CancelFunc
}

func (c *crew) run(ctx context.Context, threads int) error {
	c.members, c.failedAt = make([]member, threads), math.MaxInt64
	contexts := make([]context.Context, threads)
	for id := range c.members {
		m := &c.members[id]
		contexts[id], m.cancel = context.WithCancel(ctx)
		m.id, m.pipelines = id, map[*running]*pipeline{}
	}
	var group sync.WaitGroup
	for id := range c.members {
		m := &c.members[id]
		group.Go(func() {
			defer m.cancel()
			err := diag.Recover(func() error { return c.work(contexts[id], &m.thread) })
			if closeErr := m.close(); err == nil {
				err = closeErr
			}
			if err != nil {
				c.fail(m.split, err)
			}
		})
	}
	group.Wait()
	if ctx.Err() != nil {
		return ctx.Err()
	}
	return c.failure
}

func (c *crew) work(ctx context.Context, t *thread) error {
	for {
		work, err := c.next(ctx, t)
		if work == nil {
			return err
		}
		if err := work(ctx); err != nil {
			return err
		}
	}
}

// next returns no task once the work has ended, well or not.
func (c *crew) next(ctx context.Context, t *thread) (task, error) {
	c.dealing.Lock()
	defer c.dealing.Unlock()
	c.mutex.Lock()
	t.split = c.splits
	failed := c.failure != nil
	c.mutex.Unlock()
	if failed || ctx.Err() != nil {
		return nil, nil
	}
	work, err := c.deal(ctx, t)
	switch {
	case ended(err):
		return nil, nil
	case err != nil:
		c.fail(t.split, err) // before another thread asks a broken source
		return nil, nil
	}
	c.splits++
	return work, nil
}

func (c *crew) fail(split int64, err error) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if split >= c.failedAt {
		return
	}
	c.failedAt, c.failure = split, err
	for i := range c.members {
		if c.members[i].split > split {
			c.members[i].cancel()
		}
	}
}

func (t *thread) close() (err error) {
	for _, p := range t.pipelines {
		err = errors.Join(err, p.last.Close())
	}
	return err
}

// ended tells the plain io.EOF that ends a stream from a failure that wraps one.
func ended(err error) bool { return err == io.EOF } //nolint:errorlint // a wrapped io.EOF is a failure

// parallel calls do for each i below n, with i as the thread's split.
func (s *running) parallel(ctx context.Context, n int, do func(ctx context.Context, t *thread, i int) error) error {
	c := &crew{deal: func(_ context.Context, t *thread) (task, error) {
		if t.split >= int64(n) {
			return nil, io.EOF
		}
		return func(ctx context.Context) error {
			defer t.clock.switchTo(t.clock.switchTo(s.meter(nil)))
			return do(ctx, t, int(t.split))
		}, nil
	}}
	return c.run(ctx, min(n, s.job.Threads))
}

// perThread is state that each thread makes on first use, and needs no lock for.
type perThread[T any] struct {
	states []*T
	create func() *T
}

func newPerThread[T any](threads int, create func() *T) perThread[T] {
	return perThread[T]{make([]*T, threads), create}
}

func (p *perThread[T]) of(t *thread) *T {
	if p.states[t.id] == nil {
		p.states[t.id] = p.create()
	}
	return p.states[t.id]
}

// all returns the states that were made. No thread is at work.
func (p *perThread[T]) all() (states []*T) {
	for _, state := range p.states {
		if state != nil {
			states = append(states, state)
		}
	}
	return states
}

// numbering gives positions to the rows that pass one place on one thread.
type numbering struct {
	column *vector.Vector
	next   int64
}

// splitShift leaves room for 2^36 rows in a split.
const splitShift = 36

// take returns the position of the first of the next n rows.
func (n *numbering) take(t *thread, rows int) int64 {
	first := max(n.next, t.split<<splitShift)
	n.next = first + int64(rows)
	return first
}

// number returns a column of longs with the positions of a batch's rows.
func (n *numbering) number(t *thread, b *vector.Batch) *vector.Vector {
	return n.from(n.take(t, b.Len()), b)
}

func (n *numbering) from(first int64, b *vector.Batch) *vector.Vector {
	if n.column == nil {
		n.column = vector.New(positionType)
	}
	n.column.Reset(b.Size)
	positions := vector.Values[int64](n.column)
	for i, row := range b.Rows {
		positions[row] = first + int64(i)
	}
	return n.column
}
