package parquet

import (
	"context"

	"github.com/usql/usql/runtime/format"
)

// Count implements format.Seeker.
func (f *file) Count() (parts int64) {
	for groups := f.groups; len(groups) > 0; groups = groups[partLength(groups):] {
		parts++
	}
	return f.passed + parts
}

// Seek implements format.Seeker.
func (f *file) Seek(ctx context.Context, to format.Mark) error {
	_, err := f.Skip(ctx, to.Part)
	return err
}

// Guess implements format.Seeker. The footer leaves no doubt.
func (f *file) Guess(ctx context.Context, part int64) (format.Mark, error) { return f.Skip(ctx, part) }

// Skip implements format.Seeker.
func (f *file) Skip(_ context.Context, part int64) (format.Mark, error) {
	for ; f.passed < part && len(f.groups) > 0; f.passed++ {
		f.groups = f.groups[partLength(f.groups):]
	}
	return format.Mark{Part: part}, nil
}
