package json

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/usql/usql/runtime/format"
)

const markState = "%d %d %d %t %t %t %d %d %t"

// Count implements format.Seeker.
func (f *file) Count() int64 { return f.cutter.Count(f.partSize) }

// Seek implements format.Seeker.
func (f *file) Seek(_ context.Context, to format.Mark) error {
	rest, at := 0, &progress{line: 1 + to.Lines}
	if _, err := fmt.Sscanf(to.State, markState, &rest, &at.retryAt, &at.depth, &at.afterValue, &at.afterComma, &at.started, &at.open, &at.found, &at.inRows); err != nil {
		return err
	}
	at.rest = make([]byte, rest)
	return f.cutter.Resume(to.Part, f.partSize, at, at.rest)
}

// Guess implements format.Seeker. It trusts the records that the part before seems to have.
func (f *file) Guess(ctx context.Context, part int64) (format.Mark, error) {
	if part > 1 {
		if err := f.cutter.Resume(part-1, f.partSize, &progress{line: 1, started: true, adrift: true}, nil); err != nil {
			return format.Mark{}, err
		}
	}
	return f.Skip(ctx, part)
}

// anchor returns where the first guessed record starts, and sets the frame that the guesses suggest.
func (p *part) anchor(progress *progress) (start int, err error) {
	if len(p.guessed) == 0 {
		return 0, errors.New("no record starts in the part")
	}
	if progress.adrift = false; p.guessedCommas && p.wrappers != nil {
		progress.wrapping = wrapping{open: len(p.wrappers), found: len(p.wrappers), inRows: true}
	} else if p.guessedCommas {
		progress.depth = 1
	}
	return int(p.document.Nodes[p.guessed[0]].Start), nil
}

// Skip implements format.Seeker.
func (f *file) Skip(ctx context.Context, number int64) (format.Mark, error) {
	for f.cutter.Passed(f.partSize) < number {
		reader, err := f.Next(ctx)
		if err != nil {
			return format.Mark{}, err
		}
		p := reader.(*part)
		if err := cmp.Or(p.parse(ctx), p.Close()); err != nil {
			return format.Mark{}, err
		}
	}
	at := f.cutter.Progress()
	state := fmt.Sprintf(markState, len(at.rest), at.retryAt, at.depth, at.afterValue, at.afterComma, at.started, at.open, at.found, at.inRows)
	return format.Mark{Part: number, Lines: at.line - 1, State: state}, nil
}
