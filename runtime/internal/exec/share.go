package exec

import (
	"context"

	"github.com/usql/usql/runtime/internal/sorter"
	"github.com/usql/usql/runtime/vector"
)

// sharing is the sink of a rowset with several readers. It hands each batch to
// the stages that it feeds, and spools the rows if others read them later.
type sharing struct {
	stage *running
	fed   []*running
	spool *sorting // by position alone
}

func newSharing(s *running) *sharing {
	share := &sharing{stage: s, spool: newSorting(s, sortSpec{schema: s.Sink.Columns, keep: sorter.All})}
	for _, fed := range s.Feeds {
		share.fed = append(share.fed, s.job.stages[fed])
	}
	return share
}

func (s *sharing) open(ctx context.Context) error {
	for _, fed := range s.fed {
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
	return s.spool.take(ctx, t, b)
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
		fed.splits = s.stage.splits
		if err := fed.complete(ctx, fed.Inputs[1:]); err != nil {
			return err
		}
	}
	return s.spool.finish(ctx)
}

func (s *sharing) rows(context.Context) (source, error) { return s.spool.inOrder(), nil }

func (s *sharing) release() { s.spool.release() }
