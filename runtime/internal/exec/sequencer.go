package exec

import (
	"context"
	"sync"

	"github.com/usql/usql/lang/diag"
	"github.com/usql/usql/runtime/internal/memory"
)

// sequencer writes the pieces of many threads in the order of their splits.
//
// A piece that is early waits in a queue while its thread goes on. Whichever
// thread finds that the file is free and the next piece has come writes it.
type sequencer struct {
	file *outFile
	// most is the bytes that may wait before threads that are ahead must wait too.
	most int64

	mutex   sync.Mutex
	head    int64 // the split that is being written
	queues  map[int64]*queue
	memory  memory.Reservation
	writing bool
	moved   chan struct{} // closed when a piece was written, if a thread waits
	spare   [][]byte
	failure error
}

type queue struct {
	pieces []piece
	ended  bool
}

func newSequencer(s *running, file *outFile) *sequencer {
	const aheadPerThread = 8 << 20
	most := s.account.Working(aheadPerThread) * int64(s.job.Threads)
	return &sequencer{file: file, most: most, queues: map[int64]*queue{}, memory: s.account.Reserve()}
}

// put takes over a split's next piece, and returns an empty buffer for another.
func (s *sequencer) put(ctx context.Context, split int64, p piece, last bool) ([]byte, error) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if s.queues[split] == nil {
		s.queues[split] = &queue{}
	}
	q := s.queues[split]
	q.pieces, q.ended = append(q.pieces, p), last
	s.memory.Resize(s.memory.Size() + p.memory())
	for {
		if !s.writing && s.failure == nil {
			s.drain(ctx)
		}
		if s.failure != nil {
			return nil, s.failure
		}
		if len(q.pieces) == 0 || s.memory.Size() <= s.most {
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
		s.failure = s.unlocked(func() error { return s.file.add(ctx, p) })
		if s.memory.Resize(s.memory.Size() - p.memory()); p.bytes != nil {
			s.spare = append(s.spare, p.bytes[:0])
		}
		s.wake()
	}
	s.writing = false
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
