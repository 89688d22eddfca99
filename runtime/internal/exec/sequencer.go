package exec

import (
	"context"
	"sync"

	"github.com/usql/usql/lang/diag"
	"github.com/usql/usql/runtime/format"
	"github.com/usql/usql/runtime/internal/memory"
)

// sequencer writes the pieces of many threads in the order of their splits.
//
// A piece that is early waits in a queue while its thread goes on. Whichever
// thread finds that the file is free and the next piece has come writes it.
// The tasks that this leaves go to the threads that can best be spared.
type sequencer struct {
	file         *outFile
	stageContext context.Context
	// most is the bytes that may wait before threads that are ahead must wait too.
	most int64

	mutex   sync.Mutex
	head    int64 // the split that is being written
	queues  map[int64]*queue
	memory  memory.Reservation
	writing bool
	moved   chan struct{} // closed when a piece was written, if a thread waits
	spare   [][]byte
	tasks   []format.Task
	failure error
}

type queue struct {
	pieces []piece
	count  int // of all its pieces so far
	ended  bool
}

func newSequencer(ctx context.Context, s *running, file *outFile) *sequencer {
	const aheadPerThread = 8 << 20
	most := s.account.Working(aheadPerThread) * int64(s.job.Threads)
	return &sequencer{file: file, stageContext: ctx, most: most, queues: map[int64]*queue{}, memory: s.account.Reserve()}
}

// put takes over a split's next piece, and returns an empty buffer for another.
func (s *sequencer) put(ctx context.Context, split int64, p piece, last bool) ([]byte, error) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if s.queues[split] == nil {
		s.queues[split] = &queue{}
	}
	q := s.queues[split]
	q.pieces, q.count, q.ended = append(q.pieces, p), q.count+1, last
	// A split that is nearly done should end first, or those after it would wait for the task.
	const shortSplit = 4
	free := last || q.count > shortSplit
	s.memory.Resize(s.memory.Size() + p.memory())
	for {
		if !s.writing && s.failure == nil {
			s.drain(ctx)
		}
		if s.failure != nil {
			return nil, s.failure
		}
		ahead := len(q.pieces) > 0 && s.memory.Size() > s.most
		if len(s.tasks) > 0 && (free || ahead) {
			s.runTask()
			continue
		}
		if !ahead {
			break
		}
		if err := s.wait(ctx); err != nil {
			return nil, err
		}
	}
	if len(s.spare) == 0 {
		return nil, nil
	}
	buffer := s.spare[len(s.spare)-1]
	s.spare = s.spare[:len(s.spare)-1]
	return buffer, nil
}

// drain writes all that can be written.
func (s *sequencer) drain(ctx context.Context) {
	s.writing = true
	for q := s.queues[s.head]; s.failure == nil && q != nil && (q.ended || len(q.pieces) > 0); q = s.queues[s.head] {
		if len(q.pieces) == 0 {
			delete(s.queues, s.head)
			s.head++
			continue
		}
		p := q.pieces[0]
		q.pieces[0], q.pieces = piece{}, q.pieces[1:]
		size := p.memory()
		var tasks []format.Task
		s.fail(s.unlocked(func() (err error) {
			tasks, err = s.file.add(ctx, p)
			return err
		}))
		s.tasks = append(s.tasks, tasks...)
		if s.memory.Resize(s.memory.Size() - size); p.bytes != nil {
			s.spare = append(s.spare, p.bytes[:0])
		}
		s.wake()
	}
	s.writing = false
}

func (s *sequencer) runTask() {
	task := s.tasks[0]
	s.tasks[0], s.tasks = nil, s.tasks[1:]
	// A task belongs to no split, so it must not end because this thread's split is no longer wanted.
	s.fail(s.unlocked(func() error { return task(s.stageContext) }))
}

func (s *sequencer) fail(err error) {
	if err != nil && s.failure == nil {
		s.failure = err
		s.wake()
	}
}

func (s *sequencer) unlocked(do func() error) error {
	s.mutex.Unlock()
	defer s.mutex.Lock()
	return diag.Recover(do)
}

func (s *sequencer) wake() {
	if s.moved != nil {
		close(s.moved)
		s.moved = nil
	}
}

func (s *sequencer) wait(ctx context.Context) error {
	if s.moved == nil {
		s.moved = make(chan struct{})
	}
	moved := s.moved
	return s.unlocked(func() error {
		select {
		case <-moved:
			return nil
		case <-ctx.Done():
			return ctx.Err()
		}
	})
}
