package exec

import (
	"context"

	"github.com/usql/usql/runtime/internal/stage"
	"github.com/usql/usql/runtime/vector"
)

// sharing is the sink of a rowset with several readers. It hands each batch to
// the stages that it feeds, and spools the rows if others read them later.
type sharing struct {
	stage *running
	fed   []*running
	spool *spool
}

func newSharing(s *running) *sharing {
	share := &sharing{stage: s, spool: newSpool(s)}
	for _, fed := range s.Feeds {
		share.fed = append(share.fed, s.job.stages[fed])
	}
	return share
}

// holders counts the sinks that hold a stage's rows as they pass.
func holders(s *stage.Stage) (n int) {
	if s.Sink.Kind != stage.Share || s.Spools {
		n++
	}
	for _, fed := range s.Feeds {
		n += holders(fed)
	}
	return n
}

func (s *sharing) open(ctx context.Context) error {
	if !s.stage.Fed {
		s.stage.account.Rivals = holders(s.stage.Stage) - 1
	}
	for _, fed := range s.fed {
		fed.account.Rivals = s.stage.account.Rivals
		if err := fed.open(ctx); err != nil {
			return err
		}
	}
	return nil
}

func (s *sharing) take(ctx context.Context, t *thread, b *vector.Batch) error {
	for _, fed := range s.fed {
		if err := fed.pump(ctx, t, &fed.Inputs[0], &single{b}); err != nil {
			return err
		}
	}
	if !s.stage.Spools {
		return nil
	}
	return s.spool.take(t, b)
}

func (s *sharing) endSplit(ctx context.Context, t *thread) error {
	for _, fed := range s.fed {
		if err := fed.sink.endSplit(ctx, t); err != nil {
			return err
		}
	}
	return nil
}

func (s *sharing) finish(ctx context.Context) error {
	for _, fed := range s.fed {
		fed.splits, fed.account.Rivals = s.stage.splits, 0 // they finish one at a time
		if err := fed.complete(ctx, fed.Inputs[1:]); err != nil {
			return err
		}
	}
	s.stage.account.Rivals = 0
	s.spool.finish()
	return nil
}

func (s *sharing) rows(context.Context) (source, error) { return s.spool.rows(), nil }

func (s *sharing) release() { s.spool.release() }
