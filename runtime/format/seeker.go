package format

import "context"

// Mark is the place before a part of a file, with all that reading on from there needs.
type Mark struct {
	Part int64
	// Lines counts the lines before it, in a format that has lines.
	Lines int64
	// State is the rest, in a spelling of the extractor's. Equal places have equal states.
	State string
}

// Seeker is Parts that several machines can share. Each guesses the mark at
// which its share starts and skips to its end. A guess is used only if it is
// the mark that the share before it ended at, so a wrong one costs only time.
//
// The zero Mark is the start of the file. No part is open during a call.
type Seeker interface {
	Parts
	// Count returns the number of parts, or 0 if the file can be read only from its start.
	Count() int64
	// Seek moves fresh Parts to a mark past the start.
	Seek(ctx context.Context, to Mark) error
	// Guess moves fresh Parts to what is likely the mark of a part after the first, whose Lines may be anything.
	Guess(ctx context.Context, part int64) (Mark, error)
	// Skip passes over the parts before a later one, with the least work, and returns its mark.
	Skip(ctx context.Context, part int64) (Mark, error)
}
