package text

import (
	"context"
	"errors"
	"sync"

	"github.com/usql/usql/lang/value"
	"github.com/usql/usql/runtime/format"
	"github.com/usql/usql/runtime/format/stretch"
)

// file cuts one input into parts.
type file struct {
	*extractor
	layout
	in     *format.Input
	cutter *stretch.Cutter[progress]

	lossLock sync.Mutex
	losses   losses
}

// Split looks for a byte order mark, and leaves the rest to the parts.
func (e *extractor) Split(_ context.Context, in *format.Input) (format.Parts, error) {
	cutter, err := stretch.Open[progress](in, e.Encoding, value.UTF8, value.ASCII)
	if err != nil {
		return nil, err
	}
	return &file{extractor: e, in: in, cutter: cutter, layout: byPosition(len(e.columns))}, nil
}

// Next returns the next part.
func (f *file) Next(ctx context.Context) (_ format.Reader, err error) {
	if err := f.cutter.More(ctx); err != nil {
		return nil, err
	}
	p := &part{file: f, workspace: f.takeWorkspace()}
	if p.Stretch, err = f.cutter.Next(p.buffer[f.headroom:][:f.part]); err != nil {
		return nil, errors.Join(err, p.Close())
	}
	if f.listsRejects {
		return &rejectList{part: p}, nil
	}
	return p, nil
}

// Close tells the user what silent or rejects has cost.
func (f *file) Close() error {
	switch {
	case f.losses.rows+f.losses.values == 0:
	case f.listsRejects:
		f.in.Warn(f.losses.rejectsWarning(f.in.Path, f.rejects))
	default:
		f.in.Warn(f.losses.warning(f.in.Path))
	}
	return nil
}
