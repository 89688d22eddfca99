package text

import (
	"cmp"
	"context"
	"fmt"

	"github.com/usql/usql/runtime/format"
)

const markState = "%d %d %d %t %t"

// Count implements format.Seeker.
func (f *file) Count() int64 { return f.cutter.Count(f.part) }

// Seek implements format.Seeker.
func (f *file) Seek(ctx context.Context, to format.Mark) error {
	rest, at := 0, &progress{line: 1 + to.Lines}
	if _, err := fmt.Sscanf(to.State, markState, &rest, &at.scanAt, &at.skip, &at.header, &at.hasData); err != nil {
		return err
	}
	for f.header && !at.header && !f.named {
		if err := f.skim(ctx); err != nil {
			return err
		}
	}
	at.rest = make([]byte, block+rest)
	return f.cutter.Resume(to.Part, f.part, at, at.rest[block:])
}

// Guess implements format.Seeker. It scans the part before as if that started
// a row. A quote that it takes the wrong way is soon one in mid-field, which is data.
func (f *file) Guess(ctx context.Context, part int64) (format.Mark, error) {
	if err := f.cutter.Resume(part-1, f.part, &progress{rest: make([]byte, block), line: 1, hasData: true}, nil); err != nil {
		return format.Mark{}, err
	}
	return f.Skip(ctx, part)
}

// Skip implements format.Seeker.
func (f *file) Skip(ctx context.Context, part int64) (format.Mark, error) {
	for f.cutter.Passed(f.part) < part {
		if err := f.skim(ctx); err != nil {
			return format.Mark{}, err
		}
	}
	at := f.cutter.Progress()
	state := fmt.Sprintf(markState, len(at.rest)-block, at.scanAt, at.skip, at.header, at.hasData)
	return format.Mark{Part: part, Lines: at.line - 1, State: state}, nil
}

// skim does only what the part after the next depends on. Whoever reads the part reports its losses.
func (f *file) skim(ctx context.Context) error {
	p, err := f.nextPart(ctx)
	if err != nil {
		return err
	}
	p.skimmed, p.rows = true, p.rows[:0]
	err = p.index(ctx)
	p.lost = losses{}
	return cmp.Or(err, p.Close())
}
